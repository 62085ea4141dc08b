//! Work kept in the browser's storage. Each piece has an entry of its own, so neither opening something
//! else nor a second tab can overwrite it.

use std::collections::BTreeMap;
use std::rc::Rc;

use lab::link::Session;
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use super::host;

const PREFIX: &str = "ir3lab.work.1.";
const LATEST: &str = "ir3lab.latest";
const SUSPECT: &str = "ir3lab.suspect";
/// No browser takes more, and trying would hold up each change.
const LONGEST_KEPT: usize = 10 << 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// When it was opened, in milliseconds since 1970.
    pub id: u64,
    pub title: String,
    /// Whether it holds anything that an example or a link could not bring back.
    pub edited: bool,
    /// With an empty `view`, so that looking around does not compile again.
    pub session: Rc<Session>,
    pub view: BTreeMap<String, String>,
}

impl Work {
    pub fn new(title: &str, mut session: Session) -> Work {
        let view = std::mem::take(&mut session.view);
        Work {
            id: js_sys::Date::now() as u64,
            title: title.to_owned(),
            edited: false,
            session: session.into(),
            view,
        }
    }

    /// Work that no link or stored piece has settled, so that its samples can give pointers real buffers.
    pub fn fresh(title: &str, mut session: Session) -> Work {
        session.run.real_pointers = true;
        Work::new(title, session)
    }

    /// All that was not edited shares one entry.
    fn key(&self) -> String {
        format!("{PREFIX}{}", if self.edited { self.id } else { 0 })
    }
}

fn load(key: &str) -> Option<Work> {
    serde_json::from_str(&host::storage()?.get_item(key).ok()??).ok()
}

pub fn latest() -> Option<Work> {
    // A tab remembers its own work, whatever other tabs have saved since.
    let stores = [host::window().session_storage().ok().flatten(), host::storage()];
    stores.into_iter().flatten().find_map(|store| load(&store.get_item(LATEST).ok()??))
}

/// The edited work, newest first.
pub fn all() -> Vec<Work> {
    let Some(storage) = host::storage() else { return vec![] };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut all: Vec<_> = keys.filter(|key| key.starts_with(PREFIX)).filter_map(|key| load(&key)).collect();
    all.retain(|work| work.edited);
    all.sort_by_key(|work| std::cmp::Reverse(work.id));
    all
}

/// Saves the work whenever it changes, and tells whether the browser took it.
#[hook]
pub fn use_saving(work: &Work) -> bool {
    let is_saved = use_state_eq(|| true);
    let setter = is_saved.setter();
    use_effect_with(work.clone(), move |work| setter.set(save(work)));
    *is_saved
}

/// Nothing is evicted to make room.
fn save(work: &Work) -> bool {
    let saved = || {
        let storage = host::storage().filter(|_| work.session.source.len() <= LONGEST_KEPT)?;
        storage.set_item(&work.key(), &serde_json::to_string(work).ok()?).ok()?;
        storage.set_item(LATEST, &work.key()).ok()?;
        host::window().session_storage().ok()??.set_item(LATEST, &work.key()).ok()
    };
    host::is_embedded() || saved().is_some()
}

pub fn remove(work: &Work) {
    host::storage().and_then(|storage| storage.remove_item(&work.key()).ok());
}

/// Notes that the latest work has killed or hung the worker, or that it has stopped doing so.
pub fn set_suspect(suspect: bool) {
    let Some(storage) = host::storage() else { return };
    if suspect { storage.set_item(SUSPECT, "1") } else { storage.remove_item(SUSPECT) }.ok();
}

pub fn is_suspect() -> bool {
    host::storage().is_some_and(|storage| storage.get_item(SUSPECT).is_ok_and(|value| value.is_some()))
}
