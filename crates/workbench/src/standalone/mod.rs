//! Machine code without its NIR: a listing, bare assembly, words in hex, or a file for Mesa's computerator.

mod directives;
mod samples;

use isa::{Gpu, Opcode, Program};
use launch::{Driver, Slot, Stage};

use crate::recognise::Code;
use crate::run::Executable;
use crate::{ErrorKind, Note, Options, Result, RunOptions, Runner};
use directives::Directives;
pub(crate) use samples::{is_texture_access, resource};

/// `kind` says which argument the code is.
pub(crate) fn runner(code: &Code, kind: ErrorKind, options: &Options, run: &RunOptions) -> Result<Runner> {
    let gpu = options.gpu()?;
    let (listing, text) = code.listing(gpu, kind)?;
    let directives = Directives::read(&text, kind)?;
    let program = listing.program.clone();

    // All that is known of the shader is its stage and the size of a workgroup.
    let mut shader = nir::Shader::new(stage_of(&program));
    shader.info.workgroup_size = directives.local_size.unwrap_or(likely_size(&program, gpu));
    let invocations = shader.info.workgroup_invocations();
    let message =
        format!("the workgroup is taken to have {invocations} invocations; `@localsize X, Y, Z` sets that");
    let notes = Vec::from_iter(
        (directives.local_size.is_none() && invocations > 1).then_some(Note { line: 0, message }),
    );

    let inputs = run.given_inputs(&Default::default())?.unwrap_or_else(|| {
        let stage = shader.info.stage;
        let mut inputs = nir::sample_inputs(&shader, &Driver::new(stage), run.sampling());
        samples::add(&mut inputs, &program, stage, &directives.buffers);
        inputs
    });
    let mut executable = Executable::of_listing(listing, text, &shader, options, kind)?;
    directives.set_up(&mut executable.interface, &inputs);
    Runner::assemble(None, executable, inputs, notes, run)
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
