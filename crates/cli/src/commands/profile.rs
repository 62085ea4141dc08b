//! `ir3lab profile`

use std::path::PathBuf;

use lab::{LineTime, Profile, WhatIf};
use workbench::duration_text;

use super::run::RunArgs;
use crate::options::{ModelArgs, Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::terminal;

const COSTLIEST_SHOWN: usize = 5;

const EXAMPLES: &str = "\
Examples:
  ir3lab profile toy.glsl --gpu a750 --size 2560x1440 --what-if all
  ir3lab profile kernel.comp --inputs inputs.json --workgroups 4096 --lines
  ir3lab profile shader.nir --listing mesa.asm --model my-phone.json --parameters";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A shader in any language, a log, or machine code alone; - is standard input
    file: PathBuf,
    /// Of the frame; a vertex shader runs as many times as that has pixels [default: 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = sides::<2>)]
    size: Option<[u32; 2]>,
    /// Of the dispatch [default: as in the inputs]
    #[arg(long, value_name = "XxYxZ", value_parser = sides::<3>)]
    workgroups: Option<[u32; 3]>,
    /// Also time a change: half, wave=64, registers=12, workgroup=8x8, gpu=a750, or all; repeatable
    #[arg(long, value_name = "CHANGE")]
    what_if: Vec<String>,
    /// Print every line of the source and the listing with its figures
    #[arg(long)]
    lines: bool,
    /// Print the model's parameters, and where each is from
    #[arg(long)]
    parameters: bool,
    /// Print the profile as JSON
    #[arg(long)]
    json: bool,
    /// Put the first waves of one processor in the JSON
    #[arg(long, requires = "json")]
    timeline: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    options: OptionArgs,
}

fn sides<const N: usize>(text: &str) -> Result<[u32; N], String> {
    workbench::sides(text).ok_or(format!("expected up to {N} numbers from 1, as in 640x360"))
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let (mut run, mut launch) = (args.run.read()?, lab::ProfileOptions::default());
    run.model = args.model.read(&options)?;
    (launch.size, launch.workgroups, launch.timeline) = (args.size, args.workgroups, args.timeline);
    launch.what_ifs = args.what_if;
    terminal::progress("profiling");
    let profile = lab::profile(&source, &options, &run, &launch)?;
    if args.json {
        return terminal::print_json(&profile).map(|()| Status::Fine);
    }
    let mut lines = summary(&profile);
    let listing = workbench::Runner::new(&source, &options, &run)?.listing().to_owned();
    let texts = [("source", &profile.source_lines, &source), ("listing", &profile.lines, &listing)];
    let texts = texts.into_iter().filter(|(_, times, _)| !times.is_empty());
    for (title, times, text) in texts.take(if args.lines { 2 } else { 1 }) {
        lines.extend(table(title, times, text, args.lines));
    }
    if args.parameters {
        lines.push(String::new());
        for lab::ModelParameter { name, value, known, origin, .. } in &profile.parameters {
            lines.push(format!("{name:18} {value:>6}  {known:10}  {origin}"));
        }
    }
    terminal::print_report(&lines.join("\n")).map(|()| Status::Fine)
}

fn summary(profile: &Profile) -> Vec<String> {
    let Profile { launch, bound, waves, wave_size, resident_waves, .. } = profile;
    let [time, least, most] = [profile.microseconds, profile.range[0], profile.range[1]].map(duration_text);
    let percent = |name: &str, share: f64| format!("{name} {:.0}%", 100.0 * share);
    let loads =
        profile.units.iter().filter(|unit| unit.load > 0.0).map(|unit| percent(&unit.name, unit.load));
    let hits = Vec::from_iter(profile.caches.iter().map(|cache| percent(&cache.name, cache.hit_rate)));
    let mut lines = vec![
        format!("about {time} ({least} to {most}) for {launch}"),
        format!("limited by: {bound}"),
        format!("loads:      {}", Vec::from_iter(loads).join(", ")),
    ];
    lines.extend((!hits.is_empty()).then(|| format!("cache hits: {}", hits.join(", "))));
    lines.push(format!("waves:      {waves} of {wave_size} fibers; a processor holds {resident_waves}"));
    lines.extend(profile.advice.iter().map(|advice| format!("advice: {advice}")));
    for WhatIf { change, microseconds, remark, .. } in &profile.what_ifs {
        let change_of = |time: f64| {
            format!("{} ({:+.0}%)", duration_text(time), 100.0 * (time / profile.microseconds - 1.0))
        };
        let parts =
            microseconds.map(change_of).into_iter().chain((!remark.is_empty()).then(|| remark.clone()));
        lines.push(format!("what if {change}: {}", Vec::from_iter(parts).join("; ")));
    }
    lines.extend(profile.notes.iter().map(|note| format!("note: {note}")));
    lines
}

/// The lines that ran, or only the costliest of them.
fn table(title: &str, times: &[LineTime], text: &str, is_whole: bool) -> Vec<String> {
    let (total, text) =
        (times.iter().map(|time| time.cycles as f64).sum::<f64>(), Vec::from_iter(text.lines()));
    let mut shown = times.to_vec();
    if !is_whole {
        shown.sort_by_key(|time| std::cmp::Reverse(time.cycles));
        shown.truncate(COSTLIEST_SHOWN);
    }
    let row = |&LineTime { line, executions, cycles, stalls, .. }: &LineTime| {
        let (share, text) =
            (100.0 * cycles as f64 / total, text.get(line as usize - 1).map_or("", |it| it.trim()));
        format!("{share:5.1}% {cycles:>12} {stalls:>12} {executions:>10} {line:>5}  {text}")
    };
    let head =
        format!("\n{:>6} {:>12} {:>12} {:>10}  line  {title}", "share", "cycles", "stalls", "executions");
    [head].into_iter().chain(shown.iter().map(row)).collect()
}
