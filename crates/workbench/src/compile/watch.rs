//! Observers that follow a compile from outside: how far it has come, and how long it takes.

use std::cell::Cell;

use backend::{Observer, Pass};

/// Passes on how many tries of a search are done, and of how many.
pub(crate) struct Searching<'a>(pub &'a mut dyn FnMut(u32, u32));

impl Observer for Searching<'_> {
    fn searched(&mut self, done: u32, total: u32) {
        (self.0)(done, total);
    }
}

/// Stands still while the ir3 view is printed, which lasts from the question for it until the next pass.
pub(super) struct Stopwatch<'a> {
    clock: &'a dyn Fn() -> f64,
    start: f64,
    paused_at: Cell<Option<f64>>,
}

impl<'a> Stopwatch<'a> {
    pub fn start(clock: &'a dyn Fn() -> f64) -> Self {
        Stopwatch { clock, start: clock(), paused_at: Cell::new(None) }
    }

    pub fn elapsed(&self) -> f64 {
        (self.clock)() - self.start
    }
}

impl Observer for Stopwatch<'_> {
    fn started(&mut self, _: &Pass) {
        self.start += self.paused_at.take().map_or(0.0, |then| (self.clock)() - then);
    }

    fn wants_views(&self) -> bool {
        self.paused_at.set(Some((self.clock)()));
        true
    }
}
