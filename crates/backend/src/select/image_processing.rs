//! `img_bindless`: weighted samples, box filters and block matching.

use isa::{IndexMode, Opcode, Options, Type};
use nir::{Access, Tex, TexOp, TexSrc};

use super::descriptor::Descriptor;
use super::texture::texel_fields;
use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::Inst;

impl Selector<'_> {
    pub(super) fn process_image(
        &mut self,
        tex: &Tex,
        ty: Type,
        components: u8,
        texture: Descriptor,
        sampler: Descriptor,
    ) -> Result<Vector> {
        require(self.gpu, "image processing", |gpu| gpu.has_image_processing)?;
        let opcode = match tex.op {
            TexOp::SampleWeighted => Opcode::SampleWeighted,
            TexOp::BoxFilter => Opcode::BoxFilter,
            TexOp::BlockMatchSad => Opcode::BlockSad,
            _ => Opcode::BlockSsd,
        };
        let sources = |roles: &[TexSrc]| -> Vector {
            roles.iter().filter_map(|&role| tex.src(role)).flat_map(|value| self.vector(value)).collect()
        };
        let inst = self
            .inst(opcode, texel_fields(ty, Options::empty(), components))
            .reading_vector(&sources(&[TexSrc::Coord]))
            .reading_vector(&sources(&[TexSrc::BoxSize, TexSrc::RefCoord, TexSrc::BlockSize]));
        let second = tex
            .src(TexSrc::Texture2Handle)
            .map(|handle| self.descriptor(handle, Access::NON_UNIFORM))
            .transpose()?;
        let inst = match second {
            Some(second) if texture.set.is_some() && opcode.reads_two_textures() => {
                self.bind_two(inst, texture, sampler, second)
            }
            None if texture.set.is_some() && !opcode.reads_two_textures() => {
                self.bind(inst, texture, sampler)
            }
            _ => {
                return Err(Error::new(format!(
                    "{} takes its textures from descriptor sets, and {} of them",
                    tex.op.name(),
                    1 + u8::from(opcode.reads_two_textures())
                )));
            }
        };
        Ok(self.push_vector(inst, components.into(), ty.is_half()))
    }

    /// `a1.x` has the sampler's set in bits 0 to 2, and the second texture's from bit 13. Small constant entries lie
    /// between those; others come in three registers.
    fn bind_two(
        &mut self,
        mut inst: Inst,
        texture: Descriptor,
        sampler: Descriptor,
        second: Descriptor,
    ) -> Inst {
        let mut a1 = u32::from(sampler.set.unwrap_or(0)) | u32::from(second.set.unwrap_or(0)) << 13;
        let all = [texture, sampler, second];
        if let (Some(first), Some(sampler), Some(second)) =
            (texture.below(16), sampler.below(16), second.below(64))
        {
            inst.fields.texture = first;
            a1 |= u32::from(sampler) << 3 | u32::from(second) << 7;
        } else {
            inst = inst.reading_vector(&all.map(|descriptor| self.resize(descriptor.index, false)));
            inst.fields.index_mode =
                if all.iter().any(|it| it.non_uniform) { IndexMode::NonUniform } else { IndexMode::Uniform };
        }
        inst.fields.base = texture.set;
        inst.fields.options |= Options::A1;
        Inst { address: Some(self.a1(a1)), ..inst }
    }
}
