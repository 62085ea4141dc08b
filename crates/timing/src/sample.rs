//! The part of a launch that is really run.
//!
//! A launch is a grid of groups: workgroups, or single waves. It is cut into clusters of neighbours, so that the caches
//! see some locality, and clusters from all over it are run until there are enough or they have cost too much.

use emu::{Activity, Emulator, Fault, Sector, Tile};
use isa::{Category, Instr};
use launch::{Inputs, RunResult, Stage};
use rustc_hash::FxHashMap;

use crate::memory::SECTORS_IN_LINE;

/// A launch of at most so many waves is run whole and in order, since its groups may wait for each other.
const SMALL_LAUNCH: u64 = 64;
const MOST_WAVES: u64 = 384;
/// In lane-instructions. An access costs the emulator as much as many of those.
const MOST_WORK: u64 = 80_000_000;
const WORK_OF_STEP: u64 = 24;
const WORK_OF_REQUEST: u64 = 60;

/// What is launched, and how closely it is looked at.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Of a frame, in pixels. The stages before the rasteriser run that many times.
    pub size: [u32; 2],
    /// The sample is this many times smaller than usual.
    pub haste: u32,
}

pub(crate) struct Group {
    pub place: [u32; 3],
    pub waves: Vec<Activity>,
}

pub struct Sample {
    pub(crate) code: Vec<Instr>,
    pub(crate) prefetches: usize,
    pub wave_size: u32,
    pub(crate) groups: Vec<Group>,
    /// In the whole launch.
    pub all_groups: u64,
    /// How many vertices, patches or primitives share each wave. Only one of them was run.
    pub(crate) packing: u32,
    /// For each line that was touched, whether several clusters did. If so, any group may.
    pub(crate) is_common: FxHashMap<Sector, bool>,
    /// The standard error of the mean work of a group, as a share of it.
    pub error: f64,
    /// The preamble's cycles, the hazards and the warnings.
    pub result: RunResult,
}

impl Sample {
    pub fn record(
        emulator: &Emulator,
        inputs: &Inputs,
        extent: Extent,
        texel_bytes: u32,
    ) -> Result<Sample, Fault> {
        let grid = Grid::of(emulator, inputs, extent.size);
        let mut recording = emulator.recording(inputs, texel_bytes)?;
        let is_small = grid.groups().saturating_mul(grid.waves_in_group) <= SMALL_LAUNCH;
        let (mut groups, mut first_user, mut is_common) =
            (Vec::new(), FxHashMap::default(), FxHashMap::default());
        let (mut work, mut work_by_cluster) = (0, Vec::new());
        for (number, cluster) in grid.clusters(is_small).enumerate() {
            let waves = groups.len() as u64 * grid.waves_in_group;
            let haste = u64::from(extent.haste);
            if !is_small && number >= 2 && (waves * haste >= MOST_WAVES || work * haste >= MOST_WORK) {
                break;
            }
            let (first, work_before) = (groups.len(), work);
            for place in grid.places(cluster) {
                let waves = recording.run(place)?;
                work += waves.iter().map(work_of).sum::<u64>();
                for line in waves.iter().flat_map(|wave| &wave.sectors).map(|&sector| line_of(sector)) {
                    is_common.insert(line, *first_user.entry(line).or_insert(number) != number);
                }
                groups.push(Group { place, waves });
            }
            work_by_cluster.push((work - work_before) as f64 / (groups.len() - first) as f64);
        }

        let (wave_size, program) = (emulator.wave_size() as u32, emulator.program());
        let (mut all_groups, mut packing) = (grid.groups(), 1);
        if !matches!(emulator.interface().driver.stage, Stage::Compute | Stage::Fragment) {
            let fibers = groups.iter().flat_map(|group| &group.waves).map(|wave| wave.fibers).sum::<u32>();
            packing = (wave_size / fibers.max(1)).max(1);
            all_groups = (u64::from(extent.size[0]) * u64::from(extent.size[1])).div_ceil(packing.into());
        }
        groups.retain(|group| !group.waves.is_empty());
        let left_out = 1.0 - groups.len() as f64 / all_groups.max(1) as f64;
        Ok(Sample {
            code: program.code.clone(),
            prefetches: program.prefetches.len(),
            wave_size,
            all_groups: if groups.is_empty() { 0 } else { all_groups },
            groups,
            packing,
            is_common,
            error: standard_error(&work_by_cluster) * left_out.sqrt(),
            result: recording.finish(),
        })
    }

    pub fn sampled_groups(&self) -> u64 {
        self.groups.len() as u64
    }

    pub fn waves_in_group(&self) -> u32 {
        self.groups.first().map_or(1, |group| group.waves.len() as u32)
    }

    pub(crate) fn waves(&self) -> impl Iterator<Item = &Activity> {
        self.groups.iter().flat_map(|group| &group.waves)
    }

    /// Of the bytes that its loads and stores of buffers move, the share that they ask for.
    pub fn share_used(&self) -> Option<f64> {
        let (mut asked, mut moved) = (0, 0);
        for wave in self.waves() {
            let issued = wave.stretches.iter().flat_map(|it| &self.code[it.start as usize..it.end as usize]);
            let accesses = issued.filter(|instr| is_access(instr)).zip(&wave.accesses[self.prefetches..]);
            for (instr, access) in accesses.filter(|(instr, _)| instr.opcode.category() == Category::Memory) {
                let bytes = u64::from(access.sectors) * u64::from(Sector::BYTES);
                let in_request = u64::from(instr.fields.count.max(1)) * u64::from(instr.fields.ty.bits() / 8);
                (asked, moved) = (asked + bytes.min(u64::from(access.requests) * in_request), moved + bytes);
            }
        }
        (moved > 0).then(|| asked as f64 / moved as f64)
    }

    /// How many times the sample goes into the launch.
    pub(crate) fn scale(&self) -> f64 {
        self.all_groups as f64 / self.groups.len().max(1) as f64
    }

    /// How many lines the whole launch is taken to touch. Private memory makes that too many to say.
    pub(crate) fn footprint(&self) -> Option<f64> {
        let common = self.is_common.values().filter(|&&is_common| is_common).count();
        let lines = common as f64 + (self.is_common.len() - common) as f64 * self.scale();
        self.is_common.keys().all(|line| line.resource != Sector::PRIVATE).then_some(lines)
    }
}

/// Whether it has an [`emu::Access`].
pub(crate) fn is_access(instr: &Instr) -> bool {
    matches!(instr.opcode.category(), Category::Texture | Category::Memory)
}

/// The first sector of its line.
pub(crate) fn line_of(sector: Sector) -> Sector {
    Sector { index: sector.index - sector.index % SECTORS_IN_LINE, ..sector }
}

fn work_of(wave: &Activity) -> u64 {
    let requests: u64 = wave.accesses.iter().map(|access| u64::from(access.requests)).sum();
    wave.steps() * (u64::from(wave.fibers) + WORK_OF_STEP) + WORK_OF_REQUEST * requests
}

fn standard_error(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    if values.len() > 1 && mean > 0.0 { (squares / (count - 1.0) / count).sqrt() / mean } else { 0.0 }
}

/// A dispatch's layers are taken as further rows.
struct Grid {
    columns: u64,
    rows: u64,
    rows_in_layer: u64,
    waves_in_group: u64,
    /// A cluster's columns and rows.
    cluster: [u64; 2],
}

impl Grid {
    fn of(emulator: &Emulator, inputs: &Inputs, [width, height]: [u32; 2]) -> Grid {
        let (driver, program) = (&emulator.interface().driver, emulator.program());
        let has_locality = !program.prefetches.is_empty() || program.code.iter().any(is_access);
        let ([columns, rows, layers], waves_in_group, cluster) = match driver.stage {
            Stage::Compute => {
                let fibers =
                    driver.workgroup_size.iter().fold(1u64, |all, &side| all.saturating_mul(side.into()));
                let waves = fibers.div_ceil(emulator.wave_size() as u64).max(1);
                (inputs.workgroups, waves, [(4 / waves).max(1), 1])
            }
            Stage::Fragment => {
                let wave = Tile::of_wave_at(0, 0, emulator.wave_size());
                ([width.div_ceil(wave.width), height.div_ceil(wave.height), 1], 1, [2, 2])
            }
            _ => ([1; 3], 1, [1, 1]),
        };
        Grid {
            columns: columns.into(),
            rows: u64::from(rows) * u64::from(layers),
            rows_in_layer: rows.into(),
            waves_in_group,
            cluster: if has_locality { cluster } else { [1, 1] },
        }
    }

    fn groups(&self) -> u64 {
        self.columns.saturating_mul(self.rows)
    }

    /// The column and row of each cluster. Unless they are wanted in order, any first few of them are spread evenly:
    /// each step goes a share of the way across and down that no small fraction is near, as in Roberts' R2 sequence.
    fn clusters(&self, in_order: bool) -> impl Iterator<Item = [u64; 2]> + use<> {
        const ACROSS: f64 = 0.569_840_291;
        const DOWN: f64 = 0.754_877_666;
        let (columns, rows) = (self.columns.div_ceil(self.cluster[0]), self.rows.div_ceil(self.cluster[1]));
        let wide = |number: u64| u128::from(number);
        let count = wide(columns) * wide(rows);
        let ideal =
            wide((rows as f64 * DOWN) as u64) * wide(columns) + wide((columns as f64 * ACROSS) as u64);
        // With no common divisor, the steps reach every cluster once.
        let step = if in_order || count == 0 { None } else { (ideal..).find(|&step| gcd(step, count) == 1) };
        let start = if in_order { 0 } else { wide(rows / 2) * wide(columns) + wide(columns / 2) };
        (0..count).map(move |number| {
            let index = (start + number * step.unwrap_or(1)) % count;
            [(index % wide(columns)) as u64, (index / wide(columns)) as u64]
        })
    }

    fn places(&self, [column, row]: [u64; 2]) -> impl Iterator<Item = [u32; 3]> {
        let [across, down] = self.cluster;
        (row * down..self.rows.min((row + 1) * down)).flat_map(move |y| {
            let columns = column * across..self.columns.min((column + 1) * across);
            columns
                .map(move |x| [x, y % self.rows_in_layer, y / self.rows_in_layer].map(|along| along as u32))
        })
    }
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clusters_cover_each_group_once_and_start_spread_out() {
        let grid = Grid { columns: 45, rows: 30, rows_in_layer: 15, waves_in_group: 1, cluster: [2, 2] };
        let mut places = Vec::from_iter(grid.clusters(false).flat_map(|cluster| grid.places(cluster)));
        let quarters = places[..48].iter().map(|&[x, _, layer]| (x < 23, layer));
        assert_eq!(std::collections::BTreeSet::from_iter(quarters).len(), 4);
        assert_eq!(places.len(), 45 * 30);
        places.sort_unstable();
        places.dedup();
        assert_eq!(places.len(), 45 * 30);
    }
}
