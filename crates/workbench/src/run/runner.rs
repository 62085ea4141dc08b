//! A shader that has been compiled once, to be run, drawn and debugged many times.

use std::sync::LazyLock;

use emu::Emulator;
use isa::Gpu;
use launch::{Inputs, Names};

use super::{Executable, RunOptions, RunReport, Subject};
use crate::check::findings;
use crate::compile::Searching;
use crate::recognise::{Entry, Paste};
use crate::{Compiled, ErrorKind, Finding, Note, Options, Result};

/// A shader with its code and its inputs.
pub struct Runner {
    /// `None` for machine code alone, which has nothing to be compared with.
    pub(crate) subject: Option<Subject>,
    /// What was assumed.
    pub(crate) notes: Vec<Note>,
    pub(crate) run: RunOptions,
    pub(crate) executable: Executable,
    pub(crate) emulator: Emulator,
    pub(crate) inputs: Inputs,
}

/// What a [`Runner`] runs, for those who look inside it.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub gpu: &'static Gpu,
    pub words: &'a [u64],
    /// The line of each word in [`Runner::listing`].
    pub lines: &'a [u32],
    pub emulator: &'a Emulator,
    pub inputs: &'a Inputs,
}

/// The NIR that a [`Runner`] holds its code against.
#[derive(Clone, Copy)]
pub struct Nir<'a> {
    pub pasted: &'a nir::Shader,
    /// As the front end leaves it.
    pub lowered: &'a nir::Shader,
    pub placement: &'a nir::Placement,
    pub driver: &'a launch::Driver,
    /// Whether it is from GLSL, WGSL or SPIR-V.
    pub is_from_source: bool,
    /// A bit for each user clip plane that the variant key makes it read.
    pub clip_planes: u8,
}

impl Runner {
    /// `source` has NIR, or else [is machine code](crate::is_code).
    pub fn new(source: &str, options: &Options, run: &RunOptions) -> Result<Runner> {
        Runner::of_paste(&Paste::of_source(source, options)?, options, run)
    }

    pub(crate) fn of_paste(paste: &Paste, options: &Options, run: &RunOptions) -> Result<Runner> {
        let given = run.given_code(options)?;
        if paste.language.is_code() || matches!(paste.choose(options.shader)?, Some(Entry::Code(_))) {
            return match given {
                Some(code) => crate::standalone::runner(&code, ErrorKind::Listing, options, run),
                None => crate::standalone::runner(
                    &paste.code(options.shader, ErrorKind::Source)?,
                    ErrorKind::Source,
                    options,
                    run,
                ),
            };
        }
        let subject = Subject::new(paste, options, run)?;
        let executable = match &given {
            Some(code) => Executable::of_code(code, &subject.loaded, options, ErrorKind::Listing)?,
            None => Executable::compiled(paste.text, &subject.loaded, options)?,
        };
        Runner::of(subject, executable, run)
    }

    /// Compiles once, both for the views and for the runs, so `run.listing` is not used. During a search for better
    /// code, `progress` hears how many tries are done, and of how many.
    pub fn with_views(
        source: &str,
        options: &Options,
        run: &RunOptions,
        progress: &mut dyn FnMut(u32, u32),
    ) -> Result<(Runner, Compiled)> {
        let subject = Subject::new(&Paste::of_source(source, options)?, options, run)?;
        let built = crate::compile::build(source, &subject.loaded, options, &mut Searching(progress))?;
        let views = Compiled::new(&built, &subject.loaded, options)?;
        let executable = Executable::of_built(built, options)?;
        Ok((Runner::of(subject, executable, &RunOptions { listing: None, ..run.clone() })?, views))
    }

    pub(crate) fn of(subject: Subject, executable: Executable, run: &RunOptions) -> Result<Runner> {
        let (inputs, notes) = (subject.inputs.clone(), subject.loaded.notes.clone());
        Runner::assemble(Some(subject), executable, inputs, notes, run)
    }

    pub(crate) fn assemble(
        subject: Option<Subject>,
        executable: Executable,
        inputs: Inputs,
        notes: Vec<Note>,
        run: &RunOptions,
    ) -> Result<Runner> {
        let emulator = executable.emulator(run, subject.as_ref(), &inputs)?;
        Ok(Runner { subject, notes, run: run.clone(), executable, emulator, inputs })
    }

    pub(crate) fn emulator_for(&self, inputs: &Inputs) -> Result<Emulator> {
        self.executable.emulator(&self.run, self.subject.as_ref(), inputs)
    }

    /// An emulator for other code with much the same interface, such as a pass left it.
    pub(crate) fn emulator_with(
        &self,
        code: Vec<isa::Instr>,
        lines: Vec<u32>,
        mut interface: isa::Interface,
        inputs: &Inputs,
        budget: u64,
    ) -> Result<Emulator> {
        self.subject.iter().for_each(|subject| {
            subject.loaded.placement.bindings.redirect(&mut interface.driver.aliases, inputs)
        });
        let settings = emu::Settings { budget, ..self.run.settings(self.executable.gpu, &interface)? };
        Ok(Emulator::new(self.executable.gpu, code, lines, interface, settings))
    }

    /// Runs the code on the emulator.
    pub fn run(&self) -> Result<RunReport> {
        let outcome = self.emulator.run(&self.inputs).map_err(|fault| self.executable.error(&fault))?;
        Ok(RunReport::new(outcome.result, outcome.work.issue_slots, &self.notes)
            .named(self.names(), &self.inputs))
    }

    /// What was assumed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn names(&self) -> &Names {
        static NONE: LazyLock<Names> = LazyLock::new(Names::default);
        self.subject.as_ref().map_or(&NONE, |subject| &subject.loaded.names)
    }

    /// The names under which inputs are written out.
    pub fn written_names(&self) -> Names {
        self.subject.as_ref().map(Subject::written_names).unwrap_or_default()
    }

    /// Any inputs for this shader, as JSON.
    pub fn json(&self, inputs: &Inputs) -> String {
        self.subject.as_ref().map_or_else(|| inputs.to_json(), |subject| subject.json(inputs))
    }

    pub fn parts(&self) -> Parts<'_> {
        let Executable { gpu, words, lines, .. } = &self.executable;
        Parts { gpu, words, lines, emulator: &self.emulator, inputs: &self.inputs }
    }

    /// `None` for machine code alone.
    pub fn nir(&self) -> Option<Nir<'_>> {
        self.subject.as_ref().map(|subject| Nir {
            pasted: &subject.loaded.pasted,
            lowered: &subject.loaded.shader,
            placement: &subject.loaded.placement,
            driver: &subject.driver,
            is_from_source: subject.loaded.is_from_source,
            clip_planes: subject.clip_planes(),
        })
    }

    /// The code in use. Lines in reports are lines of this.
    pub fn listing(&self) -> &str {
        &self.executable.text
    }

    /// What the static check finds in the code.
    pub fn findings(&self) -> Vec<Finding> {
        let Executable { gpu, lines, interface, .. } = &self.executable;
        findings(self.emulator.program(), lines, gpu, &interface.declared)
    }

    /// The inputs in use, as JSON.
    pub fn inputs(&self) -> String {
        self.json(&self.inputs)
    }
}
