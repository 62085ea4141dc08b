//! Copy propagation.

use crate::*;

/// Makes uses read past `mov` and `vecN` wherever a swizzle, or none, can say the same.
///
/// A copy's line goes to the instruction that makes the value. Copies that nothing reads any more are left for
/// dead code elimination.
pub fn copy_propagate(func: &mut Function) -> bool {
    func.rewrite(propagate_into)
}

/// The one source that gives all these components, with copies looked through.
fn single_source(func: &Function, mut scalars: impl Iterator<Item = Scalar>) -> Option<AluSrc> {
    let first = func.chase(scalars.next()?);
    let mut components = [first.component; MAX_COMPONENTS];
    for (component, scalar) in components[1..].iter_mut().zip(scalars) {
        *component = Some(func.chase(scalar)).filter(|made| made.value == first.value)?.component;
    }
    Some(AluSrc { value: first.value, swizzle: components.into_iter().collect() })
}

fn is_copy(inst: &Inst) -> bool {
    inst.as_alu().is_some_and(|alu| alu.op == AluOp::Mov || alu.op.is_vec())
}

/// [`copy_propagate`] for one instruction of a sweep.
pub fn propagate_into(b: &mut Builder, value: Value) -> Rewrite {
    let (def, Some(alu)) = (b[value].def, b[value].as_alu()) else { return Rewrite::Keep };
    if !is_copy(&b[value]) && !alu.srcs.iter().any(|src| is_copy(&b[src.value])) {
        return Rewrite::Keep;
    }
    let mut outcome = Rewrite::Keep;
    for i in 0..b[value].as_alu().map_or(0, |alu| alu.srcs.len()) {
        let Some(alu) = b[value].as_alu().filter(|alu| is_copy(&b[alu.srcs[i].value])) else { continue };
        let read = (0..alu.src_components(i, def)).map(|position| alu.srcs[i].channel(position));
        let copy = alu.srcs[i].value;
        let Some(src) = single_source(b, read) else { continue };
        let origin = b[copy].origin;
        b.absorb_origin(src.channel(0), origin);
        if let Some(alu) = b[value].as_alu_mut() {
            alu.srcs[i] = src;
        }
        outcome = Rewrite::Changed;
    }
    if !is_copy(&b[value]) {
        return outcome;
    }
    match single_source(b, b.channels(value)) {
        Some(src) if b.components(src.value) == def.components && src.swizzle.is_identity(def.components) => {
            Rewrite::Replace(src.value)
        }
        _ => outcome,
    }
}
