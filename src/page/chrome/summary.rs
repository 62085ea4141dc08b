//! The figures that matter most, and what the worker is doing.

use lab::Verdict;
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::verdicts::Verdicts;
use crate::page::widgets::{grouped, progress_bar, sentence, verdict_badge};
use crate::query::{Code, MesaVerification, Progress, Ran};

const HEADLINE_FIGURES: [(&str, &str); 5] = [
    ("instrs", "issue slots"),
    ("nops", "idle"),
    ("preamble_instrs", "in the preamble"),
    ("full_regs", "vec4 registers"),
    ("max_waves", "waves"),
];

#[component]
pub fn Summary() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let verdicts = use_shared::<Verdicts>();
    let progress = use_shared::<Option<Progress>>();
    // Giving up a search brings back the quick code, not a halt.
    let is_searching = store.session().options.effort == lab::Effort::Best && !code.is_current;
    let cancel = act(&store, move |_| {
        if is_searching {
            Action::configure(|session| session.options.effort = lab::Effort::Fast)
        } else {
            Action::Pause(true)
        }
    });
    let figure = |value: u64, unit: &str| html! { <span><b>{grouped(value)}</b>{" "}{unit}</span> };
    let of_code = code.latest().into_iter().flat_map(|code| {
        HEADLINE_FIGURES
            .map(|(name, unit)| figure(code.machine.figures.get(name).copied().unwrap_or(0).into(), unit))
    });
    let has_hazard = code.latest().is_some_and(|code| code.findings.iter().any(|finding| finding.is_hazard));
    // The one run gives a verdict at once, and the verification overrules it.
    let verified = verdicts.running.current();
    let verdict_of = |ran: &Ran| verified.map_or(ran.trial.verdict, |verification| verification.verdict);
    let show_verification = act(&store, |_| Action::View("result", "verify".to_owned()));
    let (class, verdict) = match ran.result.as_deref() {
        Some(Ok(ran)) if has_hazard || !ran.emulated.hazards.is_empty() => {
            verdict_badge(verdict_of(ran).max(Verdict::Hazard))
        }
        Some(Ok(Ran { interpreted: None, .. })) => ("unsure", "Ran, with no NIR to compare"),
        Some(Ok(ran)) => verdict_badge(verdict_of(ran)),
        Some(Err(_)) if store.session().source.trim().is_empty() => ("unsure", "Paste a shader to begin"),
        Some(Err(_)) if code.error().is_some() => ("bad", "✕ Refused"),
        Some(Err(_)) => ("bad", "✕ The run failed"),
        None => ("unsure", if store.paused { "Stopped" } else { "Starting" }),
    };
    html! {
        <div class="summary">
            <span class="figures" aria-busy={(!ran.is_current).to_string()}>
                <span role="status" class={classes!("verdict", class)} title={verified.map(|it| sentence(&it.grounds))}>{verdict}</span>
                {verdicts.mesa.as_ref().map(|mesa| mesa_s_badge(mesa, show_verification))}
                {ran.latest().map(|ran| figure(ran.emulated.cycles, "cycles"))}
            </span>
            <span class="figures" aria-busy={(!code.is_current).to_string()}>{for of_code}</span>
            <span class="spacer" />
            if let Some(progress) = &progress {
                <span class="field">{progress_bar(progress)}<button onclick={cancel}>{"Cancel"}</button></span>
            }
        </div>
    }
}

fn mesa_s_badge(mesa: &Answer<MesaVerification>, onclick: Callback<MouseEvent>) -> Html {
    let (class, text) = match mesa.current().map(|mesa| mesa.verification.verdict) {
        Some(Verdict::Match) => ("good", "✓ Mesa's matches"),
        Some(Verdict::Mismatch) => ("bad", "✕ Mesa's differs"),
        Some(Verdict::Hazard) => ("bad", "✕ Mesa's has a hazard"),
        _ if mesa.is_current => ("unsure", "? Mesa's is not compared"),
        _ => ("unsure", "Verifying Mesa's…"),
    };
    html! { <button class={classes!("mesa-verdict", class)} title="Mesa's listing in the paste, against its NIR" {onclick}>{text}</button> }
}
