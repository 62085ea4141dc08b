//! 32-bit words in the format that has been chosen for the page.

use inspect::WordType;
use yew::prelude::*;

use crate::page::store::{Action, Store, act};
use crate::page::widgets::select;

const KEY: &str = "numbers";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// The type that the shader gives each word.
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

    /// The type that a word is shown and typed as, if the shader gives it this one.
    pub fn applied_to(self, ty: WordType) -> WordType {
        match self {
            Format::Auto => ty,
            Format::Float => WordType::Float,
            Format::Int => WordType::Int,
            Format::Hex => WordType::Unknown,
        }
    }

    /// For a register, which has no type. Left to itself, it gives the reading that the bits most likely have.
    pub fn show(self, word: u32) -> String {
        let is_special = f32::from_bits(word).is_infinite() || word & !(1 << 31) == f32::NAN.to_bits();
        match self {
            Format::Auto if !is_special => lab::word_text(word),
            _ => self.applied_to(WordType::Float).show(word),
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
}

/// What a word's type is called, and for one of no known type, what it might be.
pub fn about(ty: WordType, word: u32) -> String {
    let [float, int] = [WordType::Float, WordType::Int].map(|ty| ty.show(word));
    match ty {
        WordType::Unknown => {
            format!("The shader does not tell its type: {float} as a float, {int} as an int")
        }
        WordType::Integer => {
            format!("An integer, and the shader does not tell if it has a sign: {int} as an int")
        }
        _ => format!("{}, {word:#010x}", ty.name()),
    }
}
