//! Words in hex: as lists, as arrays in C, and as dumps of memory.

use std::fmt;

use super::trace::{self, traced_word};
use super::{Line, TextError, lines};
use crate::cursor::Cursor;
use crate::encoding::parse::Fault;

const HALF_DIGITS: usize = 8;
const WORD_BYTES: usize = 8;
/// A dump may leave out at most this many bytes at once.
const LONGEST_GAP: usize = 1 << 16;
/// No shader is larger, and a short text must not stand for endless memory.
const MOST_BYTES: usize = 32 << 20;

/// Prints a word as `hhhhhhhh_llllllll`.
pub struct HexWord(pub u64);

impl fmt::Display for HexWord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:08x}_{:08x}", self.0 >> 32, self.0 as u32)
    }
}

/// Words that have been read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    pub words: Vec<u64>,
    /// Of the first word, if the text is a dump that gives it.
    pub address: Option<u64>,
}

/// Reads words in any one of these shapes. Numbers narrower than a word are in the order of memory, low part first.
///
/// - Sixteen digits each, high half first. `0x`, `_` and commas are optional.
/// - Dwords or bytes, as in an array in C, with its declaration and comments.
/// - Rows of a dump after their address, as cffdump, crashdec, gdb, `xxd` and `hexdump -C` print them.
/// - Disassembly with each word in brackets before its text, which is not read.
pub fn parse_words(text: &str) -> Result<Words, TextError> {
    let mut is_in_comment = false;
    let blank = |line: Line| without_c_syntax(line.without_comment().whole(), &mut is_in_comment);
    let blanked: Vec<String> = lines(text).map(blank).collect();
    let mut memory = Memory { digits: width_of_literals(&blanked), ..Memory::default() };
    for (line, blanked) in lines(text).zip(&blanked) {
        memory.read(Cursor::new(blanked), line).map_err(|fault| line.error(fault))?;
    }
    let (words, rest) = memory.bytes.as_chunks::<WORD_BYTES>();
    if let Some(line) = memory.last_line.filter(|_| !rest.is_empty()) {
        let cause = format!("the last word is cut off: it has {} of its {WORD_BYTES} bytes", rest.len());
        return Err(line.error(Fault { at: 0, cause }));
    }
    Ok(Words { words: words.iter().copied().map(u64::from_le_bytes).collect(), address: memory.address })
}

/// Whether a line on its own looks like one of a list or a dump of words.
pub fn starts_words(line: &str) -> bool {
    let line = Line { number: 1, text: line };
    let mut memory = Memory::default();
    let blanked = without_c_syntax(line.without_comment().whole(), &mut false);
    traced_word(line.text).is_none()
        && memory.read(Cursor::new(&blanked), line).is_ok()
        && !memory.bytes.is_empty()
}

/// In an array a literal may lack its leading zeros, so the longest tells whether they are bytes, dwords or words.
fn width_of_literals(lines: &[String]) -> Option<usize> {
    let listed = lines.iter().filter(|line| row_address(&mut Cursor::new(line)).is_none());
    let digits = |literal: &str| {
        literal.chars().take_while(|c| c.is_ascii_hexdigit() || *c == '_').filter(|&c| c != '_').count()
    };
    let longest = listed
        .flat_map(|line| line.split([' ', '\t', ',']).filter_map(|token| token.strip_prefix("0x")))
        .map(digits)
        .max()?;
    [2, HALF_DIGITS, 2 * HALF_DIGITS].into_iter().find(|&width| longest <= width)
}

/// The line with blanks for C's comments, braces and declaration, so that every byte stays in its place.
fn without_c_syntax(line: &str, is_in_comment: &mut bool) -> String {
    let blanks = |text: &str| " ".repeat(text.len());
    // The characters at the end of a dump's row may look like anything.
    if row_address(&mut Cursor::new(line)).is_some() && !*is_in_comment {
        return line.to_owned();
    }
    let mut kept = String::new();
    let mut rest = line;
    while !rest.is_empty() {
        let (piece, after) = match (*is_in_comment, rest.find(if *is_in_comment { "*/" } else { "/*" })) {
            (true, Some(at)) => rest.split_at(at + "*/".len()),
            (false, Some(at)) => rest.split_at(at),
            (_, None) => (rest, ""),
        };
        kept += &if *is_in_comment { blanks(piece) } else { piece.to_owned() };
        *is_in_comment = if *is_in_comment { !piece.ends_with("*/") } else { !after.is_empty() };
        rest = after;
    }
    // `xxd -i` ends with a line that declares the length.
    let is_length = kept.contains("_len =");
    let declaration_end = kept.find('=').map(|at| if is_length { kept.len() } else { at + 1 });
    let (declaration, numbers) = kept.split_at(declaration_end.unwrap_or(0));
    blanks(declaration) + &numbers.replace(['{', '}', '[', ']'], " ")
}

/// Where a row of a dump starts.
struct RowAddress {
    address: u64,
    /// `hexdump` puts no colon after it.
    has_colon: bool,
}

/// cffdump follows the address by an offset, and gdb by a symbol.
fn row_address(cursor: &mut Cursor) -> Option<RowAddress> {
    cursor.eat("0x");
    let digits = cursor.word();
    let address = u64::from_str_radix(digits, 16).ok()?;
    if cursor.eat("<") {
        cursor.take_while(|c| c != '>');
        cursor.need(">")?;
    }
    if !cursor.eat(":") {
        let is_before_bytes = { *cursor }.word().len() == 2 && digits.len() >= 7;
        return is_before_bytes.then_some(RowAddress { address, has_colon: false });
    }
    cursor.attempt(|cursor| u64::from_str_radix(cursor.word(), 16).ok().and_then(|_| cursor.need(":")));
    Some(RowAddress { address, has_colon: true })
}

#[derive(Default)]
struct Memory<'a> {
    bytes: Vec<u8>,
    address: Option<u64>,
    /// The digits of the first number, which all others must have too.
    digits: Option<usize>,
    last_line: Option<Line<'a>>,
    /// Where the last row starts in `bytes`.
    last_row: usize,
    /// A `*` has stood for rows that are left out.
    has_gap: bool,
    /// The last row was one of `hexdump`, which ends with an address alone.
    is_hexdump: bool,
}

impl<'a> Memory<'a> {
    fn read(&mut self, mut cursor: Cursor, line: Line<'a>) -> Result<(), Fault> {
        if trace::margin(&mut line.cursor()).is_some() {
            self.bytes.extend(traced_word(line.text).into_iter().flat_map(|it| it.word.to_le_bytes()));
            return Ok(());
        }
        let rest = cursor.rest().trim_end();
        self.has_gap |= rest == "*";
        if rest.is_empty() || rest == "*" || trace::is_remark(line.cursor()) {
            return Ok(());
        }
        let at = cursor.skip_blanks();
        let closing = u64::from_str_radix(rest, 16).ok().filter(|_| self.is_hexdump);
        if let Some(address) = closing {
            return self
                .start_row(RowAddress { address, has_colon: false })
                .map_err(|cause| Fault { at, cause });
        }
        let row = cursor.attempt(row_address);
        let is_row = row.is_some();
        row.map_or(Ok(()), |row| self.start_row(row)).map_err(|cause| Fault { at, cause })?;
        self.last_line = Some(line);
        while !cursor.rest().is_empty() {
            self.number(&mut cursor, is_row)?;
            // The bytes as characters follow a bar, or else two blanks.
            let is_at_characters =
                cursor.rest().starts_with('|') || !self.is_hexdump && cursor.is_before("  ");
            if is_row && is_at_characters {
                break;
            }
            cursor.eat(",");
        }
        Ok(())
    }

    /// Fills what a `*` has left out: zeros for Mesa's tools, and more of the last row for `hexdump`.
    fn start_row(&mut self, RowAddress { address, has_colon }: RowAddress) -> Result<(), String> {
        let expected = self.address.get_or_insert(address).saturating_add(self.bytes.len() as u64);
        let gap = address.checked_sub(expected).and_then(|gap| usize::try_from(gap).ok());
        let is_allowed =
            |&gap: &usize| gap == 0 || self.has_gap && gap <= LONGEST_GAP && self.bytes.len() < MOST_BYTES;
        let gap =
            gap.filter(is_allowed).ok_or_else(|| format!("expected the row at address {expected:#x}"))?;
        let filler = if has_colon { vec![0] } else { self.bytes[self.last_row..].to_vec() };
        self.bytes.extend(filler.iter().cycle().take(gap));
        self.last_row = self.bytes.len();
        self.has_gap = false;
        self.is_hexdump = !has_colon;
        Ok(())
    }

    fn number(&mut self, cursor: &mut Cursor, is_in_row: bool) -> Result<(), Fault> {
        let at = cursor.skip_blanks();
        let is_literal = cursor.eat("0x") || cursor.eat("0X");
        let token = cursor.word().trim_end_matches(['u', 'U', 'l', 'L']);
        let digits = token.replace(['_', 'x'], "");
        let is_grouped = digits.len() < token.len();
        let is_known_width = match digits.len() {
            16 => true,
            8 => !is_grouped,
            4 => is_in_row && !is_literal,
            2 => is_in_row || is_literal || cursor.whole().split_whitespace().count() >= WORD_BYTES,
            _ => false,
        };
        if is_known_width {
            self.digits.get_or_insert(digits.len());
        }
        let is_short = |width| digits == "0" || is_literal && !is_grouped && digits.len() < width;
        let width = self.digits.filter(|&width| is_known_width && digits.len() == width || is_short(width));
        let (Some(width), Ok(value)) = (width, u64::from_str_radix(&digits, 16)) else {
            let cause = match self.digits {
                None | Some(16) => "expected a word of 16 hex digits, such as 03000000_00000000".to_owned(),
                Some(width) => format!("expected {width} hex digits, as in the numbers before"),
            };
            return Err(Fault { at, cause });
        };
        // `xxd` groups bytes in pairs, as they lie in memory.
        let value = if width == 4 { (value as u16).swap_bytes().into() } else { value };
        self.bytes.extend(&value.to_le_bytes()[..width / 2]);
        Ok(())
    }
}

/// Sixteen digits, high half first. Mesa's tools put an `x` after each half, and `_` between them.
pub fn whole_word(token: &str) -> Option<u64> {
    let digits = token.replace(['_', 'x'], "");
    u64::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 2 * HALF_DIGITS)
}

/// The operand of `raw`, which Mesa prints low half first and without leading zeros.
pub fn raw_word(mut cursor: Cursor) -> Option<u64> {
    cursor.need("0x")?;
    let digits = cursor.word();
    let (low, high) = digits.split_at_checked(digits.len().checked_sub(HALF_DIGITS)?)?;
    let half = |digits| u32::from_str_radix(digits, 16).ok().map(u64::from);
    cursor.rest().is_empty().then_some(half(high)? << 32 | half(low)?)
}

pub fn raw_text(word: u64) -> String {
    format!("raw 0x{:X}{:08X}", word as u32, word >> 32)
}
