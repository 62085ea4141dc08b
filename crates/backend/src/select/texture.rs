//! Texture instructions.

use isa::{Fields, Opcode, Options, Round, Type};
use launch::{Dim, Shape, Stage, Texture};
use nir::{Access, BaseType, Def, IntrinsicOp, Tex, TexFlags, TexOp, TexSrc};
use smallvec::smallvec;

use super::descriptor::Descriptor;
use super::emit::machine_type;
use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::{Class, Effect, Inst, Op, Place, Src};

/// The coordinates that the hardware wants: at least two, and the layer apart.
pub fn split_coordinates(coord: &[Src], shape: Shape, filler: Src) -> (Vector, Option<Src>) {
    let count = shape.dim.coordinates();
    let mut position: Vector = coord.iter().copied().take(count).collect();
    position.resize(count.max(2), filler);
    (position, shape.array.then(|| coord.get(count).copied().unwrap_or(filler)))
}

pub fn shape_options(shape: Shape) -> Options {
    let mut options = Options::empty();
    options.set(Options::THREE_D, shape.dim.coordinates() == 3);
    options.set(Options::ARRAY, shape.array);
    options
}

pub fn texel_fields(ty: Type, options: Options, components: u8) -> Fields {
    Fields { ty, options, wrmask: (1 << components) - 1, ..Fields::default() }
}

impl Selector<'_> {
    pub(super) fn texture(&mut self, tex: &Tex, def: Def) -> Result<Vector> {
        let unsupported = [TexSrc::TextureDeref, TexSrc::SamplerDeref, TexSrc::Projector, TexSrc::Plane];
        if let Some(role) = unsupported.into_iter().find(|&role| tex.src(role).is_some()) {
            return Err(Error::unsupported(format_args!("a texture's {} source", role.name())));
        }
        if def.components > 4 || def.bit_size > 32 {
            return Err(Error::unsupported("a texture result of more than four words"));
        }
        let texture = self.texture_descriptor(
            tex,
            [TexSrc::TextureHandle, TexSrc::TextureOffset],
            tex.texture_index,
            TexFlags::TEXTURE_NON_UNIFORM,
        )?;
        let sampler = match tex.op.needs_sampler() {
            true => self.texture_descriptor(
                tex,
                [TexSrc::SamplerHandle, TexSrc::SamplerOffset],
                tex.sampler_index,
                TexFlags::SAMPLER_NON_UNIFORM,
            )?,
            false => texture.unused_sampler(),
        };
        let shape = tex.shape.unwrap_or_default();
        let ty = machine_type(tex.dest_type.base, def.bit_size <= 16);
        match tex.op {
            TexOp::TexPrefetch => self.prefetch(tex, ty, texture, sampler),
            op if op.is_image_processing() => self.process_image(tex, ty, def.components, texture, sampler),
            TexOp::Txs => {
                let level = tex.src(TexSrc::Lod).map_or(Src::word(0), |lod| self.src(lod));
                let size = self.texture_size(texture, shape, level);
                Ok(self.resize_all(size, ty.is_half()))
            }
            TexOp::QueryLevels | TexOp::TextureSamples => {
                let info = self.texture_info(texture);
                let count = if tex.op == TexOp::QueryLevels { self.exact_count(info[2]) } else { info[3] };
                Ok(smallvec![self.resize(count, ty.is_half())])
            }
            TexOp::SamplesIdentical => Ok(smallvec![Src::imm(0, self.gpu.half_bools)]),
            TexOp::Lod => {
                let levels = self.sample(tex, Type::S32, 2, texture, sampler)?;
                let scale = |level| {
                    let steps = self.convert(level, Type::S32, Type::F32);
                    let level = self.op(Opcode::MulF, &[steps, Src::word(Texture::LOD_STEP.to_bits())]);
                    if ty.is_half() {
                        self.convert_rounding(level, Type::F32, Type::F16, Round::Even)
                    } else {
                        level
                    }
                };
                Ok(levels.into_iter().map(scale).collect())
            }
            _ => self.sample(tex, ty, def.components, texture, sampler),
        }
    }

    fn texture_descriptor(
        &mut self,
        tex: &Tex,
        [handle, offset]: [TexSrc; 2],
        index: u32,
        non_uniform: TexFlags,
    ) -> Result<Descriptor> {
        let access = if tex.flags.contains(non_uniform) { Access::NON_UNIFORM } else { Access::empty() };
        match (tex.src(handle), tex.src(offset)) {
            (Some(handle), _) => self.descriptor(handle, access),
            (_, Some(offset)) => {
                let descriptor = self.descriptor(offset, access)?;
                Ok(Descriptor { index: self.add_imm(descriptor.index, index), ..descriptor })
            }
            _ => Ok(Descriptor::slot(index)),
        }
    }

    /// The oldest GPUs count levels and layers one short.
    fn exact_count(&mut self, count: Src) -> Src {
        self.add_imm(count, u32::from(self.gpu.counts_one_short))
    }

    /// The levels are in the third component, and the samples in the fourth.
    pub(super) fn texture_info(&mut self, texture: Descriptor) -> Vector {
        let inst = self.inst(Opcode::GetInfo, texel_fields(Type::S32, Options::empty(), 4));
        let inst = self.bind(inst, texture, texture.unused_sampler());
        self.push_vector(inst, 4, false)
    }

    pub(super) fn texture_size(&mut self, texture: Descriptor, shape: Shape, level: Src) -> Vector {
        let inst = match shape.dim {
            Dim::Buffer => self.inst(Opcode::GetBuf, texel_fields(Type::S32, Options::empty(), 4)),
            _ => {
                let level = self.resize(level, false);
                self.inst(Opcode::GetSize, texel_fields(Type::S32, shape_options(shape), 4)).reading(level)
            }
        };
        let inst = self.bind(inst, texture, texture.unused_sampler());
        let mut size = self.push_vector(inst, 4, false);
        if shape.array {
            size[if shape.dim == Dim::Cube { 2 } else { shape.dim.coordinates() }] =
                self.exact_count(size[3]);
        }
        size
    }

    fn sample(
        &mut self,
        tex: &Tex,
        ty: Type,
        components: u8,
        texture: Descriptor,
        sampler: Descriptor,
    ) -> Result<Vector> {
        let source = |role| tex.src(role).map(|value| self.vector(value));
        let coord =
            source(TexSrc::Coord).ok_or_else(|| Error::new("this texture instruction has no coordinates"))?;
        let shape = tex.shape.unwrap_or_default();
        let half = coord[0].half;
        let is_fetch = matches!(tex.op, TexOp::Txf | TexOp::TxfMs | TexOp::TxfMsFb);
        let zero = Src::imm(0, half);
        let centre = Src::imm(if half { 0x3800 } else { 0.5_f32.to_bits() }, half);
        let (mut first, layer) = split_coordinates(&coord, shape, if is_fetch { zero } else { centre });
        let dims = first.len();
        let padded = |mut vector: Vector| {
            vector.resize(dims, zero);
            vector
        };
        let mut second = source(TexSrc::Offset).map(padded).unwrap_or_default();
        let comparator = source(TexSrc::Comparator);
        let mut options = shape_options(shape);
        options.set(Options::OFFSETS, !second.is_empty());
        options.set(Options::SHADOW, comparator.is_some());
        options.set(Options::ARRAY, shape.array && tex.op != TexOp::Lod);
        first.extend(comparator.into_iter().flatten().chain(layer.filter(|_| tex.op != TexOp::Lod)));

        let level = source(TexSrc::Lod).or(source(TexSrc::Bias)).map_or(zero, |level| level[0]);
        let opcode = match tex.op {
            TexOp::Txb => Opcode::Samb,
            TexOp::Txl => Opcode::Saml,
            TexOp::Txf if level.as_imm() == Some(0) && self.gpu.has_isamm => Opcode::Isam,
            TexOp::Txf => Opcode::Isaml,
            TexOp::TxfMs | TexOp::TxfMsFb => Opcode::Isamm,
            TexOp::Lod => Opcode::GetLod,
            TexOp::Tg4 => [Opcode::Gather4R, Opcode::Gather4G, Opcode::Gather4B, Opcode::Gather4A]
                [usize::from(tex.gather_component & 3)],
            TexOp::Txd
                if self.gpu.needs_split_samgq
                    && !matches!(self.target.stage, Stage::Fragment | Stage::Compute) =>
            {
                Opcode::Samgp0
            }
            TexOp::Txd => Opcode::Samgq,
            _ => Opcode::Sam,
        };
        match opcode {
            Opcode::Samb | Opcode::Saml | Opcode::Isaml => second.push(level),
            Opcode::Isam => options |= Options::ONE_D,
            Opcode::Isamm => first.push(source(TexSrc::MsIndex).map_or(zero, |sample| sample[0])),
            Opcode::Samgq | Opcode::Samgp0 => {
                // A hole would be read too, and could be the result's register or differ between fibers.
                first.resize(first.len().max(4), Src::imm(0, half));
                first.extend(
                    [TexSrc::Ddx, TexSrc::Ddy]
                        .into_iter()
                        .flat_map(|role| padded(source(role).unwrap_or_default())),
                );
            }
            _ => {}
        }
        if let Some(least) = source(TexSrc::MinLod) {
            require(self.gpu, "clamp on the level of detail", |gpu| gpu.has_lod_clamp)?;
            options |= Options::LOD_CLAMP;
            second.extend(least);
        }
        if tex.flags.contains(TexFlags::SPARSE) {
            options |= self.residency_check()?;
        }
        if first.iter().chain(&second).any(|src| src.half != half) {
            return Err(Error::unsupported("a texture instruction with sources of two sizes"));
        }
        if opcode == Opcode::Isaml && self.gpu.fetches_by_base_level && level.as_imm() != Some(0) {
            first[..dims]
                .iter_mut()
                .for_each(|position| *position = self.op(Opcode::ShlB, &[*position, level]));
        }
        let inst = self
            .inst(opcode, texel_fields(ty, options, components))
            .reading_vector(&first)
            .reading_vector(&second);
        let effect = if tex.op.has_implicit_derivatives() { self.quad_effect() } else { Effect::NONE };
        let inst = self.bind(inst.with_effect(effect), texture, sampler);
        Ok(self.push_vector(inst, components.into(), ty.is_half()))
    }

    pub(super) fn residency_check(&self) -> Result<Options> {
        require(self.gpu, "sparse residency", |gpu| gpu.has_sparse_residency)?;
        Ok(Options::RESIDENCY)
    }

    fn prefetch(&mut self, tex: &Tex, ty: Type, texture: Descriptor, sampler: Descriptor) -> Result<Vector> {
        let mut locations = Vec::new();
        for scalar in tex
            .src(TexSrc::Coord)
            .into_iter()
            .flat_map(|coord| self.nir.channels(coord))
            .map(|scalar| self.nir.chase(scalar))
        {
            if let Some(varying) = self.nir.intrinsic_of(scalar.value, IntrinsicOp::LoadInterpolatedInput) {
                locations.push(self.varying_location(varying)? as i32 + i32::from(scalar.component));
            }
        }
        let first = locations.first().copied().filter(|&first| locations == [first, first + 1]);
        let (Some(offset), Some(tex_index), Some(samp_index)) =
            (first, texture.index.as_imm(), sampler.index.as_imm())
        else {
            return Err(Error::new(
                "a prefetch needs neighbouring varyings for its coordinates, and a constant texture",
            ));
        };
        self.pixel_barycentrics();
        let fields = Fields {
            offset,
            base: texture.set,
            texture: tex_index as u8,
            sampler: samp_index as u8,
            ..texel_fields(ty, Options::empty(), 4)
        };
        let results = self.new_vector(4, Class::fiber(ty.is_half()));
        let mut inst = Inst::new(Op::Prefetch, fields, self.origin);
        inst.dsts.extend(results.iter().map(|src| src.place));
        self.launch.push(inst);
        Ok(results)
    }

    /// A cat5 instruction that passes values within a quad, one component at a time.
    pub(super) fn quad_operation(
        &mut self,
        opcode: Opcode,
        base: BaseType,
        value: nir::Value,
        fiber: Option<Src>,
    ) -> Vector {
        let components = self.vector(value);
        let exchange = |component: Src| {
            let component =
                if component.place == Place::Nowhere { Src::imm(0, component.half) } else { component };
            let fields = texel_fields(machine_type(base, component.half), Options::empty(), 1);
            let fiber = fiber.map(|fiber| self.resize(fiber, component.half));
            let inst = fiber.into_iter().fold(self.inst(opcode, fields).reading(component), Inst::reading);
            self.push_scalar(inst.with_effect(self.quad_effect()), component.half)
        };
        components.into_iter().map(exchange).collect()
    }
}
