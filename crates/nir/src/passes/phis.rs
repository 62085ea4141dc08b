//! Removing phis that choose nothing, and splitting those that are too wide.

use crate::*;

/// Replaces a phi whose sources, apart from itself, are all the same.
///
/// These are the trivial phis of Braun and others, "Simple and efficient construction of static single assignment
/// form" (2013). An undefined source is ignored only beside a constant, since no other value need dominate the phi.
pub fn remove_trivial_phis(func: &mut Function) -> bool {
    func.rewrite(trivial_phi)
}

pub(super) fn trivial_phi(b: &mut Builder, value: Value) -> Rewrite {
    let Some(phi) = b[value].as_phi() else { return Rewrite::Keep };
    let sources = phi.srcs.iter().map(|src| src.1).filter(|&src| src != value);
    let mut defined = sources.clone().filter(|&src| !matches!(b[src].kind, InstKind::Undef));
    let def = b[value].def;
    let Some(first) = defined.next() else { return Rewrite::Replace(b.undef(def)) };
    if sources.clone().all(|src| src == first) {
        return Rewrite::Replace(first);
    }
    match b[first].as_const() {
        Some(constant) if defined.all(|src| b[src].as_const() == Some(constant)) => {
            let constant = constant.clone();
            Rewrite::Replace(b.imm_vector(&constant, def.bit_size))
        }
        _ => Rewrite::Keep,
    }
}

/// Gives each component of a phi a phi of its own.
pub fn scalarize_phis(func: &mut Function) -> bool {
    let parts = |def: Def| {
        let gather = AluOp::vec(def.components.into()).filter(|_| def.components > 1)?;
        Some((gather, Def { components: 1, ..def }))
    };
    split_phis(func, parts, |b, value, part| b.value(value.channel(part)))
}

/// Splits each phi for which `parts` gives the operation that joins the parts, and the shape of one.
pub(super) fn split_phis(
    func: &mut Function,
    parts: impl Fn(Def) -> Option<(AluOp, Def)>,
    extract: impl Fn(&mut Builder, Value, u8) -> Value,
) -> bool {
    let mut changed = false;
    for block in func.block_order() {
        let mut new_phis = Vec::new();
        for value in func.phis(block).collect::<Vec<_>>() {
            let Inst { def, origin, .. } = func[value];
            let Some(((join, def), whole)) = parts(def).zip(func[value].as_phi().cloned()) else { continue };
            let first = new_phis.len();
            for part in 0..join.info().inputs.len() as u8 {
                let mut phi = whole.clone();
                for (from, source) in &mut phi.srcs {
                    *source = func.extend_block(*from, |b| {
                        b.origin = origin;
                        extract(b, *source, part)
                    });
                }
                new_phis.push(func.insts.push(Inst::new(InstKind::Phi(phi), def, origin)));
            }
            func[value].kind = InstKind::Alu(Alu::new(join, &new_phis[first..]));
        }
        if !new_phis.is_empty() {
            new_phis.append(&mut func[block].insts);
            new_phis.sort_by_cached_key(|&value| !func[value].is_phi());
            func[block].insts = new_phis;
            changed = true;
        }
    }
    changed
}
