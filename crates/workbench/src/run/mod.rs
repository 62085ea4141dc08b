//! `run`: a shader's code on the emulator.

mod constant_data;
mod executable;
mod infer;
mod interpreter;
pub mod liveness;
mod picture;
mod report;
mod runner;
mod unknowns;

use std::collections::BTreeMap;

use launch::{Inputs, InputsError, Names, WrittenInputs};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use executable::Executable;
pub(crate) use interpreter::Subject;
pub use interpreter::{check_inputs, sample_inputs};
pub use picture::{LARGEST_PICTURE, Strip};
pub use report::{Contents, Hazard, RunReport, word_text};
pub use runner::{Nir, Parts, Runner};
pub(crate) use unknowns::Unknowns;

use crate::recognise::{Code, Paste};
use crate::{Error, ErrorKind, Options, Result};

/// The cycles after which a run is stopped, unless [`RunOptions::budget`] says otherwise.
pub const DEFAULT_BUDGET: u64 = emu::DEFAULT_BUDGET;

/// How a shader is run. Start from [`RunOptions::default`] and set what differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The inputs, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<String>,
    /// Without inputs, which samples to make, and whether to mix in zeros, infinities and the like.
    #[serde(skip_serializing_if = "is_default")]
    pub seed: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub edge_values: bool,
    /// Whether each pointer among the samples gets a buffer. They always do in [`verify`](crate::verify()).
    #[serde(skip_serializing_if = "is_default")]
    pub real_pointers: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub engine: Engine,
    /// Code to run in the place of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing: Option<String>,
    /// The cycles after which a run is stopped, if not the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<u64>,
    /// How many sets of inputs [`verify`](crate::verify()) searches beyond the samples, if not as many as it sees fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tries: Option<u32>,
    /// The latencies that differ from the estimates, by the names of [`latencies`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub latencies: BTreeMap<String, u32>,
    /// For [`profile`](crate::profile()): a model file, as JSON with `parameters` by name and perhaps their `gpu`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// What [`run`] runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Machine code, on the emulator.
    #[default]
    Emu,
    /// The NIR, on the interpreter.
    Nir,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The name of each latency, and its estimate for a double wave, or else for a single one.
pub fn latencies(is_double_wave: bool) -> Vec<(&'static str, u32)> {
    let mut latencies = *isa::MachineModel::A6XX.latencies(is_double_wave);
    latencies.named().into_iter().map(|(name, cycles)| (name, *cycles)).collect()
}

/// Runs a shader once: one vertex, one fragment or a whole dispatch.
pub fn run(source: &str, options: &Options, run: &RunOptions) -> Result<RunReport> {
    match run.engine {
        Engine::Emu => Runner::new(source, options, run)?.run(),
        Engine::Nir => {
            let subject = Subject::new(&Paste::of_source(source, options)?, options, run)?;
            let report = RunReport::new(subject.interpret(source, run)?, 0, &subject.loaded.notes);
            Ok(report.named(&subject.loaded.names, &subject.inputs))
        }
    }
}

impl RunOptions {
    /// The code of `listing`. If that is a log too, it is of the same shader as the source.
    pub(crate) fn given_code(&self, options: &Options) -> Result<Option<Code>> {
        let read =
            |text: &String| Paste::read(text, ErrorKind::Listing)?.code(options.shader, ErrorKind::Listing);
        self.listing.as_ref().map(read).transpose()
    }

    pub(crate) fn sampling(&self) -> nir::Sampling {
        nir::Sampling { seed: self.seed, edge_values: self.edge_values }
    }

    pub(crate) fn settings(&self, gpu: &isa::Gpu, interface: &isa::Interface) -> Result<emu::Settings> {
        let mut settings = emu::Settings::new(gpu, interface);
        settings.budget = self.budget.unwrap_or(settings.budget);
        for (name, &cycles) in &self.latencies {
            let mut named = settings.latencies.named();
            let names = named.each_ref().map(|(name, _)| *name).join(", ");
            let (_, latency) = named.iter_mut().find(|(known, _)| known == name).ok_or_else(|| {
                Error::new(ErrorKind::Options, format!("unknown latency `{name}`: choose from {names}"))
            })?;
            **latency = cycles;
        }
        Ok(settings)
    }

    /// `inputs`, read.
    pub fn written_inputs(&self) -> Result<Option<WrittenInputs>> {
        self.inputs
            .as_deref()
            .map(|json| WrittenInputs::from_json(json).map_err(|error| self.fault(error)))
            .transpose()
    }

    /// `inputs` for a shader that has these names, and the names that it has no use for.
    pub(crate) fn bind(&self, written: WrittenInputs, names: &Names) -> Result<(Inputs, Vec<String>)> {
        written
            .bind(names)
            .map_err(|name| self.fault(name.placed_in(self.inputs.as_deref().unwrap_or_default())))
    }

    pub(crate) fn given_inputs(&self, names: &Names) -> Result<Option<Inputs>> {
        self.written_inputs()?.map(|written| Ok(self.bind(written, names)?.0)).transpose()
    }

    fn fault(&self, error: InputsError) -> Error {
        Error::new(ErrorKind::Inputs, error.message).at(
            self.inputs.as_deref().unwrap_or_default(),
            error.line,
            error.column,
        )
    }
}
