//! One wave of a run, step by step.
//!
//! Only a stretch of the run is kept. Runs repeat exactly, so any other stretch is had by running again.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use emu::{Emulator, Mask, Step, Tile, Trace, TraceRequest, Traced};
use isa::check::{Name, input_registers};
use isa::{Gpu, Instr, Operand, Value};
use workbench::{LARGEST_PICTURE, Runner};

use crate::{Const, Event, Frame, FrameRequest, Lane, Moment, PendingWrite, Register, Stall, Wait, Wave};

/// How many steps are recorded at once, at most.
const STRETCH: u64 = 8192;
const MOST_WAVES_SEARCHED: u64 = 16;
const LONGEST_REACH: u32 = 1024;

/// A runner, and the stretch of its run that was looked at last.
pub struct Debugger {
    runner: Runner,
    trace: RefCell<Option<(Traced, Rc<Trace>)>>,
}

impl Debugger {
    pub fn new(runner: Runner) -> Debugger {
        Debugger { runner, trace: RefCell::default() }
    }

    pub fn runner(&self) -> &Runner {
        &self.runner
    }

    fn emulator(&self) -> &Emulator {
        self.runner.parts().emulator
    }

    /// The state of a wave at one moment. Moments near the last one cost no new run.
    pub fn frame(&self, request: &FrameRequest) -> Frame {
        let wave = traced(request.wave);
        let total_steps = self.stretch(wave, request.step, 0).total_steps;
        let step = self.seek(wave, request, total_steps);
        let reach = u64::from(request.reach.min(LONGEST_REACH));
        let trace = self.stretch(wave, step, reach);
        let done = (step - trace.first_step) as usize;
        let last = done.checked_sub(1).and_then(|last| trace.steps.get(last));
        let numbered = (trace.first_step..).zip(&trace.steps);
        let pixel_lane = |x, y| {
            Tile::of_wave_at(x, y, self.emulator().wave_size())
                .pixels_by_lane()
                .position(|pixel| pixel == (x, y))
        };
        Frame {
            step,
            total_steps,
            waves: trace.waves,
            lanes: trace.width as u32,
            lane: match wave {
                Traced::Pixel { x, y } => pixel_lane(x, y).unwrap_or(0) as u32,
                _ => trace
                    .steps
                    .first()
                    .map_or(0, |first| first.helpers.trailing_ones() % trace.width.max(1) as u32),
            },
            timeline: numbered
                .filter(|(number, _)| number.abs_diff(step) <= reach)
                .map(|(number, step)| self.event(number, step, trace.width))
                .collect(),
            registers: self.registers(&trace, done, last),
            pending: last
                .iter()
                .flat_map(|last| &last.pending)
                .map(|pending| self.pending_write(pending))
                .collect(),
            consts: self.consts(&trace, trace.steps.get(done)),
            fault: trace.fault.as_ref().map(ToString::to_string),
        }
    }

    /// The last step before a moment that wrote a register, or a part of it, in this fiber.
    pub fn writer(&self, moment: Moment, lane: u32, register: &str) -> Option<u64> {
        let (wave, gpu) = (traced(moment.wave), self.runner.parts().gpu);
        let mut trace = self.stretch(wave, moment.step, 0);
        let wanted =
            self.register_names(&trace).into_iter().find(|name| name.to_string() == register)?.cell(gpu)?;
        let overlaps = |write: &emu::Written| {
            let is_in_lane = write.lanes.checked_shr(lane).is_some_and(|lanes| lanes & 1 == 1);
            (is_in_lane || write.name.reg.is_shared())
                && write.name.cell(gpu).is_some_and(|cell| cell.overlaps(wanted))
        };
        let mut end = moment.step;
        loop {
            let earlier = &trace.steps[..trace.steps.len().min(end.checked_sub(trace.first_step)? as usize)];
            if let Some(index) = earlier.iter().rposition(|step| step.writes.iter().any(overlaps)) {
                return Some(trace.first_step + index as u64);
            }
            end = Some(trace.first_step).filter(|&first| 0 < first && first < end)?;
            trace = self.stretch(wave, end, 0);
        }
    }

    /// If the results differ from the NIR's: the first step that writes a wrong value, in the first wave that has one.
    pub fn first_difference(&self) -> Option<Moment> {
        let waves = self.stretch(Traced::Wave(0), 0, 0).waves.min(MOST_WAVES_SEARCHED);
        let in_wave = |number| {
            Some(Moment { wave: Wave::Number(number), step: self.runner.value_map(number).first_difference? })
        };
        (0..waves).find_map(in_wave)
    }

    /// A record that has the steps within `reach` of `step`, and the one before, as far as they exist.
    fn stretch(&self, wave: Traced, step: u64, reach: u64) -> Rc<Trace> {
        let covers = |trace: &Trace| {
            let (step, end) = (step.min(trace.total_steps), trace.first_step + trace.steps.len() as u64);
            trace.first_step <= step.saturating_sub(reach + 1)
                && end >= (step + reach + 1).min(trace.total_steps)
        };
        let record = |first_step| {
            Rc::new(self.emulator().trace(
                self.runner.parts().inputs,
                TraceRequest { wave, first_step, max_steps: STRETCH as usize },
            ))
        };
        let mut trace = match self.trace.take() {
            Some((traced, trace)) if traced == wave => trace,
            _ => record(0),
        };
        // A record of wide waves fills its memory sooner, and may have to start closer.
        for lead in [STRETCH / 2, reach + 1] {
            if !covers(&trace) {
                trace = record(step.min(trace.total_steps).saturating_sub(lead));
            }
        }
        self.trace.replace(Some((wave, Rc::clone(&trace))));
        trace
    }

    fn seek(&self, wave: Traced, request: &FrameRequest, total_steps: u64) -> u64 {
        let from = request.step.min(total_steps);
        if request.breakpoints.is_empty() {
            return from;
        }
        let located = self.emulator().located();
        let stops_at = |index| request.breakpoints.contains(&located.line(index));
        let found =
            self.emulator().find_step(self.runner.parts().inputs, wave, from, request.backwards, stops_at);
        found.unwrap_or(if request.backwards { 0 } else { total_steps })
    }

    fn line(&self, index: Option<usize>) -> Option<u32> {
        index.map(|index| self.emulator().located().line(index))
    }

    fn event(&self, number: u64, step: &Step, width: usize) -> Event {
        let has = |mask: Mask, lane: usize| mask >> lane & 1 == 1;
        let state = |lane| match (has(step.lanes, lane), has(step.helpers, lane)) {
            (false, _) => Lane::Idle,
            (true, false) => Lane::Active,
            (true, true) => Lane::Helper,
        };
        Event {
            step: number,
            line: self.emulator().located().line(step.index),
            stall: step.stall.map(|stall| Stall {
                cycles: stall.cycles,
                flags: stall.flag.into(),
                producer_line: self.line(stall.producer),
                register: stall.place.map(|place| place.to_string()),
            }),
            cycle: step.cycle,
            cycles: step.cycles,
            lanes: (0..width).map(state).collect(),
            writes: step.writes.iter().map(|write| write.name.to_string()).collect(),
            is_hazard: step.hazard,
        }
    }

    /// The full ones first.
    fn register_names(&self, trace: &Trace) -> Vec<Name> {
        let program = self.emulator().program();
        let written = program.code.iter().flat_map(|instr| {
            let firsts = instr.dsts.iter().filter_map(|dst| Some(Name { reg: dst.reg()?, half: dst.half }));
            firsts.flat_map(|first| first.masked(instr.dst_mask()))
        });
        let indexed = trace.steps.iter().flat_map(|step| &step.writes).map(|write| write.name);
        let names: BTreeSet<_> =
            input_registers(program).chain(written).chain(indexed).map(|name| (name.half, name)).collect();
        names.into_iter().map(|(_, name)| name).collect()
    }

    fn registers(&self, trace: &Trace, done: usize, last: Option<&Step>) -> Vec<Register> {
        let register = |name: Name| {
            let changed = last.is_some_and(|last| last.writes.iter().any(|write| write.name == name));
            Some(Register {
                name: name.to_string(),
                is_half: name.half,
                changed,
                values: trace.register(done, name)?,
            })
        };
        self.register_names(trace).into_iter().filter_map(register).collect()
    }

    fn consts(&self, trace: &Trace, next: Option<&Step>) -> Vec<Const> {
        let (code, gpu) = (&self.emulator().program().code, self.runner.parts().gpu);
        let named: BTreeSet<u16> = code.iter().flat_map(|instr| consts_read(instr, gpu)).collect();
        let read_next = next.map(|step| consts_read(&code[step.index], gpu)).unwrap_or_default();
        let describe = |word: u16| {
            let name = Operand::new(Value::Const(word), false);
            Some(Const {
                name: name.to_string(),
                value: *trace.consts.get(usize::from(word))?,
                is_read_next: read_next.contains(&word),
            })
        };
        named.into_iter().filter_map(describe).collect()
    }

    fn pending_write(&self, pending: &emu::Pending) -> PendingWrite {
        let needs = match pending.slots {
            0 => Wait::Flags(pending.flags.into()),
            slots => Wait::Slots(slots),
        };
        PendingWrite { register: pending.name.to_string(), producer_line: self.line(pending.producer), needs }
    }
}

fn traced(wave: Wave) -> Traced {
    match wave {
        Wave::Preamble => Traced::Preamble,
        Wave::Number(number) => Traced::Wave(number),
        Wave::Pixel(x, y) => Traced::Pixel { x: x.min(LARGEST_PICTURE), y: y.min(LARGEST_PICTURE) },
    }
}

/// The words of the const file that an instruction names directly.
fn consts_read(instr: &Instr, gpu: &Gpu) -> Vec<u16> {
    let words = |(index, src): (usize, &Operand)| match src.value {
        Value::Const(first) => first..first + instr.src_len(index, gpu),
        _ => 0..0,
    };
    instr.srcs.iter().enumerate().flat_map(words).collect()
}
