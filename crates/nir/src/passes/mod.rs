//! Passes that know nothing of any GPU. Each takes valid SSA form, keeps it, and says whether it changed it.

mod bits;
mod bounds;
mod combine;
mod conditions;
mod conversions;
mod copy;
mod cse;
mod dead_code;
mod dead_flow;
mod demote;
mod divergence;
mod division;
mod duplicate;
mod expand;
#[cfg(test)]
mod expand_tests;
mod flatten;
mod fold;
mod forward;
mod ifs;
mod int64;
mod integer_rules;
mod invariants;
pub mod ir3_rules;
mod lcssa;
mod modifiers;
mod narrow;
mod peel;
mod phis;
mod places;
mod promote;
mod ranges;
mod rotate;
mod rules;
mod scalarize;
mod shrink;
mod simplify;
mod source_rules;
mod splice;
mod unroll;
mod widen;

pub use bits::{PossibleBits, simplify_bits};
pub use bounds::Bounds;
pub use combine::combine_accesses;
pub use conditions::propagate_conditions;
pub use conversions::expand_conversions;
pub use copy::{copy_propagate, propagate_into};
pub use cse::{eliminate_common_subexpressions, hoist_common_subexpressions};
pub use dead_code::remove_dead_code;
pub use dead_flow::remove_dead_control_flow;
pub use demote::repair_dominance;
pub(crate) use demote::{demote_phis, demote_to_registers};
pub use divergence::{Divergent, analyze_divergence, explain_divergence};
pub use division::divide_narrow_as_floats;
pub(crate) use duplicate::{Copies, size};
pub use expand::{expand_alu, expand_byte_dot_products};
pub use flatten::flatten_ifs;
pub use fold::fold_constants;
pub use forward::forward_memory;
pub use ifs::simplify_ifs;
pub use int64::lower_int64;
pub use integer_rules::INTEGER_RULES;
pub use invariants::hoist_invariants;
pub use lcssa::convert_to_lcssa;
pub(crate) use modifiers::{has_register_modifier, lower_register_modifiers};
pub use narrow::narrow_floats;
pub use peel::peel_loops;
pub use phis::{remove_trivial_phis, scalarize_phis};
pub use promote::promote_registers;
pub use ranges::fold_ranges;
pub use rotate::rotate_loops;
pub use rules::{GivenRules, RuleFault, Rules};
pub use scalarize::scalarize_alu;
pub use shrink::shrink_loads;
pub use source_rules::{COMPOUND_RULES, SOURCE_RULES};
pub use unroll::{unroll_loops, unroll_remaining_loops};
pub use widen::widen_loops;

use crate::{Function, Rewrite};

/// Bounds [`optimize`], whose passes could in principle undo each other.
const MAX_ROUNDS: usize = 16;

/// Cleans up until nothing changes: copies, constants, algebra, phis, repeated and dead code.
pub fn optimize(func: &mut Function) -> bool {
    let mut changed = false;
    for _ in 0..MAX_ROUNDS {
        // These feed each other instruction by instruction, so they share a sweep.
        let (mut uses, mut has_phis) = (None, false);
        let swept = func.rewrite(|b, value| {
            if b[value].is_phi() {
                has_phis = true;
                return phis::trivial_phi(b, value);
            }
            let copied = copy::propagate_into(b, value);
            if matches!(copied, Rewrite::Replace(_)) {
                return copied;
            }
            fold::fold(b, value).or_else(|| simplify::RULES.rewrite(b, value, &mut uses)).or_else(|| copied)
        });
        let pruned = remove_dead_control_flow(func);
        let merged = cse::merge_equals(func);
        changed |= remove_dead_code(func) | swept | pruned | (merged > cse::Merged::Nothing);
        // A sweep sees all that it has done to an instruction's sources, but for those of a loop's phis.
        if !(swept && has_phis || pruned || merged == cse::Merged::Operations) {
            break;
        }
    }
    changed
}
