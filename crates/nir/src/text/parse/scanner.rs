//! Reads the tokens of one line. Spaces and `/* */` comments between them are skipped.

use std::str::FromStr;

use crate::diagnostic::quote;
use crate::text::Line;
use crate::{Diagnostic, Origin};

pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    line: Line<'a>,
    /// Always at the start of a token, or at the end.
    position: usize,
    /// Where the last token ended.
    token_end: usize,
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Scanner<'a> {
    pub fn new(line: Line<'a>) -> Self {
        let mut scanner = Self { line, position: 0, token_end: 0 };
        scanner.advance(0);
        scanner
    }

    #[inline]
    pub fn rest(&self) -> &'a str {
        &self.line.text[self.position..]
    }

    #[inline]
    fn bytes(&self) -> &'a [u8] {
        &self.line.text.as_bytes()[self.position..]
    }

    /// All that follows the last token, comments included.
    pub fn raw_rest(&self) -> &'a str {
        &self.line.text[self.token_end..]
    }

    /// The text of the `//` comment that ends the line.
    pub fn comment(&self) -> &'a str {
        let rest = self.rest();
        let slash = rest.bytes().rposition(|byte| byte == b'/');
        slash.filter(|&slash| rest[..slash].ends_with('/')).map_or("", |slash| &rest[slash + 1..])
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.line.text.as_bytes().get(self.position).copied().unwrap_or(0)
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        matches!(self.bytes(), [] | [b'/', b'/', ..])
    }

    /// Whether the next token touches the last.
    pub fn is_attached(&self) -> bool {
        self.position == self.token_end
    }

    /// Takes `length` bytes as a token.
    #[inline]
    pub fn advance(&mut self, length: usize) -> &'a str {
        let token = &self.rest()[..length];
        self.token_end = self.position + length;
        self.position = self.token_end;
        self.skip_blanks();
        while self.peek() == b'/' && self.skip_comment() {
            self.skip_blanks();
        }
        token
    }

    #[inline]
    fn skip_blanks(&mut self) {
        while matches!(self.peek(), b' ' | b'\t' | b'\r') {
            self.position += 1;
        }
    }

    #[cold]
    fn skip_comment(&mut self) -> bool {
        let Some(inside) = self.rest().strip_prefix("/*") else { return false };
        self.position += 2 + inside.find("*/").map_or(inside.len(), |end| end + 2);
        true
    }

    /// `accept` must give the same answer for all bytes that are not ASCII.
    #[inline]
    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        self.advance(self.bytes().iter().position(|&byte| !accept(byte)).unwrap_or(self.bytes().len()))
    }

    #[inline]
    pub fn word(&mut self) -> &'a str {
        self.take_while(is_word_byte)
    }

    /// Everything up to the next space.
    pub fn chunk(&mut self) -> &'a str {
        self.take_while(|byte| !byte.is_ascii_whitespace())
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.bytes().starts_with(token.as_bytes());
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Like [`Self::eat`], but not for the start of a longer word.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let after = self.bytes().strip_prefix(word.as_bytes());
        after.is_some_and(|after| !after.first().is_some_and(|&next| is_word_byte(next))) && self.eat(word)
    }

    /// Takes a `div` or `con` mark, and says whether it was `div`.
    #[inline]
    pub fn divergence(&mut self) -> Option<bool> {
        if self.eat_word("div") { Some(true) } else { self.eat_word("con").then_some(false) }
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&mut self) -> Result<()> {
        if self.at_end() || self.eat("(pass_flags") {
            Ok(())
        } else {
            Err(self.expected("the end of the line"))
        }
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let start = *self;
        self.take_while(|byte| byte.is_ascii_digit() || byte == b'-')
            .parse()
            .map_err(|_| start.expected("a number"))
    }

    /// The text within the round brackets that come next, which may hold others.
    pub fn bracketed(&mut self) -> Result<&'a str> {
        if self.peek() != b'(' {
            return Err(self.expected("`(`"));
        }
        let mut depth = 0;
        let close = self.rest().bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        let close = close.ok_or_else(|| self.error("this bracket is never closed"))?;
        Ok(&self.advance(close + 1)[1..close])
    }

    pub fn origin(&self) -> Origin {
        Origin::at(self.line.origin.line, self.line.origin.column + self.position as u32)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.origin(), message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        match self.rest().split_ascii_whitespace().next().filter(|_| !self.at_end()) {
            Some(found) => self.error(format!("expected {what}, but found {}", quote(found))),
            None => self.error(format!("expected {what}, but the line ends")),
        }
    }
}

/// Reads a decimal or hexadecimal integer; a negative one wraps.
pub fn integer(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex.trim_start(), 16).ok(),
        None => text.parse().ok().or_else(|| text.parse::<i64>().ok().map(|value| value as u64)),
    }
}

/// Reads `true`, `false`, an integer or a float as the raw bits of a number of this size.
pub fn literal(text: &str, bits: u8) -> Option<u64> {
    let mask = crate::number::mask(bits);
    match (text, integer(text)) {
        ("true", _) => Some(mask),
        ("false", _) => Some(0),
        (_, Some(raw)) => (raw <= mask || !raw <= mask >> 1).then_some(raw & mask),
        (_, None) => {
            text.parse().ok().filter(|_| bits >= 16).map(|value| crate::number::from_float(value, bits))
        }
    }
}
