//! The slots of the built-in variables.

use launch::{Slot, Stage};
use nir::{Api, InterpMode, Location, Modes, Qualifiers, Variable};
use spv::BuiltIn;

use crate::{Result, malformed, unsupported};

pub fn place(variable: &mut Variable, built_in: u32, stage: Stage, api: Api) -> Result {
    use BuiltIn::*;
    let built_in = BuiltIn::from_u32(built_in).ok_or_else(|| malformed("a built-in is not known"))?;
    let is_output = variable.mode == Modes::SHADER_OUT;
    let slot = match built_in {
        Position => Slot::POS,
        PointSize => Slot::PSIZ,
        ClipDistance => Slot::CLIP_DIST0,
        CullDistance => Slot::CULL_DIST0,
        Layer => Slot::LAYER,
        ViewportIndex => Slot::VIEWPORT,
        PrimitiveId if matches!(stage, Stage::Geometry | Stage::Fragment) => Slot::PRIMITIVE_ID,
        TessLevelOuter if is_output => Slot::TESS_LEVEL_OUTER,
        TessLevelInner if is_output => Slot::TESS_LEVEL_INNER,
        FragDepth => Slot::DEPTH,
        FragStencilRefEXT => Slot::STENCIL,
        SampleMask if is_output => Slot::SAMPLE_MASK,
        PrimitiveShadingRateKHR => Slot::PRIMITIVE_SHADING_RATE,
        _ => system_value(built_in, api)
            .ok_or_else(|| unsupported(format_args!("the built-in {built_in:?}")))?,
    };
    let fits = match slot {
        Slot::SystemValue(_) => !is_output,
        Slot::FragResult(_) => is_output && stage == Stage::Fragment,
        _ if is_output => !matches!(stage, Stage::Fragment | Stage::Compute),
        _ => !matches!(stage, Stage::Vertex | Stage::Compute),
    };
    if !fits {
        return Err(malformed(format_args!("a {stage} shader cannot use {built_in:?} in this way")));
    }
    variable.location = Location::Slot(slot);
    variable.qualifiers.remove(Qualifiers::MEDIUMP);
    match slot {
        Slot::SystemValue(_) => variable.mode = Modes::SYSTEM,
        Slot::CLIP_DIST0 | Slot::CULL_DIST0 => variable.qualifiers |= Qualifiers::COMPACT,
        Slot::TESS_LEVEL_OUTER | Slot::TESS_LEVEL_INNER => {
            variable.qualifiers |= Qualifiers::COMPACT | Qualifiers::PATCH
        }
        Slot::LAYER | Slot::VIEWPORT | Slot::PRIMITIVE_ID => variable.interpolation = InterpMode::Flat,
        _ => {}
    }
    Ok(())
}

fn system_value(built_in: BuiltIn, api: Api) -> Option<Slot> {
    use BuiltIn::*;
    Some(match built_in {
        VertexId | VertexIndex => Slot::SV_VERTEX_ID,
        InstanceId => Slot::SV_INSTANCE_ID,
        InstanceIndex => Slot::SV_INSTANCE_INDEX,
        BaseVertex if api == Api::Gl => Slot::SV_BASE_VERTEX,
        BaseVertex => Slot::SV_FIRST_VERTEX,
        BaseInstance => Slot::SV_BASE_INSTANCE,
        DrawIndex => Slot::SV_DRAW_ID,
        DeviceIndex => Slot::SV_DEVICE_INDEX,
        ViewIndex => Slot::SV_VIEW_INDEX,
        PrimitiveId => Slot::SV_PRIMITIVE_ID,
        InvocationId => Slot::SV_INVOCATION_ID,
        PatchVertices => Slot::SV_VERTICES_IN,
        TessCoord => Slot::SV_TESS_COORD,
        TessLevelOuter => Slot::SV_TESS_LEVEL_OUTER,
        TessLevelInner => Slot::SV_TESS_LEVEL_INNER,
        FragCoord => Slot::SV_FRAG_COORD,
        PointCoord => Slot::SV_POINT_COORD,
        FrontFacing => Slot::SV_FRONT_FACE,
        SampleId => Slot::SV_SAMPLE_ID,
        SamplePosition => Slot::SV_SAMPLE_POS,
        SampleMask => Slot::SV_SAMPLE_MASK_IN,
        HelperInvocation => Slot::SV_HELPER_INVOCATION,
        ShadingRateKHR => Slot::SV_FRAG_SHADING_RATE,
        FragSizeEXT => Slot::SV_FRAG_SIZE,
        FragInvocationCountEXT => Slot::SV_FRAG_INVOCATION_COUNT,
        NumWorkgroups => Slot::SV_NUM_WORKGROUPS,
        WorkgroupSize => Slot::SV_WORKGROUP_SIZE,
        WorkgroupId => Slot::SV_WORKGROUP_ID,
        LocalInvocationId => Slot::SV_LOCAL_INVOCATION_ID,
        LocalInvocationIndex => Slot::SV_LOCAL_INVOCATION_INDEX,
        GlobalInvocationId => Slot::SV_GLOBAL_INVOCATION_ID,
        SubgroupSize => Slot::SV_SUBGROUP_SIZE,
        NumSubgroups => Slot::SV_NUM_SUBGROUPS,
        SubgroupId => Slot::SV_SUBGROUP_ID,
        SubgroupLocalInvocationId => Slot::SV_SUBGROUP_INVOCATION,
        SubgroupEqMask => Slot::SV_SUBGROUP_EQ_MASK,
        SubgroupGeMask => Slot::SV_SUBGROUP_GE_MASK,
        SubgroupGtMask => Slot::SV_SUBGROUP_GT_MASK,
        SubgroupLeMask => Slot::SV_SUBGROUP_LE_MASK,
        SubgroupLtMask => Slot::SV_SUBGROUP_LT_MASK,
        _ => return None,
    })
}

/// The variables of old GLSL have no built-in in SPIR-V. glslang leaves only their names.
pub fn legacy_slot(variable: &Variable, stage: Stage) -> Option<Slot> {
    let is_attribute = stage == Stage::Vertex && variable.mode == Modes::SHADER_IN;
    Some(match variable.name.strip_prefix("gl_")? {
        "Vertex" => Slot::ATTRIB_POS,
        "Normal" => Slot::ATTRIB_NORMAL,
        "Color" if is_attribute => Slot::ATTRIB_COLOR0,
        "SecondaryColor" if is_attribute => Slot::ATTRIB_COLOR0.offset(1)?,
        "FogCoord" => Slot::ATTRIB_FOG,
        "Color" | "FrontColor" => Slot::COL0,
        "SecondaryColor" | "FrontSecondaryColor" => Slot::COL1,
        "BackColor" => Slot::BFC0,
        "BackSecondaryColor" => Slot::BFC1,
        "TexCoord" => Slot::TEX0,
        "FogFragCoord" => Slot::FOGC,
        "ClipVertex" => Slot::CLIP_VERTEX,
        "FragColor" => Slot::COLOR,
        "FragData" => Slot::DATA0,
        other => Slot::ATTRIB_TEX0.offset(other.strip_prefix("MultiTexCoord")?.parse().ok()?)?,
    })
}
