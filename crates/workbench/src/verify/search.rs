//! Looks for inputs on which the code goes wrong, guided by the coverage of the NIR.
//!
//! This is the loop of a greybox fuzzer such as AFL. Inputs that reach something new join a pool, and further ones
//! are fresh or vary a member of the pool. The operands of comparisons suggest changes, as in Redqueen.

use launch::Inputs;
use nir::{Explorer, Substitution};

use super::coverage::{Coverage, Profile, Reached};
use super::judge::{Judge, Unfinished};
use super::trial::{Ruling, describe_tally};
use super::{Tally, Trial, Verdict};
use crate::run::Subject;
use crate::{Result, Runner};

/// Unless told how many sets of inputs to try, the search ends after this much work, which takes about a second.
const WORK: u64 = 120_000_000;
/// It ends sooner once this many sets in a row have reached nothing new.
const PATIENCE: u32 = 300;
/// With all lines and branches covered, it also ends after this much work that reaches nothing new.
const WORK_WHEN_COVERED: u64 = 25_000_000;
/// The interpreter's budget for one set. Inputs that need much teach little for their time, so it starts low, and grows
/// while most sets pass it. Now and then a set gets the largest.
const FIRST_BUDGET: u64 = 4_000;
const LARGEST_BUDGET: u64 = 64_000;
/// A mismatch counts if it is still there each time that the floats are moved a little.
const NUDGES: u32 = 2;

pub(super) struct Search<'a> {
    runner: &'a Runner,
    subject: &'a Subject,
    finds_cause: bool,
    explorer: Explorer,
    pool: Vec<(Inputs, Profile)>,
    /// By all runs that were defined, and by those that matched.
    reached: Reached,
    matched: Reached,
    work: u64,
    budget: u64,
    /// How many more sets have passed that budget than have kept to it.
    overspent: i32,
    /// The first trial in which the code could not be judged.
    pub doubt: Option<Trial>,
}

impl<'a> Search<'a> {
    pub fn new(runner: &'a Runner, subject: &'a Subject, finds_cause: bool) -> Search<'a> {
        let (pool, reached, matched) = Default::default();
        Search {
            runner,
            subject,
            finds_cause,
            explorer: runner.explorer(subject),
            pool,
            reached,
            matched,
            work: 0,
            budget: FIRST_BUDGET,
            overspent: 0,
            doubt: None,
        }
    }

    pub fn coverage(&self) -> Coverage {
        self.matched.coverage(&self.subject.loaded.pasted)
    }

    /// Compares on inputs that the user gave, which stand as they are.
    pub fn try_given(&mut self, name: &str, inputs: Inputs, budget: u64) -> Result<Trial> {
        let judge = match Judge::new(self.runner, self.subject, inputs, budget) {
            Ok(judge) => judge,
            Err(unfinished) => return Ok(Trial { name: name.to_owned(), ..Ruling::from(unfinished).trial }),
        };
        let ruling = judge.rule()?;
        self.note(&judge, &ruling, name, false);
        Ok(judge.report(name, ruling, self.finds_cause))
    }

    /// Compares on inputs that we made.
    pub fn try_made(&mut self, name: &str, inputs: Inputs, budget: u64) -> Result<Trial> {
        let judged = Judge::new(self.runner, self.subject, inputs, budget);
        Ok(self.conclude(name, judged)?.0)
    }

    /// Also says whether the inputs reached anything new.
    fn conclude(
        &mut self,
        name: &str,
        judged: std::result::Result<Judge<'a>, Unfinished>,
    ) -> Result<(Trial, bool)> {
        let judge = match judged {
            Ok(judge) => judge,
            Err(unfinished) => {
                let ruling = Ruling::from(unfinished);
                self.work += ruling.work;
                return Ok((Trial { name: name.to_owned(), ..ruling.trial }, false));
            }
        };
        let mut ruling = judge.rule()?;
        if ruling.trial.verdict == Verdict::Mismatch
            && ruling.trial.cause.is_none()
            && !self.withstands_nudges(&judge)?
        {
            ruling = Ruling::new(
                Verdict::NotCompared,
                "the results differ, but not if the floats are a little different",
            );
        }
        let is_new = self.note(&judge, &ruling, name, true);
        if ruling.trial.verdict == Verdict::Mismatch
            && let Some((judge, ruling)) = self.simpler(&judge, &ruling)?
        {
            return Ok((judge.report(name, ruling, self.finds_cause), is_new));
        }
        Ok((judge.report(name, ruling, self.finds_cause), is_new))
    }

    fn note(&mut self, judge: &Judge, ruling: &Ruling, name: &str, can_be_varied: bool) -> bool {
        self.work += judge.work() + ruling.work;
        if ruling.leaves_doubt {
            self.doubt.get_or_insert_with(|| Trial { name: name.to_owned(), ..ruling.trial.clone() });
        }
        let is_new_match = ruling.trial.verdict == Verdict::Match && self.matched.add(&judge.profile.reached);
        let is_new =
            judge.undefined_behaviour().is_none() && self.reached.add(&judge.profile.reached) || is_new_match;
        if is_new && can_be_varied {
            self.pool.push((judge.inputs.clone(), judge.profile.clone()));
        }
        is_new
    }

    /// A wrong instruction is wrong for nearby numbers too. A value that falls just on the other side of a threshold,
    /// through rounding, is not.
    fn withstands_nudges(&mut self, judge: &Judge<'a>) -> Result<bool> {
        for _ in 0..NUDGES {
            let nudged = self.explorer.nudged(&judge.inputs);
            if nudged != judge.inputs && self.failing(nudged, judge.budget)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn failing(&mut self, inputs: Inputs, budget: u64) -> Result<Option<(Judge<'a>, Ruling)>> {
        let Ok(judge) = Judge::new(self.runner, self.subject, inputs, budget) else { return Ok(None) };
        let ruling = judge.rule()?;
        self.work += judge.work() + ruling.work;
        Ok((ruling.trial.verdict == Verdict::Mismatch).then_some((judge, ruling)))
    }

    /// The same mismatch in one fragment or one workgroup, if it shows there.
    fn simpler(&mut self, judge: &Judge<'a>, ruling: &Ruling) -> Result<Option<(Judge<'a>, Ruling)>> {
        let pixel = ruling.difference.and_then(|wrong| judge.inputs.more_pixels().nth(wrong.place.pixel()?));
        let fewer = match pixel {
            Some((column, row)) => judge.inputs.at_pixel(column, row),
            None => Inputs { workgroups: [1; 3], more_quads: Vec::new(), ..judge.inputs.clone() },
        };
        if fewer == judge.inputs { Ok(None) } else { self.failing(fewer, judge.budget) }
    }

    fn next_inputs(&mut self) -> Inputs {
        if self.pool.is_empty() || self.explorer.choose(3) == 0 {
            return self.explorer.fresh();
        }
        // Later members of the pool have come further, and quicker ones can be varied more often.
        let [one, other, third] = [(); 3].map(|()| self.explorer.choose(self.pool.len()));
        let later = one.max(other);
        let place = if 3 * self.pool[third].1.work < self.pool[later].1.work { third } else { later };
        let (parent, profile) = &self.pool[place];
        let substitutions: Vec<Substitution> = profile.substitutions(&self.reached);
        self.explorer.varied(parent, &substitutions)
    }

    /// Runs the NIR, once more with larger resources if it went past their ends.
    fn judge_fitted(&mut self, inputs: Inputs) -> std::result::Result<Judge<'a>, Unfinished> {
        let own = if self.explorer.choose(16) == 0 { LARGEST_BUDGET } else { self.budget };
        let budget = self.runner.run.budget.unwrap_or(own);
        let judge = Judge::new(self.runner, self.subject, inputs, budget);
        self.overspent = (self.overspent + if judge.is_err() { 1 } else { -2 }).max(-4);
        if self.overspent >= 3 {
            (self.budget, self.overspent) = ((2 * self.budget).min(LARGEST_BUDGET), 0);
        }
        let judge = judge?;
        if judge.expected.overruns.is_empty() {
            return Ok(judge);
        }
        let mut larger = judge.inputs.clone();
        if !self.explorer.enlarge(&mut larger, &judge.expected.overruns) {
            return Ok(judge);
        }
        self.work += judge.work();
        Judge::new(self.runner, self.subject, larger, budget)
    }

    /// One trial that sums up the search, and then the one that failed, if any did. Also gives how many sets matched.
    pub fn run(&mut self, tries: Option<u32>) -> Result<(Vec<Trial>, u32)> {
        let (mut count, mut matches, mut fruitless, mut limit) = (0, 0, 0, WORK);
        let (mut tally, mut last_grounds, mut failure) = (Tally::default(), String::new(), None);
        self.work = 0;
        while tries.map_or(self.work < limit && fruitless < PATIENCE, |tries| count < tries) {
            let inputs = self.next_inputs();
            self.work += inputs.buffers.iter().map(|buffer| buffer.data.len() as u64).sum::<u64>()
                + inputs
                    .textures
                    .iter()
                    .chain(&inputs.images)
                    .map(|texture| texture.data.len() as u64)
                    .sum::<u64>();
            let judged = self.judge_fitted(inputs);
            let (trial, is_new) = self.conclude("inputs found by search", judged)?;
            match trial.verdict {
                Verdict::Match => matches += 1,
                Verdict::NotCompared => last_grounds.clone_from(&trial.grounds),
                _ => {
                    failure = Some(trial);
                    break;
                }
            }
            tally.add(trial.tally);
            fruitless = if is_new { 0 } else { fruitless + 1 };
            if is_new || count == 0 {
                let coverage = self.coverage();
                let is_covered = coverage.missed.is_empty() && coverage.branches_taken == coverage.branches;
                limit = if is_covered { WORK.min(self.work + WORK_WHEN_COVERED) } else { WORK };
            }
            count += 1;
        }
        let summary = match matches {
            0 => Trial::new(Verdict::NotCompared, &last_grounds),
            _ => {
                Trial::new(Verdict::Match, &format!("{matches} could be compared; {}", describe_tally(tally)))
            }
        };
        let name = format!("{count} more {}", if count == 1 { "set" } else { "sets" });
        Ok((
            (count > 0).then_some(Trial { name, tally, ..summary }).into_iter().chain(failure).collect(),
            matches,
        ))
    }
}
