//! `diff`: two programs side by side, in their code, their figures and their results.

mod code;
mod lines;
mod results;
#[cfg(test)]
mod tests;
mod webs;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use lines::{Change, Row, of_texts};
pub use results::{Agreement, Results};

use crate::recognise::{Code, Entry, Paste};
use crate::{Error, ErrorKind, NirView, Options, Result, RunOptions, Runner};

/// One of the two things that are compared.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// What errors and verdicts call it.
    pub name: &'a str,
    /// NIR, a log or machine code.
    pub source: &'a str,
    pub options: &'a Options,
    pub code: Choice<'a>,
}

/// Which code stands for a source that has NIR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice<'a> {
    Compiled,
    /// Mesa's listing if the source has one, and else the compiler's. Under `binning_pass`, that of the binning pass.
    Logged,
    Given(&'a str),
}

/// Where a side's code has come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Maker {
    Compiler,
    Mesa,
    Unknown,
}

/// Two programs that are ready to be compared.
pub struct Pair {
    old: Program,
    new: Program,
}

struct Program {
    name: String,
    maker: Maker,
    runner: Runner,
    /// What the runner was made from.
    source: String,
    options: Options,
    run: RunOptions,
}

impl Pair {
    /// `run` applies to both, but for its listing. Machine code alone is taken to be for the other side's NIR.
    pub fn new(old: Side, new: Side, run: &RunOptions) -> Result<Pair> {
        let program = |side: Side, other| {
            let named = |error: Error| Error {
                cause: format!("in {}: {}", crate::printable(side.name), error.cause),
                ..error
            };
            Program::new(side, other, run).map_err(named)
        };
        Ok(Pair { old: program(old, new)?, new: program(new, old)? })
    }

    pub fn makers(&self) -> [Maker; 2] {
        [self.old.maker, self.new.maker]
    }

    /// Whether each is the copy of a shader that the binning pass runs.
    pub fn are_binning(&self) -> [bool; 2] {
        [&self.old, &self.new].map(|program| program.runner.emulator.interface().binning)
    }

    /// The instructions that differ by more than the names of their registers and labels, with some around them.
    pub fn code(&self) -> Vec<Row> {
        code::diff(&self.old.runner, &self.new.runner)
    }

    /// As in a compile's `stats`, and `hazards`, the number of those that the static check finds.
    pub fn figures(&self) -> [BTreeMap<String, u32>; 2] {
        [&self.old, &self.new].map(|Program { runner, .. }| {
            let hazards = runner.findings().iter().filter(|finding| finding.is_hazard).count();
            runner.figures().into_iter().chain([("hazards".to_owned(), hazards as u32)]).collect()
        })
    }

    /// Runs both on the same inputs.
    pub fn results(&self) -> Result<Results> {
        results::compare(&self.old, &self.new)
    }
}

impl Program {
    fn new(side: Side, other: Side, run: &RunOptions) -> Result<Program> {
        let make = |maker, source: &str, shader, listing| {
            let options = Options { shader, ..side.options.clone() };
            let run = RunOptions { listing, ..run.clone() };
            let runner = Runner::new(source, &options, &run)?;
            Ok(Program { name: side.name.to_owned(), maker, runner, source: source.to_owned(), options, run })
        };
        let paste = Paste::of_source(side.source, side.options)?;
        // One number may have been given for both sides, of which one is a single shader.
        let shader = side.options.shader.filter(|_| paste.entries.len() > 1);
        let own_code = || paste.code(shader, ErrorKind::Source).map(|code| Some(code.placed()));
        match (paste.choose(shader)?, side.code) {
            (_, Choice::Given(text)) => make(Maker::Unknown, side.source, shader, Some(text.to_owned())),
            (Some(Entry::Nir(nir)), Choice::Logged) if nir.listing().is_some() => {
                let binning =
                    nir.dumps.iter().filter_map(|dump| dump.listing.as_ref()).find(|it| it.is_binning);
                match binning.filter(|_| side.options.key.get("binning_pass").is_some_and(|&on| on != 0)) {
                    Some(listing) => {
                        make(Maker::Mesa, side.source, shader, Some(Code::of_listing(listing).placed()))
                    }
                    None => make(Maker::Mesa, side.source, shader, own_code()?),
                }
            }
            (Some(Entry::Code(_)), _) => {
                let alone = make(Maker::Unknown, side.source, shader, None)?;
                let theirs = Paste::of_source(other.source, other.options).ok().and_then(|paste| {
                    let number = other.options.shader.filter(|_| paste.entries.len() > 1);
                    (paste.language.is_source() || paste.nir(number).is_ok()).then_some(number)
                });
                let listing = own_code()?;
                Ok(theirs
                    .and_then(|number| make(Maker::Unknown, other.source, number, listing).ok())
                    .unwrap_or(alone))
            }
            _ => make(Maker::Compiler, side.source, shader, None),
        }
    }

    /// What the code is meant to do, if that is known.
    fn nir(&self) -> Option<String> {
        crate::nir(&self.source, &self.options, NirView::Plain).ok().map(|printed| printed.text)
    }
}
