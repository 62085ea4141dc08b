//! Gives every bundle and loose value the lowest registers that are free for its whole life.
//!
//! This is priority-based allocation (Chow and Hennessy) by first fit, with no splitting: nothing is moved, so the
//! schedule stays as it was planned.
//!
//! Needs: lined-up vectors, and the live ranges of the final order. Ensures: values whose ranges overlap share no
//! register cell, and each bundle is consecutive; or else the file that ran out.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use isa::{Gpu, Reg};

use super::bundles::Bundles;
use super::grid::{Grid, Shape, Span};
use super::preferences::{self, Hint, Preferences};
use crate::ir::{Class, File, Function, Liveness, Point, Value};
use crate::units::FullRegs;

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
    pub comfortable: FullRegs,
    pub most: FullRegs,
}

pub struct Assignment {
    pub regs: SecondaryMap<Value, Option<Reg>>,
    /// The number of full registers up to the highest in use.
    pub footprint: FullRegs,
    /// Whether a register is reused while a queued instruction may still be using it. That false dependence takes a
    /// sync flag which the schedule has not planned for.
    pub needs_flags: bool,
}

/// What stays the same between attempts.
pub struct Assigner<'a> {
    func: &'a Function,
    gpu: &'a Gpu,
    liveness: &'a Liveness,
    preferences: Preferences,
    bundles: &'a Bundles,
    loose: Vec<Option<Value>>,
    /// Whether a full register has to be seen as two halves.
    has_merged_halves: bool,
}

/// Values that get consecutive registers.
#[derive(Clone, Copy)]
struct Run<'a> {
    values: &'a [Option<Value>],
    class: Class,
    /// In registers of its class.
    width: u16,
    /// Its first register, if the hardware dictates that.
    pinned: Option<u16>,
    /// The first register that would save moving it in the end.
    destination: Option<u16>,
    start: Point,
}

impl<'a> Assigner<'a> {
    pub fn new(func: &'a Function, gpu: &'a Gpu, liveness: &'a Liveness, bundles: &'a Bundles) -> Self {
        let mut has_merged_halves = false;
        let mut loose = Vec::with_capacity(func.values.len());
        for (value, info) in &func.values {
            if liveness.ranges[value].start().is_some() && !info.class.is_special() {
                has_merged_halves |= gpu.merged_regs && info.class == Class::fiber(true);
                loose.extend(bundles.place(value).is_none().then_some(Some(value)));
            }
        }
        let preferences = preferences::of(func, gpu, liveness);
        Assigner { func, gpu, liveness, preferences, bundles, loose, has_merged_halves }
    }

    /// Fails with the file that ran out.
    pub fn assign(&self, precedence: Precedence, limits: Limits) -> Result<Assignment, File> {
        let [mut fiber, mut split_halves, mut shared] = [(); 3].map(|()| Grid::new(self.liveness.end()));
        let mut assignment =
            Assignment { regs: SecondaryMap::new(), footprint: FullRegs(0), needs_flags: false };
        assignment.regs.resize(self.func.values.len());
        let runs = self.runs();
        let mut shape = Shape::default();
        for run in in_turn(&runs, precedence) {
            let grid = match run.class {
                Class { file: File::Shared, .. } => &mut shared,
                Class { half: true, .. } if !self.gpu.merged_regs => &mut split_halves,
                _ => &mut fiber,
            };
            self.draw(run, grid, &mut shape);
            let is_free = |base: u16, span| grid.is_free(&shape, self.first_cell(run.class, base), span);
            let base = run
                .pinned
                .or_else(|| self.choose(run, is_free, &assignment, limits))
                .ok_or(run.class.file)?;
            assignment.needs_flags |= !is_free(base, Span::InUse);
            grid.take(&shape, self.first_cell(run.class, base));
            run.members().for_each(|(position, value)| assignment.regs[value] = Some(Reg(base + position)));
            if run.class.file == File::Fiber {
                let end = (base + run.width).div_ceil(self.per_full(run.class));
                assignment.footprint = assignment.footprint.max(FullRegs(end));
            }
        }
        Ok(assignment)
    }

    fn runs(&self) -> Vec<Run<'_>> {
        let mut runs = Vec::with_capacity(self.loose.len() + 16);
        for values in self.bundles.iter().map(|run| &run[..]).chain(self.loose.chunks(1)) {
            let mut run = Run {
                values,
                class: Class::FULL,
                width: 0,
                pinned: None,
                destination: None,
                start: self.liveness.end(),
            };
            for (position, value) in run.members() {
                let info = self.func.values[value];
                run.class = info.class;
                run.width = values.len() as u16 + info.len - 1;
                run.pinned = run.pinned.or(info.reg.map(|reg| reg.0 - position));
                let destination =
                    self.preferences[value].destination.and_then(|reg| reg.0.checked_sub(position));
                run.destination = run.destination.or(destination);
                run.start =
                    self.liveness.ranges[value].start().map_or(run.start, |start| start.min(run.start));
            }
            runs.extend((run.width > 0).then_some(run));
        }
        runs
    }

    fn draw(&self, run: &Run, grid: &Grid, shape: &mut Shape) {
        shape.clear();
        let per_reg = self.cells_per_reg(run.class);
        for (position, value) in run.members() {
            let first = usize::from(position) * per_reg;
            for cell in first..first + usize::from(self.func.values[value].len) * per_reg {
                self.liveness.ranges[value]
                    .spans()
                    .iter()
                    .for_each(|span| grid.draw(shape, cell, span, Span::Live));
                self.preferences[value]
                    .in_use
                    .iter()
                    .for_each(|span| grid.draw(shape, cell, span, Span::InUse));
            }
        }
    }

    fn cells_per_reg(&self, class: Class) -> usize {
        if !class.half && (self.has_merged_halves || class.file == File::Shared) { 2 } else { 1 }
    }

    fn first_cell(&self, class: Class, reg: u16) -> usize {
        let first_reg = if class.file == File::Shared { Reg::FIRST_SHARED.0 } else { 0 };
        usize::from(reg - first_reg) * self.cells_per_reg(class)
    }

    /// How many register numbers of the class one full register of the footprint stands for.
    fn per_full(&self, class: Class) -> u16 {
        if class.half && (self.gpu.merged_regs || class.file == File::Shared) { 2 } else { 1 }
    }

    fn choose(
        &self,
        run: &Run,
        is_free: impl Fn(u16, Span) -> bool,
        so_far: &Assignment,
        limits: Limits,
    ) -> Option<u16> {
        let bases = |full_regs: FullRegs| -> Range<u16> {
            let (start, count) = match run.class.file {
                File::Shared => (Reg::FIRST_SHARED.0, Reg::SHARED_COUNT),
                _ => (0, (full_regs.min(limits.most).0 * self.per_full(run.class)).min(Reg::FIBER_COUNT)),
            };
            start..(start + count + 1).saturating_sub(run.width)
        };
        if let Some(base) =
            run.destination.filter(|base| bases(limits.most).contains(base) && is_free(*base, Span::Live))
        {
            return Some(base);
        }
        let is_idle = |base: &u16| is_free(*base, Span::InUse);
        if limits.comfortable > FullRegs(0) {
            let paid_for = bases(so_far.footprint.vec4s().full_regs());
            let mut hinted = run.members().filter_map(|(position, value)| {
                let Hint { other, distance } = self.preferences[value].hint?;
                (so_far.regs[other]?.0 + distance)
                    .checked_sub(position)
                    .filter(|base| paid_for.contains(base))
            });
            if let Some(base) = hinted.find(is_idle).or_else(|| bases(limits.comfortable).find(is_idle)) {
                return Some(base);
            }
        }
        bases(limits.most).find(|&base| is_free(base, Span::Live))
    }
}

impl<'a> Run<'a> {
    fn members(&self) -> impl Iterator<Item = (u16, Value)> + use<'a> {
        self.values.iter().zip(0..).filter_map(|(value, position)| Some((position, (*value)?)))
    }
}

/// Pinned runs go first; then those that the precedence favours, each as early as it starts.
fn in_turn<'r, 'a>(runs: &'r [Run<'a>], precedence: Precedence) -> impl Iterator<Item = &'r Run<'a>> {
    let priority = |run: &Run| {
        let cells = run.width * if run.class.half { 1 } else { 2 };
        match precedence {
            _ if run.pinned.is_some() => Priority::Pinned,
            _ if run.destination.is_some() => Priority::Favoured { cells },
            Precedence::Halves if run.class.half => Priority::Favoured { cells },
            Precedence::Widest | Precedence::Halves => Priority::Plain { cells },
            Precedence::Earliest => Priority::Plain { cells: 0 },
        }
    };
    let mut turns: Vec<_> = runs.iter().map(|run| (Reverse(priority(run)), run.start, run)).collect();
    turns.sort_by_key(|&(priority, start, _)| (priority, start));
    turns.into_iter().map(|(_, _, run)| run)
}

/// Lowest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Plain { cells: u16 },
    Favoured { cells: u16 },
    Pinned,
}
