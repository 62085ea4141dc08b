//! Numbers of any bit size. Each is held in the low bits of a `u64`, with the rest zero.

use half::f16;

/// All ones in the low `bits` bits.
#[inline]
pub fn mask(bits: u8) -> u64 {
    u64::MAX >> (64 - u32::from(bits.clamp(1, 64)))
}

/// Reads `raw` as a two's complement integer.
#[inline]
pub fn to_int(raw: u64, bits: u8) -> i64 {
    let unused = 64 - u32::from(bits.clamp(1, 64));
    (raw << unused) as i64 >> unused
}

/// Reads `raw` as a float.
#[inline]
pub fn to_float(raw: u64, bits: u8) -> f64 {
    match bits {
        16 => f16::from_bits(raw as u16).to_f64(),
        64 => f64::from_bits(raw),
        _ => f32::from_bits(raw as u32).into(),
    }
}

/// Rounds to the nearest float of `bits` bits. Every NaN becomes the same one, as hosts disagree on them.
#[inline]
pub fn from_float(value: f64, bits: u8) -> u64 {
    match (bits, value.is_nan()) {
        (16, false) => f16::from_f32(rounded_to_odd(value)).to_bits().into(),
        (16, true) => 0x7e00,
        (64, false) => value.to_bits(),
        (64, true) => 0x7ff8 << 48,
        (_, false) => (value as f32).to_bits().into(),
        (_, true) => 0x7fc0_0000,
    }
}

/// Keeps in the last bit that something was lost, so that rounding again does not see a false tie.
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

#[inline]
pub(super) fn round(value: f64, bits: u8) -> f64 {
    to_float(from_float(value, bits), bits)
}

/// The half float nearest to `value` that is no farther from zero.
pub(super) fn half_toward_zero(value: f64) -> f64 {
    let nearest = from_float(value, 16);
    to_float(nearest - u64::from(to_float(nearest, 16).abs() > value.abs()), 16)
}

/// A denormal float becomes the zero of its sign.
pub(crate) fn flushed(raw: u64, bits: u8) -> u64 {
    let exponent = from_float(f64::INFINITY, bits);
    if raw & exponent == 0 { raw & sign_bit(bits) } else { raw }
}

pub(super) fn sign_bit(bits: u8) -> u64 {
    1 << (bits - 1)
}

pub(super) fn clamp_signed(value: i128, bits: u8) -> i64 {
    let max = i128::from(mask(bits) >> 1);
    value.clamp(-max - 1, max) as i64
}

/// Orders -0 below +0, and prefers a number to a NaN.
pub(super) fn min(a: f64, b: f64) -> f64 {
    if b.is_nan() || a < b || (a == b && a.is_sign_negative()) { a } else { b }
}

pub(super) fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

pub(super) fn saturate(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// `a * b + c` with one rounding. For 16 bits, the 64 that this is worked out in are wide enough.
pub(super) fn fused(a: f64, b: f64, c: f64, bits: u8) -> f64 {
    if bits == 32 { libm::fmaf(a as f32, b as f32, c as f32).into() } else { libm::fma(a, b, c) }
}

pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N], bits: u8) -> f64 {
    let products = a.iter().zip(b).map(|(a, b)| round(a * b, bits));
    products.reduce(|sum, product| round(sum + product, bits)).unwrap_or(0.0)
}

pub(super) fn dot_bytes(a: u64, a_signed: bool, b: u64, b_signed: bool) -> i64 {
    let byte = |word: u64, i: u64, signed| to_int((word >> (8 * i)) & 0xff, if signed { 8 } else { 9 });
    (0..4).map(|i| byte(a, i, a_signed) * byte(b, i, b_signed)).sum()
}

pub(super) fn dot_halves(a: u64, b: u64, signed: bool) -> i64 {
    let half = |word: u64, i: u64| to_int((word >> (16 * i)) & 0xffff, if signed { 16 } else { 17 });
    (0..2).map(|i| half(a, i) * half(b, i)).sum()
}

/// The position of the highest set bit, or -1.
pub(super) fn highest_bit(value: u64) -> i64 {
    63 - i64::from(value.leading_zeros())
}

/// `count` bits from `offset` up; a field that runs past the last of `bits` bits is cut short.
pub(super) fn extract_field(value: i64, offset: u64, count: u64, signed: bool, bits: u8) -> i64 {
    let count = count.min(u64::from(bits).saturating_sub(offset)) as u8;
    match count {
        0 => 0,
        _ if signed => to_int((value >> offset) as u64, count),
        _ => (value >> offset) & mask(count) as i64,
    }
}

pub(super) fn insert_field(base: u64, insert: u64, offset: u64, count: u64, bits: u8) -> u64 {
    if count == 0 || offset + count > bits.into() {
        return base;
    }
    let field = mask(count as u8) << offset;
    (base & !field) | ((insert << offset) & field)
}

/// Joins fields of `bits` bits, the first lowest.
pub(super) fn pack<const N: usize>(fields: [u64; N], bits: u8) -> u64 {
    fields.iter().rev().fold(0, |word, field| (word << bits) | (field & mask(bits)))
}

pub(super) fn unpack<const N: usize>(word: u64, bits: u8) -> [u64; N] {
    std::array::from_fn(|i| (word >> (i * usize::from(bits))) & mask(bits))
}

pub(super) fn to_unorm(value: f64, bits: u8) -> u64 {
    libm::rint(round(saturate(value) * mask(bits) as f64, 32)) as u64
}

pub(super) fn to_snorm(value: f64, bits: u8) -> u64 {
    libm::rint(round(min(max(value, -1.0), 1.0) * mask(bits - 1) as f64, 32)) as i64 as u64
}

pub(super) fn from_unorm(raw: u64, bits: u8) -> f64 {
    raw as f64 / mask(bits) as f64
}

pub(super) fn from_snorm(raw: u64, bits: u8) -> f64 {
    (to_int(raw, bits) as f64 / mask(bits - 1) as f64).max(-1.0)
}
