//! Divergence, predication, subgroups, and runs that cannot finish.

use super::*;

/// Fibers 0 and 1 take the first arm.
fn if_else(at_else: &str, at_join: &str) -> Bench {
    let code = format!(
        "cmps.u.lt p0.x, r0.x, 2|(rpt5)nop|br !p0.x, #else|mov.u32u32 r1.x, 10|jump #join|\
         else: {at_else}mov.u32u32 r1.x, 20|join: {at_join}(rpt2)nop|add.u r1.x, r1.x, r0.x|end"
    );
    Bench::compute(A630, 4, &code)
}

#[test]
fn both_arms_run_and_meet_again() {
    let bench = if_else("(jp)", "(jp)");
    assert_eq!(bench.clean_r1x(), [10, 11, 22, 23]);
    let lanes: Vec<_> = bench.trace(3, 4).steps.iter().map(|step| step.lanes).collect();
    assert_eq!(lanes, [0b0011, 0b0011, 0b1100, 0b1111]);
}

#[test]
fn fibers_rejoin_only_at_jp_and_within_the_stack() {
    assert_eq!(
        if_else("(jp)", "").hazards(),
        ["7: the jump at line 5 parks fibers here, and they cannot rejoin; add (jp)"]
    );
    let mut bench = if_else("(jp)", "(jp)");
    bench.interface.declared.branch_stack = Some(0);
    assert!(bench.hazards()[0].contains("branch stack"));
}

#[test]
fn each_fiber_leaves_a_loop_in_its_own_time() {
    let code = "mov.u32u32 r1.x, 0|top: (rpt2)nop|(nop3) add.u r1.x, r1.x, 2|cmps.u.le p0.x, r1.x, r0.x|(rpt5)nop|br p0.x, #top|(jp)end";
    assert_eq!(Bench::compute(A630, 5, code).clean_r1x(), [2, 2, 4, 4, 6]);
}

#[test]
fn predication_masks_the_arms_and_must_be_ended() {
    let code = |last| {
        format!("and.b p0.x, r0.x, 1|(rpt5)nop|predt|mov.u32u32 r1.x, 7|predf|mov.u32u32 r1.x, 8|{last}|end")
    };
    assert_eq!(Bench::compute(A630, 3, &code("prede")).clean_r1x(), [8, 7, 8]);
    assert!(Bench::compute(A630, 3, &code("nop")).hazards()[0].contains("add prede"));
}

#[test]
fn shared_registers_take_the_first_active_fiber() {
    let under_branch = |write: &str| {
        let code = format!(
            "cmps.u.lt p0.x, r0.x, 2|(rpt5)nop|br p0.x, #join|{write}|join: (ss)(jp)mov.u32u32 r1.x, r48.x|end"
        );
        Bench::compute(A630, 4, &code).clean_r1x()
    };
    assert_eq!(under_branch("mov.u32u32 r48.x, r0.x"), [2; 4]);
    assert_eq!(under_branch("movmsk.w64 r48.x"), [0b1100; 4]);
}

#[test]
fn shuffles_and_cluster_broadcasts_pick_the_right_fiber() {
    let after = |instr: &str| {
        Bench::compute(A660, 4, &format!("mov.u32u32 r1.x, 9|(rpt5)nop|{instr}|(sy)(ss)end")).clean_r1x()
    };
    assert_eq!(after("shfl.xor.u32 r1.x, r0.x, 3"), [3, 2, 1, 0]);
    assert_eq!(after("quad_shuffle.vert (u32)(x)r1.x, r0.x"), [2, 3, 0, 1]);
    assert_eq!(after("brcst.active.w4 (u32)(x)r1.x, r0.x"), [9, 9, 1, 1]);
}

#[test]
fn each_fiber_has_its_own_array_index() {
    let code = "(rpt3)mov.u32u32 r1.x, 4|cov.u32s16 hr8.x, r0.x|(rpt2)nop|mova a0.x, hr8.x|(rpt5)nop|(ul)mov.u32u32 r<a0.x + 4>, 5|end";
    assert_eq!(Bench::compute(A630, 3, code).clean_r1x(), [5, 4, 4]);
}

#[test]
fn a_run_that_cannot_finish_names_its_line() {
    let mut endless = Bench::compute(A630, 1, "nop|top: jump #top|end");
    endless.settings.budget = 1000;
    assert!(endless.fault().starts_with("line 2: still running after 1000 cycles"));

    let early_exit = "cmps.u.lt p0.x, r0.x, 64|(rpt5)nop|br p0.x, #out|bar.g|out: (sy)(ss)end";
    assert!(
        Bench::compute(A630, 128, early_exit).fault().starts_with("line 4: this barrier cannot complete")
    );
    assert!(
        Bench::compute(A630, 1, "nop|mgen.b r1.x, r0.x, r0.x|end")
            .fault()
            .starts_with("line 2: what mgen.b does")
    );
    assert!(Bench::compute(A630, 1, "mov.u32u32 r1.x, 0").fault().contains("without reaching an end"));
    assert!(Bench::compute(A630, 2049, "end").fault().contains("1 to 2048 fibers"));
}

#[test]
fn a_vast_dispatch_runs_out_of_budget() {
    let mut bench = Bench::compute(A630, 1, "end").with_inputs(r#"{"workgroups": [65535, 65535, 65535]}"#);
    bench.settings.budget = 10_000;
    assert!(bench.fault().contains("raise the budget"));
}
