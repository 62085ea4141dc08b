//! Random inputs for everything that a generated shader may read.

use std::collections::BTreeMap;

use launch::{
    Buffer, Compare, Dim, Inputs, ResourceKind, ResourceName, Slot, Stage, TexelType, Texture, Varying, Vec4,
};

use super::geometry::INPUT_VERTICES;
use super::resources::{IMAGES, SHAPED, SSBOS, TEXTURES, UBOS, UNIFORM_WORDS};
use super::textures::{LAYERS, Shaped, TEXTURE_SIZE};
use super::{Features, Generator, WORDS};

/// The `n`th buffer of the inputs, from 1, is at `n` times this global address.
const BUFFER_SPACING: u32 = 1 << 24;

impl Generator {
    pub(super) fn inputs(&mut self) -> Inputs {
        let mut inputs = Inputs {
            buffers: UBOS.map(|ubo| self.buffer(ResourceKind::Ubo, ubo, UNIFORM_WORDS)).into(),
            push_constants: self.words(if self.has(Features::VULKAN) { UNIFORM_WORDS } else { 0 }),
            ..Inputs::default()
        };
        if self.has(Features::TEXTURES) {
            inputs.textures = TEXTURES.map(|texture| self.texture(texture, Shaped::PLAIN)).into();
        }
        if self.has(Features::TEXTURES | Features::SHAPES) {
            inputs.textures.extend(SHAPED.map(|texture| self.texture(texture, self.shaped)));
        }
        if self.has(Features::MEMORY) {
            inputs.images = IMAGES.map(|image| self.image(image)).into();
        }
        let integers = std::array::from_fn(|_| self.any_word());
        match self.stage {
            Stage::Compute => {
                let first_ssbo = inputs.buffers.len() as u32 + 1;
                inputs.buffers[1].data.extend([first_ssbo * BUFFER_SPACING, 0]);
                let words = WORDS * self.invocations;
                inputs.buffers.extend(SSBOS.map(|ssbo| self.buffer(ResourceKind::Ssbo, ssbo, words)));
            }
            Stage::TessCtrl | Stage::TessEval | Stage::Geometry => {
                inputs.vertices = (0..INPUT_VERTICES).map(|_| self.vertex()).collect();
                inputs.varyings.insert(Slot::PATCH0, Varying::constant(integers));
                inputs.sysvals.set("primitive_id", [self.rng.u32(0..1000)]);
            }
            Stage::Fragment => {
                // Steps of a texel from a texel's centre, so that the pixels of the quad part ways.
                let [value, ddx, ddy] = [0.125, 0.0, 0.0].map(|start| self.coordinates(start));
                let value = Vec4(value.map(f32::to_bits));
                inputs.varyings.insert(Slot::VAR0, Varying { value, ddx, ddy });
                inputs.varyings.extend(Slot::VAR0.offset(1).map(|flat| (flat, Varying::constant(integers))));
            }
            Stage::Vertex => inputs
                .attributes
                .extend(Slot::from_name("VERT_ATTRIB_GENERIC0").map(|slot| (slot, Vec4(integers)))),
        }
        inputs
    }

    fn vertex(&mut self) -> BTreeMap<Slot, Vec4> {
        let slots = (0..2).filter_map(|number| Slot::VAR0.offset(number));
        slots.map(|slot| (slot, Vec4(std::array::from_fn(|_| self.any_word())))).collect()
    }

    /// Of any magnitude and either sign.
    fn any_word(&mut self) -> u32 {
        (self.rng.i32(..) >> self.pick(&[0, 0, 8, 16, 24, 30])).cast_unsigned()
    }

    fn words(&mut self, count: u32) -> Vec<u32> {
        (0..count).map(|_| self.any_word()).collect()
    }

    fn coordinates(&mut self, start: f32) -> [f32; 4] {
        std::array::from_fn(|_| start + f32::from(self.rng.u8(0..4)) / TEXTURE_SIZE as f32)
    }

    fn name(&self, resource: u32) -> ResourceName {
        ResourceName { set: self.has(Features::VULKAN).then_some(0), index: self.slot(resource) }
    }

    fn buffer(&mut self, kind: ResourceKind, resource: u32, words: u32) -> Buffer {
        Buffer::new(kind, self.name(resource), self.words(words))
    }

    fn image(&mut self, resource: u32) -> Texture {
        let ResourceName { set, index } = self.name(resource);
        let data = self.words(2 * self.invocations).into_iter().flat_map(|red| [red, 0, 0, 1]).collect();
        let size = [2, self.invocations, 1];
        Texture { set, index, size, texel_type: TexelType::U32, data, ..Texture::default() }
    }

    fn texture(&mut self, resource: u32, shape: Shaped) -> Texture {
        let ResourceName { set, index } = self.name(resource);
        let mut texture = Texture {
            set,
            index,
            dim: shape.dim,
            array: shape.array,
            size: shape.size(),
            levels: shape.has_levels.then_some(LAYERS),
            samples: (shape.dim == Dim::Multisample).then_some(LAYERS),
            compare: shape.is_shadow.then(|| self.pick(&[Compare::Less, Compare::Gequal])),
            ..Texture::default()
        };
        let words = texture.words_in_levels(texture.level_count());
        texture.data = (0..words).map(|_| f32::from(self.rng.u8(..)).to_bits()).collect();
        texture
    }
}
