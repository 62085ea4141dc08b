//! Runs of arithmetic in code that the hazard check has passed. No read can then come too early, so results go
//! straight to their registers, and only the clock is kept. Pictures spend most of their time here.

use std::ops::Range;

use super::Issue;
use crate::alu::Meaning;
use crate::decode::{Direct, Fetch};
use crate::machine::Machine;
use crate::wave::Wave;

impl<'r, 'a> Issue<'r, 'a> {
    /// Issues as many [`Direct`] instructions as come next, with the values and the time that [`Issue::step`] would
    /// give. It stops short of where parked fibers would rejoin.
    #[inline(always)]
    pub fn run_direct(machine: &'r mut Machine<'a>, wave: &'r mut Wave) {
        let (emulator, index, lanes) = (machine.emulator, wave.fibers.pc, wave.fibers.enabled());
        let first = emulator.program.code.get(index).zip(emulator.ops.get(index));
        let Some((instr, op)) = first.filter(|(_, op)| op.direct.is_some()) else { return };
        let loads_consts = wave.is_preamble || !wave.scoreboard.const_writes.is_empty();
        if lanes == 0 || loads_consts || wave.fibers.predication.is_some() {
            return;
        }
        let end = wave.fibers.parked_at().last().map_or(usize::MAX, |place| place.saturating_sub(1));
        let (span, first_cycle, mut slots, mut computed) = (wave.registers.span(lanes), wave.cycle, 0, 0);
        let is_whole = wave.registers.select_lanes(lanes);
        let mut results = wave.registers.scratch();
        let mut issue = Issue { machine, wave, gpu: emulator.gpu, index, instr, op, lanes, repetition: 0 };
        for (instr, op) in emulator.program.code.iter().zip(&emulator.ops).take(end).skip(index) {
            let Some(Direct { first_row, waits_for, nops }) = op.direct else { break };
            (issue.instr, issue.op) = (instr, op);
            if !waits_for.is_empty() {
                issue.wave.cycle = issue.wave.scoreboard.drained_at(waits_for, issue.wave.cycle);
            }
            if let Some((first_row, meaning)) = first_row.zip(op.meaning.as_ref()) {
                for repetition in 0..op.repetitions as u16 {
                    issue.repetition = repetition;
                    let is_flushed = issue.compute_directly(meaning, &span, &mut results[span.clone()]);
                    let registers = &mut issue.wave.registers;
                    registers.note_flushed(first_row + repetition, lanes, is_flushed);
                    if is_whole {
                        registers.swap_in(first_row + repetition, &mut results);
                    } else {
                        registers.merge_selected(first_row + repetition, &span, &results);
                    }
                }
                computed += u64::from(op.repetitions);
            }
            issue.wave.cycle += u64::from(op.repetitions);
            if let Some(latency) = op.busy[0] {
                issue.wave.scoreboard.occupy(0, issue.wave.cycle + u64::from(latency), None, None);
            }
            issue.wave.cycle += u64::from(nops);
            slots += u64::from(op.repetitions) + u64::from(nops);
            issue.index += 1;
        }
        let Issue { machine, wave, index, .. } = issue;
        wave.registers.recycle(results);
        wave.fibers.pc = index;
        wave.slot += slots;
        machine.cycles += wave.cycle - first_cycle;
        machine.work.issue_slots += slots;
        machine.work.lane_instructions += computed * u64::from(lanes.count_ones());
    }

    /// Says whether the results are known to hold no denormal.
    #[inline(always)]
    fn compute_directly(&mut self, meaning: &Meaning, span: &Range<usize>, results: &mut [u32]) -> bool {
        let mut are_flushed = true;
        let a = self.fetch_directly(0, meaning, span, &mut are_flushed);
        let b = self.fetch_directly(1, meaning, span, &mut are_flushed);
        let c = self.fetch_directly(2, meaning, span, &mut are_flushed);
        let Wave { registers, staging, .. } = &*self.wave;
        let slice = |number: usize, row: Option<u16>| {
            &row.map_or(&*staging[number], |row| registers.row(row))[span.clone()]
        };
        meaning.compute_knowing(are_flushed, results, [slice(0, a), slice(1, b), slice(2, c)])
    }

    /// Returns the row of the register file that holds a source, or else puts it in its staging row.
    #[inline(always)]
    fn fetch_directly(
        &mut self,
        number: usize,
        meaning: &Meaning,
        span: &Range<usize>,
        are_flushed: &mut bool,
    ) -> Option<u16> {
        let (fetch, advances) = self.op.fetches[number];
        let component = if advances { self.repetition } else { 0 };
        let Wave { registers, staging, .. } = &mut *self.wave;
        let word = match fetch {
            Fetch::Nothing => return None,
            Fetch::Register { row, .. } => {
                *are_flushed &= registers.is_flushed(row + component, self.lanes);
                if !meaning.prepares(number) {
                    return Some(row + component);
                }
                let staged = &mut staging[number][span.clone()];
                staged.copy_from_slice(&registers.row(row + component)[span.clone()]);
                meaning.prepare(number, staged);
                return None;
            }
            Fetch::Immediate(word) => Some(word),
            Fetch::Const { word, half: false } => {
                self.machine.consts.get(usize::from(word + component)).copied().flatten().map(|mut value| {
                    meaning.prepare(number, std::slice::from_mut(&mut value));
                    value
                })
            }
            Fetch::Const { .. } | Fetch::Other => None,
        };
        *are_flushed &= word.is_some_and(|word| !f32::from_bits(word).is_subnormal());
        match word {
            Some(word) => staging[number][span.clone()].fill(word),
            None => self.stage_source(number, component, meaning, span.clone()),
        }
        None
    }
}
