//! The const file and the preamble: what is the same for a whole draw.

pub(super) mod hoist;
pub(super) mod preamble;
pub(super) mod push_constants;
pub(super) mod ubo_ranges;
