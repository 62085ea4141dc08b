//! The latencies that vary on the hardware. They change cycle counts, and never a result.

use isa::{Category, Instr, Opcode};
use launch::Stage;

/// Cycles from the slot after an instruction until its flag stops stalling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latencies {
    /// cat4.
    pub sfu: u32,
    /// Workgroup memory, `ldlv`, `getfiberid` and `shfl`.
    pub local: u32,
    /// A write to a shared register, and the other results that `(ss)` awaits.
    pub shared: u32,
    /// `ldc` of one word; each further word adds 4.
    pub ubo: u32,
    /// cat5 with one component; more add up to 13.
    pub texture: u32,
    /// Any other load or atomic of one word; each further word adds 1.
    pub memory: u32,
    /// Until a unit that reads its sources late has done so.
    pub operand_fetch: u32,
    /// Lost each time the wave does not go on with the next instruction.
    pub taken_branch: u32,
    /// Two cycles of the chip make one slot, which halves what further components add.
    double_wave: bool,
}

impl Latencies {
    /// The estimates that Mesa's scheduler goes by. It takes fragment and compute shaders to use double waves.
    pub fn estimated(stage: Stage) -> Latencies {
        let double_wave = matches!(stage, Stage::Fragment | Stage::Compute);
        let [ubo, texture, memory] = if double_wave { [14, 29, 86] } else { [22, 51, 110] };
        Latencies {
            sfu: 10,
            local: 10,
            shared: 6,
            ubo,
            texture,
            memory,
            operand_fetch: 6,
            taken_branch: 0,
            double_wave,
        }
    }

    /// Each latency with its name, to list or to change.
    pub fn named(&mut self) -> [(&'static str, &mut u32); 8] {
        let Latencies {
            sfu,
            local,
            shared,
            ubo,
            texture,
            memory,
            operand_fetch,
            taken_branch,
            double_wave: _,
        } = self;
        [
            ("sfu", sfu),
            ("local", local),
            ("shared", shared),
            ("ubo", ubo),
            ("texture", texture),
            ("memory", memory),
            ("operand_fetch", operand_fetch),
            ("taken_branch", taken_branch),
        ]
    }

    /// For a result that `(ss)` awaits.
    pub(crate) fn short(&self, instr: &Instr) -> u32 {
        use Opcode::*;
        match instr.opcode {
            Ldl | Ldlw | Ldlv | AtomicL | GetFiberId | Shfl => self.local,
            opcode if opcode.category() == Category::Sfu => self.sfu,
            _ => self.shared,
        }
    }

    /// For a result that `(sy)` awaits.
    pub(crate) fn long(&self, instr: &Instr) -> u32 {
        let components = instr.dst_mask().count_ones().clamp(1, 4);
        match instr.opcode {
            Opcode::Ldc | Opcode::LdcK => self.ubo.saturating_add(4 * (components - 1)),
            opcode if opcode.category() == Category::Texture => self.sample(components),
            _ => self.memory.saturating_add(if self.double_wave { components / 2 } else { components - 1 }),
        }
    }

    pub(crate) fn sample(&self, components: u32) -> u32 {
        let extra = if self.double_wave { [0, 1, 9, 10] } else { [0, 2, 11, 13] };
        self.texture.saturating_add(extra[components.clamp(1, 4) as usize - 1])
    }
}
