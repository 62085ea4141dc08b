//! A shader that has been compiled once, to be run, drawn and debugged many times.

use inspect::Debugger;

use crate::{
    Anatomy, Compiled, Finding, Frame, FrameRequest, Options, Result, RunOptions, RunReport, Strip, Trial,
    Verification,
};

/// A shader with its code and its inputs.
pub struct Runner(Debugger);

impl Runner {
    /// `source` has NIR, or else [is machine code](crate::is_code).
    pub fn new(source: &str, options: &Options, run: &RunOptions) -> Result<Runner> {
        Ok(Runner(Debugger::new(workbench::Runner::new(source, options, run)?)))
    }

    /// Compiles once, both for the views and for the runs, so `run.listing` is not used. During a search for better
    /// code, `progress` hears how many tries are done, and of how many.
    pub fn with_views(
        source: &str,
        options: &Options,
        run: &RunOptions,
        progress: &mut dyn FnMut(u32, u32),
    ) -> Result<(Runner, Compiled)> {
        let (runner, views) = workbench::Runner::with_views(source, options, run, progress)?;
        Ok((Runner(Debugger::new(runner)), views))
    }

    /// Runs the code on the emulator.
    pub fn run(&self) -> Result<RunReport> {
        self.0.runner().run()
    }

    /// The code in use. Lines in reports are lines of this.
    pub fn listing(&self) -> &str {
        self.0.runner().listing()
    }

    /// What the static check finds in the code.
    pub fn findings(&self) -> Vec<Finding> {
        self.0.runner().findings()
    }

    /// The inputs in use, as JSON.
    pub fn inputs(&self) -> String {
        self.0.runner().inputs()
    }

    /// Compares the interpreter and the emulator on this runner's inputs.
    pub fn compare(&self) -> Result<Trial> {
        self.0.runner().compare()
    }

    /// See [`verify`](crate::verify).
    pub fn verify(&self) -> Result<Verification> {
        self.0.runner().verify()
    }

    /// Looks at the code without running it.
    pub fn anatomy(&self) -> Anatomy {
        Anatomy::of(self.0.runner())
    }

    /// The state of a wave at one moment. Moments near the last one cost no new run.
    pub fn frame(&self, request: &FrameRequest) -> Frame {
        crate::frame::released(self.0.frame(request))
    }

    /// Runs a fragment shader on each pixel of a rectangle. The varyings follow their `ddx` and `ddy` from the
    /// inputs' `frag_coord`. A wave covers up to 16x8 pixels, so other sizes waste work.
    pub fn draw(&self, x: u32, y: u32, width: u32, height: u32) -> Result<Strip> {
        self.0.runner().draw(x, y, width, height)
    }

    /// The code with its buffers and consts, for Mesa's computerator. Code that it could not run is refused.
    pub fn computerator(&self) -> Result<String> {
        self.0.runner().computerator()
    }
}
