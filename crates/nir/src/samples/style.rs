//! Ways to draw numbers. All of one set of inputs is drawn in few ways, since what a shader does often hangs on many
//! words being alike: all positive, all small, all 1.

use super::numbers::{EDGE_INTEGERS, Numbers};
use super::usage::Usage;
use crate::number;

const ROUND_FLOATS: [f32; 6] = [0.0, 0.0, 1.0, -1.0, 0.5, 2.0];
/// No index is drawn larger, so that it stays within arrays of unknown length.
const LARGEST_INDEX: u32 = 8;

/// Which integers have more bits than a small one.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    None,
    /// Those that fields are cut out of hold a small integer in each half, or in each byte.
    Halves,
    Bytes,
    /// Those have all 32 bits.
    Fields,
    /// So have all that steer nothing.
    Data,
    /// So have indices, which a shader may well bring into range itself.
    Indices,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// Floats lie within this distance of 0, times 2 to a power within `spread` of 0.
    scale: f32,
    spread: u32,
    is_signed: bool,
    has_round_floats: bool,
    /// Integers run from `least` to `most`.
    least: u32,
    most: u32,
    width: Width,
    /// The number of invocations.
    bound: u32,
}

impl Style {
    pub fn new(numbers: &mut Numbers, bound: u32) -> Style {
        let least = numbers.below(2);
        Style {
            scale: numbers.pick(&[1.0, 1.0, 1.0, 1.0, 0.25, 2.0, 2.0, 8.0, 64.0]),
            spread: numbers.pick(&[0, 0, 3]),
            is_signed: numbers.below(2) == 0,
            has_round_floats: numbers.below(4) == 0,
            least,
            most: least + numbers.pick(&[0, 1, 1, 2, 3, 4, 8, 16, 40]),
            width: numbers.pick(&[
                Width::None,
                Width::Halves,
                Width::Halves,
                Width::Bytes,
                Width::Fields,
                Width::Fields,
                Width::Data,
                Width::Data,
                Width::Indices,
                Width::Indices,
            ]),
            bound,
        }
    }

    /// With all its bits in use, so that no two values of a run are alike by chance.
    pub fn float(self, numbers: &mut Numbers) -> f32 {
        if self.has_round_floats && numbers.below(4) == 0 {
            return numbers.pick(&ROUND_FLOATS);
        }
        let power = (1 << numbers.below(2 * self.spread + 1)) as f32 / (1 << self.spread) as f32;
        let sign = if self.is_signed { numbers.pick(&[1.0, -1.0]) } else { 1.0 };
        sign * self.scale * power * numbers.fraction()
    }

    pub fn word(self, usage: Usage, numbers: &mut Numbers) -> u32 {
        let small = self.small(numbers);
        let steers = usage.intersects(Usage::INDEX | Usage::LOOP_BOUND);
        let is_wide = match self.width {
            Width::None | Width::Halves | Width::Bytes => false,
            Width::Fields => usage.contains(Usage::BITS) && !steers,
            Width::Data => !steers,
            Width::Indices => !usage.contains(Usage::LOOP_BOUND),
        };
        // A loop that the invocations share out runs to a count of that order too.
        let is_count = usage.contains(Usage::INVOCATION_BOUND)
            || usage.contains(Usage::LOOP_BOUND) && numbers.below(4) == 0;
        if usage.contains(Usage::BOOLEAN) {
            numbers.below(2).wrapping_neg()
        } else if usage.is_integer() && is_count {
            let some = 1 + numbers.below(2 * self.bound);
            numbers.pick(&[small, some, some, self.bound, 4 * self.bound])
        } else if usage.contains(Usage::HALVES) && !steers {
            [0, 16]
                .map(|shift| (number::from_float(self.float(numbers).into(), 16) as u32) << shift)
                .iter()
                .sum()
        } else if is_wide && usage.is_integer() {
            if numbers.below(8) == 0 { numbers.pick(&EDGE_INTEGERS) } else { numbers.below(u32::MAX) }
        } else if usage.contains(Usage::INDEX) && !usage.contains(Usage::LOOP_BOUND) {
            small.min(LARGEST_INDEX)
        } else if !usage.is_integer() {
            self.float(numbers).to_bits()
        } else if usage.contains(Usage::BITS) && matches!(self.width, Width::Halves | Width::Bytes) {
            let shifts = (0..32).step_by(if self.width == Width::Halves { 16 } else { 8 });
            shifts.map(|shift| self.small(numbers) << shift).sum()
        } else {
            small
        }
    }

    fn small(self, numbers: &mut Numbers) -> u32 {
        self.least + numbers.below(self.most - self.least + 1)
    }
}
