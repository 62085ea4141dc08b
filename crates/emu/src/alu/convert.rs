//! The conversions of `cov`.

use half::f16;
use isa::{Round, Type};

/// The NaN that every operation gives, so that results do not depend on the host.
pub(super) const F32_NAN: u32 = 0x7fc0_0000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Conversion {
    pub from: Type,
    pub to: Type,
    pub round: Round,
}

impl Conversion {
    pub fn apply(self, bits: u32) -> u32 {
        match self.from {
            Type::F16 => self.of_float(f16_to_f32(bits)),
            Type::F32 => self.of_float(bits),
            Type::U8 | Type::U8In32 => self.of_integer((bits as i8).into()),
            Type::U16 => self.of_integer((bits as u16).into()),
            Type::S16 => self.of_integer((bits as i16).into()),
            Type::U32 | Type::U64 => self.of_integer(bits.into()),
            Type::S32 => self.of_integer(bits.cast_signed().into()),
        }
    }

    fn of_float(self, bits: u32) -> u32 {
        let float = f32::from_bits(bits);
        let whole = || match self.round {
            Round::Zero => float,
            Round::Even => float.round_ties_even(),
            Round::Up => float.ceil(),
            Round::Down => float.floor(),
        };
        match self.to {
            Type::F16 => f32_to_f16(bits, self.round),
            Type::F32 => bits,
            Type::U8 | Type::U8In32 => (whole() as u8).into(),
            Type::U16 => (whole() as u16).into(),
            Type::S16 => (whole() as i16).cast_unsigned().into(),
            Type::U32 | Type::U64 => whole() as u32,
            Type::S32 => (whole() as i32).cast_unsigned(),
        }
    }

    fn of_integer(self, value: i64) -> u32 {
        let nearest = value as f32;
        match self.to {
            Type::F16 => f32_to_f16(nearest.to_bits(), self.round),
            Type::F32 => redirect(nearest.to_bits(), nearest.into(), value as f64, self.round),
            // The byte above an 8-bit value keeps whatever was there, since nothing may rely on it.
            to if to.is_half() => value as u32 & 0xffff,
            _ => value as u32,
        }
    }
}

/// Turns the bits of the float `nearest` to `exact` into those that `round` picks.
fn redirect(bits: u32, nearest: f64, exact: f64, round: Round) -> u32 {
    let away_from_zero = match round {
        Round::Even => return bits,
        Round::Zero => false,
        Round::Up => exact > 0.0,
        Round::Down => exact < 0.0,
    };
    if away_from_zero {
        bits + u32::from(nearest.abs() < exact.abs())
    } else {
        bits - u32::from(nearest.abs() > exact.abs())
    }
}

/// Narrows the bits of an f32 to those of an f16.
pub fn f32_to_f16(bits: u32, round: Round) -> u32 {
    let exact = f32::from_bits(bits);
    let nearest = if exact.is_nan() { f16::NAN } else { f16::from_f32(exact) };
    redirect(nearest.to_bits().into(), nearest.to_f32().into(), exact.into(), round)
}

/// Widens the f16 in the low half of a word.
pub fn f16_to_f32(bits: u32) -> u32 {
    let half = f16::from_bits(bits as u16);
    if half.is_nan() { F32_NAN } else { half.to_f32().to_bits() }
}

/// Turns a denormal into a zero of its sign.
pub(super) fn flush_f16(bits: u32) -> u32 {
    if bits & 0x7c00 == 0 { bits & 0x8000 } else { bits }
}

/// The nearest integer that `to` can hold.
pub(super) fn clamp_to_range(bits: u32, from: Type, to: Type) -> u32 {
    let value = Conversion { from, to: Type::U32, round: Round::Zero }.apply(bits);
    let value = if from.is_signed() { i64::from(value.cast_signed()) } else { value.into() };
    let least = if to.is_signed() { -1 << (to.bits() - 1) } else { 0 };
    value.clamp(least, least + (1 << to.bits()) - 1) as u32
}
