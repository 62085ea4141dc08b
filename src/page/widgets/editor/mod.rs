//! CodeMirror as a component. There is one editor for each label, which keeps its history while it is not shown.

mod app;
mod mark;

use std::cell::RefCell;
use std::rc::Rc;

use lab::ErrorKind;
use yew::prelude::*;

use self::app::EditorApp;
pub use self::mark::Mark;
use crate::page::focus::{Focus, Linked, Move, Reveal};
use crate::page::store::Store;
use crate::page::{host, use_shared};

/// More could not be told apart, and each costs time.
const MOST_MARKS: usize = 500;

#[derive(Clone, Properties)]
pub struct Props {
    pub label: &'static str,
    /// What it says while it is empty.
    pub invitation: &'static str,
    pub text: AttrValue,
    /// Whether the text is in a source language, and not NIR, assembly or JSON.
    #[prop_or_default]
    pub is_like_c: bool,
    pub marks: Vec<Mark>,
    pub edit: Callback<String>,
    /// Takes the place of `edit` when all or nearly all of the text is replaced at once.
    #[prop_or_default]
    pub replace: Option<Callback<String>>,
    /// Takes a playground link that is pasted, which then does not enter the text.
    #[prop_or_default]
    pub open_link: Option<Callback<String>>,
    /// What an exercise would call the text, which it may lock.
    #[prop_or_default]
    pub part: Option<workbench::exercise::Part>,
    /// Links to errors of this kind lead here.
    #[prop_or_default]
    pub holds: Option<ErrorKind>,
    /// Gives what is shown at the right edge of a line.
    #[prop_or_default]
    pub note: Option<Callback<u32, String>>,
    #[prop_or_default]
    pub linked: Linked,
    #[prop_or_default]
    pub breakpoints: Option<Gutter>,
    #[prop_or_default]
    pub shader: Option<Rc<ShaderStart>>,
}

/// Comparing a long text would cost more than a render, which only passes on what has changed.
impl PartialEq for Props {
    fn eq(&self, _: &Props) -> bool {
        false
    }
}

/// The breakpoints beside a listing.
#[derive(Clone)]
pub struct Gutter {
    pub lines: Vec<u32>,
    pub toggle: Callback<u32>,
    /// Takes the lines that an edit has left them on.
    pub moved: Callback<Vec<u32>>,
}

/// Where the chosen shader of a log starts.
pub struct ShaderStart {
    pub line: u32,
    /// Otherwise the text is new, and the editor goes there only if nobody has moved it yet.
    pub is_chosen: bool,
}

/// Equal only to itself, so that nothing long is compared.
struct Identity<T: ?Sized>(Rc<T>);

impl<T: ?Sized> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

type Mounted = Rc<RefCell<Option<host::Editor>>>;

/// Tells the editor of `news` whenever that changes.
#[hook]
fn use_telling<T, F>(mounted: &Mounted, news: T, tell: F)
where
    T: PartialEq + 'static,
    F: FnOnce(&host::Editor, &T) + 'static,
{
    let mounted = mounted.clone();
    use_effect_with(news, move |news| {
        if let Some(editor) = &*mounted.borrow() {
            tell(editor, news);
        }
    });
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let (store, focus) = (use_shared::<Store>(), use_shared::<Focus>());
    let (parent, latest, mounted) = (use_node_ref(), use_mut_ref(|| props.clone()), use_mut_ref(|| None));
    latest.replace(props.clone());
    use_effect_with(parent.clone(), {
        let (mounted, app) = (mounted.clone(), EditorApp { store: store.clone(), props: latest });
        let (label, invitation, has_breakpoints) =
            (props.label, props.invitation, props.breakpoints.is_some());
        move |parent| {
            let attach = |parent| host::Editor::new(&parent, label, invitation, has_breakpoints, app.into());
            mounted.replace(parent.cast().map(attach));
            move || drop(mounted.take().inspect(host::Editor::destroy))
        }
    });

    // A new text comes with nothing on it, so all that belongs to it is told again.
    let edition = use_edition(&mounted, &store, &props.text);
    let marks = Vec::from_iter(props.marks.iter().take(MOST_MARKS).cloned());
    use_telling(&mounted, (marks, edition), |editor, (marks, _)| {
        editor.set_marks(&serde_json::to_string(marks).unwrap_or_default());
    });
    use_telling(&mounted, (props.note.clone(), props.is_like_c, edition), |editor, _| editor.renew_notes());
    let breakpoints = props.breakpoints.as_ref().map(|gutter| (gutter.lines.clone(), edition));
    use_telling(&mounted, breakpoints, |editor, news| {
        news.iter().for_each(|(lines, _)| editor.set_breakpoints(lines))
    });
    let Linked { related, reveal, selected, .. } = props.linked.clone();
    use_telling(&mounted, (related.clone(), edition), |editor, (lines, _)| editor.set_related(lines));
    use_telling(&mounted, (reveal, store.visit), move |editor, (reveal, _)| {
        if let Reveal::Selected(place, click) = reveal {
            editor.reveal(
                &format!("{} {click}", place.id()),
                if selected.is_some() { selected.as_slice() } else { &related },
            );
        }
    });
    use_telling(&mounted, props.shader.clone().map(Identity), |editor, shader| {
        shader.iter().for_each(|Identity(shader)| editor.show_shader(shader.line, shader.is_chosen));
    });
    let link = focus.link.filter(|link| Some(link.text) == props.holds);
    use_telling(&mounted, link, move |editor, link| {
        if let Some(link) = link {
            editor.go_to(link.line, link.column);
            focus.dispatch(Move::Arrive);
        }
    });
    html! { <div ref={parent} class="editor" /> }
}

/// Keeps the editor's text that of the store. Gives a number that changes with the text or its piece.
#[hook]
fn use_edition(mounted: &Mounted, store: &Store, text: &AttrValue) -> u32 {
    let (last, told) = (use_mut_ref(|| (0, None, AttrValue::default())), use_mut_ref(|| 0));
    let piece = store.visit;
    let (edition, last_piece, last_text) = &mut *last.borrow_mut();
    let is_same_text = std::ptr::eq(last_text.as_str(), text.as_str()) || last_text == text;
    *edition += u32::from(last_piece.replace(piece) != Some(piece) || !is_same_text);
    *last_text = text.clone();

    let (mounted, store, text, edition) = (mounted.clone(), store.clone(), text.clone(), *edition);
    let session = Rc::downgrade(store.session());
    use_effect(move || {
        // Typing can come between a render and its effects. Then this text is old, and another render follows.
        let is_current = store.visit == piece && session.ptr_eq(&Rc::downgrade(store.session()));
        if is_current && told.replace(edition) != edition {
            mounted.borrow().as_ref().inspect(|editor| editor.set_text(&piece.to_string(), &text));
        }
    });
    edition
}
