//! The work that the browser keeps: all pieces, and the name and the versions of the one on screen.

use std::collections::BTreeSet;
use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::page::store::{Action, Store, act};
use crate::page::widgets::{hint, value_of};
use crate::page::work::shelf::{self, Head, Version};
use crate::page::{host, use_shared};

/// More are shown on request.
const RECENT_SHOWN: usize = 8;
const UNREADABLE: &str = "That could not be read. It may have been deleted in another tab.";
const MAY_BE_CLEARED: &str = "The browser may clear this when it needs room, and Safari does after a week without a visit. Export what matters.";

struct Listing {
    /// Newest first.
    heads: Vec<Head>,
    is_persistent: bool,
}

/// What is on the shelf, as it was when `moment` last changed.
#[hook]
fn use_listing(moment: impl PartialEq + 'static) -> Option<Rc<Listing>> {
    let listing = use_state(|| None);
    let setter = listing.setter();
    use_effect_with(moment, |_| {
        spawn_local(async move {
            let mut heads = shelf::list().await;
            heads.sort_by(|a, b| b.changed.total_cmp(&a.changed));
            setter.set(Some(Rc::new(Listing { heads, is_persistent: shelf::is_persistent().await })));
        });
    });
    (*listing).clone()
}

fn date(milliseconds: f64) -> String {
    js_sys::Date::new(&milliseconds.into()).to_locale_string("default", &js_sys::Object::new()).into()
}

/// The list is read once, so that no row moves under the pointer. A deleted piece keeps its row, with a way back.
#[component]
pub fn KeptWork() -> Html {
    let (store, listing) = (use_shared::<Store>(), use_listing(()));
    let (deleted, shows_all) = (use_state(BTreeSet::<String>::new), use_state(|| false));
    let Some(listing) = listing else { return Html::default() };
    let entry = |head: &Head| {
        let (id, is_deleted) = (head.work.id.clone(), deleted.contains(&head.work.id));
        let toggle = {
            let (deleted, id) = (deleted.clone(), id.clone());
            move |_| {
                deleted.set(&*deleted ^ &BTreeSet::from([id.clone()]));
                let id = id.clone();
                spawn_local(async move {
                    if is_deleted { shelf::restore(&id).await } else { shelf::remove(&id).await }
                });
            }
        };
        let about = Some(&head.work.about).filter(|about| *about != head.work.name());
        html! {
            <li key={&*id}>
                if is_deleted {
                    <button onclick={toggle}><b><s>{head.work.name()}</s></b><span>{"Undo"}</span></button>
                    <span class="fate" role="status">{"Deleted"}</span>
                } else {
                    <button onclick={open(&store, id.clone())}>
                        <b>{head.work.name()}</b><span class="about">{about}</span><span>{date(head.changed)}</span>
                    </button>
                    if id == store.work.id {
                        <span class="fate">{"Open now"}</span>
                    } else {
                        <button class="fate" onclick={toggle}>{"Delete"}</button>
                    }
                }
            </li>
        }
    };
    let listed = listing.heads.iter().filter(|head| !head.work.id.starts_with("example:") && !head.is_empty);
    let (own, recent): (Vec<_>, Vec<_>) = listed.partition(|head| head.work.edited);
    let shown = if *shows_all { recent.len() } else { RECENT_SHOWN };
    html! {
        <>
            <div class="controls">
                <h2>{"Your work, kept in this browser"}</h2>
                <span class="spacer" />
                <button onclick={|_| shelf::export_all()}>{"Export all"}</button>
                <label class="file-button">{"Import"}<input type="file" accept=".json" onchange={|_| host::close_popovers()} /></label>
            </div>
            if own.is_empty() { {hint("What you type, paste or open as a file will be here.")} }
            <ul class="choices kept" aria-label="Your work">{for own.iter().copied().map(entry)}</ul>
            if !own.is_empty() && !listing.is_persistent { {hint(MAY_BE_CLEARED)} }
            if !recent.is_empty() {
                <h2>{"Opened before"}</h2>
                <ul class="choices kept" aria-label="Opened before">{for recent.iter().copied().take(shown).map(entry)}</ul>
                if recent.len() > shown { <button onclick={move |_| shows_all.set(true)}>{"Show all"}</button> }
            }
        </>
    }
}

/// A handler that closes the menu, and dispatches what has been read from the shelf.
fn from_shelf<F>(store: &Store, read: impl Fn() -> F + 'static) -> Callback<MouseEvent>
where
    F: Future<Output = Option<Action>> + 'static,
{
    let store = store.dispatcher();
    Callback::from(move |_| {
        let (store, reading) = (store.clone(), read());
        spawn_local(async move {
            store.dispatch(reading.await.unwrap_or_else(|| Action::Notify(Some(UNREADABLE.to_owned()))));
            host::close_popovers();
        });
    })
}

fn open(store: &Store, id: String) -> Callback<MouseEvent> {
    from_shelf(store, move || {
        let id = id.clone();
        async move { shelf::load(&id).await.map(Action::Open) }
    })
}

/// The name and the versions of the piece on screen.
#[component]
pub fn ThisPiece() -> Html {
    let store = use_shared::<Store>();
    let (work, listing) = (&store.work, use_listing(store.work.id.clone()));
    let head = listing.as_ref().and_then(|listing| listing.heads.iter().find(|head| head.work.id == work.id));
    let versions = head.map(|head| head.versions.as_slice()).unwrap_or_default();
    let entry = |version: &Version| {
        let (id, wanted) = (work.id.clone(), version.clone());
        let restore = from_shelf(&store, move || {
            let (id, wanted) = (id.clone(), wanted.clone());
            async move { shelf::load_version(&id, &wanted).await.map(Action::Restore) }
        });
        html! { <li><button onclick={restore}><b>{&version.reason}</b><span>{date(version.at)}</span></button></li> }
    };
    // Not the store's title, which is trimmed: that would eat each blank as it is typed.
    let typed = use_state(|| work.title.clone());
    let oninput = {
        let typed = typed.setter();
        act(&store, move |event: InputEvent| {
            typed.set(value_of(&event));
            Action::Rename(value_of(&event))
        })
    };
    let onkeydown = |event: KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
            host::close_popovers();
        }
    };
    html! {
        <>
            <label class="field">
                <span>{"Name"}</span>
                <input class="link" value={(*typed).clone()} placeholder={work.name().to_owned()} {oninput} {onkeydown} />
            </label>
            <h2>{"Earlier versions"}</h2>
            {hint("One is kept before a text is overwritten, and every ten minutes of editing. Going back to one keeps the present too.")}
            <ul class="choices" aria-label="Earlier versions">{for versions.iter().rev().map(entry)}</ul>
        </>
    }
}
