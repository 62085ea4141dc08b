//! The control-flow graph that a function's tree implies, with dominance.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{BlockId, Function, Jump, Node};

#[derive(Clone, Default)]
struct Links {
    predecessors: SmallVec<[BlockId; 4]>,
    successors: SmallVec<[BlockId; 2]>,
    position: u32,
    loop_depth: u32,
    dominator: Option<BlockId>,
    /// The range of the block's subtree in a numbering of the dominator tree; empty if it is unreachable.
    subtree: std::ops::Range<u32>,
}

/// A snapshot, which a change to the control flow makes stale.
#[derive(Clone)]
pub struct Cfg {
    /// The blocks in program order, where each comes after its dominators.
    pub order: Vec<BlockId>,
    links: SecondaryMap<BlockId, Links>,
}

/// Where the jumps of the innermost loop go.
#[derive(Clone, Copy)]
struct LoopTargets {
    header: BlockId,
    exit: BlockId,
    depth: u32,
}

impl Cfg {
    pub fn new(func: &Function) -> Self {
        let mut cfg = Self { order: Vec::with_capacity(func.blocks.len()), links: SecondaryMap::new() };
        cfg.links.resize(func.blocks.len());
        cfg.link(func, &func.body, None, None);
        cfg.find_dominators();
        cfg
    }

    /// In program order.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.links[block].predecessors
    }

    /// Before an `if`, the then block and the else block. Empty where the function ends.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.links[block].successors
    }

    /// The block's index in [`Self::order`].
    pub fn position(&self, block: BlockId) -> usize {
        self.links[block].position as usize
    }

    pub fn loop_depth(&self, block: BlockId) -> u32 {
        self.links[block].loop_depth
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.links[block].dominator.is_some() || self.position(block) == 0
    }

    /// Whether every path to `block` passes through `dominator`, which a block does for itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        !self.is_reachable(block) || self.links[dominator].subtree.contains(&self.links[block].subtree.start)
    }

    fn link(&mut self, func: &Function, list: &[Node], after: Option<BlockId>, targets: Option<LoopTargets>) {
        let depth = targets.map_or(0, |targets| targets.depth);
        for (i, node) in list.iter().enumerate() {
            let rest = &list[i + 1..];
            match node {
                Node::Block(block) => {
                    self.links[*block].position = self.order.len() as u32;
                    self.links[*block].loop_depth = depth;
                    self.order.push(*block);
                    for successor in
                        successors(func.jump(*block), rest.first(), after, targets).into_iter().flatten()
                    {
                        self.links[*block].successors.push(successor);
                        self.links[successor].predecessors.push(*block);
                    }
                }
                Node::If(branch) => {
                    let join = Some(Node::first_block(rest));
                    self.link(func, &branch.then_body, join, targets);
                    self.link(func, &branch.else_body, join, targets);
                }
                Node::Loop(repeat) => {
                    let header = Node::first_block(&repeat.body);
                    let inner = LoopTargets { header, exit: Node::first_block(rest), depth: depth + 1 };
                    self.link(func, &repeat.body, Some(header), Some(inner));
                }
            }
        }
    }

    /// Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm" (2001). Structured control flow is
    /// reducible, so one pass over the forward edges is enough. A preorder numbering of the tree then answers
    /// [`Self::dominates`] in constant time.
    fn find_dominators(&mut self) {
        for i in 1..self.order.len() {
            let block = self.order[i];
            // Latest first, so that the walks up the tree never retrace each other.
            let forward = self.predecessors(block).iter().rev().copied();
            let forward = forward.filter(|&from| self.position(from) < i && self.is_reachable(from));
            self.links[block].dominator = forward.reduce(|a, b| self.common_dominator(a, b));
        }
        let mut sizes = SecondaryMap::<BlockId, u32>::with_default(1);
        for &block in self.order.iter().rev() {
            if let Some(parent) = self.links[block].dominator {
                sizes[parent] += sizes[block];
            }
        }
        let mut next_free = SecondaryMap::<BlockId, u32>::new();
        for (i, &block) in self.order.iter().enumerate() {
            let start = match self.links[block].dominator {
                Some(parent) => {
                    next_free[parent] += sizes[block];
                    next_free[parent] - sizes[block]
                }
                None if i == 0 => 0,
                None => continue,
            };
            self.links[block].subtree = start..start + sizes[block];
            next_free[block] = start + 1;
        }
    }

    /// The last block that dominates both, which must be reachable.
    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self.position(a) > self.position(b) { &mut a } else { &mut b };
            *later = self.links[*later].dominator.unwrap_or(self.order[0]);
        }
        a
    }
}

fn successors(
    jump: Option<Jump>,
    next: Option<&Node>,
    after: Option<BlockId>,
    targets: Option<LoopTargets>,
) -> [Option<BlockId>; 2] {
    match (jump, next) {
        (Some(Jump::Break), _) => [targets.map(|targets| targets.exit), None],
        (Some(Jump::Continue), _) => [targets.map(|targets| targets.header), None],
        (Some(Jump::Return | Jump::Halt), _) => [None, None],
        (None, Some(Node::If(branch))) => {
            [&branch.then_body, &branch.else_body].map(|arm| Some(Node::first_block(arm)))
        }
        (None, Some(Node::Loop(repeat))) => [Some(Node::first_block(&repeat.body)), None],
        (None, Some(Node::Block(block))) => [Some(*block), None],
        (None, None) => [after, None],
    }
}
