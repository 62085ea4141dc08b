//! Does narrow arithmetic at a width that the GPU has.
//!
//! Values keep their size, since every GPU can hold and convert halves; only the operations widen.

use nir::{AluOp, BaseType, Builder, Operand, Value};

use crate::error::Result;
use crate::lower::Lowering;
use crate::options::DebugFlags;

pub fn widen(cx: &mut Lowering) -> Result<()> {
    let has_halves = cx.target.gpu.has_16bit_alu && !cx.target.debug.contains(DebugFlags::NO_FP16);
    let least = if has_halves { 16 } else { 32 };
    let func = cx.func();
    if !func.insts.values().any(|inst| (8..32).contains(&inst.def.bit_size)) {
        return Ok(());
    }
    func.rewrite(|b, value| widen_alu(b, value, least).into());
    Ok(())
}

/// Whether the low byte of the result depends only on the low bytes of the sources.
fn ignores_upper_byte(op: AluOp) -> bool {
    matches!(
        op,
        AluOp::Iadd
            | AluOp::Isub
            | AluOp::Imul
            | AluOp::Ineg
            | AluOp::Inot
            | AluOp::Iand
            | AluOp::Ior
            | AluOp::Ixor
            | AluOp::Bcsel
    )
}

fn widen_alu(b: &mut Builder, value: Value, least: u8) -> Option<Value> {
    let (alu, def) = (b[value].as_alu()?, b[value].def);
    let info = alu.op.info();
    let least = if alu.op == AluOp::BitfieldReverse { 32 } else { least };
    let narrow = info
        .inputs
        .iter()
        .zip(&alu.srcs)
        .filter(|(port, _)| port.ty.bits == 0)
        .map(|(_, src)| b.bit_size(src.value))
        .find(|bits| (8..least).contains(bits))?;
    if alu.op == AluOp::Mov
        || !alu.op.is_per_component()
        || alu.op.is_conversion()
        || least == 16 && ignores_upper_byte(alu.op)
    {
        return None;
    }
    let alu = alu.clone();
    let is_shift = matches!(alu.op, AluOp::Ishl | AluOp::Ishr | AluOp::Ushr)
        || matches!(alu.op, AluOp::ShlgIr3 | AluOp::ShrgIr3 | AluOp::ShlmIr3 | AluOp::ShrmIr3);
    let operands: Vec<Operand> = (info.inputs.iter().zip(&alu.srcs))
        .map(|(port, src)| match (src.operand(def.components), port.ty) {
            (operand, ty) if ty.bits == 0 => {
                b.convert(operand, ty.base, nir::AluType::new(ty.base, least)).into()
            }
            (count, _) if is_shift => b.iand_imm(count, i64::from(narrow) - 1).into(),
            (operand, _) => operand,
        })
        .collect();
    let signed_most = (1 << (narrow - 1)) - 1;
    let unsigned_most = (1 << narrow) - 1;
    let mut wide = b.alu(alu.op, &operands);
    match alu.op {
        AluOp::UaddSat => wide = b.alu_imm(AluOp::Umin, wide, unsigned_most),
        AluOp::IaddSat | AluOp::IsubSat => {
            wide = b.alu_imm(AluOp::Imin, wide, signed_most);
            wide = b.alu_imm(AluOp::Imax, wide, -signed_most - 1);
        }
        AluOp::BitfieldReverse => wide = b.ushr_imm(wide, (least - narrow).into()),
        _ => {}
    }
    Some(match info.output.ty {
        ty if ty.bits != 0 => wide,
        ty if ty.base == BaseType::Float => b.f2f(wide, narrow),
        _ => b.u2u(wide, narrow),
    })
}
