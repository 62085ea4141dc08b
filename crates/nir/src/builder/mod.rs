//! Building instructions and control flow, at a cursor or during a sweep over a function.

mod arithmetic;
mod control;
mod deref;
mod registers;
mod rewrite;
mod vector;

use std::ops::{Deref, DerefMut};

use smallvec::{SmallVec, smallvec};

pub(crate) use registers::Registers;
pub use rewrite::Rewrite;

use crate::ir::*;
use crate::number;
use crate::ops::{AluOp, Intrinsic, IntrinsicOp, Tex};

/// Where [`Function::build`] inserts.
#[derive(Clone, Copy, Debug)]
pub enum Cursor {
    Start,
    End,
    /// After the block's phis.
    BlockStart(BlockId),
    /// Before the block's jump.
    BlockEnd(BlockId),
    Before(Value),
    After(Value),
}

/// Appends instructions and control flow at one place in a function.
///
/// It dereferences to the function, so `b[value]` and `b.constant(value)` work. Each ALU operation has a
/// method of its own name. When control flow splits a block, the last piece keeps the block's id, so
/// phis further on stay right.
pub struct Builder<'f> {
    func: &'f mut Function,
    /// Given to every new instruction.
    pub origin: Origin,
    stamp: Stamp,
    /// Given to every new ALU instruction.
    pub flags: AluFlags,
    /// The instructions of the block being filled.
    open: Vec<Value>,
    /// The finished nodes before that block, in the innermost list.
    nodes: Vec<Node>,
    frames: Vec<control::Frame>,
    /// The blocks that end the arms of the `if` closed last.
    last_arms: Option<[BlockId; 2]>,
}

impl Deref for Builder<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.func
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.func
    }
}

impl Function {
    /// Runs `build` with a builder at `cursor`. Finding the place takes a search: to change many
    /// instructions, use [`Function::rewrite`].
    pub fn build<T>(&mut self, cursor: Cursor, build: impl FnOnce(&mut Builder) -> T) -> T {
        let (block, position) = self.locate(cursor);
        let tail = self[block].insts.split_off(position);
        let head = std::mem::take(&mut self[block].insts);
        let neighbour = tail.first().or(head.last());
        let origin = neighbour.map(|&value| self[value].origin).unwrap_or_default();
        let mut builder = Builder { open: head, origin, ..Builder::new(self) };
        let result = build(&mut builder);
        let Builder { mut open, mut nodes, frames, .. } = builder;
        debug_assert!(frames.is_empty(), "an if or a loop was left open");
        open.extend(tail);
        self[block].insts = open;
        insert_before(&mut self.body, block, &mut nodes);
        result
    }

    /// Appends instructions to a block, before its jump. This needs no search, but cannot build control flow.
    pub fn extend_block<T>(&mut self, block: BlockId, build: impl FnOnce(&mut Builder) -> T) -> T {
        let jump = self.jump(block).and_then(|_| self[block].insts.pop());
        let open = std::mem::take(&mut self[block].insts);
        let origin = open.last().map(|&value| self[value].origin).unwrap_or_default();
        let mut builder = Builder { open, origin, ..Builder::new(self) };
        let result = build(&mut builder);
        debug_assert!(builder.nodes.is_empty(), "control flow needs `Function::build`");
        builder.open.extend(jump);
        self[block].insts = builder.open;
        result
    }

    fn locate(&self, cursor: Cursor) -> (BlockId, usize) {
        match cursor {
            Cursor::Start => (Node::first_block(&self.body), 0),
            Cursor::End => self.locate(Cursor::BlockEnd(Node::last_block(&self.body))),
            Cursor::BlockStart(block) => (block, self.phis(block).count()),
            Cursor::BlockEnd(block) => {
                (block, self[block].insts.len() - usize::from(self.jump(block).is_some()))
            }
            Cursor::Before(value) | Cursor::After(value) => {
                let find =
                    |block: BlockId| Some((block, self[block].insts.iter().position(|&v| v == value)?));
                let (block, at) =
                    self.block_order().into_iter().find_map(find).expect("the cursor is in a block");
                (block, (at + usize::from(matches!(cursor, Cursor::After(_)))).max(self.phis(block).count()))
            }
        }
    }
}

/// Moves `nodes` into the tree, just before `block`.
fn insert_before(list: &mut Vec<Node>, block: BlockId, nodes: &mut Vec<Node>) {
    for i in 0..list.len() {
        match &mut list[i] {
            _ if nodes.is_empty() => return,
            Node::Block(here) if *here == block => drop(list.splice(i..i, nodes.drain(..))),
            Node::Block(_) => {}
            Node::If(branch) => {
                insert_before(&mut branch.then_body, block, nodes);
                insert_before(&mut branch.else_body, block, nodes);
            }
            Node::Loop(repeat) => insert_before(&mut repeat.body, block, nodes),
        }
    }
}

impl<'f> Builder<'f> {
    fn new(func: &'f mut Function) -> Self {
        Self {
            func,
            origin: Origin::default(),
            stamp: Stamp::default(),
            flags: AluFlags::empty(),
            open: Vec::new(),
            nodes: Vec::new(),
            frames: Vec::new(),
            last_arms: None,
        }
    }

    #[inline]
    pub fn insert(&mut self, kind: InstKind, def: Def) -> Value {
        let value = self.func.insts.push(Inst { kind, def, origin: self.origin, stamp: self.stamp });
        self.open.push(value);
        value
    }

    /// Adds the origin of `value` to that of what is built from here on, which takes over its work.
    pub fn absorb(&mut self, value: Value) {
        self.origin = self.func.origins.union(self.origin, self.func.insts[value].origin);
    }

    /// Puts here an instruction that is in no block, such as one that a sweep has removed.
    pub fn place(&mut self, value: Value) {
        self.open.push(value);
    }

    pub fn undef(&mut self, def: Def) -> Value {
        self.insert(InstKind::Undef, def)
    }

    /// A constant vector. Each component is cut to `bit_size` bits.
    pub fn imm_vector(&mut self, raw: &[u64], bit_size: u8) -> Value {
        let constant = raw.iter().map(|raw| raw & number::mask(bit_size)).collect();
        self.insert(
            InstKind::Const(constant),
            Def { divergent: false, ..Def::new(raw.len() as u8, bit_size) },
        )
    }

    pub fn imm(&mut self, raw: u64, bit_size: u8) -> Value {
        let constant = smallvec![raw & number::mask(bit_size)];
        self.insert(InstKind::Const(constant), Def { divergent: false, ..Def::new(1, bit_size) })
    }

    pub fn imm_int(&mut self, value: i64, bit_size: u8) -> Value {
        self.imm(value as u64, bit_size)
    }

    pub fn imm_float(&mut self, value: f64, bit_size: u8) -> Value {
        self.imm(number::from_float(value, bit_size), bit_size)
    }

    pub fn imm_u32(&mut self, value: u32) -> Value {
        self.imm(value.into(), 32)
    }

    pub fn imm_f32(&mut self, value: f32) -> Value {
        self.imm_u32(value.to_bits())
    }

    pub fn imm_bool(&mut self, value: bool) -> Value {
        self.imm(value.into(), 1)
    }

    pub fn zero(&mut self, def: Def) -> Value {
        self.imm_vector(&[0; MAX_COMPONENTS][..def.components.into()], def.bit_size)
    }

    /// Any ALU operation. The result's shape follows from the operands.
    pub fn alu(&mut self, op: AluOp, operands: &[Operand]) -> Value {
        let info = op.info();
        debug_assert_eq!(operands.len(), info.inputs.len(), "sources of {}", info.name);
        let mut def =
            Def { components: info.output.components, bit_size: info.output.ty.bits, divergent: false };
        let mut srcs = SmallVec::new();
        for (operand, input) in operands.iter().zip(info.inputs) {
            let source = self[operand.src.value].def;
            let components = operand.components.unwrap_or(source.components);
            if info.output.components == 0 {
                def.components = def.components.max(components);
            }
            if def.bit_size == 0 && input.ty.bits == 0 {
                def.bit_size = source.bit_size;
            }
            def.divergent |= source.divergent;
            srcs.push(if components == 1 { operand.src.channel(0).into() } else { operand.src });
        }
        self.insert(InstKind::Alu(Alu { op, flags: self.flags, srcs }), def)
    }

    /// An intrinsic with a result.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, def: Def) -> Value {
        debug_assert_eq!(intrinsic.srcs.len(), intrinsic.op().info().sources.len(), "{:?}", intrinsic.op());
        self.insert(InstKind::Intrinsic(intrinsic), def)
    }

    /// An intrinsic with a result, whose indices are all zero.
    pub fn load(&mut self, op: IntrinsicOp, srcs: &[Value], def: Def) -> Value {
        self.intrinsic(Intrinsic::new(op, srcs), def)
    }

    /// An intrinsic without a result.
    pub fn effect(&mut self, intrinsic: Intrinsic) -> Value {
        self.intrinsic(intrinsic, Def::NONE)
    }

    pub fn tex(&mut self, tex: Tex, components: u8) -> Value {
        let def = Def::new(components, tex.dest_type.bits);
        self.insert(InstKind::Tex(Box::new(tex)), def)
    }

    fn operand_def(&self, operand: Operand) -> Def {
        let def = self[operand.src.value].def;
        Def { components: operand.components.unwrap_or(def.components), ..def }
    }
}
