//! NIR as text: reading every form that Mesa has printed since 2019, and writing that of Mesa 25.0.

mod header;
pub(crate) mod names;
mod parse;
mod print;

pub(crate) use header::WrittenHeader;
pub use parse::Parsed;
pub(crate) use parse::{guess_stage, parse_lines, stated_stage};
pub use print::{Printed, print, print_legacy};

/// One line of a shader, without whatever a log put in front of it.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Where `text` starts in the paste.
    pub origin: crate::Origin,
}
