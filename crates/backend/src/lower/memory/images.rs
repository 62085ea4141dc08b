//! Image operations that the hardware lacks.

use nir::{
    AluType, BaseType, Builder, Def, Family, ImageNaming, ImageOp, Intrinsic, Rewrite, Role, SamplerDim,
    Value,
};

use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics};

const WORDS: AluType = AluType::new(BaseType::Uint, 32);

pub fn lower(cx: &mut Lowering) -> Result<()> {
    rewrite_intrinsics(
        cx.func(),
        |op| op.is(Family::IMAGE),
        |b, value, intrinsic| {
            let def = b[value].def;
            let Some(access) = intrinsic.op().image_access() else { return Rewrite::Keep };
            match access.op {
                ImageOp::Size if intrinsic.image_dim() == SamplerDim::Cube && def.components == 3 => {
                    Rewrite::Replace(count_cubes(b, intrinsic, def))
                }
                ImageOp::Load if def.bit_size == 64 => Rewrite::Replace(load(b, intrinsic, def)),
                ImageOp::SparseLoad => Rewrite::Replace(split_residency(b, intrinsic, access.naming, def)),
                ImageOp::Store => store_as_words(b, intrinsic),
                _ => Rewrite::Keep,
            }
        },
    );
    Ok(())
}

/// An array of cubes is bound as an array of faces.
fn count_cubes(b: &mut Builder, query: Intrinsic, def: Def) -> Value {
    let size = b.intrinsic(query.with_image_dim(SamplerDim::D2).with_image_array(true), def);
    let cubes = b.alu_imm(nir::AluOp::Udiv, size.channel(2), 6);
    b.vec(&[size.channel(0), size.channel(1), cubes.into()])
}

/// The formats of 64 bits have one channel, which is read as two words.
fn load(b: &mut Builder, load: Intrinsic, def: Def) -> Value {
    if def.bit_size < 64 {
        return b.intrinsic(load, def);
    }
    let words = b.intrinsic(load.with_dest_type(WORDS), Def::new(2, 32));
    b.vec_with(def.components, |b, channel| match channel {
        0 => b.pack_bits(words),
        _ => b.imm((channel == 3).into(), 64),
    })
}

fn store_as_words(b: &mut Builder, mut store: Intrinsic) -> Rewrite {
    let Some(at) = store.op().position(Role::Value).filter(|&at| b.bit_size(store.srcs[at]) == 64) else {
        return Rewrite::Keep;
    };
    store.srcs[at] = b.unpack_bits(store.srcs[at].channel(0), 32);
    b.effect(store.with_src_type(WORDS));
    Rewrite::Remove
}

/// One instruction gives the texel, and another the residency code. A sparse load of one component is just the code.
fn split_residency(b: &mut Builder, sparse: Intrinsic, naming: ImageNaming, def: Def) -> Value {
    let last = def.components - 1;
    let plain = sparse.converted(ImageOp::Load.intrinsic(naming), &sparse.srcs);
    let texel = (last > 0).then(|| load(b, plain, Def::new(last, def.bit_size)));
    let code = b.intrinsic(sparse.with_dest_type(WORDS), Def::WORD);
    let code = b.u2u(code, def.bit_size);
    b.vec_with(def.components, |_, index| {
        texel.filter(|_| index < last).map_or(code.into(), |texel| texel.channel(index))
    })
}
