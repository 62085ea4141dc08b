//! Moves what version 0.1.0 kept in `localStorage` to the shelf.
//!
//! An entry is removed only once its piece is stored, and only if it is still what was read: a tab of that version
//! may be open, and what it saves later is moved at the next start.

use std::collections::BTreeMap;

use lab::link::Session;
use serde::Deserialize;

use super::{Work, shelf, suspect};
use crate::page::host;

const PREFIX: &str = "ir3lab.work.1.";
/// The key of the piece that was saved last; in `sessionStorage`, by this tab.
const LATEST: &str = "ir3lab.latest";
/// Set if that piece hung or crashed the compiler.
const SUSPECT: &str = "ir3lab.suspect";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    /// When it was first edited, in milliseconds since 1970.
    id: u64,
    title: String,
    edited: bool,
    session: Session,
    view: BTreeMap<String, String>,
}

/// The piece, and its time.
fn read(json: &str) -> Option<(Work, f64)> {
    let Entry { id, title, edited, session, view } = serde_json::from_str(json).ok()?;
    Some((Work { id: id.to_string(), edited, view, ..Work::new(&title, session) }, id as f64))
}

/// Gives the id of the piece that version 0.1.0 would have opened.
pub async fn migrate() -> Option<String> {
    let storage = host::storage().filter(|_| !host::is_embedded())?;
    let item = |key: &str| storage.get_item(key).ok().flatten();
    let tab_storage = host::window().session_storage().ok().flatten();
    let own_key = tab_storage.as_ref().and_then(|storage| storage.get_item(LATEST).ok()?);
    let latest_key = own_key.filter(|key| item(key).is_some()).or(item(LATEST));
    let keys: Vec<_> = (0..storage.length().ok()?).filter_map(|index| storage.key(index).ok()?).collect();
    let mut latest = None;
    for key in keys.into_iter().filter(|key| key.starts_with(PREFIX)) {
        let json = item(&key);
        let Some((work, changed)) = json.as_deref().and_then(read) else { continue };
        let Some(adopted) = shelf::adopt(&work, changed).await else { continue };
        if adopted.is_stored && item(&key) == json {
            storage.remove_item(&key).ok();
        }
        if latest_key == Some(key) {
            latest = Some(adopted.id);
        }
    }
    if let Some(id) = latest.as_ref().filter(|_| item(SUSPECT).is_some()) {
        suspect::mark(id, true);
        storage.remove_item(SUSPECT).ok();
    }
    latest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_of_a_released_entry_is_kept() {
        let storage: BTreeMap<String, String> =
            serde_json::from_str(include_str!("../../../tests/released/storage.json")).unwrap();
        let entries = Vec::from_iter(storage.iter().filter(|(key, _)| key.starts_with(PREFIX)));
        assert_eq!(entries.len(), 3);
        for (_, json) in entries {
            let (work, changed) = read(json).unwrap();
            let written = serde_json::json!({
                "id": changed as u64,
                "title": work.title,
                "edited": work.edited,
                "session": work.session,
                "view": work.view,
            });
            assert_eq!(written, serde_json::from_str::<serde_json::Value>(json).unwrap());
        }
    }
}
