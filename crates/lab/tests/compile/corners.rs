//! Valid NIR that Mesa seldom prints, and that the generator of shaders does not make.

use crate::*;

/// Reads `%out` through a handle that `condition` picks from set 0 and from `other_set`.
fn picking(condition: &str, other_set: u32) -> Case {
    let body = format!(
        "32 %a = @bindless_resource_ir3 (%zero) (desc_set=0)
        32 %b = @bindless_resource_ir3 (%two) (desc_set={other_set})
        32x3 %group = @load_workgroup_id
        32 %pushed = @load_push_constant (%zero) (range=4)
        1 %c = {condition}
        32 %handle = bcsel %c, %a, %b
        32 %out = @load_ssbo (%handle, %at)"
    );
    compute("", &body)
}

#[test]
fn a_selected_handle_keeps_its_descriptor_set() {
    let inputs = r#"{"push_constants": [0], "buffers": [{"kind": "ssbo", "index": 0, "data": [0]},
        {"kind": "ssbo", "set": 0, "index": 0, "data": [1]}, {"kind": "ssbo", "set": 0, "index": 2, "data": [2]}]}"#;
    for condition in ["ine %group.x, %zero", "ult %two, %pushed"] {
        assert_eq!(picking(condition, 0).run(inputs).buffers[0].data, [2], "{condition}");
    }
    assert!(picking("ult %two, %pushed", 1).refusal().cause.contains("different sets"));
}

#[test]
fn a_descriptor_set_that_the_gpu_lacks_is_refused() {
    let case = compute(
        "",
        "32 %far = @bindless_resource_ir3 (%zero) (desc_set=7)\n32 %out = @load_ssbo (%far, %at)",
    );
    assert!(case.refusal().cause.contains("descriptor set 7"));
    assert!(case.on("a750").compiled().scheduled.text.contains("base7"));
}

#[test]
fn terminated_fibers_give_their_derivatives_and_then_take_no_part_in_the_wave() {
    for operation in
        ["1 %any = @vote_any (%c)\n32 %seen = b2i32 %any", "32 %seen = @reduce (%odd) (reduction_op=ior)"]
    {
        let case = fragment(&format!(
            "32x4 %place = @load_frag_coord
            32 %column = f2u32 %place.x
            32 %bit = load_const (1)
            32 %odd = iand %column, %bit
            1 %c = ine %odd, %zero
            32 %sine = fsin %uv.x
            32 %late = fsin %sine
            32 %slope = @ddx (%late)
            @terminate_if (%c)
            {operation}
            32x2 %color = vec2 %slope, %seen"
        ));
        case.verified();
        case.on("a750").verified();
    }
}

#[test]
fn a_control_shaders_preamble_stays_outside_its_guard() {
    let text = "shader: tess_ctrl
        tcs_vertices_out: 3
        32 %zero = load_const (0)
        32 %id = @load_invocation_id
        32x4 %pushed = @load_push_constant (%zero) (range=16)
        @store_per_vertex_output (%pushed, %id, %zero) (io location=VARYING_SLOT_VAR0)";
    Case::new(text).on("a750").verified();
}

#[test]
fn an_array_goes_to_memory_if_a_barrier_leaves_few_registers() {
    let body = "32 %last = load_const (63)
        32 %from = iand %in, %last
        32 %to = iand %id, %last
        32 %whole = deref_var &list (function_temp uint[64])
        32 %stored = deref_array &(*%whole)[%to] (function_temp uint)
        @store_deref (%stored, %id)
        @barrier (execution_scope=WORKGROUP)
        32 %loaded = deref_array &(*%whole)[%from] (function_temp uint)
        32 %out = @load_deref (%loaded)";
    let case = compute("workgroup_size: 1024\ndecl_var uint[64] list", body);
    assert!(case.compiled().scheduled.text.contains("stp."));
}

#[test]
fn a_geometry_shader_may_have_many_outputs() {
    let stores: String = (0..24)
        .map(|slot| format!("@store_output (%in, %zero) (io location=VARYING_SLOT_VAR{slot})\n"))
        .collect();
    let start = "shader: geometry\nvertices_in: 1\nvertices_out: 2\n32 %zero = load_const (0)
        32x4 %in = @load_per_vertex_input (%zero, %zero) (io location=VARYING_SLOT_POS)";
    Case::new(format!("{start}\n{stores}@emit_vertex")).verified();
}

#[test]
fn scans_of_bytes_see_only_the_byte() {
    for scan in ["reduce", "inclusive_scan", "exclusive_scan"] {
        for op in ["umax", "umin", "imin", "imax"] {
            let body = format!(
                "32 %step = load_const (0x1e7)
                32 %spread = imul %id, %step
                8 %byte = u2u8 %spread
                8 %result = @{scan} (%byte) (reduction_op={op})
                32 %out = u2u32 %result"
            );
            compute("", &body).verified();
        }
    }
}

#[test]
fn halves_and_offsets_reach_a_chained_stage_and_the_clip_planes() {
    let half = "16x4 %half = f2f16 %in\n32x4 %position = mov %in\n@store_output (%half, %zero) (io location=VARYING_SLOT_VAR0)";
    let offset = "32 %next = load_const (1)\n32x4 %position = fneg %in\n@store_output (%in, %next) (io location=VARYING_SLOT_VAR0)";
    vertex(half).key("has_gs", 1).verified();
    vertex(offset).key("has_gs", 1).verified();
    vertex("16x4 %position = f2f16 %in").key("ucp_enables", 1).verified();
}

#[test]
fn coordinates_from_two_slots_are_not_prefetched() {
    let body = "32x2 %st = @load_interpolated_input (%ij, %zero) (io location=VARYING_SLOT_VAR1)
        32x2 %place = vec2 %uv.x, %st.y
        32x4 %color = tex %place (coord), 0 (texture), 0 (sampler)";
    assert!(!fragment(body).verified().contains("@tex"));
}

#[test]
fn a_global_offset_counts_words_whatever_is_loaded() {
    let body = "32x2 %first = load_const (0x1000000, 0)\n16 %half = @load_global_ir3 (%first, %id)\n32 %out = u2u32 %half";
    let data = Vec::from_iter(1..=32);
    let inputs = format!(r#"{{"buffers": [{{"kind": "ssbo", "data": {data:?}}}]}}"#);
    assert_eq!(compute("", body).run(&inputs).buffers[0].data, data);
}

#[test]
fn odd_sizes_of_plain_operations() {
    compute("", "16 %half = u2u16 %id\n16 %reversed = bitfield_reverse %half\n32 %out = u2u32 %reversed")
        .verified();
    compute("", "1 %a = ult %id, %two\n1 %b = ieq %id, %zero\n1 %less = ilt %a, %b\n32 %out = b2i32 %less")
        .verified();
}

#[test]
fn what_cannot_work_is_refused() {
    let nested: String = (0..70)
        .map(|n| format!("32 %n{n} = load_const ({n})\n1 %c{n} = ine %in, %n{n}\nif %c{n} {{\n"))
        .collect();
    let cases = [
        (
            compute("", "32 %out = @load_push_constant (%zero) (base=260, range=4)"),
            "push constants end at byte 256",
        ),
        (
            fragment("32x4 %color = @load_output (%zero) (io location=FRAG_RESULT_DATA0 fbfetch)"),
            "framebuffer read",
        ),
        (
            compute(
                "",
                &format!("{nested}{}32 %out = mov %in", "@store_ssbo (%id, %zero, %in)\n}\n".repeat(70)),
            ),
            "branches deep",
        ),
    ];
    for (case, cause) in cases {
        assert!(case.refusal().cause.contains(cause), "{}", case.refusal());
    }
}
