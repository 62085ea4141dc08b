//! How many waves a processor holds at once.

use crate::Parameter::{Cores, RegisterKb, WaveSlots};
use crate::{Model, Sample};

const VEC4_BYTES: u32 = 16;
const WORKGROUP_MEMORY_CHUNK: u32 = 1024;

/// What a shader needs in order to be resident.
#[derive(Clone, Copy, Debug)]
pub struct Demands {
    /// Its footprint, in vec4s.
    pub registers: u32,
    pub branch_stack: u32,
    pub workgroup_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residency {
    pub(crate) waves_on_core: u32,
    /// On a processor.
    pub groups: u32,
    pub waves: u32,
    /// A group has more waves than fit, and needs no others, so they start one by one.
    pub(crate) trickles: bool,
}

impl Residency {
    pub fn of(model: &Model, sample: &Sample, demands: Demands) -> Residency {
        let (gpu, cores, in_group) = (model.gpu, model.count(Cores), sample.waves_in_group());
        // No wave lies across two banks of the register file.
        let file = 1024 * model.count(RegisterKb);
        let banks = (file / (gpu.register_file * gpu.wave_size * VEC4_BYTES)).max(1);
        let by_registers = file / banks / (demands.registers.max(1) * sample.wave_size * VEC4_BYTES) * banks;
        let stack_pool = gpu.branch_stack_pool * model.count(WaveSlots) / gpu.max_waves;
        let by_stack = stack_pool.checked_div(demands.branch_stack.next_multiple_of(2)).unwrap_or(u32::MAX);
        let mut waves_on_core = model.count(WaveSlots).min(by_registers).min(by_stack).max(1);

        let has_barrier = sample.code.iter().any(|instr| instr.opcode == isa::Opcode::Bar);
        if has_barrier {
            waves_on_core = waves_on_core.max(in_group.div_ceil(cores));
        }
        let chunks = demands.workgroup_bytes.div_ceil(WORKGROUP_MEMORY_CHUNK);
        let by_memory = (gpu.workgroup_memory_bytes / WORKGROUP_MEMORY_CHUNK).checked_div(chunks);
        let room = cores * waves_on_core;
        let groups = (room / in_group).min(by_memory.unwrap_or(u32::MAX)).max(1);
        Residency { waves_on_core, groups, waves: room.min(groups * in_group), trickles: in_group > room }
    }
}
