//! Push constants. The NIR names the const words where its own GPU kept them; another GPU may keep
//! them elsewhere.

use launch::{PushConsts, PushKind, RegionKind};
use nir::{Intrinsic, IntrinsicOp as Op, Rewrite};

use super::preamble;
use crate::error::{Error, Result};
use crate::lower::memory::{access_sizes, offsets};
use crate::lower::{Lowering, intrinsics, rewrite_intrinsics};
use crate::replace::Replaced;

/// The most that Vulkan drivers for these GPUs offer, in words.
const MOST_WORDS: u32 = 64;

pub fn place(cx: &mut Lowering) -> Result<()> {
    let given =
        cx.facts.variant.as_ref().map(isa::Variant::push_consts).filter(|push| push.kind != PushKind::None);
    let func = cx.shader.entry();
    let loads =
        || intrinsics(func).filter(|(_, load)| matches!(load.op(), Op::LoadConstIr3 | Op::LoadPushConstant));
    let reads_shared = loads().any(|(_, load)| {
        load.op() == Op::LoadConstIr3
            && load.base() >= PushConsts::SHARED_FIRST_WORD as i32 - MOST_WORDS as i32
    });
    if let Some(replaced) = cx.target.replaced {
        if !cx.facts.is_final {
            take_over(cx, replaced, reads_shared);
        }
        return Ok(());
    }
    if cx.facts.is_final {
        match given {
            _ if reads_shared && given.is_none_or(|push| push.kind == PushKind::Shared) => {
                cx.shared_push_constants()
            }
            _ => cx.resources.push = given.unwrap_or_else(|| implied_by_layout(cx)),
        }
        return Ok(());
    }
    let from_word = if reads_shared { PushConsts::SHARED_FIRST_WORD as i32 } else { 0 };
    let end_of = |(value, load): (nir::Value, &Intrinsic)| {
        let Some(offset) = func.constant_u32(load.srcs[0]) else {
            return if reads_shared { PushConsts::SHARED_WORDS } else { MOST_WORDS };
        };
        let (start, bytes) = (
            (load.base() as u32).wrapping_add(offset),
            u32::from(func.components(value)) * u32::from(func.bit_size(value).max(32)) / 8,
        );
        if load.op() == Op::LoadConstIr3 {
            start.wrapping_sub(from_word as u32).saturating_add(bytes / 4)
        } else {
            start.saturating_add(bytes).div_ceil(4)
        }
    };
    let Some((read, last)) = loads().map(|entry| (end_of(entry), entry.0)).max() else { return Ok(()) };
    if !reads_shared && read > given.map_or(0, |push| push.dwords).max(MOST_WORDS) {
        let message = format!("push constants end at byte {} on these GPUs", 4 * MOST_WORDS);
        return Err(Error::new(message).at(func[last].origin));
    }
    let dwords = given.map_or(0, |push| push.dwords).max(read.min(MOST_WORDS).next_multiple_of(4));
    let base = given.filter(|_| !reads_shared).map_or(0, |push| push.base);

    let gpu = cx.target.gpu;
    let fits_shared = base == 0
        && !cx.facts.lacks_shared_consts
        && dwords <= PushConsts::SHARED_WORDS
        && given.is_none_or(|push| push.kind != PushKind::PerStage);
    let to_word = if gpu.has_shared_push_consts && fits_shared {
        cx.shared_push_constants();
        PushConsts::SHARED_FIRST_WORD
    } else {
        cx.resources.push = PushConsts {
            kind: if gpu.has_stsc { PushKind::ByPreamble } else { PushKind::PerStage },
            base,
            dwords,
        };
        cx.resources
            .region(
                RegionKind::PushConsts,
                dwords.div_ceil(4).next_multiple_of(gpu.const_upload_unit),
                cx.target,
            )
            .first_word()
    };
    access_sizes::split(cx.func(), |op| op == Op::LoadPushConstant);
    rewrite_intrinsics(
        cx.func(),
        |op| matches!(op, Op::LoadConstIr3 | Op::LoadPushConstant),
        |b, value, load| {
            let (offset, first) = match load.op() {
                Op::LoadConstIr3 => (load.srcs[0], load.base().wrapping_sub(from_word)),
                _ => (offsets::scale_down(b, load.srcs[0], 2), load.base() / 4),
            };
            let moved =
                Intrinsic::new(Op::LoadConstIr3, &[offset]).with_base(first.wrapping_add(to_word as i32));
            Rewrite::Replace(b.intrinsic(moved, b[value].def))
        },
    );
    if gpu.has_stsc {
        copy_in_preamble(cx.func(), to_word, base, dwords);
    }
    Ok(())
}

/// Reads them where the driver has them for Mesa's code, and copies them as that code does.
fn take_over(cx: &mut Lowering, replaced: &Replaced, reads_shared: bool) {
    let region = cx.resources.layout.region(RegionKind::PushConsts).filter(|_| !reads_shared);
    let first_word = region.map_or(0, |region| region.first_word() as i32);
    let func = cx.func();
    let loads: Vec<_> =
        intrinsics(func).filter(|(_, load)| load.op() == Op::LoadConstIr3).map(|load| load.0).collect();
    for &value in &loads {
        func[value]
            .as_intrinsic_mut()
            .into_iter()
            .for_each(|load| load.set_base(load.base().wrapping_add(first_word)));
    }
    if let Some(stsc) = replaced.instrs(isa::Opcode::Stsc).next().filter(|_| !loads.is_empty()) {
        copy_in_preamble(
            func,
            stsc.fields.const_dst.into(),
            stsc.fields.offset as u32,
            stsc.fields.count.into(),
        );
    }
}

fn copy_in_preamble(func: &mut nir::Function, to_word: u32, from_word: u32, words: u32) {
    preamble::prepend(func, |b| {
        let to = b.imm_u32(to_word);
        b.effect(
            Intrinsic::new(Op::CopyPushConstToUniformIr3, &[to])
                .with_base(from_word as i32)
                .with_range(words),
        );
    });
}

fn implied_by_layout(cx: &Lowering) -> PushConsts {
    let kind = if cx.target.gpu.has_stsc { PushKind::ByPreamble } else { PushKind::PerStage };
    let region = cx.resources.layout.region(RegionKind::PushConsts);
    region
        .map(|region| PushConsts { kind, base: 0, dwords: region.size_vec4.saturating_mul(4) })
        .unwrap_or_default()
}
