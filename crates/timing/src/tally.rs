//! What a replay counts.

/// The replay's clock has this many ticks in a cycle, so that it can count in integers.
pub(crate) const TICKS: f64 = 1024.0;

pub(crate) fn ticks(cycles: f64) -> u64 {
    (cycles * TICKS + 0.5) as u64
}

/// What can limit a launch by its rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Alu,
    Sfu,
    Texture,
    LoadStore,
    WorkgroupMemory,
    Uche,
    Dram,
    Launch,
}

impl Unit {
    pub const ALL: [Unit; 8] = {
        use Unit::*;
        [Alu, Sfu, Texture, LoadStore, WorkgroupMemory, Uche, Dram, Launch]
    };

    pub fn name(self) -> &'static str {
        match self {
            Unit::Alu => "alu",
            Unit::Sfu => "sfu",
            Unit::Texture => "texture",
            Unit::LoadStore => "load_store",
            Unit::WorkgroupMemory => "workgroup_memory",
            Unit::Uche => "uche",
            Unit::Dram => "dram",
            Unit::Launch => "launch",
        }
    }
}

/// A unit that serves one request after another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Port {
    pub free_at: u64,
    pub busy: u64,
}

impl Port {
    /// Gives the time at which the request has been served.
    #[inline]
    pub fn take(&mut self, now: u64, duration: u64) -> u64 {
        self.free_at = self.free_at.max(now) + duration;
        self.busy += duration;
        self.free_at
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hits {
    pub hits: f64,
    pub misses: f64,
}

/// The cycles that all waves together spent at an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LineTime {
    pub cycles: f64,
    /// Of those, in waits for a flag, a barrier or the instruction itself.
    pub stalls: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub cycles: f64,
    /// For each [`Unit`], the mean cycles that one of them was busy.
    pub busy: [f64; Unit::ALL.len()],
    pub instruction_cache: Hits,
    pub texture_cache: Hits,
    pub uche: Hits,
    /// By instruction.
    pub lines: Vec<LineTime>,
}

impl Tally {
    pub(crate) fn counts_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        let caches = [&mut self.instruction_cache, &mut self.texture_cache, &mut self.uche];
        let hits = caches.into_iter().flat_map(|Hits { hits, misses }| [hits, misses]);
        let lines = self.lines.iter_mut().flat_map(|LineTime { cycles, stalls }| [cycles, stalls]);
        self.busy.iter_mut().chain(hits).chain(lines)
    }

    /// Joins each count but the time with that of `other`.
    pub(crate) fn combine(&mut self, mut other: Tally, join: impl Fn(f64, f64) -> f64) {
        self.counts_mut().zip(other.counts_mut()).for_each(|(own, other)| *own = join(*own, *other));
    }
}
