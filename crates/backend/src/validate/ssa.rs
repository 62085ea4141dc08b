//! Strict SSA form: each value has one definition, which dominates its uses.
//!
//! An array is defined by the `undefined` that starts its life, and writing an element is a use.
//! Predicates and addresses that have their registers are no longer SSA values.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::{Fault, Kind, Operand, Site, operands, reachable};
use crate::ir::{BlockId, Function, Place, Value};

/// Phis are at position 0 of their block, and the instructions follow from 1.
#[derive(Clone, Copy)]
struct Position {
    block: BlockId,
    index: usize,
}

pub fn check(func: &Function) -> Result<(), Fault> {
    let reached = reachable(func);
    let blocks = || func.blocks.iter().filter(|&(id, _)| reached[id]);
    let is_ssa = |&value: &Value| !func.values[value].class.is_special() || func.values[value].reg.is_none();
    let at_phi =
        |kind, block, phi| Fault { site: Site { block, text: Some(func.phi_text(block, phi)) }, kind };

    let mut definitions: SecondaryMap<Value, Option<Position>> = SecondaryMap::new();
    for (id, block) in blocks() {
        for phi in &block.phis {
            if definitions[phi.dst].replace(Position { block: id, index: 0 }).is_some() {
                return Err(at_phi(Kind::Redefined { operand: Operand::Result(0) }, id, phi));
            }
        }
        for (inst, index) in block.insts.iter().zip(1..) {
            for (result, dst) in inst.dsts.iter().enumerate() {
                let Some(value) = dst.scalar().filter(is_ssa) else { continue };
                if definitions[value].replace(Position { block: id, index }).is_some() {
                    return Err(Kind::Redefined { operand: Operand::Result(result) }.at(func, id, inst));
                }
            }
        }
    }

    let subtrees = dominator_subtrees(func, &reached);
    let is_available = |place: Place, at: Position| {
        let dominates = |definition: Position| match definition.block == at.block {
            true => definition.index < at.index,
            false => subtrees[definition.block].contains(&subtrees[at.block].start),
        };
        place.value().filter(is_ssa).is_none_or(|value| definitions[value].is_some_and(dominates))
    };
    for (id, block) in blocks() {
        for phi in &block.phis {
            for (edge, (src, &pred)) in phi.srcs.iter().zip(&block.preds).enumerate() {
                if reached[pred] && !is_available(src.place, Position { block: pred, index: usize::MAX }) {
                    return Err(at_phi(Kind::Undefined { operand: Operand::Source(edge) }, id, phi));
                }
            }
        }
        for (inst, index) in block.insts.iter().zip(1..) {
            for (operand, place) in operands(inst) {
                let is_definition = matches!((operand, place), (Operand::Result(_), Place::Value(_)));
                if !is_definition && !is_available(place, Position { block: id, index }) {
                    return Err(Kind::Undefined { operand }.at(func, id, inst));
                }
            }
        }
    }
    Ok(())
}

/// Numbers the dominator tree in preorder, and gives each block the numbers of those that it dominates.
///
/// The immediate dominators are found as Cooper, Harvey and Kennedy do ("A Simple, Fast Dominance
/// Algorithm"). The graph is reducible and its forward edges rise in address, so one sweep settles them.
fn dominator_subtrees(
    func: &Function,
    reached: &SecondaryMap<BlockId, bool>,
) -> SecondaryMap<BlockId, Range<u32>> {
    let mut parents: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    for (id, block) in &func.blocks {
        let common_dominator = |mut a: BlockId, mut b: BlockId| {
            while let Some(parent) = parents[a.max(b)].filter(|_| a != b) {
                *(if a > b { &mut a } else { &mut b }) = parent;
            }
            a.min(b)
        };
        let earlier = block.preds.iter().copied().filter(|&pred| pred < id && reached[pred]);
        parents[id] = earlier.reduce(common_dominator);
    }
    let mut sizes: SecondaryMap<BlockId, u32> = SecondaryMap::with_default(1);
    for id in func.blocks.keys().rev() {
        if let Some(parent) = parents[id] {
            sizes[parent] += sizes[id];
        }
    }
    let mut subtrees = SecondaryMap::with_default(0..0);
    let mut next_child: SecondaryMap<BlockId, u32> = SecondaryMap::new();
    for id in func.blocks.keys() {
        let start = parents[id].map_or(0, |parent| {
            next_child[parent] += sizes[id];
            next_child[parent] - sizes[id]
        });
        subtrees[id] = start..start + sizes[id];
        next_child[id] = start + 1;
    }
    subtrees
}
