//! The interpreter, against results worked out by hand.

use crate::*;

#[test]
fn a_barrier_orders_shared_memory_across_waves() {
    let body = "@store_shared (%id, %at)
                @barrier (execution_scope=WORKGROUP)
                32 %last = load_const (508)
                32 %mirrored = isub %last, %at
                32 %out = @load_shared (%mirrored)";
    assert_eq!(each_lane(128, body), (0..128).rev().collect::<Vec<_>>());
}

#[test]
fn subgroup_operations_see_only_the_active_lanes_of_their_wave() {
    let in_odd_lanes = |operation: &str| {
        let odd = "32 %bit = iand %id, %1\n1 %odd = ine %bit, %0";
        each_lane(68, &format!("{odd}\nif %odd {{\n32 %x = {operation}\n}}\n32 %out = phi %x, %0"))
    };
    assert_eq!(in_odd_lanes("@reduce (%id) (reduction_op=iadd)")[62..], [0, 1024, 0, 132, 0, 132]);
    assert_eq!(in_odd_lanes("@exclusive_scan (%id) (reduction_op=iadd)")[..6], [0, 0, 0, 1, 0, 4]);
    assert_eq!(in_odd_lanes("@read_first_invocation (%id)")[62..], [0, 1, 0, 65, 0, 65]);
    assert_eq!(in_odd_lanes("@ballot (%odd)")[63..66], [0xaaaa_aaaa, 0, 0b1010]);
}

#[test]
fn atomics_give_the_value_from_before() {
    assert_eq!(each_lane(4, "32 %out = @shared_atomic (%0, %2) (atomic_op=iadd)"), [0, 2, 4, 6]);
}

#[test]
fn phis_swap_at_once() {
    let body = "loop {
                  32 %out = phi %1, %other
                  32 %other = phi %2, %out
                  32 %i = phi %0, %next
                  1 %done = uge %i, %id
                  if %done {
                    break
                  }
                  32 %next = iadd %i, %1
                }";
    assert_eq!(each_lane(4, body), [1, 2, 1, 2]);
}

#[test]
fn a_wide_division_runs_as_a_loop() {
    let body =
        "64 %n = load_const (0xfedcba9876543210)\n32 %d = iadd %id, %2\n64 %wide = pack_64_2x32_split %d, %id
                64 %q = udiv %n, %wide\n32 %out = u2u32 %q";
    let quotient = |id: u64| (0xfedc_ba98_7654_3210 / (id << 32 | (id + 2))) as u32;
    assert_eq!(each_lane(3, body), [0, 1, 2].map(quotient));
}

#[test]
fn derivatives_come_from_helper_lanes() {
    let text = "32 %0 = load_const (0)\n32x2 %ij = @load_barycentric_pixel
                32 %v = @load_interpolated_input (%ij, %0) (io location=VARYING_SLOT_VAR0)
                32 %dx = @ddx (%v)\n32 %dy = @ddy (%v)\n32x3 %all = vec3 %v, %dx, %dy
                @store_output (%all, %0) (io location=FRAG_RESULT_DATA0)";
    let inputs = r#"{"varyings": {"VARYING_SLOT_VAR0": {"value": [1.0], "ddx": [0.5, 0, 0, 0], "ddy": [2, 0, 0, 0]}}}"#;
    assert_eq!(floats(&run(text, inputs), Slot::DATA0), [1.0, 0.5, 2.0]);
    assert!(run(&format!("{text}\n@demote"), inputs).discarded);
}

#[test]
fn a_geometry_shader_in_ir3s_form_runs_once_for_each_vertex() {
    let text = "shader: geometry\nvertices_out: 3\n32 %0 = load_const (0)\n32 %16 = load_const (16)
                32 %header = @load_gs_header_ir3\n32 %number = ushr %header, %16\n1 %first = ieq %number, %0
                @terminate_if (%first)\n@store_output (%number, %0) (src_type=uint32, io location=VARYING_SLOT_VAR0)";
    let emitted: Vec<_> = run(text, "{}").vertices.iter().map(|vertex| vertex[&Slot::VAR0][0]).collect();
    assert_eq!(emitted, [Some(1), Some(2)]);
}

#[test]
fn clip_planes_give_distances() {
    let shader = parsed(
        "32 %0 = load_const (0)\n32x4 %p = load_const (1.0, 2.0, 3.0, 1.0)\n@store_output (%p, %0) (io location=VARYING_SLOT_POS)",
    );
    let inputs =
        Inputs::from_json(r#"{"sysvals": {"user_clip_plane": [0, 0, 0, 0, 0, 2.0, 0, 0.5]}}"#).unwrap();
    let options = RunOptions { clip_planes: 0b10, ..RunOptions::default() };
    let result = interpret(&shader, &inputs, &Driver::new(Stage::Vertex), &options).unwrap();
    assert_eq!(result.outputs[&Slot::CLIP_DIST0], [None, Some(4.5f32.to_bits()), None, None]);
}

#[test]
fn an_endless_loop_ends_the_run_at_its_line() {
    let error = try_run("32 %0 = undefined\nloop {\n}", "{}").unwrap_err();
    assert_eq!((error.origin.line, error.message.contains("budget")), (2, true));
}

#[test]
fn sample_inputs_stay_in_range_and_give_finite_results() {
    for (text, _) in examples() {
        let (shader, _) = prepared(&text).unwrap();
        let driver = Driver::new(shader.info.stage);
        let sample = |seed| sample_inputs(&shader, &driver, Sampling { seed, edge_values: false });
        assert_eq!(sample(1), sample(1));
        assert_ne!(sample(1), sample(2));
        let result = interpret(&shader, &sample(0), &driver, &RunOptions::default()).unwrap();
        assert_eq!(result.warnings, [""; 0]);
        assert!(result.outputs.keys().flat_map(|&slot| floats(&result, slot)).all(|x| x.abs() < 2.0));
    }
}

#[test]
fn the_guides_shaders_run() {
    let blocks: Vec<_> = include_str!("../../../../docs/writing-nir.md").split("```").collect();
    let picture = run(blocks[1], r#"{"varyings": {"VARYING_SLOT_VAR0": [0.25, 0.5]}}"#);
    assert_eq!(floats(&picture, Slot::DATA0), [0.25, 0.25, 0.0, 1.0]);
    let sums = run(blocks[3], r#"{"buffers": [{"kind": "ssbo", "data": [0, 0, 0, 0, 0, 0, 0, 0]}]}"#);
    assert_eq!(sums.buffers[0].data, [0, 1, 3, 6, 10, 15, 21, 28]);
}

#[test]
fn samples_make_room_for_places_that_are_worked_out() {
    for text in [
        "shader: compute\nworkgroup_size: 8\n32 %0 = load_const (0)\n32 %far = load_const (4000)
         32 %id = @load_local_invocation_index\n32 %at = imul %id, %far\n@store_ssbo (%id, %0, %at)",
        "shader: fragment\n32 %0 = load_const (0)\n32x4 %place = @load_frag_coord\n32x2 %xy = f2i32 %place.xy
         32x4 %texel = txf %xy (coord), %0 (lod), 0 (texture)
         @store_output (%texel, %0) (io location=FRAG_RESULT_DATA0)",
    ] {
        let (shader, _) = prepared(text).unwrap();
        let driver = Driver::new(shader.info.stage);
        let inputs = sample_inputs(&shader, &driver, Sampling::default());
        assert_eq!(interpret(&shader, &inputs, &driver, &RunOptions::default()).unwrap().warnings, [""; 0]);
    }
}

#[test]
fn a_double_is_rounded_to_a_half_once() {
    let body = "64 %wide = load_const (1.00048828126)\n16 %half = f2f16 %wide\n32 %out = u2u32 %half";
    assert_eq!(each_lane(1, body), [0x3c01]);
}

#[test]
fn a_workgroup_without_a_size_still_runs() {
    let store = "32 %0 = load_const (0)\n32 %7 = load_const (7)\n@store_ssbo (%7, %0, %0)";
    let inputs = r#"{"buffers": [{"kind": "ssbo", "data": [0]}]}"#;
    for header in [
        "compute\nworkgroup_size: 0, 0, 0 (variable)",
        "fragment\nworkgroup_size: 0\n32x3 %id = @load_local_invocation_id",
    ] {
        assert_eq!(run(&format!("shader: {header}\n{store}"), inputs).buffers[0].data, [7]);
    }
}

#[test]
fn the_third_tessellation_coordinate_follows_from_the_domain() {
    let coord = |mode: u32| {
        let text = format!(
            "shader: tess_eval\nprimitive_mode: {mode}\n32 %0 = load_const (0)\n32x3 %c = @load_tess_coord
             @store_output (%c, %0) (io location=VARYING_SLOT_VAR0)"
        );
        floats(&run(&text, r#"{"sysvals": {"tess_coord": [0.5, 0.125]}}"#), Slot::VAR0)
    };
    assert_eq!((coord(1), coord(2)), (vec![0.5, 0.125, 0.375], vec![0.5, 0.125, 0.0]));
}

#[test]
fn a_dispatch_that_cannot_fit_the_budget_is_refused_before_it_starts() {
    let error = try_run(
        "shader: compute\nworkgroup_size: 1\n32 %0 = load_const (0)",
        r#"{"workgroups": [65535, 65535, 2]}"#,
    )
    .unwrap_err();
    assert!(error.message.starts_with("the dispatch passes"), "{error}");
}
