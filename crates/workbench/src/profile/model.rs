//! Model files: the parameters in which a user's GPU differs from ours.

use std::collections::BTreeMap;

use isa::Gpu;
use serde::{Deserialize, Serialize};
use timing::{Model, Parameter};
use ts_rs::TS;

use crate::{Error, ErrorKind, Result, RunOptions, printable};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelFile {
    /// Without one, it is for any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    pub parameters: BTreeMap<String, f64>,
}

/// A parameter of the timing model, as it was used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct ModelParameter {
    pub name: String,
    pub value: f64,
    /// `measured` on this chip by others, `documented`, `guessed`, or `given` in the model file.
    pub known: String,
    /// Who measured or documented it, or what the guess goes by.
    pub origin: String,
    pub about: String,
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Options, printable(&format!("in the model: {cause}")))
}

impl ModelFile {
    fn read(json: Option<&str>) -> Result<ModelFile> {
        let file: ModelFile =
            json.map(serde_json::from_str).transpose().map_err(refusal)?.unwrap_or_default();
        match file.gpu.as_deref().filter(|name| Gpu::by_name(name).is_none()) {
            Some(name) => Err(refusal(format_args!("unknown GPU `{name}`"))),
            None => Ok(file),
        }
    }

    fn is_for(&self, gpu: &Gpu) -> bool {
        self.gpu.as_deref().is_none_or(|name| Gpu::by_name(name) == Some(gpu))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}

fn own_model(gpu: &'static Gpu) -> Result<Model> {
    Model::of(gpu).ok_or_else(|| {
        Error::new(
            ErrorKind::Options,
            format!("too little is public of the {gpu} to time it; the model starts at a6xx"),
        )
    })
}

fn set(model: &mut Model, name: &str, value: f64) -> Result<()> {
    let parameter = Parameter::from_name(name).ok_or_else(|| {
        let names = Vec::from_iter(Parameter::ALL.iter().map(|it| it.name())).join(", ");
        refusal(format_args!("unknown parameter `{name}`: choose from {names}"))
    })?;
    model.set(parameter, value).map_err(refusal)
}

/// The GPU's model under the run's model file, and a note if that is for another GPU.
pub(super) fn read(gpu: &'static Gpu, run: &RunOptions) -> Result<(Model, Option<String>)> {
    let (mut model, file) = (own_model(gpu)?, ModelFile::read(run.model.as_deref())?);
    if !file.is_for(gpu) {
        let other = printable(&file.gpu.unwrap_or_default());
        return Ok((model, Some(format!("the model file is for the {other}, and was not used"))));
    }
    file.parameters.iter().try_for_each(|(name, &value)| set(&mut model, name, value))?;
    Ok((model, None))
}

/// A model file for the options' GPU, with one more parameter set. A file for another GPU is refused.
pub fn model_with(file: Option<&str>, options: &crate::Options, name: &str, value: f64) -> Result<String> {
    let (gpu, mut file) = (options.gpu()?, ModelFile::read(file)?);
    if !file.is_for(gpu) {
        return Err(refusal(format_args!("it is for the {}, not the {gpu}", file.gpu.unwrap_or_default())));
    }
    set(&mut own_model(gpu)?, name, value)?;
    file.gpu = Some(gpu.name.to_owned());
    file.parameters.insert(name.to_owned(), value);
    Ok(file.to_json())
}

pub(super) fn parameters(model: &Model) -> Vec<ModelParameter> {
    let described = |&parameter: &Parameter| ModelParameter {
        name: parameter.name().to_owned(),
        value: model[parameter],
        known: model.source(parameter).kind().to_owned(),
        origin: model.source(parameter).origin().to_owned(),
        about: parameter.about().to_owned(),
    };
    Parameter::ALL.iter().map(described).collect()
}
