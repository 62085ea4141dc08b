//! Gives every bundle and loose value the lowest registers that are free for its whole life.
//!
//! Nothing is split or moved, so the schedule stays as it was planned.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use isa::{Flags, Gpu, Reg};

use super::bundles::Bundles;
use crate::ir::{Class, File, Function, LiveRange, Liveness, Point, Value};
use crate::timing::{Unit, cell};

/// Who chooses first. None is best for every shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precedence {
    Widest,
    Earliest,
    /// Only the lower registers of a merged file have halves.
    Halves,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Below this many full registers, one more is worth using to spare a sync flag.
    pub comfortable: u16,
    pub most: u16,
}

pub struct Assignment {
    pub regs: SecondaryMap<Value, Option<Reg>>,
    /// The number of full registers up to the highest in use.
    pub footprint: u16,
}

/// What stays the same between attempts.
pub struct Assigner<'a> {
    func: &'a Function,
    gpu: &'a Gpu,
    ranges: &'a SecondaryMap<Value, LiveRange>,
    /// The ranges, lengthened to where a queued instruction is known to be done with the value.
    calm_ranges: SecondaryMap<Value, LiveRange>,
    /// A value whose register, plus a distance, would be a good one.
    hints: SecondaryMap<Value, Option<(Value, u16)>>,
    bundles: &'a Bundles,
    loose: Vec<Option<Value>>,
}

struct Occupancy {
    exact: Vec<LiveRange>,
    calm: Vec<LiveRange>,
}

impl<'a> Assigner<'a> {
    pub fn new(func: &'a Function, gpu: &'a Gpu, liveness: &'a Liveness, bundles: &'a Bundles) -> Self {
        let ranges = &liveness.ranges;
        let is_loose = |value: &Value| ranges[*value].start().is_some() && bundles.place(*value).is_none();
        let loose = func.values.keys().filter(is_loose).map(Some).collect();
        Assigner {
            func,
            gpu,
            ranges,
            calm_ranges: calm_ranges(func, gpu, liveness),
            hints: hints(func),
            bundles,
            loose,
        }
    }

    /// Fails with the file that ran out.
    pub fn assign(&self, precedence: Precedence, limits: Limits) -> Result<Assignment, File> {
        let cells = || (0..cell::COUNT).map(|_| LiveRange::default()).collect();
        let mut occupancy = Occupancy { exact: cells(), calm: cells() };
        let mut assignment =
            Assignment { regs: SecondaryMap::with_capacity(self.func.values.len()), footprint: 0 };
        for run in self.runs(precedence) {
            let Some((position, first)) = members(run).next() else { continue };
            let info = self.func.values[first];
            let width = run.len() as u16 + info.len - 1;
            let base = match info.reg {
                Some(reg) => reg.0 - position,
                None => self.choose(run, width, &occupancy, &assignment, limits).ok_or(info.class.file)?,
            };
            for (position, value) in members(run) {
                assignment.regs[value] = Some(Reg(base + position));
                for cell in self.cells(value, base + position) {
                    occupancy.exact[cell].add_all(&self.ranges[value]);
                    occupancy.calm[cell].add_all(&self.calm_ranges[value]);
                }
            }
            if info.class.file == File::Fiber {
                assignment.footprint =
                    assignment.footprint.max((base + width).div_ceil(self.per_full(info.class)));
            }
        }
        Ok(assignment)
    }

    fn runs(&self, precedence: Precedence) -> Vec<&[Option<Value>]> {
        let mut runs: Vec<_> = self.bundles.iter().map(|run| &run[..]).chain(self.loose.chunks(1)).collect();
        runs.sort_by_cached_key(|run| {
            let info = members(run).next().map(|(_, value)| self.func.values[value]);
            let width = info.map_or(0, |info| {
                (run.len() + usize::from(info.len) - 1) * (2 - usize::from(info.class.half))
            });
            let rank = match precedence {
                Precedence::Widest => width,
                Precedence::Earliest => 0,
                Precedence::Halves => width + usize::from(info.is_some_and(|info| info.class.half)) * 1000,
            };
            let start = members(run).filter_map(|(_, value)| self.ranges[value].start()).min();
            (info.is_some_and(|info| info.reg.is_none()), Reverse(rank), start)
        });
        runs
    }

    /// How many register numbers of the class one full register of the footprint stands for.
    fn per_full(&self, class: Class) -> u16 {
        if class.half && (self.gpu.merged_regs || class.file == File::Shared) { 2 } else { 1 }
    }

    fn cells(&self, value: Value, reg: u16) -> impl Iterator<Item = usize> + use<> {
        let info = self.func.values[value];
        cell::of_regs(self.gpu, info.class, reg..reg + info.len).map(usize::from)
    }

    fn choose(
        &self,
        run: &[Option<Value>],
        width: u16,
        occupancy: &Occupancy,
        so_far: &Assignment,
        limits: Limits,
    ) -> Option<u16> {
        let (_, first) = members(run).next()?;
        let class = self.func.values[first].class;
        let bases = |full_regs: u16| -> Range<u16> {
            let (start, count) = match class.file {
                File::Shared => (Reg::FIRST_SHARED.0, Reg::SHARED_COUNT),
                _ => (0, (full_regs * self.per_full(class)).min(Reg::FIBER_COUNT)),
            };
            start..(start + count + 1).saturating_sub(width)
        };
        let fits = |base: u16, taken: &[LiveRange], ranges: &SecondaryMap<Value, LiveRange>| {
            members(run).all(|(position, value)| {
                self.cells(value, base + position).all(|cell| !taken[cell].overlaps(&ranges[value]))
            })
        };
        let is_free = |base: &u16| fits(*base, &occupancy.exact, self.ranges);
        let is_calm = |base: &u16| fits(*base, &occupancy.calm, &self.calm_ranges);
        let paid_for = bases(so_far.footprint.next_multiple_of(4).min(limits.most));
        let hinted = members(run).filter_map(|(position, value)| {
            let (other, distance) = self.hints[value]?;
            (so_far.regs[other]?.0 + distance).checked_sub(position).filter(|base| paid_for.contains(base))
        });
        let comfortable = bases(limits.comfortable.min(limits.most));
        let hinted = hinted.filter(|_| limits.comfortable > 0);
        hinted.chain(comfortable).find(is_calm).or_else(|| bases(limits.most).find(is_free))
    }
}

fn members(run: &[Option<Value>]) -> impl Iterator<Item = (u16, Value)> + '_ {
    run.iter().zip(0..).filter_map(|(value, position)| Some((position, (*value)?)))
}

/// A copy within one register disappears, and neighbours in consecutive ones can become one `(rptN)`.
fn hints(func: &Function) -> SecondaryMap<Value, Option<(Value, u16)>> {
    let mut hints = SecondaryMap::with_capacity(func.values.len());
    let mut suggest = |value: Value, other: Value, distance| {
        if func.values[value].class == func.values[other].class {
            hints[value] = Some((other, distance));
        }
    };
    for block in func.blocks.values() {
        for pair in block.insts.windows(2) {
            if let (Some(first), Some(second)) = (pair[0].result(), pair[1].result())
                && pair[0].op == pair[1].op
            {
                suggest(second, first, 1);
            }
        }
    }
    for inst in func.insts() {
        if let (Some(dst), Some(src)) = (inst.result(), inst.copied().and_then(|src| src.place.scalar())) {
            suggest(dst, src, 0);
            suggest(src, dst, 0);
        }
    }
    hints
}

/// Follows the code in address order to see where the flags that it needs anyway will stand.
fn calm_ranges(func: &Function, gpu: &Gpu, liveness: &Liveness) -> SecondaryMap<Value, LiveRange> {
    /// Bounds the work when stores pile up with no flag in sight.
    const MOST_WATCHED: usize = 32;
    let mut ranges = liveness.ranges.clone();
    let mut watched: Vec<(Value, Point, Flags)> = Vec::new();
    let mut awaited: SecondaryMap<Value, Option<(Point, Flags)>> = SecondaryMap::new();
    let mut last_flag = [(Flags::SS, Point(0)), (Flags::SY, Point(0))];
    for (id, block) in &func.blocks {
        for (index, inst) in block.insts.iter().enumerate() {
            let point = liveness.point(id, index);
            for (flag, last) in &mut last_flag {
                let is_pending = |value| {
                    awaited[value].is_some_and(|(since, flags)| flags.contains(*flag) && since >= *last)
                };
                if inst.reads().any(is_pending) {
                    *last = point;
                    watched
                        .extract_if(.., |entry| entry.2.contains(*flag))
                        .for_each(|(value, since, _)| ranges[value].add(since..point));
                }
            }
            inst.writes().for_each(|value| awaited[value] = None);
            if let Unit::Queue { result, frees } = Unit::of(inst, &func.values, gpu) {
                inst.writes().for_each(|value| awaited[value] = Some((point, result)));
                watched.extend(inst.reads().map(|value| (value, point, frees)));
                watched.extend(inst.writes().map(|value| (value, point.written(), result)));
                let excess = watched.len().saturating_sub(MOST_WATCHED);
                watched.drain(..excess).for_each(|(value, since, _)| ranges[value].add(since..point.skip(1)));
            }
        }
    }
    watched.into_iter().for_each(|(value, since, _)| ranges[value].add(since..liveness.end()));
    ranges
}
