//! Removes loads whose result is at hand, and stores that nothing can read.

use cranelift_entity::SecondaryMap;

use super::Bounds;
use super::places::{Memory, Touch, Transfer};
use crate::*;

/// How many earlier accesses are remembered. It bounds the work, and how long a value is kept in a register.
const WINDOW: usize = 32;

/// Makes a copy of each load of what a dominating access has read or written, and drops each store that its own
/// block overwrites unread, or that goes to a local array which is never loaded.
///
/// Redundant load and dead store elimination by available expressions, in program order. Whatever lies on a path
/// between two accesses lies between them in that order, unless the path goes round a loop, so nothing is carried
/// into or out of one. A store to a buffer is not forwarded: out of range or in a helper invocation it is dropped,
/// and the load does not see it. It needs equal values to be merged, and leaves copies.
pub fn forward_memory(shader: &mut Shader) -> bool {
    let bounds = Bounds::of(shader);
    let func = shader.entry_mut();
    let cfg = Cfg::new(func);
    let mut available: Vec<(Transfer, BlockId)> = Vec::new();
    let mut is_dead = SecondaryMap::<Value, bool>::new();
    let (mut changed, mut loop_depth) = (false, 0);
    for &block in &cfg.order {
        let crosses_loop = std::mem::replace(&mut loop_depth, cfg.loop_depth(block)) != loop_depth;
        available.retain(|_| !crosses_loop);
        let mut unread: Vec<(Transfer, Value)> = Vec::new();
        for value in func[block].insts.clone() {
            let access = match Touch::of(func, &bounds, value) {
                Touch::Nothing => continue,
                Touch::Plain(access) => access,
                Touch::Fence => {
                    available.clear();
                    unread.clear();
                    continue;
                }
            };
            if access.is_store {
                available.retain(|(earlier, _)| !earlier.place.may_overlap(&access.place));
                if access.mask == func[access.data].def.full_mask() {
                    for (earlier, store) in &unread {
                        is_dead[*store] |= access.place.position_of(&earlier.place).is_some();
                    }
                }
                unread.drain(..unread.len().saturating_sub(WINDOW));
                unread.push((access.clone(), value));
            } else {
                let mut dominating = available.iter().filter(|(_, home)| cfg.dominates(*home, block));
                if let Some(copy) = dominating.find_map(|(earlier, _)| copy_from(func, earlier, &access)) {
                    func[value].kind = InstKind::Alu(copy);
                    changed = true;
                    continue;
                }
                unread.retain(|(earlier, _)| !earlier.place.may_overlap(&access.place));
            }
            if !access.is_store || matches!(access.place.memory, Memory::Shared | Memory::Local(_)) {
                available.drain(..available.len().saturating_sub(WINDOW));
                available.push((access, block));
            }
        }
    }
    remove_stores(func, &is_dead) | changed
}

/// Removes the dead stores, and all to a local variable that is only stored to.
fn remove_stores(func: &mut Function, is_dead: &SecondaryMap<Value, bool>) -> bool {
    let stored_local = |func: &Function, value: Value| {
        let pointer = func.intrinsic_of(value, IntrinsicOp::StoreDeref)?.srcs[0];
        func.deref_variable(pointer)
            .filter(|_| func[pointer].as_deref().is_some_and(|it| it.modes == Modes::FUNCTION_TEMP))
    };
    let mut is_read = SecondaryMap::<VarId, bool>::new();
    for value in func.values() {
        if func.deref_variable(value).or(stored_local(func, value)).is_none() {
            func[value]
                .for_each_src(|src| func.deref_variable(src).into_iter().for_each(|it| is_read[it] = true));
        }
    }
    func.rewrite(|b, value| {
        let is_unread = stored_local(b, value).is_some_and(|variable| !is_read[variable]);
        if is_dead[value] || is_unread { Rewrite::Remove } else { Rewrite::Keep }
    })
}

/// The result of `load`, if `earlier` has moved all of it.
fn copy_from(func: &Function, earlier: &Transfer, load: &Transfer) -> Option<Alu> {
    let position = earlier.place.position_of(&load.place)?;
    let first = (position / load.unit) as u8;
    let fits = func.bit_size(earlier.data) == func.bit_size(load.data) && position % load.unit == 0;
    (fits && earlier.mask >> first & load.mask == load.mask).then(|| {
        let mut copy = Alu::new(AluOp::Mov, &[earlier.data]);
        copy.srcs[0].swizzle = (first..first + func.components(load.data)).collect();
        copy
    })
}
