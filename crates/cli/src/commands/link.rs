//! `ir3lab link`

use std::path::{Path, PathBuf};

use lab::link::{self, Session};

use crate::options::{ModelArgs, Opened, OptionArgs};
use crate::status::{Failure, Outcome, Status};
use crate::{files, terminal};

/// Where `cargo xtask serve` puts the playground.
pub const DEFAULT_BASE: &str = "http://127.0.0.1:8080/";

const EXAMPLES: &str = "\
Examples:
  ir3lab link log.txt --shader 2 --base https://example.org/ir3lab/
  ir3lab link --open - < link.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A shader in any language, a log, assembly, or an exercise ending in .toml; - is standard input
    #[arg(required_unless_present = "open")]
    file: Option<PathBuf>,
    /// Print what this link holds, as JSON; - reads the link from standard input
    #[arg(long, value_name = "URL", conflicts_with_all = ["file", "inputs", "listing"])]
    open: Option<String>,
    /// A file with the run's inputs
    #[arg(long, value_name = "JSON")]
    inputs: Option<PathBuf>,
    /// A file with code to run in place of the compiler's
    #[arg(long, value_name = "ASM")]
    listing: Option<PathBuf>,
    /// Where the playground is served
    #[arg(long, value_name = "URL", default_value = DEFAULT_BASE)]
    base: String,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    match (&args.file, args.open.as_deref()) {
        (Some(file), _) => terminal::print(&make(file, &args)?),
        (None, Some("-")) => {
            terminal::print_indented_json(&link::decode(&files::read_text(Path::new("-"))?)?)
        }
        (None, url) => terminal::print_indented_json(&link::decode(url.unwrap_or_default())?),
    }?;
    Ok(Status::Fine)
}

fn make(file: &Path, args: &Args) -> Result<String, Failure> {
    if file.extension().is_some_and(|ending| ending == "toml") {
        let start = workbench::exercise::start(&files::read_text(file)?)?;
        return Ok(format!("{}#{}", args.base, link::encode(&start)?));
    }
    let Opened { source, options, .. } = args.options.open(file)?;
    let mut session = Session::default();
    session.source = source;
    session.run.model = args.model.read(&options)?;
    session.options = options;
    session.run.inputs = files::read_optional(args.inputs.as_deref())?;
    session.run.listing = args.listing.as_deref().map(files::read_source).transpose()?;
    Ok(format!("{}#{}", args.base, link::encode(&link::for_sharing(session))?))
}
