//! From words to instructions.

use super::MesaVersion;
use super::forms::{self, CATEGORY};
use super::grammar::{Field, Item, Style};
use crate::{Gpu, Instr};

/// A word that is no instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{:08x}_{:08x} is not an instruction of {gpu}", word >> 32, *word as u32)]
pub struct DecodeError {
    pub index: usize,
    pub word: u64,
    gpu: &'static str,
}

pub fn decode(words: &[u64], gpu: &Gpu) -> Result<Vec<Instr>, DecodeError> {
    let one = |(index, &word)| decode_word(word, gpu).ok_or(DecodeError { index, word, gpu: gpu.name });
    words.iter().enumerate().map(one).collect()
}

/// Bits that have no known meaning are ignored.
pub fn decode_word(word: u64, gpu: &Gpu) -> Option<Instr> {
    let decoder = Decoder { word, gpu };
    forms::of_category(CATEGORY.read(word) as usize).iter().find_map(|form| {
        let code = form.opcode_bits.read(word);
        let &(opcode, _) = form.opcodes.iter().find(|(_, known)| *known == code)?;
        let mut instr = Instr::bare(opcode);
        decoder.read(&form.body, &mut instr)?;
        super::read_repeat_marks_as_nops(&mut instr);
        Some(instr)
    })
}

struct Decoder<'a> {
    word: u64,
    gpu: &'a Gpu,
}

impl Decoder<'_> {
    fn read(&self, item: &Item, instr: &mut Instr) -> Option<()> {
        match item {
            Item::Text(_) | Item::Name | Item::SpeltBy(MesaVersion::V25_0) => {}
            Item::Fixed(pattern) => pattern.matches(self.word).then_some(())?,
            Item::Field(field) => field.slot.set(instr, self.value_of(field)?),
            Item::Operand(field) => field.place.store(instr, field.decode(self.word, instr)?),
            Item::Is(slot, value) => slot.set(instr, *value),
            Item::Implied(place, rule, _) => place.store(instr, rule(instr)),
            Item::When(holds) => holds(instr).then_some(())?,
            Item::On(has) => has(self.gpu).then_some(())?,
            Item::OnlyRead | Item::SpeltBy(MesaVersion::V26_1) => return None,
            Item::All(items) => items.iter().try_for_each(|item| self.read(item, instr))?,
            Item::OneOf(alternatives) => {
                *instr = alternatives.iter().find_map(|alternative| {
                    let mut trial = instr.clone();
                    self.read(alternative, &mut trial).map(|()| trial)
                })?;
            }
        }
        Some(())
    }

    fn value_of(&self, field: &Field) -> Option<i64> {
        let code = field.bits.read(self.word);
        match &field.style {
            Style::Names(spellings) => spellings.iter().find(|row| row.code == code).map(|row| row.value),
            _ => Some(code + field.bias),
        }
    }
}
