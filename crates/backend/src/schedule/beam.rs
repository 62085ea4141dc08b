//! Beam search: several partial schedules advance together, and at each step those go on whose
//! finished cost has the lowest bound.

use std::cmp::Reverse;

use isa::Flags;
use smallvec::SmallVec;

use super::Order;
use super::clock::Cost;
use super::graph::{Graph, Node, NodeId};
use super::partial::{Partial, Problem};

/// How many of the most urgent nodes a bound looks at.
const DEPTH: usize = 64;

#[derive(Clone)]
struct Candidate<'a> {
    partial: Partial<'a>,
    /// Its last step, in the search's trail.
    step: usize,
    /// A hash of the set of issued nodes.
    fingerprint: u64,
    /// The urgency of the issued nodes; and its recent history, which tells how early they went.
    done: u64,
    merit: u64,
    fillers_left: u32,
    real_left: u32,
    /// The least that the slots and cycles will come to, through the nodes that have issued.
    reach: [u32; 2],
}

/// The nodes by falling height, in slots and in cycles.
struct Tallest([Vec<NodeId>; 2]);

pub fn schedule(problem: &Problem, width: usize) -> Option<Order> {
    let graph = problem.graph;
    let count = |test: fn(&Node) -> bool| graph.nodes.iter().filter(|node| test(node)).count() as u32;
    let tallest = Tallest::of(graph);
    let mut beam = vec![Candidate {
        partial: Partial::new(problem),
        step: 0,
        fingerprint: 0,
        done: 0,
        merit: 0,
        fillers_left: count(|node| node.fills_slot),
        real_left: count(|node| node.is_real),
        reach: [0; 2],
    }];
    // Each step is the one before it, and a node.
    let mut trail = vec![(0, 0)];
    let (mut children, mut ranking, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..graph.nodes.len() {
        for parent in beam.drain(..) {
            let choices = parent.choices(graph);
            for (mut child, &ticket) in std::iter::repeat_n(parent, choices.len()).zip(&choices) {
                trail.push((child.step, child.advance(graph, ticket)));
                child.step = trail.len() - 1;
                ranking.push((child.score(graph, &tallest), children.len()));
                children.push(Some(child));
            }
        }
        ranking.sort();
        for child in ranking.drain(..).filter_map(|(_, index)| children[index].take()) {
            if beam.len() < width && !seen.contains(&child.fingerprint) {
                seen.push(child.fingerprint);
                beam.push(child);
            }
        }
        children.clear();
        seen.clear();
    }
    let best = beam.iter().min_by_key(|candidate| candidate.partial.clock.cost.weighted())?;
    let steps =
        std::iter::successors(Some(trail[best.step]), |&(before, _)| (before > 0).then(|| trail[before]));
    let mut nodes: Vec<NodeId> = steps.map(|(_, node)| node).collect();
    nodes.reverse();
    Some(Order { nodes, cost: best.partial.clock.cost })
}

impl Tallest {
    fn of(graph: &Graph) -> Tallest {
        Tallest([0, 1].map(|measure| {
            let mut nodes: Vec<NodeId> = (0..graph.nodes.len()).collect();
            nodes.sort_by_key(|&node| Reverse(graph.nodes[node].heights[measure]));
            nodes
        }))
    }
}

impl Candidate<'_> {
    /// The most urgent ready node of each kind, where kinds differ in what they wait for and what they start.
    fn choices(&self, graph: &Graph) -> SmallVec<[usize; 8]> {
        let partial = &self.partial;
        let (mut taken, mut choices) = ([0; 16], SmallVec::new());
        let mut fewest_nops = u32::MAX;
        for (ticket, node) in partial.ready() {
            let wait = partial.clock.wait(node);
            let stalls_on = |flag| wait.stall > 0 && wait.flags.contains(flag);
            let traits =
                [stalls_on(Flags::SS), stalls_on(Flags::SY), !graph.nodes[node].fills_slot, wait.nops > 0];
            let kind = traits.iter().fold(0, |kind, &holds| 2 * kind + usize::from(holds));
            // Waiting is a choice only for a node that is more urgent than all that wait less.
            let is_wanted = match wait.nops {
                0 => taken[kind] < if kind & 0b1110 == 0 { 2 } else { 1 },
                nops => nops < fewest_nops,
            };
            if is_wanted && partial.allows(node) {
                taken[kind] += 1;
                if wait.stall == 0 {
                    fewest_nops = fewest_nops.min(wait.nops);
                }
                choices.push(ticket);
            }
        }
        choices
    }

    fn advance(&mut self, graph: &Graph, ticket: usize) -> NodeId {
        let id = self.partial.issue(ticket);
        let (node, clock) = (&graph.nodes[id], &self.partial.clock);
        self.fingerprint ^= (id as u64 + 1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9);
        self.done += u64::from(node.urgency);
        self.merit = self.merit / 2 + self.done;
        self.fillers_left -= u32::from(node.fills_slot);
        self.real_left -= u32::from(node.is_real);
        self.reach[0] = self.reach[0].max(clock.slots + node.heights[0] - u32::from(node.fills_slot));
        self.reach[1] = self.reach[1].max(clock.cost.cycles + node.heights[1] - u32::from(node.is_real));
        id
    }

    /// Lower is better.
    fn score(&self, graph: &Graph, tallest: &Tallest) -> (u32, Reverse<u64>) {
        let (partial, clock) = (&self.partial, &self.partial.clock);
        let open = |measure: usize| {
            let nodes = tallest.0[measure].iter().filter(|&&node| !partial.is_issued(node));
            nodes.take(DEPTH).map(|&node| (&graph.nodes[node], clock.wait(node)))
        };
        // Of the nodes that are at least so tall, one must go last, and it still has that far to go.
        let (mut slots, mut before) = (self.fillers_left, 0);
        for (node, wait) in open(0) {
            slots = slots.max(node.heights[0] + wait.nops.max(if node.fills_slot { before } else { 0 }));
            before += u32::from(node.fills_slot);
        }
        let nops = slots.max(self.reach[0].saturating_sub(clock.slots)) - self.fillers_left;
        let (mut cycles, mut before) = (self.real_left + nops, 0);
        for (node, wait) in open(1).filter(|(node, _)| node.is_real) {
            cycles = cycles.max(node.heights[1] + before.max(wait.nops + wait.stall));
            before += 1;
        }
        let bound =
            Cost { nops: clock.cost.nops + nops, cycles: self.reach[1].max(clock.cost.cycles + cycles) };
        (bound.weighted(), Reverse(self.merit))
    }
}
