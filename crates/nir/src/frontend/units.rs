//! Quantities whose unit or range is each driver's own.

use std::f64::consts::{PI, TAU};

use super::{Prepared, Target};
use crate::*;

/// Reads the default uniform block as UBO 0.
pub fn lower_uniform_loads(shader: &mut Shader, prepared: &mut Prepared) {
    shader.entry_mut().rewrite(|b, value| {
        let Some(load) = b.intrinsic_of(value, IntrinsicOp::LoadUniform).cloned() else {
            return Rewrite::Keep;
        };
        prepared.assume(b.origin, "`load_uniform` is assumed to count words of UBO 0, as on ir3".into());
        let offset = b.u2u(load.srcs[0], 32);
        let word = b.iadd_imm(offset, load.base().into());
        let srcs = [b.imm_u32(0), b.ishl_imm(word, 2)];
        let new = Intrinsic::new(IntrinsicOp::LoadUbo, &srcs)
            .with_align_mul(4)
            .with_range_base((load.base() as u32).wrapping_mul(4));
        Rewrite::Replace(b.intrinsic(new.with_range(load.range().saturating_mul(4)), b[value].def))
    });
}

/// The hardware's sine and cosine are only accurate between -π and π.
pub fn reduce_angles(func: &mut Function) {
    func.rewrite(|b, value| {
        let Some(alu) = b[value].as_alu().filter(|alu| matches!(alu.op, AluOp::Fsin | AluOp::Fcos)) else {
            return Rewrite::Keep;
        };
        let (op, angle, bits) = (alu.op, alu.srcs[0].operand(b.components(value)), b.bit_size(value));
        let [per_turn, half, turn, start] =
            [1.0 / TAU, 0.5, TAU, -PI].map(|constant| b.imm_float(constant, bits));
        b.flags |= AluFlags::EXACT;
        let turns = b.ffma(angle, per_turn, half);
        let fraction = b.ffract(turns);
        let reduced = b.ffma(fraction, turn, start);
        Rewrite::Replace(b.alu(op, &[reduced.into()]))
    });
}

/// Makes each `get_ssbo_size` state its unit in its `offset_shift`. `usual_shift` is the one that the GPU has.
///
/// A dump from ir3 counts in the unit of the GPU that it was made on, which the shift after it gives away.
pub fn state_ssbo_size_units(shader: &mut Shader, usual_shift: u32, assumptions: &mut Vec<Diagnostic>) {
    if shader.info.form == InputForm::Source {
        return;
    }
    for func in shader.functions.values_mut().filter(|func| func.has_intrinsic(IntrinsicOp::GetSsboSize)) {
        let uses = func.use_counts();
        let shown = func.values().find_map(|value| {
            let [size, shift] = func.operands_of(value, AluOp::Ishl)?;
            func.intrinsic_of(size.value, IntrinsicOp::GetSsboSize)
                .and(func.constant_u32(shift))
                .filter(|&shift| shift <= 2 && uses[size.value] == 1)
        });
        for value in Vec::from_iter(func.values()) {
            let size =
                func.intrinsic_of(value, IntrinsicOp::GetSsboSize).filter(|size| size.offset_shift() == 0);
            let Some(buffer) = size.map(|size| size.srcs[0]) else { continue };
            let is_bindless = func.resource_name(buffer).is_some_and(|name| name.set.is_some());
            let shift = shown.unwrap_or(if is_bindless { usual_shift } else { 0 });
            if shift > 0 {
                let message =
                    format!("`get_ssbo_size` is assumed to count units of {} bytes, as on ir3", 1 << shift);
                diagnostic::note(assumptions, func[value].origin, message);
            }
            func[value].as_intrinsic_mut().into_iter().for_each(|size| size.set_offset_shift(shift));
        }
    }
}

/// Makes `get_ssbo_size` count in the target's unit.
pub fn convert_ssbo_sizes(func: &mut Function, target: &Target) {
    if !func.has_intrinsic(IntrinsicOp::GetSsboSize) {
        return;
    }
    func.rewrite(|b, value| {
        let Some(old) = b.intrinsic_of(value, IntrinsicOp::GetSsboSize).cloned() else {
            return Rewrite::Keep;
        };
        let (given, wanted) = (old.offset_shift(), target.ssbo_size_shift);
        let size = b.intrinsic(old.with_offset_shift(wanted), b[value].def);
        let size = b.ishl_imm(size, wanted.saturating_sub(given));
        Rewrite::Replace(b.ushr_imm(size, given.saturating_sub(wanted)))
    });
}
