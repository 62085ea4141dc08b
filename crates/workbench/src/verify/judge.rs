//! Holds a result against the NIR's, and finds out what each difference is due to.

use std::cell::OnceCell;

use emu::Cause;
use launch::{Driver, Inputs, RunResult, Slot, Stage};
use nir::{BaseType, Diagnostic, Liberty, Shader};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::computed::Computed;
use super::place::Place;
use crate::Runner;
use crate::run::Subject;

/// How many times the interpreter tries each liberty.
const ROUNDING_TRIES: u32 = 12;
const UNDEFINED_TRIES: u32 = 8;
const ORDER_TRIES: u32 = 6;
/// A rounded value may be this many times as far off as the furthest of those tries.
const MARGIN: f32 = 8.0;
/// The relative errors that need no further evidence, in a shader with 16-bit floats and in one without.
const TOLERANCES: [f32; 2] = [1.0 / 512.0, 1.0 / 262_144.0];

/// How many words of a result fell into each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Tally {
    pub equal: u64,
    /// As close as float rounding explains.
    pub rounded: u64,
    /// They depend on a value that NIR does not define.
    pub undefined: u64,
    /// They depend on the order of the invocations.
    pub raced: u64,
    pub different: u64,
}

/// A difference that nothing explains.
#[derive(Clone, Copy, Debug)]
pub(super) struct Difference {
    pub place: Place,
    pub expected: u32,
    pub found: Option<u32>,
}

pub(super) struct Comparison {
    pub tally: Tally,
    pub difference: Option<Difference>,
    /// Whether the words that agree are enough to call the results a match.
    pub is_telling: bool,
}

/// A run of the NIR that takes one liberty. It is made when first needed, and has no result if it did not finish.
type Varied = (Liberty, OnceCell<Option<RunResult>>);

/// The NIR's result on one set of inputs.
pub(super) struct Judge<'a> {
    pub runner: &'a Runner,
    pub subject: &'a Subject,
    pub inputs: &'a Inputs,
    pub expected: RunResult,
    budget: u64,
    tolerance: f32,
    computed: OnceCell<Computed>,
    rounded: Vec<Varied>,
    reordered: Vec<Varied>,
    undefined: Vec<Varied>,
}

impl<'a> Judge<'a> {
    /// `budget` is the interpreter's.
    pub fn new(
        runner: &'a Runner,
        subject: &'a Subject,
        inputs: &'a Inputs,
        budget: u64,
    ) -> Result<Self, Diagnostic> {
        let tries = |count, liberty: fn(u32) -> Liberty| {
            (0..count).map(|seed| (liberty(seed), OnceCell::new())).collect()
        };
        let judge = Judge {
            runner,
            subject,
            inputs,
            expected: RunResult::default(),
            budget,
            tolerance: tolerance(&subject.loaded.shader),
            computed: OnceCell::new(),
            rounded: tries(ROUNDING_TRIES, Liberty::Rounding),
            reordered: tries(ORDER_TRIES, Liberty::Order),
            undefined: tries(UNDEFINED_TRIES, Liberty::Undefined),
        };
        Ok(Judge { expected: judge.with_liberty(Liberty::None, nir::interpret)?, ..judge })
    }

    /// Calls one of the interpreter's entry points, with waves as wide as the code's.
    fn with_liberty<T>(
        &self,
        liberty: Liberty,
        interpret: impl FnOnce(&Shader, &Inputs, &Driver, &nir::RunOptions) -> T,
    ) -> T {
        let (subject, executable) = (self.subject, &self.runner.executable);
        let driver =
            Driver { subgroup_size: executable.interface.driver.subgroup_size, ..subject.driver.clone() };
        let options = nir::RunOptions { budget: self.budget, liberty, ..Default::default() };
        let (driver, options) = subject.set_up(driver, self.inputs, options);
        interpret(&subject.loaded.pasted, self.inputs, &driver, &options)
    }

    fn result_of<'v>(&self, (liberty, result): &'v Varied) -> Option<&'v RunResult> {
        result.get_or_init(|| self.with_liberty(*liberty, nir::interpret).ok()).as_ref()
    }

    pub fn computed(&self) -> &Computed {
        self.computed.get_or_init(|| {
            let mut computed = Computed::default();
            let watched = |shader: &_, inputs: &_, driver: &_, options: &nir::RunOptions| {
                nir::interpret_watched(shader, inputs, driver, options, &mut computed).ok()
            };
            self.with_liberty(Liberty::None, watched);
            computed
        })
    }

    pub fn accepts(&self, found: &RunResult) -> bool {
        self.compare(found).difference.is_none()
    }

    pub fn compare(&self, found: &RunResult) -> Comparison {
        let (mut tally, mut open) = (Tally::default(), Vec::new());
        for (place, expected) in self.words(found) {
            match place.in_result(found) {
                Some(found) if found == expected => tally.equal += 1,
                Some(found) if self.is_close(place, expected, found) => tally.rounded += 1,
                found => open.push(Difference { place, expected, found }),
            }
        }
        tally.rounded += self.explain(&mut open, &self.rounded, is_within_reach);
        tally.raced += self.explain(&mut open, &self.reordered, |_, _| true);
        tally.undefined += self.explain(&mut open, &self.undefined, |_, _| true);
        // What an access out of range gives is up to the code, and anything may follow from it.
        let is_adrift = !open.is_empty() && !self.expected.warnings.is_empty();
        if is_adrift {
            tally.undefined += open.drain(..).count() as u64;
        }
        tally.different = open.len() as u64;
        let is_telling = match tally.undefined + tally.raced {
            0 => tally.equal + tally.rounded > 0,
            _ => !is_adrift && self.shares_an_effect(found),
        };
        Comparison { tally, difference: open.first().copied(), is_telling }
    }

    /// The words that the NIR gives and the code must give too.
    fn words(&self, found: &RunResult) -> impl Iterator<Item = (Place, u32)> {
        let same_fate = found.discarded == self.expected.discarded;
        let is_compared = move |place: &Place| {
            self.is_wanted(*place) && (same_fate || !matches!(place, Place::Output { .. }))
        };
        let places = Place::all_of(&self.expected).filter(is_compared);
        places.filter_map(|place| Some((place, place.in_result(&self.expected)?)))
    }

    /// Whether the results agree on a word that a shader without instructions would not have given.
    fn shares_an_effect(&self, found: &RunResult) -> bool {
        let untouched = self.subject.driver.prepare(self.inputs).0.into_result();
        self.words(found).any(|(place, expected)| {
            let agrees = |word| word == expected || self.is_close(place, expected, word);
            place.in_result(found).is_some_and(agrees) && place.in_result(&untouched) != Some(expected)
        })
    }

    /// Whether the code may be excused for not finishing.
    pub fn excuses(&self, cause: &Cause) -> bool {
        let is_fragile =
            || self.undefined.iter().any(|varied| self.result_of(varied) != Some(&self.expected));
        match cause {
            Cause::OutOfBudget(_) => !self.expected.warnings.is_empty() || is_fragile(),
            Cause::NoEnd => false,
            // A barrier that only some invocations reach is the NIR's own fault.
            _ => true,
        }
    }

    /// An integer can look like a float that is close, so the word must be one that the NIR made as a float.
    fn is_close(&self, place: Place, expected_word: u32, found: u32) -> bool {
        let [expected, found] = [expected_word, found].map(f32::from_bits);
        let is_made = |word| self.computed().floats.contains(&word);
        // The key's clip distances are worked out by no instruction of the NIR.
        let is_distance = matches!(place, Place::Output { slot, .. } if [Some(Slot::CLIP_DIST0), Slot::CLIP_DIST0.offset(1)].contains(&Some(slot)));
        let is_near = (expected - found).abs() <= self.tolerance * expected.abs()
            || expected.is_nan() && found.is_nan();
        is_near && (is_distance || is_made(expected_word) || is_made((-expected).to_bits()))
    }

    /// Takes out the differences in words that these runs change, as far as `accounts_for` agrees.
    fn explain(
        &self,
        open: &mut Vec<Difference>,
        runs: &[Varied],
        accounts_for: fn(&Difference, Option<u32>) -> bool,
    ) -> u64 {
        let before = open.len();
        for run in runs {
            open.retain(|difference| {
                // If the shader does not even finish then, every word depends on the liberty.
                let word = self.result_of(run).and_then(|varied| difference.place.in_result(varied));
                word == Some(difference.expected) || !accounts_for(difference, word)
            });
        }
        (before - open.len()) as u64
    }

    /// The NIR writes some slots only for a later pass, a binning shader keeps few, and spare levels are dropped.
    fn is_wanted(&self, place: Place) -> bool {
        let interface = &self.runner.executable.interface;
        let (stage, domain) = (interface.driver.stage, interface.linkage.domain);
        match place {
            Place::Discarded => stage == Stage::Fragment,
            Place::VertexCount => stage == Stage::Geometry,
            Place::Output { slot, .. }
                if interface.binning || matches!(slot, Slot::CLIP_VERTEX | Slot::EDGE) =>
            {
                slot == Slot::POS || interface.outputs.iter().any(|output| output.slot == slot)
            }
            Place::Output { slot: Slot::TESS_LEVEL_OUTER, component, .. } => {
                component < domain.outer_levels() as usize
            }
            Place::Output { slot: Slot::TESS_LEVEL_INNER, component, .. } => {
                component < domain.inner_levels() as usize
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

/// Whether the word that other rounding gave shows that the one found is no further off than rounding goes.
fn is_within_reach(difference: &Difference, varied: Option<u32>) -> bool {
    let Some((found, varied)) = difference.found.zip(varied) else { return varied.is_none() };
    let [expected, found, varied] = [difference.expected, found, varied].map(f32::from_bits);
    !expected.is_finite()
        || !varied.is_finite()
        || (found - expected).abs() <= MARGIN * (varied - expected).abs()
}
