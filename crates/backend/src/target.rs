//! The GPU, stage and key of one compilation, and what follows from them.

use isa::Gpu;
use launch::{Slot, Stage};

use crate::key::Key;
use crate::options::{DebugFlags, Effort, Options};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub gpu: &'static Gpu,
    pub stage: Stage,
    pub key: &'a Key,
    pub debug: DebugFlags,
    pub effort: Effort,
}

impl<'a> Target<'a> {
    pub fn new(options: &'a Options, stage: Stage) -> Self {
        Target { gpu: options.gpu, stage, key: &options.key, debug: options.debug, effort: options.effort }
    }

    /// The stage that goes on in the same wave, and takes this one's outputs from memory.
    pub fn chained_to(&self) -> Option<Stage> {
        match self.stage {
            Stage::Vertex if self.key.tessellation != 0 => Some(Stage::TessCtrl),
            Stage::Vertex | Stage::TessEval if self.key.has_gs != 0 => Some(Stage::Geometry),
            _ => None,
        }
    }

    /// Whether its outputs go to the rasteriser.
    pub fn is_last_vertex_stage(&self) -> bool {
        matches!(self.stage, Stage::Vertex | Stage::TessEval | Stage::Geometry) && self.chained_to().is_none()
    }

    /// The system values that stay in the first registers from one chained stage to the next, and
    /// what each is called as an output.
    pub fn handed_on(&self) -> &'static [(Slot, Slot)] {
        const PRIMITIVE_ID: (Slot, Slot) = (Slot::SV_PRIMITIVE_ID, Slot::PRIMITIVE_ID);
        match self.chained_to().unwrap_or(self.stage) {
            Stage::TessCtrl => &[
                (Slot::SV_TCS_HEADER, Slot::TCS_HEADER),
                (Slot::SV_REL_PATCH_ID, Slot::REL_PATCH_ID),
                PRIMITIVE_ID,
            ],
            Stage::Geometry => &[(Slot::SV_GS_HEADER, Slot::GS_HEADER), PRIMITIVE_ID],
            _ => &[],
        }
    }

    /// Whether the outputs of the vertex shader pass through workgroup memory proper.
    pub fn links_through_workgroup_memory(&self) -> bool {
        self.gpu.has_tess_in_workgroup_memory && self.chained_to().unwrap_or(self.stage) == Stage::TessCtrl
    }
}
