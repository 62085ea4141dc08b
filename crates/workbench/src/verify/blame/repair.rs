//! Searches for one small change that mends a listing, as generate-and-validate program repair does.
//!
//! A change that gives the right results on the failing inputs and on many others is far better evidence of where a
//! fault lies than any trace. It must also encode, and add no hazard.

use std::collections::HashSet;

use emu::{Cause, Emulator, Fault};
use isa::{Instr, Operand};

use super::changes::{Change, Operands};
use super::flow::Location;
use super::ties::Examination;
use crate::verify::judge::{Difference, Judge};
use crate::verify::trial::work_of;

/// The search ends after this much work, which takes about a second and a half.
const WORK: u64 = 150_000_000;
/// A run that does not end does not tell its work. Each of its cycles counts as this much, at least.
const WORK_FOR_CYCLE: u64 = 6;

pub(crate) struct Repair {
    pub index: usize,
    pub instr: Instr,
    /// Where a value is written to one register and sought in another, a change to either instruction may mend the
    /// result. This is the other one.
    pub rival: Option<usize>,
}

/// Inputs, with the code ready to run on them.
pub(super) struct Witness<'a> {
    pub judge: &'a Judge<'a>,
    emulator: Emulator,
    /// What the code as it is gets wrong on them, once that has been looked for.
    wrong: Option<Difference>,
    /// How many hazards its run has.
    hazards: usize,
    work: u64,
    /// Wide waves that use memory make a cycle dear.
    work_for_cycle: u64,
}

impl<'a> Witness<'a> {
    /// `None` if right code need not finish on these inputs.
    pub fn new(judge: &'a Judge<'a>) -> Option<Witness<'a>> {
        let emulator = judge.emulator().ok()?;
        let outcome = emulator.run(&judge.inputs).ok();
        if outcome.is_none() && judge.is_fragile() {
            return None;
        }
        // A change can make a loop endless, and the fault may have cut one short.
        let taken = outcome.as_ref().map_or(0, |it| it.result.cycles + it.result.preamble_cycles);
        let cycles = 2 * taken + 100 * judge.profile.steps + 10_000;
        let work = outcome.as_ref().map_or(WORK_FOR_CYCLE * cycles, work_of);
        Some(Witness {
            judge,
            emulator: emulator.with_budget(cycles),
            wrong: None,
            hazards: outcome.as_ref().map_or(0, |outcome| outcome.result.hazards.len()),
            work,
            work_for_cycle: work.checked_div(taken).unwrap_or(0).max(WORK_FOR_CYCLE),
        })
    }

    pub fn fails(&mut self) -> bool {
        let outcome = self.emulator.run(&self.judge.inputs);
        self.wrong = outcome.as_ref().ok().and_then(|outcome| self.judge.compare(&outcome.result).difference);
        self.wrong.is_some() || outcome.is_err()
    }

    /// The work that one run takes.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The wave in which the wrong word is likely to be made.
    pub fn wave(&self) -> u64 {
        let pixel = self.wrong.and_then(|wrong| wrong.place.pixel());
        pixel.map_or(0, |pixel| (4 + pixel) / self.emulator.wave_size()) as u64
    }

    fn passes(&mut self, index: usize, instr: &Instr, work: &mut u64) -> bool {
        let original = self.emulator.replace(index, instr.clone());
        let outcome = self.emulator.run(&self.judge.inputs);
        self.emulator.replace(index, original);
        *work += match &outcome {
            Ok(outcome) => work_of(outcome),
            Err(Fault { cause: Cause::OutOfBudget(cycles), .. }) => self.work_for_cycle * cycles,
            Err(_) => self.work,
        };
        let before = self.judge.work();
        let passes = outcome.is_ok_and(|outcome| {
            let is_mended = |wrong: Difference| {
                wrong.place.in_result(&outcome.result) != wrong.found
                    && self.judge.accepts_word(wrong.place, &outcome.result)
            };
            outcome.result.hazards.len() <= self.hazards
                && self.wrong.is_none_or(is_mended)
                && self.judge.accepts(&outcome.result)
        });
        *work += self.judge.work() - before;
        passes
    }
}

struct Search<'s, 'a> {
    examination: &'s Examination<'a>,
    witnesses: &'s mut [Witness<'a>],
    hazards: usize,
    work: u64,
}

/// The first witness is the one that was examined.
pub(super) fn find<'a>(examination: &Examination<'a>, witnesses: &mut [Witness<'a>]) -> Option<Repair> {
    let (runner, suspects) = (examination.judge.runner, examination.suspects());
    let (code, operands) = (&runner.executable.code, Operands::new(examination, &suspects));
    // The chance of a try falls with the suspect's rank, and with the number of changes like it.
    let with_kinds = |(rank, &index): (usize, &usize)| {
        Change::ALL.map(|(change, size)| ((rank + 2) * size, index, change))
    };
    let mut plan: Vec<_> = suspects.iter().enumerate().flat_map(with_kinds).collect();
    plan.sort_by_key(|&(order, ..)| order);
    let mut search = Search { examination, witnesses, hazards: runner.hazards().len(), work: 0 };
    let mut tried = HashSet::new();
    for (_, index, change) in plan {
        for instr in operands.changed(&code[index], change) {
            if search.work > WORK {
                return None;
            }
            if tried.insert((index, instr.clone())) && search.mends(index, &instr) {
                return Some(search.settle(index, instr));
            }
        }
    }
    None
}

impl Search<'_, '_> {
    fn mends(&mut self, index: usize, instr: &Instr) -> bool {
        let runner = self.examination.judge.runner;
        let (gpu, declared) = (runner.executable.gpu, &runner.executable.interface.declared);
        let is_encoded = |words: Vec<u64>| {
            isa::decode_word(words[0], gpu).is_some_and(|decoded| decoded.text(gpu) == instr.text(gpu))
        };
        if !isa::encode(std::slice::from_ref(instr), gpu).is_ok_and(is_encoded) {
            return false;
        }
        if let Some(place) =
            self.witnesses.iter_mut().position(|witness| !witness.passes(index, instr, &mut self.work))
        {
            // A witness that has told against one change is likely to tell against the next.
            self.witnesses[place.min(1)..=place].rotate_right(1);
            return false;
        }
        let mut program = runner.emulator.program().clone();
        program.code[index] = instr.clone();
        let findings = crate::check::findings(&program, &runner.executable.lines, gpu, declared);
        self.work += 300 * program.code.len() as u64;
        findings.iter().filter(|finding| finding.is_hazard).count() <= self.hazards
    }

    /// Chooses between a repair and its rival. An allocator likes to give a result the register of a source that
    /// dies there, so the code that does more of that is taken to be what was meant.
    fn settle(&mut self, index: usize, instr: Instr) -> Repair {
        let Some((other, rival)) =
            self.rival(index, &instr).filter(|(other, rival)| self.mends(*other, rival))
        else {
            return Repair { index, instr, rival: None };
        };
        let code = &self.examination.judge.runner.executable.code;
        let in_place = |instr: &Instr| {
            i32::from(instr.dsts.iter().any(|dst| instr.srcs.iter().any(|src| src.value == dst.value)))
        };
        let gain = |index: usize, instr: &Instr| in_place(instr) - in_place(&code[index]);
        if gain(other, &rival) > gain(index, &instr) {
            Repair { index: other, instr: rival, rival: Some(index) }
        } else {
            Repair { index, instr, rival: Some(other) }
        }
    }

    /// For a reader that is to read elsewhere, the writer writing here instead; and the other way round.
    fn rival(&self, index: usize, mended: &Instr) -> Option<(usize, Instr)> {
        let (flow, code) = (&self.examination.flow, &self.examination.judge.runner.executable.code);
        let (step, original) = (flow.steps.iter().position(|step| step.index == index)?, &code[index]);
        let location = |operand: &Operand| {
            Some(Location::Register(isa::check::Name { reg: operand.reg()?, half: operand.half }))
        };
        if let Some((old, new)) =
            original.srcs.iter().zip(&mended.srcs).find(|(old, new)| old.value != new.value)
        {
            let write = flow
                .writes
                .iter()
                .rfind(|write| write.step < step && Some(write.location) == location(new))?;
            let writer = flow.steps[write.step].index;
            let mut rival = code[writer].clone();
            rival.dsts.iter_mut().find(|dst| dst.value == new.value)?.value = old.value;
            return Some((writer, rival));
        }
        let (old, new) = original.dsts.iter().zip(&mended.dsts).find(|(old, new)| old.value != new.value)?;
        let reads_it =
            |step: &&super::flow::Node| step.reads.iter().any(|read| Some(read.location) == location(new));
        let reader = flow.steps[step + 1..].iter().find(reads_it)?.index;
        let mut rival = code[reader].clone();
        rival.srcs.iter_mut().find(|src| src.value == new.value)?.value = old.value;
        Some((reader, rival))
    }
}
