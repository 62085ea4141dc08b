//! What is worked out once for each instruction, not each time it issues.

use isa::check::{Name, Timing};
use isa::{Category, Flags, Gpu, Instr, Latencies, Mods, Opcode, Reg, Value};

use crate::alu::Meaning;

#[derive(Clone, Debug)]
pub(crate) struct Op {
    pub category: Category,
    pub timing: Timing,
    pub meaning: Option<Meaning>,
    /// For each source of a meaning: how to get it, and whether it advances with each repetition.
    pub fetches: [(Fetch, bool); 3],
    /// For how long it makes `(ss)` and `(sy)` stall.
    pub busy: [Option<u32>; 2],
    pub repetitions: u32,
    pub straight: Option<Straight>,
    pub direct: Option<Direct>,
}

/// A nop, or arithmetic into full registers or predicates of each fiber, that of the SFU included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Direct {
    pub first_row: Option<u16>,
    pub waits_for: Flags,
    pub nops: u8,
}

impl Direct {
    fn of(instr: &Instr, gpu: &Gpu, straight: Option<Straight>, has_meaning: bool) -> Option<Direct> {
        let is_sfu = instr.opcode.category() == Category::Sfu && !instr.has(Flags::EQ);
        let first = match straight {
            Some(Straight::Nop) => None,
            Some(Straight::Alu(first)) => Some(first),
            None => Some(plain_destination(instr).filter(|_| is_sfu)?),
        };
        let first_row = match first {
            Some(first) => Some(Name::full(first).cell(gpu).filter(|_| has_meaning)?.row),
            None => None,
        };
        Some(Direct { first_row, waits_for: instr.flags & (Flags::SS | Flags::SY), nops: instr.nop })
    }
}

/// The first of the full registers, or the predicate, that each fiber writes.
fn plain_destination(instr: &Instr) -> Option<Reg> {
    let [dst] = instr.dsts[..] else { return None };
    let fits =
        |reg: &Reg| reg.offset(instr.repeat.into()).is_per_fiber() || reg.is_predicate() && instr.repeat == 0;
    dst.reg().filter(|reg| !dst.half && dst.mods.is_empty() && fits(reg))
}

/// An instruction that neither starts queued work nor changes which fibers run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Straight {
    Nop,
    /// Arithmetic into full registers or predicates of each fiber, from this one on.
    Alu(Reg),
}

impl Straight {
    fn of(instr: &Instr, timing: &Timing) -> Option<Straight> {
        let is_arithmetic = instr.opcode == Opcode::Mov
            || matches!(instr.opcode.category(), Category::Alu2 | Category::Alu3)
                && !instr.opcode.reads_varying();
        let is_plain = !instr.has(Flags::EQ)
            && timing.fills_slots
            && (timing.awaited_by | timing.released_by).is_empty();
        match instr.opcode {
            Opcode::Nop if is_plain => Some(Straight::Nop),
            _ => plain_destination(instr).filter(|_| is_plain && is_arithmetic).map(Straight::Alu),
        }
    }
}

/// The quick ways to an ALU source.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fetch {
    Nothing,
    /// A full register, which holds its value if these slots have passed since it was written as a full and as a half one.
    Register {
        row: u16,
        delays: [u32; 2],
    },
    /// With its modifiers applied.
    Immediate(u32),
    Const {
        word: u16,
        half: bool,
    },
    Other,
}

impl Fetch {
    fn of(instr: &Instr, number: usize, meaning: &Meaning, timing: &Timing) -> Fetch {
        let src = instr.srcs[number];
        match src.value {
            Value::Reg(reg) if !src.half && reg.offset(instr.repeat.into()).is_per_fiber() => {
                let delays =
                    [false, true].map(|half| timing.delay(number, Name::full(reg), Name { reg, half }));
                Fetch::Register { row: reg.0, delays }
            }
            Value::Imm(bits) => {
                let mut word = [bits];
                meaning.prepare(number, &mut word);
                Fetch::Immediate(word[0])
            }
            Value::Const(word) => Fetch::Const { word, half: src.half },
            _ => Fetch::Other,
        }
    }
}

impl Op {
    pub fn decode(instr: &Instr, gpu: &Gpu, latencies: &Latencies) -> Op {
        let timing = Timing::of(instr, gpu);
        let reads_registers = instr.reads_a1() || instr.srcs.iter().any(|src| src.reg().is_some());
        let short = if timing.awaited_by == Flags::SS {
            Some(latencies.ss(instr.opcode))
        } else {
            (reads_registers && timing.released_by.contains(Flags::SS)).then_some(latencies.operand_fetch)
        };
        let long = timing
            .awaited_by
            .contains(Flags::SY)
            .then(|| latencies.sy(instr.opcode, instr.dst_mask().count_ones()));
        let meaning = Meaning::of(instr, gpu);
        let fetches = [0, 1, 2].map(|number| match instr.srcs.get(number).zip(meaning.as_ref()) {
            Some((src, meaning)) => (Fetch::of(instr, number, meaning, &timing), src.has(Mods::REPEAT)),
            None => (Fetch::Nothing, false),
        });
        let straight = Straight::of(instr, &timing);
        Op {
            category: instr.opcode.category(),
            straight,
            direct: Direct::of(instr, gpu, straight, meaning.is_some()),
            timing,
            meaning,
            fetches,
            busy: [short, long],
            repetitions: instr.repetitions(),
        }
    }
}
