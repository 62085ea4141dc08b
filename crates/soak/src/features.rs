//! The switches of the generator.

use isa::Gpu;
use launch::Stage;

bitflags::bitflags! {
    /// What a generated shader may have besides straight integer arithmetic.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u32 {
        /// Ifs, with a phi for each variable that an arm changes.
        const PHIS = 1;
        /// Loops whose count differs between invocations, with `break` and `continue`.
        const LOOPS = 1 << 1;
        /// Indexed local arrays, in registers or in private memory.
        const ARRAYS = 1 << 2;
        /// Values of 8, 16 and 64 bits.
        const WIDTHS = 1 << 3;
        const FLOATS = 1 << 4;
        /// So many live values that they cost waves, or have to be spilled.
        const PRESSURE = 1 << 5;
        /// SSBOs, workgroup memory and images, with atomics.
        const MEMORY = 1 << 6;
        const BARRIERS = 1 << 7;
        const SUBGROUPS = 1 << 8;
        const TEXTURES = 1 << 9;
        const DISCARD = 1 << 10;
        /// Descriptor sets and push constants, in the place of GL's slots.
        const VULKAN = 1 << 11;
        const DERIVATIVES = 1 << 12;
        /// Functions with parameters and early returns.
        const CALLS = 1 << 13;
        /// A local array of structures, with whole copies.
        const STRUCTS = 1 << 14;
        /// With `MEMORY`, the SSBO is reached through a pointer too.
        const GLOBAL = 1 << 15;
        /// Buffers, images and textures are picked by a computed index.
        const HANDLES = 1 << 16;
        /// With `TEXTURES`, those of every other shape, with levels, comparisons, gathers and queries.
        const SHAPES = 1 << 17;
        /// Tessellation and geometry shaders, and the keys that chain a stage to them.
        const GEOMETRY = 1 << 18;
    }
}

impl Features {
    /// Those that a stage has on this GPU.
    pub fn possible(gpu: &Gpu, stage: Stage) -> Features {
        let (mut features, is_compute) = (Features::all(), stage == Stage::Compute);
        features.set(Features::MEMORY | Features::BARRIERS, is_compute);
        features.set(Features::SUBGROUPS, is_compute && gpu.has_subgroups);
        features.set(Features::DISCARD | Features::DERIVATIVES, stage == Stage::Fragment);
        features.set(Features::VULKAN, gpu.has_bindless);
        features.set(Features::GLOBAL, gpu.has_global_memory);
        features
    }
}
