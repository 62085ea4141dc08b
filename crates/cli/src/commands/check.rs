//! `ir3lab check`

use std::fmt::Write;
use std::path::PathBuf;

use crate::options::{Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A listing or bare instructions; - is standard input
    file: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let findings = lab::check(&source, &options)?;
    if args.json {
        terminal::print_json(&findings)?;
    } else {
        terminal::print_report(&report(&findings, &workbench::listing_text(&source, &options)?))?;
    }
    Ok(if findings.iter().any(|finding| finding.is_hazard) { Status::Finding } else { Status::Fine })
}

/// The hazards, the notes and a count. Each finding quotes the lines that it is about.
fn report(findings: &[lab::Finding], listing: &str) -> String {
    let lines: Vec<&str> = listing.lines().collect();
    let (hazards, notes): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding.is_hazard);
    let mut text = String::new();
    for finding in hazards.iter().chain(&notes) {
        let kind = if finding.is_hazard { "hazard" } else { "note" };
        writeln!(text, "line {}: {kind}: {}", finding.line, finding.message).ok();
        for number in finding.related_line.into_iter().chain([finding.line]) {
            let quoted = lines.get((number as usize).wrapping_sub(1)).map_or("", |line| line.trim());
            writeln!(text, "{number:>7} | {quoted:.120}").ok();
        }
    }
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    text + &counted(hazards.len(), "hazard") + ", " + &counted(notes.len(), "note")
}
