//! Two parts, and a divider that can be dragged or moved by keys.

use web_sys::HtmlElement;
use yew::prelude::*;

use crate::page::store::{Action, Store, act};
use crate::page::use_shared;

#[derive(Properties, PartialEq)]
pub struct SplitProps {
    /// Its entry in the view.
    pub name: &'static str,
    /// The percentage that the first part has until it is resized.
    pub share: i32,
    /// The pixels that the second part has at least, until it is resized.
    #[prop_or_default]
    pub least: u32,
    pub stacked: bool,
    pub first: Html,
    pub second: Html,
}

#[component]
pub fn Split(&SplitProps { name, share, least, stacked, ref first, ref second }: &SplitProps) -> Html {
    const KEY_STEP: i32 = 3;
    let (store, whole) = (use_shared::<Store>(), use_node_ref());
    let chosen = store.view::<i32>(name).map(|share| share.clamp(10, 90));
    let size = chosen.map_or(format!("clamp(25%, 100% - {least}px, {share}%)"), |share| format!("{share}%"));
    let share = chosen.unwrap_or(share);
    let resize = act(&store, move |share: i32| Action::View(name, share.to_string()));
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        event.target_unchecked_into::<HtmlElement>().set_pointer_capture(event.pointer_id()).ok();
    };
    let onpointermove = {
        let (whole, resize) = (whole.clone(), resize.clone());
        move |event: PointerEvent| {
            dragged_share(&event, &whole, stacked).into_iter().for_each(|share| resize.emit(share))
        }
    };
    let onkeydown = {
        let whole = whole.clone();
        move |event: KeyboardEvent| {
            let step = match event.key().as_str() {
                "ArrowLeft" | "ArrowUp" => -KEY_STEP,
                "ArrowRight" | "ArrowDown" => KEY_STEP,
                _ => return,
            };
            let divider = event.target_unchecked_into::<HtmlElement>().get_bounding_client_rect();
            share_at(divider.right(), divider.bottom(), &whole, stacked)
                .inspect(|share| resize.emit(share + step));
        }
    };
    html! {
        <div ref={whole} class={classes!("split", stacked.then_some("stacked"))} style={format!("--share: {size}")}>
            {first.clone()}
            <div class="divider" role="separator" tabindex="0" aria-label="Resize the panes" aria-valuenow={share.to_string()}
                aria-orientation={if stacked { "horizontal" } else { "vertical" }}
                {onpointerdown} {onpointermove} {onkeydown} />
            {second.clone()}
        </div>
    }
}

/// Where the pointer is within the whole split, if it is dragging the divider.
fn dragged_share(event: &PointerEvent, whole: &NodeRef, stacked: bool) -> Option<i32> {
    event.target_unchecked_into::<HtmlElement>().has_pointer_capture(event.pointer_id()).then_some(())?;
    share_at(event.client_x().into(), event.client_y().into(), whole, stacked)
}

fn share_at(x: f64, y: f64, whole: &NodeRef, stacked: bool) -> Option<i32> {
    let area = whole.cast::<HtmlElement>()?.get_bounding_client_rect();
    Some(
        (100.0 * if stacked { (y - area.top()) / area.height() } else { (x - area.left()) / area.width() })
            as i32,
    )
}
