//! The driver's side of a shader run: resources, const layout and results.
//!
//! This crate knows neither NIR nor machine code. It holds the vocabulary that they share.

pub mod driver_param;
mod layout;
mod resource;
mod slot;
mod stage;

pub use layout::{ConstLayout, PushConsts, PushKind, Region, RegionKind, UboRange};
pub use resource::{Dim, ResourceName, Shape};
pub use slot::Slot;
pub use stage::Stage;
