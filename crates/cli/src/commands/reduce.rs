//! `ir3lab reduce`

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use lab::link::{self, Session};

use super::link::DEFAULT_BASE;
use super::run::RunArgs;
use crate::files;
use crate::options::OptionArgs;
use crate::status::{Outcome, Status, remark};

/// Shrink a shader that fails verify, or fails to compile, while it still fails that way
#[derive(clap::Args)]
pub struct Args {
    /// NIR text or a log; - is standard input
    file: PathBuf,
    /// Print the shader, its inputs and the failure as JSON
    #[arg(long)]
    json: bool,
    /// Where the playground is served
    #[arg(long, value_name = "URL", default_value = DEFAULT_BASE)]
    base: String,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut session = Session::default();
    (session.options, session.run) = (args.options.read()?, args.run.read()?);
    let reduction =
        lab::reduce(&files::read_text(&args.file)?, &session.options, &session.run, &mut |progress| {
            show(&format!("try {}: {} instructions left", progress.tries, progress.instructions));
        });
    show("");
    let reduction = reduction?;
    if args.json {
        files::print_json(&reduction)?
    } else {
        files::print(&reduction.source)?
    }

    (session.source, session.run.inputs, session.options.shader) = (reduction.source, reduction.inputs, None);
    remark(&format!(
        "{} of {} instructions are left, and fail so: {}",
        reduction.after, reduction.before, reduction.failure
    ));
    remark(&format!("{}#{}", args.base, link::encode(&link::for_sharing(session))?));
    Ok(Status::Fine)
}

/// Rewrites the terminal's last line.
fn show(line: &str) {
    let mut stderr = std::io::stderr();
    if stderr.is_terminal() {
        write!(stderr, "\r{line:50}\r").ok();
    }
}
