//! The text of one operand, out and in.

use std::fmt::{self, Write};

use half::f16;

use super::MesaVersion;
use super::operand_field::{Names, Syntax};
use crate::cursor::Cursor;
use crate::operand::component_letter;
use crate::{FLOAT_TABLE, Fields, Mods, Operand, Reg, TableFloat, Type, Value};

/// `mov.u32u32` prints larger immediates in hex.
const LARGEST_DECIMAL: u32 = 0x1000;

pub const MOD_SPELLINGS: [(Mods, &str); 6] = [
    (Mods::NEG.union(Mods::ABS), "(absneg)"),
    (Mods::NEG, "(neg)"),
    (Mods::ABS, "(abs)"),
    (Mods::REPEAT, "(r)"),
    (Mods::LAST, "(last)"),
    (Mods::NEG, "!"),
];

/// An operand as one form spells it.
pub struct Spelt<'a> {
    pub operand: Operand,
    pub names: Names,
    pub syntax: Syntax,
    pub fields: &'a Fields,
    pub version: MesaVersion,
    /// `up0` has no width of its own, and is printed with that of the sources.
    pub has_half_sources: bool,
}

impl fmt::Display for Spelt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Spelt { operand, syntax, .. } = *self;
        self.write_mods(f)?;
        let h = if operand.half && syntax != Syntax::NoHalfMark { "h" } else { "" };
        let mut relative = |file, offset| match offset {
            0 if syntax != Syntax::ThreeSource => write!(f, "{h}{file}<a0.x>"),
            _ => write!(f, "{h}{file}<a0.x + {offset}>"),
        };
        match operand.value {
            Value::RelativeReg(offset) => relative('r', offset),
            Value::RelativeConst(offset) => relative('c', offset),
            Value::Reg(reg) if operand.has(Mods::UNIFORM) => {
                write!(f, "{}u{reg}", if self.has_half_sources { "h" } else { "" })
            }
            Value::Reg(reg) if reg.is_address() => write!(f, "{reg}"),
            Value::Reg(reg) => write!(f, "{h}{reg}"),
            Value::Const(number) => write!(f, "{h}c{}.{}", number / 4, component_letter(number)),
            Value::Imm(bits) => self.write_immediate(f, bits),
        }
    }
}

impl Spelt<'_> {
    fn write_mods(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut left = self.operand.mods;
        if self.syntax == Syntax::Predicate && left.contains(Mods::NEG) {
            return f.write_char('!');
        }
        if self.syntax != Syntax::ThreeSource && left.contains(Mods::LAST) {
            left.remove(Mods::LAST);
            f.write_str("(last)")?;
        }
        for (mods, text) in MOD_SPELLINGS {
            if left.contains(mods) {
                left.remove(mods);
                f.write_str(text)?;
            }
        }
        Ok(())
    }

    fn write_immediate(&self, f: &mut fmt::Formatter, bits: u32) -> fmt::Result {
        let half = self.operand.half;
        let h = if half { "h" } else { "" };
        let signed = if half { i32::from(bits as i16) } else { bits as i32 };
        let table_entry = TableFloat::index_of(bits, half).filter(|_| self.names != Names::Integer);
        if let Some(index) = table_entry {
            return write!(f, "{h}({})", FLOAT_TABLE[index].text);
        }
        let ty = if self.syntax == Syntax::Move { self.fields.src_ty } else { self.fields.ty };
        match self.syntax {
            Syntax::Move | Syntax::Alias if ty.is_float() => match self.version {
                MesaVersion::V25_0 => write!(f, "{h}({})", float_text(bits, half)),
                MesaVersion::V26_1 => write!(f, "{h}({})", exact_float_text(bits, half)),
            },
            Syntax::Alias => write!(f, "{h}({bits:#x})"),
            Syntax::Move if ty == Type::U32 && bits > LARGEST_DECIMAL => write!(f, "{bits:#x}"),
            Syntax::Move if ty.is_signed() => write!(f, "{signed}"),
            Syntax::Alu if half => write!(f, "h({signed})"),
            Syntax::Alu | Syntax::ThreeSource => write!(f, "{signed}"),
            _ => write!(f, "{bits}"),
        }
    }
}

/// Mesa's six decimals where they are exact; else as many as it takes, or the bits of an unusual NaN.
fn float_text(bits: u32, half: bool) -> String {
    let value = if half { f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits) };
    let nan = if value.is_sign_negative() { "-nan" } else { "nan" };
    [format!("{value:.6}").replace("NaN", nan), value.to_string()]
        .into_iter()
        .find(|text| float_bits(text, half) == Some(bits))
        .unwrap_or_else(|| format!("{bits:#x}"))
}

/// As C's `%g` with enough digits to be exact, and `.0` after a whole number. An infinity or a NaN is given by its bits,
/// since Mesa's assembler cannot read their names.
fn exact_float_text(bits: u32, half: bool) -> String {
    let digits = if half { 5 } else { 9 };
    let value = if half { f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits) };
    let scientific = format!("{value:.*e}", digits as usize - 1);
    let Some((mantissa, Ok(exponent))) =
        scientific.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>()))
    else {
        return format!("{bits:#x}");
    };
    if value.fract() == 0.0 {
        format!("{value:.1}")
    } else if exponent < -4 {
        format!("{}e-{:02}", mantissa.trim_end_matches('0').trim_end_matches('.'), -exponent)
    } else {
        format!("{value:.*}", (digits - 1 - exponent) as usize).trim_end_matches('0').to_owned()
    }
}

fn float_bits(text: &str, half: bool) -> Option<u32> {
    let value: f32 = text.parse().ok()?;
    Some(if half { f16::from_f32(value).to_bits().into() } else { value.to_bits() })
}

/// How an operand looks on its own, outside any instruction.
impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (fields, version) = (&Fields::default(), MesaVersion::V25_0);
        Spelt {
            operand: *self,
            names: Names::Integer,
            syntax: Syntax::Move,
            fields,
            version,
            has_half_sources: false,
        }
        .fmt(f)
    }
}

/// What the rest of an instruction says about an immediate that does not say it itself.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub half: bool,
    /// A whole number in parentheses is a float.
    pub float: bool,
}

/// Reads modifiers and an operand.
pub fn parse(cursor: &mut Cursor, context: Context) -> Option<Operand> {
    let mut mods = Mods::empty();
    while let Some((more, _)) = MOD_SPELLINGS.iter().find(|(_, text)| cursor.eat(text)) {
        mods |= *more;
    }
    let marked_half = cursor.eat("h");
    if cursor.eat("up0.") {
        return Some(Operand::full(Reg::P0.offset(cursor.component()?)).with(mods | Mods::UNIFORM));
    }
    if let Some(value) = cursor.attempt(location) {
        return Some(Operand { value, half: marked_half, mods });
    }
    let half = marked_half || context.half;
    let bits = cursor.attempt(|cursor| immediate(cursor, Context { half, ..context }))?;
    Some(Operand { value: Value::Imm(bits), half, mods })
}

fn location(cursor: &mut Cursor) -> Option<Value> {
    if cursor.eat("a1.x") {
        Some(Value::Reg(Reg::A1))
    } else if cursor.eat("a0.") {
        Some(Value::Reg(Reg::A0.offset(cursor.component()?)))
    } else if cursor.eat("p0.") {
        Some(Value::Reg(Reg::P0.offset(cursor.component()?)))
    } else if cursor.eat("r < a0.x") {
        relative_offset(cursor).map(Value::RelativeReg)
    } else if cursor.eat("c < a0.x") {
        relative_offset(cursor).map(Value::RelativeConst)
    } else if cursor.eat("r") {
        cursor.vec4_and_component().map(|number| Value::Reg(Reg(number)))
    } else {
        cursor.need("c")?;
        cursor.vec4_and_component().map(Value::Const)
    }
}

fn relative_offset(cursor: &mut Cursor) -> Option<i16> {
    let offset = if cursor.eat("+") { cursor.number()? } else { cursor.number().unwrap_or(0) };
    cursor.need(">").map(|()| offset)
}

fn immediate(cursor: &mut Cursor, context: Context) -> Option<u32> {
    if !cursor.eat("(") {
        return literal(cursor, Context { float: false, ..context });
    }
    let table_entry =
        |entry: &&TableFloat| cursor.attempt(|c| c.need(entry.text).and_then(|()| c.need(")"))).is_some();
    if let Some(entry) = FLOAT_TABLE.iter().find(table_entry) {
        return Some(entry.bits(context.half));
    }
    let bits = literal(cursor, context)?;
    cursor.need(")").map(|()| bits)
}

fn literal(cursor: &mut Cursor, Context { half, float }: Context) -> Option<u32> {
    let text = cursor.take_while(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let mut digits = Cursor::new(text);
    match digits.number::<i64>().filter(|_| digits.rest().is_empty()) {
        Some(whole) if !float || text.contains("0x") => {
            let modulus = if half { 1 << 16 } else { 1 << 32 };
            (-modulus / 2..modulus).contains(&whole).then(|| whole.rem_euclid(modulus) as u32)
        }
        _ => float_bits(text, half),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_gets_more_digits_only_where_six_would_lose_bits() {
        assert_eq!(float_text(0.625f32.to_bits(), false), "0.625000");
        assert_eq!(float_text(0x3eaa_aaab, false), "0.33333334");
        assert_eq!(float_text(0x3555, true), "0.333252");
        assert_eq!(float_text(0xff80_0000, false), "-inf");
        assert_eq!(float_text(0x7fc0_0000, false), "nan");
        assert_eq!(float_text(0x7fc0_0001, false), "0x7fc00001");
    }

    #[test]
    fn newer_mesa_prints_nine_digits() {
        let texts = [0.625f32, -3.0, 1.0 / 3.0, 1e-5].map(|value| exact_float_text(value.to_bits(), false));
        assert_eq!(texts, ["0.625", "-3.0", "0.333333343", "9.99999975e-06"]);
    }
}
