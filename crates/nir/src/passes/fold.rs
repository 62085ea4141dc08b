//! Constant folding.

use smallvec::{SmallVec, smallvec};

use crate::*;

/// Works out ALU instructions whose sources are all constant, and discards with a constant condition.
pub fn fold_constants(func: &mut Function) -> bool {
    func.rewrite(fold)
}

/// The result of an ALU instruction, if its sources are constant.
pub(super) fn evaluate(func: &Function, alu: &Alu, def: Def) -> Option<Constant> {
    if !alu.srcs.iter().all(|src| func.constant(src.channel(0)).is_some()) {
        return None;
    }
    let mut sources = SmallVec::<[Constant; 4]>::new();
    for (i, src) in alu.srcs.iter().enumerate() {
        let read = (0..alu.src_components(i, def)).map(|position| func.constant(src.channel(position)));
        sources.push(read.collect::<Option<_>>()?);
    }
    let lanes = sources.iter().zip(&alu.srcs).map(|(raw, src)| Lanes { raw, bits: func.bit_size(src.value) });
    let mut result: Constant = smallvec![0; def.components.into()];
    alu.op.evaluate(&lanes.collect::<SmallVec<[_; 4]>>(), &mut result, def.bit_size);
    Some(result)
}

fn only_moves_bits(op: AluOp) -> bool {
    op.is_vec() || matches!(op, AluOp::Mov | AluOp::Unpack64To2x32SplitX | AluOp::Unpack64To2x32SplitY)
}

pub(super) fn fold(b: &mut Builder, value: Value) -> Rewrite {
    let is_undef = |src: &AluSrc| matches!(b[src.value].kind, InstKind::Undef);
    let folded = match &b[value].kind {
        InstKind::Alu(alu) if only_moves_bits(alu.op) && alu.srcs.iter().all(is_undef) => InstKind::Undef,
        InstKind::Alu(alu) => match evaluate(b, alu, b[value].def) {
            Some(constant) => InstKind::Const(constant),
            None => return Rewrite::Keep,
        },
        InstKind::Intrinsic(intrinsic) => {
            let always = match intrinsic.op() {
                IntrinsicOp::TerminateIf => IntrinsicOp::Terminate,
                IntrinsicOp::DemoteIf => IntrinsicOp::Demote,
                _ => return Rewrite::Keep,
            };
            match b.constant(intrinsic.srcs[0]) {
                None => return Rewrite::Keep,
                Some(0) => return Rewrite::Remove,
                Some(_) => InstKind::Intrinsic(Intrinsic::new(always, &[])),
            }
        }
        _ => return Rewrite::Keep,
    };
    b[value].kind = folded;
    b[value].def.divergent = false;
    Rewrite::Changed
}
