//! What the first waves on one processor did, and when.

use crate::tally::TICKS;

/// The record ends at so many spans, or when each slot has held so many waves.
const MOST_SPANS: usize = 4000;
const MOST_WAVES_IN_SLOT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Issuing, idle in delay slots, or waiting its turn at the ALU.
    Running,
    AwaitingSs,
    AwaitingSy,
    AtBarrier,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The place of its group in the launch, and its number in that.
    pub place: [u32; 3],
    pub wave: u32,
    pub slot: u32,
    pub state: State,
    /// In cycles.
    pub start: f64,
    pub end: f64,
    /// The instruction that it starts with or waits at, and how many the wave had issued before that.
    pub index: u32,
    pub step: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    pub spans: Vec<Span>,
}

/// Makes a [`Timeline`] from the changes of state.
pub(crate) struct Scribe {
    done: Vec<Span>,
    /// By slot.
    open: Vec<Option<Span>>,
    waves_left: usize,
    is_over: bool,
}

impl Scribe {
    pub fn new(slots: usize) -> Scribe {
        Scribe {
            done: Vec::new(),
            open: vec![None; slots],
            waves_left: slots * MOST_WAVES_IN_SLOT,
            is_over: false,
        }
    }

    /// From `time` on, the slot has the span that `next` makes, or is empty.
    #[inline]
    pub fn change(&mut self, slot: usize, time: u64, next: impl FnOnce() -> Option<Span>) {
        if self.is_over {
            return;
        }
        let time = time as f64 / TICKS;
        let next = next().map(|span| Span { start: time, ..span });
        self.waves_left -= usize::from(next.is_none());
        self.done
            .extend(std::mem::replace(&mut self.open[slot], next).map(|span| Span { end: time, ..span }));
        if self.done.len() >= MOST_SPANS || self.waves_left == 0 {
            self.is_over = true;
            self.done.extend(self.open.iter().flatten().map(|&span| Span { end: time, ..span }));
            self.done.iter_mut().for_each(|span| span.end = span.end.min(time));
        }
    }

    pub fn finish(mut self) -> Timeline {
        self.done.retain(|span| span.start < span.end);
        Timeline { spans: self.done }
    }
}
