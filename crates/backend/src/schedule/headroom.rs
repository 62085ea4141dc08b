//! Keeps a schedule under a budget of registers as it departs from an order that fits.
//!
//! It holds the pressure that would follow each instruction if the rest were issued in that order.
//! An instruction may jump the queue only if this stays within the budget, so the schedule can
//! always be finished. This is the banker's algorithm, with one resource and one safe sequence.

use super::graph::NodeId;
use super::pressure::{Pressure, Readers};
use crate::units::HalfRegs;

pub struct Limit<'a> {
    pressure: &'a Pressure,
    readers: Readers,
    budget: HalfRegs,
}

impl<'a> Limit<'a> {
    /// `order` must fit the budget.
    pub fn new(pressure: &'a Pressure, order: &[NodeId], budget: HalfRegs) -> Self {
        Limit { pressure, readers: Readers::in_order(pressure, order.iter().copied()), budget }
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
        let pressure = limit.pressure;
        let profile = pressure.profile(order).collect();
        Headroom { limit, position, profile, unread: pressure.unread(), current: pressure.at_start }
    }

    /// `front` is the position of the first instruction that has not been issued.
    pub fn allows(&self, node: NodeId, front: usize) -> bool {
        let growth = self.limit.pressure.growth(node, &self.unread);
        let passed = &self.profile[front..self.position[node] as usize];
        let fits = |live: HalfRegs| live + growth <= self.limit.budget;
        growth <= HalfRegs(0)
            || passed.is_empty()
            || fits(self.current) && passed.iter().all(|&live| fits(live))
    }

    /// `is_issued` already holds for the node.
    pub fn issue(&mut self, node: NodeId, front: usize, is_issued: impl Fn(NodeId) -> bool) {
        let pressure = self.limit.pressure;
        let position = self.position[node] as usize;
        let mut growth = pressure.written[node];
        for index in pressure.read_by(node) {
            self.unread[index] -= 1;
            let interval = &pressure.intervals[index];
            if self.unread[index] == 0 {
                growth -= interval.size;
            } else if !interval.is_live_out && position > front {
                // Its other readers come earlier in the order, so it now ends at the last of them.
                let last = self.limit.readers.of(index).rfind(|&reader| !is_issued(reader));
                let last = last.map_or(position, |reader| position.min(self.position[reader] as usize));
                self.profile[last..position].iter_mut().for_each(|live| *live -= interval.size);
            }
        }
        self.current = (self.current + growth).max(HalfRegs(0));
        if growth != HalfRegs(0) {
            let passed = &mut self.profile[front..position];
            passed.iter_mut().for_each(|live| *live += growth);
        }
    }
}
