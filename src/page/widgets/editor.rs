//! CodeMirror as a component.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use crate::page::focus::Linked;
use crate::page::host;
use crate::syntax;

/// A message at a place in the text. Column 0 marks the whole line.
#[derive(Clone, PartialEq, Serialize)]
pub struct Mark {
    line: u32,
    column: u32,
    message: String,
    severity: &'static str,
}

impl Mark {
    pub fn on_line(line: u32, message: &str, is_error: bool) -> Mark {
        Mark {
            line,
            column: 0,
            message: message.to_owned(),
            severity: if is_error { "error" } else { "info" },
        }
    }

    pub fn of_finding(finding: &lab::Finding) -> Mark {
        Mark::on_line(finding.line, &finding.message, finding.is_hazard)
    }

    /// The parts of an error that have a place in the text of this kind.
    pub fn of_error(error: Option<&lab::Error>, kind: lab::ErrorKind) -> impl Iterator<Item = Mark> {
        let all = error.into_iter().flat_map(|error| std::iter::once(error).chain(&error.more));
        let placed = all.filter(move |error| error.kind == kind && error.line > 0);
        placed.map(|error| Mark { column: error.column, ..Mark::on_line(error.line, &error.cause, true) })
    }
}

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub label: &'static str,
    /// What it says while it is empty.
    pub invitation: &'static str,
    pub text: AttrValue,
    pub marks: Vec<Mark>,
    pub edit: Callback<String>,
    /// Lines in order, each with a text that is shown at its right edge.
    #[prop_or_default]
    pub notes: Rc<Vec<(u32, String)>>,
    #[prop_or_default]
    pub linked: Linked,
}

struct Mounted {
    editor: host::Editor,
    _callbacks: Box<dyn Any>,
}

impl Mounted {
    /// `props` is read at each event, so that the editor outlives the callbacks of one render.
    fn new(parent: &Element, props: &Rc<RefCell<Props>>) -> Mounted {
        let latest = || {
            let props = props.clone();
            move || props.borrow().clone()
        };
        let (on_edit, on_point, on_select) = (latest(), latest(), latest());
        let colour = Closure::new(|line: String| colours(&line));
        let edit = Closure::new(move |text| on_edit().edit.emit(text));
        let point = Closure::new(move |line, token| on_point().linked.point.emit((line, token)));
        let select = Closure::new(move |line| on_select().linked.select.emit(line));
        let Props { label, invitation, .. } = *props.borrow();
        let editor = host::Editor::new(parent, label, invitation, &colour, &edit, &point, &select);
        Mounted { editor, _callbacks: Box::new((colour, edit, point, select)) }
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.editor.destroy();
    }
}

/// The tokens of a line, counted in UTF-16 as JavaScript counts.
fn colours(line: &str) -> Array {
    let units = |bytes: usize| JsValue::from(line[..bytes].encode_utf16().count());
    syntax::tokens(line)
        .into_iter()
        .map(|(at, class)| Array::of3(&units(at.start), &units(at.end), &class.css().into()))
        .collect()
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let (parent, latest, mounted) = (use_node_ref(), use_mut_ref(|| props.clone()), use_mut_ref(|| None));
    latest.replace(props.clone());
    let with_editor = || {
        let mounted = mounted.clone();
        move |change: &dyn Fn(&host::Editor)| {
            mounted.borrow().iter().for_each(|it: &Mounted| change(&it.editor))
        }
    };
    use_effect_with(parent.clone(), {
        let mounted = mounted.clone();
        move |parent| {
            mounted.replace(parent.cast().map(|parent| Mounted::new(&parent, &latest)));
            move || drop(mounted.take())
        }
    });
    let (set_text, set_marks, set_related) = (with_editor(), with_editor(), with_editor());
    use_effect_with(props.text.clone(), move |text| set_text(&|editor| editor.set_text(text)));
    use_effect_with(props.marks.clone(), move |marks| {
        set_marks(&|editor| editor.set_marks(&serde_json::to_string(marks).unwrap_or_default()));
    });
    let set_notes = with_editor();
    use_effect_with(props.notes.clone(), move |notes| {
        set_notes(&|editor| editor.set_notes(&serde_json::to_string(notes).unwrap_or_default()));
    });
    let reveal = props.linked.reveal;
    use_effect_with(props.linked.related.clone(), move |lines| {
        set_related(&|editor| editor.set_related(lines, reveal))
    });
    html! { <div ref={parent} class="editor" /> }
}
