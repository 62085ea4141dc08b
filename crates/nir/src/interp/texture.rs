//! Textures and images.

use launch::{Dim, Distance, Lookup, ResourceKind, ResourceName, Shape, Texture, TextureId, unpack_pair};

use super::memory::{atomic_result, resource_name};
use super::variables::Descriptor;
use super::{Invocation, Lane, Machine, Vector, narrow, widen};
use crate::*;

/// The residency code of every read, since a run's textures have no holes.
const RESIDENT: u64 = 0;

/// What NIR calls the size: the extents, and then the number of layers.
fn size(texture: &Texture, shape: Shape, level: u32) -> [u32; 4] {
    let [width, height, depth] = texture.level_size(level);
    let mut size = [width, height, depth, 0];
    if shape.array {
        // Cubes that are seen as an array of squares have a layer for each face.
        match shape.dim {
            Dim::Cube => size[2] = texture.layer_count(),
            dim => size[dim.coordinates()] = texture.size[2],
        }
    }
    size
}

fn halves(raw: u64) -> [u32; 2] {
    [raw as u32, (raw >> 32) as u32]
}

impl Machine<'_> {
    fn floats(&self, value: Option<Value>, lane: Lane) -> [f32; 4] {
        value.map_or([0.0; 4], |value| self.as_floats(value, self.vector(value, lane)))
    }

    fn as_floats(&self, value: Value, raw: Vector) -> [f32; 4] {
        std::array::from_fn(|i| number::to_float(raw[i], self.func.bit_size(value)) as f32)
    }

    fn integers(&self, value: Option<Value>, lane: Lane) -> [i32; 3] {
        let Some(value) = value else { return [0; 3] };
        let raw = self.vector(value, lane);
        std::array::from_fn(|i| number::to_int(raw[i], self.func.bit_size(value)) as i32)
    }

    pub(super) fn tex(&mut self, value: Value, tex: &Tex, active: &[Lane]) {
        for &lane in active {
            let offset = self.integers(tex.src(TexSrc::TextureOffset), lane)[0];
            let descriptor = tex.src(TexSrc::TextureDeref).and_then(|deref| self.descriptor(deref, lane));
            let name = match (&descriptor, tex.src(TexSrc::TextureHandle)) {
                (Some(descriptor), _) => descriptor.name,
                (None, Some(handle)) => Some(resource_name(self.get(handle, lane))),
                (None, None) => Some(ResourceName::slot(tex.texture_index.wrapping_add_signed(offset))),
            };
            let Some(id) = name.map(|name| self.memory.texture(ResourceKind::Texture, name)) else {
                continue;
            };
            let shape = descriptor.map(|descriptor| descriptor.opaque.shape()).or(tex.shape);
            let given = self.memory.texels(id).shape();
            if tex.src(TexSrc::Coord).is_some()
                && shape.is_some_and(|shape| {
                    (shape.coordinates(), shape.array) != (given.coordinates(), given.array)
                })
            {
                self.memory.warn("shape", format_args!("a texture is read as one of another shape"));
            }
            let words = self.texel(tex, id, shape, active, lane);
            let mut result = Vector::default();
            result[..4].copy_from_slice(&words.map(|word| narrow(word, tex.dest_type, tex.dest_type.bits)));
            if tex.flags.contains(TexFlags::SPARSE) {
                result[usize::from(self.func.components(value)) - 1] = RESIDENT;
            }
            self.set(value, lane, &result);
        }
    }

    fn texel(
        &mut self,
        tex: &Tex,
        id: TextureId,
        shape: Option<Shape>,
        active: &[Lane],
        lane: Lane,
    ) -> [u32; 4] {
        if tex.op.is_image_processing() {
            return self.process_image(tex, id, lane).unwrap_or_default();
        }
        let texture = self.memory.texels(id);
        let shape = shape.unwrap_or(texture.shape());
        let integer = |role| self.integers(tex.src(role), lane);
        let (level, sample) = (integer(TexSrc::Lod)[0] as u32, integer(TexSrc::MsIndex)[0] as u32);
        match tex.op {
            TexOp::Txs => size(texture, shape, level),
            TexOp::QueryLevels => [texture.level_count(); 4],
            TexOp::TextureSamples => [texture.sample_count(); 4],
            TexOp::SamplesIdentical => [0; 4],
            TexOp::Txf | TexOp::TxfMs | TexOp::TxfMsFb => {
                let (coord, offset) = (integer(TexSrc::Coord), integer(TexSrc::Offset));
                let position = shape.position(std::array::from_fn(|i| coord[i].wrapping_add(offset[i])));
                self.memory.load_texel(id, position, level, sample)
            }
            TexOp::Tg4 => {
                let lookup = self.lookup(tex, texture, shape, active, lane);
                let gather = |lookup: &Lookup| texture.gather(lookup, tex.gather_component.into());
                // With four offsets, each component is the texel at which a footprint of its own begins.
                let apart =
                    |[x, y]: [i8; 2]| gather(&Lookup { offset: [x.into(), y.into(), 0], ..lookup })[3];
                tex.gather_offsets.map_or_else(|| gather(&lookup), |offsets| offsets.map(apart))
            }
            TexOp::Lod => {
                let lod = self.lookup(tex, texture, shape, active, lane).lod;
                let [read, computed] = texture.query_lod(lod).map(|steps| steps as f32 * Texture::LOD_STEP);
                [read, computed, 0.0, 0.0].map(f32::to_bits)
            }
            _ => texture.sample(&self.lookup(tex, texture, shape, active, lane)),
        }
    }

    fn process_image(&mut self, tex: &Tex, id: TextureId, lane: Lane) -> Option<[u32; 4]> {
        let is_packed = tex.flags.contains(TexFlags::PACKED);
        let words = |role| self.integers(tex.src(role), lane).map(i32::cast_unsigned);
        let pair = |role| match words(role) {
            [word, ..] if is_packed => unpack_pair(word),
            [x, y, _] => unpack_pair(x | y << 16),
        };
        let ([u, v, ..], their_place, size) =
            (self.floats(tex.src(TexSrc::Coord), lane), pair(TexSrc::RefCoord), pair(TexSrc::BlockSize));
        if tex.op == TexOp::BoxFilter {
            let in_steps = |side: u32| (f32::from_bits(side) * Texture::BOX_STEPS).round_ties_even() as u32;
            let [x, y, _] = words(TexSrc::BoxSize);
            let steps = unpack_pair(if is_packed { x } else { in_steps(x) | in_steps(y) << 16 });
            return Some(self.memory.texels(id).box_filter([u, v], steps));
        }
        let [x, y, _] = self.integers(tex.src(TexSrc::Coord), lane);
        let name = match tex.src(TexSrc::Texture2Deref) {
            Some(deref) => self.descriptor(deref, lane)?.name?,
            None => resource_name(self.get(tex.src(TexSrc::Texture2Handle)?, lane)),
        };
        let second = self.memory.texture(ResourceKind::Texture, name);
        let (texture, second) = (self.memory.texels(id), self.memory.texels(second));
        let at = if is_packed { [u, v] } else { [x as f32, y as f32] }.map(|along| along as i32);
        Some(match tex.op {
            TexOp::BlockMatchSad => texture.match_block(at, second, their_place, size, Distance::Absolute),
            TexOp::BlockMatchSsd => texture.match_block(at, second, their_place, size, Distance::Squared),
            _ => texture.weighted_sample([u, v], second),
        })
    }

    fn lookup(&self, tex: &Tex, texture: &Texture, shape: Shape, active: &[Lane], lane: Lane) -> Lookup {
        let float = |role| self.floats(tex.src(role), lane);
        let divisor_in =
            |lane| tex.src(TexSrc::Projector).map_or(1.0, |divisor| self.floats(Some(divisor), lane)[0]);
        let divisor = divisor_in(lane);
        let axes = shape.dim.coordinates();
        let spatial =
            |all: [f32; 4]| -> [f32; 3] { std::array::from_fn(|i| if i < axes { all[i] } else { 0.0 }) };
        let coord_in =
            |lane| spatial(self.floats(tex.src(TexSrc::Coord), lane).map(|along| along / divisor_in(lane)));
        let coord = coord_in(lane);
        let lod = match tex.op {
            TexOp::Txd => {
                texture.level_of_detail(coord, spatial(float(TexSrc::Ddx)), spatial(float(TexSrc::Ddy)))
            }
            op if op.has_implicit_derivatives() && self.shader.info.has_quads() => {
                // A quad has one level, from its first invocation. A slope to one that is not running is zero.
                let [corner, right, below] = [0, 1, 2]
                    .map(|i| active.binary_search(&(lane & !3 | i)).ok().map(|at| coord_in(active[at])));
                let slope = |to: Option<[f32; 3]>| {
                    corner.zip(to).map_or([0.0; 3], |(from, to)| std::array::from_fn(|i| to[i] - from[i]))
                };
                texture.level_of_detail(corner.unwrap_or(coord), slope(right), slope(below))
                    + float(TexSrc::Bias)[0]
            }
            _ => float(TexSrc::Lod)[0] + float(TexSrc::Bias)[0],
        };
        let rounds_layers = self.options.rounds_layers || self.shader.info.form == InputForm::Source;
        let layer = float(TexSrc::Coord)[axes] + if rounds_layers { 0.5 } else { 0.0 };
        Lookup {
            coord,
            layer: layer as i32,
            lod: tex.src(TexSrc::MinLod).map_or(lod, |_| lod.max(float(TexSrc::MinLod)[0])),
            offset: self.integers(tex.src(TexSrc::Offset), lane),
            reference: tex.src(TexSrc::Comparator).map(|_| float(TexSrc::Comparator)[0] / divisor),
        }
    }

    pub(super) fn image(&mut self, at: Invocation) -> Option<Vector> {
        let intrinsic = at.intrinsic;
        let image = intrinsic.src(Role::Image)?;
        let (name, dim, array, format) = match self.descriptor(image, at.lane) {
            Some(Descriptor { name, variable, opaque }) => {
                let format = Some(intrinsic.format()).filter(|&format| format != ImageFormat::NONE);
                (name, opaque.dim, opaque.is_array, format.unwrap_or(variable.format))
            }
            None => {
                let name = resource_name(self.get(image, at.lane));
                (Some(name), intrinsic.image_dim(), intrinsic.image_array(), intrinsic.format())
            }
        };
        let Some(name) = name else { return Some(Vector::default()) };
        let (id, shape) = (self.memory.texture(ResourceKind::Image, name), Shape { dim: dim.into(), array });
        let (level, sample) = (self.source(at, Role::Lod) as u32, self.source(at, Role::Sample) as u32);
        let sample = if shape.dim == Dim::Multisample { sample } else { 0 };
        let Some(coord) = intrinsic.src(Role::Coord) else {
            let image = self.memory.texels(id);
            let words = if intrinsic.src(Role::Lod).is_some() {
                size(image, shape, level)
            } else {
                [image.sample_count(); 4]
            };
            return Some(at.result(|i| words[i % 4].into()));
        };
        let mut position = shape.position(self.integers(Some(coord), at.lane));
        if matches!(dim, SamplerDim::Subpass | SamplerDim::SubpassMs) && self.func[image].as_deref().is_some()
        {
            // An input attachment's coordinates count from the fragment.
            let pixel = self.fragment(at.lane).frag_coord;
            (0..2).for_each(|axis| position[axis] = position[axis].wrapping_add(pixel[axis] as i32));
        }
        let has_effect = !self.is_helper[at.lane];
        if let Some(value) = intrinsic.src(Role::Value) {
            let word =
                |scalar| widen(self.get(scalar, at.lane), intrinsic.src_type(), self.func.bit_size(value));
            let mut words: Vec<_> =
                self.func.channels(value).take(format.components().into()).map(word).collect();
            if self.func.bit_size(value) == 64 {
                words = halves(self.get(value, at.lane)).into();
            }
            if has_effect {
                self.memory.store_texel(id, position, sample, &words);
            }
            return Some(Vector::default());
        }
        let texel = self.memory.load_texel(id, position, level, sample);
        // A channel of 64 bits is kept as two of 32.
        let is_wide = at.def.bit_size == 64;
        let first = u64::from(texel[0]) | if is_wide { u64::from(texel[1]) << 32 } else { 0 };
        if intrinsic.op().is(Family::ATOMIC) && has_effect {
            let [compare, data] = [Role::Compare, Role::Data].map(|role| self.source(at, role));
            let new = atomic_result(intrinsic.atomic_op(), first, compare, data, at.def.bit_size.max(32));
            self.memory.store_texel(id, position, sample, &halves(new)[..if is_wide { 2 } else { 1 }]);
        }
        let is_sparse = intrinsic.op().image_access().is_some_and(|access| access.op == ImageOp::SparseLoad);
        Some(at.result(|i| match i {
            _ if is_sparse && i + 1 == usize::from(at.def.components) => RESIDENT,
            _ if is_wide => [first, 0, 0, 1][i % 4],
            _ => narrow(texel[i % 4], intrinsic.dest_type(), at.def.bit_size),
        }))
    }

    pub(super) fn residency(&self, at: Invocation) -> Option<Vector> {
        let code = |index: usize| self.get(at.intrinsic.srcs[index], at.lane);
        let result = match at.intrinsic.op() {
            IntrinsicOp::IsSparseTexelsResident => (code(0) == RESIDENT).into(),
            IntrinsicOp::SparseResidencyCodeAnd => code(0) | code(1),
            _ => return None,
        };
        Some(at.result(|_| result))
    }
}
