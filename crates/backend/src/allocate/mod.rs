//! Register allocation.
//!
//! Copies are settled first, on the SSA form, so that the scheduler sees every instruction that will
//! run: `phis` and `vectors` decide which values share or adjoin registers. `assign` then packs the
//! scheduled code's live ranges into the file without adding any.

mod assign;
mod budget;
mod bundles;
mod grid;
mod inputs;
mod parallel_copy;
mod phis;
mod preferences;
mod record;
mod segment_tree;
mod spill;
mod vectors;
mod webs;

use isa::Reg;

use crate::error::{Error, Result, require};
use crate::ir::{File, Function, Liveness};
use crate::options::DebugFlags;
use crate::target::Target;
use crate::units::{HalfRegs, Vec4s};
pub use assign::Assignment;
use assign::{Assigner, Limits, Precedence};
pub use budget::{Budget, has_much_half_work, needs_of, require_subgroup_size};
pub use bundles::Bundles;
pub use inputs::{copy_input_registers, pin_inputs};
pub use phis::coalesce as coalesce_phis;
pub use record::record;
pub use vectors::line_up as line_up_vectors;

/// What allocation should try for.
#[derive(Clone, Copy)]
pub struct Aim {
    /// Up to here, registers are better spent than sync flags.
    pub comfortable: Vec4s,
    /// More would cost waves.
    pub step: Vec4s,
    pub most: Vec4s,
}

/// An assignment, or the file that ran out.
pub type Packing = std::result::Result<Assignment, File>;

/// More than any file has, if the values do not fit.
pub fn footprint(packing: &Packing) -> Vec4s {
    packing.as_ref().map_or(Vec4s::MAX, |assignment| assignment.footprint.vec4s())
}

pub struct Committed {
    pub footprint: Vec4s,
    /// Whether the code will run as it was scheduled, with no spill code and no further sync flag.
    pub is_as_planned: bool,
    /// The values from this one on come from spilling.
    first_temporary: usize,
    /// If spilling has changed them.
    bundles: Option<Bundles>,
}

/// Gives every value its register. If the packing failed, it spills until one succeeds.
pub fn commit(func: &mut Function, mut packing: Packing, target: &Target, aim: Aim) -> Result<Committed> {
    let gpu = target.gpu;
    let first_temporary = func.values.len();
    let mut room = spill::Room { total: aim.most.half_regs(), halves: HalfRegs(Reg::FIBER_COUNT.into()) };
    let mut bundles = None;
    let mut pack_anew = |func: &mut Function| {
        let bundles = bundles.insert(vectors::line_up(func));
        pack(func, &mut Liveness::at_block_edges(func), bundles, target, aim)
    };
    if target.debug.contains(DebugFlags::SPILL_ALL) && gpu.has_private_memory {
        spill::spill(func, spill::Room::default(), first_temporary, true);
        packing = pack_anew(func);
    }
    loop {
        match packing {
            Ok(assignment) => {
                func.values
                    .iter_mut()
                    .for_each(|(value, info)| info.reg = assignment.regs[value].or(info.reg));
                let is_as_planned = !assignment.needs_flags && func.values.len() == first_temporary;
                return Ok(Committed {
                    footprint: assignment.footprint.vec4s(),
                    is_as_planned,
                    first_temporary,
                    bundles,
                });
            }
            Err(File::Shared) => return Err(Error::unsupported("this many subgroup operations at once")),
            Err(_) => {}
        }
        // The file also fills up through gaps, so keep asking for more room until something gives.
        loop {
            if room.total == HalfRegs(0) {
                require(gpu, "private memory to spill registers to", |gpu| gpu.has_private_memory)?;
                return Err(Error::new(format!(
                    "the shader's arrays and vectors do not fit the {} vec4 registers that it may use",
                    aim.most.0
                )));
            }
            room = room.tightened();
            if spill::spill(func, room, first_temporary, gpu.has_private_memory) {
                break;
            }
        }
        packing = pack_anew(func);
    }
}

/// Takes the first way of packing that stays within the step, or else the tightest.
pub fn pack(
    func: &Function,
    liveness: &mut Liveness,
    bundles: &Bundles,
    target: &Target,
    aim: Aim,
) -> Packing {
    liveness.renew_ranges(func);
    let assigner = Assigner::new(func, target.gpu, liveness, bundles);
    let mut best = Err(File::Fiber);
    let attempts = [
        (Precedence::Widest, aim.comfortable),
        (Precedence::Widest, Vec4s(0)),
        (Precedence::Earliest, Vec4s(0)),
        (Precedence::Halves, Vec4s(0)),
    ];
    for (precedence, comfortable) in attempts {
        if precedence == Precedence::Halves && best.is_ok() {
            break;
        }
        let attempt = assigner
            .assign(precedence, Limits { comfortable: comfortable.full_regs(), most: aim.most.full_regs() });
        if footprint(&attempt) < footprint(&best) || best.is_err() {
            best = attempt;
        }
        if footprint(&best) <= aim.step {
            break;
        }
    }
    best
}
