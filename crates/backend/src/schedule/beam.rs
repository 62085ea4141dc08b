//! Beam search: several partial schedules advance together, and at each step those go on whose finished cost has the
//! lowest bound. It is branch and bound cut to a fixed width.
//!
//! Needs: a [`Problem`]. Ensures: a valid order within its register limit, found in a number of steps that depends
//! only on the block and the width.

use isa::Flags;
use smallvec::SmallVec;

use super::Order;
use super::candidate::{Candidate, Tallest};
use super::clock::Wait;
use super::graph::{Graph, Node, NodeId};
use super::partial::{Partial, Problem, Ticket};

/// Candidates share their beginnings, so each step points to the one before it.
#[derive(Clone, Copy)]
struct Step {
    before: Option<usize>,
    node: NodeId,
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
            let choices = choices(&parent.partial, graph);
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
    let best = beam.iter().min_by_key(|candidate| graph.prices.of(candidate.partial.clock.cost))?;
    let steps = std::iter::successors(best.step, |&step| trail[step].before);
    let mut nodes: Vec<NodeId> = steps.map(|step| trail[step].node).collect();
    nodes.reverse();
    Some(Order { nodes, cost: best.partial.clock.cost, steps: Vec::new() })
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

/// The ready nodes that are worth trying next.
fn choices(partial: &Partial, graph: &Graph) -> SmallVec<[Ticket; 8]> {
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
