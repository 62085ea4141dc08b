//! Random inputs for everything that a generated shader may read.

use launch::{Buffer, Inputs, ResourceKind, ResourceName, Slot, Stage, TexelType, Texture, Varying, Vec4};

use super::resources::{IMAGE, SSBO, TEXTURE_SIZE, TEXTURES, UBOS, UNIFORM_WORDS};
use super::{Features, Generator, WORDS};

impl Generator {
    pub(super) fn inputs(&mut self) -> Inputs {
        let mut inputs = Inputs {
            buffers: UBOS.map(|ubo| self.buffer(ResourceKind::Ubo, ubo, UNIFORM_WORDS)).into(),
            push_constants: self.words(if self.has(Features::VULKAN) { UNIFORM_WORDS } else { 0 }),
            ..Inputs::default()
        };
        if self.has(Features::TEXTURES) {
            inputs.textures = TEXTURES.map(|texture| self.texture(texture)).into();
        }
        if self.has(Features::MEMORY) {
            let data = self.words(2 * self.invocations).into_iter().flat_map(|red| [red, 0, 0, 1]).collect();
            let size = [2, self.invocations, 1];
            inputs.images.push(Texture { size, texel_type: TexelType::U32, data, ..self.texture(IMAGE) });
        }
        let integers = std::array::from_fn(|_| self.any_word());
        match self.stage {
            Stage::Compute => {
                inputs.buffers.push(self.buffer(ResourceKind::Ssbo, SSBO, WORDS * self.invocations))
            }
            Stage::Fragment => {
                // Steps of a texel from a texel's centre, so that the pixels of the quad part ways.
                let [value, ddx, ddy] = [0.125, 0.0, 0.0].map(|start| self.coordinates(start));
                let value = Vec4(value.map(f32::to_bits));
                inputs.varyings.insert(Slot::VAR0, Varying { value, ddx, ddy });
                inputs.varyings.extend(Slot::VAR0.offset(1).map(|flat| (flat, Varying::constant(integers))));
            }
            _ => inputs
                .attributes
                .extend(Slot::from_name("VERT_ATTRIB_GENERIC0").map(|slot| (slot, Vec4(integers)))),
        }
        inputs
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

    fn texture(&mut self, resource: u32) -> Texture {
        let ResourceName { set, index } = self.name(resource);
        let data =
            (0..4 * TEXTURE_SIZE * TEXTURE_SIZE).map(|_| f32::from(self.rng.u8(..)).to_bits()).collect();
        Texture { set, index, size: [TEXTURE_SIZE, TEXTURE_SIZE, 1], data, ..Texture::default() }
    }
}
