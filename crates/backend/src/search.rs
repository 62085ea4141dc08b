//! Scheduling and allocation together: each limits the other, so several pairings are tried.

use isa::Opcode;

use crate::allocate::{self, Aim, Budget, Bundles, PER_VEC4};
use crate::error::{Error, Result};
use crate::ir::Function;
use crate::options::Effort;
use crate::pipeline::{Pass, Pipeline};
use crate::schedule::{self, Outcome, Scheduler, Tactic};
use crate::target::Target;

pub const SCHEDULE: Pass =
    Pass::required("schedule", "Orders each block to hide delays, within a budget of registers.");
pub const ALLOCATE: Pass =
    Pass::required("allocate", "Packs the live ranges into registers, spilling if it must.");
pub const HOIST: Pass = Pass::optional("hoist", "Fills the wait before a branch with work from its arms.");
pub const RESCHEDULE: Pass =
    Pass::optional("reschedule", "Reorders again, now that the registers are known.");

const EAGER: Tactic = Tactic { nop_weight: 4, thrift: 0, seed: 0 };
const THRIFTY: Tactic = Tactic { thrift: 8, ..EAGER };

fn tactics(effort: Effort) -> Vec<Tactic> {
    let mut tactics = vec![EAGER, THRIFTY];
    if effort == Effort::Best {
        let varied = |seed: u32| Tactic {
            nop_weight: [4, 16, 2][seed as usize % 3],
            thrift: [0, 4, 8, 16, 32][seed as usize % 5],
            seed,
        };
        tactics.extend((1..=20).map(varied));
    }
    tactics
}

struct Search<'a> {
    budget: Budget<'a>,
    scheduler: Scheduler<'a>,
    tactics: Vec<Tactic>,
    unscheduled: Function,
}

/// A schedule, and the vec4s that it was made to fit.
struct Attempt {
    func: Function,
    step: u32,
    outcome: Outcome,
}

pub fn schedule_and_allocate(
    func: &mut Function,
    bundles: &Bundles,
    target: &Target,
    needs: isa::Needs,
    pipeline: &mut Pipeline,
) -> Result<()> {
    let (gpu, budget) =
        (target.gpu, Budget::new(target, needs, func.insts().any(|inst| inst.is(Opcode::Bar))));
    if budget.most == 0 {
        return Err(Error::new(format!(
            "the waves of this workgroup do not all fit {} at once, as its barrier needs",
            gpu.name
        )));
    }
    let double_wave = budget.occupancy(1).double_threadsize;
    let (mut search, step, outcome) = pipeline.produce(&SCHEDULE, func, |func| {
        let scheduler = Scheduler::new(func, gpu, double_wave, budget.step(1) * PER_VEC4 * 2 / 3);
        let mut search =
            Search { budget, scheduler, tactics: tactics(target.effort), unscheduled: std::mem::take(func) };
        let attempt = search.schedule();
        *func = attempt.func;
        (search, attempt.step, attempt.outcome)
    });
    pipeline.produce(&ALLOCATE, func, |func| search.allocate(func, step, outcome, bundles, target))?;
    if cfg!(debug_assertions) {
        allocate::check(func, gpu).map_err(|fault| Error::new(format!("internal error: {fault}")))?;
    }
    pipeline.run(&HOIST, func, |func| schedule::hoist(func, gpu));
    let tactics = &search.tactics[..search.tactics.len() - 1];
    pipeline.run(&RESCHEDULE, func, |func| schedule::reschedule(func, gpu, double_wave, tactics));
    Ok(())
}

impl Search<'_> {
    fn attempt(&mut self, step: u32, slack: u32) -> Attempt {
        let mut func = self.unscheduled.clone();
        let outcome =
            self.scheduler.schedule(&mut func, (step * PER_VEC4).saturating_sub(slack), &self.tactics);
        Attempt { func, step, outcome }
    }

    /// Starts with as many waves as can be had, and gives some up while the rest gain enough. Each further
    /// wave hides less than the one before, so their worth is taken as the square root of their number.
    fn schedule(&mut self) -> Attempt {
        let step = self.budget.step(self.scheduler.least_pressure().div_ceil(PER_VEC4));
        let mut best = self.attempt(step, 0);
        while best.outcome.peak + PER_VEC4 > best.step * PER_VEC4 && best.step < self.budget.most {
            let step = self.budget.step(best.step + 1);
            let [now, then] = [best.step, step].map(|step| self.budget.occupancy(step));
            let is_worth_it = |cost: u64| {
                u128::from(cost).pow(2) * u128::from(now.waves())
                    <= u128::from(best.outcome.cost).pow(2) * u128::from(then.waves())
            };
            if now.double_threadsize != then.double_threadsize
                || !is_worth_it(best.outcome.cost - best.outcome.idle)
            {
                break;
            }
            let other = self.attempt(step, 0);
            if !is_worth_it(other.outcome.cost) {
                break;
            }
            best = other;
        }
        best
    }

    fn allocate(
        &mut self,
        func: &mut Function,
        step: u32,
        outcome: Outcome,
        bundles: &Bundles,
        target: &Target,
    ) -> Result<()> {
        let most = self.budget.most;
        let aim = |outcome: Outcome| Aim {
            comfortable: (outcome.peak.div_ceil(PER_VEC4) + 1).min(step),
            step,
            most,
        };
        let mut footprint = allocate::allocate(func, bundles, target, aim(outcome))?;
        // Vectors leave gaps. If those cost waves, a schedule that leaves more room may win them back.
        for slack in [PER_VEC4 / 2, PER_VEC4 * 3 / 2, step * PER_VEC4] {
            if footprint > step
                && outcome.peak > (step * PER_VEC4).saturating_sub(slack).max(self.scheduler.least_pressure())
            {
                let mut other = self.attempt(step, slack);
                let other_footprint =
                    allocate::allocate(&mut other.func, bundles, target, aim(other.outcome))?;
                if self.budget.step(other_footprint) < self.budget.step(footprint) {
                    (*func, footprint) = (other.func, other_footprint);
                }
            }
        }
        Ok(())
    }
}
