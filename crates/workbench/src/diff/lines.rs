//! The differences between two lists of lines.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

const CONTEXT_LINES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// Lines are left out; the text says where the next ones are.
    Gap,
    Same,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub change: Change,
    pub text: String,
}

impl Change {
    /// As in a unified diff.
    pub fn sign(self) -> &'static str {
        match self {
            Change::Gap => "@@ ",
            Change::Same => " ",
            Change::Removed => "-",
            Change::Added => "+",
        }
    }
}

/// A line as it is shown.
pub(super) struct Line {
    /// In the text that it is from.
    pub number: u32,
    pub text: String,
}

/// The indices of an old line and of a new one that stand for each other.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub old: usize,
    pub new: usize,
}

/// The lines of equal shape, in order, by the patience algorithm.
pub(super) fn align(old: &[String], new: &[String]) -> Vec<Match> {
    let ops = similar::capture_diff_slices(Algorithm::Patience, old, new);
    let equal = ops.iter().filter(|op| op.tag() == DiffTag::Equal);
    equal.flat_map(|op| op.old_range().zip(op.new_range())).map(|(old, new)| Match { old, new }).collect()
}

/// The lines outside `matches`, with a few matched ones around them as they are in the new text.
pub(super) fn rows(old: &[Line], new: &[Line], matches: &[Match]) -> Vec<Row> {
    // Each line, with how far both texts have been read before it.
    let mut all: Vec<(Change, Match)> = vec![];
    let mut next = Match { old: 0, new: 0 };
    for &matched in matches.iter().chain([&Match { old: old.len(), new: new.len() }]) {
        all.extend((next.old..matched.old).map(|old| (Change::Removed, Match { old, ..next })));
        all.extend((next.new..matched.new).map(|new| (Change::Added, Match { new, ..matched })));
        all.push((Change::Same, matched));
        next = Match { old: matched.old + 1, new: matched.new + 1 };
    }
    all.pop();

    let is_shown = |index: usize| {
        let around = &all[index.saturating_sub(CONTEXT_LINES)..all.len().min(index + CONTEXT_LINES + 1)];
        around.iter().any(|(change, _)| *change != Change::Same)
    };
    let number =
        |lines: &[Line], index: usize| lines.get(index).or(lines.last()).map_or(1, |line| line.number);
    let mut rows = vec![];
    for (index, &(change, at)) in all.iter().enumerate().filter(|&(index, _)| is_shown(index)) {
        if index == 0 || !is_shown(index - 1) {
            let text = format!("line {} before, line {} after", number(old, at.old), number(new, at.new));
            rows.push(Row { change: Change::Gap, text });
        }
        let line = if change == Change::Removed { &old[at.old] } else { &new[at.new] };
        rows.push(Row { change, text: line.text.clone() });
    }
    rows
}

/// For NIR and the ir3 form, where one new value renumbers all after it. That is no change.
pub fn of_texts(old: &str, new: &str) -> Vec<Row> {
    let [old_shapes, new_shapes] = [old, new].map(|text| Vec::from_iter(text.lines().map(shape)));
    let numbered = |(number, text): (u32, &str)| Line { number, text: text.to_owned() };
    let [old, new] = [old, new].map(|text| Vec::from_iter((1..).zip(text.lines()).map(numbered)));
    rows(&old, &new, &align(&old_shapes, &new_shapes))
}

/// A line without its blanks and value numbers.
fn shape(line: &str) -> String {
    let mut pieces = line.split('%');
    let start = pieces.next().into_iter();
    let pieces = start.chain(pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())));
    pieces.flat_map(str::split_whitespace).collect()
}
