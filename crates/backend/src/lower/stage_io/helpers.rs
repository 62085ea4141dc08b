//! `is_helper_invocation`, which unlike `load_helper_invocation` becomes true at a demote.

use nir::{Cursor, Def, Function, IntrinsicOp as Op, Rewrite, passes};

use super::shadow_register::ShadowRegister;
use crate::lower::{may_use, rewrite_intrinsics};

pub fn track_demotes(func: &mut Function) {
    if !may_use(func, |op| op == Op::IsHelperInvocation) {
        return;
    }
    let is_helper = func.build(Cursor::Start, |b| {
        let register = ShadowRegister::declare(b, 1, Def::BOOL);
        let at_launch = b.load(Op::LoadHelperInvocation, &[], Def::BOOL);
        register.store(b, 0, at_launch);
        register
    });
    let is_handled = |op| matches!(op, Op::IsHelperInvocation | Op::Demote | Op::DemoteIf);
    rewrite_intrinsics(func, is_handled, |b, _, intrinsic| {
        let so_far = is_helper.load(b, 0);
        if intrinsic.op() == Op::IsHelperInvocation {
            return Rewrite::Replace(so_far);
        }
        let from_now = match intrinsic.srcs.first() {
            Some(&condition) => b.ior(so_far, condition),
            None => b.imm_bool(true),
        };
        is_helper.store(b, 0, from_now);
        Rewrite::Keep
    });
    passes::promote_registers(func);
}
