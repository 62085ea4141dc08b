//! The words that a run leaves, with the shader's names and types, and those first that call for a look.

use std::ops::Range;

use launch::{ResourceKind, RunResult};
use serde::{Deserialize, Serialize};
use workbench::{Owner, Place, SideBySide};

use crate::inputs::{List, Typed};
use crate::signature::{LETTERS, Moment};
use crate::{Meaning, Picture, WordType};

/// No more images than this are drawn.
const MOST_PICTURES: usize = 8;

/// What has become of a word, from the most notable to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// The engines differ.
    Wrong,
    /// They differ, but as the NIR allows: by rounding, an undefined value or a race.
    Excused,
    /// An output, or a word of memory that has another value than before.
    Changed,
    /// The run stored the value that it had.
    Rewritten,
    Untouched,
}

impl Standing {
    pub const ALL: [Standing; 5] =
        [Standing::Wrong, Standing::Excused, Standing::Changed, Standing::Rewritten, Standing::Untouched];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Such as `DATA0.x` or `SSBO 0 of set 1 [7]`.
    pub place: String,
    pub meaning: Meaning,
    pub standing: Standing,
    /// By the emulator and by the interpreter. `None` is a word that was never written.
    pub found: Option<u32>,
    pub expected: Option<u32>,
    /// What memory held before the run.
    pub before: Option<(u32, WordType)>,
}

/// Some rows of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// How many words there are of each of [`Standing::ALL`].
    pub counts: [u32; 5],
    pub has_interpreter: bool,
    pub has_memory: bool,
    pub first: u32,
    pub rows: Vec<Row>,
}

/// A run, and the inputs that it started from.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub typed: Typed<'a>,
    pub run: &'a SideBySide,
}

impl<'a> Table<'a> {
    /// Of every word. It takes long to work out for large buffers, so it is kept for [`Table::excerpt`].
    pub fn standings(self) -> Vec<Standing> {
        let lists = [false, true].map(|is_image| self.lists(is_image));
        let standing = |place: Place| {
            let (found, expected) = self.values(place);
            let has_changed = || match place {
                Place::Memory { is_image, resource, word } => {
                    self.typed.words(&lists[usize::from(is_image)][resource]).get(word).copied() != found
                }
                _ => true,
            };
            match expected {
                _ if self.run.wrong.contains(&place) => Standing::Wrong,
                Some(_) if found != expected => Standing::Excused,
                _ if has_changed() => Standing::Changed,
                _ if place.is_written_in(&self.run.found) => Standing::Rewritten,
                _ => Standing::Untouched,
            }
        };
        self.places().map(standing).collect()
    }

    /// The wanted rows, sorted by standing unless they are to be `in_order` of their places.
    pub fn excerpt(self, standings: &[Standing], wanted: Range<u32>, in_order: bool) -> Excerpt {
        use Standing::*;
        let counts =
            Standing::ALL.map(|it| standings.iter().filter(|&&standing| standing == it).count() as u32);
        // Rounding is common, and is no reason to take a word from among its neighbours.
        const SORTED: &[&[Standing]] = &[&[Wrong], &[Excused, Changed], &[Rewritten], &[Untouched]];
        let groups = if in_order { &[&Standing::ALL[..]] } else { SORTED };
        let sorted = groups.iter().flat_map(|group| {
            self.places().zip(standings).filter(move |(_, standing)| group.contains(standing))
        });
        let rows = sorted.skip(wanted.start as usize).take(wanted.len());
        Excerpt {
            counts,
            has_interpreter: self.expected().is_some(),
            has_memory: !self.run.found.buffers.is_empty() || !self.run.found.images.is_empty(),
            first: wanted.start,
            rows: rows.map(|(place, &standing)| self.row(place, standing)).collect(),
        }
    }

    /// The images that the emulator has stored to, each with its title.
    pub fn pictures(self) -> Vec<(String, Picture)> {
        let images = self.run.found.images.iter().zip(&self.typed.inputs.images).enumerate();
        let written = images.filter(|(_, (after, _))| !after.written.is_empty()).take(MOST_PICTURES);
        let picture = |(place, (after, image)): (usize, (&launch::Contents, _))| {
            let (title, name) = self.typed.titles(&List::Image(place));
            (format!("{name} {title}").trim().to_owned(), Picture::of(image, &after.data))
        };
        written.map(picture).collect()
    }

    fn expected(self) -> Option<&'a RunResult> {
        self.run.expected.as_ref()?.as_ref().ok()
    }

    fn values(self, place: Place) -> (Option<u32>, Option<u32>) {
        (place.in_result(&self.run.found), self.expected().and_then(|expected| place.in_result(expected)))
    }

    /// The lists of the inputs that a result's buffers or images started as.
    fn lists(self, is_image: bool) -> Vec<List> {
        let inputs = self.typed.inputs;
        let ssbos =
            (0..inputs.buffers.len()).filter(|&place| inputs.buffers[place].kind == ResourceKind::Ssbo);
        if is_image {
            (0..inputs.images.len()).map(List::Image).collect()
        } else {
            ssbos.map(List::Buffer).collect()
        }
    }

    /// The outputs that the NIR writes, or without NIR those that the code does, and all of memory.
    fn places(self) -> impl Iterator<Item = Place> + 'a {
        let (found, model) = (&self.run.found, self.expected().unwrap_or(&self.run.found));
        let vertices = (0..model.vertices.len()).map(Owner::Vertex);
        let owners =
            [Owner::Own].into_iter().chain(vertices).chain((0..model.pixels.len()).map(Owner::Pixel));
        let outputs = owners.filter(|owner| owner.outputs(found).is_some()).flat_map(move |owner| {
            owner.outputs(model).into_iter().flatten().flat_map(move |(&slot, words)| {
                (0..4).filter(|&it| words[it].is_some()).map(move |component| Place::Output {
                    owner,
                    slot,
                    component,
                })
            })
        });
        // The binning pass, for one, leaves outputs out on purpose.
        let is_kept = move |place: &Place| place.in_result(found).is_some() || self.run.wrong.contains(place);
        let memory =
            [(false, &found.buffers), (true, &found.images)].into_iter().flat_map(|(is_image, all)| {
                all.iter().enumerate().flat_map(move |(resource, contents)| {
                    (0..contents.data.len()).map(move |word| Place::Memory { is_image, resource, word })
                })
            });
        outputs.filter(is_kept).chain(memory)
    }

    fn row(self, place: Place, standing: Standing) -> Row {
        let (found, expected) = self.values(place);
        let mut row = Row {
            place: String::new(),
            meaning: Meaning::default(),
            standing,
            found,
            expected,
            before: None,
        };
        match place {
            Place::Output { owner, slot, component } => {
                let name = slot.to_string();
                let name = name.trim_start_matches("FRAG_RESULT_").trim_start_matches("VARYING_SLOT_");
                row.place = format!("{}{name}.{}", self.owner_s(owner), LETTERS[component]);
                row.meaning = self.typed.signature.outputs.meaning(slot, component);
            }
            Place::Memory { is_image, resource, word } => {
                let list = &self.lists(is_image)[resource];
                let before = self.typed.meanings(list, Moment::Before)(word);
                row.place = format!("{} [{word}]", self.typed.titles(list).0);
                row.before = self.typed.words(list).get(word).map(|&word| (word, before.ty));
                row.meaning = match standing {
                    Standing::Untouched => before,
                    _ => self.typed.meanings(list, Moment::After)(word),
                };
            }
            Place::Discarded(_) | Place::VertexCount => {}
        }
        row
    }

    fn owner_s(self, owner: Owner) -> String {
        match owner {
            Owner::Own => String::new(),
            Owner::Vertex(vertex) => format!("vertex {vertex} "),
            Owner::Pixel(pixel) => {
                let (column, row) = self.typed.inputs.more_pixels().nth(pixel).unwrap_or_default();
                format!("pixel {column}, {row} ")
            }
        }
    }
}
