//! What cffdump, crashdec and tinygrad print around the instructions that they disassemble.

use super::words::whole_word;
use crate::cursor::Cursor;

/// What starts a line of their disassembly, such as `:2:0014:0020[40700004x_00041003x]` or `0014 [40700004_00041003]`.
pub enum Margin {
    /// `word` is missing if the brackets hold something else.
    Word { index: Option<u32>, word: Option<u64> },
    /// Empty brackets: the line only spells out a repetition of the instruction before it.
    Repetition,
}

pub fn margin(cursor: &mut Cursor) -> Option<Margin> {
    let numbers = cursor.take_while(|c| c.is_ascii_digit() || c == ':');
    cursor.need("[")?;
    let inside = cursor.word();
    cursor.need("]")?;
    // The category comes before the index and has one digit; the cycle comes after it.
    let index = numbers.split(':').find(|number| number.len() > 1).and_then(|number| number.parse().ok());
    Some(if inside.is_empty() {
        Margin::Repetition
    } else {
        Margin::Word { index, word: whole_word(inside) }
    })
}

/// A word as such a tool shows it before its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TracedWord {
    /// In its shader, from 0.
    pub index: Option<u32>,
    pub word: u64,
}

/// The word on a line. That of a branch's target stands before its label too, which does not count.
pub fn traced_word(line: &str) -> Option<TracedWord> {
    let mut cursor = Cursor::new(line);
    let Margin::Word { index, word } = margin(&mut cursor)? else { return None };
    let is_label = !cursor.word().is_empty() && cursor.eat(":") && cursor.rest().is_empty();
    word.filter(|_| !is_label).map(|word| TracedWord { index, word })
}

/// Whether a line is one of the statistics or rules that follow a shader.
pub fn is_remark(cursor: Cursor) -> bool {
    // The dash may be gone, where it was taken for that of a diff.
    const AFTER_DASH: [&str; 6] = ["shaderdb: ", "used (", "input (", "output (", "max const: ", "merged ("];
    const STARTS: [&str; 5] = ["Stats:", "Register Stats:", "- const:", "- merged", "--------"];
    let rest = cursor.rest();
    STARTS.iter().any(|start| rest.starts_with(start))
        || AFTER_DASH.iter().any(|start| rest.trim_start_matches("- ").starts_with(start))
}
