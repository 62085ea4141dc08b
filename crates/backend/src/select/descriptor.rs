//! How instructions name buffers, images, textures and samplers.

use isa::{Fields, IndexMode, Opcode, Options};
use nir::Access;

use super::Selector;
use crate::error::{Error, Result, require};
use crate::ir::{Inst, Src};
use crate::lower::descriptor_sets;

#[derive(Clone, Copy)]
pub struct Descriptor {
    /// The descriptor set; none for a plain slot.
    pub set: Option<u8>,
    pub index: Src,
    pub non_uniform: bool,
}

impl Descriptor {
    pub fn slot(index: u32) -> Descriptor {
        Descriptor { set: None, index: Src::word(index), non_uniform: false }
    }

    /// The sampler of an instruction that uses none.
    pub fn unused_sampler(self) -> Descriptor {
        Descriptor { index: Src::word(0), non_uniform: false, ..self }
    }

    pub fn below(self, limit: u32) -> Option<u8> {
        self.index.as_imm().filter(|&index| index < limit).map(|index| index as u8)
    }

    fn register_mode(self) -> IndexMode {
        if self.non_uniform { IndexMode::NonUniform } else { IndexMode::Uniform }
    }
}

impl Selector<'_> {
    pub(super) fn descriptor(&self, handle: nir::Value, access: Access) -> Result<Descriptor> {
        let source = self.nir.chase(handle).value;
        let sets = descriptor_sets(self.nir, handle);
        if sets.count_ones() > 1 {
            return Err(Error::unsupported("a choice between descriptors of different sets"));
        }
        let set = sets.checked_ilog2();
        if let Some(set) = set.filter(|&set| set >= self.gpu.descriptor_sets) {
            require(self.gpu, &format!("descriptor set {set}"), |gpu| set < gpu.descriptor_sets)?;
        }
        let non_uniform = access.contains(Access::NON_UNIFORM) && self.nir[source].def.divergent;
        Ok(Descriptor { set: set.map(|set| set as u8), index: self.src(handle), non_uniform })
    }

    /// A memory instruction, with the descriptor as its first source.
    pub(super) fn described(&self, opcode: Opcode, fields: Fields, descriptor: Descriptor) -> Inst {
        let index_mode = descriptor.below(256).map_or(descriptor.register_mode(), |_| IndexMode::Imm);
        self.inst(opcode, Fields { index_mode, base: descriptor.set, ..fields }).reading(descriptor.index)
    }

    /// Completes a texture instruction with the shortest form that can name the two.
    pub(super) fn bind(&mut self, mut inst: Inst, texture: Descriptor, sampler: Descriptor) -> Inst {
        inst.fields.base = texture.set;
        let texture_limit = if texture.set.is_some() { 16 } else { 128 };
        let sampler_set = u32::from(sampler.set.unwrap_or(0));
        let mut a1 = None;
        match (texture.below(256), sampler.below(256)) {
            (Some(tex), Some(samp)) if tex < texture_limit && samp < 16 && texture.set == sampler.set => {
                (inst.fields.texture, inst.fields.sampler) = (tex, samp);
            }
            (Some(tex), Some(samp)) if texture.set.is_some() && self.gpu.has_sampler_in_a1 => {
                (inst.fields.texture, a1) = (tex, Some(u32::from(samp) << 3 | sampler_set));
            }
            (Some(tex), Some(samp)) if texture.set.is_some() => {
                (inst.fields.sampler, a1) = (samp, Some(u32::from(tex) << 3 | sampler_set));
            }
            _ => {
                let indices =
                    [texture, sampler].map(|descriptor| self.resize(descriptor.index, texture.set.is_none()));
                inst = inst.reading_vector(&indices);
                inst.fields.index_mode = if sampler.non_uniform { sampler } else { texture }.register_mode();
                a1 = (texture.set != sampler.set).then_some(sampler_set);
            }
        }
        inst.fields.options.set(Options::A1, a1.is_some());
        inst.address = a1.map(|bits| self.a1(bits));
        inst
    }
}
