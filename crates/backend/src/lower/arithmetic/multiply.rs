//! 32-bit products. The hardware multiplies 16 or 24 bits, so a full one takes three instructions.

use nir::{AluOp, Builder, Scalar, Value, passes};

use crate::error::Result;
use crate::lower::Lowering;

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let is_product =
        |inst: &nir::Inst| inst.def.bit_size == 32 && inst.as_alu().is_some_and(|alu| alu.op == AluOp::Imul);
    if !cx.func().insts.values().any(is_product) {
        return Ok(());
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
        factors.map(|factors| product(b, factors, limits[value])).into()
    });
    if changed {
        passes::eliminate_common_subexpressions(func);
    }
    Ok(())
}

/// Long multiplication in halves, without the terms that the bounds show to be 0.
fn product(b: &mut Builder, [x, y]: [Scalar; 2], [x_most, y_most]: [u32; 2]) -> Value {
    match x_most.max(y_most) {
        0..0x80_0000 => return b.imul24(x, y),
        0x80_0000..0x100_0000 => return b.umul24(x, y),
        _ => {}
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
