//! Common subexpression elimination.

use std::hash::{Hash, Hasher};

use cranelift_entity::SecondaryMap;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

use crate::*;

/// Over how many blocks arithmetic is hoisted.
const REACH: usize = 16;

/// Replaces an instruction by an equal one that dominates it.
///
/// Hash-based value numbering in one sweep. Program order visits a dominator's whole subtree before it leaves
/// it, so it is enough to remember the latest of each set of equal instructions. Phis merge only within a block.
pub fn eliminate_common_subexpressions(func: &mut Function) -> bool {
    merge_equals(func) > Merged::Nothing
}

/// Also merges equal arithmetic of which neither dominates the other, by moving it up to a block that dominates both.
///
/// This is code hoisting as in Click's global code motion, for what is written twice only. Equal instructions have the
/// same sources, which therefore dominate that block too. The result is computed on paths that do not need it and lives
/// longer, so it moves up over a few blocks only, and never above `first`.
pub fn hoist_common_subexpressions(func: &mut Function, first: BlockId) -> bool {
    func.body.len() > 1 && merge(func, Some(first)) > Merged::Nothing
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Merged {
    Nothing,
    /// Which gives other passes nothing new to work on.
    Constants,
    Operations,
}

struct Available {
    value: Value,
    block: BlockId,
    hash: u64,
}

pub(super) fn merge_equals(func: &mut Function) -> Merged {
    merge(func, None)
}

/// Whether computing it needlessly is safe and cheap. A boolean would take a predicate, of which there are few.
fn may_hoist(func: &Function, inst: &Inst) -> bool {
    use AluOp::*;
    let is_slow = |alu: &Alu| matches!(alu.op, Frcp | Frsq | Fsqrt | Fexp2 | Flog2 | Fsin | Fcos);
    inst.def.exists()
        && inst.def.bit_size > 1
        && inst.as_deref().is_none()
        && !inst.as_alu().is_some_and(is_slow)
        && inst.as_intrinsic().is_none_or(|load| load.op() == IntrinsicOp::LoadConstIr3)
        && super::flatten::cost(func, inst).is_some()
}

fn merge(func: &mut Function, hoists_to: Option<BlockId>) -> Merged {
    let mut moves: Vec<(Value, BlockId)> = Vec::new();
    let cfg = (func.body.len() > 1).then(|| Cfg::new(func));
    let count: usize = func.block_order().into_iter().map(|block| func[block].insts.len()).sum();
    let mut merged = Merged::Nothing;
    // The keys are the instructions, which live in the function.
    let mut latest: HashTable<Available> = HashTable::with_capacity(count);
    func.rewrite_in_blocks(|b, block, value| {
        let Some(hash) = hash(&b[value]) else { return Rewrite::Keep };
        let this = Available { value, block, hash };
        let is_equal = |earlier: &Available| equal(&b[earlier.value], &b[value]);
        let earlier = match latest.entry(hash, is_equal, |earlier| earlier.hash) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(this);
                return Rewrite::Keep;
            }
        };
        let dominates = || cfg.as_ref().is_some_and(|cfg| cfg.dominates(earlier.block, block));
        if earlier.block != block && (b[value].is_phi() || !dominates()) {
            let home =
                cfg.as_ref().zip(hoists_to).filter(|_| may_hoist(b, &b[value])).and_then(|(cfg, first)| {
                    let home = cfg.common_dominator(earlier.block, block);
                    let is_free = b[value].as_alu().is_none();
                    let is_near = cfg.position(block) - cfg.position(home) <= REACH;
                    let depth = cfg.loop_depth(block).min(cfg.loop_depth(earlier.block));
                    let are_reached = cfg.is_reachable(block) && cfg.is_reachable(earlier.block);
                    (are_reached
                        && (is_free || is_near)
                        && cfg.loop_depth(home) <= depth
                        && cfg.position(first) <= cfg.position(home))
                    .then_some(home)
                });
            let Some(home) = home else {
                *earlier = this;
                return Rewrite::Keep;
            };
            earlier.block = home;
            moves.push((earlier.value, home));
        }
        merged =
            merged.max(if b[value].as_const().is_some() { Merged::Constants } else { Merged::Operations });
        merge_flags(b, earlier.value, value);
        Rewrite::Replace(earlier.value)
    });
    move_up(func, &moves);
    merged
}

/// Puts each value at the end of the last block that is named for it, in the order of those moves.
fn move_up(func: &mut Function, moves: &[(Value, BlockId)]) {
    if moves.is_empty() {
        return;
    }
    let mut last_move = SecondaryMap::<Value, Option<usize>>::new();
    moves.iter().enumerate().for_each(|(index, &(value, _))| last_move[value] = Some(index));
    for block in func.block_order() {
        func[block].insts.retain(|&value| last_move[value].is_none());
    }
    for (_, &(value, home)) in moves.iter().enumerate().filter(|(index, it)| last_move[it.0] == Some(*index))
    {
        let end = func[home].insts.len() - usize::from(func.jump(home).is_some());
        func[home].insts.insert(end, value);
    }
}

/// The survivor keeps every restriction, but only the promises that both made.
fn merge_flags(func: &mut Function, survivor: Value, other: Value) {
    if let (Some(flags), Some(alu)) = (func[other].as_alu().map(|alu| alu.flags), func[survivor].as_alu_mut())
    {
        alu.flags = (alu.flags & flags) | ((alu.flags | flags) & AluFlags::FLOAT_CONTROLS);
    }
}

fn source_key(alu: &Alu, index: usize, def: Def) -> (Value, u64) {
    (alu.srcs[index].value, alu.srcs[index].swizzle.prefix(alu.src_components(index, def)))
}

/// The sources, with those that commute in a fixed order.
fn source_keys(alu: &Alu, def: Def) -> impl Iterator<Item = (Value, u64)> {
    let swap = alu.op.is_commutative() && source_key(alu, 0, def) > source_key(alu, 1, def);
    (0..alu.srcs.len()).map(move |i| source_key(alu, if swap && i < 2 { 1 - i } else { i }, def))
}

/// `None` for an instruction that cannot be merged.
fn hash(inst: &Inst) -> Option<u64> {
    let mut hasher = FxHasher::default();
    match &inst.kind {
        InstKind::Alu(alu) => {
            // A sum does not depend on the order of sources that commute; `equal` looks closer.
            let key = |src: &AluSrc| {
                (u64::from(src.value.as_u32()) << 4 | u64::from(src.swizzle.get(0)) | 1 << 40).wrapping_pow(3)
            };
            (alu.op, alu.srcs.iter().map(key).fold(0, u64::wrapping_add)).hash(&mut hasher);
        }
        InstKind::Const(raw) => raw.iter().for_each(|raw| raw.hash(&mut hasher)),
        InstKind::Intrinsic(intrinsic)
            if intrinsic.can_reorder() || intrinsic.op().is(Family::DERIVATIVE) =>
        {
            intrinsic.hash(&mut hasher);
        }
        InstKind::Tex(tex) if tex.op != TexOp::TxfMsFb => tex.hash(&mut hasher),
        InstKind::Deref(deref) => deref.hash(&mut hasher),
        InstKind::Phi(phi) => phi.srcs.hash(&mut hasher),
        _ => return None,
    }
    Some(hasher.finish())
}

fn equal(a: &Inst, b: &Inst) -> bool {
    a.def.same_shape(b.def)
        && match (&a.kind, &b.kind) {
            (InstKind::Alu(x), InstKind::Alu(y)) => {
                x.op == y.op && source_keys(x, a.def).eq(source_keys(y, b.def))
            }
            (InstKind::Const(x), InstKind::Const(y)) => x == y,
            (InstKind::Intrinsic(x), InstKind::Intrinsic(y)) => x == y,
            (InstKind::Tex(x), InstKind::Tex(y)) => x == y,
            (InstKind::Deref(x), InstKind::Deref(y)) => x == y,
            (InstKind::Phi(x), InstKind::Phi(y)) => x.srcs == y.srcs,
            _ => false,
        }
}
