//! A schedule under way in a search, with a lower bound of its finished cost: that of Rim and Jain for one issue slot.

use std::cmp::Reverse;

use super::clock::Cost;
use super::graph::{Graph, Height, Node, NodeId};
use super::partial::{Partial, Problem, Ticket};

/// How many of the tallest nodes a bound looks at.
const DEPTH: usize = 64;

#[derive(Clone)]
pub struct Candidate<'a> {
    pub partial: Partial<'a>,
    /// Its last step, in the search's trail.
    pub step: Option<usize>,
    /// A Zobrist hash of the set of issued nodes. Of candidates with the same set, only the best goes on.
    pub fingerprint: u64,
    /// The priorities of the issued nodes, added up.
    issued_priority: u64,
    /// An exponential moving average of that, which is higher if the important nodes went early. It breaks ties.
    average_priority: u64,
    fillers_left: u32,
    real_left: u32,
    /// The least that the whole block will take, along the paths through the nodes that have issued.
    critical_path: Height,
}

/// The nodes by falling height.
pub struct Tallest {
    in_slots: Vec<NodeId>,
    in_cycles: Vec<NodeId>,
}

impl Tallest {
    pub fn of(graph: &Graph) -> Tallest {
        let by = |measure: fn(Height) -> u32| {
            let mut nodes: Vec<NodeId> = (0..graph.nodes.len()).collect();
            nodes.sort_by_key(|&node| Reverse(measure(graph.nodes[node].height)));
            nodes
        };
        Tallest { in_slots: by(|height| height.slots), in_cycles: by(|height| height.cycles) }
    }
}

/// A well-mixed word for each node.
pub fn zobrist_key(node: NodeId) -> u64 {
    (node as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

impl<'a> Candidate<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let count =
            |test: fn(&Node) -> bool| problem.graph.nodes.iter().filter(|node| test(node)).count() as u32;
        Candidate {
            partial: Partial::new(problem),
            step: None,
            fingerprint: 0,
            issued_priority: 0,
            average_priority: 0,
            fillers_left: count(|node| node.fills_slot),
            real_left: count(|node| node.is_real),
            critical_path: Height::default(),
        }
    }

    pub fn advance(&mut self, graph: &Graph, ticket: Ticket) -> NodeId {
        let id = self.partial.issue(ticket);
        let node = &graph.nodes[id];
        let clock = &self.partial.clock;
        self.fingerprint ^= zobrist_key(id);
        self.issued_priority += u64::from(node.priority);
        self.average_priority = self.average_priority / 2 + self.issued_priority;
        self.fillers_left -= u32::from(node.fills_slot);
        self.real_left -= u32::from(node.is_real);
        // The clock and the height both count the node itself.
        let path = &mut self.critical_path;
        path.slots = path.slots.max(clock.slots + node.height.slots - u32::from(node.fills_slot));
        path.cycles = path.cycles.max(clock.cost.cycles + node.height.cycles - u32::from(node.is_real));
        id
    }

    /// The least that it can cost when finished, and a tie-breaker. Lower is better.
    pub fn score(&self, graph: &Graph, tallest: &Tallest) -> (u64, Reverse<u64>) {
        let so_far = self.partial.clock.cost;
        let nops = self.least_slots_left(graph, tallest) - self.fillers_left;
        let cycles = self.least_cycles_left(graph, tallest).max(self.real_left + nops);
        let bound =
            Cost { nops: so_far.nops + nops, cycles: self.critical_path.cycles.max(so_far.cycles + cycles) };
        (graph.prices.of(bound), Reverse(self.average_priority))
    }

    /// Of the nodes that are at least so tall, one must go last, and it still has that far to go.
    fn least_slots_left(&self, graph: &Graph, tallest: &Tallest) -> u32 {
        let clock = &self.partial.clock;
        let mut least = self.fillers_left.max(self.critical_path.slots.saturating_sub(clock.slots));
        let mut taller_fillers = 0;
        for id in self.unissued(&tallest.in_slots) {
            let node = &graph.nodes[id];
            let start = clock.wait(id).nops.max(if node.fills_slot { taller_fillers } else { 0 });
            least = least.max(start + node.height.slots);
            taller_fillers += u32::from(node.fills_slot);
        }
        least
    }

    /// Likewise, in cycles.
    fn least_cycles_left(&self, graph: &Graph, tallest: &Tallest) -> u32 {
        let real = self.unissued(&tallest.in_cycles).filter(|&id| graph.nodes[id].is_real);
        let finish = |(id, taller): (NodeId, u32)| {
            let wait = self.partial.clock.wait(id);
            taller.max(wait.nops + wait.stall) + graph.nodes[id].height.cycles
        };
        real.zip(0..).map(finish).max().unwrap_or(0)
    }

    fn unissued(&self, nodes: &[NodeId]) -> impl Iterator<Item = NodeId> {
        nodes.iter().copied().filter(|&node| !self.partial.is_issued(node)).take(DEPTH)
    }
}
