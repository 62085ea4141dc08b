//! `ir3lab completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::status::{Outcome, Status};
use crate::{Cli, terminal};

const EXAMPLES: &str = "\
Examples:
  source <(ir3lab completions bash)
  ir3lab completions fish > ~/.config/fish/completions/ir3lab.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Outcome {
    let mut script = vec![];
    clap_complete::generate(args.shell, &mut Cli::command(), "ir3lab", &mut script);
    terminal::write_bytes(&script)?;
    Ok(Status::Fine)
}
