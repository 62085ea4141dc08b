//! What a shader must keep to so that the GPU can launch it, and does not hang.

use crate::{Case, assert_has, fragment};

/// Each fiber stores `%out`, which the body defines, to the first word.
fn kernel(header: &str, body: &str) -> Case {
    Case::new(format!(
        "shader: compute
        {header}
        32 %zero = load_const (0)
        32x3 %id = @load_local_invocation_id
        {body}
        @store_ssbo (%out, %zero, %zero)"
    ))
}

fn first_word(case: &Case) -> serde_json::Value {
    let report = case.run(r#"{"buffers": [{"kind": "ssbo", "index": 0, "data": [0]}]}"#);
    serde_json::to_value(report).expect("it is plain data")["buffers"][0]["data"][0].clone()
}

#[test]
fn a_required_subgroup_size_fixes_the_wave() {
    let counting = |fibers: u32, size: u32| {
        let header =
            format!("workgroup_size: {fibers}\nmin_subgroup_size: {size}\nmax_subgroup_size: {size}");
        kernel(&header, "32 %out = @load_subgroup_size")
    };
    assert_eq!(first_word(&counting(256, 64).on("a740")), 64);
    assert_eq!(first_word(&counting(32, 128).on("a660")), 128);
    assert_has(&counting(128, 128).on("a610").refusal().cause, &["subgroups of 128"], &[]);
    assert_has(&counting(2048, 64).refusal().cause, &["at most 1024"], &[]);
}

#[test]
fn a_workgroup_may_fill_every_wave_slot() {
    let of = |size: &str| kernel(&format!("workgroup_size: {size}"), "32 %out = load_const (7)");
    assert_eq!(first_word(&of("32, 64").on("a750")), 7);
    assert_has(&of("1025").compiled().scheduled.text, &["1 double_threadsize"], &[]);
    assert_has(&of("2049").refusal().cause, &["2048"], &[]);
    for gpu in ["a530", "a610"] {
        assert_has(&of("1025").on(gpu).refusal().cause, &["at most 1024"], &[]);
    }
}

#[test]
fn a_barrier_needs_branch_stack_for_all_its_waves() {
    let nested = |fibers: u32, depth: u32| {
        let open = |level| {
            format!(
                "32 %k{level} = load_const ({level})\n1 %c{level} = ult %k{level}, %id.x\nif %c{level} {{\n"
            )
        };
        let close = |level| format!("@store_ssbo (%k{level}, %zero, %zero)\n}}\n");
        let ifs: String = (0..depth).map(open).chain((0..depth).rev().map(close)).collect();
        let barrier = "@barrier (execution_scope=WORKGROUP, memory_scope=NONE)";
        kernel(&format!("workgroup_size: {fibers}"), &format!("{ifs}{barrier}\n32 %out = mov %id.x"))
    };
    assert_eq!(nested(2048, 16).stat("max_waves"), 16);
    assert_has(&nested(2048, 17).refusal().cause, &["all 16 waves", "17 branches deep", "room for 14"], &[]);
    assert_eq!(nested(1024, 17).stat("max_waves"), 14);
}

#[test]
fn old_gpus_release_their_varyings_even_after_a_late_read() {
    let case = fragment(
        "1 %left = flt %uv.x, %one
        if %left {
            32x2 %moved = @load_barycentric_at_offset (%uv)
            32 %late = @load_interpolated_input (%moved, %zero) (base=1, io location=VARYING_SLOT_VAR1)
            1 %dark = flt %late, %zero
            @terminate_if (%dark)
        }
        32 %color = phi %late, %one",
    );
    for gpu in ["a306", "a420"] {
        assert_has(&case.on(gpu).verified(), &["(ei)r63.x, 0, r0.x\nend"], &[]);
    }
    assert_has(&case.on("a530").verified(), &[], &["(ei)"]);
}

#[test]
fn the_release_waits_for_flat_varyings() {
    let case = fragment(
        "32 %flat = @load_input (%zero) (base=1, io location=VARYING_SLOT_VAR1)
        32 %root = fsqrt %flat
        32x3 %color = vec3 %root, %uv.x, %uv.y",
    );
    assert_has(&case.on("a420").verified(), &["ldlv", "(ei)"], &[]);
}

#[test]
fn a_preamble_spills_where_a_barrier_leaves_few_registers() {
    const WORDS: u32 = 60;
    let load = |n| {
        format!(
            "32 %at{n} = load_const ({})\n32 %u{n} = @load_ubo (%zero, %at{n})\n32 %w{n} = imul %u{n}, %u{n}\n",
            4 * n
        )
    };
    // Every square is needed for the sum, and again after it.
    let add = |n| format!("32 %sum{} = iadd %sum{n}, %w{n}\n", n + 1);
    let mix = |n| format!("32 %d{n} = ixor %sum{WORDS}, %w{n}\n32 %mix{} = iadd %mix{n}, %d{n}\n", n + 1);
    let lines: String = (0..WORDS).map(load).chain((0..WORDS).map(add)).chain((0..WORDS).map(mix)).collect();
    let body = format!(
        "32 %sum0 = load_const (1)\n32 %mix0 = load_const (2)\n{lines}
        @barrier (execution_scope=WORKGROUP, memory_scope=NONE)\n32 %out = mov %mix{WORDS}"
    );
    let case = kernel("workgroup_size: 2048\nfirst_ubo_is_default_ubo: true", &body);
    let listing = case.compiled().scheduled.text;
    assert_has(listing.split("shpe").next().unwrap_or_default(), &["shps", "stp"], &[]);
    let words: Vec<u32> = (1..=WORDS).collect();
    let sum = 1 + words.iter().map(|word| word * word).sum::<u32>();
    let expected = 2 + words.iter().map(|word| sum ^ (word * word)).sum::<u32>();
    let buffers = format!(r#"[{{"kind": "ssbo", "data": [0]}}, {{"kind": "ubo", "data": {words:?}}}]"#);
    let report =
        serde_json::to_value(case.run(&format!(r#"{{"buffers": {buffers}}}"#))).expect("it is plain data");
    assert_eq!(report["buffers"][0]["data"][0], expected);
}
