//! What a stage reads and writes: inputs, outputs, system values, and the links between stages.

pub(super) mod clip;
pub(super) mod fragment;
mod geometry;
mod helpers;
pub(super) mod link;
pub(super) mod output_key;
pub(super) mod outputs;
mod parameters;
mod shadow_register;
pub(super) mod system_values;
pub(super) mod tessellation;
