//! The dynamic dataflow graph of the preamble and one wave: which write each read saw.

use std::collections::BTreeMap;
use std::fmt;

use emu::{Emulator, Mask, Step, Trace, TraceRequest, Traced};
use isa::Gpu;
use isa::check::{Cell, Name};
use launch::Inputs;

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Location {
    Register(Name),
    Const(u16),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Location::Register(name) => name.fmt(f),
            Location::Const(word) => isa::check::Place::Const(word).fmt(f),
        }
    }
}

pub(crate) struct Write {
    pub step: usize,
    pub location: Location,
    pub repetition: u16,
    pub lanes: Mask,
    /// By lane.
    pub values: Vec<u32>,
    /// The write that this one hides.
    pub previous: Option<usize>,
    /// The steps that read it.
    pub readers: Vec<usize>,
}

pub(crate) struct Read {
    pub location: Location,
    pub repetition: u16,
    /// The latest first. There are several if lanes got their values on different paths, and none for an input.
    pub producers: Vec<usize>,
}

/// One instruction as it ran once.
pub(crate) struct Node {
    pub index: usize,
    pub lanes: Mask,
    pub reads: Vec<Read>,
    pub writes: std::ops::Range<usize>,
    /// Whether each write comes only of the reads of its own repetition.
    pub is_elementwise: bool,
}

/// Steps and writes are named by their places here.
pub(crate) struct Flow {
    /// The preamble's, and then the wave's.
    pub steps: Vec<Node>,
    pub writes: Vec<Write>,
    pub preamble_steps: usize,
    /// 0 if there is no such wave.
    pub width: usize,
    traces: [Trace; 2],
}

/// The writes whose values a register still holds in some lane, the latest last.
type Holders = BTreeMap<u16, Vec<(Cell, Mask, usize)>>;

impl Flow {
    pub fn new(emulator: &Emulator, gpu: &Gpu, inputs: &Inputs, wave: u64) -> Flow {
        let trace =
            |wave| emulator.trace(inputs, TraceRequest { wave, first_step: 0, max_steps: usize::MAX });
        let traces = [trace(Traced::Preamble), trace(Traced::Wave(wave))];
        let (mut steps, mut writes, mut consts) = (Vec::new(), Vec::new(), BTreeMap::new());
        for trace in &traces {
            let mut holders = Holders::new();
            for step in &trace.steps {
                let opcode = emulator.program().code[step.index].opcode;
                let (number, first_write) = (steps.len(), writes.len());
                let mut reads = reads_of(step, &holders, &consts, gpu);
                if opcode == isa::Opcode::Stc {
                    // Each const comes of one register of the vector.
                    let data = reads.iter_mut().filter(|read| read.location != Location::Register(Name::A1));
                    data.zip(0..).for_each(|(read, repetition)| read.repetition = repetition);
                }
                for &producer in reads.iter().flat_map(|read| &read.producers) {
                    let Write { readers, .. } = &mut writes[producer];
                    readers.push(number);
                }
                for written in &step.writes {
                    let Some(cell) = written.name.cell(gpu) else { continue };
                    let held = holders.entry(cell.row).or_default();
                    let previous = held
                        .iter()
                        .rfind(|(other, lanes, _)| other.overlaps(cell) && lanes & written.lanes != 0);
                    writes.push(Write {
                        step: number,
                        location: Location::Register(written.name),
                        repetition: written.repetition,
                        lanes: written.lanes & step.lanes,
                        values: trace.values(written),
                        previous: previous.map(|&(.., write)| write),
                        readers: Vec::new(),
                    });
                    held.retain_mut(|(other, lanes, _)| {
                        *lanes &= if other.halves & !cell.halves == 0 { !written.lanes } else { Mask::MAX };
                        *lanes != 0
                    });
                    held.push((
                        cell,
                        written.lanes & Mask::MAX >> (Mask::BITS as usize - trace.width),
                        writes.len() - 1,
                    ));
                }
                for written in &step.const_writes {
                    let repetition = written.repetition;
                    let (location, values) = (Location::Const(written.word), vec![written.value]);
                    let previous = consts.insert(written.word, writes.len());
                    writes.push(Write {
                        step: number,
                        location,
                        repetition,
                        lanes: 1,
                        values,
                        previous,
                        readers: Vec::new(),
                    });
                }
                let is_elementwise = opcode.category() < isa::Category::Texture || opcode == isa::Opcode::Stc;
                steps.push(Node {
                    index: step.index,
                    lanes: step.lanes,
                    reads,
                    writes: first_write..writes.len(),
                    is_elementwise,
                });
            }
        }
        Flow { steps, writes, preamble_steps: traces[0].steps.len(), width: traces[1].width, traces }
    }

    /// The reads that a write's value comes of.
    pub fn sources(&self, write: usize) -> impl Iterator<Item = &Read> {
        let (write, step) = (&self.writes[write], &self.steps[self.writes[write].step]);
        step.reads.iter().filter(|read| !step.is_elementwise || read.repetition == write.repetition)
    }

    /// The writes that a write's value comes of.
    pub fn inputs(&self, write: usize) -> impl Iterator<Item = usize> {
        self.sources(write).flat_map(|read| read.producers.iter().copied())
    }

    /// The writes that come of this one.
    pub fn consumers(&self, write: usize) -> impl Iterator<Item = usize> {
        let candidates = self.writes[write].readers.iter().flat_map(|&step| self.steps[step].writes.clone());
        candidates.filter(move |&consumer| self.inputs(consumer).any(|input| input == write))
    }

    pub fn is_in_preamble(&self, step: usize) -> bool {
        step < self.preamble_steps
    }

    /// What a step found in one lane of a register, or in a const that it read.
    pub fn value_before(&self, step: usize, location: Location, lane: usize) -> Option<u32> {
        let (trace, step, lane) = match step.checked_sub(self.preamble_steps) {
            Some(step) => (&self.traces[1], step, lane),
            None => (&self.traces[0], step, 0),
        };
        match location {
            Location::Register(name) => trace.register(step, name)?.get(lane).copied(),
            Location::Const(word) => trace
                .steps
                .get(step)?
                .const_reads
                .iter()
                .find(|read| read.word == word)
                .map(|read| read.value),
        }
    }
}

fn reads_of(step: &Step, holders: &Holders, consts: &BTreeMap<u16, usize>, gpu: &Gpu) -> Vec<Read> {
    let registers = step.reads.iter().filter_map(|read| {
        let cell = read.name.cell(gpu)?;
        let held = holders.get(&cell.row).into_iter().flatten().rev();
        let seen = held.filter(|(other, lanes, _)| other.overlaps(cell) && lanes & step.lanes != 0);
        let producers = seen.map(|&(.., write)| write).collect();
        Some(Read { location: Location::Register(read.name), repetition: read.repetition, producers })
    });
    let consts = step.const_reads.iter().map(|read| Read {
        location: Location::Const(read.word),
        repetition: read.repetition,
        producers: Vec::from_iter(consts.get(&read.word).copied()),
    });
    registers.chain(consts).collect()
}
