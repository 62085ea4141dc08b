//! The three units in which registers are counted: a vec4 is four full registers, and a full register two halves.

use std::ops::{Add, AddAssign, Sub, SubAssign};

macro_rules! unit {
    ($(#[$doc:meta])* $name:ident($count:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(pub $count);

        impl Add for $name {
            type Output = $name;

            fn add(self, other: $name) -> $name {
                $name(self.0 + other.0)
            }
        }

        impl Sub for $name {
            type Output = $name;

            fn sub(self, other: $name) -> $name {
                $name(self.0 - other.0)
            }
        }

        impl AddAssign for $name {
            fn add_assign(&mut self, other: $name) {
                self.0 += other.0;
            }
        }

        impl SubAssign for $name {
            fn sub_assign(&mut self, other: $name) {
                self.0 -= other.0;
            }
        }
    };
}

unit! {
    /// `r0.x` to `r0.w` are one. Footprints and occupancy go by these.
    Vec4s(u32)
}

unit! {
    /// 32-bit components, such as `r0.x`. Assignment goes by these.
    FullRegs(u16)
}

unit! {
    /// 16-bit components, such as `hr0.x`. Register pressure goes by these; a change of it may be negative.
    HalfRegs(i32)
}

impl Vec4s {
    /// More than any register file has.
    pub const MAX: Vec4s = Vec4s(u32::MAX);

    pub fn full_regs(self) -> FullRegs {
        FullRegs(4 * self.0 as u16)
    }

    pub fn half_regs(self) -> HalfRegs {
        HalfRegs(8 * self.0 as i32)
    }
}

impl FullRegs {
    /// Rounded up.
    pub fn vec4s(self) -> Vec4s {
        Vec4s(u32::from(self.0).div_ceil(4))
    }
}

impl HalfRegs {
    /// Rounded up.
    pub fn vec4s(self) -> Vec4s {
        Vec4s((self.0.max(0) as u32).div_ceil(8))
    }

    /// The difference, but no less than nothing.
    pub fn saturating_sub(self, other: HalfRegs) -> HalfRegs {
        (self - other).max(HalfRegs(0))
    }
}

impl std::iter::Sum for HalfRegs {
    fn sum<I: Iterator<Item = HalfRegs>>(parts: I) -> HalfRegs {
        parts.fold(HalfRegs(0), Add::add)
    }
}
