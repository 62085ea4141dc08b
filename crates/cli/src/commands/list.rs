//! `ir3lab list`

use std::path::PathBuf;

use lab::ShaderEntry;

use crate::options::OptionArgs;
use crate::status::{Outcome, Status};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// NIR text, a log, GLSL, WGSL or SPIR-V; - is standard input
    file: PathBuf,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    /// List the driver's own shaders too, even where there are others
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let (source, mut options) = (files::read_source(&args.file)?, args.options.read()?);
    args.options.complete(&mut options, &args.file, &source)?;
    let shaders = workbench::list_with(&source, &options)?;
    if args.json {
        return terminal::print_json(&shaders).map(|()| Status::Fine);
    }
    let shows_internal = args.all || shaders.iter().all(|shader| shader.internal);
    let mut rows: Vec<_> =
        shaders.iter().filter(|shader| shows_internal || !shader.internal).map(row).collect();
    if rows.len() < shaders.len() {
        rows.push(format!("and {} of the driver's own, which --all shows", shaders.len() - rows.len()));
    }
    terminal::print(&rows.join("\n"))?;
    Ok(Status::Fine)
}

fn row(shader: &ShaderEntry) -> String {
    let ShaderEntry { number, stage, name, line, .. } = shader;
    let mut facts = shader.forms.clone();
    if shader.forms.is_empty() {
        facts.push("machine code".to_owned());
    } else if shader.has_listing {
        facts.push(format!("{} of Mesa's listings", shader.variants));
    }
    facts.extend(shader.address.as_ref().map(|address| format!("at {address}")));
    facts.extend(shader.gpu.as_ref().map(|gpu| format!("perhaps for {gpu}")));
    facts.extend(shader.internal.then(|| "the driver's own".into()));
    facts.extend((!shader.whole).then(|| "incomplete".into()));
    let mark = if shader.default { '*' } else { ' ' };
    format!("{mark}{number:>3}  {stage:<9}  {name:<20}  line {line:<6}  {}", facts.join(", "))
}
