//! Texture operations that the hardware lacks.

use nir::{
    AluOp, AluType, BaseType, Builder, Function, IntrinsicOp as Op, Rewrite, Scalar, Tex, TexFlags, TexOp,
    TexSrc, Value,
};

use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics};

const WORD: AluType = AluType::new(BaseType::Uint, 32);

/// Visits each texture instruction with a copy of it.
pub fn rewrite_textures(
    func: &mut nir::Function,
    mut visit: impl FnMut(&mut Builder, Value, Tex) -> Rewrite,
) {
    func.rewrite(|b, value| b[value].as_tex().cloned().map_or(Rewrite::Keep, |tex| visit(b, value, tex)));
}

pub fn lower(cx: &mut Lowering) -> Result<()> {
    if cx.target.gpu.rounds_array_layers {
        note_rounded_layers(cx);
    }
    read_residency_codes(cx.func());
    super::image_processing::pack_sources(cx.func());
    let has_quads = cx.shader.info.has_quads();
    let lacks_level = |tex: &Tex| !has_quads && matches!(tex.op, TexOp::Tex | TexOp::Txb);
    let needs_work = |tex: &Tex| {
        lacks_level(tex)
            || tex.op == TexOp::TexPrefetch
            || tex.src(TexSrc::Projector).is_some()
            || tex.gather_offsets.is_some()
            || tex.src(TexSrc::MinLod).is_some()
            || tex.flags.contains(TexFlags::SPARSE)
    };
    if !cx.func().insts.values().any(|inst| inst.as_tex().is_some_and(needs_work)) {
        return Ok(());
    }
    rewrite_textures(cx.func(), |b, value, mut tex| {
        if !needs_work(&tex) {
            return Rewrite::Keep;
        }
        // Prefetches are chosen again later, for this GPU.
        if tex.op == TexOp::TexPrefetch {
            tex.op = TexOp::Tex;
        }
        if lacks_level(&tex) {
            let bit_size = tex.src(TexSrc::Coord).map_or(32, |coord| b.bit_size(coord));
            let level = tex.remove_src(TexSrc::Bias).unwrap_or_else(|| b.imm_float(0.0, bit_size));
            tex.op = TexOp::Txl;
            tex.set_src(TexSrc::Lod, level);
        }
        project(b, &mut tex);
        apply_least_level(b, &mut tex);
        let components = b.components(value);
        Rewrite::Replace(if tex.flags.contains(TexFlags::SPARSE) {
            split_residency(b, tex, components)
        } else {
            texels(b, tex, components)
        })
    });
    Ok(())
}

/// NIR for later GPUs has had 0.5 added to each layer, and nothing in the text tells whether it has.
fn note_rounded_layers(cx: &mut Lowering) {
    let func = cx.shader.entry();
    let has_float_layer = |tex: &Tex| tex.op.needs_sampler() && tex.shape.is_some_and(|shape| shape.array);
    let first = func
        .values()
        .find(|&value| func[value].as_tex().is_some_and(has_float_layer))
        .map(|value| func[value].origin);
    if let Some(origin) = first {
        cx.note(origin, "this GPU rounds an array layer, and the NIR is taken to expect that; if it was dumped on a4xx or later, subtract the 0.5 that was added");
    }
}

fn project(b: &mut Builder, tex: &mut Tex) {
    let Some(divisor) = tex.remove_src(TexSrc::Projector) else { return };
    let scale = b.frcp(divisor);
    let dims = tex.shape.unwrap_or_default().dim.coordinates();
    for (_, src) in tex.srcs.iter_mut().filter(|src| matches!(src.0, TexSrc::Coord | TexSrc::Comparator)) {
        let whole = *src;
        *src = b.vec_with(b.components(whole), |b, index| {
            if usize::from(index) < dims {
                b.fmul(whole.channel(index), scale).into()
            } else {
                whole.channel(index)
            }
        });
    }
}

/// Only a level that the hardware works out needs `.clp`. That gives zeros if it is beyond the last level, so it is
/// clamped first.
fn apply_least_level(b: &mut Builder, tex: &mut Tex) {
    let Some(least) = tex.remove_src(TexSrc::MinLod) else { return };
    match (tex.op, tex.src(TexSrc::Lod)) {
        (TexOp::Txl, Some(level)) => {
            let least = b.f2f(least, b.bit_size(level));
            tex.set_src(TexSrc::Lod, b.fmax(level, least));
        }
        (TexOp::Tex | TexOp::Txb | TexOp::Txd | TexOp::Lod, _) => {
            let clamped = if is_clamped_to_levels(b, least) { least } else { clamp_to_levels(b, tex, least) };
            tex.set_src(TexSrc::MinLod, clamped);
        }
        _ => {}
    }
}

fn clamp_to_levels(b: &mut Builder, tex: &Tex, level: Value) -> Value {
    let mut query = Tex { op: TexOp::QueryLevels, dest_type: WORD, gather_offsets: None, ..tex.clone() };
    query.srcs.retain(|(role, _)| matches!(role, TexSrc::TextureHandle | TexSrc::TextureOffset));
    query.flags &= TexFlags::TEXTURE_NON_UNIFORM;
    let count = b.tex(query, 1);
    let last = b.iadd_imm(count, -1);
    let last = b.convert(last, BaseType::Int, AluType::new(BaseType::Float, b.bit_size(level)));
    b.fmin(level, last)
}

/// NIR from the driver has had that done.
fn is_clamped_to_levels(func: &Function, level: Value) -> bool {
    let is_last_level = |bound: Scalar| {
        let sum =
            func.operands_of::<1>(bound, AluOp::I2f32).and_then(|[last]| func.operands_of(last, AluOp::Iadd));
        sum.is_some_and(|[count, step]| {
            func.constant_int(step) == Some(-1)
                && func[count.value].as_tex().is_some_and(|tex| tex.op == TexOp::QueryLevels)
        })
    };
    func.operands_of::<2>(level, AluOp::Fmin).is_some_and(|bounds| bounds.into_iter().any(is_last_level))
}

fn texels(b: &mut Builder, tex: Tex, components: u8) -> Value {
    if tex.gather_offsets.is_none() {
        return b.tex(tex, components);
    }
    let footprints = footprints(b, tex);
    b.vec_with(components, |b, index| b.tex(footprints[usize::from(index % 4)].clone(), 4).channel(3))
}

/// A gather with four offsets takes the first texel of four footprints. Anything else has one.
fn footprints(b: &mut Builder, mut tex: Tex) -> Vec<Tex> {
    let Some(offsets) = tex.gather_offsets.take() else { return vec![tex] };
    let at_offset = |offset: [i8; 2]| {
        let mut single = tex.clone();
        single.set_src(TexSrc::Offset, b.imm_vector(&offset.map(|along| along as u64), 32));
        single
    };
    offsets.map(at_offset).into()
}

/// One instruction gives the texels, and another the residency code. A sparse one of one component is just the code.
fn split_residency(b: &mut Builder, sparse: Tex, components: u8) -> Value {
    let (last, bits) = (components - 1, sparse.dest_type.bits);
    let plain = Tex { flags: sparse.flags - TexFlags::SPARSE, ..sparse.clone() };
    let texels = (last > 0).then(|| texels(b, plain, last));
    let resident = b.imm_u32(0);
    let code = footprints(b, sparse).into_iter().fold(resident, |others, tex| {
        let code = b.tex(Tex { dest_type: WORD, ..tex }, 1);
        b.ior(others, code)
    });
    let code = b.u2u(code, bits);
    b.vec_with(components, |_, index| {
        texels.filter(|_| index < last).map_or(code.into(), |texels| texels.channel(index))
    })
}

/// A code is 0 if the texels are resident.
fn read_residency_codes(func: &mut Function) {
    let reads_code = |op| matches!(op, Op::IsSparseTexelsResident | Op::SparseResidencyCodeAnd);
    rewrite_intrinsics(func, reads_code, |b, _, read| {
        Rewrite::Replace(match read.srcs[..] {
            [first, second] => b.ior(first, second),
            _ => b.ieq_imm(read.srcs[0], 0),
        })
    });
}
