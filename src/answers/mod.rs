//! Answers the page's queries about its session. Only `serve` knows of the browser.

mod bench;
mod code;
mod compare;
mod data;
mod debugging;
mod deciding;
mod exercises;
mod explaining;
mod libraries;
mod origins;
mod profiling;
mod queries;
mod serve;
#[cfg(test)]
mod tests;
mod verifying;

pub use bench::{Bench, Surroundings};
pub use serve::serve;

use crate::query::Query;

pub trait Answer: Query {
    fn answer(self, bench: &Bench) -> lab::Result<Self::Answer>;
}
