//! Which fibers of a wave run, and where the others wait.

use super::Mask;

pub(crate) struct Fibers {
    /// The index of the next instruction.
    pub pc: usize,
    /// Those that are at `pc`.
    pub active: Mask,
    /// Those that have no effects: the helpers of a quad, and the killed.
    pub helpers: Mask,
    pub predication: Option<Predication>,
    /// Where the others wait, from the highest place to the lowest.
    parked: Vec<(usize, Mask)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Predication {
    /// The value of `p0.x` that enables a fiber.
    pub sense: bool,
    pub enabled: Mask,
    /// The `predt` or `predf`.
    pub since: usize,
}

impl Fibers {
    pub fn new(active: Mask, helpers: Mask) -> Fibers {
        Fibers { pc: 0, active, helpers, predication: None, parked: Vec::new() }
    }

    /// Those on which an instruction acts.
    pub fn enabled(&self) -> Mask {
        self.predication.map_or(self.active, |predication| self.active & predication.enabled)
    }

    pub fn predicate(&mut self, sense: bool, holds: Mask, since: usize) {
        self.predication = Some(Predication { sense, enabled: if sense { holds } else { !holds }, since });
    }

    /// The places where fibers wait.
    pub fn parked_at(&self) -> impl ExactSizeIterator<Item = usize> {
        self.parked.iter().map(|&(place, _)| place)
    }

    /// Goes on to the next instruction, unless fibers wait there.
    pub fn advance_alone(&mut self) -> bool {
        let is_alone = self.parked.last().is_none_or(|&(place, _)| place > self.pc + 1);
        self.pc += usize::from(is_alone);
        is_alone
    }

    /// Moves `taken` to `target` and the rest to the next instruction; then the fibers at the lowest place run.
    /// Returns the places where fibers have had to park.
    pub fn advance(&mut self, taken: Mask, target: usize) -> [Option<usize>; 2] {
        let groups = [(self.pc + 1, self.active & !taken), (target, taken)];
        for (place, mask) in groups.into_iter().filter(|&(_, mask)| mask != 0) {
            match self.parked.binary_search_by(|(other, _)| place.cmp(other)) {
                Ok(found) => self.parked[found].1 |= mask,
                Err(gap) => self.parked.insert(gap, (place, mask)),
            }
        }
        (self.pc, self.active) = self.parked.pop().unwrap_or((self.pc, 0));
        groups.map(|(place, mask)| (mask != 0 && place != self.pc).then_some(place))
    }

    /// Takes the helpers out of the wave for good.
    pub fn stop_helpers(&mut self) {
        let live = !self.helpers;
        self.active &= live;
        self.parked.retain_mut(|(_, mask)| {
            *mask &= live;
            *mask != 0
        });
    }
}
