//! Tests rules against the meanings in the table of operations.

use super::apply::{Bindings, build, own_size};
use super::syntax::{Expr, Term};
use super::{Rule, Rules};
use crate::passes::fold;
use crate::*;

const SIZES: [u8; 5] = [1, 8, 16, 32, 64];
const TRIALS: u64 = 300;

/// One of a fixed series of numbers that are likely to trip a rule. `tame` ones are moderate floats.
pub(crate) fn awkward_number(seed: u64, bits: u8, tame: bool) -> u64 {
    let mix = |x: u64| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let random = mix(mix(mix(seed + 1)));
    let (choice, rest) = (random >> 58, mix(random) >> 8);
    let float = |value: f64| number::from_float(value, bits);
    let specials = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let raw = match choice % 8 {
        _ if tame => float(((rest % 23) as f64 - 11.3) / 4.0),
        0 => rest % 34,
        1 => (rest % 4).wrapping_neg(),
        2 => 1 << (rest % u64::from(bits)),
        3 => number::mask((rest % u64::from(bits)) as u8 + 1),
        4 => float(specials[rest as usize % specials.len()]),
        5 => float(((rest % 64) as f64 - 32.0) / 8.0),
        6 => mix(rest) >> (rest % 64),
        _ => mix(rest) >> 3 ^ random << 32,
    };
    raw & number::mask(bits)
}

impl Rules {
    /// Tries every rule on awkward numbers of every size, and describes the first that is wrong.
    ///
    /// A `~>` rule is tried on moderate floats, and may be off by rounding.
    pub(crate) fn find_counterexample(&self) -> Option<String> {
        self.texts.iter().find_map(|text| {
            let Some(rule) = super::syntax::rule(text, &self.conditions) else {
                return Some(format!("{text}: it is malformed"));
            };
            let variables = count_variables(&rule.pattern);
            let mut tried = false;
            for choice in 0..SIZES.len().pow(variables as u32 + 1) {
                let size = |i: usize| SIZES[choice / SIZES.len().pow(i as u32) % SIZES.len()];
                let sizes: Vec<u8> = (0..=variables).map(size).collect();
                for trial in 0..TRIALS {
                    match rule.trial(&sizes, trial) {
                        Trial::IllTyped => break,
                        Trial::Skipped => {}
                        Trial::Agrees => tried = true,
                        Trial::Differs(how) => return Some(format!("{text}: {how}")),
                    }
                }
            }
            (!tried).then(|| format!("{text}: no numbers match the pattern"))
        })
    }
}

fn count_variables(expr: &Expr) -> usize {
    let own = if let Term::Variable { index, .. } = expr.term { index + 1 } else { 0 };
    expr.operands.iter().map(count_variables).fold(own, usize::max)
}

/// Whether the sizes and conditions hold that the pattern puts on its variables, or `None` for sizes.
fn admits(func: &Function, expr: &Expr, bindings: &Bindings) -> Option<bool> {
    let mut holds = true;
    if let Term::Variable { index, .. } = expr.term {
        let scalar = bindings[index]?;
        expr.bits.is_none_or(|bits| bits == func.bit_size(scalar.value)).then_some(())?;
        holds = expr.condition.is_none_or(|(name, holds)| name == "nonconst" || holds(func, scalar));
    }
    expr.operands.iter().try_fold(holds, |holds, operand| Some(admits(func, operand, bindings)? && holds))
}

enum Trial {
    IllTyped,
    Skipped,
    Agrees,
    Differs(String),
}

impl Rule {
    /// `sizes` has each variable's size, and then the result's.
    fn trial(&self, sizes: &[u8], trial: u64) -> Trial {
        let Some((&bits, sizes)) = sizes.split_last() else { return Trial::IllTyped };
        let shader = Shader::new(Stage::Compute);
        Function::new("trial").build(Cursor::End, |b| {
            let mut bindings = Bindings::default();
            let tame = |size: u8| self.is_inexact && size >= 16;
            let numbers: Vec<_> =
                (0..).zip(sizes).map(|(i, &size)| awkward_number(trial * 8 + i, size, tame(size))).collect();
            for (i, &size) in sizes.iter().enumerate() {
                bindings[i] = Some(b.imm(numbers[i], size).into());
            }
            let evaluate = |b: &mut Builder, expr: &Expr| {
                let mut is_valid = true;
                let result = build(b, expr, bits, &bindings, &mut |b, new| {
                    is_valid &= validate::instruction(&shader, b, &b[new]).is_ok();
                    let constant = b[new]
                        .as_alu()
                        .filter(|_| is_valid)
                        .and_then(|alu| fold::evaluate(b, alu, b[new].def));
                    constant.map_or(new, |raw| b.imm(raw[0], b.bit_size(new))).into()
                });
                b.constant(result).filter(|_| b.bit_size(result.value) == bits).map(|raw| (raw, result))
            };
            let is_sized = own_size(b, &self.pattern, &bindings).is_none_or(|own| own == bits);
            let Some((admitted, (want, result))) = admits(b, &self.pattern, &bindings)
                .filter(|_| is_sized)
                .and_then(|holds| Some((holds, evaluate(b, &self.pattern)?)))
            else {
                return Trial::IllTyped;
            };
            if !admitted || self.pattern.condition.is_some_and(|(_, holds)| !holds(b, result)) {
                return Trial::Skipped;
            }
            match evaluate(b, &self.replacement) {
                Some((got, _)) if self.agrees(got, want, bits) => Trial::Agrees,
                got => Trial::Differs(format!(
                    "{numbers:x?} of {sizes:?} bits give {:x?}, not {want:x}",
                    got.map(|got| got.0)
                )),
            }
        })
    }

    fn agrees(&self, got: u64, want: u64, bits: u8) -> bool {
        let is_float = self.pattern.term.ops().iter().any(|op| op.info().output.ty.base == BaseType::Float);
        let x = number::to_float(got, bits);
        let y = number::to_float(want, bits);
        let is_close = !y.is_finite() || (x - y).abs() <= 0.02 * (1.0 + y.abs());
        got == want || (is_float && x.is_nan() && y.is_nan()) || (self.is_inexact && bits >= 16 && is_close)
    }
}

#[test]
fn a_wrong_rule_is_found_out() {
    assert!(Rules::new(&["fadd(a, 0.0) => a"]).find_counterexample().is_some());
    assert!(Rules::new(&["ushr(ishl(a, b), b) => a"]).find_counterexample().is_some());
}
