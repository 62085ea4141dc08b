//! System values, inputs and outputs that few shaders have.

use crate::*;

fn output(case: &Case, slot: &str, inputs: &str) -> Vec<u32> {
    case.agreed(inputs).outputs[slot].iter().flatten().copied().collect()
}

#[test]
fn linear_indices_count_along_x_first() {
    let case = Case::new(
        "shader: compute\nworkgroup_size: 2, 2, 1
        32 %zero = load_const (0)
        32 %two = load_const (2)
        32 %group = @load_workgroup_index
        64 %wide = @load_global_invocation_index
        32 %index = u2u32 %wide
        32 %at = ishl %index, %two
        @use (%at)
        @store_ssbo (%group, %zero, %at)",
    );
    for gpu in ["a420", "a630", "a750"] {
        let stored = case.on(gpu).stores(&[9; 16], r#", "workgroups": [2, 2, 1]"#);
        assert_eq!(stored, [0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3]);
    }
}

#[test]
fn fragment_density_and_coverage_come_from_the_driver() {
    let inputs = r#"{"sysvals": {"frag_size": [2, 4], "frag_offset_ir3": [0.5, 1.5], "frag_invocation_count": [3],
        "alpha_to_coverage_enable_ir3": [1], "frag_coord": [6.5, 3.5, 0.0, 1.0], "front_face": [0]}}"#;
    let floats = |pair: [f32; 2]| pair.map(f32::to_bits).to_vec();
    for (body, expected) in [
        ("32x2 %color = @load_frag_size_ir3 (%zero) (range=1)", floats([2.0, 4.0])),
        (
            "32 %view = @load_sample_mask_in\n32x2 %color = @load_frag_offset_ir3 (%view) (range=2)",
            floats([0.5, 1.5]),
        ),
        ("32x2 %color = @load_gmem_frag_scale_ir3 (%zero) (range=1)", floats([1.0, 1.0])),
        ("32x4 %all = @load_frag_coord_unscaled_ir3\n32x2 %color = mov %all.xy", floats([6.5, 3.5])),
        ("32x2 %color = @load_frag_size", vec![2, 4]),
        ("16x2 %pixel = @load_pixel_coord\n32x2 %color = u2u32 %pixel", vec![6, 3]),
        ("32 %color = @load_frag_invocation_count", vec![3]),
        ("32 %color = @load_alpha_to_coverage_enable_ir3", vec![1]),
        ("32 %color = @load_front_face_fsign", vec![(-1.0_f32).to_bits()]),
    ] {
        for gpu in ["a630", "a750"] {
            assert_eq!(output(&fragment(body).on(gpu), "FRAG_RESULT_DATA0", inputs), expected, "{body}");
        }
    }
}

#[test]
fn a_demoted_fiber_is_a_helper_from_then_on() {
    let case = fragment(
        "32x4 %place = @load_frag_coord
        1 %right = flt %one, %place.x
        1 %before = @is_helper_invocation
        32 %was = b2f32 %before
        32 %slope_before = @ddx_fine (%was)
        @demote_if (%right)
        1 %after = @is_helper_invocation
        32 %is = b2f32 %after
        32 %slope_after = @ddx_fine (%is)
        32x3 %color = vec3 %is, %slope_before, %slope_after",
    );
    assert_eq!(output(&case, "FRAG_RESULT_DATA0", "{}"), [0.0, 1.0, 1.0].map(f32::to_bits));
    let case = fragment("@demote\n1 %is = @is_helper_invocation\n32 %color = b2f32 %is");
    assert_has(&case.compiled().final_nir.text, &["0x3f800000"], &["sample_mask"]);
}

#[test]
fn the_base_instance_counts_once() {
    let reading = |slot: &str| {
        Case::new(format!(
            "shader: MESA_SHADER_VERTEX
            decl_var system INTERP_MODE_NONE none int instance (SYSTEM_VALUE_{slot})
            decl_var shader_out INTERP_MODE_FLAT none int v (VARYING_SLOT_VAR0.x, 0, 0)
            32 %from = deref_var &instance (system int)
            32 %instance = @load_deref (%from)
            32 %to = deref_var &v (shader_out int)
            @store_deref (%to, %instance) (wrmask=x)"
        ))
    };
    // The inputs give the register, which has the base in it from a6xx on.
    for (gpu, register) in [("a530", 2), ("a630", 12)] {
        let inputs = format!(r#"{{"sysvals": {{"instance_id": [{register}], "base_instance": [10]}}}}"#);
        let got = ["INSTANCE_INDEX", "INSTANCE_ID"]
            .map(|slot| output(&reading(slot).on(gpu), "VARYING_SLOT_VAR0", &inputs));
        assert_eq!(got, [[12], [2]], "{gpu}");
    }
}

#[test]
fn each_view_gets_its_own_position() {
    let case = Case::new(
        "shader: vertex
        32 %zero = load_const (0)
        32 %one = load_const (1)
        32x4 %left = load_const (1, 2, 3, 4)
        32x4 %right = load_const (5, 6, 7, 8)
        @store_per_view_output (%left, %zero, %zero) (io location=VARYING_SLOT_POS)
        @store_per_view_output (%right, %one, %zero) (io location=VARYING_SLOT_POS)",
    );
    for (view, position) in [(0, [1, 2, 3, 4]), (1, [5, 6, 7, 8])] {
        let inputs = format!(r#"{{"sysvals": {{"view_index": [{view}]}}}}"#);
        assert_eq!(output(&case.on("a660"), "VARYING_SLOT_POS", &inputs), position);
    }
}

#[test]
fn an_attribute_without_a_name_is_found_by_its_base() {
    let case = vertex("32x4 %position = @load_input (%zero) (base=20, io location=UNKNOWN slots=1)");
    assert_eq!(
        output(&case, "VARYING_SLOT_POS", r#"{"attributes": {"VERT_ATTRIB_GENERIC20": [1, 2, 3, 4]}}"#),
        [1, 2, 3, 4]
    );
}

#[test]
fn the_clock_is_read_from_its_address_each_time() {
    let case = kernel(
        "",
        "64 %start = @shader_clock\n64 %end = @shader_clock\n64 %time = isub %end, %start\n32 %out = u2u32 %time",
    );
    assert_eq!(case.compiled().scheduled.text.matches("ldg").count(), 2);
    assert!(case.run("{}").warnings.iter().any(|warning| warning.contains("0x1fffffffff000")));
}

#[test]
fn an_offset_into_the_tessellation_levels_counts_floats() {
    let case = Case::new(
        "shader: tess_ctrl\ntcs_vertices_out: 2
        32 %id = @load_invocation_id
        32 %seven = load_const (7)
        32 %level = iadd %id, %seven
        @store_output (%level, %id) (component=1, io location=VARYING_SLOT_TESS_LEVEL_OUTER slots=4)",
    );
    let outputs = case.key("tessellation", 1).agreed("{}").outputs;
    assert_eq!(outputs["VARYING_SLOT_TESS_LEVEL_OUTER"], [None, Some(7), Some(8), None]);
}

#[test]
fn a_geometry_shader_is_not_blamed_for_running_once_for_each_vertex() {
    let geometry = |emits: &str| {
        Case::new(format!(
            "shader: geometry\nvertices_in: 1\nvertices_out: 4
            32 %zero = load_const (0)
            32 %four = load_const (4)
            32 %at = @ssbo_atomic (%zero, %zero, %four) (atomic_op=iadd)
            32x4 %position = @load_per_vertex_input (%zero, %zero) (io location=VARYING_SLOT_POS)
            @store_output (%position, %zero) (io location=VARYING_SLOT_POS)
            {emits}"
        ))
    };
    geometry("@emit_vertex\n@emit_vertex").verified();
    assert!(geometry("").run("{}").vertices.is_empty());
    assert_eq!(geometry("").stores(&[1], ""), [5]);
}

#[test]
fn a_computed_index_reaches_slots_that_the_header_does_not_count() {
    let body = "32 %index = mov %in.x
        32x4 %origin = load_const (0, 0, 0, 0)
        32 %word = @load_ssbo (%index, %zero)
        32 %uniform = @load_ubo (%index, %zero)
        32 %constant = @load_constant (%zero) (range=4)
        32x4 %texel = @image_load (%zero, %origin, %zero, %zero) (dest_type=uint32)
        32x4 %out = vec4 %word, %uniform, %texel.x, %constant";
    let inputs = r#"{"buffers": [{"kind": "ssbo", "data": [1, 0, 0, 0]}, {"kind": "ssbo", "index": 1, "data": [5]},
        {"kind": "ubo", "index": 1, "data": [6]}], "images": [{"size": [1, 1, 1], "type": "u32", "data": [7, 0, 0, 0]}]}"#;
    for gpu in ["a420", "a530", "a630", "a750"] {
        assert_eq!(kernel("", body).on(gpu).agreed(inputs).buffers[0].data, [5, 6, 7, 0], "{gpu}");
    }
}

#[test]
fn a_constant_table_of_a_megabyte_stays_data() {
    let rows: Vec<String> =
        (0..512).map(|row| format!("{:?}", Vec::from_iter(512 * row..512 * (row + 1)))).collect();
    let initializer = rows.join(", ").replace('[', "{").replace(']', "}");
    let case = kernel(
        &format!("decl_var constant INTERP_MODE_NONE none uint[512][512] table = {{ {initializer} }}"),
        "32 %y = mov %in.y
        32 %x = mov %in.x
        32 %table = deref_var &table (constant uint[512][512])
        32 %row = deref_array &(*%table)[%y] (constant uint[512])
        32 %element = deref_array &(*%row)[%x] (constant uint)
        32 %out = @load_deref (%element)",
    );
    assert_eq!(case.stores(&[510, 511, 0, 0], "")[0], 512 * 512 - 2);
}

#[test]
fn a_constant_table_may_hold_matrices_and_be_copied_from() {
    const MATRICES: u32 = 16384;
    let scalars: Vec<String> = (0..16 * MATRICES).map(|i| format!("{i}.0")).collect();
    let header = format!(
        "decl_var constant INTERP_MODE_NONE none mat4[{MATRICES}] table = {{ {} }}
        decl_var shader_temp INTERP_MODE_NONE none mat4 chosen",
        scalars.join(", ")
    );
    let body = format!(
        "32 %x = mov %in.x
        32 %table = deref_var &table (constant mat4[{MATRICES}])
        32 %matrix = deref_array &(*%table)[%x] (constant mat4)
        32 %chosen = deref_var &chosen (shader_temp mat4)
        @copy_deref (%chosen, %matrix)
        32 %column = deref_array &(*%chosen)[2] (shader_temp vec4)
        32x4 %out = @load_deref (%column)"
    );
    let expected = [8, 9, 10, 11].map(|i| ((16 * 16000 + i) as f32).to_bits());
    assert_eq!(kernel(&header, &body).stores(&[16000, 0, 0, 0], "")[..4], expected);
}
