//! Removes what nothing reads, down to single components of a result.
//!
//! One backward sweep over use counts, so it leaves a dead cycle of phis, which NIR has none of. Needs and ensures: SSA
//! form.

use cranelift_entity::SecondaryMap;
use isa::{Category, Opcode};
use launch::Slot;

use crate::ir::{Function, Inst, Op, Place, Value};

pub fn remove_dead_code(func: &mut Function) {
    let mut uses = func.use_counts();
    for block in func.blocks.values_mut().rev() {
        let mut dead = vec![false; block.insts.len()];
        let has_prefetch =
            block.insts.iter().take_while(|inst| inst.is_launch()).any(|inst| inst.op == Op::Prefetch);
        for (inst, dead) in block.insts.iter_mut().zip(&mut dead).rev() {
            // The hardware interpolates a prefetch's coordinates with these, and wants the mask with the shading rate.
            let is_implied = inst.op == Op::Input(Slot::SV_BARYCENTRIC_PERSP_PIXEL) && has_prefetch
                || inst.op == Op::Input(Slot::SV_SAMPLE_MASK_IN);
            *dead = !inst.has_side_effect() && !is_implied && inst.writes().all(|value| uses[value] == 0);
            if *dead {
                inst.reads().for_each(|value| uses[value] -= 1);
            } else if inst.dsts.len() > 1 {
                trim(inst, &uses);
            }
        }
        let mut dead = dead.into_iter();
        block.insts.retain(|_| dead.next() == Some(false));
        for phi in std::mem::take(&mut block.phis) {
            if uses[phi.dst] > 0 {
                block.phis.push(phi);
            } else {
                phi.srcs.iter().filter_map(|src| src.place.value()).for_each(|value| uses[value] -= 1);
            }
        }
    }
}

fn trim(inst: &mut Inst, uses: &SecondaryMap<Value, u32>) {
    let is_used = |dst: &Place| dst.value().is_some_and(|value| uses[value] > 0);
    let needed = inst.dsts.iter().rposition(is_used).map_or(0, |last| last + 1);
    if inst.op == Op::Prefetch || inst.category() == Some(Category::Texture) {
        inst.dsts.truncate(needed);
        inst.dsts.iter_mut().filter(|dst| !is_used(dst)).for_each(|dst| *dst = Place::Nowhere);
        inst.fields.wrmask =
            inst.dsts.iter().rev().fold(0, |mask, &dst| mask << 1 | u8::from(dst != Place::Nowhere));
    } else if matches!(inst.op, Op::Input(Slot::Attribute(_))) {
        inst.dsts.truncate(needed);
    } else if matches!(
        inst.opcode(),
        Some(Opcode::Ldc | Opcode::Ldl | Opcode::Ldlw | Opcode::Ldp | Opcode::Ldg | Opcode::LdgA)
    ) && needed > 0
    {
        inst.dsts.truncate(needed);
        inst.fields.count = needed as u16;
    }
}
