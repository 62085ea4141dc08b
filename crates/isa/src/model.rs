//! How long a GPU takes over the work whose latency varies. The scheduler plans with these estimates, and the
//! emulator counts cycles by them. They never change a result, and nothing here was measured by this project.
//!
//! The delay slots, which do decide results, are capabilities of the [`Gpu`]. `sstall` and `systall`
//! keep a copy of Mesa's estimates, so that they stay comparable with Mesa's whatever changes here.

use crate::{Category, Generation, Gpu, Opcode};

/// The estimates for one GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineModel {
    single_wave: Latencies,
    /// A slot of a double wave lasts two of the chip's cycles, so fewer slots pass during a load.
    double_wave: Latencies,
}

/// Issue slots from the one after an instruction until its flag stops stalling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latencies {
    /// cat4.
    pub sfu: u32,
    /// Workgroup memory, `ldlv`, `getfiberid` and `shfl`.
    pub local: u32,
    /// A write to a shared register, and the other results that `(ss)` awaits.
    pub shared: u32,
    /// `ldc`.
    pub ubo: Load,
    /// cat5.
    pub texture: Load,
    /// Any other load or atomic.
    pub memory: Load,
    /// Until a unit that reads its sources late has done so.
    pub operand_fetch: u32,
    /// Lost each time the wave does not go on with the next instruction.
    pub taken_branch: u32,
}

/// A latency that grows with the size of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    /// For one component.
    pub base: u32,
    /// What is added for one to four components.
    extra: [u32; 4],
}

/// How fast a core's units work. The `timing` crate says where each figure comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// These three are over the rate of 32-bit floats.
    pub integer: f64,
    pub multiply: f64,
    pub sfu: f64,
    /// Samples in a cycle.
    pub texture: f64,
    /// How many schedulers share the waves that [`Gpu::max_waves`] counts.
    pub schedulers: u32,
}

impl Rates {
    pub const A640: Rates = Rates { integer: 0.5, multiply: 0.45, sfu: 0.125, texture: 4.0, schedulers: 4 };
    pub const A660: Rates = Rates { integer: 1.0, multiply: 0.75, sfu: 0.167, texture: 4.0, schedulers: 2 };
    pub const X1_85: Rates = Rates { texture: 8.0, ..Rates::A660 };
}

impl Gpu {
    /// Those of the nearest chip of which they are known.
    pub fn rates(&self) -> &'static Rates {
        match self.has_scalar_alu {
            false => &Rates::A640,
            true if self.generation < Generation::A7xx => &Rates::A660,
            true => &Rates::X1_85,
        }
    }
}

impl MachineModel {
    /// The only generation that has been measured, so every GPU goes by it.
    pub const A6XX: MachineModel = {
        let single_wave = Latencies {
            // Mesa measured 8 with one wave on an a6xx, 9 with two and 10 with four.
            sfu: 10,
            // Mesa assumes the same as for cat4.
            local: 10,
            // Mesa takes the spacing that Qualcomm's compiler leaves.
            shared: 6,
            // Mesa measured these two with a warm cache.
            ubo: Load { base: 22, extra: [0, 4, 8, 12] },
            texture: Load { base: 51, extra: [0, 2, 11, 13] },
            // Mesa has one figure for all of these; it did not measure `ldg`.
            memory: Load { base: 110, extra: [0, 1, 2, 3] },
            // Our choice: the shortest latency that is known.
            operand_fetch: 6,
            // Our choice: nothing is known.
            taken_branch: 0,
        };
        // From the same sources.
        let double_wave = Latencies {
            ubo: Load { base: 14, extra: [0, 4, 8, 12] },
            texture: Load { base: 29, extra: [0, 1, 9, 10] },
            memory: Load { base: 86, extra: [0, 1, 1, 2] },
            ..single_wave
        };
        MachineModel { single_wave, double_wave }
    };

    pub fn latencies(&self, is_double_wave: bool) -> &Latencies {
        if is_double_wave { &self.double_wave } else { &self.single_wave }
    }
}

impl Latencies {
    /// For a result that `(ss)` awaits.
    pub fn ss(&self, opcode: Opcode) -> u32 {
        use Opcode::*;
        match opcode {
            Ldl | Ldlw | Ldlv | AtomicL | GetFiberId | Shfl => self.local,
            _ if opcode.category() == Category::Sfu => self.sfu,
            _ => self.shared,
        }
    }

    /// For a result of so many components that `(sy)` awaits.
    pub fn sy(&self, opcode: Opcode, components: u32) -> u32 {
        let load = match opcode {
            Opcode::Ldc | Opcode::LdcK => &self.ubo,
            _ if opcode.category() == Category::Texture => &self.texture,
            _ => &self.memory,
        };
        load.base.saturating_add(load.extra[components.clamp(1, 4) as usize - 1])
    }

    /// Each latency with its name, to list or to change.
    pub fn named(&mut self) -> [(&'static str, &mut u32); 8] {
        let Latencies { sfu, local, shared, ubo, texture, memory, operand_fetch, taken_branch } = self;
        [
            ("sfu", sfu),
            ("local", local),
            ("shared", shared),
            ("ubo", &mut ubo.base),
            ("texture", &mut texture.base),
            ("memory", &mut memory.base),
            ("operand_fetch", operand_fetch),
            ("taken_branch", taken_branch),
        ]
    }
}
