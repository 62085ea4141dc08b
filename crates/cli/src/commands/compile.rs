//! `ir3lab compile`

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::options::{Opened, OptionArgs};
use crate::status::{Failure, Outcome, Status};
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  ir3lab compile shader.nir --gpu a750 --effort best
  ir3lab compile log.txt --shader 3 --key binning_pass=1 --emit stats
  ir3lab compile shader.nir --emit bin > shader.bin
  ir3lab compile log.txt --emit override --output-dir overrides";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NIR text, a log, GLSL, WGSL or SPIR-V; - is standard input
    file: PathBuf,
    /// A run's inputs, for the shapes of the textures, and for computerator's buffers
    #[arg(long, value_name = "JSON")]
    inputs: Option<PathBuf>,
    /// For an override or computerator: this code, such as an edit of Mesa's listing, in place of ours
    #[arg(long, value_name = "ASM")]
    listing: Option<PathBuf>,
    /// For an override or computerator: write the file here, under the name that Mesa looks for
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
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
    /// A file for IR3_SHADER_OVERRIDE_PATH, compiled against Mesa's listing in the log
    Override,
    /// A file for Mesa's computerator
    Computerator,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, mut options, .. } = args.options.open(&args.file)?;
    let mut run = lab::RunOptions::default();
    run.inputs = files::read_optional(args.inputs.as_deref())?;
    if matches!(args.emit, Emit::Override | Emit::Computerator) {
        if !args.options.names_gpu() {
            follow_log(&source, &mut options);
        }
        run.listing = files::read_optional(args.listing.as_deref())?;
        let make = if args.emit == Emit::Override { lab::export_override } else { lab::export_computerator };
        return deliver(&make(&source, &options, &run)?, args.output_dir.as_deref());
    }
    if args.listing.is_some() || args.output_dir.is_some() {
        return Err(Failure::usage(
            "--listing and --output-dir go with --emit override or --emit computerator",
        ));
    }
    let compiler = lab::Compiler::for_run(&source, &options, &run)?;
    terminal::progress("compiling");
    if matches!(args.emit, Emit::Scheduled | Emit::Hex | Emit::Bin) {
        return print_code(&compiler, args.emit);
    }
    let start = Instant::now();
    let microseconds = || start.elapsed().as_secs_f64() * 1e6;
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
        Emit::Stats => terminal::print(&stats(&compiled, time as u64)),
        Emit::Passes => {
            terminal::print(&String::from_iter(compiler.passes(&microseconds)?.iter().map(section)))
        }
        _ => terminal::print_json(&json(&compiled, time as u64)),
    }?;
    Ok(Status::Fine)
}

fn print_code(compiler: &lab::Compiler, emit: Emit) -> Outcome {
    let code = workbench::code_only(compiler, emit == Emit::Scheduled)?;
    code.notes.iter().for_each(|note| terminal::remark(&format!("note: {note}")));
    match emit {
        Emit::Hex => terminal::print(&lab::hex(&code.words).join("\n")),
        Emit::Bin => terminal::write_bytes(&lab::binary(&lab::hex(&code.words))),
        _ => terminal::print(&code.listing),
    }?;
    Ok(Status::Fine)
}

/// A file for a real GPU is for the one that the log was made on.
fn follow_log(source: &str, options: &mut lab::Options) {
    let fitting = workbench::options_for_pasted_code(source, options);
    if fitting.gpu != options.gpu {
        terminal::remark(&format!("note: the log is read as from an {}; --gpu overrules that", fitting.gpu));
    }
    *options = fitting;
}

fn deliver(export: &lab::Export, folder: Option<&Path>) -> Outcome {
    export.notes.iter().for_each(|note| terminal::remark(&format!("note: {note}")));
    match folder.map(|folder| folder.join(&export.file_name)) {
        Some(path) => {
            files::write(&path, export.text.as_bytes())?;
            terminal::print(&path.display().to_string())?;
        }
        None => terminal::print(&export.text)?,
    }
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
