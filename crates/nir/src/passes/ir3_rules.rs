//! Rewrites into the forms that ir3's instructions have. The back end picks those that a GPU can use.

use std::sync::LazyLock;

use super::Rules;

/// Operations that ir3 lacks, but that a dump of its input may still have.
pub static MISSING: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        "fisfinite(a@32) => ult(iand(a, 0x7fffffff), 0x7f800000)",
        "fisfinite(a@16) => ult(iand(a, 0x7fff), 0x7c00)",
        "fmulz(a, b) => bcsel(feq(fmin(fabs(a), fabs(b)), 0.0), 0.0, fmul(a, b))",
    ])
});

/// Forms that every Adreno has.
pub static EVERY_GPU: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        "iadd(a, ineg(b)) => isub(a, b)",
        "iadd(imul24@once(a, b), c) => imad24_ir3(a, b, c)",
        "iadd(umul24@once(a, b), c) => umad24(a, b, c)",
        // The minimum has flushed a denormal and has no sign, so it is zero in all its bits or not at all.
        "bcsel@32(feq(fmin@32(fabs(a), fabs(b)), 0.0), c, d) => icsel_eqz(fmin(fabs(a), fabs(b)), c, d)",
        "bcsel@32(ine(a@32, 0), b, c) => icsel_eqz(a, c, b)",
        "bcsel@32(ieq(a@32, 0), b, c) => icsel_eqz(a, b, c)",
        "inot(flt@once(a, b)) ~> fge(a, b)",
        "inot(fge@once(a, b)) ~> flt(a, b)",
        "iand(inot@once(a@1), inot@once(b)) => inot(ior(a, b))",
        "ior(inot@once(a@1), inot@once(b)) => inot(iand(a, b))",
    ])
});

/// A shift or an `and` with the logic after it. A large constant then takes a move, but that waits for nothing and is shared.
pub static SHIFT_AND_LOGIC: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        "iand@32(ushr@once(a, b), c) => shrm_ir3(a, b, c)",
        "iand@32(ishl@once(a, b), c) => shlm_ir3(a, b, c)",
        "ior@32(ushr@once(a, b), c) => shrg_ir3(a, b, c)",
        "ior@32(ishl@once(a, b), c) => shlg_ir3(a, b, c)",
        "ior(iand@once(a, b), c) => andg_ir3(a, b, c)",
    ])
});

/// For GPUs that have `sad`.
pub static THREE_WAY_ADD: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        "iadd@32(iadd@once(a@nonconst, b), c) => iadd3(b, a, c)",
        "iadd@32(ishl@once(a, 1), b) => iadd3(a, a, b)",
    ])
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_keep_the_meaning() {
        for rules in [&MISSING, &EVERY_GPU, &SHIFT_AND_LOGIC, &THREE_WAY_ADD] {
            assert_eq!(rules.find_counterexample(), None);
        }
    }
}
