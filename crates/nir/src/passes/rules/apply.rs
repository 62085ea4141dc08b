//! Matching a pattern, and building its replacement.

use smallvec::SmallVec;

use super::syntax::{Expr, MAX_VARIABLES, Term};
use super::{Head, Rules, UseCounts, Variant};
use crate::passes::fold;
use crate::*;

pub(super) type Bindings = [Option<Scalar>; MAX_VARIABLES];

struct Matcher<'a> {
    func: &'a Function,
    uses: &'a UseCounts,
    bindings: Bindings,
    /// The float controls of the instructions matched.
    flags: AluFlags,
    /// The instructions matched, the root first.
    matched: SmallVec<[Value; 4]>,
}

impl Matcher<'_> {
    fn matches(&mut self, pattern: &Expr, scalar: Scalar) -> bool {
        let inst = &self.func[scalar.value];
        let bits = inst.def.bit_size;
        let fits = pattern.bits.is_none_or(|wanted| wanted == bits)
            && (!pattern.once || self.uses.as_ref().is_some_and(|uses| uses[scalar.value] <= 1))
            && pattern.condition.is_none_or(|(_, holds)| holds(self.func, scalar));
        fits && match (pattern.term, &inst.kind) {
            (Term::Variable { index, is_constant }, kind) => {
                (!is_constant || matches!(kind, InstKind::Const(_)))
                    && *self.bindings[index].get_or_insert(scalar) == scalar
            }
            (Term::Op(op), InstKind::Alu(alu)) => alu.op == op && self.operands(pattern, alu, scalar),
            (Term::Convert(from, to), InstKind::Alu(alu)) => {
                AluOp::conversion(from, AluType::new(to, bits)) == Some(alu.op)
                    && self.operands(pattern, alu, scalar)
            }
            (literal, InstKind::Const(raw)) => {
                literal.literal(bits) == Some(raw[usize::from(scalar.component)])
            }
            _ => false,
        }
    }

    fn operands(&mut self, pattern: &Expr, alu: &Alu, Scalar { value, component }: Scalar) -> bool {
        self.matched.push(value);
        self.flags |= alu.flags & AluFlags::FLOAT_CONTROLS;
        let mut pairs = pattern.operands.iter().zip(&alu.srcs);
        pairs.all(|(operand, src)| self.matches(operand, self.func.chase(src.channel(component))))
    }
}

impl Rules {
    /// Builds what the first rule that matches `value` makes of it.
    pub(super) fn replacement(
        &self,
        b: &mut Builder,
        value: Value,
        uses: &UseCounts,
        depth: u32,
    ) -> Option<Scalar> {
        let alu = b[value].as_alu().filter(|_| b.components(value) == 1)?;
        let variants = Some(self.variants(alu.op)).filter(|variants| !variants.is_empty())?;
        let gives_float = alu.op.info().output.ty.base == BaseType::Float;
        let mut heads = [Head::Any; 4];
        for (head, src) in heads.iter_mut().zip(&alu.srcs) {
            *head = match &b[b.chase(src.channel(0)).value].kind {
                InstKind::Alu(alu) => Head::Op(alu.op),
                InstKind::Const(_) => Head::Constant,
                _ => Head::Any,
            };
        }
        let may_match = |variant: &&Variant| {
            variant.heads.iter().zip(&heads).all(|(wanted, head)| *wanted == Head::Any || wanted == head)
        };
        let (Variant { rule, text, .. }, bindings, flags, matched) =
            variants.iter().filter(may_match).find_map(|variant| {
                let rule = &variant.rule;
                let mut matcher = Matcher {
                    func: b,
                    uses,
                    bindings: Bindings::default(),
                    flags: AluFlags::empty(),
                    matched: SmallVec::new(),
                };
                let applies = matcher.matches(&rule.pattern, value.into())
                    && (!rule.is_inexact || matcher.flags.is_empty());
                applies.then_some((variant, matcher.bindings, matcher.flags, matcher.matched))
            })?;
        matched[1..].iter().for_each(|&inner| b.absorb(inner));
        let text = &*self.texts[*text];
        b.note_firing(text, value);
        let outer = std::mem::replace(&mut b.flags, flags);
        let mut finish = |b: &mut Builder, new: Value| {
            let constant = b[new].as_alu().and_then(|alu| fold::evaluate(b, alu, b[new].def));
            let is_final = constant.is_some() || depth == self.most_depth;
            if let Some(constant) = constant {
                b[new].kind = InstKind::Const(constant);
            }
            b.note_making(text, value, new);
            if is_final {
                new.into()
            } else {
                self.replacement(b, new, uses, depth + 1).unwrap_or(new.into())
            }
        };
        let bits = b.bit_size(value);
        let mut result = build(b, &rule.replacement, bits, &bindings, &mut finish);
        // Even `a * 1.0` flushes a denormal.
        if gives_float && !b.is_canonical(result) {
            let flushed = b.fcanonicalize(result);
            result = finish(b, flushed);
        }
        b.flags = outer;
        Some(result)
    }
}

/// The size that an expression must have; `None` if it takes the size that its place needs.
pub(super) fn own_size(func: &Function, expr: &Expr, bindings: &Bindings) -> Option<u8> {
    expr.bits.or_else(|| match expr.term {
        Term::Variable { index, .. } => bindings[index].map(|scalar| func.bit_size(scalar.value)),
        Term::Op(op) if op.info().output.ty.bits != 0 => Some(op.info().output.ty.bits),
        Term::Op(op) => shared_size(func, op, expr, bindings),
        _ => None,
    })
}

/// The size of the operands that `op` takes at any size.
fn shared_size(func: &Function, op: AluOp, expr: &Expr, bindings: &Bindings) -> Option<u8> {
    let operands = expr.operands.iter().zip(op.info().inputs);
    operands
        .filter(|(_, input)| input.ty.bits == 0)
        .find_map(|(operand, _)| own_size(func, operand, bindings))
}

/// Builds `expr` for a place that needs `bits` bits. `finish` sees each new operation, and may replace it.
pub(super) fn build(
    b: &mut Builder,
    expr: &Expr,
    bits: u8,
    bindings: &Bindings,
    finish: &mut impl FnMut(&mut Builder, Value) -> Scalar,
) -> Scalar {
    let bits = expr.bits.unwrap_or(bits);
    let op = match expr.term {
        Term::Variable { index, .. } => {
            return bindings[index].expect("the pattern binds the replacement's variables");
        }
        Term::Op(op) => op,
        Term::Convert(from, to) => AluOp::conversion(from, AluType::new(to, bits)).unwrap_or(AluOp::Mov),
        literal => return b.imm(literal.literal(bits).unwrap_or(0), bits).into(),
    };
    let info = op.info();
    let shared =
        shared_size(b, op, expr, bindings).unwrap_or(if info.output.ty.bits == 0 { bits } else { 32 });
    let operands = expr.operands.iter().zip(info.inputs).map(|(operand, input)| {
        build(b, operand, if input.ty.bits == 0 { shared } else { input.ty.bits }, bindings, finish).into()
    });
    let operands: SmallVec<[Operand; 4]> = operands.collect();
    if matches!(expr.term, Term::Convert(from, to) if from == to && shared == bits) {
        return operands[0].src.channel(0);
    }
    let new = b.alu(op, &operands);
    finish(b, new)
}
