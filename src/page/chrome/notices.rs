//! What the user must be told.

use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::{Action, Notice, Store, act};
use crate::page::use_shared;
use crate::page::work::shelf;
use crate::query::Code;

fn notice(text: &str, buttons: Html) -> Html {
    html! { <p class="notice" role="alert">{text}{buttons}</p> }
}

/// Why the browser is not keeping the work, if it is not.
#[hook]
fn use_storage_trouble(store: &Store) -> Option<String> {
    let trouble = use_state_eq(|| None);
    use_effect_with((store.dispatcher(), trouble.setter()), |(store, trouble)| {
        let (store, trouble) = (store.clone(), trouble.clone());
        shelf::listen(
            move |cause| trouble.set(cause),
            move |id, copy, title| store.dispatch(Action::Forked { id, copy, title }),
        );
    });
    (*trouble).clone()
}

#[component]
pub fn Notices() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let trouble = use_storage_trouble(&store);
    let session = store.session();
    let has_drifted = code
        .current()
        .zip(session.fingerprint.as_ref())
        .is_some_and(|(now, then)| now.fingerprint.as_ref() != Some(then));
    html! {
        <>
            if let Some(Notice { text, undo }) = store.notice.clone() {
                {notice(&text, html! {
                    <>
                        if let Some(undo) = undo {
                            <button onclick={act(&store, move |_| Action::Undo(undo.clone()))}>{"Undo"}</button>
                        }
                        <button onclick={act(&store, |_| Action::Notify(None))}>{"Dismiss"}</button>
                    </>
                })}
            }
            if store.paused {
                {notice(
                    "Stopped, because this work was cancelled, or hung or crashed the compiler.",
                    html! { <button onclick={act(&store, |_| Action::Pause(false))}>{"Compile it"}</button> },
                )}
            }
            if has_drifted {
                {notice(&format!("Today's compiler gives other code than ir3lab {} did when this link was made.", session.version), Html::default())}
            }
            if let Some(cause) = trouble {
                {notice(
                    &format!("The browser is not keeping your latest changes: {}. They stay while this tab is open. Export them, or delete old work under Open.", cause.trim_end_matches('.')),
                    html! {
                        <>
                            <button onclick={|_| shelf::export_all()}>{"Export all"}</button>
                            <button onclick={|_| shelf::retry()}>{"Try again"}</button>
                        </>
                    },
                )}
            }
        </>
    }
}
