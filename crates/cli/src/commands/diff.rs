//! `ir3lab diff`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Parser;
use serde::Serialize;
use workbench::diff::{Agreement, Choice, Maker, Pair, Results, Side};

use super::run::RunArgs;
use crate::options::{Changes, OptionArgs};
use crate::status::{Outcome, Status};
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  ir3lab diff good.log bad.log              Mesa's listings in two logs
  ir3lab diff before.nir after.nir          our code for two sources
  ir3lab diff shader.nir edited.asm         our code against a hand edit
  ir3lab diff log.txt                       Mesa's listing against our code
  ir3lab diff shader.nir -- --effort best   two sets of options

The exit status is 3 if the results differ, and else 0.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NIR, a log, machine code or a dump; - is standard input
    a: PathBuf,
    /// The same [default: A again]
    b: Option<PathBuf>,
    /// Compile the NIR of a log, even where Mesa's listing follows it
    #[arg(long)]
    ours: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// The options in which B differs
    #[arg(last = true, value_name = "CHANGES")]
    changes: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    options: OptionArgs,
}

#[derive(Serialize)]
struct Report {
    /// What A and B stand for.
    sides: [String; 2],
    /// As in a unified diff.
    code: Vec<String>,
    figures: [BTreeMap<String, u32>; 2],
    #[serde(flatten)]
    results: Results,
}

pub fn run(args: Args) -> Outcome {
    let changes = Changes::try_parse_from(&args.changes)?.options;
    let run = args.run.read()?;
    let mut a = args.options.open(&args.a)?;
    let b_source = args.b.as_deref().map_or_else(|| Ok(a.source.clone()), files::read_source)?;
    let mut b = args.options.open_with(args.b.as_ref().unwrap_or(&args.a), b_source, &[&changes])?;
    if !args.options.names_gpu() {
        // A source is compiled for the GPU of the listing that it is compared with.
        a.options.gpu = workbench::options_for_pasted_code(&b.source, &a.options).gpu;
        a.options = workbench::options_for_pasted_code(&a.source, &a.options);
        if !changes.names_gpu() {
            b.options.gpu.clone_from(&a.options.gpu);
            b.options = workbench::options_for_pasted_code(&b.source, &b.options);
        }
    }

    // Options change only our code. One file alone is compared with what else there is of it.
    let is_one_shader = args.b.is_none() && a.options.shader == b.options.shader;
    let is_ours = args.ours || is_one_shader && !args.changes.is_empty();
    let a_code = if is_ours { Choice::Compiled } else { Choice::Logged };
    let b_code = match &run.listing {
        Some(listing) => Choice::Given(listing),
        None if is_one_shader => Choice::Compiled,
        None => a_code,
    };
    terminal::progress("comparing");
    let pair = Pair::new(
        Side { name: "A", source: &a.source, options: &a.options, code: a_code },
        Side { name: "B", source: &b.source, options: &b.options, code: b_code },
        &run,
    )?;
    let [a_maker, b_maker] = pair.makers();
    let b_name = [files::name(args.b.as_ref().unwrap_or(&args.a))].into_iter().chain(args.changes);
    let report = Report {
        sides: [
            title(&files::name(&args.a), a_maker, &a.options),
            title(&Vec::from_iter(b_name).join(" "), b_maker, &b.options),
        ],
        code: pair.code().into_iter().map(|row| row.change.sign().to_owned() + &row.text).collect(),
        figures: pair.figures(),
        results: pair.results()?,
    };
    if args.json { terminal::print_json(&report) } else { terminal::print_report(&describe(&report)) }?;
    Ok(if report.results.agreement == Agreement::Differ { Status::Finding } else { Status::Fine })
}

fn title(name: &str, maker: Maker, options: &lab::Options) -> String {
    let code = match maker {
        Maker::Compiler => "our code",
        Maker::Mesa => "Mesa's listing",
        Maker::Unknown => "machine code",
    };
    format!("{} ({code}, {})", files::one_line(name), options.gpu)
}

fn describe(Report { sides: [a, b], code, figures: [before, after], results }: &Report) -> String {
    let mut lines = vec![format!("--- A: {a}"), format!("+++ B: {b}")];
    lines.extend(code.iter().cloned());
    lines.extend(code.is_empty().then(|| "the code is the same, but for the names of registers".to_owned()));
    lines.push(String::new());
    let change =
        |name: &str, was: u64, is: u64| format!("{name:16} {was} -> {is} ({:+})", is as i64 - was as i64);
    let changed = before.iter().zip(after.values()).filter(|((_, was), is)| was != is);
    lines.extend(changed.map(|((name, &was), &is)| change(name, was.into(), is.into())));
    lines.extend((before == after).then(|| "the figures are the same".to_owned()));
    if let [Some(was), Some(is)] = results.cycles {
        lines.push(change("cycles", was, is));
    }
    if let [Some(was), Some(is)] = results.nanoseconds {
        lines.push(change("modelled ns", was, is));
    }
    let verdict = match results.agreement {
        Agreement::NotCompared => "not compared:",
        Agreement::Agree => "match: the results agree;",
        Agreement::Close => "note: the results differ as little as by float rounding;",
        Agreement::Differ => "mismatch: the results differ;",
    };
    lines.push(format!("{verdict} {}", results.grounds));
    lines.join("\n")
}
