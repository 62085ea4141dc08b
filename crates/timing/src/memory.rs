//! The texture caches, UCHE and DRAM, as one processor sees them.
//!
//! An access takes its turn at every unit on its way at the moment that it is issued, and is done when the last of them
//! has served it. So no unit idles while a request is held up before it.

use emu::Sector;

use crate::Parameter::*;
use crate::cache::Cache;
use crate::sample::line_of;
use crate::tally::{Port, ticks};
use crate::{Hits, Model, Sample};

/// In a line of UCHE. A line of a texture cache is one sector.
pub const SECTORS_IN_LINE: u32 = 2;
const LINE_BYTES: u32 = SECTORS_IN_LINE * Sector::BYTES;

/// Whose access it is.
#[derive(Clone, Copy)]
pub struct Owner {
    pub core: usize,
    pub slot: usize,
    /// How often the sample has been gone through. Each time, what only one cluster touches stands for other memory.
    pub lap: usize,
}

pub struct Memory<'a> {
    sample: &'a Sample,
    texture_caches: Vec<Cache>,
    /// `None` if all that the launch touches fits. It is then taken to be there from the launch before.
    uche: Option<Cache>,
    warm_hits: f64,
    pub uche_port: Port,
    pub dram_port: Port,
    sector_time: u64,
    line_time: u64,
    texture_miss: u64,
    dram_latency: u64,
}

impl<'a> Memory<'a> {
    /// DRAM is shared among `processors` that have work.
    pub fn new(model: &Model, sample: &'a Sample, processors: u64) -> Memory<'a> {
        let fits =
            sample.footprint().is_some_and(|lines| lines * f64::from(LINE_BYTES) <= 1024.0 * model[UcheKb]);
        let dram_bytes = model[DramGbps] * 1000.0 / model[Clock] / processors as f64;
        let texture_cache = Cache::new(model.count(TextureCacheKb), Sector::BYTES);
        Memory {
            sample,
            texture_caches: vec![texture_cache; model.count(Cores) as usize],
            uche: (!fits).then(|| Cache::new(model.count(UcheKb), LINE_BYTES)),
            warm_hits: 0.0,
            uche_port: Port::default(),
            dram_port: Port::default(),
            sector_time: ticks(f64::from(Sector::BYTES) / (model[UcheBytes] * model[Cores])),
            line_time: ticks(f64::from(LINE_BYTES) / dram_bytes),
            texture_miss: ticks(model[TextureMiss]),
            dram_latency: ticks(model[DramLatency] * model[Clock] / 1000.0),
        }
    }

    fn address(&self, sector: Sector, owner: Owner) -> u64 {
        let copy = match sector.resource {
            Sector::PRIVATE => owner.slot,
            _ if owner.lap == 0 || self.sample.is_common[&line_of(sector)] => 0,
            _ => owner.lap,
        };
        u64::from(sector.resource) << 48 | u64::from(copy as u16) << 32 | u64::from(sector.index)
    }

    /// When the last of the sectors is in the core's texture cache.
    pub fn fetch(&mut self, now: u64, sectors: &[Sector], owner: Owner) -> u64 {
        let mut done = now;
        for &sector in sectors {
            let address = self.address(sector, owner);
            let (line, is_hit) = self.texture_caches[owner.core].use_line(address);
            let mut ready_at = line.ready_at;
            if !is_hit {
                ready_at = self.through_uche(now, address, false) + self.texture_miss;
                self.texture_caches[owner.core].fill(address, ready_at);
            }
            done = done.max(ready_at);
        }
        done
    }

    /// When the last of the sectors has come from UCHE, or has been taken by it.
    pub fn transfer(&mut self, now: u64, sectors: &[Sector], owner: Owner, writes: bool) -> u64 {
        sectors
            .iter()
            .fold(now, |done, &sector| done.max(self.through_uche(now, self.address(sector, owner), writes)))
    }

    /// A store fetches nothing. The first to a line pays for writing it back.
    fn through_uche(&mut self, now: u64, address: u64, writes: bool) -> u64 {
        let moved = self.uche_port.take(now, self.sector_time);
        let Some(uche) = &mut self.uche else {
            self.warm_hits += 1.0;
            return moved;
        };
        let (line, is_hit) = uche.use_line(address / u64::from(SECTORS_IN_LINE));
        if writes && !std::mem::replace(&mut line.is_dirty, true) {
            return moved.max(self.dram_port.take(now, self.line_time));
        }
        if !is_hit {
            line.ready_at = self.dram_port.take(now, self.line_time) + self.dram_latency;
        }
        moved.max(line.ready_at)
    }

    pub fn texture_hits(&self) -> Hits {
        let sum = |count: fn(&Cache) -> f64| self.texture_caches.iter().map(count).sum();
        Hits { hits: sum(|cache| cache.hits.hits), misses: sum(|cache| cache.hits.misses) }
    }

    pub fn uche_hits(&self) -> Hits {
        self.uche.as_ref().map_or(Hits { hits: self.warm_hits, misses: 0.0 }, |uche| uche.hits)
    }
}
