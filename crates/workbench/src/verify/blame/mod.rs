//! Finds where a mismatch comes from: the pass of our compiler, or the line of somebody else's listing.
//!
//! For a listing, what one wave writes is tied to the NIR's values (`ties`), which ranks the instructions
//! (`suspects`). Small changes are then tried in that order (`repair`), and the outcome is put in words (`story`).

mod changes;
pub(crate) mod flow;
mod map;
pub(super) mod passes;
mod record;
mod repair;
mod story;
mod suspects;
pub(crate) mod ties;

pub use map::{NirValue, TiedValue, ValueMap};
pub(crate) use repair::Repair;
use repair::Witness;
pub(crate) use story::first_divergence;
use ties::Examination;

use super::{Judge, Verdict};
use crate::Runner;

/// A repair must hold on this many more sets of inputs, as far as this much work goes.
const WITNESSES: usize = 48;
const WORK_FOR_WITNESSES: u64 = 15_000_000;

/// `judge` has inputs on which the runner's code is wrong.
pub(super) fn cause(judge: &Judge) -> Option<String> {
    if judge.runner.run.listing.is_none() {
        return passes::blame(judge);
    }
    diagnose(judge, |faulty, repaired| match repaired {
        Some((repair, mended)) => {
            Some(faulty.tell_of_repair(mended, repair, is_whole_cure(judge.runner, repair)))
        }
        None => faulty.tell_of_trace(),
    })
}

/// Whether the repaired code passes the hazard check and a whole verification. The witnesses alone may all miss a
/// case that only the search reaches.
fn is_whole_cure(runner: &Runner, repair: &Repair) -> bool {
    let mut executable = runner.executable.clone();
    executable.code[repair.index] = repair.instr.clone();
    Runner::assemble(runner.subject.clone(), executable, runner.inputs.clone(), Vec::new(), &runner.run)
        .and_then(|repaired| repaired.verify_with(false))
        .is_ok_and(|verification| verification.verdict == Verdict::Match)
}

/// Examines a failing run of a listing, and looks for a repair. `conclude` gets that run, and the run with the repair.
pub(crate) fn diagnose<T>(
    judge: &Judge,
    conclude: impl FnOnce(&Examination, Option<(&Repair, &Examination)>) -> Option<T>,
) -> Option<T> {
    let others = other_judges(judge);
    let mut witnesses: Vec<_> = others.iter().chain([judge]).filter_map(Witness::new).collect();
    // Most tries end at the first witness, so that is one which fails quickly. Ties are best on inputs that we made.
    witnesses.sort_by_key(|witness| witness.work() * if std::ptr::eq(witness.judge, judge) { 2 } else { 1 });
    let first = witnesses.iter_mut().position(Witness::fails)?;
    witnesses[..=first].rotate_right(1);
    let (judge, first_wave) = witnesses.first().map(|witness| (witness.judge, witness.wave()))?;
    let mut emulator = judge.emulator().ok()?;
    let faulty = Examination::new(judge, &emulator, first_wave);
    let Some(repair) = repair::find(&faulty, &mut witnesses) else { return conclude(&faulty, None) };
    let original = emulator.clone();
    emulator.replace(repair.index, repair.instr.clone());
    let in_wave = |wave| [&original, &emulator].map(|emulator| Examination::new(judge, emulator, wave));
    let mut waves = (first_wave..first_wave + 8).map(in_wave).take_while(|[faulty, _]| faulty.flow.width > 0);
    let shown = waves.find(|[faulty, mended]| first_divergence(&faulty.flow, &mended.flow).is_some());
    let [faulty, mended] = shown.unwrap_or_else(|| in_wave(first_wave));
    conclude(&faulty, Some((&repair, &mended)))
}

/// Inputs near the failing ones, which take much the same paths, and fresh ones.
fn other_judges<'a>(judge: &Judge<'a>) -> Vec<Judge<'a>> {
    let (mut explorer, mut judges, mut work) = (judge.runner.explorer(judge.subject), Vec::new(), 0);
    let can_be_varied = explorer.can_vary(&judge.inputs);
    for turn in 0..WITNESSES {
        let inputs = match turn % 3 {
            0 | 1 if can_be_varied => explorer.with_other_floats(&judge.inputs),
            _ => explorer.fresh(),
        };
        match Judge::new(judge.runner, judge.subject, inputs, judge.budget.min(super::SAMPLE_BUDGET)) {
            Ok(other) => {
                work += other.work();
                judges.extend(other.undefined_behaviour().is_none().then_some(other));
            }
            Err(unfinished) => work += unfinished.work,
        }
        if work > WORK_FOR_WITNESSES && turn >= 2 {
            break;
        }
    }
    judges
}
