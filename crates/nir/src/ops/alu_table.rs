//! Every ALU operation: its documentation, name, algebraic properties, signature and meaning.
//!
//! `Float` is any float and `Float<32>` one of 32 bits; `[Float; 3]` is exactly three components. Meanings
//! are worked out at 64 bits, and the result is rounded or cut to its size.

use super::alu::{
    AluInfo, AluProperties, Bool, Float, FloatBits, Int, PortType, Uint, alu_ops, builder_method,
};
use super::number::*;

alu_ops! {
    bits;

    // Moves and selection

    /// A copy, swizzled.
    Mov mov [] (a: Uint) -> Uint = a;
    /// Gathers 2 scalars into a vector.
    Vec2 vec2 [] (a: [Uint; 1], b: [Uint; 1]) -> [Uint; 2] = [a, b].map(|[x]| x);
    /// Gathers 3 scalars into a vector.
    Vec3 vec3 [] (a: [Uint; 1], b: [Uint; 1], c: [Uint; 1]) -> [Uint; 3] = [a, b, c].map(|[x]| x);
    /// Gathers 4 scalars into a vector.
    Vec4 vec4 [] (a: [Uint; 1], b: [Uint; 1], c: [Uint; 1], d: [Uint; 1]) -> [Uint; 4]
        = [a, b, c, d].map(|[x]| x);
    /// Gathers 5 scalars into a vector.
    Vec5 vec5 [] (a: [Uint; 1], b: [Uint; 1], c: [Uint; 1], d: [Uint; 1], e: [Uint; 1]) -> [Uint; 5]
        = [a, b, c, d, e].map(|[x]| x);
    /// Gathers 8 scalars into a vector.
    Vec8 vec8 [] (a: [Uint; 1], b: [Uint; 1], c: [Uint; 1], d: [Uint; 1], e: [Uint; 1],
        f: [Uint; 1], g: [Uint; 1], h: [Uint; 1]) -> [Uint; 8]
        = [a, b, c, d, e, f, g, h].map(|[x]| x);
    /// Gathers 16 scalars into a vector.
    Vec16 vec16 [] (a: [Uint; 1], b: [Uint; 1], c: [Uint; 1], d: [Uint; 1], e: [Uint; 1],
        f: [Uint; 1], g: [Uint; 1], h: [Uint; 1], i: [Uint; 1], j: [Uint; 1],
        k: [Uint; 1], l: [Uint; 1], m: [Uint; 1], n: [Uint; 1], o: [Uint; 1],
        p: [Uint; 1]) -> [Uint; 16]
        = [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p].map(|[x]| x);
    /// `b` if `a` is true, else `c`.
    Bcsel bcsel [] (a: Bool<1>, b: Uint, c: Uint) -> Uint = if a { b } else { c };
    /// `b` if the float `a` is not zero, else `c`.
    Fcsel fcsel [] (a: Float<32>, b: Float<32>, c: Float<32>) -> Float<32> = if a != 0.0 { b } else { c };
    /// `b` if the float `a` is above zero, else `c`.
    FcselGt fcsel_gt [] (a: Float<32>, b: Float<32>, c: Float<32>) -> Float<32> = if a > 0.0 { b } else { c };
    /// `b` if the float `a` is at least zero, else `c`.
    FcselGe fcsel_ge [] (a: Float<32>, b: Float<32>, c: Float<32>) -> Float<32> = if a >= 0.0 { b } else { c };
    /// `b` if the integer `a` is above zero, else `c`.
    I32cselGt i32csel_gt [] (a: Int<32>, b: Int<32>, c: Int<32>) -> Int<32> = if a > 0 { b } else { c };
    /// `b` if the integer `a` is at least zero, else `c`.
    I32cselGe i32csel_ge [] (a: Int<32>, b: Int<32>, c: Int<32>) -> Int<32> = if a >= 0 { b } else { c };
    /// `b` if the integer `a` is zero, else `c`.
    IcselEqz icsel_eqz [] (a: Int, b: Int, c: Int) -> Int = if a == 0 { b } else { c };

    // Float arithmetic

    /// Flips the sign.
    Fneg fneg [] (a: FloatBits) -> FloatBits = a ^ sign_bit(bits);
    /// Clears the sign.
    Fabs fabs [] (a: FloatBits) -> FloatBits = a & !sign_bit(bits);
    /// Clamps to [0, 1]; NaN gives 0.
    Fsat fsat [] (a: Float) -> Float = saturate(a);
    /// Clamps to [-1, 1].
    FsatSigned fsat_signed [] (a: Float) -> Float = min(max(a, -1.0), 1.0);
    /// Clamps to 0 and above.
    FclampPos fclamp_pos [] (a: Float) -> Float = max(a, 0.0);
    /// `a`, flushed to zero if it is denormal and the float controls say so.
    Fcanonicalize fcanonicalize [] (a: Float) -> Float = a;
    /// -1, 0 or 1, by the sign.
    Fsign fsign [] (a: Float) -> Float = if a.is_nan() { 0.0 } else if a == 0.0 { a } else { a.signum() };
    /// Rounds down.
    Ffloor ffloor [] (a: Float) -> Float = libm::floor(a);
    /// Rounds up.
    Fceil fceil [] (a: Float) -> Float = libm::ceil(a);
    /// Rounds toward zero.
    Ftrunc ftrunc [] (a: Float) -> Float = libm::trunc(a);
    /// Rounds to the nearest whole number, ties to even.
    FroundEven fround_even [] (a: Float) -> Float = libm::rint(a);
    /// `a - floor(a)`.
    Ffract ffract [] (a: Float) -> Float = a - libm::floor(a);
    /// `1 / a`.
    Frcp frcp [] (a: Float) -> Float = 1.0 / a;
    /// `1 / sqrt(a)`.
    Frsq frsq [] (a: Float) -> Float = 1.0 / libm::sqrt(a);
    /// The square root.
    Fsqrt fsqrt [] (a: Float) -> Float = libm::sqrt(a);
    /// 2 to the power `a`.
    Fexp2 fexp2 [] (a: Float) -> Float = libm::exp2(a);
    /// The logarithm to base 2.
    Flog2 flog2 [] (a: Float) -> Float = libm::log2(a);
    /// The sine of an angle in radians.
    Fsin fsin [] (a: Float) -> Float = libm::sin(a);
    /// The cosine of an angle in radians.
    Fcos fcos [] (a: Float) -> Float = libm::cos(a);
    /// The significand, in [0.5, 1).
    FrexpSig frexp_sig [] (a: Float) -> Float = libm::frexp(a).0;
    /// Rounds to what a normal half float can hold.
    Fquantize2f16 fquantize2f16 [] (a: Float) -> Float
        = if a.abs() < 1.0 / 16384.0 { 0f64.copysign(a) } else { round(a, 16) };
    /// The exponent that goes with `frexp_sig`.
    FrexpExp frexp_exp [] (a: Float) -> Int<32> = libm::frexp(a).1.into();
    /// `a` times 2 to the power `b`.
    Ldexp ldexp [] (a: Float, b: Int<32>) -> Float = libm::ldexp(a, b as i32);
    /// `a + b`.
    Fadd fadd [COMMUTATIVE] (a: Float, b: Float) -> Float = a + b;
    /// `a - b`.
    Fsub fsub [] (a: Float, b: Float) -> Float = a - b;
    /// `a * b`.
    Fmul fmul [COMMUTATIVE] (a: Float, b: Float) -> Float = a * b;
    /// `a * b`, where zero times anything is zero.
    Fmulz fmulz [COMMUTATIVE] (a: Float, b: Float) -> Float
        = if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
    /// `a / b`.
    Fdiv fdiv [] (a: Float, b: Float) -> Float = a / b;
    /// The remainder with the sign of `b`.
    Fmod fmod [] (a: Float, b: Float) -> Float = a - round(b * libm::floor(round(a / b, bits)), bits);
    /// The remainder with the sign of `a`.
    Frem frem [] (a: Float, b: Float) -> Float = a - round(b * libm::trunc(round(a / b, bits)), bits);
    /// `a` to the power `b`.
    Fpow fpow [] (a: Float, b: Float) -> Float = libm::pow(a, b);
    /// The lesser; a number wins over NaN.
    Fmin fmin [COMMUTATIVE] (a: Float, b: Float) -> Float = min(a, b);
    /// The greater; a number wins over NaN.
    Fmax fmax [COMMUTATIVE] (a: Float, b: Float) -> Float = max(a, b);
    /// `a * b + c`. Adreno rounds the product first.
    Ffma ffma [COMMUTATIVE] (a: Float, b: Float, c: Float) -> Float = round(a * b, bits) + c;
    /// `ffma`, where zero times anything is zero.
    Ffmaz ffmaz [COMMUTATIVE] (a: Float, b: Float, c: Float) -> Float
        = if a == 0.0 || b == 0.0 { 0.0 + c } else { round(a * b, bits) + c };
    /// `a * b + c`, rounded once: the `ffma` of Mesa after 26.1. No Adreno has it.
    FfmaFused ffma_fused [COMMUTATIVE] (a: Float, b: Float, c: Float) -> Float = fused(a, b, c, bits);
    /// `ffma_fused`, where 0 times anything is 0.
    FfmazFused ffmaz_fused [COMMUTATIVE] (a: Float, b: Float, c: Float) -> Float
        = if a == 0.0 || b == 0.0 { 0.0 + c } else { fused(a, b, c, bits) };
    /// Blends from `a` to `b` by `c`.
    Flrp flrp [] (a: Float, b: Float, c: Float) -> Float
        = round(a * round(1.0 - c, bits), bits) + round(b * c, bits);
    /// The dot product of 2 components.
    Fdot2 fdot2 [COMMUTATIVE] (a: [Float; 2], b: [Float; 2]) -> [Float; 1] = [dot(a, b, bits)];
    /// The dot product of 3 components.
    Fdot3 fdot3 [COMMUTATIVE] (a: [Float; 3], b: [Float; 3]) -> [Float; 1] = [dot(a, b, bits)];
    /// The dot product of 4 components.
    Fdot4 fdot4 [COMMUTATIVE] (a: [Float; 4], b: [Float; 4]) -> [Float; 1] = [dot(a, b, bits)];
    /// The dot product of `(a, 1)` and `b`.
    Fdph fdph [] (a: [Float; 3], b: [Float; 4]) -> [Float; 1] = [dot([a[0], a[1], a[2], 1.0], b, bits)];

    // Integer arithmetic

    /// `-a`.
    Ineg ineg [] (a: Int) -> Int = a.wrapping_neg();
    /// The magnitude.
    Iabs iabs [] (a: Int) -> Int = a.wrapping_abs();
    /// -1, 0 or 1, by the sign.
    Isign isign [] (a: Int) -> Int = a.signum();
    /// `a + b`, wrapping.
    Iadd iadd [COMMUTATIVE] (a: Int, b: Int) -> Int = a.wrapping_add(b);
    /// `a + b + c`, wrapping.
    Iadd3 iadd3 [COMMUTATIVE] (a: Int, b: Int, c: Int) -> Int = a.wrapping_add(b).wrapping_add(c);
    /// `a - b`, wrapping.
    Isub isub [] (a: Int, b: Int) -> Int = a.wrapping_sub(b);
    /// Signed `a + b`, clamped.
    IaddSat iadd_sat [COMMUTATIVE] (a: Int, b: Int) -> Int
        = clamp_signed(i128::from(a) + i128::from(b), bits);
    /// Signed `a - b`, clamped.
    IsubSat isub_sat [] (a: Int, b: Int) -> Int = clamp_signed(i128::from(a) - i128::from(b), bits);
    /// Unsigned `a + b`, clamped.
    UaddSat uadd_sat [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = a.saturating_add(b).min(mask(bits));
    /// Unsigned `a - b`, clamped.
    UsubSat usub_sat [] (a: Uint, b: Uint) -> Uint = a.saturating_sub(b);
    /// 1 if unsigned `a + b` overflows.
    UaddCarry uadd_carry [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = u64::from(a > mask(bits) - b);
    /// 1 if unsigned `a - b` overflows.
    UsubBorrow usub_borrow [] (a: Uint, b: Uint) -> Uint = u64::from(a < b);
    /// The distance between two signed integers.
    UabsIsub uabs_isub [COMMUTATIVE] (a: Int, b: Int) -> Uint = a.abs_diff(b);
    /// The distance between two unsigned integers.
    UabsUsub uabs_usub [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = a.abs_diff(b);
    /// The signed mean, rounded down.
    Ihadd ihadd [COMMUTATIVE] (a: Int, b: Int) -> Int = (a & b) + ((a ^ b) >> 1);
    /// The unsigned mean, rounded down.
    Uhadd uhadd [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = (a & b) + ((a ^ b) >> 1);
    /// The signed mean, rounded up.
    Irhadd irhadd [COMMUTATIVE] (a: Int, b: Int) -> Int = (a | b) - ((a ^ b) >> 1);
    /// The unsigned mean, rounded up.
    Urhadd urhadd [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = (a | b) - ((a ^ b) >> 1);
    /// `a * b`, wrapping.
    Imul imul [COMMUTATIVE] (a: Int, b: Int) -> Int = a.wrapping_mul(b);
    /// `a * b` in an address, where 24 bits may do.
    Amul amul [COMMUTATIVE] (a: Int, b: Int) -> Int = a.wrapping_mul(b);
    /// The high half of the signed product.
    ImulHigh imul_high [COMMUTATIVE] (a: Int, b: Int) -> Int
        = ((i128::from(a) * i128::from(b)) >> bits) as i64;
    /// The high half of the unsigned product.
    UmulHigh umul_high [COMMUTATIVE] (a: Uint, b: Uint) -> Uint
        = ((u128::from(a) * u128::from(b)) >> bits) as u64;
    /// The whole signed product.
    Imul2x32To64 imul_2x32_64 [COMMUTATIVE] (a: Int<32>, b: Int<32>) -> Int<64> = a * b;
    /// The whole unsigned product.
    Umul2x32To64 umul_2x32_64 [COMMUTATIVE] (a: Uint<32>, b: Uint<32>) -> Uint<64> = a * b;
    /// The signed product of the low 24 bits.
    Imul24 imul24 [COMMUTATIVE] (a: Int<32>, b: Int<32>) -> Int<32>
        = to_int(a as u64, 24) * to_int(b as u64, 24);
    /// The unsigned product of the low 24 bits.
    Umul24 umul24 [COMMUTATIVE] (a: Uint<32>, b: Uint<32>) -> Uint<32> = (a & mask(24)) * (b & mask(24));
    /// The product of the low 16 bits; later named `umul_16x16`.
    UmulLow umul_low [COMMUTATIVE] (a: Uint<32>, b: Uint<32>) -> Uint<32> = (a & 0xffff) * (b & 0xffff);
    /// `a` times the signed low 16 bits of `b`.
    Imul32x16 imul_32x16 [] (a: Int<32>, b: Int<32>) -> Int<32> = a * to_int(b as u64, 16);
    /// `a` times the low 16 bits of `b`.
    Umul32x16 umul_32x16 [] (a: Uint<32>, b: Uint<32>) -> Uint<32> = a * (b & 0xffff);
    /// `a * b + c`, wrapping.
    Imad imad [COMMUTATIVE] (a: Int, b: Int, c: Int) -> Int = a.wrapping_mul(b).wrapping_add(c);
    /// `imul24(a, b) + c`.
    Imad24Ir3 imad24_ir3 [COMMUTATIVE] (a: Int<32>, b: Int<32>, c: Int<32>) -> Int<32>
        = to_int(a as u64, 24) * to_int(b as u64, 24) + c;
    /// `umul24(a, b) + c`.
    Umad24 umad24 [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = (a & mask(24)) * (b & mask(24)) + c;
    /// The low half of `a` times the high half of `b`, shifted up by 16, plus `c`.
    ImadshMix16 imadsh_mix16 [] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = (((a & 0xffff) * (b >> 16)) << 16) + c;
    /// The signed quotient, toward zero.
    Idiv idiv [] (a: Int, b: Int) -> Int = if b == 0 { 0 } else { a.wrapping_div(b) };
    /// The unsigned quotient.
    Udiv udiv [] (a: Uint, b: Uint) -> Uint = a.checked_div(b).unwrap_or(0);
    /// The remainder with the sign of `a`.
    Irem irem [] (a: Int, b: Int) -> Int = a.checked_rem(b).unwrap_or(0);
    /// The remainder with the sign of `b`.
    Imod imod [] (a: Int, b: Int) -> Int
        = a.checked_rem(b).map_or(0, |r| if r != 0 && (r < 0) != (b < 0) { r + b } else { r });
    /// The unsigned remainder.
    Umod umod [] (a: Uint, b: Uint) -> Uint = a.checked_rem(b).unwrap_or(0);
    /// The lesser, signed.
    Imin imin [COMMUTATIVE] (a: Int, b: Int) -> Int = a.min(b);
    /// The greater, signed.
    Imax imax [COMMUTATIVE] (a: Int, b: Int) -> Int = a.max(b);
    /// The lesser, unsigned.
    Umin umin [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = a.min(b);
    /// The greater, unsigned.
    Umax umax [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = a.max(b);
    /// The dot product of four bytes, signed, plus `c`.
    Sdot4x8Iadd sdot_4x8_iadd [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Int<32>) -> Int<32>
        = dot_bytes(a, true, b, true) + c;
    /// `sdot_4x8_iadd`, clamped.
    Sdot4x8IaddSat sdot_4x8_iadd_sat [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Int<32>) -> Int<32>
        = clamp_signed((dot_bytes(a, true, b, true) + c).into(), 32);
    /// The dot product of four bytes, signed by unsigned, plus `c`.
    Sudot4x8Iadd sudot_4x8_iadd [] (a: Uint<32>, b: Uint<32>, c: Int<32>) -> Int<32>
        = dot_bytes(a, true, b, false) + c;
    /// `sudot_4x8_iadd`, clamped.
    Sudot4x8IaddSat sudot_4x8_iadd_sat [] (a: Uint<32>, b: Uint<32>, c: Int<32>) -> Int<32>
        = clamp_signed((dot_bytes(a, true, b, false) + c).into(), 32);
    /// The dot product of four bytes, unsigned, plus `c`.
    Udot4x8Uadd udot_4x8_uadd [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = dot_bytes(a, false, b, false) as u64 + c;
    /// `udot_4x8_uadd`, clamped.
    Udot4x8UaddSat udot_4x8_uadd_sat [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = (dot_bytes(a, false, b, false) as u64 + c).min(mask(32));
    /// The dot product of two 16-bit halves, signed, plus `c`.
    Sdot2x16Iadd sdot_2x16_iadd [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Int<32>) -> Int<32>
        = dot_halves(a, b, true) + c;
    /// `sdot_2x16_iadd`, clamped.
    Sdot2x16IaddSat sdot_2x16_iadd_sat [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Int<32>) -> Int<32>
        = clamp_signed((dot_halves(a, b, true) + c).into(), 32);
    /// The dot product of two 16-bit halves, unsigned, plus `c`.
    Udot2x16Uadd udot_2x16_uadd [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = dot_halves(a, b, false) as u64 + c;
    /// `udot_2x16_uadd`, clamped.
    Udot2x16UaddSat udot_2x16_uadd_sat [COMMUTATIVE] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = (dot_halves(a, b, false) as u64 + c).min(mask(32));

    // Operations that Mesa has removed

    /// The least of three floats.
    Fmin3 fmin3 [] (a: Float, b: Float, c: Float) -> Float = min(min(a, b), c);
    /// The greatest of three floats.
    Fmax3 fmax3 [] (a: Float, b: Float, c: Float) -> Float = max(max(a, b), c);
    /// The middle of three floats.
    Fmed3 fmed3 [] (a: Float, b: Float, c: Float) -> Float = max(min(max(a, b), c), min(a, b));
    /// The least of three signed integers.
    Imin3 imin3 [] (a: Int, b: Int, c: Int) -> Int = a.min(b).min(c);
    /// The greatest of three signed integers.
    Imax3 imax3 [] (a: Int, b: Int, c: Int) -> Int = a.max(b).max(c);
    /// The middle of three signed integers.
    Imed3 imed3 [] (a: Int, b: Int, c: Int) -> Int = a.max(b).min(c).max(a.min(b));
    /// The least of three unsigned integers.
    Umin3 umin3 [] (a: Uint, b: Uint, c: Uint) -> Uint = a.min(b).min(c);
    /// The greatest of three unsigned integers.
    Umax3 umax3 [] (a: Uint, b: Uint, c: Uint) -> Uint = a.max(b).max(c);
    /// The middle of three unsigned integers.
    Umed3 umed3 [] (a: Uint, b: Uint, c: Uint) -> Uint = a.max(b).min(c).max(a.min(b));

    // Bits

    /// Inverts every bit.
    Inot inot [] (a: Int) -> Int = !a;
    /// Bitwise and.
    Iand iand [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = a & b;
    /// Bitwise or.
    Ior ior [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = a | b;
    /// Bitwise exclusive or.
    Ixor ixor [COMMUTATIVE] (a: Uint, b: Uint) -> Uint = a ^ b;
    /// Shifts left, by `b` modulo the bit size.
    Ishl ishl [] (a: Int, b: Uint<32>) -> Int = a << (b % u64::from(bits));
    /// Shifts right, copying the sign.
    Ishr ishr [] (a: Int, b: Uint<32>) -> Int = a >> (b % u64::from(bits));
    /// Shifts right, filling with zeros.
    Ushr ushr [] (a: Uint, b: Uint<32>) -> Uint = a >> (b % u64::from(bits));
    /// Rotates left.
    Urol urol [] (a: Uint, b: Uint<32>) -> Uint
        = a << (b % u64::from(bits)) | a >> (b.wrapping_neg() % u64::from(bits));
    /// Rotates right.
    Uror uror [] (a: Uint, b: Uint<32>) -> Uint
        = a >> (b % u64::from(bits)) | a << (b.wrapping_neg() % u64::from(bits));
    /// `(a << b) | c`.
    ShlgIr3 shlg_ir3 [] (a: Uint, b: Uint<32>, c: Uint) -> Uint = (a << (b % u64::from(bits))) | c;
    /// `(a >> b) | c`.
    ShrgIr3 shrg_ir3 [] (a: Uint, b: Uint<32>, c: Uint) -> Uint = (a >> (b % u64::from(bits))) | c;
    /// `(a << b) & c`.
    ShlmIr3 shlm_ir3 [] (a: Uint, b: Uint<32>, c: Uint) -> Uint = (a << (b % u64::from(bits))) & c;
    /// `(a >> b) & c`.
    ShrmIr3 shrm_ir3 [] (a: Uint, b: Uint<32>, c: Uint) -> Uint = (a >> (b % u64::from(bits))) & c;
    /// `(a & b) | c`.
    AndgIr3 andg_ir3 [COMMUTATIVE] (a: Uint, b: Uint, c: Uint) -> Uint = (a & b) | c;
    /// The number of set bits.
    BitCount bit_count [] (a: Uint) -> Uint<32> = a.count_ones().into();
    /// Reverses the order of the bits.
    BitfieldReverse bitfield_reverse [] (a: Uint) -> Uint = a.reverse_bits() >> (64 - bits);
    /// The position of the lowest set bit, or -1.
    FindLsb find_lsb [] (a: Int) -> Int<32> = if a == 0 { -1 } else { a.trailing_zeros().into() };
    /// The position of the highest set bit, or -1.
    UfindMsb ufind_msb [] (a: Uint) -> Int<32> = highest_bit(a);
    /// The position of the highest bit that differs from the sign, or -1.
    IfindMsb ifind_msb [] (a: Int) -> Int<32> = highest_bit((a ^ (a >> 63)) as u64);
    /// The number of leading zeros.
    Uclz uclz [] (a: Uint<32>) -> Uint<32> = (a as u32).leading_zeros().into();
    /// `c` bits of `a` from bit `b` up.
    UbitfieldExtract ubitfield_extract [] (a: Uint, b: Uint<32>, c: Uint<32>) -> Uint
        = extract_field(a as i64, b, c, false, bits) as u64;
    /// `c` bits of `a` from bit `b` up, sign-extended.
    IbitfieldExtract ibitfield_extract [] (a: Int, b: Uint<32>, c: Uint<32>) -> Int
        = extract_field(a, b, c, true, bits);
    /// `ubitfield_extract`, with offset and count modulo 32.
    Ubfe ubfe [] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = extract_field(a as i64, b & 31, c & 31, false, 32) as u64;
    /// `ibitfield_extract`, with offset and count modulo 32.
    Ibfe ibfe [] (a: Int<32>, b: Uint<32>, c: Uint<32>) -> Int<32>
        = extract_field(a, b & 31, c & 31, true, 32);
    /// `a` with `d` bits from bit `c` up replaced by the low bits of `b`.
    BitfieldInsert bitfield_insert [] (a: Uint, b: Uint, c: Uint<32>, d: Uint<32>) -> Uint
        = insert_field(a, b, c, d, bits);
    /// A mask of `a` bits from bit `b` up.
    Bfm bfm [] (a: Uint<32>, b: Uint<32>) -> Uint<32> = ((1 << (a & 31)) - 1) << (b & 31);
    /// `c` with `b` shifted into the field that the mask `a` covers.
    Bfi bfi [] (a: Uint<32>, b: Uint<32>, c: Uint<32>) -> Uint<32>
        = (b << (a.trailing_zeros() % 64)) & a | c & !a;
    /// The bits of `b` where `a` is set, and of `c` elsewhere.
    BitfieldSelect bitfield_select [] (a: Uint, b: Uint, c: Uint) -> Uint = a & b | !a & c;
    /// Byte `b` of `a`.
    ExtractU8 extract_u8 [] (a: Uint, b: Uint) -> Uint = (a >> (b % 8 * 8)) & mask(8);
    /// Byte `b` of `a`, sign-extended.
    ExtractI8 extract_i8 [] (a: Int, b: Int) -> Int = to_int((a >> ((b & 7) * 8)) as u64, 8);
    /// The low 8 bits of `a`, moved to byte `b`.
    InsertU8 insert_u8 [] (a: Uint, b: Uint) -> Uint = (a & mask(8)) << (b % 8 * 8);
    /// Half word `b` of `a`.
    ExtractU16 extract_u16 [] (a: Uint, b: Uint) -> Uint = (a >> (b % 4 * 16)) & mask(16);
    /// Half word `b` of `a`, sign-extended.
    ExtractI16 extract_i16 [] (a: Int, b: Int) -> Int = to_int((a >> ((b & 3) * 16)) as u64, 16);
    /// The low 16 bits of `a`, moved to half word `b`.
    InsertU16 insert_u16 [] (a: Uint, b: Uint) -> Uint = (a & mask(16)) << (b % 4 * 16);

    // Comparisons

    /// `a < b`; false on NaN.
    Flt flt [] (a: Float, b: Float) -> Bool<1> = a < b;
    /// `a >= b`; false on NaN.
    Fge fge [] (a: Float, b: Float) -> Bool<1> = a >= b;
    /// `a == b`; false on NaN.
    Feq feq [COMMUTATIVE] (a: Float, b: Float) -> Bool<1> = a == b;
    /// `a != b`; true on NaN.
    Fneu fneu [COMMUTATIVE] (a: Float, b: Float) -> Bool<1> = a != b;
    /// `a != b`; false on NaN.
    Fneo fneo [COMMUTATIVE] (a: Float, b: Float) -> Bool<1> = a != b && !a.is_nan() && !b.is_nan();
    /// `a == b`; true on NaN.
    Fequ fequ [COMMUTATIVE] (a: Float, b: Float) -> Bool<1> = a == b || a.is_nan() || b.is_nan();
    /// `a < b`; true on NaN.
    Fltu fltu [] (a: Float, b: Float) -> Bool<1> = a < b || a.is_nan() || b.is_nan();
    /// `a >= b`; true on NaN.
    Fgeu fgeu [] (a: Float, b: Float) -> Bool<1> = a >= b || a.is_nan() || b.is_nan();
    /// Neither is NaN.
    Ford ford [COMMUTATIVE] (a: Float, b: Float) -> Bool<1> = !a.is_nan() && !b.is_nan();
    /// Either is NaN.
    Funord funord [COMMUTATIVE] (a: Float, b: Float) -> Bool<1> = a.is_nan() || b.is_nan();
    /// Signed `a < b`.
    Ilt ilt [] (a: Int, b: Int) -> Bool<1> = a < b;
    /// Signed `a >= b`.
    Ige ige [] (a: Int, b: Int) -> Bool<1> = a >= b;
    /// `a == b`.
    Ieq ieq [COMMUTATIVE] (a: Int, b: Int) -> Bool<1> = a == b;
    /// `a != b`.
    Ine ine [COMMUTATIVE] (a: Int, b: Int) -> Bool<1> = a != b;
    /// Unsigned `a < b`.
    Ult ult [] (a: Uint, b: Uint) -> Bool<1> = a < b;
    /// Unsigned `a >= b`.
    Uge uge [] (a: Uint, b: Uint) -> Bool<1> = a >= b;
    /// Bit `b` of `a` is clear.
    Bitz bitz [] (a: Uint, b: Uint<32>) -> Bool<1> = a >> (b % u64::from(bits)) & 1 == 0;
    /// Bit `b` of `a` is set.
    Bitnz bitnz [] (a: Uint, b: Uint<32>) -> Bool<1> = a >> (b % u64::from(bits)) & 1 != 0;
    /// Neither infinite nor NaN.
    Fisfinite fisfinite [] (a: Float) -> Bool<1> = a.is_finite();
    /// 1.0 if `a < b`, else 0.0.
    Slt slt [] (a: Float, b: Float) -> Float = f64::from(a < b);
    /// 1.0 if `a >= b`, else 0.0.
    Sge sge [] (a: Float, b: Float) -> Float = f64::from(a >= b);
    /// 1.0 if `a == b`, else 0.0.
    Seq seq [COMMUTATIVE] (a: Float, b: Float) -> Float = f64::from(a == b);
    /// 1.0 if `a != b`, else 0.0.
    Sne sne [COMMUTATIVE] (a: Float, b: Float) -> Float = f64::from(a != b);
    /// All 2 integers are equal.
    BallIequal2 ball_iequal2 [COMMUTATIVE] (a: [Int; 2], b: [Int; 2]) -> [Bool<1>; 1] = [a == b];
    /// All 3 integers are equal.
    BallIequal3 ball_iequal3 [COMMUTATIVE] (a: [Int; 3], b: [Int; 3]) -> [Bool<1>; 1] = [a == b];
    /// All 4 integers are equal.
    BallIequal4 ball_iequal4 [COMMUTATIVE] (a: [Int; 4], b: [Int; 4]) -> [Bool<1>; 1] = [a == b];
    /// Any of 2 integers differs.
    BanyInequal2 bany_inequal2 [COMMUTATIVE] (a: [Int; 2], b: [Int; 2]) -> [Bool<1>; 1] = [a != b];
    /// Any of 3 integers differs.
    BanyInequal3 bany_inequal3 [COMMUTATIVE] (a: [Int; 3], b: [Int; 3]) -> [Bool<1>; 1] = [a != b];
    /// Any of 4 integers differs.
    BanyInequal4 bany_inequal4 [COMMUTATIVE] (a: [Int; 4], b: [Int; 4]) -> [Bool<1>; 1] = [a != b];
    /// All 2 floats are equal.
    BallFequal2 ball_fequal2 [COMMUTATIVE] (a: [Float; 2], b: [Float; 2]) -> [Bool<1>; 1] = [a == b];
    /// All 3 floats are equal.
    BallFequal3 ball_fequal3 [COMMUTATIVE] (a: [Float; 3], b: [Float; 3]) -> [Bool<1>; 1] = [a == b];
    /// All 4 floats are equal.
    BallFequal4 ball_fequal4 [COMMUTATIVE] (a: [Float; 4], b: [Float; 4]) -> [Bool<1>; 1] = [a == b];
    /// Any of 2 floats differs.
    BanyFnequal2 bany_fnequal2 [COMMUTATIVE] (a: [Float; 2], b: [Float; 2]) -> [Bool<1>; 1] = [a != b];
    /// Any of 3 floats differs.
    BanyFnequal3 bany_fnequal3 [COMMUTATIVE] (a: [Float; 3], b: [Float; 3]) -> [Bool<1>; 1] = [a != b];
    /// Any of 4 floats differs.
    BanyFnequal4 bany_fnequal4 [COMMUTATIVE] (a: [Float; 4], b: [Float; 4]) -> [Bool<1>; 1] = [a != b];

    // Conversions

    /// From float to 16-bit float.
    F2f16 f2f16 [CONVERSION] (a: Float) -> Float<16> = a;
    /// From float to 32-bit float.
    F2f32 f2f32 [CONVERSION] (a: Float) -> Float<32> = a;
    /// From float to 64-bit float.
    F2f64 f2f64 [CONVERSION] (a: Float) -> Float<64> = a;
    /// To a half float, rounding to the nearest.
    F2f16Rtne f2f16_rtne [CONVERSION] (a: Float) -> Float<16> = a;
    /// To a half float, rounding toward zero.
    F2f16Rtz f2f16_rtz [CONVERSION] (a: Float) -> Float<16> = half_toward_zero(a);
    /// From signed integer to 16-bit float.
    I2f16 i2f16 [CONVERSION] (a: Int) -> Float<16> = (a as f32).into();
    /// From signed integer to 32-bit float.
    I2f32 i2f32 [CONVERSION] (a: Int) -> Float<32> = (a as f32).into();
    /// From signed integer to 64-bit float.
    I2f64 i2f64 [CONVERSION] (a: Int) -> Float<64> = a as f64;
    /// From unsigned integer to 16-bit float.
    U2f16 u2f16 [CONVERSION] (a: Uint) -> Float<16> = (a as f32).into();
    /// From unsigned integer to 32-bit float.
    U2f32 u2f32 [CONVERSION] (a: Uint) -> Float<32> = (a as f32).into();
    /// From unsigned integer to 64-bit float.
    U2f64 u2f64 [CONVERSION] (a: Uint) -> Float<64> = a as f64;
    /// From float to 8-bit signed integer, toward zero.
    F2i8 f2i8 [CONVERSION] (a: Float) -> Int<8> = (a as i16).into();
    /// From float to 16-bit signed integer, toward zero.
    F2i16 f2i16 [CONVERSION] (a: Float) -> Int<16> = (a as i16).into();
    /// From float to 32-bit signed integer, toward zero.
    F2i32 f2i32 [CONVERSION] (a: Float) -> Int<32> = (a as i32).into();
    /// From float to 64-bit signed integer, toward zero.
    F2i64 f2i64 [CONVERSION] (a: Float) -> Int<64> = a as i64;
    /// From float to 8-bit unsigned integer, toward zero.
    F2u8 f2u8 [CONVERSION] (a: Float) -> Uint<8> = (a as u16).into();
    /// From float to 16-bit unsigned integer, toward zero.
    F2u16 f2u16 [CONVERSION] (a: Float) -> Uint<16> = (a as u16).into();
    /// From float to 32-bit unsigned integer, toward zero.
    F2u32 f2u32 [CONVERSION] (a: Float) -> Uint<32> = (a as u32).into();
    /// From float to 64-bit unsigned integer, toward zero.
    F2u64 f2u64 [CONVERSION] (a: Float) -> Uint<64> = a as u64;
    /// From signed integer to 8-bit signed integer.
    I2i8 i2i8 [CONVERSION] (a: Int) -> Int<8> = a;
    /// From signed integer to 16-bit signed integer.
    I2i16 i2i16 [CONVERSION] (a: Int) -> Int<16> = a;
    /// From signed integer to 32-bit signed integer.
    I2i32 i2i32 [CONVERSION] (a: Int) -> Int<32> = a;
    /// From signed integer to 64-bit signed integer.
    I2i64 i2i64 [CONVERSION] (a: Int) -> Int<64> = a;
    /// From unsigned integer to 8-bit unsigned integer.
    U2u8 u2u8 [CONVERSION] (a: Uint) -> Uint<8> = a;
    /// From unsigned integer to 16-bit unsigned integer.
    U2u16 u2u16 [CONVERSION] (a: Uint) -> Uint<16> = a;
    /// From unsigned integer to 32-bit unsigned integer.
    U2u32 u2u32 [CONVERSION] (a: Uint) -> Uint<32> = a;
    /// From unsigned integer to 64-bit unsigned integer.
    U2u64 u2u64 [CONVERSION] (a: Uint) -> Uint<64> = a;
    /// From boolean to 16-bit float: 0 or 1.
    B2f16 b2f16 [CONVERSION] (a: Bool) -> Float<16> = a.into();
    /// From boolean to 32-bit float: 0 or 1.
    B2f32 b2f32 [CONVERSION] (a: Bool) -> Float<32> = a.into();
    /// From boolean to 64-bit float: 0 or 1.
    B2f64 b2f64 [CONVERSION] (a: Bool) -> Float<64> = a.into();
    /// From boolean to 8-bit signed integer: 0 or 1.
    B2i8 b2i8 [CONVERSION] (a: Bool) -> Int<8> = a.into();
    /// From boolean to 16-bit signed integer: 0 or 1.
    B2i16 b2i16 [CONVERSION] (a: Bool) -> Int<16> = a.into();
    /// From boolean to 32-bit signed integer: 0 or 1.
    B2i32 b2i32 [CONVERSION] (a: Bool) -> Int<32> = a.into();
    /// From boolean to 64-bit signed integer: 0 or 1.
    B2i64 b2i64 [CONVERSION] (a: Bool) -> Int<64> = a.into();
    /// From boolean to 1-bit boolean.
    B2b1 b2b1 [CONVERSION] (a: Bool) -> Bool<1> = a;
    /// From boolean to 8-bit boolean.
    B2b8 b2b8 [CONVERSION] (a: Bool) -> Bool<8> = a;
    /// From boolean to 16-bit boolean.
    B2b16 b2b16 [CONVERSION] (a: Bool) -> Bool<16> = a;
    /// From boolean to 32-bit boolean.
    B2b32 b2b32 [CONVERSION] (a: Bool) -> Bool<32> = a;
    /// `f2f16` for medium precision, which may be left out.
    F2fmp f2fmp [CONVERSION] (a: Float<32>) -> Float<16> = a;
    /// `i2i16` for medium precision, which may be left out.
    I2imp i2imp [CONVERSION] (a: Int<32>) -> Int<16> = a;
    /// `f2i16` for medium precision, which may be left out.
    F2imp f2imp [CONVERSION] (a: Float<32>) -> Int<16> = (a as i16).into();
    /// `f2u16` for medium precision, which may be left out.
    F2ump f2ump [CONVERSION] (a: Float<32>) -> Uint<16> = (a as u16).into();
    /// `i2f16` for medium precision, which may be left out.
    I2fmp i2fmp [CONVERSION] (a: Int<32>) -> Float<16> = a as f64;
    /// `u2f16` for medium precision, which may be left out.
    U2fmp u2fmp [CONVERSION] (a: Uint<32>) -> Float<16> = a as f64;

    // Packing. The first component is the lowest.

    /// Joins 2 components of 16 bits.
    Pack32From2x16 pack_32_2x16 [] (a: [Uint<16>; 2]) -> [Uint<32>; 1] = [pack(a, 16)];
    /// Splits into 2 components of 16 bits.
    Unpack32To2x16 unpack_32_2x16 [] (a: [Uint<32>; 1]) -> [Uint<16>; 2] = unpack(a[0], 16);
    /// Joins 2 sources of 16 bits.
    Pack32From2x16Split pack_32_2x16_split [] (a: Uint<16>, b: Uint<16>) -> Uint<32> = pack([a, b], 16);
    /// The low 16 bits.
    Unpack32To2x16SplitX unpack_32_2x16_split_x [] (a: Uint<32>) -> Uint<16> = a;
    /// The high 16 bits.
    Unpack32To2x16SplitY unpack_32_2x16_split_y [] (a: Uint<32>) -> Uint<16> = a >> 16;
    /// Joins 4 components of 8 bits.
    Pack32From4x8 pack_32_4x8 [] (a: [Uint<8>; 4]) -> [Uint<32>; 1] = [pack(a, 8)];
    /// Splits into 4 components of 8 bits.
    Unpack32To4x8 unpack_32_4x8 [] (a: [Uint<32>; 1]) -> [Uint<8>; 4] = unpack(a[0], 8);
    /// Joins 4 sources of 8 bits.
    Pack32From4x8Split pack_32_4x8_split [] (a: Uint<8>, b: Uint<8>, c: Uint<8>, d: Uint<8>) -> Uint<32>
        = pack([a, b, c, d], 8);
    /// Joins 2 components of 32 bits.
    Pack64From2x32 pack_64_2x32 [] (a: [Uint<32>; 2]) -> [Uint<64>; 1] = [pack(a, 32)];
    /// Splits into 2 components of 32 bits.
    Unpack64To2x32 unpack_64_2x32 [] (a: [Uint<64>; 1]) -> [Uint<32>; 2] = unpack(a[0], 32);
    /// Joins 2 sources of 32 bits.
    Pack64From2x32Split pack_64_2x32_split [] (a: Uint<32>, b: Uint<32>) -> Uint<64> = pack([a, b], 32);
    /// The low 32 bits.
    Unpack64To2x32SplitX unpack_64_2x32_split_x [] (a: Uint<64>) -> Uint<32> = a;
    /// The high 32 bits.
    Unpack64To2x32SplitY unpack_64_2x32_split_y [] (a: Uint<64>) -> Uint<32> = a >> 32;
    /// Joins 4 components of 16 bits.
    Pack64From4x16 pack_64_4x16 [] (a: [Uint<16>; 4]) -> [Uint<64>; 1] = [pack(a, 16)];
    /// Splits into 4 components of 16 bits.
    Unpack64To4x16 unpack_64_4x16 [] (a: [Uint<64>; 1]) -> [Uint<16>; 4] = unpack(a[0], 16);
    /// Joins two components as half floats.
    PackHalf2x16 pack_half_2x16 [] (a: [Float<32>; 2]) -> [Uint<32>; 1]
        = [pack(a.map(|x| from_float(x, 16)), 16)];
    /// Joins two sources as half floats.
    PackHalf2x16Split pack_half_2x16_split [] (a: Float<32>, b: Float<32>) -> Uint<32>
        = pack([from_float(a, 16), from_float(b, 16)], 16);
    /// Joins two sources as half floats, rounding toward zero.
    PackHalf2x16RtzSplit pack_half_2x16_rtz_split [] (a: Float<32>, b: Float<32>) -> Uint<32>
        = pack([a, b].map(|x| from_float(half_toward_zero(x), 16)), 16);
    /// Widens the two half floats of a word.
    UnpackHalf2x16 unpack_half_2x16 [] (a: [Uint<32>; 1]) -> [Float<32>; 2]
        = unpack(a[0], 16).map(|x| to_float(x, 16));
    /// Widens the low half float.
    UnpackHalf2x16SplitX unpack_half_2x16_split_x [] (a: Uint<32>) -> Float<32> = to_float(a, 16);
    /// Widens the high half float.
    UnpackHalf2x16SplitY unpack_half_2x16_split_y [] (a: Uint<32>) -> Float<32> = to_float(a >> 16, 16);
    /// Joins 2 floats in [0, 1] as 16-bit fractions.
    PackUnorm2x16 pack_unorm_2x16 [] (a: [Float<32>; 2]) -> [Uint<32>; 1]
        = [pack(a.map(|x| to_unorm(x, 16)), 16)];
    /// Reads 2 16-bit fractions as floats in [0, 1].
    UnpackUnorm2x16 unpack_unorm_2x16 [] (a: [Uint<32>; 1]) -> [Float<32>; 2]
        = unpack(a[0], 16).map(|x| from_unorm(x, 16));
    /// Joins 4 floats in [0, 1] as 8-bit fractions.
    PackUnorm4x8 pack_unorm_4x8 [] (a: [Float<32>; 4]) -> [Uint<32>; 1]
        = [pack(a.map(|x| to_unorm(x, 8)), 8)];
    /// Reads 4 8-bit fractions as floats in [0, 1].
    UnpackUnorm4x8 unpack_unorm_4x8 [] (a: [Uint<32>; 1]) -> [Float<32>; 4]
        = unpack(a[0], 8).map(|x| from_unorm(x, 8));
    /// Joins 2 floats in [-1, 1] as 16-bit fractions.
    PackSnorm2x16 pack_snorm_2x16 [] (a: [Float<32>; 2]) -> [Uint<32>; 1]
        = [pack(a.map(|x| to_snorm(x, 16)), 16)];
    /// Reads 2 16-bit fractions as floats in [-1, 1].
    UnpackSnorm2x16 unpack_snorm_2x16 [] (a: [Uint<32>; 1]) -> [Float<32>; 2]
        = unpack(a[0], 16).map(|x| from_snorm(x, 16));
    /// Joins 4 floats in [-1, 1] as 8-bit fractions.
    PackSnorm4x8 pack_snorm_4x8 [] (a: [Float<32>; 4]) -> [Uint<32>; 1]
        = [pack(a.map(|x| to_snorm(x, 8)), 8)];
    /// Reads 4 8-bit fractions as floats in [-1, 1].
    UnpackSnorm4x8 unpack_snorm_4x8 [] (a: [Uint<32>; 1]) -> [Float<32>; 4]
        = unpack(a[0], 8).map(|x| from_snorm(x, 8));
}
