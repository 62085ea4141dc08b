//! Constant folding.

use crate::*;

/// The result of an ALU instruction, if its sources are constant.
pub(super) fn evaluate(func: &Function, alu: &Alu, def: Def) -> Option<Constant> {
    if !alu.srcs.iter().all(|src| func.constant(src.channel(0)).is_some()) {
        return None;
    }
    func.evaluate(alu, def, |scalar| func.constant(scalar))
}

/// Makes a constant of each value that follows from constants. Every value keeps its id.
pub fn fold_constants(func: &mut Function) -> bool {
    func.rewrite(|b, value| match b[value].as_alu().and_then(|alu| evaluate(b, alu, b[value].def)) {
        Some(constant) => {
            b[value].kind = InstKind::Const(constant);
            Rewrite::Changed
        }
        None => Rewrite::Keep,
    })
}

fn only_moves_bits(op: AluOp) -> bool {
    op.is_vec() || matches!(op, AluOp::Mov | AluOp::Unpack64To2x32SplitX | AluOp::Unpack64To2x32SplitY)
}

/// Works out an ALU instruction whose sources are all constant, or a discard whose condition is. Drops an
/// `fcanonicalize` that has nothing to do.
pub(super) fn fold(b: &mut Builder, value: Value) -> Rewrite {
    let is_undef = |src: &AluSrc| matches!(b[src.value].kind, InstKind::Undef);
    let folded = match &b[value].kind {
        InstKind::Alu(alu) if only_moves_bits(alu.op) && alu.srcs.iter().all(is_undef) => InstKind::Undef,
        InstKind::Alu(alu)
            if alu.op == AluOp::Fcanonicalize
                && b.components(value) == 1
                && b.is_canonical(alu.srcs[0].channel(0)) =>
        {
            let source = alu.srcs[0].channel(0);
            return Rewrite::Replace(b.value(source));
        }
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
