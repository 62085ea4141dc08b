//! Three resizable columns of tabbed panes.

use web_sys::HtmlElement;
use yew::prelude::*;

use super::panes::*;
use super::store::{Action, Store, act};
use super::use_shared;
use crate::views::Form;

/// A pane's name in links, its title and its contents.
type Tab = (&'static str, &'static str, fn() -> Html);

/// The first tab names the slot.
const SOURCE: &[Tab] = &[("source", "Source", || html! { <Source /> })];
const INPUTS: &[Tab] = &[
    ("inputs", "Inputs", || html! { <Inputs /> }),
    ("inputs-json", "JSON", || html! { <InputsJson /> }),
    ("lesson", "Lessons", || html! { <Lesson /> }),
];
const NIR: &[Tab] = &[
    ("final-nir", "Final NIR", || html! { <Stage form={Form::FinalNir} /> }),
    ("legacy", "Legacy NIR", || html! { <LegacyNir /> }),
    ("passes", "Passes", || html! { <PassList /> }),
];
const IR3: &[Tab] = &[
    ("ir3", "ir3", || html! { <Stage form={Form::Ir3} /> }),
    ("flow", "Flow", || html! { <Flow /> }),
    ("resources", "Resources", || html! { <Resources /> }),
    ("compare", "Compare", || html! { <Comparer /> }),
    ("gpus", "All GPUs", || html! { <GpuTable /> }),
];
const SCHEDULED: &[Tab] = &[("scheduled", "Scheduled", || html! { <Scheduled /> })];
const HEX: &[Tab] = &[("hex", "Hex", || html! { <Hex /> })];
const RESULT: &[Tab] = &[
    ("result", "Result", || html! { <Results /> }),
    ("debugger", "Debugger", || html! { <Debugger /> }),
    ("verify", "Verify", || html! { <Verifier /> }),
];

#[component]
pub fn Columns() -> Html {
    let slot = |tabs| html! { <Slot {tabs} /> };
    let rows = |name, share, first, second| html! { <Split {name} {share} stacked=true {first} {second} /> };
    let columns =
        |name, share, first, second| html! { <Split {name} {share} stacked=false {first} {second} /> };
    let machine = rows(
        "split-result",
        55,
        html! { <div class="beside">{slot(SCHEDULED)}{slot(HEX)}</div> },
        slot(RESULT),
    );
    let compiler = columns("split-machine", 42, rows("split-ir3", 55, slot(NIR), slot(IR3)), machine);
    html! { <main>{columns("split-source", 29, rows("split-inputs", 68, slot(SOURCE), slot(INPUTS)), compiler)}</main> }
}

#[derive(Properties)]
struct SlotProps {
    tabs: &'static [Tab],
}

impl PartialEq for SlotProps {
    fn eq(&self, other: &Self) -> bool {
        self.tabs[0].0 == other.tabs[0].0
    }
}

#[component]
fn Slot(&SlotProps { tabs }: &SlotProps) -> Html {
    let store = use_shared::<Store>();
    let (slot, chosen) = (tabs[0].0, store.view::<String>(tabs[0].0));
    let &(open, title, contents) =
        tabs.iter().find(|tab| Some(tab.0) == chosen.as_deref()).unwrap_or(&tabs[0]);
    let button = |&(id, title, _): &Tab| {
        let onclick = act(&store, move |_| Action::View(slot, if id == slot { "" } else { id }.to_owned()));
        html! { <button aria-pressed={(id == open).to_string()} {onclick}>{title}</button> }
    };
    html! {
        <section class={classes!("slot", format!("slot-{slot}"))} aria-label={title}>
            <div class="tabs">
                if tabs.len() > 1 { {for tabs.iter().map(button)} } else { <h2>{title}</h2> }
            </div>
            {contents()}
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct SplitProps {
    /// Its entry in the view.
    name: &'static str,
    /// The percentage that the first part has until it is resized.
    share: i32,
    stacked: bool,
    first: Html,
    second: Html,
}

#[component]
fn Split(&SplitProps { name, share, stacked, ref first, ref second }: &SplitProps) -> Html {
    const KEY_STEP: i32 = 3;
    let (store, whole) = (use_shared::<Store>(), use_node_ref());
    let share = store.view(name).unwrap_or(share).clamp(10, 90);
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
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => resize.emit(share - KEY_STEP),
        "ArrowRight" | "ArrowDown" => resize.emit(share + KEY_STEP),
        _ => {}
    };
    html! {
        <div ref={whole} class={classes!("split", stacked.then_some("stacked"))} style={format!("--share: {share}%")}>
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
    let area = whole.cast::<HtmlElement>()?.get_bounding_client_rect();
    let (x, y) = (f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top());
    Some((100.0 * if stacked { y / area.height() } else { x / area.width() }) as i32)
}
