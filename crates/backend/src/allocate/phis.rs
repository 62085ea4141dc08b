//! Leaves SSA form: a phi shares its register with every source that it does not overlap, and the
//! other sources become parallel copies at the ends of the predecessors.
//!
//! This is aggressive coalescing by interference of live ranges, the hottest edges first, after Sreedhar and others.
//! Needs: SSA form with no critical edge into a phi. Ensures: no phis; a value may be written in several blocks.

use std::cmp::Reverse;

use super::parallel_copy;
use super::webs::Webs;
use crate::ir::{BlockId, Function, Inst, Liveness, Place, Src, Value, new_value};

/// A phi and one of its sources, which would like one register.
struct Affinity {
    weight: Weight,
    dst: Value,
    src: Value,
}

/// What a copy on an edge would cost, the weightiest field first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    loop_depth: u32,
    is_back_edge: bool,
    /// An edge that would otherwise be empty is worth keeping so: it saves a jump.
    is_empty: bool,
}

pub fn coalesce(func: &mut Function) {
    if func.blocks.values().all(|block| block.phis.is_empty()) {
        return;
    }
    let mut webs = Webs::new(Liveness::of(func).ranges);
    let mut affinities = Vec::new();
    for (id, block) in &func.blocks {
        for phi in &block.phis {
            for (src, &pred) in phi.srcs.iter().zip(&block.preds) {
                if let Some(src) = src.place.scalar() {
                    let weight = Weight {
                        loop_depth: func.blocks[pred].loop_depth,
                        is_back_edge: pred >= id,
                        is_empty: func.blocks[pred].insts.len() == 1,
                    };
                    affinities.push(Affinity { weight, dst: phi.dst, src });
                }
            }
        }
    }
    affinities.sort_by_key(|affinity| Reverse(affinity.weight));
    for Affinity { dst, src, .. } in affinities {
        let (dst, src) = (webs.leader(dst), webs.leader(src));
        if webs.can_join(&func.values, dst, src) {
            webs.join(dst, src);
        }
    }
    func.rename(|value| webs.leader(value));
    func.blocks.keys().for_each(|block| replace_by_copies(func, block));
}

fn replace_by_copies(func: &mut Function, block: BlockId) {
    let phis = std::mem::take(&mut func.blocks[block].phis);
    let Some(first) = phis.first() else { return };
    for (edge, pred) in func.blocks[block].preds.clone().into_iter().enumerate() {
        let copies: Vec<_> =
            phis.iter().filter_map(|phi| Some((phi.dst, phi.srcs[edge].place.scalar()?))).collect();
        let values = &mut func.values;
        let moves = parallel_copy::sequence(&copies, |like| new_value(values, values[like].class));
        for (dst, src) in moves {
            let origin = phis.iter().find(|phi| phi.dst == dst).unwrap_or(first).origin;
            let src = Src::value(src, func.values[src].class.half);
            func.blocks[pred].insert_last(Inst::copy(Place::Value(dst), src, origin));
        }
        // What comes from outside the registers cannot be overwritten by the moves, so it goes last.
        for phi in &phis {
            match phi.srcs[edge].place {
                Place::Value(_) => {}
                Place::Nowhere => func.blocks[pred].insert_last(Inst::undef(phi.dst, phi.origin)),
                _ => func.blocks[pred].insert_last(Inst::copy(
                    Place::Value(phi.dst),
                    phi.srcs[edge],
                    phi.origin,
                )),
            }
        }
    }
}
