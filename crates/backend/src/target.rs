//! The GPU, stage and key of one compilation, and what follows from them.

use isa::Gpu;
use launch::{Slot, Stage};

use crate::key::Key;
use crate::options::{DebugFlags, Options, Orders};
use crate::replace::Replaced;

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub gpu: &'static Gpu,
    pub stage: Stage,
    pub key: &'a Key,
    pub debug: DebugFlags,
    pub tuning: Tuning,
    pub replaced: Option<&'a Replaced>,
    pub most_registers: Option<u32>,
    pub rules: Option<&'a nir::passes::GivenRules>,
    pub orders: &'a Orders,
    pub records: bool,
}

/// The choices that are best for most shaders but not for all, and that `--effort best` tries out.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// The width of the search for better schedules; below 2 there is none.
    pub beam: usize,
    /// The most instructions in an `if` that are run for nothing rather than branched around.
    pub longest_flattened: usize,
    pub reassociation: Reassociation,
    /// Whether arithmetic moves up over branches before registers are chosen.
    pub speculates: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reassociation {
    Off,
    /// Within each sum and each product.
    Order,
    /// Common factors are taken out of sums too, and uniform matrices are multiplied together.
    Factor,
    /// Any sum is multiplied out if the preamble can then combine its coefficients.
    Distribute,
}

impl Tuning {
    pub const FAST: Tuning =
        Tuning { beam: 0, longest_flattened: 20, reassociation: Reassociation::Factor, speculates: true };
}

impl<'a> Target<'a> {
    pub fn new(options: &'a Options, stage: Stage, tuning: Tuning) -> Self {
        let replaced = options.facts.replaced.as_ref();
        Target {
            gpu: options.gpu,
            stage,
            key: &options.key,
            debug: options.debug,
            tuning,
            replaced,
            most_registers: options.most_registers,
            rules: options.rules.as_deref(),
            orders: &options.orders,
            records: options.records,
        }
    }

    pub fn schedules(&self) -> bool {
        !self.debug.contains(DebugFlags::NO_SCHEDULE)
    }

    /// Whether the driver will run a preamble early, so that there has to be one which can.
    pub fn needs_early_preamble(&self) -> bool {
        self.replaced.is_some_and(Replaced::has_early_preamble)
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
