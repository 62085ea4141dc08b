//! `ir3lab asm`

use std::path::PathBuf;

use crate::options::OptionArgs;
use crate::status::{Outcome, Status};
use crate::{files, terminal};

/// Assemble a listing to words, one hhhhhhhh_llllllll a line
#[derive(clap::Args)]
pub struct Args {
    /// A listing or bare instructions; - is standard input
    file: PathBuf,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let words = lab::assemble(&files::read_text(&args.file)?, &args.options.read()?)?;
    terminal::print(&lab::hex(&words).join("\n"))?;
    Ok(Status::Fine)
}
