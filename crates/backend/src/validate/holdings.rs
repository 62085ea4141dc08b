//! What each register and spill slot is known to hold, in the terms of the SSA form.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use crate::ir::{Place, Value};

/// Sixteen bits of storage, since a half register may be half of a full one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// Twice the row of an [`isa::check::Cell`], and one more for its high half.
    Register(u16),
    /// A byte address in private memory.
    Private(u32),
}

/// The locations of one register or spill slot, low half first.
pub type Locations = SmallVec<[Location; 2]>;

/// Sixteen bits of a value, an array element, a const or an immediate.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Content {
    place: Place,
    half_index: usize,
}

/// A location may hold several values at once: a phi and its source, for one.
type Contents = SmallVec<[Content; 2]>;

#[derive(Clone, Default)]
pub struct Holdings {
    contents: BTreeMap<Location, Contents>,
    /// Values that nothing has given a meaning on any path so far, which every location may be said to hold.
    undefined: BTreeSet<Value>,
}

/// One phi, on one edge.
pub struct Assignment {
    pub dst: Value,
    /// `Nowhere` if it is undefined.
    pub src: Place,
}

impl Holdings {
    fn has(&self, location: Location, content: Content) -> bool {
        self.contents.get(&location).is_some_and(|contents| contents.contains(&content))
            || self.is_undefined(content.place)
    }

    fn is_undefined(&self, place: Place) -> bool {
        place == Place::Nowhere || place.scalar().is_some_and(|value| self.undefined.contains(&value))
    }

    pub fn holds(&self, locations: &Locations, place: Place) -> bool {
        locations
            .iter()
            .enumerate()
            .all(|(half_index, &location)| self.has(location, Content { place, half_index }))
    }

    /// Everything that some part of the locations holds some part of.
    pub fn held_in(&self, locations: &Locations) -> Vec<Place> {
        let mut places = Vec::new();
        for content in locations.iter().filter_map(|location| self.contents.get(location)).flatten() {
            if !places.contains(&content.place) {
                places.push(content.place);
            }
        }
        places
    }

    pub fn write(&mut self, locations: &Locations, place: Place) {
        for (half_index, &location) in locations.iter().enumerate() {
            self.contents.insert(location, smallvec::smallvec![Content { place, half_index }]);
        }
    }

    pub fn copy(&mut self, to: &Locations, from: &Locations) {
        let read = |index| from.get(index).and_then(|location| self.contents.get(location)).cloned();
        let halves = [read(0), read(1)];
        for (&location, contents) in to.iter().zip(halves) {
            self.contents.insert(location, contents.unwrap_or_default());
        }
    }

    /// Does the phis of one edge, all at once: each result is wherever its source is, and nowhere else.
    pub fn assign(&mut self, phis: &[Assignment]) {
        if phis.is_empty() {
            return;
        }
        let results: BTreeSet<Value> = phis.iter().map(|phi| phi.dst).collect();
        let mut results_of = rustc_hash::FxHashMap::<Place, SmallVec<[Value; 2]>>::default();
        phis.iter().for_each(|phi| results_of.entry(phi.src).or_default().push(phi.dst));
        for contents in self.contents.values_mut() {
            let mut gained = Contents::new();
            for content in contents.iter() {
                let results = results_of.get(&content.place).into_iter().flatten();
                gained.extend(results.map(|&dst| Content { place: Place::Value(dst), ..*content }));
            }
            contents.retain(|content| !content.place.scalar().is_some_and(|value| results.contains(&value)));
            contents.extend(gained);
        }
        let undefined: Vec<Value> =
            phis.iter().filter(|phi| self.is_undefined(phi.src)).map(|phi| phi.dst).collect();
        self.undefined.retain(|value| !results.contains(value));
        self.undefined.extend(undefined);
    }

    /// Keeps what also holds on another path. Returns whether anything was given up.
    pub fn intersect(&mut self, other: &Holdings) -> bool {
        let mut has_lost = false;
        for (&location, contents) in &mut self.contents {
            contents.retain(|content| {
                let is_shared = other.has(location, *content);
                has_lost |= !is_shared;
                is_shared
            });
        }
        if !self.undefined.is_subset(&other.undefined) {
            // What was anywhere is now only where the other path has it.
            for (&location, theirs) in &other.contents {
                for &content in theirs {
                    if self.is_undefined(content.place) && !other.is_undefined(content.place) {
                        let ours = self.contents.entry(location).or_default();
                        ours.extend((!ours.contains(&content)).then_some(content));
                    }
                }
            }
            self.undefined.retain(|value| other.undefined.contains(value));
            has_lost = true;
        }
        has_lost
    }
}
