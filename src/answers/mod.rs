//! Answers the page's queries about its session. Nothing here knows of the browser.

mod bench;
mod code;
mod compare;
mod queries;
#[cfg(test)]
mod tests;

pub use bench::{Bench, Surroundings};

use crate::query::Query;

pub trait Answer: Query {
    fn answer(self, bench: &Bench) -> lab::Result<Self::Answer>;
}
