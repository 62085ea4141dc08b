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

    fn occupancy(&self, vec4s: u32) -> Occupancy {
        Occupancy::of(self.target.stage, self.target.gpu, &Needs { full_regs: vec4s, ..self.needs })
    }

    /// Whether a schedule's cost falls enough to pay for the waves that its vec4s lose. A tenth of the
    /// time is taken to go on waits that only other waves can hide.
    pub fn is_worth(&self, (vec4s, cost): (u32, u64), (more_vec4s, other_cost): (u32, u64)) -> bool {
        let (now, then) = (self.occupancy(vec4s), self.occupancy(more_vec4s));
        let [waves, fewer] = [&now, &then].map(|occupancy| u64::from(occupancy.waves()));
        now.double_threadsize == then.double_threadsize
            && other_cost * (9 * fewer + waves) <= cost * 10 * fewer
    }

    /// The most that can be used without running fewer fibers than `vec4s` would.
    pub fn step(&self, vec4s: u32) -> u32 {
        let capacity = |vec4s| {
            let occupancy = self.occupancy(vec4s);
            (occupancy.waves(), occupancy.double_threadsize)
        };
        let vec4s = vec4s.clamp(1, self.most.max(1));
        let wanted = capacity(vec4s);
        let (mut same, mut beyond) = (vec4s, self.most + 1);
        while same + 1 < beyond {
            let middle = same.midpoint(beyond);
            if capacity(middle) == wanted { same = middle } else { beyond = middle }
        }
        same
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
