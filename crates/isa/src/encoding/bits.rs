//! Places in a 64-bit word.

use std::ops::RangeInclusive;

/// Where a number lies: in one run of bits, or in two, the low part first.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    low: Run,
    high: Run,
    signed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Run {
    shift: u32,
    len: u32,
}

impl Run {
    fn ones(self) -> u64 {
        (1 << self.len) - 1
    }
}

pub const fn bits(range: RangeInclusive<u32>) -> Bits {
    let low = Run { shift: *range.start(), len: *range.end() - *range.start() + 1 };
    Bits { low, high: Run { shift: 0, len: 0 }, signed: false }
}

pub fn bit(position: u32) -> Bits {
    bits(position..=position)
}

impl Bits {
    /// Continues the number in a second run.
    pub fn then(self, high: Bits) -> Bits {
        Bits { high: high.low, ..self }
    }

    pub fn signed(self) -> Bits {
        Bits { signed: true, ..self }
    }

    pub fn is_signed(self) -> bool {
        self.signed
    }

    pub fn mask(self) -> u64 {
        self.place(-1)
    }

    /// The numbers that fit.
    pub fn range(self) -> RangeInclusive<i64> {
        let count = 1 << (self.low.len + self.high.len);
        if self.signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    #[inline]
    pub fn holds(self, value: i64) -> bool {
        let len = self.low.len + self.high.len;
        value.wrapping_add(i64::from(self.signed) << len >> 1).cast_unsigned() >> len == 0
    }

    pub fn read(self, word: u64) -> i64 {
        let part = |run: Run| (word >> run.shift) & run.ones();
        let value = part(self.low) | part(self.high) << self.low.len;
        let spare = u64::BITS - self.low.len - self.high.len;
        if self.signed { (value << spare) as i64 >> spare } else { value as i64 }
    }

    /// A word with only this number in it, cut to fit.
    pub fn place(self, value: i64) -> u64 {
        let part = |run: Run, value: i64| (value as u64 & run.ones()) << run.shift;
        part(self.low, value) | part(self.high, value >> self.low.len)
    }
}

/// Bits that tell one form from another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pattern {
    /// The bits that a word is tested on.
    pub mask: u64,
    /// What is written, which may include bits that are not tested.
    pub value: u64,
}

/// Binary digits whose last one is at bit `low`. An `x` is written as 0 and a `+` as 1, but neither is tested.
pub fn pattern(low: u32, digits: &str) -> Pattern {
    let collect =
        |chosen: &str| digits.chars().fold(0, |word, digit| word << 1 | u64::from(chosen.contains(digit)));
    Pattern { mask: collect("01") << low, value: collect("1+") << low }
}

impl Pattern {
    pub fn of(bits: Bits, value: i64) -> Pattern {
        Pattern { mask: bits.mask(), value: bits.place(value) }
    }

    pub fn zeros(range: RangeInclusive<u32>) -> Pattern {
        Pattern::of(bits(range), 0)
    }

    pub fn and(self, other: Pattern) -> Pattern {
        Pattern { mask: self.mask | other.mask, value: self.value | other.value }
    }

    pub fn matches(self, word: u64) -> bool {
        (word ^ self.value) & self.mask == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_signed_number_reads_back() {
        let offset = bits(32..=39).then(bits(9..=13)).signed();
        assert_eq!(offset.range(), -4096..=4095);
        assert_eq!([-4097, -4096, 4095, 4096].map(|value| offset.holds(value)), [false, true, true, false]);
        assert_eq!(offset.place(-176), 0x50_0000_3e00);
        assert_eq!(offset.read(0x50_0000_3e00), -176);
    }
}
