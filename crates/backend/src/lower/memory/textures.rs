//! Texture operations that the hardware lacks.

use nir::{Builder, Rewrite, Tex, TexOp, TexSrc, Value};

use crate::error::Result;
use crate::lower::Lowering;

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
    let has_quads = cx.shader.info.has_quads();
    let lacks_level = |tex: &Tex| !has_quads && matches!(tex.op, TexOp::Tex | TexOp::Txb);
    let needs_work = |tex: &Tex| {
        lacks_level(tex)
            || tex.op == TexOp::TexPrefetch
            || tex.src(TexSrc::Projector).is_some()
            || tex.gather_offsets.is_some()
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
        Rewrite::Replace(match tex.gather_offsets.take() {
            Some(offsets) => gather_apart(b, &tex, offsets),
            None => b.tex(tex, b.components(value)),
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

/// Each offset picks its own footprint, of which the first texel counts.
fn gather_apart(b: &mut Builder, tex: &Tex, offsets: [[i8; 2]; 4]) -> Value {
    b.vec_with(4, |b, index| {
        let mut single = tex.clone();
        single.set_src(
            TexSrc::Offset,
            b.imm_vector(&offsets[usize::from(index)].map(|offset| offset as u64), 32),
        );
        b.tex(single, 4).channel(3)
    })
}
