//! One wave of a run, step by step.
//!
//! Only a stretch of the run is kept. Runs repeat exactly, so any other stretch is had by running again.

use std::collections::BTreeSet;
use std::rc::Rc;

use emu::{Mask, Step, Tile, Trace, TraceRequest, Traced};
use isa::check::{Name, input_registers};
use serde::{Deserialize, Serialize};

use super::Runner;
use super::picture::LARGEST_PICTURE;

/// How many steps are recorded at once, at most.
const STRETCH: u64 = 8192;
const LONGEST_REACH: u32 = 1024;

/// The wave to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Wave {
    Preamble,
    /// By its place in the order of launch, from 0.
    Number(u64),
    /// The one that draws this column and row of the picture.
    Pixel(u32, u32),
}

impl Default for Wave {
    fn default() -> Wave {
        Wave::Number(0)
    }
}

/// A moment of a run. Start from [`FrameRequest::default`] and set what differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FrameRequest {
    pub wave: Wave,
    /// How many instructions have issued. Beyond the last, it means the wave's end.
    pub step: u64,
    /// If there are any, go on from `step` until one of these lines is about to issue, or to the wave's end.
    pub breakpoints: BTreeSet<u32>,
    /// Look for a breakpoint before `step` instead.
    pub backwards: bool,
    /// How many steps the timeline has on each side, up to 1024.
    pub reach: u32,
}

/// The state of a wave between two instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// How many instructions have issued, of `total_steps`.
    pub step: u64,
    pub total_steps: u64,
    /// How many waves the run has.
    pub waves: u64,
    /// How many fibers this wave has; 0 if there is no such wave.
    pub lanes: u32,
    /// The fiber of the pixel that was asked for, or else the first that is no helper.
    pub lane: u32,
    /// The steps around this moment. The one numbered `step` is the next to issue.
    pub timeline: Vec<Event>,
    /// Those that the code names and that hold a value, with the pending writes counted in.
    pub registers: Vec<Register>,
    pub pending: Vec<PendingWrite>,
    /// Why the run did not finish.
    pub fault: Option<String>,
}

/// One instruction as it issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    pub step: u64,
    pub line: u32,
    /// What it waited for, up to `cycle`.
    pub stall: Option<Stall>,
    /// The wave's clock when it issued, and how many cycles it took from then.
    pub cycle: u64,
    pub cycles: u64,
    /// A character for each fiber: `1` if it took part, `h` if it did so as a helper, else `0`.
    pub lanes: String,
    pub writes: Vec<String>,
    pub is_hazard: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stall {
    pub cycles: u64,
    /// `(ss)` or `(sy)`.
    pub flag: String,
    /// Of the instruction that finished last; `None` for a texture prefetch.
    pub producer_line: Option<u32>,
    /// Its result; `None` if the wait was for it to fetch its sources.
    pub register: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Register {
    pub name: String,
    pub is_half: bool,
    /// The last step wrote it.
    pub changed: bool,
    /// One for each fiber.
    pub values: Vec<u32>,
}

/// A result that has not landed, so that a read would get the old value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PendingWrite {
    pub register: String,
    /// `None` for a texture prefetch.
    pub producer_line: Option<u32>,
    /// Such as `(sy)` or `2 slots`.
    pub needs: String,
}

impl Runner {
    /// The state of a wave at one moment. Moments near the last one cost no new run.
    pub fn frame(&self, request: &FrameRequest) -> Frame {
        let wave = match request.wave {
            Wave::Preamble => Traced::Preamble,
            Wave::Number(number) => Traced::Wave(number),
            Wave::Pixel(x, y) => Traced::Pixel { x: x.min(LARGEST_PICTURE), y: y.min(LARGEST_PICTURE) },
        };
        let total_steps = self.stretch(wave, request.step, 0).total_steps;
        let step = self.seek(wave, request, total_steps);
        let reach = u64::from(request.reach.min(LONGEST_REACH));
        let trace = self.stretch(wave, step, reach);
        let done = (step - trace.first_step) as usize;
        let last = done.checked_sub(1).and_then(|last| trace.steps.get(last));
        let numbered = (trace.first_step..).zip(&trace.steps);
        let pixel_lane = |x, y| {
            Tile::of_wave_at(x, y, self.emulator.wave_size())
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
            fault: trace.fault.as_ref().map(ToString::to_string),
        }
    }

    /// A record that has the steps within `reach` of `step`, and the one before, as far as they exist.
    fn stretch(&self, wave: Traced, step: u64, reach: u64) -> Rc<Trace> {
        let covers = |trace: &Trace| {
            let (step, end) = (step.min(trace.total_steps), trace.first_step + trace.steps.len() as u64);
            trace.first_step <= step.saturating_sub(reach + 1)
                && end >= (step + reach + 1).min(trace.total_steps)
        };
        let record = |first_step| {
            Rc::new(
                self.emulator
                    .trace(&self.inputs, TraceRequest { wave, first_step, max_steps: STRETCH as usize }),
            )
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
        let located = self.emulator.located();
        let stops_at = |index| request.breakpoints.contains(&located.line(index));
        let found = self.emulator.find_step(&self.inputs, wave, from, request.backwards, stops_at);
        found.unwrap_or(if request.backwards { 0 } else { total_steps })
    }

    fn line(&self, index: Option<usize>) -> Option<u32> {
        index.map(|index| self.emulator.located().line(index))
    }

    fn event(&self, number: u64, step: &Step, width: usize) -> Event {
        let has = |mask: Mask, lane: usize| mask >> lane & 1 == 1;
        let state = |lane| match (has(step.lanes, lane), has(step.helpers, lane)) {
            (false, _) => '0',
            (true, false) => '1',
            (true, true) => 'h',
        };
        Event {
            step: number,
            line: self.emulator.located().line(step.index),
            stall: step.stall.map(|stall| Stall {
                cycles: stall.cycles,
                flag: stall.flag.spellings().collect(),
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

    fn registers(&self, trace: &Trace, done: usize, last: Option<&Step>) -> Vec<Register> {
        let program = self.emulator.program();
        let written = program.code.iter().flat_map(|instr| {
            let firsts = instr.dsts.iter().filter_map(|dst| Some(Name { reg: dst.reg()?, half: dst.half }));
            firsts.flat_map(|first| first.masked(instr.dst_mask()))
        });
        let indexed = trace.steps.iter().flat_map(|step| &step.writes).map(|write| write.name);
        let names: BTreeSet<_> =
            input_registers(program).chain(written).chain(indexed).map(|name| (name.half, name)).collect();
        let register = |(is_half, name): (bool, Name)| {
            let changed = last.is_some_and(|last| last.writes.iter().any(|write| write.name == name));
            Some(Register { name: name.to_string(), is_half, changed, values: trace.register(done, name)? })
        };
        names.into_iter().filter_map(register).collect()
    }

    fn pending_write(&self, pending: &emu::Pending) -> PendingWrite {
        let needs = match pending.slots {
            0 => pending.flags.spellings().collect(),
            1 => "1 slot".to_owned(),
            slots => format!("{slots} slots"),
        };
        PendingWrite { register: pending.name.to_string(), producer_line: self.line(pending.producer), needs }
    }
}
