//! Reading and writing the const file, and reading UBOs.

use isa::{Cond, Fields, Opcode, Options, Type};
use launch::{CONST_WORDS, RegionKind};
use nir::{Access, Def, Intrinsic, IntrinsicOp as Op};

use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::{Effect, Inst, Memory, Place, Src};

/// A relative source holds a signed offset of 10 bits.
const RELATIVE_REACH: i64 = 512;
/// `stc` holds this much of its position; `a1.x` gives the rest.
const STC_REACH: u32 = 256;
const MOST_COPIED_VEC4S: u32 = 256;

impl Selector<'_> {
    /// `count` words of the const file, from `base + index` on.
    pub(super) fn const_words(&mut self, base: i64, index: Src, count: u8) -> Result<Vector> {
        if let Some(index) = index.as_imm() {
            let first = base + i64::from(index as i32);
            if first < 0 || first + i64::from(count) > CONST_WORDS as i64 {
                return Err(Error::new(format!("word {first} is outside the const file")));
            }
            return Ok((0..count)
                .map(|word| Src::new(Place::Const(first as u16 + u16::from(word)), false))
                .collect());
        }
        let near = if (-RELATIVE_REACH..=RELATIVE_REACH - i64::from(count)).contains(&base) {
            base
        } else {
            base.rem_euclid(RELATIVE_REACH / 2)
        };
        let index = self.add_imm(index, (base - near) as u32);
        let address = Some(self.index_register(index));
        let read = |word: u8| {
            let src = Src::new(Place::RelativeConst(near as i16 + i16::from(word)), false);
            self.push_scalar(
                Inst { address, ..self.inst(Opcode::Mov, Fields::default()).reading(src) },
                false,
            )
        };
        Ok((0..count).map(read).collect())
    }

    pub(super) fn load_const(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        let count = def.components * super::words_in(def.bit_size) as u8;
        let words = self.const_words(intrinsic.base().into(), self.src(intrinsic.srcs[0]), count)?;
        Ok(words.into_iter().map(|word| self.resize(word, self.is_half(def.bit_size))).collect())
    }

    pub(super) fn load_ubo_vec4(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        require(self.gpu, "ldc", |gpu| gpu.has_ldc)?;
        if def.bit_size != 32 || intrinsic.component().saturating_add(def.components.into()) > 4 {
            return Err(Error::unsupported("a load_ubo_vec4 that is not words of one vec4"));
        }
        let descriptor = self.descriptor(intrinsic.srcs[0], intrinsic.access())?;
        let vec4 = self.add_imm(self.src(intrinsic.srcs[1]), intrinsic.base() as u32);
        let fields = Fields {
            offset: intrinsic.component() as i32,
            count: def.components.into(),
            ..Fields::default()
        };
        Ok(self.push_vector(
            self.described(Opcode::Ldc, fields, descriptor).reading(vec4),
            def.components.into(),
            false,
        ))
    }

    /// Without `ldc`, a UBO is global memory whose address the driver puts in the const file.
    pub(super) fn load_ubo_by_pointer(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        let pointers = self
            .resources
            .layout
            .region(RegionKind::UboPtrs)
            .ok_or_else(|| Error::unsupported("this UBO load"))?;
        let words = (self.gpu.pointer_bits / 32) as u8;
        let ubo = self.src(intrinsic.srcs[0]);
        let index = match ubo.as_imm() {
            Some(ubo) => Src::word(ubo.wrapping_mul(words.into())),
            None if words == 1 => ubo,
            None => self.op(Opcode::ShlB, &[ubo, Src::word(1)]),
        };
        let pointer = self.const_words(pointers.first_word().into(), index, words)?;
        let offset = self.src(intrinsic.srcs[1]);
        let (pointer, offset) = match offset.as_imm() {
            Some(offset @ 0..1024) => (pointer, offset as i32),
            _ => (self.advance_pointer(&pointer, offset), 0),
        };
        let fields = Fields { offset, count: def.components.into(), ..Fields::default() };
        Ok(self.push_vector(
            self.inst(Opcode::Ldg, fields).reading_vector(&pointer),
            def.components.into(),
            false,
        ))
    }

    pub(super) fn advance_pointer(&mut self, pointer: &[Src], bytes: Src) -> Vector {
        let low = self.op(Opcode::AddU, &[pointer[0], bytes]);
        let high = pointer.get(1).map(|&high| {
            let carry = self.compare(Opcode::CmpsU, Cond::Lt, low, bytes);
            let carry = self.resize(carry, false);
            self.op(Opcode::AddU, &[high, carry])
        });
        [low].into_iter().chain(high).collect()
    }

    pub(super) fn write_consts(&mut self, intrinsic: &Intrinsic) -> Result<()> {
        require(self.gpu, "preamble", |gpu| gpu.has_preamble)?;
        if intrinsic.op() == Op::PreambleEndIr3 {
            self.push(self.inst(Opcode::Shpe, Fields::default()).with_effect(Effect::BARRIER));
            return Ok(());
        }
        let word = u32::try_from(intrinsic.base()).ok().filter(|&word| (word as usize) < CONST_WORDS);
        let word = word.ok_or_else(|| Error::new("this place is outside the const file"))?;
        let range = || {
            let range = u16::try_from(intrinsic.range())
                .ok()
                .filter(|&range| (1..=MOST_COPIED_VEC4S).contains(&range.into()));
            range.ok_or_else(|| {
                Error::new(format!("a copy to the const file moves 1 to {MOST_COPIED_VEC4S} units"))
            })
        };
        let inst = match intrinsic.op() {
            Op::StoreConstIr3 => {
                let data = self.resize_all(self.vector(intrinsic.srcs[0]), false);
                let mut inst = self.inst(
                    Opcode::Stc,
                    Fields {
                        const_dst: (word % STC_REACH) as u16,
                        count: data.len() as u16,
                        ..Fields::default()
                    },
                );
                inst.fields.options.set(Options::A1, word >= STC_REACH);
                inst.address = (word >= STC_REACH).then(|| self.a1(word - word % STC_REACH));
                self.push(inst.reading_vector(&data).with_effect(Effect::STORE_CONST));
                return Ok(());
            }
            Op::CopyUboToUniformIr3 => {
                let ubo = self.descriptor(intrinsic.srcs[0], Access::empty())?;
                let inst = self.described(Opcode::LdcK, Fields { count: range()?, ..Fields::default() }, ubo);
                Inst { address: Some(self.a1(word)), ..inst.reading(self.src(intrinsic.srcs[1])) }
            }
            Op::CopyPushConstToUniformIr3 => {
                require(self.gpu, "stsc", |gpu| gpu.has_stsc)?;
                let to = self
                    .nir
                    .constant_u32(intrinsic.srcs[0])
                    .ok_or_else(|| Error::unsupported("a copy of push constants to a variable place"))?;
                self.inst(
                    Opcode::Stsc,
                    Fields {
                        const_dst: to as u16,
                        offset: word as i32,
                        count: range()?,
                        ..Fields::default()
                    },
                )
            }
            _ if intrinsic.range_base() >= STC_REACH => {
                return Err(Error::unsupported("a copy of global memory beyond c63"));
            }
            _ => {
                let fields = Fields {
                    ty: Type::U32,
                    const_dst: intrinsic.range_base() as u16,
                    offset: word as i32,
                    count: range()?,
                    ..Fields::default()
                };
                self.inst(Opcode::LdgK, fields).reading_vector(&self.vector(intrinsic.srcs[0]))
            }
        };
        self.push(inst.with_effect(Effect::writes(Memory::CONSTS)));
        Ok(())
    }
}
