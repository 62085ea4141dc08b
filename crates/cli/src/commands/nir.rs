//! `ir3lab nir`

use std::path::PathBuf;

use lab::NirView;

use crate::options::{Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// NIR text, a log, GLSL, WGSL or SPIR-V; - is standard input
    file: PathBuf,
    /// Show registers, write masks and folded modifiers
    #[arg(long)]
    legacy: bool,
    /// Show the shader as the back end is given it
    #[arg(long, conflicts_with = "legacy")]
    lowered: bool,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let view = match (args.legacy, args.lowered) {
        (true, _) => NirView::Legacy,
        (_, true) => NirView::Lowered,
        _ => NirView::Plain,
    };
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let printed = lab::nir(&source, &options, view)?;
    printed.notes.iter().for_each(|note| terminal::remark(&format!("note: {note}")));
    terminal::print(&printed.text)?;
    Ok(Status::Fine)
}
