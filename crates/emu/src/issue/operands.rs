//! Reading sources and writing destinations, under the timing rules.

use isa::check::{Clash, Conflict, Name, Place};
use isa::{Category, Mods, Operand, Value};

use super::Issue;
use crate::Mask;
use crate::wave::{GARBAGE, InFlight, LateRead, Reader, Row, extract, first_of, lanes_of, mask_where};

impl Issue<'_, '_> {
    /// Word `component` of source number `source`, in every lane. A source that is not there is garbage.
    pub(super) fn source(&mut self, source: usize, component: u16) -> Row {
        match self.instr.srcs.get(source) {
            Some(&operand) => self.operand(operand, source, component),
            None => self.garbage(false),
        }
    }

    /// All the words of a vector source.
    pub(super) fn vector(&mut self, source: usize) -> Vec<Row> {
        (0..self.instr.src_len(source, self.gpu)).map(|component| self.source(source, component)).collect()
    }

    /// A source as this repetition sees it.
    pub(super) fn repeated_source(&mut self, source: usize, component: u16) -> Row {
        let advances = self.instr.srcs.get(source).is_some_and(|src| src.has(Mods::REPEAT));
        self.source(source, component + if advances { self.repetition } else { 0 })
    }

    /// The value in the first enabled lane, for what the hardware takes to be the same in all.
    pub(super) fn uniform_source(&mut self, source: usize) -> u32 {
        self.source(source, 0)[first_of(self.lanes)]
    }

    fn operand(&mut self, operand: Operand, source: usize, component: u16) -> Row {
        let half = operand.half;
        match operand.value {
            Value::Imm(bits) => self.wave.registers.splat(bits),
            Value::Const(word) => {
                let value = self.read_const(i32::from(word) + i32::from(component), half, false);
                self.wave.registers.splat(value)
            }
            Value::Reg(reg) => {
                let name = Name { reg, half }.offset(component);
                match self.alias_of(name) {
                    Some(Operand { value: Value::Reg(reg), half, .. }) => {
                        self.read(Name { reg, half }, source, self.lanes)
                    }
                    Some(other) => self.operand(other, source, 0),
                    None => self.read(name, source, self.lanes),
                }
            }
            Value::RelativeConst(offset) => {
                let mut row = self.garbage(half);
                for (word, lanes) in self.relative_targets(offset, component) {
                    let value = self.read_const(word, half, true);
                    lanes_of(lanes).for_each(|lane| row[lane] = value);
                }
                row
            }
            Value::RelativeReg(offset) => {
                let mut row = self.garbage(half);
                for (number, lanes) in self.relative_targets(offset, component) {
                    if let Some(name) = self.array_element(number, half) {
                        let values = self.read(name, source, lanes);
                        lanes_of(lanes).for_each(|lane| row[lane] = values[lane]);
                    }
                }
                row
            }
        }
    }

    fn alias_of(&self, name: Name) -> Option<Operand> {
        let (_, source) = self.wave.aliases.iter().find(|(alias, _)| *alias == name)?;
        (self.instr.opcode.category() == Category::Texture).then_some(*source)
    }

    pub(super) fn garbage(&mut self, half: bool) -> Row {
        self.wave.registers.splat(if half { GARBAGE & 0xffff } else { GARBAGE })
    }

    /// Each number that `a0.x + offset + component` comes to, with the fibers that have it.
    fn relative_targets(&mut self, offset: i16, component: u16) -> Vec<(i32, Mask)> {
        let indices = self.read(Name::A0, 0, self.lanes);
        let (mut left, mut targets) = (self.lanes, Vec::new());
        while left != 0 {
            let index = indices[first_of(left)];
            let lanes = left & mask_where(&indices, |other| other == index);
            targets.push((i32::from(index as i16) + i32::from(offset) + i32::from(component), lanes));
            left &= !lanes;
        }
        targets
    }

    fn array_element(&mut self, number: i32, half: bool) -> Option<Name> {
        let declared = &self.machine.emulator.interface.declared;
        let name = u16::try_from(number).ok().map(|number| Name { reg: isa::Reg(number), half });
        let name = name.filter(|&name| name.reg.is_per_fiber() && declared.has_register(name, self.gpu));
        if name.is_none() {
            self.warn(
                "relative register",
                format_args!("a0.x leads to register number {number}, which the shader lacks"),
            );
        }
        name
    }

    /// A register as this instruction sees it now, in `lanes`.
    pub(super) fn read(&mut self, name: Name, source: usize, lanes: Mask) -> Row {
        let Some(cell) = name.cell(self.gpu) else { return self.garbage(name.half) };
        let (slot, timing) = (self.slot(), &self.op.timing);
        let lanes = if cell.is_shared() { Mask::MAX } else { lanes };
        let mut row = self.wave.registers.copy_of(cell.row);
        if self.machine.is_trusted {
            extract(cell, &mut row);
            return row;
        }
        let collision =
            self.wave.scoreboard.hide_unlanded(&Reader { name, cell, lanes, timing, source, slot }, &mut row);
        self.report(Place::Register(name), collision);
        if !timing.released_by.is_empty() {
            self.wave.scoreboard.add_late_read(LateRead {
                cell,
                lanes,
                reader: self.index,
                released_by: timing.released_by,
            });
        }
        if let Some(recorder) = &mut self.machine.recorder {
            recorder.note_read(name, self.repetition);
        }
        extract(cell, &mut row);
        row
    }

    /// Writes word `component` of destination number `dst`, in the enabled lanes.
    pub(super) fn write(&mut self, dst: usize, component: u16, values: Row) {
        let Some(&Operand { value, half, mods }) = self.instr.dsts.get(dst) else { return };
        match value {
            Value::Reg(reg) => {
                let name = Name { reg, half }.offset(component);
                let for_the_wave = reg.is_shared() || mods.contains(Mods::UNIFORM);
                if for_the_wave { self.broadcast(name, values) } else { self.put(name, self.lanes, values) }
            }
            Value::RelativeReg(offset) => {
                for (number, lanes) in self.relative_targets(offset, component) {
                    if let Some(name) = self.array_element(number, half) {
                        self.put(name, lanes, values.clone());
                    }
                }
            }
            Value::Const(_) | Value::RelativeConst(_) | Value::Imm(_) => {}
        }
    }

    fn broadcast(&mut self, name: Name, mut values: Row) {
        let first = values[first_of(self.lanes)];
        values.fill(first);
        self.put(name, Mask::MAX, values);
    }

    fn put(&mut self, name: Name, lanes: Mask, values: Row) {
        let Some(cell) = name.cell(self.gpu).filter(|_| lanes != 0) else { return };
        let emulator = self.machine.emulator;
        if !emulator.interface.declared.has_register(name, self.gpu) {
            return self.hazard(
                "footprint",
                format_args!("{name} is beyond the registers that the shader declares"),
            );
        }
        let (slot, timing) = (self.slot(), &self.op.timing);
        let old = self.wave.registers.replace(cell, lanes, values);
        if self.machine.is_trusted {
            return self.wave.registers.recycle(old);
        }
        let (awaited_by, scalar) = (timing.awaited_by, timing.scalar);
        let write = InFlight { name, cell, lanes, producer: Some(self.index), slot, awaited_by, scalar, old };
        let collision = self.wave.scoreboard.add_write(write, |reader| emulator.ops[reader].timing.scalar);
        self.report(Place::Register(name), collision);
        if let Some(recorder) = &mut self.machine.recorder {
            recorder.note_write(name, self.repetition, lanes, self.wave.registers.row(cell.row));
        }
    }

    /// Computes up to four words in each enabled lane, and writes those that the instruction names.
    pub(super) fn write_each(&mut self, mut words_of: impl FnMut(&mut Self, usize) -> [u32; 4]) {
        let wanted = self.instr.dst_mask();
        let mut rows: Vec<_> =
            (0..4).filter(|i| wanted >> i & 1 == 1).map(|i| (i, self.garbage(false))).collect();
        for lane in lanes_of(self.lanes) {
            let words = words_of(self, lane);
            rows.iter_mut().for_each(|(i, row)| row[lane] = words[usize::from(*i)]);
        }
        rows.into_iter().for_each(|(i, row)| self.write(0, i, row));
    }

    pub(super) fn slot(&self) -> u64 {
        self.wave.slot + u64::from(self.repetition)
    }

    #[inline]
    pub(super) fn report(&mut self, place: Place, collision: Option<(Option<usize>, Clash)>) {
        if let Some((earlier, clash)) = collision {
            self.machine.conflict(Conflict { at: self.index, earlier, place, clash });
        }
    }
}
