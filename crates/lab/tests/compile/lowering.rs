//! What each lowering pass does.

use crate::{assert_has, compute, example, fragment, vertex};

fn indexed_array(length: u32, stored: &str) -> crate::Case {
    let stores: String = (0..length)
        .map(|index| {
            format!(
                "32 %c{index} = load_const ({})
                32 %v{index} = iadd %c{index}, {stored}
                32 %i{index} = load_const ({index})
                32 %p{index} = deref_array &(*%array)[%i{index}] (function_temp uint)
                @store_deref (%p{index}, %v{index})\n",
                index * index + 7
            )
        })
        .collect();
    let stored_constants = stores
        .lines()
        .filter(|line| !line.contains("iadd"))
        .collect::<Vec<_>>()
        .join("\n")
        .replace("%v", "%c");
    let stores = if stored.is_empty() { stored_constants } else { stores };
    compute(
        &format!("decl_var INTERP_MODE_NONE none uint[{length}] table"),
        &format!(
            "32 %array = deref_var &table (function_temp uint[{length}])
            {stores}
            32 %mask = load_const ({})
            32 %index = iand %id, %mask
            32 %pick = deref_array &(*%array)[%index] (function_temp uint)
            32 %out = @load_deref (%pick)",
            length - 1
        ),
    )
}

#[test]
fn a_constant_array_becomes_constant_data() {
    let case = indexed_array(4, "");
    assert_eq!(case.compiled().constant_data, [7, 8, 11, 16]);
    assert_has(&case.verified(), &["c<a0.x"], &["r<a0.x"]);
    assert_has(&case.debug("nouboopt").verified(), &["ldc"], &["a0.x"]);
}

#[test]
fn a_small_array_lives_in_registers_and_a_large_one_in_private_memory() {
    assert_has(&indexed_array(8, "%in").verified(), &["r<a0.x", "(ul)"], &["stp"]);
    assert_has(&indexed_array(128, "%in").verified(), &["stp", "ldp"], &["a0.x"]);
    assert_has(&indexed_array(128, "%in").on("a420").verified(), &["r<a0.x"], &["stp"]);
    assert_has(&indexed_array(256, "%in").on("a420").refusal().cause, &["private memory", "a530"], &[]);
}

#[test]
fn a_store_with_holes_is_split() {
    let case = compute(
        "",
        "32 %five = load_const (5)
        32 %wide = ishl %id, %five
        32 %one = load_const (1)
        32x4 %data = vec4 %in, %id, %at, %wide
        @store_ssbo (%data, %one, %wide) (wrmask=xzw)
        32 %out = mov %id",
    );
    assert_has(&case.verified(), &["stib.b.untyped.1d.u32.1", "stib.b.untyped.1d.u32.2"], &["u32.4"]);
}

#[test]
fn narrow_uniforms_are_cut_from_words() {
    let case = compute(
        "",
        "32 %six = load_const (6)
        16 %half = @load_ubo (%zero, %six) (align_mul=2)
        8 %byte = @load_ubo (%zero, %id) (align_mul=1, range=32)
        32 %a = u2u32 %half
        32 %b = i2i32 %byte
        32 %out = iadd %a, %b",
    );
    let words = case.run(r#"{"buffers": [{"kind": "ubo", "index": 0, "data": [65282, 458752]}, {"kind": "ssbo", "index": 0, "data": [0, 0]}]}"#);
    assert_eq!(words.buffers[0].data, [9, 6]);
}

#[test]
fn a_64_bit_sum_carries() {
    let case = compute(
        "",
        "64 %big = load_const (0xfffffff0)
        64 %wide = u2u64 %id
        64 %sum = iadd %big, %wide
        32 %out = unpack_64_2x32_split_y %sum",
    );
    let data = &case
        .run(&format!(r#"{{"buffers": [{{"kind": "ssbo", "index": 0, "data": {:?}}}]}}"#, [9; 32]))
        .buffers[0]
        .data;
    assert_eq!(data[14..18], [0, 0, 1, 1]);
}

#[test]
fn subgroup_operations_agree_with_the_interpreter() {
    let operations = [
        "32 %out = @reduce (%in) (reduction_op=iadd)",
        "32 %out = @reduce (%in) (reduction_op=umax, cluster_size=4)",
        "32 %out = @exclusive_scan (%in) (reduction_op=imul)",
        "32 %out = @shuffle_xor (%in, %two)",
        "32 %from = ushr %id, %two\n 32 %out = @shuffle (%in, %from)",
        "32 %out = @read_invocation (%in, %two)",
        "1 %low = ult %id, %in\n 32x4 %mask = @ballot (%low)\n 32 %out = @ballot_bit_count_exclusive (%mask)",
        "1 %low = ult %id, %two\n 1 %any = @vote_any (%low)\n 1 %first = @elect\n 1 %both = iand %any, %first\n 32 %out = b2i32 %both",
    ];
    for operation in operations {
        for gpu in ["a630", "a750"] {
            assert_has(&compute("", operation).on(gpu).verified(), &["stib"], &[]);
        }
        assert_has(&compute("", operation).on("a530").refusal().cause, &["a618 is the first"], &[]);
    }
}

#[test]
fn uniform_work_moves_to_the_preamble() {
    let case = fragment(
        "32x2 %uniforms = @load_ubo (%zero, %zero) (align_mul=16)
        32 %ratio = fdiv %uniforms.x, %uniforms.y
        32x4 %color = fmul %uv.xyxy, %ratio",
    );
    let listing = case.verified();
    let (preamble, main) = listing.split_once("shpe").expect("there is a preamble");
    assert_has(preamble, &["rcp", "stc"], &[]);
    assert_has(main, &[], &["rcp"]);
    assert_has(&case.debug("nopreamble").verified(), &["rcp"], &["shps"]);
    assert_has(&case.on("a530").verified(), &["rcp"], &["shps"]);
}

#[test]
fn ubo_ranges_are_read_from_consts() {
    let case = vertex(
        "32 %offset = load_const (80)\n 32x4 %scale = @load_ubo (%zero, %offset) (align_mul=16)\n 32x4 %position = fmul %in, %scale",
    );
    assert_has(&case.verified(), &["(64b -> 128b)", "c1.x"], &["ldc"]);
    assert_has(&case.on("a750").verified(), &["ldc.4.k"], &[]);
    assert_has(&case.debug("nouboopt").debug("nopreamble").verified(), &["ldc.offset0.4"], &[]);
    assert_has(&case.debug("nouboopt").on("a420").verified(), &["ubo_ptrs", "ldg"], &[]);
}

#[test]
fn an_indexed_ubo_has_its_pointer_within_constlen() {
    let case = vertex(
        "32 %index = f2u32 %in.x\n 32 %mask = load_const (1)\n 32 %ubo = iand %index, %mask\n 32x4 %position = @load_ubo (%ubo, %zero) (align_mul=16)",
    );
    let case = crate::Case::new(case.source.replace("first_ubo", "num_ubos: 2\nfirst_ubo")).on("a420");
    let inputs = r#"{"attributes": {"VERT_ATTRIB_GENERIC0": [1.0]}, "buffers": [{"kind": "ubo", "index": 1, "data": [5, 6, 7, 8]}]}"#;
    assert_eq!(case.run(inputs).outputs["VARYING_SLOT_POS"][..], [5, 6, 7, 8].map(Some));
}

#[test]
fn an_ssbo_offset_is_not_scaled_up_only_to_be_scaled_down() {
    assert_has(&compute("", "32 %out = iadd %in, %two").verified(), &["ldib.b"], &["shl.b", "shr.b"]);
}

#[test]
fn neighbouring_accesses_share_their_address_register() {
    let case = compute(
        "",
        "32 %step = load_const (256)
        32 %next = iadd %at, %step
        32 %other = @load_ssbo (%zero, %next)
        32 %out = ixor %in, %other",
    );
    assert_has(&case.on("a660").verified(), &["+64, 0"], &["add.u"]);
}

#[test]
fn a_product_takes_only_the_instructions_that_its_factors_need() {
    let product = |factors: &str| {
        compute("", &format!("32 %k = load_const (1000)\n 32 %out = imul {factors}")).verified()
    };
    assert_eq!(product("%in, %in").matches("madsh.m16").count(), 2);
    assert_eq!(product("%in, %k").matches("madsh.m16").count(), 1);
    assert_has(&product("%id, %k"), &["mul.s24"], &["madsh"]);
}

#[test]
fn only_products_that_become_unnecessary_are_fused() {
    let case = |last: &str| {
        fragment(&format!(
            "32 %p = fmul %uv.x, %uv.y\n 32 %a = fadd %p, %uv.x\n 32 %b = fadd %p, %uv.y\n 32x4 %color = vec4 %a, %b, %one, {last}"
        ))
    };
    assert_has(&case("%one").verified(), &["mad.f32"], &["mul.f"]);
    assert_has(&case("%p").verified(), &["mul.f"], &["mad.f32"]);
}

#[test]
fn a_shared_condition_is_split_between_two_predicates_at_each_branch() {
    let case = compute(
        "",
        "32 %one = load_const (1)
        1 %p = ult %id, %in
        1 %q = ine %id, %two
        1 %both = iand %p, %q
        if %both {
            @store_ssbo (%id, %one, %at)
        }
        if %both {
            @store_ssbo (%id, %two, %at)
        }
        32 %out = mov %id",
    );
    assert_eq!(case.verified().matches("brao !p0").count(), 2);
    assert_has(&case.without("branch-conditions").verified(), &["and.b p0"], &["brao"]);
    assert_has(&case.on("a530").verified(), &["br !p0.x"], &["brao"]);
}

#[test]
fn four_samples_are_prefetched() {
    let samples: String = (0..5)
        .map(|index| format!("32x4 %t{index} = tex %uv (coord), {index} (texture), {index} (sampler)\n"))
        .collect();
    let body =
        format!("{samples} 32 %sum = fadd %t3.x, %t4.x\n 32x4 %color = vec4 %t0.x, %t1.x, %t2.x, %sum");
    assert_eq!(fragment(&body).verified().matches("@tex").count(), 4);
    assert_has(
        &fragment("32x4 %color = tex %uv (coord), 0 (texture), 0 (sampler)").on("a530").verified(),
        &["sam "],
        &["@tex"],
    );
}

#[test]
fn like_operations_are_joined_and_repeated() {
    let case = vertex("32x4 %position = fmul %in, %in");

    assert_eq!(case.compiled().final_nir.text.matches("fmul").count(), 1);
    assert_eq!(case.without("vectorize").compiled().final_nir.text.matches("fmul").count(), 4);
    assert_has(&case.verified(), &["(rpt3)mul.f"], &[]);
    assert_eq!(case.debug("expandrpt").verified().matches("mul.f").count(), 4);
}

#[test]
fn the_final_nir_tells_uniform_from_divergent() {
    let text = example("mandelbrot").compiled().final_nir.text;
    assert_has(&text, &["div loop", "con 32", "div 32"], &[]);
    let after_loop = text.rsplit_once("break").map_or("", |parts| parts.1);
    assert!(after_loop.lines().any(|line| line.contains("div 32") && line.contains("= phi")), "{text}");
}

#[test]
fn images_follow_the_buffers_before_descriptors() {
    let case = compute(
        "num_ssbos: 1",
        "32x4 %texel = vec4 %id, %zero, %zero, %zero
        32x4 %value = vec4 %in, %in, %in, %in
        @image_store (%zero, %texel, %zero, %value, %zero) (image_dim=2D, format=r32g32b32a32_uint, src_type=uint32)
        32x2 %size = @image_size (%zero, %zero) (image_dim=2D, format=r32g32b32a32_uint)
        32 %out = mov %size.x",
    );
    assert_has(&case.on("a530").verified(), &["stib.typed.2d.u32.4 g[1]", "image_dims", "getsize"], &[]);
    assert_has(&case.on("a420").verified(), &["stib.typed.2d.u32.4 g[1]", "c449"], &[]);
    assert_has(&case.verified(), &["stib.b.typed.2d.u32.4.imm.base0", ", 32\n", "resinfo.b"], &[]);
}

#[test]
fn outputs_written_in_branches_reach_the_end() {
    let case = vertex(
        "32x4 %position = mov %in
        1 %is_left = flt %in.x, %in.y
        if %is_left {
            @store_output (%in, %zero) (io location=VARYING_SLOT_VAR0)
        } else {
            32x4 %other = fneg %in
            @store_output (%other, %zero) (io location=VARYING_SLOT_VAR0)
        }",
    );
    let outputs = case.run(r#"{"attributes": {"VERT_ATTRIB_GENERIC0": [2.0, 1.0, 0.0, 0.0]}}"#).outputs;
    assert_eq!(outputs["VARYING_SLOT_VAR0"][0], Some((-2.0_f32).to_bits()));
}

#[test]
fn halves_are_widened_where_the_gpu_has_no_16_bit_alu() {
    assert_has(&example("half-precision").verified(), &["mad.f16"], &[]);
    assert_has(&example("half-precision").on("a420").verified(), &[], &["mad.f16", "mul.f hr"]);
    assert_has(&example("half-precision").debug("nofp16").verified(), &[], &["mad.f16"]);
}

#[test]
fn a_refusal_shows_the_instruction_in_the_paste_and_in_the_final_nir() {
    let error = compute("", "16 %half = @load_ssbo (%zero, %two)\n 32 %out = u2u32 %half").refusal();
    assert_eq!(error.line, 11);
    assert_has(&error.cause, &["a630 has no", "a650 is the first"], &[]);
    assert!(
        error.more[0].cause.lines().any(|line| line.starts_with('>') && line.contains("load_ssbo_ir3")),
        "{error}"
    );
}

#[test]
fn a_gpu_that_rounds_layers_says_what_it_assumes() {
    let case = fragment(
        "32x3 %at = vec3 %uv.x, %uv.y, %one\n 32x4 %color = tex %at (coord), 0 (texture), 0 (sampler)",
    );
    let case = crate::Case::new(case.source.replace(
        "32 %zero",
        "decl_var uniform INTERP_MODE_NONE none sampler2DArray layers (0, 0, 0)\n        32 %zero",
    ));
    let mentions_layers =
        |gpu| case.on(gpu).compiled().notes.iter().any(|note| note.message.contains("rounds an array layer"));
    assert_eq!(["a306", "a420"].map(mentions_layers), [true, false]);
}

#[test]
fn a_lowered_access_of_more_than_one_instruction_is_refused() {
    let error =
        compute("", "32x8 %wide = @load_ssbo_ir3 (%zero, %at, %id)\n 32 %out = mov %wide.h").refusal();
    assert_eq!((error.line, &error.cause[..]), (11, "@load_ssbo_ir3 takes at most four components"));
}
