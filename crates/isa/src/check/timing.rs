//! When an instruction reads its sources, and when its result may be used.
//!
//! The static check and the emulator both go by these rules. The compiler keeps its own, so that
//! they can catch its mistakes.

use std::fmt;

use crate::{Category, Flags, Gpu, Instr, Mods, Opcode, Options, Reg};

/// A register as the program names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    pub reg: Reg,
    pub half: bool,
}

impl Name {
    pub const A0: Name = Name { reg: Reg::A0, half: true };
    pub const A1: Name = Name { reg: Reg::A1, half: true };
    pub const P0: Name = Name { reg: Reg::P0, half: false };

    pub const fn full(reg: Reg) -> Name {
        Name { reg, half: false }
    }

    /// The register `count` components further on.
    pub const fn offset(self, count: u16) -> Name {
        Name { reg: Reg(self.reg.0.saturating_add(count)), half: self.half }
    }

    /// `self + i` for each bit `i` of the mask.
    pub fn masked(self, mask: u32) -> impl Iterator<Item = Name> {
        (0..32).filter(move |i| mask >> i & 1 == 1).map(move |i| self.offset(i))
    }

    /// Where it is stored; `None` for `r63.x` and for numbers that name nothing.
    #[inline]
    pub fn cell(self, gpu: &Gpu) -> Option<Cell> {
        let Name { reg: reg @ Reg(number), half } = self;
        let half_of = |first: u16| Cell { row: first + (number - first) / 2, halves: 1 << (number % 2) };
        if reg.is_address() || reg.is_predicate() || !half && (reg.is_per_fiber() || reg.is_shared()) {
            Some(Cell { row: number, halves: Cell::WHOLE })
        } else if reg.is_per_fiber() {
            Some(if gpu.merged_regs {
                half_of(0)
            } else {
                Cell { row: Cell::SPLIT_FILE + number, halves: 1 }
            })
        } else {
            reg.is_shared().then(|| half_of(Reg::FIRST_SHARED.0))
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_special = self.reg.is_address() || self.reg.is_predicate();
        write!(f, "{}{}", if self.half && !is_special { "h" } else { "" }, self.reg)
    }
}

/// A 32-bit row of the register file, or half of one. Names that overlap have cells that overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub row: u16,
    /// Bit 0 stands for the low 16 bits, bit 1 for the high.
    pub halves: u8,
}

impl Cell {
    pub const WHOLE: u8 = 3;
    const SPLIT_FILE: u16 = 256;
    /// All rows are below this.
    pub const ROWS: usize = (Cell::SPLIT_FILE + Reg::FIBER_COUNT) as usize;

    #[inline]
    pub fn overlaps(self, other: Cell) -> bool {
        self.row == other.row && self.halves & other.halves != 0
    }

    /// Whether the whole wave has one copy.
    #[inline]
    pub fn is_shared(self) -> bool {
        Reg(self.row).is_shared()
    }
}

/// The timing rules of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// The result is there after all of these flags. With none, it is there after the delay slots.
    pub awaited_by: Flags,
    /// The source registers may be overwritten after any of these flags. With none, at once.
    pub released_by: Flags,
    /// It runs on the scalar ALU, which waits for its own results without a flag.
    pub scalar: bool,
    /// Its repetitions count as delay slots. Those of a `(nopN)` always do.
    pub fills_slots: bool,
    /// The slots needed after an ALU producer: at the width written, and across widths.
    delay: [u8; 2],
    /// How many fewer the third source needs.
    third_source_late: u8,
}

impl Timing {
    pub fn of(instr: &Instr, gpu: &Gpu) -> Timing {
        use Opcode::*;
        let opcode = instr.opcode;
        let scalar = gpu.has_scalar_alu && opcode.is_alu() && instr.is_scalar_alu();
        let (awaited_by, released_by) = flags(instr);
        let delay = match opcode {
            End | ChMask => [0, 0],
            _ if opcode.is_alu() => [gpu.alu_delay, gpu.non_alu_delay],
            _ => [gpu.non_alu_delay; 2],
        };
        let is_late =
            opcode.is_mad() || gpu.reads_every_third_source_late && opcode.category() == Category::Alu3;
        let is_plain_flow = opcode.category() == Category::Flow && !matches!(opcode, Jump | Br | Braa | Brao);
        Timing {
            awaited_by,
            released_by,
            scalar,
            fills_slots: is_plain_flow || opcode.is_alu() && !scalar,
            delay: delay.map(|slots| slots as u8),
            third_source_late: if is_late { gpu.mad_src3_late as u8 } else { 0 },
        }
    }

    /// The slots that must lie between an ALU's write of `written` and this instruction's read of `read`.
    #[inline]
    pub fn delay(&self, source: usize, read: Name, written: Name) -> u32 {
        let [same_width, across_widths] = self.delay;
        if read.reg.is_address() || read.reg.is_predicate() {
            return across_widths.into();
        }
        let slots = if read.half == written.half { same_width } else { across_widths };
        (slots - if source == 2 { self.third_source_late } else { 0 }).into()
    }
}

/// The flags that await the result, and those that free the sources.
fn flags(instr: &Instr) -> (Flags, Flags) {
    use Opcode::*;
    const SS: Flags = Flags::SS;
    const SY: Flags = Flags::SY;
    const EITHER: Flags = SS.union(SY);
    match instr.opcode {
        GetFiberId | GetSpId | GetWId | Shfl | Ldl | Ldlw | Ldlv | Stc | Stsc => (SS, SS),
        ResInfo | ResInfoB | ResBase | AtomicL => (SS, EITHER),
        Ldc if instr.fields.has(Options::SCALAR) => (EITHER, SS),
        opcode if opcode.is_store() => (Flags::empty(), SS),
        opcode => match opcode.category() {
            Category::Sfu => (SS, SS),
            Category::Texture | Category::Memory => (SY, EITHER),
            _ if opcode.is_alu() && writes_for_the_wave(instr) => (SS, SS),
            _ => (Flags::empty(), Flags::empty()),
        },
    }
}

/// A write to a shared register, to `up0`, or by `mova.u`.
fn writes_for_the_wave(instr: &Instr) -> bool {
    instr.dsts.first().is_some_and(|dst| {
        let is_uniform_address =
            dst.reg().is_some_and(Reg::is_address) && instr.srcs.iter().any(|src| src.has(Mods::REPEAT));
        dst.is_shared() || dst.has(Mods::UNIFORM) || is_uniform_address
    })
}
