//! The system values that a run's inputs can give.

use nir::IntrinsicOp;

use crate::WordType::{self, Bool, Float, Int, Uint};

pub struct Sysval {
    pub name: &'static str,
    pub ty: WordType,
    pub length: usize,
}

const fn sysval(name: &'static str, ty: WordType, length: usize) -> Sysval {
    Sysval { name, ty, length }
}

pub const CLIP_PLANES: &str = "user_clip_plane";

pub const ALL: &[Sysval] = &[
    sysval("alpha_to_coverage_enable_ir3", Uint, 1),
    sysval("base_instance", Int, 1),
    sysval("base_vertex", Int, 1),
    sysval("draw_id", Int, 1),
    sysval("first_vertex", Int, 1),
    sysval("frag_coord", Float, 4),
    sysval("frag_invocation_count", Int, 1),
    sysval("frag_offset_ir3", Float, 2),
    sysval("frag_shading_rate", Uint, 1),
    sysval("frag_size", Int, 2),
    sysval("frag_size_ir3", Float, 2),
    sysval("front_face", Bool, 1),
    sysval("gmem_frag_offset_ir3", Float, 2),
    sysval("gmem_frag_scale_ir3", Float, 2),
    sysval("instance_id", Int, 1),
    sysval("invocation_id", Int, 1),
    sysval("is_indexed_draw", Bool, 1),
    sysval("layer_id", Int, 1),
    sysval("patch_vertices_in", Int, 1),
    sysval("point_coord", Float, 2),
    sysval("primitive_id", Int, 1),
    sysval("sample_id", Int, 1),
    sysval("sample_mask_in", Uint, 1),
    sysval("sample_pos", Float, 2),
    sysval("tess_coord", Float, 2),
    sysval("tess_level_inner", Float, 2),
    sysval("tess_level_inner_default", Float, 2),
    sysval("tess_level_outer", Float, 4),
    sysval("tess_level_outer_default", Float, 4),
    sysval(CLIP_PLANES, Float, 32),
    sysval("vertex_id", Int, 1),
    sysval("vertex_id_zero_base", Int, 1),
    sysval("view_index", Int, 1),
];

pub fn named(name: &str) -> Option<&'static Sysval> {
    ALL.iter().find(|sysval| sysval.name == name)
}

pub fn read_by(op: IntrinsicOp) -> Option<&'static Sysval> {
    named(match op {
        IntrinsicOp::LoadFragCoordUnscaledIr3 => "frag_coord",
        IntrinsicOp::LoadTessCoordXy => "tess_coord",
        IntrinsicOp::LoadSampleIdNoPerSample => "sample_id",
        op => op.input_key(),
    })
}

#[test]
fn each_is_named_after_an_intrinsic() {
    for Sysval { name, .. } in ALL {
        assert!(IntrinsicOp::from_name(&format!("load_{name}")).is_some(), "{name}");
    }
}
