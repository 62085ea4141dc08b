//! The figures that matter most, and what the worker is doing.

use lab::{Verdict, Verification};
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act};
use crate::page::verdicts::Verdicts;
use crate::page::widgets::{Menu, grouped, progress_bar, term, verdict_badge};
use crate::page::{host, use_shared};
use crate::query::{Code, MesaVerification, Progress, Ran};

/// Each with its unit, and the entry of the glossary for that.
const HEADLINE_FIGURES: [(&str, &str, &str); 5] = [
    ("instrs", "issue slots", "slot"),
    ("nops", "idle", "nop"),
    ("preamble_instrs", "in the preamble", "preamble"),
    ("full_regs", "vec4 registers", "footprint"),
    ("max_waves", "waves", "occupancy"),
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
    let figure = |value: u64, unit: &str, entry: &str| {
        let unit = unit.strip_suffix('s').filter(|_| value == 1).unwrap_or(unit);
        html! { <span><b>{grouped(value)}</b>{" "}{term(unit, entry)}</span> }
    };
    let of_code = code.latest().into_iter().flat_map(|code| {
        HEADLINE_FIGURES.map(|(name, unit, entry)| {
            figure(code.machine.figures.get(name).copied().unwrap_or(0).into(), unit, entry)
        })
    });
    let of_run = ran.current().map(|ran| format!("This run: {}.", ran.trial.grounds));
    let of_all = verdicts.running.current().map(|all| format!(" Verify: {}.", all.grounds));
    let grounds = of_run.map(|text| text + &of_all.unwrap_or_default());
    let show_verification = act(&store, |_| Action::Show("verify"));
    let (class, verdict) = badge(&store, &code, &ran, &verdicts.running);
    html! {
        <div class="summary">
            <span class="figures" aria-busy={(!ran.is_current).to_string()}>
                <span role="status" class={classes!("verdict", class)} title={grounds}>{verdict}</span>
                {verdicts.mesa.as_ref().map(|mesa| mesa_s_badge(mesa, store.paused, show_verification))}
            </span>
            <span class="figures" aria-busy={(!code.is_current).to_string()}>{for of_code}</span>
            <span class="figures" aria-busy={(!ran.is_current).to_string()}>
                {ran.latest().map(|ran| figure(ran.emulated.cycles, "cycles", "cycle"))}
            </span>
            <span class="spacer" />
            if let Some(progress) = &progress {
                <span class="field progress">{progress_bar(progress)}<button onclick={cancel}>{"Cancel"}</button></span>
            }
            if host::is_slide() {
                <super::share::WayOut />
            } else if !host::is_embedded() {
                <span class="field finders">
                    <Menu id="panes" title="Panes"><super::arranger::Arranger /></Menu>
                    <super::palette::Palette />
                </span>
            }
        </div>
    }
}

/// Its class and its text: the worst of all that is known about what is on screen, and nothing about what was.
fn badge(
    store: &Store,
    code: &Answer<Code>,
    ran: &Answer<Ran>,
    verification: &Answer<Verification>,
) -> (&'static str, &'static str) {
    let ran = match ran.result.as_deref().filter(|_| ran.is_current) {
        _ if store.paused => return ("unsure", "Stopped"),
        _ if store.session().source.trim().is_empty() => return ("unsure", "Paste a shader to begin"),
        _ if code.is_current && code.error().is_some() => return ("bad", "✕ Refused"),
        None => return ("unsure", "Running…"),
        Some(Err(error)) if error.kind == lab::ErrorKind::Inputs => {
            return ("bad", "✕ The inputs cannot be read");
        }
        Some(Err(_)) => return ("bad", "✕ The run failed"),
        Some(Ok(ran)) => ran,
    };
    let has_hazard = !ran.emulated.hazards.is_empty()
        || code.current().is_some_and(|code| code.findings.iter().any(|finding| finding.is_hazard));
    let verified = verification.current().map(|verification| verification.verdict);
    let known = [Some(ran.trial.verdict), verified, has_hazard.then_some(Verdict::Hazard)];
    match known.into_iter().flatten().max().filter(|&worst| worst > Verdict::Match) {
        Some(fault) => verdict_badge(fault),
        None if ran.interpreted.is_none() => ("unsure", "Ran, with no NIR to compare"),
        None if verification.is_current && verified.is_none() => ("unsure", "? Could not be verified"),
        // Agreement on other inputs says nothing of a run in which nothing could be compared, nor the reverse.
        None => verdict_badge(verified.map_or(ran.trial.verdict, |verdict| verdict.min(ran.trial.verdict))),
    }
}

fn mesa_s_badge(mesa: &Answer<MesaVerification>, is_paused: bool, onclick: Callback<MouseEvent>) -> Html {
    let (class, text) = match mesa.current().map(|mesa| mesa.verification.verdict) {
        Some(Verdict::Match) => ("good", "✓ Mesa's matches"),
        Some(Verdict::Mismatch) => ("bad", "✕ Mesa's differs"),
        Some(Verdict::Hazard) => ("bad", "✕ Mesa's has a hazard"),
        _ if is_paused => return Html::default(),
        _ if mesa.is_current => ("unsure", "? Mesa's is not compared"),
        _ => ("unsure", "Verifying Mesa's…"),
    };
    html! { <button class={classes!("mesa-verdict", class)} title="Mesa's listing in the paste, against its NIR" {onclick}>{text}</button> }
}
