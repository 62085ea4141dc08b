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
//! its commuting operands when it is read, so the matcher never backtracks. What a rule has matched stays
//! in place for dead code elimination.

mod apply;
mod check;
mod given;
mod syntax;

use std::borrow::Cow;
use std::sync::OnceLock;

use cranelift_entity::SecondaryMap;

#[cfg(test)]
pub(super) use self::check::awkward_number;
pub use self::given::{GivenRules, RuleFault};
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

#[derive(Clone)]
struct Rule {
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

/// A rule, with its pattern's commuting operands in one of their orders.
struct Variant {
    rule: Rule,
    /// Into the table's texts.
    text: usize,
    heads: [Head; 4],
}

/// The rules for one operation. They are read when that is first met, since a short compile meets few.
#[derive(Default)]
struct Group {
    /// Into the table's texts.
    members: Vec<usize>,
    variants: OnceLock<Vec<Variant>>,
}

/// A table of rules. Earlier rules win.
pub struct Rules {
    texts: Vec<Cow<'static, str>>,
    conditions: Vec<Condition>,
    /// The group of each operation; the first is empty.
    group_of: Vec<u8>,
    groups: Vec<Group>,
    counts_uses: bool,
    /// How many times over a replacement is itself rewritten.
    most_depth: u32,
}

type UseCounts = Option<SecondaryMap<Value, u32>>;

impl Rules {
    /// A malformed rule never applies. Each table's test finds such a one.
    pub fn new(rules: &[&'static str]) -> Self {
        Self::with_conditions(rules, &[])
    }

    pub(crate) fn with_conditions(texts: &[&'static str], conditions: &[Condition]) -> Self {
        Self::of_texts(texts.iter().copied().map(Cow::Borrowed).collect(), conditions)
    }

    fn of_texts(texts: Vec<Cow<'static, str>>, conditions: &[Condition]) -> Self {
        let (mut group_of, mut groups) = (vec![0; AluOp::ALL.len()], vec![Group::default()]);
        for (index, text) in texts.iter().enumerate() {
            for root in syntax::root(text).into_iter().flat_map(Term::ops) {
                if group_of[root as usize] == 0 {
                    group_of[root as usize] = groups.len() as u8;
                    groups.push(Group::default());
                }
                groups[usize::from(group_of[root as usize])].members.push(index);
            }
        }
        let counts_uses = texts.iter().any(|text| text.contains("@once"));
        Self {
            texts,
            conditions: [CONDITIONS, conditions].concat(),
            group_of,
            groups,
            counts_uses,
            most_depth: 8,
        }
    }

    fn variants(&self, root: AluOp) -> &[Variant] {
        let group = &self.groups[usize::from(self.group_of[root as usize])];
        group.variants.get_or_init(|| {
            let read = |&text: &usize| Some((syntax::rule(&self.texts[text], &self.conditions).ok()?, text));
            let rules = group.members.iter().filter_map(read);
            let variants = |(rule, text): (Rule, usize)| {
                rule.pattern.orderings().into_iter().map(move |pattern| Variant {
                    text,
                    heads: std::array::from_fn(|i| pattern.operands.get(i).map_or(Head::Any, Expr::head)),
                    rule: Rule {
                        pattern,
                        replacement: rule.replacement.clone(),
                        is_inexact: rule.is_inexact,
                    },
                })
            };
            rules.flat_map(variants).collect()
        })
    }

    /// Rewrites the scalar instructions that match, in one sweep.
    pub fn apply(&self, func: &mut Function) -> bool {
        if !func.may_have_alu(|op, _| self.group_of[op as usize] != 0) {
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
