//! What a block leaves under way for the next one to wait for.

use isa::{Flags, Gpu};

use super::clock::{Clock, FLAGS};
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
            all.queued.extend(&tail.queued);
            all.remaining = [0, 1].map(|flag| all.remaining[flag].max(tail.remaining[flag]));
        }
        all
    }

    /// Notes in the graph which instructions have to wait for earlier blocks.
    pub fn impose(&self, graph: &mut Graph, func: &Function, block: &Block, gpu: &Gpu) {
        graph.inherited_wait = self.remaining;
        for (node, inst) in graph.nodes.iter_mut().zip(&block.insts) {
            (node.earliest, node.inherited_sync) = (0, Flags::empty());
            let Some(opcode) = inst.opcode().filter(|_| !self.recent.is_empty() || !self.queued.is_empty())
            else {
                continue;
            };
            for (operand, value) in
                inst.srcs.iter().enumerate().filter_map(|(operand, src)| Some((operand, src.place.value()?)))
            {
                let class = func.values[value].class;
                for &(_, age) in self.recent.iter().filter(|recent| recent.0 == value) {
                    node.earliest = node
                        .earliest
                        .max(timing::delay(gpu, class, class, opcode, operand).saturating_sub(age));
                }
                self.queued
                    .iter()
                    .filter(|queued| queued.0 == value)
                    .for_each(|queued| node.inherited_sync |= queued.1);
            }
        }
    }

    /// What is left of this, and new, after a block in the given order.
    pub fn after(mut self, graph: &Graph, block: &Block, order: &[NodeId], gpu: &Gpu) -> Tail {
        let mut clock = Clock::new(graph);
        let mut written = Vec::new();
        for &node in order {
            let awaited = clock.wait(node).flags;
            self.queued.retain(|queued| !awaited.contains(queued.1));
            clock.issue(node);
            match graph.nodes[node].unit {
                Unit::Alu => written.extend(block.insts[node].writes().map(|value| (value, clock.slots))),
                Unit::Queue { result, .. } => {
                    self.queued.extend(block.insts[node].writes().map(|value| (value, result)))
                }
                _ => {}
            }
            self.queued.drain(..self.queued.len().saturating_sub(MOST_QUEUED));
        }
        self.recent.iter_mut().for_each(|recent| recent.1 += clock.slots);
        self.recent.extend(written.into_iter().map(|(value, slot)| (value, clock.slots - slot)));
        self.recent.retain(|recent| recent.1 < gpu.non_alu_delay);
        self.recent.sort_by_key(|recent| recent.1);
        self.recent.truncate(gpu.non_alu_delay as usize);
        self.remaining = std::array::from_fn::<_, { FLAGS.len() }, _>(|flag| {
            clock.drained[flag].saturating_sub(clock.cost.cycles)
        });
        self
    }
}
