//! `ir3lab grade`

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;
use workbench::exercise::{Exercise, Marks, Score};
use workbench::link;

use crate::status::{Failure, Outcome, Status};
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  ir3lab grade static/course/delay-slots.toml answers/
  ir3lab grade exercise-link.txt answers/ --json

The exit status is 3 if an answer has not passed.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The exercise's TOML file, or a file with its link
    exercise: PathBuf,
    /// Searched with its subfolders. Each file is a student's link, or the text that the exercise asks for
    answers: PathBuf,
    /// Print the marks as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Marked {
    file: String,
    #[serde(flatten)]
    marks: Marks,
}

pub fn run(args: Args) -> Outcome {
    let exercise = Exercise::read(&exercise_file(&args.exercise)?)?;
    let mark = |path: &PathBuf| {
        let name =
            path.strip_prefix(&args.answers).ok().filter(|name| *name != Path::new("")).unwrap_or(path);
        Ok(Marked { file: files::name(name), marks: marks(&exercise, path)? })
    };
    let all = answers(&args.answers)?.par_iter().map(mark).collect::<Result<Vec<_>, Failure>>()?;
    let passed = all.iter().filter(|marked| marked.marks.has_passed).count();
    if args.json {
        terminal::print_json(&all)?;
    } else {
        let lines = all.iter().map(|Marked { file, marks }| format!("{file}: {}\n", describe(marks)));
        terminal::print(&format!("{}{passed} of {} passed", String::from_iter(lines), all.len()))?;
    }
    Ok(if passed == all.len() { Status::Fine } else { Status::Finding })
}

fn exercise_file(path: &Path) -> Result<String, Failure> {
    let text = files::read_text(path)?;
    if !link::is_link(&text) {
        return Ok(text);
    }
    link::decode(&text)?
        .exercise
        .ok_or_else(|| Failure::refused(format!("the link in {} has no exercise", files::name(path))))
}

/// Hidden files and folders are no answers.
fn answers(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
        .collect::<Result<Vec<_>, _>>();
    let entries = entries.map_err(|error| Failure::refused(files::one_line(&error.to_string())))?;
    let paths = Vec::from_iter(
        entries.into_iter().filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path),
    );
    if paths.is_empty() {
        return Err(Failure::refused(format!("there is no file in {}", files::name(folder))));
    }
    Ok(paths)
}

/// An answer that cannot be read fails, and the others are still marked.
fn marks(exercise: &Exercise, path: &Path) -> Result<Marks, Failure> {
    let session = |text: String| {
        Ok(if link::is_link(&text) { link::decode(&text)? } else { exercise.answer_of_text(text)? })
    };
    match files::read_source(path).and_then(session) {
        Ok(answer) => Ok(exercise.grade(&answer)?),
        Err(failure) => Ok(Marks::of_fault(failure.into_message())),
    }
}

fn describe(Marks { has_passed, fault, goals, score }: &Marks) -> String {
    if let Some(fault) = fault {
        return format!("wrong: {}", files::one_line(fault));
    }
    let score = score.iter().map(|Score { unit, own, compiler, points }| {
        format!("score {points} ({own} {unit}, the compiler {compiler})")
    });
    let missed = goals.iter().filter(|goal| !goal.is_met).map(|goal| format!("misses \"{}\"", goal.text));
    let verdict = if *has_passed { "passed" } else { "right, but short of the target" };
    format!("{verdict}: {}", Vec::from_iter(score.chain(missed)).join("; "))
}
