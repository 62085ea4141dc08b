//! 32-bit products. The hardware multiplies 16 or 24 bits, so a full one takes three instructions.

use nir::{AluOp, Builder, Scalar, Value, passes};

use crate::error::Result;
use crate::lower::Lowering;

pub fn lower(cx: &mut Lowering) -> Result<()> {
    expand(cx, |b, factors, most| Some(product(b, factors, most)));
    Ok(())
}

/// A factor that moves to the preamble loses its bound, so this comes before.
pub fn narrow(cx: &mut Lowering) -> Result<()> {
    expand(cx, |b, factors, most| {
        let are_halves =
            factors.iter().zip(most).all(|(&factor, most)| most <= 0xffff && b.constant(factor).is_none());
        are_halves.then(|| {
            let [x, y] = factors.map(|factor| without_mask(b, factor));
            b.umul_low(x, y)
        })
    });
    Ok(())
}

/// `mull.u` reads the low halves by itself.
fn without_mask(func: &nir::Function, factor: Scalar) -> Scalar {
    match func.operands_of(factor, AluOp::Iand) {
        Some([whole, mask] | [mask, whole]) if func.constant(mask) == Some(0xffff) => whole,
        _ => factor,
    }
}

/// `replace` is given the factors of each product, and the most that they can be.
fn expand(cx: &mut Lowering, replace: fn(&mut Builder, [Scalar; 2], [u32; 2]) -> Option<Value>) {
    let is_product =
        |inst: &nir::Inst| inst.def.bit_size == 32 && inst.as_alu().is_some_and(|alu| alu.op == AluOp::Imul);
    if !cx.func().insts.values().any(is_product) {
        return;
    }
    let bounds = passes::Bounds::of(&cx.shader);
    let mut limits = cranelift_entity::SecondaryMap::<Value, [u32; 2]>::new();
    let func = cx.func();
    for value in func.values().filter(|&value| is_product(&func[value])) {
        limits[value] = func
            .operands_of(value, AluOp::Imul)
            .map_or([u32::MAX; 2], |factors| factors.map(|factor| bounds.most(func, factor)));
    }
    let changed = func.rewrite(|b, value| {
        let factors = b.operands_of(value, AluOp::Imul).filter(|_| is_product(&b[value]));
        factors.and_then(|factors| replace(b, factors, limits[value])).into()
    });
    if changed {
        passes::eliminate_common_subexpressions(func);
        passes::remove_dead_code(func);
    }
}

/// Long multiplication in halves, without the terms that the bounds show to be 0.
fn product(b: &mut Builder, [x, y]: [Scalar; 2], [x_most, y_most]: [u32; 2]) -> Value {
    match x_most.max(y_most) {
        0..0x1_0000 if [x, y].iter().any(|&factor| without_mask(b, factor) != factor) => {
            let [x, y] = [x, y].map(|factor| without_mask(b, factor));
            return b.umul_low(x, y);
        }
        0..0x80_0000 => return b.imul24(x, y),
        0x80_0000..0x100_0000 => return b.umul24(x, y),
        _ => {}
    }
    // A shift and a sum are as short, run at full rate, and may fuse with a further sum.
    for (factor, other) in [(x, y), (y, x)] {
        if let Some(constant) =
            b.constant_u32(other).filter(|constant| constant.wrapping_sub(1).is_power_of_two())
        {
            let shifted = b.ishl_imm(factor, (constant - 1).ilog2());
            return b.iadd(shifted, factor);
        }
    }
    // Each cross term is the low half of one factor times the high half of the other.
    let mut sum = b.umul_low(x, y);
    for (low, high, high_most) in [(x, y, y_most), (y, x, x_most)] {
        let has_low_half = b.constant(low).is_none_or(|bits| bits & 0xffff != 0);
        if high_most > 0xffff && has_low_half {
            sum = b.imadsh_mix16(low, high, sum);
        }
    }
    sum
}
