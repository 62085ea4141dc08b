//! Splits a line of NIR, assembly or a source language into coloured tokens, for the editors and the views alike.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Opcode,
    /// An SSA value.
    Value,
    Register,
    Const,
    Number,
    Flag,
    Keyword,
    Comment,
}

impl Class {
    pub fn css(self) -> &'static str {
        match self {
            Class::Opcode => "t-opcode",
            Class::Value => "t-value",
            Class::Register => "t-register",
            Class::Const => "t-const",
            Class::Number => "t-number",
            Class::Flag => "t-flag",
            Class::Keyword => "t-keyword",
            Class::Comment => "t-comment",
        }
    }
}

const KEYWORDS: [&str; 12] = [
    "impl",
    "block",
    "if",
    "else",
    "loop",
    "break",
    "continue",
    "return",
    "decl_var",
    "decl_function",
    "con",
    "div",
];

/// The tokens that have a class, in order, as byte ranges.
pub fn tokens(line: &str) -> Vec<(Range<usize>, Class)> {
    let comment = comment_start(line);
    let code = &line[..comment.unwrap_or(line.len())];
    // In NIR the operation follows the `=`; in assembly it is the first word. A header has none.
    let is_header =
        code.split_whitespace().next().is_some_and(|first| first.ends_with(':') || first == "Native");
    let mut opcode_from =
        (!is_header).then(|| code.find(" = ").filter(|&at| !code[..at].contains(" (")).unwrap_or(0));
    let (mut found, mut at) = (vec![], 0);
    while let Some(range) = next_word(code, at) {
        at = range.end;
        let mut class = classify(&code[range.clone()]);
        let is_name = class.is_none() && code[range.start..].starts_with(|c: char| c.is_ascii_alphabetic());
        if is_name && opcode_from.is_some_and(|from| from <= range.start) {
            class = Some(Class::Opcode);
        }
        if class == Some(Class::Opcode) || (class == Some(Class::Keyword) && opcode_from == Some(0)) {
            opcode_from = None;
        }
        found.extend(class.map(|class| (range, class)));
    }
    found.extend(comment.map(|start| (start..line.len(), Class::Comment)));
    found
}

/// The same for a line that may have a logger's prefix, which is coloured as a comment.
pub fn tokens_in_log(line: &str) -> Vec<(Range<usize>, Class)> {
    let code = inspect::lines::without_prefix(line);
    // A list of numbers can look like a timestamp, but has no code after it.
    let prefix = line
        .trim_end()
        .strip_suffix(&code)
        .filter(|_| code.contains(|c: char| c.is_ascii_alphabetic() || c == '}'));
    let Some(start) = prefix.filter(|prefix| !prefix.trim().is_empty()).map(str::len) else {
        return tokens(line);
    };
    let shifted =
        tokens(&code).into_iter().map(|(range, class)| (start + range.start..start + range.end, class));
    std::iter::once((0..start, Class::Comment)).chain(shifted).collect()
}

/// The words of GLSL and WGSL that are neither types nor names.
const SOURCE_KEYWORDS: &str = "alias attribute break buffer case const continue continuing default discard do else \
    enable false flat fn for highp if in inout layout let loop lowp mediump out override precision readonly return \
    shared struct switch true uniform var varying while writeonly";
/// What the names of their types start with, after a letter for the kind of number.
const TYPE_STEMS: [&str; 9] =
    ["vec", "mat2", "mat3", "mat4", "sampler", "image1", "image2", "image3", "texture_"];
const SCALAR_TYPES: &str = "void bool int uint float double f16 f32 i32 u32 array atomic ptr";

/// The same for a line of GLSL, WGSL or disassembled SPIR-V. `starts_in_comment` says that a `/*` above it is open.
pub fn source_tokens(line: &str, starts_in_comment: bool) -> Vec<(Range<usize>, Class)> {
    let (mut found, mut at) = (vec![], 0);
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        let (length, class) = if rest.starts_with("/*") || starts_in_comment && at == 0 {
            (rest.find("*/").map_or(rest.len(), |end| end + 2), Some(Class::Comment))
        } else if rest.starts_with("//") {
            (rest.len(), Some(Class::Comment))
        } else if is_name_character(first) || "#@%".contains(first) {
            let goes_on = |c: char| is_name_character(c) || c == '.' && first.is_ascii_digit();
            let length = rest[1..].find(|c| !goes_on(c)).map_or(rest.len(), |length| length + 1);
            (length, source_class(&rest[..length], rest[length..].starts_with('(')))
        } else {
            (first.len_utf8(), None)
        };
        found.extend(class.map(|class| (at..at + length, class)));
        at += length;
    }
    found
}

fn source_class(word: &str, is_called: bool) -> Option<Class> {
    let is_among = |words: &str| words.split(' ').any(|known| known == word);
    let is_type = TYPE_STEMS.iter().any(|stem| {
        word.starts_with(stem) || word.trim_start_matches(['i', 'u', 'b', 'd']).starts_with(stem)
    });
    Some(match word.as_bytes() {
        [b'0'..=b'9', ..] => Class::Number,
        [b'#' | b'@', _, ..] => Class::Flag,
        [b'%', _, ..] | [b'g', b'l', b'_', ..] => Class::Value,
        _ if is_among(SOURCE_KEYWORDS) => Class::Keyword,
        _ if is_type || is_among(SCALAR_TYPES) => Class::Const,
        [b'O', b'p', b'A'..=b'Z', ..] => Class::Opcode,
        [first, ..] if is_called && *first != b'%' => Class::Opcode,
        _ => return None,
    })
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn comment_start(line: &str) -> Option<usize> {
    let bytes = line.as_bytes();
    (0..bytes.len()).find(|&at| matches!(bytes[at..], [b';', ..] | [b'/', b'/', ..]))
}

/// The next word, or a word in parentheses that is a flag or a type, with the parentheses.
fn next_word(code: &str, from: usize) -> Option<Range<usize>> {
    let is_word = |c: char| is_name_character(c) || c == '.';
    let start = from + code[from..].find(|c: char| is_word(c) || "%@".contains(c))?;
    let is_value = code[start..].starts_with('%') || code[start..].starts_with("ssa_");
    let length = code[start + 1..].find(|c: char| !is_word(c) || (is_value && c == '.'));
    let end = length.map_or(code.len(), |length| start + 1 + length);
    let word = &code[start..end];
    let is_bracketed = code[..start].ends_with('(') && code[end..].starts_with(')');
    let is_flag = is_bracketed && word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.contains('.');
    Some(if is_flag { start - 1..end + 1 } else { start..end })
}

/// The class of a token, as far as it shows without its line.
pub fn classify(word: &str) -> Option<Class> {
    let names = |files: &[&str]| {
        let place =
            files.iter().find_map(|file| word.strip_prefix(file)).and_then(|rest| rest.split_once('.'));
        place.is_some_and(|(number, component)| number.parse::<u16>().is_ok() && component.len() == 1)
    };
    Some(match word.chars().next()? {
        '(' => Class::Flag,
        '@' => Class::Opcode,
        '%' => Class::Value,
        '0'..='9' => Class::Number,
        _ if word.starts_with("ssa_") => Class::Value,
        _ if names(&["r", "hr", "a", "p", "up"]) => Class::Register,
        _ if names(&["c", "hc"]) => Class::Const,
        _ if KEYWORDS.contains(&word) => Class::Keyword,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(line: &str) -> String {
        let named =
            tokens_in_log(line).into_iter().map(|(range, class)| format!("{class:?}[{}]", &line[range]));
        named.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_line_is_coloured_alike_under_a_prefix() {
        assert_eq!(
            classes("10:20:30 MESA: info:  32 %9 = fneg %7"),
            "Comment[10:20:30 MESA: info:  ] Number[32] Value[%9] Opcode[fneg] Value[%7]"
        );
    }

    #[test]
    fn a_line_of_a_source_language_is_coloured() {
        let line = "é */ if (x) gl_FragColor = vec4(sin(1.5), i % 2); // why";
        let named = source_tokens(line, true)
            .into_iter()
            .map(|(range, class)| format!("{class:?}[{}] ", &line[range]));
        assert_eq!(
            String::from_iter(named),
            "Comment[é */] Keyword[if] Value[gl_FragColor] Const[vec4] Opcode[sin] Number[1.5] Number[2] Comment[// why] "
        );
    }

    #[test]
    fn assembly_and_nir_are_told_apart_line_by_line() {
        assert_eq!(
            classes("(ss)(rpt2)mad.f32 r4.w, (r)hc5.x, 2 ; é"),
            "Flag[(ss)] Flag[(rpt2)] Opcode[mad.f32] Register[r4.w] Flag[(r)] Const[hc5.x] Number[2] Comment[; é]"
        );
        assert_eq!(
            classes("  div 32 %9 = fmul %7.x, %2 (0.5)"),
            "Keyword[div] Number[32] Value[%9] Opcode[fmul] Value[%7] Value[%2] Number[0.5]"
        );
        assert_eq!(classes("decl_var shader_in vec2 uv"), "Keyword[decl_var]");
        assert_eq!(classes("shader: MESA_SHADER_VERTEX"), "");
    }
}
