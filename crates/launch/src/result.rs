//! What a run leaves behind.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::{Overrun, Slot};

/// Output slots. A 16-bit value is widened to 32 bits; a component that was never written is `None`.
pub type Outputs = BTreeMap<Slot, [Option<u32>; 4]>;

/// The result of either engine. Start from [`crate::Memory::into_result`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RunResult {
    /// For a tessellation control shader, those of the whole patch.
    pub outputs: Outputs,
    /// The control points of a tessellation control shader, or what a geometry shader emitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vertices: Vec<Outputs>,
    /// What became of each pixel of the inputs' `more_quads`; `None` if it was discarded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pixels: Vec<Option<Outputs>>,
    /// The SSBOs.
    pub buffers: Vec<Contents>,
    pub images: Vec<Contents>,
    pub discarded: bool,
    /// Issue slots plus stalls, each wave timed alone and the waves added up. 0 from the interpreter.
    pub cycles: u64,
    pub preamble_cycles: u64,
    pub hazards: Vec<Hazard>,
    pub warnings: Vec<String>,
    /// The first warning about something whose outcome no API defines. It is not one about an SSBO, a texture or an
    /// image that is too small, since there a load gives 0 and a store is dropped.
    #[serde(skip)]
    pub undefined_behaviour: Option<String>,
    /// The words of the const file that were read, though nothing had been put there.
    #[serde(skip)]
    pub unloaded_consts: BTreeSet<u32>,
    #[serde(skip)]
    pub overruns: Vec<Overrun>,
}

/// An SSBO or image after the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Contents {
    pub index: u32,
    pub set: Option<u32>,
    pub data: Vec<u32>,
    /// Whether the run stored to each word. It ends with the last that it did.
    #[serde(skip)]
    pub written: Vec<bool>,
}

/// Something that the code did and the hardware does not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hazard {
    /// In the listing, from 1.
    pub line: u32,
    pub message: String,
}
