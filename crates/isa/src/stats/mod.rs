//! The figures of a program, counted as Mesa counts them.

mod footprint;
mod occupancy;
mod stalls;

use launch::Stage;
use serde::{Deserialize, Serialize};

pub use occupancy::{Limit, Occupancy, is_much_half_work};

use crate::{Flags, Gpu, Instr, Opcode, Program};

/// What a program asks of the GPU that its listing does not show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// Least footprints in vec4s: a relative access reaches a whole array, which the code does not name.
    pub full_regs: u32,
    pub half_regs: u32,
    pub branchstack: u32,
    /// Bytes of workgroup memory.
    pub shared_size: u32,
    /// Fibers in a workgroup, unless the size is variable or the stage has none.
    pub workgroup_fibers: Option<u32>,
    /// The wave size, where the API demands one.
    pub double_threadsize: Option<bool>,
    /// See [`is_much_half_work`].
    pub has_much_half_work: bool,
    /// Loops in the final NIR.
    pub loops: u32,
}

/// Static counts: a loop body counts once. Only `preamble_instrs`, `dwords`, `stp`, `ldp` and the
/// footprint include the preamble.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    /// Issue slots, nops included.
    pub instrs: u32,
    pub nops: u32,
    pub movs: u32,
    pub covs: u32,
    pub preamble_instrs: u32,
    pub full_regs: u32,
    pub half_regs: u32,
    pub constlen: u32,
    pub ss: u32,
    pub sy: u32,
    /// Estimated slots spent waiting at `(ss)`.
    pub sstall: u32,
    /// Estimated slots spent waiting at `(sy)`.
    pub systall: u32,
    /// Components stored to private memory.
    pub stp: u32,
    /// Components loaded from private memory.
    pub ldp: u32,
    pub max_waves: u32,
    pub loops: u32,
    /// The size of the binary, in 32-bit words.
    pub dwords: u32,
    /// Slots before the last varying read.
    pub last_baryf: u32,
    /// Slots before the helper fibers are stopped.
    pub last_helper: u32,
    pub by_category: [u32; 8],
}

impl Stats {
    /// Counts a program. The wave size that goes with `max_waves` is in [`Stats::occupancy`].
    pub fn of(program: &Program, gpu: &Gpu, needs: &Needs) -> Stats {
        let (full_regs, half_regs) = footprint::registers(program, gpu);
        let mut stats = Stats {
            full_regs: full_regs.max(needs.full_regs),
            half_regs: half_regs.max(needs.half_regs),
            constlen: footprint::constlen(program, gpu),
            loops: needs.loops,
            dwords: 2 * program.code.len() as u32,
            ..Stats::default()
        };
        let preamble = program.preamble();
        for (index, instr) in program.unpadded_code().iter().enumerate() {
            stats.count_private_memory(instr);
            if preamble.contains(&index) {
                stats.preamble_instrs += instr.slots();
            } else {
                stats.count(instr);
            }
        }
        (stats.sstall, stats.systall) = stalls::estimate(program, gpu);
        stats.max_waves = stats.occupancy(program.stage.unwrap_or(Stage::Compute), gpu, needs).waves();
        stats
    }

    pub fn occupancy(&self, stage: Stage, gpu: &Gpu, needs: &Needs) -> Occupancy {
        Occupancy::of(stage, gpu, &Needs { full_regs: self.full_regs, half_regs: self.half_regs, ..*needs })
    }

    fn count(&mut self, instr: &Instr) {
        let (repetitions, nop) = (instr.repetitions(), u32::from(instr.nop));
        match instr.opcode {
            Opcode::Nop => self.nops += repetitions,
            Opcode::Mov if instr.fields.ty == instr.fields.src_ty => self.movs += repetitions,
            Opcode::Mov => self.covs += repetitions,
            _ => {}
        }
        if instr.has(Flags::EI) && instr.opcode.reads_varying() {
            self.last_baryf = self.instrs;
        }
        if instr.has(Flags::EQ) {
            self.last_helper = self.instrs;
        }
        self.by_category[instr.opcode.category() as usize] += repetitions;
        self.by_category[0] += nop;
        self.nops += nop;
        self.instrs += instr.slots();
        self.ss += u32::from(instr.has(Flags::SS));
        self.sy += u32::from(instr.has(Flags::SY));
    }

    fn count_private_memory(&mut self, instr: &Instr) {
        match instr.opcode {
            Opcode::Stp => self.stp += u32::from(instr.fields.count),
            Opcode::Ldp => self.ldp += u32::from(instr.fields.count),
            _ => {}
        }
    }
}
