//! `reduce`: makes a failing shader and its inputs smaller, for as long as it fails in the same way.

mod inputs;
mod shader;

use launch::Inputs;
use serde::{Deserialize, Serialize};

use crate::verify::SAMPLE_BUDGET;
use crate::{Error, ErrorKind, NirView, Options, Result, RunOptions, Runner, Verdict};

/// The search gives up after this many tries, and returns what it has.
const MAX_TRIES: u32 = 20_000;

/// The smallest case that was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reduction {
    pub source: String,
    /// As JSON; `None` if the failure needs no run.
    pub inputs: Option<String>,
    /// How it fails, in a sentence.
    pub failure: String,
    /// How many instructions the shader had, and has now, constants aside.
    pub before: u32,
    pub after: u32,
}

/// How far a reduction has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    pub tries: u32,
    pub instructions: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Way {
    /// With the cause less its numbers, which move as the text shrinks.
    Refused(String),
    Judged(Verdict),
}

struct Failure {
    way: Way,
    sentence: String,
    inputs: Option<String>,
}

/// Shrinks a shader that fails [`crate::verify`], or fails to compile. A listing belongs to its shader as it is, so
/// with one only the inputs shrink.
pub fn reduce(
    source: &str,
    options: &Options,
    run: &RunOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<Reduction> {
    let (text, mut run) = (crate::nir(source, options, NirView::Plain)?.text, run.clone());
    let pasted = crate::extract(source, options)?;
    let options = Options { shader: None, ..options.clone() };
    // Final NIR takes its const layout from the listing that follows it.
    let layout = pasted.listing.filter(|_| pasted.source.starts_with(crate::shader::FINAL_BANNER));
    let whole = |text: &str| {
        layout
            .as_ref()
            .map_or_else(|| text.to_owned(), |listing| [crate::shader::FINAL_BANNER, text, listing].concat())
    };

    let first = first_failure(&whole(&text), &options, &run)?.ok_or_else(|| {
        Error::new(
            ErrorKind::Source,
            "there is nothing to reduce: the shader compiles, and verify finds no fault",
        )
    })?;
    run.inputs = first.inputs.or(run.inputs);
    let (before, mut tries) = (shader::size(&text), 0);
    let mut still_fails = |text: &str, run: &RunOptions, instructions: u32| {
        tries += 1;
        progress(Progress { tries, instructions });
        tries <= MAX_TRIES
            && failure(&whole(text), &options, run).is_some_and(|failure| failure.way == first.way)
    };
    let text = if run.listing.is_some() {
        text
    } else {
        shader::shrink(text, &mut |text, size| still_fails(text, &run, size))
    };
    let after = shader::size(&text);
    if let Some(given) = run.given_inputs()?.filter(|_| matches!(first.way, Way::Judged(_))) {
        let with = |inputs: &Inputs| RunOptions { inputs: Some(inputs.to_json()), ..run.clone() };
        run = with(&inputs::shrink(given, &mut |inputs| still_fails(&text, &with(inputs), after)));
    }
    let source = whole(&text);
    let failure = failure(&source, &options, &run).map_or(first.sentence, |failure| failure.sentence);
    Ok(Reduction { source, inputs: run.inputs, failure, before, after })
}

fn refused(error: Error) -> Failure {
    let way = Way::Refused(error.cause.replace(|c: char| c.is_ascii_digit(), ""));
    Failure { way, sentence: error.cause, inputs: None }
}

/// How the shader fails on any of the inputs that `verify` tries.
fn first_failure(source: &str, options: &Options, run: &RunOptions) -> Result<Option<Failure>> {
    let verification = match crate::verify(source, options, run) {
        Ok(verification) => verification,
        Err(error) if error.kind == ErrorKind::Source => return Ok(Some(refused(error))),
        Err(error) => return Err(error),
    };
    let verdict = verification.verdict;
    let trial = verification.trials.into_iter().find(|trial| trial.verdict == verdict);
    let (sentence, inputs) = trial.map_or((String::new(), None), |trial| (trial.grounds, trial.inputs));
    Ok((verdict > Verdict::Match).then_some(Failure { way: Way::Judged(verdict), sentence, inputs }))
}

/// How it fails on one set of inputs.
fn failure(source: &str, options: &Options, run: &RunOptions) -> Option<Failure> {
    let runner = match Runner::new(source, options, run) {
        Ok(runner) => runner,
        Err(error) => return Some(refused(error)),
    };
    let trial = runner.trial(None, &runner.inputs, run.budget.unwrap_or(SAMPLE_BUDGET)).ok()?;
    let (verdict, sentence) = match runner.hazards().into_iter().next() {
        Some(hazard) if trial.verdict < Verdict::Hazard => (Verdict::Hazard, hazard.message),
        _ => (trial.verdict, trial.grounds),
    };
    Some(Failure { way: Way::Judged(verdict), sentence, inputs: None })
}
