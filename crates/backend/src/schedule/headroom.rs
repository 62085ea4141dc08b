//! Keeps a schedule under a budget of registers as it departs from an order that fits.
//!
//! It holds the pressure that would follow each instruction if the rest were issued in that order.
//! An instruction may jump the queue only if this stays within the budget, so the schedule can
//! always be finished.

use super::graph::NodeId;
use super::lives::{Lives, Readers};
use crate::units::HalfRegs;

pub struct Limit<'a> {
    lives: &'a Lives,
    readers: Readers,
    budget: HalfRegs,
}

impl<'a> Limit<'a> {
    /// `order` must fit the budget.
    pub fn new(lives: &'a Lives, order: &[NodeId], budget: HalfRegs) -> Self {
        Limit { lives, readers: Readers::in_order(lives, order.iter().copied()), budget }
    }
}

#[derive(Clone)]
pub struct Headroom<'a> {
    limit: &'a Limit<'a>,
    position: &'a [u32],
    profile: Vec<HalfRegs>,
    unread: Vec<u32>,
    current: HalfRegs,
}

impl<'a> Headroom<'a> {
    /// `position` is the inverse of `order`.
    pub fn new(limit: &'a Limit<'a>, order: &[NodeId], position: &'a [u32]) -> Self {
        let lives = limit.lives;
        let profile = lives.profile(order).collect();
        Headroom { limit, position, profile, unread: lives.unread(), current: lives.at_start }
    }

    /// `front` is the position of the first instruction that has not been issued.
    pub fn allows(&self, node: NodeId, front: usize) -> bool {
        let growth = self.limit.lives.growth(node, &self.unread);
        let passed = &self.profile[front..self.position[node] as usize];
        let fits = |pressure: HalfRegs| pressure + growth <= self.limit.budget;
        growth <= HalfRegs(0)
            || passed.is_empty()
            || fits(self.current) && passed.iter().all(|&pressure| fits(pressure))
    }

    /// `is_issued` already holds for the node.
    pub fn issue(&mut self, node: NodeId, front: usize, is_issued: impl Fn(NodeId) -> bool) {
        let (lives, position) = (self.limit.lives, self.position[node] as usize);
        let mut growth = lives.written[node];
        for index in lives.read_by(node) {
            self.unread[index] -= 1;
            let life = &lives.all[index];
            if self.unread[index] == 0 {
                growth -= life.size;
            } else if !life.outlives_block && position > front {
                let last = self.limit.readers.of(index).rfind(|&reader| !is_issued(reader));
                let last = last.map_or(position, |reader| position.min(self.position[reader] as usize));
                self.profile[last..position].iter_mut().for_each(|pressure| *pressure -= life.size);
            }
        }
        self.current = (self.current + growth).max(HalfRegs(0));
        if growth != HalfRegs(0) {
            let passed = &mut self.profile[front..position];
            passed.iter_mut().for_each(|pressure| *pressure += growth);
        }
    }
}
