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

/// The entries of the view that arrange the page. All others are about one shader.
const ARRANGEMENT: [&str; 9] =
    ["split-", "compare-", "large", "inputs", "final-nir", "ir3", "result", "numbers", "heat"];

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
        next.view.remove("final-nir");
        next
    }

    /// Turns to the shader of this number, and forgets all that was about the one before.
    pub fn leave_shader(&mut self, next: Option<u32>) {
        let Session { options, pinned, run, .. } = Rc::make_mut(&mut self.session);
        (run.listing, run.inputs) = (None, None);
        for options in pinned.iter_mut().chain([options]) {
            (options.shader, options.entry, options.facts) = (next, None, None);
            options.shapes.clear();
            options.skip.clear();
        }
        self.view.retain(|key, _| ARRANGEMENT.iter().any(|kept| key.starts_with(kept)));
    }
}

/// Whether a text that `before` has is not in `after`.
pub fn loses_text(before: &Session, after: &Session) -> bool {
    fn texts(it: &Session) -> [Option<&String>; 5] {
        let Session { source, options, run, other, .. } = it;
        [Some(source), run.listing.as_ref(), run.inputs.as_ref(), options.facts.as_ref(), other.as_ref()]
    }
    texts(before).into_iter().zip(texts(after)).any(|(old, new)| old.is_some() && old != new)
}
