//! Delay slots, flags, cycles and the trace.

use isa::Flags;
use isa::check::Place;

use super::*;

/// Puts 1 in `r2.x`, then 2, and copies it to `r1.x` after `between`.
fn overwrite_then_read(gpu: &'static Gpu, between: &str) -> Bench {
    Bench::compute(
        gpu,
        1,
        &format!("mov.u32u32 r2.x, 1|(rpt5)nop|mov.u32u32 r2.x, 2|{between}|mov.u32u32 r1.x, r2.x|(ss)end"),
    )
}

#[test]
fn a_read_too_soon_gets_the_old_value() {
    assert_eq!(overwrite_then_read(A630, "(rpt2)nop").clean_r1x(), [2]);
    assert_eq!(overwrite_then_read(A750, "(rpt1)nop").clean_r1x(), [2]);
    let early = overwrite_then_read(A630, "(rpt1)nop");
    assert_eq!(early.r1x(), [1]);
    assert_eq!(
        early.hazards(),
        ["5: mov reads r2.x 1 slot too soon after the mov at line 3 wrote it; put nop between them"]
    );
}

#[test]
fn special_functions_fill_no_slots() {
    assert_eq!(overwrite_then_read(A630, "(rpt2)sqrt r3.x, r0.x").r1x(), [1]);
}

#[test]
fn mad_reads_its_third_source_late_and_halves_of_a_full_result_come_later() {
    let after_a_write = |rest: &str| Bench::compute(A630, 1, &format!("mov.u32u32 r2.x, 0x50007|{rest}|end"));
    assert_eq!(after_a_write("nop|mad.u24 r1.x, r0.x, r0.x, r2.x").clean_r1x(), [0x50007]);
    assert_eq!(after_a_write("nop|mad.u24 r1.x, r2.x, r0.x, r0.x").hazards().len(), 1);
    assert_eq!(after_a_write("(rpt5)nop|cov.u16u32 r1.x, hr4.y").clean_r1x(), [5]);
    assert_eq!(after_a_write("(rpt4)nop|cov.u16u32 r1.x, hr4.y").hazards().len(), 1);
}

#[test]
fn half_registers_are_a_file_of_their_own_before_a6xx() {
    let code = "mov.u32u32 r1.x, 0x10002|mov.u16u16 hr2.y, 7|end";
    assert_eq!(Bench::compute(A630, 1, code).clean_r1x(), [0x70002]);
    assert_eq!(Bench::compute(&Gpu::A530, 1, code).clean_r1x(), [0x10002]);
}

#[test]
fn a_flag_stalls_for_what_is_left_of_the_latency() {
    let mut bench = Bench::compute(A630, 1, "rcp r2.x, r0.x|(rpt3)nop|(ss)mov.f32f32 r1.x, r2.x|end");
    let outcome = bench.emulator().run(&bench.inputs).unwrap();
    assert_eq!((outcome.work.issue_slots, outcome.result.cycles), (7, 13));
    assert_eq!(bench.clean_r1x(), [f32::INFINITY.to_bits()]);

    let stall = bench.trace(0, 9).steps[2].stall.unwrap();
    assert_eq!((stall.cycles, stall.flag, stall.producer), (6, Flags::SS, Some(0)));
    assert_eq!(stall.place, Some(Place::Register(Name::full(Reg(8)))));

    bench.settings.latencies.sfu = 2;
    assert_eq!(bench.run().cycles, 7);
}

#[test]
fn no_wait_stands_in_for_a_flag() {
    let bench = Bench::compute(
        A630,
        1,
        "mov.u32u32 r2.x, 9|rcp r2.x, r0.x|(rpt7)nop|(rpt7)nop|mov.u32u32 r1.x, r2.x|(ss)end",
    );
    assert_eq!(bench.r1x(), [9]);
    assert_eq!(bench.hazards(), ["5: mov reads r2.x before the rcp at line 2 has delivered it; add (ss)"]);
}

#[test]
fn a_late_source_must_not_be_overwritten() {
    let bench = Bench::compute(A630, 1, "stl.u32 l[r0.x], r0.x, 1|mov.u32u32 r0.x, 1|end");
    assert_eq!(
        bench.hazards(),
        ["2: mov writes r0.x while the stl at line 1 may still have to read it; add (ss)"]
    );
}

#[test]
fn the_scalar_alu_waits_only_for_itself() {
    let code =
        |flag| format!("mov.u32u32 r48.x, 3|add.u r48.y, r48.x, r48.x|{flag}mov.u32u32 r1.x, r48.y|end");
    assert_eq!(Bench::compute(A660, 2, &code("(ss)")).clean_r1x(), [6, 6]);
    assert_eq!(Bench::compute(A660, 2, &code("")).hazards().len(), 1);
}

#[test]
fn swz_swaps_and_a_repeat_advances_only_marked_sources() {
    let code = "(rpt1)add.u r1.x, r0.x, 5|(rpt2)nop|(rpt1)add.u r1.x, (r)r1.x, r0.x|add.u r2.x, r0.x, 1|(rpt2)nop|swz.u32u32 r1.x, r2.x, r2.x, r1.x|end";
    let bench = Bench::compute(A630, 2, code);
    assert_eq!(bench.clean_r1x(), [1, 2]);
    assert_eq!(bench.trace(0, 9).register(9, Name::full(Reg(8))), Some(vec![5, 7]));
}

#[test]
fn the_preamble_runs_once_and_leaves_only_consts() {
    let code = |last: &str| {
        format!(
            "shps #main|getone #main|mov.u32u32 r2.x, 8|(rpt5)nop|stc.u32 c[1], r2.x, 1|(sy)(ss)shpe|main: (jp){last}|end"
        )
    };
    let bench = Bench::compute(A630, 128, &code("mov.u32u32 r1.x, c0.y"));
    assert_eq!(bench.clean_r1x(), [8; 64]);
    assert_eq!((bench.run().cycles, bench.run().preamble_cycles), (4, 17));
    assert_ne!(Bench::compute(A630, 1, &code("mov.u32u32 r1.x, r2.x")).r1x(), [8]);
}

#[test]
fn what_the_shader_has_not_declared_does_not_exist() {
    let mut bench = Bench::compute(A630, 1, "mov.u32u32 r2.x, 1|mov.u32u32 r1.x, c4.x|end");
    (bench.interface.declared.full_regs, bench.interface.declared.constlen) = (Some(2), Some(4));
    let expected = [
        "1: r2.x is beyond the registers that the shader declares",
        "2: c4.x is beyond the constlen that the shader declares",
    ];
    assert_eq!(bench.hazards(), expected);
}

#[test]
fn any_stretch_of_a_trace_has_the_registers_of_the_whole() {
    let code = "mov.u32u32 r1.x, 0|top: (rpt2)nop|(nop3) add.u r1.x, r1.x, 1|cmps.u.lt p0.x, r1.x, 50|(rpt5)nop|br p0.x, #top|end";
    let bench = Bench::compute(A630, 1, code);
    let (whole, stretch) = (bench.trace(0, usize::MAX), bench.trace(101, 10));
    assert_eq!((whole.total_steps, stretch.total_steps, stretch.steps.len()), (252, 252, 10));
    assert_eq!(stretch.steps, whole.steps[101..111]);
    assert_eq!([0, 2].map(|steps| stretch.register(steps, R1X)), [Some(vec![20]), Some(vec![21])]);
}

#[test]
fn a_load_takes_fewer_slots_of_a_double_wave() {
    let cycles = |fibers| {
        let mut bench = Bench::compute(A630, 1, "ldc.offset0.1.imm r1.x, 0, 0|(sy)end");
        bench.interface.driver.subgroup_size = fibers;
        bench.settings = Settings::new(A630, &bench.interface);
        bench.run().cycles
    };
    assert_eq!([cycles(64), cycles(128)], [2 + 22, 2 + 14]);
}

#[test]
fn varyings_are_not_released_while_one_is_being_read() {
    let hazards = |flag: &str| {
        let code = format!("ldlv.u32 r2.y, l[4], 1|{flag}bary.f (ei)r2.x, 0, r0.x|(ss)end");
        Bench::new(&Gpu::A530, Stage::Fragment, &code, "").hazards()
    };
    assert_eq!(hazards("(ss)"), [""; 0]);
    assert!(hazards("")[0].starts_with("2: (ei) releases the varyings while the ldlv at line 1"));
}

#[test]
fn the_preamble_may_reuse_an_input_that_is_not_read() {
    let hazards = |main: &str| {
        let code = format!("shps #main|getone #main|mov.u32u32 r0.x, 8|(sy)(ss)shpe|main: (jp){main}|end");
        Bench::new(A630, Stage::Vertex, &code, "@in(r0.x) in0").hazards().len()
    };
    assert_eq!([hazards("nop"), hazards("mov.u32u32 r1.x, r0.x")], [0, 1]);
}
