//! Lowers 64-bit integers to pairs of words.

use std::sync::LazyLock;

use super::phis::split_phis;
use super::{Rules, expand_alu, scalarize_phis};
use crate::*;

/// After this and [`super::optimize`], 64-bit integers remain only where an intrinsic takes or gives one,
/// joined by `pack_64_2x32_split` and split by `unpack_64_2x32_split_x` and `_y`.
pub fn lower_int64(func: &mut Function) -> bool {
    if func.insts.values().all(|inst| inst.def.bit_size != 64) {
        return false;
    }
    let mut changed = expand_alu(func) | scalarize_phis(func);
    changed |= split_phis(
        func,
        |def| (def.bit_size == 64).then_some((AluOp::Pack64From2x32Split, Def::WORD)),
        |b, value, half| {
            if half == 0 { b.unpack_64_2x32_split_x(value) } else { b.unpack_64_2x32_split_y(value) }
        },
    );
    RULES.apply(func) | expand_alu(func) | changed
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        "lo(pair(a, b)) => a",
        "hi(pair(a, b)) => b",
        "bcsel(a, b@64, c) => pair(bcsel(a, lo(b), lo(c)), bcsel(a, hi(b), hi(c)))",
        "icsel_eqz(a@64, b, c) => bcsel(ieq(a, 0), b, c)",
        // Conversions
        "u2u64(a@64) => a",
        "i2i64(a@64) => a",
        "u2u64(a) => pair(u2u(a), 0)",
        "i2i64(a) => pair(i2i(a), ishr(i2i32(a), 31))",
        "b2i64(a) => pair(b2i32(a), 0)",
        "u2u(a@64) => u2u(lo(a))",
        "i2i(a@64) => u2u(lo(a))",
        // Rounds once: the leading 32 bits convert, with a sticky bit for the rest, and are then scaled.
        "u2f32(a@64) => fmul(u2f32(ior(hi(ishl(a, uclz(hi(a)))), umin(lo(ishl(a, uclz(hi(a)))), 1))), \
         ishl(isub(159, uclz(hi(a))), 23))",
        "i2f32(a@64) => ior(u2f32(iabs(a)), iand(hi(a), 0x80000000))",
        "u2f16(a@64) => f2f16_rtne(u2f32(a))",
        "i2f16(a@64) => f2f16_rtne(i2f32(a))",
        "f2u64(a@32) => pair(f2u32(fsub(a, fmul(ftrunc(fmul(a, 2.3283064365386963e-10)), 4294967296.0))), \
            f2u32(fmul(a, 2.3283064365386963e-10)))",
        "f2i64(a@32) => bcsel(flt(a, 0.0), ineg(f2u64(fabs(a))), f2u64(fabs(a)))",
        "f2u64(a@16) => f2u64(f2f32(a))",
        "f2i64(a@16) => f2i64(f2f32(a))",
        // Arithmetic
        "iadd(a@64, b) => pair(iadd(lo(a), lo(b)), iadd(iadd(hi(a), hi(b)), uadd_carry(lo(a), lo(b))))",
        "ineg(a@64) => pair(ineg(lo(a)), isub(b2i32(ieq(lo(a), 0)), iadd(hi(a), 1)))",
        "iabs(a@64) => bcsel(ilt(hi(a), 0), ineg(a), a)",
        "imul(a@64, b) => pair(imul(lo(a), lo(b)), \
            iadd(umul_high(lo(a), lo(b)), iadd(imul(lo(a), hi(b)), imul(hi(a), lo(b)))))",
        // Long multiplication in words, where no partial sum can overflow.
        "umul_high(a@64, b) => iadd(iadd(umul_2x32_64(hi(a), hi(b)), \
         pair(hi(iadd(umul_2x32_64(hi(a), lo(b)), pair(umul_high(lo(a), lo(b)), 0))), 0)), \
         pair(hi(iadd(umul_2x32_64(lo(a), hi(b)), \
         pair(iadd(imul(hi(a), lo(b)), umul_high(lo(a), lo(b))), 0))), 0))",
        "imul_high(a@64, b) => iadd(umul_high(a, b), ineg(iadd(iand(ishr(a, 63), b), iand(ishr(b, 63), a))))",
        "iadd3(a@64, b, c) => iadd(iadd(a, b), c)",
        "imin(a@64, b) => bcsel(ilt(a, b), a, b)",
        "imax(a@64, b) => bcsel(ilt(a, b), b, a)",
        "umin(a@64, b) => bcsel(ult(a, b), a, b)",
        "umax(a@64, b) => bcsel(ult(a, b), b, a)",
        "uadd_sat(a@64, b) => bcsel(ult(iadd(a, b), a), -1, iadd(a, b))",
        "usub_sat(a@64, b) => bcsel(ult(a, b), 0, iadd(a, ineg(b)))",
        "iadd_sat(a@64, b) => bcsel(ilt(hi(iand(ixor(iadd(a, b), a), ixor(iadd(a, b), b))), 0), \
         ixor(ishr(a, 63), 0x7fffffffffffffff), iadd(a, b))",
        "isub_sat(a@64, b) => bcsel(ilt(hi(iand(ixor(a, b), ixor(iadd(a, ineg(b)), a))), 0), \
         ixor(ishr(a, 63), 0x7fffffffffffffff), iadd(a, ineg(b)))",
        // Comparisons
        "ieq(a@64, b) => iand(ieq(lo(a), lo(b)), ieq(hi(a), hi(b)))",
        "ine(a@64, b) => ior(ine(lo(a), lo(b)), ine(hi(a), hi(b)))",
        "ult(a@64, b) => bcsel(ieq(hi(a), hi(b)), ult(lo(a), lo(b)), ult(hi(a), hi(b)))",
        "ilt(a@64, b) => bcsel(ieq(hi(a), hi(b)), ult(lo(a), lo(b)), ilt(hi(a), hi(b)))",
        "uge(a@64, b) => inot(ult(a, b))",
        "ige(a@64, b) => inot(ilt(a, b))",
        // Bits. A word's shift takes its count modulo 32, so the bits that cross over move in two steps.
        "inot(a@64) => pair(inot(lo(a)), inot(hi(a)))",
        "iand(a@64, b) => pair(iand(lo(a), lo(b)), iand(hi(a), hi(b)))",
        "ior(a@64, b) => pair(ior(lo(a), lo(b)), ior(hi(a), hi(b)))",
        "ixor(a@64, b) => pair(ixor(lo(a), lo(b)), ixor(hi(a), hi(b)))",
        "ishl(a@64, b) => bcsel(ine(iand(b, 32), 0), pair(0, ishl(lo(a), b)), \
            pair(ishl(lo(a), b), ior(ishl(hi(a), b), ushr(ushr(lo(a), 1), inot(b)))))",
        "ushr(a@64, b) => bcsel(ine(iand(b, 32), 0), pair(ushr(hi(a), b), 0), \
            pair(ior(ushr(lo(a), b), ishl(ishl(hi(a), 1), inot(b))), ushr(hi(a), b)))",
        "ishr(a@64, b) => bcsel(ine(iand(b, 32), 0), pair(ishr(hi(a), b), ishr(hi(a), 31)), \
            pair(lo(ushr(a, b)), ishr(hi(a), b)))",
        "shlg_ir3(a@64, b, c) => ior(ishl(a, b), c)",
        "shrg_ir3(a@64, b, c) => ior(ushr(a, b), c)",
        "shlm_ir3(a@64, b, c) => iand(ishl(a, b), c)",
        "shrm_ir3(a@64, b, c) => iand(ushr(a, b), c)",
        "andg_ir3(a@64, b, c) => ior(iand(a, b), c)",
        "bit_count(a@64) => iadd(bit_count(lo(a)), bit_count(hi(a)))",
        "bitfield_reverse(a@64) => pair(bitfield_reverse(hi(a)), bitfield_reverse(lo(a)))",
        "find_lsb(a@64) => umin(find_lsb(lo(a)), ior(find_lsb(hi(a)), 32))",
        "ufind_msb(a@64) => imax(ufind_msb(lo(a)), ior(ufind_msb(hi(a)), 32))",
        "ifind_msb(a@64) => ufind_msb(ixor(a, ishr(a, 63)))",
    ])
});
