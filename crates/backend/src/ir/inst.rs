//! One instruction and its operands.

use bitflags::bitflags;
use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use isa::{Category, Fields, Flags, Mods, Opcode, Type};
use launch::Slot;
use smallvec::SmallVec;

use super::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Machine(Opcode),
    /// Defines what the hardware leaves in registers at the launch.
    Input(Slot),
    /// Defines the result of a sample that the hardware starts before the launch.
    /// Its `offset` field is the varying location of the coordinates.
    Prefetch,
    /// A `kill` whose fibers must stay on as helpers.
    Demote,
    /// Starts the life of a register without giving it a value.
    Undef,
}

/// Where a scalar is read from or written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Value(Value),
    /// One register of an array; `relative` adds `a0.x` to the offset.
    Element {
        array: Value,
        offset: i16,
        relative: bool,
    },
    Const(u16),
    RelativeConst(i16),
    Imm(u32),
    /// A source whose value does not matter, or a destination that is not written.
    Nowhere,
}

impl Place {
    /// The value or array that it names.
    pub fn value(self) -> Option<Value> {
        match self {
            Place::Value(value) | Place::Element { array: value, .. } => Some(value),
            _ => None,
        }
    }

    /// The value that it names as a whole.
    pub fn scalar(self) -> Option<Value> {
        match self {
            Place::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_relative(self) -> bool {
        matches!(self, Place::RelativeConst(_) | Place::Element { relative: true, .. })
    }

    pub fn is_const(self) -> bool {
        matches!(self, Place::Const(_) | Place::RelativeConst(_))
    }

    pub fn rename(&mut self, new_name: &mut impl FnMut(Value) -> Value) {
        if let Place::Value(value) | Place::Element { array: value, .. } = self {
            *value = new_name(*value);
        }
    }
}

/// One scalar that an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Src {
    pub place: Place,
    pub half: bool,
    pub mods: Mods,
    /// It continues the vector that the source before it is part of.
    pub joined: bool,
}

impl Src {
    pub const fn new(place: Place, half: bool) -> Src {
        Src { place, half, mods: Mods::empty(), joined: false }
    }

    pub const fn value(value: Value, half: bool) -> Src {
        Src::new(Place::Value(value), half)
    }

    pub const fn imm(bits: u32, half: bool) -> Src {
        Src::new(Place::Imm(if half { bits & 0xffff } else { bits }), half)
    }

    pub const fn word(bits: u32) -> Src {
        Src::imm(bits, false)
    }

    pub const fn with(self, mods: Mods) -> Src {
        Src { mods: self.mods.union(mods), ..self }
    }

    pub fn negated(self) -> Src {
        Src { mods: self.mods ^ Mods::NEG, ..self }
    }

    /// The same place, outside any vector and without modifiers.
    pub const fn plain(self) -> Src {
        Src::new(self.place, self.half)
    }

    pub fn as_imm(self) -> Option<u32> {
        match self.place {
            Place::Imm(bits) if self.mods.is_empty() => Some(bits),
            _ => None,
        }
    }
}

bitflags! {
    /// State outside the registers, whose accesses must keep their order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Memory: u8 {
        /// SSBOs, images and global memory, which may all be the same bytes.
        const BUFFERS = 1 << 0;
        /// Workgroup memory, and what geometry stages pass through it.
        const WORKGROUP = 1 << 1;
        const PRIVATE = 1 << 2;
        /// Which fibers are alive.
        const FIBERS = 1 << 3;
        /// What is copied to the const file, which the rest of the preamble may read.
        const CONSTS = 1 << 4;
        /// What the preamble computes for the main program.
        const RESULTS = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effect {
    pub reads: Memory,
    pub writes: Memory,
}

impl Effect {
    pub const NONE: Effect = Effect::reads(Memory::empty());
    /// Such stores never overlap, so they need no order among themselves.
    pub const STORE_CONST: Effect = Effect::reads(Memory::RESULTS);
    /// Nothing with an effect may cross it.
    pub const BARRIER: Effect = Effect { reads: Memory::empty(), writes: Memory::all() };

    pub const fn reads(reads: Memory) -> Effect {
        Effect { reads, writes: Memory::empty() }
    }

    /// A store has no effect in a killed fiber, so it also depends on which are alive.
    pub const fn writes(writes: Memory) -> Effect {
        Effect { reads: Memory::FIBERS, writes }
    }
}

/// What an instruction was made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Its instruction in the final NIR.
    pub nir: Option<nir::Value>,
    /// Its line in the ir3 view, from 1.
    pub ir3_line: Option<std::num::NonZeroU32>,
}

/// Names an instruction of the last SSA form, wherever later passes move or repeat it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Serial(u32);
entity_impl!(Serial, "#");

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub fields: Fields,
    pub flags: Flags,
    /// The components of its one destination.
    pub dsts: SmallVec<[Place; 2]>,
    pub srcs: SmallVec<[Src; 3]>,
    /// The `a0.x` or `a1.x` that it reads.
    pub address: Option<Value>,
    pub effect: Effect,
    pub origin: Origin,
    /// Only the validator sets and reads it. A clone keeps it, since it computes the same.
    pub serial: PackedOption<Serial>,
}

impl Inst {
    pub fn new(op: Op, fields: Fields, origin: Origin) -> Inst {
        Inst {
            op,
            fields,
            flags: Flags::empty(),
            dsts: SmallVec::new(),
            srcs: SmallVec::new(),
            address: None,
            effect: Effect::NONE,
            origin,
            serial: None.into(),
        }
    }

    pub fn machine(opcode: Opcode, fields: Fields, origin: Origin) -> Inst {
        Inst::new(Op::Machine(opcode), fields, origin)
    }

    pub fn copy(dst: Place, src: Src, origin: Origin) -> Inst {
        let ty = if src.half { Type::U16 } else { Type::U32 };
        Inst::machine(Opcode::Mov, Fields::convert(ty, ty), origin).writing(dst).reading(src.plain())
    }

    pub fn undef(value: Value, origin: Origin) -> Inst {
        Inst::new(Op::Undef, Fields::default(), origin).writing(Place::Value(value))
    }

    pub fn writing(mut self, dst: Place) -> Inst {
        self.dsts.push(dst);
        self
    }

    pub fn reading(mut self, src: Src) -> Inst {
        self.srcs.push(Src { joined: false, ..src });
        self
    }

    /// Adds one operand that is these scalars in consecutive registers.
    pub fn reading_vector(mut self, srcs: &[Src]) -> Inst {
        self.srcs.extend(srcs.iter().enumerate().map(|(index, &src)| Src { joined: index > 0, ..src }));
        self
    }

    pub fn with_effect(self, effect: Effect) -> Inst {
        Inst { effect, ..self }
    }

    pub fn opcode(&self) -> Option<Opcode> {
        match self.op {
            Op::Machine(opcode) => Some(opcode),
            Op::Demote => Some(Opcode::Kill),
            _ => None,
        }
    }

    pub fn is(&self, opcode: Opcode) -> bool {
        self.op == Op::Machine(opcode)
    }

    pub fn category(&self) -> Option<Category> {
        self.opcode().map(Opcode::category)
    }

    /// Whether it is done before the first real instruction.
    pub fn is_launch(&self) -> bool {
        matches!(self.op, Op::Input(_) | Op::Prefetch)
    }

    /// The source of a move that converts nothing.
    pub fn copied(&self) -> Option<Src> {
        (self.is(Opcode::Mov) && self.fields.ty == self.fields.src_ty).then(|| self.srcs[0])
    }

    /// Its result, if that is one whole value.
    pub fn result(&self) -> Option<Value> {
        match self.dsts[..] {
            [Place::Value(value)] => Some(value),
            _ => None,
        }
    }

    /// Whether it must stay even if nothing reads its results.
    pub fn has_side_effect(&self) -> bool {
        !self.effect.writes.is_empty()
            || self.effect == Effect::STORE_CONST
            || self.category() == Some(Category::Flow)
            || self.dsts.iter().any(|dst| matches!(dst, Place::Element { .. }))
    }

    /// Whether its last operand must be in the registers of its destination.
    pub fn is_tied(&self) -> bool {
        self.is(Opcode::AtomicB) || self.is(Opcode::BrcstActive)
    }

    /// Whether it is issued several times, so that its result must spare its sources.
    pub fn rereads_sources(&self) -> bool {
        matches!(self.opcode(), Some(Opcode::DsxPp | Opcode::DsyPp | Opcode::Samgp0))
    }

    /// The sources, a vector at a time.
    pub fn operands(&self) -> impl Iterator<Item = &[Src]> {
        self.srcs.chunk_by(|_, next| next.joined)
    }

    /// The values that must be live before it. Writing one element keeps the others, so that is a read.
    pub fn reads(&self) -> impl Iterator<Item = Value> + '_ {
        let updated = self.dsts.iter().filter_map(|dst| match dst {
            Place::Element { array, .. } => Some(*array),
            _ => None,
        });
        self.srcs.iter().filter_map(|src| src.place.value()).chain(self.address).chain(updated)
    }

    pub fn writes(&self) -> impl Iterator<Item = Value> + '_ {
        self.dsts.iter().filter_map(|dst| dst.value())
    }

    pub fn rename(&mut self, new_name: &mut impl FnMut(Value) -> Value) {
        self.dsts.iter_mut().for_each(|dst| dst.rename(new_name));
        self.rename_reads(new_name);
    }

    pub fn rename_reads(&mut self, new_name: &mut impl FnMut(Value) -> Value) {
        self.srcs.iter_mut().for_each(|src| src.place.rename(new_name));
        self.address = self.address.map(new_name);
    }
}
