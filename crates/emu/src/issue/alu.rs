//! cat1 to cat4.

use std::ops::Range;

use isa::{Flags, Mods, Opcode, Reg, Round, Value};

use super::{Done, Issue};
use crate::alu::{Meaning, f32_to_f16};
use crate::decode::Fetch;
use crate::wave::{GARBAGE, Row, Wave};

impl Issue<'_, '_> {
    pub(super) fn alu(&mut self) -> Done {
        match (self.instr.opcode, &self.op.meaning) {
            (Opcode::BaryF | Opcode::FlatB, _) => {
                self.check_release();
                self.repeat(Self::varying);
            }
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
            (_, Some(meaning)) => {
                // With no fiber enabled, a shared register still takes the value of fiber 0.
                let span = self.wave.registers.span(self.lanes.max(1));
                self.repeat(|issue| issue.compute(meaning, &span));
            }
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

    /// This is where the time goes, so it covers only the span of the enabled lanes, and copies no register that it need not.
    #[inline(always)]
    pub(super) fn compute(&mut self, meaning: &Meaning, span: &Range<usize>) -> Row {
        let a = self.fetch_source(0, meaning, span);
        let b = self.fetch_source(1, meaning, span);
        let c = self.fetch_source(2, meaning, span);
        let mut results = self.wave.registers.scratch();
        let Wave { registers, staging, .. } = &*self.wave;
        let slice = |number: usize, row: Option<u16>| {
            &row.map_or(&*staging[number], |row| registers.row(row))[span.clone()]
        };
        meaning.compute(&mut results[span.clone()], [slice(0, a), slice(1, b), slice(2, c)]);
        results
    }

    /// Returns the row of the register file that holds a source, or else puts it in its staging row.
    #[inline(always)]
    fn fetch_source(&mut self, number: usize, meaning: &Meaning, span: &Range<usize>) -> Option<u16> {
        let (fetch, advances) = self.op.fetches[number];
        let component = if advances { self.repetition } else { 0 };
        match fetch {
            Fetch::Nothing => {}
            Fetch::Register { row, delays }
                if !self.wave.is_traced
                    && self.op.timing.released_by.is_empty()
                    && self.wave.scoreboard.is_settled(row + component, self.slot(), delays) =>
            {
                if !meaning.prepares(number) {
                    return Some(row + component);
                }
                let staged = &mut self.wave.staging[number][span.clone()];
                staged.copy_from_slice(&self.wave.registers.row(row + component)[span.clone()]);
                meaning.prepare(number, staged);
            }
            Fetch::Immediate(word) => self.wave.staging[number][span.clone()].fill(word),
            Fetch::Const { word, half } => {
                let mut value = [self.read_const(i32::from(word + component), half, false)];
                meaning.prepare(number, &mut value);
                self.wave.staging[number][span.clone()].fill(value[0]);
            }
            Fetch::Register { .. } | Fetch::Other => {
                self.stage_source(number, component, meaning, span.clone())
            }
        }
        None
    }

    pub(super) fn stage_source(
        &mut self,
        number: usize,
        component: u16,
        meaning: &Meaning,
        span: Range<usize>,
    ) {
        let mut row = self.source(number, component);
        meaning.prepare(number, &mut row[span]);
        self.wave.registers.recycle(std::mem::replace(&mut self.wave.staging[number], row));
    }

    /// `swz`, `gat` and `sct`: one move a slot, but all sources are read before any is overwritten.
    fn move_at_once(&mut self, meaning: &Meaning) {
        let opcode = self.instr.opcode;
        let mut values = Vec::new();
        for i in 0..self.op.repetitions as u16 {
            self.repetition = i;
            let row = if opcode == Opcode::Sct { self.source(0, i) } else { self.source(i.into(), 0) };
            let mut converted = self.wave.registers.scratch();
            meaning.compute(&mut converted, [&row, &[], &[]]);
            values.push(converted);
        }
        for (i, row) in (0..).zip(values) {
            self.repetition = i;
            if opcode == Opcode::Gat { self.write(0, i, row) } else { self.write(i.into(), 0, row) }
        }
    }

    /// `(ei)` frees the varyings, so no `ldlv` may still be under way.
    fn check_release(&mut self) {
        if !self.instr.has(Flags::EI) {
            return;
        }
        let located = self.machine.emulator.located();
        let is_ldlv = |&index: &usize| located.code[index].opcode == Opcode::Ldlv;
        let unfinished = self.wave.scoreboard.queued_producers().find(is_ldlv);
        if let Some(read) = unfinished.map(|index| located.mention(Some(index))) {
            let message =
                format_args!("(ei) releases the varyings while {read} may still have to read them; add (ss)");
            self.hazard("varyings", message);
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
        if self.instr.dsts.first().and_then(|dst| dst.reg()) == Some(Reg::NONE) {
            return row;
        }
        let (repetition, i) = (self.repetition, self.repeated_source(1, 0));
        // Mesa's code has a repeated `bary.f` first read `j` in its second slot.
        let is_late = repetition == 0 && self.instr.repeat > 0;
        self.repetition += u16::from(is_late);
        let j = if is_late { self.source(1, 1) } else { self.repeated_source(1, 1) };
        self.repetition = repetition;
        let narrows = self.instr.dsts.first().is_some_and(|dst| dst.half);
        let is_fixed = self.instr.srcs.first().is_some_and(|src| matches!(src.value, Value::Imm(_)));
        let fixed =
            row.first().filter(|_| is_fixed).and_then(|at| self.machine.varying_at(at.wrapping_add(step)));
        let lanes = row.iter_mut().zip(i.iter().zip(&j).map(|(&i, &j)| [i, j].map(f32::from_bits)));
        match fixed {
            Some((varying, component)) => {
                lanes.for_each(|(word, offset)| *word = varying.at(component, offset))
            }
            None => lanes.for_each(|(word, offset)| {
                *word = self.machine.varying(word.wrapping_add(step), Some(offset))
            }),
        }
        row.iter_mut().filter(|_| narrows).for_each(|word| *word = f32_to_f16(*word, Round::Zero));
        [i, j].into_iter().for_each(|spent| self.wave.registers.recycle(spent));
        row
    }
}
