//! System values: from variables to intrinsics, and those that are worked out from others.

use launch::FiberOrder;

use super::Target;
use crate::*;

/// Loads a system value, or the element of it that `deref` picks.
pub fn load(
    b: &mut Builder,
    info: &ShaderInfo,
    target: &Target,
    slot: Slot,
    deref: Value,
    def: Def,
) -> Result<Value, String> {
    let unsupported = || format!("the system value {slot} is not supported in this form");
    let id_and_base = |b: &mut Builder| {
        [IntrinsicOp::LoadInstanceId, IntrinsicOp::LoadBaseInstance].map(|op| b.load(op, &[], Def::WORD))
    };
    let whole = match slot {
        Slot::SV_INSTANCE_INDEX if target.instance_id_has_base => {
            b.load(IntrinsicOp::LoadInstanceId, &[], Def::WORD)
        }
        Slot::SV_INSTANCE_INDEX => {
            let [id, base] = id_and_base(b);
            b.iadd(id, base)
        }
        Slot::SV_INSTANCE_ID if target.instance_id_has_base => {
            let [id, base] = id_and_base(b);
            b.isub(id, base)
        }
        Slot::SV_DEVICE_INDEX => b.imm_u32(0),
        Slot::SV_FRONT_FACE => b.load(IntrinsicOp::LoadFrontFace, &[], Def::BOOL),
        Slot::SV_HELPER_INVOCATION => b.load(IntrinsicOp::LoadHelperInvocation, &[], Def::BOOL),
        Slot::SV_VERTICES_IN => b.load(IntrinsicOp::LoadPatchVerticesIn, &[], Def::WORD),
        Slot::SV_SUBGROUP_INVOCATION => subgroup_invocation(b, info),
        Slot::SV_POINT_COORD => {
            let weights =
                Intrinsic::new(IntrinsicOp::LoadBarycentricPixel, &[]).with_interp_mode(InterpMode::Smooth);
            let srcs = [b.intrinsic(weights, Def::new(2, 32)), b.imm_u32(0)];
            let load = Intrinsic::new(IntrinsicOp::LoadInterpolatedInput, &srcs).with_io(Slot::PNTC.into());
            b.intrinsic(load.with_dest_type(AluType::new(BaseType::Float, 32)), Def::new(2, 32))
        }
        _ => {
            let op = IntrinsicOp::loading(slot).filter(|_| def.exists()).ok_or_else(unsupported)?;
            let components =
                if let Dest::Components(count) = op.info().dest { count } else { def.components };
            b.load(op, &[], Def::new(components, 32))
        }
    };
    let first = match b[deref].as_deref().map(|deref| deref.kind) {
        Some(DerefKind::Array { index, .. }) => b.constant(index).ok_or_else(unsupported)?,
        _ => 0,
    };
    if !def.exists() || first.saturating_add(def.components.into()) > b.components(whole).into() {
        return Err(unsupported());
    }
    let part = b.slice(whole, first as u8, def.components);
    match (b.bit_size(part), def.bit_size) {
        (1, 32) => Ok(b.b2b32(part)),
        (made, wanted) if made == wanted => Ok(part),
        _ => Err(unsupported()),
    }
}

/// Where a workgroup's invocations fill its waves in order, this follows from the local index.
pub fn subgroup_invocation(b: &mut Builder, info: &ShaderInfo) -> Value {
    if info.stage != Stage::Compute || info.fiber_order() != FiberOrder::Linear {
        return b.load(IntrinsicOp::LoadSubgroupInvocation, &[], Def::WORD);
    }
    let [index, size] = [IntrinsicOp::LoadLocalInvocationIndex, IntrinsicOp::LoadSubgroupSize]
        .map(|op| b.load(op, &[], Def::WORD));
    let mask = b.iadd_imm(size, -1);
    b.iand(index, mask)
}

pub fn is_derived(op: IntrinsicOp) -> bool {
    use IntrinsicOp::*;
    matches!(op, LoadLocalInvocationIndex | LoadGlobalInvocationId | LoadSubgroupId | LoadNumSubgroups)
}

pub fn lower_derived(shader: &mut Shader) {
    use IntrinsicOp::*;
    let info = shader.info.clone();
    let triple = |b: &mut Builder, op| b.load(op, &[], Def::new(3, 32));
    let size = |b: &mut Builder| match info.workgroup_size_is_variable {
        true => triple(b, LoadWorkgroupSize),
        false => b.imm_vector(&info.workgroup_size.map(u64::from), 32),
    };
    let index = |b: &mut Builder| {
        let (id, size) = (triple(b, LoadLocalInvocationId), size(b));
        let used = (0..3).rev().filter(|&axis| {
            axis == 0 || info.workgroup_size_is_variable || info.workgroup_size[usize::from(axis)] > 1
        });
        let zero = b.imm_u32(0);
        used.fold(zero, |outer, axis| b.imad(outer, size.channel(axis), id.channel(axis)))
    };
    shader.entry_mut().rewrite(|b, value| {
        let Some(op) = b[value].as_intrinsic().map(Intrinsic::op) else { return Rewrite::Keep };
        let result = match op {
            LoadWorkgroupSize => size(b),
            LoadLocalInvocationIndex => index(b),
            LoadGlobalInvocationId => {
                let (group, size, local) =
                    (triple(b, LoadWorkgroupId), size(b), triple(b, LoadLocalInvocationId));
                b.imad(group, size, local)
            }
            LoadSubgroupId if info.fiber_order() == FiberOrder::Linear => {
                let (index, shift) = (index(b), b.load(LoadSubgroupIdShiftIr3, &[], Def::WORD));
                b.ushr(index, shift)
            }
            LoadNumSubgroups => {
                let (size, shift) = (size(b), b.load(LoadSubgroupIdShiftIr3, &[], Def::WORD));
                let (area, minus_one) = (b.imul(size.channel(0), size.channel(1)), b.imm_int(-1, 32));
                let last = b.imad(area, size.channel(2), minus_one);
                let last_wave = b.ushr(last, shift);
                b.iadd_imm(last_wave, 1)
            }
            _ => return Rewrite::Keep,
        };
        let bits = b.bit_size(value);
        Rewrite::Replace(b.u2u(result, bits))
    });
}
