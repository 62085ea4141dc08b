//! What a row of the ALU table holds, and the macro that turns rows into code.

use std::fmt;

use bitflags::bitflags;

use super::{AluOp, indices::Word, number};
use crate::FloatControls;

named_enum! {
    /// How the bits of a number are read.
    BaseType { Float "float", Int "int", Uint "uint", Bool "bool" }
}

/// A base type with a bit size, where 0 stands for any size.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct AluType {
    pub base: BaseType,
    pub bits: u8,
}

impl AluType {
    pub const fn new(base: BaseType, bits: u8) -> Self {
        Self { base, bits }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let bits = if base.len() == name.len() { 0 } else { name[base.len()..].parse().ok()? };
        Some(Self::new(BaseType::from_name(base)?, bits))
    }
}

impl fmt::Display for AluType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.base.name())?;
        if self.bits == 0 { Ok(()) } else { write!(f, "{}", self.bits) }
    }
}

impl Word for AluType {
    fn from_word(word: u32) -> Self {
        Self::new(BaseType::from_word(word >> 8), word as u8)
    }

    fn to_word(self) -> u32 {
        self.base.to_word() << 8 | u32::from(self.bits)
    }
}

/// An input or the output of an ALU operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Port {
    /// All ports of an instruction whose type has no size share one size.
    pub ty: AluType,
    /// A fixed number of components, or 0 if the operation works on each component alone.
    pub components: u8,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct AluProperties: u8 {
        /// The first two sources can be swapped.
        const COMMUTATIVE = 1;
        /// Changes the type or the size of its one source.
        const CONVERSION = 2;
    }
}

/// The components of a source, or one component in many invocations, with their bit size.
#[derive(Clone, Copy)]
pub struct Lanes<'a> {
    pub raw: &'a [u64],
    pub bits: u8,
}

/// One row of the ALU table.
pub struct AluInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub inputs: &'static [Port],
    pub output: Port,
    pub properties: AluProperties,
    pub(super) evaluate: fn(&[Lanes], &mut [u64], u8),
}

impl AluOp {
    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn is_commutative(self) -> bool {
        self.info().properties.contains(AluProperties::COMMUTATIVE)
    }

    pub fn is_conversion(self) -> bool {
        self.info().properties.contains(AluProperties::CONVERSION)
    }

    /// Whether each component of the result depends on that component of the sources alone.
    pub fn is_per_component(self) -> bool {
        self.info().output.components == 0
    }

    /// Whether this is one of `vec2` to `vec16`.
    pub fn is_vec(self) -> bool {
        matches!(self, Self::Vec2 | Self::Vec3 | Self::Vec4 | Self::Vec5 | Self::Vec8 | Self::Vec16)
    }

    /// The operation that gathers this many scalars; for one, `mov`.
    pub fn vec(components: usize) -> Option<Self> {
        Some(match components {
            1 => Self::Mov,
            2 => Self::Vec2,
            3 => Self::Vec3,
            4 => Self::Vec4,
            5 => Self::Vec5,
            8 => Self::Vec8,
            16 => Self::Vec16,
            _ => return None,
        })
    }

    /// The plain conversion from a base type to a sized type.
    pub fn conversion(from: BaseType, to: AluType) -> Option<Self> {
        use {AluOp::*, BaseType::*};
        let by_size = match (from, to.base) {
            (Float, Float) => [None, Some(F2f16), Some(F2f32), Some(F2f64)],
            (Int, Float) => [None, Some(I2f16), Some(I2f32), Some(I2f64)],
            (Uint, Float) => [None, Some(U2f16), Some(U2f32), Some(U2f64)],
            (Bool, Float) => [None, Some(B2f16), Some(B2f32), Some(B2f64)],
            (Float, Int) => [F2i8, F2i16, F2i32, F2i64].map(Some),
            (Float, Uint) => [F2u8, F2u16, F2u32, F2u64].map(Some),
            (Int, Int | Uint) => [I2i8, I2i16, I2i32, I2i64].map(Some),
            (Uint, Int | Uint) => [U2u8, U2u16, U2u32, U2u64].map(Some),
            (Bool, Int | Uint) => [B2i8, B2i16, B2i32, B2i64].map(Some),
            (Bool, Bool) if to.bits == 1 => return Some(B2b1),
            (Bool, Bool) => [Some(B2b8), Some(B2b16), Some(B2b32), None],
            (_, Bool) => return None,
        };
        by_size[[8, 16, 32, 64].iter().position(|&bits| bits == to.bits)?]
    }

    /// Fills `result`, of `bits` bits, from the already swizzled `sources`.
    pub fn evaluate(self, sources: &[Lanes], result: &mut [u64], bits: u8) {
        (self.info().evaluate)(sources, result, bits);
    }

    /// [`Self::evaluate`], as a shader's float controls change it.
    pub fn evaluate_under(self, controls: FloatControls, sources: &[Lanes], result: &mut [u64], bits: u8) {
        if controls == FloatControls::default() {
            return self.evaluate(sources, result, bits);
        }
        let flush = |port: &Port, raw: u64, bits: u8| {
            let is_float = port.ty.base == BaseType::Float;
            if is_float && controls.of(bits).flushes_denormals {
                number::flushed(raw, bits)
            } else if !is_float && self.packs_halves() && controls.half.flushes_denormals {
                number::flushed(raw & 0xffff, 16) | number::flushed(raw >> 16, 16) << 16
            } else {
                raw
            }
        };
        let info = self.info();
        let flushed: Vec<Vec<u64>> = sources
            .iter()
            .zip(info.inputs)
            .map(|(source, port)| source.raw.iter().map(|&raw| flush(port, raw, source.bits)).collect())
            .collect();
        let sources: Vec<_> =
            flushed.iter().zip(sources).map(|(raw, source)| Lanes { raw, bits: source.bits }).collect();
        match self {
            Self::F2f16 if controls.half.rounds_to_zero => Self::F2f16Rtz.evaluate(&sources, result, bits),
            _ => self.evaluate(&sources, result, bits),
        }
        for raw in result {
            *raw = flush(&info.output, *raw, bits);
        }
    }

    /// Whether the word that this reads or gives holds two half floats.
    fn packs_halves(self) -> bool {
        matches!(
            self,
            Self::PackHalf2x16
                | Self::PackHalf2x16Split
                | Self::PackHalf2x16RtzSplit
                | Self::UnpackHalf2x16
                | Self::UnpackHalf2x16SplitX
                | Self::UnpackHalf2x16SplitY
        )
    }

    /// Evaluates an operation whose ports are all scalars of `bits` bits.
    pub fn evaluate_binary(self, a: u64, b: u64, bits: u8) -> u64 {
        let mut result = [0];
        self.evaluate(&[Lanes { raw: &[a], bits }, Lanes { raw: &[b], bits }], &mut result, bits);
        result[0]
    }

    /// The value that changes nothing in a reduction by this operation; `None` if it cannot reduce.
    pub fn identity(self, bits: u8) -> Option<u64> {
        Some(match self {
            Self::Iadd | Self::Ior | Self::Ixor | Self::Umax | Self::Fadd => 0,
            Self::Imul => 1,
            Self::Iand | Self::Umin => number::mask(bits),
            Self::Imin => number::mask(bits) >> 1,
            Self::Imax => number::sign_bit(bits),
            Self::Fmul => number::from_float(1.0, bits),
            Self::Fmin => number::from_float(f64::INFINITY, bits),
            Self::Fmax => number::from_float(f64::NEG_INFINITY, bits),
            _ => return None,
        })
    }
}

impl Word for AluOp {
    fn from_word(word: u32) -> Self {
        Self::ALL[word as usize]
    }

    fn to_word(self) -> u32 {
        self as u32
    }
}

/// A type in a row's signature: the port it declares, and the Rust type that the row's meaning sees.
pub(super) trait PortType {
    const PORT: Port;
    type Rust;
    fn read(source: Lanes, at: usize) -> Self::Rust;
    fn write(value: Self::Rust, result: &mut [u64], at: usize, bits: u8);
}

macro_rules! port_types {
    ($($name:ident $base:ident $rust:ty, $read:expr, $write:expr;)+) => {$(
        pub(super) struct $name<const BITS: u8 = 0>;

        impl<const BITS: u8> PortType for $name<BITS> {
            const PORT: Port = Port { ty: AluType::new(BaseType::$base, BITS), components: 0 };
            type Rust = $rust;

            #[inline]
            fn read(source: Lanes, at: usize) -> $rust {
                $read(source.raw[at], source.bits)
            }

            #[inline]
            fn write(value: $rust, result: &mut [u64], at: usize, bits: u8) {
                result[at] = $write(value, bits) & number::mask(bits);
            }
        }
    )+};
}

port_types! {
    Float Float f64, number::to_float, number::from_float;
    FloatBits Float u64, |raw, _| raw, |value, _| value;
    Int Int i64, number::to_int, |value, _| value as u64;
    Uint Uint u64, |raw, _| raw, |value, _| value;
    Bool Bool bool, |raw, _| raw != 0, |value, _| u64::from(value).wrapping_neg();
}

impl<T: PortType, const N: usize> PortType for [T; N] {
    const PORT: Port = Port { ty: T::PORT.ty, components: N as u8 };
    type Rust = [T::Rust; N];

    fn read(source: Lanes, _: usize) -> Self::Rust {
        std::array::from_fn(|i| T::read(source, i))
    }

    fn write(value: Self::Rust, result: &mut [u64], _: usize, bits: u8) {
        value.into_iter().enumerate().for_each(|(i, component)| T::write(component, result, i, bits));
    }
}

/// Gives the builder a method for an operation of up to four sources.
macro_rules! builder_method {
    ($doc:literal $op:ident $name:ident $a:ident $b:ident $c:ident $d:ident $($more:ident)+) => {};
    ($doc:literal $op:ident $name:ident $($source:ident)+) => {
        #[doc = $doc]
        pub fn $name(&mut self, $($source: impl Into<crate::Operand>),+) -> crate::Value {
            self.alu(AluOp::$op, &[$($source.into()),+])
        }
    };
}
pub(super) use builder_method;

/// Turns rows into [`AluOp`] and builder methods. In a row's meaning, `$bits` is the first source's size.
macro_rules! alu_ops {
    ($bits:ident; $(
        #[doc = $doc:literal]
        $op:ident $name:ident [$($property:ident)*] ($($source:ident: $input:ty),+) -> $output:ty = $meaning:expr;
    )+) => {
        /// An arithmetic or logical operation.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum AluOp { $(#[doc = $doc] $op),+ }

        static TABLE: &[AluInfo] = &[$(AluInfo {
            name: stringify!($name),
            doc: $doc.trim_ascii(),
            inputs: &[$(<$input>::PORT),+],
            output: <$output>::PORT,
            properties: AluProperties::empty()$(.union(AluProperties::$property))*,
            evaluate: |sources, result, result_bits| {
                let &[$($source),+] = sources else { return };
                let $bits = sources[0].bits;
                let _ = $bits;
                for at in 0..if <$output>::PORT.components == 0 { result.len() } else { 1 } {
                    $(let $source = <$input>::read($source, at);)+
                    <$output>::write($meaning, result, at, result_bits);
                }
            },
        }),+];

        impl AluOp {
            pub const ALL: &[Self] = &[$(Self::$op),+];

            #[inline]
            pub fn info(self) -> &'static AluInfo {
                &TABLE[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                static BY_NAME: std::sync::LazyLock<rustc_hash::FxHashMap<&str, AluOp>> =
                    std::sync::LazyLock::new(|| AluOp::ALL.iter().map(|&op| (op.name(), op)).collect());
                BY_NAME.get(name).copied()
            }
        }

        impl crate::Builder<'_> {
            $(builder_method!($doc $op $name $($source)+);)+
        }
    };
}
pub(super) use alu_ops;
