//! Arithmetic: expansions into what the hardware has, and rewrites that make it cheaper.

pub(super) mod algebra;
pub(super) mod multiply;
pub(super) mod multiply_add;
pub(super) mod narrow;
pub(super) mod reassociate;
pub(super) mod subgroups;
pub(super) mod vectorize;
