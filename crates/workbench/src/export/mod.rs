//! Files for Mesa 26.1's own tools, which run code on a real GPU.

mod computerator;
mod edits;
mod kept;
mod overriding;

use isa::{Gpu, Instr, MesaVersion, Opcode, Program, Reg, Stats};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorKind, Note, Result};
pub use computerator::export_computerator;
pub use overriding::export_override;

/// A file for one of Mesa's tools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Export {
    /// What to save it as. Mesa finds an override by this name alone.
    pub file_name: String,
    pub text: String,
    pub notes: Vec<Note>,
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Source, cause)
}

/// The code as Mesa's assembler takes it. `needed` has the footprint that it must get.
fn assembly(program: &Program, needed: &Stats, gpu: &Gpu) -> Result<String> {
    let code = program.unpadded_code();
    let words = isa::encode(code, gpu).map_err(refusal)?;
    let words: Vec<u64> =
        words.iter().zip(code).map(|(&word, instr)| MesaVersion::V26_1.word(word, instr)).collect();
    let printed = isa::disassemble(&words, gpu, MesaVersion::V26_1);
    let mut lines: Vec<String> = printed.text.lines().map(str::to_owned).collect();
    for ((instr, word), line) in code.iter().zip(words).zip(printed.lines) {
        if is_unreadable(instr) {
            let line = &mut lines[line as usize - 1];
            *line = format!("raw {word:#018x}\t; {line}");
        }
    }
    lines.extend(footprint_marks(code, needed, gpu));
    Ok(lines.join("\n") + "\n")
}

/// The assembler's grammar lacks these forms.
fn is_unreadable(instr: &Instr) -> bool {
    instr.opcode == Opcode::GetBuf && instr.reads_a1()
}

/// The assembler sets aside registers up to the highest that is named, which leaves out the rest of a vector, of a
/// `(rptN)` and of an array. So the last one is named after the end, where it never runs.
fn footprint_marks(code: &[Instr], needed: &Stats, gpu: &Gpu) -> impl Iterator<Item = String> {
    let named = |half: bool| {
        let counted = code.iter().filter(|instr| instr.opcode.is_alu());
        let operands =
            counted.flat_map(|instr| instr.dsts.iter().chain(&instr.srcs)).filter(move |it| it.half == half);
        operands
            .filter_map(|it| it.reg().filter(|&reg| Reg::is_per_fiber(reg)))
            .map(|reg| u32::from(reg.vec4()) + 1)
            .max()
    };
    let half_regs = if gpu.merged_regs { 0 } else { needed.half_regs };
    let files = [(named(false), needed.full_regs, "u32u32 ", "r"), (named(true), half_regs, "u16u16 ", "hr")];
    files.into_iter().filter(|&(named, needed, ..)| named.unwrap_or(0) < needed).map(
        |(_, needed, types, file)| {
            format!(
                "mov.{types}{file}{}.x, 0\t; never runs, but makes Mesa set aside the registers up to here",
                needed - 1
            )
        },
    )
}

fn listed(words: impl IntoIterator<Item = u32>) -> String {
    Vec::from_iter(words.into_iter().map(|word| format!("{word:#x}"))).join(", ")
}

/// Whether Mesa gives assembled code double waves. It decides that anew, from the code.
fn gets_double_waves(program: &Program, stats: &Stats, gpu: &Gpu) -> bool {
    let needs = isa::Needs { has_much_half_work: program.has_much_half_work(), ..isa::Needs::default() };
    stats.occupancy(launch::Stage::Fragment, gpu, &needs).double_threadsize
}

/// Fails if the waves of a workgroup could not all be resident, and so would hang at their barrier.
fn require_residency(
    program: &Program,
    stats: &Stats,
    fibers: u32,
    is_double: bool,
    gpu: &Gpu,
) -> Result<()> {
    let needs = isa::Needs { double_threadsize: Some(is_double), ..isa::Needs::default() };
    let room = stats.occupancy(launch::Stage::Compute, gpu, &needs).fibers(gpu);
    if fibers > room && program.code.iter().any(|instr| instr.opcode == Opcode::Bar) {
        return Err(refusal(format!(
            "Mesa would run this code in waves of {}, and then only {room} of the {fibers} invocations reach the barrier",
            gpu.wave_fibers(is_double)
        )));
    }
    Ok(())
}
