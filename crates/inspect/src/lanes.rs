//! A wave as a picture: a row for each fiber, and time from left to right.

use serde::{Deserialize, Serialize};

use crate::{Debugger, Event, FrameRequest, Lane, Picture, Wave};

/// The steps on each side of the middle of what is shown.
const REACH: u32 = 1024;
const MOST_COLUMNS: u64 = 1200;

/// Idle fibers are left clear, so these suit a light page and a dark one.
const ACTIVE: [u8; 4] = [38, 154, 163, 255];
const HELPER: [u8; 4] = [38, 154, 163, 110];
const STALLED: [u8; 4] = [224, 150, 48, 150];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LanesOverTime {
    pub picture: Picture,
    /// The first of the wave's steps, which the picture shows.
    pub steps: Vec<Issued>,
    pub total_steps: u64,
    /// That the picture spans.
    pub cycles: u64,
    /// How many the run has.
    pub waves: u64,
    /// Of the fibers that ever run, the percentage that an instruction has on average.
    pub busy_share: u32,
    pub has_helpers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issued {
    /// Of the listing.
    pub line: u32,
    pub cycle: u64,
    pub stall: u64,
    /// How many fibers take part.
    pub fibers: u32,
}

fn fibers(event: &Event) -> u32 {
    event.lanes.iter().filter(|&&lane| lane != Lane::Idle).count() as u32
}

impl LanesOverTime {
    pub fn of(debugger: &Debugger, wave: Wave) -> LanesOverTime {
        let frame = debugger.frame(&FrameRequest {
            wave,
            step: REACH.into(),
            reach: REACH,
            ..FrameRequest::default()
        });
        let events = &frame.timeline;
        let cycles = events.last().map_or(0, |last| last.cycle + last.cycles);
        let width = cycles.clamp(1, MOST_COLUMNS);
        let colour = |lane: usize, column: u64| {
            let cycle = column * cycles / width;
            let event = events.get(events.partition_point(|event| event.cycle + event.cycles <= cycle))?;
            match event.lanes.get(lane)? {
                Lane::Idle => None,
                _ if cycle < event.cycle => Some(STALLED),
                Lane::Active => Some(ACTIVE),
                Lane::Helper => Some(HELPER),
            }
        };
        let height = frame.lanes.max(1);
        let pixels = (0..height as usize).flat_map(|lane| (0..width).map(move |column| (lane, column)));
        let issued = |event: &Event| Issued {
            line: event.line,
            cycle: event.cycle,
            stall: event.stall.as_ref().map_or(0, |stall| stall.cycles),
            fibers: fibers(event),
        };
        let most = events.iter().map(fibers).max().unwrap_or(0);
        LanesOverTime {
            picture: Picture {
                width: width as u32,
                height,
                rgba: pixels.flat_map(|(lane, column)| colour(lane, column).unwrap_or_default()).collect(),
            },
            steps: events.iter().map(issued).collect(),
            total_steps: frame.total_steps,
            cycles,
            waves: frame.waves,
            has_helpers: events.iter().any(|event| event.lanes.contains(&Lane::Helper)),
            busy_share: 100 * events.iter().map(fibers).sum::<u32>() / (most * events.len() as u32).max(1),
        }
    }
}
