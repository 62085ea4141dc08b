//! How wide a program's waves are, and how many of them a shader core can hold.

use launch::Stage;

use super::Needs;
use crate::{Category, Gpu, Operand, Program};

/// Workgroup memory is handed out in chunks of this many bytes.
const WORKGROUP_MEMORY_CHUNK: u32 = 1024;

/// A resource that bounds the number of waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    WaveSlots,
    Registers,
    BranchStack,
    WorkgroupMemory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occupancy {
    pub double_threadsize: bool,
    /// How many waves each resource that the program uses would allow.
    pub limits: smallvec::SmallVec<[(Limit, u32); 4]>,
}

impl Occupancy {
    /// `needs` gives the whole footprint here.
    pub fn of(stage: Stage, gpu: &Gpu, needs: &Needs) -> Occupancy {
        let double_threadsize = gpu.has_double_waves
            && needs.double_threadsize.unwrap_or_else(|| prefers_double_wave(stage, gpu, needs));
        let width = if double_threadsize { 2 } else { 1 };
        let share = |supply: u32, demand| Some(supply.checked_div(demand)? * gpu.wave_granularity);
        let memory = needs.workgroup_fibers.and_then(|fibers| {
            let wave_groups = fibers.div_ceil(gpu.wave_granularity * width * gpu.wave_size);
            let chunks = needs.shared_size.div_ceil(WORKGROUP_MEMORY_CHUNK);
            Some(
                share(gpu.workgroup_memory_bytes / WORKGROUP_MEMORY_CHUNK, chunks)?
                    .saturating_mul(wave_groups),
            )
        });
        let stack_entries = needs.branchstack.saturating_add(needs.branchstack % 2);
        let limits = [
            (Limit::WaveSlots, Some(gpu.max_waves)),
            (Limit::Registers, share(gpu.register_file, needs.full_regs.saturating_mul(width))),
            (Limit::BranchStack, gpu.branch_stack_pool.checked_div(stack_entries)),
            (Limit::WorkgroupMemory, memory),
        ];
        let limits = limits.into_iter().filter_map(|(limit, waves)| Some((limit, waves?))).collect();
        Occupancy { double_threadsize, limits }
    }

    pub fn waves(&self) -> u32 {
        self.limits.iter().map(|&(_, waves)| waves).min().unwrap_or(0)
    }

    /// How many fibers can be resident at once.
    pub fn fibers(&self, gpu: &Gpu) -> u32 {
        self.waves() * gpu.wave_fibers(self.double_threadsize)
    }
}

/// Mesa 26.1's rule. A double wave doubles the rate of 16-bit arithmetic, so such code takes it whenever it fits. Other
/// code takes it only if eight waves remain to hide latency.
fn prefers_double_wave(stage: Stage, gpu: &Gpu, needs: &Needs) -> bool {
    let share_of_file = if needs.has_much_half_work { gpu.register_file } else { gpu.register_file / 4 };
    let fits = needs.full_regs <= share_of_file / 2;
    needs.branchstack <= gpu.branch_stack
        && match (stage, needs.workgroup_fibers) {
            (Stage::Compute, Some(fibers)) if fibers <= gpu.wave_size => false,
            (Stage::Compute, Some(fibers)) if fibers > gpu.wave_size * gpu.max_waves => true,
            (Stage::Compute, None) if gpu.max_variable_workgroup_fibers > gpu.wave_size * gpu.max_waves => {
                true
            }
            (Stage::Compute | Stage::Fragment, _) => fits,
            _ => false,
        }
}

/// Whether over a fifth of the instructions of cat0 to cat4 go from halves to a half. Each is given by whether it does.
pub fn is_much_half_work(are_half: impl Iterator<Item = bool>) -> bool {
    let (halves, all) =
        are_half.fold((0, 0), |(halves, all), is_half| (halves + u32::from(is_half), all + 1));
    5 * halves > all
}

impl Program {
    /// See [`is_much_half_work`].
    pub fn has_much_half_work(&self) -> bool {
        let counted = self.unpadded_code().iter().filter(|instr| instr.opcode.category() <= Category::Sfu);
        let has_half = |operands: &[Operand]| operands.iter().any(|operand| operand.half);
        is_much_half_work(counted.map(|instr| has_half(&instr.dsts) && has_half(&instr.srcs)))
    }
}
