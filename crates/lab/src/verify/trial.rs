//! Both engines on one set of inputs.

use emu::Emulator;
use launch::{Driver, Inputs, RunResult, Slot, Stage};
use nir::{BaseType, Liberty, Shader};
use serde::{Deserialize, Serialize};

use super::compare::{Difference, Judge, Place};
use super::{Tally, Verdict, suspect};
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
    /// `budget` is the interpreter's.
    pub(crate) fn trial(&self, name: &str, inputs: &Inputs, budget: u64) -> Result<Trial> {
        let shader = &self.subject.loaded.shader;
        let interpret = |liberty| {
            self.subject.interpret_as(
                shader,
                self.nir_driver(),
                inputs,
                nir::RunOptions { budget, liberty, ..Default::default() },
            )
        };
        let trial = match interpret(Liberty::None) {
            Err(error) => Trial::new(Verdict::NotCompared, format!("the interpreter stopped at {error}")),
            Ok(expected) => {
                let (is_wanted, interpret) =
                    (&|place| self.is_wanted(place), &|liberty| interpret(liberty).ok());
                self.judge_code(
                    inputs,
                    &Judge { expected: &expected, tolerance: tolerance(shader), is_wanted, interpret },
                )?
            }
        };
        Ok(Trial {
            name: name.to_owned(),
            inputs: (trial.verdict > Verdict::Match).then(|| inputs.to_json()),
            ..trial
        })
    }

    /// The NIR's driver, with waves as wide as the code's.
    fn nir_driver(&self) -> Driver {
        Driver { subgroup_size: self.executable.launch.driver.subgroup_size, ..self.subject.driver.clone() }
    }

    fn judge_code(&self, inputs: &Inputs, judge: &Judge<'_>) -> Result<Trial> {
        if let Some(reason) = self.lacking(judge.expected) {
            return Ok(Trial::new(Verdict::NotCompared, reason.to_owned()));
        }
        let emulator = self.emulator_for(inputs)?;
        let found = match emulator.run(inputs) {
            Ok(outcome) => outcome.result,
            Err(fault) => {
                let verdict =
                    if judge.excuses(&fault.cause) { Verdict::NotCompared } else { Verdict::Mismatch };
                return Ok(Trial::new(verdict, format!("the NIR finishes, but the code stops at {fault}")));
            }
        };
        let (tally, difference) = judge.compare(&found);
        // An index out of range can land on any register, pending or not.
        let hazard = found.hazards.first().filter(|_| judge.expected.warnings.is_empty());
        let at_hazard = hazard.map(|hazard| format!("line {}: {}", hazard.line, hazard.message));
        let trial = match (difference, at_hazard) {
            (Some(difference), at_hazard) => Trial {
                cause: at_hazard.or_else(|| self.blame(&emulator, inputs, judge, difference)),
                ..Trial::new(Verdict::Mismatch, describe_difference(difference, tally))
            },
            (None, Some(at_hazard)) => Trial::new(Verdict::Hazard, at_hazard),
            (None, None) if tally.equal + tally.rounded == 0 => {
                Trial::new(Verdict::NotCompared, describe_tally(tally))
            }
            (None, None) => Trial::new(Verdict::Match, describe_tally(tally)),
        };
        Ok(Trial { tally, ..trial })
    }

    fn blame(
        &self,
        emulator: &Emulator,
        inputs: &Inputs,
        judge: &Judge<'_>,
        difference: Difference,
    ) -> Option<String> {
        if self.run.listing.is_none() {
            return self.blame_pass(inputs, judge);
        }
        let (driver, options) = self.subject.set_up(self.nir_driver(), inputs, nir::RunOptions::default());
        let known = nir::words_computed(&self.subject.loaded.shader, inputs, &driver, &options).ok()?;
        let line = suspect::line(emulator, self.executable.gpu, inputs, &known, difference)?;
        let text = self.executable.text.lines().nth(line as usize - 1)?.trim();
        Some(printable(&format!("the wrong value can be traced back to line {line}: {text:.120}")))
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

    /// The NIR writes some slots only for a later pass, a binning shader keeps few, and spare levels are dropped.
    fn is_wanted(&self, place: Place) -> bool {
        let (program, stage) = (&self.executable.listing.program, self.subject.driver.stage);
        let [outer, inner] = self.executable.launch.linkage.levels;
        match place {
            Place::Discarded => stage == Stage::Fragment,
            Place::VertexCount => stage == Stage::Geometry,
            Place::Output { slot, .. }
                if program.binning || matches!(slot, Slot::CLIP_VERTEX | Slot::EDGE) =>
            {
                slot == Slot::POS || program.outputs.iter().any(|output| output.slot == slot)
            }
            Place::Output { slot: Slot::TESS_LEVEL_OUTER, component, .. } => component < outer as usize,
            Place::Output { slot: Slot::TESS_LEVEL_INNER, component, .. } => component < inner as usize,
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
