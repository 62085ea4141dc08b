//! Reads trees of float additions and multiplications as sums of products.

use cranelift_entity::SecondaryMap;
use nir::{AluFlags, AluOp, BlockId, Family, Function, InstKind, Scalar, Value};
use smallvec::{SmallVec, smallvec};

/// These keep the work on one tree small.
const MOST_TERMS: usize = 16;
const MOST_FACTORS: usize = 6;

#[derive(Clone)]
pub struct Term {
    pub factors: SmallVec<[Scalar; 4]>,
    pub is_negated: bool,
}

pub type Sum = Vec<Term>;

impl Term {
    /// Whether it is a product of this and something else.
    pub fn has_factor(&self, factor: Scalar) -> bool {
        self.factors.len() > 1 && self.factors.contains(&factor)
    }

    /// Its one factor that is not uniform, if it has just one.
    pub fn variable(&self, is_uniform: impl Fn(Scalar) -> bool) -> Option<Scalar> {
        let mut varying = self.factors.iter().copied().filter(|&factor| !is_uniform(factor));
        varying.next().filter(|_| varying.next().is_none())
    }

    pub fn remove_factor(&mut self, factor: Scalar) {
        if let Some(index) = self.factors.iter().position(|&other| other == factor) {
            self.factors.remove(index);
        }
    }
}

pub struct Forest {
    /// The sum that stands for the root of each tree.
    pub sums: SecondaryMap<Value, Option<Sum>>,
    /// The root of each other instruction of a tree.
    pub roots: SecondaryMap<Value, Option<Value>>,
}

pub fn forest(func: &Function, is_uniform: impl Fn(Value) -> bool) -> Forest {
    let is_sensitive = rounding_sensitive_values(func);
    let mut trees =
        Trees { func, uses: func.use_counts(), homes: SecondaryMap::new(), roots: SecondaryMap::new() };
    let mut sums = SecondaryMap::new();
    for block in func.block_order() {
        for &value in &func[block].insts {
            let is_free = func[value].as_alu().is_some_and(|alu| {
                matches!(alu.op, AluOp::Fadd | AluOp::Fmul | AluOp::Ffma | AluOp::Fneg)
                    && !alu.flags.intersects(AluFlags::FLOAT_CONTROLS)
            });
            if is_free
                && func[value].def.same_shape(nir::Def::WORD)
                && !is_sensitive[value]
                && !is_uniform(value)
            {
                trees.homes[value] = Some(block);
            }
        }
        for &value in func[block].insts.iter().rev() {
            if trees.homes[value].is_some()
                && trees.roots[value].is_none()
                && func.operands_of::<1>(value, AluOp::Fneg).is_none()
            {
                sums[value] = Some(trees.sum(value));
            }
        }
    }
    Forest { sums, roots: trees.roots }
}

/// What feeds an operation for which the last bit can decide: rounding, equality, a periodic function,
/// a difference between neighbours, the choice of a texel, or the reading of a float as bits.
fn rounding_sensitive_values(func: &Function) -> SecondaryMap<Value, bool> {
    use AluOp::*;
    let mut pending = Vec::new();
    for value in func.values() {
        let is_continuous = match &func[value].kind {
            InstKind::Alu(alu) => {
                alu.op.is_vec()
                    || matches!(
                        alu.op,
                        Mov | Bcsel | Fadd | Fmul | Ffma | Fneg | Fabs | Fsat | Fmin | Fmax | Flt | Fge
                    )
                    || matches!(alu.op, Frcp | Frsq | Fsqrt | Fexp2 | Flog2 | F2f16 | F2fmp | F2f32)
            }
            InstKind::Intrinsic(intrinsic) => !intrinsic.op().is(Family::DERIVATIVE),
            InstKind::Tex(tex) => tex.shape.is_some_and(|shape| shape.dim == launch::Dim::Cube),
            _ => true,
        };
        // A comparison has decided already.
        let is_logic = func[value].as_alu().is_some_and(|alu| func.bit_size(alu.srcs[0].value) == 1);
        if !is_continuous && !is_logic {
            func[value].for_each_src(|src| pending.push(src));
        }
    }
    let mut is_sensitive = SecondaryMap::new();
    while let Some(value) = pending.pop() {
        if func.bit_size(value) > 1 && !std::mem::replace(&mut is_sensitive[value], true) {
            func[value].for_each_src(|src| pending.push(src));
        }
    }
    is_sensitive
}

struct Trees<'a> {
    func: &'a Function,
    uses: SecondaryMap<Value, u32>,
    /// The block of each instruction that may be regrouped.
    homes: SecondaryMap<Value, Option<BlockId>>,
    roots: SecondaryMap<Value, Option<Value>>,
}

impl Trees<'_> {
    /// The operands of `scalar`, if it is an `op` that only the tree of `root` needs.
    fn open<const N: usize>(&mut self, scalar: Scalar, op: AluOp, root: Value) -> Option<[Scalar; N]> {
        let value = scalar.value;
        let alu = self.func[value].as_alu().filter(|alu| alu.op == op)?;
        let is_private = value == root || self.uses[value] == 1 && self.homes[value] == self.homes[root];
        // A copy between the two could have other readers, so it is not looked through.
        is_private.then(|| {
            self.roots[value] = Some(root);
            std::array::from_fn(|index| alu.srcs[index].channel(0))
        })
    }

    fn sum(&mut self, root: Value) -> Sum {
        let mut terms = Sum::new();
        let mut pending = vec![(Scalar::from(root), false)];
        while let Some((scalar, is_negated)) = pending.pop() {
            if terms.len() + pending.len() >= MOST_TERMS {
                terms.push(Term { factors: smallvec![scalar], is_negated });
            } else if let Some([inner]) = self.open(scalar, AluOp::Fneg, root) {
                pending.push((inner, !is_negated));
            } else if let Some([a, b]) = self.open(scalar, AluOp::Fadd, root) {
                pending.extend([(b, is_negated), (a, is_negated)]);
            } else if let Some([a, b, addend]) = self.open(scalar, AluOp::Ffma, root) {
                terms.push(self.term(&[a, b], is_negated, root));
                pending.push((addend, is_negated));
            } else {
                terms.push(self.term(&[scalar], is_negated, root));
            }
        }
        terms
    }

    fn term(&mut self, factors: &[Scalar], is_negated: bool, root: Value) -> Term {
        let mut term = Term { factors: SmallVec::new(), is_negated };
        let mut pending = factors.to_vec();
        while let Some(scalar) = pending.pop() {
            if term.factors.len() + pending.len() + 1 >= MOST_FACTORS {
                term.factors.push(scalar);
            } else if let Some([inner]) = self.open(scalar, AluOp::Fneg, root) {
                term.is_negated ^= true;
                pending.push(inner);
            } else if let Some(operands) = self.open::<2>(scalar, AluOp::Fmul, root) {
                pending.extend(operands);
            } else {
                term.factors.push(scalar);
            }
        }
        term
    }
}
