//! Turns short divergent branches into predication, where that needs no extra nops.

use isa::{Flags, Gpu, Mods, Opcode, Reg};

use super::layout::Draft;
use super::line::Line;
use crate::timing::Unit;

/// The most instructions in both arms of a branch that is worth predicating.
const LONGEST_PREDICATED: usize = 8;

pub fn predicate(drafts: &mut [Draft], gpu: &Gpu) {
    if !gpu.has_predication || gpu.needs_nops_after_prede || gpu.needs_nops_between_arms {
        return;
    }
    for head in 0..drafts.len().saturating_sub(3) {
        let [branch, first, second, ..] = &mut drafts[head..] else { continue };
        let join = head + 3;
        let on_p0x = branch.exit.is(Opcode::Br) && branch.exit.instr.srcs[0].reg() == Some(Reg::P0);
        let is_diamond = branch.succs[..] == [head + 2, head + 1]
            && first.succs[..] == [join]
            && second.succs[..] == [join];
        let lines = || first.body.iter().chain(&second.body);
        let is_plain = |line: &Line| {
            line.unit == Unit::Alu && !line.writes.iter().any(|access| access.reg.is_predicate())
        };
        let has_two_arms = !first.body.is_empty() && !second.body.is_empty();
        if !(on_p0x
            && is_diamond
            && branch.diverges
            && has_two_arms
            && lines().count() <= LONGEST_PREDICATED
            && lines().all(is_plain))
        {
            continue;
        }
        let skips_when_clear = std::mem::take(&mut branch.exit.instr.srcs[0].mods).contains(Mods::NEG);
        let (enter, switch) =
            if skips_when_clear { (Opcode::PredT, Opcode::PredF) } else { (Opcode::PredF, Opcode::PredT) };
        first.exit = branch.exit.clone();
        (branch.exit.instr.opcode, first.exit.instr.opcode) = (enter, switch);
        second.exit = Line::bare(Opcode::PredE, Flags::empty(), branch.exit.origin);
        first.succs.push(head + 2);
        for draft in [branch, first, second] {
            (draft.predicated, draft.diverges) = (true, false);
        }
    }
}
