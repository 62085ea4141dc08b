//! How wide a program's waves are, and how many of them a shader core can hold.

use launch::Stage;

use super::Needs;
use crate::Gpu;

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

fn prefers_double_wave(stage: Stage, gpu: &Gpu, needs: &Needs) -> bool {
    let fits = needs.full_regs <= gpu.register_file / 2;
    let exceeds = |fibers| needs.workgroup_fibers.is_none_or(|size| size > fibers);
    let fills_single_waves = gpu.wave_size * gpu.max_waves;
    needs.branchstack <= gpu.branch_stack
        && match stage {
            Stage::Fragment => fits,
            Stage::Compute if needs.workgroup_fibers > Some(fills_single_waves) => true,
            Stage::Compute if gpu.prefers_double_compute_wave => fits && exceeds(gpu.wave_size),
            Stage::Compute => exceeds(fills_single_waves),
            _ => false,
        }
}
