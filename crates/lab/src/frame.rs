//! The state of a wave, in the shape that was released.

use inspect::Lane;
use serde::{Deserialize, Serialize};

/// The state of a wave between two instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// How many instructions have issued, of `total_steps`.
    pub step: u64,
    pub total_steps: u64,
    /// How many waves the run has.
    pub waves: u64,
    /// How many fibers this wave has; 0 if there is no such wave.
    pub lanes: u32,
    /// The fiber of the pixel that was asked for, or else the first that is no helper.
    pub lane: u32,
    /// The steps around this moment. The one numbered `step` is the next to issue.
    pub timeline: Vec<Event>,
    /// Those that the code names and that hold a value, with the pending writes counted in.
    pub registers: Vec<Register>,
    pub pending: Vec<PendingWrite>,
    /// Why the run did not finish.
    pub fault: Option<String>,
}

/// One instruction as it issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    pub step: u64,
    pub line: u32,
    /// What it waited for, up to `cycle`.
    pub stall: Option<Stall>,
    /// The wave's clock when it issued, and how many cycles it took from then.
    pub cycle: u64,
    pub cycles: u64,
    /// A character for each fiber: `1` if it took part, `h` if it did so as a helper, else `0`.
    pub lanes: String,
    pub writes: Vec<String>,
    pub is_hazard: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stall {
    pub cycles: u64,
    /// `(ss)` or `(sy)`.
    pub flag: String,
    /// Of the instruction that finished last; `None` for a texture prefetch.
    pub producer_line: Option<u32>,
    /// Its result; `None` if the wait was for it to fetch its sources.
    pub register: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Register {
    pub name: String,
    pub is_half: bool,
    /// The last step wrote it.
    pub changed: bool,
    /// One for each fiber.
    pub values: Vec<u32>,
}

/// A result that has not landed, so that a read would get the old value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PendingWrite {
    pub register: String,
    /// `None` for a texture prefetch.
    pub producer_line: Option<u32>,
    /// Such as `(sy)` or `2 slots`.
    pub needs: String,
}

pub(crate) fn released(frame: inspect::Frame) -> Frame {
    let register = |inspect::Register { name, is_half, changed, values, .. }| Register {
        name,
        is_half,
        changed,
        values,
    };
    let pending_write = |inspect::PendingWrite { register, producer_line, needs }| PendingWrite {
        register,
        producer_line,
        needs: needs.to_string(),
    };
    Frame {
        step: frame.step,
        total_steps: frame.total_steps,
        waves: frame.waves,
        lanes: frame.lanes,
        lane: frame.lane,
        timeline: frame.timeline.into_iter().map(event).collect(),
        registers: frame.registers.into_iter().map(register).collect(),
        pending: frame.pending.into_iter().map(pending_write).collect(),
        fault: frame.fault,
    }
}

fn event(event: inspect::Event) -> Event {
    let stall = |inspect::Stall { cycles, flags, producer_line, register }| Stall {
        cycles,
        flag: flags.to_string(),
        producer_line,
        register,
    };
    let character = |lane| match lane {
        Lane::Idle => '0',
        Lane::Active => '1',
        Lane::Helper => 'h',
    };
    Event {
        step: event.step,
        line: event.line,
        stall: event.stall.map(stall),
        cycle: event.cycle,
        cycles: event.cycles,
        lanes: event.lanes.into_iter().map(character).collect(),
        writes: event.writes,
        is_hazard: event.is_hazard,
    }
}
