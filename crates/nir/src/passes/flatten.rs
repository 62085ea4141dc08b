//! Turns small ifs into straight-line code.

use super::splice::append;
use crate::*;

/// Runs both arms of an `if` and selects between their results, where the arms have no side effect but a
/// discard, and together at most `limit` instructions that cost anything.
///
/// This is if-conversion by speculation, innermost first: phis become `bcsel`, and a discard takes the condition.
/// A load is speculated only if its resource and offset are constant, since the `if` may be what keeps it in range.
pub fn flatten_ifs(func: &mut Function, limit: usize) -> bool {
    let mut body = std::mem::take(&mut func.body);
    let changed = flatten_list(func, &mut body, limit);
    func.body = body;
    changed
}

fn flatten_list(func: &mut Function, list: &mut Vec<Node>, limit: usize) -> bool {
    let mut changed = false;
    let mut rest = std::mem::replace(list, Vec::with_capacity(list.len())).into_iter();
    while let Some(mut node) = rest.next() {
        for inner in node.lists_mut() {
            changed |= flatten_list(func, inner, limit);
        }
        match &node {
            Node::If(branch)
                if func.jump(Node::last_block(list)).is_none() && is_flat(func, branch, limit) =>
            {
                flatten(func, branch, Node::last_block(list), Node::first_block(rest.as_slice()));
                changed = true;
            }
            _ => append(func, list, node),
        }
    }
    changed
}

/// The form of a discard that takes a condition.
fn conditional_discard(op: IntrinsicOp) -> Option<IntrinsicOp> {
    match op {
        IntrinsicOp::Terminate | IntrinsicOp::TerminateIf => Some(IntrinsicOp::TerminateIf),
        IntrinsicOp::Demote | IntrinsicOp::DemoteIf => Some(IntrinsicOp::DemoteIf),
        _ => None,
    }
}

/// What it costs to run an instruction needlessly; `None` if that is not safe.
pub(super) fn cost(func: &Function, inst: &Inst) -> Option<usize> {
    match &inst.kind {
        InstKind::Const(_) | InstKind::Undef | InstKind::Deref(_) => Some(0),
        InstKind::Alu(alu) => Some(usize::from(alu.op != AluOp::Mov && !alu.op.is_vec())),
        InstKind::Intrinsic(intrinsic) if conditional_discard(intrinsic.op()).is_some() => Some(0),
        InstKind::Intrinsic(intrinsic) => {
            use IntrinsicOp::*;
            let is_direct = intrinsic.srcs.iter().all(|&src| func.constant(src).is_some());
            let is_on_chip =
                intrinsic.srcs.is_empty() || matches!(intrinsic.op(), LoadConstIr3 | LoadUniform | LoadInput);
            let is_fixed_ubo = |ubo| {
                func.constant(
                    func.intrinsic_of(ubo, BindlessResourceIr3).map_or(ubo, |handle| handle.srcs[0]),
                )
                .is_some()
            };
            let is_uniform = intrinsic.op() == LoadUbo
                && is_fixed_ubo(intrinsic.srcs[0])
                && func.constant(intrinsic.srcs[1]).is_some();
            let is_safe = (is_direct && is_on_chip) || is_uniform || intrinsic.op() == BindlessResourceIr3;
            (intrinsic.can_reorder() && is_safe).then_some(0)
        }
        _ => None,
    }
}

fn is_flat(func: &Function, branch: &If, limit: usize) -> bool {
    let ([Node::Block(then_block)], [Node::Block(else_block)]) =
        (&branch.then_body[..], &branch.else_body[..])
    else {
        return false;
    };
    let insts = func[*then_block].insts.iter().chain(&func[*else_block].insts);
    let total: Option<usize> = insts.map(|&value| cost(func, &func[value])).sum();
    total.is_some_and(|total| match branch.hint {
        Some(Hint::Flatten) => true,
        Some(Hint::DontFlatten) => false,
        _ => total <= limit,
    })
}

fn flatten(func: &mut Function, branch: &If, before: BlockId, join: BlockId) {
    let arms = [&branch.then_body, &branch.else_body].map(|arm| Node::first_block(arm));
    func.extend_block(before, |b| {
        for (arm, is_else) in arms.into_iter().zip([false, true]) {
            for value in std::mem::take(&mut b[arm].insts) {
                guard_discard(b, value, branch.condition, is_else);
                b.place(value);
            }
        }
    });
    for value in func.phis(join).collect::<Vec<_>>() {
        let [then_value, else_value] =
            arms.map(|arm| func[value].as_phi().and_then(|phi| phi.src(arm)).unwrap_or(value));
        let mut select = Alu::new(AluOp::Bcsel, &[branch.condition, then_value, else_value]);
        select.srcs[0].swizzle = Swizzle::splat(0);
        func[value].kind = InstKind::Alu(select);
    }
}

fn guard_discard(b: &mut Builder, value: Value, condition: Value, is_else: bool) {
    let Some(discard) = b[value].as_intrinsic() else { return };
    let Some(op) = conditional_discard(discard.op()) else { return };
    let own = discard.srcs.first().copied();
    b.origin = b[value].origin;
    let taken = if is_else { b.inot(condition) } else { condition };
    let guard = own.map_or(taken, |own| b.iand(taken, own));
    b[value].kind = InstKind::Intrinsic(Intrinsic::new(op, &[guard]));
}
