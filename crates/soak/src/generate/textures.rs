//! Samples, fetches and queries. They keep to the centres of texels, which hold whole numbers below 256 as floats.

use fastrand::Rng;
use isa::Gpu;
use launch::{Dim, Stage};

use super::resources::{SHAPED, TEXTURES};
use super::{Features, Generator, Name};

/// Each way, but for layers.
pub(super) const TEXTURE_SIZE: u32 = 4;
/// Of an array; also the levels or samples of a texture that has several.
pub(super) const LAYERS: u32 = 2;

/// What the two textures of a pair are like.
#[derive(Clone, Copy)]
pub(super) struct Shaped {
    pub dim: Dim,
    pub array: bool,
    pub has_levels: bool,
    pub is_shadow: bool,
}

impl Shaped {
    pub const PLAIN: Shaped = Shaped { dim: Dim::D2, array: false, has_levels: false, is_shadow: false };

    pub fn pick(rng: &mut Rng, gpu: &Gpu) -> Shaped {
        use Dim::*;
        let dims = [D1, D2, D3, Cube, Rect, Buffer, Multisample];
        let dim = dims[rng.usize(0..dims.len() - usize::from(!gpu.has_isamm))];
        Shaped {
            dim,
            array: matches!(dim, D1 | D2 | Cube | Multisample) && rng.bool(),
            has_levels: matches!(dim, D1 | D2 | D3 | Cube) && rng.bool(),
            is_shadow: matches!(dim, D1 | D2 | Cube | Rect) && rng.u32(0..3) == 0,
        }
    }

    /// Width, height, and depth or layers.
    pub fn size(self) -> [u32; 3] {
        let layers = if self.array { LAYERS } else { 1 };
        match self.dim {
            Dim::D1 | Dim::Buffer => [TEXTURE_SIZE, 1, layers],
            Dim::D3 => [TEXTURE_SIZE; 3],
            Dim::Cube => [TEXTURE_SIZE, TEXTURE_SIZE, 6 * layers],
            Dim::D2 | Dim::Rect | Dim::Multisample => [TEXTURE_SIZE, TEXTURE_SIZE, layers],
        }
    }

    /// Those whose result is exact. Derivatives would make the level a matter of rounding.
    fn operations(self, has_derivatives: bool) -> Vec<&'static str> {
        let is_sampled = !matches!(self.dim, Dim::Buffer | Dim::Multisample);
        let has_one_level = is_sampled && !self.has_levels;
        let offered = [
            ("txf", !self.is_shadow && !matches!(self.dim, Dim::Cube | Dim::Multisample)),
            ("txf_ms", self.dim == Dim::Multisample),
            ("txl", is_sampled),
            ("txd", has_one_level),
            ("tex", has_one_level && has_derivatives),
            ("txb", has_one_level && has_derivatives),
            ("tg4", matches!(self.dim, Dim::D2 | Dim::Cube | Dim::Rect)),
        ];
        offered.into_iter().filter_map(|(op, is_offered)| is_offered.then_some(op)).collect()
    }
}

impl Generator {
    /// The sum of some components of a texel, or the answer to a query.
    pub(super) fn texel(&mut self) -> Name {
        let is_shaped = self.has(Features::SHAPES) && !self.one_in(4);
        let (pair, shape) = if is_shaped { (SHAPED, self.shaped) } else { (TEXTURES, Shaped::PLAIN) };
        if is_shaped && self.one_in(5) {
            return self.query();
        }
        let mut ops = shape.operations(self.stage == Stage::Fragment && !self.is_uniform);
        ops.retain(|&op| op != "tg4" || is_shaped);
        let op = self.pick(&ops);
        let coordinates = self.position(shape, op);
        self.sample(pair, shape, op, coordinates)
    }

    pub(super) fn sample_2d(&mut self, op: &str, coordinates: Name) -> Name {
        self.sample(TEXTURES, Shaped::PLAIN, op, coordinates)
    }

    fn position(&mut self, shape: Shaped, op: &str) -> Name {
        let is_fetch = op.starts_with("txf");
        // A fetch from a smaller level must still be inside it.
        let count = if is_fetch && shape.has_levels { TEXTURE_SIZE / 2 } else { TEXTURE_SIZE };
        let step = 1.0 / TEXTURE_SIZE as f32;
        // A gather takes the four texels around its position, so that must not be the centre of one.
        let within = if op == "tg4" { 0.75 } else { 0.5 };
        let mut axes = Vec::from_iter((0..shape.dim.coordinates()).map(|_| {
            let index = self.index(count);
            match shape.dim {
                _ if is_fetch => index,
                Dim::Rect => self.scaled(index, 1.0, within),
                Dim::Cube => self.scaled(index, 2.0 * step, 2.0 * step * within - 1.0),
                _ => self.scaled(index, step, step * within),
            }
        }));
        if shape.dim == Dim::Cube {
            let side = self.index(2);
            axes[self.rng.usize(0..3)] = self.scaled(side, 2.0, -1.0);
        }
        if shape.array {
            // A quarter more comes to the same layer, whether that is rounded or cut.
            let layer = self.index(LAYERS);
            axes.push(if is_fetch { layer } else { self.scaled(layer, 1.0, 0.25) });
        }
        self.text.vector(32, &axes)
    }

    fn scaled(&mut self, index: Name, factor: f32, addend: f32) -> Name {
        let [factor, addend] =
            [factor, addend].map(|value| self.text.constant(32, format_args!("{value:?}")));
        let index = self.text.alu(32, "u2f32", &[index]);
        self.text.alu(32, "ffma", &[index, factor, addend])
    }

    /// The entries of a texture instruction that say which texture of the pair it reads.
    fn naming(&mut self, pair: [u32; 2], is_sampled: bool) -> String {
        let choice = self.choose(pair);
        let handle = self.has(Features::VULKAN).then(|| self.handle_of(choice));
        let slot = self.slot(choice.resource);
        let entries = |kind: &str| match (handle, choice.offset) {
            (Some(handle), _) if choice.is_divergent => {
                format!("{handle} ({kind}_handle), {kind} non-uniform")
            }
            (Some(handle), _) => format!("{handle} ({kind}_handle)"),
            (None, Some(offset)) => format!("{offset} ({kind}_offset), {slot} ({kind})"),
            (None, None) => format!("{slot} ({kind})"),
        };
        if is_sampled {
            format!("{}, {}", entries("texture"), entries("sampler"))
        } else {
            entries("texture")
        }
    }

    fn level(&mut self, shape: Shaped) -> Name {
        if shape.has_levels { self.index(LAYERS) } else { self.text.word(0) }
    }

    fn sample(&mut self, pair: [u32; 2], shape: Shaped, op: &str, coordinates: Name) -> Name {
        let is_sampled = !op.starts_with("txf");
        let axes = shape.dim.coordinates();
        let mut entries = vec![format!("{coordinates} (coord)")];
        match op {
            "txd" => {
                let slope = self.text.constant(32, 0.125);
                let slopes = self.text.vector(32, &vec![slope; axes]);
                entries.push(format!("{slopes} (ddx), {slopes} (ddy)"));
            }
            "txb" => entries.push(format!("{} (bias)", self.text.word(0))),
            "txl" => {
                let level = self.level(shape);
                entries.push(format!("{} (lod)", self.text.alu(32, "u2f32", &[level])));
            }
            "txf" if shape.dim != Dim::Buffer => entries.push(format!("{} (lod)", self.level(shape))),
            "txf_ms" => entries.push(format!("{} (ms_index)", self.index(LAYERS))),
            "tg4" => entries
                .push(format!("{} (gather_component)", self.rng.u32(0..if shape.is_shadow { 1 } else { 4 }))),
            _ => {}
        }
        if shape.is_shadow {
            let reference = self.index(256);
            entries.push(format!("{} (comparator)", self.scaled(reference, 1.0, 0.5)));
        }
        if is_sampled && shape.dim != Dim::Cube && self.one_in(5) {
            let offsets = Vec::from_iter((0..axes).map(|_| self.text.constant(32, self.rng.i32(-2..3))));
            entries.push(format!("{} (offset)", self.text.vector(32, &offsets)));
        }
        entries.push(self.naming(pair, is_sampled));
        let bits = if self.gpu.has_16bit_alu { self.word_or_half() } else { 32 };
        let components = if shape.is_shadow && op != "tg4" { 1 } else { 4 };
        let operation = format!("(float{bits}){op} {}", entries.join(", "));
        let texel = self.text.define(format_args!("{bits}x{components}"), operation);
        let parts = [(); 2].map(|()| self.text.component(bits, texel, self.rng.u32(0..components)));
        let sum = self.text.alu(bits, "fadd", &parts);
        self.text.alu(32, "f2u32", &[sum])
    }

    fn query(&mut self) -> Name {
        let shape = self.shaped;
        let named = self.naming(SHAPED, false);
        match shape.dim {
            Dim::Multisample if self.one_in(2) => {
                return self.text.define(32, format_args!("(int32)texture_samples {named}"));
            }
            _ if shape.has_levels && self.one_in(3) => {
                return self.text.define(32, format_args!("(int32)query_levels {named}"));
            }
            _ => {}
        }
        let axes = if shape.dim == Dim::Cube { 2 } else { shape.dim.coordinates() as u32 };
        let components = axes + u32::from(shape.array);
        let level = self.level(shape);
        let size = self
            .text
            .define(format_args!("32x{components}"), format_args!("(int32)txs {level} (lod), {named}"));
        self.text.component(32, size, self.rng.u32(0..components))
    }
}
