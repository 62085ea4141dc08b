//! Buffers, arrays and textures: how they are named, where they live, and the accesses that the hardware has.

pub(super) mod access_sizes;
pub(super) mod atomics;
pub(super) mod bindings;
mod image_processing;
pub(super) mod images;
pub(super) mod locals;
pub(super) mod offsets;
pub(super) mod prefetch;
pub(super) mod sampler_key;
pub(super) mod textures;
