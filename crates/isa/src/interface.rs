//! What a driver must know of a shader's words in order to launch them.

use std::collections::BTreeMap;

use launch::{Driver, Linkage, Slot, Stage, TexelType};

use crate::check::Declared;
use crate::{ConstVec4, Gpu, Input, Instr, LiveInput, Output, Prefetch, Program, Variant};

/// Everything about a shader but its code. The compiler gives one with its words; for a pasted listing it is inferred.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    /// The stage, the size of a wave, the const layout, and the buffers that the driver binds itself.
    pub driver: Driver,
    /// The storage that is set aside.
    pub declared: Declared,
    /// Whether this is the copy of the last stage before the rasteriser that the binning pass runs.
    pub binning: bool,
    pub live_inputs: Vec<LiveInput>,
    pub inputs: Vec<Input>,
    pub prefetches: Vec<Prefetch>,
    pub immediates: Vec<ConstVec4>,
    pub outputs: Vec<Output>,
    /// By the slot in `outputs`. One that is not listed keeps its name, and holds floats.
    pub output_formats: BTreeMap<Slot, OutputFormat>,
    pub linkage: Linkage,
}

/// What an output means to the API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutputFormat {
    /// The hardware knows only numbered targets, and so has the two sources of a blend as `DATA0` and `DATA1`.
    pub name: Slot,
    /// How a half register is widened.
    pub ty: TexelType,
}

impl Interface {
    /// As much as a program's tables and its variant say. The rest is as for a shader that needs nothing.
    pub fn new(gpu: &Gpu, stage: Stage, program: &Program, variant: &Variant) -> Interface {
        let driver = Driver {
            layout: program.layout.clone(),
            push: variant.push_consts(),
            subgroup_size: gpu.wave_fibers(variant.double_threadsize),
            pointer_words: gpu.pointer_bits / 32,
            ssbo_size_unit: gpu.ssbo_size_unit(false),
            uploads_ubo_ranges: !variant.push_ubo_with_preamble,
            uploads_constant_data: !gpu.loads_consts_by_preamble,
            uploads_immediates: !gpu.loads_consts_by_preamble,
            consts_ubo: variant.consts_ubo,
            driver_params_ubo: variant.driver_params_ubo,
            ..Driver::new(stage)
        };
        Interface {
            driver,
            declared: Declared::default(),
            binning: program.binning,
            live_inputs: program.live_inputs.clone(),
            inputs: program.inputs.clone(),
            prefetches: program.prefetches.clone(),
            immediates: program.immediates.clone(),
            outputs: program.outputs.clone(),
            output_formats: BTreeMap::new(),
            linkage: Linkage::default(),
        }
    }

    /// `code` with the part of the interface that a listing shows.
    pub fn program(&self, code: Vec<Instr>) -> Program {
        Program {
            stage: Some(self.driver.stage),
            binning: self.binning && self.driver.stage == Stage::Vertex,
            name: None,
            layout: self.driver.layout.clone(),
            live_inputs: self.live_inputs.clone(),
            prefetches: self.prefetches.clone(),
            immediates: self.immediates.clone(),
            code,
            outputs: self.outputs.clone(),
            inputs: self.inputs.clone(),
        }
    }

    pub fn has_double_waves(&self, gpu: &Gpu) -> bool {
        self.driver.subgroup_size > gpu.wave_size
    }

    pub fn output_format(&self, slot: Slot) -> OutputFormat {
        self.output_formats.get(&slot).copied().unwrap_or(OutputFormat { name: slot, ty: TexelType::F32 })
    }
}

impl Gpu {
    /// The bytes that one unit of an SSBO's size stands for: a texel of the descriptor that the driver makes.
    pub fn ssbo_size_unit(&self, is_vulkan: bool) -> u32 {
        if is_vulkan { self.vulkan_ssbo_size_unit } else { self.gl_ssbo_size_unit }
    }
}
