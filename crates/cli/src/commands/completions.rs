//! `ir3lab completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::status::{Outcome, Status};
use crate::{Cli, files};

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Outcome {
    let mut script = vec![];
    clap_complete::generate(args.shell, &mut Cli::command(), "ir3lab", &mut script);
    files::write_bytes(&script)?;
    Ok(Status::Fine)
}
