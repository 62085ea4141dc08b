//! The lines of a shader, in the syntax for writing NIR by hand.

use std::fmt::{self, Display, Write};

/// A value, or one component of it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Name {
    number: u32,
    component: Option<char>,
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%{}", self.number)?;
        self.component.map_or(Ok(()), |letter| write!(f, ".{letter}"))
    }
}

#[derive(Default)]
pub struct Text {
    lines: String,
    names: u32,
}

fn list(names: &[Name]) -> String {
    Vec::from_iter(names.iter().map(Name::to_string)).join(", ")
}

impl Text {
    pub fn into_string(self) -> String {
        self.lines
    }

    pub fn line(&mut self, line: impl Display) {
        writeln!(self.lines, "{line}").expect("a string takes any text");
    }

    /// Where the next line goes.
    pub fn mark(&self) -> usize {
        self.lines.len()
    }

    /// Takes back the lines since a mark, to be written again after others.
    pub fn take_since(&mut self, mark: usize) -> String {
        self.lines.split_off(mark)
    }

    pub fn new_name(&mut self) -> Name {
        self.names += 1;
        Name { number: self.names, component: None }
    }

    /// A name for a variable or a function.
    pub fn new_identifier(&mut self, stem: &str) -> String {
        format!("{stem}{}", self.new_name().number)
    }

    pub fn define(&mut self, shape: impl Display, operation: impl Display) -> Name {
        let name = self.new_name();
        self.line(format_args!("{shape} {name} = {operation}"));
        name
    }

    pub fn phi(&mut self, bits: u8, name: Name, sources: &[Name]) {
        self.line(format_args!("{bits} {name} = phi {}", list(sources)));
    }

    pub fn alu(&mut self, bits: u8, op: impl Display, sources: &[Name]) -> Name {
        self.define(bits, format_args!("{op} {}", list(sources)))
    }

    /// An operation on a word and a constant.
    pub fn with_word(&mut self, op: &str, value: Name, constant: u32) -> Name {
        let constant = self.word(constant);
        self.alu(32, op, &[value, constant])
    }

    pub fn constant(&mut self, bits: u8, literal: impl Display) -> Name {
        self.define(bits, format_args!("load_const ({literal})"))
    }

    pub fn word(&mut self, value: u32) -> Name {
        self.constant(32, value)
    }

    pub fn vector(&mut self, bits: u8, parts: &[Name]) -> Name {
        match parts.len() {
            1 => parts[0],
            count => self.define(format_args!("{bits}x{count}"), format_args!("vec{count} {}", list(parts))),
        }
    }

    pub fn component(&mut self, bits: u8, vector: Name, position: u32) -> Name {
        self.alu(bits, "mov", &[Name { component: "xyzw".chars().nth(position as usize), ..vector }])
    }

    pub fn load(&mut self, shape: impl Display, op: &str, sources: &[Name], indices: &str) -> Name {
        self.define(shape, format_args!("@{op} ({}) ({indices})", list(sources)))
    }

    pub fn effect(&mut self, op: &str, sources: &[Name], indices: &str) {
        self.line(format_args!("@{op} ({}) ({indices})", list(sources)));
    }
}
