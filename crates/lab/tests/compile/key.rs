//! What each field of the variant key does.

use crate::{Case, assert_has, example, fragment, vertex};

fn two_outputs() -> Case {
    vertex(
        "32x4 %position = mov %in
        32x4 %shade = fmul %in, %in
        @store_output (%shade, %zero) (base=1, io location=VARYING_SLOT_VAR0)",
    )
}

#[test]
fn the_binning_pass_keeps_the_position_and_the_main_variants_set_up() {
    let (main, binning) =
        (example("transform").verified(), example("transform").key("binning_pass", 1).verified());
    assert_has(&binning, &["BVERT", "(VARYING_SLOT_POS)"], &["(VARYING_SLOT_VAR0)"]);
    let header =
        |listing: &str| listing.lines().skip(1).take_while(|line| line.starts_with(';')).collect::<String>();
    assert_eq!(header(&main), header(&binning));
    let position_input = |listing: &str| {
        listing
            .split(" (VERT_ATTRIB_GENERIC0")
            .next()
            .and_then(|before| before.rsplit(' ').next())
            .map(str::to_owned)
    };
    assert_eq!(position_input(&main), position_input(&binning));
}

#[test]
fn clip_distances_are_the_positions_products_with_the_planes() {
    let planes = format!("[1.0, 0.0, 0.0, 0.0, {}0.0, 2.0, 0.0, 1.0]", "0.0, ".repeat(16));
    let inputs = format!(
        r#"{{"attributes": {{"VERT_ATTRIB_GENERIC0": [3.0, 5.0, 0.0, 1.0]}}, "sysvals": {{"user_clip_plane": {planes}}}}}"#
    );
    let outputs = two_outputs().key("ucp_enables", 0b10_0001).run(&inputs).outputs;
    assert_eq!(outputs["VARYING_SLOT_CLIP_DIST0"][0], Some(3.0_f32.to_bits()));
    assert_eq!(outputs["VARYING_SLOT_CLIP_DIST1"][1], Some(11.0_f32.to_bits()));
}

#[test]
fn only_old_gpus_clip_in_the_fragment_shader() {
    let case = fragment("32x4 %color = vec4 %uv.x, %uv.y, %zero, %one").key("ucp_enables", 2);
    let inputs = r#"{"varyings": {"VARYING_SLOT_CLIP_DIST0": [1.0, -1.0, 1.0, 1.0]}}"#;
    assert!(case.on("a530").run(inputs).discarded);
    assert!(!case.on("a530").key("ucp_enables", 1).run(inputs).discarded);
    assert!(!case.on("a630").run(inputs).discarded);
}

#[test]
fn rasterflat_reads_unqualified_colours_flat() {
    let case = fragment(
        "32x2 %plain = @load_barycentric_pixel (interp_mode=INTERP_MODE_NONE)
        32x4 %color = @load_interpolated_input (%plain, %zero) (base=1, io location=VARYING_SLOT_COL0)",
    );
    assert_has(&case.verified(), &["bary.f"], &["flat.b"]);
    assert_has(&case.key("rasterflat", 1).compiled().scheduled.text, &["flat.b"], &["bary.f"]);
    assert_has(&case.key("rasterflat", 1).on("a530").compiled().scheduled.text, &["ldlv", "(ei)r63.x"], &[]);
}

#[test]
fn without_msaa_old_gpus_interpolate_at_the_pixel() {
    let case = fragment(
        "32x2 %centroid = @load_barycentric_centroid (interp_mode=INTERP_MODE_SMOOTH)
        32x4 %color = @load_interpolated_input (%centroid, %zero) (base=1, io location=VARYING_SLOT_VAR1)",
    );
    assert_has(&case.on("a530").verified(), &[], &["CENTROID"]);
    assert_has(&case.on("a530").key("msaa", 1).verified(), &["PERSP_CENTROID"], &[]);
    assert_has(&case.verified(), &["PERSP_CENTROID"], &[]);
}

#[test]
fn sample_shading_changes_nothing() {
    assert_eq!(example("ripple").key("sample_shading", 1).compiled().hex, example("ripple").compiled().hex);
}

#[test]
fn forced_dual_blending_makes_the_second_target_a_second_source() {
    let case = fragment(
        "32x4 %color = vec4 %uv.x, %uv.y, %zero, %one
        32x4 %weights = fmul %color, %color
        @store_output (%weights, %zero) (base=1, io location=FRAG_RESULT_DATA1)",
    );
    let forced = case.key("force_dual_color_blend", 1).compiled();
    assert_has(&forced.final_nir.text, &["FRAG_RESULT_DATA0 slots=1 dualsrc"], &["FRAG_RESULT_DATA1"]);
    assert_has(&forced.scheduled.text, &["(FRAG_RESULT_DATA0)", "(FRAG_RESULT_DATA1)"], &[]);
}

#[test]
fn safe_constlen_leaves_a_large_array_in_memory() {
    let case = vertex(
        "32 %index = f2u32 %in.x
        32 %mask = load_const (0xff0)
        32 %offset = iand %index, %mask
        32x4 %position = @load_ubo (%zero, %offset) (align_mul=16, range_base=0, range=4096)",
    );
    assert_has(&case.verified(), &["c<a0.x"], &["ldc"]);
    assert_has(&case.key("safe_constlen", 1).verified(), &["ldc"], &["c<a0.x"]);
    assert!(case.key("safe_constlen", 1).stat("constlen") <= 100);
}

#[test]
fn a_chained_vertex_shader_stores_its_outputs() {
    assert_has(
        &two_outputs().key("has_gs", 1).verified(),
        &["stlw", "chmask", "chsh", "(GS_HEADER)"],
        &["\nend"],
    );
    assert_has(&two_outputs().key("tessellation", 2).verified(), &["stlw", "(TCS_HEADER)"], &[]);
    assert_has(&two_outputs().key("tessellation", 2).on("a660").verified(), &["stl."], &["stlw"]);
    assert_has(
        &two_outputs().key("has_gs", 1).on("a530").refusal().cause,
        &["geometry shaders", "a618"],
        &[],
    );
}

fn control_shader() -> Case {
    Case::new(
        "shader: tess_ctrl
        tcs_vertices_out: 3
        32 %zero = load_const (0)
        32 %id = @load_invocation_id
        32x4 %corner = @load_per_vertex_input (%id, %zero) (io location=VARYING_SLOT_VAR2)
        32x4 %twice = fadd %corner, %corner
        @store_per_vertex_output (%twice, %id, %zero) (io location=VARYING_SLOT_VAR0)
        32x4 %levels = load_const (2.0, 3.0, 4.0, 5.0)
        @store_output (%levels, %zero) (io location=VARYING_SLOT_TESS_LEVEL_OUTER)",
    )
}

#[test]
fn a_control_shader_stores_only_the_levels_of_its_primitive() {
    for (primitive, levels) in [(1, 4), (2, 3), (3, 2)] {
        for gpu in ["a630", "a660", "a750"] {
            let report = control_shader()
                .on(gpu)
                .key("tessellation", primitive)
                .run(r#"{"varyings": {"VARYING_SLOT_VAR2": [1.5, 0.0, 0.0, 0.0]}}"#);
            let outer: Vec<f32> = report.outputs["VARYING_SLOT_TESS_LEVEL_OUTER"]
                .iter()
                .flatten()
                .map(|&word| f32::from_bits(word))
                .collect();
            assert_eq!(outer, [2.0, 3.0, 4.0, 5.0][..levels]);
            assert_eq!(
                report.vertices.iter().map(|vertex| vertex["VARYING_SLOT_VAR0"][0]).collect::<Vec<_>>(),
                [Some(3.0_f32.to_bits()); 3]
            );
        }
    }
}

#[test]
fn a_control_shader_stores_the_primitive_id_when_asked() {
    let case = control_shader().key("tessellation", 2);
    assert_has(&case.verified(), &[], &["PRIMITIVE_ID"]);
    assert_has(&case.key("tcs_store_primid", 1).verified(), &["SYSTEM_VALUE_PRIMITIVE_ID"], &[]);
}

#[test]
fn an_evaluation_shader_reads_its_patch_from_global_memory() {
    let case = Case::new(
        "shader: tess_eval
        32 %zero = load_const (0)
        32 %two = load_const (2)
        32x3 %weights = @load_tess_coord
        32x4 %first = @load_per_vertex_input (%zero, %zero) (io location=VARYING_SLOT_VAR0)
        32x4 %last = @load_per_vertex_input (%two, %zero) (io location=VARYING_SLOT_VAR0)
        32x4 %part = fmul %first, %weights.xxxx
        32x4 %position = ffma %last, %weights.zzzz, %part
        @store_output (%position, %zero) (io location=VARYING_SLOT_POS)",
    );
    for gpu in ["a630", "a750"] {
        assert_has(&case.on(gpu).key("tessellation", 2).verified(), &["ldg", "TESS_COORD"], &[]);
    }
}

#[test]
fn each_fiber_of_a_geometry_shader_keeps_one_emit() {
    let case = Case::new(
        "shader: geometry
        vertices_out: 3
        vertices_in: 1
        invocations: 1
        32 %zero = load_const (0)
        32x4 %first = @load_per_vertex_input (%zero, %zero) (io location=VARYING_SLOT_POS)
        @store_output (%first, %zero) (io location=VARYING_SLOT_POS)
        @emit_vertex
        32x4 %second = fadd %first, %first
        @store_output (%second, %zero) (io location=VARYING_SLOT_POS)
        @emit_vertex
        @end_primitive",
    );
    let vertices = case.run(r#"{"varyings": {"VARYING_SLOT_POS": [1.5, 0.0, 0.0, 1.0]}}"#).vertices;
    let x: Vec<_> = vertices.iter().map(|vertex| vertex["VARYING_SLOT_POS"][0].map(f32::from_bits)).collect();
    assert_eq!(x, [Some(1.5), Some(3.0)]);
    assert_has(&case.verified(), &["ldlw", "kill", "GS_VERTEX_FLAGS"], &[]);
}

#[test]
fn a3xx_finds_a_sample_beside_its_texel() {
    let case = fragment(
        "32x2 %texel = f2i32 %uv
        32 %sample = load_const (1)
        32x4 %color = txf_ms %texel (coord), %sample (ms_index), 1 (texture)",
    );
    assert_has(
        &case.on("a306").key("fsamples", 2 << 2).compiled().scheduled.text,
        &["shl.b", ", 2\n", "isaml"],
        &["isamm"],
    );
    assert_has(&case.on("a306").key("vsamples", 2 << 2).compiled().scheduled.text, &[], &["shl.b"]);
    assert_has(&case.on("a420").compiled().scheduled.text, &["isamm"], &[]);
}

#[test]
fn a4xx_samples_the_alpha_of_srgb_astc_apart() {
    let case = fragment("32x4 %color = tex %uv (coord), 0 (texture), 0 (sampler)").key("fastc_srgb", 1);
    assert_has(&case.on("a420").verified(), &["(xyz)", "(w)", "s#0, t#1"], &[]);
    assert_has(&case.on("a530").verified(), &["(xyzw)"], &["t#1"]);
}

#[test]
fn a4xx_gathers_through_the_swizzle() {
    let gather = |ty| {
        fragment(&format!(
            "32x4 %color = ({ty})tg4 %uv (coord), 0 (gather_component), 0 (texture), 0 (sampler)"
        ))
        .on("a420")
    };
    let listing = |ty, swizzle| gather(ty).key("fsampler_swizzles.0", swizzle).compiled().scheduled.text;
    assert_has(&listing("float32", 0x688), &["gather4r", "t#0"], &[]);
    assert_has(&listing("float32", 0x68a), &["gather4b", "t#1"], &[]);
    assert_has(&listing("float32", 0x68d), &["0x3f800000"], &["gather"]);
    assert_has(&listing("int32", 0x1688), &["gather4r (f32)", "0x437f0000", "ashr.b"], &[]);
}
