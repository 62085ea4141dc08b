//! How one operand lies in a word: what it may name, its width and its modifiers.

use super::bits::{Bits, Pattern, bit, bits};
use crate::{FLOAT_TABLE, Instr, Mods, Operand, Reg, TableFloat, Value};

/// Which operand of the instruction.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Dst(usize),
    Src(usize),
    /// The source after those met so far.
    NextSrc,
}

impl Place {
    /// Puts an operand that was read in its place. The text may name a later one first.
    pub fn store(self, instr: &mut Instr, operand: Operand) {
        fn put<A: smallvec::Array<Item = Operand>>(
            list: &mut smallvec::SmallVec<A>,
            index: usize,
            new: Operand,
        ) {
            list.resize(list.len().max(index + 1), new);
            list[index] = new;
        }
        match self {
            Place::Dst(index) => put(&mut instr.dsts, index, operand),
            Place::Src(index) => put(&mut instr.srcs, index, operand),
            Place::NextSrc => instr.srcs.push(operand),
        }
    }
}

/// What decides whether an operand is half.
#[derive(Clone, Copy)]
pub enum Width {
    /// Other parts of the instruction, which come earlier in its text.
    HalfIf(fn(&Instr) -> bool),
    /// A bit that is set for full; operands that share it must agree.
    FullBit(u32),
}

/// What the bits of a [`Choice`] stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    Reg,
    /// A component of `p0`.
    Predicate,
    /// A component of `up0`.
    UniformPredicate,
    Const,
    RelativeReg,
    RelativeConst,
    Integer,
    /// An index into the float table.
    TableFloat,
    /// The same at half width.
    TableHalf,
}

/// One thing that an operand may name.
#[derive(Clone, Copy)]
pub struct Choice {
    pub names: Names,
    pub bits: Bits,
    pub selector: Pattern,
    /// Where `(last)` goes, for a register that can carry it.
    pub last: Option<u32>,
}

/// The variations of operand text among the categories.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Immediates are bare numbers.
    Plain,
    /// As `Plain`, but a half register is printed as `r`.
    NoHalfMark,
    /// cat0: `(neg)` is `!`.
    Predicate,
    /// cat1: an immediate is spelt by the source type.
    Move,
    /// cat2 and cat4: a half immediate is `h(..)`.
    Alu,
    /// cat3: `(last)` follows the other modifiers, and a relative offset of 0 is printed.
    ThreeSource,
    /// An immediate is a float or hex, in parentheses.
    Alias,
}

#[derive(Clone)]
pub struct OperandField {
    pub place: Place,
    pub choices: Vec<Choice>,
    pub width: Width,
    /// For a destination: a bit that gives it the other width than `width`, which describes the sources.
    pub convert: Option<u32>,
    pub mods: Vec<(Mods, u32)>,
    pub syntax: Syntax,
}

/// A full operand that can name nothing yet.
pub fn operand(place: Place) -> OperandField {
    let width = Width::HalfIf(|_| false);
    OperandField { place, choices: vec![], width, convert: None, mods: vec![], syntax: Syntax::Plain }
}

/// A full register in the eight bits from `low` up.
pub fn register(place: Place, low: u32) -> OperandField {
    operand(place).or(Names::Reg, bits(low..=low + 7), Pattern::default())
}

impl OperandField {
    pub fn or(mut self, names: Names, bits: Bits, selector: Pattern) -> Self {
        self.choices.push(Choice { names, bits, selector, last: None });
        self
    }

    /// A register in the eight bits from `low` up, with `(last)` two bits above it.
    pub fn or_dying_register(mut self, low: u32, selector: Pattern) -> Self {
        let selector = selector.and(Pattern::zeros(low + 8..=low + 9));
        self.choices.push(Choice {
            names: Names::Reg,
            bits: bits(low..=low + 7),
            selector,
            last: Some(low + 10),
        });
        self
    }

    /// A register or const relative to `a0.x`: ten bits of offset from `low` up, and one to choose the file.
    pub fn or_relative(self, low: u32, selector: Pattern) -> Self {
        let offset = bits(low..=low + 9).signed();
        let file = |is_const| selector.and(Pattern::of(bit(low + 10), is_const));
        self.or(Names::RelativeReg, offset, file(0)).or(Names::RelativeConst, offset, file(1))
    }

    pub fn width(self, width: Width) -> Self {
        OperandField { width, ..self }
    }

    pub fn half_if(self, rule: fn(&Instr) -> bool) -> Self {
        self.width(Width::HalfIf(rule))
    }

    pub fn converted_by(self, position: u32) -> Self {
        OperandField { convert: Some(position), ..self }
    }

    pub fn modifier(mut self, modifier: Mods, position: u32) -> Self {
        self.mods.push((modifier, position));
        self
    }

    pub fn syntax(self, syntax: Syntax) -> Self {
        OperandField { syntax, ..self }
    }

    /// Reads the operand from a word; `instr` holds what has been read before it.
    pub fn decode(&self, word: u64, instr: &Instr) -> Option<Operand> {
        let is_set = |position| bit(position).read(word) != 0;
        let half = match self.width {
            Width::HalfIf(rule) => rule(instr),
            Width::FullBit(position) => !is_set(position),
        } != self.convert.is_some_and(is_set);
        let choice = self.choices.iter().find(|choice| choice.selector.matches(word))?;
        let mut operand = choice.decode(word, half)?;
        let last = choice.last.map(|position| (Mods::LAST, position));
        for &(modifier, position) in self.mods.iter().chain(&last) {
            operand.mods.set(modifier, is_set(position));
        }
        operand.half = self.own_width(operand).unwrap_or(half);
        Some(operand)
    }

    /// The width of a destination that is no ordinary register, whatever the rule says.
    pub fn own_width(&self, operand: Operand) -> Option<bool> {
        let reg = operand.reg().filter(|_| matches!(self.place, Place::Dst(_)))?;
        let discarded = reg == Reg::NONE && self.convert.is_some();
        (reg.is_address() || reg.is_predicate() || discarded).then_some(reg.is_address())
    }
}

impl Choice {
    fn decode(&self, word: u64, half: bool) -> Option<Operand> {
        let number = self.bits.read(word);
        let value = match self.names {
            Names::Reg => Value::Reg(Reg(number as u16)),
            Names::Predicate | Names::UniformPredicate => Value::Reg(Reg::P0.offset(number as u16)),
            Names::Const => Value::Const(number as u16),
            Names::RelativeReg => Value::RelativeReg(number as i16),
            Names::RelativeConst => Value::RelativeConst(number as i16),
            Names::Integer => Value::Imm(if half { u32::from(number as u16) } else { number as u32 }),
            Names::TableFloat | Names::TableHalf => {
                let entry =
                    FLOAT_TABLE.get(number as usize).filter(|_| half == (self.names == Names::TableHalf))?;
                Value::Imm(entry.bits(half))
            }
        };
        let mods = if self.names == Names::UniformPredicate { Mods::UNIFORM } else { Mods::empty() };
        Some(Operand { value, half, mods })
    }

    /// The number that would stand for the operand, if this choice names its kind. It may not fit.
    pub fn number_for(&self, operand: Operand) -> Option<i64> {
        let uniform = operand.has(Mods::UNIFORM);
        Some(match (self.names, operand.value) {
            (Names::Reg, Value::Reg(reg)) if !uniform => reg.0.into(),
            (Names::Predicate, Value::Reg(reg)) if reg.is_predicate() && !uniform => reg.component().into(),
            (Names::UniformPredicate, Value::Reg(reg)) if reg.is_predicate() && uniform => {
                reg.component().into()
            }
            (Names::Const, Value::Const(number)) => number.into(),
            (Names::RelativeReg, Value::RelativeReg(offset)) => offset.into(),
            (Names::RelativeConst, Value::RelativeConst(offset)) => offset.into(),
            (Names::Integer, Value::Imm(value)) if !self.bits.is_signed() => value.into(),
            (Names::Integer, Value::Imm(value)) if operand.half => (value as i16).into(),
            (Names::Integer, Value::Imm(value)) => (value as i32).into(),
            (Names::TableFloat, Value::Imm(value)) if !operand.half => {
                TableFloat::index_of(value, false)? as i64
            }
            (Names::TableHalf, Value::Imm(value)) if operand.half => {
                TableFloat::index_of(value, true)? as i64
            }
            _ => return None,
        })
    }
}
