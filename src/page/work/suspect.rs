//! Remembers which pieces have hung or crashed the compiler, so that a reload does not do so again by itself.

use std::cell::RefCell;

use crate::page::host;

thread_local! {
    static SHOWN: RefCell<String> = RefCell::default();
}

fn key(id: &str) -> String {
    format!("ir3lab.suspect.{id}")
}

/// Says which piece the worker's jobs are about from now on.
pub fn follow(id: &str) {
    SHOWN.with_borrow_mut(|shown| id.clone_into(shown));
}

pub fn mark_shown(is_suspect: bool) {
    SHOWN.with_borrow(|id| mark(id, is_suspect));
}

pub fn mark(id: &str, is_suspect: bool) {
    let Some(storage) = host::storage().filter(|_| !host::is_embedded()) else { return };
    if is_suspect { storage.set_item(&key(id), "1") } else { storage.remove_item(&key(id)) }.ok();
}

pub fn is_marked(id: &str) -> bool {
    host::storage().is_some_and(|storage| storage.get_item(&key(id)).is_ok_and(|value| value.is_some()))
}
