//! An emulator of the Adreno shader core, which counts cycles and reports hazards.
//!
//! It sees only what a driver would: the code and its [`Interface`]. Whatever the
//! hardware is not known to promise does not work here: unwritten storage holds garbage, and a result
//! that is read too early is the old value.

mod activity;
mod alu;
mod decode;
mod fault;
mod issue;
mod machine;
mod stages;
mod trace;
mod virtuals;
mod wave;

use std::sync::OnceLock;

use isa::check::Located;
use isa::{Gpu, Instr, Interface, Latencies, Program};
use launch::{Inputs, RunResult};

pub use activity::{Access, Activity, Recording, Sector};
use decode::Op;
pub use fault::{Cause, Fault};
use machine::Machine;
pub use stages::{Pixel, Tile};
pub use trace::{ConstWord, Pending, Read, Stall, Step, Trace, TraceRequest, Traced, Written};
use trace::{Recorder, Search};
pub use wave::Mask;

/// The cycles that a run may take unless it is given more.
pub const DEFAULT_BUDGET: u64 = 20_000_000;

/// What is up to whoever runs the emulator, not to the shader.
#[derive(Clone, Debug)]
pub struct Settings {
    pub latencies: Latencies,
    /// The run is stopped after this many cycles.
    pub budget: u64,
}

impl Settings {
    /// With the GPU's latencies for the shader's size of wave.
    pub fn new(gpu: &Gpu, interface: &Interface) -> Settings {
        Settings { latencies: *gpu.model.latencies(interface.has_double_waves(gpu)), budget: DEFAULT_BUDGET }
    }
}

/// How much work a run did, outside the preamble.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub waves: u64,
    /// The cycles in which something issued; the rest were stalls.
    pub issue_slots: u64,
    /// Repetitions of instructions other than `nop`, times the fibers that ran them.
    pub lane_instructions: u64,
    /// Of those, the samples and the accesses to memory.
    pub lane_samples: u64,
    pub lane_accesses: u64,
}

/// A finished run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub result: RunResult,
    pub work: Work,
}

/// A program decoded once, to be run any number of times.
#[derive(Clone, Debug)]
pub struct Emulator {
    gpu: &'static Gpu,
    /// The code, with the interface's tables in the form that `isa` reads them.
    program: Program,
    lines: Vec<u32>,
    interface: Interface,
    settings: Settings,
    ops: Vec<Op>,
    /// For each instruction, if its values are not in registers.
    transfers: Vec<isa::Transfers>,
    /// Whether the hazard check passes it; found out for the first picture.
    is_clean: OnceLock<bool>,
}

impl Emulator {
    /// `lines` has the listing's line for each instruction, for messages.
    pub fn new(
        gpu: &'static Gpu,
        code: Vec<Instr>,
        lines: Vec<u32>,
        interface: Interface,
        settings: Settings,
    ) -> Emulator {
        let ops = code.iter().map(|instr| Op::decode(instr, gpu, &settings.latencies)).collect();
        Emulator {
            gpu,
            program: interface.program(code),
            lines,
            interface,
            settings,
            ops,
            transfers: Vec::new(),
            is_clean: OnceLock::new(),
        }
    }

    /// For code whose values live in an unbounded file: what is moved in and out around each instruction.
    pub fn with_transfers(self, transfers: Vec<isa::Transfers>) -> Emulator {
        Emulator { transfers, ..self }
    }

    /// Puts another instruction at `index`, and gives the one that was there.
    pub fn replace(&mut self, index: usize, instr: Instr) -> Instr {
        self.ops[index] = Op::decode(&instr, self.gpu, &self.settings.latencies);
        self.is_clean.take();
        std::mem::replace(&mut self.program.code[index], instr)
    }

    pub fn with_budget(mut self, cycles: u64) -> Emulator {
        self.settings.budget = cycles;
        self
    }

    /// Runs one vertex, fragment, patch or primitive, or a whole dispatch.
    pub fn run(&self, inputs: &Inputs) -> Result<Outcome, Fault> {
        let mut machine = Machine::new(self, inputs);
        let produced = stages::run(&mut machine)?;
        Ok(machine.finish(produced))
    }

    /// Runs a fragment shader on each pixel of a tile, in whole waves. The pixels come row by row.
    pub fn draw(&self, inputs: &Inputs, tile: Tile) -> Result<(Vec<Pixel>, Outcome), Fault> {
        let mut machine = self.for_picture(inputs);
        let pixels = stages::draw(&mut machine, tile, 1)?;
        Ok((pixels, machine.finish(RunResult::default())))
    }

    /// A square of this side, from every `stride`th pixel of the picture each way. Derivatives grow by as much.
    pub fn sketch(&self, inputs: &Inputs, side: u32, stride: u32) -> Result<Vec<Pixel>, Fault> {
        stages::draw(&mut self.for_picture(inputs), Tile { x: 0, y: 0, width: side, height: side }, stride)
    }

    fn for_picture<'a>(&'a self, inputs: &'a Inputs) -> Machine<'a> {
        let mut machine = Machine::new(self, inputs);
        machine.is_trusted = self.transfers.is_empty() && *self.is_clean.get_or_init(|| self.passes_check());
        machine
    }

    fn passes_check(&self) -> bool {
        let findings = isa::check::check(&self.program, &self.lines, self.gpu, &self.interface.declared);
        findings.iter().all(|finding| finding.severity != isa::check::Severity::Hazard)
    }

    /// Runs again, and records a stretch of one wave. Runs repeat exactly, so any stretch can be had later.
    pub fn trace(&self, inputs: &Inputs, request: TraceRequest) -> Trace {
        self.record(inputs, Recorder::new(self.gpu, request)).trace
    }

    /// Runs again, and finds the nearest step after `from`, or before it, whose instruction is a breakpoint.
    pub fn find_step(
        &self,
        inputs: &Inputs,
        wave: Traced,
        from: u64,
        backwards: bool,
        is_breakpoint: impl Fn(usize) -> bool,
    ) -> Option<u64> {
        let mut recorder = Recorder::new(self.gpu, TraceRequest { wave, first_step: 0, max_steps: 0 });
        recorder.search = Some(Search {
            breakpoints: (0..self.ops.len()).map(is_breakpoint).collect(),
            from,
            backwards,
            found: None,
        });
        self.record(inputs, recorder).search?.found
    }

    fn record(&self, inputs: &Inputs, recorder: Recorder) -> Recorder {
        let (mut machine, request) = (Machine::new(self, inputs), recorder.request);
        machine.recorder = Some(recorder);
        let ended = match request.wave {
            Traced::Pixel { x, y } => {
                stages::draw(&mut machine, Tile::of_wave_at(x, y, self.wave_size()), 1).map(drop)
            }
            Traced::Preamble | Traced::Wave(_) => stages::run(&mut machine).map(drop),
        };
        let mut recorder = machine.recorder.unwrap_or_else(|| Recorder::new(self.gpu, request));
        (recorder.trace.waves, recorder.trace.fault) = (machine.work.waves, ended.err());
        recorder.trace.consts = machine.consts.to_vec();
        recorder
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// The code with its lines.
    pub fn located(&self) -> Located<'_> {
        Located { code: &self.program.code, lines: &self.lines }
    }

    pub fn wave_size(&self) -> usize {
        self.interface.driver.subgroup_size.clamp(4, Mask::BITS) as usize
    }
}
