//! A shader that has been compiled once, to be run, drawn and debugged many times.

use std::cell::RefCell;
use std::rc::Rc;

use emu::{Emulator, Trace, Traced};
use launch::Inputs;

use super::{Executable, RunOptions, RunReport, Subject};
use crate::compile::Searching;
use crate::{Compiled, Options, Result};

/// A shader with its code and its inputs.
pub struct Runner {
    pub(crate) subject: Subject,
    pub(crate) run: RunOptions,
    pub(crate) executable: Executable,
    pub(crate) emulator: Emulator,
    pub(crate) inputs: Inputs,
    /// The stretch that the debugger looked at last.
    pub(crate) trace: RefCell<Option<(Traced, Rc<Trace>)>>,
}

impl Runner {
    pub fn new(source: &str, options: &Options, run: &RunOptions) -> Result<Runner> {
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
        let executable = Executable::of_built(built, &subject.loaded.shader, options)?;
        Ok((Runner::of(subject, executable, &RunOptions { listing: None, ..run.clone() })?, views))
    }

    fn of(subject: Subject, executable: Executable, run: &RunOptions) -> Result<Runner> {
        let inputs = subject.inputs.clone();
        Ok(Runner {
            emulator: executable.emulator(run, &subject.loaded.bindings, &inputs)?,
            run: run.clone(),
            executable,
            inputs,
            subject,
            trace: RefCell::default(),
        })
    }

    /// Front-end NIR finds its resources by binding, so an emulator is made for one set of inputs.
    pub(crate) fn emulator_for(&self, inputs: &Inputs) -> Result<Emulator> {
        self.executable.emulator(&self.run, &self.subject.loaded.bindings, inputs)
    }

    /// What any code for this shader would be launched with.
    pub(crate) fn launch_for(&self, inputs: &Inputs) -> Result<emu::Launch> {
        self.executable.launch_for(&self.run, &self.subject.loaded.bindings, inputs)
    }

    /// Runs the code on the emulator.
    pub fn run(&self) -> Result<RunReport> {
        let outcome = self.emulator.run(&self.inputs).map_err(|fault| self.executable.error(&fault))?;
        Ok(self.subject.report(outcome.result, outcome.work.issue_slots))
    }

    /// The inputs in use, as JSON.
    pub fn inputs(&self) -> String {
        self.inputs.to_json()
    }
}
