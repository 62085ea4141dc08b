//! Algebraic rewriting by a table of patterns.
//!
//! A rule is `pattern => replacement`, or `pattern ~> replacement` if it can change a float result, in which
//! case it passes over instructions that are exact or preserve special values.
//!
//! | in a pattern | matches |
//! | --- | --- |
//! | `a` to `h` | any scalar; the same one each time |
//! | `#a` | a constant |
//! | `1`, `-1`, `0xff`, `1.0`, `true` | that constant, at any size |
//! | `fadd(a, b)` | that operation, either way round if it commutes |
//! | `b2f(a)`, `u2u(a)` | that conversion, to any size |
//! | `a@32`, `fadd@16(a, b)` | only at that size |
//! | `fmul@once(a, b)` | only if nothing else uses it |
//! | `#a@pow2`, `a@nonconst`, `a@narrow`, `a@wide` | only a power of two; no constant; 8 or 16 bits; over 1 bit |
//! | `a@rtz` | only in a shader whose `f2f16` rounds toward zero |
//!
//! `lo`, `hi` and `pair` are short for the operations that split and join 64 bits. A replacement's constants
//! are folded, and the table is applied to its new instructions too.
//!
//! Matching is top-down on scalar instructions, and looks through copies. Each rule is expanded into all orders of
//! its commuting operands when the table is built, so the matcher never backtracks. What a rule has matched stays
//! in place for dead code elimination.

mod apply;
#[cfg(test)]
mod check;
mod syntax;

use cranelift_entity::SecondaryMap;

#[cfg(test)]
pub(super) use self::check::awkward_number;
use self::syntax::{Expr, Term};
use crate::*;

/// A named test that a pattern can put on a scalar, as in `a@name`.
pub(crate) type Condition = (&'static str, fn(&Function, Scalar) -> bool);

const CONDITIONS: &[Condition] = &[
    ("pow2", |func, scalar| func.constant(scalar).is_some_and(u64::is_power_of_two)),
    ("nonconst", |func, scalar| func.constant(scalar).is_none()),
    ("narrow", |func, scalar| matches!(func.bit_size(scalar.value), 8 | 16)),
    ("rtz", |func, _| func.float_controls.half.rounds_to_zero),
    ("wide", |func, scalar| func.bit_size(scalar.value) > 1),
];

struct Rule {
    #[cfg(test)]
    text: &'static str,
    pattern: Expr,
    replacement: Expr,
    is_inexact: bool,
}

/// What makes a scalar, as far as it takes to rule most patterns out.
#[derive(Clone, Copy, PartialEq)]
enum Head {
    Any,
    Constant,
    Op(AluOp),
}

/// A rule's pattern, with its commuting operands in one of their orders.
struct Variant {
    rule: usize,
    pattern: Expr,
    heads: [Head; 4],
}

/// A compiled table of rules. Earlier rules win.
pub struct Rules {
    rules: Vec<Rule>,
    by_root: Vec<Vec<Variant>>,
    counts_uses: bool,
}

type UseCounts = Option<SecondaryMap<Value, u32>>;

impl Rules {
    /// Panics on a malformed rule, as tables are part of the program.
    pub fn new(rules: &[&'static str]) -> Self {
        Self::with_conditions(rules, &[])
    }

    pub(crate) fn with_conditions(texts: &[&'static str], conditions: &[Condition]) -> Self {
        let conditions = [CONDITIONS, conditions].concat();
        let parse =
            |text| syntax::rule(text, &conditions).unwrap_or_else(|| panic!("malformed rule: {text}"));
        let rules: Vec<Rule> = texts.iter().copied().map(parse).collect();
        let mut by_root: Vec<Vec<Variant>> = AluOp::ALL.iter().map(|_| Vec::new()).collect();
        for (rule, Rule { pattern, .. }) in rules.iter().enumerate() {
            for pattern in pattern.orderings() {
                let heads = std::array::from_fn(|i| pattern.operands.get(i).map_or(Head::Any, Expr::head));
                for root in pattern.ops() {
                    by_root[root as usize].push(Variant { rule, pattern: pattern.clone(), heads });
                }
            }
        }
        Self { rules, by_root, counts_uses: texts.iter().any(|text| text.contains("@once")) }
    }

    /// Rewrites the scalar instructions that match, in one sweep.
    pub fn apply(&self, func: &mut Function) -> bool {
        if !func.may_have_alu(|op, _| !self.by_root[op as usize].is_empty()) {
            return false;
        }
        let mut uses = self.counts_uses.then(|| func.use_counts());
        func.rewrite(|b, value| self.rewrite(b, value, &mut uses))
    }

    /// Without use counts, `@once` never matches.
    pub(super) fn rewrite(&self, b: &mut Builder, value: Value, uses: &mut UseCounts) -> Rewrite {
        let Some(scalar) = self.replacement(b, value, uses, 0) else { return Rewrite::Keep };
        let new = b.value(scalar);
        if let Some(uses) = uses {
            uses[new] += uses[value];
        }
        Rewrite::Replace(new)
    }
}

impl Expr {
    fn head(&self) -> Head {
        match self.term {
            Term::Op(op) => Head::Op(op),
            Term::Int(_) | Term::Float(_) | Term::Variable { is_constant: true, .. } => Head::Constant,
            Term::Variable { .. } | Term::Convert(..) => Head::Any,
        }
    }

    /// The operations that its root can be.
    fn ops(&self) -> Vec<AluOp> {
        match self.term {
            Term::Op(op) => vec![op],
            Term::Convert(from, to) => [8, 16, 32, 64]
                .into_iter()
                .filter_map(|bits| AluOp::conversion(from, AluType::new(to, bits)))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Every way of writing it with commuting operands swapped.
    fn orderings(&self) -> Vec<Expr> {
        let mut all = vec![Expr { operands: Vec::new(), ..self.clone() }];
        for operand in &self.operands {
            let choices = operand.orderings();
            let with = |start: &Expr, choice: &Expr| Expr {
                operands: start.operands.iter().chain([choice]).cloned().collect(),
                ..start.clone()
            };
            all = all.iter().flat_map(|start| choices.iter().map(|choice| with(start, choice))).collect();
        }
        if matches!(self.term, Term::Op(op) if op.is_commutative()) {
            all.extend(all.clone().into_iter().map(|mut swapped| {
                swapped.operands.swap(0, 1);
                swapped
            }));
        }
        all
    }
}
