//! `ir3lab reduce`

use std::path::PathBuf;

use lab::link;

use super::link::DEFAULT_BASE;
use super::run::RunArgs;
use crate::options::{Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  ir3lab reduce failing.nir --gpu a420 > small.nir";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NIR text, a log, GLSL, WGSL or SPIR-V; - is standard input
    file: PathBuf,
    /// Print the shader, its inputs and the failure as JSON
    #[arg(long)]
    json: bool,
    /// Where the playground is served
    #[arg(long, value_name = "URL", default_value = DEFAULT_BASE)]
    base: String,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let run = args.run.read()?;
    let reduction =
        lab::reduce(&source, &options, &run, &mut |lab::Progress { tries, instructions, .. }| {
            terminal::progress(format!("try {tries}: {instructions} instructions left"));
        })?;
    // A listing follows its NIR, as in a log, so the output serves as both arguments of `verify`.
    let text = [&reduction.source, reduction.listing.as_deref().unwrap_or_default().trim_start()].concat();
    if args.json { terminal::print_json(&reduction) } else { terminal::print(&text) }?;
    let lab::Reduction { before, after, failure, .. } = &reduction;
    terminal::remark(&format!("{after} of {before} instructions are left, and fail so: {failure}"));
    terminal::remark(&format!(
        "{}#{}",
        args.base,
        link::encode(&link::of_reduction(&reduction, &options, &run))?
    ));
    Ok(Status::Fine)
}
