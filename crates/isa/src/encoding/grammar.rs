//! The language in which the forms are described.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::MesaVersion;
use super::bits::{Bits, Pattern, bit};
use super::operand_field::{OperandField, Place};
use super::slot::Slot;
use crate::fields::Coded;
use crate::{Flags, Gpu, Instr, Opcode, Operand, Options};

/// One layout and syntax, shared by the opcodes that it lists with their numbers.
pub struct Form {
    pub opcodes: Vec<(Opcode, i64)>,
    pub opcode_bits: Bits,
    pub body: Item,
    digest: OnceLock<Digest>,
}

/// What it takes of a form's body to make a word, which the compiler does for every instruction.
pub struct Digest {
    /// The flags that the form always has room for, and the bit of each.
    pub all_flags: Flags,
    pub flags: Vec<(Flags, u64)>,
    /// The other items, without text.
    pub rest: Vec<Item>,
}

#[derive(Clone)]
pub enum Item {
    /// Literal text. Spaces are printed, but optional when parsing.
    Text(&'static str),
    /// The opcode's name.
    Name,
    /// Bits with no text.
    Fixed(Pattern),
    Field(Field),
    Operand(Box<OperandField>),
    /// A slot has this value, with neither bits nor text.
    Is(Slot, i64),
    /// An operand that follows from the rest, with neither bits nor text; and the rule, in words.
    Implied(Place, fn(&Instr) -> Operand, &'static str),
    /// A condition on what the items before it have read.
    When(fn(&Instr) -> bool),
    /// Only these GPUs have the form.
    On(fn(&Gpu) -> bool),
    /// Only the parser takes this: a spelling that Mesa reads, but does not print.
    OnlyRead,
    /// Only this version prints it so. Words are read and made by the items of 25.0, which lose no bits.
    SpeltBy(MesaVersion),
    All(Vec<Item>),
    /// The first alternative that fits.
    OneOf(Vec<Item>),
}

/// A slot, its bits and its text.
#[derive(Clone)]
pub struct Field {
    pub slot: Slot,
    pub bits: Bits,
    /// What the slot's value exceeds the encoded number by.
    pub bias: i64,
    pub style: Style,
}

#[derive(Clone)]
pub enum Style {
    /// No text of its own. Flags and counts that nothing else shows are printed before the name.
    Silent,
    /// In decimal, with this added.
    Decimal(i64),
    /// `+4` or `-4`, and nothing for 0.
    Offset,
    /// A distance in instructions, or a label.
    Target,
    /// Letters of `xyzw`.
    Mask,
    /// `2.y` for 9.
    Component,
    Names(Vec<Spelling>),
}

#[derive(Clone, Copy)]
pub struct Spelling {
    pub value: i64,
    pub code: i64,
    pub text: &'static str,
}

impl Field {
    /// The values that a numeric field can hold.
    pub fn range(&self) -> RangeInclusive<i64> {
        let codes = self.bits.range();
        codes.start() + self.bias..=codes.end() + self.bias
    }

    pub fn out_of_range(&self, value: i64) -> String {
        let (name, range) = (self.slot.name(), self.range());
        format!("the {name} is {value}, but must be from {} to {}", range.start(), range.end())
    }
}

/// Items in sequence. Text, patterns and operands need no wrapping.
macro_rules! all {
    ($($item:expr),* $(,)?) => { $crate::encoding::grammar::Item::All(vec![$($item.into()),*]) };
}

/// Alternatives, each in brackets.
macro_rules! one_of {
    ($([$($item:expr),* $(,)?]),* $(,)?) => {
        $crate::encoding::grammar::Item::OneOf(vec![$($crate::encoding::grammar::all![$($item),*]),*])
    };
}

pub(super) use {all, one_of};

impl From<&'static str> for Item {
    fn from(text: &'static str) -> Item {
        Item::Text(text)
    }
}

impl From<Pattern> for Item {
    fn from(pattern: Pattern) -> Item {
        Item::Fixed(pattern)
    }
}

impl From<OperandField> for Item {
    fn from(operand: OperandField) -> Item {
        Item::Operand(Box::new(operand))
    }
}

pub fn form(opcode_bits: Bits, opcodes: &[(Opcode, i64)], body: Item) -> Form {
    Form { opcodes: opcodes.to_vec(), opcode_bits, body, digest: OnceLock::new() }
}

impl Form {
    pub fn digest(&self) -> &Digest {
        self.digest.get_or_init(|| digest(&self.body))
    }
}

fn digest(body: &Item) -> Digest {
    let (mut flags, mut rest) = (Vec::new(), Vec::new());
    for item in without_text(body) {
        match item {
            Item::Field(Field { slot: Slot::Flag(flag), bits, style: Style::Silent, .. }) => {
                flags.push((flag, bits.place(1)))
            }
            item => rest.push(item),
        }
    }
    let all_flags = flags.iter().fold(Flags::empty(), |all, &(flag, _)| all | flag);
    Digest { all_flags, flags, rest }
}

fn without_text(item: &Item) -> Vec<Item> {
    match item {
        Item::Text(_) | Item::Name | Item::SpeltBy(MesaVersion::V25_0) => Vec::new(),
        Item::All(items) => items.iter().flat_map(without_text).collect(),
        Item::OneOf(alternatives) => {
            let is_for_text = |item: &Item| matches!(item, Item::OnlyRead | Item::SpeltBy(_));
            let mut left: Vec<_> = alternatives.iter().map(without_text).collect();
            left.retain(|items| !items.iter().any(is_for_text));
            if left.len() == 1 {
                left.concat()
            } else {
                vec![Item::OneOf(left.into_iter().map(Item::All).collect())]
            }
        }
        other => vec![other.clone()],
    }
}

pub fn field(slot: Slot, bits: Bits, style: Style) -> Item {
    Item::Field(Field { slot, bits, bias: 0, style })
}

pub fn number(slot: Slot, bits: Bits) -> Item {
    field(slot, bits, Style::Decimal(0))
}

/// A number that is encoded less one.
pub fn from_one(slot: Slot, bits: Bits, style: Style) -> Item {
    Item::Field(Field { slot, bits, bias: 1, style })
}

pub fn flag(flag: Flags, position: u32) -> Item {
    field(Slot::Flag(flag), bit(position), Style::Silent)
}

/// A slot with one value, and the bits that say so.
pub fn constant(slot: Slot, value: i64, encoding: Pattern) -> Item {
    all![Item::Is(slot, value), encoding]
}

/// Each row is a value, its code and its text.
pub fn names(slot: Slot, bits: Bits, rows: impl IntoIterator<Item = (i64, i64, &'static str)>) -> Item {
    let spellings = rows.into_iter().map(|(value, code, text)| Spelling { value, code, text });
    field(slot, bits, Style::Names(spellings.filter(|row| bits.range().contains(&row.code)).collect()))
}

pub fn named<T: Coded>(slot: Slot, bits: Bits) -> Item {
    names(slot, bits, T::ALL.iter().map(|variant| (variant.code(), variant.code(), variant.spelling())))
}

/// One bit, with a text for each state.
pub fn switch(slot: Slot, position: u32, off: &'static str, on: &'static str) -> Item {
    names(slot, bit(position), [(0, 0, off), (1, 1, on)])
}

pub fn suffix(option: Options, position: u32, text: &'static str) -> Item {
    switch(Slot::Option(option), position, "", text)
}
