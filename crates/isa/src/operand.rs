//! Registers and the operands that name them.

use std::fmt;

use bitflags::bitflags;

/// A register number: four times the vec4, plus the component. The operand says whether it is half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// How many numbers name per-fiber registers, `r0.x` to `r47.w`.
    pub const FIBER_COUNT: u16 = 192;
    /// How many numbers name shared registers, `r48.x` to `r55.w`.
    pub const SHARED_COUNT: u16 = 32;
    pub const FIRST_SHARED: Reg = Reg(Reg::FIBER_COUNT);
    pub const A0: Reg = Reg(244);
    pub const A1: Reg = Reg(245);
    pub const P0: Reg = Reg(248);
    /// `r63.x`: a discarded result, or an absent input or output.
    pub const NONE: Reg = Reg(252);

    /// The register `count` components further on.
    pub const fn offset(self, count: u16) -> Reg {
        Reg(self.0 + count)
    }

    pub const fn vec4(self) -> u16 {
        self.0 / 4
    }

    pub const fn component(self) -> u16 {
        self.0 % 4
    }

    pub const fn is_per_fiber(self) -> bool {
        self.0 < Reg::FIBER_COUNT
    }

    pub const fn is_shared(self) -> bool {
        self.0 >= Reg::FIRST_SHARED.0 && self.0 < Reg::FIRST_SHARED.0 + Reg::SHARED_COUNT
    }

    /// `a0.x` or `a1.x`.
    pub const fn is_address(self) -> bool {
        self.0 == Reg::A0.0 || self.0 == Reg::A1.0
    }

    pub const fn is_predicate(self) -> bool {
        self.vec4() == Reg::P0.vec4()
    }
}

/// The letter of the component that a register or const number selects.
pub(crate) fn component_letter(number: u16) -> char {
    ['x', 'y', 'z', 'w'][usize::from(number % 4)]
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let letter = component_letter(self.0);
        match *self {
            Reg::A1 => f.write_str("a1.x"),
            reg if reg.vec4() == Reg::A0.vec4() => write!(f, "a0.{letter}"),
            reg if reg.is_predicate() => write!(f, "p0.{letter}"),
            reg => write!(f, "r{}.{letter}", reg.vec4()),
        }
    }
}

/// What an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Reg(Reg),
    /// A word of the const file: four times the vec4, plus the component.
    Const(u16),
    /// The bits of the value at the operand's width: a half immediate has zeros on top, and a
    /// float is its IEEE bits, also where the encoding holds an index into [`FLOAT_TABLE`].
    Imm(u32),
    /// `r<a0.x + offset>`.
    RelativeReg(i16),
    /// `c<a0.x + offset>`.
    RelativeConst(i16),
}

bitflags! {
    /// Modifiers of one operand.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Mods: u8 {
        /// `(neg)`; bitwise NOT on `.b` operations, and `!` on a branch's predicate.
        const NEG = 1 << 0;
        const ABS = 1 << 1;
        /// `(r)`: advances with each repetition. On the source of `mova1` it is the `.u` form.
        const REPEAT = 1 << 2;
        /// `(last)`: the register is dead after this read.
        const LAST = 1 << 3;
        /// On a predicate destination, `up0`: written by the scalar ALU for every fiber.
        const UNIFORM = 1 << 4;
    }
}

/// A source or destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub value: Value,
    /// The true width, also where the text prints `r` for a half register. Address registers are
    /// half; predicates are not.
    pub half: bool,
    pub mods: Mods,
}

impl Operand {
    pub const fn new(value: Value, half: bool) -> Operand {
        Operand { value, half, mods: Mods::empty() }
    }

    pub const fn full(reg: Reg) -> Operand {
        Operand::new(Value::Reg(reg), false)
    }

    pub const fn half(reg: Reg) -> Operand {
        Operand::new(Value::Reg(reg), true)
    }

    /// A 32-bit immediate.
    pub const fn imm(bits: u32) -> Operand {
        Operand::new(Value::Imm(bits), false)
    }

    pub const fn with(self, mods: Mods) -> Operand {
        Operand { mods: self.mods.union(mods), ..self }
    }

    pub const fn has(self, mods: Mods) -> bool {
        self.mods.contains(mods)
    }

    /// The register that this names directly.
    pub const fn reg(self) -> Option<Reg> {
        match self.value {
            Value::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    pub fn is_shared(self) -> bool {
        self.reg().is_some_and(Reg::is_shared)
    }

    pub const fn is_const(self) -> bool {
        matches!(self.value, Value::Const(_) | Value::RelativeConst(_))
    }

    pub const fn is_imm(self) -> bool {
        matches!(self.value, Value::Imm(_))
    }

    pub const fn is_relative(self) -> bool {
        matches!(self.value, Value::RelativeReg(_) | Value::RelativeConst(_))
    }
}

/// One of the few floats that a cat2 source can hold.
#[derive(Clone, Copy, Debug)]
pub struct TableFloat {
    pub text: &'static str,
    pub f32_bits: u32,
    pub f16_bits: u16,
}

impl TableFloat {
    const fn new(text: &'static str, f32_bits: u32, f16_bits: u16) -> TableFloat {
        TableFloat { text, f32_bits, f16_bits }
    }

    pub const fn bits(&self, half: bool) -> u32 {
        if half { self.f16_bits as u32 } else { self.f32_bits }
    }

    /// Where these bits stand in [`FLOAT_TABLE`].
    pub fn index_of(bits: u32, half: bool) -> Option<usize> {
        FLOAT_TABLE.iter().position(|entry| entry.bits(half) == bits)
    }
}

/// The float immediates of cat2, in the order of their encoding.
pub const FLOAT_TABLE: [TableFloat; 12] = [
    TableFloat::new("0.0", 0, 0),
    TableFloat::new("0.5", 0x3f00_0000, 0x3800),
    TableFloat::new("1.0", 0x3f80_0000, 0x3c00),
    TableFloat::new("2.0", 0x4000_0000, 0x4000),
    TableFloat::new("e", 0x402d_f854, 0x4170),
    TableFloat::new("pi", 0x4049_0fdb, 0x4248),
    TableFloat::new("1/pi", 0x3ea2_f983, 0x3518),
    TableFloat::new("1/log2(e)", 0x3f31_7218, 0x398c),
    TableFloat::new("log2(e)", 0x3fb8_aa3b, 0x3dc5),
    TableFloat::new("1/log2(10)", 0x3e9a_209b, 0x34d1),
    TableFloat::new("log2(10)", 0x4054_9a78, 0x42a5),
    TableFloat::new("4.0", 0x4080_0000, 0x4400),
];
