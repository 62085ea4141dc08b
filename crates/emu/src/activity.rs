//! What waves asked of the GPU, without any of their values: all that it takes to time them together.

use std::ops::Range;

use isa::Category;
use launch::{BufferId, Inputs, Lookup, Stage, Texture, TextureId};

use crate::machine::Machine;
use crate::{Emulator, Fault, Mask, stages};

/// What recording a sector takes from the budget, which so bounds the memory too.
const SECTOR_COST: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    pub fibers: u32,
    /// The instructions that the wave issued, in order, by their indices.
    pub stretches: Vec<Range<u32>>,
    /// One for each prefetch, and then one for each instruction of cat5 or cat6 that it issued.
    pub accesses: Vec<Access>,
    /// Those of all accesses, in order.
    pub sectors: Vec<Sector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The enabled fibers. One that blends two levels of a texture counts twice.
    pub requests: u16,
    /// How many different sectors it touched.
    pub sectors: u16,
}

/// An aligned piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sector {
    pub resource: u16,
    pub index: u32,
}

impl Sector {
    pub const BYTES: u32 = 32;
    /// The resource that stands for the wave's own private memory.
    pub const PRIVATE: u16 = u16::MAX;
}

impl Activity {
    /// How many instructions it issued.
    pub fn steps(&self) -> u64 {
        self.stretches.iter().map(|stretch| stretch.len() as u64).sum()
    }
}

/// Gathers the activity of the waves that a machine launches.
pub(crate) struct Log {
    waves: Vec<Activity>,
    texel_bytes: u32,
    /// Of the instruction that is being issued.
    touched: Vec<Sector>,
    second_levels: u16,
}

impl Log {
    /// Gives the new wave's number.
    pub fn launch(&mut self, fibers: usize) -> usize {
        self.waves.push(Activity { fibers: fibers as u32, ..Activity::default() });
        self.waves.len() - 1
    }

    /// An access beyond a resource's end counts as if the resource went on.
    fn touch(&mut self, resource: u16, offset: u64, bytes: u32) {
        let sector = |byte: u64| byte / u64::from(Sector::BYTES);
        for index in sector(offset)..=sector(offset.saturating_add(u64::from(bytes.max(1)) - 1)) {
            let sector = Sector { resource, index: index as u32 };
            if self.touched.last() != Some(&sector) {
                self.touched.push(sector);
            }
        }
    }

    pub fn touch_buffer(&mut self, buffer: BufferId, offset: u64, bytes: u32) {
        self.touch(buffer.number() as u16 & 0x3fff, offset, bytes);
    }

    /// Private memory has the same word of all fibers side by side.
    pub fn touch_private(&mut self, offset: u32, bytes: u32, lane: usize) {
        for word in u64::from(offset / 4)..(u64::from(offset) + u64::from(bytes)).div_ceil(4) {
            self.touch(Sector::PRIVATE, 4 * (word * u64::from(Mask::BITS) + lane as u64), 4);
        }
    }

    pub fn touch_texel(&mut self, id: TextureId, texture: &Texture, position: [i32; 3], level: u32) {
        let offset = texture.tiled_index(position, level).wrapping_mul(self.texel_bytes.into());
        self.touch(id.number() as u16 & 0x3fff | 0x4000, offset, self.texel_bytes);
    }

    pub fn touch_sample(&mut self, id: TextureId, texture: &Texture, lookup: &Lookup, is_gather: bool) {
        let touch = |position, level| self.touch_texel(id, texture, position, level);
        let blends_levels = texture.visit_footprint(lookup, is_gather, touch);
        self.second_levels += u16::from(blends_levels);
    }

    /// Ends an access by so many fibers. Gives what it costs the budget.
    pub fn close_access(&mut self, wave: usize, fibers: u32) -> u64 {
        self.touched.sort_unstable();
        self.touched.dedup();
        let (activity, sectors) = (&mut self.waves[wave], self.touched.len() as u16);
        let requests = fibers as u16 + std::mem::take(&mut self.second_levels);
        activity.accesses.push(Access { requests, sectors });
        activity.sectors.append(&mut self.touched);
        SECTOR_COST * u64::from(sectors)
    }

    /// Notes instructions, of which only the last may be an access. Gives what that costs the budget.
    pub fn issued(&mut self, wave: Option<usize>, stretch: Range<u32>, last: Category, lanes: Mask) -> u64 {
        let Some(wave) = wave else {
            (self.touched, self.second_levels) = Default::default();
            return 0;
        };
        let stretches = &mut self.waves[wave].stretches;
        match stretches.last_mut().filter(|before| before.end == stretch.start) {
            Some(before) => before.end = stretch.end,
            None => stretches.push(stretch),
        }
        if matches!(last, Category::Texture | Category::Memory) {
            self.close_access(wave, lanes.count_ones())
        } else {
            0
        }
    }
}

/// A launch of which chosen parts are run. They share its memory, and each has the whole budget.
pub struct Recording<'a> {
    machine: Machine<'a>,
}

impl Emulator {
    /// A texel is taken to have `texel_bytes`.
    pub fn recording<'a>(&'a self, inputs: &'a Inputs, texel_bytes: u32) -> Result<Recording<'a>, Fault> {
        let mut machine = Machine::new(self, inputs);
        machine.log = Some(Log { waves: Vec::new(), texel_bytes, touched: Vec::new(), second_levels: 0 });
        if matches!(self.interface.driver.stage, Stage::Compute | Stage::Fragment) {
            machine.start()?;
        }
        Ok(Recording { machine })
    }
}

impl Recording<'_> {
    /// Runs the workgroup with this id, or the wave in this column and row of the picture. In the other stages it is
    /// the one vertex, patch or primitive of the inputs.
    pub fn run(&mut self, place: [u32; 3]) -> Result<Vec<Activity>, Fault> {
        self.machine.spent = 0;
        stages::run_one(&mut self.machine, place)?;
        Ok(self.machine.log.as_mut().map(|log| std::mem::take(&mut log.waves)).unwrap_or_default())
    }

    /// The preamble's cycles, the hazards and the warnings.
    pub fn finish(self) -> launch::RunResult {
        self.machine.finish(launch::RunResult::default()).result
    }
}
