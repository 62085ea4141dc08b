//! Selection, scheduling, allocation and legalize.

use crate::{Case, assert_has, compute, example, fragment, vertex};

#[test]
fn every_example_runs_on_every_gpu_that_has_its_features() {
    for name in &crate::examples::names() {
        for gpu in ["a306", "a420", "a530", "a630", "a660", "a750"] {
            let case = example(name).on(gpu);
            match lab::compile(&case.source, &case.options) {
                Ok(_) => assert_has(&case.verified(), &["end"], &[]),
                Err(error) => assert!(
                    gpu < "a630" && error.cause.contains("is the first GPU"),
                    "{name} on {gpu}: {error}"
                ),
            }
        }
    }
}

#[test]
fn no_debug_flag_and_no_skipped_pass_changes_a_result() {
    let case = example("lit-sphere");
    for flag in lab::debug_flags(&case.options) {
        assert_has(&case.debug(&flag.names[0]).verified(), &["end"], &[]);
    }
    let passes = lab::Compiler::new(&case.source, &case.options)
        .and_then(|compiler| compiler.passes(&|| 0.0))
        .expect("it compiles");
    for pass in passes.iter().filter(|pass| pass.optional) {
        assert_has(&case.without(&pass.name).verified(), &["end"], &[]);
    }
}

#[test]
fn modifiers_saturation_and_conversions_cost_nothing() {
    let case = fragment(
        "32 %size = fabs %uv.x
        32 %minus = fneg %size
        32 %sum = fadd %minus, %uv.y
        32 %clamped = fsat %sum
        32 %square = fmul %clamped, %clamped
        16 %narrow = f2fmp %square
        16x4 %color = vec4 %narrow, %narrow, %narrow, %narrow",
    );
    assert_has(&case.verified(), &["(sat)", "(absneg)r", "mul.f hr"], &["absneg.f", "cov."]);
    assert_has(&case.without("fold").verified(), &["absneg.f", "cov.f32f16"], &[]);
}

#[test]
fn phis_that_trade_places_keep_their_values() {
    let case = compute(
        "",
        "32 %one = load_const (1)
        loop {
            32 %a = phi %in, %b
            32 %b = phi %id, %a
            32 %turn = phi %zero, %next
            1 %done = uge %turn, %id
            if %done {
                break
            }
            32 %next = iadd %turn, %one
        }
        32 %out = mov %a",
    );
    let report = case.run(r#"{"buffers": [{"kind": "ssbo", "index": 0, "data": [70, 71, 72, 73]}]}"#);
    assert_eq!(report.buffers[0].data, [70, 1, 72, 3]);
}

/// Keeps `count` values alive across a barrier.
fn crowded(count: usize, workgroup: u32) -> Case {
    let made: String = (0..count)
        .map(|index| {
            format!("32 %k{index} = load_const ({})\n 32 %v{index} = @load_shared (%k{index})\n", 4 * index)
        })
        .collect();
    let summed: String =
        (0..count).map(|index| format!("32 %s{} = imul24 %s{index}, %v{index}\n", index + 1)).collect();
    let barrier = "@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared)";
    let fill: String = (0..count.div_ceil(32))
        .map(|row| format!("@store_shared (%in, %at) (base={})\n", 128 * row))
        .collect();
    let case = compute(
        "shared_size: 8192",
        &format!(
            "{fill}{barrier}\n{made}{barrier}\n 32 %s0 = @load_ssbo (%zero, %at)\n{summed} 32 %out = mov %s{count}"
        ),
    );
    Case::new(case.source.replace("workgroup_size: 32", &format!("workgroup_size: {workgroup}")))
}

#[test]
fn what_does_not_fit_the_registers_is_spilled() {
    assert_has(&crowded(100, 32).verified(), &[], &["stp"]);
    assert_has(&crowded(220, 32).verified(), &["stp", "ldp"], &[]);
    assert_has(&crowded(220, 32).on("a420").refusal().cause, &["spill", "a530"], &[]);
    assert_has(&example("mandelbrot").debug("spillall").verified(), &["stp", "ldp"], &[]);
}

#[test]
fn a_barrier_limits_the_registers_so_that_the_workgroup_fits() {
    let stats = crowded(100, 1024).compiled().stats;
    assert!(stats["full_regs"] <= 12 && stats["max_waves"] >= 8 && stats["stp"] > 0, "{stats:?}");
}

fn branch_on_id() -> Case {
    compute(
        "",
        "32 %nine = load_const (9)
        1 %is_low = ult %id, %nine
        if %is_low {
            32 %a = iadd %in, %id
            32 %a2 = ixor %a, %nine
        } else {
            32 %b = isub %in, %id
            32 %b2 = ior %b, %nine
        }
        32 %out = phi %a2, %b2",
    )
}

#[test]
fn a_short_branch_becomes_a_select_or_else_predication() {
    assert_has(&branch_on_id().verified(), &["sel.b32"], &["br ", "pred"]);
    let kept = branch_on_id().without("flatten").without("hoist");
    assert_has(&kept.verified(), &["predt", "predf", "prede"], &["(jp)"]);
    assert_eq!(kept.on("a530").verified().matches("(jp)").count(), 2);
    assert_eq!(kept.on("a530").compiled().variant["branchstack"], 2);
}

#[test]
fn work_from_an_arm_fills_the_wait_for_a_branch() {
    let case = compute(
        "",
        "32 %one = load_const (1)
        1 %is_odd = ult %id, %in
        if %is_odd {
            32 %changed = ixor %in, %two
            @store_ssbo (%changed, %one, %at)
        }
        32 %out = mov %in",
    );
    let case = case.without("speculate");
    let is_before_branch = |listing: String| listing.find("xor.b") < listing.find("br !");
    assert!(is_before_branch(case.verified()));
    assert!(!is_before_branch(case.without("hoist").verified()));
}

#[test]
fn a_killed_fiber_leaves_ahead_of_a_loop() {
    let looping = example("mandelbrot").source;
    let with_kill = looping.replace(
        "    con 32     %29 = load_const",
        "    div 1 %900 = flt %19, %21\n    @terminate_if (%900)\n    con 32     %29 = load_const",
    );
    assert_has(&Case::new(with_kill).verified(), &["kill p0.y\nbr p0.y", "(jp)end"], &[]);
}

#[test]
fn the_workgroup_id_stays_in_shared_registers_on_the_scalar_alu() {
    let case = compute(
        "",
        "32x3 %group = @load_workgroup_id\n 32 %first = ishl %group.x, %two\n 32 %out = iadd %first, %in",
    );
    assert_has(&case.on("a660").verified(), &["shl.b r48"], &[]);
    assert_has(&case.verified(), &["r48.x, 2"], &["shl.b r48"]);
}

#[test]
fn a7xx_runs_a_scalar_preamble_early_and_aliases_constants() {
    let case = fragment(
        "32x2 %uniforms = @load_ubo (%zero, %zero) (align_mul=16)
        32 %sum = fadd %uniforms.x, %uniforms.y
        32x4 %texel = txl %uv (coord), %zero (lod), 0 (texture), 0 (sampler)
        32x3 %lit = fmul %texel.xyz, %sum
        32x4 %color = vec4 %lit.x, %lit.y, %lit.z, %one",
    );
    assert_has(
        &case.on("a750").verified(),
        &["ldc.u", "1 early-preamble", "alias.tex", "alias.rt.b32.0 rt0.w"],
        &["@const"],
    );
    assert_has(&case.on("a730").verified(), &["1 early-preamble", "alias.tex"], &["alias.rt"]);
    assert_has(&case.on("a660").verified(), &["0 early-preamble"], &["alias"]);
    assert_has(&compute("", "32 %out = mov %id").on("a730").verified(), &["lock\nunlock\nend"], &[]);
}

#[test]
fn every_instruction_knows_its_line_and_every_wait_its_reason() {
    let case = fragment("32 %root = fsqrt %uv.x\n 32x4 %color = fadd %root, %uv.xyxy");
    let compiled = case.compiled();
    let line_with = |part: &str| {
        compiled
            .scheduled
            .text
            .lines()
            .zip(&compiled.scheduled.lines)
            .find(|(text, _)| text.contains(part))
            .map(|found| found.1.clone())
            .unwrap_or_default()
    };
    let root = line_with("sqrt");
    let nth = |text: &str, line: u32| text.lines().nth(line as usize - 1).unwrap_or_default().to_owned();
    for (text, lines) in [
        (&case.source, &root.source),
        (&compiled.final_nir.text, &root.final_nir),
        (&compiled.ir3.text, &root.ir3),
    ] {
        assert_has(&nth(text, lines[0]), &["sqrt"], &[]);
    }
    assert_has(&line_with("(ss)").why.unwrap_or_default(), &["(ss) waits until sqrt on line"], &[]);
    assert_has(&line_with("nop").why.unwrap_or_default(), &["written by bary.f", "6 slots"], &[]);
}

#[test]
fn a_demoted_fiber_leaves_a_loop_unless_its_quad_needs_it() {
    let branches = |after: &str| {
        let body = format!(
            "1 %out = flt %one, %uv.x\n@demote_if (%out)
             loop {{\n32 %x = phi %one, %y\n32 %y = fadd %x, %x\n1 %done = flt %uv.y, %y\nif %done {{\nbreak\n}}\n}}
             32 %color = {after}"
        );
        fragment(&body).verified().matches("br ").count()
    };
    assert_eq!([branches("mov %y"), branches("@ddx (%y)")], [2, 1]);
}

#[test]
fn debug_padding_spares_sequences_that_must_stay_together() {
    let case = compute("", "32 %out = iadd %in, %id").on("a730");
    assert_has(&case.debug("fullnop").debug("fullsync").verified(), &["lock\nunlock\nend"], &[]);
    let pushed = Case::new(
        "shader: vertex\n32 %0 = load_const (0)\n32 %x = @load_push_constant (%0) (range=4)
         @store_output (%x, %0) (io location=VARYING_SLOT_POS)",
    );
    assert_eq!(pushed.on("a740").debug("fullnop").verified().matches("stsc").count(), 2);
}

#[test]
fn an_alias_after_a_barrier_takes_over_the_wait() {
    let body = "@store_shared (%in, %at)
        @barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared)
        32x2 %uv = vec2 %in, %in\n32x4 %texel = txl %uv (coord), %zero (lod), 0 (texture), 0 (sampler)
        32 %out = mov %texel.x";
    assert_has(&compute("shared_size: 128", body).on("a750").verified(), &["alias.tex"], &[]);
}

#[test]
fn the_shading_rate_comes_in_a_full_register() {
    let report = fragment("32 %color = @load_frag_shading_rate")
        .on("a750")
        .run(r#"{"sysvals": {"frag_shading_rate": [5]}}"#);
    assert_eq!(report.outputs["FRAG_RESULT_DATA0"][0], Some(5));
}

#[test]
fn a_split_sample_with_gradients_does_not_read_its_own_result() {
    let body = "32x2 %uv = load_const (0.5, 0.5)
        32x4 %texel = txd %uv (coord), %uv (ddx), %uv (ddy), 0 (texture), 0 (sampler)
        32 %position = mov %texel.x";
    assert_has(&crate::vertex(body).verified(), &["samgp3"], &[]);
}

#[test]
fn a_dot_product_takes_no_indexed_const() {
    let body =
        "32 %word = @load_ubo (%zero, %at) (align_mul=4, range=128)\n32 %out = udot_4x8_uadd %word, %in, %id";
    assert_has(&compute("", body).on("a740").verified(), &["c<a0.x", "dp4acc"], &[]);
}

#[test]
fn a_value_that_two_outputs_need_is_computed_twice() {
    let case = fragment("32 %grey = fmul %uv.x, %uv.y\n 32x2 %color = vec2 %grey, %grey");
    assert_has(&case.verified(), &[], &["mov."]);
    assert_eq!(case.without("repeat").stat("instrs"), case.stat("instrs") + 3);
}

#[test]
fn the_columns_of_an_indexed_matrix_share_their_address() {
    let column = |column: u32| {
        format!(
            "32 %skip{column} = load_const ({})
            32 %at{column} = iadd %start, %skip{column}
            32x4 %column{column} = @load_ubo (%zero, %at{column}) (align_mul=16, range_base=0, range=256)\n",
            16 * column
        )
    };
    let case = vertex(&format!(
        "32 %six = load_const (6)
        32 %view = @load_instance_id
        32 %start = ishl %view, %six
        {}{}
        32x4 %first = fmul %column0, %in.xxxx
        32x4 %position = ffma %column1, %in.yyyy, %first",
        column(0),
        column(1)
    ));
    let listing = case.compiled().scheduled.text;
    assert_eq!(listing.matches("c<a0.x").count(), 8, "{listing}");
    assert_has(&listing, &[], &["mov.u32u32"]);
}

#[test]
fn a_wave_ends_once_all_its_fibers_are_killed() {
    let chain: String = (0..16).map(|link| format!("32 %v{} = fsqrt %v{link}\n", link + 1)).collect();
    let case = fragment(&format!(
        "1 %is_outside = flt %uv.x, %zero
        @demote_if (%is_outside)
        32 %v0 = mov %uv.y
        {chain}
        32 %color = @ddx (%v16)"
    ));
    let at =
        |x: f32| case.run(&format!(r#"{{"varyings": {{"VARYING_SLOT_VAR0": [{x:?}, 1.0, 0.0, 0.0]}}}}"#));
    assert!(at(-1.0).discarded && at(-1.0).cycles < at(1.0).cycles / 4);
    assert_has(&case.verified(), &["ball p0."], &[]);
    // Without `ball`, the helpers of the derivative have to stay.
    assert_has(&case.on("a530").verified(), &["kill"], &["ball", "br "]);
}

#[test]
fn the_end_awaits_a_load_into_the_rest_of_an_outputs_vec4() {
    let case = fragment(
        "32x4 %texel = tex %uv (coord), 0 (texture), 0 (sampler)
        1 %is_left = flt %uv.x, %zero
        if %is_left {
            @store_ssbo (%texel, %zero, %zero)
        }
        32 %color = fsign %uv.y",
    );
    assert_has(&case.without("speculate").verified(), &["(sy)end"], &[]);
}

#[test]
fn every_arithmetic_line_of_the_transform_example_maps_to_an_instruction() {
    for name in ["transform", "transform.source"] {
        let case = example(name);
        let lines = case.compiled().scheduled.lines;
        let is_arithmetic = |text: &str| text.contains(" = f");
        let arithmetic: Vec<_> =
            (1..).zip(case.source.lines()).filter(|(_, text)| is_arithmetic(text)).collect();
        let is_mapped = |number| lines.iter().any(|line| line.all_source.contains(number));
        let unmapped: Vec<_> = arithmetic.iter().filter(|(number, _)| !is_mapped(number)).collect();
        assert!(
            !arithmetic.is_empty() && unmapped.is_empty(),
            "{name}, of {}: {unmapped:#?}",
            arithmetic.len()
        );
    }
}

#[test]
fn a_value_survives_a_long_run_of_side_exits() {
    let exit = |n: u32| {
        let jump = if n.is_multiple_of(2) { "break" } else { "continue" };
        format!(
            "32 %k{n} = load_const ({n})\n1 %hit{n} = ieq %turn, %k{n}\nif %hit{n} {{\n@store_ssbo (%k{n}, %zero, %at)\n{jump}\n}}\n"
        )
    };
    let exits: String = (1..=180).map(exit).collect();
    let turns = ", %next".repeat(90);
    let body = format!(
        "32 %kept = imul %in, %in\n32 %five = load_const (5)\n32 %first = imul %id, %five
        loop {{\n32 %turn = phi %first{turns}\n32 %next = iadd %turn, %five\n{exits}break\n}}
        32 %stored = @load_ssbo (%zero, %at)\n32 %out = iadd %stored, %kept"
    );
    assert_has(&compute("", &body).verified(), &["br "], &[]);
}

#[test]
fn loads_wait_together_though_their_addresses_need_nops() {
    let source = "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data { uint data[]; };
        void main() {
            uint i = gl_LocalInvocationID.x;
            data[64u + i] = (data[i] >> 1 ^ data[i ^ 1u] >> 2) + (data[i ^ 2u] >> 3);
        }";
    assert_eq!(lab::compile(source, &Default::default()).unwrap().stats["sy"], 1);
}

#[test]
fn a_wave_that_is_all_killed_skips_even_one_sample() {
    let source = "#version 450
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 color;
        layout(binding = 0) uniform sampler2D picture;
        void main() {
            if (uv.x < 0.5) discard;
            color = 0.5 * texture(picture, sqrt(uv));
        }";
    let listing = lab::compile(source, &Default::default()).unwrap().scheduled.text;
    let place = |opcode| listing.find(opcode).unwrap_or_else(|| panic!("no {opcode} in\n{listing}"));
    assert!(place("kill") < place("ball") && place("ball") < place("sam"), "{listing}");
}
