//! `ir3lab compile`

use std::path::PathBuf;
use std::time::Instant;

use crate::files;
use crate::options::OptionArgs;
use crate::status::{Outcome, Status, remark};

/// Compile NIR to Adreno machine code
#[derive(clap::Args)]
pub struct Args {
    /// NIR text or a log; - is standard input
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
    let (source, mut run) = (files::read_text(&args.file)?, lab::RunOptions::default());
    run.inputs = files::read_optional(args.inputs.as_deref())?;
    let compiler = lab::Compiler::for_run(&source, &args.options.read()?, &run)?;
    let compiled = compiler.compile()?;
    compiled.notes.iter().for_each(|note| remark(&format!("note: {note}")));
    match args.emit {
        Emit::FinalNir => files::print(&compiled.final_nir.text),
        Emit::Ir3 => files::print(&compiled.ir3.text),
        Emit::Scheduled => files::print(&compiled.scheduled.text),
        Emit::Hex => files::print(&compiled.hex.join("\n")),
        Emit::Bin => files::write_bytes(
            &compiler.words()?.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
        ),
        Emit::Stats => {
            let figures = compiled.stats.iter().map(|(name, figure)| format!("{name:16} {figure}\n"));
            files::print(&format!(
                "{}{:16} {}",
                figures.collect::<String>(),
                "compile_us",
                best_time(&compiler, args.repeat)?
            ))
        }
        Emit::Json => files::print_json(&serde_json::json!({
            "final_nir": compiled.final_nir.text,
            "ir3": compiled.ir3.text,
            "listing": compiled.scheduled.text,
            "hex": compiled.hex,
            "stats": compiled.stats,
            "variant": compiled.variant,
            "constant_data": compiled.constant_data,
            "compile_us": best_time(&compiler, args.repeat)?,
        })),
        Emit::Passes => {
            let start = Instant::now();
            let passes = compiler.passes(&|| start.elapsed().as_secs_f64() * 1e6)?;
            let sections = passes.iter().map(|pass| {
                format!(
                    "; {} ({:.1} us)\n{}",
                    pass.name,
                    pass.microseconds,
                    pass.text.as_deref().unwrap_or_default()
                )
            });
            files::print(&sections.collect::<String>())
        }
    }?;
    Ok(Status::Fine)
}

/// In microseconds, from parsed NIR to words.
fn best_time(compiler: &lab::Compiler, repeat: u32) -> lab::Result<u64> {
    (0..repeat).try_fold(u64::MAX, |best, _| {
        let start = Instant::now();
        compiler.words()?;
        Ok(best.min(start.elapsed().as_micros() as u64))
    })
}
