//! `ir3lab compile`

use std::path::PathBuf;
use std::time::Instant;

use crate::options::{Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  ir3lab compile shader.nir --gpu a750 --effort best
  ir3lab compile log.txt --shader 3 --key binning_pass=1 --emit stats
  ir3lab compile shader.nir --emit bin > shader.bin";

/// Compile a shader to Adreno machine code
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NIR text, a log, GLSL, WGSL or SPIR-V; - is standard input
    file: PathBuf,
    /// A run's inputs, of which only the shapes of the textures are used
    #[arg(long, value_name = "JSON")]
    inputs: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Emit::Scheduled)]
    emit: Emit,
    /// Compile this many times, and report the best time as compile_us
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    #[command(flatten)]
    options: OptionArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    FinalNir,
    Ir3,
    Scheduled,
    Hex,
    Bin,
    Stats,
    Json,
    /// The program after each pass that changes it
    Passes,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let mut run = lab::RunOptions::default();
    run.inputs = files::read_optional(args.inputs.as_deref())?;
    let compiler = lab::Compiler::for_run(&source, &options, &run)?;
    let start = Instant::now();
    let microseconds = || start.elapsed().as_secs_f64() * 1e6;
    terminal::progress("compiling");
    let (compiled, mut time) = compiler.compile_timed(&microseconds)?;
    for _ in 1..args.repeat {
        let start = microseconds();
        compiler.words()?;
        time = time.min(microseconds() - start);
    }
    compiled.notes.iter().for_each(|note| terminal::remark(&format!("note: {note}")));
    match args.emit {
        Emit::FinalNir => terminal::print(&compiled.final_nir.text),
        Emit::Ir3 => terminal::print(&compiled.ir3.text),
        Emit::Scheduled => terminal::print(&compiled.scheduled.text),
        Emit::Hex => terminal::print(&compiled.hex.join("\n")),
        Emit::Bin => terminal::write_bytes(&lab::binary(&compiled.hex)),
        Emit::Stats => terminal::print(&stats(&compiled, time as u64)),
        Emit::Json => terminal::print_json(&json(&compiled, time as u64)),
        Emit::Passes => {
            terminal::print(&String::from_iter(compiler.passes(&microseconds)?.iter().map(section)))
        }
    }?;
    Ok(Status::Fine)
}

fn stats(compiled: &lab::Compiled, compile_us: u64) -> String {
    let figures = compiled.stats.iter().map(|(name, &figure)| (name.as_str(), u64::from(figure)));
    figures
        .chain([("compile_us", compile_us)])
        .map(|(name, figure)| format!("{name:16} {figure}\n"))
        .collect()
}

fn json(compiled: &lab::Compiled, compile_us: u64) -> serde_json::Value {
    serde_json::json!({
        "final_nir": compiled.final_nir.text,
        "ir3": compiled.ir3.text,
        "listing": compiled.scheduled.text,
        "hex": compiled.hex,
        "stats": compiled.stats,
        "variant": compiled.variant,
        "constant_data": compiled.constant_data,
        "compile_us": compile_us,
    })
}

fn section(pass: &lab::Pass) -> String {
    format!("; {} ({:.1} us)\n{}", pass.name, pass.microseconds, pass.text.as_deref().unwrap_or_default())
}
