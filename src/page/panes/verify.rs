//! The comparison on several sets of inputs, and shrinking a shader that fails it.

use lab::{ErrorKind, Trial, Verdict, Verification};
use yew::prelude::*;

use super::machine::{run_mesa_s, take_inputs};
use crate::bug_report::lines_named;
use crate::page::answer::{Answer, use_answer};
use crate::page::focus::Link;
use crate::page::store::{Action, Store, act};
use crate::page::verdicts::{Verdicts, is_mesa_running};
use crate::page::widgets::{PlaceLink, answered, hint, link_field, progress_bar, sentence, verdict_badge};
use crate::page::{host, use_shared};
use crate::query::{Code, MesaVerification, Progress, Reduce, Reduced};

const MISSED_LINES_SHOWN: usize = 12;

#[component]
pub fn Verifier() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let Verdicts { running, mesa } = use_shared::<Verdicts>();
    let has_failed = running.latest().is_none_or(|it| it.verdict > Verdict::Match);
    let can_reduce = running.is_current && has_failed && code.latest().is_none_or(|code| code.has_nir);
    let title = match code.latest() {
        Some(code) if is_mesa_running(&store, code) => "Mesa's listing",
        Some(code) if code.has_nir && store.session().run.listing.is_none() => "Our code",
        _ => "The code in Scheduled",
    };
    html! {
        <div class="scroll verify" tabindex="0" role="group" aria-label="Verification">
            if can_reduce { <Reducer /> }
            <h3>{title}</h3>
            if running.result.is_none() && !store.paused { {hint("Verifying…")} }
            {answered(&running, |verification| conclusion(&store, verification, ErrorKind::Listing))}
            if let Some(mesa) = mesa {
                <section aria-label="Mesa's listing verified">
                    <h3>{"Mesa's listing"}{mesa.latest().map(|mesa| format!(", for {}", mesa.gpu))}</h3>
                    {answered(&mesa, |mesa| of_mesa(&store, &code, mesa))}
                </section>
            }
            if let Some(verification) = running.latest() {
                <h3>{format!("{title}, by sets of inputs")}</h3>
                {answered(&running, |_| trials(&store, verification))}
            }
        </div>
    }
}

fn line_button(text: ErrorKind, line: u32, label: String) -> Html {
    html! { <PlaceLink to={Link { text, line, column: 0 }} {label} class="" /> }
}

/// The verdict with its grounds and its cause. The listing's lines are those of `text`.
fn conclusion(store: &Store, verification: &Verification, text: ErrorKind) -> Html {
    let Verification { verdict, grounds, coverage, trials, .. } = verification;
    let (class, badge) = verdict_badge(*verdict);
    let cause = trials.iter().find_map(|trial| trial.cause.as_deref());
    let is_of_listing = text == ErrorKind::Source || store.session().run.listing.is_some();
    let at_fault =
        lines_named(cause.unwrap_or(grounds)).next().filter(|_| is_of_listing && *verdict > Verdict::Match);
    let missed = |&line: &u32| line_button(ErrorKind::Source, line, line.to_string());
    html! {
        <>
            <p><b {class}>{badge}{". "}</b>{sentence(grounds)}</p>
            if let Some(cause) = cause { <p>{sentence(cause)}</p> }
            <div class="remedies">
                {at_fault.map(|line| line_button(text, line, format!("Show line {line}")))}
                if *verdict == Verdict::NotCompared && is_of_listing {
                    <button onclick={act(store, |_| Action::Show("facts"))}>{"Add facts that the paste lacks"}</button>
                }
                if *verdict == Verdict::Match && !coverage.missed.is_empty() {
                    <span>{"Lines of the source that never ran:"}</span>
                    {for coverage.missed.iter().take(MISSED_LINES_SHOWN).map(missed)}
                    if coverage.missed.len() > MISSED_LINES_SHOWN { <span>{"and more"}</span> }
                }
            </div>
        </>
    }
}

fn of_mesa(store: &Store, code: &Answer<Code>, mesa: &MesaVerification) -> Html {
    let inputs = failing_inputs(&mesa.verification).cloned();
    let label = if inputs.is_some() { "Run it on those inputs" } else { "Run it" };
    let onclick = run_mesa_s(store, code, Some(mesa.gpu.clone()), inputs);
    html! { <>{conclusion(store, &mesa.verification, ErrorKind::Source)}<div class="remedies"><button {onclick}>{label}</button></div></> }
}

pub fn failing_inputs(verification: &Verification) -> Option<&String> {
    verification.trials.iter().rev().find_map(|trial| trial.inputs.as_ref())
}

fn trials(store: &Store, verification: &Verification) -> Html {
    let trial = |trial: &Trial| {
        let ((class, verdict), inputs) = (verdict_badge(trial.verdict), trial.inputs.clone());
        let adopter = store.clone();
        let adopt = move |_| inputs.iter().for_each(|inputs| take_inputs(&adopter, inputs.clone()));
        html! {
            <li>
                <p><b {class}>{verdict}</b>{" on "}{&trial.name}</p>
                <p class="hint">{sentence(&trial.grounds)}</p>
                if trial.inputs.is_some() && trial.inputs != store.session().run.inputs {
                    <button onclick={adopt}>{"Use these inputs"}</button>
                }
            </li>
        }
    };
    html! {
        <ul class="trials" aria-label="Trials">
            for hazard in &verification.hazards {
                <li>
                    <p>
                        <b class="bad">{"✕ Hazard"}</b>{" on "}
                        <PlaceLink to={Link { text: ErrorKind::Listing, line: hazard.line, column: 0 }} label={format!("line {}", hazard.line)} />
                    </p>
                    {hint(&hazard.message)}
                </li>
            }
            {for verification.trials.iter().map(trial)}
        </ul>
    }
}

/// It exists only while its verification is current, so any change of the session ends a reduction.
#[component]
fn Reducer() -> Html {
    let (store, progress, is_wanted) =
        (use_shared::<Store>(), use_shared::<Option<Progress>>(), use_state(|| false));
    let reduced = use_answer(is_wanted.then_some(Reduce));
    let want = |wanted| {
        let setter = is_wanted.setter();
        move |_| setter.set(wanted)
    };
    let starting = Progress { activity: "Reducing".to_owned(), share: None };
    html! {
        <section class="reducer" aria-label="Reduction">
            if !*is_wanted {
                <div class="controls">
                    <button class="primary" onclick={want(true)}>{"Reduce"}</button>
                    {hint("Shrinks the case for as long as it fails in this way, and ends in a link.")}
                </div>
            } else if reduced.is_current {
                {answered(&reduced, |reduced| outcome(&store, reduced))}
            } else {
                <div class="controls">{progress_bar(&progress.unwrap_or(starting))}<button onclick={want(false)}>{"Stop"}</button></div>
            }
        </section>
    }
}

fn outcome(store: &Store, Reduced { reduction, fragment }: &Reduced) -> Html {
    let url = format!("{}#{fragment}", host::address());
    let size = format!("{} of {} instructions are left. ", reduction.after, reduction.before);
    let open = act(store, {
        let url = url.clone();
        move |_| Action::OpenReduced(url.clone())
    });
    html! {
        <>
            <p role="status"><b>{size}</b>{sentence(&reduction.failure)}</p>
            {link_field(&url, html! { <button class="primary" onclick={open}>{"Open the reduced case"}</button> })}
        </>
    }
}
