//! Clean-ups on ir3 in SSA form.

mod cse;
mod dead_code;
mod fold;
mod scalar;

pub use cse::eliminate_common_subexpressions;
pub use dead_code::remove_dead_code;
pub use fold::fold_operands;
pub use scalar::{make_preamble_early, use_scalar_alu};
