//! Finds data races between the waves of a workgroup.
//!
//! Two accesses to a byte race if different waves make them with no barrier between, and one is a plain store that
//! changes it. The few other orders in which the waves can be run here would miss many of these.

use launch::BufferId;
use rustc_hash::FxHashMap;

use super::memory::Space;
use super::{Lane, Machine};

/// The waves that have touched a place since the last barrier, one bit each.
#[derive(Clone, Copy, Default)]
struct Touches {
    readers: u64,
    writers: u64,
}

/// By the buffer, or `None` for shared memory, and by the byte at which an access starts.
#[derive(Default)]
pub struct Races(FxHashMap<(Option<BufferId>, u64), Touches>);

impl Races {
    pub fn pass_barrier(&mut self) {
        self.0.clear();
    }
}

impl Machine<'_> {
    /// Notes a load, or a store that changes memory. A race with a load leaves the whole run undefined. One between
    /// stores leaves only that word so, and then this gives true.
    pub(super) fn note_access(&mut self, space: Space, lane: Lane, address: u64, is_store: bool) -> bool {
        let wave = 1 << (lane / self.wave_size() % 64);
        let (races, buffer) = match (&mut self.races, space) {
            (Some(races), Space::Shared) => (races, None),
            (Some(races), Space::Buffer(buffer)) => (races, Some(buffer)),
            _ => return false,
        };
        let touches = races.0.entry((buffer, address)).or_default();
        let before = *touches;
        *(if is_store { &mut touches.writers } else { &mut touches.readers }) |= wave;
        if !wave & if is_store { before.readers } else { before.writers } != 0 {
            self.memory.warn(
                "race",
                format_args!("two waves race for byte {address}, with no barrier between them"),
            );
        }
        is_store && before.writers & !wave != 0
    }
}
