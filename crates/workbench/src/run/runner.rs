//! A shader that has been compiled once, to be run, drawn and debugged many times.

use std::cell::RefCell;
use std::rc::Rc;

use emu::{Emulator, Trace, Traced};
use launch::Inputs;

use super::{Executable, RunOptions, RunReport, Subject};
use crate::check::findings;
use crate::compile::Searching;
use crate::{Compiled, Finding, Options, Result};

/// A shader with its code and its inputs.
pub struct Runner {
    pub(crate) subject: Subject,
    pub(crate) run: RunOptions,
    pub(crate) executable: Executable,
    pub(crate) emulator: Emulator,
    pub(crate) inputs: Inputs,
    /// Without NIR, `subject` holds an empty shader, and there is nothing to compare with.
    pub(crate) has_nir: bool,
    /// The stretch that the debugger looked at last.
    pub(crate) trace: RefCell<Option<(Traced, Rc<Trace>)>>,
}

impl Runner {
    /// `source` has NIR, or else [is machine code](crate::is_code).
    pub fn new(source: &str, options: &Options, run: &RunOptions) -> Result<Runner> {
        if crate::is_code(source, options) {
            return crate::standalone::runner(source, options, run);
        }
        let subject = Subject::new(source, options, run)?;
        let executable = match &run.listing {
            Some(listing) => Executable::of_listing(listing, &subject.loaded.shader, options)?,
            None => Executable::compiled(source, &subject.loaded, options)?,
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
        let subject = Subject::new(source, options, run)?;
        let built = crate::compile::build(source, &subject.loaded, options, &mut Searching(progress))?;
        let views = Compiled::new(&built, &subject.loaded, options.gpu()?);
        let executable = Executable::of_built(built, options.gpu()?)?;
        Ok((Runner::of(subject, executable, &RunOptions { listing: None, ..run.clone() })?, views))
    }

    pub(crate) fn of(subject: Subject, executable: Executable, run: &RunOptions) -> Result<Runner> {
        let inputs = subject.inputs.clone();
        Ok(Runner {
            emulator: executable.emulator(run, &subject.loaded.bindings, &inputs)?,
            run: run.clone(),
            executable,
            inputs,
            subject,
            has_nir: true,
            trace: RefCell::default(),
        })
    }

    pub(crate) fn emulator_for(&self, inputs: &Inputs) -> Result<Emulator> {
        self.executable.emulator(&self.run, &self.subject.loaded.bindings, inputs)
    }

    /// An emulator for other code with much the same interface, such as a pass left it.
    pub(crate) fn emulator_with(
        &self,
        code: Vec<isa::Instr>,
        mut interface: isa::Interface,
        inputs: &Inputs,
        budget: u64,
    ) -> Result<Emulator> {
        self.subject.loaded.bindings.redirect(&mut interface.driver.aliases, inputs);
        let settings = emu::Settings { budget, ..self.run.settings(interface.driver.stage)? };
        Ok(Emulator::new(self.executable.gpu, code, Vec::new(), interface, settings))
    }

    /// Runs the code on the emulator.
    pub fn run(&self) -> Result<RunReport> {
        let outcome = self.emulator.run(&self.inputs).map_err(|fault| self.executable.error(&fault))?;
        Ok(self.subject.report(outcome.result, outcome.work.issue_slots))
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
        self.inputs.to_json()
    }
}
