//! cat0: branches, predication, the preamble's brackets and the end.

use isa::check::{Cell, Name};
use isa::{Flags, Mods, Opcode};

use super::{Done, Issue};
use crate::wave::{State, first_of, mask_where};
use crate::{Cause, Mask};

impl Issue<'_, '_> {
    /// Returns the fibers that go to the target.
    pub(super) fn flow(&mut self) -> Result<Mask, Cause> {
        use Opcode::*;
        let active = self.wave.fibers.active;
        let all_if = |condition| if condition { active } else { 0 };
        match self.instr.opcode {
            Jump => return Ok(active),
            Br => return Ok(self.predicate(0)),
            Braa => return Ok(self.predicate(0) & self.predicate(1)),
            Brao => return Ok(self.predicate(0) | self.predicate(1)),
            Bany => return Ok(all_if(self.predicate(0) != 0)),
            Ball => return Ok(all_if(self.predicate(0) == self.lanes)),
            GetOne => return Ok(active & active.wrapping_sub(1)),
            GetLast => {
                let cluster = active & 0xff << (first_of(active) / 8 * 8);
                return Ok(cluster & !(1 << cluster.checked_ilog2().unwrap_or(0)));
            }
            Shps => return Ok(all_if(!self.wave.is_preamble)),
            Nop => {}
            Shpe if self.wave.is_preamble => {
                self.check_consts_landed();
                self.wave.state = State::Ended;
            }
            Shpe => {}
            Kill => self.wave.fibers.helpers |= self.predicate(0),
            PredT | PredF => self.start_predication(self.instr.opcode == PredT, self.index),
            PredE => self.wave.fibers.predication = None,
            ChMask => self.take_outputs(),
            End | ChSh => self.end(),
            _ => return Err(self.undefined()),
        }
        Ok(0)
    }

    /// The enabled fibers for which a predicate source holds.
    fn predicate(&mut self, source: usize) -> Mask {
        let inverted = self.instr.srcs.get(source).is_some_and(|src| src.has(Mods::NEG));
        let is_set = |word| word & 1 == 1;
        let register = self
            .instr
            .srcs
            .get(source)
            .and_then(|src| Name { reg: src.reg()?, half: src.half }.cell(self.gpu));
        let holds = match register.filter(|cell| self.machine.is_trusted && cell.halves == Cell::WHOLE) {
            Some(cell) => mask_where(self.wave.registers.row(cell.row), is_set),
            None => {
                let row = self.source(source, 0);
                let holds = mask_where(&row, is_set);
                self.wave.registers.recycle(row);
                holds
            }
        };
        self.lanes & if inverted { !holds } else { holds }
    }

    fn start_predication(&mut self, sense: bool, since: usize) {
        let row = self.read(Name::P0, 0, self.wave.fibers.active);
        self.wave.fibers.predicate(sense, mask_where(&row, |word| word & 1 == 1), since);
    }

    /// `(jp)` in a predicated region reads `p0.x` again.
    pub(super) fn renew_predication(&mut self) {
        if let Some(predication) = self.wave.fibers.predication {
            self.start_predication(predication.sense, predication.since);
            self.lanes = self.wave.fibers.enabled();
        }
    }

    fn end(&mut self) {
        let located = self.machine.emulator.located();
        if let Some(predication) = self.wave.fibers.predication {
            let start = located.mention(Some(predication.since));
            self.hazard("predicated", format_args!("the program ends while {start} is in force; add prede"));
        }
        let parked = self.wave.fibers.parked_at().next();
        if let Some(line) = parked.map(|place| located.line(place)) {
            self.hazard(
                "parked",
                format_args!("the wave ends while fibers wait at line {line}; end must come last"),
            );
        }
        if self.instr.opcode == Opcode::End {
            self.take_outputs();
        }
        self.wave.state = State::Ended;
    }

    /// Goes to the next instruction for the fibers that are furthest behind.
    pub(super) fn move_on(&mut self, taken: Mask) -> Done {
        let is_plain = taken == 0 && !self.instr.has(Flags::EQ);
        if self.wave.state == State::Ended || is_plain && self.wave.fibers.advance_alone() {
            return Ok(());
        }
        let target = if taken == 0 { 0 } else { self.instr.target(self.index).ok_or(Cause::NoEnd)? };
        if self.instr.has(Flags::EQ) {
            self.wave.fibers.stop_helpers();
        }
        for place in self.wave.fibers.advance(taken & self.wave.fibers.active, target).into_iter().flatten() {
            self.check_parking(place)?;
        }
        if self.wave.fibers.pc != self.index + 1 {
            self.wave.cycle += u64::from(self.machine.emulator.settings.latencies.taken_branch);
        }
        if self.wave.fibers.active == 0 {
            self.wave.state = State::Ended;
        }
        Ok(())
    }

    fn check_parking(&mut self, place: usize) -> Done {
        let emulator = self.machine.emulator;
        if place >= emulator.program.code.len() {
            return Err(Cause::NoEnd);
        }
        if self.machine.is_trusted {
            return Ok(());
        }
        if !isa::check::can_rejoin(&emulator.program.code, self.index, place) {
            let branch = emulator.located().mention(Some(self.index));
            self.machine.hazard(
                place,
                "jp",
                format_args!("{branch} parks fibers here, and they cannot rejoin; add (jp)"),
            );
        }
        let depth = self.wave.fibers.parked_at().len();
        if let Some(stack) = emulator.interface.declared.branch_stack.filter(|&stack| depth > stack as usize)
        {
            self.hazard(
                "stack",
                format_args!("fibers wait in {depth} places, but the branch stack is {stack} deep"),
            );
        }
        Ok(())
    }
}
