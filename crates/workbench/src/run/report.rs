//! The result of a run, as the API gives it.

use std::collections::BTreeMap;

use launch::{Outputs, RunResult};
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
                .map(|launch::Contents { index, set, data, .. }| Contents { index, set, data })
                .collect()
        };
        RunReport {
            outputs: named(outputs),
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
}

/// A word as it was most likely meant: a small integer, a float, or else in hex. Inputs may be written so too.
pub fn word_text(word: u32) -> String {
    match (word.cast_signed(), f32::from_bits(word)) {
        (integer @ -0x1_0000..0x80_0000, _) => integer.to_string(),
        (_, float) if float == 0.0 || (1e-12..1e12).contains(&float.abs()) => format!("{float:?}"),
        _ => format!("{word:#010x}"),
    }
}
