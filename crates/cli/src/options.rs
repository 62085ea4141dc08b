//! The options that every command takes.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, ValueEnum};
use workbench::Location;

use crate::source::SourceArgs;
use crate::status::Failure;
use crate::{files, terminal};

#[derive(Args)]
#[command(next_help_heading = "Target")]
pub struct OptionArgs {
    /// The GPU, such as a750, "Adreno 650" or X1-85 [default: that of a dump, or else a630]
    #[arg(long, value_name = "NAME", value_parser = gpu)]
    gpu: Option<String>,
    /// A field of the variant key, such as ucp_enables=3; repeatable
    #[arg(long, value_name = "NAME=NUMBER", value_parser = key_field)]
    key: Vec<(String, u32)>,
    /// A flag as in Mesa's IR3_SHADER_DEBUG, such as nopreamble; repeatable
    #[arg(long, value_name = "FLAG", value_delimiter = ',')]
    debug: Vec<String>,
    /// An optional pass to leave out, as `compile --emit passes` names it; repeatable
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    skip: Vec<String>,
    /// A limit on the registers, in vec4s; what does not fit is spilled
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_regs: Option<u32>,
    /// A rewrite rule, such as 'fadd(a, a) => fmul(a, 2.0)'; repeatable
    #[arg(long, value_name = "RULE")]
    rule: Vec<String>,
    /// A file of rewrite rules, one on each line
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// How hard the compiler tries [default: fast]
    #[arg(long, value_enum)]
    effort: Option<Effort>,
    /// The version of Mesa whose spelling a listing has [default: 25.0]
    #[arg(long, value_enum, value_name = "VERSION")]
    spelling: Option<Spelling>,
    /// Which shader of a log [default: the last whole one that is not the driver's own]
    #[arg(long, value_name = "N")]
    shader: Option<u32>,
    /// Which shader of a dump: the one that holds this address, in hex
    #[arg(long, value_name = "HEX", value_parser = address)]
    address: Option<u64>,
    /// A file with what the text leaves out: any of "variant", "constant_data" and "hex"
    #[arg(long, value_name = "JSON")]
    facts: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effort {
    /// One pass of each heuristic
    Fast,
    /// A bounded search for better code
    Best,
}

#[derive(Clone, Copy, ValueEnum)]
enum Spelling {
    #[value(name = "25.0")]
    Older,
    #[value(name = "26.1")]
    Newer,
}

/// The options in which a second configuration differs from the first.
#[derive(Parser)]
#[command(name = "ir3lab ... --", no_binary_name = true)]
pub struct Changes {
    #[command(flatten)]
    pub options: OptionArgs,
}

/// A file that has been read, and the options for it.
pub struct Opened {
    pub source: String,
    pub options: lab::Options,
    /// What `--address` points at.
    pub location: Option<Location>,
}

impl OptionArgs {
    pub fn open(&self, path: &Path) -> Result<Opened, Failure> {
        self.open_with(path, files::read_source(path)?, &[])
    }

    /// `changes` overrule these options.
    pub fn open_with(&self, path: &Path, source: String, changes: &[&OptionArgs]) -> Result<Opened, Failure> {
        let layers = || [self].into_iter().chain(changes.iter().copied());
        let mut options =
            layers().try_fold(lab::Options::default(), |options, layer| layer.change(options))?;
        self.complete(&mut options, path, &source)?;
        if layers().all(|layer| layer.gpu.is_none())
            && let Some(gpu) = workbench::gpu_of_dump(&source).filter(|&gpu| gpu != options.gpu)
        {
            terminal::remark(&format!("note: the dump is read as from an {gpu}; --gpu overrules that"));
            gpu.clone_into(&mut options.gpu);
        }
        let address = layers().filter_map(|layer| layer.address).next_back();
        let location = address.map(|address| workbench::locate(&source, &options, address)).transpose()?;
        if let Some((address, Location { shader, instruction })) = address.zip(location) {
            terminal::remark(&format!("note: {address:#x} is instruction {instruction} of shader {shader}"));
            options.shader = Some(shader);
        }
        Ok(Opened { source, options, location })
    }

    /// Adds what a source file's name and folder say.
    pub fn complete(&self, options: &mut lab::Options, path: &Path, source: &str) -> Result<(), Failure> {
        self.source.complete(options, path, source)
    }

    pub fn names_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    pub fn read(&self) -> Result<lab::Options, Failure> {
        self.change(lab::Options::default())
    }

    /// Sets what is given, and leaves the rest.
    pub fn change(&self, mut options: lab::Options) -> Result<lab::Options, Failure> {
        options.gpu = self.gpu.clone().unwrap_or(options.gpu);
        options.key.extend(self.key.iter().cloned());
        options.debug.extend(self.debug.iter().cloned());
        options.skip.extend(self.skip.iter().cloned());
        options.effort = match self.effort {
            Some(Effort::Fast) => lab::Effort::Fast,
            Some(Effort::Best) => lab::Effort::Best,
            None => options.effort,
        };
        options.spelling = match self.spelling {
            Some(Spelling::Older) => Some(lab::Spelling::Mesa25_0),
            Some(Spelling::Newer) => Some(lab::Spelling::Mesa26_1),
            None => options.spelling,
        };
        options.max_regs = self.max_regs.or(options.max_regs);
        let from_file = files::read_optional(self.rules.as_deref())?;
        let rules = Vec::from_iter(
            options.rules.take().into_iter().chain(from_file).chain(self.rule.iter().cloned()),
        );
        options.rules = (!rules.is_empty()).then(|| rules.join("\n"));
        options.shader = self.shader.or(options.shader);
        options.facts = files::read_optional(self.facts.as_deref())?.or(options.facts);
        self.source.change(&mut options);
        Ok(options)
    }
}

// Where the timing model differs from ours.
#[derive(Args)]
#[command(next_help_heading = "Timing model")]
pub struct ModelArgs {
    /// A model file, as `calibrate` prints it
    #[arg(long, value_name = "JSON")]
    model: Option<PathBuf>,
    /// The shader clock
    #[arg(long, value_name = "MHZ")]
    clock: Option<f64>,
    /// Any parameter, as `profile --parameters` names it; repeatable
    #[arg(long, value_name = "NAME=NUMBER", value_parser = parameter)]
    set: Vec<(String, f64)>,
}

impl ModelArgs {
    /// All of them, as one model file.
    pub fn read(&self, options: &lab::Options) -> Result<Option<String>, Failure> {
        let clock = self.clock.map(|clock| ("clock_mhz".to_owned(), clock));
        clock
            .iter()
            .chain(&self.set)
            .try_fold(files::read_optional(self.model.as_deref())?, |file, (name, value)| {
                Ok(Some(workbench::model_with(file.as_deref(), options, name, *value)?))
            })
    }
}

fn parameter(text: &str) -> Result<(String, f64), &'static str> {
    let read = text.split_once('=').and_then(|(name, number)| Some((name.to_owned(), number.parse().ok()?)));
    read.ok_or("expected NAME=NUMBER")
}

pub fn gpu(text: &str) -> Result<String, String> {
    workbench::gpu_name(text)
        .map(str::to_owned)
        .ok_or_else(|| format!("choose from {}", lab::gpu_names().join(", ")))
}

pub fn key_field(text: &str) -> Result<(String, u32), String> {
    let (name, number) = text.split_once('=').ok_or("expected NAME=NUMBER")?;
    let value = match number.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => number.parse(),
    };
    Ok((name.to_owned(), value.map_err(|error| error.to_string())?))
}

fn address(text: &str) -> Result<u64, std::num::ParseIntError> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16)
}
