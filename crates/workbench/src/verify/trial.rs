//! Both engines on one set of inputs.

use emu::{Cause, Emulator, Fault, Outcome};
use launch::Stage;
use nir::{Effect, Shader};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::judge::{Comparison, Difference, Judge, Unfinished};
use super::{Tally, Verdict};
use crate::run::Unknowns;
use crate::{Result, printable, word_text};

/// Code is taken to be stuck once it has had this many cycles for each step of the NIR, and this many more. No
/// instruction of the NIR becomes code that takes half as long.
const CYCLES_FOR_STEP: u64 = 1000;
const SPARE_CYCLES: u64 = 200_000;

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
    pub(super) fn new(verdict: Verdict, grounds: &str) -> Trial {
        let (name, cause, tally, inputs) = Default::default();
        Trial { name, verdict, grounds: printable(grounds), cause, tally, inputs }
    }
}

/// A trial, with what the rest of `verify` needs to know of it.
pub(crate) struct Ruling {
    pub trial: Trial,
    pub difference: Option<Difference>,
    /// Whether the code itself could not be judged. Then matches on other inputs do not clear it.
    pub leaves_doubt: bool,
    /// A measure of the time that the emulator took.
    pub work: u64,
}

impl Ruling {
    pub(super) fn new(verdict: Verdict, grounds: &str) -> Ruling {
        Ruling { trial: Trial::new(verdict, grounds), difference: None, leaves_doubt: false, work: 0 }
    }

    fn doubt(grounds: &str) -> Ruling {
        Ruling { leaves_doubt: true, ..Ruling::new(Verdict::NotCompared, grounds) }
    }
}

impl From<Unfinished> for Ruling {
    fn from(Unfinished { error, work }: Unfinished) -> Ruling {
        Ruling { work, ..Ruling::new(Verdict::NotCompared, &format!("the interpreter stopped at {error}")) }
    }
}

/// In the unit of [`Judge::work`].
pub(super) fn work_of(outcome: &Outcome) -> u64 {
    let words: usize =
        outcome.result.buffers.iter().chain(&outcome.result.images).map(|list| list.data.len()).sum();
    let emu::Work { waves, issue_slots, lane_instructions, lane_samples, lane_accesses } = outcome.work;
    1000 + 200 * waves
        + 8 * issue_slots
        + lane_instructions / 8
        + 30 * lane_samples
        + 5 * lane_accesses
        + words as u64 / 16
}

impl Judge<'_> {
    /// The cycles after which the code is taken never to end.
    fn cycles_allowed(&self) -> u64 {
        let slowest = self.runner.run.latencies.values().max().map_or(0, |&cycles| u64::from(cycles));
        let per_step = CYCLES_FOR_STEP + 8 * slowest;
        (self.profile.steps + self.runner.executable.code.len() as u64)
            .saturating_mul(per_step)
            .saturating_add(SPARE_CYCLES)
    }

    /// The cycles that the code gets.
    fn cycles(&self) -> u64 {
        self.runner.run.budget.unwrap_or(crate::DEFAULT_BUDGET).min(self.cycles_allowed())
    }

    /// The runner's code, ready for these inputs.
    pub(crate) fn emulator(&self) -> Result<Emulator> {
        let executable = &self.runner.executable;
        let mut interface = executable.interface.clone();
        interface.driver.subgroup_size = self.wave_size;
        self.runner.emulator_with(
            executable.code.clone(),
            executable.lines.clone(),
            interface,
            &self.inputs,
            self.cycles(),
        )
    }

    /// Runs the runner's code, and judges it.
    pub(crate) fn rule(&self) -> Result<Ruling> {
        let ruling = self.rule_at_this_wave_size()?;
        let other_size = self.runner.executable.unknowns.other_wave_size;
        if let Some(size) = other_size.filter(|_| ruling.trial.verdict == Verdict::Mismatch)
            && let Ok(other) =
                Judge::with_waves_of(size, self.runner, self.subject, self.inputs.clone(), self.budget)
            && other.rule_at_this_wave_size()?.trial.verdict == Verdict::Match
        {
            return Ok(Ruling { work: 2 * ruling.work + other.work(), ..Ruling::doubt(Unknowns::WAVE_SIZE) });
        }
        Ok(ruling)
    }

    fn rule_at_this_wave_size(&self) -> Result<Ruling> {
        Ok(match self.emulator()?.run(&self.inputs) {
            Ok(outcome) => Ruling { work: work_of(&outcome), ..self.rule_on_result(&outcome) },
            Err(fault) => Ruling { work: 2 * self.cycles(), ..self.rule_on_fault(&fault) },
        })
    }

    fn rule_on_fault(&self, fault: &Fault) -> Ruling {
        let grounds = format!("the NIR finishes, but the code stops at {fault}");
        let unknown = self.runner.executable.unknowns.any();
        match fault.cause {
            Cause::OutOfBudget(cycles) if cycles < self.cycles_allowed() => {
                Ruling::new(Verdict::NotCompared, &grounds)
            }
            Cause::OutOfBudget(_) | Cause::StuckBarrier { .. } if self.is_fragile() => {
                let reason =
                    self.undefined_behaviour().unwrap_or("the NIR's own way depends on undefined values");
                Ruling::new(Verdict::NotCompared, &format!("{reason}, so the code need not finish"))
            }
            Cause::OutOfBudget(_) | Cause::StuckBarrier { .. } if unknown.is_some() => {
                Ruling::doubt(&format!("{}; {grounds}", unknown.unwrap_or_default()))
            }
            Cause::OutOfBudget(cycles) => Ruling::new(
                Verdict::Mismatch,
                &format!(
                    "the NIR finishes, but after {cycles} cycles the code is still running, at line {}",
                    fault.line
                ),
            ),
            Cause::StuckBarrier { .. } | Cause::NoEnd => Ruling::new(Verdict::Mismatch, &grounds),
            _ => Ruling::doubt(&grounds),
        }
    }

    fn rule_on_result(&self, outcome: &Outcome) -> Ruling {
        let Comparison { mut tally, difference, has_evidence, .. } = self.compare(&outcome.result);
        // An index out of range can land on any register, pending or not.
        let hazard = outcome.result.hazards.first().filter(|_| self.undefined_behaviour().is_none());
        let at_hazard = hazard.map(|hazard| format!("line {}: {}", hazard.line, hazard.message));
        let unknown = difference.and_then(|_| self.runner.executable.unknowns.behind(&outcome.result));
        let mut ruling = match (difference, at_hazard) {
            (Some(_), _) if unknown.is_some() => {
                tally.unknown = std::mem::take(&mut tally.different);
                Ruling::doubt(&unknown.unwrap_or_default())
            }
            (Some(first), cause) => {
                let trial = Trial { cause, ..Trial::new(Verdict::Mismatch, &self.describe(first, tally)) };
                Ruling { trial, difference, leaves_doubt: false, work: 0 }
            }
            (None, Some(at_hazard)) => Ruling::new(Verdict::Hazard, &at_hazard),
            (None, None) if has_evidence => Ruling::new(Verdict::Match, &describe_tally(tally)),
            (None, None) => self.rule_without_evidence(tally),
        };
        ruling.trial.tally = tally;
        ruling
    }

    fn rule_without_evidence(&self, tally: Tally) -> Ruling {
        let shader = &self.subject.loaded.shader;
        match (has_effect(shader), shader.info.stage) {
            (false, Stage::Compute) => {
                Ruling::new(Verdict::NotCompared, "the shader writes no buffer and no image")
            }
            // Such shaders are common, in passes that only fill the depth buffer.
            (false, _) => {
                Ruling::new(Verdict::Match, "the NIR has no effect on any inputs, and the code had none")
            }
            (true, _) => {
                let warning = self.expected.warnings.first().map(|warning| format!("; {warning}"));
                Ruling::new(Verdict::NotCompared, &(describe_tally(tally) + &warning.unwrap_or_default()))
            }
        }
    }

    fn describe(&self, Difference { place, expected, found }: Difference, tally: Tally) -> String {
        let found = found.map_or("is not written".to_owned(), |word| format!("is {}", word_text(word)));
        let others = match tally.different - 1 {
            0 => String::new(),
            1 => "; 1 more word differs".to_owned(),
            more => format!("; {more} more words differ"),
        };
        let place = place.describe(&self.inputs, &self.expected);
        format!("{place} {found} by the code, and {} by the NIR{others}", word_text(expected))
    }
}

/// Whether any inputs could make the shader leave something behind.
fn has_effect(shader: &Shader) -> bool {
    use nir::IntrinsicOp::*;
    let func = shader.entry();
    let is_geometry = shader.info.stage == Stage::Geometry;
    let is_undefined = |value| {
        func.channels(value).all(|scalar| matches!(func[func.chase(scalar).value].kind, nir::InstKind::Undef))
    };
    func.values().filter_map(|value| func[value].as_intrinsic()).any(|intrinsic| match intrinsic.op() {
        // A geometry shader's outputs count when they are emitted.
        StoreOutput => !is_geometry && !is_undefined(intrinsic.srcs[0]),
        Barrier | Nop | Use | EndPrimitive | EndPrimitiveWithCounter => false,
        StoreShared | StoreScratch | StoreDeref | StoreReg | StoreRegIndirect | StorePreamble
        | StoreConstIr3 => false,
        op => !intrinsic.can_eliminate() && op.info().effect != Effect::Convergent,
    })
}

pub(super) fn describe_tally(tally: Tally) -> String {
    let classes = [
        (tally.equal, "equal"),
        (tally.rounded, "within float rounding"),
        (tally.nan, "NaN by both"),
        (tally.undefined, "undefined in the NIR"),
        (tally.raced, "dependent on the order of invocations"),
    ];
    let counts: Vec<_> = classes
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, class)| format!("{count} {class}"))
        .collect();
    if counts.is_empty() {
        "the NIR writes nothing on these inputs".to_owned()
    } else {
        format!("words: {}", counts.join(", "))
    }
}
