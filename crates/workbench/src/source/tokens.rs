//! The words and signs of a text in a language like C. This is enough to recognise it, not to parse it.

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    /// The offset of the byte after it.
    pub end: usize,
}

/// Leaves out comments, also the lines of assembly that start with `;`. A sign is one character.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut rest, mut line, mut is_line_start, whole) = (text, 1, true, text.len());
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let is_line_comment = rest.starts_with("//") || first == ';' && is_line_start;
            let (length, is_token) = match first {
                _ if is_line_comment => (rest.find('\n').unwrap_or(rest.len()), false),
                '/' if rest.starts_with("/*") => {
                    (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false)
                }
                _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
                _ => (first.len_utf8(), !first.is_whitespace()),
            };
            let text;
            (text, rest) = rest.split_at(length);
            is_line_start = first == '\n' || is_line_start && !is_token;
            if is_token {
                return Some(Token { text, line, end: whole - rest.len() });
            }
            line += text.matches('\n').count() as u32;
        }
    })
}

/// The line on which these tokens first stand in a row.
pub fn find(text: &str, wanted: &[&str]) -> Option<u32> {
    if !wanted.iter().all(|part| text.contains(part)) {
        return None;
    }
    let mut matched = 0;
    let is_last = |token: &Token| {
        matched =
            if token.text == wanted[matched] { matched + 1 } else { usize::from(token.text == wanted[0]) };
        matched == wanted.len()
    };
    tokens(text).find(is_last).map(|token| token.line)
}
