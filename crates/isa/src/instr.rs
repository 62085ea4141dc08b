//! One machine instruction, with its registers chosen.

use bitflags::bitflags;
use smallvec::SmallVec;

use crate::{Category, Fields, Gpu, Mods, Opcode, Operand, Options, Reg};

bitflags! {
    /// The flags that are spelt in parentheses.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// Waits for texture and memory results.
        const SY = 1 << 0;
        /// Waits for SFU, workgroup-memory and shared results, and for late source reads.
        const SS = 1 << 1;
        /// Parked fibers may rejoin here.
        const JP = 1 << 2;
        const SAT = 1 << 3;
        /// The last use of the value in `a0.x`.
        const UL = 1 << 4;
        /// The last varying read; on an integer add, halves the sum.
        const EI = 1 << 5;
        /// Stops the helper fibers.
        const EQ = 1 << 6;
        /// No cat6 instruction follows.
        const EOLM = 1 << 7;
        /// No cat5 or cat6 instruction follows.
        const EOGM = 1 << 8;
        /// Presumably, no `stsc` follows.
        const EOSTSC = 1 << 9;
    }
}

impl Flags {
    /// Each flag with its text, in the order that they are printed.
    pub const SPELLINGS: [(Flags, &'static str); 10] = [
        (Flags::SY, "(sy)"),
        (Flags::SS, "(ss)"),
        (Flags::EQ, "(eq)"),
        (Flags::JP, "(jp)"),
        (Flags::EOLM, "(eolm)"),
        (Flags::EOGM, "(eogm)"),
        (Flags::EOSTSC, "(eostsc)"),
        (Flags::SAT, "(sat)"),
        (Flags::UL, "(ul)"),
        (Flags::EI, "(ei)"),
    ];

    /// The texts of the flags that are set.
    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        Flags::SPELLINGS.into_iter().filter(move |(flag, _)| self.contains(*flag)).map(|(_, text)| text)
    }
}

/// An instruction. Its opcode's row gives the order of the operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instr {
    pub opcode: Opcode,
    pub flags: Flags,
    /// `(rptN)`: how many more times it issues.
    pub repeat: u8,
    /// `(nopN)`: idle slots after it. Also on `bary.f` and `flat.b`, where Mesa 25.0 spells it as `(r)`.
    pub nop: u8,
    pub dsts: SmallVec<[Operand; 1]>,
    pub srcs: SmallVec<[Operand; 4]>,
    pub fields: Fields,
}

impl Instr {
    /// An instruction with no operands, flags or fields.
    pub fn bare(opcode: Opcode) -> Instr {
        Instr::new(opcode, Fields::default(), [], [])
    }

    pub fn new(
        opcode: Opcode,
        fields: Fields,
        dsts: impl IntoIterator<Item = Operand>,
        srcs: impl IntoIterator<Item = Operand>,
    ) -> Instr {
        let (dsts, srcs) = (dsts.into_iter().collect(), srcs.into_iter().collect());
        Instr { opcode, flags: Flags::empty(), repeat: 0, nop: 0, dsts, srcs, fields }
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// The issue slots that it takes, without its `(nopN)`.
    pub fn repetitions(&self) -> u32 {
        match self.opcode {
            Opcode::Swz => 2,
            Opcode::Gat | Opcode::Sct => 4,
            _ => 1 + u32::from(self.repeat),
        }
    }

    /// The issue slots that it takes, with its `(nopN)`.
    pub fn slots(&self) -> u32 {
        self.repetitions() + u32::from(self.nop)
    }

    /// Where it may jump, given its own index.
    pub fn target(&self, index: usize) -> Option<usize> {
        self.opcode.has_target().then(|| index.checked_add_signed(self.fields.target as isize))?
    }

    /// Whether an operand is relative to `a0.x`.
    pub fn is_relative(&self) -> bool {
        self.dsts.iter().chain(&self.srcs).any(|operand| operand.is_relative())
    }

    /// Whether it reads `a1.x`, which is never among its sources.
    pub fn reads_a1(&self) -> bool {
        self.opcode == Opcode::LdcK || self.fields.has(Options::A1)
    }

    /// Whether it is a conversion that would cut an integer, but saturates it on this GPU.
    pub fn saturates_by_quirk(&self, gpu: &Gpu) -> bool {
        let (from, to) = (self.fields.src_ty, self.fields.ty);
        gpu.saturates_narrowing_to_shared
            && self.opcode == Opcode::Mov
            && to.bits() < from.bits()
            && !from.is_float()
            && !to.is_float()
            && self.dsts.iter().any(|dst| dst.is_shared())
            && self.srcs.iter().any(|src| src.reg().is_some_and(Reg::is_per_fiber))
    }

    /// Whether it has the form that the scalar ALU runs, on a GPU that has one: the result is shared, and
    /// no source differs between fibers.
    pub fn is_scalar_alu(&self) -> bool {
        let uniform = |src: &Operand| src.is_shared() || src.is_const() || src.is_imm();
        let runs_there = self.opcode.is_alu() || self.opcode.category() == Category::Sfu;
        runs_there
            && !matches!(self.opcode, Opcode::MovMsk | Opcode::MovS)
            && self.dsts.first().is_some_and(|dst| dst.is_shared() || dst.has(Mods::UNIFORM))
            && self.srcs.iter().all(uniform)
    }
}
