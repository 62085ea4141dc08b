//! The best order of a small block, by depth-first branch and bound.
//!
//! Two beginnings that have issued the same instructions, and leave the same waits, end alike; so only the cheaper goes
//! on. Needs: a [`Problem`], and the cost of a known order. Ensures: a bounded number of steps, and a lower bound that
//! holds for every order, whatever registers it takes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Order;
use super::candidate::{Candidate, Tallest, zobrist_key};
use super::graph::{Graph, NodeId};
use super::partial::Problem;

const LONGEST_BLOCK: usize = 40;
/// The beginnings that are looked at before the search gives up.
const MOST_STEPS: u32 = 1500;

pub struct Outcome {
    /// An order that is cheaper than the known one.
    pub better: Option<Order>,
    /// No order costs less.
    pub bound: u64,
}

struct Search<'a> {
    graph: &'a Graph,
    tallest: Tallest,
    path: Vec<NodeId>,
    better: Option<Order>,
    best_cost: u64,
    /// The lowest bound of what was left unexplored, for lack of steps or of registers.
    open_bound: u64,
    /// The least that each state has been reached for.
    seen: FxHashMap<u64, u64>,
    steps_left: u32,
}

pub fn schedule(problem: &Problem, known_cost: u64) -> Outcome {
    let graph = problem.graph;
    let mut search = Search {
        graph,
        tallest: Tallest::of(graph),
        path: Vec::new(),
        better: None,
        best_cost: known_cost,
        open_bound: u64::MAX,
        seen: FxHashMap::default(),
        steps_left: if graph.nodes.len() <= LONGEST_BLOCK { MOST_STEPS } else { 0 },
    };
    let root = Candidate::new(problem);
    let bound = root.score(graph, &search.tallest).0;
    search.extend(&root, bound);
    Outcome { bound: search.best_cost.min(search.open_bound), better: search.better }
}

impl Search<'_> {
    fn extend(&mut self, candidate: &Candidate, bound: u64) {
        let cost = candidate.partial.clock.cost;
        if bound >= self.best_cost || !self.is_cheapest_so_far(candidate) {
            return;
        }
        if self.path.len() == self.graph.nodes.len() {
            self.best_cost = self.graph.prices.of(cost);
            self.better = Some(Order { nodes: self.path.clone(), cost, steps: Vec::new() });
            return;
        }
        if self.steps_left == 0 {
            self.open_bound = self.open_bound.min(bound);
            return;
        }
        let mut children = SmallVec::<[_; 4]>::new();
        for (ticket, node) in candidate.partial.ready() {
            self.steps_left = self.steps_left.saturating_sub(1);
            let mut child = candidate.clone();
            child.advance(self.graph, ticket);
            let score = child.score(self.graph, &self.tallest);
            if candidate.partial.allows(node) {
                children.push((score, node, child));
            } else {
                self.open_bound = self.open_bound.min(score.0.max(bound));
            }
        }
        children.sort_by_key(|&(score, ..)| score);
        for ((own_bound, _), node, child) in children {
            self.path.push(node);
            self.extend(&child, own_bound.max(bound));
            self.path.pop();
        }
    }

    fn is_cheapest_so_far(&mut self, candidate: &Candidate) -> bool {
        let clock = &candidate.partial.clock;
        let waiting = (0..self.graph.nodes.len()).filter(|&node| !candidate.partial.is_issued(node));
        let queues = clock.drained.map(|drained| drained.saturating_sub(clock.cost.cycles));
        let waits =
            waiting.map(|node| clock.wait(node)).flat_map(|wait| [wait.nops, wait.flags.bits().into()]);
        let mix = |state: u64, part: u32| {
            (state ^ zobrist_key(part as usize)).rotate_left(7).wrapping_mul(zobrist_key(0) | 1)
        };
        let state = waits.chain([queues.ss, queues.sy]).fold(candidate.fingerprint, mix);
        let cost = self.graph.prices.of(clock.cost);
        let least = self.seen.entry(state).or_insert(u64::MAX);
        let is_cheapest = cost < *least;
        *least = cost.min(*least);
        is_cheapest
    }
}
