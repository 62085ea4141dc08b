//! What is public of each chip's speed. docs/profile.md has the sources' addresses.

use isa::{Generation, Gpu, Rates};

use crate::Parameter;
use crate::Source::{self, Documented, Guessed, Measured};

const MESA: &str = "Mesa's table of devices";
const ARCH_PROBE: &str = "ArchProbe";
const CHEESE: &str = "Chips and Cheese";
const AS_EN: &str = "the benchmarks of as-en";
const AS_A640: Source = Guessed("as on the a640");
const AS_A660: Source = Guessed("as on the a660");
const USUAL: Source = Guessed("usual for such a chip");

/// Names, processors, cores in each, the clock in MHz, and the bandwidth of DRAM in GB/s.
const CHIPS: &[(&[&str], u8, u8, u16, u8)] = &[
    (&["a605", "a608", "a610", "a612"], 1, 1, 900, 12),
    (&["a615", "a616", "a618", "a619", "a620"], 1, 2, 800, 14),
    (&["a621", "a623"], 2, 2, 600, 22),
    (&["a630"], 2, 2, 710, 28),
    (&["a640"], 2, 3, 585, 30),
    (&["a643"], 2, 2, 812, 22),
    (&["a644", "a663"], 3, 2, 700, 22),
    (&["a650"], 3, 2, 600, 38),
    (&["a660"], 3, 2, 790, 44),
    (&["a680"], 4, 3, 585, 58),
    (&["a690"], 8, 2, 690, 58),
    (&["a702"], 1, 1, 845, 6),
    (&["a725"], 4, 2, 580, 44),
    (&["a730"], 4, 2, 900, 44),
    (&["a735"], 3, 2, 1100, 58),
    (&["a740"], 6, 2, 700, 58),
    (&["a750"], 6, 2, 903, 66),
    (&["x1-45"], 3, 2, 1100, 115),
    (&["x1-85"], 6, 2, 1500, 115),
    (&["a810"], 1, 2, 1000, 22),
    (&["a829"], 4, 2, 1000, 66),
    (&["a830", "a840"], 6, 2, 1100, 72),
    (&["x2-85"], 8, 2, 1700, 130),
];

pub struct Chip {
    gpu: &'static Gpu,
    processors: f64,
    cores: f64,
    clock: f64,
    dram: f64,
}

impl Chip {
    pub fn of(gpu: &'static Gpu) -> Option<Chip> {
        let &(_, processors, cores, clock, dram) =
            CHIPS.iter().find(|(names, ..)| names.contains(&gpu.name))?;
        Some(Chip {
            gpu,
            processors: processors.into(),
            cores: cores.into(),
            clock: clock.into(),
            dram: dram.into(),
        })
    }

    /// From the a650 on, what Mesa says of waves and registers holds for each core. Before, it holds for two.
    fn is_later(&self) -> bool {
        self.gpu.has_scalar_alu
    }

    /// Most was measured on one a640, which stands in for the other chips.
    fn as_a640(&self, value: f64, origin: &'static str) -> (f64, Source) {
        (value, if self.gpu.name == "a640" { Measured(origin) } else { AS_A640 })
    }

    /// The same, where an a660 was measured too.
    fn as_either(&self, of_a640: f64, origin: &'static str, of_a660: f64) -> (f64, Source) {
        match self.gpu.name {
            "a660" => (of_a660, Measured(AS_EN)),
            _ if self.is_later() => (of_a660, AS_A660),
            _ => self.as_a640(of_a640, origin),
        }
    }

    pub fn value(&self, parameter: Parameter) -> (f64, Source) {
        use Parameter::*;
        let (gpu, name) = (self.gpu, self.gpu.name);
        let is_a7xx = gpu.generation == Generation::A7xx;
        match (parameter, name) {
            (Clock, "a630") => (self.clock, Documented("Linux's device tree")),
            (Clock, "a640" | "a730") => (self.clock, Documented(CHEESE)),
            (Clock, "a643" | "a660" | "a750") => {
                (self.clock, Documented("a device's specification or report"))
            }
            (Clock, _) => (self.clock, USUAL),
            (Processors, _) => (self.processors, Documented(MESA)),
            (Cores, "a630" | "a640") => (self.cores, Measured(ARCH_PROBE)),
            (Cores, "a643") => (self.cores, Measured("clpeak")),
            (Cores, _) if is_a7xx => (self.cores, Documented("Mesa's performance counters")),
            (Cores, _) => (self.cores, USUAL),
            (WaveSlots, "a640" | "a680") => (10.0, Documented("TensorFlow Lite")),
            (WaveSlots, _) if self.is_later() => (gpu.max_waves.into(), Documented(MESA)),
            (WaveSlots, _) => (f64::from(gpu.max_waves) / self.cores, Documented(MESA)),
            (RegisterKb, _) => {
                let banks = if self.is_later() { gpu.wave_granularity } else { 1 };
                ((banks * gpu.register_file * gpu.wave_size * 16 / 1024).into(), Documented(MESA))
            }
            (LaunchRate, _) => (16.0, Guessed("nothing is known")),
            (Lanes, "a630" | "a640") => (64.0, Measured(ARCH_PROBE)),
            (Lanes, _) => (gpu.wave_size.into(), Documented("Mesa: a single wave in a cycle")),
            (HalfRate, _) => (2.0, Documented("Mesa: a double wave in a cycle")),
            (IntegerRate, _) => self.as_either(Rates::A640.integer, CHEESE, Rates::A660.integer),
            // A 32-bit product takes three instructions, and was measured whole.
            (MultiplyRate, _) => self.as_either(Rates::A640.multiply, CHEESE, Rates::A660.multiply),
            (SfuRate, _) => self.as_either(Rates::A640.sfu, CHEESE, Rates::A660.sfu),
            (SfuLatency, _) => (2.0, Guessed("Mesa saw results after 8 to 10 cycles in all")),
            // A loop takes 16 cycles more than its body, and its test and jump issue for 8.
            (BranchCycles, _) => self.as_a640(8.0, ARCH_PROBE),
            (BarrierCycles, _) => (16.0, Guessed("nothing is known")),
            (InstructionKb, "a640") => (16.0, Measured(CHEESE)),
            (InstructionKb, _) => (if self.is_later() { 16.0 } else { 8.0 }, Documented(MESA)),
            (InstructionMiss, _) => (47.0, Guessed("the latency of UCHE on the a640")),
            (TextureRate, "x1-85") => (Rates::X1_85.texture, Documented("Qualcomm")),
            (TextureRate, _) if gpu.generation >= Generation::A7xx => {
                (Rates::X1_85.texture, Guessed("as on the X1-85"))
            }
            (TextureRate, _) => self.as_a640(Rates::A640.texture, CHEESE),
            (TextureLatency, _) => self.as_a640(74.0, ARCH_PROBE),
            (TextureCacheKb, _) => self.as_either(1.0, ARCH_PROBE, 2.0),
            // Fetching in order, where every second fetch misses, takes 18 cycles more.
            (TextureMiss, _) => self.as_a640(36.0, ARCH_PROBE),
            (TexelBytes, _) => (16.0, Documented("the inputs hold four words a texel")),
            (BufferRate, _) => (2.0, Guessed("the least that gives the bandwidth of vec4 loads on the a640")),
            // A step of a chase takes 66 cycles, of which 10 go on the next address.
            (BufferLatency, _) => self.as_a640(55.0, ARCH_PROBE),
            (WorkgroupBytes, "a630") => (28.0, Measured(ARCH_PROBE)),
            (WorkgroupBytes, _) => self.as_a640(29.5, ARCH_PROBE),
            (WorkgroupLatency, _) => self.as_a640(22.0, CHEESE),
            (UcheKb, _) => self.as_either(128.0, ARCH_PROBE, 128.0),
            (UcheBytes, "a630") => (30.0, Measured(ARCH_PROBE)),
            (UcheBytes, _) => self.as_a640(28.0, ARCH_PROBE),
            (DramGbps, "a630" | "a640") => (self.dram, Measured(ARCH_PROBE)),
            (DramGbps, _) => (self.dram, USUAL),
            // Fetching in order, where every fourth fetch misses, takes 40 ns more.
            (DramLatency, _) => self.as_a640(160.0, ARCH_PROBE),
        }
    }
}

/// Whether kernels whose times on this chip are public have been compared with the model.
pub fn was_checked(gpu: &Gpu) -> bool {
    matches!(gpu.name, "a640" | "a643")
}

/// By what factors the model itself may be too slow and too fast, whatever its parameters.
pub fn doubt(gpu: &Gpu) -> [f64; 2] {
    match gpu.name {
        // A little over its worst error on those kernels.
        _ if was_checked(gpu) => [1.25, 1.25],
        // One report has its arithmetic at half the rate that its lanes would give, and nobody knows why.
        "a630" => [1.5, 2.1],
        _ => [1.5, 1.5],
    }
}
