//! 32-bit words as people read and type them.

use yew::prelude::*;

use crate::page::store::{Action, Store, act};
use crate::page::widgets::select;

const KEY: &str = "numbers";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// Whichever of the others the bits most likely mean.
    Auto,
    Float,
    Int,
    Hex,
}

const NAMES: [(Format, &str); 4] =
    [(Format::Auto, "auto"), (Format::Float, "float"), (Format::Int, "int"), (Format::Hex, "hex")];

impl Format {
    /// The page has one format for all its tables.
    pub fn of(store: &Store) -> Format {
        let chosen = store.view::<String>(KEY);
        NAMES
            .into_iter()
            .find(|(_, name)| Some(*name) == chosen.as_deref())
            .map_or(Format::Auto, |(format, _)| format)
    }

    pub fn chooser(store: &Store) -> Html {
        let chosen = NAMES[Format::of(store) as usize].1;
        select(
            "Numbers",
            chosen,
            NAMES.map(|(_, name)| (name, name)),
            act(store, |name| Action::View(KEY, name)),
        )
    }

    pub fn show(self, word: u32) -> String {
        match self {
            Format::Auto => lab::word_text(word),
            Format::Float => format!("{:?}", f32::from_bits(word)),
            Format::Int => word.cast_signed().to_string(),
            Format::Hex => format!("{word:#010x}"),
        }
    }

    pub fn show_half(self, word: u32) -> String {
        match self {
            Format::Int => (word as i16).to_string(),
            Format::Hex => format!("{word:#06x}"),
            // The small numbers that are denormal as halves are booleans and counters.
            Format::Auto if word < 0x400 => word.to_string(),
            Format::Auto | Format::Float => format!("{:?}", half::f16::from_bits(word as u16).to_f32()),
        }
    }

    /// A whole number is a float where it replaces one.
    pub fn read(self, text: &str, replaced: u32) -> Option<u32> {
        let text = text.trim();
        if let Some(digits) = text.strip_prefix("0x") {
            return u32::from_str_radix(digits, 16).ok();
        }
        let wants_float = self.show(replaced).contains(['.', 'N', 'i']) || self == Format::Float;
        match text.parse::<i64>() {
            Ok(whole) if !wants_float => {
                u32::try_from(whole).or(i32::try_from(whole).map(i32::cast_unsigned)).ok()
            }
            _ => text.parse().ok().map(f32::to_bits),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_number_takes_the_type_of_the_one_that_it_replaces() {
        assert_eq!(Format::Auto.read("2", 0.5f32.to_bits()), Some(2f32.to_bits()));
        assert_eq!(Format::Auto.read("-2", 7), Some(0xffff_fffe));
        assert_eq!(Format::Auto.read("2.0", 7), Some(2f32.to_bits()));
        assert_eq!(Format::Float.read("0x10", 0), Some(16));
        assert_eq!(Format::Int.read("4294967296", 0), None);
        assert_eq!(Format::Auto.read("two", 0), None);
    }
}
