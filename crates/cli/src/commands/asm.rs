//! `ir3lab asm`

use std::path::PathBuf;

use crate::options::{Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A listing or bare instructions; - is standard input
    file: PathBuf,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let words = lab::assemble(&source, &options)?;
    terminal::print(&lab::hex(&words).join("\n"))?;
    Ok(Status::Fine)
}
