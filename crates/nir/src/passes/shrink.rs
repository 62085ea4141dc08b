//! Narrows loads to what is read of them.

use crate::*;

fn can_shrink(load: &Intrinsic) -> bool {
    use IntrinsicOp::*;
    let reads_memory =
        matches!(load.op(), LoadUbo | LoadUboVec4 | LoadSsbo | LoadShared | LoadScratch | LoadGlobal);
    let reads_constants = matches!(load.op(), LoadUniform | LoadConstIr3 | LoadPushConstant | LoadConstant);
    let reads_input = matches!(load.op(), LoadInput | LoadInterpolatedInput | LoadPerVertexInput);
    (reads_memory || reads_constants || reads_input) && load.can_eliminate()
}

/// Drops the components of a load that come after the last one read.
pub fn shrink_loads(func: &mut Function) -> bool {
    let masks = func.read_masks();
    let mut changed = false;
    for (value, inst) in func.insts.iter_mut() {
        let needed = (u16::BITS - masks[value].leading_zeros()) as u8;
        let is_narrower = needed < inst.def.components && AluOp::vec(needed.into()).is_some();
        if is_narrower && inst.as_intrinsic().is_some_and(can_shrink) {
            inst.def.components = needed;
            changed = true;
        }
    }
    changed
}
