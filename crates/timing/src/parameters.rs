//! The parameters of the model. Their names are in users' model files and links, so they never change.

use std::ops::RangeInclusive;

use crate::Unit;

/// The part of a launch's time that a parameter has a say in.
#[derive(Clone, Copy)]
pub(crate) enum Bearing {
    All,
    /// As much as this unit is busy.
    Rate(Unit),
    /// As much as no unit is busy, if this one is used at all.
    Latency(Unit),
}

pub(crate) struct Row {
    name: &'static str,
    range: RangeInclusive<f64>,
    is_whole: bool,
    /// By what factor a guess may be off.
    pub doubt: f64,
    pub bearing: Bearing,
    about: &'static str,
}

const WHOLE: bool = true;
const REAL: bool = false;

macro_rules! parameters {
    ($($parameter:ident $name:literal $is_whole:ident $range:expr, $doubt:literal $bearing:expr, $about:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Parameter { $(#[doc = $about] $parameter,)* }

        impl Parameter {
            pub const ALL: &'static [Parameter] = &[$(Parameter::$parameter,)*];
        }

        static TABLE: &[Row] = {
            use {Bearing::*, Unit::*};
            &[$(Row { name: $name, range: $range, is_whole: $is_whole, doubt: $doubt, bearing: $bearing, about: $about },)*]
        };
    };
}

parameters! {
    Clock "clock_mhz" REAL 10.0..=10_000.0, 1.3 All, "The shader clock, in MHz.";
    Processors "processors" WHOLE 1.0..=64.0, 1.5 All, "Shader processors. Each has its own workgroup memory and instruction cache.";
    Cores "cores" WHOLE 1.0..=8.0, 1.5 All, "Cores (uSPTPs) in a processor. Each has two schedulers, a register file, and units for textures and for loads and stores.";
    WaveSlots "wave_slots" WHOLE 1.0..=64.0, 1.5 Latency(Alu), "The most waves on a core.";
    RegisterKb "register_kb" WHOLE 1.0..=4096.0, 1.5 Latency(Alu), "A core's register file, in KB.";
    LaunchRate "launch_rate" REAL 0.25..=256.0, 2.0 Rate(Launch), "Fibers that a processor starts in a cycle.";
    Lanes "lanes" WHOLE 8.0..=128.0, 1.3 All, "32-bit float operations that a scheduler does in a cycle.";
    HalfRate "half_rate" REAL 0.25..=8.0, 1.3 Rate(Alu), "The rate of 16-bit arithmetic, over that of 32-bit.";
    IntegerRate "integer_rate" REAL 0.05..=4.0, 1.2 Rate(Alu), "The rate of integer and bit operations, over that of floats.";
    MultiplyRate "multiply_rate" REAL 0.02..=4.0, 1.1 Rate(Alu), "The rate of each integer multiply instruction, over that of floats.";
    SfuRate "sfu_rate" REAL 0.01..=1.0, 1.5 Rate(Sfu), "The rate of special functions, over that of floats.";
    SfuLatency "sfu_latency" REAL 0.25..=200.0, 1.2 Latency(Sfu), "Cycles from when a special function has taken its last fiber until its result.";
    BranchCycles "branch_cycles" REAL 0.25..=200.0, 1.2 Latency(Alu), "Cycles that a wave loses when it goes anywhere but to the next instruction.";
    BarrierCycles "barrier_cycles" REAL 0.25..=1000.0, 1.2 Latency(WorkgroupMemory), "Cycles from the last wave's arrival at a barrier until all go on.";
    InstructionKb "instruction_kb" WHOLE 1.0..=1024.0, 1.0 All, "A processor's instruction cache, in KB.";
    InstructionMiss "instruction_miss" REAL 0.25..=1000.0, 1.0 All, "Cycles to fetch 16 instructions that are not in that cache.";
    TextureRate "texture_rate" REAL 0.25..=64.0, 1.5 Rate(Texture), "Fibers that a texture unit serves in a cycle, with a bilinear filter.";
    TextureLatency "texture_latency" REAL 1.0..=2000.0, 1.5 Latency(Texture), "Cycles from the last of them until the result, if all hit L1.";
    TextureCacheKb "texture_cache_kb" WHOLE 1.0..=256.0, 1.2 Rate(Uche), "A core's texture L1, in KB.";
    TextureMiss "texture_miss" REAL 1.0..=2000.0, 1.2 Latency(Texture), "Further cycles for a texel that comes from UCHE.";
    TexelBytes "texel_bytes" WHOLE 1.0..=16.0, 1.0 All, "The size of a texel. Set 4 for RGBA8.";
    BufferRate "buffer_rate" REAL 0.1..=64.0, 2.0 Rate(LoadStore), "Fibers whose loads or stores a core sends off in a cycle.";
    BufferLatency "buffer_latency" REAL 1.0..=2000.0, 1.5 Latency(LoadStore), "Cycles from the last of them until the result, if all hit UCHE.";
    WorkgroupBytes "workgroup_bytes" REAL 1.0..=1024.0, 2.0 Rate(WorkgroupMemory), "Bytes of workgroup memory moved in a cycle, for each core.";
    WorkgroupLatency "workgroup_latency" REAL 1.0..=1000.0, 1.5 Latency(WorkgroupMemory), "Cycles until a word of workgroup memory, or of another fiber, has come.";
    UcheKb "uche_kb" WHOLE 32.0..=2048.0, 1.5 Rate(Dram), "UCHE, the cache that all processors share, in KB.";
    UcheBytes "uche_bytes" REAL 1.0..=1024.0, 2.0 Rate(Uche), "Bytes moved to or from UCHE in a cycle, for each core.";
    DramGbps "dram_gbps" REAL 1.0..=2000.0, 1.5 Rate(Dram), "The bandwidth of DRAM, in GB/s.";
    DramLatency "dram_latency_ns" REAL 1.0..=5000.0, 1.5 Latency(Dram), "Further nanoseconds for a line that is not in UCHE.";
}

impl Parameter {
    pub(crate) fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn from_name(name: &str) -> Option<Parameter> {
        Parameter::ALL.iter().copied().find(|parameter| parameter.name() == name)
    }

    pub fn about(self) -> &'static str {
        self.row().about
    }

    pub fn range(self) -> RangeInclusive<f64> {
        self.row().range.clone()
    }

    pub fn is_whole(self) -> bool {
        self.row().is_whole
    }
}
