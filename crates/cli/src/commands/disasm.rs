//! `ir3lab disasm`

use std::path::PathBuf;

use crate::options::OptionArgs;
use crate::status::{Outcome, Status};
use crate::{files, terminal};

/// Disassemble words to the text that Mesa prints
#[derive(clap::Args)]
pub struct Args {
    /// Words in hex, or a raw binary; - is standard input
    file: PathBuf,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    terminal::print(&lab::disassemble(&files::read_bytes(&args.file)?, &args.options.read()?)?)?;
    Ok(Status::Fine)
}
