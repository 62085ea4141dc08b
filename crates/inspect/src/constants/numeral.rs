//! The ways in which one number is written, and the bits that each stands for.

use nir::number::{from_float, mask, to_float, to_int};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Hex,
    Integer,
    Float,
}

/// How `text` shows `raw`. `None` if it is no number, or a zero that could be either an integer or a float.
pub fn notation(text: &str, raw: u64, bits: u8) -> Option<Notation> {
    if text.starts_with("0x") {
        return Some(Notation::Hex);
    }
    let is_whole = text.parse::<i128>().is_ok();
    match text.parse::<f64>().ok()? {
        _ if !is_whole => Some(Notation::Float),
        _ if raw == 0 => None,
        number if bits >= 16 && from_float(number, bits) == raw => Some(Notation::Float),
        _ => Some(Notation::Integer),
    }
}

/// The bits that `text` stands for, if it is a number of this size. `is_float` decides what a whole number is.
pub fn read(text: &str, bits: u8, is_float: bool) -> Option<u64> {
    let fitting = |whole: i128| {
        let range = -(1 << (bits - 1))..=i128::from(mask(bits));
        range.contains(&whole).then_some(whole as u64 & mask(bits))
    };
    if let Some(digits) = text.strip_prefix("0x") {
        return fitting(u64::from_str_radix(digits.trim_start(), 16).ok()?.into());
    }
    match (text.parse::<bool>(), text.parse()) {
        (Ok(truth), _) => Some(if truth { mask(bits) } else { 0 }),
        (_, Ok(whole)) if !is_float => fitting(whole),
        _ => text.parse().ok().filter(|_| bits >= 16).map(|number| from_float(number, bits)),
    }
}

/// All the digits, as a definition starts with.
pub fn exact(raw: u64, bits: u8) -> String {
    if bits == 1 { (raw != 0).to_string() } else { format!("0x{raw:00$x}", usize::from(bits / 4)) }
}

/// A float has Mesa's six decimals, unless they would stand for other bits.
pub fn write(raw: u64, bits: u8, notation: Notation, is_unsigned: bool) -> String {
    match notation {
        _ if bits == 1 => exact(raw, bits),
        Notation::Hex => format!("{raw:#x}"),
        Notation::Float if bits >= 16 => {
            let number = to_float(raw, bits);
            let rounded = format!("{number:.6}").to_lowercase();
            match bits {
                _ if number.is_nan() || (number.abs() < 1e9 && read(&rounded, bits, true) == Some(raw)) => {
                    rounded
                }
                64 => format!("{number:?}"),
                _ => format!("{:?}", number as f32),
            }
        }
        _ if is_unsigned => raw.to_string(),
        _ => to_int(raw, bits).to_string(),
    }
}

/// Whether these bits are a denormal or a NaN, as those of small integers are.
pub fn is_odd_as_float(raw: u64, bits: u8) -> bool {
    bits < 16
        || to_float(raw, bits).is_nan()
        || (to_float(raw, bits) != 0.0 && raw & from_float(f64::INFINITY, bits) == 0)
}

/// Whether these bits are a float of an everyday size.
pub fn looks_like_float(raw: u64, bits: u8) -> bool {
    bits >= 16 && (1e-4..1e6).contains(&to_float(raw, bits).abs())
}
