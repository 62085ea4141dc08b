//! The options that every command takes.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};

use crate::files;
use crate::status::Failure;

#[derive(Args)]
#[command(next_help_heading = "Target")]
pub struct OptionArgs {
    /// The GPU
    #[arg(long, value_name = "NAME", default_value = "a630", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(lab::gpu_names()))]
    gpu: String,
    /// A field of the variant key, such as ucp_enables=3; repeatable
    #[arg(long, value_name = "NAME=NUMBER", value_parser = key_field)]
    key: Vec<(String, u32)>,
    /// A flag as in Mesa's IR3_SHADER_DEBUG, such as nopreamble; repeatable
    #[arg(long, value_name = "FLAG", value_delimiter = ',')]
    debug: Vec<String>,
    /// An optional pass to leave out, as `compile --emit passes` names it; repeatable
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    skip: Vec<String>,
    /// How hard the compiler tries
    #[arg(long, value_enum, default_value = "fast")]
    effort: Effort,
    /// Which shader of a log [default: the last whole one that is not the driver's own]
    #[arg(long, value_name = "N")]
    shader: Option<u32>,
    /// A file with what the text leaves out: any of "variant", "constant_data" and "hex"
    #[arg(long, value_name = "JSON")]
    facts: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effort {
    /// One pass of each heuristic
    Fast,
    /// A bounded search for better code
    Best,
}

impl OptionArgs {
    pub fn read(&self) -> Result<lab::Options, Failure> {
        let mut options = lab::Options::default();
        options.gpu = self.gpu.to_lowercase();
        options.key = self.key.iter().cloned().collect();
        options.debug = self.debug.iter().cloned().collect();
        options.skip = self.skip.iter().cloned().collect();
        options.effort = match self.effort {
            Effort::Fast => lab::Effort::Fast,
            Effort::Best => lab::Effort::Best,
        };
        options.shader = self.shader;
        options.facts = files::read_optional(self.facts.as_deref())?;
        Ok(options)
    }
}

pub fn key_field(text: &str) -> Result<(String, u32), String> {
    let (name, number) = text.split_once('=').ok_or("expected NAME=NUMBER")?;
    let value = match number.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => number.parse(),
    };
    Ok((name.to_owned(), value.map_err(|error| error.to_string())?))
}
