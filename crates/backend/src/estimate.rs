//! A cheap estimate of the time that the `timing` crate would find by replay. Scheduling, the budget of registers and
//! `--effort best` all minimise it.
//!
//! A wave costs its scheduler at least the time of the busiest unit. It also costs at least its own length, shared among
//! the waves that take turns there. Queues round off the corner between those two bounds, and so does their cubic norm.

use isa::{Category, Gpu, Kind, Occupancy, Opcode};
use launch::Stage;

use crate::ir::{Function, Inst};
use crate::timing::Unit;

/// No stall is so well hidden that more than this many cycles of it are worth a nop.
const DEAREST_NOP: f32 = 40.0;
/// The loops that count towards how often a block runs.
pub const COUNTED_LOOPS: u32 = 4;

/// What one wave of a function asks of the GPU. Times are in the wave's issue slots.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// The time of the busiest unit.
    busiest: f32,
    /// Its instructions, however often each runs.
    length: f32,
    schedulers: f32,
    /// Of a scheduler's places for further waves, the share that is filled.
    filled: f32,
}

/// What a schedule comes to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// The time of one wave alone, if a loop runs four times.
    pub cycles: u64,
    /// Each counted once.
    pub nops: u64,
}

impl Demand {
    pub fn of(func: &Function, gpu: &Gpu, stage: Stage) -> Demand {
        let rates = gpu.rates();
        let (mut alu, mut sfu, mut texture, mut length) = (0.0, 0.0, 0.0, 0.0);
        for block in func.blocks.values().filter(|block| !block.in_preamble) {
            let runs = block.frequency(COUNTED_LOOPS) as f32;
            for inst in &block.insts {
                length += f32::from(inst.opcode().is_some());
                match (Unit::of(inst, &func.values, gpu), inst.category()) {
                    (Unit::Alu, _) => alu += runs / alu_rate(inst, gpu),
                    (_, Some(Category::Sfu)) => sfu += runs / rates.sfu as f32,
                    (Unit::Queue { .. }, Some(Category::Texture) | None) => texture += runs,
                    _ => {}
                }
            }
        }
        // The two schedulers of a core share its texture unit.
        texture *= 2.0 * gpu.wave_size as f32 / rates.texture as f32;
        // Barriers and small dispatches leave a compute shader fewer waves than would fit.
        let filled = if stage == Stage::Compute { 0.5 } else { 1.0 };
        Demand {
            busiest: alu.max(sfu).max(texture).max(1.0),
            length,
            schedulers: rates.schedulers as f32,
            filled,
        }
    }

    fn waves_taking_turns(&self, occupancy: &Occupancy) -> f32 {
        1.0 + (occupancy.waves() as f32 / self.schedulers - 1.0).max(0.0) * self.filled
    }

    /// How long a wave keeps its scheduler.
    pub fn time(&self, cycles: u64, occupancy: &Occupancy) -> f32 {
        let shared = cycles as f32 / self.waves_taking_turns(occupancy);
        libm::cbrtf(cube(self.busiest) + cube(shared))
    }

    /// What is minimised. The model has other waves fill a nop, which is a guess, while the slots are certain, so
    /// a hundredth of them is worth two of the time.
    pub fn cost(&self, timing: Timing, occupancy: &Occupancy) -> f32 {
        self.time(timing.cycles, occupancy) * square(self.length + timing.nops as f32)
    }

    /// How many cycles of stall add as much to [`Self::cost`] as a nop does, for a wave that takes about so long.
    pub fn price_of_nop(&self, cycles: u64, occupancy: &Occupancy) -> u32 {
        let shared = cycles as f32 / self.waves_taking_turns(occupancy);
        let latency_s_part = cube(shared) / (cube(self.busiest) + cube(shared));
        (2.0 * cycles as f32 / (self.length * latency_s_part)).clamp(1.0, DEAREST_NOP) as u32
    }
}

fn square(x: f32) -> f32 {
    x * x
}

fn cube(x: f32) -> f32 {
    x * x * x
}

fn alu_rate(inst: &Inst, gpu: &Gpu) -> f32 {
    (match inst.opcode() {
        Some(opcode) if opcode.multiplies_integers() => gpu.rates().multiply,
        Some(opcode) if !matches!(Opcode::kind(opcode), Kind::Float | Kind::Other) => gpu.rates().integer,
        _ => 1.0,
    }) as f32
}
