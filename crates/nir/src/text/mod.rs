//! NIR as text: reading every form that Mesa has printed since 2019, and writing that of Mesa 25.0.

pub(crate) mod names;
mod parse;
mod print;

pub use parse::{Parsed, parse_lines};
pub use print::{Printed, print};

/// One line of a shader, without whatever a log put in front of it.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Where `text` starts in the paste.
    pub origin: crate::Origin,
}

/// Reads and validates the clean text of one shader.
pub fn parse(text: &str) -> Result<Parsed, Vec<crate::Diagnostic>> {
    let lines = (1..).zip(text.lines());
    parse_lines(
        &lines
            .map(|(line, text)| Line { text, origin: crate::Origin { line, column: 1 } })
            .collect::<Vec<_>>(),
    )
}
