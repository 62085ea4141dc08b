//! What a stage reads and writes: inputs, outputs, system values, and the links between stages.

pub(super) mod clip;
pub(super) mod fragment;
pub(super) mod link;
pub(super) mod outputs;
pub(super) mod system_values;
pub(super) mod tessellation;
