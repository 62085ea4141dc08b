//! What instructions read and write: values, and the registers of old dumps, which become intrinsics.

use rustc_hash::FxHashMap;

use super::body::Body;
use super::scanner::{Result, Scanner, is_word_byte, literal};
use crate::diagnostic::quote;
use crate::text::names::component_named;
use crate::*;

#[derive(Clone, Copy)]
pub struct Named<'a> {
    value: Value,
    /// The source variable's name, which debug information puts after a dot.
    suffix: &'a str,
}

#[derive(Clone, Copy)]
pub struct Register {
    handle: Value,
    def: Def,
}

/// `r0[base + offset]`
struct Element {
    register: Register,
    base: i32,
    offset: Option<Value>,
}

enum Place<'a> {
    Nowhere,
    Value { name: &'a str, suffix: &'a str, origin: Origin },
    Register { element: Element, mask: u32 },
}

/// What stands before an instruction's `=`.
pub struct Target<'a> {
    place: Place<'a>,
    /// Under a write mask, only the components that are written.
    pub def: Def,
}

/// `32` or `32x4`
pub fn shape(text: &str) -> Option<Def> {
    let (bits, components) =
        text.bytes().position(|byte| byte == b'x').map_or((text, "1"), |x| (&text[..x], &text[x + 1..]));
    Some(Def::new(components.parse().ok()?, bits.parse().ok()?)).filter(|&def| validate::is_legal_shape(def))
}

/// A shape in either era's form: `32x4`, or `vec4 32` with an optional `con` or `div`.
fn any_shape(line: &mut Scanner, divergent: &mut Option<bool>) -> Result<Def> {
    let start = *line;
    let def = match line.word() {
        old if old.starts_with("vec") => {
            old[3..].parse().ok().zip(line.word().parse().ok()).map(|(n, bits)| Def::new(n, bits))
        }
        new => shape(new),
    };
    *divergent = line.divergence().or(*divergent);
    let def = def.filter(|&def| validate::is_legal_shape(def));
    def.ok_or_else(|| {
        start.expected(
            "a shape such as `32` or `16x4`, of 1, 8, 16, 32 or 64 bits and 1 to 5, 8 or 16 components",
        )
    })
}

/// `%5`, `%name`, `ssa_5` or `r0`
fn name<'a>(line: &mut Scanner<'a>) -> &'a str {
    let sigil = usize::from(line.peek() == b'%');
    line.advance(sigil + line.rest().bytes().skip(sigil).take_while(|&byte| is_word_byte(byte)).count())
}

/// Takes the debug name and the constant's reading that can follow a value, and gives the latter.
fn annotations<'a>(line: &mut Scanner<'a>, suffix: &str) -> Option<&'a str> {
    if !suffix.is_empty() && line.rest().strip_prefix('.').is_some_and(|rest| rest.starts_with(suffix)) {
        line.advance(1 + suffix.len());
    }
    reading(line)
}

/// The rounded copy of a constant that follows each of its uses. It is empty while another is being typed.
fn reading<'a>(line: &mut Scanner<'a>) -> Option<&'a str> {
    let inside = line.rest().strip_prefix('(')?;
    let is_number = inside.starts_with(|c: char| c.is_ascii_digit() || "-+.)".contains(c))
        || ["true", "false", "inf", "nan"].iter().any(|word| inside.starts_with(word));
    if is_number { line.bracketed().ok() } else { None }
}

fn undefined(start: Scanner, name: &str) -> Diagnostic {
    match name {
        "" => start.expected("a value"),
        _ => start.error(format!("{} is not defined before this use", quote(name))),
    }
}

/// A value, and the reading beside it.
pub fn defined_value<'a>(
    line: &mut Scanner<'a>,
    values: &FxHashMap<&str, Named>,
) -> Result<(Value, Option<&'a str>)> {
    let start = *line;
    let name = name(line);
    let named = values.get(name).ok_or_else(|| undefined(start, name))?;
    Ok((named.value, annotations(line, named.suffix)))
}

/// The letters after a dot, as component numbers.
pub fn components(line: &mut Scanner, available: u8) -> Result<Option<(Swizzle, u8)>> {
    if !line.is_attached() || !line.eat(".") {
        return Ok(None);
    }
    let start = *line;
    let letters = line.word();
    let in_range = |letter| component_named(letter).is_some_and(|component| component < available);
    if !(1..=MAX_COMPONENTS).contains(&letters.len()) || !letters.bytes().all(in_range) {
        return Err(start
            .error(format!("{} does not name components of a value that has {available}", quote(letters))));
    }
    Ok(Some((letters.bytes().filter_map(component_named).collect(), letters.len() as u8)))
}

impl<'a> Body<'a, '_, '_, '_> {
    pub fn at_source(&self, mut line: Scanner<'a>) -> bool {
        line.peek() == b'%' || line.rest().starts_with("ssa_") || self.registers.contains_key(line.word())
    }

    /// A value, or the contents of a register.
    pub fn source(&mut self, line: &mut Scanner<'a>) -> Result<Value> {
        let start = *line;
        let name = name(line);
        if let Some(named) = self.values.get(name) {
            if let Some(readings) = annotations(line, named.suffix) {
                self.parser.check_use(start.origin(), readings, self.b, named.value);
            }
            return Ok(named.value);
        }
        if let Some(&register) = self.registers.get(name) {
            let Element { base, offset, .. } = self.element(line, register)?;
            let load = match offset {
                None => Intrinsic::new(IntrinsicOp::LoadReg, &[register.handle]),
                Some(offset) => Intrinsic::new(IntrinsicOp::LoadRegIndirect, &[register.handle, offset]),
            };
            return self.checked(InstKind::Intrinsic(load.with_base(base)), register.def);
        }
        let constant =
            reading(line).filter(|_| !name.is_empty()).and_then(|text| self.constant_from_reading(text));
        let value = constant.ok_or_else(|| undefined(start, name))?;
        let message = format!("{} is not defined, so its rounded reading is taken as its value", quote(name));
        self.parser.warn(start.origin(), message);
        Ok(value)
    }

    fn constant_from_reading(&mut self, text: &str) -> Option<Value> {
        let bits = if text.starts_with(['t', 'f']) { 1 } else { 32 };
        let raw: Constant = text.split(',').map(|item| literal(item.trim(), bits)).collect::<Option<_>>()?;
        AluOp::vec(raw.len()).map(|_| self.b.imm_vector(&raw, bits))
    }

    fn element(&mut self, line: &mut Scanner<'a>, register: Register) -> Result<Element> {
        let mut element = Element { register, base: 0, offset: None };
        if line.eat("[") {
            element.base = line.number()?;
            if line.eat("+") {
                if line.rest().split(']').next().is_some_and(|index| index.contains('[')) {
                    return Err(line.error("an index cannot itself be an element of a register array"));
                }
                element.offset = Some(self.source(line)?);
            }
            line.expect("]")?;
        }
        Ok(element)
    }

    /// `vec4 32 r1[4]`, or `con 32x4 r1`.
    pub fn register_declaration(&mut self, mut line: Scanner<'a>) -> Result<()> {
        line.divergence();
        let def = any_shape(&mut line, &mut None)?;
        if !line.peek().is_ascii_alphabetic() {
            return Err(line.expected("a register's name, such as `r0`"));
        }
        let name = line.word();
        let length = if line.eat("[") { line.number()? } else { 0 };
        let declaration = Intrinsic::declare_register(def, length);
        let handle = self.checked(InstKind::Intrinsic(declaration), Def::WORD)?;
        self.registers.insert(name, Register { handle, def });
        Ok(())
    }

    pub fn target(&mut self, line: &mut Scanner<'a>, mut divergent: Option<bool>) -> Result<Target<'a>> {
        let mut ahead = *line;
        let target = if line.peek().is_ascii_digit() || line.rest().starts_with("vec") {
            let def = any_shape(line, &mut divergent)?;
            self.parser.shader.info.has_divergence |= divergent.is_some();
            let origin = line.origin();
            if !self.at_source(*line) {
                return Err(line.expected("a value's name, such as `%1` or `%color`"));
            }
            let name = name(line);
            let suffix = if line.eat(".") { line.chunk() } else { "" };
            Target {
                place: Place::Value { name, suffix, origin },
                def: Def { divergent: divergent != Some(false), ..def },
            }
        } else if line.peek() == b'@' || ahead.eat_word("intrinsic") {
            return Ok(Target { place: Place::Nowhere, def: Def::NONE });
        } else if let Some(&register) = self.registers.get(ahead.word()) {
            *line = ahead;
            self.register_target(line, register)?
        } else if line.peek() == b'%' {
            return Err(line.error("a value's shape comes before its name, as in `32x4 %1 = ...`"));
        } else {
            return Err(line.expected("an instruction"));
        };
        line.expect("=").map(|()| target)
    }

    fn register_target(&mut self, line: &mut Scanner<'a>, register: Register) -> Result<Target<'a>> {
        let element = self.element(line, register)?;
        let start = *line;
        let written = components(line, register.def.components)?;
        let (letters, count) = written.unwrap_or((Swizzle::IDENTITY, register.def.components));
        if !letters.iter(count).is_sorted_by(|a, b| a < b) || AluOp::vec(count.into()).is_none() {
            return Err(start.error("a write mask names each of its components once, in order"));
        }
        let mask = letters.iter(count).map(|component| 1 << component).sum();
        Ok(Target {
            place: Place::Register { element, mask },
            def: Def { components: count, ..register.def },
        })
    }

    pub fn assign(&mut self, target: Target<'a>, value: Value) -> Result<()> {
        match target.place {
            Place::Nowhere => Ok(()),
            Place::Value { name, suffix, origin } => {
                match self.values.insert(name, Named { value, suffix }) {
                    None => Ok(()),
                    Some(first) => {
                        let line = self.b[first.value].origin.line;
                        Err(Diagnostic::new(
                            origin,
                            format!("{} is already defined on line {line}", quote(name)),
                        ))
                    }
                }
            }
            Place::Register { element: Element { register, base, offset }, mask } => {
                // A masked result is packed, but `store_reg` wants each component in its own place.
                let packed = |component: u8| {
                    (mask & ((1 << component) - 1)).count_ones() as u8 % target.def.components
                };
                let spread: Vec<_> = (0..register.def.components).map(packed).collect();
                let value = self.b.swizzle(value, &spread);
                let store = match offset {
                    None => Intrinsic::new(IntrinsicOp::StoreReg, &[value, register.handle]),
                    Some(offset) => {
                        Intrinsic::new(IntrinsicOp::StoreRegIndirect, &[value, register.handle, offset])
                    }
                };
                self.checked(InstKind::Intrinsic(store.with_base(base).with_write_mask(mask)), Def::NONE)
                    .map(drop)
            }
        }
    }

    /// Narrows a boolean of the kind that is 0 or all ones.
    pub fn narrow_bool(&mut self, operand: Operand) -> Value {
        self.b.convert(operand, BaseType::Bool, AluType::new(BaseType::Bool, 1))
    }

    /// Gives a 1-bit result the size that the text declares for it.
    pub fn widen_bool(&mut self, value: Value, def: Def) -> Result<Value> {
        match AluOp::conversion(BaseType::Bool, AluType::new(BaseType::Bool, def.bit_size)) {
            Some(AluOp::B2b1) => Ok(value),
            Some(op) => Ok(self.b.alu(op, &[value.into()])),
            None => Err(Diagnostic::new(self.b.origin, "a boolean cannot have 64 bits")),
        }
    }
}
