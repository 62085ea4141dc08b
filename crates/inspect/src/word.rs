//! 32-bit words as people read and type them.

use half::f16;
use serde::{Deserialize, Serialize};

/// What the bits of a word mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum WordType {
    /// The shader does not say, or says several things.
    #[default]
    Unknown,
    Float,
    /// Two 16-bit floats, the low one first.
    Halves,
    Int,
    Uint,
    /// An integer that is never used in a way which tells whether it has a sign.
    Integer,
    Bool,
}

impl WordType {
    pub fn name(self) -> &'static str {
        match self {
            WordType::Unknown => "bits",
            WordType::Float => "float",
            WordType::Halves => "half2",
            WordType::Int => "int",
            WordType::Uint => "uint",
            WordType::Integer => "(u)int",
            WordType::Bool => "bool",
        }
    }

    /// What the type does not settle is shown in hex.
    pub fn show(self, word: u32) -> String {
        match (self, word) {
            (WordType::Float, _) => format!("{:?}", f32::from_bits(word)),
            (WordType::Halves, _) => [word, word >> 16].map(|bits| show_half(bits as u16)).join(", "),
            (WordType::Int, _) => word.cast_signed().to_string(),
            (WordType::Uint, _) | (WordType::Integer, ..0x8000_0000) => word.to_string(),
            (WordType::Bool, 0 | 1 | u32::MAX) => (word != 0).to_string(),
            _ => format!("{word:#010x}"),
        }
    }

    /// The word that a text stands for, or else what should have been typed. `0x` gives the bits of any type.
    pub fn read(self, text: &str) -> Result<u32, &'static str> {
        let text = text.trim().to_ascii_lowercase();
        let bits = text.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let signed =
            || whole_number(&text).and_then(|whole| i32::try_from(whole).ok()).map(i32::cast_unsigned);
        let unsigned = || whole_number(&text).and_then(|whole| u32::try_from(whole).ok());
        let (word, advice) = match self {
            WordType::Float => {
                (float(&text).map(f32::to_bits), "A float is a number within ±3.4e38, inf or NaN")
            }
            WordType::Halves => (halves(&text), "Type two numbers within ±65504, with a comma"),
            WordType::Int => (signed(), "An int is a whole number within ±2147483647"),
            WordType::Uint => (unsigned(), "A uint is a whole number from 0 to 4294967295"),
            WordType::Integer => (signed().or_else(unsigned), "Type a whole number that fits 32 bits"),
            WordType::Bool => {
                let truth = ["false", "true", "0", "1"].iter().position(|&known| known == text);
                (truth.map(|at| self.of_count(at as u32 % 2)), "A bool is true or false")
            }
            WordType::Unknown => {
                let is_whole = text.parse::<i128>().is_ok();
                let word = if is_whole { signed().or_else(unsigned) } else { float(&text).map(f32::to_bits) };
                (word, "Type an integer, a float, or 0x and 8 digits at most")
            }
        };
        bits.or(word).ok_or(advice)
    }

    /// A small whole number in this type.
    pub(crate) fn of_count(self, count: u32) -> u32 {
        match self {
            WordType::Float => (count as f32).to_bits(),
            WordType::Halves => u32::from(f16::from_f32(count as f32).to_bits()) * 0x1_0001,
            WordType::Bool => u32::from(count != 0).wrapping_neg(),
            WordType::Int | WordType::Uint | WordType::Integer | WordType::Unknown => count,
        }
    }
}

/// A whole number in any usual spelling: `16`, `0x10`, `1.6e1` or `1 024`.
pub fn whole_number(text: &str) -> Option<i64> {
    let text = text.replace(|c: char| c.is_whitespace() || c == '_', "").to_ascii_lowercase();
    match text.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i64),
    }
}

/// A number that is too large is not taken for infinity.
fn float(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|float: &f32| !float.is_infinite() || text.contains("inf"))
}

/// One number stands for both.
fn halves(text: &str) -> Option<u32> {
    let half = |text| {
        let (float, half) = float(text).map(|float| (float, f16::from_f32(float)))?;
        (half.is_infinite() == float.is_infinite()).then_some(u32::from(half.to_bits()))
    };
    let (low, high) = text.split_once(',').unwrap_or((text, text));
    Some(half(low)? | half(high)? << 16)
}

/// With the fewest digits that read back as the same half.
fn show_half(bits: u16) -> String {
    let exact = f16::from_bits(bits).to_f32();
    let mut rounded = (0..5).filter_map(|decimals| format!("{exact:.decimals$e}").parse::<f32>().ok());
    let shortest = rounded.find(|&short| f16::from_f32(short).to_bits() == bits);
    format!("{:?}", shortest.filter(|_| exact.fract() != 0.0).unwrap_or(exact))
}

#[cfg(test)]
mod tests {
    use super::WordType::*;

    #[test]
    fn a_typed_number_takes_the_word_s_type_and_reads_back() {
        let typed = [
            (Float, "2", "2.0"),
            (Float, "-Inf", "-inf"),
            (Float, "nan", "NaN"),
            (Float, "0x3f800000", "1.0"),
            (Halves, "0.1,65504", "0.1, 65504.0"),
            (Int, "-2", "-2"),
            (Uint, "6.0", "6"),
            (Uint, "0x10", "16"),
            (Uint, "4e9", "4000000000"),
            (Integer, "-1", "0xffffffff"),
            (Bool, "1", "true"),
            (Unknown, "1", "0x00000001"),
            (Unknown, "1.0", "0x3f800000"),
        ];
        for (ty, text, shown) in typed {
            let word = ty.read(text).unwrap();
            assert_eq!((ty.show(word).as_str(), ty.read(shown)), (shown, Ok(word)), "{ty:?} {text}");
        }
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        let typed = [
            (Float, "1e39"),
            (Float, ""),
            (Halves, "1e5"),
            (Int, "2147483648"),
            (Int, "2.5"),
            (Uint, "-1"),
            (Uint, "inf"),
            (Bool, "2"),
            (Unknown, "4294967296"),
            (Unknown, "0x100000000"),
        ];
        for (ty, text) in typed {
            assert!(ty.read(text).is_err(), "{ty:?} {text}");
        }
    }
}
