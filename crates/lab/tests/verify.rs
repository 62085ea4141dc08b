//! The interpreter against the emulator: on the examples, and on listings with a fault put in.

mod examples;

use examples::read as example;
use ir3lab_lab::{Options, RunOptions, Verdict, Verification, reduce, run, verify};

fn with_listing(listing: String) -> RunOptions {
    let mut run = RunOptions::default();
    run.listing = Some(listing);
    run
}

#[test]
fn our_code_does_what_the_nir_says() {
    for name in examples::names() {
        for gpu in ["a630", "a750"] {
            let mut options = Options::default();
            options.gpu = gpu.to_owned();
            let found = verify(&example(&format!("{name}.nir")), &options, &RunOptions::default()).unwrap();
            assert_eq!(found.verdict, Verdict::Match, "{name} on {gpu}: {found:?}");
        }
    }
}

#[test]
fn mesas_code_does_too_but_for_its_miscompiled_vote() {
    for name in examples::names() {
        let run = with_listing(example(&format!("{name}.mesa.asm")));
        let found = verify(&example(&format!("{name}.nir")), &Options::default(), &run).unwrap();
        let expected = if name == "vote-in-branch" { Verdict::Mismatch } else { Verdict::Match };
        assert_eq!(found.verdict, expected, "{name}: {found:?}");
    }
}

#[test]
fn straight_code_takes_as_many_issue_slots_as_mesa_counts() {
    for name in ["gradient", "half-precision", "ripple", "transform"] {
        let listing = example(&format!("{name}.mesa.asm"));
        let report =
            run(&example(&format!("{name}.nir")), &Options::default(), &with_listing(listing.clone()))
                .unwrap();
        assert!(
            listing.contains(&format!(": {} instr,", report.issue_slots)),
            "{name}: {}",
            report.issue_slots
        );
    }
}

/// A vertex shader that stores `%9`, which `body` computes from its attribute `%1`.
fn vertex(body: &str) -> String {
    let io = |slot| format!("base=0, component=0, io location={slot} slots=1");
    format!(
        "shader: MESA_SHADER_VERTEX\nimpl main {{\n32 %0 = load_const (0x00000000)\n\
         32x4 %1 = @load_input (%0) (dest_type=float32, {})\n{}\n@store_output (%9, %0) (wrmask=x, src_type=float32, {})\n}}\n",
        io("VERT_ATTRIB_GENERIC0"),
        body.replace('|', "\n"),
        io("VARYING_SLOT_POS"),
    )
}

/// Code for it, which finds the attribute in `r0` and leaves its result in `r1.x`. Instruction `n` is on line `2n - 1`.
fn vertex_code(code: &str, attribute: &str) -> RunOptions {
    let mut run = with_listing(format!(
        "{}\n(ss)end\n; VERT: outputs: r1.x (VARYING_SLOT_POS)\n; VERT: inputs: r0.x (VERT_ATTRIB_GENERIC0 slot=15 cm=f,il=0,b=0)",
        code.replace('|', "\n(ss)(rpt5)nop\n")
    ));
    run.inputs = Some(format!(
        r#"{{"attributes": {{"VERT_ATTRIB_GENERIC0": [{attribute}]}}, "push_constants": [1, 2]}}"#
    ));
    run
}

fn verified(source: &str, run: &RunOptions) -> Verification {
    verify(source, &Options::default(), run).unwrap()
}

#[test]
fn regrouping_a_sum_is_rounding_however_much_cancels() {
    let sum = vertex("32 %2 = fadd %1.x, %1.y|32 %9 = fadd %2, %1.z");
    let found = verified(
        &sum,
        &vertex_code("add.f r1.x, r0.x, r0.z|add.f r1.x, r1.x, r0.y", "100000.0, 0.1, -100000.0"),
    );
    assert_eq!((found.verdict, found.trials[0].tally.rounded), (Verdict::Match, 1));
}

#[test]
fn a_wrong_opcode_is_a_mismatch_and_is_traced_to_its_line() {
    let source = vertex("32 %2 = fadd %1.x, %1.y|32 %3 = fmul %2, %1.z|32 %9 = fsqrt %3");
    let found = verified(
        &source,
        &vertex_code("add.f r1.x, r0.x, r0.y|add.f r1.x, r1.x, r0.z|sqrt r1.x, r1.x", "1.0, 2.0, 6.0"),
    );
    let [trial] = &found.trials[..] else { panic!("{found:?}") };
    assert_eq!(trial.grounds, "VARYING_SLOT_POS.x is 3.0 by the code, and 4.2426405 by the NIR");
    assert_eq!(
        trial.cause.as_deref(),
        Some(
            "the fault is likely at line 3: add.f r1.x, r1.x, r0.z; the result is right with `mul.f r1.x, r1.x, r0.z` there"
        )
    );
}

#[test]
fn a_wrong_register_is_traced_to_the_first_value_that_the_nir_lacks() {
    let source = vertex("32 %2 = fadd %1.x, %1.y|32 %3 = fmul %2, %1.z|32 %9 = fsqrt %3");
    let code = vertex_code("add.f r1.x, r0.x, r0.y|mul.f r1.x, r1.x, r0.x|sqrt r1.x, r1.x", "5.0, 2.0, 6.0");
    let cause = verified(&source, &code).trials.remove(0).cause;
    assert_eq!(
        cause.as_deref(),
        Some("the wrong value can be traced back to line 3: mul.f r1.x, r1.x, r0.x")
    );
}

#[test]
fn an_integer_is_no_float_even_in_a_shader_that_has_floats() {
    let source =
        vertex("32 %2 = fadd %1.z, %1.z|32 %3 = f2u32 %2|32 %4 = iadd %1.x, %1.y|32 %9 = iadd %4, %3");
    let found = verified(&source, &vertex_code("or.b r1.x, r0.x, r0.y", "1065353217, 1, 0.0"));
    assert_eq!(found.trials[0].verdict, Verdict::Mismatch);
}

#[test]
fn words_that_nothing_wrote_do_not_make_a_match() {
    let source = "shader: compute\n32 %0 = load_const (0)\n32 %1 = @bindless_resource_ir3 (%0)\n32 %2 = undefined\n@store_ssbo (%2, %1, %0)";
    let mut run = with_listing("end".to_owned());
    run.inputs = Some(r#"{"buffers": [{"kind": "ssbo", "set": 0, "data": [9, 9]}]}"#.to_owned());
    let trial = verified(source, &run).trials.remove(0);
    assert_eq!((trial.verdict, trial.tally.undefined, trial.tally.equal), (Verdict::NotCompared, 1, 1));
}

#[test]
fn an_integer_that_is_one_off_is_no_rounding() {
    let found =
        verified(&vertex("32 %9 = iadd %1.x, %1.y"), &vertex_code("or.b r1.x, r0.x, r0.y", "1065353217, 1"));
    assert_eq!(found.verdict, Verdict::Mismatch);
}

#[test]
fn a_result_that_is_all_undefined_is_not_called_a_match() {
    let found = verified(
        &vertex("32 %2 = undefined|32 %9 = fadd %1.x, %2"),
        &vertex_code("mov.u32u32 r1.x, 7", "1.0"),
    );
    assert_eq!((found.verdict, found.trials[0].tally.undefined), (Verdict::NotCompared, 1));
}

#[test]
fn a_race_is_not_held_against_the_code() {
    let source = "shader: MESA_SHADER_COMPUTE\nworkgroup_size: 2, 1, 1\nimpl main {\n32 %0 = load_const (0x00000000)\n\
        32 %1 = @bindless_resource_ir3 (%0) (desc_set=0)\n32x3 %2 = @load_local_invocation_id\n32 %3 = mov %2.x\n\
        @store_ssbo (%3, %1, %0) (wrmask=x, align_mul=4)\n}\n";
    let mut run = with_listing(
        "mov.u32u32 r1.x, 0\n(rpt5)nop\nstib.b.untyped.1d.u32.1.imm.base0 r1.x, r1.x, 0\nend".to_owned(),
    );
    run.inputs = Some(r#"{"buffers": [{"kind": "ssbo", "set": 0, "data": [9, 9]}]}"#.to_owned());
    let tally = verified(source, &run).trials[0].tally;
    assert_eq!((tally.raced, tally.equal, tally.different), (1, 1, 0));
}

#[test]
fn a_hazard_counts_even_if_the_result_is_right() {
    let found = verified(
        &vertex("32 %9 = mov %1.x"),
        &vertex_code("mov.u32u32 r1.x, r0.x\nmov.u32u32 r2.x, r1.x", "1.0"),
    );
    assert_eq!((found.verdict, found.hazards.len()), (Verdict::Hazard, 1));
}

#[test]
fn reducing_a_mismatch_keeps_only_the_inputs_that_show_it() {
    let run = vertex_code("min.f r1.x, r0.x, r0.y", "1.0, 2.0");
    let reduction =
        reduce(&vertex("32 %9 = fadd %1.x, %1.y"), &Options::default(), &run, &mut |_| {}).unwrap();
    assert_eq!(reduction.inputs.as_deref(), Some(r#"{"attributes":{"VERT_ATTRIB_GENERIC0":[1.0,2.0,0,0]}}"#));
}

#[test]
fn reducing_a_refusal_keeps_its_cause() {
    let source = example("mandelbrot.nir").replacen(" fmul ", " fmystery ", 1);
    let reduction = reduce(&source, &Options::default(), &RunOptions::default(), &mut |_| {}).unwrap();
    assert!(reduction.failure.contains("fmystery") && reduction.source.contains("fmystery"), "{reduction:?}");
    assert!(reduction.before > 20 && reduction.after <= 3, "{reduction:?}");

    let refusal = reduce(&example("gradient.nir"), &Options::default(), &RunOptions::default(), &mut |_| {})
        .unwrap_err();
    assert!(refusal.cause.starts_with("there is nothing to reduce"));
}

#[test]
fn a_race_between_waves_that_drift_apart_is_not_held_against_the_code() {
    // In step, the second store is the last everywhere; but a later wave's first store lands on an earlier wave's second.
    let source = "shader: compute\nworkgroup_size: 256\n32 %0 = load_const (0)\n32 %1 = load_const (1)\n32 %2 = load_const (2)
        32 %4 = load_const (4)\n32x3 %id = @load_local_invocation_id\n32 %own = ishl %id.x, %2\n32 %next = iadd %own, %4
        @store_ssbo (%1, %0, %own)\n@store_ssbo (%2, %0, %next)";
    let found = verified(source, &RunOptions::default());
    assert_eq!((found.verdict, found.trials[0].tally.raced), (Verdict::Match, 1));
}

#[test]
fn both_engines_agree_on_the_framebuffer_and_on_the_helpers_coverage() {
    let source =
        "shader: fragment\nuses_fbfetch_output: true\n32 %0 = load_const (0)\n32x2 %xy = load_const (1, 1)
        32x4 %old = txf_ms_fb %xy (coord), %0 (ms_index), %0 (texture_handle)
        32 %mask = @load_sample_mask_in\n32 %covered = u2f32 %mask\n32 %slope = @ddx_fine (%covered)
        32x2 %both = vec2 %old.x, %slope\n@store_output (%both, %0) (io location=FRAG_RESULT_DATA0)";
    let found = verified(source, &RunOptions::default());
    assert!(
        found.trials.iter().all(|trial| trial.verdict == Verdict::Match && trial.tally.equal == 3),
        "{found:?}"
    );
}
