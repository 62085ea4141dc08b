//! The results that are still outstanding when a block ends, and that the next block has to wait for.
//!
//! Blocks are scheduled in address order, so this is known for all predecessors but the latch of a loop. It only
//! steers the scheduler: `legalize` works out the real waits, along every edge.

use isa::{Flags, Gpu, Opcode};

use super::clock::Clock;
use super::graph::{Graph, Inherited, NodeId};
use crate::ir::{Block, Function, Value};
use crate::timing::{self, PerFlag, Unit};

/// Bounds the work where results pile up unread.
const MOST_QUEUED: usize = 32;

#[derive(Clone, Copy)]
struct AluResult {
    value: Value,
    /// The slots that have passed since it was written.
    age: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct QueuedResult {
    value: Value,
    awaited_by: Flags,
}

#[derive(Clone, Default)]
pub struct Outstanding {
    recent: Vec<AluResult>,
    /// Oldest first.
    queued: Vec<QueuedResult>,
    /// The cycles until the flag's queue is empty.
    remaining: PerFlag<u32>,
}

impl Outstanding {
    /// The worst of what the predecessors leave.
    pub fn join<'a>(exits: impl Iterator<Item = &'a Outstanding>) -> Outstanding {
        let mut all = Outstanding::default();
        for exit in exits {
            all.recent.extend(&exit.recent);
            let known = all.queued.len();
            for queued in &exit.queued {
                if !all.queued[..known].contains(queued) {
                    all.queued.push(*queued);
                }
            }
            all.forget_oldest();
            all.remaining = all.remaining.max(exit.remaining);
        }
        all
    }

    fn forget_oldest(&mut self) {
        self.queued.drain(..self.queued.len().saturating_sub(MOST_QUEUED));
    }

    /// Notes in the graph which instructions have to wait for earlier blocks.
    pub fn impose(&self, graph: &mut Graph, func: &Function, block: &Block, gpu: &Gpu) {
        graph.inherited_wait = self.remaining;
        graph.inherited.clear();
        // A Bloom filter with one hash, which rules out most values at once.
        let bit = |value: Value| 1_u128 << (value.as_u32() % u128::BITS);
        let recent = self.recent.iter().map(|result| result.value);
        let queued = self.queued.iter().map(|result| result.value);
        let filter = recent.chain(queued).fold(0, |bits, value| bits | bit(value));
        if filter == 0 {
            return;
        }
        for (node, inst) in block.insts.iter().enumerate() {
            let Some(opcode) = inst.opcode() else { continue };
            let mut wait = Inherited { node, slot: 0, flags: Flags::empty() };
            for (operand, src) in inst.srcs.iter().enumerate() {
                let Some(value) = src.place.value().filter(|&value| filter & bit(value) != 0) else {
                    continue;
                };
                let class = func.values[value].class;
                for result in self.recent.iter().filter(|result| result.value == value) {
                    let delay = timing::delay(gpu, class, class, opcode, operand);
                    wait.slot = wait.slot.max(delay.saturating_sub(result.age));
                }
                for result in self.queued.iter().filter(|result| result.value == value) {
                    wait.flags |= result.awaited_by;
                }
            }
            if wait.slot > 0 || !wait.flags.is_empty() {
                graph.inherited.push(wait);
            }
        }
    }

    /// What is left of this, and new, after a block in the given order.
    pub fn after(mut self, graph: &Graph, block: &Block, order: &[NodeId], gpu: &Gpu) -> Outstanding {
        let longest_delay = gpu.longest_delay();
        let mut clock = Clock::new(graph);
        // A result is old enough if this many instructions fill a slot after it.
        let fillers = order.iter().enumerate().rev().filter(|&(_, &node)| graph.nodes[node].fills_slot);
        let first_recent = fillers.map(|(index, _)| index).nth(longest_delay as usize).unwrap_or(0);
        let mut written_at = Vec::new();
        for (index, &node) in order.iter().enumerate() {
            let mut awaited = clock.wait(node).flags;
            if block.insts[node].is(Opcode::Shpe) {
                awaited = timing::BOTH_FLAGS;
                clock.drained = PerFlag::default();
            }
            if !awaited.is_empty() {
                self.queued.retain(|result| !awaited.contains(result.awaited_by));
            }
            clock.issue(node, |_| ());
            let results = block.insts[node].writes();
            match graph.nodes[node].unit {
                Unit::Alu if index >= first_recent => {
                    written_at.extend(results.map(|value| (value, clock.slots)))
                }
                Unit::Queue { result, .. } => {
                    self.queued.extend(results.map(|value| QueuedResult { value, awaited_by: result }));
                    self.forget_oldest();
                }
                _ => {}
            }
        }
        self.recent.iter_mut().for_each(|result| result.age += clock.slots);
        self.recent
            .extend(written_at.into_iter().map(|(value, slot)| AluResult { value, age: clock.slots - slot }));
        self.recent.retain(|result| result.age < longest_delay);
        self.recent.sort_by_key(|result| result.age);
        self.recent.truncate(longest_delay as usize);
        self.remaining = clock.drained.map(|drained| drained.saturating_sub(clock.cost.cycles));
        self
    }
}
