//! The flags that tell the hardware that something has been used for the last time.

use isa::{Flags, Gpu, Opcode, Reg};

use super::layout::{Draft, MachineBlock};
use super::line::Line;
use crate::ir::Origin;

/// `(ul)`: the last use of each value of `a0.x`, which never outlives its block.
pub fn mark_last_relative_accesses(drafts: &mut [Draft]) {
    for draft in drafts {
        let mut used_later = false;
        for line in draft.body.iter_mut().rev() {
            used_later &= !line.writes.iter().any(|access| access.reg == Reg::A0);
            if line.instr.is_relative() && !std::mem::replace(&mut used_later, true) {
                line.instr.flags |= Flags::UL;
            }
        }
    }
}

/// `(ei)`: releases the varyings, if every fiber reads all of them in the first block.
/// Returns whether the release is left for the end of the program, on a GPU that hangs without one.
pub fn mark_last_varying_read(drafts: &mut [Draft], gpu: &Gpu, has_prefetch: bool) -> bool {
    let reads_varying = |line: &Line| line.instr.opcode.reads_varying();
    let main = drafts.iter().rposition(|draft| draft.in_preamble).map_or(0, |last| last + 1);
    let Some((first, later)) = drafts[main..].split_first_mut() else { return false };
    if later.iter().flat_map(|draft| &draft.body).any(reads_varying) {
        return gpu.needs_varying_release;
    }
    match first.body.iter().rposition(reads_varying) {
        Some(last) if first.body[last].is(Opcode::Ldlv) => {
            first.body.insert(last + 1, Line::empty_varying_read(gpu, Flags::EI, first.body[last].origin));
        }
        Some(last) => first.body[last].instr.flags |= Flags::EI,
        None if has_prefetch => {
            first.body.insert(0, Line::empty_varying_read(gpu, Flags::EI, Origin::default()))
        }
        None => {}
    }
    false
}

/// `(jp)`, on the first instruction at or after the start of each block where fibers rejoin.
pub fn mark_joins(blocks: &mut [MachineBlock], joins: &[bool], gpu: &Gpu) {
    let mut owed = false;
    for (block, &is_join) in blocks.iter_mut().zip(joins) {
        owed |= is_join;
        let Some(first) = block.lines.first_mut().filter(|_| owed) else { continue };
        if first.is(Opcode::End) && gpu.needs_jp_before_end {
            let origin = first.origin;
            block.lines.insert(0, Line::bare(Opcode::Nop, Flags::JP, origin));
        } else {
            first.instr.flags |= Flags::JP;
        }
        owed = false;
    }
}
