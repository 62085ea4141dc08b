//! How many registers a shader may use, and at which counts it loses waves.

use isa::{Needs, Occupancy, Reg};
use launch::Stage;

use crate::target::Target;

/// Counts are in vec4s.
pub struct Budget<'a> {
    target: &'a Target<'a>,
    needs: Needs,
    /// Beyond this the shader could not be launched.
    pub most: u32,
}

impl<'a> Budget<'a> {
    /// All waves of a workgroup must be resident at once if it has a barrier.
    pub fn new(target: &'a Target<'a>, needs: Needs, has_barrier: bool) -> Self {
        let mut budget = Budget { target, needs, most: u32::from(Reg::FIBER_COUNT / 4) };
        let gpu = target.gpu;
        let fibers = needs.workgroup_fibers.unwrap_or(gpu.max_workgroup_fibers);
        let resident = if has_barrier && target.stage == Stage::Compute { fibers } else { 1 };
        let can_launch = |&vec4s: &u32| {
            let occupancy = budget.occupancy(vec4s);
            occupancy.waves() * (gpu.wave_size << u32::from(occupancy.double_threadsize)) >= resident
        };
        budget.most = (1..=budget.most).rev().find(can_launch).unwrap_or(0);
        budget
    }

    pub fn occupancy(&self, vec4s: u32) -> Occupancy {
        Occupancy::of(self.target.stage, self.target.gpu, &Needs { full_regs: vec4s, ..self.needs })
    }

    /// The most that can be used without running fewer fibers than `vec4s` would.
    pub fn step(&self, vec4s: u32) -> u32 {
        let capacity = |vec4s| {
            let occupancy = self.occupancy(vec4s);
            (occupancy.waves(), occupancy.double_threadsize)
        };
        let vec4s = vec4s.clamp(1, self.most.max(1));
        let wanted = capacity(vec4s);
        (vec4s..=self.most).take_while(|&more| capacity(more) == wanted).last().unwrap_or(vec4s)
    }
}
