//! `compile`: from a paste to the four views.

pub mod decisions;
mod pass_names;
mod passes;
mod settings;
mod views;
mod watch;

use std::collections::BTreeMap;

use backend::{Observer, Unobserved};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::recognise::Paste;
use crate::shader::{self, Loaded};
use crate::{Error, ErrorKind, Note, Options, Result, RunOptions, printable};
pub use pass_names::present_name;
pub use passes::Pass;
pub use settings::{Setting, debug_flags, key_fields};
pub use views::{Line, View};
pub(crate) use watch::Searching;

/// A compiled shader, in every form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Compiled {
    /// `vertex`, `tess_ctrl`, `tess_eval`, `geometry`, `fragment` or `compute`.
    #[ts(type = "Stage")]
    pub stage: String,
    pub final_nir: View,
    /// Machine instructions in SSA form, before they have an order and registers.
    pub ir3: View,
    /// The listing, in Mesa's grammar. It assembles to exactly `hex`.
    pub scheduled: View,
    /// The words, each as `hhhhhhhh_llllllll`.
    pub hex: Vec<String>,
    /// The line of the listing that holds each word.
    pub code_lines: Vec<u32>,
    /// Counted as Mesa counts them: `instrs`, `nops`, `full_regs`, `max_waves` and so on.
    pub stats: BTreeMap<String, u32>,
    /// What a driver needs besides the listing. A switch is 0 or 1, and an absent UBO is -1.
    pub variant: BTreeMap<String, i64>,
    /// The words of the UBO that `variant` calls `consts_ubo`.
    pub constant_data: Vec<u32>,
    pub notes: Vec<Note>,
}

impl Compiled {
    pub(crate) fn new(built: &backend::Compiled, loaded: &Loaded, options: &Options) -> Result<Compiled> {
        let views = views::of(built, options.gpu()?, options.mesa_version());
        Ok(Compiled { notes: notes(built, loaded), ..views })
    }
}

/// Compiles the shader of a paste.
pub fn compile(source: &str, options: &Options) -> Result<Compiled> {
    Compiler::new(source, options)?.compile()
}

/// A shader that has been read, and can be compiled without reading it again.
pub struct Compiler<'a> {
    source: &'a str,
    loaded: Loaded,
    given: Options,
    options: backend::Options,
}

impl<'a> Compiler<'a> {
    pub fn new(source: &'a str, options: &Options) -> Result<Self> {
        let loaded = shader::load(&Paste::of_source(source, options)?, options, None)?;
        Ok(Compiler { source, given: options.clone(), options: options.for_backend(&loaded)?, loaded })
    }

    /// Takes the shapes of the textures from a run's inputs, where the options name none.
    pub fn for_run(source: &'a str, options: &Options, run: &RunOptions) -> Result<Self> {
        Compiler::new(
            source,
            &run.written_inputs()?.map_or_else(|| options.clone(), |inputs| options.with_shapes_of(&inputs)),
        )
    }

    pub fn compile(&self) -> Result<Compiled> {
        Compiled::new(&self.build(&mut Unobserved { views: true })?, &self.loaded, &self.given)
    }

    /// Also gives the time from parsed NIR to words, without the views, in the unit of `clock`.
    pub fn compile_timed(&self, clock: &dyn Fn() -> f64) -> Result<(Compiled, f64)> {
        let mut stopwatch = watch::Stopwatch::start(clock);
        let built = self.build(&mut stopwatch)?;
        let time = stopwatch.elapsed();
        Ok((Compiled::new(&built, &self.loaded, &self.given)?, time))
    }

    /// Only the machine code, which is quicker.
    pub fn words(&self) -> Result<Vec<u64>> {
        code_only(self, false).map(|code| code.words)
    }

    /// The program after each pass. `clock` tells the time in microseconds, since nothing here does I/O.
    pub fn passes(&self, clock: &dyn Fn() -> f64) -> Result<Vec<Pass>> {
        let mut recorder = passes::Recorder::new(&self.loaded.pasted, clock, self.options.gpu);
        shader::run_front_end(
            self.source,
            &self.loaded.pasted,
            &self.loaded.textures,
            &self.given,
            &mut recorder,
        )?;
        self.build(&mut recorder)?;
        Ok(recorder.finish(&self.options.skip))
    }

    fn build(&self, observer: &mut dyn Observer) -> Result<backend::Compiled> {
        backend::compile(&self.loaded.shader, &self.options, observer)
            .map_err(|error| refusal(self.source, error))
    }
}

/// The machine code with none of the views, which take as long to make.
pub struct Code {
    pub words: Vec<u64>,
    /// Empty unless it was asked for.
    pub listing: String,
    pub notes: Vec<Note>,
}

pub fn code_only(compiler: &Compiler, wants_listing: bool) -> Result<Code> {
    let built = compiler.build(&mut Unobserved { views: false })?;
    let (gpu, version) = (compiler.options.gpu, compiler.given.mesa_version());
    let listing =
        wants_listing.then(|| built.program.listing(gpu, &built.stats, &built.variant, version).text);
    Ok(Code {
        notes: notes(&built, &compiler.loaded),
        listing: listing.unwrap_or_default(),
        words: built.words,
    })
}

fn notes(built: &backend::Compiled, loaded: &Loaded) -> Vec<Note> {
    let own = built.notes.iter().map(|note| Note { line: note.origin.line, message: note.message.clone() });
    loaded.notes.iter().cloned().chain(own).collect()
}

/// Compiles a shader that has been loaded already.
pub(crate) fn build(
    source: &str,
    loaded: &Loaded,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<backend::Compiled> {
    backend::compile(&loaded.shader, &options.for_backend(loaded)?, observer)
        .map_err(|error| refusal(source, error))
}

pub(crate) fn refusal(source: &str, error: backend::Error) -> Error {
    // What concerns the whole shader is shown at its start.
    let origin = if error.origin.line == 0 { nir::Origin::at(1, 1) } else { error.origin };
    let context = error.excerpt.map(|excerpt| {
        let lines: Vec<_> = excerpt.lines().map(printable).collect();
        Error {
            cause: format!("in the final NIR:\n{}", lines.join("\n")),
            ..Error::new(ErrorKind::Source, "")
        }
    });
    Error {
        more: context.into_iter().collect(),
        ..shader::refusal(source, nir::Diagnostic::new(origin, error.message))
    }
}
