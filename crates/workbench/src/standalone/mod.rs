//! Machine code without its NIR: a listing, bare assembly, words in hex, or a file for Mesa's computerator.

mod computerator;
mod directives;
mod samples;

use isa::{Gpu, Opcode, Program};
use launch::{Slot, Stage};

use crate::check::read_listing;
use crate::run::{Executable, Subject};
use crate::{ErrorKind, Note, Options, Result, RunOptions, Runner};
use directives::Directives;

/// A text is judged by its first lines, so that a fault further down is reported by the assembler.
const LINES_JUDGED: usize = 8;

/// Whether a text is machine code with no NIR. [`Runner::new`] runs such a text as it is.
pub fn is_code(text: &str, options: &Options) -> bool {
    let Ok(gpu) = options.gpu() else { return false };
    let is_telling = |line: &str| {
        line.starts_with("Native code for")
            || isa::parse_words(line).is_ok_and(|words| !words.is_empty())
            || isa::assemble(line, gpu).is_ok()
    };
    let is_statement = |line: &&str| !(line.is_empty() || line.starts_with(';') || line.starts_with("//"));
    text.lines().map(str::trim).filter(is_statement).take(LINES_JUDGED).any(is_telling)
        && nir::paste::split(text).is_err()
}

/// An empty shader stands in for the NIR, and tells the stage and the size of a workgroup.
pub(crate) fn runner(source: &str, options: &Options, run: &RunOptions) -> Result<Runner> {
    let (gpu, kind) =
        (options.gpu()?, if run.listing.is_some() { ErrorKind::Listing } else { ErrorKind::Source });
    let text = run.listing.as_deref().unwrap_or(source);
    let text = match isa::parse_words(text) {
        Ok(words) => isa::disassemble(&Vec::from_iter(words.iter().map(|word| word.0)), gpu).text,
        Err(_) => text.to_owned(),
    };
    let (program, directives) = (read_listing(&text, gpu, kind)?.program, Directives::read(&text, kind)?);
    let (stage, [x, y, z]) =
        (stage_of(&program), directives.local_size.unwrap_or(likely_size(&program, gpu)));
    let stand_in =
        format!("shader: {}\nworkgroup_size: {x}, {y}, {z}\nimpl main {{\nblock b0:\n}}\n", stage.nir_name());

    let mut subject = Subject::new(&stand_in, &Options { shader: None, ..options.clone() }, run)?;
    let assumption =
        format!("the workgroup is taken to have {x} invocations; `@localsize X, Y, Z` sets that");
    let is_assumed = directives.local_size.is_none() && x > 1;
    subject.loaded.notes = Vec::from_iter(is_assumed.then_some(Note { line: 0, message: assumption }));
    if run.inputs.is_none() {
        samples::add(&mut subject.inputs, &program, stage, &directives.buffers);
    }
    let mut executable = Executable::of_listing(&text, &subject.loaded.shader, options)?;
    directives.set_up(&mut executable.interface, &subject.inputs);
    executable.fault_kind = kind;
    Ok(Runner { has_nir: false, ..Runner::of(subject, executable, run)? })
}

fn stage_of(program: &Program) -> Stage {
    let draws = !program.outputs.is_empty() || program.code.iter().any(|instr| instr.opcode == Opcode::BaryF);
    program.stage.unwrap_or(if draws { Stage::Fragment } else { Stage::Compute })
}

/// A whole wave for code that tells its invocations apart, and otherwise one.
fn likely_size(program: &Program, gpu: &Gpu) -> [u32; 3] {
    let reads_id = program.inputs.iter().any(|input| input.slot == Slot::SV_LOCAL_INVOCATION_ID);
    [if reads_id { gpu.wave_size } else { 1 }, 1, 1]
}
