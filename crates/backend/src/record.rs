//! What the scheduler and the allocator decided, and why. They write it down only under [`Options::records`](crate::Options::records).

use serde::{Deserialize, Serialize};

macro_rules! records {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)] $item)* };
}

/// A longer block is not recorded, since its ready lists grow with the square of its length.
pub const LONGEST_BLOCK: usize = 400;

records! {
    pub struct BlockSchedule {
        /// As in the ir3 view.
        pub name: String,
        /// Names this very block, with these instructions, in [`Options::orders`](crate::Options::orders).
        pub key: String,
        pub is_preamble: bool,
        pub loop_depth: u32,
        pub length: u32,
        /// In the order that they were written in. This and the next two are empty beyond [`LONGEST_BLOCK`].
        pub nodes: Vec<Node>,
        pub dependences: Vec<Dependence>,
        pub steps: Vec<Step>,
        pub nops: u32,
        /// Of a lone wave, by the scheduler's estimate.
        pub cycles: u32,
    }

    pub struct Node {
        pub text: String,
        pub ir3_line: Option<u32>,
        /// The cycles from its issue to the block's end, along the longest chain.
        pub path: u32,
        /// It is in the block's first or last place for good.
        pub is_fixed: bool,
    }

    /// One node must come before another.
    pub struct Dependence {
        pub from: u32,
        pub to: u32,
        /// The least number of cycles between the two.
        pub cycles: u32,
        /// It is on the longest chain.
        pub is_critical: bool,
    }

    pub struct Step {
        pub chosen: Ready,
        pub reason: Reason,
        /// Those whose predecessors had issued, the chosen one too, in the order that they were looked at.
        pub ready: Vec<Ready>,
    }

    /// A node, and what it would have to wait for if it went next.
    #[derive(Copy)]
    pub struct Ready {
        pub node: u32,
        pub nops: u32,
        /// Cycles at a sync flag.
        pub stall: u32,
        pub lacks_registers: bool,
    }

    #[derive(Copy)]
    pub enum Reason {
        /// It has the block's first or last place.
        Fixed,
        Alone,
        /// Of those that wait least, it has the highest priority.
        LongestPath,
        /// Those of a higher priority would have waited longer.
        WaitsLeast,
        /// Another was as good, but came later.
        Earlier,
        /// A better one would have needed more registers than the budget has.
        Registers,
        /// It is a `kill`, leads to one, or fills its delay.
        Kill,
        /// The block follows an order that keeps few registers live.
        Thrift,
        /// The order as written was no worse than the list scheduler's.
        AsWritten,
        Search,
        /// By hand, or since the scheduler is off.
        Given,
    }

    #[derive(Default)]
    pub struct Allocation {
        /// In address order. A block's label takes a place too.
        pub places: Vec<Place>,
        pub values: Vec<Value>,
        /// In vec4s.
        pub footprint: u32,
        /// Otherwise the half registers are a file of their own.
        pub are_halves_merged: bool,
    }

    pub struct Place {
        pub text: String,
        pub ir3_line: Option<u32>,
        /// It moves a spilled value to or from private memory.
        pub is_spill: bool,
    }

    /// One that lives in the per-fiber registers.
    pub struct Value {
        pub name: String,
        /// The number of its first register, counting `r0.y` as 1, and how many it has.
        pub register: u32,
        pub count: u32,
        pub is_half: bool,
        /// The place where each stretch of its life starts, and where it ends.
        pub spans: Vec<[u32; 2]>,
        /// Values with the same number must lie side by side.
        pub bundle: Option<u32>,
        /// It is a short-lived copy of a value that was spilled.
        pub is_spilled: bool,
    }

    #[derive(Default)]
    pub struct Records {
        pub blocks: Vec<BlockSchedule>,
        pub allocation: Allocation,
    }
}
