//! `ir3lab verify`

use std::path::PathBuf;

use lab::Verdict;

use super::run::RunArgs;
use crate::options::{Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  ir3lab verify shader.nir --gpu a750
  ir3lab verify shader.nir --listing mesa.asm";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NIR text, a log, GLSL, WGSL or SPIR-V; - is standard input
    file: PathBuf,
    /// Print the result as JSON, with the inputs of a failure
    #[arg(long)]
    json: bool,
    /// Search this many sets of inputs beyond the samples [default: as many as take up to a second]
    #[arg(long, value_name = "N")]
    tries: Option<u32>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let mut run = args.run.read()?;
    run.tries = args.tries;
    terminal::progress("verifying");
    let verification = lab::verify(&source, &options, &run)?;
    if args.json {
        terminal::print_json(&verification)?;
    } else {
        terminal::print_report(&describe(&verification))?;
    }
    Ok(match verification.verdict {
        Verdict::Match => Status::Fine,
        Verdict::NotCompared => Status::NotCompared,
        _ => Status::Finding,
    })
}

fn name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Match => "match",
        Verdict::NotCompared => "not compared",
        Verdict::Hazard => "hazard",
        _ => "mismatch",
    }
}

/// The verdict with its chief reason, then all that was tried.
fn describe(verification: &lab::Verification) -> String {
    let lab::Verification { verdict, trials, hazards, grounds, coverage, .. } = verification;
    let hazards = hazards.iter().map(|hazard| format!("line {}: {}", hazard.line, hazard.message));
    let mut lines = vec![format!("{}: {grounds}", name(*verdict))];
    lines.extend(trials.iter().filter_map(|trial| trial.cause.clone()));
    lines.extend(
        trials.iter().map(|trial| format!("  {}: {} ({})", trial.name, name(trial.verdict), trial.grounds)),
    );
    lines.extend(hazards.map(|hazard| format!("  hazard at {hazard}")));
    if *verdict == Verdict::Match && !coverage.missed.is_empty() {
        lines.push(format!("  lines that never ran: {}", ranges(&coverage.missed)));
    }
    lines.join("\n")
}

/// Rising numbers, with runs of them joined.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|one, next| one + 1 == *next).map(range).collect::<Vec<_>>().join(", ")
}
