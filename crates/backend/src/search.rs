//! Scheduling and allocation together: each limits the other, so several pairings are tried.

use std::cmp::Ordering;

use isa::Opcode;
use launch::Stage;

use crate::allocate::{self, Aim, Budget, Bundles, PER_VEC4, Packing};
use crate::error::{Error, Result};
use crate::ir::{Function, Liveness};
use crate::pipeline::{Pass, Pipeline};
use crate::schedule::{self, Plan, Scheduler};
use crate::target::Target;

pub const SCHEDULE: Pass =
    Pass::required("schedule", "Orders each block to hide delays, within a budget of registers.");
pub const ALLOCATE: Pass =
    Pass::required("allocate", "Packs the live ranges into registers, spilling if it must.");
pub const HOIST: Pass = Pass::optional("hoist", "Fills the wait before a branch with work from its arms.");
pub const RESCHEDULE: Pass =
    Pass::optional("reschedule", "Reorders again, now that the registers are known.");

struct Search<'a> {
    target: &'a Target<'a>,
    bundles: &'a Bundles,
    budget: Budget<'a>,
    scheduler: Scheduler<'a>,
    liveness: Liveness,
}

/// A schedule, and the vec4s that it was made to fit.
struct Attempt {
    plan: Plan,
    step: u32,
}

pub fn schedule_and_allocate(
    func: &mut Function,
    bundles: &Bundles,
    target: &Target,
    needs: isa::Needs,
    pipeline: &mut Pipeline,
) -> Result<Allocated> {
    let (gpu, budget) =
        (target.gpu, Budget::new(target, needs, func.insts().any(|inst| inst.is(Opcode::Bar))));
    if budget.most == 0 {
        return Err(Error::new(format!(
            "the waves of this workgroup do not all fit {} at once, as its barrier needs",
            gpu.name
        )));
    }
    let double_wave = matches!(target.stage, Stage::Fragment | Stage::Compute);
    let (mut search, attempt) = pipeline.produce(&SCHEDULE, func, |func| {
        let liveness = Liveness::at_block_edges(func);
        let scheduler = Scheduler::new(func, &liveness, gpu, double_wave);
        let mut search = Search { target, bundles, budget, scheduler, liveness };
        let attempt = search.schedule(func);
        attempt.plan.apply(func);
        (search, attempt)
    });
    let (is_as_planned, cycles) = pipeline.produce(&ALLOCATE, func, |func| search.allocate(func, attempt))?;
    if cfg!(debug_assertions) {
        allocate::check(func, gpu).map_err(|fault| Error::new(format!("internal error: {fault}")))?;
    }
    Ok(Allocated { cycles, is_as_planned, double_wave })
}

pub struct Allocated {
    /// As the schedule estimates them.
    pub cycles: u64,
    is_as_planned: bool,
    double_wave: bool,
}

/// The moves that only become possible, or necessary, once the registers are known.
pub fn refine(func: &mut Function, allocated: &Allocated, target: &Target, pipeline: &mut Pipeline) {
    let Allocated { mut is_as_planned, double_wave, .. } = *allocated;
    pipeline.run(&HOIST, func, |func| is_as_planned &= !schedule::hoist(func, target.gpu));
    pipeline.run(&RESCHEDULE, func, |func| {
        if !is_as_planned {
            schedule::reschedule(func, target.gpu, double_wave, target.tuning.beam / 2);
        }
    });
}

impl Search<'_> {
    /// Starts with as many waves as can be had, and gives some up if the rest gain enough.
    fn schedule(&mut self, func: &Function) -> Attempt {
        let (unlimited, fullest) = (self.scheduler.unlimited(func), self.budget.step(1));
        if unlimited.peak <= fullest * PER_VEC4 {
            return Attempt { plan: unlimited, step: fullest };
        }
        let least = self.scheduler.least_pressure(func, &unlimited, fullest * PER_VEC4);
        let mut step = self.budget.step(least.div_ceil(PER_VEC4));
        let mut best = Attempt { plan: self.scheduler.within(func, &unlimited, step * PER_VEC4), step };
        while step * PER_VEC4 < unlimited.peak && step < self.budget.most {
            step = self.budget.step(step + 1);
            if !self.budget.is_worth((best.step, best.plan.cost), (step, unlimited.cost)) {
                break;
            }
            let plan = self.scheduler.within(func, &unlimited, step * PER_VEC4);
            if self.budget.is_worth((best.step, best.plan.cost), (step, plan.cost)) {
                best = Attempt { plan, step };
            }
        }
        best
    }

    fn aim(&self, attempt: &Attempt) -> Aim {
        let comfortable = (attempt.plan.peak.div_ceil(PER_VEC4) + 1).min(attempt.step);
        Aim { comfortable, step: attempt.step, most: self.budget.most }
    }

    fn pack(&mut self, func: &Function, attempt: &Attempt) -> Packing {
        let aim = self.aim(attempt);
        allocate::pack(func, &mut self.liveness, self.bundles, self.target, aim)
    }

    /// `func` is in the attempt's order.
    fn allocate(&mut self, func: &mut Function, mut attempt: Attempt) -> Result<(bool, u64)> {
        let mut packing = self.pack(func, &attempt);
        let room = attempt.step * PER_VEC4;
        // Vectors leave gaps. If those cost waves, a schedule that leaves more room may win them back.
        for slack in [PER_VEC4 / 2, PER_VEC4 * 3 / 2, room] {
            let budget = room.saturating_sub(slack);
            if allocate::footprint(&packing) > attempt.step && attempt.plan.peak > budget {
                self.reconsider(
                    func,
                    &mut attempt,
                    &mut packing,
                    Ordering::is_lt,
                    |scheduler, func, plan| {
                        Some(scheduler.within(func, plan, budget)).filter(|other| other.peak < plan.peak)
                    },
                );
            }
        }
        if self.target.tuning.beam > 1 {
            attempt.step = self.budget.step(allocate::footprint(&packing));
            let (room, beam) = (attempt.step * PER_VEC4, self.target.tuning.beam);
            for budget in [room, room - PER_VEC4 / 2, 0] {
                let mut has_gain = false;
                let is_taken = self.reconsider(
                    func,
                    &mut attempt,
                    &mut packing,
                    Ordering::is_le,
                    |scheduler, func, plan| {
                        let other = scheduler.improved(func, plan, budget, beam);
                        has_gain = other.cost < plan.cost || other.preamble_cost < plan.preamble_cost;
                        has_gain.then_some(other)
                    },
                );
                if is_taken || !has_gain {
                    break;
                }
            }
        }
        Ok((allocate::commit(func, packing, self.target, self.aim(&attempt))?, attempt.plan.cycles))
    }

    /// Packs another plan, and takes it if `accepts` how its occupancy step compares with the present one.
    fn reconsider(
        &mut self,
        func: &mut Function,
        attempt: &mut Attempt,
        packing: &mut Packing,
        accepts: fn(Ordering) -> bool,
        replan: impl FnOnce(&mut Scheduler, &Function, &Plan) -> Option<Plan>,
    ) -> bool {
        attempt.plan.undo(func);
        if let Some(plan) = replan(&mut self.scheduler, func, &attempt.plan) {
            let other = Attempt { plan, step: attempt.step };
            other.plan.apply(func);
            let other_packing = self.pack(func, &other);
            let step_of = |packing: &Packing| match packing {
                Ok(_) => self.budget.step(allocate::footprint(packing)),
                Err(_) => u32::MAX,
            };
            if accepts(step_of(&other_packing).cmp(&step_of(packing))) {
                (*attempt, *packing) = (other, other_packing);
                return true;
            }
            other.plan.undo(func);
        }
        attempt.plan.apply(func);
        false
    }
}
