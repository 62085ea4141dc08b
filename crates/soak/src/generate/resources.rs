//! What a shader only reads: UBOs, push constants and textures.

use launch::Stage;

use super::{Features, Generator, Name};

/// Under Vulkan these are entries of set 0, so no two kinds share a number.
pub(super) const UBOS: [u32; 2] = [0, 1];
pub(super) const SSBO: u32 = 2;
pub(super) const IMAGE: u32 = 3;
pub(super) const TEXTURES: [u32; 2] = [4, 5];
/// In each UBO and in the push constants.
pub(super) const UNIFORM_WORDS: u32 = 16;
/// Each way. A texel holds whole numbers below 256, as floats.
pub(super) const TEXTURE_SIZE: u32 = 4;

impl Generator {
    /// GL numbers each kind of resource from 0.
    pub(super) fn slot(&self, resource: u32) -> u32 {
        let first_of_kind = [UBOS[0], SSBO, IMAGE, TEXTURES[0]].into_iter().rfind(|&first| first <= resource);
        resource - first_of_kind.filter(|_| !self.has(Features::VULKAN)).unwrap_or(0)
    }

    pub(super) fn handle(&mut self, resource: u32) -> Name {
        let slot = self.text.word(self.slot(resource));
        if self.has(Features::VULKAN) {
            self.text.load(32, "bindless_resource_ir3", &[slot], "desc_set=0")
        } else {
            slot
        }
    }

    /// A word of a UBO or of the push constants. A few are picked by an index that need not be uniform.
    pub(super) fn uniform_word(&mut self) -> Name {
        let is_indexed = self.one_in(8);
        let (offset, range) = if is_indexed {
            let index = self.index(UNIFORM_WORDS);
            (self.text.with_word("ishl", index, 2), format!("range={}", 4 * UNIFORM_WORDS))
        } else {
            let offset = 4 * self.rng.u32(0..UNIFORM_WORDS);
            (self.text.word(offset), format!("range_base={offset}, range=4"))
        };
        if self.has(Features::VULKAN) && self.one_in(3) {
            let indices = format!("range={}, align_mul=4", 4 * UNIFORM_WORDS);
            return self.text.load(32, "load_push_constant", &[offset], &indices);
        }
        let ubo = self.pick(&UBOS);
        let ubo = self.handle(ubo);
        self.text.load(32, "load_ubo", &[ubo, offset], &format!("align_mul=4, {range}"))
    }

    /// The sum of some components of a texel.
    pub(super) fn texel(&mut self) -> Name {
        let has_derivatives = self.stage == Stage::Fragment && !self.is_uniform;
        let op = self.pick(if has_derivatives {
            &["txf", "txl", "txd", "tex", "txb"][..]
        } else {
            &["txf", "txl", "txd"]
        });
        let axes = [(); 2].map(|()| {
            let index = self.index(TEXTURE_SIZE);
            if op == "txf" { index } else { self.texel_centre(index) }
        });
        let coordinates = self.text.vector(32, &axes);
        self.sample(op, coordinates)
    }

    fn texel_centre(&mut self, index: Name) -> Name {
        let step = 1.0 / TEXTURE_SIZE as f32;
        let [step, half] = [step, step / 2.0].map(|value| self.text.constant(32, value));
        let index = self.text.alu(32, "u2f32", &[index]);
        self.text.alu(32, "ffma", &[index, step, half])
    }

    pub(super) fn sample(&mut self, op: &str, coordinates: Name) -> Name {
        let (texture, zero) = (self.pick(&TEXTURES), self.text.word(0));
        let named = if self.has(Features::VULKAN) {
            format!("{0} (texture_handle), {0} (sampler_handle)", self.handle(texture))
        } else {
            format!("{0} (texture), {0} (sampler)", self.slot(texture))
        };
        let level = match op {
            "tex" => String::new(),
            "txd" => format!("{coordinates} (ddx), {coordinates} (ddy), "),
            "txb" => format!("{zero} (bias), "),
            _ => format!("{zero} (lod), "),
        };
        let shift = if op != "txf" && self.one_in(5) {
            let offsets = [(); 2].map(|()| self.text.constant(32, self.rng.i32(-2..3)));
            format!("{} (offset), ", self.text.vector(32, &offsets))
        } else {
            String::new()
        };
        let bits =
            if self.has(Features::WIDTHS) && self.gpu.has_16bit_alu { self.pick(&[32, 16]) } else { 32 };
        let operation = format!("(float{bits}){op} {coordinates} (coord), {level}{shift}{named}");
        let texel = self.text.define(format_args!("{bits}x4"), operation);
        let parts = [(); 2].map(|()| self.text.component(bits, texel, self.rng.u32(0..4)));
        let sum = self.text.alu(bits, "fadd", &parts);
        self.text.alu(32, "f2u32", &[sum])
    }
}
