//! The state of the page, and every way in which it changes.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::str::FromStr;

use lab::link::{self, Session};
use yew::prelude::*;

use super::shelf::{self, Work};
use super::{examples, host};
use crate::query::File;
use crate::views::Place;

pub const SELECTION: &str = "selection";

pub type Store = UseReducerHandle<State>;

#[derive(Clone, PartialEq)]
pub struct State {
    pub work: Work,
    pub notice: Option<String>,
    /// Nothing is sent to the worker until the user says so.
    pub paused: bool,
    /// The session is still the one in the address bar.
    pub is_as_linked: bool,
    /// The source was typed, pasted or read from a file, and did not come with its options.
    pub is_source_new: bool,
}

pub enum Action {
    /// Changes the text, inputs or assembly: what the user would be sorry to lose.
    Edit(Box<dyn FnOnce(&mut Session)>),
    Configure(Box<dyn FnOnce(&mut Session)>),
    /// Sets an entry of the view; an empty value removes it.
    View(&'static str, String),
    Select(Place),
    Open(Work),
    OpenLink(String),
    /// By its link.
    OpenReduced(String),
    OpenFile(File),
    Notify(Option<String>),
    Pause(bool),
}

impl Action {
    pub fn edit(change: impl FnOnce(&mut Session) + 'static) -> Action {
        Action::Edit(Box::new(change))
    }

    pub fn configure(change: impl FnOnce(&mut Session) + 'static) -> Action {
        Action::Configure(Box::new(change))
    }

    pub fn choose_gpu(gpu: String) -> Action {
        Action::configure(|session| session.options.gpu = gpu)
    }
}

/// An event handler that dispatches an action.
pub fn act<E>(store: &Store, action: impl Fn(E) -> Action + 'static) -> Callback<E> {
    let store = store.dispatcher();
    Callback::from(move |event| store.dispatch(action(event)))
}

impl State {
    pub fn at_load() -> State {
        let saved = shelf::latest();
        let paused = saved.is_some() && shelf::is_suspect();
        let mut state = State {
            work: saved.unwrap_or_else(examples::first),
            notice: None,
            paused,
            is_as_linked: false,
            is_source_new: false,
        };
        state.open_link(&host::fragment());
        state
    }

    pub fn session(&self) -> &Rc<Session> {
        &self.work.session
    }

    pub fn view<T: FromStr>(&self, key: &str) -> Option<T> {
        self.work.view.get(key)?.parse().ok()
    }

    pub fn selection(&self) -> Option<Place> {
        Place::from_id(self.work.view.get(SELECTION)?)
    }

    fn open(&mut self, work: Work) {
        *self = State { work, notice: None, paused: false, is_as_linked: false, is_source_new: false };
    }

    fn open_link(&mut self, url: &str) {
        if url.len() <= "#".len() {
            return;
        }
        match link::decode(url) {
            Ok(session) => {
                self.open(Work::new("From a link", session));
                self.is_as_linked = true;
            }
            Err(error) => self.notice = Some(format!("The link was not opened: {}.", error.cause)),
        }
    }

    /// A file holds a source, or a link that was too long to send as one.
    fn open_file(&mut self, File { text, is_link }: File) {
        if is_link {
            self.open_link(&text);
            self.is_as_linked = false;
            return;
        }
        let mut session = Session::default();
        session.source = text;
        session.options.gpu.clone_from(&self.session().options.gpu);
        self.open(Work { edited: true, ..Work::fresh("From a file", session) });
        self.is_source_new = true;
    }

    fn change(&mut self, change: impl FnOnce(&mut Session)) {
        let session = Rc::make_mut(&mut self.work.session);
        change(session);
        session.fingerprint = None;
        (self.is_as_linked, self.paused) = (false, false);
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = (*self).clone();
        match action {
            Action::Edit(change) => {
                state.change(change);
                state.is_source_new |= state.session().source != self.session().source;
                if !std::mem::replace(&mut state.work.edited, true) {
                    state.work.id = js_sys::Date::now() as u64;
                }
            }
            Action::Configure(change) => state.change(change),
            Action::View(key, value) if value.is_empty() => drop(state.work.view.remove(key)),
            Action::View(key, value) => drop(state.work.view.insert(key.to_owned(), value)),
            Action::Select(place) => drop(state.work.view.insert(SELECTION.to_owned(), place.id())),
            Action::Open(work) => state.open(work),
            Action::OpenLink(url) => state.open_link(&url),
            Action::OpenReduced(url) => {
                let title = format!("{}, reduced", state.work.title);
                state.open_link(&url);
                state.open(Work { title, edited: true, ..state.work.clone() });
            }
            Action::OpenFile(file) => state.open_file(file),
            Action::Notify(notice) => state.notice = notice,
            Action::Pause(paused) => state.paused = paused,
        }
        state.into()
    }
}

pub fn set_member(set: &mut BTreeSet<String>, member: String, is_in: bool) {
    if is_in {
        set.insert(member);
    } else {
        set.remove(&member);
    }
}
