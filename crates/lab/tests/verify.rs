//! The interpreter against the emulator: on the examples, and on listings with a fault put in.

mod examples;

use examples::read as example;
use ir3lab_lab::{Options, RunOptions, Verdict, Verification, reduce, run, verify};

fn with_listing(listing: String) -> RunOptions {
    let mut run = RunOptions::default();
    run.listing = Some(listing);
    run.tries = Some(TRIES);
    run
}

/// A short search keeps the tests quick.
const TRIES: u32 = 20;

fn briefly() -> RunOptions {
    let mut run = RunOptions::default();
    run.tries = Some(TRIES);
    run
}

#[test]
fn our_code_does_what_the_nir_says() {
    for name in examples::names() {
        for gpu in ["a630", "a750"] {
            let mut options = Options::default();
            options.gpu = gpu.to_owned();
            let found = verify(&example(&format!("{name}.nir")), &options, &briefly()).unwrap();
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
    let cause = trial.cause.as_deref().unwrap();
    assert!(cause.starts_with("the fault is likely at line 3: add.f r1.x, r1.x, r0.z; it gives "), "{cause}");
    assert!(cause.contains(", where %3 is "), "{cause}");
    assert!(cause.ends_with("; the result is right with `mul.f r1.x, r1.x, r0.z` there"), "{cause}");
}

fn cause(source: &str, code: &str) -> String {
    verified(source, &vertex_code(code, "5.0, 2.0, 6.0, 3.0")).trials.pop().unwrap().cause.unwrap()
}

#[test]
fn a_wrong_source_is_told_by_the_values_that_the_registers_hold() {
    let source =
        vertex("32 %2 = fadd %1.x, %1.y|32 %3 = fmul %1.z, %1.w|32 %4 = fmul %2, %3|32 %9 = fadd %4, %3");
    let code = "add.f r1.y, r0.x, r0.y|mul.f r1.z, r0.z, r0.w|mul.f r1.x, r1.z, r1.z|add.f r1.x, r1.x, r1.z";
    assert_eq!(
        cause(&source, code),
        "the fault is likely at line 5: mul.f r1.x, r1.z, r1.z; it needs %2, which line 1 left in r1.y, but reads \
         r1.z, which holds %3; the result is right with `mul.f r1.x, r1.y, r1.z` there"
    );
}

#[test]
fn a_wrong_destination_is_told_with_what_it_overwrites() {
    let source =
        vertex("32 %2 = fadd %1.x, %1.y|32 %3 = fmul %1.z, %1.w|32 %4 = fsqrt %3|32 %9 = fmul %2, %4");
    let code = "add.f r1.y, r0.x, r0.y|mul.f r1.y, r0.z, r0.w|sqrt r1.z, r1.z|mul.f r1.x, r1.y, r1.z";
    assert_eq!(
        cause(&source, code),
        "the fault is likely at line 3: mul.f r1.y, r0.z, r0.w; line 5 needs %3 in r1.z, but it goes to r1.y; line 7 \
         needs %2, which line 1 left there, and this overwrites it; the result is right with `mul.f r1.z, r0.z, r0.w` there"
    );
}

#[test]
fn a_value_that_is_overwritten_while_needed_is_named_where_no_one_change_mends_it() {
    let source =
        vertex("32 %2 = fadd %1.x, %1.y|32 %3 = fmul %1.z, %1.w|32 %4 = fsqrt %3|32 %9 = fmul %2, %4");
    let code = "add.f r1.y, r0.x, r0.y|mul.f r1.y, r0.z, r0.w|sqrt r1.z, r1.y|mul.f r1.x, r1.y, r1.z";
    let cause = cause(&source, code);
    assert!(cause.contains("line 7 needs %2, which line 1 left in r1.y; line 3 overwrote it"), "{cause}");
}

#[test]
fn the_search_finds_the_one_input_that_takes_a_wrong_path() {
    let source = vertex("32 %k = load_const (173)|1 %is = ieq %1.x, %k|32 %9 = bcsel %is, %1.y, %1.z");
    let mut run = vertex_code("mov.u32u32 r1.x, r0.z", "0");
    (run.inputs, run.tries) = (None, Some(0));
    assert_eq!(verified(&source, &run).verdict, Verdict::Match);
    run.tries = None;
    let trial = verified(&source, &run).trials.pop().unwrap();
    assert_eq!((trial.verdict, &*trial.name), (Verdict::Mismatch, "inputs found by search"));
    assert!(trial.inputs.unwrap().contains("[173,"));
}

#[test]
fn a_match_tells_the_lines_that_never_ran() {
    let source = "shader: vertex\n32 %0 = load_const (0)\n32 %x = @load_input (%0) (io location=VERT_ATTRIB_GENERIC0)
        32 %square = fmul %x, %x\n1 %never = flt %square, %0\nif %never {\n32 %root = fsqrt %x
        @store_output (%root, %0) (io location=VARYING_SLOT_VAR0)\n}\n@store_output (%x, %0) (io location=VARYING_SLOT_POS)";
    let coverage = verified(source, &briefly()).coverage;
    assert_eq!((coverage.lines_run, coverage.lines, coverage.missed), (5, 7, vec![7, 8]));
    assert_eq!((coverage.branches_taken, coverage.branches), (1, 2));
}

#[test]
fn a_shorter_loop_shows_in_some_pixels() {
    let listing = example("mandelbrot.mesa.asm");
    let found = verified(&example("mandelbrot.nir"), &with_listing(listing.replacen(", 64\n", ", 40\n", 1)));
    let cause = found.trials.last().unwrap().cause.as_ref().unwrap();
    assert!(cause.ends_with(", 64` there"), "{cause}");
}

#[test]
fn agreement_in_nan_alone_is_no_match() {
    let source = vertex("32 %2 = load_const (-1.0)|32 %9 = fsqrt %2");
    let found = verified(&source, &vertex_code("mov.u32u32 r1.x, 0x7fc00000", "1.0"));
    assert_eq!((found.verdict, found.trials[0].tally.nan), (Verdict::NotCompared, 1));
}

#[test]
fn a_const_that_bare_code_does_not_give_is_unknown_until_it_is_supplied() {
    let source = vertex("32 %2 = load_const (3.5)|32 %9 = fmul %1.x, %2");
    let found = verified(&source, &vertex_code("mul.f r1.x, r0.x, c2.y", "2.0"));
    assert_eq!((found.verdict, found.trials[0].tally.unknown), (Verdict::NotCompared, 1));
    assert!(
        found.grounds.contains("reads c2.y") && found.grounds.contains("`@const(c2.x)"),
        "{}",
        found.grounds
    );
    let with = |word| {
        verified(
            &source,
            &vertex_code(&format!("@const(c2.x) 0, {word}, 0, 0\nmul.f r1.x, r0.x, c2.y"), "2.0"),
        )
    };
    assert_eq!((with("0x40600000").verdict, with("0x40400000").verdict), (Verdict::Match, Verdict::Mismatch));
}

/// Two waves, each of which stores its numbers after a barrier.
const BARRIER: &str = "shader: compute\nworkgroup_size: 256\n32 %0 = load_const (0)\n32 %2 = load_const (2)
    32x3 %id = @load_local_invocation_id\n32 %at = ishl %id.x, %2\n32 %own = mov %id.x
    @barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP)\n@store_ssbo (%own, %0, %at)";

fn own_listing(source: &str, gpu: &str) -> (Options, String) {
    let mut options = Options::default();
    options.gpu = gpu.to_owned();
    let listing = ir3lab_lab::compile(source, &options).unwrap().scheduled.text;
    (options, listing)
}

#[test]
fn a_barrier_that_the_code_alone_gets_stuck_at_is_a_mismatch() {
    let (_, listing) = own_listing(BARRIER, "a630");
    let bar = listing.lines().find(|line| line.contains("bar.")).unwrap();
    let skipping = format!("cmps.u.lt p0.x, r0.x, 128\n(rpt5)nop\nbr p0.x, #past\n{bar}\npast:\n(jp)nop");
    let found = verified(BARRIER, &with_listing(listing.replace(bar, &skipping)));
    assert_eq!(found.verdict, Verdict::Mismatch, "{found:?}");
    assert!(found.grounds.contains("this barrier cannot complete"), "{}", found.grounds);
}

#[test]
fn code_that_never_ends_is_a_mismatch_but_a_spent_budget_is_none() {
    let source = vertex("32 %9 = mov %1.x");
    let mut run = vertex_code("again:\n(jp)mov.u32u32 r1.x, r0.x|jump #again", "1.0");
    assert!(verified(&source, &run).grounds.contains("the code is still running"));
    run.budget = Some(5000);
    assert_eq!(verified(&source, &run).verdict, Verdict::NotCompared);
}

#[test]
fn our_own_listing_is_judged_with_our_own_tables() {
    let table: String = (0..12).map(|i| format!("{}, ", 7 * i + 3)).collect();
    let source = format!(
        "shader: compute\nworkgroup_size: 8\ndecl_var shader_temp INTERP_MODE_NONE none uint[12] table = {{ {table} }}
         32 %0 = load_const (0)\n32 %2 = load_const (2)\n32 %id = @load_local_invocation_index\n32 %at = ishl %id, %2
         32 %t = deref_var &table (shader_temp uint[12])\n32 %e = deref_array &(*%t)[%id] (shader_temp uint)
         32 %v = @load_deref (%e)\n@store_ssbo (%v, %0, %at)"
    );
    for gpu in ["a530", "a630", "a750"] {
        let (options, listing) = own_listing(&source, gpu);
        assert_eq!(
            verify(&source, &options, &with_listing(listing)).unwrap().verdict,
            Verdict::Match,
            "{gpu}"
        );
    }
}

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/listings/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn mesas_constant_data_are_rebuilt_from_the_nir() {
    let (log, mut options) = (case("constant-data.log"), Options::default());
    options.gpu = "a750".to_owned();
    assert_eq!(verify(&log, &options, &with_listing(log.clone())).unwrap().verdict, Verdict::Match);
}

#[test]
fn push_constants_start_where_the_listing_says_or_behind_the_drivers_parameters() {
    let (log, mut options, mut given) =
        (case("push-constants.log"), Options::default(), RunOptions::default());
    options.gpu = "a750".to_owned();
    given.inputs = Some(r#"{"push_constants": [5.0, 6.0, 7.0, 8.0]}"#.to_owned());
    let alone = log.split("NIR (final form)").next().unwrap();
    for (source, notes) in [(&*log, 0), (alone, 1)] {
        let report = run(source, &options, &given).unwrap();
        assert_eq!(report.outputs["VARYING_SLOT_POS"], [5.0, 6.0, 7.0, 8.0].map(|x: f32| Some(x.to_bits())));
        assert_eq!(report.warnings.len(), notes, "{:?}", report.warnings);
    }
}

#[test]
fn a_texture_is_an_array_if_the_listing_samples_it_as_one() {
    let source = vertex(
        "32x3 %c = mov %1.xyz|32x4 %t = (float32)txl %c (coord), %0 (lod), 0 (texture), 0 (sampler)|32 %9 = mov %t.x",
    );
    let mut run = vertex_code("mov.u32u32 r2.x, 0|saml.a (f32)(x)r1.x, r0.x, r2.x, s#0, t#0|(sy)nop", "0");
    run.inputs = None;
    assert!(
        ir3lab_lab::sample_inputs(&source, &Options::default(), &run)
            .unwrap()
            .contains(r#""dim":"2d","array":true"#)
    );
    assert_eq!(verified(&source, &run).verdict, Verdict::Match);
}

#[test]
fn pointers_get_buffers_in_verify_and_on_request_but_a_seed_keeps_its_meaning() {
    let source = "shader: compute\nworkgroup_size: 1\n32 %0 = load_const (0)\n32x2 %halves = @load_push_constant (%0)
        64 %pointer = pack_64_2x32_split %halves.x, %halves.y\n32 %7 = load_const (7)\n@store_global (%7, %pointer)";
    assert_eq!(verified(source, &briefly()).verdict, Verdict::Match);
    let mut pointing = RunOptions::default();
    assert!(run(source, &Options::default(), &pointing).unwrap().buffers.is_empty());
    pointing.real_pointers = true;
    assert_eq!(run(source, &Options::default(), &pointing).unwrap().buffers[0].data[0], 7);
}

#[test]
fn a_race_between_two_barriers_is_not_held_against_the_code() {
    let source = BARRIER.to_owned()
        + "\n32 %far = load_const (512)\n32 %other = ixor %at, %far\n32 %seen = @load_ssbo (%0, %other) (access=coherent)
           32 %1 = load_const (1)\n@store_ssbo (%seen, %1, %at)";
    let found = verified(&source, &briefly());
    assert_eq!((found.verdict, found.trials[0].tally.raced), (Verdict::Match, 128));
}

#[test]
fn a_listing_is_cut_down_with_its_nir() {
    let (source, listing) = (example("transform.nir"), example("transform.mesa.asm"));
    let right = listing.lines().filter(|line| line.starts_with("mad.f32 r")).nth(5).unwrap();
    let wrong = format!("(sat){right}");
    let faulty = with_listing(listing.replacen(right, &wrong, 1));
    let small = reduce(&source, &Options::default(), &faulty, &mut |_| {}).unwrap();
    let excerpt = small.listing.unwrap();
    assert!(small.after <= 4 && excerpt.lines().count() < 30 && excerpt.contains(&wrong), "{excerpt}");
    let verdict = |listing| verified(&small.source, &with_listing(listing)).verdict;
    assert_eq!(
        (verdict(excerpt.replace(&wrong, right)), verdict(excerpt)),
        (Verdict::Match, Verdict::Mismatch)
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
    assert_eq!((trial.verdict, trial.tally.undefined, trial.tally.equal), (Verdict::NotCompared, 1, 0));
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
    assert_eq!((tally.raced, tally.equal, tally.different), (1, 0, 0));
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
fn reducing_a_mismatch_that_no_change_mends_keeps_only_the_inputs_that_show_it() {
    let run = vertex_code("sqrt r1.x, r0.x", "1.0, 2.0");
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
    let found = verified(source, &briefly());
    assert_eq!((found.verdict, found.trials[0].tally.raced), (Verdict::Match, 1));
}

#[test]
fn both_engines_agree_on_the_framebuffer_and_on_the_helpers_coverage() {
    let source =
        "shader: fragment\nuses_fbfetch_output: true\n32 %0 = load_const (0)\n32x2 %xy = load_const (1, 1)
        32x4 %old = txf_ms_fb %xy (coord), %0 (ms_index), %0 (texture_handle)
        32 %mask = @load_sample_mask_in\n32 %covered = u2f32 %mask\n32 %slope = @ddx_fine (%covered)
        32x2 %both = vec2 %old.x, %slope\n@store_output (%both, %0) (io location=FRAG_RESULT_DATA0)";
    let found = verified(source, &briefly());
    assert!(found.trials.iter().all(|trial| trial.verdict == Verdict::Match), "{found:?}");
    assert_eq!(found.trials[0].tally.equal, 2);
}

#[test]
fn no_fix_is_suggested_that_would_fail_verification() {
    // The first has one hazard fewer than Mesa's. In the second, writing a constant for a vote mends most inputs.
    let ended = example("vote-in-branch.mesa.asm").replace("predf\nend", "predf\nprede\nend");
    for listing in [ended.clone(), ended.replacen("prede", "nop", 1)] {
        let found = verified(&example("vote-in-branch.nir"), &with_listing(listing));
        let cause = found.trials.last().and_then(|trial| trial.cause.clone()).unwrap_or_default();
        assert!(found.verdict == Verdict::Mismatch && !cause.contains("is right with"), "{cause}");
    }
}

#[test]
fn what_no_api_defines_is_not_held_against_the_code() {
    let compute = |body: &str| {
        format!(
            "shader: compute\nworkgroup_size: 64\n32 %0 = load_const (0)\n32 %1 = load_const (1)\n32 %2 = load_const (2)
             32 %id = @load_local_invocation_index\n32 %at = ishl %id, %2\n{body}\n@store_ssbo (%out, %1, %at)"
        )
    };
    let past_the_wave = compute("32 %far = @load_ssbo (%0, %at)\n32 %out = @shuffle_up (%id, %far)");
    let denormal = compute(
        "32 %tiny = iadd %id, %1\n32 %size = fabs %tiny\n1 %is = fneu %size, %0 // preserve:inf,nan\n32 %out = b2i32 %is",
    );
    let too_many =
        "shader: geometry\ninput_primitive: POINTS\nvertices_in: 1\nvertices_out: 1\n32 %0 = load_const (0)
        @store_output (%0, %0) (io location=VARYING_SLOT_VAR0)\n@emit_vertex\n@emit_vertex";
    for source in [&past_the_wave, &denormal, too_many] {
        let found = verified(source, &briefly());
        assert!(found.verdict <= Verdict::Match, "{source}\n{found:?}");
    }
}

#[test]
fn a_nan_that_the_nir_preserves_is_held_against_the_code() {
    let source = |flags| vertex(&format!("1 %2 = fneu %1.x, %1.x{flags}|32 %9 = b2f32 %2"));
    let run = vertex_code("mov.u32u32 r1.x, 0", r#""nan""#);
    assert_eq!(verified(&source(" // preserve:nan"), &run).trials[0].verdict, Verdict::Mismatch);
    assert_eq!(verified(&source(""), &run).trials[0].verdict, Verdict::NotCompared);
}

#[test]
fn an_inner_index_past_its_end_is_undefined_though_it_stays_within_the_whole_array() {
    let source = "shader: vertex\nimpl main {\ndecl_var INTERP_MODE_NONE none float[2][2] t
        32 %0 = load_const (0)\n32 %k = load_const (1.5)
        32x2 %i = @load_input (%0) (io location=VERT_ATTRIB_GENERIC0)\n32 %x = mov %i.x\n32 %y = mov %i.y
        32 %t = deref_var &t (function_temp float[2][2])
        32 %second = deref_array &(*%t)[1] (function_temp float[2])
        32 %read = deref_array &(*%second)[0] (function_temp float)\n@store_deref (%read, %0) (wrmask=x)
        32 %row = deref_array &(*%t)[%x] (function_temp float[2])
        32 %written = deref_array &(*%row)[%y] (function_temp float)\n@store_deref (%written, %k) (wrmask=x)
        32 %v = @load_deref (%read)\n@store_output (%v, %0) (io location=VARYING_SLOT_POS)\n}";
    let mut run = briefly();
    run.inputs = Some(r#"{"attributes": {"VERT_ATTRIB_GENERIC0": [0, 2, 0, 0]}}"#.to_owned());
    let found = verify(source, &Options::default(), &run).unwrap();
    assert_eq!((found.trials[0].verdict, found.verdict), (Verdict::NotCompared, Verdict::Match), "{found:?}");
}
