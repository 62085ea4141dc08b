//! Both engines on one set of inputs.

use launch::{Inputs, RunResult, Slot, Stage};
use nir::{BaseType, Liberty, Shader};
use serde::{Deserialize, Serialize};

use super::compare::{Difference, Judge, Place};
use super::{Tally, Verdict};
use crate::{Result, Runner, printable, word_text};

/// The relative errors that need no further evidence, in a shader with 16-bit floats and in one without.
const TOLERANCES: [f32; 2] = [1.0 / 512.0, 1.0 / 262_144.0];

/// One comparison.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// Which inputs these were.
    pub name: String,
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub grounds: String,
    pub tally: Tally,
    /// After a mismatch or a hazard, the inputs as JSON.
    pub inputs: Option<String>,
}

impl Runner {
    /// `budget` is the interpreter's.
    pub(super) fn trial(&self, name: &str, inputs: &Inputs, budget: u64) -> Result<Trial> {
        let conclude = |verdict, grounds: String, tally| {
            let inputs = (verdict > Verdict::Match).then(|| inputs.to_json());
            Ok(Trial { name: name.to_owned(), verdict, grounds: printable(&grounds), tally, inputs })
        };
        let wave_size = self.executable.launch.driver.subgroup_size;
        let interpret = |liberty| {
            self.subject.interpret_on(
                inputs,
                wave_size,
                nir::RunOptions { budget, liberty, ..Default::default() },
            )
        };
        let expected = match interpret(Liberty::None) {
            Ok(expected) => expected,
            Err(error) => {
                return conclude(
                    Verdict::NotCompared,
                    format!("the interpreter stopped at {error}"),
                    Tally::default(),
                );
            }
        };
        if let Some(reason) = self.lacking(&expected) {
            return conclude(Verdict::NotCompared, reason.to_owned(), Tally::default());
        }
        let judge = Judge {
            expected: &expected,
            tolerance: tolerance(&self.subject.loaded.shader),
            is_wanted: &|place| self.is_wanted(place),
            interpret: &|liberty| interpret(liberty).ok(),
        };
        let found = match self.emulator_for(inputs)?.run(inputs) {
            Ok(outcome) => outcome.result,
            Err(fault) => {
                let verdict =
                    if judge.excuses(&fault.cause) { Verdict::NotCompared } else { Verdict::Mismatch };
                return conclude(
                    verdict,
                    format!("the NIR finishes, but the code stops at {fault}"),
                    Tally::default(),
                );
            }
        };
        let (tally, difference) = judge.compare(&found);
        match (difference, found.hazards.first()) {
            (Some(difference), _) => {
                conclude(Verdict::Mismatch, describe_difference(difference, tally), tally)
            }
            (None, Some(hazard)) => {
                conclude(Verdict::Hazard, format!("line {}: {}", hazard.line, hazard.message), tally)
            }
            (None, None) if tally.equal + tally.rounded == 0 => {
                conclude(Verdict::NotCompared, describe_tally(tally), tally)
            }
            (None, None) => conclude(Verdict::Match, describe_tally(tally), tally),
        }
    }

    /// Why a comparison would say nothing, if that is plain before the code has run.
    fn lacking(&self, expected: &RunResult) -> Option<&'static str> {
        let (driver, info) = (&self.executable.launch.driver, &self.subject.loaded.shader.info);
        let has_result =
            !(expected.outputs.is_empty() && expected.buffers.is_empty() && expected.images.is_empty());
        if self.run.listing.is_some() && driver.consts_ubo.is_some() && driver.constant_data.is_empty() {
            Some("the code reads constant data, which a listing does not hold; give them among the facts")
        } else {
            (info.stage == Stage::Compute && !has_result)
                .then_some("the shader writes no buffer and no image")
        }
    }

    /// The NIR writes some slots only for a later pass, and a binning shader keeps few.
    fn is_wanted(&self, place: Place) -> bool {
        let (program, stage) = (&self.executable.listing.program, self.subject.driver.stage);
        match place {
            Place::Discarded => stage == Stage::Fragment,
            Place::VertexCount => stage == Stage::Geometry,
            Place::Output { slot, .. }
                if program.binning || matches!(slot, Slot::CLIP_VERTEX | Slot::EDGE) =>
            {
                slot == Slot::POS || program.outputs.iter().any(|output| output.slot == slot)
            }
            Place::Output { .. } | Place::Memory { .. } => true,
        }
    }
}

fn tolerance(shader: &Shader) -> f32 {
    let function = shader.entry();
    let is_float = |&value: &nir::Value| {
        function[value].as_alu().is_some_and(|alu| alu.op.info().output.ty.base == BaseType::Float)
    };
    match function.values().filter(is_float).map(|value| function.bit_size(value)).min() {
        None => 0.0,
        Some(16) => TOLERANCES[0],
        Some(_) => TOLERANCES[1],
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
