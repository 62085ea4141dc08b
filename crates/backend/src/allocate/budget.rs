//! How many registers a shader may use, and at which counts it loses waves.

use isa::{Category, Gpu, Limit, Needs, Occupancy, Reg};
use launch::Stage;

use crate::abi;
use crate::error::{Error, Result};
use crate::ir::Function;
use crate::target::Target;
use crate::units::{FullRegs, Vec4s};

pub struct Budget<'a> {
    target: &'a Target<'a>,
    needs: Needs,
    /// The fibers that must be resident at once.
    resident: u32,
    /// Beyond this the shader could not be launched, or would pass the limit that it was given.
    pub most: Vec4s,
}

impl<'a> Budget<'a> {
    /// All waves of a workgroup must be resident at once if it has a barrier.
    pub fn new(target: &'a Target<'a>, needs: Needs, has_barrier: bool) -> Self {
        let gpu = target.gpu;
        let fibers = needs.workgroup_fibers.unwrap_or(gpu.max_variable_workgroup_fibers);
        let resident = if has_barrier && target.stage == Stage::Compute { fibers } else { 1 };
        let mut budget = Budget { target, needs, resident, most: FullRegs(Reg::FIBER_COUNT).vec4s() };
        let can_launch = |&footprint: &Vec4s| budget.occupancy(footprint).fibers(gpu) >= resident;
        let allowed = target.most_registers.map_or(budget.most.0, |limit| limit.min(budget.most.0));
        budget.most = (1..=allowed).rev().map(Vec4s).find(can_launch).unwrap_or_default();
        budget
    }

    /// Fails if the GPU could not launch the shader with this footprint, or would hang at its barrier.
    pub fn require_launch(&self, footprint: Vec4s) -> Result<()> {
        let gpu = self.target.gpu;
        let occupancy = self.occupancy(footprint);
        let wave = gpu.wave_fibers(occupancy.double_threadsize);
        if self.needs.workgroup_fibers > Some(gpu.max_waves * wave) {
            let most = gpu.max_waves * wave;
            return Err(Error::new(format!(
                "in subgroups of {wave}, a workgroup has at most {most} invocations"
            )));
        }
        if occupancy.fibers(gpu) >= self.resident {
            return Ok(());
        }
        let cause = match occupancy.limits.iter().min_by_key(|(_, waves)| waves) {
            Some((Limit::BranchStack, _)) => {
                format!("fibers that part {} branches deep", self.needs.branchstack)
            }
            Some((Limit::Registers, _)) => "its registers".to_owned(),
            _ => "the wave slots".to_owned(),
        };
        Err(Error::new(format!(
            "the barrier needs all {} waves of this workgroup at once, but {cause} leave room for {} on {gpu}",
            self.resident.div_ceil(wave),
            occupancy.waves()
        )))
    }

    pub fn occupancy(&self, footprint: Vec4s) -> Occupancy {
        Occupancy::of(self.target.stage, self.target.gpu, &Needs { full_regs: footprint.0, ..self.needs })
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
pub fn needs_of(shader: &nir::Shader, gpu: &Gpu) -> Needs {
    let info = &shader.info;
    let mut loops = 0;
    nir::visit_nodes(&shader.entry().body, &mut |node| {
        loops += u32::from(matches!(node, nir::Node::Loop(_)))
    });
    let has_fixed_workgroup = info.stage == Stage::Compute && !info.workgroup_size_is_variable;
    Needs {
        shared_size: info.shared_size,
        workgroup_fibers: has_fixed_workgroup.then(|| info.workgroup_invocations()),
        double_threadsize: abi::requires_double_wave(info, gpu),
        loops,
        ..Needs::default()
    }
}

/// See [`isa::is_much_half_work`].
pub fn has_much_half_work(func: &Function) -> bool {
    let counted =
        func.insts().filter(|inst| inst.category().is_some_and(|category| category <= Category::Sfu));
    isa::is_much_half_work(counted.map(|inst| {
        inst.writes().any(|value| func.values[value].class.half) && inst.srcs.iter().any(|src| src.half)
    }))
}

/// Fails if the shader's results depend on a subgroup size that the GPU cannot give it.
pub fn require_subgroup_size(shader: &nir::Shader, gpu: &Gpu) -> Result<()> {
    let Some(size) = shader.info.required_subgroup_size else { return Ok(()) };
    if abi::requires_double_wave(&shader.info, gpu).is_none() && abi::shows_subgroup_size(shader) {
        return Err(Error::new(format!(
            "the header requires subgroups of {size}, which {gpu} lacks in this stage"
        )));
    }
    Ok(())
}
