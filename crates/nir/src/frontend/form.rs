//! Tells how far a driver has lowered a shader, which its text does not say.

use super::{subgroups, system, temporaries, textures};
use crate::passes::has_register_modifier;
use crate::*;

impl InputForm {
    /// Goes by the instructions of the entry point. This is a guess, so it is for the parser alone.
    pub(crate) fn guess(shader: &Shader) -> InputForm {
        let func = shader.entry();
        if func.values().any(|value| is_only_in_source(&func[value])) {
            InputForm::Source
        } else if func.preamble.is_some() || func.values().any(|value| needs_lowering(shader, &func[value])) {
            InputForm::PartlyLowered
        } else {
            InputForm::Lowered
        }
    }
}

/// Whether only a shader that no driver has lowered yet has such an instruction.
fn is_only_in_source(inst: &Inst) -> bool {
    match &inst.kind {
        InstKind::Call(_) => true,
        InstKind::Deref(deref) => !Modes::TEMPORARY.contains(deref.modes),
        InstKind::Intrinsic(intrinsic) => intrinsic.op() == IntrinsicOp::VulkanResourceIndex,
        _ => false,
    }
}

fn needs_lowering(shader: &Shader, inst: &Inst) -> bool {
    use IntrinsicOp::*;
    match &inst.kind {
        InstKind::Jump(jump) => matches!(jump, Jump::Return | Jump::Halt),
        InstKind::Deref(deref) => !temporaries::is_flat(shader, deref),
        InstKind::Tex(tex) => textures::needs_lowering(tex, shader.info.stage),
        InstKind::Intrinsic(intrinsic) => match intrinsic.op() {
            DeclReg => intrinsic.num_array_elems() == 0,
            CopyDeref | LoadUniform | LoadParam | DerefAtomic | DerefAtomicSwap => true,
            op => system::is_derived(op) || subgroups::needs_lowering(op) || has_register_modifier(intrinsic),
        },
        _ => false,
    }
}
