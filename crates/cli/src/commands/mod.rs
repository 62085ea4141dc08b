//! The commands, one module each.

mod asm;
mod calibrate;
mod check;
mod compile;
mod completions;
mod diff;
mod disasm;
mod draw;
mod grade;
mod link;
mod list;
mod nir;
mod profile;
mod reduce;
mod report;
mod run;
mod verify;

use clap::Subcommand;

use crate::status::Outcome;

// Only the chosen command's options are built, since all of them take as long as a small compile. A doc comment on
// a struct of options would take the place of the description here.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Parse and validate NIR, and print it in the syntax of Mesa 25.0
    Nir(nir::Args),
    /// List the shaders in a log
    List(list::Args),
    /// Compile a shader to Adreno machine code
    Compile(compile::Args),
    /// Assemble a listing to words, one hhhhhhhh_llllllll a line
    Asm(asm::Args),
    /// Disassemble words to the text that Mesa prints
    Disasm(disasm::Args),
    /// Make a playground link, or print what one holds
    Link(link::Args),
    /// Check a listing for hazards and illegal forms, along every path
    Check(check::Args),
    /// Compile a shader and run it on the emulator
    Run(run::Args),
    /// Draw a fragment shader's picture on the emulator
    Draw(draw::Args),
    /// Estimate the time of a dispatch or a frame on the whole GPU, and what limits it
    Profile(profile::Args),
    /// Fit the timing model to your own chip
    Calibrate(calibrate::Args),
    /// Compare the NIR on the interpreter with its code on the emulator
    Verify(verify::Args),
    /// Shrink a shader that fails verify, or fails to compile, while it still fails that way
    Reduce(reduce::Args),
    /// Compare two listings, logs or sources: their code, figures, cycles and results
    Diff(diff::Args),
    /// Compile a folder of shaders on all cores, and compare two configurations
    Report(report::Args),
    /// Mark a folder of answers to an exercise
    Grade(grade::Args),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Nir(args) => nir::run(args),
            Command::List(args) => list::run(args),
            Command::Compile(args) => compile::run(args),
            Command::Asm(args) => asm::run(args),
            Command::Disasm(args) => disasm::run(args),
            Command::Link(args) => link::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Check(args) => check::run(args),
            Command::Run(args) => run::run(args),
            Command::Draw(args) => draw::run(args),
            Command::Profile(args) => profile::run(args),
            Command::Calibrate(args) => calibrate::run(args),
            Command::Verify(args) => verify::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Report(args) => report::run(args),
            Command::Grade(args) => grade::run(args),
            Command::Reduce(args) => reduce::run(args),
        }
    }
}
