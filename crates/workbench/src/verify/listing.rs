//! Finds the instruction of somebody else's code at which a result goes wrong.
//!
//! The trace gives a suspect. Then small changes are tried on it and on the instructions around it: one that mends
//! the result on every set of inputs is far better evidence than the trace.

use isa::{Cond, Instr, Kind, Mods, Opcode, Program, Reg, Value};

use super::judge::{Difference, Judge};
use super::{SAMPLE_BUDGET, SAMPLES, suspect};

/// The search ends after about this many issue slots. Setting up a run costs as much as `LAUNCH_SLOTS` of them.
const SEARCH_SLOTS: u64 = 4_000_000;
const LAUNCH_SLOTS: u64 = 300;

pub(super) fn blame(judge: &Judge<'_>) -> Option<String> {
    let (runner, inputs) = (judge.runner, judge.inputs);
    let (emulator, gpu) = (runner.emulator_for(inputs).ok()?, runner.executable.gpu);
    let outcome = emulator.run(inputs).ok()?;
    let wrong = judge.compare(&outcome.result).difference?;
    let suspect = suspect::find(&emulator, gpu, inputs, &judge.computed().words, wrong);
    let quoted = |index: usize| {
        let line = emulator.located().line(index);
        Some(format!("line {line}: {:.120}", runner.executable.text.lines().nth(line as usize - 1)?.trim()))
    };
    let search = Search { judge, wrong, cycles: outcome.result.cycles + outcome.result.preamble_cycles };
    let tries = SEARCH_SLOTS
        / (LAUNCH_SLOTS
            + outcome.work.issue_slots
            + outcome.work.lane_instructions / 16
            + emulator.program().code.len() as u64);
    Some(match search.mend(suspect, tries as usize) {
        Some((index, mended)) => {
            format!(
                "the fault is likely at {}; the result is right with `{}` there",
                quoted(index)?,
                mended.text(gpu)
            )
        }
        None => format!("the wrong value can be traced back to {}", quoted(suspect?)?),
    })
}

struct Search<'a> {
    judge: &'a Judge<'a>,
    wrong: Difference,
    /// What the code takes as it is.
    cycles: u64,
}

impl Search<'_> {
    /// A value goes wrong before it shows, so the instructions ahead of the suspect are tried sooner than those after.
    fn mend(&self, suspect: Option<usize>, tries: usize) -> Option<(usize, Instr)> {
        let (runner, program) = (self.judge.runner, self.judge.runner.emulator.program());
        let start = suspect.map_or(program.code.len(), |suspect| suspect + 1);
        let places = (0..start).rev().chain(start..program.code.len());
        let changes =
            places.flat_map(|index| near_misses(&program.code[index]).map(move |instr| (index, instr)));

        let samples = SAMPLES.map(|(seed, edge_values)| self.judge.subject.samples(seed, edge_values));
        let others = Vec::from_iter(
            samples
                .iter()
                .filter_map(|inputs| Judge::new(runner, self.judge.subject, inputs, SAMPLE_BUDGET).ok()),
        );
        changes.take(tries).find(|(index, instr)| {
            let mut changed = program.clone();
            changed.code[*index] = instr.clone();
            self.is_mended(&changed) && others.iter().all(|judge| is_no_worse(judge, &changed))
        })
    }

    fn is_mended(&self, program: &Program) -> bool {
        // A change can make a loop endless.
        run(self.judge, program, 4 * self.cycles + 10_000).is_some_and(|result| {
            self.wrong.place.in_result(&result) != self.wrong.found && self.judge.accepts(&result)
        })
    }
}

fn is_no_worse(judge: &Judge<'_>, program: &Program) -> bool {
    run(judge, program, SEARCH_SLOTS / 4).is_none_or(|result| judge.accepts(&result))
}

fn run(judge: &Judge<'_>, program: &Program, budget: u64) -> Option<launch::RunResult> {
    let interface = judge.runner.executable.interface.clone();
    let emulator = judge.runner.emulator_with(program.code.clone(), interface, judge.inputs, budget).ok()?;
    emulator.run(judge.inputs).ok().map(|outcome| outcome.result)
}

/// The instruction with another condition or operation, or with a source negated, swapped or one register along.
fn near_misses(instr: &Instr) -> impl Iterator<Item = Instr> {
    let (opcode, info) = (instr.opcode, instr.opcode.info());
    let changed = |change: &dyn Fn(&mut Instr)| {
        let mut other = instr.clone();
        change(&mut other);
        other
    };
    let compares = |opcode| matches!(opcode, Opcode::CmpsF | Opcode::CmpsS | Opcode::CmpsU);
    let is_relative = |other: &&Opcode| {
        (other.category(), other.info().srcs.len(), other.kind() == Kind::Float, compares(**other))
            == (info.category, info.srcs.len(), info.kind == Kind::Float, compares(opcode))
    };
    let mut misses = Vec::new();
    if compares(opcode) {
        let conditions = [Cond::Eq, Cond::Ne, Cond::Lt, Cond::Ge, Cond::Gt, Cond::Le];
        misses.extend(conditions.map(|cond| changed(&|other| other.fields.cond = cond)));
    }
    if opcode.is_known_arithmetic() {
        misses.extend(
            Opcode::ALL.iter().filter(is_relative).map(|&opcode| changed(&|other| other.opcode = opcode)),
        );
        misses.extend(
            (0..instr.srcs.len()).map(|source| changed(&|other| other.srcs[source].mods ^= Mods::NEG)),
        );
        misses.extend(
            (1..instr.srcs.len()).map(|source| changed(&|other| other.srcs.swap(source - 1, source))),
        );
        for (source, step) in (0..instr.srcs.len()).flat_map(|source| [(source, 1), (source, -1)]) {
            misses.push(changed(&|other| {
                if let Value::Reg(Reg(number)) | Value::Const(number) = &mut other.srcs[source].value {
                    *number = number.saturating_add_signed(step);
                }
            }));
        }
    }
    misses.into_iter().filter(move |other| other != instr && other.opcode.is_known_arithmetic())
}
