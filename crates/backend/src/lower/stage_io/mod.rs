//! What a stage reads and writes: inputs, outputs, system values, and the links between stages.

pub(super) mod clip;
pub(super) mod fragment;
mod geometry;
pub(super) mod link;
pub(super) mod output_key;
mod output_register;
pub(super) mod outputs;
pub(super) mod system_values;
pub(super) mod tessellation;
