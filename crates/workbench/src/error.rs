//! The one error type of the API.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::text::printable;

/// An excerpt shows at most this many characters on each side of the column.
const EXCERPT_REACH: usize = 80;

pub type Result<T> = std::result::Result<T, Error>;

/// Which argument is at fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The main text of the command.
    #[default]
    Source,
    /// Assembly that was given beside a shader.
    Listing,
    Inputs,
    Facts,
    /// An option has a name or a value that does not exist. With a line, it is one of the rewrite rules.
    Options,
    Link,
    /// Only the page and the command line read exercises.
    #[doc(hidden)]
    #[ts(skip)]
    Exercise,
}

/// Why an input was refused. Its `Display` is the full message, excerpts included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "Fault")]
#[non_exhaustive]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    /// From 1; 0 if the cause has no place in a text.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The line, and a second one that points at the column.
    pub excerpt: String,
    /// Other faults that were found at the same time.
    pub more: Vec<Error>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Error {
        Error { kind, cause: printable(&cause.to_string()), ..Error::default() }
    }

    /// Places the error in `text`.
    pub(crate) fn at(self, text: &str, line: u32, column: u32) -> Error {
        let column = column.max(1);
        let source_line = (line as usize).checked_sub(1).and_then(|index| text.lines().nth(index));
        let excerpt =
            source_line.map(|source_line| excerpt(source_line, column as usize - 1)).unwrap_or_default();
        Error { line, column, excerpt, ..self }
    }

    pub(crate) fn in_assembly(kind: ErrorKind, text: &str, error: isa::TextError) -> Error {
        Error::new(kind, error.cause).at(text, error.line, error.column)
    }
}

fn excerpt(line: &str, column: usize) -> String {
    let skipped = column.saturating_sub(EXCERPT_REACH);
    let shown: String = line.chars().skip(skipped).take(column - skipped + EXCERPT_REACH).collect();
    format!("{}\n{}^", printable(&shown.replace('\t', " ")), " ".repeat(column - skipped))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.line > 0 {
            write!(f, "line {}, column {}: ", self.line, self.column)?;
        }
        f.write_str(&self.cause)?;
        self.excerpt.lines().try_for_each(|line| write!(f, "\n    {line}"))?;
        self.more.iter().try_for_each(|other| write!(f, "\n{other}"))
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_points_at_the_column_and_holds_no_control_characters() {
        let error = Error::new(ErrorKind::Source, "bad").at("one\n\ttwo \x1b[2J\n", 2, 6);
        assert_eq!(error.to_string(), "line 2, column 6: bad\n     two \u{fffd}[2J\n         ^");
    }

    #[test]
    fn a_long_line_is_cut_around_the_column() {
        let error = Error::new(ErrorKind::Source, "bad").at(&"x".repeat(10_000), 1, 5_000);
        assert_eq!(error.excerpt.lines().map(str::len).collect::<Vec<_>>(), [160, 81]);
    }
}
