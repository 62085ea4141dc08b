//! ir3 before registers are chosen: blocks of machine instructions on scalar values.
//!
//! A vector operand is a list of scalars that must end up side by side, so collecting and splitting
//! cost nothing here; the allocator adds a move only where two lists cannot both be honoured.
//! The form is SSA, arrays apart, until the coalescer gives the values of a phi one name. Its [`Phase`] says
//! what holds of it, and `validate` checks that.

mod inst;
mod intervals;
mod liveness;
mod print;
mod regions;
#[cfg(test)]
pub mod text;

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use isa::Reg;
use launch::Slot;
use smallvec::SmallVec;

use crate::units::HalfRegs;
pub use inst::{Effect, Inst, Memory, Op, Origin, Place, Serial, Src};
pub use intervals::Intervals;
pub use liveness::{LiveRange, Liveness, Point};
pub use print::Printed;

/// A virtual register, or an array of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// Blocks are numbered in the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "b");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// One copy for each fiber.
    Fiber,
    /// One copy for the wave.
    Shared,
    Predicate,
    A0,
    A1,
}

/// The kind of register that a value needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    pub file: File,
    pub half: bool,
}

impl Class {
    pub const FULL: Class = Class::fiber(false);
    pub const PREDICATE: Class = Class { file: File::Predicate, half: false };
    pub const A0: Class = Class { file: File::A0, half: true };
    pub const A1: Class = Class { file: File::A1, half: true };

    pub const fn fiber(half: bool) -> Class {
        Class { file: File::Fiber, half }
    }

    pub const fn shared(half: bool) -> Class {
        Class { file: File::Shared, half }
    }

    /// Predicates and address registers, which are too few to share the general allocator.
    pub fn is_special(self) -> bool {
        !matches!(self.file, File::Fiber | File::Shared)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ValueInfo {
    pub class: Class,
    /// The number of registers; above 1 only for an array.
    pub len: u16,
    /// Where it lives: set from the start if the hardware dictates it, else by allocation.
    pub reg: Option<Reg>,
}

impl ValueInfo {
    /// The room that it takes in the per-fiber file.
    pub fn pressure(self) -> HalfRegs {
        match self.class {
            Class { file: File::Fiber, half } => HalfRegs(i32::from(self.len) * if half { 1 } else { 2 }),
            _ => HalfRegs(0),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub dst: Value,
    /// One for each predecessor, in their order.
    pub srcs: SmallVec<[Src; 2]>,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    /// The last one is a branch, a jump or the end.
    pub insts: Vec<Inst>,
    pub preds: SmallVec<[BlockId; 2]>,
    /// A branch's target, then the block that follows when it is not taken.
    pub succs: SmallVec<[BlockId; 2]>,
    /// Whether the fibers of a wave may take different successors.
    pub divergent: bool,
    pub loop_depth: u32,
    pub in_preamble: bool,
}

impl Block {
    /// How many of its first instructions stand for what the hardware does before the launch.
    pub fn launch_count(&self) -> usize {
        self.insts.iter().take_while(|inst| inst.is_launch()).count()
    }

    /// A guess at how often it runs: four times for each loop around it, up to `most_loops` of them.
    pub fn frequency(&self, most_loops: u32) -> u32 {
        4_u32.pow(self.loop_depth.min(most_loops))
    }

    /// Adds an instruction just before the one that leaves the block.
    pub fn insert_last(&mut self, inst: Inst) {
        self.insts.insert(self.insts.len().saturating_sub(1), inst);
    }
}

pub type Values = PrimaryMap<Value, ValueInfo>;

/// Makes a value that is one register of the class.
pub fn new_value(values: &mut Values, class: Class) -> Value {
    values.push(ValueInfo { class, len: 1, reg: None })
}

/// How far a function has come. What a phase promises holds in the later ones too, but for SSA form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// SSA form. Any source may be a const or an immediate.
    #[default]
    Selected,
    /// SSA form. Every source is where its instruction can read it.
    Fitted,
    /// Predicates and addresses have their registers. The other values are still in SSA form.
    SpecialsAssigned,
    /// There are no phis, and a value may be written in several places.
    Coalesced,
    /// No two vectors want one value in different registers, and a tied source is its result's value.
    LinedUp,
    /// Each block is in an order that hides delays.
    Scheduled,
    /// Every value has its register, and every vector consecutive ones.
    Allocated,
    /// The machine code has been written.
    Legalized,
}

impl Phase {
    pub fn is_ssa(self) -> bool {
        self <= Phase::Fitted
    }
}

/// No edge leads from a block with two successors to one with phis.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub phase: Phase,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub values: Values,
    /// What each operand of the final instruction is.
    pub outputs: Vec<Slot>,
    /// Where each of those has to be; empty if that is our choice.
    pub output_registers: Vec<Reg>,
    /// The first location of each varying that selection met.
    pub varyings: Vec<(u32, Slot)>,
    /// Bytes of private memory in use.
    pub private_bytes: u32,
    /// Terminated fibers leave at once, since they must take no part in its votes, scans or the like.
    pub ends_terminated_fibers: bool,
}

impl Function {
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    pub fn insts_mut(&mut self) -> impl Iterator<Item = &mut Inst> {
        self.blocks.values_mut().flat_map(|block| &mut block.insts)
    }

    pub fn has_barrier(&self) -> bool {
        self.insts().any(|inst| inst.is(isa::Opcode::Bar))
    }

    /// How often each value is read.
    pub fn use_counts(&self) -> cranelift_entity::SecondaryMap<Value, u32> {
        let mut counts = cranelift_entity::SecondaryMap::with_capacity(self.values.len());
        for block in self.blocks.values() {
            let phi_srcs = block.phis.iter().flat_map(|phi| &phi.srcs);
            phi_srcs.filter_map(|src| src.place.value()).for_each(|value| counts[value] += 1);
            block.insts.iter().flat_map(Inst::reads).for_each(|value| counts[value] += 1);
        }
        counts
    }

    /// Replaces every mention of a value.
    pub fn rename(&mut self, mut new_name: impl FnMut(Value) -> Value) {
        for block in self.blocks.values_mut() {
            for phi in &mut block.phis {
                phi.dst = new_name(phi.dst);
                phi.srcs.iter_mut().for_each(|src| src.place.rename(&mut new_name));
            }
            block.insts.iter_mut().for_each(|inst| inst.rename(&mut new_name));
        }
    }

    /// The register numbers that an allocated place may touch; a relative one, its whole array.
    pub fn regs_of(&self, place: Place) -> Option<(Class, Range<u16>)> {
        let info = self.values[place.value()?];
        let first = info.reg?.0;
        Some(match place {
            Place::Element { offset, relative: false, .. } => {
                let reg = first.wrapping_add_signed(offset);
                (info.class, reg..reg + 1)
            }
            _ => (info.class, first..first + info.len),
        })
    }
}
