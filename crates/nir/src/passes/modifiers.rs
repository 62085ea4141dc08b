//! The modifiers that register accesses can carry.

use crate::*;

pub fn has_register_modifier(access: &Intrinsic) -> bool {
    access.legacy_fabs() | access.legacy_fneg() | access.legacy_fsat() != 0
}

/// Turns the `legacy_` indices of register accesses into instructions.
pub fn lower_register_modifiers(func: &mut Function) {
    func.rewrite(|b, value| {
        let Some(old) = b[value].as_intrinsic().filter(|access| has_register_modifier(access)).cloned()
        else {
            return Rewrite::Keep;
        };
        let mut plain = old.clone().with_legacy_fabs(0).with_legacy_fneg(0).with_legacy_fsat(0);
        if old.legacy_fsat() != 0 {
            plain.srcs[0] = b.fsat(plain.srcs[0]);
            b.effect(plain);
            return Rewrite::Remove;
        }
        let loaded = b.intrinsic(plain, b[value].def);
        let magnitude = if old.legacy_fabs() != 0 { b.fabs(loaded) } else { loaded };
        Rewrite::Replace(if old.legacy_fneg() != 0 { b.fneg(magnitude) } else { magnitude })
    });
}
