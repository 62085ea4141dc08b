//! Makes an edit of any number of a constant an edit of the constant.
//!
//! Mesa prints a constant's bits, then the same as a readable number, and that again beside each use. Only the bits
//! count. So when one of these is edited, the others are rewritten to agree, each in the notation that it has.

mod numeral;
mod readings;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::numeral::Notation;
use self::readings::Reading;
use crate::lines::{defined_name, scope};

/// A part of a line, in bytes, and the text that takes its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Rewrite {
    pub line: u32,
    pub span: Range<usize>,
    pub text: String,
}

/// What a constant was when typing in one of its numbers began.
///
/// Half-typed text no longer shows whether `2` is a float, and while it is no number at all, the constant is as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Typing {
    name: String,
    raw: Vec<u64>,
    is_float: bool,
}

/// A constant as the text has it after the edit.
struct Constant<'a> {
    bits: u8,
    /// With their lines.
    readings: Vec<(u32, Reading<'a>)>,
}

/// The rewrites that follow from an edit of line `number`, if that changed a constant's number.
///
/// `line` gives the lines after the edit, and `before` is the edited one as it was. `typing` is what the previous
/// keystroke returned, if the caret has not been moved since.
pub fn follow_edit(
    number: u32,
    before: &str,
    line: impl Fn(u32) -> Option<String>,
    typing: Option<Typing>,
) -> Option<(Vec<Rewrite>, Typing)> {
    let after = line(number)?;
    let edits = edited_readings(before, &after);
    let (replaced, Reading { name, .. }) = edits.first()?;
    let lines = scope(number, line);
    let constant = Constant::named(name, number, &lines)?;
    let typing = match typing.filter(|typing| typing.name == *name) {
        Some(typing) => typing,
        None => {
            let raw = constant.raw_before(&edits)?;
            let is_float = constant.is_float(replaced, *raw.get(replaced.component)?, number, &edits[0].1);
            Typing { name: (*name).to_owned(), raw, is_float }
        }
    };

    // Where both of a component's numbers were replaced, the exact one comes first, and counts.
    let edits = Vec::from_iter(edits.iter().map(|(_, new)| new).filter(|new| new.name == *name));
    let mut values = BTreeMap::new();
    for &edit in &edits {
        let typed = numeral::read(edit.text, constant.bits, typing.is_float && !edit.is_exact);
        values.entry(edit.component).or_insert(typed.unwrap_or(*typing.raw.get(edit.component)?));
    }
    let others =
        constant.readings.iter().filter(|(line, reading)| *line != number || !edits.contains(&reading));
    let rewrite = |(line, reading): &(u32, Reading)| {
        let text = constant.respelt(reading, *values.get(&reading.component)?, &typing);
        (text != reading.text).then(|| Rewrite { line: *line, span: reading.span.clone(), text })
    };
    Some((others.filter_map(rewrite).collect(), typing))
}

/// The readings whose text differs, before and after. There are none if the edit has added, removed or renamed one.
fn edited_readings<'a>(before: &'a str, after: &'a str) -> Vec<(Reading<'a>, Reading<'a>)> {
    let [old, new] = [before, after].map(readings::of_line);
    let role = |reading: &Reading<'a>| (reading.name, reading.component, reading.is_exact);
    if !old.iter().map(role).eq(new.iter().map(role)) {
        return vec![];
    }
    old.into_iter().zip(new).filter(|(old, new)| old.text != new.text).collect()
}

impl<'a> Constant<'a> {
    /// The one that `name` means on line `number`. Among fragments with no header, a name can be defined again.
    fn named(name: &str, number: u32, lines: &'a [(u32, String)]) -> Option<Constant<'a>> {
        let naming = Vec::from_iter(lines.iter().filter(|(_, text)| text.contains(name)));
        let is_definition = |text: &str| defined_name(text).is_some_and(|defined| text[defined] == *name);
        let definitions = Vec::from_iter(naming.iter().filter(|(_, text)| is_definition(text)));
        let index = definitions.partition_point(|(line, _)| *line <= number).saturating_sub(1);
        let (defined_on, definition) = definitions.get(index)?;
        let (bits, _) = readings::of_definition(definition)?;
        let reach = if index == 0 { 0 } else { *defined_on }
            ..definitions.get(index + 1).map_or(u32::MAX, |next| next.0);
        let readings = naming.iter().filter(|(line, _)| reach.contains(line)).flat_map(|&(line, text)| {
            readings::of_line(text).into_iter().filter(|it| it.name == name).map(|it| (*line, it))
        });
        Some(Constant { bits, readings: readings.collect() })
    }

    /// Its components as they were before these edits. One that was no number then counts as what it is now.
    fn raw_before(&self, edits: &[(Reading, Reading)]) -> Option<Vec<u64>> {
        let read = |reading: &Reading| numeral::read(reading.text, self.bits, false);
        let component = |(_, exact): &(u32, Reading)| {
            edits.iter().find(|(_, new)| new == exact).and_then(|(old, _)| read(old)).or(read(exact))
        };
        self.readings.iter().filter(|(_, reading)| reading.is_exact).map(component).collect()
    }

    /// Whether a whole number that is typed over `replaced` is a float. The replaced number tells, or else the
    /// constant's other numbers, or else its bits.
    fn is_float(&self, replaced: &Reading, raw: u64, number: u32, typed: &Reading) -> bool {
        let says_float = |reading: &Reading| match numeral::notation(reading.text, raw, self.bits)? {
            Notation::Hex => None,
            notation => Some(notation == Notation::Float),
        };
        let others = self
            .readings
            .iter()
            .filter(|(line, it)| it.component == typed.component && (*line, it) != (number, typed));
        let by_others = others.filter_map(|(_, reading)| says_float(reading)).min();
        let is_float =
            says_float(replaced).or(by_others).unwrap_or(numeral::looks_like_float(raw, self.bits));
        is_float && !numeral::is_odd_as_float(raw, self.bits)
    }

    /// `raw` in the notation that `reading` has.
    fn respelt(&self, reading: &Reading, raw: u64, typing: &Typing) -> String {
        if reading.is_exact {
            return numeral::exact(raw, self.bits);
        }
        let old = typing.raw.get(reading.component).copied().unwrap_or(0);
        let usual = if typing.is_float { Notation::Float } else { Notation::Integer };
        let notation = numeral::notation(reading.text, old, self.bits).unwrap_or(usual);
        let is_unsigned = reading.text.parse::<u64>().is_ok_and(|whole| whole >> (self.bits - 1) != 0);
        numeral::write(raw, self.bits, notation, is_unsigned)
    }
}

#[cfg(test)]
mod tests;
