//! Plays a block forward, to tell what issuing an instruction next would cost.

use isa::Flags;

use super::graph::{Graph, NodeId};
use crate::timing::Unit;

pub const FLAGS: [Flags; 2] = [Flags::SS, Flags::SY];

/// What an instruction has to wait for.
#[derive(Clone, Copy, Default)]
pub struct Wait {
    pub nops: u32,
    /// Cycles, after the nops.
    pub stall: u32,
    pub flags: Flags,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub nops: u32,
    pub cycles: u32,
}

impl Cost {
    /// A slot is lost to every wave; a stall only to this one, while others may run.
    pub fn weighted(self) -> u32 {
        3 * self.nops + self.cycles
    }
}

#[derive(Clone, Copy, Default)]
struct Needs {
    slot: u32,
    /// For each flag, how many instructions had been issued when the last one awaited with it was.
    after: [u32; 2],
}

pub struct Clock<'a> {
    graph: &'a Graph,
    needs: Vec<Needs>,
    /// Earlier blocks count as one instruction.
    issued: u32,
    /// Slots that count towards delays.
    pub slots: u32,
    pub cost: Cost,
    /// For each flag, how many instructions it is known to cover, and the cycle at which its queue is empty.
    covered: [u32; 2],
    pub drained: [u32; 2],
}

impl<'a> Clock<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let needs = graph
            .nodes
            .iter()
            .map(|node| Needs {
                slot: node.earliest,
                after: FLAGS.map(|flag| node.inherited_sync.contains(flag).into()),
            })
            .collect();
        Clock {
            graph,
            needs,
            issued: 1,
            slots: 0,
            cost: Cost::default(),
            covered: [0; 2],
            drained: graph.inherited_wait,
        }
    }

    pub fn cost_of(graph: &Graph, order: impl IntoIterator<Item = NodeId>) -> Cost {
        let mut clock = Clock::new(graph);
        order.into_iter().for_each(|node| clock.issue(node));
        clock.cost
    }

    pub fn wait(&self, node: NodeId) -> Wait {
        let needs = self.needs[node];
        let mut wait = Wait { nops: needs.slot.saturating_sub(self.slots), ..Wait::default() };
        let mut ready = 0;
        for (index, flag) in FLAGS.into_iter().enumerate() {
            if needs.after[index] > self.covered[index] {
                wait.flags |= flag;
                ready = ready.max(self.drained[index]);
            }
        }
        if wait.flags.contains(Flags::SS) && self.graph.nodes[node].lacks_ss_bit {
            wait.nops = wait.nops.max(1);
        }
        wait.stall = ready.saturating_sub(self.cost.cycles + wait.nops);
        wait
    }

    pub fn issue(&mut self, id: NodeId) {
        let (node, wait) = (&self.graph.nodes[id], self.wait(id));
        self.cost.nops += wait.nops;
        self.cost.cycles += wait.nops + wait.stall + u32::from(node.is_real);
        self.slots += wait.nops + u32::from(node.fills_slot);
        for (index, flag) in FLAGS.into_iter().enumerate() {
            if wait.flags.contains(flag) {
                self.covered[index] = self.issued;
            }
            if matches!(node.unit, Unit::Queue { result, .. } if result.contains(flag)) {
                self.drained[index] = self.drained[index].max(self.cost.cycles + node.latency);
            }
        }
        self.issued += 1;
        for edge in self.graph.succs(id) {
            let needs = &mut self.needs[edge.to as usize];
            needs.slot = needs.slot.max(self.slots + u32::from(edge.delay));
            for (after, flag) in needs.after.iter_mut().zip(FLAGS) {
                if edge.sync.contains(flag) {
                    *after = self.issued;
                }
            }
        }
    }
}
