//! Both engines on one set of inputs.

use launch::{Inputs, RunResult, Stage};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::judge::{Comparison, Difference, Judge};
use super::{Tally, Verdict, listing, passes};
use crate::{Result, Runner, printable, word_text};

/// One comparison.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Trial {
    /// Which inputs these were.
    pub name: String,
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub grounds: String,
    /// After a mismatch: the hazard, the pass of our compiler or the line of the listing that is likely to be at fault.
    pub cause: Option<String>,
    pub tally: Tally,
    /// After a mismatch or a hazard, the inputs as JSON.
    pub inputs: Option<String>,
}

impl Trial {
    fn new(verdict: Verdict, grounds: String) -> Trial {
        Trial {
            name: String::new(),
            verdict,
            grounds: printable(&grounds),
            cause: None,
            tally: Tally::default(),
            inputs: None,
        }
    }
}

impl Runner {
    /// `budget` is the interpreter's. Only a trial with a name looks for the cause of a mismatch.
    pub(crate) fn trial(&self, name: Option<&str>, inputs: &Inputs, budget: u64) -> Result<Trial> {
        let Some(subject) = &self.subject else {
            let trial =
                Trial::new(Verdict::NotCompared, "there is no NIR to compare the code with".to_owned());
            return Ok(Trial { name: name.unwrap_or_default().to_owned(), ..trial });
        };
        let judge = Judge::new(self, subject, inputs, budget);
        let mut trial = match &judge {
            Err(error) => Trial::new(Verdict::NotCompared, format!("the interpreter stopped at {error}")),
            Ok(judge) => self.judge_code(judge)?,
        };
        if let (Ok(judge), Some(_), Verdict::Mismatch, None) = (&judge, name, trial.verdict, &trial.cause) {
            trial.cause = self.blame(judge);
        }
        Ok(Trial {
            name: name.unwrap_or_default().to_owned(),
            inputs: (trial.verdict > Verdict::Match).then(|| inputs.to_json()),
            ..trial
        })
    }

    fn judge_code(&self, judge: &Judge<'_>) -> Result<Trial> {
        if let Some(reason) = self.lacking(&judge.expected) {
            return Ok(Trial::new(Verdict::NotCompared, reason.to_owned()));
        }
        let outcome = match self.emulator_for(judge.inputs)?.run(judge.inputs) {
            Ok(outcome) => outcome,
            Err(fault) => {
                let verdict =
                    if judge.excuses(&fault.cause) { Verdict::NotCompared } else { Verdict::Mismatch };
                return Ok(Trial::new(verdict, format!("the NIR finishes, but the code stops at {fault}")));
            }
        };
        let Comparison { tally, difference, is_telling } = judge.compare(&outcome.result);
        // An index out of range can land on any register, pending or not.
        let hazard = outcome.result.hazards.first().filter(|_| judge.expected.warnings.is_empty());
        let at_hazard = hazard.map(|hazard| format!("line {}: {}", hazard.line, hazard.message));
        let trial = match (difference, at_hazard) {
            (Some(difference), cause) => {
                Trial { cause, ..Trial::new(Verdict::Mismatch, describe_difference(difference, tally)) }
            }
            (None, Some(at_hazard)) => Trial::new(Verdict::Hazard, at_hazard),
            (None, None) if is_telling => Trial::new(Verdict::Match, describe_tally(tally)),
            (None, None) => {
                let warning = judge.expected.warnings.first().map(|warning| format!("; {warning}"));
                Trial::new(Verdict::NotCompared, describe_tally(tally) + &warning.unwrap_or_default())
            }
        };
        Ok(Trial { tally, ..trial })
    }

    /// Where a mismatch comes from. Finding out takes many runs.
    fn blame(&self, judge: &Judge<'_>) -> Option<String> {
        let cause = if self.run.listing.is_some() { listing::blame(judge) } else { passes::blame(judge) };
        cause.as_deref().map(printable)
    }

    /// Why a comparison would say nothing, if that is plain before the code has run.
    fn lacking(&self, expected: &RunResult) -> Option<&'static str> {
        let (driver, stage) = (&self.executable.interface.driver, self.executable.interface.driver.stage);
        let has_result =
            !(expected.outputs.is_empty() && expected.buffers.is_empty() && expected.images.is_empty());
        if self.run.listing.is_some() && driver.consts_ubo.is_some() && driver.constant_data.is_empty() {
            Some("the code reads constant data, which a listing does not hold; give them among the facts")
        } else {
            (stage == Stage::Compute && !has_result).then_some("the shader writes no buffer and no image")
        }
    }
}

fn describe_difference(Difference { place, expected, found }: Difference, tally: Tally) -> String {
    let found = found.map_or("is not written".to_owned(), |word| format!("is {}", word_text(word)));
    let others = match tally.different - 1 {
        0 => String::new(),
        1 => "; 1 more word differs".to_owned(),
        more => format!("; {more} more words differ"),
    };
    format!("{place} {found} by the code, and {} by the NIR{others}", word_text(expected))
}

fn describe_tally(tally: Tally) -> String {
    let classes = [
        (tally.equal, "equal"),
        (tally.rounded, "within float rounding"),
        (tally.undefined, "undefined in the NIR"),
        (tally.raced, "dependent on the order of invocations"),
    ];
    let counts: Vec<_> = classes
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, class)| format!("{count} {class}"))
        .collect();
    if counts.is_empty() {
        "the NIR gives no result".to_owned()
    } else {
        format!("words: {}", counts.join(", "))
    }
}
