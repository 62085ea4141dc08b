//! The state of one wave.

mod fibers;
mod registers;
mod scoreboard;

use isa::check::Name;
use isa::{Gpu, Operand};
use launch::{Outputs, Slot};
use multiversion::multiversion;

pub(crate) use fibers::Fibers;
use registers::LANE_BITS;
pub(crate) use registers::{GARBAGE, Registers, Row, extract};
pub(crate) use scoreboard::{ConstWrite, InFlight, LateRead, Reader, Scoreboard};

/// A set of fibers: bit `i` is fiber `i` of the wave.
pub type Mask = u128;

/// The fibers of a set, lowest first.
pub(crate) fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The first fiber of a set; fiber 0 if it is empty.
pub(crate) fn first_of(mask: Mask) -> usize {
    lanes_of(mask).next().unwrap_or(0)
}

/// The fibers whose word passes a test.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn mask_where<F: Fn(u32) -> bool>(words: &[u32], test: F) -> Mask {
    let mut mask = 0;
    for (i, chunk) in words.chunks(32).enumerate() {
        let mut bits = 0;
        for (&word, bit) in chunk.iter().zip(&LANE_BITS) {
            bits |= bit & u32::from(test(word)).wrapping_neg();
        }
        mask |= Mask::from(bits) << (32 * i);
    }
    mask
}

/// The first `count` fibers.
pub(crate) fn first_lanes(count: usize) -> Mask {
    Mask::MAX.checked_shr(Mask::BITS - count as u32).unwrap_or(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Running,
    /// With the index of the `bar`.
    AtBarrier(usize),
    Ended,
}

pub(crate) struct Wave {
    pub state: State,
    /// It runs the preamble and nothing else.
    pub is_preamble: bool,
    pub is_traced: bool,
    /// Its number in the machine's log of activity.
    pub logged_as: Option<usize>,
    pub fibers: Fibers,
    pub registers: Registers,
    pub scoreboard: Scoreboard,
    /// Room for the ALU sources that are not read straight from a register.
    pub staging: [Row; 3],
    /// The wave's own clock.
    pub cycle: u64,
    /// How many delay slots have been filled. Stalls and some instructions take cycles, yet fill none.
    pub slot: u64,
    /// Each fiber's private memory, as far as it has been written.
    pub private: Vec<Vec<u8>>,
    /// The unbounded file, for code that has no registers yet: 16 bits for each fiber in each place.
    pub virtuals: Vec<Vec<u16>>,
    /// The table of `alias.tex`.
    pub aliases: Vec<(Name, Operand)>,
    /// What `end` found in the output registers, widened.
    pub outputs: Vec<(Slot, [Option<Row>; 4])>,
}

impl Wave {
    /// A wave with `width` fibers and nothing in its registers.
    pub fn new(gpu: &Gpu, width: usize, helpers: Mask) -> Wave {
        Wave::with_registers(gpu, Registers::new(width), helpers)
    }

    pub fn with_registers(gpu: &Gpu, registers: Registers, helpers: Mask) -> Wave {
        let width = registers.width();
        Wave {
            state: State::Running,
            is_preamble: false,
            is_traced: false,
            logged_as: None,
            fibers: Fibers::new(first_lanes(width), helpers),
            registers,
            scoreboard: Scoreboard::new(gpu),
            staging: std::array::from_fn(|_| vec![0; width]),
            cycle: 0,
            slot: 0,
            private: vec![Vec::new(); width],
            virtuals: Vec::new(),
            aliases: Vec::new(),
            outputs: Vec::new(),
        }
    }

    pub fn width(&self) -> usize {
        self.private.len()
    }

    pub fn outputs_of(&self, lane: usize) -> Outputs {
        let words = |rows: &[Option<Row>; 4]| rows.each_ref().map(|row| row.as_ref().map(|row| row[lane]));
        self.outputs.iter().map(|(slot, rows)| (*slot, words(rows))).collect()
    }
}
