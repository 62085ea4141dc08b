//! Words in hex.

use std::fmt;

use super::{TextError, lines};
use crate::cursor::Cursor;
use crate::encoding::parse::Fault;

const HALF_DIGITS: usize = 8;

/// Prints a word as `hhhhhhhh_llllllll`.
pub struct HexWord(pub u64);

impl fmt::Display for HexWord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:08x}_{:08x}", self.0 >> 32, self.0 as u32)
    }
}

/// Reads words of sixteen hex digits, high half first, each with its line. `0x`, `_` and commas are optional.
pub fn parse_words(text: &str) -> Result<Vec<(u64, u32)>, TextError> {
    let mut words = vec![];
    for line in lines(text) {
        let mut cursor = line.without_comment();
        while !cursor.rest().is_empty() {
            let at = cursor.skip_blanks();
            cursor.eat("0x");
            let digits = cursor.word().replace(['_', 'x'], "");
            let word = u64::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 2 * HALF_DIGITS);
            let cause = "expected a word of 16 hex digits, such as 03000000_00000000".to_owned();
            words.push((word.ok_or_else(|| line.error(Fault { at, cause }))?, line.number));
            cursor.eat(",");
        }
    }
    Ok(words)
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
