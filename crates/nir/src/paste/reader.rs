//! Reads the lines of one dump. A shader has no closing mark, so this follows its braces.

use std::iter::Peekable;

use super::clean::{Channel, CleanLine};
use super::statement::{continues, defines_value, is_boundary, is_statement, nesting_change, starts_shader};

/// Beyond this, a line is not searched for open brackets.
const LONGEST_FOLD: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Header,
    /// Within this many braces.
    Function(i32),
    /// Among instructions that no `impl` opened.
    Fragment(i32),
    AfterFunction,
    /// After a brace that closed nothing, unless the `impl` line was cut out.
    AfterFragment,
}

pub struct Reader<'a> {
    pub lines: Vec<CleanLine<'a>>,
    channel: Channel,
    place: Place,
    has_start: bool,
    after_blank: bool,
}

/// What Mesa or a diff prints among a shader's lines that is no part of it.
fn is_remark(text: &str) -> bool {
    text.starts_with("error: ") || text.starts_with("Unhandled ") || text.starts_with("@@ ")
}

/// Where the validator's complaint starts, on a line that has one after its instruction.
fn inline_error(text: &str) -> Option<usize> {
    let is_error = |&colon: &usize| text[..colon].ends_with(" error") && text[colon..].starts_with(": ");
    memchr::memchr_iter(b':', text.as_bytes()).find(is_error).map(|colon| colon - " error".len())
}

fn is_code(text: &str) -> bool {
    is_statement(text) && !text.starts_with("decl_var") && !text.starts_with(['/', '}'])
}

impl<'a> Reader<'a> {
    pub fn read(first: CleanLine<'a>, rest: &mut Peekable<impl Iterator<Item = CleanLine<'a>>>) -> Self {
        let has_start = !is_code(first.text.trim_start());
        let mut reader = Self {
            lines: Vec::new(),
            channel: first.channel,
            place: Place::Header,
            has_start,
            after_blank: false,
        };
        reader.push(first);
        while let Some(line) = rest.next_if(|line| reader.reaches(line)) {
            let is_blank = line.text.is_empty();
            reader.take(line);
            reader.after_blank = is_blank;
        }
        reader
    }

    /// A dump that ends as a function does has not been cut off, even if a brace is missing within it.
    pub fn is_whole(&self) -> bool {
        let is_closed = matches!(self.place, Place::AfterFunction | Place::AfterFragment);
        let indent = |line: &CleanLine| line.text.len() - line.text.trim_start().len();
        let function = self.lines.iter().rposition(|line| line.text.trim_start().starts_with("impl "));
        let has_end = function.is_some_and(|start| match &self.lines[start..] {
            [first, second, .., last] => {
                last.text.trim() == "}" && indent(last) == indent(first) && indent(second) > indent(first)
            }
            _ => false,
        });
        self.has_start && (is_closed || has_end)
    }

    /// Other languages have `struct` and `impl` lines too.
    pub fn is_nir(&self) -> bool {
        self.lines.iter().map(|line| line.text.trim_start()).any(|text| {
            starts_shader(text)
                || defines_value(text)
                || ["decl_", "impl main", "@"].iter().any(|start| text.starts_with(start))
        })
    }

    /// Whether the dump goes on to this line.
    fn reaches(&self, line: &CleanLine) -> bool {
        let text = line.text.trim_ascii_start();
        match self.place {
            _ if text.is_empty() => true,
            _ if is_boundary(text) => false,
            Place::AfterFragment if self.has_start && is_code(text) => true,
            Place::AfterFunction | Place::AfterFragment => {
                text.starts_with("decl_function ") || (text.starts_with("impl ") && self.has_start)
            }
            Place::Fragment(_) => !self.after_blank || is_statement(text) || text.contains('%'),
            Place::Header | Place::Function(_) => true,
        }
    }

    fn take(&mut self, line: CleanLine<'a>) {
        let text = line.text.trim_ascii_start();
        if text.is_empty() || is_remark(text) {
            return;
        }
        let is_folded = self.is_folded(&line);
        match self.lines.last_mut() {
            Some(last) if is_folded => last.text.to_mut().extend([" ", text]),
            // Other output that has got in between.
            _ if line.channel != self.channel && !is_statement(text) => {}
            _ => self.push(line),
        }
    }

    /// The rest of a folded line has lost the logger's prefix, if there was one.
    fn is_folded(&self, line: &CleanLine) -> bool {
        let Some(last) = self.lines.last().filter(|_| !self.after_blank && line.channel == Channel::Plain)
        else {
            return false;
        };
        let is_open = || {
            last.text.len() < LONGEST_FOLD && last.text.matches('(').count() > last.text.matches(')').count()
        };
        let is_nir = || is_open() || line.text.starts_with(['(', '%']) || last.text.ends_with([',', '=']);
        continues(last, &line.text, self.place != Place::Header)
            && (self.channel == Channel::Plain || is_nir())
    }

    fn push(&mut self, mut line: CleanLine<'a>) {
        if let Some(end) = inline_error(&line.text) {
            line.text.to_mut().truncate(end);
        }
        let text = line.text.trim_ascii();
        let change = nesting_change(text);
        self.place = match self.place {
            Place::Function(1) if change < 0 => Place::AfterFunction,
            Place::Fragment(0) if change < 0 => Place::AfterFragment,
            Place::Function(depth) => Place::Function(depth + change),
            Place::Fragment(depth) => Place::Fragment(depth + change),
            _ if text.starts_with("impl ") => Place::Function(1),
            Place::Header | Place::AfterFragment if is_code(text) => Place::Fragment(change),
            Place::Header | Place::AfterFunction | Place::AfterFragment => Place::Header,
        };
        self.lines.push(line);
    }
}
