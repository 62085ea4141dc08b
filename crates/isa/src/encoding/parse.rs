//! From one line of assembly to an instruction.

use super::forms;
use super::grammar::{Field, Item, Spelling, Style};
use super::operand_field::{OperandField, Place, Syntax, Width};
use super::operand_text::{self, Context};
use crate::cursor::Cursor;
use crate::{Flags, Gpu, Instr, Opcode, Operand};

/// An instruction as it was written. Whether a word can hold it is still open.
pub struct Parsed<'a> {
    pub instr: Instr,
    /// The label that it jumps to, and where that stands in the line.
    pub label: Option<(&'a str, usize)>,
}

/// What is wrong with a line, and at which byte.
pub struct Fault {
    pub at: usize,
    pub cause: String,
}

pub fn instruction<'a>(mut cursor: Cursor<'a>, gpu: &Gpu) -> Result<Parsed<'a>, Fault> {
    let mut prefixed = Instr::bare(Opcode::Nop);
    while flag(&mut cursor, &mut prefixed) || count(&mut cursor, &mut prefixed) {}
    let start = cursor.skip_blanks();
    let mut parser = Parser { gpu, furthest: start, expected: vec![] };
    let mnemonic = { cursor }.word();
    for &opcode in Opcode::ALL.iter().filter(|&&opcode| may_be_spelt(opcode, mnemonic)) {
        for (form, _) in forms::of_opcode(opcode) {
            let mut state =
                State { cursor, parsed: Parsed { instr: Instr { opcode, ..prefixed.clone() }, label: None } };
            if parser.read(&form.body, &mut state).and_then(|()| parser.end(&mut state)).is_some() {
                super::read_repeat_marks_as_nops(&mut state.parsed.instr);
                return Ok(state.parsed);
            }
        }
    }
    Err(parser.fault(cursor))
}

/// A register on its own, as the tables of a listing name it.
pub fn operand(cursor: &mut Cursor) -> Option<Operand> {
    operand_text::parse(cursor, Context::default())
}

fn may_be_spelt(opcode: Opcode, mnemonic: &str) -> bool {
    opcode.name().split('.').next() == Some(mnemonic) || Opcode::spelt_otherwise(mnemonic) == Some(opcode)
}

fn flag(cursor: &mut Cursor, instr: &mut Instr) -> bool {
    let found = Flags::SPELLINGS.iter().find(|(_, text)| cursor.eat(text));
    found.map(|&(flag, _)| instr.flags |= flag).is_some()
}

fn count(cursor: &mut Cursor, instr: &mut Instr) -> bool {
    let mut read = |opening, count: &mut u8| {
        cursor.attempt(|cursor| {
            cursor.need(opening)?;
            *count = cursor.number().unwrap_or(0);
            cursor.need(")")
        })
    };
    read("(rpt", &mut instr.repeat).or_else(|| read("(nop", &mut instr.nop)).is_some()
}

struct State<'a> {
    cursor: Cursor<'a>,
    parsed: Parsed<'a>,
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
    furthest: usize,
    expected: Vec<Expected>,
}

impl Parser<'_> {
    fn read(&mut self, item: &Item, state: &mut State) -> Option<()> {
        let instr = &mut state.parsed.instr;
        match item {
            Item::Text(text) => self.text(text, &mut state.cursor)?,
            Item::Name => self.text(instr.opcode.name(), &mut state.cursor)?,
            Item::Fixed(_) | Item::OnlyRead => {}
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
                let Parsed { instr, label } = &state.parsed;
                *state = alternatives.iter().find_map(|alternative| {
                    let parsed = Parsed { instr: instr.clone(), label: *label };
                    let mut trial = State { cursor: state.cursor, parsed };
                    self.read(alternative, &mut trial).map(|()| trial)
                })?;
            }
        }
        Some(())
    }

    fn text(&mut self, text: &'static str, cursor: &mut Cursor) -> Option<()> {
        cursor.need(text).or_else(|| self.miss(*cursor, Expected::Text(text)))
    }

    fn end(&mut self, state: &mut State) -> Option<()> {
        if state.cursor.rest().is_empty() {
            Some(())
        } else {
            self.miss(state.cursor, Expected::Thing("the end of the line"))
        }
    }

    fn field(&mut self, field: &Field, state: &mut State) -> Option<()> {
        let (before, cursor) = (state.cursor, &mut state.cursor);
        let value = match &field.style {
            Style::Silent => return Some(()),
            Style::Names(spellings) => {
                field.slot.set(&mut state.parsed.instr, self.spelling(spellings, cursor)?);
                return Some(());
            }
            Style::Target if cursor.rest().starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                let at = cursor.skip_blanks();
                state.parsed.label = Some((cursor.word(), at));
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
        field.slot.set(&mut state.parsed.instr, value);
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
        while matches!(field.place, Place::Dst(_)) && flag(cursor, instr) {}
        let half = matches!(field.width, Width::HalfIf(rule) if rule(instr));
        let float = match field.syntax {
            Syntax::Move => instr.fields.src_ty.is_float(),
            Syntax::Alias => instr.fields.ty.is_float(),
            _ => false,
        };
        let found = cursor.attempt(|cursor| operand_text::parse(cursor, Context { half, float }));
        let mut operand = found.or_else(|| self.miss(*cursor, Expected::Thing("an operand")))?;
        operand.half |= half && field.syntax == Syntax::NoHalfMark;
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
