//! Algebraic simplifications that help on any GPU.

use std::sync::LazyLock;

use super::Rules;
use crate::Function;

pub fn simplify(func: &mut Function) -> bool {
    RULES.apply(func)
}

pub(super) static RULES: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        // Floats
        "fadd(a, -0.0) => a",
        "fadd(a, 0.0) ~> a",
        "fadd(fneg(a), a) ~> 0.0",
        "fadd(#a, fadd(#b, c)) ~> fadd(c, fadd(a, b))",
        "fmul(a, 1.0) => a",
        "fmul(a, -1.0) => fneg(a)",
        "fmul(a, 0.0) ~> 0.0",
        "fmul(#a, fmul(#b, c)) ~> fmul(c, fmul(a, b))",
        "fmul(fneg(a), fneg(b)) => fmul(a, b)",
        "ffma(a, 0.0, b) ~> b",
        "ffma(a, 1.0, b) => fadd(a, b)",
        "ffma(a, b, 0.0) ~> fmul(a, b)",
        "fneg(fneg(a)) => a",
        "fabs(fneg(a)) => fabs(a)",
        "fabs(fabs(a)) => fabs(a)",
        "fsat(fsat(a)) => fsat(a)",
        "fsat(b2f(a@1)) => b2f(a)",
        "fmin(a, a) => a",
        "fmax(a, a) => a",
        "fmin(fmax(a, 0.0), 1.0) => fsat(a)",
        "fmax(fmin(a, 1.0), 0.0) ~> fsat(a)",
        "fsat(fmax(a, 0.0)) => fsat(a)",
        "fmax(#a, fmax(#b, c)) => fmax(c, fmax(a, b))",
        "fmin(#a, fmin(#b, c)) => fmin(c, fmin(a, b))",
        "frcp(frcp(a)) ~> a",
        "frcp(fsqrt(a)) ~> frsq(a)",
        "frcp(frsq(a)) ~> fsqrt(a)",
        "fexp2(flog2(a)) ~> a",
        "flog2(fexp2(a)) ~> a",
        "f2i32(ftrunc(a)) => f2i32(a)",
        "f2f16(f2f32(a@16)) => a",
        // Integers
        "iadd(a, 0) => a",
        "iadd(ineg(a), a) => 0",
        "iadd(#a, iadd(#b, c)) => iadd(c, iadd(a, b))",
        "iadd(ineg(a), iadd(a, b)) => b",
        "ineg(ineg(a)) => a",
        "iabs(ineg(a)) => iabs(a)",
        "imul(a, 0) => 0",
        "imul(a, 1) => a",
        "imul(a, -1) => ineg(a)",
        "imul(a, #b@pow2) => ishl(a, find_lsb(b))",
        "imul(#a, imul(#b, c)) => imul(c, imul(a, b))",
        "imin(a, a) => a",
        "imax(a, a) => a",
        "umin(a, a) => a",
        "umax(a, a) => a",
        // Bits
        "iand(a, 0) => 0",
        "iand(a, -1) => a",
        "iand(a, a) => a",
        "iand(#a, iand(#b, c)) => iand(c, iand(a, b))",
        "ior(a, 0) => a",
        "ior(a, -1) => -1",
        "ior(a, a) => a",
        "ixor(a, 0) => a",
        "ixor(a, -1) => inot(a)",
        "ixor(a, a) => 0",
        "inot(inot(a)) => a",
        "ishl(a, 0) => a",
        "ishr(a, 0) => a",
        "ushr(a, 0) => a",
        "ishl(0, a) => 0",
        "ushr(0, a) => 0",
        "ishl(ishl(a@32, #b), #c) => bcsel(ult(iadd(iand(b, 31), iand(c, 31)), 32), ishl(a, iadd(b, c)), 0)",
        "lo(pair(a, b)) => a",
        "hi(pair(a, b)) => b",
        "pair(lo(a), hi(a)) => a",
        "u2u32(a@32) => a",
        "i2i32(a@32) => a",
        "u2u16(u2u32(a@16)) => a",
        "u2u16(i2i32(a@16)) => a",
        "i2i16(u2u32(a@16)) => a",
        "i2i16(i2i32(a@16)) => a",
        // Comparisons
        "ieq(a, a) => true",
        "ine(a, a) => false",
        "ilt(a, a) => false",
        "ige(a, a) => true",
        "ult(a, 0) => false",
        "uge(a, 0) => true",
        "ieq(a@1, true) => a",
        "ieq(a@1, false) => inot(a)",
        "ine(a@1, false) => a",
        "ine(b2i(a@1), 0) => a",
        "ieq(b2i(a@1), 0) => inot(a)",
        "fneu(b2f(a@1), 0.0) => a",
        "feq(b2f(a@1), 0.0) => inot(a)",
        "inot(ieq(a, b)) => ine(a, b)",
        "inot(ine(a, b)) => ieq(a, b)",
        "inot(ilt(a, b)) => ige(a, b)",
        "inot(ige(a, b)) => ilt(a, b)",
        "inot(ult(a, b)) => uge(a, b)",
        "inot(uge(a, b)) => ult(a, b)",
        "inot(feq(a, b)) => fneu(a, b)",
        "inot(fneu(a, b)) => feq(a, b)",
        // Booleans, which old dumps hold as 0 or all ones
        "b2b1(a@1) => a",
        "b2b1(b2b32(a@1)) => a",
        "ine(b2b32(a@1), 0) => a",
        "inot(b2b32(a@1)) => b2b32(inot(a))",
        "iand(b2b32(a@1), b2b32(b@1)) => b2b32(iand(a, b))",
        "ior(b2b32(a@1), b2b32(b@1)) => b2b32(ior(a, b))",
        // Selection
        "bcsel(true, a, b) => a",
        "bcsel(false, a, b) => b",
        "bcsel(a, b, b) => b",
        "bcsel(inot(a), b, c) => bcsel(a, c, b)",
        "bcsel(a, bcsel(a, b, c), d) => bcsel(a, b, d)",
        "bcsel(a, b, bcsel(a, c, d)) => bcsel(a, b, d)",
        "bcsel(a, true, b@1) => ior(a, b)",
        "bcsel(a, b@1, false) => iand(a, b)",
        "bcsel(a, false, b@1) => iand(inot(a), b)",
        "bcsel(a, b@1, true) => ior(inot(a), b)",
    ])
});

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_keeps_the_meaning() {
        assert_eq!(super::RULES.find_counterexample(), None);
    }
}
