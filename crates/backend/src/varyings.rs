//! Settles which varying components a fragment shader reads, and their locations.

use isa::{Gpu, Input, Opcode, Reg};

use crate::ir::{Function, Inst, Op, Place};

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
/// this moves them up.
pub fn place(func: &mut Function, gpu: &Gpu) -> Vec<Input> {
    if func.varyings.is_empty() {
        return Vec::new();
    }
    let mut read = 0_u128;
    func.insts().filter_map(locations).for_each(|(first, count)| read |= ((1 << count) - 1) << first);
    func.varyings.sort_unstable();
    let mut inputs = Vec::new();
    let (mut moved_to, mut next) = ([0; 32], 0);
    for &(first, slot) in &func.varyings {
        let base = first / 4;
        let mask = (read >> (4 * base)) as u8 & 0xf;
        let location = if gpu.has_fixed_varying_locations { 4 * base } else { next };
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
    for inst in func.insts_mut().filter(|_| !gpu.has_fixed_varying_locations) {
        let Some((old, _)) = locations(inst) else { continue };
        let new = moved_to[old as usize / 4] + old % 4;
        match inst.srcs.first_mut() {
            Some(src) => src.place = Place::Imm(new),
            None => inst.fields.offset = new as i32,
        }
    }
    inputs
}
