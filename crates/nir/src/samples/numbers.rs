//! Seeded numbers that suit the way in which they are used.

use super::Sampling;
use super::usage::Usage;

const EDGE_FLOATS: [f32; 10] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 65504.0, -1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
pub const EDGE_INTEGERS: [u32; 10] =
    [0, 1, 31, 32, 0xffff, 0x1_0000, 0x100_0001, 0x7fff_ffff, 0x8000_0000, u32::MAX];

pub struct Numbers {
    state: u64,
    edge_values: bool,
}

impl Numbers {
    pub fn new(sampling: Sampling) -> Self {
        Self { state: sampling.seed, edge_values: sampling.edge_values }
    }

    /// By the SplitMix64 generator.
    pub fn below(&mut self, limit: u32) -> u32 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 32) as u32 % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// Above 0, and at most 1.
    pub fn fraction(&mut self) -> f32 {
        (1 + self.below(1 << 24)) as f32 / (1 << 24) as f32
    }

    pub fn wants_edge(&mut self) -> bool {
        self.edge_values && self.below(3) == 0
    }

    /// A multiple of 1/16 from 0.25 to 1, which any float holds exactly, or an edge value.
    pub fn float(&mut self) -> f32 {
        if self.wants_edge() {
            EDGE_FLOATS[self.below(10) as usize]
        } else {
            (4 + self.below(13)) as f32 / 16.0
        }
    }

    pub fn word(&mut self, usage: Usage) -> u32 {
        if usage.contains(Usage::BOOLEAN) {
            self.below(2).wrapping_neg()
        } else if usage.contains(Usage::INDEX) {
            1 + self.below(2)
        } else if usage.contains(Usage::LOOP_BOUND) && usage.is_integer() {
            // A loop over the fields of a word is short whatever they hold.
            2 + self.below(if usage.contains(Usage::BITS) { 0x1000 } else { 6 })
        } else if usage.contains(Usage::HALVES) {
            [0, 16]
                .map(|shift| (crate::number::from_float(self.float().into(), 16) as u32) << shift)
                .iter()
                .sum()
        } else if !usage.is_integer() {
            self.float().to_bits()
        } else if self.wants_edge() {
            EDGE_INTEGERS[self.below(10) as usize]
        } else if usage.contains(Usage::BITS) {
            self.below(u32::MAX)
        } else {
            1 + self.below(9)
        }
    }
}
