//! A run's inputs as lists of words with the shader's names and types, which can be shown, changed and written as JSON.

mod change;
mod json;
mod sheet;

use std::borrow::Cow;
use std::collections::BTreeSet;

use launch::{Inputs, ResourceKind, Slot, Stage, TexelType, Texture, Varying};
use serde::{Deserialize, Serialize};

use crate::signature::{LETTERS, Moment, sysvals};
use crate::{Meaning, Signature, WordType};
pub use change::{Change, Fill};
pub use json::warnings;
pub use sheet::{Field, Row, RowContents, Sheet, Takes};

/// One list of words in the inputs. A resource is given by its place among those of its kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum List {
    Varying(Slot),
    /// How a varying changes from one pixel to the next.
    Slope(Slot, Axis),
    Attribute(Slot),
    OfVertex(usize, Slot),
    PushConstants,
    Buffer(usize),
    Texture(usize),
    Image(usize),
    Sysval(String),
    Workgroups,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Axis {
    X,
    Y,
}

/// Inputs, as a shader sees them.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub inputs: &'a Inputs,
    pub signature: &'a Signature,
}

impl<'a> Typed<'a> {
    /// Those that are given, less what a run cannot read; and those that the shader reads, though they are left out.
    fn lists(self) -> Vec<List> {
        let Typed { inputs, signature } = self;
        let (read, mut lists, mut slopes) = (&signature.inputs.0, Vec::new(), Vec::new());
        let is_vertex = signature.stage == Stage::Vertex;
        let with_read = |given: Vec<Slot>, are_read: bool| {
            BTreeSet::from_iter(given.into_iter().chain(read.keys().copied().filter(|_| are_read)))
        };
        for slot in with_read(inputs.varyings.keys().copied().collect(), !is_vertex) {
            let (facts, varying) = (read.get(&slot), inputs.varying(slot));
            let is_hidden = !inputs.vertices.is_empty() && facts.is_some_and(|facts| !facts.is_read_plainly);
            let has_slopes =
                facts.map_or(varying != Varying::constant(varying.value.0), |it| it.is_interpolated);
            lists.extend((!is_hidden).then_some(List::Varying(slot)));
            slopes.extend(
                [Axis::X, Axis::Y].into_iter().filter(|_| has_slopes).map(|axis| List::Slope(slot, axis)),
            );
        }
        lists.extend(
            with_read(inputs.attributes.keys().copied().collect(), is_vertex)
                .into_iter()
                .map(List::Attribute),
        );
        for (vertex, given) in inputs.vertices.iter().enumerate() {
            let slots = with_read(given.keys().copied().collect(), true).into_iter();
            let slots = slots.filter(|slot| read.get(slot).is_none_or(|facts| facts.is_read_by_vertex));
            lists.extend(slots.map(|slot| List::OfVertex(vertex, slot)));
        }
        lists.extend((!inputs.push_constants.is_empty()).then_some(List::PushConstants));
        lists.extend((0..inputs.buffers.len()).map(List::Buffer));
        lists.extend((0..inputs.textures.len()).map(List::Texture));
        lists.extend((0..inputs.images.len()).map(List::Image));
        lists.extend(slopes);
        let given = inputs.sysvals.iter().map(|(name, _)| name).filter(|name| sysvals::named(name).is_some());
        let names = BTreeSet::from_iter(given.chain(signature.sysvals.iter().copied()));
        lists.extend(names.into_iter().map(|name| List::Sysval(name.to_owned())));
        lists.extend((signature.stage == Stage::Compute).then_some(List::Workgroups));
        lists
    }

    /// The words that a run reads.
    pub(crate) fn words(self, list: &List) -> Cow<'a, [u32]> {
        let inputs = self.inputs;
        match *list {
            List::Varying(slot) => inputs.varying(slot).value.0.to_vec().into(),
            List::Slope(slot, Axis::X) => inputs.varying(slot).ddx.map(f32::to_bits).to_vec().into(),
            List::Slope(slot, Axis::Y) => inputs.varying(slot).ddy.map(f32::to_bits).to_vec().into(),
            List::Attribute(slot) => inputs.attribute(slot).to_vec().into(),
            List::OfVertex(vertex, slot) => inputs.vertex_input(vertex, slot).to_vec().into(),
            List::PushConstants => (&inputs.push_constants).into(),
            List::Buffer(place) => (&inputs.buffers[place].data).into(),
            List::Texture(place) => (&inputs.textures[place].data).into(),
            List::Image(place) => (&inputs.images[place].data).into(),
            List::Sysval(ref name) => {
                let length = sysvals::named(name).map_or(0, |sysval| sysval.length);
                (0..length).map(|component| inputs.sysvals.get(name, component)).collect()
            }
            List::Workgroups => (&inputs.workgroups).into(),
        }
    }

    fn texture(self, list: &List) -> Option<(ResourceKind, &'a Texture)> {
        match *list {
            List::Texture(place) => Some((ResourceKind::Texture, &self.inputs.textures[place])),
            List::Image(place) => Some((ResourceKind::Image, &self.inputs.images[place])),
            _ => None,
        }
    }

    /// What the JSON calls a list, and what the shader does, which may be nothing.
    pub(crate) fn titles(self, list: &List) -> (String, String) {
        let of_slot = |slot, title| (title, self.signature.inputs.name(slot));
        let of_resource = |kind: ResourceKind, given: launch::Descriptor| {
            (format!("{kind} {}", given.name), self.signature.resource_name(kind, given))
        };
        match *list {
            List::Varying(slot) | List::Attribute(slot) => of_slot(slot, slot.to_string()),
            List::Slope(slot, Axis::X) => of_slot(slot, format!("{slot} ddx")),
            List::Slope(slot, Axis::Y) => of_slot(slot, format!("{slot} ddy")),
            List::OfVertex(vertex, slot) => of_slot(slot, format!("vertex {vertex} {slot}")),
            List::PushConstants => ("push_constants".to_owned(), String::new()),
            List::Buffer(place) => {
                of_resource(self.inputs.buffers[place].kind, self.inputs.buffers[place].descriptor())
            }
            List::Texture(place) => {
                of_resource(ResourceKind::Texture, self.inputs.textures[place].descriptor())
            }
            List::Image(place) => of_resource(ResourceKind::Image, self.inputs.images[place].descriptor()),
            List::Sysval(ref name) => (name.clone(), String::new()),
            List::Workgroups => ("workgroups".to_owned(), String::new()),
        }
    }

    /// Gives the meaning of each word by its index.
    pub(crate) fn meanings(self, list: &List, moment: Moment) -> Box<dyn FnMut(usize) -> Meaning + 'a> {
        let Typed { inputs, signature } = self;
        let all = |ty| Box::new(move |_| Meaning { name: String::new(), ty });
        match *list {
            List::Varying(slot) | List::Attribute(slot) | List::OfVertex(_, slot) => Box::new(move |index| {
                let (meaning, varying) = (signature.inputs.meaning(slot, index), inputs.varying(slot));
                // Without NIR, all that tells is that the run takes what has a slope for a float.
                let is_plane =
                    !signature.inputs.0.contains_key(&slot) && varying != Varying::constant(varying.value.0);
                if is_plane { Meaning { ty: WordType::Float, ..meaning } } else { meaning }
            }),
            List::Slope(slot, _) => Box::new(move |index| Meaning {
                ty: WordType::Float,
                ..signature.inputs.meaning(slot, index)
            }),
            List::PushConstants | List::Buffer(_) => {
                let mut block = match *list {
                    List::Buffer(place) => signature.buffer(inputs, place),
                    _ => signature.push_constants(),
                };
                Box::new(move |index| block.meaning(index, moment))
            }
            List::Texture(place) => Box::new(move |index| texel(&inputs.textures[place], index)),
            List::Image(place) => Box::new(move |index| texel(&inputs.images[place], index)),
            List::Sysval(ref name) => all(sysvals::named(name).map(|sysval| sysval.ty).unwrap_or_default()),
            List::Workgroups => all(WordType::Uint),
        }
    }
}

/// A word of the first level is named by its column, its row and, where there are several, its layer and sample.
fn texel(texture: &Texture, word: usize) -> Meaning {
    let ([width, height, layers], samples) = (texture.size, texture.sample_count());
    let (texel, sample) = (word as u32 / 4 / samples, word as u32 / 4 % samples);
    let mut place = vec![texel % width, texel / width % height];
    place.extend((layers > 1).then_some(texel / width / height));
    place.extend((samples > 1).then_some(sample));
    let is_first_level = texel / width / height < layers;
    let name = if is_first_level { format!("{place:?}.{}", LETTERS[word % 4]) } else { String::new() };
    Meaning { name, ty: texel_type(texture) }
}

fn texel_type(texture: &Texture) -> WordType {
    match texture.texel_type {
        TexelType::F32 => WordType::Float,
        TexelType::I32 => WordType::Int,
        TexelType::U32 => WordType::Uint,
    }
}
