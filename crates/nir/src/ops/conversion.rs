//! The meaning of `convert_alu_types`: a conversion that states its rounding, and may saturate.

use std::cmp::Ordering;

use super::{AluType, BaseType, Intrinsic, number};

named_enum! {
    RoundingMode { Undefined "undef", NearestEven "rtne", Up "ru", Down "rd", TowardZero "rtz" }
}

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub from: AluType,
    pub to: AluType,
    pub rounding: RoundingMode,
    /// An integer result is clamped to its range, and NaN gives 0.
    pub saturates: bool,
}

impl Conversion {
    /// What a `convert_alu_types` does between values of these sizes.
    pub fn of(intrinsic: &Intrinsic, from_bits: u8, to_bits: u8) -> Self {
        Self {
            from: AluType::new(intrinsic.src_type().base, from_bits),
            to: AluType::new(intrinsic.dest_type().base, to_bits),
            rounding: intrinsic.rounding_mode(),
            saturates: intrinsic.saturate(),
        }
    }

    pub fn evaluate(self, raw: u64) -> u64 {
        let Self { from, to, .. } = self;
        let float = number::to_float(raw, from.bits);
        let integer: i128 =
            if from.base == BaseType::Int { number::to_int(raw, from.bits).into() } else { raw.into() };
        match (from.base, to.base) {
            (BaseType::Float, BaseType::Float) if from.bits == to.bits => raw,
            (BaseType::Float, BaseType::Float) => {
                self.directed(number::from_float(float, to.bits), |nearest| nearest.partial_cmp(&float))
            }
            (_, BaseType::Float) => {
                let nearest = if to.bits == 64 { integer as f64 } else { f64::from(integer as f32) };
                self.directed(number::from_float(nearest, to.bits), |nearest| {
                    Some((nearest as i128).cmp(&integer))
                })
            }
            (BaseType::Float, _) => self.fitted(match self.rounding {
                RoundingMode::NearestEven => libm::rint(float),
                RoundingMode::Up => libm::ceil(float),
                RoundingMode::Down => libm::floor(float),
                RoundingMode::Undefined | RoundingMode::TowardZero => float,
            } as i128),
            _ => self.fitted(integer),
        }
    }

    fn fitted(self, integer: i128) -> u64 {
        let range = integer_range(self.to);
        let fitted = if self.saturates { integer.clamp(*range.start(), *range.end()) } else { integer };
        fitted as u64 & number::mask(self.to.bits)
    }

    /// Steps from the nearest float to its neighbour if it lies on the wrong side of the exact value.
    fn directed(self, nearest: u64, compare_with_exact: impl Fn(f64) -> Option<Ordering>) -> u64 {
        let value = number::to_float(nearest, self.to.bits);
        let Some(side) = compare_with_exact(value).filter(|side| side.is_ne()) else { return nearest };
        let is_too_large = side.is_gt() != value.is_sign_negative();
        let is_wrong_side = match self.rounding {
            RoundingMode::Up => side.is_lt(),
            RoundingMode::Down => side.is_gt(),
            RoundingMode::TowardZero => is_too_large,
            RoundingMode::Undefined | RoundingMode::NearestEven => false,
        };
        match (is_wrong_side, is_too_large) {
            (false, _) => nearest,
            (true, true) => nearest - 1,
            (true, false) => nearest + 1,
        }
    }
}

pub(crate) fn integer_range(ty: AluType) -> std::ops::RangeInclusive<i128> {
    let most = i128::from(number::mask(ty.bits));
    if ty.base == BaseType::Int { -(most / 2) - 1..=most / 2 } else { 0..=most }
}
