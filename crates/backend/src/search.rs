//! Scheduling and allocation together: each limits the other, so several pairings are tried.
//!
//! Occupancy falls in steps as the register footprint grows. The search picks a step, has the
//! scheduler keep the pressure under it, and then sees whether the live ranges really pack into it.
//! This is integrated prepass scheduling after Goodman and Hsu, with the limit chosen by occupancy.

use isa::Needs;

use crate::allocate::{self, Aim, Budget, Bundles, Packing};
use crate::error::Result;
use crate::estimate::Demand;
use crate::ir::{BlockId, Function, Liveness};
use crate::record::Records;
use crate::schedule::{Distance, Plan, Proof, Scheduler};
use crate::target::Target;
use crate::units::{HalfRegs, Vec4s};

/// Giving up waves for shorter code may cost no more time than this. Else the nops in code that runs once would
/// outweigh a loop.
const MOST_SLOWDOWN: f32 = 1.1;

pub struct Search<'a> {
    target: &'a Target<'a>,
    budget: Budget<'a>,
    demand: Demand,
    price_of_nop: u32,
    scheduler: Scheduler<'a>,
    liveness: Liveness,
    /// The order that the function is in.
    attempt: Attempt,
    unused_orders: usize,
}

/// A schedule, and the footprint that it was made to fit.
struct Attempt {
    plan: Plan,
    step: Vec4s,
}

#[derive(Default)]
pub struct Allocated {
    /// By the estimate, in issue slots of a wave.
    pub time: f32,
    /// What the schedule took a nop to be worth, in cycles of stall.
    pub price_of_nop: u32,
    /// Whether the code will run as it was scheduled, with no spill code and no further sync flag.
    pub is_as_planned: bool,
    pub is_double_wave: bool,
    pub footprint: Vec4s,
    /// After a search, unless code has been spilled.
    pub distance: Option<Distance>,
    /// The blocks whose order was not the scheduler's to choose.
    pub given: Vec<BlockId>,
    /// How many of the orders that were given fit no block.
    pub unused_orders: usize,
    pub records: Records,
}

/// When another order's packing replaces the present one.
#[derive(Clone, Copy)]
enum Accept {
    IfMoreWaves,
    IfAsManyWaves,
}

impl<'a> Search<'a> {
    /// Orders the function for as many waves as can be had, and gives some up if the rest gain enough.
    pub fn schedule(func: &mut Function, target: &'a Target<'a>, needs: Needs) -> Result<Self> {
        let budget = Budget::new(target, needs, func.has_barrier());
        budget.require_launch(Vec4s(1))?;
        // Waves narrow only for a shader that needs half the file, and `reschedule` then plans for those.
        let latencies = target.gpu.model.latencies(budget.occupancy(Vec4s(1)).double_threadsize);
        let liveness = Liveness::at_block_edges(func);
        let mut scheduler = Scheduler::new(func, &liveness, target.gpu, latencies);
        let unused_orders = scheduler.take_given_orders(func, target);
        if target.records {
            scheduler.start_recording();
        }
        let demand = Demand::of(func, target.gpu, target.stage);
        let price_of_nop = demand.price_of_nop(
            scheduler.least_cycles(func),
            &budget.occupancy(
                func.blocks
                    .keys()
                    .map(|block| liveness.pressure_at_start(block).vec4s())
                    .max()
                    .unwrap_or_default(),
            ),
        );
        scheduler.set_price_of_nop(func, price_of_nop);
        let attempt = best_tradeoff(func, &mut scheduler, &budget, &demand);
        attempt.plan.apply(func);
        Ok(Search { target, budget, demand, price_of_nop, scheduler, liveness, attempt, unused_orders })
    }

    /// Gives every value a register. It may put the function in another order first.
    pub fn allocate(mut self, func: &mut Function, bundles: &Bundles) -> Result<Allocated> {
        let aim = self.aim(&self.attempt);
        let mut packing = allocate::pack(func, &mut self.liveness, bundles, self.target, aim);
        self.leave_room_for_gaps(func, bundles, &mut packing);
        let proof = (self.target.tuning.beam > 1 && self.target.schedules())
            .then(|| self.improve_by_search(func, bundles, &mut packing));
        let distance = proof
            .filter(|_| packing.is_ok())
            .map(|proof| self.scheduler.distance(&self.attempt.plan, &proof));
        let mut records = Records::default();
        if self.target.records {
            self.attempt.plan.undo(func);
            records.blocks = self.scheduler.record(func, &self.attempt.plan);
            self.attempt.plan.apply(func);
        }
        let committed = allocate::commit(func, packing, self.target, self.aim(&self.attempt))?;
        if self.target.records {
            records.allocation = allocate::record(func, bundles, &committed, self.target.gpu);
        }
        let is_double = |footprint| self.budget.occupancy(footprint).double_threadsize;
        let is_double_wave = is_double(committed.footprint);
        Ok(Allocated {
            time: self
                .demand
                .time(self.attempt.plan.timing.cycles, &self.budget.occupancy(committed.footprint)),
            price_of_nop: self.price_of_nop,
            is_as_planned: committed.is_as_planned && is_double_wave == is_double(Vec4s(1)),
            is_double_wave,
            footprint: committed.footprint,
            distance,
            given: self.scheduler.given_blocks(),
            unused_orders: self.unused_orders,
            records,
        })
    }

    fn aim(&self, attempt: &Attempt) -> Aim {
        let comfortable = (attempt.plan.peak.vec4s() + Vec4s(1)).min(attempt.step);
        Aim { comfortable, step: attempt.step, most: self.budget.most }
    }

    /// Vectors leave gaps. If those cost waves, a schedule of lower pressure may win them back.
    fn leave_room_for_gaps(&mut self, func: &mut Function, bundles: &Bundles, packing: &mut Packing) {
        let room = self.attempt.step.half_regs();
        for slack in [HalfRegs(4), HalfRegs(12), room] {
            let limit = room.saturating_sub(slack);
            if allocate::footprint(packing) > self.attempt.step && self.attempt.plan.peak > limit {
                self.reconsider(func, bundles, packing, Accept::IfMoreWaves, |scheduler, func, plan| {
                    Some(scheduler.within(func, plan, limit)).filter(|other| other.peak < plan.peak)
                });
            }
        }
    }

    /// Takes a faster order if it packs into the same step; failing that, looks for one under a lower limit.
    fn improve_by_search(&mut self, func: &mut Function, bundles: &Bundles, packing: &mut Packing) -> Proof {
        let mut first_proof = None;
        self.attempt.step = self.budget.step(allocate::footprint(packing));
        let room = self.attempt.step.half_regs();
        let beam = self.target.tuning.beam;
        for limit in [room, room - HalfRegs(4), HalfRegs(0)] {
            let mut has_gain = false;
            let is_taken =
                self.reconsider(func, bundles, packing, Accept::IfAsManyWaves, |scheduler, func, plan| {
                    let (other, proof) = scheduler.improved(func, plan, limit, beam);
                    first_proof.get_or_insert(proof);
                    has_gain = other.cost < plan.cost || other.preamble_cost < plan.preamble_cost;
                    has_gain.then_some(other)
                });
            if is_taken || !has_gain {
                break;
            }
        }
        first_proof.unwrap_or_default()
    }

    /// Packs the plan that `replan` makes of the present one. Returns whether that was accepted.
    fn reconsider(
        &mut self,
        func: &mut Function,
        bundles: &Bundles,
        packing: &mut Packing,
        accept: Accept,
        replan: impl FnOnce(&mut Scheduler, &Function, &Plan) -> Option<Plan>,
    ) -> bool {
        self.attempt.plan.undo(func);
        if let Some(plan) = replan(&mut self.scheduler, func, &self.attempt.plan) {
            let other = Attempt { plan, step: self.attempt.step };
            other.plan.apply(func);
            let aim = self.aim(&other);
            let other_packing = allocate::pack(func, &mut self.liveness, bundles, self.target, aim);
            let is_accepted = match accept {
                Accept::IfMoreWaves => self.step_of(&other_packing) < self.step_of(packing),
                Accept::IfAsManyWaves => self.step_of(&other_packing) <= self.step_of(packing),
            };
            if is_accepted {
                self.attempt = other;
                *packing = other_packing;
                return true;
            }
            other.plan.undo(func);
        }
        self.attempt.plan.apply(func);
        false
    }

    fn step_of(&self, packing: &Packing) -> Vec4s {
        packing.as_ref().map_or(Vec4s::MAX, |_| self.budget.step(allocate::footprint(packing)))
    }
}

/// Climbs the occupancy steps from the lowest that the function can fit, for as long as that could pay.
fn best_tradeoff(func: &Function, scheduler: &mut Scheduler, budget: &Budget, demand: &Demand) -> Attempt {
    let unlimited = scheduler.unlimited(func);
    let lowest = budget.step(Vec4s(1));
    if unlimited.peak <= lowest.half_regs() {
        return Attempt { plan: unlimited, step: lowest };
    }
    let least = scheduler.least_pressure(func, &unlimited, lowest.half_regs());
    let mut step = budget.step(least.vec4s());
    let mut best = Attempt { plan: scheduler.within(func, &unlimited, step.half_regs()), step };
    // A wave's slots are of another length once its size changes, so such steps are not compared.
    let is_worth = |best: &Attempt, plan: &Plan, step| {
        let [before, after] = [best.step, step].map(|footprint| budget.occupancy(footprint));
        before.double_threadsize == after.double_threadsize
            && demand.cost(plan.timing, &after) < demand.cost(best.plan.timing, &before)
            && demand.time(plan.timing.cycles, &after)
                < MOST_SLOWDOWN * demand.time(best.plan.timing.cycles, &before)
    };
    while step.half_regs() < unlimited.peak && step < budget.most {
        step = budget.step(step + Vec4s(1));
        if !is_worth(&best, &unlimited, step) {
            break;
        }
        let plan = scheduler.within(func, &unlimited, step.half_regs());
        if is_worth(&best, &plan, step) {
            best = Attempt { plan, step };
        }
    }
    best
}
