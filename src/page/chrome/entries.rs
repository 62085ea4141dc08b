//! The ways in: one for each kind of visitor.

use yew::prelude::*;

use crate::page::layout::Arrangement;
use crate::page::layout::presets::{DEBUG, ENTRIES, LEARN, Preset, START};
use crate::page::panes::OVERVIEW;
use crate::page::store::{Action, Store, act};
use crate::page::{examples, host, use_shared};

/// The work on screen stays, unless it is an example that a driver developer has no use for.
pub fn enter(store: &Store, preset: &'static Preset) -> Action {
    match store.work.id.strip_prefix("example:") {
        Some(name) if *preset == DEBUG && (name.ends_with(" source") || name.starts_with("exercise")) => {
            Action::Open(examples::first_log(preset))
        }
        _ if *preset == LEARN
            && store.session().exercise.is_some()
            && Arrangement::of(&store.work.view).shows("lesson") =>
        {
            Action::View(OVERVIEW, true.to_string())
        }
        _ => Action::LayOut(preset),
    }
}

#[component]
pub fn Home() -> Html {
    let store = use_shared::<Store>();
    let name = html! { <>{"ir3"}<span>{"lab"}</span></> };
    html! {
        <h1>if host::is_embedded() { {name} } else { <button title={START.about} onclick={act(&store, |_| Action::LayOut(&START))}>{name}</button> }</h1>
    }
}

#[component]
pub fn Entries() -> Html {
    let store = use_shared::<Store>();
    let button = |preset: &'static Preset| {
        let is_current =
            preset.is_in(&store.work.view) || *preset == LEARN && store.session().exercise.is_some();
        let latest = store.clone();
        html! { <button title={preset.about} aria-pressed={is_current.to_string()} onclick={act(&store, move |_| enter(&latest, preset))}>{preset.title}</button> }
    };
    html! { <nav aria-label="What to do">{for ENTRIES.map(button)}</nav> }
}
