//! What to change, where the model shows a clear cause.

use launch::Stage;
use timing::{Demands, Parameter, Residency, Unit};

use super::Timed;
use crate::Runner;

/// A smaller gain is within what the model can tell.
const LEAST_GAIN: f64 = 0.03;

pub(super) fn on(runner: &Runner, timed: &Timed) -> Vec<String> {
    let all = [
        fewer_registers(timed),
        less_memory(timed),
        part_filled(runner, timed),
        too_small(timed),
        scattered(timed),
    ];
    all.into_iter().flatten().collect()
}

/// The most registers with which a processor would hold more waves.
pub(super) fn next_step(Timed { model, sample, demands, estimate, .. }: &Timed) -> Option<u32> {
    let waves = |&registers: &u32| Residency::of(model, sample, Demands { registers, ..*demands }).waves;
    (1..demands.registers).rev().find(|registers| waves(registers) > estimate.residency.waves)
}

/// Replays the same code as if it needed less, and tells the gain.
fn gain(Timed { model, sample, estimate, .. }: &Timed, demands: Demands) -> Option<String> {
    let other = timing::estimate(model, sample, demands).ok()?;
    let gain = 1.0 - other.microseconds / estimate.microseconds;
    let (before, after) = (estimate.residency.waves, other.residency.waves);
    (gain >= LEAST_GAIN).then(|| {
        format!("gives a processor {after} waves in place of {before}, and saves {:.0}%", 100.0 * gain)
    })
}

fn fewer_registers(timed: &Timed) -> Option<String> {
    let registers = next_step(timed)?;
    let gain = gain(timed, Demands { registers, ..timed.demands })?;
    Some(match timed.demands.registers - registers {
        1 => format!("one vec4 register fewer {gain}"),
        count => format!("doing with {count} vec4 registers fewer {gain}"),
    })
}

fn less_memory(timed: &Timed) -> Option<String> {
    let Timed { model, sample, demands, estimate, .. } = timed;
    let kilobytes = model.gpu.workgroup_memory_bytes / 1024 / (estimate.residency.groups + 1);
    let smaller = Demands { workgroup_bytes: 1024 * kilobytes, ..*demands };
    let helps = kilobytes > 0 && Residency::of(model, sample, smaller).waves > estimate.residency.waves;
    Some(format!("keeping to {kilobytes} KB of workgroup memory {}", gain(timed, helps.then_some(smaller)?)?))
}

fn part_filled(runner: &Runner, Timed { sample, .. }: &Timed) -> Option<String> {
    let fibers: u32 = runner.executable.interface.driver.workgroup_size.iter().product();
    let (lanes, size) = (sample.waves_in_group() * sample.wave_size, sample.wave_size);
    (runner.stage() == Stage::Compute && 4 * fibers <= 3 * lanes && sample.all_groups > 1).then(|| {
        format!(
            "a workgroup of {fibers} leaves {}% of its lanes idle; make it a multiple of {size}",
            100 - 100 * fibers / lanes
        )
    })
}

fn too_small(Timed { model, sample, estimate, .. }: &Timed) -> Option<String> {
    let room = u64::from(model.count(Parameter::Processors) * estimate.residency.waves);
    let waves = sample.all_groups.saturating_mul(sample.waves_in_group().into());
    (estimate.bound().is_none() && waves <= room / 2).then(|| {
        format!(
            "the GPU holds {room} waves at once and this launch has {waves}, so more work would cost little"
        )
    })
}

fn scattered(Timed { sample, estimate, .. }: &Timed) -> Option<String> {
    let used = sample.share_used().filter(|&used| used <= 0.5)?;
    matches!(estimate.bound(), Some(Unit::Uche | Unit::Dram)).then(|| {
        format!(
            "loads and stores use {:.0}% of the bytes that they move; let neighbouring fibers touch neighbouring words",
            100.0 * used
        )
    })
}
