//! Fuses float products into the sums that read them.
//!
//! `mad` rounds its product, so it gives the same bits as the pair, and exact ones may be fused too.

use cranelift_entity::SecondaryMap;
use nir::{Alu, AluFlags, AluOp, AluSrc, Function, InstKind, Rewrite, Scalar, Value, passes};

/// One way to read a sum as `mad`.
struct Fusion {
    /// The product, or its negation.
    term: Value,
    product: Value,
    factors: [Scalar; 2],
    is_negated: bool,
    addend: Scalar,
}

/// A product is fused if that makes it unnecessary: if only sums of its own block read it.
pub fn fuse(func: &mut Function) {
    if !func.may_have_alu(|op, _| op == AluOp::Fadd) {
        return;
    }
    let uses = func.use_counts();
    let mut other_uses = uses.clone();
    let mut block_of = SecondaryMap::new();
    block_of.resize(func.insts.len());
    let mut negations = Vec::new();
    for block in func.block_order() {
        for &value in &func[block].insts {
            block_of[value] = Some(block);
            for term in plain_operands(func, value, AluOp::Fadd).into_iter().flatten() {
                let count = &mut other_uses[term.value];
                *count = count.saturating_sub((block_of[term.value] == Some(block)).into());
            }
            if func[value].as_alu().is_some_and(|alu| alu.op == AluOp::Fneg) {
                negations.push(value);
            }
        }
    }
    for negation in negations {
        if let Some([inner]) = func.operands_of(negation, AluOp::Fneg).filter(|_| other_uses[negation] == 0) {
            other_uses[inner.value] = other_uses[inner.value].saturating_sub(1);
        }
    }
    let changed = func.rewrite(|b, value| {
        let Some(terms) = plain_operands(b, value, AluOp::Fadd) else { return Rewrite::Keep };
        let fusable = |index: usize| {
            let negated = b.operands_of::<1>(terms[index], AluOp::Fneg);
            let product = negated.map_or(terms[index], |[inner]| inner).value;
            let factors = plain_operands(b, product, AluOp::Fmul).filter(|_| other_uses[product] == 0)?;
            Some(Fusion {
                term: terms[index].value,
                product,
                factors,
                is_negated: negated.is_some(),
                addend: terms[1 - index],
            })
        };
        let best = (0..2)
            .filter_map(fusable)
            .min_by_key(|fusion| (uses[fusion.product], std::cmp::Reverse(fusion.product)));
        let Some(Fusion { term, product, factors: [x, y], is_negated, addend }) = best else {
            return Rewrite::Keep;
        };
        b.absorb(term);
        b.absorb(product);
        b.flags |= b[product].as_alu().map_or(AluFlags::empty(), |alu| alu.flags & AluFlags::FLOAT_CONTROLS);
        let x = if is_negated { b.fneg(x).into() } else { x };

        let srcs = smallvec::SmallVec::from_slice(&[x, y, addend].map(AluSrc::from));
        b[value].kind = InstKind::Alu(Alu { op: AluOp::Ffma, flags: b.flags, srcs });
        Rewrite::Changed
    });
    if changed {
        passes::remove_dead_code(func);
    }
}

/// The operands of an `op`. None may be an absolute value, which `mad` cannot take.
fn plain_operands(func: &Function, value: Value, op: AluOp) -> Option<[Scalar; 2]> {
    let alu = func[value].as_alu().filter(|alu| alu.op == op)?;
    let operands = [0, 1].map(|index| func.chase(alu.srcs[index].channel(0)));
    let is_absolute =
        |operand: &Scalar| func[operand.value].as_alu().is_some_and(|alu| alu.op == AluOp::Fabs);
    (!operands.iter().any(is_absolute)).then_some(operands)
}
