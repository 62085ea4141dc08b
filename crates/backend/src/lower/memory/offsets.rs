//! Buffer offsets in the hardware's units: elements for SSBOs, and vec4s for UBOs.

use cranelift_entity::SecondaryMap;
use launch::RegionKind;
use nir::{
    AluOp, Builder, Def, Function, Intrinsic, IntrinsicOp as Op, Rewrite, Role, Scalar, Value, passes,
};

use crate::error::Result;
use crate::lower::{Lowering, intrinsics, may_use, rewrite_intrinsics};

/// How far the helpers below look into an expression.
const DEPTH: u32 = 6;

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let gpu = cx.target.gpu;
    let is_handled = |op| {
        matches!(op, Op::LoadSsbo | Op::StoreSsbo | Op::SsboAtomic | Op::SsboAtomicSwap)
            || op == Op::LoadUbo && gpu.has_ldc
    };
    let func = cx.func();
    let changed = rewrite_intrinsics(func, is_handled, |b, value, access| match access.op() {
        Op::LoadUbo => Rewrite::Replace(load_vec4s(b, &access, b[value].def)),
        _ => count_elements(b, value, access, gpu),
    });
    if changed {
        passes::optimize(func);
    }
    if gpu.has_ssbo_imm_offsets && may_use(func, |op| matches!(op, Op::LoadSsboIr3 | Op::StoreSsboIr3)) {
        split_constant_offsets(func);
    }
    if !gpu.has_ldc && intrinsics(cx.shader.entry()).any(|(_, load)| load.op() == Op::LoadUbo) {
        let count = cx.resources.ubo_count().min(64);
        cx.resources.layout.num_ubos = count;
        cx.resources.region(RegionKind::UboPtrs, (count * gpu.pointer_bits / 32).div_ceil(4), cx.target);
    }
    Ok(())
}

/// How many low bits of a value are known to be clear.
fn known_trailing_zeros(func: &Function, scalar: Scalar, depth: u32) -> u32 {
    if let Some(constant) = func.constant_u32(scalar) {
        return constant.trailing_zeros();
    }
    let scalar = func.chase(scalar);
    let Some(alu) = func[scalar.value].as_alu().filter(|_| depth > 0) else { return 0 };
    let zeros =
        |index: usize| known_trailing_zeros(func, alu.srcs[index].channel(scalar.component), depth - 1);
    match alu.op {
        AluOp::Ishl => zeros(0) + func.constant_u32(alu.srcs[1].channel(scalar.component)).unwrap_or(0) % 32,
        AluOp::Imul | AluOp::Imul24 => zeros(0) + zeros(1),
        AluOp::Iadd => zeros(0).min(zeros(1)),
        AluOp::Iand => zeros(0).max(zeros(1)),
        AluOp::Ineg => zeros(0),
        _ => 0,
    }
}

/// An offset divided by `1 << shift`. Where the offset was scaled up by that much, the scaling is
/// undone instead, which differs only for offsets that had overflowed.
pub fn scale_down(b: &mut Builder, offset: Value, shift: u32) -> Value {
    unscaled(b, offset.into(), shift, DEPTH).unwrap_or_else(|| b.ushr_imm(offset, shift))
}

fn unscaled(b: &mut Builder, scalar: Scalar, shift: u32, depth: u32) -> Option<Value> {
    if shift == 0 {
        return Some(b.value(scalar));
    }
    if known_trailing_zeros(b, scalar, depth) < shift {
        return None;
    }
    if let Some(constant) = b.constant_int(scalar) {
        return Some(b.imm_int(constant >> shift, 32));
    }
    let scalar = b.chase(scalar);
    let alu = b[scalar.value].as_alu()?.clone();
    b.absorb(scalar.value);
    let src = |index: usize| alu.srcs[index].channel(scalar.component);
    match alu.op {
        AluOp::Ishl => {
            let count = b.constant_u32(src(1))? % 32;
            let rest = unscaled(b, src(0), shift.saturating_sub(count), depth - 1)?;
            Some(b.ishl_imm(rest, count.saturating_sub(shift)))
        }
        AluOp::Iadd => {
            let x = unscaled(b, src(0), shift, depth - 1)?;
            let y = unscaled(b, src(1), shift, depth - 1)?;
            Some(b.iadd(x, y))
        }
        AluOp::Ineg => unscaled(b, src(0), shift, depth - 1).map(|x| b.ineg(x)),
        AluOp::Imul | AluOp::Imul24 => {
            let scaled = (0..2).find(|&index| {
                b.constant_u32(src(index)).is_some_and(|factor| factor.trailing_zeros() >= shift)
            })?;
            let factor = b.constant_int(src(scaled))? >> shift;
            Some(if factor == 1 {
                b.value(src(1 - scaled))
            } else {
                b.alu_imm(alu.op, src(1 - scaled), factor)
            })
        }
        _ => None,
    }
}

/// Takes a constant term out of a sum.
pub fn split_constant(b: &mut Builder, sum: Value) -> (Value, i32) {
    if let Some(constant) = b.constant_int(sum) {
        return (b.imm_u32(0), constant as i32);
    }
    let terms = b.operands_of::<2>(sum, AluOp::Iadd);
    match terms.and_then(|[x, y]| {
        b.constant_int(y).map(|constant| (x, constant)).or(b.constant_int(x).map(|constant| (y, constant)))
    }) {
        Some((variable, constant)) => {
            b.absorb(sum);
            (b.value(variable), constant as i32)
        }
        None => (sum, 0),
    }
}

fn count_elements(b: &mut Builder, value: Value, mut access: Intrinsic, gpu: &isa::Gpu) -> Rewrite {
    let Some(offset) = access.src(Role::Offset) else { return Rewrite::Keep };
    let shift = match b.bit_size(access.src(Role::Value).unwrap_or(value)) {
        8 => 0,
        16 => 1,
        64 => gpu.wide_atomic_offset_unit.ilog2(),
        _ => 2,
    };
    let op = match access.op() {
        Op::LoadSsbo => Op::LoadSsboIr3,
        Op::StoreSsbo => Op::StoreSsboIr3,
        Op::SsboAtomic => Op::SsboAtomicIr3,
        _ => Op::SsboAtomicSwapIr3,
    };
    access.srcs.push(scale_down(b, offset, shift));
    b[value].kind = nir::InstKind::Intrinsic(access.converted(op, &access.srcs));
    Rewrite::Changed
}

/// Lets neighbouring accesses share one register.
///
/// Mesa 26.1 takes the hardware's sum to wrap like any other. Nothing else confirms that, so it is not relied on where
/// the rest is visibly a difference, which may well be negative.
fn split_constant_offsets(func: &mut Function) {
    const REACH: i32 = 128;
    let uses = func.use_counts();
    rewrite_intrinsics(
        func,
        |op| matches!(op, Op::LoadSsboIr3 | Op::StoreSsboIr3),
        |b, value, mut access| {
            let last = access.srcs.len() - 1;
            let whole = access.srcs[last];
            let promises_no_wrap =
                b[whole].as_alu().is_some_and(|sum| sum.flags.contains(nir::AluFlags::NO_UNSIGNED_WRAP));
            let (variable, constant) = split_nested_constant(b, whole.into(), &uses, DEPTH / 2);
            if constant <= 0 || access.base() != 0 || !promises_no_wrap && subtracts(b, variable, DEPTH) {
                return Rewrite::Keep;
            }
            access.srcs[last] = b.iadd_imm(variable, (constant - constant % REACH).into());
            b[value].kind = nir::InstKind::Intrinsic(access.with_base(constant % REACH));
            Rewrite::Changed
        },
    );
    passes::eliminate_common_subexpressions(func);
    passes::remove_dead_code(func);
}

/// Takes the constant terms out of a tree of sums. The tree is rebuilt only where that adds no instruction.
fn split_nested_constant(
    b: &mut Builder,
    sum: Scalar,
    uses: &SecondaryMap<Value, u32>,
    depth: u32,
) -> (Scalar, i32) {
    let whole = b.value(sum);
    let (rest, constant) = split_constant(b, whole);
    let Some(terms) = b.operands_of::<2>(rest, AluOp::Iadd).filter(|_| depth > 0 && uses[rest] == 1) else {
        return (rest.into(), constant);
    };
    match terms.map(|term| split_nested_constant(b, term, uses, depth - 1)) {
        [(_, 0), (_, 0)] => (rest.into(), constant),
        [(x, first), (y, second)] => {
            b.absorb(rest);
            (b.iadd(x, y).into(), constant.wrapping_add(first).wrapping_add(second))
        }
    }
}

fn subtracts(func: &Function, scalar: Scalar, depth: u32) -> bool {
    let scalar = func.chase(scalar);
    match func[scalar.value].as_alu() {
        Some(alu)
            if matches!(alu.op, AluOp::Iadd | AluOp::Ishl | AluOp::Imul | AluOp::Imul24) && depth > 0 =>
        {
            alu.srcs.iter().any(|src| subtracts(func, src.channel(scalar.component), depth - 1))
        }
        Some(alu) => matches!(alu.op, AluOp::Isub | AluOp::Ineg),
        None => func.constant_int(scalar).is_some_and(i64::is_negative),
    }
}

/// `ldc` reads within one vec4, from a component that the instruction names.
fn load_vec4s(b: &mut Builder, load: &Intrinsic, def: Def) -> Value {
    let (ubo, offset) = (load.srcs[0], load.srcs[1]);
    let read = |b: &mut Builder, vec4: Value, first: u32, count: u8| {
        b.intrinsic(load.converted(Op::LoadUboVec4, &[ubo, vec4]).with_component(first), Def::new(count, 32))
    };
    let (variable, constant) = split_constant(b, offset);
    let start = if known_trailing_zeros(b, variable.into(), DEPTH) >= 4 {
        let vec4 = scale_down(b, variable, 4);
        Some((b.iadd_imm(vec4, (constant >> 4).into()), constant as u32 % 16 / 4))
    } else {
        (load.align_mul() >= 16).then(|| (b.ushr_imm(offset, 4), load.align_offset() % 16 / 4))
    };
    if let Some((vec4, first)) = start {
        let here = def.components.min(4 - first as u8);
        let low = read(b, vec4, first, here);
        let next = b.iadd_imm(vec4, 1);
        let high = (here < def.components).then(|| read(b, next, 0, def.components - here));
        return b.vec_with(def.components, |_, index| {
            high.filter(|_| index >= here).map_or(low.channel(index), |high| high.channel(index - here))
        });
    }
    b.vec_with(def.components, |b, index| {
        let byte = b.iadd_imm(offset, 4 * i64::from(index));
        let vec4 = b.ushr_imm(byte, 4);
        let all = read(b, vec4, 0, 4);
        let [is_odd, is_upper] = [4, 8].map(|bit| {
            let masked = b.iand_imm(byte, bit);
            b.ine_imm(masked, 0)
        });
        let [lower, upper] = [0, 2].map(|first| b.bcsel(is_odd, all.channel(first + 1), all.channel(first)));
        b.bcsel(is_upper, upper, lower)
    })
}
