//! A record of what one wave did, instruction by instruction.

use isa::check::{Name, Place};
use isa::{Flags, Gpu};

use crate::wave::{GARBAGE, Row, Wave, extract};
use crate::{Fault, Mask};

/// A trace ends when it has grown to about this size.
const MAX_BYTES: usize = 16 << 20;

/// The wave to record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traced {
    Preamble,
    /// By its number in the order of launch.
    Wave(u64),
    /// The wave that draws this pixel of the picture.
    Pixel {
        x: u32,
        y: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraceRequest {
    pub wave: Traced,
    /// How many of the wave's instructions go by before the record starts.
    pub first_step: u64,
    pub max_steps: usize,
}

/// One instruction as it issued. Instructions are named by their index.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub index: usize,
    /// What it waited for before `cycle`.
    pub stall: Option<Stall>,
    /// The wave's clock when it issued.
    pub cycle: u64,
    /// The cycles that it took from then on.
    pub cycles: u64,
    pub lanes: Mask,
    pub helpers: Mask,
    pub reads: Vec<Read>,
    pub writes: Vec<Written>,
    pub const_reads: Vec<ConstWord>,
    pub const_writes: Vec<ConstWord>,
    /// The results that are on their way after it.
    pub pending: Vec<Pending>,
    pub hazard: bool,
}

/// A wait for `(ss)` or `(sy)`, with the piece of work that finished last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stall {
    pub cycles: u64,
    pub flag: Flags,
    /// `None` for a prefetch.
    pub producer: Option<usize>,
    /// `None` if the wait was for sources to be fetched.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Read {
    pub name: Name,
    pub repetition: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub name: Name,
    pub repetition: u16,
    pub lanes: Mask,
    /// The register's whole row afterwards.
    row: Row,
}

/// One word of the const file, and what it held or was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstWord {
    pub word: u16,
    pub value: u32,
    /// For a write: its place among the words that the instruction stores.
    pub repetition: u16,
}

/// A result that has not landed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending {
    pub name: Name,
    pub producer: Option<usize>,
    /// The flags that it needs, or else the slots until an ALU instruction may read it.
    pub flags: Flags,
    pub slots: u32,
}

/// A stretch of one wave's run.
#[derive(Clone, Debug)]
pub struct Trace {
    pub first_step: u64,
    pub steps: Vec<Step>,
    /// How many steps the wave took in all.
    pub total_steps: u64,
    /// The wave's fibers; 0 if there is no such wave.
    pub width: usize,
    /// How many waves the run launched.
    pub waves: u64,
    pub fault: Option<Fault>,
    /// The const file when the run ended. `None` is a word that nothing has loaded.
    pub consts: Vec<Option<u32>>,
    gpu: &'static Gpu,
    /// The register file before the first step recorded.
    start: Vec<Row>,
}

impl Trace {
    /// Each fiber's value of a register once the first `steps` of this stretch are done, pending writes
    /// included. `None` if nothing has been written there.
    pub fn register(&self, steps: usize, name: Name) -> Option<Vec<u32>> {
        let cell = name.cell(self.gpu)?;
        let mut writes = self.steps.iter().take(steps).rev().flat_map(|step| step.writes.iter().rev());
        let last = writes.find(|write| write.name.cell(self.gpu).is_some_and(|other| other.row == cell.row));
        let mut row = last.map(|write| &write.row).or(self.start.get(usize::from(cell.row)))?.clone();
        extract(cell, &mut row);
        (!row.is_empty()).then_some(row)
    }

    /// What a write left in each fiber's register.
    pub fn values(&self, write: &Written) -> Vec<u32> {
        let mut row = write.row.clone();
        write.name.cell(self.gpu).into_iter().for_each(|cell| extract(cell, &mut row));
        row
    }

    /// What a write left in one fiber's register.
    pub fn value(&self, write: &Written, lane: usize) -> u32 {
        let mut word = [write.row.get(lane).copied().unwrap_or(GARBAGE)];
        write.name.cell(self.gpu).into_iter().for_each(|cell| extract(cell, &mut word));
        word[0]
    }
}

/// A search for the step nearest to `from` at which a breakpoint is about to issue.
pub(crate) struct Search {
    /// By instruction.
    pub breakpoints: Vec<bool>,
    pub from: u64,
    pub backwards: bool,
    pub found: Option<u64>,
}

impl Search {
    fn visit(&mut self, step: u64, index: usize) {
        let is_nearer =
            if self.backwards { step < self.from } else { step > self.from && self.found.is_none() };
        if is_nearer && self.breakpoints[index] {
            self.found = Some(step);
        }
    }
}

pub(crate) struct Recorder {
    pub request: TraceRequest,
    pub trace: Trace,
    pub search: Option<Search>,
    /// The step under way, if it is being recorded.
    current: Option<Step>,
    bytes: usize,
}

impl Recorder {
    pub fn new(gpu: &'static Gpu, request: TraceRequest) -> Recorder {
        let first_step = request.first_step;
        let trace = Trace {
            first_step,
            steps: Vec::new(),
            total_steps: 0,
            consts: Vec::new(),
            width: 0,
            waves: 0,
            fault: None,
            gpu,
            start: Vec::new(),
        };
        Recorder { request, trace, search: None, current: None, bytes: 0 }
    }

    pub fn begin(&mut self, wave: &Wave, stall: Option<Stall>) {
        let trace = &mut self.trace;
        trace.width = wave.width();
        self.search.iter_mut().for_each(|search| search.visit(trace.total_steps, wave.fibers.pc));
        if trace.total_steps == trace.first_step {
            trace.start = wave.registers.rows().to_vec();
        }
        let has_room = trace.steps.len() < self.request.max_steps && self.bytes < MAX_BYTES;
        self.current = (trace.total_steps >= trace.first_step && has_room).then(|| Step {
            index: wave.fibers.pc,
            stall,
            cycle: wave.cycle,
            lanes: wave.fibers.enabled(),
            helpers: wave.fibers.helpers,
            ..Step::default()
        });
    }

    pub fn note_read(&mut self, name: Name, repetition: u16) {
        self.current.iter_mut().for_each(|step| step.reads.push(Read { name, repetition }));
    }

    pub fn note_write(&mut self, name: Name, repetition: u16, lanes: Mask, row: &[u32]) {
        self.current
            .iter_mut()
            .for_each(|step| step.writes.push(Written { name, repetition, lanes, row: row.to_vec() }));
    }

    pub fn note_const_read(&mut self, read: ConstWord) {
        self.current.iter_mut().for_each(|step| step.const_reads.push(read));
    }

    pub fn note_const_writes(&mut self, first: usize, values: &[u32]) {
        let words = || {
            (0..).zip(values).map(|(repetition, &value)| ConstWord {
                word: (first as u16).wrapping_add(repetition),
                value,
                repetition,
            })
        };
        self.current.iter_mut().for_each(|step| step.const_writes.extend(words()));
    }

    pub fn note_hazard(&mut self) {
        self.current.iter_mut().for_each(|step| step.hazard = true);
    }

    pub fn end(&mut self, wave: &Wave) {
        self.trace.total_steps += 1;
        let Some(mut step) = self.current.take() else { return };
        step.cycles = wave.cycle - step.cycle;
        step.pending = wave.scoreboard.pending(wave.slot, self.trace.gpu.alu_delay);
        self.bytes += size_of::<Step>()
            + size_of_val(&*step.reads)
            + size_of_val(&*step.pending)
            + step.writes.len() * (size_of::<Written>() + 4 * wave.width());
        self.trace.steps.push(step);
    }
}
