//! Says the same in fewer words, with `(rptN)` and `(nopN)`. Timing does not change.

use isa::{Category, Flags, Gpu, Instr, Mods, Opcode, Operand, Value};

use super::line::Line;
use crate::timing::Unit;

const MOST_REPEATS: u8 = 3;
const MOST_NOP_REPEATS: u8 = 5;
const MOST_FOLDED_NOPS: u8 = 3;

/// `merged` hears of each line that disappears, and of the one that takes its place.
pub fn merge_repeats(lines: &mut Vec<Line>, gpu: &Gpu, mut merged: impl FnMut(&Line, &Line)) {
    lines.dedup_by(|next, line| {
        let repeats =
            line.instr.opcode == next.instr.opcode && can_repeat(line, gpu) && try_repeat(line, next);
        if repeats {
            merged(next, line);
        }
        repeats
    });
}

fn can_repeat(line: &Line, gpu: &Gpu) -> bool {
    let opcode = line.instr.opcode;
    let has_form = match opcode {
        Opcode::Mov => true,
        Opcode::BaryF => gpu.has_repeated_bary,
        Opcode::FlatB | Opcode::Dp2Acc | Opcode::Dp4Acc | Opcode::Rcp => false,
        _ => matches!(opcode.category(), Category::Alu2 | Category::Alu3 | Category::Sfu),
    };
    let is_plain = line.writes.iter().all(|access| access.reg.is_per_fiber()) && !line.instr.is_relative();
    has_form && is_plain && line.unit != Unit::Scalar && line.instr.repeat < MOST_REPEATS
}

fn try_repeat(line: &mut Line, next: &Line) -> bool {
    let (instr, count) = (&line.instr, u16::from(line.instr.repeat) + 1);
    let is_alike = advanced(instr.dsts[0], count, false) == Some(next.instr.dsts[0])
        && instr.fields == next.instr.fields
        && next.instr.flags - Flags::EI == instr.flags & Flags::SAT;
    let clashes =
        |a: &Line, b: &Line| a.reads.iter().any(|read| b.writes.iter().any(|write| write.overlaps(read)));
    if !is_alike || clashes(next, line) || line.unit != Unit::Alu && clashes(line, next) {
        return false;
    }
    let mut srcs = smallvec::SmallVec::<[Operand; 4]>::from_slice(&instr.srcs);
    for (index, (src, &following)) in srcs.iter_mut().zip(&next.instr.srcs).enumerate() {
        let first = Operand { mods: src.mods - Mods::REPEAT, ..*src };
        let is_bary = instr.opcode == Opcode::BaryF;
        let advances = (!is_bary || index == 0) && advanced(first, count, is_bary) == Some(following);
        if advances && (count == 1 || src.has(Mods::REPEAT)) {
            src.mods |= Mods::REPEAT;
        } else if src.has(Mods::REPEAT) || first != following {
            return false;
        }
    }
    line.instr.srcs = srcs;
    line.instr.repeat += 1;
    line.dying &= next.dying;
    line.instr.flags |= next.instr.flags;
    // Only a queued instruction's sources matter to later repetitions.
    if line.unit != Unit::Alu {
        line.reads.extend(next.reads.iter().cloned());
    }
    line.writes.extend(next.writes.iter().cloned());
    true
}

fn advanced(operand: Operand, count: u16, is_location: bool) -> Option<Operand> {
    let value = match operand.value {
        Value::Reg(reg) if reg.offset(count).is_per_fiber() => Value::Reg(reg.offset(count)),
        Value::Const(word) => Value::Const(word + count),
        Value::Imm(location) if is_location => Value::Imm(location + u32::from(count)),
        _ => return None,
    };
    Some(Operand { value, ..operand })
}

/// Moves idle slots into the instruction before them.
pub fn fold_nops(lines: &mut Vec<Line>, gpu: &Gpu) {
    lines.dedup_by(|nop, line| {
        if !nop.is(Opcode::Nop) {
            return false;
        }
        let count = nop.instr.repeat + 1;
        if line.is(Opcode::Nop)
            && line.instr.repeat + count <= MOST_NOP_REPEATS
            && line.instr.flags.is_empty()
            && nop.instr.flags.is_empty()
        {
            line.instr.repeat += count;
        } else if nop.instr.flags.is_empty()
            && takes_nops(&line.instr, gpu)
            && line.instr.nop + count <= MOST_FOLDED_NOPS
        {
            line.instr.nop += count;
        } else {
            return false;
        }
        line.waits.append(&mut nop.waits);
        true
    });
}

fn takes_nops(instr: &Instr, gpu: &Gpu) -> bool {
    let has_bits = matches!(instr.opcode.category(), Category::Alu2 | Category::Alu3);
    let shows_them = !matches!(instr.opcode, Opcode::BaryF | Opcode::FlatB | Opcode::Dp2Acc | Opcode::Dp4Acc);
    gpu.has_nop_flag && has_bits && shows_them && instr.repeat == 0
}
