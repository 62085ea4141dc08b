//! A session, and what has been worked out about it so far.

use std::cell::{Cell, OnceCell};

use inspect::Debugger;
use lab::link::Session;
use lab::{Compiled, Compiler, Result};
use workbench::Runner;

use crate::query::Progress;

/// The page hears of progress at most this often.
const REPORT_INTERVAL_US: f64 = 50_000.0;

/// All that a bench knows of the browser. By default, time stands still and nobody listens.
#[derive(Clone, Copy)]
pub struct Surroundings {
    pub microseconds: fn() -> f64,
    pub report: fn(Progress),
}

impl Default for Surroundings {
    fn default() -> Surroundings {
        Surroundings { microseconds: || 0.0, report: drop }
    }
}

pub struct Bench {
    pub session: Session,
    pub microseconds: fn() -> f64,
    report: fn(Progress),
    reported_at: Cell<f64>,
    own: OnceCell<Result<(Debugger, Compiled)>>,
    pasted: OnceCell<Option<Result<Debugger>>>,
    passes: OnceCell<Result<Vec<lab::Pass>>>,
    legacy: OnceCell<Result<lab::NirText>>,
}

fn cached<T>(cell: &OnceCell<Result<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(make).as_ref().map_err(Clone::clone)
}

impl Bench {
    pub fn new(session: Session, Surroundings { microseconds, report }: Surroundings) -> Bench {
        let (own, pasted, passes, legacy) = Default::default();
        Bench { session, microseconds, report, reported_at: Cell::new(f64::MIN), own, pasted, passes, legacy }
    }

    pub(super) fn report(&self, activity: String, share: Option<(u32, u32)>) {
        let now = (self.microseconds)();
        if now - self.reported_at.get() >= REPORT_INTERVAL_US {
            self.reported_at.set(now);
            (self.report)(Progress { activity, share });
        }
    }

    pub(super) fn has_nir(&self) -> bool {
        !lab::is_code(&self.session.source, &self.session.options)
    }

    /// The compiler's work, whether or not that is what runs.
    pub(super) fn compiled(&self) -> Result<&Compiled> {
        self.own().map(|(_, compiled)| compiled)
    }

    /// Of the pasted code if there is any, and else of the compiler's.
    pub(super) fn runner(&self) -> Result<&Runner> {
        self.debugger().map(Debugger::runner)
    }

    pub(super) fn debugger(&self) -> Result<&Debugger> {
        let Session { source, options, run, .. } = &self.session;
        let pasted = || {
            (run.listing.is_some() || !self.has_nir())
                .then(|| Runner::new(source, options, run).map(Debugger::new))
        };
        match self.pasted.get_or_init(pasted) {
            Some(pasted) => pasted.as_ref().map_err(Clone::clone),
            None => self.own().map(|(own, _)| own),
        }
    }

    pub(super) fn passes(&self) -> Result<&Vec<lab::Pass>> {
        let Session { source, options, run, .. } = &self.session;
        cached(&self.passes, || Compiler::for_run(source, options, run)?.passes(&self.microseconds))
    }

    pub(super) fn legacy(&self) -> Result<&lab::NirText> {
        cached(&self.legacy, || lab::nir(&self.session.source, &self.session.options, lab::NirView::Legacy))
    }

    fn own(&self) -> Result<&(Debugger, Compiled)> {
        let Session { source, options, run, .. } = &self.session;
        let mut progress =
            |done, total| self.report("Searching for better code".to_owned(), Some((done, total)));
        cached(&self.own, || {
            let (runner, compiled) = Runner::with_views(source, options, run, &mut progress)?;
            Ok((Debugger::new(runner), compiled))
        })
    }
}
