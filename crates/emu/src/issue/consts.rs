//! Reading the const file, and the instructions that fill it.

use isa::check::{Clash, Name, Place};
use isa::{Opcode, Options};
use launch::ResourceKind;

use super::Issue;
use crate::ConstWord;
use crate::alu::narrow_const;
use crate::wave::{ConstWrite, GARBAGE, first_of};

impl Issue<'_, '_> {
    /// A const word. If the index came from `a0.x`, a miss is the data's fault, not the code's.
    #[inline]
    pub(super) fn read_const(&mut self, word: i32, half: bool, is_relative: bool) -> u32 {
        let place = Place::Const(word as u16);
        let declared = &self.machine.emulator.interface.declared;
        let value = match u32::try_from(word).ok().filter(|&word| declared.has_const(word, self.gpu)) {
            Some(word) => self.landed_const(word as usize).or_else(|| {
                self.warn("unloaded const", format_args!("nothing has been loaded into {place}"));
                self.machine.unloaded_consts.insert(word);
                None
            }),
            None if is_relative => {
                self.warn(
                    "relative const",
                    format_args!("a0.x leads to const number {word}, which the shader lacks"),
                );
                None
            }
            None => {
                self.hazard(
                    "constlen",
                    format_args!("{place} is beyond the constlen that the shader declares"),
                );
                None
            }
        };
        let value = value.unwrap_or(GARBAGE);
        if let Some(recorder) = &mut self.machine.recorder {
            recorder.note_const_read(ConstWord { word: word as u16, value, repetition: self.repetition });
        }
        if half { narrow_const(self.instr, value) } else { value }
    }

    fn landed_const(&mut self, word: usize) -> Option<u32> {
        let mut writes = self.wave.scoreboard.const_writes.iter();
        let Some(write) = writes.find(|write| (write.first..write.first + write.old.len()).contains(&word))
        else {
            return self.machine.consts.get(word).copied().flatten();
        };
        let (old, collision) =
            (write.old[word - write.first], (Some(write.producer), Clash::ReadPending(write.awaited_by)));
        self.report(Place::Const(word as u16), Some(collision));
        old.or(Some(GARBAGE))
    }

    /// `stc`, `stsc`, `ldc.k` and `ldg.k`, which act once for the wave.
    pub(super) fn load_consts(&mut self) {
        if self.lanes == 0 {
            return;
        }
        let (fields, lane) = (&self.instr.fields, first_of(self.lanes));
        let count = usize::from(fields.count);
        let from_a1 =
            if self.instr.opcode == Opcode::LdcK || fields.has(Options::A1) { self.a1() } else { 0 };
        let words = match self.instr.opcode {
            Opcode::Stc => self.vector(0).iter().map(|row| row[lane]).collect(),
            Opcode::Stsc => padded(&self.machine.inputs.push_constants, fields.offset as usize, count),
            Opcode::LdcK => {
                let (name, vec4) = (self.descriptors()[lane], self.uniform_source(1));
                let ubo = self.machine.memory.buffer(ResourceKind::Ubo, name);
                padded(self.machine.memory.words(ubo), (vec4 as usize).saturating_mul(4), 4 * count)
            }
            _ => {
                let address = self.pointers()[lane].wrapping_add_signed(fields.offset.into());
                let (buffer, offset) = self.machine.memory.at_address(address);
                padded(self.machine.memory.words(buffer), offset as usize / 4, 4 * count)
            }
        };
        self.store_consts(usize::from(fields.const_dst) + from_a1 as usize, words);
    }

    fn store_consts(&mut self, first: usize, words: Vec<u32>) {
        if !self.wave.is_preamble {
            return self
                .hazard("read-only", format_args!("the const file can be written only in the preamble"));
        }
        if let Some(recorder) = &mut self.machine.recorder {
            recorder.note_const_writes(first, &words);
        }
        let places = self.machine.consts.iter_mut().skip(first);
        let old = places.zip(words).map(|(place, word)| place.replace(word)).collect();
        let write = ConstWrite { first, old, producer: self.index, awaited_by: self.op.timing.awaited_by };
        let pending = &mut self.wave.scoreboard.const_writes;
        if pending.iter().all(|other| other.producer != write.producer) {
            pending.push(write);
        }
    }

    /// Other waves may start as soon as the preamble ends, so its consts must have landed.
    pub(super) fn check_consts_landed(&mut self) {
        if let Some(write) = self.wave.scoreboard.const_writes.first() {
            let collision = (Some(write.producer), Clash::ReadPending(write.awaited_by));
            self.report(Place::Const(write.first as u16), Some(collision));
        }
    }

    pub(super) fn a1(&mut self) -> u32 {
        self.read(Name::A1, 0, self.lanes)[first_of(self.lanes)] & 0xffff
    }
}

/// Copies are rounded up to whole units, so running past the end of the source deserves no warning.
fn padded(words: &[u32], first: usize, count: usize) -> Vec<u32> {
    words.iter().copied().skip(first).chain(std::iter::repeat(0)).take(count).collect()
}
