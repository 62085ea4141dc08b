//! The figures that matter most, and what the worker is doing.

use lab::Verdict;
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{grouped, progress_bar, verdict_badge};
use crate::query::{Code, Progress, Ran};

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
    let (class, verdict) = match ran.result.as_deref() {
        Some(Ok(ran)) if has_hazard || !ran.emulated.hazards.is_empty() => {
            verdict_badge(ran.trial.verdict.max(Verdict::Hazard))
        }
        Some(Ok(Ran { interpreted: None, .. })) => ("unsure", "Ran, with no NIR to compare"),
        Some(Ok(ran)) => verdict_badge(ran.trial.verdict),
        Some(Err(_)) if store.session().source.trim().is_empty() => ("unsure", "Paste a shader to begin"),
        Some(Err(_)) if code.error().is_some() => ("bad", "✕ Refused"),
        Some(Err(_)) => ("bad", "✕ The run failed"),
        None => ("unsure", if store.paused { "Stopped" } else { "Starting" }),
    };
    html! {
        <div class="summary">
            <span class="figures" aria-busy={(!ran.is_current).to_string()}>
                <span role="status" class={classes!("verdict", class)}>{verdict}</span>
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
