//! The layouts that have names. A link holds the layout itself, so these may change.

use super::arrangement::{Arrangement, PANES, View};
use super::catalogue::FOUR_VIEWS;

/// Whether panes explain themselves, and the options for experts are put away.
pub const PLAIN: &str = "plain";

/// The entries of the view that lay out the page, by how their keys begin. The last four are those of version 0.1.0.
pub const LAYOUT_KEYS: [&str; 9] =
    [PANES, "front", "large", PLAIN, "split-", "inputs", "final-nir", "ir3", "result"];

#[derive(PartialEq)]
pub struct Preset {
    pub title: &'static str,
    pub about: &'static str,
    /// Empty for the layout of version 0.1.0.
    panes: &'static str,
    more: &'static [(&'static str, &'static str)],
}

pub static START: Preset = Preset {
    title: "Start",
    about: "The source, its assembly and its picture",
    panes: "source|final-nir,ir3,scheduled,hex|picture",
    more: &[("front", "scheduled"), (PLAIN, "true"), ("split-source", "32"), ("split-machine", "52")],
};
pub static FOUR_AT_ONCE: Preset = Preset {
    title: "All four views",
    about: "Final NIR, ir3, Scheduled and Hex at once",
    panes: "source/picture|final-nir/ir3|scheduled/hex",
    more: &[(PLAIN, "true"), ("split-source", "32"), ("split-machine", "42"), ("split-inputs", "58")],
};
pub static LEARN: Preset = Preset {
    title: "Learn",
    about: "A course of two weeks, from SSA to latency hiding",
    panes: "lesson|source/picture|final-nir,ir3,scheduled",
    more: &[("front", "scheduled"), (PLAIN, "true"), ("split-source", "30"), ("split-machine", "54")],
};
pub static PROFILE: Preset = Preset {
    title: "Profile a shader",
    about: "How long a frame takes, and what would help",
    panes: "source/picture,inputs|profile|scheduled/resources,allocator",
    more: &[("split-source", "33"), ("split-machine", "48"), ("split-inputs", "58"), ("split-result", "56")],
};
pub static DEBUG: Preset = Preset {
    title: "Debug a Mesa log",
    about: "Paste a log: all four views, with Mesa's code checked against its NIR",
    panes: "source/inputs,inputs-json,facts|final-nir,passes,why/ir3,compare|scheduled/hex/verify,result,debugger",
    more: &[],
};
pub static AUTHOR: Preset = Preset {
    title: "Write an exercise",
    about: "Set a task on this shader, and hand it out as a link",
    panes: "author|lesson|source/scheduled",
    more: &[("split-source", "40"), ("split-machine", "48")],
};
pub static EVERYTHING: Preset =
    Preset { title: "Everything", about: "Seven panes, with most tools as tabs", panes: "", more: &[] };

/// One for each kind of visitor.
pub static ENTRIES: [&Preset; 3] = [&LEARN, &PROFILE, &DEBUG];
pub static ALL: [&Preset; 7] = [&START, &FOUR_AT_ONCE, &LEARN, &PROFILE, &DEBUG, &AUTHOR, &EVERYTHING];

impl Preset {
    pub fn apply(&self, view: &mut View) {
        view.retain(|key, _| !LAYOUT_KEYS.iter().any(|own| key.starts_with(own)));
        let entries =
            self.more.iter().copied().chain([(PANES, self.panes)]).filter(|(_, value)| !value.is_empty());
        view.extend(entries.map(|(key, value)| (key.to_owned(), value.to_owned())));
    }

    pub fn is_in(&self, view: &View) -> bool {
        view.get(PANES).map_or("", String::as_str) == self.panes
    }
}

/// What a source holds, as far as the layout cares.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    SourceLanguage,
    /// Or machine code alone.
    Nir,
    Log,
}

/// Changes the layout if it does not suit a source that has just come in.
pub fn suit(view: &mut View, kind: Kind) {
    let arrangement = Arrangement::of(view);
    let has_four_views =
        FOUR_VIEWS.iter().all(|id| arrangement.slot_of(id).is_some_and(|slot| slot[0].id == *id));
    match kind {
        Kind::Log if FOUR_AT_ONCE.is_in(view) => DEBUG.apply(view),
        Kind::Log | Kind::Nir if !has_four_views => DEBUG.apply(view),
        Kind::SourceLanguage if view.contains_key(PANES) && arrangement.shows("lesson") => START.apply(view),
        _ => {}
    }
}
