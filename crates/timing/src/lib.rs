//! The time of a launch on the whole GPU.
//!
//! The emulator runs a [`Sample`] of the launch and notes what each wave issued and touched. That is replayed on a
//! model of one shader processor, with its share of the memory system, and scaled to the whole. Nothing here computes
//! a shader's values, and nothing was measured by this project: each parameter of the [`Model`] says where it is from.

mod cache;
mod chips;
mod costs;
mod estimate;
mod memory;
mod model;
mod parameters;
pub mod probes;
mod processor;
mod residency;
mod sample;
mod tally;
mod timeline;

pub use chips::was_checked;
pub use estimate::{Estimate, TooLong, estimate};
pub use model::{Model, Source};
pub use parameters::Parameter;
pub use residency::{Demands, Residency};
pub use sample::{Extent, Sample};
pub use tally::{Hits, LineTime, Tally, Unit};
pub use timeline::{Span, State, Timeline};
