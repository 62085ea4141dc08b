//! The lessons, which are files in `static/course`, and how far the student has come.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

use crate::page::store::{Action, Store};
use crate::page::work::{COURSE, shelf};
use crate::page::{exercise, host};

/// With a lesson's name, the key of its [`Progress`] in `localStorage`.
const PROGRESS: &str = "ir3lab.lesson.1.";

/// What the view's `lesson` stands for, in the links of version 0.1.0.
pub const NUMBERED: [&str; 14] = [
    "ssa",
    "lowering",
    "selection",
    "delay-slots",
    "sync-flags",
    "occupancy",
    "spilling",
    "divergence",
    "preamble",
    "half-precision",
    "arrays",
    "encoding",
    "generations",
    "miscompile",
];

#[derive(Clone, PartialEq, Deserialize)]
pub struct Entry {
    pub name: String,
    pub week: u32,
    pub title: String,
    file: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub has_passed: bool,
    /// The id of the piece of work that has the latest answer.
    pub piece: String,
}

impl Progress {
    pub fn of(name: &str) -> Progress {
        let stored =
            host::storage().and_then(|storage| storage.get_item(&format!("{PROGRESS}{name}")).ok()?);
        stored.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    /// An embedded page keeps nothing.
    pub fn change(name: &str, change: impl FnOnce(&mut Progress)) {
        let mut progress = Progress::of(name);
        change(&mut progress);
        let json = serde_json::to_string(&progress).unwrap_or_default();
        host::storage()
            .filter(|_| !host::is_embedded())
            .map(|storage| storage.set_item(&format!("{PROGRESS}{name}"), &json));
    }
}

/// `None` while it is on its way.
#[hook]
pub fn use_course() -> Option<Result<Rc<[Entry]>, String>> {
    let course = use_state(|| None);
    let setter = course.setter();
    use_effect_with((), |()| {
        spawn_local(async move {
            let json = JsFuture::from(host::course()).await.map_err(host::cause);
            let read = |json: wasm_bindgen::JsValue| {
                serde_json::from_str(&json.as_string().unwrap_or_default()).map_err(|error| error.to_string())
            };
            setter.set(Some(json.and_then(read)));
        })
    });
    (*course).clone()
}

/// Opens an exercise at its start. `lesson` is its name in the course, if it has one.
pub fn start(store: &Store, file: String, lesson: Option<String>) {
    let store = store.clone();
    spawn_local(async move {
        match exercise::work_of(file).await {
            Ok(mut work) => {
                work.view.extend(lesson.clone().map(|name| (COURSE.to_owned(), name)));
                lesson.iter().for_each(|name| Progress::change(name, |progress| progress.piece.clear()));
                store.dispatch(Action::Open(
                    work.original("example", format!("exercise {}", lesson.unwrap_or_else(shelf::new_id))),
                ));
            }
            Err(error) => {
                store.dispatch(Action::Notify(Some(format!("The exercise was not opened: {}.", error.cause))))
            }
        }
    });
}

impl Entry {
    /// Opens it where the student left it.
    pub fn opener(&self, store: &Store) -> Callback<MouseEvent> {
        let (entry, store) = (self.clone(), store.clone());
        Callback::from(move |_| {
            let (Entry { name, file, .. }, store) = (entry.clone(), store.clone());
            spawn_local(async move {
                match shelf::load(&Progress::of(&name).piece)
                    .await
                    .filter(|work| work.view.get(COURSE) == Some(&name))
                {
                    Some(mut work) => {
                        work.view.remove(super::OVERVIEW);
                        store.dispatch(Action::Open(work));
                    }
                    None => start(&store, file, Some(name)),
                }
            });
        })
    }
}
