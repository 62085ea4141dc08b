//! The comparison on several sets of inputs, and shrinking a shader that fails it.

use lab::{Trial, Verdict, Verification};
use yew::prelude::*;

use crate::page::answer::{Answer, use_answer};
use crate::page::store::{Action, Store, act};
use crate::page::widgets::{answered, hint, link_field, progress_bar, sentence, verdict_badge};
use crate::page::{host, use_shared};
use crate::query::{Code, Progress, Reduce, Reduced, Verify};

#[component]
pub fn Verifier() -> Html {
    let (store, code, verification) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_answer(Some(Verify)));
    let has_failed = verification.latest().is_none_or(|it| it.verdict > Verdict::Match);
    let can_reduce = verification.is_current && has_failed && code.latest().is_none_or(|code| code.has_nir);
    html! {
        <div class="scroll verify" tabindex="0" role="group" aria-label="Verification">
            if can_reduce { <Reducer /> }
            {answered(&verification, |verification| trials(&store, verification))}
        </div>
    }
}

fn trials(store: &Store, verification: &Verification) -> Html {
    let trial = |trial: &Trial| {
        let ((class, verdict), inputs) = (verdict_badge(trial.verdict), trial.inputs.clone());
        let adopt = act(store, move |_| {
            let inputs = inputs.clone();
            Action::edit(|session| session.run.inputs = inputs)
        });
        html! {
            <li>
                <p><b {class}>{verdict}</b>{" on "}{&trial.name}</p>
                <p class="hint">{sentence(&trial.grounds)}</p>
                if let Some(cause) = &trial.cause { <p>{sentence(cause)}</p> }
                if trial.inputs.is_some() && trial.inputs != store.session().run.inputs {
                    <button onclick={adopt}>{"Use these inputs"}</button>
                }
            </li>
        }
    };
    html! {
        <ul class="trials" aria-label="Trials">
            for hazard in &verification.hazards {
                <li><p><b class="bad">{"✕ Hazard"}</b>{format!(" on line {}", hazard.line)}</p>{hint(&hazard.message)}</li>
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
    let size = match store.session().run.listing {
        Some(_) => "Pasted code is kept whole, so only the inputs were reduced. ".to_owned(),
        None => format!("{} of {} instructions are left. ", reduction.after, reduction.before),
    };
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
