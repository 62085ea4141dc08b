//! Finds the instruction of a listing at which a result is likely to go wrong.
//!
//! It follows the wrong word back through the trace, for as long as the values on the way are ones that the NIR
//! never computes. Right code has such values too, halfway through a longer sequence, so this is a guess.

use std::collections::BTreeSet;

use emu::{Emulator, Trace, TraceRequest, Traced, Written};
use isa::check::{Name, output_registers};
use isa::{Gpu, Opcode};
use launch::Inputs;

use super::judge::Difference;
use super::place::Place;

/// How many waves are searched for the store of a wrong word.
const WAVES: u64 = 16;
/// Floats this many units in the last place apart count as the same: 16-bit ones, and 32-bit ones.
const ULPS: [u32; 2] = [2, 64];

/// One write of a trace, as one fiber saw it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    step: usize,
    write: usize,
}

struct Search<'a> {
    emulator: &'a Emulator,
    gpu: &'a Gpu,
    trace: Trace,
    /// Every word that the NIR computed.
    known: &'a BTreeSet<u32>,
}

/// The index of the first instruction whose value is unknown to the NIR and reaches the wrong word.
pub(super) fn find(
    emulator: &Emulator,
    gpu: &Gpu,
    inputs: &Inputs,
    known: &BTreeSet<u32>,
    wrong: Difference,
) -> Option<usize> {
    let search = |wave| Search {
        emulator,
        gpu,
        trace: emulator.trace(inputs, TraceRequest { wave, first_step: 0, max_steps: usize::MAX }),
        known,
    };
    let mut waves =
        (0..WAVES).map(|number| search(Traced::Wave(number))).take_while(|search| search.trace.width > 0);
    let (main, (start, lane)) =
        waves.find_map(|search| search.origin_of(wrong).map(|origin| (search, origin)))?;
    let suspect = main.earliest_unknown(start, lane);
    let index = search(Traced::Preamble)
        .behind_consts(&main, suspect)
        .unwrap_or(main.trace.steps[suspect.step].index);
    Some(index)
}

impl Search<'_> {
    fn written(&self, source: Source) -> &Written {
        &self.trace.steps[source.step].writes[source.write]
    }

    /// The write that a read at `step` sees.
    fn producer(&self, step: usize, name: Name, lane: usize) -> Option<Source> {
        let cell = name.cell(self.gpu)?;
        let reaches = |write: &Written| {
            write.lanes >> lane & 1 == 1
                && write.name.cell(self.gpu).is_some_and(|other| other.overlaps(cell))
        };
        (0..step).rev().find_map(|step| {
            Some(Source { step, write: self.trace.steps[step].writes.iter().rposition(reaches)? })
        })
    }

    /// The write that gave the wrong word its value, and the fiber.
    fn origin_of(&self, wrong: Difference) -> Option<(Source, usize)> {
        let steps = &self.trace.steps;
        if let Place::Output { vertex: None, slot, component } = wrong.place {
            let interface = self.emulator.interface();
            let output =
                interface.outputs.iter().find(|output| interface.output_format(output.slot).name == slot)?;
            let lane = steps.first()?.helpers.trailing_ones() as usize;
            return Some((
                self.producer(steps.len(), output_registers(*output).nth(component)?, lane)?,
                lane,
            ));
        }
        let code = &self.emulator.program().code;
        let stores = (0..steps.len()).rev().filter(|&step| code[steps[step].index].opcode.is_store());
        let mut stored =
            stores.flat_map(|step| steps[step].reads.iter().rev().map(move |read| (step, read.name)));
        stored.find_map(|(step, name)| {
            let values = self.trace.register(step, name)?;
            let lane = (0..values.len())
                .find(|&lane| steps[step].lanes >> lane & 1 == 1 && Some(values[lane]) == wrong.found)?;
            Some((self.producer(step, name, lane)?, lane))
        })
    }

    fn is_known(&self, source: Source, lane: usize) -> bool {
        let write = self.written(source);
        let value = self.trace.value(write, lane);
        let is_float = if write.name.half { value & 0x7c00 != 0 } else { f32::from_bits(value).is_normal() };
        let (reach, sign) = (
            if is_float { ULPS[usize::from(!write.name.half)] } else { 0 },
            if write.name.half { 1 << 15 } else { 1 << 31 },
        );
        // The code folds negations that the NIR spells out.
        [value, value ^ sign].iter().any(|value| {
            self.known.range(value.saturating_sub(reach)..=value.saturating_add(reach)).next().is_some()
        })
    }

    fn earliest_unknown(&self, start: Source, lane: usize) -> Source {
        let code = &self.emulator.program().code;
        let (mut seen, mut todo, mut earliest) = (BTreeSet::from([start]), vec![start], start);
        while let Some(source) = todo.pop() {
            let step = &self.trace.steps[source.step];
            let (instr, repetition) = (&code[step.index], self.written(source).repetition);
            let only_copies = instr.opcode == Opcode::Mov && instr.fields.src_ty == instr.fields.ty;
            let is_partial_product = matches!(instr.opcode, Opcode::MullU | Opcode::MadShM16);
            let reads =
                step.reads.iter().filter(|read| read.repetition == repetition && !read.name.reg.is_address());
            let producers: Vec<_> =
                reads.filter_map(|read| self.producer(source.step, read.name, lane)).collect();
            let reads_const = instr.srcs.iter().any(|src| src.is_const());
            if !is_partial_product && (!only_copies || reads_const) && !self.is_known(source, lane) {
                earliest = earliest.min(source);
            }
            // An address is worked out in the hardware's units, and what was loaded from it is the better evidence.
            if instr.opcode.category() < isa::Category::Texture {
                todo.extend(producers.into_iter().filter(|&producer| {
                    (only_copies || !self.is_known(producer, lane)) && seen.insert(producer)
                }));
            }
        }
        earliest
    }

    /// In the preamble's trace: the instruction behind an unknown const that the suspect of `main` reads.
    fn behind_consts(&self, main: &Search<'_>, suspect: Source) -> Option<usize> {
        let (code, steps) = (&self.emulator.program().code, &self.trace.steps);
        let (reader, repetition) =
            (&code[main.trace.steps[suspect.step].index], main.written(suspect).repetition);
        let mut words = reader.srcs.iter().filter_map(|src| match src.value {
            isa::Value::Const(word) => Some(word + if src.has(isa::Mods::REPEAT) { repetition } else { 0 }),
            _ => None,
        });
        words.find_map(|word| {
            let (step, name) = steps.iter().enumerate().rev().find_map(|(number, step)| {
                let store = Some(&code[step.index])
                    .filter(|instr| instr.opcode == Opcode::Stc && !instr.reads_a1())?;
                Some((number, step.reads.get(usize::from(word.checked_sub(store.fields.const_dst)?))?.name))
            })?;
            let start = self
                .producer(step, name, 0)
                .filter(|&source| reader.opcode == Opcode::Mov || !self.is_known(source, 0))?;
            Some(steps[self.earliest_unknown(start, 0).step].index)
        })
    }
}
