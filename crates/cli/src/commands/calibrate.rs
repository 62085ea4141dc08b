//! `ir3lab calibrate`

use std::path::{Path, PathBuf};

use crate::options::{ModelArgs, gpu};
use crate::status::{Failure, Outcome, Status};
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  ir3lab calibrate --gpu a750 --output-dir kernels
  sh kernels/run.sh > timings.txt        # on the device, with Mesa's computerator
  ir3lab calibrate --gpu a750 --clock 903 --timings timings.txt > my-phone.json

This has been tested against the model itself, but has not met a chip.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("step").required(true))]
pub struct Args {
    /// The chip, such as a750 or "Adreno 650"
    #[arg(long, value_name = "NAME", value_parser = gpu)]
    gpu: String,
    /// Write the kernels here, with a script that times them
    #[arg(long, value_name = "DIR", group = "step")]
    output_dir: Option<PathBuf>,
    /// Read what that script printed, and print a model file
    #[arg(long, value_name = "FILE", group = "step")]
    timings: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut options = lab::Options::default();
    options.gpu = args.gpu;
    if let Some(folder) = &args.output_dir {
        write_kernels(&options, folder)?;
    }
    if let Some(timings) = files::read_optional(args.timings.as_deref())? {
        terminal::progress("fitting");
        let fitted = workbench::read_calibration(&options, args.model.read(&options)?, &timings)?;
        fitted.notes.iter().for_each(|note| terminal::remark(&format!("note: {note}")));
        terminal::print(&fitted.model)?;
    }
    Ok(Status::Fine)
}

fn write_kernels(options: &lab::Options, folder: &Path) -> Result<(), Failure> {
    let kernels = workbench::calibration_files(options)?;
    std::fs::create_dir_all(folder)
        .map_err(|error| Failure::refused(format!("cannot make {}: {error}", files::name(folder))))?;
    kernels.iter().try_for_each(|file| files::write(&folder.join(&file.file_name), file.text.as_bytes()))?;
    terminal::remark(&format!("note: run {} on the device", files::name(&folder.join("run.sh"))));
    Ok(())
}
