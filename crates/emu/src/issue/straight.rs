//! Runs of plain arithmetic, in which the enabled fibers stay the same. Most of a shader's time goes
//! here, so what depends on the fibers is worked out once for the run.

use isa::check::{Name, Place};
use isa::{Flags, Reg};

use super::Issue;
use crate::decode::Straight;
use crate::machine::Machine;
use crate::wave::{InFlight, Row, Wave};

impl<'r, 'a> Issue<'r, 'a> {
    /// Issues as many [`Straight`] instructions as come next, exactly as [`Issue::step`] would. It stops
    /// short of where parked fibers would rejoin.
    #[inline(always)]
    pub fn run_straight(machine: &'r mut Machine<'a>, wave: &'r mut Wave) {
        let (emulator, index, lanes) = (machine.emulator, wave.fibers.pc, wave.fibers.enabled());
        let first = emulator.program.code.get(index).zip(emulator.ops.get(index));
        let Some((instr, op)) = first.filter(|(_, op)| op.straight.is_some()) else { return };
        if lanes == 0 || wave.is_traced || wave.is_preamble || wave.fibers.predication.is_some() {
            return;
        }
        let end = wave.fibers.parked_at().last().map_or(usize::MAX, |place| place.saturating_sub(1));
        let (span, first_cycle, first_slot, mut computed) =
            (wave.registers.span(lanes), wave.cycle, wave.slot, 0);
        let mut issue = Issue { machine, wave, gpu: emulator.gpu, index, instr, op, lanes, repetition: 0 };
        for (instr, op) in emulator.program.code.iter().zip(&emulator.ops).take(end).skip(index) {
            (issue.instr, issue.op) = (instr, op);
            match (op.straight, &op.meaning) {
                (Some(Straight::Nop), _) => _ = issue.wait(),
                (Some(Straight::Alu(first)), Some(meaning)) if issue.is_declared(first) => {
                    issue.wait();
                    for repetition in 0..op.repetitions as u16 {
                        issue.repetition = repetition;
                        let values = issue.compute(meaning, &span);
                        issue.put_whole(first.offset(repetition), values);
                    }
                    computed += u64::from(op.repetitions);
                }
                _ => break,
            }
            let slots = u64::from(op.repetitions) + u64::from(instr.nop);
            issue.wave.cycle += slots;
            issue.wave.slot += slots;
            issue.index += 1;
        }
        let Issue { machine, wave, index, .. } = issue;
        wave.fibers.pc = index;
        machine.cycles += wave.cycle - first_cycle;
        machine.work.issue_slots += wave.slot - first_slot;
        machine.work.lane_instructions += computed * u64::from(lanes.count_ones());
    }

    fn is_declared(&self, first: Reg) -> bool {
        let last = Name::full(first.offset(self.instr.repeat.into()));
        self.machine.emulator.interface.declared.has_register(last, self.gpu)
    }

    #[inline(always)]
    fn put_whole(&mut self, reg: Reg, values: Row) {
        let (name, emulator) = (Name::full(reg), self.machine.emulator);
        let Some(cell) = name.cell(self.gpu) else { return };
        let (lanes, producer, slot) = (self.lanes, Some(self.index), self.slot());
        let old = self.wave.registers.replace(cell, lanes, values);
        let write =
            InFlight { name, cell, lanes, producer, slot, awaited_by: Flags::empty(), scalar: false, old };
        let collision = self.wave.scoreboard.add_write(write, |reader| emulator.ops[reader].timing.scalar);
        self.report(Place::Register(name), collision);
    }
}
