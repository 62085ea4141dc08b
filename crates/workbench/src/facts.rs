//! What a shader's text leaves out, where the user has it.

use isa::Variant;
use serde::Deserialize;

use crate::{Error, ErrorKind, Options, Result};

/// [`Options::facts`], read.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Facts {
    pub variant: Option<Variant>,
    /// In 32-bit words.
    pub constant_data: Option<Vec<u32>>,
    /// The words of Mesa's listing, whose text may have rounded a float.
    hex: Option<Vec<String>>,
}

impl Facts {
    pub fn words(&self) -> Result<Option<Vec<u64>>> {
        let Some(hex) = &self.hex else { return Ok(None) };
        let words = isa::parse_words(&hex.join("\n")).map_err(|error| {
            Error::new(ErrorKind::Facts, format!("entry {} of `hex`: {}", error.line, error.cause))
        })?;
        Ok(Some(words.words))
    }
}

impl Options {
    pub(crate) fn facts(&self) -> Result<Facts> {
        let Some(text) = &self.facts else { return Ok(Facts::default()) };
        serde_json::from_str(text).map_err(|error| {
            let error = launch::InputsError::from(error);
            Error::new(ErrorKind::Facts, error.message).at(text, error.line, error.column)
        })
    }
}
