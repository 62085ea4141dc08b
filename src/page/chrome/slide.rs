//! An embed of a few chosen panes, in large type.

use yew::prelude::*;

use crate::page::answer::use_answer;
use crate::page::layout::presets::{EVERYTHING, PLAIN};
use crate::page::layout::{Arrangement, PANES, Pane};
use crate::page::store::Store;
use crate::page::widgets::{CopyButton, checkbox, hint};
use crate::page::{host, use_shared};
use crate::query::Link;

const MOST_PANES: usize = 4;

/// Two columns, since a third could not be read.
fn laid_out(ids: &[&str]) -> String {
    let (left, right) = ids.split_at(ids.len() / 2);
    format!("{}|{}", left.join("/"), right.join("/"))
}

#[component]
pub fn SlideMaker() -> Html {
    let (store, chosen) = (use_shared::<Store>(), use_state(|| vec!["source", "scheduled"]));
    let (open, mut view) = (Arrangement::of(&store.work.view), store.work.view.clone());
    let is_short = view.get("short-nir").or(view.get(PLAIN)).cloned();
    EVERYTHING.apply(&mut view);
    view.extend(is_short.map(|it| ("short-nir".to_owned(), it)));
    view.insert("panes".to_owned(), laid_out(&chosen));
    let link = use_answer(Some(Link { view, fingerprint: None }));
    let choice = |pane: &'static Pane| {
        let (is_chosen, all) = (chosen.contains(&pane.id), chosen.clone());
        let set = Callback::from(move |is_on| {
            let is_kept = |other: &&Pane| if *other == pane { is_on } else { all.contains(&other.id) };
            all.set(PANES.iter().filter(is_kept).map(|pane| pane.id).collect());
        });
        let disabled = chosen.len() == if is_chosen { 1 } else { MOST_PANES };
        html! { <fieldset {disabled}>{checkbox(pane.title, is_chosen, set)}</fieldset> }
    };
    let is_offered = |pane: &&Pane| {
        open.slot_of(pane.id).is_some() || ["source", "scheduled", "picture"].contains(&pane.id)
    };
    let address = link.current().map(|fragment| format!("{}?embed=slide#{fragment}", host::address()));
    html! {
        <>
            {hint("Up to four panes, in type that can be read on a slide of 960 by 540.")}
            <div class="controls" role="group" aria-label="Panes of the slide">{for PANES.iter().filter(is_offered).map(choice)}</div>
            <div class="controls" aria-busy={address.is_none().to_string()}>
                if let Some(address) = address {
                    <CopyButton label="Copy slide code" text={format!(r#"<iframe src="{address}" width="960" height="540" title="ir3lab"></iframe>"#)} />
                    <a href={address} target="_blank" rel="noopener">{"Preview the slide"}</a>
                }
            </div>
        </>
    }
}
