//! What is known of a shader as a whole. The parser decides each fact once, from whatever its Mesa printed.

use std::sync::Arc;

use launch::{Domain, FiberOrder, Stage};

#[derive(Clone, Debug)]
pub struct ShaderInfo {
    pub stage: Stage,
    pub name: Option<Arc<str>>,
    pub api: Api,
    pub form: InputForm,
    /// Whether it was built from a source language, whose constants and layouts need no assumptions.
    pub states_layouts: bool,
    /// Whether no driver has seen it, so that its shading rates are still the API's.
    pub has_api_shading_rates: bool,
    pub float_controls: FloatControls,
    /// The one size that its waves may have, if the shader asks for one.
    pub required_subgroup_size: Option<u32>,
    pub declared: ResourceCounts,
    pub workgroup_size: [u32; 3],
    pub workgroup_size_is_variable: bool,
    /// How a compute shader's invocations form quads. Without quads it has no derivatives.
    pub derivative_group: Option<DerivativeGroup>,
    /// Whether all shared variables start at byte 0, as views of one block.
    pub shared_variables_overlap: bool,
    pub tessellation: Tessellation,
    pub geometry: Geometry,
    pub reads_framebuffer: bool,
    /// Sizes in bytes.
    pub shared_size: u32,
    pub scratch_size: u32,
    pub constant_data_size: u32,
    /// Whether the values' `divergent` marks mean anything, and so are printed.
    pub has_divergence: bool,
    /// For the printer alone.
    pub(crate) as_written: crate::text::WrittenHeader,
}

impl ShaderInfo {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            name: None,
            api: Api::Vulkan,
            form: InputForm::Lowered,
            states_layouts: false,
            has_api_shading_rates: false,
            float_controls: FloatControls::default(),
            required_subgroup_size: None,
            declared: ResourceCounts::default(),
            workgroup_size: [1; 3],
            workgroup_size_is_variable: false,
            derivative_group: None,
            shared_variables_overlap: false,
            tessellation: Tessellation::default(),
            geometry: Geometry::default(),
            reads_framebuffer: false,
            shared_size: 0,
            scratch_size: 0,
            constant_data_size: 0,
            has_divergence: false,
            as_written: Default::default(),
        }
    }

    pub fn workgroup_invocations(&self) -> u32 {
        self.workgroup_size.iter().fold(1, |count, &size| count.saturating_mul(size))
    }

    pub fn fiber_order(&self) -> FiberOrder {
        match self.derivative_group {
            Some(DerivativeGroup::Quads) => FiberOrder::in_quads(self.workgroup_size),
            _ => FiberOrder::Linear,
        }
    }

    /// Whether its invocations run in quads, so that derivatives and implicit levels of detail exist.
    pub fn has_quads(&self) -> bool {
        self.stage == Stage::Fragment || self.derivative_group.is_some()
    }
}

/// How far a shader has come on its way to ir3. This decides which passes of the front end it needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum InputForm {
    /// As from a source language, with the API's meanings: sizes are in bytes, a sine takes any angle, and an
    /// array texture's layer is rounded.
    Source,
    /// It has the driver's meanings, but also registers, calls or intrinsics that ir3 is never given.
    PartlyLowered,
    /// As ir3 is given it.
    Lowered,
}

/// The API whose driver a shader is compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Api {
    /// UBO 0 is the default uniform block.
    Gl,
    Vulkan,
}

/// How many slots of each kind the shader declares. Hand-written NIR may use more.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct ResourceCounts {
    pub ubos: u32,
    pub ssbos: u32,
    pub images: u32,
    pub textures: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DerivativeGroup {
    /// Squares of two by two in the workgroup's x and y.
    Quads,
    /// Four consecutive local indices.
    Linear,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Tessellation {
    /// Often only the evaluation shader says.
    pub domain: Option<Domain>,
    /// The vertices of the patch that a control shader writes; 0 if the text does not say.
    pub output_vertices: u32,
}

/// Counts are 0 where the text does not give them.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Geometry {
    pub input_vertices: u32,
    /// The most that it may emit.
    pub output_vertices: u32,
}

/// What the shader demands of its float arithmetic, for each width.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct FloatControls {
    pub half: FloatMode,
    pub single: FloatMode,
    pub double: FloatMode,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct FloatMode {
    /// Denormal operands and results must become zero. Otherwise they may or may not.
    pub flushes_denormals: bool,
    /// Narrowing to this width rounds toward zero, not to nearest even.
    pub rounds_to_zero: bool,
}

impl FloatControls {
    pub fn of(self, bit_size: u8) -> FloatMode {
        match bit_size {
            16 => self.half,
            32 => self.single,
            64 => self.double,
            _ => FloatMode::default(),
        }
    }
}
