//! Says in terms of the NIR's values what goes wrong in a listing. The first line that is named is the one at fault.

use nir::InstKind;

use super::flow::{Flow, Location};
use super::repair::Repair;
use super::ties::Examination;
use crate::word_text;

/// The first step at which two runs of much the same code write something else.
pub(crate) fn first_divergence(one: &Flow, other: &Flow) -> Option<usize> {
    one.steps.iter().zip(&other.steps).position(|(own, theirs)| {
        let (own, theirs) = (&one.writes[own.writes.clone()], &other.writes[theirs.writes.clone()]);
        own.len() != theirs.len()
            || own
                .iter()
                .zip(theirs)
                .any(|(own, theirs)| own.location != theirs.location || own.values != theirs.values)
    })
}

impl Examination<'_> {
    fn quote(&self, index: usize) -> String {
        let executable = &self.judge.runner.executable;
        let line = executable.lines[index];
        format!(
            "line {line}: {:.120}",
            executable.text.lines().nth(line as usize - 1).unwrap_or_default().trim()
        )
    }

    fn name_or(&self, write: usize, otherwise: &str) -> String {
        self.holds(write).unwrap_or_else(|| otherwise.to_owned())
    }

    /// This is the faulty run, and `mended` the one with the repair.
    pub(super) fn tell_of_repair(
        &self,
        mended: &Examination,
        repair: &Repair,
        is_whole_cure: bool,
    ) -> String {
        let gpu = self.judge.runner.executable.gpu;
        let what = first_divergence(&self.flow, &mended.flow)
            .filter(|&step| self.flow.steps[step].index == repair.index)
            .and_then(|step| self.tell_of_step(mended, step));
        let rival = repair.rival.map(|rival| {
            format!(", or with a change to line {} that matches", self.judge.runner.executable.lines[rival])
        });
        let cure = if is_whole_cure {
            format!(
                "the result is right with `{}` there{}",
                repair.instr.text(gpu),
                rival.unwrap_or_default()
            )
        } else {
            "a change to that line mends these inputs, but leaves the code wrong in another way".to_owned()
        };
        format!(
            "the fault is likely at {}; {}{cure}",
            self.quote(repair.index),
            what.map(|what| what + "; ").unwrap_or_default()
        )
    }

    fn tell_of_step(&self, mended: &Examination, step: usize) -> Option<String> {
        let (own, right) = (&self.flow.steps[step], &mended.flow.steps[step]);
        let pairs = || own.writes.clone().zip(right.writes.clone());
        if let Some((wrong, meant)) = pairs()
            .find(|&(wrong, meant)| self.flow.writes[wrong].location != mended.flow.writes[meant].location)
        {
            let (stray, awaited) = (&self.flow.writes[wrong], &mended.flow.writes[meant]);
            let mut told = format!(
                "line {} needs {} in {}, but it goes to {}",
                mended.line(*awaited.readers.first()?),
                mended.name_or(meant, "its result"),
                awaited.location,
                stray.location
            );
            // In the mended run, what it overwrites is still read afterwards.
            if let Some(lost) = stray.previous
                && let Some(&reader) = mended.flow.writes[lost].readers.iter().find(|&&reader| reader > step)
            {
                told += &format!(
                    "; line {} needs {}, which line {} left there, and this overwrites it",
                    mended.line(reader),
                    mended.name_or(lost, "the value"),
                    mended.line(mended.flow.writes[lost].step)
                );
            }
            return Some(told);
        }
        if let Some((wrong, meant)) =
            own.reads.iter().zip(&right.reads).find(|(wrong, meant)| wrong.location != meant.location)
        {
            let needed = match meant.producers.first() {
                Some(&write) => {
                    let line = mended.line(mended.flow.writes[write].step);
                    format!(
                        "{}, which line {line} left in {}",
                        mended.name_or(write, "the value"),
                        meant.location
                    )
                }
                None => meant.location.to_string(),
            };
            let held = wrong.producers.first().and_then(|&write| self.holds(write));
            let held = held.map(|name| format!(", which holds {name}")).unwrap_or_default();
            return Some(format!("it needs {needed}, but reads {}{held}", wrong.location));
        }
        let (wrong, meant) = pairs()
            .find(|&(wrong, meant)| self.flow.writes[wrong].values != mended.flow.writes[meant].values)?;
        let mut values = self.flow.writes[wrong].values.iter().zip(&mended.flow.writes[meant].values);
        let (&found, &expected) = values.find(|(found, expected)| found != expected)?;
        Some(format!(
            "it gives {}, where {} is {}",
            word_text(found),
            mended.name_or(meant, "the right value"),
            word_text(expected)
        ))
    }

    /// For a fault that no small change mends.
    pub(super) fn tell_of_trace(&self) -> Option<String> {
        let wrong = self.first_wrong_write()?;
        let step = self.flow.writes[wrong].step;
        self.tell_of_lost_value(wrong).or_else(|| {
            let held = |read: &super::flow::Read| {
                Some(format!("{} ({})", read.location, self.holds(*read.producers.first()?)?))
            };
            let sources: Vec<_> = self.flow.sources(wrong).filter_map(held).collect();
            let from = if sources.is_empty() {
                String::new()
            } else {
                format!("; it reads {}", sources.join(" and "))
            };
            Some(format!(
                "the wrong value can be traced back to {}{from}",
                self.quote(self.flow.steps[step].index)
            ))
        })
    }

    /// Looks for a register that held an operand of a NIR instruction whose value the code never makes, and was
    /// overwritten before the wrong write read it.
    fn tell_of_lost_value(&self, wrong: usize) -> Option<String> {
        let is_made = |execution| self.ties.iter().flatten().any(|tie| tie.execution == execution);
        let is_still_needed = |execution: usize| {
            let lost = &self.record.executions[execution];
            let func = &self.judge.subject.loaded.pasted.functions[lost.function];
            (execution + 1..).zip(&self.record.executions[execution + 1..]).any(|(place, user)| {
                let InstKind::Alu(alu) =
                    &func.insts.get(user.scalar.value).map_or(&InstKind::Undef, |inst| &inst.kind)
                else {
                    return false;
                };
                let reads_it =
                    |src: &nir::AluSrc| func.chase(src.channel(user.scalar.component)) == lost.scalar;
                user.function == lost.function
                    && alu.op.is_per_component()
                    && alu.srcs.iter().any(reads_it)
                    && !user.is_negation
                    && !is_made(place)
            })
        };
        self.flow.inputs(wrong).find_map(|culprit| {
            let lost = self.flow.writes[culprit].previous.filter(|&lost| !self.flow.inputs(culprit).any(|input| input == lost))?;
            let tie = self.ties[lost].filter(|tie| tie.is_strong && is_still_needed(tie.execution))?;
            let (writes, Location::Register(register)) = (&self.flow.writes, self.flow.writes[lost].location) else { return None };
            // An instruction in a loop is meant to overwrite its own result.
            (self.line(writes[lost].step) != self.line(writes[culprit].step)).then(|| format!(
                "the fault is likely at {}; line {} needs {}, which line {} left in {register}; line {} overwrote it",
                self.quote(self.flow.steps[writes[culprit].step].index),
                self.line(writes[wrong].step),
                self.name_of(tie.execution).0,
                self.line(writes[lost].step),
                self.line(writes[culprit].step)
            ))
        })
    }
}
