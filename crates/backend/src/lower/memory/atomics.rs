//! Atomics that the hardware lacks: arithmetic on 64 bits, and on floats.

use nir::{AtomicOp, BaseType, Builder, Def, Family, ImageOp, Intrinsic, IntrinsicOp as Op, Role, Value};

use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics};

pub fn lower(cx: &mut Lowering) -> Result<()> {
    rewrite_intrinsics(
        cx.func(),
        |op| op.is(Family::ATOMIC),
        |b, value, atomic| compare_and_swap_loop(b, &atomic, b[value].def).into(),
    );
    Ok(())
}

/// The same access with an expected value.
fn swapping_form(op: Op) -> Option<Op> {
    Some(match op {
        Op::SsboAtomic => Op::SsboAtomicSwap,
        Op::SsboAtomicIr3 => Op::SsboAtomicSwapIr3,
        Op::SharedAtomic => Op::SharedAtomicSwap,
        Op::GlobalAtomic => Op::GlobalAtomicSwap,
        Op::GlobalAtomicIr3 => Op::GlobalAtomicSwapIr3,
        _ => ImageOp::AtomicSwap
            .intrinsic(op.image_access().filter(|access| access.op == ImageOp::Atomic)?.naming),
    })
}

/// Tries to swap in the new value until memory held what that was worked out from. The first guess is 0, so a
/// first try that fails serves as the load. The comparison is of bits, so a NaN cannot keep the loop going.
fn compare_and_swap_loop(b: &mut Builder, atomic: &Intrinsic, def: Def) -> Option<Value> {
    let is_float = |op: nir::AluOp| op.info().output.ty.base == BaseType::Float;
    let combine = atomic.atomic_op().alu_op().filter(|&op| def.bit_size == 64 || is_float(op))?;
    let swapping = swapping_form(atomic.op())?;
    let data_at = atomic.op().position(Role::Data)?;

    let guess = b.zero(def);
    b.push_loop();
    let expected = b.loop_phi(guess);
    let mut srcs = atomic.srcs.to_vec();
    srcs[data_at] = b.alu(combine, &[expected.into(), srcs[data_at].into()]);
    srcs.insert(data_at, expected);
    let found = b.intrinsic(atomic.converted(swapping, &srcs).with_atomic_op(AtomicOp::Cmpxchg), def);
    let is_swapped = b.ieq(found, expected);
    b.break_if(is_swapped);
    b.set_next(expected, found);
    b.pop_loop();
    Some(found)
}
