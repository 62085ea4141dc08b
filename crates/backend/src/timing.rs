//! When results land and sources are free: what the schedulers plan with and legalize enforces.

use std::ops::Range;

use isa::{Category, Flags, Gpu, Latencies, Opcode, Options, Reg};

use crate::ir::{Class, File, Function, Inst, Op, Place, Values};

/// A `kill` with more work than this after it is worth nops to come early, and a branch to the end. Work is counted in
/// instructions, and a sample or a load counts for more, since the wave would wait for it.
pub const LEAST_SKIPPED: usize = 12;
pub const WORK_OF_A_LOAD: usize = 8;

pub const BOTH_FLAGS: Flags = Flags::SS.union(Flags::SY);

/// One of something for each of the two queues that the sync flags wait for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerFlag<T> {
    pub ss: T,
    pub sy: T,
}

impl<T> PerFlag<T> {
    pub fn map<U>(self, change: impl Fn(T) -> U) -> PerFlag<U> {
        PerFlag { ss: change(self.ss), sy: change(self.sy) }
    }
}

impl PerFlag<u32> {
    pub fn max(self, other: PerFlag<u32>) -> PerFlag<u32> {
        PerFlag { ss: self.ss.max(other.ss), sy: self.sy.max(other.sy) }
    }
}

/// The part of the core that runs an instruction, as far as timing goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Reads at issue; its result needs delay slots.
    Alu,
    /// Its results are at once visible to itself, and to others after `(ss)`.
    Scalar,
    /// Reads late; `result` awaits what it writes, and any flag of `frees` what it reads.
    Queue { result: Flags, frees: Flags },
    /// Control flow, barriers, and what is not a real instruction.
    Control,
}

impl Unit {
    const SHORT: Unit = Unit::Queue { result: Flags::SS, frees: Flags::SS };
    const LONG: Unit = Unit::Queue { result: Flags::SY, frees: BOTH_FLAGS };

    pub fn of(inst: &Inst, values: &Values, gpu: &Gpu) -> Unit {
        use Opcode::*;
        let opcode = match inst.op {
            Op::Machine(opcode) => opcode,
            Op::Prefetch => return Unit::LONG,
            Op::Input(_) | Op::Demote | Op::Undef => return Unit::Control,
        };
        let is_shared = |value| values[value].class.file == File::Shared;
        match opcode.category() {
            Category::Flow | Category::Sync => Unit::Control,
            Category::Sfu => Unit::SHORT,
            Category::Texture => Unit::LONG,
            Category::Memory => match opcode {
                Ldc if inst.fields.has(Options::SCALAR) => {
                    Unit::Queue { result: BOTH_FLAGS, frees: Flags::SS }
                }
                ResInfo | ResInfoB | AtomicL => Unit::Queue { result: Flags::SS, frees: Flags::SS },
                Ldl | Ldlw | Ldlv | GetFiberId | Shfl | Stc | Stsc => Unit::SHORT,
                _ if opcode.is_store() => Unit::SHORT,
                _ => Unit::LONG,
            },
            // A write to `up0`.
            Category::Alu2 if inst.fields.has(Options::SCALAR) => Unit::SHORT,
            // The form of `mova1` for an early preamble.
            Category::Move if inst.srcs.first().is_some_and(|src| src.mods.contains(isa::Mods::REPEAT)) => {
                Unit::SHORT
            }
            _ if !inst.writes().any(is_shared) => Unit::Alu,
            _ if gpu.has_scalar_alu
                && opcode != MovMsk
                && inst.srcs.iter().filter_map(|src| src.place.value()).all(is_shared) =>
            {
                Unit::Scalar
            }
            _ => Unit::SHORT,
        }
    }
}

/// Whether issuing the instruction counts towards the delay slots of others.
pub fn fills_slot(opcode: Opcode, unit: Unit) -> bool {
    use Opcode::*;
    match opcode.category() {
        Category::Flow => !matches!(opcode, Jump | Br | Braa | Brao),
        _ => unit == Unit::Alu,
    }
}

/// Whether `(ss)` has to go on a `nop` before the instruction.
pub fn lacks_ss_bit(opcode: Opcode) -> bool {
    opcode.category() >= Category::Texture
}

/// The slots between an ALU write of `written` and its reading, as `read`, by an operand of `reader`.
pub fn delay(gpu: &Gpu, written: Class, read: Class, reader: Opcode, operand: usize) -> u32 {
    if matches!(reader, Opcode::End | Opcode::ChMask) {
        return 0;
    }
    if written.is_special() || !reader.is_alu() {
        return gpu.non_alu_delay;
    }
    let slots = if written.half == read.half { gpu.alu_delay } else { gpu.non_alu_delay };
    if reader.is_mad() && operand == 2 { slots - gpu.mad_src3_late } else { slots }
}

/// An estimate of the cycles for which an instruction makes `(ss)` and `(sy)` stall. It steers scheduling only.
pub fn latency(inst: &Inst, unit: Unit, latencies: &Latencies) -> PerFlag<u32> {
    let components = || inst.writes().count() as u32;
    match (unit, inst.opcode()) {
        (Unit::Alu | Unit::Control, _) => PerFlag::default(),
        // A prefetch has no operands to fetch.
        (_, None) => PerFlag { ss: 0, sy: latencies.sy(Opcode::Sam, components()) },
        (Unit::Queue { result, .. }, Some(opcode)) if result.contains(Flags::SY) => {
            PerFlag { ss: latencies.operand_fetch, sy: latencies.sy(opcode, components()) }
        }
        (_, Some(opcode)) if opcode.is_store() => PerFlag { ss: latencies.operand_fetch, sy: 0 },
        (_, Some(opcode)) => PerFlag { ss: latencies.ss(opcode), sy: 0 },
    }
}

/// Numbers the 16-bit cells of all register files, so that operands overlap exactly when cells do.
pub mod cell {
    use super::*;

    const FIBER: u16 = 2 * Reg::FIBER_COUNT;
    const SPLIT_HALVES: u16 = FIBER;
    const FIRST_SHARED: u16 = SPLIT_HALVES + Reg::FIBER_COUNT;
    const FIRST_SPECIAL: u16 = FIRST_SHARED + 2 * Reg::SHARED_COUNT;
    /// Stands for the whole const file.
    pub const CONSTS: u16 = FIRST_SPECIAL + Reg::NONE.0 - Reg::A0.0;
    pub const COUNT: u16 = CONSTS + 1;
    /// What can be written for the whole wave: the shared registers, and through `mova.u` and `up0` the special ones.
    pub const OF_WAVE: Range<u16> = FIRST_SHARED..CONSTS;

    pub fn of_regs(gpu: &Gpu, class: Class, regs: Range<u16>) -> Range<u16> {
        let (first_cell, first_reg) = match class.file {
            File::Fiber if class.half && !gpu.merged_regs => (SPLIT_HALVES, 0),
            File::Fiber => (0, 0),
            File::Shared => (FIRST_SHARED, Reg::FIRST_SHARED.0),
            _ => (FIRST_SPECIAL, Reg::A0.0),
        };
        let width = if class.half || class.is_special() { 1 } else { 2 };
        let cell = |reg: u16| first_cell + (reg - first_reg) * width;
        cell(regs.start)..cell(regs.end)
    }

    pub fn of_place(gpu: &Gpu, func: &Function, place: Place) -> Option<(Class, Range<u16>)> {
        func.regs_of(place).map(|(class, regs)| (class, of_regs(gpu, class, regs)))
    }
}
