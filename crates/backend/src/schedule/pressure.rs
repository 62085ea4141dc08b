//! How many registers a block needs, and an order of its instructions that needs few.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::graph::{Graph, NodeId};
use crate::ir::{Block, BlockId, Function, Liveness, Value};

/// The stay of one result in its register, from its write to its last read.
#[derive(Clone)]
pub struct Life {
    /// In half registers, like all pressures.
    pub size: u32,
    pub readers: SmallVec<[u32; 4]>,
    pub outlives_block: bool,
}

pub struct Pressure {
    pub lives: Vec<Life>,
    read: Vec<u32>,
    reads: Vec<Range<u32>>,
    /// What each node adds.
    pub written: Vec<u32>,
    pub at_start: u32,
}

impl Pressure {
    /// `current` is scratch space, all `None` before and after.
    pub fn of(
        func: &Function,
        id: BlockId,
        liveness: &Liveness,
        current: &mut SecondaryMap<Value, Option<u32>>,
    ) -> Pressure {
        let block = &func.blocks[id];
        let at_start = liveness.live_in[id].iter().map(|&value| func.values[value].pressure()).sum();
        let mut pressure = Pressure {
            lives: Vec::new(),
            read: Vec::new(),
            reads: Vec::new(),
            written: Vec::new(),
            at_start,
        };
        let mut writers = Vec::new();
        let mut begin = |lives: &mut Vec<Life>, value: Value, writer: Option<NodeId>| {
            lives.push(Life {
                size: func.values[value].pressure(),
                readers: SmallVec::new(),
                outlives_block: false,
            });
            writers.push((value, writer));
            lives.len() as u32 - 1
        };
        for (node, inst) in block.insts.iter().enumerate() {
            let first = pressure.read.len() as u32;
            for value in inst.reads() {
                let life = *current[value].get_or_insert_with(|| begin(&mut pressure.lives, value, None));
                let readers = &mut pressure.lives[life as usize].readers;
                if readers.last() != Some(&(node as u32)) {
                    readers.push(node as u32);
                    pressure.read.push(life);
                }
            }
            pressure.reads.push(first..pressure.read.len() as u32);
            inst.writes()
                .for_each(|value| current[value] = Some(begin(&mut pressure.lives, value, Some(node))));
        }
        for life in liveness.live_out[id].iter().filter_map(|&value| current[value]) {
            pressure.lives[life as usize].outlives_block = true;
        }
        pressure.written = vec![0; block.insts.len()];
        for (life, (value, writer)) in pressure.lives.iter().zip(writers) {
            current[value] = None;
            if let Some(writer) = writer.filter(|_| life.outlives_block || !life.readers.is_empty()) {
                pressure.written[writer] += life.size;
            }
        }
        pressure
    }

    /// The lives that a node reads.
    pub fn read_by(&self, node: NodeId) -> impl Iterator<Item = usize> + '_ {
        let range = &self.reads[node];
        self.read[range.start as usize..range.end as usize].iter().map(|&life| life as usize)
    }

    /// For each life, the reads still to come; one more if it never ends here.
    pub fn unread(&self) -> Vec<u32> {
        self.lives.iter().map(|life| life.readers.len() as u32 + u32::from(life.outlives_block)).collect()
    }

    /// By how much issuing a node now would change the pressure.
    pub fn growth(&self, node: NodeId, unread: &[u32]) -> i32 {
        let freed: u32 =
            self.read_by(node).filter(|&life| unread[life] == 1).map(|life| self.lives[life].size).sum();
        self.written[node] as i32 - freed as i32
    }

    /// The pressure after each instruction of an order.
    pub fn profile(&self, order: &[NodeId]) -> Vec<u32> {
        let mut unread = self.unread();
        let after = order.iter().scan(self.at_start, |pressure, &node| {
            *pressure = pressure.saturating_add_signed(self.growth(node, &unread));
            self.read_by(node).for_each(|life| unread[life] -= 1);
            Some(*pressure)
        });
        after.collect()
    }

    pub fn peak(&self, order: &[NodeId]) -> u32 {
        self.profile(order).into_iter().fold(self.at_start, u32::max)
    }
}

/// Which instructions an order works towards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goals {
    /// Each in turn, but for those that need no register to wait in.
    AsWritten,
    /// Only the block's effects and results, finishing each before starting the next.
    Results,
}

/// Computes each goal depth first, and issues whatever costs no register as soon as it can.
pub fn lean_order(block: &Block, graph: &Graph, pressure: &Pressure, goals: Goals) -> Vec<NodeId> {
    let count = graph.nodes.len();
    let waiting = (0..count).map(|node| graph.preds(node).len() as u32).collect();
    let mut walk = Walk {
        graph,
        pressure,
        waiting,
        unread: pressure.unread(),
        done: vec![false; count],
        order: Vec::with_capacity(count),
        free: BinaryHeap::new(),
    };
    let launched = block.launch_count();
    (0..launched).for_each(|node| walk.issue(node));
    let is_goal = |&node: &NodeId| {
        let inst = &block.insts[node];
        let can_wait =
            inst.reads().next().is_none() || inst.opcode().is_some_and(|opcode| opcode.reads_varying());
        graph.succs(node).is_empty() || goals == Goals::AsWritten && !can_wait
    };
    let mut stack = Vec::new();
    for goal in (launched..graph.exit()).filter(is_goal).chain([graph.exit()]) {
        stack.push(goal);
        while let Some(&node) = stack.last() {
            walk.issue_free_nodes();
            if walk.done[node] {
                stack.pop();
            } else if walk.waiting[node] == 0 {
                walk.issue(node);
            } else {
                // Leaves are done last, so that their results wait the shortest time.
                let first = stack.len();
                stack.extend(
                    graph.preds(node).iter().map(|edge| edge.from as usize).filter(|&pred| !walk.done[pred]),
                );
                stack[first..].sort_by_key(|&pred| (walk.waiting[pred] > 0, Reverse(pred)));
            }
        }
    }
    walk.order
}

struct Walk<'a> {
    graph: &'a Graph,
    pressure: &'a Pressure,
    waiting: Vec<u32>,
    unread: Vec<u32>,
    done: Vec<bool>,
    order: Vec<NodeId>,
    /// Nodes that may have become free of cost.
    free: BinaryHeap<Reverse<NodeId>>,
}

impl Walk<'_> {
    fn issue(&mut self, node: NodeId) {
        self.done[node] = true;
        self.order.push(node);
        for edge in self.graph.succs(node) {
            self.waiting[edge.to as usize] -= 1;
            if self.waiting[edge.to as usize] == 0 {
                self.free.push(Reverse(edge.to as usize));
            }
        }
        for life in self.pressure.read_by(node) {
            self.unread[life] -= 1;
            if self.unread[life] == 1 {
                let readers = self.pressure.lives[life].readers.iter().map(|&reader| reader as usize);
                self.free.extend(readers.filter(|&reader| !self.done[reader]).map(Reverse));
            }
        }
    }

    fn issue_free_nodes(&mut self) {
        while let Some(Reverse(node)) = self.free.pop() {
            let is_ready = !self.done[node] && self.waiting[node] == 0 && node != self.graph.exit();
            if is_ready && self.pressure.growth(node, &self.unread) <= 0 {
                self.issue(node);
            }
        }
    }
}

/// Keeps a schedule under a budget as it departs from a lean order.
///
/// It holds the pressure that would follow each instruction if the rest were issued in that order.
/// An instruction may jump the queue only if this stays within the budget, so the schedule can
/// always be finished.
pub struct Headroom<'a> {
    pressure: &'a Pressure,
    position: &'a [usize],
    profile: Vec<u32>,
    unread: Vec<u32>,
    done: Vec<bool>,
    /// Each life's readers by position, less some that have been issued.
    last_readers: Vec<SmallVec<[u32; 4]>>,
    /// No entry of the profile is above this.
    ceiling: u32,
    pub current: u32,
    budget: u32,
}

impl<'a> Headroom<'a> {
    pub fn new(pressure: &'a Pressure, order: &[NodeId], position: &'a [usize], budget: u32) -> Self {
        let profile = pressure.profile(order);
        let mut last_readers: Vec<_> = pressure.lives.iter().map(|life| life.readers.clone()).collect();
        last_readers
            .iter_mut()
            .for_each(|readers| readers.sort_unstable_by_key(|&reader| position[reader as usize]));
        let ceiling = profile.iter().copied().fold(pressure.at_start, u32::max);
        let (unread, done) = (pressure.unread(), vec![false; order.len()]);
        Headroom {
            pressure,
            position,
            profile,
            unread,
            done,
            last_readers,
            ceiling,
            current: pressure.at_start,
            budget,
        }
    }

    pub fn growth(&self, node: NodeId) -> i32 {
        self.pressure.growth(node, &self.unread)
    }

    /// `front` is the position of the first instruction that has not been issued.
    pub fn allows(&self, node: NodeId, front: usize) -> bool {
        let Ok(growth @ 1..) = u32::try_from(self.growth(node)) else { return true };
        let passed = &self.profile[front..self.position[node]];
        passed.is_empty()
            || self.ceiling + growth <= self.budget
            || passed.iter().copied().fold(self.current, u32::max) + growth <= self.budget
    }

    pub fn issue(&mut self, node: NodeId, front: usize) {
        self.current = self.current.saturating_add_signed(self.growth(node));
        self.done[node] = true;
        let position = self.position[node];
        self.profile[front..position]
            .iter_mut()
            .for_each(|pressure| *pressure += self.pressure.written[node]);
        for life in self.pressure.read_by(node) {
            self.unread[life] -= 1;
            let readers = &mut self.last_readers[life];
            while readers.last().is_some_and(|&reader| self.done[reader as usize]) {
                readers.pop();
            }
            let last = readers.last().map_or(front, |&reader| self.position[reader as usize]);
            let Life { size, outlives_block, .. } = self.pressure.lives[life];
            if !outlives_block && last < position {
                self.profile[last..position].iter_mut().for_each(|pressure| *pressure -= size);
            }
        }
        self.ceiling =
            self.profile[front..position].iter().copied().fold(self.ceiling.max(self.current), u32::max);
    }
}
