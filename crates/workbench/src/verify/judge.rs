//! Holds a result against the NIR's, and finds out what each difference is due to.

use std::cell::{Cell, OnceCell};

use launch::{Driver, Inputs, RunResult, Slot, Stage};
use nir::{Diagnostic, Liberty, Shader, Watcher};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::coverage::Profile;
use super::floats::{Floats, tolerance};
use super::place::Place;
use crate::Runner;
use crate::run::Subject;

/// A rounded value may be this many times as far off as in a run that rounds otherwise.
const MARGIN: f32 = 8.0;
/// The runs for one liberty end after this much work, if there have been a few. Each costs as much as some plain ones.
const WORK_FOR_LIBERTY: u64 = 30_000_000;
const FEWEST_RUNS: usize = 4;
const COST_OF_LIBERTY: u64 = 3;
/// No buffer is this many words long, so code may work such an index out with too few bits.
const ABSURD_INDEX: u32 = 1 << 21;

/// How many of the written words of a result fell into each class.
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
    /// NaN by both the NIR and the code, which is no evidence that they agree.
    #[serde(default)]
    pub nan: u64,
    /// They differ, but may depend on something that the paste does not give.
    #[serde(default)]
    pub unknown: u64,
}

impl Tally {
    pub(super) fn add(&mut self, other: Tally) {
        self.equal += other.equal;
        self.rounded += other.rounded;
        self.undefined += other.undefined;
        self.raced += other.raced;
        self.different += other.different;
        self.nan += other.nan;
        self.unknown += other.unknown;
    }
}

/// A difference that nothing explains.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub place: Place,
    pub expected: u32,
    pub found: Option<u32>,
}

pub(super) struct Comparison {
    pub tally: Tally,
    /// The first that nothing explains, and the places of all such.
    pub difference: Option<Difference>,
    pub wrong: Vec<Place>,
    /// Whether both wrote a word that they agree on. A shader without instructions would not have.
    pub has_evidence: bool,
}

/// The runs of the NIR that take one liberty, each under another seed and each made when first needed.
struct Variations {
    liberty: fn(u32) -> Liberty,
    /// The runs are given up once this many in a row have explained nothing.
    patience: usize,
    /// `None` for a run that did not finish.
    results: Vec<OnceCell<Option<RunResult>>>,
}

impl Variations {
    fn new(liberty: fn(u32) -> Liberty, patience: usize, most: usize) -> Variations {
        Variations { liberty, patience, results: vec![OnceCell::new(); most] }
    }
}

/// The NIR's result on one set of inputs.
pub(crate) struct Judge<'a> {
    pub runner: &'a Runner,
    pub subject: &'a Subject,
    pub inputs: Inputs,
    pub expected: RunResult,
    pub(super) profile: Profile,
    pub wave_size: u32,
    /// The interpreter's.
    pub budget: u64,
    /// How many plain runs of the NIR this has cost.
    runs: Cell<u64>,
    tolerance: f32,
    floats: OnceCell<Floats>,
    undefined_behaviour: OnceCell<Option<String>>,
    rounded: Variations,
    reordered: Variations,
    undefined: Variations,
}

/// A run of the NIR that did not finish.
pub(crate) struct Unfinished {
    pub error: Diagnostic,
    pub work: u64,
}

impl<'a> Judge<'a> {
    /// `budget` is the interpreter's.
    pub fn new(
        runner: &'a Runner,
        subject: &'a Subject,
        inputs: Inputs,
        budget: u64,
    ) -> Result<Self, Unfinished> {
        Judge::with_waves_of(
            runner.executable.interface.driver.subgroup_size,
            runner,
            subject,
            inputs,
            budget,
        )
    }

    pub(super) fn with_waves_of(
        wave_size: u32,
        runner: &'a Runner,
        subject: &'a Subject,
        inputs: Inputs,
        budget: u64,
    ) -> Result<Self, Unfinished> {
        let judge = Judge {
            wave_size,
            runner,
            subject,
            inputs,
            expected: RunResult::default(),
            profile: Profile::default(),
            budget,
            runs: Cell::new(0),
            tolerance: tolerance(&subject.loaded.shader),
            floats: OnceCell::new(),
            undefined_behaviour: OnceCell::new(),
            rounded: Variations::new(Liberty::Rounding, 12, 48),
            reordered: Variations::new(Liberty::Order, 6, 6),
            undefined: Variations::new(Liberty::Undefined, 10, 40),
        };
        let mut profile = Profile::default();
        match judge.watch(&mut profile) {
            Ok(expected) => Ok(Judge { expected, profile, ..judge }),
            Err(error) => Err(Unfinished { error, work: profile.work }),
        }
    }

    /// A measure of the time that the interpreter has taken for this.
    pub fn work(&self) -> u64 {
        self.runs.get() * self.profile.work
    }

    /// What the interpreter needs, with waves as wide as the code's.
    fn set_up(&self, liberty: Liberty) -> (Driver, nir::RunOptions<'a>) {
        self.runs.set(self.runs.get() + if liberty == Liberty::None { 1 } else { COST_OF_LIBERTY });
        let subgroup_size = self.wave_size;
        let options = nir::RunOptions { budget: self.budget, liberty, ..Default::default() };
        self.subject.set_up(Driver { subgroup_size, ..self.subject.driver.clone() }, &self.inputs, options)
    }

    /// Runs the pasted NIR again.
    pub fn watch(&self, watcher: &mut dyn Watcher) -> Result<RunResult, Diagnostic> {
        let (driver, options) = self.set_up(Liberty::None);
        nir::interpret_watched(&self.subject.loaded.pasted, &self.inputs, &driver, &options, watcher)
    }

    /// Runs any form of the shader from before the back end.
    pub fn interpret(&self, shader: &Shader, liberty: Liberty) -> Option<RunResult> {
        let (driver, options) = self.set_up(liberty);
        nir::interpret(shader, &self.inputs, &driver, &options).ok()
    }

    /// What the NIR did on these inputs that no API defines, after which any result is right.
    pub fn undefined_behaviour(&self) -> Option<&str> {
        let loaded = &self.subject.loaded;
        let find = || {
            let is_absurd =
                |overrun: &launch::Overrun| (ABSURD_INDEX..ABSURD_INDEX << 8).contains(&overrun.size[0]);
            if self.expected.overruns.iter().any(is_absurd) {
                return self.expected.warnings.first().cloned();
            }
            let warning = self.expected.undefined_behaviour.clone()?;
            // A load whose value is never used does no harm, and the front end removes those. But it also flattens
            // arrays of arrays, after which an inner index that is too large reaches another element.
            let is_harmless = loaded.pasted.info.form != nir::InputForm::Lowered
                && self
                    .interpret(&loaded.shader, Liberty::None)
                    .is_some_and(|run| run.undefined_behaviour.is_none() && self.is_as_expected(&run));
            (!is_harmless).then_some(warning)
        };
        self.undefined_behaviour.get_or_init(find).as_deref()
    }

    fn is_as_expected(&self, run: &RunResult) -> bool {
        let is_same = |place: Place| {
            let words = place.in_result(&self.expected).zip(place.in_result(run));
            words.is_none_or(|(expected, found)| expected == found || self.is_close(place, expected, found))
        };
        Place::all_of(&self.expected, run).all(is_same)
    }

    pub fn accepts(&self, found: &RunResult) -> bool {
        self.compare(found).difference.is_none()
    }

    /// Whether one word of a result is right. That is quicker to tell.
    pub fn accepts_word(&self, place: Place, found: &RunResult) -> bool {
        self.compare_at([place].into_iter(), found).difference.is_none()
    }

    pub(super) fn compare(&self, found: &RunResult) -> Comparison {
        self.compare_at(Place::all_of(&self.expected, found).filter(|&place| self.is_wanted(place)), found)
    }

    fn compare_at(&self, places: impl Iterator<Item = Place>, result: &RunResult) -> Comparison {
        let (mut tally, mut open, mut has_evidence) = (Tally::default(), Vec::new(), false);
        let is_nan = |word| f32::from_bits(word).is_nan();
        // An integer can look like a NaN, but hardly like the usual one.
        let usual = f32::NAN.to_bits();
        let is_meant_as_nan =
            |place, expected, found| [expected, found] == [usual; 2] || self.is_float(place, usual);
        for place in places {
            let Some(expected) = place.in_result(&self.expected) else { continue };
            let is_effect = place.is_written_in(&self.expected) && place.is_written_in(result);
            match place.in_result(result) {
                Some(found)
                    if is_nan(expected) && is_nan(found) && is_meant_as_nan(place, expected, found) =>
                {
                    tally.nan += 1;
                    continue;
                }
                Some(found) if found == expected => tally.equal += u64::from(is_effect),
                Some(found) if self.is_close(place, expected, found) => tally.rounded += 1,
                found => {
                    open.push(Difference { place, expected, found });
                    continue;
                }
            }
            has_evidence |= is_effect;
        }
        if !open.is_empty() && self.undefined_behaviour().is_some() {
            let tally = Tally { undefined: open.len() as u64, ..tally };
            return Comparison { tally, difference: None, wrong: Vec::new(), has_evidence: false };
        }
        let rounded = match self.tolerance > 0.0 {
            true => self.explain(&mut open, &self.rounded, is_within_reach),
            false => Vec::new(),
        };
        has_evidence |= rounded.iter().any(|difference| {
            difference.found.is_some_and(|found| {
                (f32::from_bits(found) / f32::from_bits(difference.expected) - 1.0).abs() < 0.01
            })
        });
        tally.rounded += rounded.len() as u64;
        if self.writes_memory() {
            tally.raced = self.explain(&mut open, &self.reordered, |_, _| true).len() as u64;
            if !open.is_empty() && self.has_race() {
                tally.raced += open.drain(..).count() as u64;
            }
        }
        tally.undefined = self.explain(&mut open, &self.undefined, |_, _| true).len() as u64;
        tally.different = open.len() as u64;
        let wrong = open.iter().map(|difference| difference.place).collect();
        Comparison { tally, difference: open.first().copied(), wrong, has_evidence }
    }

    fn writes_memory(&self) -> bool {
        self.expected.buffers.iter().chain(&self.expected.images).any(|contents| !contents.written.is_empty())
    }

    fn has_race(&self) -> bool {
        let reordered = self.varied(&self.reordered, 0);
        reordered.is_some_and(|run| {
            run.undefined_behaviour.is_some() && self.expected.undefined_behaviour.is_none()
        })
    }

    /// Whether what the NIR does hangs on values that it does not define, or on how they are rounded. Then right code
    /// may go another way, and never finish.
    pub fn is_fragile(&self) -> bool {
        let differs =
            |runs: &Variations, count| (0..count).any(|seed| self.varied(runs, seed) != Some(&self.expected));
        self.undefined_behaviour().is_some()
            || differs(&self.undefined, 8)
            || differs(&self.reordered, 6)
            || (0..4).any(|seed| self.varied(&self.rounded, seed).is_none())
    }

    /// An integer can look like a float, so the word must be one that the NIR made as a float.
    fn is_float(&self, place: Place, word: u32) -> bool {
        // The key's clip distances are worked out by no instruction of the NIR.
        let distances = [Some(Slot::CLIP_DIST0), Slot::CLIP_DIST0.offset(1)];
        let record = || {
            let mut floats = Floats::default();
            self.watch(&mut floats).ok();
            floats
        };
        matches!(place, Place::Output { slot, .. } if distances.contains(&Some(slot)))
            || self.floats.get_or_init(record).contains(word)
    }

    fn is_close(&self, place: Place, expected_word: u32, found: u32) -> bool {
        let [expected, found] = [expected_word, found].map(f32::from_bits);
        expected.is_finite()
            && (expected - found).abs() <= self.tolerance * expected.abs()
            && self.is_float(place, expected_word)
    }

    fn varied<'v>(&self, runs: &'v Variations, seed: usize) -> Option<&'v RunResult> {
        let run = || self.interpret(&self.subject.loaded.pasted, (runs.liberty)(seed as u32));
        runs.results[seed].get_or_init(run).as_ref()
    }

    /// Takes out and gives the differences in words that these runs change, as far as `accounts_for` agrees.
    fn explain(
        &self,
        open: &mut Vec<Difference>,
        runs: &Variations,
        accounts_for: fn(&Difference, Option<u32>) -> bool,
    ) -> Vec<Difference> {
        let (mut explained, mut fruitless) = (Vec::new(), 0);
        let affordable = (WORK_FOR_LIBERTY / (COST_OF_LIBERTY * self.profile.work).max(1)) as usize;
        for seed in 0..runs.results.len().min(affordable.max(FEWEST_RUNS)) {
            if open.is_empty() || fruitless == runs.patience {
                return explained;
            }
            let (varied, before) = (self.varied(runs, seed), explained.len());
            explained.extend(open.extract_if(.., |difference| {
                // If the shader does not even finish then, every word depends on the liberty.
                let word = varied.and_then(|varied| difference.place.in_result(varied));
                word != Some(difference.expected) && accounts_for(difference, word)
            }));
            fruitless = if explained.len() > before { 0 } else { fruitless + 1 };
        }
        // If the last runs still explained words, and most are explained, more runs would explain the rest.
        if fruitless < 2 && open.len() * 4 < explained.len() {
            explained.append(open);
        }
        explained
    }

    /// The NIR writes some slots only for a later pass, a binning shader keeps few, and spare levels are dropped.
    fn is_wanted(&self, place: Place) -> bool {
        let interface = &self.runner.executable.interface;
        let (stage, domain) = (interface.driver.stage, interface.linkage.domain);
        match place {
            Place::Discarded(_) => stage == Stage::Fragment,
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

/// Whether the word that other rounding gave shows that the one found is no further off than rounding goes.
fn is_within_reach(difference: &Difference, varied: Option<u32>) -> bool {
    let Some((found, varied)) = difference.found.zip(varied) else { return varied.is_none() };
    let [expected, found, varied] = [difference.expected, found, varied].map(f32::from_bits);
    !expected.is_finite()
        || !varied.is_finite()
        || (found - expected).abs() <= MARGIN * (varied - expected).abs()
}
