//! What the user must be told.

use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act};
use crate::page::{shelf, use_shared};
use crate::query::Code;

/// The label of a button, and what it does.
type Remedy = (&'static str, fn() -> Action);

#[component]
pub fn Notices() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let is_saved = shelf::use_saving(&store.work);
    let notice = |text: &str, remedy: Option<Remedy>| {
        let button = remedy.map(
            |(label, action)| html! { <button onclick={act(&store, move |_| action())}>{label}</button> },
        );
        html! { <p class="notice" role="alert">{text}{button}</p> }
    };
    let session = store.session();
    let has_drifted = code
        .current()
        .zip(session.fingerprint.as_ref())
        .is_some_and(|(now, then)| now.fingerprint.as_ref() != Some(then));
    html! {
        <>
            if let Some(text) = &store.notice { {notice(text, Some(("Dismiss", || Action::Notify(None))))} }
            if store.paused {
                {notice("Stopped, because this work was cancelled, or hung or crashed the compiler.", Some(("Compile it", || Action::Pause(false))))}
            }
            if has_drifted {
                {notice(&format!("Today's compiler gives other code than ir3lab {} did when this link was made.", session.version), None)}
            }
            if !is_saved && store.work.edited {
                {notice("The browser has no room to keep this work. Share it as a file, or delete old work under Open.", None)}
            }
        </>
    }
}
