//! Ways to read a value: one component of it, or several through a swizzle.

use std::fmt;

use super::Value;

pub const MAX_COMPONENTS: usize = 16;

/// For each component read, the component of the value that it comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Swizzle([u8; MAX_COMPONENTS / 2]);

impl Swizzle {
    pub const IDENTITY: Self = Self([0x10, 0x32, 0x54, 0x76, 0x98, 0xba, 0xdc, 0xfe]);

    #[inline]
    pub fn splat(component: u8) -> Self {
        Self([(component & 15) * 0x11; MAX_COMPONENTS / 2])
    }

    #[inline]
    pub fn get(self, position: u8) -> u8 {
        (u64::from_le_bytes(self.0) >> (4 * position)) as u8 & 15
    }

    /// The first `count` entries.
    pub fn iter(self, count: u8) -> impl Iterator<Item = u8> + Clone {
        (0..count).map(move |position| self.get(position))
    }

    /// The first `count` entries as one number, for comparing and hashing.
    #[inline]
    pub fn prefix(self, count: u8) -> u64 {
        u64::from_le_bytes(self.0) & crate::number::mask(4 * count)
    }

    #[inline]
    pub fn is_identity(self, count: u8) -> bool {
        self.prefix(count) == Self::IDENTITY.prefix(count)
    }
}

impl FromIterator<u8> for Swizzle {
    fn from_iter<I: IntoIterator<Item = u8>>(components: I) -> Self {
        let entries = components.into_iter().take(MAX_COMPONENTS).enumerate();
        Self(entries.fold(0, |all, (i, component)| all | u64::from(component & 15) << (4 * i)).to_le_bytes())
    }
}

impl fmt::Debug for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter(MAX_COMPONENTS as u8).try_for_each(|component| write!(f, "{component:x}"))
    }
}

/// One component of a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Scalar {
    pub value: Value,
    pub component: u8,
}

impl Value {
    #[inline]
    pub fn channel(self, component: u8) -> Scalar {
        Scalar { value: self, component }
    }
}

impl From<Value> for Scalar {
    /// The first component.
    fn from(value: Value) -> Self {
        value.channel(0)
    }
}

/// A source of an ALU instruction. The instruction says how many entries of the swizzle count.
#[derive(Clone, Copy, Debug)]
pub struct AluSrc {
    pub value: Value,
    pub swizzle: Swizzle,
}

impl AluSrc {
    /// Reads the components of a value in order.
    pub fn whole(value: Value) -> Self {
        Self { value, swizzle: Swizzle::IDENTITY }
    }

    /// What the instruction reads for its component `position`.
    #[inline]
    pub fn channel(self, position: u8) -> Scalar {
        self.value.channel(self.swizzle.get(position))
    }

    /// The first `components` that it reads, for the builder.
    pub fn operand(self, components: u8) -> Operand {
        Operand { src: self, components: Some(components) }
    }
}

impl From<Scalar> for AluSrc {
    fn from(scalar: Scalar) -> Self {
        Self { value: scalar.value, swizzle: Swizzle::splat(scalar.component) }
    }
}

/// What the builder's ALU methods take: a [`Value`], a [`Scalar`] or a swizzled source.
///
/// A single component is repeated to match the other operands.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(crate) src: AluSrc,
    /// `None` for all of the value's.
    pub(crate) components: Option<u8>,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self { src: AluSrc::whole(value), components: None }
    }
}

impl From<Scalar> for Operand {
    fn from(scalar: Scalar) -> Self {
        AluSrc::from(scalar).operand(1)
    }
}
