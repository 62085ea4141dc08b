//! `reduce`: makes a failing shader and its inputs smaller, for as long as it fails in the same way.

mod excerpt;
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
    /// If a listing was given: the code for `source`.
    #[serde(default)]
    pub listing: Option<String>,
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

/// Shrinks a shader that fails [`crate::verify()`], or fails to compile. A listing is cut down with its shader, if a
/// change to one instruction mends it; otherwise only the inputs shrink.
pub fn reduce(
    source: &str,
    options: &Options,
    run: &RunOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<Reduction> {
    let (text, pasted) =
        (crate::nir(source, options, NirView::Plain)?.text, crate::extract(source, options)?);
    // If the listing is a log too, which of its shaders is meant must be settled before the number is dropped.
    let listing = run.given_code(options)?.map(|code| code.placed());
    let (mut run, options) = (RunOptions { listing, ..run.clone() }, options.for_another_text());
    // A listing says where the consts of final NIR lie, and what other NIR leaves open.
    let is_final = pasted.source.starts_with(crate::shader::FINAL_BANNER);
    let whole = |text: &str| match pasted.listing.as_ref().filter(|_| is_final) {
        Some(listing) => [crate::shader::FINAL_BANNER, text, listing].concat(),
        None => text.to_owned(),
    };

    let first = first_failure(&whole(&text), &options, &run)?.ok_or_else(|| {
        Error::new(
            ErrorKind::Source,
            "there is nothing to reduce: the shader compiles, and verify finds no fault",
        )
    })?;
    run.inputs = first.inputs.or(run.inputs);
    if run.listing.is_some()
        && first.way == Way::Judged(Verdict::Mismatch)
        && let Ok(judge) = Runner::new(&whole(&text), &options, &run)?.judge(crate::DEFAULT_BUDGET)
        && let Some(excerpt::Excerpt { source, listing, failure }) = excerpt::cut(&judge, &options)
    {
        let (before, after) = (shader::size(&text), shader::size(&source));
        let inputs = Some(Inputs::default().to_json());
        return Ok(Reduction { source, inputs, failure, before, after, listing: Some(listing) });
    }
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
    if matches!(first.way, Way::Judged(_)) && run.inputs.is_some() {
        let given = Runner::new(&whole(&text), &options, &run)?.inputs;
        let with = |inputs: &Inputs| RunOptions { inputs: Some(inputs.to_json()), ..run.clone() };
        run = with(&inputs::shrink(given, &mut |inputs| still_fails(&text, &with(inputs), after)));
    }
    let source = whole(&text);
    let failure = failure(&source, &options, &run).map_or(first.sentence, |failure| failure.sentence);
    Ok(Reduction { source, inputs: run.inputs, failure, before, after, listing: run.listing })
}

fn refused(error: Error) -> Failure {
    let way = Way::Refused(error.cause.replace(|c: char| c.is_ascii_digit(), ""));
    Failure { way, sentence: error.cause, inputs: None }
}

/// How the shader fails on any of the inputs that `verify` tries.
fn first_failure(source: &str, options: &Options, run: &RunOptions) -> Result<Option<Failure>> {
    let verification = match Runner::new(source, options, run).and_then(|runner| runner.verify_with(false)) {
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
    let trial = match runner.judge(run.budget.unwrap_or(SAMPLE_BUDGET)) {
        Ok(judge) => judge.rule().ok()?.trial,
        Err(trial) => *trial,
    };
    let (verdict, sentence) = match runner.hazards().into_iter().next() {
        Some(hazard) if trial.verdict < Verdict::Hazard => (Verdict::Hazard, hazard.message),
        _ => (trial.verdict, trial.grounds),
    };
    Some(Failure { way: Way::Judged(verdict), sentence, inputs: None })
}
