//! Expands compound ALU operations into the basic ones that ir3's own input uses.

use std::sync::LazyLock;

use super::{Rules, division, scalarize_alu};
use crate::*;

/// Leaves only scalar operations and `vecN`. Of 64-bit integers, [`super::lower_int64`] takes care.
pub fn expand_alu(func: &mut Function) -> bool {
    let mut changed = scalarize_alu(func);
    changed |= func.rewrite(|b, value| match b[value].as_alu() {
        Some(alu) if !alu.op.is_per_component() && !alu.op.is_vec() => {
            across_components(b, alu.clone()).into()
        }
        Some(alu) if alu.op == AluOp::Ldexp && b.bit_size(value) <= 32 => {
            let [x, exponent] = [0, 1].map(|i| alu.srcs[i].channel(0));
            Rewrite::Replace(ldexp(b, x, exponent))
        }
        Some(_) => division::expand(b, value).into(),
        None => Rewrite::Keep,
    });
    RULES.apply(func) | changed
}

/// Multiplies out those dot products of four bytes for which `is_lacking` holds.
pub fn expand_byte_dot_products(func: &mut Function, is_lacking: impl Fn(AluOp) -> bool) -> bool {
    use AluOp::*;
    let changed = func.rewrite(|b, value| {
        let Some(alu) = b[value].as_alu().filter(|alu| is_lacking(alu.op)) else { return Rewrite::Keep };
        let (extract, accumulate) = match alu.op {
            Udot4x8Uadd => ([ExtractU8; 2], Iadd),
            Udot4x8UaddSat => ([ExtractU8; 2], UaddSat),
            Sudot4x8Iadd => ([ExtractI8, ExtractU8], Iadd),
            Sudot4x8IaddSat => ([ExtractI8, ExtractU8], IaddSat),
            Sdot4x8Iadd => ([ExtractI8; 2], Iadd),
            Sdot4x8IaddSat => ([ExtractI8; 2], IaddSat),
            _ => return Rewrite::Keep,
        };
        let operands = [0, 1, 2].map(|i| alu.srcs[i].operand(b.components(value)));
        let products = [0, 1, 2, 3].map(|byte| {
            let [x, y] = [0, 1].map(|i| b.alu_imm(extract[i], operands[i], byte));
            b.imul24(x, y)
        });
        let sum = products[1..].iter().fold(products[0], |sum, &product| b.iadd(sum, product));
        Rewrite::Replace(b.alu(accumulate, &[sum.into(), operands[2]]))
    });
    if changed {
        expand_alu(func);
    }
    changed
}

/// Operations that read or give a fixed number of components.
fn across_components(b: &mut Builder, alu: Alu) -> Option<Value> {
    use AluOp::*;
    let info = alu.op.info();
    let [x, y] = [0, alu.srcs.len() - 1].map(|i| alu.srcs[i]);
    let count = info.inputs[0].components;
    let mut reduce = |each: AluOp, combine: AluOp| {
        let terms: Vec<_> =
            (0..count).map(|i| b.alu(each, &[x.channel(i).into(), y.channel(i).into()])).collect();
        terms.into_iter().reduce(|sum, term| b.alu(combine, &[sum.into(), term.into()]))
    };
    match alu.op {
        Fdot2 | Fdot3 | Fdot4 => reduce(Fmul, Fadd),
        Fdph => reduce(Fmul, Fadd).map(|sum| b.fadd(sum, y.channel(3))),
        BallIequal2 | BallIequal3 | BallIequal4 => reduce(Ieq, Iand),
        BallFequal2 | BallFequal3 | BallFequal4 => reduce(Feq, Iand),
        BanyInequal2 | BanyInequal3 | BanyInequal4 => reduce(Ine, Ior),
        BanyFnequal2 | BanyFnequal3 | BanyFnequal4 => reduce(Fneu, Ior),
        _ if count > 1 => {
            let bits = info.output.ty.bits / count;
            let fields = b.vec_with(count, |b, i| encode(b, alu.op, x.channel(i), bits));
            Some(b.pack_bits(fields))
        }
        _ => {
            let fields = b.unpack_bits(x.channel(0), info.inputs[0].ty.bits / info.output.components);
            Some(b.vec_with(info.output.components, |b, i| decode(b, alu.op, fields.channel(i))))
        }
    }
}

/// Multiplies by powers of two, each a normal number. It takes three to get from the greatest float past the least.
///
/// All scale the same way, so no partial product overflows or underflows unless the result does. The products are
/// exact, lest constant factors be merged into one that does.
fn ldexp(b: &mut Builder, x: Scalar, exponent: Scalar) -> Value {
    const BIAS: i64 = 127;
    const FRACTION_BITS: u32 = 23;
    b.flags |= AluFlags::EXACT;
    let bits = b.bit_size(x.value);
    let mut product = b.f2f(x, 32);
    let mut remaining = b.value(exponent);
    for _ in 0..if bits == 16 { 1 } else { 3 } {
        let raised = b.alu_imm(AluOp::Imax, remaining, 1 - BIAS);
        let step = b.alu_imm(AluOp::Imin, raised, BIAS);
        let biased = b.iadd_imm(step, BIAS);
        let factor = b.ishl_imm(biased, FRACTION_BITS);
        product = b.fmul(product, factor);
        remaining = b.isub(remaining, step);
    }
    if bits == 16 { b.f2f16_rtne(product) } else { product }
}

/// One field of a packed word.
fn encode(b: &mut Builder, op: AluOp, x: Scalar, bits: u8) -> Scalar {
    let (clamped, largest) = match op {
        AluOp::PackHalf2x16 if b.float_controls.half.rounds_to_zero => return b.f2f16_rtne(x).into(),
        AluOp::PackHalf2x16 => return b.f2f16(x).into(),
        AluOp::PackUnorm2x16 | AluOp::PackUnorm4x8 => (b.fsat(x), number::mask(bits)),
        AluOp::PackSnorm2x16 | AluOp::PackSnorm4x8 => {
            let (low, high) = (b.imm_f32(-1.0), b.imm_f32(1.0));
            let raised = b.fmax(x, low);
            (b.fmin(raised, high), number::mask(bits - 1))
        }
        _ => return x,
    };
    let scaled = b.fmul_imm(clamped, largest as f64);
    let rounded = b.fround_even(scaled);
    let integer = b.f2i32(rounded);
    b.u2u(integer, bits).into()
}

fn decode(b: &mut Builder, op: AluOp, field: Scalar) -> Scalar {
    let bits = b.bit_size(field.value);
    match op {
        AluOp::UnpackHalf2x16 => b.f2f32(field).into(),
        AluOp::UnpackUnorm2x16 | AluOp::UnpackUnorm4x8 => {
            let word = b.u2u32(field);
            let float = b.u2f32(word);
            b.fmul_imm(float, 1.0 / number::mask(bits) as f64).into()
        }
        AluOp::UnpackSnorm2x16 | AluOp::UnpackSnorm4x8 => {
            let word = b.i2i32(field);
            let float = b.i2f32(word);
            let scaled = b.fmul_imm(float, 1.0 / number::mask(bits - 1) as f64);
            let low = b.imm_f32(-1.0);
            b.fmax(scaled, low).into()
        }
        _ => field,
    }
}

/// These apply to exact instructions too, as there is no other way to run them.
static RULES: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(&[
        // Floats
        "fsub(a, b) => fadd(a, fneg(b))",
        "fdiv(a, b) => fmul(a, frcp(b))",
        "fsat_signed(a) => fmin(fmax(a, -1.0), 1.0)",
        "fclamp_pos(a) => fmax(a, 0.0)",
        "ffract(a) => fsub(a, ffloor(a))",
        "fmod(a, b) => fsub(a, fmul(b, ffloor(fdiv(a, b))))",
        "frem(a, b) => fsub(a, fmul(b, ftrunc(fdiv(a, b))))",
        "fpow(a, 1.0) ~> a",
        "fpow(a, 2.0) ~> fmul(a, a)",
        "fpow(a, 4.0) ~> fmul(fmul(a, a), fmul(a, a))",
        "fpow(a, b) => fexp2(fmul(flog2(a), b))",
        "flrp(a, b, c) => fadd(fmul(a, fsub(1.0, c)), fmul(b, c))",
        "ffmaz(a, b, c) => fadd(fmulz(a, b), c)",
        "fquantize2f16(a@16) => f2f16(fquantize2f16(f2f32(a)))",
        "fquantize2f16(a@32@rtz) => \
         bcsel(flt(fabs(a), 0.00006103515625), iand(a, 0x80000000), f2f32(f2f16_rtne(a)))",
        "fquantize2f16(a@32) => bcsel(flt(fabs(a), 0.00006103515625), iand(a, 0x80000000), f2f32(f2f16(a)))",
        "frexp_exp(a@32) => bcsel(flt(0.0, fabs(a)), iadd(ushr(fabs(a), 23), -126), 0)",
        "frexp_exp(a@16) => frexp_exp(f2f32(a))",
        "frexp_sig(a@32) => bcsel(flt(0.0, fabs(a)), ior(iand(a, 0x807fffff), 0x3f000000), a)",
        "frexp_sig(a@16) => f2f16(frexp_sig(f2f32(a)))",
        // Comparisons and selection
        "slt(a, b) => b2f(flt(a, b))",
        "sge(a, b) => b2f(fge(a, b))",
        "seq(a, b) => b2f(feq(a, b))",
        "sne(a, b) => b2f(fneu(a, b))",
        "fneo(a, b) => ior(flt(a, b), flt(b, a))",
        "fequ(a, b) => inot(fneo(a, b))",
        "fltu(a, b) => inot(fge(a, b))",
        "fgeu(a, b) => inot(flt(a, b))",
        "bitz(a@wide, b) => ieq(iand(ushr(a, b), 1), 0)",
        "bitnz(a@wide, b) => ine(iand(ushr(a, b), 1), 0)",
        "ford(a, b) => iand(feq(a, a), feq(b, b))",
        "funord(a, b) => ior(fneu(a, a), fneu(b, b))",
        "fcsel(a, b, c) => bcsel(fneu(a, 0.0), b, c)",
        "fcsel_gt(a, b, c) => bcsel(flt(0.0, a), b, c)",
        "fcsel_ge(a, b, c) => bcsel(fge(a, 0.0), b, c)",
        "i32csel_gt(a, b, c) => bcsel(ilt(0, a), b, c)",
        "i32csel_ge(a, b, c) => bcsel(ige(a, 0), b, c)",
        // Integers
        "isub(a, b) => iadd(a, ineg(b))",
        "isign(a@wide) => imin(imax(a, -1), 1)",
        "amul(a, b) => imul(a, b)",
        "imad(a, b, c) => iadd(imul(a, b), c)",
        "umad24(a, b, c) => iadd(umul24(a, b), c)",
        "uadd_carry(a@wide, b) => b2i(ult(iadd(a, b), a))",
        "usub_borrow(a@wide, b) => b2i(ult(a, b))",
        "ihadd(a@wide, b) => iadd(iand(a, b), ishr(ixor(a, b), 1))",
        "uhadd(a@wide, b) => iadd(iand(a, b), ushr(ixor(a, b), 1))",
        "irhadd(a@wide, b) => isub(ior(a, b), ishr(ixor(a, b), 1))",
        "urhadd(a@wide, b) => isub(ior(a, b), ushr(ixor(a, b), 1))",
        "umul_high(a@32, b) => iadd(iadd(umul_low(ushr(a, 16), ushr(b, 16)), ushr(umul_low(a, ushr(b, 16)), 16)), \
            ushr(iadd(iadd(umul_low(ushr(a, 16), b), ushr(umul_low(a, b), 16)), \
            iand(umul_low(a, ushr(b, 16)), 0xffff)), 16))",
        "imul_high(a@32, b) => isub(umul_high(a, b), iadd(iand(ishr(a, 31), b), iand(ishr(b, 31), a)))",
        "umul_high(a@16, b) => u2u16(ushr(imul(u2u32(a), u2u32(b)), 16))",
        "imul_high(a@16, b) => u2u16(ushr(imul(i2i32(a), i2i32(b)), 16))",
        "umul_high(a@8, b) => u2u8(ushr(imul(u2u16(a), u2u16(b)), 8))",
        "imul_high(a@8, b) => u2u8(ushr(imul(i2i16(a), i2i16(b)), 8))",
        "umul_32x16(a, b) => imul(a, iand(b, 0xffff))",
        "imul_32x16(a, b) => imul(a, ishr(ishl(b, 16), 16))",
        "uabs_isub(a, b) => isub(imax(a, b), imin(a, b))",
        "uabs_usub(a, b) => isub(umax(a, b), umin(a, b))",
        "umul_2x32_64(a, b) => pair(imul(a, b), umul_high(a, b))",
        "imul_2x32_64(a, b) => pair(imul(a, b), imul_high(a, b))",
        "fmin3(a, b, c) => fmin(fmin(a, b), c)",
        "fmax3(a, b, c) => fmax(fmax(a, b), c)",
        "fmed3(a, b, c) => fmax(fmin(fmax(a, b), c), fmin(a, b))",
        "imin3(a, b, c) => imin(imin(a, b), c)",
        "imax3(a, b, c) => imax(imax(a, b), c)",
        "imed3(a, b, c) => imax(imin(imax(a, b), c), imin(a, b))",
        "umin3(a, b, c) => umin(umin(a, b), c)",
        "umax3(a, b, c) => umax(umax(a, b), c)",
        "umed3(a, b, c) => umax(umin(umax(a, b), c), umin(a, b))",
        // Bits
        "urol(a, b) => ior(ishl(a, b), ushr(a, ineg(b)))",
        "uror(a, b) => ior(ushr(a, b), ishl(a, ineg(b)))",
        "uclz(a) => isub(31, ufind_msb(a))",
        "bfm(a, b) => ishl(iadd(ishl(1, a), -1), b)",
        "bfi(a, b, c) => bitfield_select(a, ishl(b, find_lsb(a)), c)",
        "bitfield_select(a, b, c) => ior(iand(a, b), iand(inot(a), c))",
        "bitfield_insert(a@32, b, c, d) => bcsel(ult(d, 32), bitfield_select(bfm(d, c), ishl(b, c), a), b)",
        "bitfield_insert(a, b, c, d) => \
         bcsel(ieq(d, 0), a, bitfield_select(ishl(ushr(-1, ineg(d)), c), ishl(b, c), a))",
        "ubitfield_extract(a@32, b, c) => iand(ushr(a, b), bcsel(ult(c, 32), bfm(c, 0), -1))",
        "ubitfield_extract(a, b, c) => bcsel(ieq(c, 0), 0, ushr(ishl(a, ineg(iadd(b, c))), ineg(c)))",
        "ibitfield_extract(a, b, c) => bcsel(ieq(c, 0), 0, ishr(ishl(a, ineg(iadd(b, c))), ineg(c)))",
        "ubfe(a, b, c) => iand(ushr(a, b), bfm(c, 0))",
        "ibfe(a, b, c) => ibitfield_extract(a, iand(b, 31), umin(iand(c, 31), isub(32, iand(b, 31))))",
        "extract_u8(a, b) => iand(ushr(a, ishl(u2u(b), 3)), 0xff)",
        "extract_u16(a, b) => iand(ushr(a, ishl(u2u(b), 4)), 0xffff)",
        "extract_i8(a, b) => ishr(ishl(a, isub(-8, ishl(u2u(b), 3))), -8)",
        "extract_i16(a, b) => ishr(ishl(a, isub(-16, ishl(u2u(b), 4))), -16)",
        "insert_u8(a, b) => ishl(iand(a, 0xff), ishl(u2u(b), 3))",
        "insert_u16(a, b) => ishl(iand(a, 0xffff), ishl(u2u(b), 4))",
        "udot_2x16_uadd(a, b, c) => \
            iadd(iadd(imul(iand(a, 0xffff), iand(b, 0xffff)), imul(ushr(a, 16), ushr(b, 16))), c)",
        "udot_2x16_uadd_sat(a, b, c) => \
            uadd_sat(uadd_sat(imul(iand(a, 0xffff), iand(b, 0xffff)), imul(ushr(a, 16), ushr(b, 16))), c)",
        "sdot_2x16_iadd(a, b, c) => \
            iadd(iadd(imul24(extract_i16(a, 0), extract_i16(b, 0)), imul24(ishr(a, 16), ishr(b, 16))), c)",
        // The products can sum to 2^31, which fits only when negated.
        "sdot_2x16_iadd_sat(a, b, c) => isub_sat(c, ineg(sdot_2x16_iadd(a, b, 0)))",
        // Packing, and conversions that have plainer names
        "pack_32_2x16_split(a, b) => ior(u2u32(a), ishl(u2u32(b), 16))",
        "pack_32_4x8_split(a, b, c, d) => \
            ior(ior(u2u32(a), ishl(u2u32(b), 8)), ior(ishl(u2u32(c), 16), ishl(u2u32(d), 24)))",
        "unpack_32_2x16_split_x(a) => u2u16(a)",
        "unpack_32_2x16_split_y(a) => u2u16(ushr(a, 16))",
        "pack_half_2x16_rtz_split(a, b) => pack_32_2x16_split(f2f16_rtz(a), f2f16_rtz(b))",
        "pack_half_2x16_split(a@rtz, b) => pack_32_2x16_split(f2f16_rtne(a), f2f16_rtne(b))",
        "pack_half_2x16_split(a, b) => pack_32_2x16_split(f2f16(a), f2f16(b))",
        "unpack_half_2x16_split_x(a) => f2f32(u2u16(a))",
        "unpack_half_2x16_split_y(a) => f2f32(u2u16(ushr(a, 16)))",
        "f2imp(a) => f2i16(a)",
        "f2ump(a) => f2u16(a)",
        "i2fmp(a) => i2f16(a)",
        "u2fmp(a) => u2f16(a)",
        "b2b8(a@1) => ineg(b2i8(a))",
        "b2b16(a@1) => ineg(b2i16(a))",
    ])
});
