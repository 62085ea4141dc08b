//! Aliases, with which a texture instruction or a render target takes a constant without a register.

use isa::{Category, Fields, Gpu, Opcode};
use launch::Slot;

use super::preamble_loads::{body, has_work};
use crate::ir::{Effect, Function, Inst, Place, Src};

/// So many moves are worth a preamble that would otherwise be empty.
const LEAST_FOR_OWN_PREAMBLE: usize = 3;

/// Whether a whole operand of an instruction can be left as immediates, for `legalize` to alias.
pub fn takes_alias(gpu: &Gpu, inst: &Inst, operand: &[Src]) -> bool {
    let samples = inst.category() == Some(Category::Texture)
        && matches!(
            inst.opcode(),
            Some(Opcode::Sam | Opcode::Samb | Opcode::Saml | Opcode::Isaml | Opcode::GetSize)
        );
    gpu.has_alias_tex && samples && operand.iter().all(|src| !src.half && src.as_imm().is_some())
}

/// Takes the constant components of the colour outputs out of the main program.
pub fn alias_render_targets(func: &mut Function, gpu: &Gpu) {
    let Some(preamble) = body(func).filter(|_| gpu.has_alias_rt) else { return };
    let least = if has_work(func) { 1 } else { LEAST_FOR_OWN_PREAMBLE };
    let Some(end) = func.blocks.values_mut().next_back().and_then(|block| block.insts.last_mut()) else {
        return;
    };
    let mut constants = Vec::new();
    for (operand, slot) in end.srcs.chunk_by_mut(|_, next| next.joined).zip(&func.outputs) {
        let Some(target) = (0..8).find(|&target| Slot::DATA0.offset(target) == Some(*slot)) else { continue };
        constants.extend(
            operand.iter_mut().zip(4 * target..).filter(|(src, _)| !src.half && src.as_imm().is_some()),
        );
    }
    if constants.len() < least {
        return;
    }
    let origin = end.origin;
    let alias = |(src, component): (&mut Src, u32)| {
        let fields = Fields { offset: component as i32, count: 1, ..Fields::default() };
        let alias = Inst::machine(Opcode::AliasRt, fields, origin).reading(*src).with_effect(Effect::BARRIER);
        src.place = Place::Nowhere;
        alias
    };
    let aliases: Vec<Inst> = constants.into_iter().map(alias).collect();
    let last = func.blocks.values_mut().skip(preamble.as_u32() as usize).find_map(|block| {
        let end = block.insts.iter().position(|inst| inst.is(Opcode::Shpe))?;
        Some((block, end))
    });
    if let Some((block, end)) = last {
        block.insts.splice(end..end, aliases);
    }
}
