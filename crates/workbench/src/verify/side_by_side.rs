//! The results of both engines on a runner's inputs, for those who show them word by word.

use std::collections::BTreeSet;

use launch::RunResult;

use super::{Place, Trial};
use crate::{Error, ErrorKind, Result, RunReport, Runner};

pub struct SideBySide {
    pub found: RunResult,
    /// The interpreter's result, or why it has none. `None` without NIR.
    pub expected: Option<Result<RunResult>>,
    /// The words whose difference neither rounding, nor an undefined value, nor a race explains.
    pub wrong: BTreeSet<Place>,
    /// Without its cause, which takes many more runs.
    pub trial: Trial,
    /// The emulator's and the interpreter's results as reports, less their buffers and images.
    pub emulated: RunReport,
    pub interpreted: Option<Result<RunReport>>,
}

impl Runner {
    pub fn side_by_side(&self) -> Result<SideBySide> {
        let outcome = self.emulator.run(&self.inputs).map_err(|fault| self.executable.error(&fault))?;
        let (trial, wrong, expected) = match self.judge(self.run.budget.unwrap_or(crate::DEFAULT_BUDGET)) {
            Ok(judge) => (judge.rule()?.trial, judge.compare(&outcome.result).wrong, Ok(judge.expected)),
            Err(trial) => {
                let error = Error::new(ErrorKind::Source, &trial.grounds);
                (*trial, Vec::new(), Err(error))
            }
        };
        let expected = self.subject.is_some().then_some(expected);
        // What was assumed of NIR is among a compile's notes already.
        let notes = if self.subject.is_some() { &[] } else { self.notes.as_slice() };
        let report = |result: &RunResult, issue_slots| RunReport {
            buffers: Vec::new(),
            images: Vec::new(),
            ..RunReport::new(result.clone(), issue_slots, notes)
        };
        Ok(SideBySide {
            emulated: report(&outcome.result, outcome.work.issue_slots),
            interpreted: expected
                .as_ref()
                .map(|it| it.as_ref().map(|it| report(it, 0)).map_err(Error::clone)),
            found: outcome.result,
            expected,
            wrong: BTreeSet::from_iter(wrong),
            trial: Trial { name: self.name_of_inputs().to_owned(), ..trial },
        })
    }
}
