//! Scheduling and allocation together: each limits the other, so several pairings are tried.

use isa::Opcode;

use crate::allocate::{self, Aim, Budget, Bundles, PER_VEC4};
use crate::error::{Error, Result};
use crate::ir::Function;
use crate::options::Effort;
use crate::pipeline::{Pass, Pipeline};
use crate::schedule::{self, Scheduler, Tactic};
use crate::target::Target;

pub const SCHEDULE: Pass =
    Pass::required("schedule", "Orders each block to hide delays, within the registers that cost no waves.");
pub const ALLOCATE: Pass =
    Pass::required("allocate", "Packs the live ranges into registers, spilling if it must.");
pub const RESCHEDULE: Pass =
    Pass::optional("reschedule", "Reorders again, now that the registers are known.");

const TACTIC: Tactic = Tactic { nop_weight: 4, thrift: 0, seed: 0 };
const THRIFTY: Tactic = Tactic { thrift: 8, ..TACTIC };

fn tactics(effort: Effort) -> Vec<Tactic> {
    let mut tactics = vec![TACTIC, THRIFTY];
    if effort == Effort::Best {
        tactics.extend((1..=30).map(|seed| Tactic {
            nop_weight: [4, 16, 2][seed as usize % 3],
            thrift: [0, 4, 8, 16, 32][seed as usize % 5],
            seed,
        }));
    }
    tactics
}

pub fn schedule_and_allocate(
    func: &mut Function,
    bundles: &Bundles,
    target: &Target,
    needs: isa::Needs,
    pipeline: &mut Pipeline,
) -> Result<()> {
    let budget = Budget::new(target, needs, func.insts().any(|inst| inst.is(Opcode::Bar)));
    if budget.most == 0 {
        return Err(Error::new(format!(
            "the waves of this workgroup do not all fit {} at once, as its barrier needs",
            target.gpu.name
        )));
    }
    let double_wave = budget.occupancy(1).double_threadsize;
    let tactics = tactics(target.effort);
    let unscheduled = func.clone();
    let (mut scheduler, step, peak) = pipeline.produce(&SCHEDULE, func, |func| {
        let mut scheduler = Scheduler::new(func, target.gpu, double_wave, budget.step(1) * PER_VEC4 * 2 / 3);
        let step = budget.step(scheduler.least_pressure().div_ceil(PER_VEC4));
        let peak = scheduler.schedule(func, step * PER_VEC4, &tactics);
        (scheduler, step, peak)
    });
    pipeline.produce(&ALLOCATE, func, |func| -> Result<()> {
        let aim =
            |peak: u32| Aim { comfortable: (peak.div_ceil(PER_VEC4) + 1).min(step), step, most: budget.most };
        let mut footprint = allocate::allocate(func, bundles, target, aim(peak))?;
        // Vectors leave gaps. If those cost waves, a schedule that leaves more room may win them back.
        for slack in [PER_VEC4 / 2, PER_VEC4 * 3 / 2, step * PER_VEC4] {
            let room = (step * PER_VEC4).saturating_sub(slack);
            if footprint <= step || peak <= room.max(scheduler.least_pressure()) {
                continue;
            }
            let mut other = unscheduled.clone();
            let peak = scheduler.schedule(&mut other, room, &tactics);
            let other_footprint = allocate::allocate(&mut other, bundles, target, aim(peak))?;
            if budget.step(other_footprint) < budget.step(footprint) {
                (*func, footprint) = (other, other_footprint);
            }
        }
        Ok(())
    })?;
    if cfg!(debug_assertions) {
        allocate::check(func, target.gpu).map_err(|fault| Error::new(format!("internal error: {fault}")))?;
    }
    pipeline.run(&RESCHEDULE, func, |func| {
        schedule::reschedule(func, target.gpu, double_wave, &tactics[..tactics.len() - 1])
    });
    Ok(())
}
