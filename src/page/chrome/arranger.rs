//! The menu in which panes are opened, closed and moved.

use yew::prelude::*;

use super::entries::enter;
use crate::page::layout::presets::{self, PLAIN, Preset};
use crate::page::layout::{Arrangement, Direction, PANES, Pane};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{checkbox, hint};

const MOVES: [(Direction, &str); 4] = [
    (Direction::Left, "Left"),
    (Direction::Right, "Right"),
    (Direction::Up, "Up"),
    (Direction::Down, "Down"),
];

#[component]
pub fn Arranger() -> Html {
    let (store, chosen) = (use_shared::<Store>(), use_state(|| None::<&'static Pane>));
    let panes = Arrangement::of(&store.work.view);
    let pane = chosen.filter(|pane| panes.slot_of(pane.id).is_some()).unwrap_or(panes.columns[0][0][0]);
    let layout = |preset: &'static Preset| {
        let latest = store.clone();
        html! {
            <button title={preset.about} aria-pressed={preset.is_in(&store.work.view).to_string()}
                onclick={act(&store, move |_| enter(&latest, preset))}>{preset.title}</button>
        }
    };
    let chip = |&other: &&'static Pane| {
        let chosen = chosen.setter();
        html! { <button aria-pressed={(other == pane).to_string()} onclick={move |_| chosen.set(Some(other))}>{other.title}</button> }
    };
    let closed = |other: &'static Pane| {
        let chosen = chosen.setter();
        let onclick = act(&store, move |_| {
            chosen.set(Some(other));
            Action::Show(other.id)
        });
        html! { <li><button {onclick}><b>{other.title}</b><span>{other.plain_about()}</span></button></li> }
    };
    // The choice is pinned, or a move of the first pane would make another the default.
    let change = |label: &str, change: fn(&mut Arrangement, &'static Pane, Direction), direction| {
        let chosen = chosen.setter();
        let onclick = act(&store, move |_| {
            chosen.set(Some(pane));
            Action::rearrange(move |panes| change(panes, pane, direction))
        });
        html! { <button {onclick}>{label}</button> }
    };
    let be_plain = act(&store, |is_on: bool| Action::View(PLAIN, if is_on { "true" } else { "" }.to_owned()));
    html! {
        <>
            <h2>{"Layouts"}</h2>
            <div class="controls">{for presets::ALL.map(layout)}</div>
            {checkbox("Explain each pane, and put away the options for experts", store.view(PLAIN) == Some(true), be_plain)}
            <h2>{"Open panes"}</h2>
            <div class="pane-map" role="group" aria-label="Open panes">
                for column in &panes.columns { <div>for slot in column { <div>{for slot.iter().map(chip)}</div> }</div> }
            </div>
            <div class="controls" role="group" aria-label="Move or close">
                <span>{"Move "}<b>{pane.title}</b></span>
                for (direction, label) in MOVES { {change(label, Arrangement::shift, direction)} }
                {change("Close", |panes, pane, _| panes.close(pane), Direction::Up)}
                {hint("Or drag a tab to another pane's tabs.")}
            </div>
            <h2>{"More panes"}</h2>
            <ul class="choices described" aria-label="More panes">{for PANES.iter().filter(|it| panes.slot_of(it.id).is_none()).map(closed)}</ul>
        </>
    }
}
