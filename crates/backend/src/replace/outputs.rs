//! Brings the outputs to the registers that the driver takes them from.

use isa::{Gpu, Reg};

use super::Replaced;
use crate::error::{Error, Result};
use crate::ir::{Class, Function, Inst, Place, Src, Value, ValueInfo};
use crate::timing::cell;

/// Drops the outputs that the driver does not take, and tells the allocator where the others should be.
pub fn aim_outputs(func: &mut Function, replaced: &Replaced) -> Result<()> {
    let Some(end) = func.blocks.values_mut().next_back().and_then(|block| block.insts.last_mut()) else {
        return Ok(());
    };
    let (srcs, slots) = (std::mem::take(&mut end.srcs), std::mem::take(&mut func.outputs));
    for (operand, slot) in srcs.chunk_by(|_, next| next.joined).zip(slots) {
        let theirs =
            replaced.interface.outputs.iter().find(|output| output.slot == slot && output.reg != Reg::NONE);
        let Some(theirs) = theirs else { continue };
        if theirs.half != operand[0].half {
            return Err(Error::new(format!("Mesa's code has {slot} in registers of the other width")));
        }
        end.srcs.extend_from_slice(operand);
        func.outputs.push(slot);
        func.output_registers.push(theirs.reg);
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Move {
    from: Value,
    to: Value,
}

/// Moves the outputs that the allocator had to put elsewhere. This is a parallel copy in which halves may overlap
/// full registers: a move goes once nothing waits to read its destination, and a cycle is broken through a free one.
pub fn move_outputs(func: &mut Function, gpu: &Gpu) -> Result<bool> {
    let Some(block) = func.blocks.keys().next_back().filter(|_| !func.output_registers.is_empty()) else {
        return Ok(false);
    };
    let Some(mut end) = func.blocks[block].insts.pop() else { return Ok(false) };
    let mut moves = Vec::new();
    for (operand, &first) in end.srcs.chunk_by_mut(|_, next| next.joined).zip(&func.output_registers) {
        for (src, position) in operand.iter_mut().zip(0..) {
            let reg = Some(first.offset(position));
            if let Some(from) = src.place.scalar().filter(|&from| func.values[from].reg != reg) {
                let to = func.values.push(ValueInfo { class: Class::fiber(src.half), len: 1, reg });
                src.place = Place::Value(to);
                moves.push(Move { from, to });
            }
        }
    }
    let has_moved = !moves.is_empty();
    let overlap = |func: &Function, a: Value, b: Value| {
        let [a, b] = [a, b].map(|value| cell::of_place(gpu, func, Place::Value(value)));
        a.zip(b).is_some_and(|((_, a), (_, b))| a.start < b.end && b.start < a.end)
    };
    while !moves.is_empty() {
        let is_awaited = |to: Value| moves.iter().any(|other| overlap(func, other.from, to));
        let Move { from, to } = match moves.iter().position(|candidate| !is_awaited(candidate.to)) {
            Some(ready) => moves.remove(ready),
            None => {
                let in_the_way =
                    moves.iter().position(|other| overlap(func, other.from, moves[0].to)).unwrap_or(0);
                let from = moves[in_the_way].from;
                let taken: Vec<Value> = end.reads().chain(moves.iter().map(|other| other.from)).collect();
                let to = func.values.push(func.values[from]);
                let is_free = |&reg: &u16| {
                    func.values[to].reg = Some(Reg(reg));
                    !taken.iter().any(|&other| overlap(func, other, to))
                };
                (0..Reg::FIBER_COUNT).find(is_free).ok_or_else(|| Error::unsupported("so many outputs"))?;
                moves[in_the_way].from = to;
                Move { from, to }
            }
        };
        let src = Src::value(from, func.values[from].class.half);
        func.blocks[block].insts.push(Inst::copy(Place::Value(to), src, end.origin));
    }
    func.blocks[block].insts.push(end);
    Ok(has_moved)
}
