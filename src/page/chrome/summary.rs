//! The figures that matter most, and what the user must be told.

use lab::Verdict;
use yew::prelude::*;

use crate::page::engine::{Answer, use_activity};
use crate::page::store::{Action, Store, act};
use crate::page::widgets::grouped;
use crate::page::{shelf, use_shared};
use crate::query::{Code, Ran};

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
    let activity = use_activity();
    let figure = |value: u64, unit: &str| html! { <span><b>{grouped(value)}</b>{" "}{unit}</span> };
    let of_code = code.latest().into_iter().flat_map(|code| {
        HEADLINE_FIGURES
            .map(|(name, unit)| figure(code.machine.figures.get(name).copied().unwrap_or(0).into(), unit))
    });
    let has_hazard = code.latest().is_some_and(|code| code.findings.iter().any(|finding| finding.is_hazard));
    let (class, verdict) = match ran.result.as_deref() {
        Some(Ok(ran)) => match ran.trial.verdict {
            Verdict::Match if has_hazard => ("bad", "✕ Hazard"),
            Verdict::Match => ("good", "✓ Matches the interpreter"),
            Verdict::Mismatch => ("bad", "✕ Differs from the interpreter"),
            Verdict::Hazard => ("bad", "✕ Hazard"),
            _ => ("unsure", "? Not compared"),
        },
        Some(Err(_)) if store.session().source.trim().is_empty() => ("unsure", "Paste NIR to begin"),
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
            if let Some(activity) = activity {
                <label class="field">{activity}<progress /></label>
                <button onclick={act(&store, |_| Action::Pause(true))}>{"Cancel"}</button>
            }
        </div>
    }
}

/// The label of a button, and what it does.
type Remedy = (&'static str, fn() -> Action);

#[component]
pub fn Notices() -> Html {
    let (store, code, is_saved) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_state_eq(|| true));
    let setter = is_saved.setter();
    use_effect_with(store.work.clone(), move |work| setter.set(shelf::save(work)));

    let notice = |text: &str, remedy: Option<Remedy>| {
        let button = remedy.map(
            |(label, action)| html! { <button onclick={act(&store, move |_| action())}>{label}</button> },
        );
        html! { <p class="notice" role="alert">{text}{button}</p> }
    };
    let session = store.session();
    let has_drifted =
        code.current().zip(session.fingerprint.as_ref()).is_some_and(|(now, then)| now.fingerprint != *then);
    html! {
        <>
            if let Some(text) = &store.notice { {notice(text, Some(("Dismiss", || Action::Notify(None))))} }
            if store.paused {
                {notice("Stopped, because this work was cancelled, or hung or crashed the compiler.", Some(("Compile it", || Action::Pause(false))))}
            }
            if has_drifted {
                {notice(&format!("Today's compiler gives other code than ir3lab {} did when this link was made.", session.version), None)}
            }
            if !*is_saved && store.work.edited {
                {notice("The browser has no room to keep this work. Share it as a file, or delete old work under Open.", None)}
            }
        </>
    }
}
