//! Splits memory accesses into at most four aligned elements of at most 32 bits, without holes.

use nir::{Builder, Def, Function, Intrinsic, IntrinsicOp as Op, Rewrite, Role, Scalar, Value};

use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics, runs_of};

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let func = cx.func();
    rewrite_intrinsics(
        func,
        |op| op.has(nir::Index::OffsetShift) && op.position(Role::Element).is_none(),
        |b, value, mut access| {
            let (Some(at), shift @ 1..) = (access.op().position(Role::Offset), access.offset_shift()) else {
                return Rewrite::Keep;
            };
            access.srcs[at] = b.ishl_imm(access.srcs[at], shift);
            b[value].kind = nir::InstKind::Intrinsic(access.with_offset_shift(0));
            Rewrite::Changed
        },
    );
    split(func, |op| {
        matches!(
            op,
            Op::LoadUbo
                | Op::LoadSsbo
                | Op::LoadShared
                | Op::LoadScratch
                | Op::LoadGlobal
                | Op::LoadGlobalConstant
        ) || matches!(op, Op::StoreSsbo | Op::StoreShared | Op::StoreScratch | Op::StoreGlobal)
    });
    let is_global = |op| {
        matches!(
            op,
            Op::LoadGlobal
                | Op::LoadGlobalConstant
                | Op::StoreGlobal
                | Op::GlobalAtomic
                | Op::GlobalAtomicSwap
        )
    };
    rewrite_intrinsics(func, is_global, |b, value, mut access| {
        let Some(at) = access.op().position(Role::Address) else { return Rewrite::Keep };
        let wide = b.u2u(access.srcs[at], 64);
        access.srcs[at] = b.unpack_bits(wide, 32);
        let op = match access.op() {
            Op::GlobalAtomic => Op::GlobalAtomicIr3,
            Op::GlobalAtomicSwap => Op::GlobalAtomicSwapIr3,
            Op::StoreGlobal => Op::StoreGlobalIr3,
            _ => Op::LoadGlobalIr3,
        };
        access.srcs.extend(op.position(Role::Offset).map(|_| b.imm_u32(0)));
        b[value].kind = nir::InstKind::Intrinsic(access.converted(op, &access.srcs));
        Rewrite::Changed
    });
    Ok(())
}

/// The bytes that the address is known to be a multiple of, if the access says.
fn alignment(access: &Intrinsic) -> Option<u32> {
    (access.align_mul() != 0).then(|| 1 << (access.align_mul() | access.align_offset()).trailing_zeros())
}

pub fn split(func: &mut Function, wanted: impl Fn(Op) -> bool) {
    rewrite_intrinsics(func, wanted, |b, value, access| {
        let data = access.src(Role::Value);
        let def = b[data.unwrap_or(value)].def;
        let reads_words = matches!(access.op(), Op::LoadUbo | Op::LoadPushConstant);
        let bits = if def.bit_size == 1 { 32 } else { def.bit_size };
        let unit =
            alignment(&access).filter(|_| !reads_words).map_or(32, |bytes| 8 * bytes.min(4) as u8).min(bits);
        let most = if unit == 8 && matches!(access.op(), Op::LoadSsbo | Op::StoreSsbo) { 1 } else { 4 };
        let has_holes = data.is_some() && access.write_mask() != def.full_mask();
        if unit == def.bit_size && def.components <= most && !has_holes && (unit == 32 || !reads_words) {
            return Rewrite::Keep;
        }
        let splitter = Splitter { access: &access, unit, per_scalar: bits / unit, most };
        match data {
            Some(data) => splitter.store(b, data),
            None if reads_words && unit < 32 => {
                Rewrite::Replace(b.vec_with(def.components, |b, index| splitter.extract(b, index)))
            }
            None => Rewrite::Replace(splitter.load(b, def)),
        }
    });
}

struct Splitter<'a> {
    access: &'a Intrinsic,
    /// The bits of an element, how many make one scalar, and how many one access moves.
    unit: u8,
    per_scalar: u8,
    most: u8,
}

impl Splitter<'_> {
    /// The access, moved on by some elements.
    fn at(&self, b: &mut Builder, element: u8) -> Intrinsic {
        let mut part = self.access.clone();
        let bytes = u32::from(element) * u32::from(self.unit / 8);
        if let Some(at) = part.op().position(Role::Offset).or(part.op().position(Role::Address)) {
            part.srcs[at] = b.iadd_imm(part.srcs[at], bytes.into());
        }
        let align_offset = part.align_offset().wrapping_add(bytes).checked_rem(part.align_mul());
        part.with_align_offset(align_offset.unwrap_or(0))
    }

    fn load(&self, b: &mut Builder, def: Def) -> Value {
        let count = def.components * self.per_scalar;
        let mut elements: Vec<Scalar> = Vec::new();
        for first in (0..count).step_by(self.most.into()) {
            let part = self.at(b, first);
            let loaded = b.intrinsic(part, Def::new(self.most.min(count - first), self.unit));
            elements.extend(b.channels(loaded));
        }
        b.vec_with(def.components, |b, index| {
            let parts = b.vec(&elements[usize::from(index * self.per_scalar)..][..self.per_scalar.into()]);
            let scalar = b.pack_bits(parts);
            if def.bit_size == 1 { b.ine_imm(scalar, 0) } else { scalar }
        })
    }

    /// One narrow element, out of the word that holds it.
    fn extract(&self, b: &mut Builder, element: u8) -> Value {
        let mut part = self.at(b, element);
        let at = part.srcs.len() - 1;
        let byte = b.iadd_imm(part.srcs[at], part.base().into());
        part.srcs[at] = b.iand_imm(byte, !3);
        if part.op().has(nir::Index::Base) {
            part.set_base(0);
        }
        let (align_mul, align_offset) =
            if part.align_mul() >= 4 { (part.align_mul(), part.align_offset() & !3) } else { (4, 0) };
        let word = b.intrinsic(part.with_align_mul(align_mul).with_align_offset(align_offset), Def::WORD);
        // A shift only looks at the low five bits of its count.
        let count = b.ishl_imm(byte, 3);
        let shifted = b.ushr(word, count);
        b.u2u(shifted, self.unit)
    }

    fn store(&self, b: &mut Builder, data: Value) -> Rewrite {
        let data = if b.bit_size(data) == 1 { b.b2i(data, 32) } else { data };
        let mut elements: Vec<Scalar> = Vec::new();
        for scalar in b.channels(data) {
            let parts = b.unpack_bits(scalar, self.unit);
            elements.extend(b.channels(parts));
        }
        for (first, count) in runs_of(self.access.write_mask() & b[data].def.full_mask()) {
            let run =
                &elements[usize::from(first * self.per_scalar)..][..usize::from(count * self.per_scalar)];
            for (chunk, start) in
                run.chunks(self.most.into()).zip((first * self.per_scalar..).step_by(self.most.into()))
            {
                let mut part = self.at(b, start).with_write_mask((1 << chunk.len()) - 1);
                part.srcs[0] = b.vec(chunk);
                b.effect(part);
            }
        }
        Rewrite::Remove
    }
}
