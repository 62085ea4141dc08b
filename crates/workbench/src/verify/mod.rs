//! `verify`: the NIR on the interpreter against the code on the emulator.

pub(crate) mod blame;
mod constants;
mod coverage;
mod floats;
mod judge;
mod place;
mod search;
mod side_by_side;
#[cfg(test)]
mod tests;
mod trial;

use launch::{Inputs, Slot, Varying};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use blame::{NirValue, TiedValue, ValueMap};
pub use coverage::Coverage;
pub(crate) use judge::Judge;
pub use judge::Tally;
pub use place::{Owner, Place};
use search::Search;
pub use side_by_side::SideBySide;
use trial::Ruling;
pub use trial::Trial;

use crate::run::Subject;
use crate::{Finding, Options, Result, RunOptions, Runner, printable};

/// The sets of samples that are tried first: how far each seed is from the one asked for, and whether it has edge values.
const SAMPLES: [(u64, bool); 5] = [(0, false), (1, false), (2, false), (3, false), (4, true)];
/// Samples may send a loop round for very long. Such a set is given up after this many NIR instructions.
pub(crate) const SAMPLE_BUDGET: u64 = 100_000;
/// Where that is too few for all of them, one set gets this many.
const LONG_BUDGET: u64 = 2_000_000;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing could be compared, or the code needs something that the paste does not give.
    NotCompared,
    Match,
    /// The code breaks a rule of the hardware, whatever its results were.
    Hazard,
    Mismatch,
}

/// What [`verify`] found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Verification {
    pub verdict: Verdict,
    /// One for the given inputs and for each set of samples, and one for all sets of the search, up to the first mismatch.
    pub trials: Vec<Trial>,
    /// The hazards that the static check found in the code.
    pub hazards: Vec<Finding>,
    /// The chief reason for the verdict, in a sentence.
    #[serde(default)]
    pub grounds: String,
    #[serde(default)]
    pub coverage: Coverage,
}

/// Compares the interpreter and the emulator on the given inputs, if there are any, on several sets of samples, and on
/// inputs that it searches for.
pub fn verify(source: &str, options: &Options, run: &RunOptions) -> Result<Verification> {
    Runner::new(source, options, run)?.verify()
}

impl Runner {
    /// Compares the interpreter and the emulator on this runner's inputs.
    pub fn compare(&self) -> Result<Trial> {
        let name = self.name_of_inputs();
        Ok(match self.judge(self.run.budget.unwrap_or(crate::DEFAULT_BUDGET)) {
            Ok(judge) => judge.report(name, judge.rule()?, true),
            Err(trial) => Trial { name: name.to_owned(), ..*trial },
        })
    }

    fn name_of_inputs(&self) -> &'static str {
        if self.run.inputs.is_some() { "the given inputs" } else { "the samples" }
    }

    /// The NIR's result on this runner's inputs; or else a trial that says why there is none.
    pub(crate) fn judge(&self, budget: u64) -> std::result::Result<Judge<'_>, Box<Trial>> {
        let lone = || Trial::new(Verdict::NotCompared, "there is no NIR to compare the code with");
        Judge::new(self, self.subject.as_ref().ok_or_else(lone)?, self.inputs.clone(), budget)
            .map_err(|unfinished| Box::new(Ruling::from(unfinished).trial))
    }

    /// See [`verify`].
    pub fn verify(&self) -> Result<Verification> {
        self.verify_with(true)
    }

    /// Finding the cause of a mismatch takes many runs, so it can be left out.
    pub(crate) fn verify_with(&self, finds_cause: bool) -> Result<Verification> {
        let Some(subject) = &self.subject else {
            return Ok(self.sum_up(vec![self.compare()?], 0, None, Coverage::default()));
        };
        let (mut search, mut trials) = (Search::new(self, subject, finds_cause), Vec::new());
        let has = |trials: &[Trial], verdict| trials.iter().any(|trial| trial.verdict == verdict);
        if self.run.inputs.is_some() {
            let budget = self.run.budget.unwrap_or(crate::DEFAULT_BUDGET);
            trials.push(search.try_given("the given inputs", self.inputs.clone(), budget)?);
        }
        for (step, edge_values) in SAMPLES {
            if !has(&trials, Verdict::Mismatch) {
                let (seed, edge_values) =
                    (self.run.seed.wrapping_add(step), edge_values || self.run.edge_values);
                let name = format!("{} of seed {seed}", if edge_values { "edge values" } else { "samples" });
                let budget = self.run.budget.unwrap_or(SAMPLE_BUDGET);
                trials.push(search.try_made(&name, subject.samples(seed, edge_values), budget)?);
            }
        }
        let mut matches = trials.iter().filter(|trial| trial.verdict == Verdict::Match).count() as u32;
        if !has(&trials, Verdict::Mismatch) {
            let (more, more_matches) = search.run(self.run.tries)?;
            trials.extend(more);
            matches += more_matches;
        }
        if trials.iter().all(|trial| trial.verdict == Verdict::NotCompared) && self.run.budget.is_none() {
            let trial = search.try_made(
                "samples, with a larger budget",
                subject.samples(self.run.seed, false),
                LONG_BUDGET,
            )?;
            matches += u32::from(trial.verdict == Verdict::Match);
            trials.extend((trial.verdict != Verdict::NotCompared).then_some(trial));
        }
        Ok(self.sum_up(trials, matches, search.doubt.take(), search.coverage()))
    }

    fn sum_up(
        &self,
        mut trials: Vec<Trial>,
        matches: u32,
        doubt: Option<Trial>,
        coverage: Coverage,
    ) -> Verification {
        let hazards = self.hazards();
        let worst = trials.iter().map(|trial| trial.verdict).max().unwrap_or(Verdict::NotCompared);
        let first_of =
            |verdict| trials.iter().find(|trial| trial.verdict == verdict).map(|trial| trial.grounds.clone());
        let (verdict, grounds) = match (worst, hazards.first(), doubt) {
            (Verdict::Mismatch | Verdict::Hazard, ..) => (worst, first_of(worst).unwrap_or_default()),
            (_, Some(hazard), _) => (Verdict::Hazard, format!("line {}: {}", hazard.line, hazard.message)),
            (_, _, Some(doubt)) => {
                let grounds = doubt.grounds.clone();
                trials.extend((!trials.contains(&doubt)).then_some(doubt));
                (Verdict::NotCompared, grounds)
            }
            (Verdict::NotCompared, ..) => (worst, first_of(worst).unwrap_or_default()),
            (Verdict::Match, ..) => (worst, describe_match(matches, &coverage)),
        };
        Verification { verdict, trials, hazards, grounds, coverage }
    }

    /// What the static check holds against the code.
    pub(crate) fn hazards(&self) -> Vec<Finding> {
        let mut found = self.findings();
        found.retain(|finding| finding.is_hazard);
        found
    }

    fn explorer(&self, subject: &Subject) -> nir::Explorer {
        nir::Explorer::new(&subject.loaded.shader, &subject.driver, self.run.seed)
    }
}

fn describe_match(sets: u32, coverage: &Coverage) -> String {
    let Coverage { lines, lines_run, branches, branches_taken, .. } = coverage;
    let branches =
        if *branches > 0 { format!(" and {branches_taken} of {branches} branches") } else { String::new() };
    let sets = if sets == 1 { "1 set".to_owned() } else { format!("{sets} sets") };
    format!(
        "the code does what the NIR says on {sets} of inputs, reaching {lines_run} of {lines} lines{branches}"
    )
}

impl Judge<'_> {
    fn report(&self, name: &str, ruling: Ruling, finds_cause: bool) -> Trial {
        let mut trial = Trial { name: name.to_owned(), ..ruling.trial };
        if finds_cause && trial.verdict == Verdict::Mismatch && trial.cause.is_none() {
            trial.cause = blame::cause(self).as_deref().map(printable);
        }
        Trial { inputs: (trial.verdict > Verdict::Match).then(|| self.inputs.to_json()), ..trial }
    }
}

impl Subject {
    fn samples(&self, seed: u64, edge_values: bool) -> Inputs {
        let mut inputs = self.sample_inputs(nir::Sampling { seed, edge_values }, true);
        // Whether colours are interpolated is up to the variant key, which a listing does not show.
        for (_, colour) in inputs.varyings.range_mut(Slot::COL0..Slot::FOGC) {
            *colour = Varying::constant(colour.value.0);
        }
        inputs
    }
}
