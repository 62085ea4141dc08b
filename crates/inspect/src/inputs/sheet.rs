//! All lists one below the other, of which only a part is ever made.

use std::collections::BTreeSet;
use std::ops::Range;

use launch::{ResourceKind, Texture};
use serde::{Deserialize, Serialize};

use super::{List, Typed};
use crate::signature::{LETTERS, Moment};
use crate::{Meaning, Picture, WordType};

const WORDS_IN_ROW: usize = 4;
/// A longer list shows only its start until it is unfolded, and a texture none of its words.
const WORDS_WHEN_FOLDED: usize = 16;
/// The heights of the kinds of rows, in lines.
const HEADING_LINES: u32 = 2;
const WORDS_LINES: u32 = 3;
const PICTURE_LINES: u32 = 7;
/// A picture from a file is scaled down to this many texels, in all layers together, as work and links hold it as text.
const MOST_TEXELS: u32 = 256 * 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// Of all rows, in lines.
    pub height: u32,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub lines: Range<u32>,
    pub list: List,
    /// What the JSON calls the list.
    pub title: String,
    pub takes: Option<Takes>,
    pub contents: RowContents,
}

/// What a list makes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Takes {
    Words,
    Picture { longest_side: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowContents {
    Heading {
        /// What the shader calls the list.
        name: String,
        /// Of a list that can be folded.
        length: Option<usize>,
    },
    /// With the texture's size and type.
    Picture(Picture, String),
    Words(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub index: usize,
    pub word: u32,
    /// A word that the shader does not name goes by its place.
    pub meaning: Meaning,
    pub has_slider: bool,
}

impl Typed<'_> {
    /// The rows that reach into these lines.
    pub fn sheet(self, wanted: Range<u32>, unfolded: &BTreeSet<List>) -> Sheet {
        let mut sheet = Sheet { height: 0, rows: Vec::new() };
        for list in self.lists() {
            let (words, texture) = (self.words(&list), self.texture(&list).map(|(_, texture)| texture));
            let folded = if texture.is_some() { 0 } else { WORDS_WHEN_FOLDED };
            let named = self.named_places(&list);
            let count = named.as_ref().map_or(words.len(), Vec::len);
            let shown = if unfolded.contains(&list) { count } else { count.min(folded) };
            let has_sliders = self.has_sliders(&list);
            let (title, name) = self.titles(&list);
            let takes = match list {
                List::Buffer(_) | List::PushConstants => Some(Takes::Words),
                _ => texture.map(|texture| Takes::Picture { longest_side: longest_side(texture) }),
            };
            // Adds `count` rows of one height, and makes those that are wanted.
            let mut add = |count: usize, height: u32, contents: &mut dyn FnMut(usize) -> RowContents| {
                let top = sheet.height;
                let end = wanted.end.saturating_sub(top).div_ceil(height).min(count as u32);
                sheet.rows.extend((wanted.start.saturating_sub(top) / height..end).map(|row| Row {
                    lines: top + row * height..top + (row + 1) * height,
                    list: list.clone(),
                    title: title.clone(),
                    takes,
                    contents: contents(row as usize),
                }));
                sheet.height += count as u32 * height;
            };
            let length = (count > folded).then_some(count);
            add(1, HEADING_LINES, &mut |_| RowContents::Heading { name: name.clone(), length });
            if let Some(texture) = texture {
                add(1, PICTURE_LINES, &mut |_| {
                    RowContents::Picture(Picture::of(texture, &words), describe(texture))
                });
            }
            let mut meanings = None;
            add(shown.div_ceil(WORDS_IN_ROW), WORDS_LINES + u32::from(has_sliders), &mut |row| {
                let meanings = meanings.get_or_insert_with(|| self.meanings(&list, Moment::Before));
                let field = |position| {
                    let index = named.as_ref().map_or(position, |places| places[position]);
                    let mut meaning = meanings(index);
                    match meaning.name.as_str() {
                        "" if takes.is_none() && words.len() <= 4 => meaning.name.push(LETTERS[index]),
                        "" => meaning.name = format!("[{index}]"),
                        _ => {}
                    }
                    Field {
                        index,
                        word: words[index],
                        has_slider: has_sliders && meaning.ty == WordType::Float,
                        meaning,
                    }
                };
                RowContents::Words((row * WORDS_IN_ROW..shown).take(WORDS_IN_ROW).map(field).collect())
            });
        }
        sheet
    }

    /// The words of a list that JSON has names for, if it goes by names. The others are padding, or are never read.
    fn named_places(self, list: &List) -> Option<Vec<usize>> {
        let names = &self.signature.names;
        match *list {
            List::Varying(slot) | List::Slope(slot, _) | List::Attribute(slot) | List::OfVertex(_, slot) => {
                Some((0..names.key(slot).1).collect())
            }
            List::Buffer(place)
                if !names.uniforms.is_empty() && self.inputs.buffers[place].holds_loose_uniforms() =>
            {
                let places =
                    names.uniforms.iter().flat_map(|uniform| &uniform.places).map(|&place| place as usize);
                Some(places.filter(|&word| word < self.inputs.buffers[place].data.len()).collect())
            }
            _ => None,
        }
    }

    /// The uniforms of a source language do.
    fn has_sliders(self, list: &List) -> bool {
        let is_ubo =
            matches!(*list, List::Buffer(place) if self.inputs.buffers[place].kind == ResourceKind::Ubo);
        self.signature.names.is_open && (is_ubo || *list == List::PushConstants)
    }
}

fn longest_side(texture: &Texture) -> u32 {
    (MOST_TEXELS / texture.size[2].saturating_mul(texture.sample_count()).max(1)).isqrt().max(1)
}

fn describe(texture: &Texture) -> String {
    let [width, height, layers] = texture.size;
    let layers = if layers > 1 { format!("×{layers}") } else { String::new() };
    format!("{width}×{height}{layers} {}", super::texel_type(texture).name())
}
