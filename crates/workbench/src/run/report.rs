//! The result of a run, as the API gives it.

use std::collections::BTreeMap;

use launch::{Inputs, Names, Outputs, ResourceKind, ResourceName, RunResult, Slot};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Note;

/// Four words for each slot, by its name. A 16-bit value is widened; a component never written is `None`.
type Slots = BTreeMap<String, [Option<u32>; 4]>;

/// What a run left behind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct RunReport {
    pub outputs: Slots,
    /// The same outputs by the names of their variables, where the shader has those.
    #[serde(default)]
    pub named: BTreeMap<String, Vec<Option<u32>>>,
    /// The control points of a tessellation control shader, or the vertices that a geometry shader emitted.
    pub vertices: Vec<Slots>,
    /// What became of each pixel of the inputs' `more_quads`, quad by quad; `None` if it was discarded.
    #[serde(default)]
    pub pixels: Vec<Option<Slots>>,
    /// The SSBOs.
    pub buffers: Vec<Contents>,
    pub images: Vec<Contents>,
    pub discarded: bool,
    /// Issue slots plus stalls, without the preamble; each wave is timed alone, and the waves are added up.
    pub cycles: u64,
    /// The cycles in which something issued.
    pub issue_slots: u64,
    pub preamble_cycles: u64,
    pub hazards: Vec<Hazard>,
    pub warnings: Vec<String>,
}

/// An SSBO or image after the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Contents {
    pub index: u32,
    /// `None` unless it is bindless.
    pub set: Option<u32>,
    /// The API's binding, and the member if that is an array.
    #[serde(default)]
    pub binding: Option<u32>,
    #[serde(default)]
    pub element: Option<u32>,
    /// What the source calls it.
    #[serde(default)]
    pub name: Option<String>,
    pub data: Vec<u32>,
}

/// Something that the code did and the hardware does not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Hazard {
    /// In the listing, from 1.
    pub line: u32,
    pub message: String,
}

impl RunReport {
    /// `notes` say what was assumed of the shader, and go before the run's own warnings.
    pub(crate) fn new(mut result: RunResult, issue_slots: u64, notes: &[Note]) -> RunReport {
        result.warnings.splice(0..0, notes.iter().map(ToString::to_string));
        let RunResult {
            outputs,
            vertices,
            pixels,
            buffers,
            images,
            discarded,
            cycles,
            preamble_cycles,
            hazards,
            warnings,
            ..
        } = result;
        let named =
            |outputs: Outputs| outputs.into_iter().map(|(slot, words)| (slot.to_string(), words)).collect();
        let public = |list: Vec<launch::Contents>| {
            list.into_iter()
                .map(|launch::Contents { index, set, data, .. }| Contents {
                    index,
                    set,
                    data,
                    binding: None,
                    element: None,
                    name: None,
                })
                .collect()
        };
        RunReport {
            outputs: named(outputs),
            named: BTreeMap::new(),
            vertices: vertices.into_iter().map(named).collect(),
            pixels: pixels.into_iter().map(|pixel| pixel.map(named)).collect(),
            buffers: public(buffers),
            images: public(images),
            discarded,
            cycles,
            issue_slots,
            preamble_cycles,
            hazards: hazards
                .into_iter()
                .map(|launch::Hazard { line, message }| Hazard { line, message })
                .collect(),
            warnings,
        }
    }

    /// Adds what the source and the inputs call the results.
    pub(crate) fn named(mut self, names: &Names, inputs: &Inputs) -> RunReport {
        let outputs = self.outputs.iter().filter_map(|(slot, &words)| Some((Slot::from_name(slot)?, words)));
        self.named = names.named_outputs(&outputs.collect());
        let buffers = inputs
            .buffers
            .iter()
            .filter(|it| it.kind == ResourceKind::Ssbo)
            .map(|it| (it.descriptor(), &it.name));
        let images = inputs.images.iter().map(|it| (it.descriptor(), &it.name));
        let lists = [
            (ResourceKind::Ssbo, &mut self.buffers, Vec::from_iter(buffers)),
            (ResourceKind::Image, &mut self.images, images.collect()),
        ];
        for (kind, results, given) in lists {
            for result in results {
                let own_name = ResourceName { set: result.set, index: result.index };
                let Some(&(descriptor, name)) = given.iter().find(|given| given.0.name == own_name) else {
                    continue;
                };
                let own = names.resource(kind, descriptor);
                result.binding = descriptor.binding.or(own.map(|own| own.binding));
                result.element = descriptor.element.or(own.and_then(|own| own.element));
                result.name = name.as_ref().or(own.and_then(|own| own.names.first())).cloned();
            }
        }
        self
    }
}

/// A word as it was most likely meant: a small integer, a float, or else in hex. Inputs may be written so too.
pub fn word_text(word: u32) -> String {
    match (word.cast_signed(), f32::from_bits(word)) {
        (integer @ -0x1_0000..0x80_0000, _) => integer.to_string(),
        (_, float) if float == 0.0 || (1e-12..1e12).contains(&float.abs()) => format!("{float:?}"),
        _ => format!("{word:#010x}"),
    }
}
