//! Fills the wait before a branch with arithmetic from after it, while the form is still SSA and
//! nothing can be overwritten. The price is registers, so only `--effort best` tries it.

use cranelift_entity::SecondaryMap;
use isa::{Gpu, Opcode};

use crate::ir::{BlockId, Effect, File, Function, Inst, Place, Value};
use crate::timing::{self, Unit};

/// How far into a block to look.
const REACH: usize = 48;

struct Speculator<'a> {
    gpu: &'a Gpu,
    /// The block that defines each value, and the slot in which it could issue if nothing else had to.
    defined: SecondaryMap<Value, Option<(BlockId, u32)>>,
}

pub fn speculate(func: &mut Function, gpu: &Gpu) {
    let mut speculator = Speculator { gpu, defined: SecondaryMap::new() };
    for id in func.blocks.keys() {
        let block = &func.blocks[id];
        block.phis.iter().for_each(|phi| speculator.defined[phi.dst] = Some((id, 0)));
        let Some((exit, body)) = block.insts.split_last() else { continue };
        body.iter().for_each(|inst| speculator.note(func, id, inst));
        if block.in_preamble || !matches!(exit.opcode(), Some(Opcode::Br | Opcode::Braa | Opcode::Brao)) {
            continue;
        }
        let deadline = speculator.earliest(func, id, exit);
        let fillers = body.iter().filter(|inst| Unit::of(inst, &func.values, gpu) == Unit::Alu).count();
        let donors = donors(func, id);
        for _ in fillers..deadline as usize {
            let offers = donors
                .iter()
                .filter_map(|&donor| Some((speculator.best_of(func, id, donor, deadline)?, donor)));
            let Some(((_, index), donor)) = offers.max_by_key(|offer| offer.0.0) else { break };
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
        inst.writes().for_each(|value| self.defined[value] = Some((block, slot)));
    }

    fn earliest(&self, func: &Function, block: BlockId, inst: &Inst) -> u32 {
        let after = |(operand, value): (usize, Value)| {
            let (_, slot) = self.defined[value].filter(|defined| defined.0 == block)?;
            let class = func.values[value].class;
            Some(slot + 1 + timing::delay(self.gpu, class, class, inst.opcode()?, operand))
        };
        inst.reads().enumerate().filter_map(after).max().unwrap_or(0)
    }

    /// Of the donor's instructions that could issue in time, the one with the longest chain of readers.
    /// Returns that length, and its index.
    fn best_of(&self, func: &Function, head: BlockId, donor: BlockId, deadline: u32) -> Option<(u32, usize)> {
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
        let (mut chains, mut best) = (rustc_hash::FxHashMap::<Value, u32>::default(), None);
        for (index, inst) in func.blocks[donor].insts.iter().enumerate().take(REACH).rev() {
            let length = 1 + inst.writes().filter_map(|value| chains.get(&value).copied()).max().unwrap_or(0);
            inst.reads().for_each(|value| {
                _ = chains.entry(value).and_modify(|known| *known = length.max(*known)).or_insert(length)
            });
            if can_move(inst) && best.is_none_or(|(longest, _)| length >= longest) {
                best = Some((length, index));
            }
        }
        best
    }
}
