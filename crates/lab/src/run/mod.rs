//! `run`: a shader's code on the emulator.

mod anatomy;
mod debugger;
mod executable;
mod hints;
mod liveness;
mod picture;
mod report;
mod runner;

use std::collections::BTreeMap;

use launch::Inputs;
use serde::{Deserialize, Serialize};

pub use anatomy::{Accesses, Anatomy, Block, ConstRegion};
pub use debugger::{Event, Frame, FrameRequest, PendingWrite, Register, Stall, Wave};
pub(crate) use executable::Executable;
pub use picture::Strip;
pub use report::{Contents, Hazard, RunReport, word_text};
pub use runner::Runner;

use crate::{Error, ErrorKind, Options, Result};

/// The cycles after which a run is stopped, unless [`RunOptions::budget`] says otherwise.
pub const DEFAULT_BUDGET: u64 = emu::DEFAULT_BUDGET;

/// How a shader is run. Start from [`RunOptions::default`] and set what differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The inputs, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<String>,
    /// Code to run in the place of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing: Option<String>,
    /// The cycles after which a run is stopped, if not the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<u64>,
    /// The latencies that differ from the estimates, by the names of [`latencies`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub latencies: BTreeMap<String, u32>,
}

/// The name of each latency, and its estimate for a fragment or compute shader, or else for the other stages.
pub fn latencies(fragment_or_compute: bool) -> Vec<(&'static str, u32)> {
    let stage = if fragment_or_compute { launch::Stage::Fragment } else { launch::Stage::Vertex };
    emu::Latencies::estimated(stage).named().into_iter().map(|(name, cycles)| (name, *cycles)).collect()
}

/// Runs a shader once: one vertex, one fragment or a whole dispatch.
pub fn run(source: &str, options: &Options, run: &RunOptions) -> Result<RunReport> {
    let shader = nir::parse(source)
        .map_err(|errors| {
            let first = &errors[0];
            Error::new(ErrorKind::Source, &first.message).at(source, first.origin.line, first.origin.column)
        })?
        .shader;
    let inputs = run.given_inputs()?.unwrap_or_default();
    let Some(listing) = &run.listing else {
        return Err(Error::new(ErrorKind::Options, "give the code to run as a listing"));
    };
    let executable = Executable::of_listing(listing, &shader, options)?;
    let outcome = executable.emulator(run)?.run(&inputs).map_err(|fault| executable.error(&fault))?;
    Ok(RunReport::new(outcome.result, outcome.work.issue_slots))
}

impl RunOptions {
    pub(crate) fn given_inputs(&self) -> Result<Option<Inputs>> {
        let read = |text: &String| {
            Inputs::from_json(text).map_err(|error| {
                Error::new(ErrorKind::Inputs, error.message).at(text, error.line, error.column)
            })
        };
        self.inputs.as_ref().map(read).transpose()
    }
}
