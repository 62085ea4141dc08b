//! The words of a run's result, by name.

use std::fmt;

use launch::{Contents, ResourceName, RunResult, Slot};

/// One word of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Discarded,
    VertexCount,
    Output { vertex: Option<usize>, slot: Slot, component: usize },
    Memory { is_image: bool, name: ResourceName, word: usize },
}

impl Place {
    pub fn all_of(result: &RunResult) -> impl Iterator<Item = Place> {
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

    pub fn in_result(self, result: &RunResult) -> Option<u32> {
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
