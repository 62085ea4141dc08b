//! Plays a block forward, to tell what issuing an instruction next would cost.
//!
//! It predicts what `legalize` will insert. A flag waits for its whole queue, so once one has been paid for, all
//! earlier results of that queue are free.

use isa::Flags;

use super::graph::{Await, Graph, Inherited, NodeId};
use crate::timing::PerFlag;

/// What an instruction has to wait for.
#[derive(Clone, Copy, Default)]
pub struct Wait {
    pub nops: u32,
    /// Cycles, after the nops.
    pub stall: u32,
    pub flags: Flags,
}

impl Wait {
    pub fn cost(self) -> Cost {
        Cost { nops: self.nops, cycles: self.nops + self.stall }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub nops: u32,
    pub cycles: u32,
}

/// What a block's schedule minimises. A nop takes its cycle like a stall, and makes the code longer as well.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prices {
    pub nop: u32,
    pub cycle: u32,
}

impl Prices {
    pub fn of(self, cost: Cost) -> u64 {
        u64::from(cost.nops) * u64::from(self.nop) + u64::from(cost.cycles) * u64::from(self.cycle)
    }
}

/// What a node waits for, as far as its predecessors have issued. Instructions are counted as in [`Clock::issued`].
#[derive(Clone, Copy, Default)]
struct Needs {
    /// The first slot in which it may issue.
    slot: u32,
    /// The last instruction that it must await with each flag, and with one of the two.
    after: PerFlag<u32>,
    after_either: u32,
}

#[derive(Clone)]
pub struct Clock<'a> {
    graph: &'a Graph,
    needs: Vec<Needs>,
    /// How many instructions have issued. Earlier blocks count as one.
    issued: u32,
    /// Slots that count towards delays.
    pub slots: u32,
    pub cost: Cost,
    /// How many instructions had issued when the flag last came.
    covered: PerFlag<u32>,
    /// The cycle at which the flag's queue is empty.
    pub drained: PerFlag<u32>,
}

impl<'a> Clock<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut needs = vec![Needs::default(); graph.nodes.len()];
        for &Inherited { node, slot, flags } in &graph.inherited {
            let after =
                PerFlag { ss: flags.contains(Flags::SS).into(), sy: flags.contains(Flags::SY).into() };
            needs[node] = Needs { slot, after, after_either: 0 };
        }
        Clock {
            graph,
            needs,
            issued: 1,
            slots: 0,
            cost: Cost::default(),
            covered: PerFlag::default(),
            drained: graph.inherited_wait,
        }
    }

    pub fn cost_of(graph: &Graph, order: impl IntoIterator<Item = NodeId>) -> Cost {
        let mut clock = Clock::new(graph);
        order.into_iter().for_each(|node| clock.issue(node, |_| ()));
        clock.cost
    }

    /// For a node that is not ready, what is known so far.
    #[inline]
    pub fn wait(&self, node: NodeId) -> Wait {
        let needs = &self.needs[node];
        let mut wait = Wait { nops: needs.slot.saturating_sub(self.slots), ..Wait::default() };
        let mut ready = 0;
        let needs_sy = needs.after.sy > self.covered.sy;
        if needs_sy {
            wait.flags = Flags::SY;
            ready = self.drained.sy;
        }
        let needs_either = needs.after_either > self.covered.ss.max(self.covered.sy);
        if needs.after.ss > self.covered.ss || needs_either && !needs_sy {
            wait.flags |= Flags::SS;
            wait.nops = wait.nops.max(self.graph.nodes[node].lacks_ss_bit.into());
            ready = ready.max(self.drained.ss);
        }
        wait.stall = ready.saturating_sub(self.cost.cycles + wait.nops);
        wait
    }

    /// `each_successor` hears of every edge that leaves the node.
    #[inline]
    pub fn issue(&mut self, id: NodeId, mut each_successor: impl FnMut(NodeId)) {
        let node = &self.graph.nodes[id];
        let wait = self.wait(id);
        self.cost.nops += wait.nops;
        self.cost.cycles += wait.nops + wait.stall + u32::from(node.is_real);
        self.slots += wait.nops + u32::from(node.fills_slot);
        if wait.flags.contains(Flags::SS) {
            self.covered.ss = self.issued;
        }
        if wait.flags.contains(Flags::SY) {
            self.covered.sy = self.issued;
        }
        self.drained = self.drained.max(node.latency.map(|latency| self.cost.cycles + latency));
        self.issued += 1;
        for edge in self.graph.succs(id) {
            let needs = &mut self.needs[edge.to as usize];
            needs.slot = needs.slot.max(self.slots + u32::from(edge.delay));
            if edge.awaits.contains(Await::SS) {
                needs.after.ss = self.issued;
            }
            if edge.awaits.contains(Await::SY) {
                needs.after.sy = self.issued;
            }
            if edge.awaits.contains(Await::EITHER) {
                needs.after_either = self.issued;
            }
            each_successor(edge.to as usize);
        }
    }
}
