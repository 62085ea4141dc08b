//! The one wrapper that every pass runs behind: it can skip, watch and validate.

use crate::error::{Error, Result};
use crate::interpret::Runnable;
use crate::ir::{Function, Printed};
use crate::options::Options;
use crate::pass::Pass;
use crate::resources::Resources;
use crate::sabotage;

/// The program as a pass left it.
pub enum State<'a> {
    /// In the front end, where it still runs on the inputs alone.
    Source(&'a nir::Shader),
    /// With what a driver would have to set up to run it.
    Nir(&'a nir::Shader, &'a Resources),
    Ir3(Ir3<'a>),
    Code(&'a [isa::Instr]),
}

pub struct Ir3<'a>(pub(crate) &'a Function);

impl Ir3<'_> {
    pub fn print(&self) -> Printed {
        self.0.print()
    }

    /// As code for the emulator; `None` if one instruction needs more registers than there are.
    pub fn runnable(&self, gpu: &isa::Gpu) -> Option<Runnable> {
        crate::interpret::runnable(self.0, gpu)
    }
}

/// Hears of each pass, so that it can time it or keep a snapshot.
pub trait Observer {
    fn started(&mut self, _pass: &Pass) {}
    fn finished(&mut self, _pass: &Pass, _state: State) {}
    /// A search for better code has made `done` of at most `total` tries.
    fn searched(&mut self, _done: u32, _total: u32) {}
    /// Whether it needs to hear of the passes at all.
    fn watches_passes(&self) -> bool {
        true
    }
    /// Whether to print the ir3 view, which takes longer than some passes do.
    fn wants_views(&self) -> bool {
        true
    }
}

/// Watches nothing.
pub struct Unobserved {
    pub views: bool,
}

impl Observer for Unobserved {
    fn watches_passes(&self) -> bool {
        false
    }

    fn wants_views(&self) -> bool {
        self.views
    }
}

pub struct Pipeline<'a> {
    pub observer: &'a mut dyn Observer,
    pub options: &'a Options,
}

impl Pipeline<'_> {
    /// Returns whether the pass is to run.
    pub fn start(&mut self, pass: &Pass) -> bool {
        let runs = !(pass.optional && self.options.skip.iter().any(|name| name == pass.name));
        if runs {
            self.observer.started(pass);
        }
        runs
    }

    pub fn finish_source(&mut self, pass: &Pass, shader: &mut nir::Shader) -> Result<()> {
        self.touch_up(pass, shader);
        self.observer.finished(pass, State::Source(shader));
        validate_nir(pass, shader)
    }

    pub fn finish_nir(&mut self, pass: &Pass, shader: &mut nir::Shader, resources: &Resources) -> Result<()> {
        self.touch_up(pass, shader);
        self.observer.finished(pass, State::Nir(shader, resources));
        validate_nir(pass, shader)
    }

    fn touch_up(&self, pass: &Pass, shader: &mut nir::Shader) {
        shader.entry_mut().settle_ledger(Some(pass.name));
        if self.options.sabotage == Some(pass.name) {
            sabotage::nir(shader);
        }
    }

    pub fn finish_ir3(&mut self, pass: &Pass, func: &mut Function) {
        if self.options.sabotage == Some(pass.name) {
            sabotage::ir3(func);
        }
        self.observer.finished(pass, State::Ir3(Ir3(func)));
    }

    pub fn finish_code(&mut self, pass: &Pass, code: &mut [isa::Instr]) {
        if self.options.sabotage == Some(pass.name) {
            sabotage::code(code);
        }
        self.observer.finished(pass, State::Code(code));
    }
}

/// In debug builds only.
fn validate_nir(pass: &Pass, shader: &nir::Shader) -> Result<()> {
    let faults = if cfg!(debug_assertions) { nir::validate(shader).err() } else { None };
    faults.into_iter().flatten().next().map_or(Ok(()), |fault| {
        let message = format!("internal error: {} left invalid NIR: {}", pass.name, fault.message);
        Err(Error::new(message).at(fault.origin))
    })
}
