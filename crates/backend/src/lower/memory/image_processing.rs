//! Packs the sources of Qualcomm's image processing as the hardware takes them.

use launch::Texture;
use nir::{AluOp, Builder, Function, Rewrite, TexFlags, TexSrc, Value};

fn packed(b: &mut Builder, pair: Value) -> Value {
    let high = b.ishl_imm(pair.channel(1), 16);
    b.ior(pair.channel(0), high)
}

pub fn pack_sources(func: &mut Function) {
    let needs_work = |tex: &&nir::Tex| tex.op.is_image_processing() && !tex.flags.contains(TexFlags::PACKED);
    if !func.insts.values().any(|inst| inst.as_tex().filter(needs_work).is_some()) {
        return;
    }
    func.rewrite(|b, value| {
        let Some(mut tex) = b[value].as_tex().filter(needs_work).cloned() else { return Rewrite::Keep };
        tex.flags |= TexFlags::PACKED;
        for (role, source) in &mut tex.srcs {
            *source = match *role {
                TexSrc::Coord if tex.op.matches_blocks() => b.alu(AluOp::I2f32, &[(*source).into()]),
                TexSrc::RefCoord | TexSrc::BlockSize => packed(b, *source),
                TexSrc::BoxSize => packed_box(b, *source),
                _ => continue,
            };
        }
        Rewrite::Replace(b.tex(tex, b.components(value)))
    });
}

fn packed_box(b: &mut Builder, size: Value) -> Value {
    let scaled = b.fmul_imm(size, Texture::BOX_STEPS.into());
    let steps =
        [AluOp::FroundEven, AluOp::F2u32].into_iter().fold(scaled, |value, op| b.alu(op, &[value.into()]));
    let area = b.fmul(size.channel(0), size.channel(1));
    let inverse = [AluOp::Frcp, AluOp::F2f16, AluOp::U2u32]
        .into_iter()
        .fold(area, |value, op| b.alu(op, &[value.into()]));
    let sides = packed(b, steps);
    b.vec(&[sides, inverse])
}
