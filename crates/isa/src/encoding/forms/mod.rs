//! The description of every instruction's bits and text, one file for each family.

mod alu;
mod flow;
mod memory;
mod moves;
mod sync;
mod texture;

use std::sync::{LazyLock, OnceLock};

pub use sync::ALIAS_SPARE_BIT;

use super::bits::Bits;
use super::grammar::{Form, Item, all, flag};
use crate::{Flags, Generation, Opcode};

/// What the files of this folder describe forms with.
mod vocabulary {
    pub(super) use super::super::MesaVersion::{V25_0, V26_1};
    pub(super) use super::super::bits::{Bits, Pattern, bit, bits, pattern};
    pub(super) use super::super::grammar::Item::{Implied, Is, Name, On, OnlyRead, SpeltBy, When};
    pub(super) use super::super::grammar::*;
    pub(super) use super::super::operand_field::Place::{Dst, NextSrc, Src};
    pub(super) use super::super::operand_field::{
        Names, OperandField, Place, Syntax, Width, operand, register,
    };
    pub(super) use super::super::slot::Slot;
    pub(super) use super::{before_a6xx, from_a6xx, from_a7xx, from_a8xx, sy_jp, sy_ss_jp};
    pub(super) use crate::Opcode::*;
    pub(super) use crate::fields::Coded;
    pub(super) use crate::{Flags, Instr, Mods, Operand, Options, Reg, Type};
}

pub const CATEGORY: Bits = super::bits::bits(61..=63);

/// In each category, the first form that matches a word decodes it. Each is built when it is first needed, since a
/// short compile would otherwise take less time than this table.
static BY_CATEGORY: [LazyLock<Vec<Form>>; 8] = [
    LazyLock::new(flow::forms),
    LazyLock::new(moves::forms),
    LazyLock::new(alu::cat2),
    LazyLock::new(alu::cat3),
    LazyLock::new(alu::cat4),
    LazyLock::new(texture::forms),
    LazyLock::new(memory::forms),
    LazyLock::new(sync::forms),
];

static BY_OPCODE: [OnceLock<Vec<(&Form, i64)>>; Opcode::ALL.len()] =
    [const { OnceLock::new() }; Opcode::ALL.len()];

pub fn of_category(category: usize) -> &'static [Form] {
    &BY_CATEGORY[category]
}

/// The forms of an opcode, each with the opcode's number in it.
pub fn of_opcode(opcode: Opcode) -> &'static [(&'static Form, i64)] {
    BY_OPCODE[opcode as usize].get_or_init(|| {
        let codes =
            |form: &'static Form| form.opcodes.iter().filter(|it| it.0 == opcode).map(move |it| (form, it.1));
        of_category(opcode.category() as usize).iter().flat_map(codes).collect()
    })
}

fn sy_jp() -> Item {
    all![flag(Flags::SY, 60), flag(Flags::JP, 59)]
}

fn sy_ss_jp() -> Item {
    all![sy_jp(), flag(Flags::SS, 44)]
}

fn before_a6xx() -> Item {
    Item::On(|gpu| gpu.generation < Generation::A6xx)
}

fn from_a6xx() -> Item {
    Item::On(|gpu| gpu.generation >= Generation::A6xx)
}

fn from_a7xx() -> Item {
    Item::On(|gpu| gpu.generation >= Generation::A7xx)
}

fn from_a8xx() -> Item {
    Item::On(|gpu| gpu.generation >= Generation::A8xx)
}
