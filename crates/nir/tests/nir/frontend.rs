//! Front-end NIR, lowered and then run.

use crate::*;

#[test]
fn each_example_means_the_same_from_spir_v_as_after_mesa() {
    let results = |text: &str| {
        let (shader, _) = prepared(text).unwrap();
        let driver = Driver::new(shader.info.stage);
        let inputs = sample_inputs(&shader, &driver, Sampling::default());
        let result = interpret(&shader, &inputs, &driver, &RunOptions::default()).unwrap();
        let outputs: Vec<_> = result.outputs.keys().flat_map(|&slot| floats(&result, slot)).collect();
        (outputs, result.buffers.into_iter().map(|buffer| buffer.data).collect::<Vec<_>>())
    };
    for (lowered, source) in examples() {
        let (want, got) = (results(&lowered), results(&source));
        assert_eq!((got.0.len(), &got.1), (want.0.len(), &want.1));
        assert!(got.0.iter().zip(&want.0).all(|(got, want)| (got - want).abs() < 1e-3), "{got:?} {want:?}");
    }
}

#[test]
fn ir3s_own_input_is_left_alone() {
    for (text, _) in examples() {
        assert_eq!(print(&prepared(&text).unwrap().0).text, print(&parsed(&text)).text);
    }
}

const CALLER: &str = "shader: fragment
    decl_var shader_in INTERP_MODE_FLAT uint n (VARYING_SLOT_VAR0.x, 0, 0)
    decl_var shader_out uint result (FRAG_RESULT_DATA0.x, 0, 0)
    decl_function main ()
    impl main {
        32 %in = deref_var &n (shader_in uint)
        32 %n = @load_deref (%in)
        32 %out = deref_var &result (shader_out uint)
        call root(u1; %out, limit %n
    }
    decl_function root(u1; (32 return, 32 limit)
    impl root(u1; {
        32 %pointer = @load_param (param_idx=0)
        32 %out = deref_cast (uint *)%pointer (function_temp uint)
        32 %limit = @load_param (param_idx=1)
        32 %one = load_const (1)
        32 %nine = load_const (9)
        loop {
            32 %i = phi %one, %next
            32 %square = imul %i, %i
            1 %found = uge %square, %limit
            if %found {
                @store_deref (%out, %i)
                return
            }
            32 %next = iadd %i, %one
            1 %hopeless = ult %nine, %next
            if %hopeless {
                break
            }
        }
        32 %failure = ineg %next
        @store_deref (%out, %failure)
    }";

#[test]
fn a_call_returns_from_within_a_loop() {
    let root = |n: u32| {
        run(CALLER, &format!(r#"{{"varyings": {{"VARYING_SLOT_VAR0": [{n}]}}}}"#)).outputs[&Slot::DATA0][0]
    };
    assert_eq!([10, 81, 82].map(root), [Some(4), Some(9), Some(10u32.wrapping_neg())]);
}

#[test]
fn recursion_is_refused() {
    let error = prepared(&CALLER.replace("return\n", "call root(u1; %out, %i\n")).unwrap_err();
    assert!(error.message.contains("recursive"), "{error}");
}

#[test]
fn structures_in_arrays_are_copied_and_indexed() {
    let body = "decl_var uint[2][2] table = { { { 1 }, { 2 } }, { { 3 }, { 4 } } }
                decl_var Pair[2] pairs
                32 %table = deref_var &table (function_temp uint[2][2])
                32 %row = deref_array &(*%table)[%id] (function_temp uint[2])
                32 %pairs = deref_var &pairs (function_temp Pair[2])
                32 %pair = deref_array &(*%pairs)[%id] (function_temp Pair)
                32 %both = deref_struct &%pair->both (function_temp uint[2])
                @copy_deref (%both, %row)
                32 %second = deref_array &(*%both)[1] (function_temp uint)
                32 %out = @load_deref (%second)";
    assert_eq!(each_lane(2, body), [2, 4]);
}

fn block_reader(declaration: &str) -> String {
    format!(
        "shader: fragment\n{declaration}
         decl_var shader_out vec3 color (FRAG_RESULT_DATA0.xyz, 0, 0)
         32 %0 = load_const (0)
         32x3 %index = @vulkan_resource_index (%0) (desc_set=1, binding=5, desc_type=UBO)
         32x3 %descriptor = @load_vulkan_descriptor (%index) (desc_type=UBO)
         32x3 %block = deref_cast (Block *)%descriptor (ubo Block)
         32x3 %weights = deref_struct &%block->weights (ubo float[2])
         32x3 %weight = deref_array &(*%weights)[1] (ubo float)
         32 %w = @load_deref (%weight)
         32x3 %turn = deref_struct &%block->turn (ubo mat2x16a0BRM)
         32x3 %column = deref_array &(*%turn)[1] (ubo vec2x16a0B)
         32x2 %c = @load_deref (%column)
         32x3 %all = vec3 %w, %c.x, %c.y
         32 %color = deref_var &color (shader_out vec3)
         @store_deref (%color, %all)"
    )
}

#[test]
fn a_layout_is_assumed_and_reported_until_it_is_declared() {
    let words: Vec<f32> = (0..24).map(|word| word as f32).collect();
    let inputs = format!(
        r#"{{"buffers": [{{"kind": "ubo", "set": 1, "index": 9, "binding": 5, "data": {words:?}}}]}}"#
    );
    assert_eq!(floats(&run(&block_reader(""), &inputs), Slot::DATA0), [4.0, 9.0, 13.0]);
    let assumption = prepared(&block_reader("")).unwrap().1.assumptions.remove(0).message;
    let (_, offered) = assumption.split_once("edit it: ").unwrap();
    assert_eq!(
        offered,
        "struct Block { layout(offset=0) float[2] weights; layout(offset=32) mat2x16a0BRM turn; }"
    );

    let corrected = block_reader(&offered.replace("offset=0", "offset=64"));
    assert_eq!(floats(&run(&corrected, &inputs), Slot::DATA0), [20.0, 9.0, 13.0]);
    assert_eq!(prepared(&corrected).unwrap().1.assumptions, []);
}

#[test]
fn shuffles_and_ballot_queries_are_built_from_what_ir3_has() {
    assert_eq!(each_lane(4, "32 %from = ushr %id, %1\n32 %out = @shuffle (%at, %from)"), [0, 0, 4, 4]);
    assert_eq!(each_lane(4, "32 %out = @shuffle_xor (%id, %1)"), [1, 0, 3, 2]);
    let query = |query: &str| {
        each_lane(40, &format!("32x4 %b = load_const (6, 0x30, 0, 0)\n32 %out = @{query} (%b)"))
    };
    assert_eq!(query("ballot_bit_count_exclusive")[35..], [2, 2, 3, 4, 4]);
    assert_eq!((query("ballot_find_lsb")[0], query("ballot_find_msb")[0]), (1, 37));
}

#[test]
fn a_control_shader_indexes_its_levels() {
    let text = "shader: tess_ctrl\ntcs_vertices_out: 3
                decl_var patch shader_out float[4] levels (VARYING_SLOT_TESS_LEVEL_OUTER.x, 0, 0) compact
                32 %id = @load_invocation_id\n32 %level = u2f32 %id
                32 %levels = deref_var &levels (shader_out float[4])
                32 %own = deref_array &(*%levels)[%id] (shader_out float)
                @store_deref (%own, %level)";
    assert_eq!(floats(&run(text, "{}"), Slot::TESS_LEVEL_OUTER), [0.0, 1.0, 2.0]);
}

#[test]
fn a_shape_is_given_declared_or_assumed() {
    let shape = |header: &str, given: Option<launch::Shape>| {
        let mut shader =
            parsed(&format!("{header}\n32x3 %c = undefined\n32x4 %t = tex %c (coord), 1 (texture)"));
        let given = Vec::from_iter(given.map(|shape| (launch::ResourceName::slot(1), shape)));
        let target =
            Target { textures: TextureClues { given, ..TextureClues::default() }, ..Target::default() };
        let assumed = prepare(&mut shader, &target).unwrap().assumptions.len();
        (
            shader.entry()[shader.entry().values().last().unwrap()].as_tex().unwrap().shape.unwrap().dim,
            assumed,
        )
    };
    assert_eq!(shape("", None), (launch::Dim::Cube, 1));
    assert_eq!(shape("decl_var uniform sampler3D s (0, 0, 1)", None), (launch::Dim::D3, 0));
    assert_eq!(shape("", Some(launch::Shape { dim: launch::Dim::D2, array: true })), (launch::Dim::D2, 0));
}

#[test]
fn a_descriptor_is_stepped_along_its_array() {
    let text = "shader: vertex
        32 %0 = load_const (0)\n32 %1 = load_const (1)
        32x3 %first = @vulkan_resource_index (%1) (desc_set=0, binding=3, desc_type=SSBO)
        32x3 %next = @vulkan_resource_reindex (%first, %1) (desc_type=SSBO)
        32x3 %descriptor = @load_vulkan_descriptor (%next) (desc_type=SSBO)
        32x3 %word = deref_cast (float *)%descriptor (ssbo float)
        32 %x = @load_deref (%word)
        @store_output (%x, %0) (io location=VARYING_SLOT_POS)";
    let element = |n| {
        format!(
            r#"{{"kind": "ssbo", "set": 0, "index": {n}, "binding": 3, "element": {n}, "data": [{n}.0]}}"#
        )
    };
    let inputs = format!(r#"{{"buffers": [{}]}}"#, [0, 1, 2, 3].map(element).join(", "));
    assert_eq!(floats(&run(text, &inputs), Slot::POS), [2.0]);
}

#[test]
fn variables_that_share_a_binding_take_its_sets_in_order() {
    let text = "shader: fragment
        decl_var uniform sampler2D early (~0, 0, 1)\ndecl_var uniform sampler2D late (~0, 0, 1)
        32 %0 = load_const (0)\n32x2 %uv = load_const (0.5, 0.5)
        32 %late = deref_var &late (uniform sampler2D)\n32 %early = deref_var &early (uniform sampler2D)
        32x4 %b = tex %late (texture_deref), %late (sampler_deref), %uv (coord)
        32x4 %a = tex %early (texture_deref), %early (sampler_deref), %uv (coord)
        32x2 %both = vec2 %a.x, %b.x
        @store_output (%both, %0) (io location=FRAG_RESULT_DATA0)";
    let texture =
        |set| format!(r#"{{"set": {set}, "binding": 1, "size": [1, 1, 1], "data": [{set}.0, 0, 0, 0]}}"#);
    let inputs = format!(r#"{{"textures": [{}, {}]}}"#, texture(2), texture(1));
    assert_eq!(floats(&run(text, &inputs), Slot::DATA0), [1.0, 2.0]);
    assert!(prepared(text).unwrap().1.assumptions[0].message.starts_with("`late` shares binding 1"));
}

/// Copies the first word of binding 0 to binding 1. Both blocks have the name that stripped SPIR-V gives them.
const NAMELESS_BLOCKS: &str = "shader: MESA_SHADER_COMPUTE
        decl_var ssbo INTERP_MODE_NONE none block #0 (~0, 0, 0)
        decl_var ssbo INTERP_MODE_NONE none block #1 (~0, 0, 1)
        impl main {
            32 %z = load_const (0)
            32x3 %0 = @vulkan_resource_index (%z) (desc_set=0, binding=0, desc_type=SSBO)
            32x3 %1 = @load_vulkan_descriptor (%0) (desc_type=SSBO)
            32x3 %2 = deref_cast (block *)%1 (ssbo block)  (ptr_stride=0, align_mul=0, align_offset=0)
            32x3 %3 = deref_struct &%2->field0 (ssbo uint)
            32 %4 = @load_deref (%3) (access=none)
            32x3 %5 = @vulkan_resource_index (%z) (desc_set=0, binding=1, desc_type=SSBO)
            32x3 %6 = @load_vulkan_descriptor (%5) (desc_type=SSBO)
            32x3 %7 = deref_cast (block *)%6 (ssbo block)  (ptr_stride=0, align_mul=0, align_offset=0)
            32x3 %8 = deref_struct &%7->field0 (ssbo uint[])
            32x3 %9 = deref_array &(*%8)[0] (ssbo uint)
            @store_deref (%9, %4) (wrmask=x, access=none)
        }";

#[test]
fn buffers_are_told_apart_by_binding_alone_even_if_their_blocks_have_one_name() {
    let inputs = r#"{"buffers": [{"kind": "ssbo", "binding": 0, "data": [7, 0]}, {"kind": "ssbo", "binding": 1, "data": [1, 2]}]}"#;
    assert_eq!(run(NAMELESS_BLOCKS, inputs).buffers[1].data, [7, 2]);
}

#[test]
fn a_far_element_of_a_descriptor_array_is_not_the_next_binding() {
    let text = "shader: MESA_SHADER_COMPUTE
        impl main {
        32 %z = load_const (0)
        32 %k = load_const (16)
        32x3 %a = @vulkan_resource_index (%k) (desc_set=0, binding=0, desc_type=SSBO)
        32x3 %b = @vulkan_resource_index (%z) (desc_set=0, binding=1, desc_type=SSBO)
        32 %seven = load_const (7)
        @store_ssbo (%seven, %a, %z)
        32 %four = load_const (4)
        @store_ssbo (%k, %b, %four)
        }";
    let buffers = run(text, r#"{"buffers":[{"kind":"ssbo","index":0,"binding":0,"element":16,"data":[0,0]},{"kind":"ssbo","index":1,"binding":1,"data":[0,0]}]}"#).buffers;
    assert_eq!([&buffers[0].data, &buffers[1].data], [&[7, 0], &[0, 16]]);
}

#[test]
fn one_component_of_a_varying_is_interpolated_from_its_own_slot() {
    let text = "shader: MESA_SHADER_FRAGMENT
        decl_var shader_in INTERP_MODE_NONE none vec4 v (VARYING_SLOT_VAR0.xyzw, 0, 0)
        decl_var shader_out INTERP_MODE_NONE none float o (FRAG_RESULT_DATA0.x, 0, 0)
        impl main {
            32 %0 = deref_var &v (shader_in vec4)
            32 %1 = deref_array &(*%0)[2] (shader_in float)
            32 %2 = @interp_deref_at_centroid (%1)
            32 %3 = deref_var &o (shader_out float)
            @store_deref (%3, %2) (wrmask=x, access=none)
        }";
    let result = run(text, r#"{"varyings": {"VARYING_SLOT_VAR0": [1.0, 2.0, 3.0, 4.0]}}"#);
    assert_eq!(floats(&result, Slot::DATA0), [3.0]);
}

#[test]
fn the_size_of_a_buffer_counts_bytes_if_it_is_used_unshifted() {
    let text = "shader: compute
        32 %z = load_const (0)
        32 %one = load_const (1)
        32 %s = @get_ssbo_size (%z)
        32 %t = ishl %s, %one
        32x2 %v = vec2 %s, %t
        @store_ssbo (%v, %z, %z)";
    assert_eq!(
        run(text, r#"{"buffers": [{"kind": "ssbo", "data": [0, 0, 0, 0]}]}"#).buffers[0].data,
        [16, 32, 0, 0]
    );
}

#[test]
fn a_copy_of_a_structure_of_unknown_members_is_refused() {
    let text = "shader: MESA_SHADER_COMPUTE
        decl_var ssbo INTERP_MODE_NONE none S a (0, 0, 0)
        decl_var ssbo INTERP_MODE_NONE none S b (0, 0, 1)
        impl main {
            32 %0 = deref_var &a (ssbo S)
            32 %1 = deref_var &b (ssbo S)
            @copy_deref (%1, %0) (dst_access=none, src_access=none)
        }";
    assert!(prepared(text).unwrap_err().message.starts_with("the text names no member of `S`"));
}

#[test]
fn a_long_run_of_early_returns_does_not_nest() {
    let test = |i| {
        format!(
            "32 %k{i} = load_const ({i})\n1 %is{i} = ieq %id, %k{i}
             if %is{i} {{\n32 %m{i} = ineg %k{i}\n@store_ssbo (%m{i}, %0, %at)\nreturn\n}}\n"
        )
    };
    let tests: String = (1..400).map(test).collect();
    let results = each_lane(512, &format!("{tests}32 %out = iadd %id, %1"));
    assert_eq!([0, 1, 33, 399, 400].map(|lane| results[lane] as i32), [1, -1, -33, -399, 401]);
}

#[test]
fn a_combined_sampler_is_read_through_its_casts() {
    let text = "decl_var uniform INTERP_MODE_NONE none sampler2D card (~0, 0, 5)
                32 %both = deref_var &card (uniform sampler2D)
                32 %texture = deref_cast (texture2D *)%both (uniform texture2D)
                32 %sampler = deref_cast (sampler *)%both (uniform sampler)
                32x2 %at = load_const (0.75, 0.5)
                32x4 %texel = (float32)tex %texture (texture_deref), %sampler (sampler_deref), %at (coord)
                32 %0 = load_const (0)
                @store_output (%texel, %0) (io location=FRAG_RESULT_DATA0)";
    let inputs =
        r#"{"textures": [{"binding": 5, "size": [2, 1, 1], "data": [0, 0, 0, 0, 1.0, 2.0, 3.0, 4.0]}]}"#;
    assert_eq!(floats(&run(text, inputs), Slot::DATA0), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn functions_keep_their_order_when_they_are_called_before_they_are_declared() {
    let function = |(name, body)| format!("decl_function {name} ()\nimpl {name} {{\n{body}\n}}\n");
    let functions =
        [("main", "call outer\ncall other"), ("inner", ""), ("other", ""), ("outer", "call inner")];
    let text = print(&parsed(&format!("shader: compute\n{}", functions.map(function).concat()))).text;
    let order: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("impl ")).collect();
    assert_eq!(order, ["main {", "inner {", "other {", "outer {"]);
    assert_eq!(print(&parsed(&text)).text, text);
}
