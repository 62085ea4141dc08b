//! Reads the text of one scalar.

use cranelift_entity::EntityRef;
use isa::{Mods, Reg};

use crate::ir::{Class, Place, Src, Value, Values, new_value};

const MODIFIERS: [(&str, Mods); 5] = [
    ("!", Mods::NEG),
    ("(neg)", Mods::NEG),
    ("(abs)", Mods::ABS),
    ("(absneg)", Mods::ABS.union(Mods::NEG)),
    ("(r)", Mods::REPEAT),
];

/// Each value that is named is entered in `values`, under its own number.
pub fn source(values: &mut Values, text: &str) -> Option<Src> {
    if let Some((rest, mods)) =
        MODIFIERS.iter().find_map(|(mark, mods)| Some((text.strip_prefix(mark)?, *mods)))
    {
        return Some(source(values, rest)?.with(mods));
    }
    if text.starts_with('%') {
        let place = register_place(values, text)?;
        return Some(Src::new(place, values[place.value()?].class.half));
    }
    let half = text.starts_with('h');
    let text = &text[usize::from(half)..];
    let place = if text == "_" {
        Place::Nowhere
    } else if let Some(offset) = text.strip_prefix("c<a0.x + ") {
        Place::RelativeConst(offset.strip_suffix('>')?.parse().ok()?)
    } else if let Some(word) = text.strip_prefix('c') {
        Place::Const(component_number(word)?)
    } else {
        return Some(Src::imm(immediate(text.trim_matches(['(', ')']), half)?, half));
    };
    Some(Src::new(place, half))
}

fn immediate(text: &str, half: bool) -> Option<u32> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u32::from_str_radix(digits, 16).ok();
    }
    text.parse().map(i32::cast_unsigned).ok().or_else(|| {
        let float: f32 = text.parse().ok()?;
        Some(if half { half::f16::from_f32(float).to_bits().into() } else { float.to_bits() })
    })
}

/// `5.y` is 21.
fn component_number(text: &str) -> Option<u16> {
    let (vec4, letter) = text.split_once('.')?;
    let component = ["x", "y", "z", "w"].iter().position(|known| *known == letter)?;
    vec4.parse::<u16>().ok()?.checked_mul(4).map(|first| first + component as u16)
}

fn register_place(values: &mut Values, text: &str) -> Option<Place> {
    let Some((array, index)) = text.split_once('[') else { return value(values, text).map(Place::Value) };
    let index = index.strip_suffix(']')?;
    let offset = index.trim_start_matches("a0.x + ");
    Some(Place::Element {
        array: value(values, array)?,
        offset: offset.parse().ok()?,
        relative: offset != index,
    })
}

/// `%h7`, or with its register, `%h7:hr1.x`.
pub fn value(values: &mut Values, text: &str) -> Option<Value> {
    let (name, reg) = match text.split_once(':') {
        Some((name, reg)) => (name, Some(register(reg)?)),
        None => (text, None),
    };
    let (prefix, number) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let value = Value::new(number.parse::<u16>().ok()?.into());
    while !values.is_valid(value) {
        new_value(values, Class::FULL);
    }
    let info = &mut values[value];
    info.class = match prefix {
        "%" | "%h" => Class::fiber(prefix == "%h"),
        "%s" | "%hs" => Class::shared(prefix == "%hs"),
        "%p" => Class::PREDICATE,
        "%a" if info.class == Class::A1 || reg == Some(Reg::A1) => Class::A1,
        "%a" => Class::A0,
        _ => return None,
    };
    info.reg = reg.or(info.reg);
    Some(value)
}

fn register(text: &str) -> Option<Reg> {
    match text {
        "a0.x" => Some(Reg::A0),
        "a1.x" => Some(Reg::A1),
        _ if text.starts_with('p') => Some(Reg::P0.offset(component_number(&text[1..])?)),
        _ => component_number(text.trim_start_matches('h').strip_prefix('r')?).map(Reg),
    }
}
