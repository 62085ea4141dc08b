//! Has a still picture drawn, a few strips at a time so that other work can go between. A slow one arrives coarse
//! first, and is shared with a painter on each other core.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use lab::Strip;
use lab::link::Session;
use yew::UseForceUpdateHandle;

use crate::page::engine::{Ticket, ask_of};
use crate::page::host;
use crate::query::{Draw, Drawn, MOST_PAINTERS, Role, STRIPS};
use crate::shares::Shares;

/// A painter has to start and to compile for itself, which pays only in a picture that takes longer than this.
const LEAST_SHARED_US: f64 = 500_000.0;

pub struct Drawing {
    /// By their first rows.
    pub strips: BTreeMap<u32, Strip>,
    pub sketch: Option<Vec<u8>>,
    /// What all the painters have emulated, and the time that it took them together.
    pub lane_instructions: u64,
    pub microseconds: f64,
    pub failure: Option<String>,
    shares: Shares,
    /// Of each painter that has been asked. The first is the worker.
    tickets: BTreeMap<usize, Ticket>,
}

impl Default for Drawing {
    fn default() -> Drawing {
        Drawing {
            strips: BTreeMap::new(),
            sketch: None,
            lane_instructions: 0,
            microseconds: 0.0,
            failure: None,
            shares: Shares::new(STRIPS, 1 + MOST_PAINTERS),
            tickets: BTreeMap::new(),
        }
    }
}

impl Drawing {
    pub fn is_under_way(&self) -> bool {
        self.strips.len() < STRIPS as usize && self.failure.is_none()
    }

    pub fn stop(&mut self) {
        self.tickets.clear();
    }

    fn add(&mut self, Drawn { strips, microseconds, sketch }: Drawn) {
        self.lane_instructions += strips.iter().map(|strip| strip.lane_instructions).sum::<u64>();
        self.microseconds += microseconds;
        self.strips.extend(strips.into_iter().map(|strip| (strip.y, strip)));
        self.sketch = sketch.or(self.sketch.take());
    }

    /// The painters that should join in now.
    fn recruits(&self) -> Vec<usize> {
        let done = self.strips.len() as f64;
        let is_slow = self.microseconds * (f64::from(STRIPS) - done) > LEAST_SHARED_US * done;
        let painters = 1..host::cores().min(1 + MOST_PAINTERS);
        painters.filter(|painter| is_slow && !self.tickets.contains_key(painter)).collect()
    }
}

/// Goes on with a picture until it is done or stopped.
pub fn draw(drawing: &Rc<RefCell<Drawing>>, session: &Rc<Session>, redraw: &UseForceUpdateHandle) {
    ask_painter(0, 0, drawing, session, redraw);
}

fn ask_painter(
    painter: usize,
    reached: u32,
    drawing: &Rc<RefCell<Drawing>>,
    session: &Rc<Session>,
    redraw: &UseForceUpdateHandle,
) {
    if !drawing.borrow().is_under_way() {
        return;
    }
    let Some(share) = drawing.borrow_mut().shares.next(painter, reached) else { return };
    let receive = {
        let (drawing, session, redraw) = (Rc::downgrade(drawing), session.clone(), redraw.clone());
        let first = share.start;
        move |drawn: lab::Result<Drawn>| {
            let Some(drawing) = drawing.upgrade() else { return };
            match drawn {
                Ok(drawn) => {
                    let reached = first + drawn.strips.len() as u32;
                    drawing.borrow_mut().add(drawn);
                    ask_painter(painter, reached, &drawing, &session, &redraw);
                    let recruits = drawing.borrow().recruits();
                    for recruit in recruits {
                        ask_painter(recruit, 0, &drawing, &session, &redraw);
                    }
                }
                Err(error) if painter == 0 => drawing.borrow_mut().failure = Some(error.cause),
                // The worker takes over the share, and meets the fault itself if it is the shader's.
                Err(_) => {}
            }
            redraw.force_update();
        }
    };
    let role = painter.checked_sub(1).map_or(Role::Worker, Role::Painter);
    let ticket = ask_of(role, session.clone(), Draw(share), receive);
    drawing.borrow_mut().tickets.insert(painter, ticket);
}
