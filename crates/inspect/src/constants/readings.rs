//! Finds the numbers of constants in one line of NIR, of any era and under any prefix.

use std::ops::Range;

use crate::lines::{defined_name, value_names};

/// One place where a component of a constant is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading<'a> {
    pub name: &'a str,
    pub component: usize,
    /// Whether it is the one that the compiler reads: the first of its definition.
    pub is_exact: bool,
    /// It need not be a number, as it may be half typed.
    pub text: &'a str,
    /// In bytes of the line.
    pub span: Range<usize>,
}

/// The bit size of the constant that a line defines, and its readings.
///
/// `load_const (0x1 = 1, ...)`, `load_const (0x1 /* 1 */, ...)` or `load_const (0x1, ...) = (1, ...)`
pub fn of_definition(line: &str) -> Option<(u8, Vec<Reading<'_>>)> {
    let name = defined_name(line)?;
    let operation = line[name.end..].split_once('=')?.1.trim_start();
    let mut group = brackets(line, line.len() - operation.strip_prefix("load_const")?.len())?;
    let mut words = line[..name.start].split(|c: char| !c.is_ascii_alphanumeric()).rev();
    let bits = words
        .find_map(|word| word.split('x').next()?.parse().ok())
        .filter(|bits| [1, 8, 16, 32, 64].contains(bits))?;
    let (name, mut readings) = (&line[name], vec![]);
    for (component, item) in pieces(line, group.clone(), ",").enumerate() {
        let item = item.start..line[item.clone()].find("*/").map_or(item.end, |end| item.start + end);
        let separator = if line[item.clone()].contains("/*") { "/*" } else { "=" };
        for (index, span) in pieces(line, item, separator).enumerate() {
            readings.push(Reading { is_exact: index == 0, ..reading(line, name, component, span) });
        }
    }
    while let Some(next) = line[group.end + 1..].trim_start().strip_prefix('=') {
        group = brackets(line, line.len() - next.len())?;
        readings.extend(listed(line, name, group.clone()));
    }
    Some((bits, readings))
}

/// The readings of a definition, or else those beside uses, as in `fmul %1, %2 (0.500000)`.
pub fn of_line(line: &str) -> Vec<Reading<'_>> {
    if let Some((_, readings)) = of_definition(line) {
        return readings;
    }
    let beside = |name: Range<usize>| {
        let is_debug_name = |c: char| c.is_ascii_alphanumeric() || "._".contains(c);
        let group = brackets(line, line.len() - line[name.end..].trim_start_matches(is_debug_name).len())?;
        // A texture's sources have their roles in brackets.
        let inside = &line[group.clone()];
        let is_word = inside.starts_with(|c: char| c.is_ascii_alphabetic());
        let first = inside.split(',').next()?;
        (!is_word || ["true", "false", "inf", "nan"].iter().any(|word| word.starts_with(first)))
            .then(|| listed(line, &line[name], group))
    };
    value_names(line).filter_map(beside).flatten().collect()
}

fn listed<'a>(line: &'a str, name: &'a str, group: Range<usize>) -> impl Iterator<Item = Reading<'a>> {
    pieces(line, group, ",").enumerate().map(move |(component, span)| reading(line, name, component, span))
}

fn reading<'a>(line: &'a str, name: &'a str, component: usize, span: Range<usize>) -> Reading<'a> {
    let start = span.end - line[span.clone()].trim_start().len();
    let text = line[span].trim();
    Reading { name, component, is_exact: false, text, span: start..start + text.len() }
}

/// What is within the brackets that open next after `from`.
fn brackets(line: &str, from: usize) -> Option<Range<usize>> {
    let inside = line[from..].trim_start().strip_prefix('(')?;
    let start = line.len() - inside.len();
    let length = inside.find(['(', ')']).filter(|&end| inside[end..].starts_with(')'))?;
    Some(start..start + length)
}

fn pieces<'a>(line: &'a str, whole: Range<usize>, separator: &'a str) -> impl Iterator<Item = Range<usize>> {
    line[whole.clone()].split(separator).scan(whole.start, move |start, piece| {
        let span = *start..*start + piece.len();
        *start = span.end + separator.len();
        Some(span)
    })
}
