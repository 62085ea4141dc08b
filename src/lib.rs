//! The playground: a [`page`] that only draws, and a [`worker`] that compiles and runs.
//!
//! They are built as two WebAssembly programs, and share the questions and answers of `query`.

mod export;
mod lessons;
pub mod page;
mod query;
mod syntax;
mod views;
pub mod worker;
