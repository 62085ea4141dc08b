//! Puts the inputs and the prefetches in the registers where the driver has them arrive.

use isa::{Fields, Prefetch, Reg};

use super::{Replaced, lacks};
use crate::error::Result;
use crate::ir::{Class, Function, Inst, Op, Origin, Place, ValueInfo, Values};

/// Needs SSA form without dead code, and the varyings at their final locations.
pub fn take_over_inputs(func: &mut Function, replaced: &Replaced) -> Result<()> {
    let uses = func.use_counts();
    let Some(entry) = func.blocks.values_mut().next() else { return Ok(()) };
    let launch_len = entry.insts.iter().take_while(|inst| inst.is_launch()).count();
    let mut launch: Vec<Inst> = entry.insts.drain(..launch_len).collect();
    launch.retain(|inst| inst.writes().any(|value| uses[value] > 0));

    let mut unclaimed = replaced.prefetches().to_vec();
    for inst in &mut launch {
        // Mesa gives the register of a component that nothing reads to something else.
        let is_dead = |dst: &&mut Place| dst.value().is_some_and(|value| uses[value] == 0);
        inst.dsts.iter_mut().filter(is_dead).for_each(|dst| *dst = Place::Nowhere);
        let read = inst.dsts.iter().rev().fold(0, |mask, &dst| mask << 1 | u8::from(dst != Place::Nowhere));
        let half = inst.writes().any(|value| func.values[value].class.half);
        if let Op::Input(slot) = inst.op {
            let input = replaced.input(slot, false).filter(|input| read & !input.mask == 0);
            pin(inst, input.ok_or_else(|| lacks(slot))?.reg, &mut func.values);
            continue;
        }
        let fields = inst.fields;
        let serves = |theirs: &Prefetch| {
            (i32::from(theirs.location), theirs.texture, theirs.half)
                == (fields.offset, fields.texture.into(), half)
                && theirs.sampler == u16::from(fields.sampler)
                && read & !theirs.wrmask == 0
        };
        let theirs = unclaimed.remove(unclaimed.iter().position(serves).ok_or_else(|| lacks("a prefetch"))?);
        pin(inst, theirs.reg, &mut func.values);
        complete(inst, &theirs, &mut func.values);
    }
    for theirs in unclaimed {
        let mut inst = Inst::new(Op::Prefetch, Fields::default(), Origin::default());
        complete(&mut inst, &theirs, &mut func.values);
        launch.push(inst);
    }
    entry.insts.splice(0..0, launch);
    Ok(())
}

fn pin(inst: &Inst, first: Reg, values: &mut Values) {
    for (dst, position) in inst.dsts.iter().zip(0..) {
        dst.value().into_iter().for_each(|value| values[value].reg = Some(first.offset(position)));
    }
}

/// A prefetch also writes the components that we have no use for, and their registers must be waited for.
fn complete(inst: &mut Inst, theirs: &Prefetch, values: &mut Values) {
    inst.dsts.resize((u8::BITS - theirs.wrmask.leading_zeros()) as usize, Place::Nowhere);
    for (dst, position) in inst.dsts.iter_mut().zip(0..) {
        if *dst == Place::Nowhere && theirs.wrmask >> position & 1 == 1 {
            let reg = Some(theirs.reg.offset(position));
            *dst = Place::Value(values.push(ValueInfo { class: Class::fiber(theirs.half), len: 1, reg }));
        }
    }
    inst.fields.wrmask = theirs.wrmask;
}
