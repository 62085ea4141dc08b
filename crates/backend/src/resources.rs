//! What the driver must set up for a shader.

pub use crate::lower::{ImageSlots, Resources};
