//! An order of a block's instructions that needs few registers.
//!
//! Finding the least is NP-hard on a graph, so this is a heuristic after Sethi and Ullman: each result is computed depth
//! first, and whatever frees as many registers as it takes goes at once. It ignores delays.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Graph, NodeId};
use super::pressure::{Pressure, Readers};
use crate::ir::Block;
use crate::units::HalfRegs;

pub struct MinPressure {
    pub order: Vec<NodeId>,
    pub peak: HalfRegs,
}

/// Which instructions an order works towards.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goals {
    /// Each in turn, but for those that need no register to wait in.
    AsWritten,
    /// Only the block's effects and results, finishing each before starting the next.
    Results,
}

impl MinPressure {
    /// No effort goes into lowering the pressure below `plenty`.
    pub fn of(block: &Block, graph: &Graph, pressure: &Pressure, plenty: HalfRegs) -> MinPressure {
        let readers = Readers::in_order(pressure, 0..graph.nodes.len());
        let measured = |order: Vec<NodeId>| MinPressure { peak: pressure.peak(&order), order };
        let walk = |goals| measured(Walk::new(graph, pressure, &readers).towards(block, goals));
        let mut best = walk(Goals::AsWritten);
        if best.peak > plenty {
            for other in [walk(Goals::Results), measured((0..graph.nodes.len()).collect())] {
                if other.peak < best.peak {
                    best = other;
                }
            }
        }
        best
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    pressure: &'a Pressure,
    readers: &'a Readers,
    waiting: Vec<u32>,
    unread: Vec<u32>,
    done: Vec<bool>,
    order: Vec<NodeId>,
    /// Nodes that have become free of cost.
    free: BinaryHeap<Reverse<NodeId>>,
}

impl<'a> Walk<'a> {
    fn new(graph: &'a Graph, pressure: &'a Pressure, readers: &'a Readers) -> Self {
        let count = graph.nodes.len();
        Walk {
            graph,
            pressure,
            readers,
            waiting: (0..count).map(|node| graph.preds(node).len() as u32).collect(),
            unread: pressure.unread(),
            done: vec![false; count],
            order: Vec::with_capacity(count),
            free: BinaryHeap::new(),
        }
    }

    /// Computes each goal depth first, and issues whatever costs no register as soon as it can.
    fn towards(mut self, block: &Block, goals: Goals) -> Vec<NodeId> {
        let graph = self.graph;
        (0..graph.launched).for_each(|node| self.issue(node));
        let is_goal = |&node: &NodeId| {
            let inst = &block.insts[node];
            let can_wait = || {
                inst.reads().next().is_none() || inst.opcode().is_some_and(|opcode| opcode.reads_varying())
            };
            graph.succs(node).is_empty() || goals == Goals::AsWritten && !can_wait()
        };
        let mut stack = Vec::new();
        for goal in (graph.launched..graph.exit()).filter(is_goal).chain([graph.exit()]) {
            stack.push(goal);
            while let Some(&node) = stack.last() {
                self.issue_free_nodes();
                if self.done[node] {
                    stack.pop();
                } else if self.waiting[node] == 0 {
                    self.issue(node);
                } else {
                    // Leaves are done last, so that their results wait the shortest time.
                    let first = stack.len();
                    let preds = graph.preds(node).iter().map(|edge| edge.from as usize);
                    stack.extend(preds.filter(|&pred| !self.done[pred]));
                    stack[first..].sort_unstable_by_key(|&pred| (self.waiting[pred] > 0, Reverse(pred)));
                }
            }
        }
        self.order
    }

    fn issue(&mut self, node: NodeId) {
        self.done[node] = true;
        self.order.push(node);
        for interval in self.pressure.read_by(node) {
            self.unread[interval] -= 1;
            if self.unread[interval] == 1 {
                self.readers.of(interval).for_each(|reader| self.offer(reader));
            }
        }
        for succ in self.graph.succs(node).iter().map(|edge| edge.to as usize) {
            self.waiting[succ] -= 1;
            self.offer(succ);
        }
    }

    fn offer(&mut self, node: NodeId) {
        let is_ready = self.waiting[node] == 0 && !self.done[node] && node != self.graph.exit();
        if is_ready && self.pressure.growth(node, &self.unread) <= HalfRegs(0) {
            self.free.push(Reverse(node));
        }
    }

    fn issue_free_nodes(&mut self) {
        while let Some(Reverse(node)) = self.free.pop() {
            if !self.done[node] {
                self.issue(node);
            }
        }
    }
}
