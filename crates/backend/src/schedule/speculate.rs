//! Fills the wait before a branch with arithmetic from after it, while the form is still SSA and
//! nothing can be overwritten. The price is registers, and work for nothing where the arm is skipped.
//!
//! Needs and ensures: SSA form. Only instructions without effects move, and only up to a block that dominates them.

use cranelift_entity::SecondaryMap;
use isa::{Gpu, Opcode};

use crate::ir::{BlockId, Effect, File, Function, Inst, Place, Value};
use crate::timing::{self, Unit};

/// The most that moves above one branch.
const MOST_MOVED: usize = 12;
/// How far into a block to look.
const REACH: usize = 48;

struct Speculator<'a> {
    gpu: &'a Gpu,
    defined: SecondaryMap<Value, Option<Definition>>,
}

#[derive(Clone, Copy)]
struct Definition {
    block: BlockId,
    /// The slot in which it could issue if nothing else had to.
    slot: u32,
}

/// An instruction that could move up.
#[derive(Clone, Copy)]
struct Offer {
    donor: BlockId,
    index: usize,
    /// The length of the longest chain of its readers.
    chain: u32,
}

pub fn speculate(func: &mut Function, gpu: &Gpu) {
    let mut speculator = Speculator { gpu, defined: SecondaryMap::new() };
    for id in func.blocks.keys() {
        let block = &func.blocks[id];
        block
            .phis
            .iter()
            .for_each(|phi| speculator.defined[phi.dst] = Some(Definition { block: id, slot: 0 }));
        let Some((exit, body)) = block.insts.split_last() else { continue };
        body.iter().for_each(|inst| speculator.note(func, id, inst));
        if block.in_preamble || !matches!(exit.opcode(), Some(Opcode::Br | Opcode::Braa | Opcode::Brao)) {
            continue;
        }
        let deadline = speculator.earliest(func, id, exit);
        let fillers = body.iter().filter(|inst| Unit::of(inst, &func.values, gpu) == Unit::Alu).count();
        let donors = donors(func, id);
        for _ in (fillers..deadline as usize).take(MOST_MOVED) {
            let offers = donors.iter().filter_map(|&donor| speculator.best_of(func, id, donor, deadline));
            let Some(Offer { donor, index, .. }) = offers.max_by_key(|offer| offer.chain) else { break };
            let inst = func.blocks[donor].insts.remove(index);
            speculator.note(func, id, &inst);
            func.blocks[id].insert_last(inst);
        }
    }
}

/// The arms of a branch, or the join in place of an empty one.
fn donors(func: &Function, head: BlockId) -> Vec<BlockId> {
    let donor = |&arm: &BlockId| {
        let block = &func.blocks[arm];
        let donor = if block.insts.len() == 1 && block.succs.len() == 1 { block.succs[0] } else { arm };
        (donor > head && func.blocks[donor].loop_depth == func.blocks[head].loop_depth).then_some(donor)
    };
    func.blocks[head].succs.iter().filter_map(donor).collect()
}

impl Speculator<'_> {
    fn note(&mut self, func: &Function, block: BlockId, inst: &Inst) {
        let slot = self.earliest(func, block, inst);
        inst.writes().for_each(|value| self.defined[value] = Some(Definition { block, slot }));
    }

    fn earliest(&self, func: &Function, block: BlockId, inst: &Inst) -> u32 {
        let after = |(operand, value): (usize, Value)| {
            let slot = self.defined[value].filter(|defined| defined.block == block)?.slot;
            let class = func.values[value].class;
            Some(slot + 1 + timing::delay(self.gpu, class, class, inst.opcode()?, operand))
        };
        inst.reads().enumerate().filter_map(after).max().unwrap_or(0)
    }

    /// Of the donor's instructions that could issue in time, the one with the longest chain of readers.
    fn best_of(&self, func: &Function, head: BlockId, donor: BlockId, deadline: u32) -> Option<Offer> {
        let is_in_fiber =
            |value: Value| func.values[value].class.file == File::Fiber && func.values[value].len == 1;
        let can_move = |inst: &Inst| {
            inst.effect == Effect::NONE
                && inst.opcode().is_some_and(Opcode::is_alu)
                && inst.result().is_some_and(|value| {
                    is_in_fiber(value) || func.values[value].class.file == File::Predicate
                })
                && !inst.srcs.iter().any(|src| matches!(src.place, Place::Element { .. }))
                && inst.reads().all(|value| is_in_fiber(value) && self.defined[value].is_some())
                && self.earliest(func, head, inst) < deadline
        };
        let mut chains = rustc_hash::FxHashMap::<Value, u32>::default();
        let mut best: Option<Offer> = None;
        for (index, inst) in func.blocks[donor].insts.iter().enumerate().take(REACH).rev() {
            let chain = 1 + inst.writes().filter_map(|value| chains.get(&value).copied()).max().unwrap_or(0);
            for value in inst.reads() {
                let known = chains.entry(value).or_default();
                *known = chain.max(*known);
            }
            if can_move(inst) && best.is_none_or(|best| chain >= best.chain) {
                best = Some(Offer { donor, index, chain });
            }
        }
        best
    }
}
