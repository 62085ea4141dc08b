//! How many registers a shader may use, and at which counts it loses waves.

use isa::{Needs, Occupancy, Reg};
use launch::Stage;

use crate::target::Target;
use crate::units::{FullRegs, Vec4s};

pub struct Budget<'a> {
    target: &'a Target<'a>,
    needs: Needs,
    /// Beyond this the shader could not be launched.
    pub most: Vec4s,
}

/// A footprint, and the cost of the best schedule that fits it.
#[derive(Clone, Copy)]
pub struct Tradeoff {
    pub footprint: Vec4s,
    pub cost: u64,
}

impl<'a> Budget<'a> {
    /// All waves of a workgroup must be resident at once if it has a barrier.
    pub fn new(target: &'a Target<'a>, needs: Needs, has_barrier: bool) -> Self {
        let mut budget = Budget { target, needs, most: FullRegs(Reg::FIBER_COUNT).vec4s() };
        let gpu = target.gpu;
        let fibers = needs.workgroup_fibers.unwrap_or(gpu.max_workgroup_fibers);
        let resident = if has_barrier && target.stage == Stage::Compute { fibers } else { 1 };
        let can_launch = |&footprint: &Vec4s| {
            let occupancy = budget.occupancy(footprint);
            occupancy.waves() * (gpu.wave_size << u32::from(occupancy.double_threadsize)) >= resident
        };
        budget.most = (1..=budget.most.0).rev().map(Vec4s).find(can_launch).unwrap_or_default();
        budget
    }

    pub fn occupancy(&self, footprint: Vec4s) -> Occupancy {
        Occupancy::of(self.target.stage, self.target.gpu, &Needs { full_regs: footprint.0, ..self.needs })
    }

    /// Whether the cost falls enough to pay for the waves that the `larger` footprint loses. A tenth of the
    /// time is taken to go on waits that only other waves can hide, and so to grow as they get fewer.
    pub fn is_worth(&self, smaller: Tradeoff, larger: Tradeoff) -> bool {
        let before = self.occupancy(smaller.footprint);
        let after = self.occupancy(larger.footprint);
        let waves = u64::from(before.waves());
        let fewer = u64::from(after.waves());
        before.double_threadsize == after.double_threadsize
            && larger.cost * (9 * fewer + waves) <= smaller.cost * 10 * fewer
    }

    /// The top of the occupancy step that a footprint is on: the most that runs as many fibers.
    pub fn step(&self, footprint: Vec4s) -> Vec4s {
        let capacity = |vec4s| {
            let occupancy = self.occupancy(Vec4s(vec4s));
            (occupancy.waves(), occupancy.double_threadsize)
        };
        let mut same = footprint.0.clamp(1, self.most.0.max(1));
        let mut beyond = self.most.0 + 1;
        let wanted = capacity(same);
        while same + 1 < beyond {
            let middle = same.midpoint(beyond);
            if capacity(middle) == wanted { same = middle } else { beyond = middle }
        }
        Vec4s(same)
    }
}

/// What the NIR says of a shader's needs.
pub fn needs_of(shader: &nir::Shader) -> Needs {
    let info = &shader.info;
    let mut loops = 0;
    nir::visit_nodes(&shader.entry().body, &mut |node| {
        loops += u32::from(matches!(node, nir::Node::Loop(_)))
    });
    let has_fixed_workgroup = info.stage == Stage::Compute && !info.workgroup_size_is_variable;
    Needs {
        shared_size: info.shared_size,
        workgroup_fibers: has_fixed_workgroup.then(|| info.workgroup_invocations()),
        loops,
        ..Needs::default()
    }
}
