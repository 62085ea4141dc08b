//! Algebra for code as people write it. NIR that a driver has lowered has been through the like already.

use std::sync::LazyLock;

use super::Rules;
use crate::*;

/// Cheaper forms of compound operations, for use before [`super::expand_alu`] takes those apart.
pub static COMPOUND_RULES: LazyLock<Rules> = LazyLock::new(|| {
    // The difference of two such numbers loses few bits of either.
    let is_moderate: fn(&Function, Scalar) -> bool = |func, scalar| {
        let size = func.constant(scalar).map(|raw| number::to_float(raw, func.bit_size(scalar.value)).abs());
        size.is_some_and(|size| size == 0.0 || (1.0 / 16.0..=16.0).contains(&size))
    };
    Rules::with_conditions(
        &[
            "flrp(a, a, b) ~> a",
            "flrp(0.0, a, b) ~> fmul(a, b)",
            "flrp(a, b, b2f(c@1)) ~> bcsel(c, b, a)",
            "flrp(#a@moderate, #b@moderate, c) ~> fadd(fmul(c, fsub(b, a)), a)",
            "flrp(#a, b, c) ~> fadd(fmul(b, c), fadd(fmul(c, fneg(a)), a))",
            "fpow(a, 0.5) ~> fsqrt(a)",
            "fpow(a, -0.5) ~> frsq(a)",
            "fpow(a, -1.0) ~> frcp(a)",
            "fpow(a, 3.0) ~> fmul(fmul(a, a), a)",
        ],
        &[("moderate", is_moderate)],
    )
});

/// These go with the rules of [`super::optimize`], on expanded, scalar code.
pub static SOURCE_RULES: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        // Float arithmetic
        "fadd(fneg(a), fadd(a, b)) ~> b",
        "fadd(a, fadd(fneg(a), b)) ~> b",
        "fmul(fneg(a), #b) => fmul(a, fneg(b))",
        "fmul(fadd@once(fmul@once(a, #b), #c), #d) ~> fadd(fmul(a, fmul(b, d)), fmul(c, d))",
        "fadd(fmul@once(a, #b), fmul@once(a, #c)) ~> fmul(a, fadd(b, c))",
        "fmul(b2f(a@1), b2f(b@1)) => b2f(iand(a, b))",
        "fadd(1.0, fneg(b2f@once(a@1))) => b2f(inot(a))",
        "fabs(fmul(a, a)) ~> fmul(a, a)",
        "fmul(fabs(a), fabs(a)) => fmul(a, a)",
        "fmul(fsign(a), fabs(a)) ~> a",
        "fmul(fsign(a), a) ~> fabs(a)",
        // Roots, powers and logarithms
        "fmul(fsqrt(a), fsqrt(a)) ~> a",
        "fsqrt(fmul(a, a)) ~> fabs(a)",
        "fmul(fexp2@once(a), fexp2@once(b)) ~> fexp2(fadd(a, b))",
        "frcp(fexp2@once(a)) ~> fexp2(fneg(a))",
        "fsqrt(fexp2@once(a)) ~> fexp2(fmul(a, 0.5))",
        "flog2(fsqrt@once(a)) ~> fmul(flog2(a), 0.5)",
        "flog2(frsq@once(a)) ~> fmul(flog2(a), -0.5)",
        "flog2(frcp@once(a)) ~> fneg(flog2(a))",
        // Clamps and rounding
        "fmax(a, fneg(a)) ~> fabs(a)",
        "fmin(a, fneg(a)) ~> fneg(fabs(a))",
        "fmax(a, fmax(a, b)) => fmax(a, b)",
        "fmin(a, fmin(a, b)) => fmin(a, b)",
        "fsat(fmin(a, 1.0)) ~> fsat(a)",
        "fmax(b2f(a@1), b2f(b@1)) => b2f(ior(a, b))",
        "fmin(b2f(a@1), b2f(b@1)) => b2f(iand(a, b))",
        "fsat(fadd(b2f(a@1), b2f(b@1))) => b2f(ior(a, b))",
        "ffloor(ffloor(a)) => ffloor(a)",
        "ffloor(i2f32(a)) => i2f32(a)",
        "ffloor(u2f32(a)) => u2f32(a)",
        "ftrunc(ffloor(a)) => ffloor(a)",
        "f2u32(ftrunc(a)) => f2u32(a)",
        "f2i32(b2f(a@1)) => b2i32(a)",
        "i2f32(b2i32(a@1)) => b2f32(a)",
        "u2f32(b2i32(a@1)) => b2f32(a)",
        // Float comparisons
        "flt(fneg(a), fneg(b)) => flt(b, a)",
        "fge(fneg(a), fneg(b)) => fge(b, a)",
        "flt(fadd@once(a, fneg(b)), 0.0) ~> flt(a, b)",
        "flt(0.0, fadd@once(a, fneg(b))) ~> flt(b, a)",
        "fge(fadd@once(a, fneg(b)), 0.0) ~> fge(a, b)",
        "flt(fadd@once(a, #b), 0.0) ~> flt(a, fneg(b))",
        "flt(0.0, fadd@once(a, #b)) ~> flt(fneg(b), a)",
        "fge(fadd@once(a, #b), 0.0) ~> fge(a, fneg(b))",
        "flt(0.0, fsat(a)) => flt(0.0, a)",
        "flt(0.0, fmax(a, 0.0)) => flt(0.0, a)",
        "flt(#a, b2f(b@1)) => bcsel(b, flt(a, 1.0), flt(a, 0.0))",
        "flt(b2f(b@1), #a) => bcsel(b, flt(1.0, a), flt(0.0, a))",
        "feq(b2f(a@1), 1.0) => a",
        // Integer arithmetic. Constant terms move outward, where they meet, or become the offset of an access.
        "iadd(a, iadd(ineg(a), b)) => b",
        "ishl(iadd@once(a, #b), #c) => iadd(ishl(a, c), ishl(b, c))",
        "imul(iadd@once(a, #b), #c) => iadd(imul(a, c), imul(b, c))",
        "ishl(imul@once(a, #b), #c) => imul(a, ishl(b, c))",
        "imul(ishl@once(a, #b), #c) => imul(a, ishl(c, b))",
        "imul(ineg(a), #b) => imul(a, ineg(b))",
        "iadd(imul@once(a, b), imul@once(a, c)) => imul(a, iadd(b, c))",
        "imul(b2i(a@1), b@wide) => bcsel(a, b, 0)",
        "iadd(inot(a), 1) => ineg(a)",
        "iabs(iabs(a)) => iabs(a)",
        "imax(a, ineg(a)) => iabs(a)",
        "imin(#a, imin(#b, c)) => imin(c, imin(a, b))",
        "imax(#a, imax(#b, c)) => imax(c, imax(a, b))",
        "umin(#a, umin(#b, c)) => umin(c, umin(a, b))",
        "umax(#a, umax(#b, c)) => umax(c, umax(a, b))",
        "umax(a, 0) => a",
        // Bits, and booleans
        "iand(a, inot(a)) => 0",
        "ior(a, inot(a)) => -1",
        "iand(a, ior(a, b)) => a",
        "ior(a, iand(a, b)) => a",
        "iand(a, iand(a, b)) => iand(a, b)",
        "ior(a, ior(a, b)) => ior(a, b)",
        "iand(a, ior(inot(a), b)) => iand(a, b)",
        "ior(a, iand(inot(a), b)) => ior(a, b)",
        "iand(inot(a), ior(a, b)) => iand(inot(a), b)",
        "ior(inot(a), iand(a, b)) => ior(inot(a), b)",
        "ixor(a, ixor(a, b)) => b",
        "ior(#a, ior(#b, c)) => ior(c, ior(a, b))",
        "ixor(#a, ixor(#b, c)) => ixor(c, ixor(a, b))",
        "ior(iand@once(a, b), iand@once(a, c)) => iand(a, ior(b, c))",
        "ushr(ishl(a, #b), b) => iand(a, ushr(-1, b))",
        "ishl(ushr(a, #b), b) => iand(a, ishl(-1, b))",
        "ushr(ushr(a@32, #b), #c) => bcsel(ult(iadd(iand(b, 31), iand(c, 31)), 32), ushr(a, iadd(b, c)), 0)",
        "ishr(ishr(a@32, #b), #c) => ishr(a, umin(iadd(iand(b, 31), iand(c, 31)), 31))",
        "ishl(a@32, iand(b, 31)) => ishl(a, b)",
        "ushr(a@32, iand(b, 31)) => ushr(a, b)",
        "ishr(a@32, iand(b, 31)) => ishr(a, b)",
        // Integer comparisons
        "ult(a, a) => false",
        "uge(a, a) => true",
        "ieq(iadd@once(a, #b), #c) => ieq(a, iadd(c, ineg(b)))",
        "ine(iadd@once(a, #b), #c) => ine(a, iadd(c, ineg(b)))",
        "ieq(iadd@once(a, ineg(b)), 0) => ieq(a, b)",
        "ine(iadd@once(a, ineg(b)), 0) => ine(a, b)",
        "ieq(ixor@once(a, b), 0) => ieq(a, b)",
        "ine(ixor@once(a, b), 0) => ine(a, b)",
        "ieq(bcsel(a, #b, #c), #d) => bcsel(a, ieq(b, d), ieq(c, d))",
        "ine(bcsel(a, #b, #c), #d) => bcsel(a, ine(b, d), ine(c, d))",
        "ieq(b2i(a@1), 1) => a",
        // Selection
        "bcsel(a, a, b@1) => ior(a, b)",
        "bcsel(a, b@1, a) => iand(a, b)",
        "bcsel@32(a, 1.0, 0.0) => b2f32(a)",
        "bcsel@32(a, 0.0, 1.0) => b2f32(inot(a))",
        "bcsel@32(a, 1, 0) => b2i32(a)",
        "bcsel@32(a, 0, 1) => b2i32(inot(a))",
        "bcsel(ieq(a, b), a, b) => b",
        "bcsel(ine(a, b), a, b) => a",
        "bcsel(ilt(a, b), a, b) => imin(a, b)",
        "bcsel(ilt(a, b), b, a) => imax(a, b)",
        "bcsel(ult(a, b), a, b) => umin(a, b)",
        "bcsel(ult(a, b), b, a) => umax(a, b)",
        "bcsel(ilt(a, 0), ineg(a), a) => iabs(a)",
        "bcsel(flt(a, b), a, b) ~> fmin(a, b)",
        "bcsel(flt(a, b), b, a) ~> fmax(a, b)",
        "bcsel(flt(a, 0.0), fneg(a), a) ~> fabs(a)",
        "fmul(bcsel@once(a, #b, #c), #d) => bcsel(a, fmul(b, d), fmul(c, d))",
        "fadd(bcsel@once(a, #b, #c), #d) => bcsel(a, fadd(b, d), fadd(c, d))",
        "iadd(bcsel@once(a, #b, #c), #d) => bcsel(a, iadd(b, d), iadd(c, d))",
    ])
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_keeps_the_meaning() {
        assert_eq!(COMPOUND_RULES.find_counterexample(), None);
        assert_eq!(SOURCE_RULES.find_counterexample(), None);
    }
}
