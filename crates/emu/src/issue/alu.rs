//! cat1 to cat4.

use isa::alu::{Meaning, f32_to_f16};
use isa::{Mods, Opcode, Round, Value};

use super::{Done, Issue};
use crate::wave::{GARBAGE, Row};

impl Issue<'_, '_> {
    pub(super) fn alu(&mut self) -> Done {
        match (self.instr.opcode, &self.op.meaning) {
            (Opcode::BaryF | Opcode::FlatB, _) => self.repeat(Self::varying),
            (Opcode::MovMsk, _) => self.repeat(|issue| {
                let bits = issue.lanes.checked_shr(32 * u32::from(issue.repetition)).unwrap_or(0);
                issue.wave.registers.splat(bits as u32)
            }),
            (Opcode::MovS, Some(meaning)) => {
                let (values, fiber) = (self.source(0, 0), self.uniform_source(1));
                let value = meaning.eval([values.get(fiber as usize).copied().unwrap_or(GARBAGE), 0, 0]);
                self.repeat(|issue| issue.wave.registers.splat(value));
            }
            (Opcode::Swz | Opcode::Gat | Opcode::Sct, Some(meaning)) => self.move_at_once(meaning),
            (_, Some(meaning)) => self.repeat(|issue| issue.compute(meaning)),
            (_, None) => return Err(self.undefined()),
        }
        Ok(())
    }

    fn repeat(&mut self, result: impl Fn(&mut Self) -> Row) {
        for repetition in 0..self.op.repetitions as u16 {
            self.repetition = repetition;
            let values = result(self);
            self.write(0, repetition, values);
        }
    }

    fn compute(&mut self, meaning: &Meaning) -> Row {
        let count = self.instr.srcs.len();
        let mut a = self.repeated_source(0, 0);
        let [mut b, mut c] = [1, 2].map(|i| if i < count { self.repeated_source(i, 0) } else { Row::new() });
        meaning.apply([&mut a, &mut b, &mut c]);
        self.wave.registers.recycle(b);
        self.wave.registers.recycle(c);
        a
    }

    /// `swz`, `gat` and `sct`: one move a slot, but all sources are read before any is overwritten.
    fn move_at_once(&mut self, meaning: &Meaning) {
        let opcode = self.instr.opcode;
        let mut values = Vec::new();
        for i in 0..self.op.repetitions as u16 {
            self.repetition = i;
            let mut row = if opcode == Opcode::Sct { self.source(0, i) } else { self.source(i.into(), 0) };
            meaning.apply([&mut row, &mut [], &mut []]);
            values.push(row);
        }
        for (i, row) in (0..).zip(values) {
            self.repetition = i;
            if opcode == Opcode::Gat { self.write(0, i, row) } else { self.write(i.into(), 0, row) }
        }
    }

    fn varying(&mut self) -> Row {
        // Unlike other immediates, the location advances under `(r)`.
        let advances = self
            .instr
            .srcs
            .first()
            .is_some_and(|src| src.has(Mods::REPEAT) && matches!(src.value, Value::Imm(_)));
        let step = if advances { self.repetition.into() } else { 0 };
        let mut row = self.repeated_source(0, 0);
        if self.instr.opcode == Opcode::FlatB {
            row.iter_mut().for_each(|word| *word = self.machine.varying(word.wrapping_add(step), None));
            return row;
        }
        // The `bary.f` that only releases the varyings names a pair that it does not need.
        if self.instr.dsts.first().and_then(|dst| dst.reg()) == Some(isa::Reg::NONE) {
            return row;
        }
        let (repetition, i) = (self.repetition, self.repeated_source(1, 0));
        // Mesa's code has a repeated `bary.f` first read `j` in its second slot.
        let is_late = repetition == 0 && self.instr.repeat > 0;
        self.repetition += u16::from(is_late);
        let j = if is_late { self.source(1, 1) } else { self.repeated_source(1, 1) };
        self.repetition = repetition;
        let narrows = self.instr.dsts.first().is_some_and(|dst| dst.half);
        for (word, (i, j)) in row.iter_mut().zip(i.into_iter().zip(j)) {
            let value = self.machine.varying(word.wrapping_add(step), Some([i, j].map(f32::from_bits)));
            *word = if narrows { f32_to_f16(value, Round::Zero) } else { value };
        }
        row
    }
}
