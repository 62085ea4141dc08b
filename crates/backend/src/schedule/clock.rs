//! Plays a block forward, to tell what issuing an instruction next would cost.

use isa::Flags;

use super::graph::{Await, Graph, NodeId};

/// The flags, in the order of their queues.
const FLAGS: [Flags; 2] = [Flags::SS, Flags::SY];

/// What an instruction has to wait for.
#[derive(Clone, Copy, Default)]
pub struct Wait {
    pub nops: u32,
    /// Cycles, after the nops.
    pub stall: u32,
    pub flags: Flags,
}

impl Wait {
    pub fn weighted(self) -> u32 {
        Cost { nops: self.nops, cycles: self.nops + self.stall }.weighted()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub nops: u32,
    pub cycles: u32,
}

impl Cost {
    /// A slot is lost to every wave; a stall only to this one, while others may run.
    pub fn weighted(self) -> u32 {
        self.nops + 2 * self.cycles
    }
}

#[derive(Clone, Copy)]
struct Needs {
    slot: u32,
    /// For each kind of [`Await`], how many instructions had been issued when the last one so awaited was.
    after: [u32; 3],
}

#[derive(Clone)]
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
        let mut needs = vec![Needs { slot: 0, after: [0; 3] }; graph.nodes.len()];
        for &(node, slot, flags) in &graph.inherited {
            needs[node] = Needs {
                slot,
                after: [flags.contains(Flags::SS).into(), flags.contains(Flags::SY).into(), 0],
            };
        }
        let (cost, drained) = (Cost::default(), graph.inherited_wait);
        Clock { graph, needs, issued: 1, slots: 0, cost, covered: [0; 2], drained }
    }

    pub fn cost_of(graph: &Graph, order: impl IntoIterator<Item = NodeId>) -> Cost {
        let mut clock = Clock::new(graph);
        order.into_iter().for_each(|node| clock.issue(node, |_| ()));
        clock.cost
    }

    /// For a node that is not ready, what is known so far.
    #[inline]
    pub fn wait(&self, node: NodeId) -> Wait {
        let Needs { slot, after: [short, long, either] } = self.needs[node];
        let mut wait = Wait { nops: slot.saturating_sub(self.slots), ..Wait::default() };
        let mut ready = 0;
        if long > self.covered[1] {
            (wait.flags, ready) = (Flags::SY, self.drained[1]);
        }
        if short > self.covered[0] || wait.flags.is_empty() && either > self.covered[0].max(self.covered[1]) {
            wait.flags |= Flags::SS;
            wait.nops = wait.nops.max(self.graph.nodes[node].lacks_ss_bit.into());
            ready = ready.max(self.drained[0]);
        }
        wait.stall = ready.saturating_sub(self.cost.cycles + wait.nops);
        wait
    }

    /// `each_successor` hears of every edge that leaves the node.
    #[inline]
    pub fn issue(&mut self, id: NodeId, mut each_successor: impl FnMut(NodeId)) {
        let (node, wait) = (&self.graph.nodes[id], self.wait(id));
        self.cost.nops += wait.nops;
        self.cost.cycles += wait.nops + wait.stall + u32::from(node.is_real);
        self.slots += wait.nops + u32::from(node.fills_slot);
        for (queue, flag) in FLAGS.into_iter().enumerate() {
            if wait.flags.contains(flag) {
                self.covered[queue] = self.issued;
            }
            self.drained[queue] = self.drained[queue].max(self.cost.cycles + u32::from(node.busy[queue]));
        }
        self.issued += 1;
        for edge in self.graph.succs(id) {
            let needs = &mut self.needs[edge.to as usize];
            needs.slot = needs.slot.max(self.slots + u32::from(edge.delay));
            if !edge.awaits.is_empty() {
                for (after, kind) in needs.after.iter_mut().zip([Await::SHORT, Await::LONG, Await::EITHER]) {
                    if edge.awaits.contains(kind) {
                        *after = self.issued;
                    }
                }
            }
            each_successor(edge.to as usize);
        }
    }
}
