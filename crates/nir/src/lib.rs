//! Mesa's NIR: the IR, its text, passes and an interpreter.
//!
//! A [`Shader`] holds [`Function`]s in SSA form with structured control flow. An instruction and the value
//! that it defines share one id, a [`Value`]. There are no use lists: a pass is a forward sweep
//! ([`Function::rewrite`]) that builds what it needs with a [`Builder`].

mod builder;
mod diagnostic;
mod frontend;
mod interp;
mod ir;
mod layout;
mod legacy;
pub mod limits;
mod ops;
pub mod passes;
pub mod paste;
mod samples;
mod text;
mod validate;

pub use builder::{Builder, Cursor, Rewrite};
pub use diagnostic::{Diagnostic, suggestion};
pub use frontend::{
    Bindings, Bound, Declaration, FRONT_END, Field, FrontEndPass, Members, Placement, Prepared, Sampled,
    Target, TextureClues, complete, front_end_for, texture_name,
};
pub use interp::{Liberty, RunOptions, Step, Watcher, interpret, interpret_watched};
pub use ir::*;
pub use launch::{Slot, Stage};
pub use ops::*;
pub use paste::parse;
pub use samples::{
    Explorer, PICTURE_SIZE, Sampling, Substitution, point_at_buffers, resource_names, sample_inputs,
};
pub(crate) use text::Line;
pub use text::{Parsed, Printed, print, print_legacy};
pub use validate::{require_known_operations, validate};
