//! Fills the slots in which a branch waits for its predicate with work from its arms.
//!
//! This is delay-slot filling from the successors, as for a RISC branch: an ALU instruction may run on the other path
//! too if that path needs none of its registers.
//!
//! Needs: allocated registers. Ensures: no register that is live on either path changes, and none is added.

use std::ops::Range;

use isa::{Gpu, Opcode};

use crate::ir::{BlockId, Effect, File, Function, Inst, Liveness, Place};
use crate::timing::{Unit, cell};

/// An arm of this many instructions or fewer is worth emptying, which saves a jump.
const SHORT_ARM: usize = 4;
/// How far into an arm to look.
const REACH: usize = 24;

/// Returns whether anything moved.
pub fn hoist(func: &mut Function, gpu: &Gpu) -> bool {
    let is_branch = |inst: &Inst| matches!(inst.opcode(), Some(Opcode::Br | Opcode::Braa | Opcode::Brao));
    let heads: Vec<BlockId> = func
        .blocks
        .iter()
        .filter(|(_, block)| block.insts.last().is_some_and(is_branch))
        .map(|(id, _)| id)
        .collect();
    if heads.is_empty() {
        return false;
    }
    let mut changed = false;
    let live_in = Liveness::at_block_edges(func).live_in_sets();
    // Inner branches first, so that an arm's first block is final when it is looked at.
    for head in heads.into_iter().rev() {
        let [second, first] = func.blocks[head].succs[..] else { continue };
        let cells_of = |func: &Function, block| {
            live_in[block]
                .iter()
                .filter_map(|&value| cells(func, gpu, Place::Value(value)))
                .collect::<Vec<_>>()
        };
        let mut needed = [cells_of(func, second), cells_of(func, first)];
        for (own, arm, other) in [(0, second, first), (1, first, second)] {
            let body = func.blocks[arm].insts.len() - 1;
            let mut chosen = movable(func, gpu, arm, &needed[1 - own]);
            let other_has_work = func.blocks[other].insts.len() > 1;
            let empties_arm = chosen.len() == body
                && body <= SHORT_ARM
                && other_has_work
                && func.blocks[arm].succs.len() == 1;
            if !empties_arm {
                chosen.truncate(idle_slots(func, gpu, head));
            }
            let moved: Vec<Inst> =
                chosen.iter().rev().map(|&index| func.blocks[arm].insts.remove(index)).collect();
            changed |= !moved.is_empty();
            for inst in moved.into_iter().rev() {
                needed[own].extend(inst.dsts.iter().filter_map(|&dst| cells(func, gpu, dst)));
                func.blocks[head].insert_last(inst);
            }
        }
    }
    changed
}

fn cells(func: &Function, gpu: &Gpu, place: Place) -> Option<Range<u16>> {
    cell::of_place(gpu, func, place).map(|(_, cells)| cells)
}

/// The nops that stand before the branch, as things are.
fn idle_slots(func: &Function, gpu: &Gpu, head: BlockId) -> usize {
    let Some((branch, body)) = func.blocks[head].insts.split_last() else { return 0 };
    let mut fillers = body.iter().rev().filter(|inst| Unit::of(inst, &func.values, gpu) == Unit::Alu);
    let distance =
        fillers.position(|inst| inst.writes().any(|written| branch.reads().any(|read| read == written)));
    distance.map_or(0, |distance| (gpu.non_alu_delay as usize).saturating_sub(distance))
}

/// The instructions of an arm that depend on nothing in it, and spare the `needed` cells.
fn movable(func: &Function, gpu: &Gpu, arm: BlockId, needed: &[Range<u16>]) -> Vec<usize> {
    let clash = |a: &[Range<u16>], b: &[Range<u16>]| {
        a.iter().any(|a| b.iter().any(|b| a.start < b.end && b.start < a.end))
    };
    let mut chosen = Vec::new();
    // What the instructions so far write, and what those of them that stay read.
    let mut written = Vec::new();
    let mut read = Vec::new();
    for (index, inst) in func.blocks[arm].insts.iter().enumerate().take(REACH) {
        let writes: Vec<_> = inst.dsts.iter().filter_map(|&dst| cells(func, gpu, dst)).collect();
        let reads: Vec<_> = inst.srcs.iter().filter_map(|src| cells(func, gpu, src.place)).collect();
        let is_plain = inst.effect == Effect::NONE
            && inst.result().is_some()
            && inst.reads().chain(inst.writes()).all(|value| func.values[value].class.file == File::Fiber);
        let is_free = !clash(&writes, needed)
            && !clash(&writes, &read)
            && !clash(&writes, &written)
            && !clash(&reads, &written);
        if is_plain
            && is_free
            && Unit::of(inst, &func.values, gpu) == Unit::Alu
            && !func.blocks[arm].in_preamble
        {
            chosen.push(index);
        } else {
            read.extend(reads);
        }
        written.extend(writes);
    }
    chosen
}
