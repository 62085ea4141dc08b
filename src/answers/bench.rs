//! A session, and what has been worked out about it so far.

use std::cell::{Cell, OnceCell};

use inspect::results::Standing;
use inspect::{Debugger, Signature};
use lab::link::Session;
use lab::{Compiled, Compiler, NirView, Result, RunOptions};
use workbench::{Runner, SideBySide};

use crate::query::Progress;
use crate::views::Form;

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
    pub(super) known: Known,
}

/// Each is worked out when it is first needed.
#[derive(Default)]
pub(super) struct Known {
    own: OnceCell<Result<(Debugger, Compiled)>>,
    pasted: OnceCell<Option<Result<Debugger>>>,
    passes: OnceCell<Result<Vec<lab::Pass>>>,
    first_nir: OnceCell<Result<lab::NirText>>,
    legacy: OnceCell<Result<lab::NirText>>,
    /// If the given inputs cannot be read: why, and the run's options without them.
    unreadable: OnceCell<Option<(lab::Error, RunOptions)>>,
    pub signature: OnceCell<Signature>,
    pub side_by_side: OnceCell<Result<SideBySide>>,
    pub standings: OnceCell<Vec<Standing>>,
}

pub(super) fn cached<T>(cell: &OnceCell<Result<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(make).as_ref().map_err(Clone::clone)
}

impl Bench {
    pub fn new(session: Session, Surroundings { microseconds, report }: Surroundings) -> Bench {
        Bench { session, microseconds, report, reported_at: Cell::new(f64::MIN), known: Known::default() }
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
        let debugger = self.code_debugger()?;
        self.check_inputs().map(|()| debugger)
    }

    /// Like [`Bench::runner`], but with samples in the place of inputs that cannot be read. A typo in those keeps the
    /// code from running, not from being shown.
    pub(super) fn code_runner(&self) -> Result<&Runner> {
        self.code_debugger().map(Debugger::runner)
    }

    /// That, or where pasted code is refused, the compiler's. Its inputs serve for either.
    pub(super) fn any_runner(&self) -> Result<&Runner> {
        self.code_runner().or_else(|_| self.own().map(|(own, _)| own.runner()))
    }

    pub(super) fn check_inputs(&self) -> Result<()> {
        self.unreadable().map_or(Ok(()), |(error, _)| Err(error.clone()))
    }

    /// The run's options, less inputs that cannot be read.
    pub(super) fn readable_run(&self) -> &RunOptions {
        self.unreadable().map_or(&self.session.run, |(_, without)| without)
    }

    fn unreadable(&self) -> Option<&(lab::Error, RunOptions)> {
        let check = || {
            // Whether a name in them is known depends on the shader.
            let Session { source, options, run, .. } = &self.session;
            let error =
                run.inputs.as_ref().and_then(|_| workbench::check_inputs(source, options, run).err())?;
            let mut without = self.session.run.clone();
            without.inputs = None;
            Some((error, without))
        };
        self.known.unreadable.get_or_init(check).as_ref()
    }

    fn code_debugger(&self) -> Result<&Debugger> {
        let (Session { source, options, .. }, run) = (&self.session, self.readable_run());
        let pasted = || {
            (run.listing.is_some() || !self.has_nir())
                .then(|| Runner::new(source, options, run).map(Debugger::new))
        };
        match self.known.pasted.get_or_init(pasted) {
            Some(pasted) => pasted.as_ref().map_err(Clone::clone),
            None => self.own().map(|(own, _)| own),
        }
    }

    pub(super) fn passes(&self) -> Result<&Vec<lab::Pass>> {
        let (Session { source, options, .. }, run) = (&self.session, self.readable_run());
        cached(&self.known.passes, || Compiler::for_run(source, options, run)?.passes(&self.microseconds))
    }

    pub(super) fn reprint(&self, form: Form) -> Result<&lab::NirText> {
        let (cell, view) = match form {
            Form::Legacy => (&self.known.legacy, NirView::Legacy),
            _ => (&self.known.first_nir, NirView::Plain),
        };
        cached(cell, || lab::nir(&self.session.source, &self.session.options, view))
    }

    fn own(&self) -> Result<&(Debugger, Compiled)> {
        let (source, run) = (&self.session.source, self.readable_run());
        let mut progress =
            |done, total| self.report("Searching for better code".to_owned(), Some((done, total)));
        cached(&self.known.own, || {
            let mut options = self.session.options.clone();
            options.spelling = options.spelling.or_else(|| workbench::spelling_of_log(source));
            let (runner, compiled) = Runner::with_views(source, &options, run, &mut progress)?;
            Ok((Debugger::new(runner), compiled))
        })
    }
}
