//! Exercises: a shader to start from, the parts that a student may change, and a target. docs/exercises.md has the format.

mod grade;
mod part;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use grade::{Goal, Marks, Score};
pub use part::Part;

use crate::link::Session;
use crate::{Error, ErrorKind, Options, Result};

/// The figures that a target can name, and what each counts.
const FIGURES: [(&str, &str); 10] = [
    ("instrs", "issue slot(s)"),
    ("nops", "idle slot(s)"),
    ("cycles", "cycle(s)"),
    ("full_regs", "vec4 register(s)"),
    ("max_waves", "wave(s)"),
    ("preamble_instrs", "slot(s) in the preamble"),
    ("ss", "(ss) flag(s)"),
    ("sy", "(sy) flag(s)"),
    ("stp", "store(s) to private memory"),
    ("ldp", "load(s) from private memory"),
];

/// An exercise's file. The texts are Markdown.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    title: String,
    text: String,
    #[serde(default)]
    hint: String,
    #[serde(default)]
    afterwards: String,
    edit: Vec<Part>,
    source: String,
    /// What an answer must compute, if that is not what `source` does.
    reference: Option<String>,
    listing: Option<String>,
    /// Inputs as JSON, on which an answer must be right too. The student starts with the first.
    #[serde(default)]
    tests: Vec<String>,
    #[serde(default)]
    target: Target,
    #[serde(default)]
    options: Options,
    #[serde(default)]
    view: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Target {
    at_most: BTreeMap<String, u32>,
    at_least: BTreeMap<String, u32>,
    /// Texts that some instruction must have, and that none may.
    with: Vec<String>,
    without: Vec<String>,
}

/// What a student is told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brief {
    pub title: String,
    pub text: String,
    pub hint: String,
    pub afterwards: String,
    pub edit: Vec<Part>,
    pub goals: Vec<String>,
}

/// One condition of a target.
enum Demand<'a> {
    AtMost(&'a str, u32),
    AtLeast(&'a str, u32),
    With(&'a str),
    Without(&'a str),
}

/// For so many of them; empty if there is no such figure.
fn unit(figure: &str, count: u32) -> String {
    FIGURES
        .iter()
        .find(|known| known.0 == figure)
        .map_or("", |known| known.1)
        .replace("(s)", if count == 1 { "" } else { "s" })
}

impl std::fmt::Display for Demand<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Demand::AtMost(figure, 0) => write!(f, "no {}", unit(figure, 0)),
            Demand::AtMost(figure, most) => write!(f, "at most {most} {}", unit(figure, most)),
            Demand::AtLeast(figure, least) => write!(f, "at least {least} {}", unit(figure, least)),
            Demand::With(text) => write!(f, "uses `{}`", crate::printable(text)),
            Demand::Without(text) => write!(f, "no `{}`", crate::printable(text)),
        }
    }
}

impl Target {
    fn demands(&self) -> impl Iterator<Item = Demand<'_>> {
        let at_most = self.at_most.iter().map(|(figure, &most)| Demand::AtMost(figure, most));
        let at_least = self.at_least.iter().map(|(figure, &least)| Demand::AtLeast(figure, least));
        let texts = self
            .with
            .iter()
            .map(|it| Demand::With(it))
            .chain(self.without.iter().map(|it| Demand::Without(it)));
        at_most.chain(at_least).chain(texts)
    }
}

impl Exercise {
    pub fn read(file: &str) -> Result<Exercise> {
        let fault = |cause: &str, offset: usize| {
            let before = file.get(..offset).unwrap_or_default();
            let (line, column) =
                (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default().chars().count());
            Error::new(ErrorKind::Exercise, cause).at(file, line as u32, column as u32 + 1)
        };
        let exercise: Exercise = toml::from_str(file)
            .map_err(|error| fault(error.message(), error.span().map_or(0, |span| span.start)))?;
        let Target { at_most, at_least, .. } = &exercise.target;
        if let Some(figure) = at_most.keys().chain(at_least.keys()).find(|figure| unit(figure, 0).is_empty())
        {
            let cause =
                format!("unknown figure `{figure}`: choose from {}", FIGURES.map(|it| it.0).join(", "));
            return Err(fault(&cause, file.rfind(figure).unwrap_or(0)));
        }
        if exercise.edit.is_empty() {
            return Err(fault(
                "`edit` must name something that the student may change",
                file.find("\nedit").map_or(0, |at| at + 1),
            ));
        }
        Ok(exercise)
    }

    pub fn brief(&self) -> Brief {
        Brief {
            title: crate::printable(&self.title),
            text: self.text.clone(),
            hint: self.hint.clone(),
            afterwards: self.afterwards.clone(),
            edit: self.edit.clone(),
            goals: self.target.demands().map(|demand| demand.to_string()).collect(),
        }
    }

    /// The session that a student starts from, without the exercise's own file.
    fn starting_point(&self) -> Session {
        let mut session =
            Session { source: self.source.clone(), options: self.options.clone(), ..Session::default() };
        (session.run.listing, session.run.inputs) = (self.listing.clone(), self.tests.first().cloned());
        session
    }

    /// An answer that is a text and no link. It stands for the first part that can be typed.
    pub fn answer_of_text(&self, text: String) -> Result<Session> {
        let mut answer = self.starting_point();
        match self.edit.iter().find(|part| [Part::Source, Part::Listing, Part::Rules].contains(part)) {
            Some(Part::Source) => answer.source = text,
            Some(Part::Listing) => answer.run.listing = Some(text),
            Some(_) => answer.options.rules = Some(text),
            None => return Err(Error::new(ErrorKind::Link, "an answer to this exercise must be a link")),
        }
        Ok(answer)
    }
}

/// What the link of an exercise holds.
pub fn start(file: &str) -> Result<Session> {
    let exercise = Exercise::read(file)?;
    let own_panes =
        exercise.edit.iter().find_map(|part| part.panes()).unwrap_or("lesson|source/result|scheduled");
    let mut view = BTreeMap::from(
        [
            ("panes", own_panes),
            ("split-source", "30"),
            ("split-machine", "54"),
            ("front", "scheduled"),
            ("plain", "true"),
        ]
        .map(|(key, value)| (key.to_owned(), value.to_owned())),
    );
    view.extend(exercise.view.clone());
    Ok(Session { exercise: Some(file.to_owned()), view, ..exercise.starting_point() })
}

/// A file for an author to go on from: to schedule this shader by hand in so many slots.
pub fn template(source: &str, gpu: &str, slots: u32) -> String {
    let [source, gpu] = [source, gpu].map(toml::Value::from);
    format!(
        "title = \"Schedule it by hand\"
text = '''
The scheduler is switched off.
Put the instructions in an order that takes
**{slots} slots** or fewer.
'''
hint = \"Start the longest chain first.\"

# All else is locked. Choose from source, listing,
# order, rules, registers, gpu and options.
edit = [\"order\"]

# Inputs as JSON, on which an answer must be right too.
tests = []

source = {source}

[target]
at_most = {{ instrs = {slots} }}

[options]
gpu = {gpu}
debug = [\"nosched\"]
"
    )
}
