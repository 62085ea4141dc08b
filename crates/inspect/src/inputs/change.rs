//! The ways in which inputs are changed without writing JSON.

use launch::{Inputs, MAX_WORDS, Varying, Vec4, WrittenInputs};
use serde::{Deserialize, Serialize};

use super::{Axis, List, Typed};
use crate::signature::Moment;
use crate::{Picture, WordType};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Word {
        list: List,
        index: usize,
        word: u32,
    },
    /// Of the buffers, the attributes and the varyings.
    Fill(Fill),
    Picture(List, Picture),
    /// As they lie in memory.
    Bytes(List, #[serde(with = "serde_bytes")] Vec<u8>),
    /// Between blanks, commas or semicolons, each read as the type of its word.
    Numbers(List, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fill {
    Zeros,
    Ones,
    /// From 0, in each list.
    Counting,
}

impl Typed<'_> {
    /// The inputs after these changes, as JSON; or why one of them cannot be made.
    pub fn changed(self, changes: &[Change]) -> Result<String, String> {
        let mut inputs = self.inputs.clone();
        for change in changes {
            inputs = Typed { inputs: &inputs, ..self }.after(change)?;
        }
        let json = Typed { inputs: &inputs, ..self }.json();
        WrittenInputs::from_json(&json).map_err(|error| error.message)?;
        Ok(json)
    }

    fn after(self, change: &Change) -> Result<Inputs, String> {
        let (mut inputs, lists) = (self.inputs.clone(), self.lists());
        match change {
            Change::Fill(fill) => {
                for list in lists.iter().filter(|list| list.is_data()) {
                    put(&mut inputs, list, self.filled(list, *fill))?;
                }
            }
            Change::Word { list, .. }
            | Change::Picture(list, _)
            | Change::Bytes(list, _)
            | Change::Numbers(list, _)
                if !lists.contains(list) =>
            {
                return Err(GONE.to_owned());
            }
            Change::Word { list, index, word } => {
                let mut words = self.words(list).into_owned();
                *words.get_mut(*index).ok_or(GONE)? = *word;
                put(&mut inputs, list, words)?;
            }
            Change::Picture(List::Texture(place), picture) => {
                picture.put_into(&mut inputs.textures[*place])?
            }
            Change::Picture(List::Image(place), picture) => picture.put_into(&mut inputs.images[*place])?,
            Change::Picture(..) => return Err("only a texture or an image takes a picture".to_owned()),
            Change::Bytes(list, bytes) => {
                let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
                put(&mut inputs, list, bytes.chunks(4).map(word).collect())?;
            }
            Change::Numbers(list, text) => put(&mut inputs, list, self.read_numbers(list, text)?)?,
        }
        Ok(inputs)
    }

    fn filled(self, list: &List, fill: Fill) -> Vec<u32> {
        let mut meanings = self.meanings(list, Moment::Before);
        let count = |index| match fill {
            Fill::Zeros => 0,
            Fill::Ones => 1,
            Fill::Counting => index as u32,
        };
        (0..self.words(list).len()).map(|index| meanings(index).ty.of_count(count(index))).collect()
    }

    fn read_numbers(self, list: &List, text: &str) -> Result<Vec<u32>, String> {
        let mut numbers =
            text.split(|c: char| c.is_whitespace() || ",;[]\u{feff}".contains(c)).filter(|it| !it.is_empty());
        let (mut meanings, mut words) = (self.meanings(list, Moment::Before), Vec::new());
        while let Some(number) = numbers.next().filter(|_| words.len() <= MAX_WORDS) {
            let ty = meanings(words.len()).ty;
            let is_half = ty == WordType::Halves && !number.starts_with("0x");
            let typed = if is_half {
                format!("{number},{}", numbers.next().unwrap_or("0"))
            } else {
                number.to_owned()
            };
            let shown = || workbench::printable(&String::from_iter(typed.chars().take(40)));
            words.push(
                ty.read(&typed)
                    .map_err(|advice| format!("word {} is `{}`. {advice}", words.len(), shown()))?,
            );
        }
        Ok(words)
    }
}

const GONE: &str = "the inputs have no such word any more";

impl List {
    /// Whether it is what the shader computes with, and not what the driver sets up.
    fn is_data(&self) -> bool {
        use List::*;
        matches!(self, Varying(_) | Attribute(_) | OfVertex(..) | PushConstants | Buffer(_))
    }
}

fn put(inputs: &mut Inputs, list: &List, words: Vec<u32>) -> Result<(), String> {
    if words.len() > MAX_WORDS {
        return Err(format!("a buffer holds at most {MAX_WORDS} words"));
    }
    let first = |index: usize| words.get(index).copied().unwrap_or(0);
    let vec4 = Vec4(std::array::from_fn(first));
    match *list {
        List::Varying(slot) => inputs.varyings.entry(slot).or_default().value = vec4,
        List::Slope(slot, axis) => {
            let Varying { ddx, ddy, .. } = inputs.varyings.entry(slot).or_default();
            let slope = vec4.0.map(f32::from_bits);
            if !slope.iter().all(|slope| slope.is_finite()) {
                return Err("a slope must be finite".to_owned());
            }
            *(if axis == Axis::X { ddx } else { ddy }) = slope;
        }
        List::Attribute(slot) => _ = inputs.attributes.insert(slot, vec4),
        List::OfVertex(vertex, slot) => _ = inputs.vertices[vertex].insert(slot, vec4),
        List::PushConstants => inputs.push_constants = words,
        List::Buffer(place) => inputs.buffers[place].data = words,
        List::Texture(place) => inputs.textures[place].data = words,
        List::Image(place) => inputs.images[place].data = words,
        List::Sysval(ref name) => inputs.sysvals.set(name, words),
        List::Workgroups => inputs.workgroups = std::array::from_fn(first),
    }
    Ok(())
}
