//! A piece of work is a document: a source with all that belongs to it, under an identity and a name.

pub mod history;
mod migration;
pub mod shelf;
pub mod suspect;

use std::collections::BTreeMap;
use std::rc::Rc;

use lab::link::Session;
use serde::{Deserialize, Serialize};

pub use migration::migrate;

use super::layout::presets::LAYOUT_KEYS;
use super::layout::{Arrangement, Pane};
use crate::query::NO_SCHEDULER;

/// With those of the layout, the entries of the view that are not about one shader.
const PREFERENCES: [&str; 4] = ["compare-", "numbers", "heat", "short-nir"];
/// The entry of the view that names the lesson of the course which the exercise is.
pub const COURSE: &str = "course";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// That of an original says where it is from, such as `example:ripple`. Empty until the piece is first opened.
    pub id: String,
    /// Empty if nobody has named it.
    pub title: String,
    /// What the source holds, in a few words.
    pub about: String,
    /// Whether it holds anything that an example or a link could not bring back.
    pub edited: bool,
    /// With an empty `view`, so that looking around does not compile again.
    #[serde(skip)]
    pub session: Rc<Session>,
    pub view: BTreeMap<String, String>,
}

impl Work {
    pub fn new(title: &str, mut session: Session) -> Work {
        let view = std::mem::take(&mut session.view);
        Work { title: title.to_owned(), session: session.into(), view, ..Work::default() }
    }

    /// Work that no link or stored piece has settled, so that its samples can give pointers real buffers.
    pub fn fresh(title: &str, mut session: Session) -> Work {
        session.run.real_pointers = true;
        Work::new(title, session)
    }

    /// As an original: that stays as it came, and its first change goes to a piece of its own.
    pub fn original(self, kind: &str, name: impl std::fmt::Display) -> Work {
        Work { id: format!("{kind}:{name}"), ..self }
    }

    pub fn is_original(&self) -> bool {
        self.id.contains(':')
    }

    pub fn name(&self) -> &str {
        [&self.title, &self.about].into_iter().find(|name| !name.is_empty()).map_or("Untitled", |name| name)
    }

    /// A new piece for another source, with the same toolbar and the same arrangement.
    pub fn successor(&self, title: &str, source: String) -> Work {
        let mut next =
            Work { view: self.view.clone(), edited: true, ..Work::fresh(title, Session::default()) };
        let session = Rc::make_mut(&mut next.session);
        session.source = source;
        session.options = self.session.options.for_another_text();
        session.pinned = self.session.pinned.as_ref().map(lab::Options::for_another_text);
        session.other.clone_from(&self.session.other);
        next.leave_shader(None);
        next
    }

    /// A new piece for the NIR that this one's source gives, with the same inputs.
    pub fn as_nir(&self, nir: String) -> Work {
        let mut next = self.successor(&format!("{}, as NIR", self.name()), nir);
        Rc::make_mut(&mut next.session).run.inputs.clone_from(&self.session.run.inputs);
        let mut panes = Arrangement::of(&next.view);
        Pane::by_id("final-nir").into_iter().for_each(|pane| panes.show(pane));
        panes.write_to(&mut next.view);
        next
    }

    /// A new piece for another answer to the same exercise.
    pub fn other_answer(&self, source: String) -> Work {
        let mut next = Work { id: String::new(), edited: true, ..self.clone() };
        Rc::make_mut(&mut next.session).source = source;
        next
    }

    pub fn leave_exercise(&mut self) {
        if self.session.exercise.is_some() {
            Rc::make_mut(&mut self.session).exercise = None;
            self.view.remove(COURSE);
            self.title.clear();
        }
    }

    /// Turns to the shader of this number, and forgets all that was about the one before.
    pub fn leave_shader(&mut self, next: Option<u32>) {
        let Session { options, pinned, run, .. } = Rc::make_mut(&mut self.session);
        (run.listing, run.inputs) = (None, None);
        for options in pinned.iter_mut().chain([options]) {
            (options.shader, options.entry, options.facts) = (next, None, None);
            options.shapes.clear();
            options.skip.clear();
            options.orders.clear();
            options.debug.remove(NO_SCHEDULER);
            options.max_regs = None;
        }
        self.view.retain(|key, _| LAYOUT_KEYS.iter().chain(&PREFERENCES).any(|kept| key.starts_with(kept)));
    }
}

/// Whether a text that `before` has is not in `after`.
pub fn loses_text(before: &Session, after: &Session) -> bool {
    fn texts(it: &Session) -> [Option<&String>; 7] {
        let Session { source, options, run, other, exercise, .. } = it;
        let (listing, inputs) = (run.listing.as_ref(), run.inputs.as_ref());
        [
            Some(source),
            listing,
            inputs,
            options.facts.as_ref(),
            options.rules.as_ref(),
            other.as_ref(),
            exercise.as_ref(),
        ]
    }
    texts(before).into_iter().zip(texts(after)).any(|(old, new)| old.is_some() && old != new)
}
