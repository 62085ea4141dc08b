//! Integer algebra that the lowering itself gives cause for, or that only this hardware gains by.

use std::sync::LazyLock;

use super::Rules;

/// These go with the rules of [`super::optimize`] and with [`super::simplify_bits`].
pub static INTEGER_RULES: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        "ushr(ishl(a, #b), b) => iand(a, ushr(-1, b))",
        "ushr(ushr(a@32, #b), #c) => bcsel(ult(iadd(iand(b, 31), iand(c, 31)), 32), ushr(a, iadd(b, c)), 0)",
        "ushr(iand@once(a, #b), #c) => iand(ushr(a, c), ushr(b, c))",
        "ishl(imul@once(a, #b), #c) => imul(a, ishl(b, c))",
        "imul(ishl@once(a, #b), #c) => imul(a, ishl(c, b))",
        "iadd(imul@once(a, b), imul@once(a, c)) => imul(a, iadd(b, c))",
        "iadd(ishl@once(a, #b), ishl@once(c, b)) => ishl(iadd(a, c), b)",
        "imul(b2i(a@1), b@wide) => bcsel(a, b, 0)",
        // A quotient with the sign of its dividend put back.
        "imul(imin(imax(a@32, -1), 1), ushr(iabs(a), #b)) => \
         bcsel(ilt(a, 0), ineg(ushr(iabs(a), b)), ushr(iabs(a), b))",
    ])
});

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_keeps_the_meaning() {
        assert_eq!(super::INTEGER_RULES.find_counterexample(), None);
    }
}
