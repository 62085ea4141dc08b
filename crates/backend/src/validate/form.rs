//! The rules that can be checked one block or one instruction at a time.

use isa::check::Name;
use isa::{Category, Opcode, Reg};

use super::{Fault, Kind, Operand, operands, reachable};
use crate::ir::{BlockId, Class, File, Function, Inst, Phase, Place};

pub fn check(func: &Function) -> Result<(), Fault> {
    let reached = reachable(func);
    for (id, block) in func.blocks.iter().filter(|&(id, _)| reached[id]) {
        check_block(func, id).map_err(|rule| Kind::Malformed(rule).in_block(id))?;
        for inst in &block.insts {
            check_instruction(func, inst).map_err(|kind| kind.at(func, id, inst))?;
        }
    }
    Ok(())
}

fn require<E>(holds: bool, otherwise: E) -> Result<(), E> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// How many successors the block has that an instruction ends, if it ends one.
fn successor_count(inst: &Inst) -> Option<usize> {
    match inst.opcode()? {
        Opcode::End | Opcode::ChMask => Some(0),
        Opcode::Jump => Some(1),
        opcode => opcode.has_target().then_some(2),
    }
}

fn check_block(func: &Function, id: BlockId) -> Result<(), &'static str> {
    let block = &func.blocks[id];
    let (exit, body) = block.insts.split_last().ok_or("it is empty")?;
    require(
        successor_count(exit) == Some(block.succs.len()),
        "its last instruction does not fit its successors",
    )?;
    require(body.iter().all(|inst| successor_count(inst).is_none()), "it has a branch before its end")?;
    let launched = if id.as_u32() == 0 { block.launch_count() } else { 0 };
    require(!block.insts[launched..].iter().any(Inst::is_launch), "an input does not lead the program")?;

    let mut succs = block.succs.iter().map(|&succ| &func.blocks[succ]);
    require(succs.clone().all(|succ| succ.preds.contains(&id)), "a successor does not know of it")?;
    require(
        block.succs.len() < 2 || succs.all(|succ| succ.phis.is_empty()),
        "it branches straight to a phi",
    )?;
    let leads_here = |&pred: &BlockId| func.blocks[pred].succs.contains(&id);
    require(block.preds.iter().all(leads_here), "a predecessor does not lead to it")?;

    require(func.phase < Phase::Coalesced || block.phis.is_empty(), "it still has a phi")?;
    let is_complete = block.phis.iter().all(|phi| phi.srcs.len() == block.preds.len());
    require(is_complete, "a phi does not have one source for each predecessor")
}

fn check_instruction(func: &Function, inst: &Inst) -> Result<(), Kind> {
    for (operand, place) in operands(inst) {
        check_place(func, inst, operand, place).map_err(|rule| Kind::BadOperand { operand, rule })?;
        if let Some(info) = place.value().map(|value| func.values[value]) {
            let assigned_from =
                if info.class.is_special() { Phase::SpecialsAssigned } else { Phase::Allocated };
            require(func.phase < assigned_from || info.reg.is_some(), Kind::Unassigned { operand })?;
        }
    }
    if func.phase >= Phase::Fitted {
        check_encodable(inst)?;
    }
    if func.phase >= Phase::LinedUp && inst.is_tied() {
        check_tie(inst)?;
    }
    if func.phase >= Phase::Allocated {
        check_registers(func, inst)?;
    }
    Ok(())
}

fn check_place(func: &Function, inst: &Inst, operand: Operand, place: Place) -> Result<(), &'static str> {
    let has_a0 = inst.address.is_some_and(|address| func.values[address].class == Class::A0);
    require(!place.is_relative() || has_a0, "is relative, and the instruction has no a0.x")?;
    let Some(info) = place.value().map(|value| func.values[value]) else {
        let is_result = matches!(operand, Operand::Result(_));
        return require(!is_result || place == Place::Nowhere, "is no register");
    };
    if let Place::Element { offset, relative: false, .. } = place {
        require(u16::try_from(offset).is_ok_and(|offset| offset < info.len), "is outside its array")?;
    }
    match operand {
        Operand::Source(index) if !info.class.is_special() => {
            require(inst.srcs[index].half == info.class.half, "is read at the other width")
        }
        Operand::Address => require(matches!(info.class.file, File::A0 | File::A1), "is no address register"),
        _ => Ok(()),
    }
}

/// The limits on consts and immediates that hold for a whole category. The encoder finds the rest.
fn check_encodable(inst: &Inst) -> Result<(), Kind> {
    for (index, src) in inst.srcs.iter().enumerate() {
        let is_immediate = matches!(src.place, Place::Imm(_));
        let fits = match inst.category() {
            Some(Category::Alu2) => index == 0 || !(src.place.is_const() && inst.srcs[0].place.is_const()),
            Some(Category::Alu3) => index != 1 || !(src.place.is_const() || is_immediate),
            Some(Category::Sfu | Category::Flow) => !(src.place.is_const() || is_immediate),
            Some(Category::Texture | Category::Memory) => !src.place.is_const(),
            Some(Category::Move | Category::Sync) | None => true,
        };
        require(fits, Kind::BadOperand { operand: Operand::Source(index), rule: "must be a register" })?;
    }
    Ok(())
}

fn check_tie(inst: &Inst) -> Result<(), Kind> {
    let tied = inst.srcs.iter().enumerate().rev().zip(inst.dsts.iter().rev());
    for ((index, src), &dst) in tied {
        let rule = "must be the value that the result overwrites";
        require(
            src.place == Place::Nowhere || src.place == dst,
            Kind::BadOperand { operand: Operand::Source(index), rule },
        )?;
    }
    Ok(())
}

/// The first register of an allocated place.
pub fn register(func: &Function, place: Place) -> Option<Name> {
    let info = func.values[place.value()?];
    let first = Name { reg: info.reg?, half: info.class.half };
    Some(match place {
        Place::Element { offset, relative: false, .. } => first.offset(offset as u16),
        _ => first,
    })
}

fn check_registers(func: &Function, inst: &Inst) -> Result<(), Kind> {
    // Where the vector that is being walked starts, once one of its scalars has told.
    let mut vector_start = None;
    let mut position = 0;
    for (operand, place) in operands(inst) {
        let continues_vector = match operand {
            Operand::Source(index) => inst.srcs[index].joined,
            Operand::Result(index) => index > 0,
            Operand::Address => false,
        };
        if continues_vector {
            position += 1;
        } else {
            vector_start = None;
            position = 0;
        }
        let (Some(value), Some(register)) = (place.value(), register(func, place)) else { continue };
        let start = register.reg.0.checked_sub(position);
        let is_in_line = start.is_some() && *vector_start.get_or_insert(start) == start;
        require(is_in_line, Kind::Scattered { operand, register })?;

        let info = func.values[value];
        let is_in_file = |reg: Reg| match info.class.file {
            File::Fiber => reg.is_per_fiber(),
            File::Shared => reg.is_shared(),
            File::Predicate => reg.is_predicate(),
            File::A0 => reg == Reg::A0,
            File::A1 => reg == Reg::A1,
        };
        let fits = info.reg.is_some_and(|first| is_in_file(first) && is_in_file(first.offset(info.len - 1)));
        require(fits, Kind::BadOperand { operand, rule: "is outside its register file" })?;
    }
    Ok(())
}
