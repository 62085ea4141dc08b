//! One instruction on one wave: the wait for its flags, its effect, and the time that it takes.

mod alu;
mod consts;
mod cross_lane;
mod direct;
mod flow;
mod memory;
mod operands;
mod outputs;
mod straight;
mod texture;

use std::fmt;

use isa::check::{Name, Place};
use isa::{Category, Flags, Gpu, Instr, Opcode};

pub(crate) use memory::{IMAGE_PITCHES, MAX_PRIVATE_BYTES};
pub(crate) use texture::prefetch;

use crate::decode::Op;
use crate::machine::Machine;
use crate::wave::{State, Wave};
use crate::{Cause, Mask, Stall};

pub(crate) struct Issue<'r, 'a> {
    machine: &'r mut Machine<'a>,
    wave: &'r mut Wave,
    gpu: &'static Gpu,
    index: usize,
    instr: &'a Instr,
    op: &'a Op,
    /// The fibers that it acts on.
    lanes: Mask,
    /// Which of its slots is under way.
    repetition: u16,
}

type Done = Result<(), Cause>;

impl<'r, 'a> Issue<'r, 'a> {
    /// Issues the wave's next instruction.
    #[inline(always)]
    pub fn step(machine: &'r mut Machine<'a>, wave: &'r mut Wave) -> Done {
        let (emulator, index) = (machine.emulator, wave.fibers.pc);
        let (instr, op) =
            emulator.program.code.get(index).zip(emulator.ops.get(index)).ok_or(Cause::NoEnd)?;
        let (lanes, start) = (wave.fibers.enabled(), wave.cycle);
        let mut issue = Issue { machine, wave, gpu: emulator.gpu, index, instr, op, lanes, repetition: 0 };

        let stall = issue.wait();
        if issue.instr.has(Flags::JP) {
            issue.renew_predication();
        }
        if let Some(recorder) = issue.machine.recorder.as_mut().filter(|_| issue.wave.is_traced) {
            recorder.begin(issue.wave, stall);
        }
        let taken = issue.execute()?;
        issue.take_time();
        issue.move_on(taken)?;
        issue.count(start);
        if let Some(recorder) = issue.machine.recorder.as_mut().filter(|_| issue.wave.is_traced) {
            recorder.end(issue.wave);
        }
        Ok(())
    }

    #[inline(always)]
    fn wait(&mut self) -> Option<Stall> {
        let wave = &mut *self.wave;
        wave.scoreboard.retire(wave.slot, &mut wave.registers);
        let flags = self.instr.flags & (Flags::SS | Flags::SY);
        if flags.is_empty() {
            return None;
        }
        let stall = wave.scoreboard.synchronise(flags, wave.cycle, &mut wave.registers)?;
        wave.cycle += stall.cycles;
        Some(stall)
    }

    /// Returns the fibers that go to the instruction's target.
    fn execute(&mut self) -> Result<Mask, Cause> {
        match self.op.category {
            Category::Flow => return self.flow(),
            Category::Move | Category::Alu2 | Category::Alu3 | Category::Sfu => self.alu()?,
            Category::Texture => {
                self.texture()?;
                self.wave.aliases.clear();
            }
            Category::Memory => self.memory()?,
            Category::Sync => self.sync()?,
        }
        Ok(0)
    }

    fn sync(&mut self) -> Done {
        use Opcode::*;
        match (self.instr.opcode, &*self.instr.dsts, &*self.instr.srcs) {
            (Bar, ..) => self.wave.state = State::AtBarrier(self.index),
            // Accesses reach memory in the order of their issue, so there is nothing to order or flush.
            (Fence | Sleep | IcInv | DcCln | DcInv | DcFlu | CcInv | Lock | Unlock, ..) => {}
            (AliasTex, &[name], &[source]) => {
                let name = Name { reg: name.reg().ok_or(self.undefined())?, half: name.half };
                self.wave.aliases.retain(|(known, _)| *known != name);
                self.wave.aliases.push((name, source));
            }
            (AliasRt, _, &[source]) => {
                let fields = &self.instr.fields;
                self.machine.aliased_outputs.insert(fields.offset.cast_unsigned(), (source, fields.ty));
            }
            _ => return Err(self.undefined()),
        }
        Ok(())
    }

    fn take_time(&mut self) {
        let (wave, op) = (&mut *self.wave, self.op);
        wave.cycle += u64::from(op.repetitions);
        for (queue, flag) in [Flags::SS, Flags::SY].into_iter().enumerate() {
            if let Some(latency) = op.busy[queue] {
                let result = self.instr.dsts.first().filter(|_| op.timing.awaited_by.contains(flag));
                let first = self.instr.dst_mask().trailing_zeros() as u16 % 32;
                let name =
                    result.and_then(|dst| Some(Name { reg: dst.reg()?, half: dst.half }.offset(first)));
                wave.scoreboard.occupy(
                    queue,
                    wave.cycle + u64::from(latency),
                    Some(self.index),
                    name.map(Place::Register),
                );
            }
        }
        wave.cycle += u64::from(self.instr.nop);
        wave.slot +=
            u64::from(self.instr.nop) + if op.timing.fills_slots { op.repetitions.into() } else { 0 };
    }

    #[inline(always)]
    fn count(&mut self, start: u64) {
        let (machine, cycles) = (&mut *self.machine, self.wave.cycle - start);
        if self.wave.is_preamble {
            machine.preamble_cycles += cycles;
        } else if self.instr.opcode != Opcode::Shps {
            machine.cycles += cycles;
            machine.work.issue_slots += u64::from(self.op.repetitions) + u64::from(self.instr.nop);
            match self.op.category {
                Category::Texture => machine.work.lane_samples += u64::from(self.lanes.count_ones()),
                Category::Memory => machine.work.lane_accesses += u64::from(self.lanes.count_ones()),
                _ => {}
            }
            if self.instr.opcode != Opcode::Nop {
                machine.work.lane_instructions += u64::from(self.op.repetitions * self.lanes.count_ones());
            }
        }
    }

    fn undefined(&self) -> Cause {
        Cause::Undefined(self.instr.opcode)
    }

    fn hazard(&mut self, rule: &'static str, message: fmt::Arguments<'_>) {
        self.machine.hazard(self.index, rule, message);
    }

    /// Warns of an access out of range.
    fn warn(&mut self, topic: &'static str, message: fmt::Arguments<'_>) {
        let line = self.machine.emulator.located().line(self.index);
        self.machine.memory.warn(topic, format_args!("line {line}: {message}"));
    }
}
