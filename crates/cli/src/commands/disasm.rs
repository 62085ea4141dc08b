//! `ir3lab disasm`

use std::path::PathBuf;

use crate::options::{Opened, OptionArgs};
use crate::status::{Outcome, Status};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Words in hex, a raw binary, or a dump; - is standard input
    file: PathBuf,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, location } = args.options.open(&args.file)?;
    let text = lab::disassemble(source.as_bytes(), &options)?;
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let mut instructions = lines.iter_mut().filter(|line| !line.ends_with(':'));
    if let Some(line) = location.and_then(|location| instructions.nth(location.instruction)) {
        *line += "\t; <- the address";
    }
    terminal::print(&lines.join("\n"))?;
    Ok(Status::Fine)
}
