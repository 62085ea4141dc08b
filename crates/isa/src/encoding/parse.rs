//! From one line of assembly to an instruction.

use super::forms;
use super::grammar::{Field, Item, Spelling, Style};
use super::operand_field::{OperandField, Place, Syntax, Width};
use super::operand_text::{self, Context};
use crate::cursor::Cursor;
use crate::{Category, FLOAT_TABLE, Flags, Gpu, Instr, Kind, Opcode, Operand, Value};

/// An instruction as it was written. Whether a word can hold it is still open.
pub struct Parsed<'a> {
    pub instr: Instr,
    /// The label that it jumps to, and where that stands in the line.
    pub label: Option<(&'a str, usize)>,
    /// What stands after it on its line. Mesa's assembler ignores line ends, so that belongs to the next instruction.
    pub next_prefix: Prefix,
}

/// The flags and counts before a mnemonic.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Prefix {
    flags: Flags,
    repeat: u8,
    nop: u8,
}

impl Prefix {
    /// Adds all that comes next.
    pub fn read(mut self, cursor: &mut Cursor) -> Prefix {
        while flag(cursor, &mut self.flags)
            || count(cursor, "(rpt", &mut self.repeat)
            || count(cursor, "(nop", &mut self.nop)
        {}
        self
    }
}

/// What is wrong with a line, and at which byte.
pub struct Fault {
    pub at: usize,
    pub cause: String,
}

/// `prefix` is what earlier lines have left for it.
pub fn instruction<'a>(mut cursor: Cursor<'a>, prefix: Prefix, gpu: &Gpu) -> Result<Parsed<'a>, Fault> {
    let prefix = prefix.read(&mut cursor);
    let mut parsed = instruction_after_prefix(cursor, prefix, gpu, false)?;
    if has_unmarked_half_immediate(&parsed.instr) {
        parsed = instruction_after_prefix(cursor, prefix, gpu, true)?;
    }
    read_table_indices(&mut parsed.instr).map_err(|cause| Fault { at: cursor.skip_blanks(), cause })?;
    super::read_repeat_marks_as_nops(&mut parsed.instr);
    Ok(parsed)
}

/// Tries each form of each opcode that the mnemonic may stand for.
fn instruction_after_prefix<'a>(
    mut cursor: Cursor<'a>,
    Prefix { flags, repeat, nop }: Prefix,
    gpu: &Gpu,
    immediates_are_half: bool,
) -> Result<Parsed<'a>, Fault> {
    let mut parser = Parser { gpu, immediates_are_half, furthest: cursor.skip_blanks(), expected: vec![] };
    let mnemonic = { cursor }.word();
    for &opcode in Opcode::ALL.iter().filter(|&&opcode| may_be_spelt(opcode, mnemonic)) {
        for (form, _) in forms::of_opcode(opcode) {
            let instr = Instr { flags, repeat, nop, ..Instr::bare(opcode) };
            let mut state = State { cursor, instr, label: None };
            if let Some(next_prefix) =
                parser.read(&form.body, &mut state).and_then(|()| parser.end(&mut state))
            {
                return Ok(Parsed { instr: state.instr, label: state.label, next_prefix });
            }
        }
    }
    Err(parser.fault(cursor))
}

/// The sources of arithmetic share one width, which old listings and people mark only on the registers.
fn has_unmarked_half_immediate(instr: &Instr) -> bool {
    let is_immediate = |src: &Operand| matches!(src.value, Value::Imm(_));
    matches!(instr.opcode.category(), Category::Alu2 | Category::Alu3)
        && instr.srcs.iter().any(|src| src.half)
        && instr.srcs.iter().any(|src| is_immediate(src) && !src.half)
}

/// To Mesa's assembler, a small whole number on a float source is an index of the float table.
fn read_table_indices(instr: &mut Instr) -> Result<(), String> {
    /// What the field of an integer immediate holds.
    const SMALL: std::ops::Range<i32> = -1024..1024;
    if instr.opcode.kind() != Kind::Float {
        return Ok(());
    }
    for src in &mut instr.srcs {
        let Value::Imm(bits) = src.value else { continue };
        let number = if src.half { i32::from(bits as i16) } else { bits as i32 };
        if let Some(entry) = FLOAT_TABLE.get(bits as usize) {
            src.value = Value::Imm(entry.bits(src.half));
        } else if SMALL.contains(&number) {
            return Err(format!(
                "a whole number on a float source is an index of the float table, from 0 to {}; \
                 move {number} to a register first",
                FLOAT_TABLE.len() - 1
            ));
        }
    }
    Ok(())
}

/// A register on its own, as the tables of a listing name it.
pub fn operand(cursor: &mut Cursor) -> Option<Operand> {
    operand_text::parse(cursor, Context::default())
}

fn may_be_spelt(opcode: Opcode, mnemonic: &str) -> bool {
    opcode.name().split('.').next() == Some(mnemonic) || Opcode::spelt_otherwise(mnemonic) == Some(opcode)
}

fn flag(cursor: &mut Cursor, flags: &mut Flags) -> bool {
    let found = Flags::SPELLINGS.iter().find(|(_, text)| cursor.eat(text));
    found.map(|&(flag, _)| *flags |= flag).is_some()
}

fn count(cursor: &mut Cursor, opening: &str, count: &mut u8) -> bool {
    let read = |cursor: &mut Cursor| {
        cursor.need(opening)?;
        let number = cursor.number().unwrap_or(0);
        cursor.need(")").map(|()| number)
    };
    cursor.attempt(read).map(|number| *count = number).is_some()
}

#[derive(Clone)]
struct State<'a> {
    cursor: Cursor<'a>,
    instr: Instr,
    label: Option<(&'a str, usize)>,
}

enum Expected {
    Text(&'static str),
    Thing(&'static str),
    /// The text is well formed, but wrong.
    Not(String),
}

/// Walks forms over a line, and remembers what was missing at the furthest point that any reached.
struct Parser<'a> {
    gpu: &'a Gpu,
    immediates_are_half: bool,
    furthest: usize,
    expected: Vec<Expected>,
}

impl Parser<'_> {
    fn read(&mut self, item: &Item, state: &mut State) -> Option<()> {
        let instr = &mut state.instr;
        match item {
            Item::Text(text) => self.text(text, &mut state.cursor)?,
            Item::Name => self.name(instr.opcode, &mut state.cursor)?,
            Item::Fixed(_) | Item::OnlyRead | Item::SpeltBy(_) => {}
            Item::Field(field) => self.field(field, state)?,
            Item::Operand(field) => self.operand(field, &mut state.cursor, instr)?,
            // A count in the prefix has been read already.
            Item::Is(slot, _) if slot.is_in_prefix() => {}
            Item::Is(slot, value) => slot.set(instr, *value),
            Item::Implied(place, rule, _) => place.store(instr, rule(instr)),
            Item::When(holds) => holds(instr).then_some(())?,
            Item::On(has) if has(self.gpu) => {}
            Item::On(has) => {
                let others = Gpu::first_with(has).map(|gpu| format!("; {gpu} has")).unwrap_or_default();
                let cause = format!("{} has no {} of this form{others}", self.gpu, instr.opcode);
                return self.miss(state.cursor, Expected::Not(cause));
            }
            Item::All(items) => items.iter().try_for_each(|item| self.read(item, state))?,
            Item::OneOf(alternatives) => {
                *state = alternatives.iter().find_map(|alternative| {
                    let mut trial = state.clone();
                    self.read(alternative, &mut trial).map(|()| trial)
                })?;
            }
        }
        Some(())
    }

    fn text(&mut self, text: &'static str, cursor: &mut Cursor) -> Option<()> {
        cursor.need(text).or_else(|| self.miss(*cursor, Expected::Text(text)))
    }

    fn name(&mut self, opcode: Opcode, cursor: &mut Cursor) -> Option<()> {
        let former = |cursor: &mut Cursor| {
            cursor.need(opcode.former_name()?)?;
            (!cursor.is_inside_word()).then_some(())
        };
        cursor.attempt(former).or_else(|| self.text(opcode.name(), cursor))
    }

    fn end(&mut self, state: &mut State) -> Option<Prefix> {
        let mut ahead = state.cursor;
        let next_prefix = Prefix::default().read(&mut ahead);
        if ahead.rest().is_empty() {
            Some(next_prefix)
        } else {
            self.miss(state.cursor, Expected::Thing("the end of the line"))
        }
    }

    fn field(&mut self, field: &Field, state: &mut State) -> Option<()> {
        let (before, cursor) = (state.cursor, &mut state.cursor);
        let value = match &field.style {
            Style::Silent => return Some(()),
            Style::Names(spellings) => {
                field.slot.set(&mut state.instr, self.spelling(spellings, cursor)?);
                return Some(());
            }
            Style::Target if cursor.rest().starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                let at = cursor.skip_blanks();
                state.label = Some((cursor.word(), at));
                return Some(());
            }
            Style::Target => cursor.number(),
            Style::Decimal(plus) => cursor.number().map(|number: i32| i64::from(number) - plus),
            Style::Offset if cursor.eat("+") => cursor.number(),
            Style::Offset if cursor.rest().starts_with('-') => cursor.number(),
            Style::Offset => Some(0),
            Style::Mask => Some(std::iter::from_fn(|| cursor.component()).fold(0, |mask, i| mask | 1 << i)),
            Style::Component => cursor.vec4_and_component().map(i64::from),
        };
        let value = value.or_else(|| self.miss(before, Expected::Thing("a number")))?;
        if !field.range().contains(&value) {
            return self.miss(before, Expected::Not(field.out_of_range(value)));
        }
        field.slot.set(&mut state.instr, value);
        Some(())
    }

    /// The value of the longest spelling that comes next. A suffix must be whole: `.s` does not start `.s2en`.
    fn spelling(&mut self, spellings: &[Spelling], cursor: &mut Cursor) -> Option<i64> {
        let comes_next = |row: &&Spelling| {
            let mut ahead = *cursor;
            ahead.eat(row.text) && !(row.text.starts_with('.') && ahead.is_inside_word())
        };
        let Some(row) = spellings.iter().filter(comes_next).max_by_key(|row| row.text.len()) else {
            return spellings.iter().find_map(|row| self.miss(*cursor, Expected::Text(row.text)));
        };
        cursor.need(row.text).map(|()| row.value)
    }

    fn operand(&mut self, field: &OperandField, cursor: &mut Cursor, instr: &mut Instr) -> Option<()> {
        // `(ei)`, and in newer Mesa `(sat)`, stand before the destination.
        while matches!(field.place, Place::Dst(_)) && flag(cursor, &mut instr.flags) {}
        let half = match field.width {
            Width::HalfIf(rule) => rule(instr),
            Width::FullBit(_) => self.immediates_are_half,
        };
        let float = match field.syntax {
            Syntax::Move => instr.fields.src_ty.is_float(),
            Syntax::Alias => instr.fields.ty.is_float(),
            _ => false,
        };
        let found = cursor.attempt(|cursor| operand_text::parse(cursor, Context { half, float }));
        let mut operand = found.or_else(|| self.miss(*cursor, Expected::Thing("an operand")))?;
        // The type of an access decides the width of its data, which Mesa has not always marked.
        let is_data = instr.opcode.category() == Category::Memory && operand.reg().is_some();
        operand.half |= half && (is_data || field.syntax == Syntax::NoHalfMark);
        operand.half = field.own_width(operand).unwrap_or(operand.half);
        field.place.store(instr, operand);
        Some(())
    }

    fn miss<T>(&mut self, mut cursor: Cursor, expected: Expected) -> Option<T> {
        let at = cursor.skip_blanks();
        if at > self.furthest {
            self.furthest = at;
            self.expected.clear();
        }
        if at == self.furthest {
            self.expected.push(expected);
        }
        None
    }

    /// `mnemonic` stands at the start of the instruction's name.
    fn fault(self, mut mnemonic: Cursor) -> Fault {
        let (at, mut wanted) = (self.furthest, vec![]);
        for expected in self.expected {
            let words = match expected {
                Expected::Not(cause) => return Fault { at, cause },
                Expected::Text(text) => format!("`{}`", text.split_whitespace().collect::<String>()),
                Expected::Thing(thing) => thing.to_owned(),
            };
            if !wanted.contains(&words) {
                wanted.push(words);
            }
        }
        let cause = if at == mnemonic.at {
            let name: String = mnemonic.take_while(|c| !c.is_whitespace()).chars().take(40).collect();
            format!("unknown instruction `{}`", name.escape_debug())
        } else {
            format!("expected {}", wanted.join(" or "))
        };
        Fault { at, cause }
    }
}
