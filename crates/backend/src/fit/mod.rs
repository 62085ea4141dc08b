//! Makes the SSA form fit the hardware: operands that encode, and few enough special registers.

mod aliases;
mod immediates;
mod operands;
mod preamble_loads;
mod repeats;
mod special;

use crate::error::Result;
use crate::ir::Function;
use crate::resources::Resources;
use crate::target::Target;
pub use immediates::Immediates;
pub use preamble_loads::body as preamble_body;
pub use repeats::repeat_instead_of_copying;
pub use special::{assign_special_registers, use_scalar_predicates};

/// The moves that a table loaded by the preamble must save to be worth its copy.
const LEAST_FOR_COPY: usize = 2;
/// And to be worth a preamble that would otherwise be empty.
const LEAST_FOR_OWN_PREAMBLE: usize = 4;

/// Fits the operands, and returns the table of immediates. A binning pass must make do with the `given` one.
pub fn fit(
    func: &mut Function,
    target: &Target,
    resources: &mut Resources,
    given: Option<&Immediates>,
) -> Result<Immediates> {
    let mut immediates =
        given.map_or_else(|| Immediates::new(resources.room_for_immediates(target)), Immediates::frozen);
    if !target.gpu.loads_consts_by_preamble {
        operands::fit_operands(func, target.gpu, &mut immediates);
        return Ok(immediates);
    }
    match target.replaced {
        Some(replaced) => aliases::alias_render_targets_as(func, replaced)?,
        None => aliases::alias_render_targets(func, target.gpu),
    }
    let least = if preamble_loads::has_work(func) { LEAST_FOR_COPY } else { LEAST_FOR_OWN_PREAMBLE };
    if given.is_none() && !operands::has_immediates_for_table(func, least) {
        immediates = Immediates::default();
    }
    operands::fit_operands(func, target.gpu, &mut immediates);
    preamble_loads::load_immediates(func, &immediates, resources, target);
    if !target.needs_early_preamble() {
        preamble_loads::drop_if_idle(func);
    }
    Ok(immediates)
}
