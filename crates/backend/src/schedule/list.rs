//! List scheduling: at each step, the instruction that waits least and has the longest way to go.

use super::clock::{Clock, Cost};
use super::graph::{Graph, NodeId};
use super::pressure::{Headroom, Pressure};

/// How far ahead of its turn an instruction may be issued. It keeps the time linear.
const WINDOW: usize = 192;

/// The settings of one attempt.
#[derive(Clone, Copy, Debug)]
pub struct Tactic {
    /// How many cycles of stall are as bad as a nop.
    pub nop_weight: u32,
    /// From this much below the budget on, keep to the lean order where that costs nothing.
    pub thrift: u32,
    /// Shakes up the priorities; 0 leaves them alone.
    pub seed: u32,
}

impl Tactic {
    fn priority(self, graph: &Graph, node: NodeId) -> u32 {
        let spread = 4 << (self.seed % 4);
        let noise = (node as u32 ^ self.seed << 16)
            .wrapping_mul(0x9e37_79b1)
            .rotate_left(15)
            .wrapping_mul(0x85eb_ca6b)
            >> 16;
        4 * graph.nodes[node].height + if self.seed == 0 { 0 } else { noise % spread }
    }
}

/// Reorders `base`, whose first `pinned` nodes and last node stay where they are.
pub fn schedule(
    graph: &Graph,
    base: &[NodeId],
    pinned: usize,
    budget: Option<(&Pressure, u32)>,
    tactic: Tactic,
) -> (Vec<NodeId>, Cost) {
    let count = base.len();
    let mut position = vec![0; count];
    base.iter().enumerate().for_each(|(index, &node)| position[node] = index);
    let priority: Vec<u32> = (0..count).map(|node| tactic.priority(graph, node)).collect();
    let mut headroom = budget.map(|(pressure, budget)| Headroom::new(pressure, base, &position, budget));
    let mut waiting: Vec<usize> = (0..count).map(|node| graph.preds(node).len()).collect();
    let mut done = vec![false; count];
    let mut clock = Clock::new(graph);
    let (mut order, mut ready) = (Vec::with_capacity(count), Vec::new());
    let (mut front, mut admitted) = (0, 0);

    while front < graph.exit() {
        let horizon = if front < pinned { front + 1 } else { (front + WINDOW).min(graph.exit()) };
        ready.extend(base[admitted..horizon].iter().filter(|&&node| waiting[node] == 0));
        admitted = horizon;

        let is_tight = headroom
            .as_ref()
            .zip(budget)
            .is_some_and(|(room, (_, budget))| room.current + tactic.thrift > budget);
        let mut best = ((u32::MAX, 0, 0), 0);
        for (index, &node) in ready.iter().enumerate() {
            let wait = clock.wait(node);
            let grows = is_tight && headroom.as_ref().is_some_and(|room| room.growth(node) > 0);
            let rank = if grows { u32::MAX } else { u32::MAX - priority[node] };
            let key = (wait.nops * tactic.nop_weight + wait.stall, rank, position[node]);
            if key < best.0 && headroom.as_ref().is_none_or(|room| room.allows(node, front)) {
                best = (key, index);
            }
        }

        let node = ready.swap_remove(best.1);
        clock.issue(node);
        headroom.iter_mut().for_each(|room| room.issue(node, front));
        order.push(node);
        done[node] = true;
        for succ in graph.succs(node).iter().map(|edge| edge.to as usize) {
            waiting[succ] -= 1;
            if waiting[succ] == 0 && position[succ] < admitted {
                ready.push(succ);
            }
        }
        front += base[front..].iter().take_while(|&&node| done[node]).count();
    }
    clock.issue(graph.exit());
    order.push(graph.exit());
    (order, clock.cost)
}
