//! Compiles NIR to Adreno ir3 machine code.
//!
//! [`compile`] runs the stages, each a folder here: `lower` brings the NIR to its final form for one
//! GPU and variant key, `select` picks instructions, `optimize` and `fit` tidy them, `schedule` and
//! `allocate` give them an order and registers, and `legalize` makes them safe to run.

pub mod abi;
mod allocate;
mod best;
mod compile;
mod error;
mod fit;
mod interpret;
mod ir;
mod key;
mod legalize;
mod lower;
mod optimize;
mod options;
mod pipeline;
mod program;
mod sabotage;
mod schedule;
mod search;
mod select;
mod target;
mod timing;
mod varyings;

pub use compile::{Compiled, compile, passes};
pub use error::Error;
pub use interpret::Runnable;
pub use ir::{Origin, Printed};
pub use key::{Key, KeyField};
pub use legalize::{Cause, Provenance, Wait};
pub use lower::{Note, Resources};
pub use options::{DebugFlags, Effort, Facts, Options};
pub use pipeline::{Ir3, Observer, Pass, State, Unobserved};
