//! What all waves of a run have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use isa::check::Conflict;
use isa::{Operand, Type};
use launch::{ConstFile, Hazard, Inputs, Memory, RunResult, Varying};
use multiversion::multiversion;

use crate::activity::Log;
use crate::issue::Issue;
use crate::trace::Recorder;
use crate::wave::{GARBAGE, Registers, State, Wave};
use crate::{Cause, Emulator, Fault, Outcome, Work};

const MAX_HAZARDS: usize = 100;
/// A wave runs this many instructions, plain arithmetic apart, before the next has its turn, so that one may wait for another.
const TIME_SLICE: u32 = 4096;

pub(crate) struct Machine<'a> {
    pub emulator: &'a Emulator,
    pub inputs: &'a Inputs,
    pub memory: Memory<'a>,
    /// What the texture cache sees: no store of this run.
    pub cached: Memory<'a>,
    pub consts: ConstFile,
    pub unloaded_consts: BTreeSet<u32>,
    /// By location: the varying, and which component of it.
    varyings: Vec<Option<(Varying, usize)>>,
    /// The workgroup memory of the waves now running.
    pub local: Vec<u8>,
    /// What `alias.rt` has set, by four times the target plus the component.
    pub aliased_outputs: BTreeMap<u32, (Operand, Type)>,
    /// The code is known to have no hazard, so no write is tracked on its way.
    pub is_trusted: bool,
    /// Those of the last wave, whose rows the next one uses again.
    pub spent_registers: Option<Registers>,
    pub recorder: Option<Recorder>,
    pub log: Option<Log>,
    pub work: Work,
    pub cycles: u64,
    pub preamble_cycles: u64,
    /// How much of the budget is gone.
    pub spent: u64,
    hazards: Vec<Hazard>,
    reported: BTreeSet<(usize, Topic)>,
}

/// Each instruction is reported once for each topic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    ConflictWith(Option<usize>),
    Rule(&'static str),
}

impl<'a> Machine<'a> {
    pub fn new(emulator: &'a Emulator, inputs: &'a Inputs) -> Self {
        let (memory, mut consts) = emulator.interface.driver.prepare(inputs);
        if emulator.interface.driver.uploads_immediates {
            for immediate in &emulator.program.immediates {
                let places = consts.iter_mut().skip(4 * usize::from(immediate.vec4));
                places.zip(immediate.words).for_each(|(place, word)| *place = Some(word));
            }
        }
        Machine {
            emulator,
            inputs,
            cached: memory.clone(),
            memory,
            consts,
            unloaded_consts: BTreeSet::new(),
            varyings: varyings_by_location(emulator, inputs),
            local: Vec::new(),
            aliased_outputs: BTreeMap::new(),
            is_trusted: false,
            spent_registers: None,
            recorder: None,
            log: None,
            work: Work::default(),
            cycles: 0,
            preamble_cycles: 0,
            spent: 0,
            hazards: Vec::new(),
            reported: BTreeSet::new(),
        }
    }

    /// Joins what the stage `produced` with the memory, the counts and the findings.
    pub fn finish(mut self, produced: RunResult) -> Outcome {
        self.hazards.sort_by_cached_key(|hazard| hazard.line);
        let result = RunResult {
            outputs: produced.outputs,
            vertices: produced.vertices,
            pixels: produced.pixels,
            discarded: produced.discarded,
            cycles: self.cycles,
            preamble_cycles: self.preamble_cycles,
            hazards: self.hazards,
            unloaded_consts: self.unloaded_consts,
            ..self.memory.into_result()
        };
        Outcome { result, work: self.work }
    }

    /// Runs the waves of one workgroup to their ends.
    pub fn run_together(&mut self, waves: &mut [Wave]) -> Result<(), Fault> {
        loop {
            for wave in waves.iter_mut() {
                run_slice(self, wave)?;
            }
            if waves.iter().any(|wave| wave.state == State::Running) {
                continue;
            }
            let barrier = waves.iter().find_map(|wave| match wave.state {
                State::AtBarrier(index) => Some(index),
                _ => None,
            });
            let Some(barrier) = barrier else { return Ok(()) };
            let ended = waves.iter().filter(|wave| wave.state == State::Ended).count();
            if ended > 0 {
                return Err(self.fault(barrier, Cause::StuckBarrier { ended, waves: waves.len() }));
            }
            waves.iter_mut().for_each(|wave| wave.state = State::Running);
        }
    }

    /// Takes cycles from the budget.
    pub fn spend(&mut self, cycles: u64, index: usize) -> Result<(), Fault> {
        self.spent += cycles;
        let budget = self.emulator.settings.budget;
        if self.spent > budget { Err(self.fault(index, Cause::OutOfBudget(budget))) } else { Ok(()) }
    }

    pub fn fault(&self, index: usize, cause: Cause) -> Fault {
        let last = self.emulator.program.unpadded_code().len().saturating_sub(1);
        Fault { line: self.emulator.located().line(index.min(last)), cause }
    }

    pub fn conflict(&mut self, conflict: Conflict) {
        let located = self.emulator.located();
        self.report(conflict.at, Topic::ConflictWith(conflict.earlier), || located.describe(conflict));
    }

    /// Reports that the instruction at `index` broke the rule called `rule`.
    pub fn hazard(&mut self, index: usize, rule: &'static str, message: fmt::Arguments<'_>) {
        self.report(index, Topic::Rule(rule), || message.to_string());
    }

    fn report(&mut self, index: usize, topic: Topic, message: impl FnOnce() -> String) {
        if let Some(recorder) = &mut self.recorder {
            recorder.note_hazard();
        }
        if self.hazards.len() < MAX_HAZARDS && self.reported.insert((index, topic)) {
            self.hazards.push(Hazard { line: self.emulator.located().line(index), message: message() });
        }
    }

    pub fn varying_at(&self, location: u32) -> Option<(Varying, usize)> {
        *self.varyings.get(location as usize)?
    }

    /// The varying component at a location, `offset` pixels from the inputs' own; flat without one.
    pub fn varying(&self, location: u32, offset: Option<[f32; 2]>) -> u32 {
        match (self.varyings.get(location as usize), offset) {
            (Some(&Some((varying, component))), Some(offset)) => varying.at(component, offset),
            (Some(&Some((varying, component))), None) => varying.value.0[component],
            _ => GARBAGE,
        }
    }
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn run_slice(machine: &mut Machine, wave: &mut Wave) -> Result<(), Fault> {
    for _ in 0..TIME_SLICE {
        if wave.state != State::Running {
            break;
        }
        let (before, first) = (wave.cycle, wave.fibers.pc);
        if machine.is_trusted {
            Issue::run_direct(machine, wave);
        } else if machine.emulator.transfers.is_empty() {
            Issue::run_straight(machine, wave);
        }
        let (index, lanes) = (wave.fibers.pc, wave.fibers.enabled());
        let issued = match machine.emulator.transfers.get(index) {
            None => Issue::step(machine, wave),
            Some(transfers) => crate::virtuals::step(machine, wave, transfers),
        };
        issued.map_err(|cause| machine.fault(index, cause))?;
        let logging = machine.log.as_mut().map_or(0, |log| {
            log.issued(
                wave.logged_as,
                first as u32..index as u32 + 1,
                machine.emulator.ops[index].category,
                lanes,
            )
        });
        machine.spend(wave.cycle - before + logging, index)?;
    }
    Ok(())
}

fn varyings_by_location(emulator: &Emulator, inputs: &Inputs) -> Vec<Option<(Varying, usize)>> {
    let mut table = Vec::new();
    for input in emulator.program.inputs.iter().filter(|input| input.varying) {
        for component in (0..4).filter(|component| input.mask >> component & 1 == 1) {
            let location = usize::from(input.location) + component;
            table.resize(table.len().max(location + 1), None);
            table[location] = Some((inputs.varying(input.slot), component));
        }
    }
    table
}
