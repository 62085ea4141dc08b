//! Tests rules against the meanings in the table of operations.

use super::Rule;
use super::apply::{Bindings, build, own_size};
use super::syntax::{Expr, SIZES, Term};
use crate::passes::fold;
use crate::*;

const SMALL_TRIALS: u64 = 16;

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

#[cfg(test)]
impl super::Rules {
    /// Describes the first rule that is wrong.
    pub(crate) fn find_counterexample(&self) -> Option<String> {
        self.texts.iter().find_map(|text| {
            let checked = super::syntax::rule(text, &self.conditions).and_then(|rule| rule.check(300));
            checked.err().map(|cause| format!("{text}: {cause}"))
        })
    }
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
    /// Tries it on so many sets of awkward numbers at each size that it allows. Gives how many of those the pattern
    /// matched, or else a counterexample.
    ///
    /// A `~>` rule is tried on moderate floats, and may be off by rounding.
    pub(super) fn check(&self, trials: u64) -> Result<u32, String> {
        let variables = self.pattern.variables().max().map_or(0, |last| last + 1);
        let mut agreements = 0;
        for choice in 0..SIZES.len().pow(variables as u32 + 1) {
            let size = |i: usize| SIZES[choice / SIZES.len().pow(i as u32) % SIZES.len()];
            let sizes: Vec<u8> = (0..=variables).map(size).collect();
            let is_idle = |index| self.pattern.variables().all(|used| used != index);
            if (0..variables).any(|index| is_idle(index) && sizes[index] != SIZES[0]) {
                continue;
            }
            for trial in 0..trials {
                match self.trial(&sizes, trial) {
                    Trial::IllTyped => break,
                    Trial::Skipped => {}
                    Trial::Agrees => agreements += 1,
                    Trial::Differs(how) => return Err(how),
                }
            }
        }
        if agreements > 0 {
            Ok(agreements)
        } else {
            Err("no numbers of any size match the pattern".to_owned())
        }
    }

    /// Small numbers come first, as they make the plainest counterexamples. After those, every other trial draws on the
    /// rule's own constants and on the number before, which chance would seldom hit.
    fn numbers(&self, sizes: &[u8], trial: u64) -> Vec<u64> {
        let parts = [self.pattern.parts(), self.replacement.parts()].concat();
        let mut numbers = Vec::<u64>::new();
        for (index, &size) in (0..).zip(sizes) {
            let is_tame = self.is_inexact && size >= 16;
            if trial < SMALL_TRIALS && !is_tame {
                let small = trial >> (2 * (index % 2)) & 3;
                let is_float = size >= 16 && self.is_read_as_float(index as usize);
                numbers.push(if is_float {
                    number::from_float(small as f64, size)
                } else {
                    small & number::mask(size)
                });
                continue;
            }
            let literals = parts.iter().filter_map(|part| part.term.literal(size));
            let near = literals.flat_map(|raw| [raw, raw.wrapping_add(1), raw.wrapping_sub(1)]);
            let known = Vec::from_iter(near.chain(numbers.last().copied()));
            let dice = (trial * 8 + index).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
            let drawn =
                known.get(dice as usize % (2 * known.len()).max(1)).filter(|_| trial % 2 == 1 && !is_tame);
            numbers.push(drawn.map_or_else(
                || awkward_number(trial * 8 + index, size, is_tame),
                |raw| raw & number::mask(size),
            ));
        }
        numbers
    }

    fn is_read_as_float(&self, index: usize) -> bool {
        self.pattern.parts().iter().any(|part| {
            let mut operands =
                part.term.ops().into_iter().flat_map(|op| part.operands.iter().zip(op.info().inputs));
            operands.any(|(operand, input)| {
                matches!(operand.term, Term::Variable { index: own, .. } if own == index)
                    && input.ty.base == BaseType::Float
            })
        })
    }

    /// Each variable of the pattern with its number.
    fn assignments(&self, numbers: &[u64], sizes: &[u8]) -> String {
        let used = std::collections::BTreeSet::from_iter(self.pattern.variables());
        let assignment = |index: usize| {
            format!(
                "{} = {}",
                char::from(b'a' + index as u8),
                shown(numbers[index], sizes[index], self.is_read_as_float(index))
            )
        };
        Vec::from_iter(used.into_iter().map(assignment)).join(", ")
    }

    fn gives_float(&self) -> bool {
        self.pattern.term.ops().iter().any(|op| op.info().output.ty.base == BaseType::Float)
    }

    /// `sizes` has each variable's size, and then the result's.
    fn trial(&self, sizes: &[u8], trial: u64) -> Trial {
        let Some((&bits, sizes)) = sizes.split_last() else { return Trial::IllTyped };
        let shader = Shader::new(Stage::Compute);
        Function::new("trial").build(Cursor::End, |b| {
            let mut bindings = Bindings::default();
            let numbers = self.numbers(sizes, trial);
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
                Some((got, _)) => {
                    let [want, got] = [want, got].map(|raw| shown(raw, bits, self.gives_float()));
                    let numbers = self.assignments(&numbers, sizes);
                    Trial::Differs(format!("it is wrong for {numbers}: the pattern gives {want}, and the replacement {got}"))
                }
                None => Trial::Differs(format!(
                    "where the pattern's result has {bits} bits, the sizes in the replacement do not fit; narrow the pattern, as in `a@32`"
                )),
            }
        })
    }

    fn agrees(&self, got: u64, want: u64, bits: u8) -> bool {
        let is_float = self.gives_float();
        let x = number::to_float(got, bits);
        let y = number::to_float(want, bits);
        let is_close = !y.is_finite() || (x - y).abs() <= 0.02 * (1.0 + y.abs());
        got == want || (is_float && x.is_nan() && y.is_nan()) || (self.is_inexact && bits >= 16 && is_close)
    }
}

fn shown(raw: u64, bits: u8, is_float: bool) -> String {
    let size = if bits == 32 { String::new() } else { format!(" ({bits} bits)") };
    match number::to_int(raw, bits) {
        _ if bits == 1 => (raw != 0).to_string(),
        _ if is_float && bits == 32 => format!("{:?}", f32::from_bits(raw as u32)),
        _ if is_float => format!("{:?}{size}", number::to_float(raw, bits)),
        small @ -999..=99_999 => format!("{small}{size}"),
        _ => format!("{raw:#x}{size}"),
    }
}
