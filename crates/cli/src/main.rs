//! The `ir3lab` command line: it reads files, calls `lab`, and prints.

mod commands;
mod files;
mod options;
mod source;
mod status;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use status::Failure;

/// The compiler makes many small allocations, and the emulator gains from aligned ones.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  ir3lab compile shader.nir --gpu a750     the listing for an Adreno 750
  ir3lab run shader.nir                    compile, then emulate on sample inputs
  ir3lab draw toy.glsl --output toy.png    a fragment shader's picture
  ir3lab profile toy.glsl --what-if all    how long does a frame take, and what would help?
  ir3lab verify log.txt --listing mesa.asm does Mesa's code do what the NIR says?
  ir3lab diff good.log bad.log             what changed in the code, and does it matter?
  ir3lab report shaders/ -- --effort best  which shaders does a change help, and which hurt?
  ir3lab link shader.nir                   open it in the playground

Exit status: 0 fine, 1 input refused, 2 wrong usage, 3 hazard or mismatch found, 4 nothing could be compared.";

/// Compiles GLSL, WGSL, SPIR-V and Mesa's NIR to Adreno ir3 machine code, and runs it on an emulator.
#[derive(Parser)]
#[command(name = "ir3lab", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let outcome = Cli::try_parse().map_err(Failure::from).and_then(|cli| cli.command.run());
    outcome.unwrap_or_else(Failure::report).into()
}
