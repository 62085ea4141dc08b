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

#[derive(Subcommand)]
pub enum Command {
    Nir(nir::Args),
    List(list::Args),
    Compile(compile::Args),
    Asm(asm::Args),
    Disasm(disasm::Args),
    Link(link::Args),
    Check(check::Args),
    Run(run::Args),
    Draw(draw::Args),
    Profile(profile::Args),
    Calibrate(calibrate::Args),
    Verify(verify::Args),
    Reduce(reduce::Args),
    Diff(diff::Args),
    Report(report::Args),
    Grade(grade::Args),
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
