//! From variables to values, and the clean-up that follows.

use super::{Result, temporaries};
use crate::diagnostic::quote;
use crate::passes::*;
use crate::*;

/// How many levels of loops are unrolled.
const UNROLL_ROUNDS: usize = 4;
/// How often passes that give each other work are repeated.
const ROUNDS: usize = 3;
/// The most instructions in an `if` that is flattened.
const FLATTEN_LIMIT: usize = 8;

/// Makes scalar SSA values of the registers, and of the temporaries that only constants index.
fn promote(shader: &mut Shader) -> &mut Function {
    temporaries::lower(shader);
    let func = shader.entry_mut();
    promote_registers(func);
    // How a division or a power is best expanded depends on which operands are constant.
    scalarize_alu(func);
    fold_constants(func);
    COMPOUND_RULES.apply(func);
    divide_narrow_as_floats(func);
    expand_alu(func);
    scalarize_phis(func);
    optimize(func);
    func
}

pub fn build(shader: &mut Shader) {
    simplify_flow(promote(shader));
}

/// Small ifs are flattened first, since two that have been merged may be too large for it.
fn simplify_flow(func: &mut Function) {
    for _ in 0..ROUNDS {
        let flattened = flatten_ifs(func, FLATTEN_LIMIT) && optimize(func);
        let informed = propagate_conditions(func) && optimize(func);
        let reshaped = simplify_ifs(func);
        if reshaped {
            optimize(func);
        } else if !flattened && !informed {
            break;
        }
    }
}

/// Optimises what only shows once addresses and system values are plain arithmetic.
fn improve(shader: &mut Shader) {
    for _ in 0..ROUNDS {
        let changed = forward_memory(shader) | fold_ranges(shader) | SOURCE_RULES.apply(shader.entry_mut());
        if !changed {
            break;
        }
        optimize(shader.entry_mut());
    }
    simplify_flow(shader.entry_mut());
    shrink_loads(shader.entry_mut());
    if combine_accesses(shader) | hoist_invariants(shader.entry_mut()) | widen_loops(shader.entry_mut()) {
        optimize(shader.entry_mut());
    }
}

/// Unrolling makes indices constant, so more variables become values, which can show the count of another loop.
pub fn unroll(shader: &mut Shader) {
    let unroll = if shader.info.form == InputForm::Source { unroll_loops } else { unroll_remaining_loops };
    for _ in 0..UNROLL_ROUNDS {
        if !unroll(shader.entry_mut()) && !peel_loops(shader.entry_mut()) {
            break;
        }
        optimize(shader.entry_mut());
        build(shader);
    }
}

/// Cleans up after the lowering, and refuses any pointer that is left but those into flat local arrays.
pub fn finish(shader: &mut Shader) -> Result {
    promote(shader);
    improve(shader);
    shader.entry_mut().compact();
    shader.info.has_divergence = false;
    let func = shader.entry();
    let is_lowered = |inst: &Inst| match &inst.kind {
        InstKind::Deref(deref) => temporaries::is_flat(shader, deref),
        InstKind::Intrinsic(access)
            if matches!(access.op(), IntrinsicOp::LoadDeref | IntrinsicOp::StoreDeref) =>
        {
            true
        }
        _ => {
            let mut uses_pointer = false;
            inst.for_each_src(|src| uses_pointer |= func[src].as_deref().is_some());
            !uses_pointer
        }
    };
    if let Some(inst) = func.insts.values().find(|inst| !is_lowered(inst)) {
        let message = format!("this use of a pointer by {} is not supported", quote(inst.name()));
        return Err(Diagnostic::new(inst.origin, message));
    }
    validate(shader).map_err(|mut errors| errors.swap_remove(0))
}
