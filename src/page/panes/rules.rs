//! Rewrite rules of the user's own: where they fire and what they save, or why they are wrong.

use lab::ErrorKind;
use workbench::decisions::RuleUse;
use workbench::exercise::Part;
use yew::prelude::*;

use super::effect::{self, REGISTERS, SLOTS};
use crate::page::answer::use_answer;
use crate::page::focus::Link;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Editor, Mark, PlaceLink, answered, grouped};
use crate::query::{Effect, RuleUses};

const INVITATION: &str = "\
pattern => replacement, such as

  fadd(a, a) => fmul(a, 2.0)

a to d are any values, and #a is a constant.
With ~>, floats may round differently.";
const MOST_PLACES: usize = 12;

#[component]
pub fn GivenRules() -> Html {
    let store = use_shared::<Store>();
    let text = store.session().options.rules.clone();
    let uses = use_answer(text.is_some().then_some(RuleUses));
    let has_fired =
        text.is_some() && uses.latest().is_some_and(|all| all.iter().any(|rule| !rule.firings.is_empty()));
    let costs = use_answer(has_fired.then_some(Effect::WithoutRules));
    let marks = Vec::from_iter(Mark::of_error(uses.error().filter(|_| uses.is_current), ErrorKind::Options));
    let edit = act(&store, |text: String| {
        Action::edit(|session| session.options.rules = Some(text).filter(|text| !text.is_empty()))
    });
    let outcome = text.as_ref().map(|_| {
        answered(&uses, |all| html! {
            <div class="scroll" tabindex="0" role="group" aria-label="What the rules do">
                {for all.iter().map(usage)}
                if has_fired { {effect::table(&costs, &["With your rules", "Without"], &[SLOTS, REGISTERS])} }
            </div>
        })
    });
    html! {
        <div class="pane rules">
            {effect::caveat(&store)}
            <Editor label="Rewrite rules" is_like_c=true invitation={INVITATION} holds={ErrorKind::Options} part={Part::Rules}
                text={text.unwrap_or_default()} {marks} {edit} />
            // An `if` keeps its place when empty. Else the editor would be made anew at the first key.
            if let Some(outcome) = outcome { {outcome} }
        </div>
    }
}

fn usage(RuleUse { text, trials, firings }: &RuleUse) -> Html {
    let lines = std::collections::BTreeSet::from_iter(firings.iter().copied().filter(|&line| line > 0));
    let place = |line| html! { <>{" "}<PlaceLink to={Link { text: ErrorKind::Source, line, column: 0 }} label={format!("line {line}")} /></> };
    html! {
        <p>
            <code>{lab::printable(text)}</code><br />
            if firings.is_empty() {
                {"It never fires. The passes given-rules and late-given-rules find nothing of that shape."}
            } else {
                <b class="good">{if firings.len() == 1 { "It fires once:".to_owned() } else { format!("It fires {} times:", firings.len()) }}</b>
                {for lines.into_iter().take(MOST_PLACES).map(place)}{"."}
            }
            <span class="hint">{format!(" It held for {} sets of numbers, which is no proof.", grouped((*trials).into()))}</span>
        </p>
    }
}
