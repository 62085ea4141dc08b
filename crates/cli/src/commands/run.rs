//! `ir3lab run`

use std::fmt::Write;
use std::path::PathBuf;

use crate::options::{Opened, OptionArgs, key_field};
use crate::status::{Failure, Outcome, Status};
use crate::{files, terminal};

/// A buffer is shown up to this many words; --json has them all.
const WORDS_SHOWN: usize = 32;

const EXAMPLES: &str = "\
Examples:
  ir3lab run shader.nir --print-inputs > inputs.json
  ir3lab run shader.nir --inputs inputs.json --listing mesa.asm
  ir3lab run kernel.asm";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NIR text, a log, GLSL, WGSL, SPIR-V, or machine code alone; - is standard input
    file: PathBuf,
    /// What to run: our code on the emulator, or the NIR on the interpreter
    #[arg(long, default_value = "emu", value_parser = ["emu", "nir"])]
    engine: String,
    /// Print the inputs as JSON, and run nothing
    #[arg(long)]
    print_inputs: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    options: OptionArgs,
}

// The options of every command that runs code.
#[derive(clap::Args)]
pub struct RunArgs {
    /// A file with buffers, textures, attributes and so on [default: sample inputs]
    #[arg(long, value_name = "JSON")]
    inputs: Option<PathBuf>,
    /// Which sample inputs to make
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Mix zeros, infinities, NaNs and extreme integers into the sample inputs
    #[arg(long)]
    edge_values: bool,
    /// Give each pointer among the sample inputs a buffer; verify always does
    #[arg(long)]
    real_pointers: bool,
    /// Run this code in the place of ours
    #[arg(long, value_name = "ASM")]
    listing: Option<PathBuf>,
    /// Stop a run after this many cycles [default: 20000000]
    #[arg(long, value_name = "CYCLES")]
    budget: Option<u64>,
    /// Change an estimated latency, such as texture=200; repeatable
    #[arg(long, value_name = "NAME=CYCLES", value_parser = key_field)]
    latency: Vec<(String, u32)>,
}

impl RunArgs {
    pub fn read(&self) -> Result<lab::RunOptions, Failure> {
        let mut run = lab::RunOptions::default();
        run.inputs = files::read_optional(self.inputs.as_deref())?;
        run.listing = self.listing.as_deref().map(files::read_source).transpose()?;
        run.seed = self.seed;
        run.edge_values = self.edge_values;
        run.real_pointers = self.real_pointers;
        run.budget = self.budget;
        run.latencies = self.latency.iter().cloned().collect();
        Ok(run)
    }
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let mut run = args.run.read()?;
    if args.print_inputs {
        return terminal::print(&lab::sample_inputs(&source, &options, &run)?).map(|()| Status::Fine);
    }
    run.engine = if args.engine == "nir" { lab::Engine::Nir } else { lab::Engine::Emu };
    terminal::progress("running");
    let report = lab::run(&source, &options, &run).map_err(|error| match error.kind {
        lab::ErrorKind::Listing if run.listing.is_none() => {
            Failure::refused(format!("in the compiled code, as `compile` prints it: {error}"))
        }
        _ => error.into(),
    })?;
    if args.json {
        terminal::print_json(&report)?;
    } else {
        // An output need not have a name.
        let are_all_named = report.named.values().flatten().flatten().count()
            >= report.outputs.values().flatten().flatten().count();
        let by_names = workbench::source_language(&source, &options).is_some() && are_all_named;
        terminal::print_report(&describe(&report, by_names).unwrap_or_default())?;
    }
    Ok(if report.hazards.is_empty() { Status::Fine } else { Status::Finding })
}

fn describe(report: &lab::RunReport, by_names: bool) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    let vertices =
        report.vertices.iter().enumerate().map(|(number, slots)| (format!("vertex {number} "), slots));
    let pixels = report.pixels.iter().enumerate();
    let pixels = pixels.filter_map(|(number, slots)| Some((format!("pixel {number} "), slots.as_ref()?)));
    // A matrix is listed whole, so its columns are not listed again.
    let is_column =
        |name: &str| name.rsplit_once('[').is_some_and(|(matrix, _)| report.named.contains_key(matrix));
    for (name, words) in report.named.iter().filter(|(name, _)| by_names && !is_column(name)) {
        let words = words.iter().map(|word| word.map_or("-".to_owned(), lab::word_text));
        writeln!(text, "{name}: {}", Vec::from_iter(words).join(", "))?;
    }
    for (prefix, slots) in
        (!by_names).then_some((String::new(), &report.outputs)).into_iter().chain(vertices).chain(pixels)
    {
        for (slot, words) in slots {
            let words = words.map(|word| word.map_or("-".to_owned(), lab::word_text));
            writeln!(text, "{prefix}{slot}: {}", words.join(", "))?;
        }
    }
    if report.discarded {
        writeln!(text, "the fragment is discarded")?;
    }
    for (kind, list) in [("SSBO", &report.buffers), ("image", &report.images)] {
        for contents in list {
            let set = contents.set.map_or(String::new(), |set| format!(" of set {set}"));
            let words: Vec<_> = contents.data.iter().take(WORDS_SHOWN).copied().map(lab::word_text).collect();
            let rest = if contents.data.len() > WORDS_SHOWN {
                format!(", ... ({} words)", contents.data.len())
            } else {
                String::new()
            };
            let title = contents.name.clone().unwrap_or_else(|| format!("{kind} {}{set}", contents.index));
            writeln!(text, "{title}: {}{rest}", words.join(", "))?;
        }
    }
    if report.cycles > 0 {
        let (cycles, stalls, preamble) =
            (report.cycles, report.cycles - report.issue_slots, report.preamble_cycles);
        writeln!(text, "{cycles} cycles, {stalls} of them stalls; {preamble} more in the preamble")?;
    }
    report.warnings.iter().try_for_each(|warning| writeln!(text, "warning: {warning}"))?;
    report
        .hazards
        .iter()
        .try_for_each(|hazard| writeln!(text, "line {}: hazard: {}", hazard.line, hazard.message))?;
    Ok(text)
}
