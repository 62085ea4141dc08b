//! One row for each arithmetic opcode. Sources arrive widened to 32 bits, with their modifiers applied.

use isa::{Cond, Flags, Instr, Opcode, Options, Round};
use multiversion::multiversion;

use super::convert::{F32_NAN, f16_to_f32, f32_to_f16, flush_f16};

/// Fills the first slice with the results for the other three.
pub(super) type Kernel = fn(&mut [u32], &[u32], &[u32], &[u32]);

pub(super) const COPY: Kernel = |results, a, _, _| results.copy_from_slice(a);

/// A type that a lane's word can be read as.
trait Lane {
    fn read(word: u32) -> Self;
    fn word(self) -> u32;
}

impl Lane for u32 {
    fn read(word: u32) -> u32 {
        word
    }
    fn word(self) -> u32 {
        self
    }
}

impl Lane for i32 {
    fn read(word: u32) -> i32 {
        word.cast_signed()
    }
    fn word(self) -> u32 {
        self.cast_unsigned()
    }
}

impl Lane for bool {
    fn read(word: u32) -> bool {
        word != 0
    }
    fn word(self) -> u32 {
        self.into()
    }
}

/// Denormals are flushed on the way in and on the way out.
impl Lane for f32 {
    fn read(word: u32) -> f32 {
        // Without a select, which SSE2 lacks.
        let is_denormal = u32::from(word & 0x7f80_0000 == 0).wrapping_neg();
        f32::from_bits(word & !(is_denormal & 0x7fff_ffff))
    }
    fn word(self) -> u32 {
        if self.is_nan() { F32_NAN } else { f32::read(self.to_bits()).to_bits() }
    }
}

/// A float that is known to be no denormal.
#[derive(Clone, Copy)]
struct Flushed(f32);

impl Lane for Flushed {
    fn read(word: u32) -> Flushed {
        Flushed(f32::from_bits(word))
    }
    fn word(self) -> u32 {
        self.0.to_bits()
    }
}

/// Makes a [`Kernel`] from the meaning for one lane.
macro_rules! lanes {
    (|$a:ident: $A:ty| $result:expr) => {
        |results, xs, _, _| each_lane(results, [xs, xs, xs], |$a: $A, _: u32, _: u32| $result)
    };
    (|$a:ident: $A:ty, $b:ident: $B:ty| $result:expr) => {
        |results, xs, ys, _| each_lane(results, [xs, ys, ys], |$a: $A, $b: $B, _: u32| $result)
    };
    (|$a:ident: $A:ty, $b:ident: $B:ty, $c:ident: $C:ty| $result:expr) => {
        |results, xs, ys, zs| each_lane(results, [xs, ys, zs], |$a: $A, $b: $B, $c: $C| $result)
    };
}

#[multiversion(targets("x86_64+avx2"))]
fn each_lane<A: Lane, B: Lane, C: Lane, R: Lane, F: Fn(A, B, C) -> R>(
    results: &mut [u32],
    sources: [&[u32]; 3],
    meaning: F,
) {
    for (((result, x), y), z) in results.iter_mut().zip(sources[0]).zip(sources[1]).zip(sources[2]) {
        *result = meaning(A::read(*x), B::read(*y), C::read(*z)).word();
    }
}

pub(super) fn select(instr: &Instr, half: bool, flushes_halves: bool) -> Option<Kernel> {
    let by_width = if half { integer::<16>(instr) } else { integer::<32>(instr) };
    by_width.or_else(|| float(instr, flushes_halves)).or_else(|| dot_product(instr))
}

/// A quicker form of the commonest kernels, for sources that hold no denormal. Flushing is half of their work.
pub(super) fn for_flushed_sources(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        Opcode::AddF => lanes!(|a: Flushed, b: Flushed| a.0 + b.0),
        Opcode::MulF => lanes!(|a: Flushed, b: Flushed| a.0 * b.0),
        Opcode::MadF32 => lanes!(|a: Flushed, b: Flushed, c: Flushed| f32::read((a.0 * b.0).to_bits()) + c.0),
        // A root is no denormal either.
        Opcode::Sqrt => lanes!(|a: Flushed| if a.0 >= 0.0 { a.0.sqrt().to_bits() } else { F32_NAN }),
        _ => return None,
    })
}

fn float(instr: &Instr, flushes_halves: bool) -> Option<Kernel> {
    use Opcode::*;
    Some(match instr.opcode {
        AddF => lanes!(|a: f32, b: f32| a + b),
        MulF => lanes!(|a: f32, b: f32| a * b),
        MinF => {
            lanes!(|a: f32, b: f32| if a < b || b.is_nan() || a == b && a.is_sign_negative() { a } else { b })
        }
        MaxF => {
            lanes!(|a: f32, b: f32| if a > b || b.is_nan() || a == b && b.is_sign_negative() { a } else { b })
        }
        AbsNegF => lanes!(|a: f32| a),
        SignF => lanes!(|a: f32| f32::from(a > 0.0) - f32::from(a < 0.0)),
        FloorF => lanes!(|a: f32| a.floor()),
        CeilF => lanes!(|a: f32| a.ceil()),
        TruncF => lanes!(|a: f32| a.trunc()),
        RndNeF => lanes!(|a: f32| a.round_ties_even()),
        CmpsF => comparison::<f32>(instr.fields.cond),
        MadF32 => lanes!(|a: f32, b: f32, c: f32| f32::read((a * b).to_bits()) + c),
        MadF16 if flushes_halves => lanes!(|a: f32, b: f32, c: f32| widened(flush_f16(narrowed(a * b))) + c),
        MadF16 => lanes!(|a: f32, b: f32, c: f32| widened(narrowed(a * b)) + c),
        Rcp => lanes!(|a: f32| 1.0 / a),
        Sqrt => lanes!(|a: f32| a.sqrt()),
        Rsq | HRsq => lanes!(|a: f32| (1.0 / f64::from(a).sqrt()) as f32),
        Log2 | HLog2 => lanes!(|a: f32| libm::log2f(a)),
        Exp2 | HExp2 => lanes!(|a: f32| libm::exp2f(a)),
        Sin => lanes!(|a: f32| libm::sinf(a)),
        Cos => lanes!(|a: f32| libm::cosf(a)),
        _ => return None,
    })
}

/// The integer operations on `W` bits.
fn integer<const W: u32>(instr: &Instr) -> Option<Kernel> {
    use Opcode::*;
    let (saturates, halves) = (instr.has(Flags::SAT), instr.has(Flags::EI));
    Some(match instr.opcode {
        AddU if halves => lanes!(|a: u32, b: u32| (a & b) + ((a ^ b) >> 1)),
        AddS if halves => lanes!(|a: i32, b: i32| (a & b) + ((a ^ b) >> 1)),
        AddU if saturates => lanes!(|a: u32, b: u32| a.saturating_add(b).min(u32::MAX >> (32 - W))),
        AddS if saturates => lanes!(|a: i32, b: i32| clamp_signed::<W>(a.saturating_add(b))),
        SubU if saturates => lanes!(|a: u32, b: u32| a.saturating_sub(b)),
        SubS if saturates => lanes!(|a: i32, b: i32| clamp_signed::<W>(a.saturating_sub(b))),
        AddU | AddS => lanes!(|a: u32, b: u32| a.wrapping_add(b)),
        SubU | SubS => lanes!(|a: u32, b: u32| a.wrapping_sub(b)),
        CmpsU => comparison::<u32>(instr.fields.cond),
        CmpsS => comparison::<i32>(instr.fields.cond),
        MinU => lanes!(|a: u32, b: u32| a.min(b)),
        MinS => lanes!(|a: i32, b: i32| a.min(b)),
        MaxU => lanes!(|a: u32, b: u32| a.max(b)),
        MaxS => lanes!(|a: i32, b: i32| a.max(b)),
        AbsNegS => COPY,
        AndB => lanes!(|a: u32, b: u32| a & b),
        OrB => lanes!(|a: u32, b: u32| a | b),
        XorB => lanes!(|a: u32, b: u32| a ^ b),
        NotB => lanes!(|a: u32| !a),
        ShlB => lanes!(|a: u32, b: u32| a << (b % W)),
        ShrB => lanes!(|a: u32, b: u32| a >> (b % W)),
        AshrB => lanes!(|a: i32, b: u32| a << (32 - W) >> (32 - W + b % W)),
        MulU24 => lanes!(|a: u32, b: u32| mul_u24(a, b)),
        MulS24 => lanes!(|a: i32, b: i32| mul_s24(a, b)),
        MullU => lanes!(|a: u32, b: u32| (a & 0xffff) * (b & 0xffff)),
        ClzB => lanes!(|a: u32| leading_zeros::<W>(a)),
        ClzS => lanes!(|a: i32| leading_zeros::<W>((a ^ (a >> 31)).cast_unsigned())),
        BfRevB => lanes!(|a: u32| a.reverse_bits() >> (32 - W)),
        CbitsB => lanes!(|a: u32| a.count_ones()),
        MadU24 => lanes!(|a: u32, b: u32, c: u32| mul_u24(a, b).wrapping_add(c)),
        MadS24 => lanes!(|a: i32, b: i32, c: i32| mul_s24(a, b).wrapping_add(c)),
        MadShM16 => lanes!(|a: u32, b: u32, c: u32| (((a & 0xffff) * (b >> 16)) << 16).wrapping_add(c)),
        SelB16 | SelB32 => lanes!(|a: u32, b: bool, c: u32| if b { a } else { c }),
        SadS16 | SadS32 => lanes!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        Shlg => lanes!(|a: u32, b: u32, c: u32| b << (a % W) | c),
        Shrg => lanes!(|a: u32, b: u32, c: u32| b >> (a % W) | c),
        Shlm => lanes!(|a: u32, b: u32, c: u32| b << (a % W) & c),
        Shrm => lanes!(|a: u32, b: u32, c: u32| b >> (a % W) & c),
        Andg => lanes!(|a: u32, b: u32, c: u32| a & b | c),
        _ => return None,
    })
}

fn comparison<T: Lane + PartialOrd>(cond: Cond) -> Kernel {
    match cond {
        Cond::Lt => lanes!(|a: T, b: T| a < b),
        Cond::Le => lanes!(|a: T, b: T| a <= b),
        Cond::Gt => lanes!(|a: T, b: T| a > b),
        Cond::Ge => lanes!(|a: T, b: T| a >= b),
        Cond::Eq => lanes!(|a: T, b: T| a == b),
        Cond::Ne => lanes!(|a: T, b: T| a != b),
    }
}

fn dot_product(instr: &Instr) -> Option<Kernel> {
    fn accumulated<const BYTES: u8, const B_SIGNED: bool>(instr: &Instr) -> Kernel {
        match (instr.fields.has(Options::MIXED), instr.has(Flags::SAT)) {
            (false, false) => {
                lanes!(|a: u32, b: u32, c: i32| c.wrapping_add(dot(BYTES, (a, false), (b, B_SIGNED))))
            }
            (true, false) => {
                lanes!(|a: u32, b: u32, c: i32| c.wrapping_add(dot(BYTES, (a, true), (b, B_SIGNED))))
            }
            (true, true) => {
                lanes!(|a: u32, b: u32, c: i32| c.saturating_add(dot(BYTES, (a, true), (b, B_SIGNED))))
            }
            (false, true) => {
                lanes!(|a: u32, b: u32, c: u32| c.saturating_add_signed(dot(
                    BYTES,
                    (a, false),
                    (b, B_SIGNED)
                )))
            }
        }
    }
    Some(match (instr.opcode, instr.fields.has(Options::HIGH)) {
        (Opcode::Dp2Acc, false) => accumulated::<0b0011, false>(instr),
        (Opcode::Dp2Acc, true) => accumulated::<0b1100, false>(instr),
        (Opcode::Dp4Acc, false) => accumulated::<0b1111, false>(instr),
        (Opcode::Dp4Acc, true) => accumulated::<0b1111, true>(instr),
        _ => return None,
    })
}

/// Sums the products of the bytes picked by `bytes`; each word says whether its bytes are signed.
fn dot(bytes: u8, a: (u32, bool), b: (u32, bool)) -> i32 {
    let byte = |(word, signed): (u32, bool), i: u32| {
        let byte = (word >> (8 * i)) as u8;
        if signed { i32::from(byte.cast_signed()) } else { i32::from(byte) }
    };
    (0..4).filter(|i| bytes >> i & 1 == 1).map(|i| byte(a, i) * byte(b, i)).sum()
}

fn narrowed(x: f32) -> u32 {
    f32_to_f16(x.to_bits(), Round::Even)
}

fn widened(half: u32) -> f32 {
    f32::from_bits(f16_to_f32(half))
}

fn clamp_signed<const W: u32>(x: i32) -> i32 {
    x.clamp(i32::MIN >> (32 - W), i32::MAX >> (32 - W))
}

fn mul_u24(a: u32, b: u32) -> u32 {
    (a & 0xff_ffff).wrapping_mul(b & 0xff_ffff)
}

fn mul_s24(a: i32, b: i32) -> i32 {
    (a << 8 >> 8).wrapping_mul(b << 8 >> 8)
}

/// All ones for 0.
fn leading_zeros<const W: u32>(x: u32) -> u32 {
    if x == 0 { u32::MAX } else { x.leading_zeros().wrapping_sub(32 - W) }
}
