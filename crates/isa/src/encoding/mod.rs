//! Words and assembly text, in both directions, from one description.
//!
//! [`forms`] describes each instruction once, as a tree of [`grammar`] items that tie the parts of an
//! [`Instr`] to bits and to text. Three small interpreters walk that tree: [`emit`] makes the word, the
//! text and the bit-field view; [`decode`] reads a word; [`parse`] reads a line.

mod bits;
mod decode;
mod emit;
mod forms;
mod grammar;
mod operand_field;
mod operand_text;
pub(crate) mod parse;
mod slot;

pub use decode::{DecodeError, decode, decode_word};
pub use emit::{BitField, EncodeError, bit_fields, encode};

use crate::{Category, Instr, Mods, Opcode};

/// Whose spelling a text has. Both are read; Mesa's assembler reads only its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MesaVersion {
    #[default]
    V25_0,
    V26_1,
}

/// The two operand bits that mean `(nopN)` in cat2 and cat3, unless the instruction repeats.
const NOP_BITS: [u8; 2] = [1, 2];

impl MesaVersion {
    /// The word that this version makes of an instruction, given the one that Mesa 25.0 makes.
    pub fn word(self, word: u64, instr: &Instr) -> u64 {
        let is_alias = matches!(instr.opcode, Opcode::AliasTex | Opcode::AliasRt | Opcode::AliasMem);
        word & !(u64::from(is_alias && self == MesaVersion::V26_1) << forms::ALIAS_SPARE_BIT)
    }
}

/// Turns `(r)` on an instruction that does not repeat into the `(nopN)` that the hardware takes it for.
fn read_repeat_marks_as_nops(instr: &mut Instr) {
    if instr.repeat == 0 && matches!(instr.opcode.category(), Category::Alu2 | Category::Alu3) {
        for (src, bit) in instr.srcs.iter_mut().zip(NOP_BITS).filter(|(src, _)| src.has(Mods::REPEAT)) {
            src.mods.remove(Mods::REPEAT);
            instr.nop |= bit;
        }
    }
}
