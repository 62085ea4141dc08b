//! The words of a run's result, by name.

use std::fmt;

use launch::{Contents, Inputs, Outputs, ResourceName, RunResult, Slot};

/// Whose outputs are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// The run's one vertex, fragment or patch.
    Own,
    Vertex(usize),
    /// By its place among the pixels of the inputs' `more_quads`.
    Pixel(usize),
}

/// One word of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Discarded(Owner),
    VertexCount,
    Output {
        owner: Owner,
        slot: Slot,
        component: usize,
    },
    /// `resource` is a place in the result's buffers, or in its images.
    Memory {
        is_image: bool,
        resource: usize,
        word: usize,
    },
}

impl Owner {
    /// `None` for a discarded fragment, and for a vertex that was not emitted.
    pub fn outputs(self, result: &RunResult) -> Option<&Outputs> {
        match self {
            Owner::Own => (!result.discarded).then_some(&result.outputs),
            Owner::Vertex(vertex) => result.vertices.get(vertex),
            Owner::Pixel(pixel) => result.pixels.get(pixel)?.as_ref(),
        }
    }
}

fn resources(result: &RunResult, is_image: bool) -> &[Contents] {
    if is_image { &result.images } else { &result.buffers }
}

impl Place {
    /// What there is to compare: the outputs that `expected` has, and the words of memory that either run wrote.
    pub fn all_of<'r>(expected: &'r RunResult, found: &'r RunResult) -> impl Iterator<Item = Place> + 'r {
        let fragments = [Owner::Own].into_iter().chain((0..expected.pixels.len()).map(Owner::Pixel));
        let owners = fragments.clone().chain((0..expected.vertices.len()).map(Owner::Vertex));
        // Where only the code discards, that is the one difference.
        let outputs = owners.filter(|owner| owner.outputs(found).is_some()).flat_map(|owner| {
            owner.outputs(expected).into_iter().flatten().flat_map(move |(&slot, words)| {
                let written = (0..4).filter(|&component| words[component].is_some());
                written.map(move |component| Place::Output { owner, slot, component })
            })
        });
        let memory = [false, true].into_iter().flat_map(move |is_image| {
            let pairs = resources(expected, is_image).iter().zip(resources(found, is_image));
            pairs.enumerate().flat_map(move |(resource, (one, other))| {
                let is_written =
                    move |&word: &usize| [one, other].iter().any(|run| run.written.get(word) == Some(&true));
                let words = (0..one.written.len().max(other.written.len())).filter(is_written);
                words.map(move |word| Place::Memory { is_image, resource, word })
            })
        });
        fragments.map(Place::Discarded).chain([Place::VertexCount]).chain(outputs).chain(memory)
    }

    pub fn in_result(self, result: &RunResult) -> Option<u32> {
        match self {
            Place::Discarded(owner) => Some(owner.outputs(result).is_none().into()),
            Place::VertexCount => Some(result.vertices.len() as u32),
            Place::Output { owner, slot, component } => owner.outputs(result)?.get(&slot)?[component],
            Place::Memory { is_image, resource, word } => {
                resources(result, is_image).get(resource)?.data.get(word).copied()
            }
        }
    }

    /// Whether the run did something to give the word its value.
    pub fn is_written_in(self, result: &RunResult) -> bool {
        match self {
            Place::Discarded(_) | Place::VertexCount => self.in_result(result) != Some(0),
            Place::Output { .. } => self.in_result(result).is_some(),
            Place::Memory { is_image, resource, word } => {
                resources(result, is_image)[resource].written.get(word) == Some(&true)
            }
        }
    }

    /// Its place among the pixels of the inputs' `more_quads`, if it belongs to one.
    pub fn pixel(self) -> Option<usize> {
        match self {
            Place::Discarded(Owner::Pixel(pixel)) | Place::Output { owner: Owner::Pixel(pixel), .. } => {
                Some(pixel)
            }
            _ => None,
        }
    }

    /// In words, for a run on `inputs` that gave `result`.
    pub fn describe(self, inputs: &Inputs, result: &RunResult) -> impl fmt::Display {
        const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];
        let pixel = self.pixel().and_then(|pixel| inputs.more_pixels().nth(pixel));
        let at_pixel = pixel.map(|(column, row)| format!(" at pixel {column}, {row}")).unwrap_or_default();
        match self {
            Place::Discarded(_) => format!("whether the fragment{at_pixel} is discarded"),
            Place::VertexCount => "the number of vertices".to_owned(),
            Place::Output { owner: Owner::Vertex(vertex), slot, component } => {
                format!("{slot}.{} of vertex {vertex}", LETTERS[component])
            }
            Place::Output { slot, component, .. } => format!("{slot}.{}{at_pixel}", LETTERS[component]),
            Place::Memory { is_image, resource, word } => {
                let Contents { set, index, .. } = resources(result, is_image)[resource];
                let name = ResourceName { set, index };
                match is_image {
                    true => format!("texel {}.{} of image {name}", word / 4, LETTERS[word % 4]),
                    false => format!("word {word} of SSBO {name}"),
                }
            }
        }
    }
}
