//! `verify`: the NIR on the interpreter against the code on the emulator.

mod computed;
mod judge;
mod listing;
mod passes;
mod place;
mod suspect;
#[cfg(test)]
mod tests;
mod trial;

use launch::{Inputs, Slot, Varying};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use judge::Tally;
pub use trial::Trial;

use crate::run::Subject;
use crate::{Finding, Options, Result, RunOptions, Runner};

/// The sets of samples that are tried: how far each seed is from the one asked for, and whether it has edge values.
const SAMPLES: [(u64, bool); 5] = [(0, false), (1, false), (2, false), (3, false), (4, true)];
/// Samples may send a loop round for very long. Such a set is given up after this many NIR instructions.
pub(crate) const SAMPLE_BUDGET: u64 = 100_000;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing could be compared.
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
    /// One for each set of inputs, up to the first mismatch.
    pub trials: Vec<Trial>,
    /// The hazards that the static check found in the code.
    pub hazards: Vec<Finding>,
}

/// Compares the interpreter and the emulator on the given inputs, if there are any, and on several sets of samples.
pub fn verify(source: &str, options: &Options, run: &RunOptions) -> Result<Verification> {
    Runner::new(source, options, run)?.verify()
}

impl Runner {
    /// Compares the interpreter and the emulator on this runner's inputs.
    pub fn compare(&self) -> Result<Trial> {
        let name = if self.run.inputs.is_some() { "the given inputs" } else { "the samples" };
        self.trial(Some(name), &self.inputs, self.run.budget.unwrap_or(crate::DEFAULT_BUDGET))
    }

    /// See [`verify`].
    pub fn verify(&self) -> Result<Verification> {
        let is_one_enough = self.run.inputs.is_some() || self.subject.is_none();
        let mut trials = Vec::from_iter(is_one_enough.then(|| self.compare()).transpose()?);
        for (subject, (step, edge_values)) in self.subject.iter().cycle().zip(SAMPLES) {
            if trials.iter().any(|trial| trial.verdict == Verdict::Mismatch) {
                break;
            }
            let (seed, edge_values) = (self.run.seed.wrapping_add(step), edge_values || self.run.edge_values);
            let name = format!("{} of seed {seed}", if edge_values { "edge values" } else { "samples" });
            trials.push(self.trial(
                Some(&name),
                &subject.samples(seed, edge_values),
                self.run.budget.unwrap_or(SAMPLE_BUDGET),
            )?);
        }
        let hazards = self.hazards();
        let verdicts =
            trials.iter().map(|trial| trial.verdict).chain(hazards.first().map(|_| Verdict::Hazard));
        Ok(Verification { verdict: verdicts.max().unwrap_or(Verdict::NotCompared), trials, hazards })
    }

    /// What the static check holds against the code.
    pub(crate) fn hazards(&self) -> Vec<Finding> {
        let mut found = self.findings();
        found.retain(|finding| finding.is_hazard);
        found
    }
}

impl Subject {
    fn samples(&self, seed: u64, edge_values: bool) -> Inputs {
        let mut inputs =
            nir::sample_inputs(&self.loaded.shader, &self.driver, nir::Sampling { seed, edge_values });
        // Whether colours are interpolated is up to the variant key, which a listing does not show.
        for (_, colour) in inputs.varyings.range_mut(Slot::COL0..Slot::FOGC) {
            *colour = Varying::constant(colour.value.0);
        }
        inputs
    }
}
