//! Aliases, with which a texture instruction or a render target takes a constant without a register.

use isa::{Category, Fields, Gpu, Opcode, Type};
use launch::Slot;

use super::preamble_loads::{body, has_work};
use crate::error::{Error, Result};
use crate::ir::{Effect, Function, Inst, Place, Src};
use crate::replace::Replaced;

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
    let least = if has_work(func) { 1 } else { LEAST_FOR_OWN_PREAMBLE };
    let is_immediate = |src: &Src| !src.half && src.as_imm().is_some();
    if gpu.has_alias_rt && colour_components(func).filter(|(src, _)| is_immediate(src)).count() >= least {
        move_to_preamble(func, |src, _| is_immediate(src));
    }
}

/// The driver takes just those components from aliases that Mesa's code has aliases for.
pub fn alias_render_targets_as(func: &mut Function, replaced: &Replaced) -> Result<()> {
    let is_aliased =
        |component| replaced.instrs(Opcode::AliasRt).any(|alias| alias.fields.offset == component);
    let is_constant = |src: &Src| {
        src.mods.is_empty() && matches!(src.place, Place::Imm(_) | Place::Const(_) | Place::Nowhere)
    };
    if colour_components(func).any(|(src, component)| is_aliased(component) && !is_constant(src)) {
        return Err(Error::new(
            "the driver takes a colour from a const, and our code computes it for each fragment",
        ));
    }
    move_to_preamble(func, |src, component| is_aliased(component) && src.place != Place::Nowhere);
    Ok(())
}

/// The sources of `end` that are colours, each with four times its target plus its component.
fn colour_components(func: &mut Function) -> impl Iterator<Item = (&mut Src, i32)> {
    let end = func.blocks.values_mut().next_back().and_then(|block| block.insts.last_mut());
    let operands = end.into_iter().flat_map(|end| end.srcs.chunk_by_mut(|_, next| next.joined));
    let with_target = operands.zip(&func.outputs).filter_map(|(operand, slot)| {
        Some((operand, (0..8).find(|&target| Slot::DATA0.offset(target) == Some(*slot))? as i32))
    });
    with_target.flat_map(|(operand, target)| operand.iter_mut().zip(4 * target..))
}

fn move_to_preamble(func: &mut Function, is_chosen: impl Fn(&Src, i32) -> bool) {
    let Some(preamble) = body(func) else { return };
    let origin = func.insts().last().map(|end| end.origin).unwrap_or_default();
    let alias = |(src, component): (&mut Src, i32)| {
        let ty = if src.half { Type::U16 } else { Type::U32 };
        let fields = Fields { ty, offset: component, count: 1, ..Fields::default() };
        let alias = Inst::machine(Opcode::AliasRt, fields, origin).reading(*src).with_effect(Effect::BARRIER);
        src.place = Place::Nowhere;
        alias
    };
    let aliases: Vec<Inst> =
        colour_components(func).filter(|(src, component)| is_chosen(src, *component)).map(alias).collect();
    let last = func.blocks.values_mut().skip(preamble.as_u32() as usize).find_map(|block| {
        let end = block.insts.iter().position(|inst| inst.is(Opcode::Shpe))?;
        Some((block, end))
    });
    if let Some((block, end)) = last {
        block.insts.splice(end..end, aliases);
    }
}
