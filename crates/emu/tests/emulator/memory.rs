//! Loads, stores and atomics.

use super::*;

const SSBO: &str = r#"{"buffers": [{"kind": "ssbo", "set": 0, "data": [5, 6, 7, 8]}]}"#;

#[test]
fn waves_see_each_other_after_a_barrier() {
    let code = "shl.b r2.x, r0.x, 2|(rpt2)nop|xor.b r2.y, r2.x, 256|(rpt5)nop|stl.u32 l[r2.x], r0.x, 1|bar.g|\
                (sy)(ss)nop|ldl.u32 r1.x, l[r2.y], 1|(ss)end";
    assert_eq!(Bench::compute(A630, 128, code).clean_r1x(), (64..128).collect::<Vec<_>>());
}

#[test]
fn a_wave_may_spin_until_another_has_stored() {
    let code = "mov.u32u32 r2.x, 0|cmps.u.lt p0.x, r0.x, 64|(rpt5)nop|br p0.x, #spin|stib.b.untyped.1d.u32.1.imm.base0 r2.x, r2.x, 0|\
                spin: ldib.b.untyped.1d.u32.1.imm.base0 r1.x, r2.x, 0|(sy)cmps.u.ne p0.x, r1.x, 0|(rpt5)nop|br p0.x, #spin|end";
    assert_eq!(Bench::compute(A630, 128, code).with_inputs(SSBO).clean_r1x(), [0; 64]);
}

#[test]
fn private_memory_is_each_fibers_own() {
    let code = "mov.u32u32 r2.x, 8|(rpt5)nop|stp.u32 p[r2.x+4], r0.x, 1|ldp.u32 r1.x, p[r2.x+4], 1|(sy)end";
    let mut bench = Bench::compute(A630, 3, code);
    assert_eq!(bench.clean_r1x(), [0, 1, 2]);
    bench.interface.declared.private_bytes = Some(12);
    assert_eq!(bench.run().warnings, ["line 3: byte 12 is beyond the 12 bytes of private memory"]);
}

#[test]
fn atomics_go_fiber_by_fiber_and_return_the_old_value() {
    let code = |op| {
        format!(
            "mov.u32u32 r2.x, 0|add.u r1.y, r0.x, 6|mov.u32u32 r1.z, 5|(rpt5)nop|atomic.b.{op}.untyped.1d.u32.1.imm.base0 r1.x, r2.x, 0|(sy)end"
        )
    };
    assert_eq!(Bench::compute(A630, 3, &code("add")).with_inputs(SSBO).clean_r1x(), [5, 11, 18]);
    assert_eq!(Bench::compute(A630, 3, &code("cmpxchg")).with_inputs(SSBO).clean_r1x(), [5, 6, 6]);
}

#[test]
fn out_of_range_is_a_warning_and_reads_zero() {
    let bench =
        Bench::compute(A630, 5, "ldib.b.untyped.1d.u32.1.imm.base0 r1.x, r0.x, 0|(sy)end").with_inputs(SSBO);
    assert_eq!(bench.clean_r1x(), [5, 6, 7, 8, 0]);
    assert_eq!(bench.run().warnings, ["a load at byte 16 of SSBO 0 of set 0 is beyond its 16 bytes"]);
}

#[test]
fn the_texture_cache_does_not_see_stores() {
    let code = "mov.u32u32 r0.y, 0|(rpt5)nop|stib.b.untyped.1d.u32.1.imm.base0 r0.x, r0.x, 0|isam.base0.1d (u32)(x)r1.x, r0.x, s#0, t#0|(sy)end";
    let bench = Bench::compute(A630, 2, code).with_inputs(SSBO);
    assert_eq!(bench.clean_r1x(), [5, 6]);
    assert_eq!(bench.run().buffers[0].data, [0, 1, 7, 8]);
}

#[test]
fn a_global_index_counts_elements_on_a6xx_and_bytes_on_a7xx() {
    let stored = |gpu, store: &str| {
        let code = format!(
            "mov.u32u32 r2.x, 0x1000000|mov.u32u32 r2.y, 0|shl.b r2.z, r0.x, 2|(rpt5)nop|{store}|end"
        );
        Bench::compute(gpu, 2, &code).with_inputs(SSBO).run().buffers.remove(0).data
    };
    assert_eq!(stored(A630, "stg.a.u32 g[r2.x+(r0.x<<2)], r0.x, 1"), [0, 1, 7, 8]);
    assert_eq!(stored(A750, "stg.a.u32 g[r2.x+r2.z+8], r0.x, 1"), [5, 6, 0, 1]);
    assert_eq!(stored(A630, "stg.u32 g[r2.x+12], r0.x, 1"), [5, 6, 7, 1]);
}

#[test]
fn before_a6xx_the_two_addresses_of_an_access_must_agree() {
    let load = |shift| {
        let code = format!(
            "shl.b r2.x, r0.x, {shift}|mov.u32u32 r2.y, 0|(rpt5)nop|ldgb.untyped.4d.u32.1 r1.x, g[0], r2.x, r0.x|(sy)end"
        );
        Bench::compute(&Gpu::A530, 2, &code).with_inputs(r#"{"buffers": [{"kind": "ssbo", "data": [5, 6]}]}"#)
    };
    assert_eq!(load(2).clean_r1x(), [5, 6]);
    assert_eq!(load(3).hazards(), ["4: the byte operand is 0x8, but the coordinates need 0x4"]);
}
