//! A moment of a run, and the state of a wave at it.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The wave to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Wave {
    Preamble,
    /// By its place in the order of launch, from 0.
    Number(u64),
    /// The one that draws this column and row of the picture.
    Pixel(u32, u32),
}

impl Default for Wave {
    fn default() -> Wave {
        Wave::Number(0)
    }
}

/// A moment of a run. Start from [`FrameRequest::default`] and set what differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FrameRequest {
    pub wave: Wave,
    /// How many instructions have issued. Beyond the last, it means the wave's end.
    pub step: u64,
    /// If there are any, go on from `step` until one of these lines is about to issue, or to the wave's end.
    pub breakpoints: BTreeSet<u32>,
    /// Look for a breakpoint before `step` instead.
    pub backwards: bool,
    /// How many steps the timeline has on each side, up to 1024.
    pub reach: u32,
}

/// The state of a wave between two instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Those that the code names, as the preamble leaves them.
    pub consts: Vec<Const>,
    /// Why the run did not finish.
    pub fault: Option<String>,
}

/// One instruction as it issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub step: u64,
    pub line: u32,
    /// What it waited for, up to `cycle`.
    pub stall: Option<Stall>,
    /// The wave's clock when it issued, and how many cycles it took from then.
    pub cycle: u64,
    pub cycles: u64,
    /// One for each fiber.
    pub lanes: Vec<Lane>,
    pub writes: Vec<String>,
    pub is_hazard: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stall {
    pub cycles: u64,
    pub flags: SyncFlags,
    /// Of the instruction that finished last; `None` for a texture prefetch.
    pub producer_line: Option<u32>,
    /// Its result; `None` if the wait was for it to fetch its sources.
    pub register: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Register {
    pub name: String,
    pub is_half: bool,
    /// The last step wrote it.
    pub changed: bool,
    /// One for each fiber.
    pub values: Vec<u32>,
}

/// A result that has not landed, so that a read would get the old value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingWrite {
    pub register: String,
    /// `None` for a texture prefetch.
    pub producer_line: Option<u32>,
    pub needs: Wait,
}

/// A wave after so many of its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    pub wave: Wave,
    pub step: u64,
}

/// A word of the const file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Const {
    pub name: String,
    /// `None` if nothing has loaded it.
    pub value: Option<u32>,
    pub is_read_next: bool,
}

/// A fiber's part in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lane {
    Idle,
    Active,
    /// It runs only so that its quad has derivatives.
    Helper,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyncFlags {
    pub ss: bool,
    pub sy: bool,
}

/// What must come before a result can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    Flags(SyncFlags),
    Slots(u32),
}

impl From<isa::Flags> for SyncFlags {
    fn from(flags: isa::Flags) -> SyncFlags {
        SyncFlags { ss: flags.contains(isa::Flags::SS), sy: flags.contains(isa::Flags::SY) }
    }
}

impl fmt::Display for SyncFlags {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.sy { "(sy)" } else { "" }, if self.ss { "(ss)" } else { "" })
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Wait::Flags(flags) => flags.fmt(f),
            Wait::Slots(1) => f.write_str("1 slot"),
            Wait::Slots(slots) => write!(f, "{slots} slots"),
        }
    }
}
