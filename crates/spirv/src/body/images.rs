//! Sampling, fetching and asking about textures; reading and writing images.

use nir::{
    Access, AluType, BaseType, Def, Intrinsic, IntrinsicOp, Opaque, OpaqueKind, SamplerDim, Tex, TexFlags,
    TexOp, TexSrc, Type, Value,
};
use spv::{ImageOperands, Op};

use super::{Body, Object, Translated};
use crate::instruction::{Id, Instruction};
use crate::pointer::Pointer;
use crate::{Result, malformed, unsupported};

/// What an atomic on an image works on.
pub struct Texel {
    pub image: Pointer,
    pub coordinates: Value,
    pub sample: Value,
}

/// The optional operands of an image instruction.
#[derive(Default)]
struct Options {
    bias: Option<Id>,
    lod: Option<Id>,
    gradients: Option<[Id; 2]>,
    offset: Option<Id>,
    four_offsets: Option<Id>,
    sample: Option<Id>,
    least_lod: Option<Id>,
}

/// What the name of a sampling instruction says.
#[derive(Clone, Copy)]
struct Sampling {
    op: TexOp,
    compares: bool,
    projects: bool,
}

fn sampling(op: Op) -> Option<Sampling> {
    use Op::*;
    let (op, compares, projects) = match op {
        ImageSampleImplicitLod | ImageSampleExplicitLod => (TexOp::Tex, false, false),
        ImageSparseSampleImplicitLod | ImageSparseSampleExplicitLod => (TexOp::Tex, false, false),
        ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod => (TexOp::Tex, true, false),
        ImageSparseSampleDrefImplicitLod | ImageSparseSampleDrefExplicitLod => (TexOp::Tex, true, false),
        ImageSampleProjImplicitLod | ImageSampleProjExplicitLod => (TexOp::Tex, false, true),
        ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod => (TexOp::Tex, true, true),
        ImageFetch | ImageSparseFetch => (TexOp::Txf, false, false),
        ImageGather | ImageSparseGather => (TexOp::Tg4, false, false),
        ImageDrefGather | ImageSparseDrefGather => (TexOp::Tg4, true, false),
        ImageQueryLod => (TexOp::Lod, false, false),
        _ => return None,
    };
    Some(Sampling { op, compares, projects })
}

/// The operation, and what its operands after the first are.
fn processing(op: Op) -> Option<(TexOp, &'static [TexSrc])> {
    use TexSrc::*;
    const BLOCKS: &[TexSrc] = &[Coord, Texture2Deref, RefCoord, BlockSize];
    Some(match op {
        Op::ImageSampleWeightedQCOM => (TexOp::SampleWeighted, &[Coord, Texture2Deref]),
        Op::ImageBoxFilterQCOM => (TexOp::BoxFilter, &[Coord, BoxSize]),
        Op::ImageBlockMatchSADQCOM => (TexOp::BlockMatchSad, BLOCKS),
        Op::ImageBlockMatchSSDQCOM => (TexOp::BlockMatchSsd, BLOCKS),
        _ => return None,
    })
}

impl Options {
    /// After the mask come the operands, in the order of its bits.
    fn read(words: &[u32]) -> Options {
        let Some((&mask, operands)) = words.split_first() else { return Options::default() };
        let mut operands = operands.iter().copied();
        let mut take = |bit: ImageOperands| if mask & bit.bits() != 0 { operands.next() } else { None };
        Options {
            bias: take(ImageOperands::BIAS),
            lod: take(ImageOperands::LOD),
            gradients: take(ImageOperands::GRAD).zip(take(ImageOperands::GRAD)).map(<[Id; 2]>::from),
            offset: take(ImageOperands::CONST_OFFSET).or(take(ImageOperands::OFFSET)),
            four_offsets: take(ImageOperands::CONST_OFFSETS),
            sample: take(ImageOperands::SAMPLE),
            least_lod: take(ImageOperands::MIN_LOD),
        }
    }
}

/// The type of a texel that an instruction gives, and whether a residency code comes before it.
struct Outcome {
    def: Def,
    scalar: AluType,
    is_sparse: bool,
}

impl Body<'_, '_, '_, '_> {
    pub(super) fn image(&mut self, instruction: &Instruction) -> Translated {
        if let Some(sampling) = sampling(instruction.op) {
            return self.sample(instruction, sampling).map(Some);
        }
        if let Some((op, roles)) = processing(instruction.op) {
            return self.process(instruction, op, roles).map(Some);
        }
        Ok(Some(match instruction.op {
            Op::SampledImage => {
                let [texture, sampler] = instruction.operands()?;
                Object::Sampled([self.pointer(texture)?, self.pointer(sampler)?].into())
            }
            Op::Image => {
                let [texture, _] = self.texture_and_sampler(instruction.operands::<1>()?[0])?;
                Object::Pointer(texture)
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                Object::Vector(self.query(instruction)?)
            }
            Op::ImageRead | Op::ImageSparseRead => self.read_image(instruction)?,
            Op::ImageWrite => self.write_image(instruction).map(|()| Object::nothing())?,
            Op::ImageTexelPointer => {
                let [image, coordinates, sample] = instruction.operands()?;
                Object::Texel(self.texel(image, coordinates, Some(sample))?.into())
            }
            Op::ImageSparseTexelsResident => {
                let code = self.words(instruction.operands::<1>()?[0], 1)?;
                Object::Vector(self.b.load(IntrinsicOp::IsSparseTexelsResident, &[code], Def::BOOL))
            }
            _ => return Ok(None),
        }))
    }

    fn texture_and_sampler(&mut self, id: Id) -> Result<[Pointer; 2]> {
        match self.object(id)? {
            Object::Sampled(both) => Ok((*both).clone()),
            _ => self.pointer(id).map(|combined| [combined.clone(), combined]),
        }
    }

    fn opaque(&self, pointer: &Pointer) -> Result<Opaque> {
        match &self.reader.shader.types[pointer.ty] {
            Type::Opaque(opaque) if opaque.kind != OpaqueKind::Sampler => Ok(opaque.clone()),
            _ => Err(malformed("an operand is no image")),
        }
    }

    fn outcome(&mut self, instruction: &Instruction) -> Result<Outcome> {
        let ty = self.reader.data_type(instruction.ty)?;
        let types = &self.reader.shader.types;
        let with_code = types.members(ty).get(1).map(|texel| texel.ty);
        let ty = with_code.unwrap_or(ty);
        match types.def(ty).zip(types.scalar(ty)) {
            Some((def, scalar)) if def.components <= 4 && def.bit_size >= 16 => {
                Ok(Outcome { def, scalar, is_sparse: with_code.is_some() })
            }
            _ => Err(malformed(format_args!("{} cannot give this type", instruction.name()))),
        }
    }

    /// NIR gives the residency code as a last component.
    fn deliver(&mut self, loaded: Value, outcome: &Outcome) -> Object {
        let texel = self.b.slice(loaded, 0, outcome.def.components);
        if !outcome.is_sparse {
            return Object::Vector(texel);
        }
        let code = self.b.u2u(loaded.channel(self.b.components(loaded) - 1), 32);
        Object::pair(code, texel)
    }

    fn tex(&mut self, op: TexOp, result: AluType, [texture, sampler]: &[Pointer; 2]) -> Result<Tex> {
        let opaque = self.opaque(texture)?;
        if opaque.kind == OpaqueKind::Image {
            return Err(malformed("a storage image is used as a texture"));
        }
        let mut tex = Tex {
            dim: Some(opaque.dim),
            ..Tex::new(op, result, &[(TexSrc::TextureDeref, self.deref(texture)?)])
        };
        tex.flags.set(TexFlags::TEXTURE_NON_UNIFORM, texture.access.contains(Access::NON_UNIFORM));
        if op.needs_sampler() {
            tex.set_src(TexSrc::SamplerDeref, self.deref(sampler)?);
            tex.flags.set(TexFlags::SAMPLER_NON_UNIFORM, sampler.access.contains(Access::NON_UNIFORM));
        }
        Ok(tex)
    }

    fn sample(&mut self, instruction: &Instruction, sampling: Sampling) -> Result<Object> {
        let ([image, coordinates], mut rest) = instruction.split()?;
        let has_third = sampling.compares || sampling.op == TexOp::Tg4;
        let third = has_third
            .then(|| rest.split_off_first().copied().ok_or_else(|| instruction.too_short()))
            .transpose()?;
        let (options, outcome, sources) =
            (Options::read(rest), self.outcome(instruction)?, self.texture_and_sampler(image)?);
        let opaque = self.opaque(&sources[0])?;
        let op = match sampling.op {
            TexOp::Txf if opaque.dim == SamplerDim::Ms => TexOp::TxfMs,
            TexOp::Tex if options.gradients.is_some() => TexOp::Txd,
            TexOp::Tex if options.lod.is_some() => TexOp::Txl,
            TexOp::Tex if options.bias.is_some() => TexOp::Txb,
            op => op,
        };
        if op.needs_sampler() && matches!(opaque.dim, SamplerDim::Ms | SamplerDim::Buf) {
            return Err(malformed("a buffer or a multisampled texture can only be fetched from"));
        }
        let mut tex = self.tex(op, outcome.scalar, &sources)?;
        let shape = opaque.shape();
        let count = if op == TexOp::Lod { shape.dim.coordinates() } else { shape.coordinates() } as u8;
        let given = self.width(coordinates)?;
        if given < count + u8::from(sampling.projects) {
            return Err(malformed("a texture has more dimensions than its coordinates"));
        }
        let all = self.operand(op, coordinates, given)?;
        tex.set_src(TexSrc::Coord, self.b.slice(all, 0, count));
        if sampling.projects {
            tex.set_src(TexSrc::Projector, self.b.slice(all, count, 1));
        }
        match third {
            Some(reference) if sampling.compares => {
                tex.set_src(TexSrc::Comparator, self.operand(op, reference, 1)?)
            }
            Some(component) => tex.gather_component = self.reader.integer(component)?.min(3) as u8,
            None => {}
        }
        self.apply_options(&mut tex, &options, shape.dim.coordinates() as u8)?;
        if op == TexOp::Txf && options.lod.is_none() && opaque.dim != SamplerDim::Buf {
            tex.set_src(TexSrc::Lod, self.b.imm_u32(0));
        }
        tex.flags.set(TexFlags::SPARSE, outcome.is_sparse);
        let is_scalar = sampling.compares && op != TexOp::Tg4;
        let components = if is_scalar || op == TexOp::Lod { outcome.def.components } else { 4 };
        let loaded = self.b.tex(tex, components + u8::from(outcome.is_sparse));
        Ok(self.deliver(loaded, &outcome))
    }

    /// Qualcomm's image processing. Each of its operands is a second texture, or a pair of numbers.
    fn process(&mut self, instruction: &Instruction, op: TexOp, roles: &[TexSrc]) -> Result<Object> {
        let ([image], operands) = instruction.split()?;
        let (outcome, sources) = (self.outcome(instruction)?, self.texture_and_sampler(image)?);
        let mut tex = self.tex(op, outcome.scalar, &sources)?;
        for (&role, &id) in
            roles.iter().zip(operands.get(..roles.len()).ok_or_else(|| instruction.too_short())?)
        {
            let source = match role {
                TexSrc::Texture2Deref => {
                    self.texture_and_sampler(id).and_then(|[texture, _]| self.deref(&texture))?
                }
                _ if op.matches_blocks() => self.words(id, 2)?,
                _ => self.operand(op, id, 2)?,
            };
            tex.set_src(role, source);
        }
        let loaded = self.b.tex(tex, 4);
        Ok(self.deliver(loaded, &outcome))
    }

    /// A coordinate or a level, at 32 bits: floats for a sample, and integers for a fetch.
    fn operand(&mut self, op: TexOp, id: Id, components: u8) -> Result<Value> {
        if op.needs_sampler() {
            self.floats(id, components).map(|value| self.b.f2f(value, 32))
        } else {
            self.words(id, components)
        }
    }

    fn apply_options(&mut self, tex: &mut Tex, options: &Options, axes: u8) -> Result {
        if tex.op == TexOp::Tg4 && options.bias.or(options.lod).is_some() {
            return Err(unsupported("a gather from a chosen level"));
        }
        let [ddx, ddy] = options.gradients.map_or([None; 2], |both| both.map(Some));
        let sources = [
            (TexSrc::Bias, options.bias, 1),
            (TexSrc::Lod, options.lod, 1),
            (TexSrc::MinLod, options.least_lod, 1),
            (TexSrc::MsIndex, options.sample, 1),
            (TexSrc::Ddx, ddx, axes),
            (TexSrc::Ddy, ddy, axes),
        ];
        for (role, id, components) in sources {
            if let Some(id) = id {
                tex.set_src(role, self.operand(tex.op, id, components)?);
            }
        }
        if let Some(offset) = options.offset {
            tex.set_src(TexSrc::Offset, self.words(offset, axes)?);
        }
        if let Some(offsets) = options.four_offsets {
            let offsets = self.reader.required_constant(offsets)?;
            tex.gather_offsets =
                Some([0, 2, 4, 6].map(|x| [x, x + 1].map(|index| offsets.scalar(index) as i8)));
        }
        Ok(())
    }

    fn query(&mut self, instruction: &Instruction) -> Result<Value> {
        let (([image], rest), Outcome { def, .. }) = (instruction.split()?, self.outcome(instruction)?);
        let sources = self.texture_and_sampler(image)?;
        let opaque = self.opaque(&sources[0])?;
        let is_size = matches!(instruction.op, Op::ImageQuerySize | Op::ImageQuerySizeLod);
        let components = if is_size {
            opaque.shape().coordinates() as u8 - u8::from(opaque.dim == SamplerDim::Cube)
        } else {
            1
        };
        let lod = match rest.first() {
            Some(&lod) => self.words(lod, 1)?,
            None => self.b.imm_u32(0),
        };
        let answer = match (instruction.op, opaque.kind) {
            (Op::ImageQuerySamples, OpaqueKind::Image) => self
                .image_intrinsic(IntrinsicOp::ImageDerefSamples, &sources[0], &[])
                .map(|it| self.b.intrinsic(it, Def::WORD))?,
            (_, OpaqueKind::Image) if is_size => {
                let size = self.image_intrinsic(IntrinsicOp::ImageDerefSize, &sources[0], &[lod])?;
                self.b.intrinsic(size, Def::new(components, 32))
            }
            (op, _) => {
                let op = match op {
                    Op::ImageQuerySamples => TexOp::TextureSamples,
                    Op::ImageQueryLevels => TexOp::QueryLevels,
                    _ => TexOp::Txs,
                };
                let mut tex = self.tex(op, AluType::new(BaseType::Int, 32), &sources)?;
                if is_size {
                    tex.set_src(TexSrc::Lod, lod);
                }
                self.b.tex(tex, components)
            }
        };
        Ok(self.b.u2u(answer, def.bit_size))
    }

    pub(super) fn image_intrinsic(
        &mut self,
        op: IntrinsicOp,
        image: &Pointer,
        rest: &[Value],
    ) -> Result<Intrinsic> {
        let opaque = self.opaque(image)?;
        if opaque.kind != OpaqueKind::Image {
            return Err(malformed("a texture is used as a storage image"));
        }
        let intrinsic = Intrinsic::new(op, &[&[self.deref(image)?], rest].concat());
        Ok(intrinsic.with_image_dim(opaque.dim).with_image_array(opaque.is_array).with_access(image.access))
    }

    /// The intrinsics of images take four components, of which the spare ones are undefined.
    fn padded(&mut self, value: Value) -> Value {
        let (def, b) = (self.b[value].def, &mut *self.b);
        let spare = b.undef(Def::new(1, def.bit_size));
        b.vec_with(
            4,
            |_, component| if component < def.components { value.channel(component) } else { spare.into() },
        )
    }

    fn texel(&mut self, image: Id, coordinates: Id, sample: Option<Id>) -> Result<Texel> {
        let coordinates = self.width(coordinates).and_then(|width| self.words(coordinates, width))?;
        Ok(Texel {
            image: self.pointer(image)?,
            coordinates: self.padded(coordinates),
            sample: self.word_or_zero(sample)?,
        })
    }

    fn word_or_zero(&mut self, id: Option<Id>) -> Result<Value> {
        match id {
            Some(id) => self.words(id, 1),
            None => Ok(self.b.imm_u32(0)),
        }
    }

    fn read_image(&mut self, instruction: &Instruction) -> Result<Object> {
        let ([image, coordinates], rest) = instruction.split()?;
        let (options, outcome) = (Options::read(rest), self.outcome(instruction)?);
        let (texel, lod) = (self.texel(image, coordinates, options.sample)?, self.word_or_zero(options.lod)?);
        let op =
            if outcome.is_sparse { IntrinsicOp::ImageDerefSparseLoad } else { IntrinsicOp::ImageDerefLoad };
        let load = self.image_intrinsic(op, &texel.image, &[texel.coordinates, texel.sample, lod])?;
        let def = Def::new(4 + u8::from(outcome.is_sparse), outcome.def.bit_size);
        let loaded = self.b.intrinsic(load.with_dest_type(outcome.scalar), def);
        Ok(self.deliver(loaded, &outcome))
    }

    fn write_image(&mut self, instruction: &Instruction) -> Result {
        let ([image, coordinates, colour], rest) = instruction.split()?;
        let options = Options::read(rest);
        let (texel, lod) = (self.texel(image, coordinates, options.sample)?, self.word_or_zero(options.lod)?);
        let colour = self
            .width(colour)
            .and_then(|width| self.floats(colour, width))
            .map(|colour| self.padded(colour))?;
        let ty = AluType::new(self.opaque(&texel.image)?.texel, self.b.bit_size(colour));
        let sources = [texel.coordinates, texel.sample, colour, lod];
        let store = self.image_intrinsic(IntrinsicOp::ImageDerefStore, &texel.image, &sources)?;
        self.b.effect(store.with_src_type(ty));
        Ok(())
    }
}
