//! A set-associative cache that evicts the line used longest ago.

use crate::Hits;

const WAYS: usize = 8;

#[derive(Clone, Copy)]
pub struct Line {
    tag: u64,
    /// When its contents have arrived.
    pub ready_at: u64,
    pub is_dirty: bool,
}

#[derive(Clone)]
pub struct Cache {
    /// Each has its most recently used line first.
    sets: Vec<[Line; WAYS]>,
    pub hits: Hits,
}

impl Cache {
    pub fn new(kilobytes: u32, line_bytes: u32) -> Cache {
        let sets = (1024 * kilobytes / line_bytes) as usize / WAYS;
        let empty = Line { tag: u64::MAX, ready_at: 0, is_dirty: false };
        Cache { sets: vec![[empty; WAYS]; sets.max(1)], hits: Hits::default() }
    }

    /// Consecutive tags fill the sets evenly, and the higher bits are folded in, so that no stride keeps to one set.
    #[inline]
    fn set_of(&self, tag: u64) -> usize {
        let (count, low, high) = (self.sets.len() as u32, tag as u32, (tag >> 32) as u32);
        let shift = (low / count).wrapping_add(high).wrapping_mul(0x9e37_79b9) >> 16;
        ((low % count + shift) % count) as usize
    }

    /// Says when the line that has just missed will be there.
    pub fn fill(&mut self, tag: u64, ready_at: u64) {
        let set = self.set_of(tag);
        self.sets[set][0].ready_at = ready_at;
    }

    /// The line with this tag, and whether it was there already.
    #[inline]
    pub fn use_line(&mut self, tag: u64) -> (&mut Line, bool) {
        let set = self.set_of(tag);
        let set = &mut self.sets[set];
        let found = set.iter().position(|line| line.tag == tag);
        set[..=found.unwrap_or(WAYS - 1)].rotate_right(1);
        if found.is_some() {
            self.hits.hits += 1.0;
        } else {
            self.hits.misses += 1.0;
            set[0] = Line { tag, ready_at: 0, is_dirty: false };
        }
        (&mut set[0], found.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_hits_as_long_as_it_fits() {
        let hits = |lines: u64| {
            let mut cache = Cache::new(1, 32);
            (0..2 * lines).filter(|step| cache.use_line(4096 + step % lines).1).count()
        };
        assert_eq!([hits(32), hits(64)], [32, 0]);
    }
}
