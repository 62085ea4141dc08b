//! A place with tabs. A tab can be dragged to another.

use std::cell::Cell;

use yew::prelude::*;

use super::catalogue::{FOUR_VIEWS, Family, Pane};
use super::presets::PLAIN;
use super::{LARGE, arrangement};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::with_terms;

thread_local! {
    static DRAGGED: Cell<Option<&'static Pane>> = const { Cell::new(None) };
}

/// The machine code is shown beside an enlarged slot.
pub fn can_enlarge(tabs: &arrangement::Slot) -> bool {
    tabs.iter().all(|pane| pane.family != Family::Code)
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub tabs: arrangement::Slot,
    pub open: &'static Pane,
}

#[component]
pub fn Slot(&Props { ref tabs, open }: &Props) -> Html {
    let (store, first) = (use_shared::<Store>(), tabs[0]);
    let tab = |(index, &pane): (usize, &&'static Pane)| {
        let (ondragstart, ondragend) = (move |_| DRAGGED.set(Some(pane)), |_| DRAGGED.set(None));
        let follows = index > 0 && FOUR_VIEWS.windows(2).any(|pair| pair == [tabs[index - 1].id, pane.id]);
        html! {
            if tabs.len() == 1 {
                <h2 title={pane.plain_about()} draggable="true" {ondragstart} {ondragend}>{pane.title}</h2>
            } else {
                <button class={classes!(follows.then_some("follows"))} title={pane.plain_about()} aria-pressed={(pane == open).to_string()}
                    draggable="true" {ondragstart} {ondragend} onclick={act(&store, move |_| Action::Show(pane.id))}>{pane.title}</button>
            }
        }
    };
    let ondragover = |event: DragEvent| DRAGGED.get().into_iter().for_each(|_| event.prevent_default());
    let ondrop = act(&store, move |_| {
        let dragged = DRAGGED.take();
        Action::rearrange(move |panes| dragged.into_iter().for_each(|pane| panes.join(pane, first)))
    });
    let is_large = store.view::<String>(LARGE).is_some_and(|id| tabs.iter().any(|pane| pane.id == id));
    let resize = act(&store, move |_| Action::View(LARGE, if is_large { "" } else { first.id }.to_owned()));
    let about_size = if is_large { "Show all panes".to_owned() } else { format!("Enlarge {}", open.title) };
    html! {
        <section class={classes!("slot", format!("slot-{}", first.id), format!("shows-{}", open.id))} aria-label={open.title}>
            <div class="tabs" {ondragover} {ondrop}>
                {for tabs.iter().enumerate().map(tab)}
                if can_enlarge(tabs) {
                    <button class={classes!("resize", is_large.then_some("large"))} aria-label={about_size.clone()} title={about_size} onclick={resize} />
                }
            </div>
            if store.view(PLAIN) == Some(true) && open.id != "lesson" { <p class="caption">{with_terms(open.about)}</p> }
            {(open.contents)()}
        </section>
    }
}
