//! What CodeMirror asks of the app, and tells it. Its other side is `www/editing/app.ts`.

use std::cell::RefCell;
use std::rc::Rc;

use inspect::constants::{self, Rewrite};
use js_sys::{Array, Function};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::Props;
use crate::page::store::{Action, Store, lock_notice};
use crate::syntax;

#[wasm_bindgen]
pub struct EditorApp {
    pub(super) store: Store,
    /// Those of the latest render.
    pub(super) props: Rc<RefCell<Props>>,
}

#[derive(Serialize)]
struct Followed {
    rewrites: Vec<(u32, usize, usize, String)>,
    typing: String,
}

/// JavaScript counts in UTF-16.
fn column(line: &str, bytes: usize) -> usize {
    line[..bytes].encode_utf16().count()
}

impl EditorApp {
    fn props(&self) -> Props {
        self.props.borrow().clone()
    }
}

#[wasm_bindgen]
impl EditorApp {
    pub fn piece(&self) -> String {
        self.store.visit.to_string()
    }

    pub fn edit(&self, text: Vec<u8>, is_replacement: bool) {
        let Props { edit, replace, .. } = self.props();
        if let Ok(text) = String::from_utf8(text) {
            replace.filter(|_| is_replacement).unwrap_or(edit).emit(text);
        }
    }

    /// If the text may not be changed, this says so too.
    #[wasm_bindgen(js_name = refusesEdit)]
    pub fn refuses_edit(&self) -> bool {
        let locked = self.props.borrow().part.filter(|&part| self.store.is_locked(part));
        locked.inspect(|&part| self.store.dispatch(Action::Notify(Some(lock_notice(part))))).is_some()
    }

    pub fn point(&self, line: u32, token: String) {
        self.props().linked.point.emit((line, token));
    }

    pub fn select(&self, line: u32) {
        self.props().linked.select.emit(line);
    }

    pub fn colours(&self, line: &str, starts_in_comment: bool) -> Array {
        let column = |bytes| JsValue::from(column(line, bytes));
        let is_like_c = self.props.borrow().is_like_c;
        let tokens = if is_like_c {
            syntax::source_tokens(line, starts_in_comment)
        } else {
            syntax::tokens_in_log(line)
        };
        tokens
            .into_iter()
            .map(|(at, class)| Array::of3(&column(at.start), &column(at.end), &class.css().into()))
            .collect()
    }

    pub fn note(&self, line: u32) -> String {
        self.props.borrow().note.as_ref().map(|note| note.emit(line)).unwrap_or_default()
    }

    #[wasm_bindgen(js_name = followEdit)]
    pub fn follow_edit(&self, number: u32, before: &str, line: &Function, typing: &str) -> Option<String> {
        (!self.props.borrow().is_like_c).then_some(())?;
        let line = |number: u32| line.call1(&JsValue::NULL, &number.into()).ok()?.as_string();
        let (rewrites, typing) =
            constants::follow_edit(number, before, line, serde_json::from_str(typing).ok())?;
        let in_columns = |Rewrite { line: number, span, text }| {
            let line = line(number)?;
            Some((number, column(&line, span.start), column(&line, span.end), text))
        };
        let rewrites = rewrites.into_iter().map(in_columns).collect::<Option<_>>()?;
        serde_json::to_string(&Followed { rewrites, typing: serde_json::to_string(&typing).ok()? }).ok()
    }

    #[wasm_bindgen(js_name = takesAsLink)]
    pub fn takes_as_link(&self, start: &str) -> bool {
        self.props.borrow().open_link.is_some() && workbench::link::is_link(start)
    }

    #[wasm_bindgen(js_name = openLink)]
    pub fn open_link(&self, link: String) {
        self.props().open_link.unwrap_or_default().emit(link);
    }

    #[wasm_bindgen(js_name = toggleBreakpoint)]
    pub fn toggle_breakpoint(&self, line: u32) {
        self.props().breakpoints.inspect(|breakpoints| breakpoints.toggle.emit(line));
    }

    #[wasm_bindgen(js_name = moveBreakpoints)]
    pub fn move_breakpoints(&self, lines: Vec<u32>) {
        self.props().breakpoints.inspect(|breakpoints| breakpoints.moved.emit(lines));
    }
}
