//! Turning booleans into the predicates that branches and kills read.

use isa::{Cond, Fields, Mods, Opcode};
use nir::{AluOp, IntrinsicOp, Scalar};

use super::Selector;
use crate::ir::{Class, Inst, Place, Src, new_value};

impl Selector<'_> {
    /// The branch that is taken when the condition is false, and whether it may diverge.
    pub(super) fn branch_unless(&mut self, condition: nir::Value) -> (Inst, bool) {
        let diverges = self.nir[condition].def.divergent;
        let (inner, negated) = self.strip_negations(condition.into());
        let is_local = self.flow.is_in_current_block(inner.value) && self.nir_uses[inner.value] == 1;
        let intrinsic = self.nir[inner.value].as_intrinsic().filter(|_| is_local);
        let branch = match intrinsic.map(|intrinsic| (intrinsic.op(), intrinsic)) {
            Some((IntrinsicOp::PreambleStartIr3, _)) if !negated => {
                return (self.inst(Opcode::Shps, Fields::default()), false);
            }
            Some((IntrinsicOp::Elect | IntrinsicOp::ElectAnyIr3, _)) if !negated => {
                return (self.inst(Opcode::GetOne, Fields::default()), true);
            }
            Some((op @ (IntrinsicOp::VoteAny | IntrinsicOp::VoteAll), vote))
                if self.is_branched_on(inner.value) =>
            {
                let holds = self.predicate(vote.srcs[0].into());
                let opcode =
                    if (op == IntrinsicOp::VoteAny) == negated { Opcode::Bany } else { Opcode::Ball };
                let branch = self.inst(opcode, Fields::default());
                return (branch.reading(if negated { holds } else { holds.negated() }), false);
            }
            _ => self.two_predicate_branch(inner, negated).unwrap_or_else(|| {
                let predicate = self.predicate(condition.into());
                self.inst(Opcode::Br, Fields::default()).reading(predicate.negated())
            }),
        };
        (branch, diverges)
    }

    /// Whether the `if` that follows takes the intrinsic as its branch, so that it needs no value.
    pub(super) fn is_branched_on(&self, value: nir::Value) -> bool {
        self.flow.next_condition == Some(value) && self.nir_uses[value] == 1
    }

    fn two_predicate_branch(&mut self, condition: Scalar, negated: bool) -> Option<Inst> {
        if !self.gpu.has_two_predicate_branches || self.nir_uses[condition.value] > 1 {
            return None;
        }
        let both = self.nir.operands_of::<2>(condition, AluOp::Iand);
        let operands = both.or_else(|| self.nir.operands_of(condition, AluOp::Ior))?;
        let opcode = if both.is_some() == negated { Opcode::Braa } else { Opcode::Brao };
        let [p, q] =
            operands.map(|operand| self.predicate(operand)).map(|p| if negated { p } else { p.negated() });
        Some(self.inst(opcode, Fields::default()).reading(p).reading(q))
    }

    fn strip_negations(&self, mut condition: Scalar) -> (Scalar, bool) {
        let mut negated = false;
        while let Some([inner]) = self.nir.operands_of(condition, AluOp::Inot) {
            (condition, negated) = (inner, !negated);
        }
        (self.nir.chase(condition), negated)
    }

    pub(super) fn predicate(&mut self, condition: Scalar) -> Src {
        let (inner, negated) = self.strip_negations(condition);
        let predicate = self.predicate_of(self.src(inner));
        if negated { predicate.with(Mods::NEG) } else { predicate }
    }

    /// Where the boolean comes from an instruction that can write a predicate, a copy of it does so,
    /// in the same block. That is early enough to hide the delay, and may leave the boolean unused.
    pub(super) fn predicate_of(&mut self, boolean: Src) -> Src {
        if let Some(&known) = self.predicates.get(&boolean.place) {
            return Src::value(known, false);
        }
        let can_write_predicate = |inst: &Inst| match inst.opcode() {
            Some(Opcode::CmpsF | Opcode::CmpsS | Opcode::CmpsU) => true,
            Some(Opcode::AndB | Opcode::OrB | Opcode::XorB) => self.gpu.has_bitwise_predicates,
            _ => false,
        };
        let predicate = new_value(&mut self.func.values, Class::PREDICATE);
        let copy = self.definition(boolean).filter(|(_, inst)| can_write_predicate(inst));
        match copy.map(|(block, inst)| {
            (block, Inst { dsts: smallvec::smallvec![Place::Value(predicate)], ..inst.clone() })
        }) {
            Some((block, copy)) => {
                self.append_to(block, copy);
                self.predicates.insert(boolean.place, predicate);
            }
            None => {
                let test = self.inst(Opcode::CmpsS, Fields { cond: Cond::Ne, ..Fields::default() });
                self.push(
                    test.reading(boolean).reading(Src::imm(0, boolean.half)).writing(Place::Value(predicate)),
                );
            }
        }
        Src::value(predicate, false)
    }
}
