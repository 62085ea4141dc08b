//! Settles which varying components a fragment shader reads, and their locations.

use isa::{Input, Opcode, Reg};

use crate::error::Result;
use crate::ir::{Function, Inst, Op, Place};
use crate::replace;
use crate::target::Target;

/// The first location that an instruction reads, and how many.
fn locations(inst: &Inst) -> Option<(u32, u32)> {
    match (inst.op, inst.srcs.first().map(|src| src.place)) {
        (Op::Prefetch, _) => Some((inst.fields.offset as u32, 2)),
        (Op::Machine(Opcode::Ldlv), _) => Some((inst.fields.offset as u32, 1)),
        (Op::Machine(Opcode::BaryF | Opcode::FlatB), Some(Place::Imm(location))) => Some((location, 1)),
        _ => None,
    }
}

/// Selection put each varying at four times its driver location. Where the GPU wants them packed,
/// or the driver has its own places for them, this moves them.
pub fn place(func: &mut Function, target: &Target) -> Result<Vec<Input>> {
    let gpu = target.gpu;
    if func.varyings.is_empty() {
        return Ok(Vec::new());
    }
    let mut read = 0_u128;
    func.insts().filter_map(locations).for_each(|(first, count)| read |= ((1 << count) - 1) << first);
    func.varyings.sort_unstable();
    let mut inputs = Vec::new();
    let (mut moved_to, mut next) = ([0; 32], 0);
    for &(first, slot) in &func.varyings {
        let base = first / 4;
        let mask = (read >> (4 * base)) as u8 & 0xf;
        let location = match target.replaced.filter(|_| mask != 0) {
            Some(replaced) => {
                let theirs = replaced.input(slot, true).filter(|input| mask & !input.mask == 0);
                theirs.ok_or_else(|| replace::lacks(slot))?.location.into()
            }
            None if gpu.has_fixed_varying_locations => 4 * base,
            None => next,
        };
        next += u8::BITS - mask.leading_zeros();
        moved_to[base as usize] = location;
        inputs.extend((mask != 0).then_some(Input {
            slot,
            reg: Reg::NONE,
            mask,
            location: location as u16,
            varying: true,
        }));
    }
    func.varyings = inputs.iter().map(|input| (input.location.into(), input.slot)).collect();
    for inst in func.insts_mut().filter(|_| !gpu.has_fixed_varying_locations || target.replaced.is_some()) {
        let Some((old, _)) = locations(inst) else { continue };
        let new = moved_to[old as usize / 4] + old % 4;
        if inst.is(Opcode::FlatB) {
            inst.srcs[1].place = Place::Imm(new);
        }
        match inst.srcs.first_mut() {
            Some(src) => src.place = Place::Imm(new),
            None => inst.fields.offset = new as i32,
        }
    }
    Ok(inputs)
}
