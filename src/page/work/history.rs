//! The browser's history. Each entry holds the id of a piece, so a reload, Back and Forward all find the tab's own.
//!
//! An embedded page leaves the history alone, since that is its host's too.

use wasm_bindgen::JsValue;
use web_sys::History;

use crate::page::host;

fn history() -> Option<History> {
    host::window().history().ok().filter(|_| !host::is_embedded())
}

/// `None` in an entry that the browser has made, as for a link.
pub fn current() -> Option<String> {
    history()?.state().ok()?.as_string()
}

/// Says what the present entry holds, and keeps its address.
pub fn label(id: &str) {
    history().map(|history| history.replace_state(&JsValue::from(id), ""));
}

/// The same, but without the link that the address may have.
pub fn replace(id: &str) {
    history().map(|history| history.replace_state_with_url(&JsValue::from(id), "", Some(&host::address())));
}

pub fn push(id: &str) {
    history().map(|history| history.push_state_with_url(&JsValue::from(id), "", Some(&host::address())));
}
