//! SSBOs and images before descriptors, where the code works out the byte offset itself.

use isa::{Fields, Opcode, Options, Storage};
use nir::{Def, Intrinsic, IntrinsicOp as Op};
use smallvec::smallvec;

use super::buffer::{BufferAccess, load_effect};
use super::descriptor::Descriptor;
use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::{Effect, Inst, Memory, Src};
use crate::resources::ImageSlots;

/// Where each buffer slot has a vec4 of its own: address, pitch, layer pitch and bytes per texel.
const SLOT_TABLE: i64 = isa::check::Declared::STORAGE_CONSTS as i64;

impl Selector<'_> {
    pub(super) fn legacy_buffer_access(
        &mut self,
        intrinsic: &Intrinsic,
        def: Def,
        access: BufferAccess,
    ) -> Result<Vector> {
        let slot = access.descriptor.index;
        let element = self.add_imm(access.element, intrinsic.base() as u32);
        let bytes = self.byte_operand(slot, access.bytes)?;
        let fields = Fields { dims: 4, count: def.components.into(), ..Fields::default() };
        let (opcode, (fields, data)) = match intrinsic.op() {
            Op::LoadSsboIr3 => {
                let inst =
                    self.inst(Opcode::Ldgb, fields).reading(slot).reading_vector(&bytes).reading(element);
                return Ok(self.push_vector(
                    inst.with_effect(load_effect(intrinsic, Memory::BUFFERS)),
                    def.components.into(),
                    false,
                ));
            }
            Op::StoreSsboIr3 => {
                let data = self.vector(intrinsic.srcs[0]);
                (Opcode::Stgb, (Fields { count: data.len() as u16, ..fields }, data))
            }
            _ => (Opcode::AtomicS, self.atomic_operands(intrinsic, fields)?),
        };
        let inst = self
            .inst(opcode, fields)
            .reading(slot)
            .reading_vector(&data)
            .reading(element)
            .reading_vector(&bytes);
        Ok(self.push_vector(inst.with_effect(Effect::writes(Memory::BUFFERS)), def.components.into(), false))
    }

    fn slot_table(&mut self, slot: Src) -> Result<Vector> {
        let index = slot.as_imm().map_or_else(
            || self.op(Opcode::ShlB, &[slot, Src::word(2)]),
            |slot| Src::word(slot.wrapping_mul(4)),
        );
        self.const_words(SLOT_TABLE, index, 4)
    }

    fn byte_operand(&mut self, slot: Src, offset: Src) -> Result<Vector> {
        if self.gpu.storage == Storage::ByOffset {
            return Ok(smallvec![offset, Src::word(0)]);
        }
        let address = self.slot_table(slot)?[0];
        Ok(smallvec![self.op(Opcode::AddU, &[address, offset])])
    }

    pub(super) fn image_slots(&self, descriptor: Descriptor) -> Result<ImageSlots> {
        if descriptor.index.as_imm().is_none() {
            require(self.gpu, "indexing of images", |gpu| gpu.storage == Storage::ByDescriptor)?;
        }
        let known = self.resources.images.iter().find(|slots| Some(slots.image) == descriptor.index.as_imm());
        known.copied().ok_or_else(|| Error::unsupported("this image"))
    }

    /// The image's buffer slot, and the byte operand of a texel; an atomic on a5xx counts words.
    fn texel_address(
        &mut self,
        descriptor: Descriptor,
        coords: &[Src],
        in_words: bool,
    ) -> Result<(Src, Vector)> {
        let slots = self.image_slots(descriptor)?;
        let slot = Src::word(slots.buffer);
        let strides = match slots.dimensions {
            Some(first) => self.const_words(first.into(), Src::word(0), 3)?,
            None => self.slot_table(slot).map(|table| smallvec![table[3], table[1], table[2]])?,
        };
        let mut offset = self.op(Opcode::MulS24, &[coords[0], strides[0]]);
        for (&coord, &stride) in coords.iter().zip(&strides).skip(1) {
            offset = self.op(Opcode::MadS24, &[stride, coord, offset]);
        }
        if in_words && self.gpu.storage == Storage::ByOffset {
            offset = self.op(Opcode::ShrB, &[offset, Src::word(2)]);
        }
        Ok((slot, self.byte_operand(slot, offset)?))
    }

    pub(super) fn legacy_image_load(
        &mut self,
        descriptor: Descriptor,
        coords: &[Src],
        fields: Fields,
    ) -> Result<Inst> {
        let (slot, bytes) = self.texel_address(descriptor, coords, false)?;
        let opcode = if self.gpu.storage == Storage::ByOffset { Opcode::Ldib } else { Opcode::Ldgb };
        Ok(self.inst(opcode, fields).reading(slot).reading_vector(&bytes).reading_vector(coords))
    }

    pub(super) fn legacy_image_store(
        &mut self,
        descriptor: Descriptor,
        coords: &[Src],
        texel: &[Src],
        fields: Fields,
    ) -> Result<Inst> {
        let (slot, bytes) = self.texel_address(descriptor, coords, false)?;
        Ok(self
            .inst(Opcode::Stib, fields)
            .reading(slot)
            .reading_vector(texel)
            .reading_vector(coords)
            .reading_vector(&bytes))
    }

    pub(super) fn legacy_image_atomic(
        &mut self,
        intrinsic: &Intrinsic,
        descriptor: Descriptor,
        coords: &[Src],
        mut fields: Fields,
    ) -> Result<Vector> {
        let (slot, bytes) = self.texel_address(descriptor, coords, true)?;
        fields.options.set(Options::TYPED, self.gpu.storage == Storage::ByOffset);
        let (fields, data) = self.atomic_operands(intrinsic, fields)?;
        let inst = self
            .inst(Opcode::AtomicS, fields)
            .reading(slot)
            .reading_vector(&data)
            .reading_vector(coords)
            .reading_vector(&bytes);
        Ok(self.push_vector(inst.with_effect(Effect::writes(Memory::BUFFERS)), 1, false))
    }
}
