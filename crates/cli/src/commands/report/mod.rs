//! `ir3lab report`

mod summary;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::options::{Changes, OptionArgs};
use crate::status::{Failure, Outcome, Status};
use crate::{files, terminal};
use summary::{Figures, Measured};

const EXAMPLES: &str = "\
Examples:
  ir3lab report shaders/ --gpu a750                    totals for one configuration
  ir3lab report shaders/ --gpu a750 -- --effort best   before, and after what follows --
  ir3lab report logs/ --mesa                           Mesa's listings in the logs, against our code";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Searched, with its subfolders, for NIR and logs
    dir: PathBuf,
    /// Take Mesa's listings in the files as the first configuration
    #[arg(long)]
    mesa: bool,
    /// The options in which the second configuration differs
    #[arg(last = true, value_name = "CHANGES")]
    changes: Vec<String>,
    #[command(flatten)]
    options: OptionArgs,
}

/// Where the code of one side comes from.
#[derive(Clone)]
struct Side {
    options: lab::Options,
    is_mesas: bool,
}

pub fn run(args: Args) -> Outcome {
    let first = Side { options: args.options.read()?, is_mesas: args.mesa };
    let options = Changes::try_parse_from(&args.changes)?.options.change(first.options.clone())?;
    let second = (args.mesa || !args.changes.is_empty()).then_some(Side { options, is_mesas: false });

    let (paths, done) = (files_in(&args.dir)?, AtomicUsize::new(0));
    let of_file = |path: &PathBuf| {
        let name = path.strip_prefix(&args.dir).ok().filter(|name| *name != Path::new("")).unwrap_or(path);
        let text = workbench::text_of_file(&files::read_bytes(path)?).unwrap_or_default();
        let (mut first, mut second) = (first.clone(), second.clone());
        for side in second.iter_mut().chain([&mut first]).filter(|_| workbench::language(&text).is_source()) {
            args.options.complete(&mut side.options, path, &text)?;
        }
        let measured = measure_file(&files::name(name), &text, &first, second.as_ref());
        terminal::progress(format!("{} of {} files", done.fetch_add(1, Ordering::Relaxed) + 1, paths.len()));
        measured
    };
    let by_file = paths.par_iter().map(of_file).collect::<Result<Vec<_>, _>>()?;
    let shaders: Vec<_> = by_file.into_iter().flatten().collect();
    if shaders.is_empty() {
        let wanted = if args.mesa { "NIR with Mesa's listing" } else { "NIR or a source language" };
        return Err(Failure::refused(format!("no file in {} has {wanted}", files::name(&args.dir))));
    }
    terminal::print_report(&if second.is_some() {
        summary::comparison(&shaders)
    } else {
        summary::totals(&shaders)
    })?;
    Ok(Status::Fine)
}

/// In the order of their names, so that a report is the same each time. Hidden files and folders are left out.
fn files_in(dir: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter().filter_entry(is_shown);
    let entries = entries
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| Failure::refused(files::one_line(&error.to_string())))?;
    Ok(entries.into_iter().map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).collect())
}

/// Each whole shader that is not the driver's own; none, if the text is neither NIR nor a source language.
fn measure_file(
    name: &str,
    text: &str,
    first: &Side,
    second: Option<&Side>,
) -> Result<Vec<Measured>, Failure> {
    let entries = lab::list(text).unwrap_or_default();
    let is_wanted = |entry: &&lab::ShaderEntry| {
        let is_chosen = first.options.shader.map_or(!entry.internal, |number| number == entry.number);
        is_chosen && entry.whole && !entry.forms.is_empty() && (entry.has_listing || !first.is_mesas)
    };
    let measure = |entry: &lab::ShaderEntry| {
        let on = |side: &Side| match side.measure(text, entry.number) {
            Err(error) if error.kind == lab::ErrorKind::Options => Err(Failure::from(error)),
            figures => Ok(figures.map_err(|error| files::one_line(&error.cause))),
        };
        let name = if entries.len() > 1 { format!("{name} #{}", entry.number) } else { name.to_owned() };
        Ok(Measured { name, before: on(first)?, after: second.map(on).transpose()? })
    };
    entries.par_iter().filter(is_wanted).map(measure).collect()
}

impl Side {
    fn measure(&self, text: &str, number: u32) -> lab::Result<Figures> {
        let (mut options, mut run) = (self.options.clone(), lab::RunOptions::default());
        options.shader = Some(number);
        let (runner, figures) = if self.is_mesas {
            run.listing = lab::extract(text, &options)?.listing;
            let runner = workbench::Runner::new(text, &options, &run)?;
            let figures = runner.figures();
            (runner, figures)
        } else {
            workbench::Runner::with_views(text, &options, &run, &mut |_, _| {})
                .map(|(runner, views)| (runner, views.stats))?
        };
        let counted = figures.into_iter().map(|(name, figure)| (name, figure.into()));
        Ok(counted.chain(runner.modelled_time().map(|time| (summary::TIME.to_owned(), time))).collect())
    }
}
