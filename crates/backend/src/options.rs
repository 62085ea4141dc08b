//! What a compilation is asked for.

use std::collections::BTreeMap;
use std::sync::Arc;

use bitflags::bitflags;
use isa::{Gpu, Variant};
use launch::ConstLayout;

use crate::key::Key;
use crate::replace::Replaced;

bitflags! {
    /// Switches for ruling out a part of the compiler as the cause of a fault.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DebugFlags: u8 {
        const NO_PREAMBLE = 1 << 0;
        const NO_UBO_OPT = 1 << 1;
        const NO_FP16 = 1 << 2;
        const SPILL_ALL = 1 << 3;
        const FULL_SYNC = 1 << 4;
        const FULL_NOP = 1 << 5;
        const EXPAND_RPT = 1 << 6;
        const NO_SCHEDULE = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    #[default]
    Fast,
    /// Tries other tunings and searches for schedules, in a bounded number of steps.
    Best,
}

/// What the NIR text leaves out.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// How the driver placed push constants and UBOs for the GPU that the NIR was dumped on.
    pub variant: Option<Variant>,
    /// What `load_constant` reads.
    pub constant_data: Vec<u32>,
    /// The NIR has been through a variant compiler already.
    pub is_final: bool,
    /// The layout that final-form NIR was lowered for.
    pub layout: Option<ConstLayout>,
    /// The code whose tables ours has to fit, as an override.
    pub replaced: Option<Replaced>,
    /// Whatever launches the code has no consts that all stages share.
    pub lacks_shared_consts: bool,
}

/// Orders that are given by hand: by a block's key, its instructions by their places as written.
pub type Orders = BTreeMap<String, Vec<u32>>;

#[derive(Clone, Debug)]
pub struct Options {
    pub gpu: &'static Gpu,
    pub key: Key,
    pub debug: DebugFlags,
    pub effort: Effort,
    pub facts: Facts,
    /// The names of optional passes to leave out.
    pub skip: Vec<String>,
    /// A limit on the footprint, in vec4s. What does not fit is spilled.
    pub most_registers: Option<u32>,
    pub rules: Option<Arc<nir::passes::GivenRules>>,
    pub orders: Orders,
    /// Whether to fill in [`Compiled::records`](crate::Compiled::records).
    pub records: bool,
    /// A pass that is to go wrong, for the tests of `verify` and `reduce`.
    pub sabotage: Option<&'static str>,
}

impl Options {
    pub fn new(gpu: &'static Gpu) -> Options {
        let (key, debug, effort, facts, skip, orders) = Default::default();
        Options {
            gpu,
            key,
            debug,
            effort,
            facts,
            skip,
            most_registers: None,
            rules: None,
            orders,
            records: false,
            sabotage: None,
        }
    }
}
