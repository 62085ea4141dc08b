//! What is worked out once for each instruction, not each time it issues.

use isa::alu::Meaning;
use isa::check::Timing;
use isa::{Flags, Gpu, Instr};

use crate::Latencies;

#[derive(Clone, Debug)]
pub(crate) struct Op {
    pub timing: Timing,
    pub meaning: Option<Meaning>,
    /// For how long it makes `(ss)` and `(sy)` stall.
    pub busy: [Option<u32>; 2],
    pub repetitions: u32,
}

impl Op {
    pub fn decode(instr: &Instr, gpu: &Gpu, latencies: &Latencies) -> Op {
        let timing = Timing::of(instr, gpu);
        let reads_registers = instr.reads_a1() || instr.srcs.iter().any(|src| src.reg().is_some());
        let short = if timing.awaited_by == Flags::SS {
            Some(latencies.short(instr))
        } else {
            (reads_registers && timing.released_by.contains(Flags::SS)).then_some(latencies.operand_fetch)
        };
        let long = timing.awaited_by.contains(Flags::SY).then(|| latencies.long(instr));
        Op { timing, meaning: Meaning::of(instr), busy: [short, long], repetitions: instr.repetitions() }
    }
}
