//! What a block leaves under way for the next one to wait for.

use isa::{Flags, Gpu, Opcode};

use super::clock::Clock;
use super::graph::{Graph, NodeId};
use crate::ir::{Block, Function, Value};
use crate::timing::{self, Unit};

/// Bounds the work where results pile up unread.
const MOST_QUEUED: usize = 32;

#[derive(Clone, Default)]
pub struct Tail {
    /// ALU results, and the slots that have passed since each.
    recent: Vec<(Value, u32)>,
    /// Queued results, and the flags that await each.
    queued: Vec<(Value, Flags)>,
    /// For each flag, the cycles until its queue is empty.
    remaining: [u32; 2],
}

impl Tail {
    /// The worst of what the predecessors leave.
    pub fn of_all<'a>(tails: impl Iterator<Item = &'a Tail>) -> Tail {
        let mut all = Tail::default();
        for tail in tails {
            all.recent.extend(&tail.recent);
            let known = all.queued.len();
            for queued in &tail.queued {
                if !all.queued[..known].contains(queued) {
                    all.queued.push(*queued);
                }
            }
            all.queued.drain(..all.queued.len().saturating_sub(MOST_QUEUED));
            all.remaining = [0, 1].map(|flag| all.remaining[flag].max(tail.remaining[flag]));
        }
        all
    }

    /// Notes in the graph which instructions have to wait for earlier blocks.
    pub fn impose(&self, graph: &mut Graph, func: &Function, block: &Block, gpu: &Gpu) {
        graph.inherited_wait = self.remaining;
        graph.inherited.clear();
        // Most values are not under way, which their low bits are enough to show.
        let bit = |value: Value| 1_u128 << (value.as_u32() % u128::BITS);
        let values =
            self.recent.iter().map(|recent| recent.0).chain(self.queued.iter().map(|queued| queued.0));
        let suspects = values.fold(0, |bits, value| bits | bit(value));
        for (node, inst) in block.insts.iter().enumerate().take_while(|_| suspects != 0) {
            let (mut slot, mut flags) = (0, Flags::empty());
            for (operand, src) in inst.srcs.iter().enumerate() {
                let suspect = src.place.value().filter(|&value| suspects & bit(value) != 0);
                let Some((value, opcode)) = suspect.zip(inst.opcode()) else { continue };
                let class = func.values[value].class;
                for &(_, age) in self.recent.iter().filter(|recent| recent.0 == value) {
                    slot = slot.max(timing::delay(gpu, class, class, opcode, operand).saturating_sub(age));
                }
                self.queued.iter().filter(|queued| queued.0 == value).for_each(|queued| flags |= queued.1);
            }
            if slot > 0 || !flags.is_empty() {
                graph.inherited.push((node, slot, flags));
            }
        }
    }

    /// What is left of this, and new, after a block in the given order.
    pub fn after(mut self, graph: &Graph, block: &Block, order: &[NodeId], gpu: &Gpu) -> Tail {
        let mut clock = Clock::new(graph);
        // A result is old enough if this many instructions fill a slot after it.
        let fillers = order.iter().enumerate().rev().filter(|&(_, &node)| graph.nodes[node].fills_slot);
        let first_recent = fillers.map(|(index, _)| index).nth(gpu.longest_delay() as usize).unwrap_or(0);
        let mut written = Vec::new();
        for (index, &node) in order.iter().enumerate() {
            let mut awaited = clock.wait(node).flags;
            if block.insts[node].is(Opcode::Shpe) {
                (awaited, clock.drained) = (timing::BOTH_FLAGS, [0; 2]);
            }
            if !awaited.is_empty() {
                self.queued.retain(|queued| !awaited.contains(queued.1));
            }
            clock.issue(node, |_| ());
            let results = block.insts[node].writes();
            match graph.nodes[node].unit {
                Unit::Alu if index >= first_recent => {
                    written.extend(results.map(|value| (value, clock.slots)))
                }
                Unit::Queue { result, .. } => {
                    self.queued.extend(results.map(|value| (value, result)));
                    self.queued.drain(..self.queued.len().saturating_sub(MOST_QUEUED));
                }
                _ => {}
            }
        }
        self.recent.iter_mut().for_each(|recent| recent.1 += clock.slots);
        self.recent.extend(written.into_iter().map(|(value, slot)| (value, clock.slots - slot)));
        self.recent.retain(|recent| recent.1 < gpu.longest_delay());
        self.recent.sort_by_key(|recent| recent.1);
        self.recent.truncate(gpu.longest_delay() as usize);
        self.remaining = clock.drained.map(|drained| drained.saturating_sub(clock.cost.cycles));
        self
    }
}
