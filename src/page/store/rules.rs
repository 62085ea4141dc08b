//! What each action does to the state. Nothing here touches the browser.
//!
//! No action loses a text. One that puts another source on screen leaves the piece before it on the shelf, and one
//! that overwrites a part of a piece asks for a version to be kept.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use lab::link::{self, Session};
use workbench::exercise::Part;

use super::{Action, Destination, Found, Notice, SELECTION, State, Undo, lock_notice};
use crate::page::layout::presets::{self, Kind, Preset};
use crate::page::layout::{Arrangement, LARGE, Pane};
use crate::page::work::{Work, loses_text};

/// While a piece is being edited, a version of it is kept this often.
const VERSION_INTERVAL_MS: f64 = 600_000.0;
const LONGEST_TITLE: usize = 200;

pub struct Surroundings {
    /// In milliseconds since 1970.
    pub now: f64,
    pub new_id: fn() -> String,
}

/// What the history and the shelf must know of an action.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    Stayed,
    /// What the piece held before is to be kept, under this description.
    Versioned(String),
    /// Another piece is on screen, and needs an entry in the history.
    Opened,
    /// The history has moved by itself.
    Arrived,
}

impl State {
    pub(super) fn apply(&mut self, action: Action, world: &Surroundings) -> Outcome {
        let on_session = |change: super::Change| |work: &mut Work| change(Rc::make_mut(&mut work.session));
        match action {
            Action::Edit(change) => return self.edit(on_session(change), world),
            Action::Discard(what, change) => return self.discard(what, on_session(change), world),
            Action::Configure(change) => self.change(on_session(change), world),
            Action::During(visit, action) if visit == self.visit => return self.apply(*action, world),
            Action::During(..) => {}
            Action::Replace(source) => return self.replace(source, world),
            Action::ChooseShader(number) if self.found.as_ref().is_some_and(|it| it.chosen == number) => {}
            Action::ChooseShader(number) => return self.turn_to_shader(Some(number), world),
            Action::Found(found) => return self.note(found, world),
            Action::View(key, value) if value.is_empty() => drop(self.work.view.remove(key)),
            Action::View(key, value) => drop(self.work.view.insert(key.to_owned(), value)),
            Action::Show(id) => self.show(id),
            Action::Rearrange(change) => self.rearrange(change),
            Action::LayOut(preset) => return self.lay_out(preset, world),
            Action::Unlock(parts) => self.open_parts = parts,
            Action::Select(place) => drop(self.work.view.insert(SELECTION.to_owned(), place.id())),
            Action::Rename(title) => {
                self.leave_original(world);
                (self.work.title, self.work.edited) = (as_title(&title), true);
            }
            Action::Restore(session) | Action::Undo(Undo::Restore(session)) => {
                let open_parts = self.open_parts.take();
                self.change(|work| work.session = session, world);
                self.open_parts = open_parts;
                (self.notice, self.found) = (None, None);
                return Outcome::Versioned("Before going back".to_owned());
            }
            Action::Open(work) | Action::Undo(Undo::Reopen(work)) => return self.open(work, world),
            Action::OpenLink(url) => return self.open_link(&url, |work| work, world),
            Action::OpenReduced(url) => {
                let title = format!("{}, reduced", self.work.name());
                return self.open_link(
                    &url,
                    |work| Work { id: String::new(), title, edited: true, ..work },
                    world,
                );
            }
            Action::OpenFile { name, text } => return self.open_file(&name, text, world),
            Action::Arrive(destination) => return self.arrive(destination, world),
            Action::Forked { id, copy, title } => {
                self.notify(format!(
                    "Another tab changed or deleted this work. Your changes are kept as “{title}”."
                ));
                if self.work.id == id {
                    (self.work.id, self.work.title) = (copy, title);
                }
            }
            Action::Notify(text) => self.notice = text.map(|text| Notice { text, undo: None }),
            Action::Pause(paused) => self.paused = paused,
        }
        Outcome::Stayed
    }

    fn notify(&mut self, text: String) {
        self.notice = Some(Notice { text, undo: None });
    }

    fn rearrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        let mut arrangement = Arrangement::of(&self.work.view);
        change(&mut arrangement);
        arrangement.write_to(&mut self.work.view);
    }

    fn show(&mut self, id: &str) {
        let Some(pane) = Pane::by_id(id) else { return };
        self.rearrange(|panes| panes.show(pane));
        let panes = Arrangement::of(&self.work.view);
        let is_hidden =
            |large: &String| panes.slot_of(large) != panes.slot_of(id) && !["scheduled", "hex"].contains(&id);
        if self.work.view.get(LARGE).is_some_and(is_hidden) {
            self.work.view.remove(LARGE);
        }
    }

    /// A layout without the exercise's pane goes on with a copy of the answer, in which nothing is locked.
    fn lay_out(&mut self, preset: &'static Preset, world: &Surroundings) -> Outcome {
        let mut work = self.work.clone();
        preset.apply(&mut work.view);
        if work.session.exercise.is_some() && !Arrangement::of(&work.view).shows("lesson") {
            work.leave_exercise();
            return self.open(Work { id: String::new(), ..work }, world);
        }
        self.work = work;
        Outcome::Stayed
    }

    fn leave_original(&mut self, world: &Surroundings) {
        if self.work.is_original() {
            self.work.id = (world.new_id)();
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Work), world: &Surroundings) {
        let before = self.work.session.clone();
        change(&mut self.work);
        self.paused = false;
        let locked =
            Part::ALL.into_iter().find(|&part| self.is_locked(part) && part.differs(&before, self.session()));
        locked.into_iter().for_each(|part| self.notify(lock_notice(part)));
        if locked.is_some() || self.work.session == before {
            self.work.session = before;
            return;
        }
        Rc::make_mut(&mut self.work.session).fingerprint = None;
        self.leave_original(world);
    }

    fn edit(&mut self, change: impl FnOnce(&mut Work), world: &Surroundings) -> Outcome {
        let before = self.work.session.clone();
        self.change(change, world);
        if self.work.session == before {
            return Outcome::Stayed;
        }
        if self.work.session.source != before.source {
            self.is_source_new = true;
            // An edit that damages the shader must show its error, and not make another shader the default.
            if let Some(found) = self.found.as_ref().filter(|found| found.shaders > 1) {
                Rc::make_mut(&mut self.work.session).options.shader.get_or_insert(found.chosen);
            }
        }
        // To undo now would take this edit back too.
        self.notice.take_if(|notice| notice.undo.is_some());
        self.work.edited = true;
        if world.now < self.version_due {
            return Outcome::Stayed;
        }
        self.version_due = world.now + VERSION_INTERVAL_MS;
        if before.source.is_empty() {
            Outcome::Stayed
        } else {
            Outcome::Versioned("Before more edits".to_owned())
        }
    }

    fn discard(&mut self, what: &str, change: impl FnOnce(&mut Work), world: &Surroundings) -> Outcome {
        let before = self.work.session.clone();
        let outcome = self.edit(change, world);
        self.offer_undo(what, before).unwrap_or(outcome)
    }

    fn offer_undo(&mut self, what: &str, before: Rc<Session>) -> Option<Outcome> {
        loses_text(&before, &self.work.session).then(|| {
            let text = format!("This has replaced {what}.");
            self.notice = Some(Notice { text, undo: Some(Undo::Restore(before)) });
            Outcome::Versioned(format!("With {what}"))
        })
    }

    fn turn_to_shader(&mut self, number: Option<u32>, world: &Surroundings) -> Outcome {
        let before = self.work.session.clone();
        self.change(|work| work.leave_shader(number), world);
        self.found = None;
        self.offer_undo("the other shader's listing or inputs", before).unwrap_or(Outcome::Stayed)
    }

    /// An edit can put another shader on screen too: by adding a later one, or by removing the chosen one.
    fn note(&mut self, found: Found, world: &Surroundings) -> Outcome {
        let is_gone = self.session().options.shader.is_some_and(|number| number as usize > found.shaders);
        let is_another = is_gone || self.found.as_ref().is_some_and(|before| before.chosen != found.chosen);
        self.work.about.clone_from(&found.about);
        if std::mem::take(&mut self.needs_layout) {
            if found.kind == Kind::Log && self.session().exercise.is_some() {
                self.work.leave_exercise();
                self.work.leave_shader(None);
            }
            if self.session().exercise.is_none() {
                presets::suit(&mut self.work.view, found.kind);
            }
        }
        let outcome = if is_another { self.turn_to_shader(None, world) } else { Outcome::Stayed };
        self.found = (!is_gone).then_some(found);
        outcome
    }

    /// The editor's own undo brings back the text that was replaced, and with it that piece.
    fn replace(&mut self, source: String, world: &Surroundings) -> Outcome {
        if source == self.session().source {
            return Outcome::Stayed;
        }
        let before = self.work.clone();
        let earlier = self.replaced.take().filter(|earlier| earlier.session.source == source);
        let is_new = earlier.is_none();
        let next = || {
            if before.session.exercise.is_some() {
                before.other_answer(source)
            } else {
                before.successor("", source)
            }
        };
        self.open(earlier.unwrap_or_else(next), world);
        if is_new && before.edited {
            let text = format!("This is a new piece of work. “{}” is kept under Open.", before.name());
            self.notice = Some(Notice { text, undo: Some(Undo::Reopen(before.clone())) });
        }
        (self.replaced, self.is_source_new, self.needs_layout) = (Some(before), is_new, is_new);
        Outcome::Opened
    }

    fn open(&mut self, mut work: Work, world: &Surroundings) -> Outcome {
        if work.id.is_empty() {
            work.id = (world.new_id)();
        }
        let version_due = if work.is_original() { world.now + VERSION_INTERVAL_MS } else { 0.0 };
        *self = State { work, visit: self.visit + 1, version_due, ..State::default() };
        Outcome::Opened
    }

    fn open_link(&mut self, url: &str, finish: impl FnOnce(Work) -> Work, world: &Surroundings) -> Outcome {
        match link::decode(url) {
            Ok(session) => {
                let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(url.rsplit('#').next());
                self.open(finish(Work::new("", session).original("link", name)), world)
            }
            Err(error) => {
                self.notify(format!("The link was not opened: {}.", error.cause));
                Outcome::Stayed
            }
        }
    }

    /// A file holds a source, or a link that was too long to send as one.
    fn open_file(&mut self, name: &str, text: String, world: &Surroundings) -> Outcome {
        if workbench::link::is_link(&text) {
            return self.open_link(&text, |work| Work { title: as_title(name), ..work }, world);
        }
        let outcome = self.open(self.work.successor(&as_title(name), text), world);
        (self.is_source_new, self.needs_layout) = (true, true);
        outcome
    }

    fn arrive(&mut self, destination: Destination, world: &Surroundings) -> Outcome {
        match destination {
            Destination::Piece(work) => drop(self.open(work, world)),
            Destination::Link(url) => drop(self.open_link(&url, |work| work, world)),
            Destination::Deleted => self.notify("The work that was here has been deleted.".to_owned()),
            Destination::Nowhere => {}
        }
        Outcome::Arrived
    }
}

fn as_title(text: &str) -> String {
    lab::printable(&String::from_iter(text.trim().chars().take(LONGEST_TITLE)))
}
