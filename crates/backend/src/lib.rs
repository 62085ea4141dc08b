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
mod estimate;
#[cfg(test)]
mod file_tests;
mod fit;
mod front_end;
mod interpret;
mod ir;
mod key;
mod legalize;
mod lower;
mod machine_passes;
mod optimize;
mod options;
mod pass;
mod pipeline;
mod program;
pub mod record;
mod replace;
mod resources;
mod sabotage;
mod schedule;
mod search;
mod select;
mod target;
mod timing;
mod units;
mod validate;
mod varyings;

pub use compile::{Compiled, passes};
pub use error::Error;
pub use front_end::prepare;
pub use interpret::Runnable;
pub use ir::{Origin, Printed};
pub use key::{Key, KeyField};
pub use legalize::{Cause, Provenance, Wait};
pub use lower::{ConstantTable, Note, tables_of_constants};
pub use options::{DebugFlags, Effort, Facts, Options};
pub use pass::Pass;
pub use pipeline::{Ir3, Observer, State, Unobserved};
pub use replace::Replaced;
pub use resources::Resources;

/// `shader` is as Mesa's variant compiler gets it, or in its final form.
pub fn compile(
    shader: &nir::Shader,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled, Error> {
    match options.effort {
        // Other tunings give other blocks, which the orders would not fit.
        Effort::Best if options.orders.is_empty() => best::compile(shader, options, observer),
        _ => compile::compile_tuned(shader, options, target::Tuning::FAST, observer),
    }
}
