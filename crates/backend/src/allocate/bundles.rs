//! Runs of values that must lie in consecutive registers.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::ir::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BundleId(u32);
entity_impl!(BundleId);

/// The value in each register of a run. A hole is named by some operand, but holds nothing.
pub type Bundle = SmallVec<[Option<Value>; 4]>;

#[derive(Clone, Default)]
pub struct Bundles {
    runs: PrimaryMap<BundleId, Bundle>,
    places: SecondaryMap<Value, Option<(BundleId, u8)>>,
}

impl Bundles {
    pub fn iter(&self) -> impl Iterator<Item = &Bundle> {
        self.runs.values().filter(|run| !run.is_empty())
    }

    /// The bundle that holds a value, and the value's position in it.
    pub fn place(&self, value: Value) -> Option<(BundleId, usize)> {
        self.places[value].map(|(id, position)| (id, position.into()))
    }

    pub fn run(&self, id: BundleId) -> &Bundle {
        &self.runs[id]
    }

    /// Adds a run, in place of the runs that held its values so far.
    pub fn replace(&mut self, run: Bundle, absorbed: &[BundleId]) {
        absorbed.iter().for_each(|&id| self.runs[id].clear());
        let id = self.runs.next_key();
        for (position, value) in run.iter().enumerate() {
            if let Some(value) = value {
                self.places[*value] = Some((id, position as u8));
            }
        }
        self.runs.push(run);
    }
}
