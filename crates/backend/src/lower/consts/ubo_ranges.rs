//! Keeps the parts of UBOs that the shader reads in the const file, where reading is free.
//!
//! Each load of a known UBO with a known reach asks for an interval. The intervals are taken greedily, smallest first,
//! and merged with their neighbours while they fit. It needs word-sized loads with byte offsets.

use launch::{RegionKind, ResourceName, UboRange};
use nir::{Def, Function, Intrinsic, IntrinsicOp as Op, Rewrite, Value};

use super::preamble;
use crate::error::Result;
use crate::lower::memory::bindings::constant_name;
use crate::lower::memory::offsets;
use crate::lower::{Lowering, intrinsics, rewrite_intrinsics};
use crate::options::DebugFlags;

const MOST_RANGES: usize = 32;
/// Left for the immediates, in vec4s.
const RESERVE: u32 = 8;
/// A copy by the preamble costs more than this many unused bytes between two ranges do.
const BRIDGED_GAP: u32 = 256;
/// Loaded operands wait in registers, which count towards the footprint.
const MOST_LOADS_IN_PREAMBLE: usize = 4;
/// The most vec4s that one `ldc.k` moves.
const LONGEST_COPY: u32 = 256;

/// The bytes that a load may read, widened to whole upload units.
fn reach(func: &Function, value: Value, load: &Intrinsic, unit_bytes: u32) -> Option<UboRange> {
    let ubo = constant_name(func, *load.srcs.first().filter(|_| load.op() == Op::LoadUbo)?)?;
    let (start, size) = match func.constant_u32(load.srcs[1]) {
        Some(offset) => (offset, 4 * u32::from(func.components(value))),
        None => (load.range_base(), Some(load.range()).filter(|&size| size > 0)?),
    };
    Some(UboRange {
        ubo,
        offset_vec4: 0,
        start: start - start % unit_bytes,
        end: start.checked_add(size)?.checked_next_multiple_of(unit_bytes)?,
    })
}

fn covers(range: &UboRange, read: &UboRange) -> bool {
    range.ubo == read.ubo && range.start <= read.start && read.end <= range.end
}

pub fn promote(cx: &mut Lowering) -> Result<()> {
    let (gpu, resources) = (cx.target.gpu, &cx.resources);
    if cx.target.debug.contains(DebugFlags::NO_UBO_OPT) || cx.facts.is_final {
        return Ok(());
    }
    let constant_data = resources.consts_ubo.map(ResourceName::slot);
    let is_copied = |ubo| {
        if Some(ubo) == constant_data { gpu.loads_consts_by_preamble } else { resources.preamble_loads_ubos }
    };
    let func = cx.shader.entry();
    if cx.target.replaced.is_some() {
        const VEC4_BYTES: u32 = 16;
        let reads: Vec<_> =
            intrinsics(func).filter_map(|(value, load)| reach(func, value, load, VEC4_BYTES)).collect();
        let mut ranges = resources.layout.ubo_ranges.clone();
        ranges.retain(|range| reads.iter().any(|read| covers(range, read)));
        let copied: Vec<UboRange> = ranges.iter().copied().filter(|range| is_copied(range.ubo)).collect();
        read_from_consts(cx.func(), &ranges, VEC4_BYTES);
        copied.iter().for_each(|range| copy_in_preamble(cx.func(), range));
        return Ok(());
    }
    let unit_bytes = 16 * gpu.const_upload_unit;
    let in_preamble = preamble::body(func).map_or(0, |body| {
        func[body].insts.iter().filter(|&&value| func.intrinsic_of(value, Op::LoadUbo).is_some()).count()
    });
    let loads = intrinsics(func).filter(|(_, load)| load.op() == Op::LoadUbo).enumerate();
    // The preamble can as well load its own operands as copy them first.
    let is_wanted = |index: usize, range: &UboRange| {
        index >= in_preamble || !is_copied(range.ubo) || in_preamble > MOST_LOADS_IN_PREAMBLE
    };
    let mut wanted: Vec<UboRange> = loads
        .filter_map(|(index, (value, load))| {
            reach(func, value, load, unit_bytes).filter(|range| is_wanted(index, range))
        })
        .collect();
    // Small ranges first: one large array must not crowd out the plain uniforms.
    wanted.sort_by_key(|range| (range.size_vec4(), range.ubo, range.start));
    wanted.dedup();
    let room = resources.free_vec4s(cx.target).saturating_sub(RESERVE);
    let mut ranges: Vec<UboRange> = Vec::new();
    for range in wanted {
        if ranges.last().is_some_and(|last| covers(last, &range)) {
            continue;
        }
        let gaps = if is_copied(range.ubo) { &[BRIDGED_GAP, 0][..] } else { &[0] };
        let fits = |ranges: &Vec<UboRange>| {
            ranges.len() <= MOST_RANGES
                && ranges.iter().map(|range| u64::from(range.size_vec4())).sum::<u64>() <= room.into()
        };
        ranges = gaps.iter().map(|&gap| with_range(&ranges, range, gap)).find(fits).unwrap_or(ranges);
    }
    if ranges.is_empty() {
        return Ok(());
    }
    ranges.sort_by_key(|range| (range.ubo, range.start));
    let copied: Vec<bool> = ranges.iter().map(|range| is_copied(range.ubo)).collect();
    let size = ranges.iter().map(|range| range.size_vec4()).sum();
    let mut next = cx.resources.region(RegionKind::UboRanges, size, cx.target).offset_vec4;
    for range in &mut ranges {
        range.offset_vec4 = next;
        next += range.size_vec4();
    }
    read_from_consts(cx.func(), &ranges, unit_bytes);
    for (range, is_copied) in ranges.iter().zip(copied) {
        if is_copied {
            copy_in_preamble(cx.func(), range);
        }
    }
    cx.resources.layout.ubo_ranges = ranges;
    Ok(())
}

/// The ranges with one more, which swallows those within `gap` bytes of it.
fn with_range(ranges: &[UboRange], mut new: UboRange, gap: u32) -> Vec<UboRange> {
    let (near, mut others): (Vec<UboRange>, _) = ranges.iter().partition(|range| {
        range.ubo == new.ubo
            && range.start <= new.end.saturating_add(gap)
            && new.start <= range.end.saturating_add(gap)
    });
    for range in near {
        new.start = new.start.min(range.start);
        new.end = new.end.max(range.end);
    }
    others.push(new);
    others
}

fn read_from_consts(func: &mut Function, ranges: &[UboRange], unit_bytes: u32) {
    let mut is_indexed = false;
    rewrite_intrinsics(
        func,
        |op| op == Op::LoadUbo,
        |b, value, load| {
            let holder = |read: UboRange| ranges.iter().find(|range| covers(range, &read));
            let Some(range) = reach(b, value, &load, unit_bytes).and_then(holder) else {
                return Rewrite::Keep;
            };
            let (variable, constant) = offsets::split_constant(b, load.srcs[1]);
            let (variable, constant) =
                if constant % 4 == 0 { (variable, constant) } else { (load.srcs[1], 0) };
            is_indexed |= b.constant(variable).is_none();
            let index = offsets::scale_down(b, variable, 2);
            let base = 4 * range.offset_vec4 as i32 + constant.wrapping_sub(range.start as i32) / 4;
            Rewrite::Replace(
                b.intrinsic(Intrinsic::new(Op::LoadConstIr3, &[index]).with_base(base), b[value].def),
            )
        },
    );
    // Loads can share `a0.x` only if they share their index.
    if is_indexed {
        nir::passes::eliminate_common_subexpressions(func);
    }
}

fn copy_in_preamble(func: &mut Function, range: &UboRange) {
    preamble::prepend(func, |b| {
        let mut ubo = b.imm_u32(range.ubo.index);
        if let Some(set) = range.ubo.set {
            ubo = b.intrinsic(Intrinsic::new(Op::BindlessResourceIr3, &[ubo]).with_desc_set(set), Def::WORD);
        }
        for first in (0..range.size_vec4()).step_by(LONGEST_COPY as usize) {
            let from = b.imm_u32(range.start / 16 + first);
            let copy = Intrinsic::new(Op::CopyUboToUniformIr3, &[ubo, from])
                .with_base(4 * (range.offset_vec4 + first) as i32);
            b.effect(copy.with_range(LONGEST_COPY.min(range.size_vec4() - first)));
        }
    });
}
