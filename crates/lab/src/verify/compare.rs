//! Holds one result against another, and finds out what each difference is due to.

use std::fmt;

use emu::Cause;
use launch::{Contents, ResourceName, RunResult, Slot};
use nir::Liberty;
use serde::{Deserialize, Serialize};

/// How many times the interpreter tries each liberty.
const ROUNDING_TRIES: u32 = 12;
const UNDEFINED_TRIES: u32 = 8;
const ORDER_TRIES: u32 = 4;
/// A rounded value may be this many times as far off as the furthest of those tries.
const MARGIN: f32 = 8.0;

/// One word of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Discarded,
    VertexCount,
    Output { vertex: Option<usize>, slot: Slot, component: usize },
    Memory { is_image: bool, name: ResourceName, word: usize },
}

impl Place {
    fn all_of(result: &RunResult) -> impl Iterator<Item = Place> {
        let vertices = result.vertices.iter().enumerate().map(|(vertex, outputs)| (Some(vertex), outputs));
        let outputs = [(None, &result.outputs)].into_iter().chain(vertices).flat_map(|(vertex, outputs)| {
            outputs
                .keys()
                .flat_map(move |&slot| (0..4).map(move |component| Place::Output { vertex, slot, component }))
        });
        let memory =
            [(false, &result.buffers), (true, &result.images)].into_iter().flat_map(|(is_image, list)| {
                list.iter().flat_map(move |contents| {
                    (0..contents.data.len()).map(move |word| Place::Memory {
                        is_image,
                        name: name_of(contents),
                        word,
                    })
                })
            });
        [Place::Discarded, Place::VertexCount].into_iter().chain(outputs).chain(memory)
    }

    fn in_result(self, result: &RunResult) -> Option<u32> {
        match self {
            Place::Discarded => Some(result.discarded.into()),
            Place::VertexCount => Some(result.vertices.len() as u32),
            Place::Output { vertex, slot, component } => vertex
                .map_or(Some(&result.outputs), |vertex| result.vertices.get(vertex))?
                .get(&slot)?[component],
            Place::Memory { is_image, name, word } => {
                let list = if is_image { &result.images } else { &result.buffers };
                list.iter().find(|contents| name_of(contents) == name)?.data.get(word).copied()
            }
        }
    }
}

fn name_of(contents: &Contents) -> ResourceName {
    ResourceName { set: contents.set, index: contents.index }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];
        match *self {
            Place::Discarded => f.write_str("whether the fragment is discarded"),
            Place::VertexCount => f.write_str("the number of vertices"),
            Place::Output { vertex: None, slot, component } => write!(f, "{slot}.{}", LETTERS[component]),
            Place::Output { vertex: Some(vertex), slot, component } => {
                write!(f, "{slot}.{} of vertex {vertex}", LETTERS[component])
            }
            Place::Memory { is_image: false, name, word } => write!(f, "word {word} of SSBO {name}"),
            Place::Memory { is_image: true, name, word } => {
                write!(f, "texel {}.{} of image {name}", word / 4, LETTERS[word % 4])
            }
        }
    }
}

/// How many words of a result fell into each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

pub(super) struct Judge<'a> {
    pub expected: &'a RunResult,
    /// The relative error that the shader's narrowest floats may have without further evidence; 0 if it has none.
    pub tolerance: f32,
    /// Whether the code is meant to produce this at all.
    pub is_wanted: &'a dyn Fn(Place) -> bool,
    pub interpret: &'a dyn Fn(Liberty) -> Option<RunResult>,
}

impl Judge<'_> {
    pub fn compare(&self, found: &RunResult) -> (Tally, Option<Difference>) {
        let (mut tally, mut open) = (Tally::default(), Vec::new());
        let same_fate = found.discarded == self.expected.discarded;
        let is_compared =
            |place: &Place| (self.is_wanted)(*place) && (same_fate || !matches!(place, Place::Output { .. }));
        for place in Place::all_of(self.expected).filter(is_compared) {
            let Some(expected) = place.in_result(self.expected) else { continue };
            match place.in_result(found) {
                Some(found) if found == expected => tally.equal += 1,
                Some(found) if self.is_close(expected, found) => tally.rounded += 1,
                found => open.push(Difference { place, expected, found }),
            }
        }
        tally.rounded += self.explain(&mut open, (0..ROUNDING_TRIES).map(Liberty::Rounding), is_within_reach);
        tally.raced += self.explain(&mut open, (0..ORDER_TRIES).map(Liberty::Order), |_, _| true);
        tally.undefined += self.explain(&mut open, (0..UNDEFINED_TRIES).map(Liberty::Undefined), |_, _| true);
        if !self.expected.warnings.is_empty() {
            // What an access out of range gives is up to the code, and anything may follow from it.
            tally.undefined += open.drain(..).count() as u64;
        }
        tally.different = open.len() as u64;
        (tally, open.first().copied())
    }

    /// Whether the code may be excused for not finishing.
    pub fn excuses(&self, cause: &Cause) -> bool {
        let is_fragile = || {
            (0..UNDEFINED_TRIES)
                .any(|seed| (self.interpret)(Liberty::Undefined(seed)).as_ref() != Some(self.expected))
        };
        match cause {
            Cause::OutOfBudget(_) => !self.expected.warnings.is_empty() || is_fragile(),
            Cause::NoEnd => false,
            // A barrier that only some invocations reach is the NIR's own fault.
            _ => true,
        }
    }

    fn is_close(&self, expected: u32, found: u32) -> bool {
        let [expected, found] = [expected, found].map(f32::from_bits);
        // A small integer is a denormal, and a small negative one a NaN: those must be equal.
        let is_float = |x: f32| x.is_normal() || x == 0.0;
        self.tolerance > 0.0
            && is_float(expected)
            && is_float(found)
            && (expected - found).abs() <= self.tolerance * expected.abs()
    }

    /// Takes out the differences in words that these liberties change, as far as `accounts_for` agrees.
    fn explain(
        &self,
        open: &mut Vec<Difference>,
        liberties: impl Iterator<Item = Liberty>,
        accounts_for: fn(&Difference, Option<u32>) -> bool,
    ) -> u64 {
        let before = open.len();
        for liberty in liberties {
            if open.is_empty() {
                break;
            }
            // If the shader does not even finish then, every word depends on the liberty.
            let varied = (self.interpret)(liberty);
            open.retain(|difference| {
                let word = varied.as_ref().and_then(|varied| difference.place.in_result(varied));
                word == Some(difference.expected) || !accounts_for(difference, word)
            });
        }
        (before - open.len()) as u64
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
