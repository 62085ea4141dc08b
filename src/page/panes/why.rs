//! For the selected line's values: why they differ between fibers, and which passes and rules made them.

use workbench::decisions::{Lineage, Making};
use yew::prelude::*;

use crate::page::answer::{Answer, use_answer};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{answered, coloured, hint, term, with_code};
use crate::query::{Code, Lineages};
use crate::short_nir;
use crate::views::{Form, Place, Text};

const MOST_VALUES: usize = 8;
const MOST_LINKS: usize = 4;
const MOST_INSTRUCTIONS: usize = 6;

#[component]
pub fn Why() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let is_ours = |place: &Place| place.form != Form::Scheduled || store.session().run.listing.is_none();
    let related = code.current().zip(store.selection().filter(is_ours)).map(|(code, place)| {
        let (text, mut lines) =
            (&code.views.of(Form::FinalNir).text, code.views.relatives(place, Form::FinalNir));
        lines.retain(|&line| place.form == Form::FinalNir || !text.line(line).contains("= load_const ("));
        lines
    });
    let count = related.as_ref().map_or(0, Vec::len);
    let wanted = related.map(|lines| Vec::from_iter(lines.into_iter().take(MOST_VALUES)));
    let lineages = use_answer(wanted.map(Lineages));
    let invitation =
        || hint("Select a line that computes something, in the source or in one of the compiler's views.");
    let Some(shown) = code.latest().filter(|_| store.selection().is_some_and(|place| is_ours(&place))) else {
        return invitation();
    };
    answered(&lineages, |all| {
        html! {
            if all.is_empty() { {invitation()} } else {
                <div class="scroll why" tabindex="0" role="group" aria-label="Origins">
                    for value in all { {lineage(&store, value, &shown.views.of(Form::FinalNir).text)} }
                    if count > MOST_VALUES { {hint(&format!("And {} more. Select one under Final NIR.", count - MOST_VALUES))} }
                </div>
            }
        }
    })
}

fn lineage(
    store: &Store,
    Lineage { line, is_divergent, chain, cause, makings }: &Lineage,
    nir: &Text,
) -> Html {
    let link = |(index, &(line, ref name)): (usize, &(u32, String))| {
        let onclick = act(store, move |_| Action::Select(Place { form: Form::FinalNir, line }));
        match index {
            _ if index < MOST_LINKS || index + 1 == chain.len() => {
                html! { <>{if index > 0 { " ← " } else { ": " }}<button class="plain" {onclick}><code>{name}</code></button></> }
            }
            MOST_LINKS => " ← …".into(),
            _ => Html::default(),
        }
    };
    html! {
        <article>
            <h3><code>{coloured(&short_nir::shortened(nir.line(*line), 0), "")}</code></h3>
            if let Some(true) = is_divergent {
                <p><b>{term("Divergent", "divergent")}</b>{for chain.iter().enumerate().map(link)}{with_code(&format!(", which {cause}."))}</p>
            } else if is_divergent.is_some() {
                <p><b>{term("Uniform", "uniform")}</b>{": the same in all the fibers that compute it together."}</p>
            }
            <ol>{for makings.iter().map(making)}</ol>
        </article>
    }
}

fn making(Making { code, pass, rule }: &Making) -> Html {
    html! {
        <li>
            if let Some((name, doc)) = pass { <span class="pass" title={doc.clone()}>{name}</span> } else { <span class="pass">{"the source"}</span> }
            <div>
                for line in code.iter().take(MOST_INSTRUCTIONS) { <code>{coloured(line, "")}</code> }
                if code.len() > MOST_INSTRUCTIONS { <small>{format!("and {} more", code.len() - MOST_INSTRUCTIONS)}</small> }
                if code.is_empty() { <small>{"no instruction of its own: it is part of those that use it"}</small> }
                if let Some(rule) = rule { <small>{"by the rule "}<code>{lab::printable(rule)}</code></small> }
            </div>
        </li>
    }
}
