//! Beam search: several partial schedules advance together, and at each step those go on whose finished cost has the
//! lowest bound. It is branch and bound cut to a fixed width, with the bounds of Rim and Jain for one issue slot.
//!
//! Needs: a [`Problem`]. Ensures: a valid order within its register limit, found in a number of steps that depends
//! only on the block and the width.

use std::cmp::Reverse;

use isa::Flags;
use smallvec::SmallVec;

use super::Order;
use super::clock::{Cost, Wait};
use super::graph::{Graph, Height, Node, NodeId};
use super::partial::{Partial, Problem, Ticket};

/// How many of the tallest nodes a bound looks at.
const DEPTH: usize = 64;

#[derive(Clone)]
struct Candidate<'a> {
    partial: Partial<'a>,
    /// Its last step, in the search's trail.
    step: Option<usize>,
    /// A Zobrist hash of the set of issued nodes. Of candidates with the same set, only the best goes on.
    fingerprint: u64,
    /// The priorities of the issued nodes, added up.
    issued_priority: u64,
    /// An exponential moving average of that, which is higher if the important nodes went early. It breaks ties.
    average_priority: u64,
    fillers_left: u32,
    real_left: u32,
    /// The least that the whole block will take, along the paths through the nodes that have issued.
    critical_path: Height,
}

/// Candidates share their beginnings, so each step points to the one before it.
#[derive(Clone, Copy)]
struct Step {
    before: Option<usize>,
    node: NodeId,
}

/// The nodes by falling height.
struct Tallest {
    in_slots: Vec<NodeId>,
    in_cycles: Vec<NodeId>,
}

/// Ready nodes of one kind wait for the same and start the same, so the search tries only the first of them.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    stalls_on: Flags,
    fills_slot: bool,
    needs_nops: bool,
}

pub fn schedule(problem: &Problem, width: usize) -> Option<Order> {
    let graph = problem.graph;
    let tallest = Tallest::of(graph);
    let mut beam = vec![Candidate::new(problem)];
    let mut trail = Vec::new();
    let mut children = Vec::new();
    let mut ranking = Vec::new();
    for _ in 0..graph.nodes.len() {
        for parent in beam.drain(..) {
            let choices = parent.choices(graph);
            for (mut child, &ticket) in std::iter::repeat_n(parent, choices.len()).zip(&choices) {
                let node = child.advance(graph, ticket);
                let before = child.step.replace(trail.len());
                trail.push(Step { before, node });
                ranking.push((child.score(graph, &tallest), children.len()));
                children.push(Some(child));
            }
        }
        ranking.sort_unstable();
        for child in ranking.drain(..).filter_map(|(_, index)| children[index].take()) {
            if beam.len() < width && beam.iter().all(|better| better.fingerprint != child.fingerprint) {
                beam.push(child);
            }
        }
        children.clear();
    }
    let best = beam.iter().min_by_key(|candidate| candidate.partial.clock.cost.weighted())?;
    let steps = std::iter::successors(best.step, |&step| trail[step].before);
    let mut nodes: Vec<NodeId> = steps.map(|step| trail[step].node).collect();
    nodes.reverse();
    Some(Order { nodes, cost: best.partial.clock.cost })
}

impl Tallest {
    fn of(graph: &Graph) -> Tallest {
        let by = |measure: fn(Height) -> u32| {
            let mut nodes: Vec<NodeId> = (0..graph.nodes.len()).collect();
            nodes.sort_by_key(|&node| Reverse(measure(graph.nodes[node].height)));
            nodes
        };
        Tallest { in_slots: by(|height| height.slots), in_cycles: by(|height| height.cycles) }
    }
}

impl Kind {
    fn of(node: &Node, wait: Wait) -> Kind {
        let stalls_on = if wait.stall > 0 { wait.flags } else { Flags::empty() };
        Kind { stalls_on, fills_slot: node.fills_slot, needs_nops: wait.nops > 0 }
    }

    /// Plain arithmetic is the most common kind, and gets a second try.
    fn tries(self) -> usize {
        if self.stalls_on.is_empty() && self.fills_slot { 2 } else { 1 }
    }
}

/// A well-mixed word for each node.
fn zobrist_key(node: NodeId) -> u64 {
    (node as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

impl<'a> Candidate<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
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

    /// The ready nodes that are worth trying next.
    fn choices(&self, graph: &Graph) -> SmallVec<[Ticket; 8]> {
        let partial = &self.partial;
        let mut choices = SmallVec::new();
        let mut kinds = SmallVec::<[Kind; 8]>::new();
        let mut fewest_nops = u32::MAX;
        for (ticket, node) in partial.ready() {
            let wait = partial.clock.wait(node);
            let kind = Kind::of(&graph.nodes[node], wait);
            let is_wanted = if kind.needs_nops {
                // Waiting is a choice only for a node of higher priority than all that wait less.
                wait.nops < fewest_nops
            } else {
                kinds.iter().filter(|&&chosen| chosen == kind).count() < kind.tries()
            };
            if is_wanted && partial.allows(node) {
                if wait.stall == 0 {
                    fewest_nops = fewest_nops.min(wait.nops);
                }
                kinds.push(kind);
                choices.push(ticket);
            }
        }
        choices
    }

    fn advance(&mut self, graph: &Graph, ticket: Ticket) -> NodeId {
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

    /// Lower is better.
    fn score(&self, graph: &Graph, tallest: &Tallest) -> (u32, Reverse<u64>) {
        let so_far = self.partial.clock.cost;
        let nops = self.least_slots_left(graph, tallest) - self.fillers_left;
        let cycles = self.least_cycles_left(graph, tallest).max(self.real_left + nops);
        let bound =
            Cost { nops: so_far.nops + nops, cycles: self.critical_path.cycles.max(so_far.cycles + cycles) };
        (bound.weighted(), Reverse(self.average_priority))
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
