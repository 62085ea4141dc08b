//! Functions: a pool of instructions, blocks that put them in order, and a tree of control flow.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};

use super::{Def, FloatControls, FuncId, Inst, InstKind, Jump, Ledger, Origin, Origins, Value};
use crate::ops::named_enum;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "b");

/// Phis come first, and a jump can only be last.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<Value>,
}

/// A list of nodes starts and ends with a block, and has exactly one block between any two other nodes.
#[derive(Clone, Debug)]
pub enum Node {
    Block(BlockId),
    If(If),
    Loop(Loop),
}

named_enum! {
    /// What the source asked to be done with an `if` or a loop.
    Hint {
        Flatten "flatten", DontFlatten "don't flatten", DivergentAlwaysTaken "divergent always taken",
        Unroll "unroll", DontUnroll "don't unroll",
    }
}

#[derive(Clone, Debug)]
pub struct If {
    /// A 1-bit scalar.
    pub condition: Value,
    pub then_body: Vec<Node>,
    pub else_body: Vec<Node>,
    pub hint: Option<Hint>,
    pub origin: Origin,
}

/// Repeats its body until a `break`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub body: Vec<Node>,
    pub hint: Option<Hint>,
    /// Whether a wave's invocations can leave or restart it at different times; set by the divergence analysis.
    pub divergent: bool,
    pub origin: Origin,
}

impl Node {
    pub fn as_block(&self) -> Option<BlockId> {
        if let Self::Block(block) = self { Some(*block) } else { None }
    }

    /// The lists directly within it.
    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Node>> {
        let lists = match self {
            Self::Block(_) => [None, None],
            Self::If(branch) => [Some(&mut branch.then_body), Some(&mut branch.else_body)],
            Self::Loop(repeat) => [Some(&mut repeat.body), None],
        };
        lists.into_iter().flatten()
    }

    /// The block that a list starts with.
    pub fn first_block(list: &[Node]) -> BlockId {
        list.first().and_then(Self::as_block).expect("a list of nodes starts with a block")
    }

    /// The block that a list ends with.
    pub fn last_block(list: &[Node]) -> BlockId {
        list.last().and_then(Self::as_block).expect("a list of nodes ends with a block")
    }
}

/// Visits every node in program order, each before those inside it.
pub fn visit_nodes<'a>(list: &'a [Node], visit: &mut impl FnMut(&'a Node)) {
    for node in list {
        visit(node);
        match node {
            Node::Block(_) => {}
            Node::If(branch) => {
                visit_nodes(&branch.then_body, visit);
                visit_nodes(&branch.else_body, visit);
            }
            Node::Loop(repeat) => visit_nodes(&repeat.body, visit),
        }
    }
}

pub fn visit_nodes_mut(list: &mut [Node], visit: &mut impl FnMut(&mut Node)) {
    for node in list {
        visit(node);
        for inner in node.lists_mut() {
            visit_nodes_mut(inner, visit);
        }
    }
}

/// Only what `body` reaches counts: removed instructions and blocks stay in the pools.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Arc<str>,
    pub params: Vec<Def>,
    /// What a source language calls the first so many.
    pub param_names: Vec<Arc<str>>,
    pub insts: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub body: Vec<Node>,
    /// The function that runs once before all invocations of this one.
    pub preamble: Option<FuncId>,
    pub origins: Origins,
    pub ledger: Option<Box<Ledger>>,
    /// The shader's, here for the passes that see only the function.
    pub float_controls: FloatControls,
}

impl Function {
    /// A function of one empty block.
    pub fn new(name: &str) -> Self {
        let mut blocks = PrimaryMap::new();
        let body = vec![Node::Block(blocks.push(Block::default()))];
        Self {
            name: name.into(),
            params: Vec::new(),
            param_names: Vec::new(),
            insts: PrimaryMap::new(),
            blocks,
            body,
            preamble: None,
            origins: Origins::default(),
            ledger: None,
            float_controls: FloatControls::default(),
        }
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default())
    }

    /// The blocks in program order.
    pub fn block_order(&self) -> Vec<BlockId> {
        let mut order = Vec::with_capacity(self.blocks.len());
        visit_nodes(&self.body, &mut |node| order.extend(node.as_block()));
        order
    }

    /// The instructions in program order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + '_ {
        self.block_order().into_iter().flat_map(|block| self[block].insts.iter().copied())
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> + '_ {
        self[block].insts.iter().copied().take_while(|&value| self[value].is_phi())
    }

    /// The jump that ends a block.
    pub fn jump(&self, block: BlockId) -> Option<Jump> {
        if let InstKind::Jump(jump) = self[*self[block].insts.last()?].kind { Some(jump) } else { None }
    }

    /// Sends every use of a value, conditions included, through `map`.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        let Self { insts, blocks, body, .. } = self;
        visit_nodes_mut(body, &mut |node| match node {
            Node::Block(block) => {
                for &value in &blocks[*block].insts {
                    insts[value].for_each_src_mut(|src| *src = map(*src));
                }
            }
            Node::If(branch) => branch.condition = map(branch.condition),
            Node::Loop(_) => {}
        });
    }

    /// Drops removed instructions from the pool and renumbers the rest in program order.
    pub fn compact(&mut self) {
        let mut old = std::mem::take(&mut self.insts);
        let mut renamed = vec![Value::from_u32(0); old.len()];
        let order = self.block_order();
        self.insts.reserve(order.iter().map(|&block| self[block].insts.len()).sum());
        for block in order {
            for value in &mut self.blocks[block].insts {
                let inst = &mut old[*value];
                let kind = std::mem::replace(&mut inst.kind, InstKind::Undef);
                let new = self.insts.push(Inst { kind, ..*inst });
                renamed[value.as_u32() as usize] = new;
                *value = new;
            }
        }
        self.map_uses(|value| renamed[value.as_u32() as usize]);
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block]
    }
}

impl IndexMut<BlockId> for Function {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block]
    }
}
