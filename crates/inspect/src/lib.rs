//! What only the page needs, as typed data: the anatomy of code, a wave step by step, a run's inputs and results as
//! tables with the shader's types and names, and explanations of tokens.
//!
//! This is not a public API. `lab` gives those parts that were released in their released shapes.

mod anatomy;
pub mod constants;
mod debugger;
mod explain;
mod frame;
pub mod inputs;
mod lanes;
pub mod lines;
mod picture;
pub mod results;
mod signature;
mod values;
mod word;

pub use anatomy::{Accesses, Anatomy, Block, ConstRegion};
pub use debugger::Debugger;
pub use explain::{BitField, bit_fields, explain_assembly, explain_nir};
pub use frame::{
    Const, Event, Frame, FrameRequest, Lane, Moment, PendingWrite, Register, Stall, SyncFlags, Wait, Wave,
};
pub use lanes::{Issued, LanesOverTime};
pub use picture::Picture;
pub use signature::{Meaning, Signature};
pub use values::{LineValues, Value, inputs_of_lane, nir_values};
pub use word::{WordType, whole_number};
