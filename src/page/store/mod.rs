//! The state of the page, and the actions on it. [`rules`] says what each does; here that is saved and put in the history.

mod rules;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::str::FromStr;

use lab::link::Session;
use workbench::exercise::Part;
use yew::prelude::*;

use super::layout::Arrangement;
use super::layout::presets::{Kind, Preset};
use super::work::{Work, history, shelf, suspect};
use crate::views::Place;
use rules::{Outcome, Surroundings};

pub const SELECTION: &str = "selection";

pub type Store = UseReducerHandle<State>;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub work: Work,
    pub notice: Option<Notice>,
    /// Nothing is sent to the worker until the user says so.
    pub paused: bool,
    /// The source was typed, pasted or read from a file, and did not come with its options.
    pub is_source_new: bool,
    /// Counts the pieces that have been on screen. No answer about one is shown for the next.
    pub visit: u32,
    /// The source has just come in whole, and the layout has yet to be suited to it.
    needs_layout: bool,
    /// What the exercise lets the student change, once that is known.
    open_parts: Option<Vec<Part>>,
    /// What the worker last found in the source.
    found: Option<Found>,
    /// The piece whose source this one's was pasted over.
    replaced: Option<Work>,
    /// When the next edit is to keep a version, in milliseconds since 1970.
    version_due: f64,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub undo: Option<Undo>,
}

#[derive(Clone, PartialEq)]
pub enum Undo {
    Reopen(Work),
    Restore(Rc<Session>),
}

/// What a source holds.
#[derive(Clone, PartialEq)]
pub struct Found {
    pub about: String,
    pub shaders: usize,
    /// The number of the one that is compiled.
    pub chosen: u32,
    pub kind: Kind,
}

pub type Change = Box<dyn FnOnce(&mut Session)>;

pub enum Action {
    /// Changes the text, inputs or assembly: what the user would be sorry to lose.
    Edit(Change),
    /// An edit that overwrites what is named here. That is kept as a version, and Undo is offered.
    Discard(&'static str, Change),
    Configure(Change),
    /// An action that took a while to prepare, and is void if this [`State::visit`] has ended since.
    During(u32, Box<Action>),
    /// Puts another text in the place of the whole source, which begins a new piece.
    Replace(String),
    ChooseShader(u32),
    Found(Found),
    /// Sets an entry of the view; an empty value removes it.
    View(&'static str, String),
    /// Brings a pane into sight, by its name in links.
    Show(&'static str),
    Rearrange(Box<dyn FnOnce(&mut Arrangement)>),
    LayOut(&'static Preset),
    /// Locks all but these parts, or with `None` nothing.
    Unlock(Option<Vec<Part>>),
    Select(Place),
    Rename(String),
    /// Goes back to a version of the piece.
    Restore(Rc<Session>),
    Undo(Undo),
    Open(Work),
    OpenLink(String),
    /// By its link.
    OpenReduced(String),
    OpenFile {
        name: String,
        text: String,
    },
    /// The browser has gone to another entry of the history.
    Arrive(Destination),
    /// Another tab has changed the piece of this id, so the shelf has made a copy for this one's changes.
    Forked {
        id: String,
        copy: String,
        title: String,
    },
    Notify(Option<String>),
    Pause(bool),
}

/// What an entry of the history leads to.
#[derive(Clone, PartialEq)]
pub enum Destination {
    Piece(Work),
    Link(String),
    /// A piece that is no longer kept.
    Deleted,
    /// An address with neither.
    Nowhere,
}

impl Action {
    pub fn edit(change: impl FnOnce(&mut Session) + 'static) -> Action {
        Action::Edit(Box::new(change))
    }

    pub fn discard(what: &'static str, change: impl FnOnce(&mut Session) + 'static) -> Action {
        Action::Discard(what, Box::new(change))
    }

    pub fn configure(change: impl FnOnce(&mut Session) + 'static) -> Action {
        Action::Configure(Box::new(change))
    }

    pub fn rearrange(change: impl FnOnce(&mut Arrangement) + 'static) -> Action {
        Action::Rearrange(Box::new(change))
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

fn browser() -> Surroundings {
    Surroundings { now: js_sys::Date::now(), new_id: shelf::new_id }
}

impl State {
    /// `fallback` is shown if the destination cannot be.
    pub fn at_load(destination: Destination, fallback: Work) -> State {
        let mut state = State::default();
        state.apply(Action::Open(fallback), &browser());
        state.apply(Action::Arrive(destination), &browser());
        state.paused = suspect::is_marked(&state.work.id);
        history::label(&state.work.id);
        shelf::keep(&state.work, None, None);
        suspect::follow(&state.work.id);
        state
    }

    pub fn session(&self) -> &Rc<Session> {
        &self.work.session
    }

    pub fn view<T: FromStr>(&self, key: &str) -> Option<T> {
        self.work.view.get(key)?.parse().ok()
    }

    pub fn is_locked(&self, part: Part) -> bool {
        self.session().exercise.is_some()
            && self.open_parts.as_ref().is_some_and(|open| !open.contains(&part))
    }

    pub fn selection(&self) -> Option<Place> {
        Place::from_id(self.work.view.get(SELECTION)?)
    }
}

impl Reducible for State {
    type Action = Action;

    /// Saving is not left to an effect, which would miss a state that is gone before it is drawn.
    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = (*self).clone();
        let outcome = state.apply(action, &browser());
        let (before, work) = (&self.work, &state.work);
        match outcome {
            Outcome::Opened if work.id != before.id => history::push(&work.id),
            Outcome::Arrived => history::label(&work.id),
            // Typing may be reported just after the browser has gone to another entry.
            _ if work.id != before.id && history::current().as_ref() == Some(&before.id) => {
                history::replace(&work.id)
            }
            _ => {}
        }
        if work != before {
            let reason = if let Outcome::Versioned(reason) = &outcome { Some(&**reason) } else { None };
            shelf::keep(work, Some(before), reason);
            suspect::follow(&work.id);
        }
        state.into()
    }
}

pub fn lock_notice(part: Part) -> String {
    format!("This exercise does not let you change {}.", part.title())
}

pub fn set_member(set: &mut BTreeSet<String>, member: String, is_in: bool) {
    if is_in {
        set.insert(member);
    } else {
        set.remove(&member);
    }
}
