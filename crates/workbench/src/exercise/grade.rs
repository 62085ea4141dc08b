//! Marks an answer.
//!
//! Its code is held against the exercise's shader on the author's tests, on samples, on inputs that `verify` searches
//! for, and on inputs made of the code's own constants. If the answer is another source, the two also change places, so
//! that the search covers the answer's branches too. The seed comes from the code, so no answer can be fitted to its inputs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Demand, Exercise, unit};
use crate::link::{Session, fingerprint};
use crate::recognise::Paste;
use crate::run::Subject;
use crate::{Error, ErrorKind, Options, Result, RunOptions, Runner, Verdict};

/// How many sets of inputs each search tries.
const TRIES: u32 = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    /// It is right, and meets every goal.
    pub has_passed: bool,
    /// Why it is not right, if it is not.
    pub fault: Option<String>,
    /// Empty if it has no code.
    pub goals: Vec<Goal>,
    /// Only a right answer has one.
    pub score: Option<Score>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub text: String,
    /// The answer's figure, if the goal is one.
    pub found: Option<u32>,
    pub is_met: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub unit: String,
    pub own: u32,
    /// For the exercise's shader, left to itself.
    pub compiler: u32,
    /// 100 is as good as the compiler, and more is better.
    pub points: u32,
}

impl Marks {
    pub fn of_fault(fault: String) -> Marks {
        Marks { has_passed: false, fault: Some(fault), goals: Vec::new(), score: None }
    }
}

impl Exercise {
    /// Only the parts that the exercise leaves open are taken from the answer. An error is the exercise's own fault.
    pub fn grade(&self, answer: &Session) -> Result<Marks> {
        let mut attempt = self.starting_point();
        self.edit.iter().for_each(|part| part.copy(answer, &mut attempt));
        let unaided = Options {
            debug: Default::default(),
            skip: Default::default(),
            orders: Default::default(),
            rules: None,
            max_regs: None,
            ..self.options.clone()
        };
        let samples = RunOptions { listing: None, ..attempt.run.clone() };
        let own_fault = |error: Error| {
            Error::new(ErrorKind::Exercise, format!("its shader or its tests are at fault: {error}"))
        };
        let compilers = Runner::new(self.reference(), &unaided, &samples)
            .and_then(|it| figures(&it))
            .map_err(own_fault)?;
        for test in &self.tests {
            let run = RunOptions { inputs: Some(test.clone()), ..RunOptions::default() };
            crate::check_inputs(self.reference(), &unaided, &run).map_err(own_fault)?;
        }
        let judged = Runner::new(&attempt.source, &attempt.options, &attempt.run)
            .and_then(|runner| Ok((self.fault(&attempt, &runner)?, figures(&runner)?, runner)));
        let (fault, figures, runner) = match judged {
            Ok(judged) => judged,
            Err(error) => {
                return Ok(Marks::of_fault(error.to_string().lines().next().unwrap_or_default().to_owned()));
            }
        };
        let goals = Vec::from_iter(self.target.demands().map(|demand| goal(&demand, &figures, &runner)));
        Ok(Marks {
            has_passed: fault.is_none() && goals.iter().all(|goal| goal.is_met),
            score: fault.is_none().then(|| self.score(&figures, &compilers)),
            fault,
            goals,
        })
    }

    fn reference(&self) -> &str {
        self.reference.as_deref().unwrap_or(&self.source)
    }

    fn fault(&self, attempt: &Session, answer: &Runner) -> Result<Option<String>> {
        if let Some(hazard) = answer.hazards().first() {
            return Ok(Some(format!("on line {}, {}", hazard.line, hazard.message)));
        }
        let seed = u64::from_str_radix(&fingerprint(&crate::hex(answer.parts().words)), 16).unwrap_or(0);
        let run = RunOptions { seed, tries: Some(TRIES), ..RunOptions::default() };
        let options = &attempt.options;
        let pairing = |source: &str, code: &Runner, run: &RunOptions| {
            let subject = Subject::new(&Paste::of_source(source, options)?, options, run)?;
            let (wanted, given) = (subject.loaded.shader.info.stage, code.executable.interface.driver.stage);
            if wanted != given {
                return Err(Error::new(
                    ErrorKind::Source,
                    format!("this is a {given} shader, and a {wanted} shader is wanted"),
                ));
            }
            Runner::of(subject, code.executable.clone(), run)
        };
        for (number, test) in (1..).zip(&self.tests) {
            let trial =
                pairing(self.reference(), answer, &RunOptions { inputs: Some(test.clone()), ..run.clone() })?
                    .compare()?;
            if trial.verdict != Verdict::Match {
                return Ok(Some(format!("on test {number}, {}", trial.grounds)));
            }
        }
        let forwards = pairing(self.reference(), answer, &run)?;
        let verification = forwards.verify_with(false)?;
        if verification.verdict != Verdict::Match {
            return Ok(Some(verification.grounds));
        }
        if let Some(trial) = forwards.fault_at_own_constants()? {
            return Ok(Some(trial.grounds));
        }
        if attempt.source == self.reference() {
            return Ok(None);
        }
        let plain = Options { rules: None, max_regs: None, ..options.clone() };
        let backwards = pairing(&attempt.source, &Runner::new(self.reference(), &plain, &run)?, &run)?
            .verify_with(false)?;
        Ok((backwards.verdict == Verdict::Mismatch)
            .then(|| "on some inputs, it does not compute what the exercise's shader does".to_owned()))
    }

    /// By the target's cycles, slots, registers or waves, whichever it names first; and else by slots.
    fn score(&self, own: &Figures, compilers: &Figures) -> Score {
        let (at_most, at_least) = (&self.target.at_most, &self.target.at_least);
        let named =
            ["cycles", "instrs", "full_regs"].into_iter().find(|figure| at_most.contains_key(*figure));
        let figure = named.or(at_least.contains_key("max_waves").then_some("max_waves")).unwrap_or("instrs");
        let (own, compiler) = (own[figure], compilers[figure]);
        let (over, under) = if figure == "max_waves" { (own, compiler) } else { (compiler, own) };
        let points = (100.0 * f64::from(over) / f64::from(under.max(1))).round() as u32;
        Score { unit: unit(figure, own), own, compiler, points }
    }
}

type Figures = BTreeMap<String, u32>;

/// The cycles are those of a run on the first test, or else on the usual samples.
fn figures(runner: &Runner) -> Result<Figures> {
    let mut figures = runner.figures();
    figures.insert("cycles".to_owned(), runner.run()?.cycles.try_into().unwrap_or(u32::MAX));
    Ok(figures)
}

/// Texts are looked for in the decoded instructions, so that a comment meets no goal.
fn goal(demand: &Demand, figures: &Figures, runner: &Runner) -> Goal {
    let has = |text: &str| {
        runner.executable.code.iter().any(|instr| instr.text(runner.executable.gpu).contains(text))
    };
    let (found, is_met) = match *demand {
        Demand::AtMost(figure, most) => (Some(figures[figure]), figures[figure] <= most),
        Demand::AtLeast(figure, least) => (Some(figures[figure]), figures[figure] >= least),
        Demand::With(text) => (None, has(text)),
        Demand::Without(text) => (None, !has(text)),
    };
    Goal { text: demand.to_string(), found, is_met }
}
