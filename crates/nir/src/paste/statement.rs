//! Tells NIR's lines from other text by their first words.

use super::clean::CleanLine;
use crate::diagnostic::quote;

/// Mail is folded at about 72 columns, less its quoting.
const SHORTEST_FOLD: usize = 60;

const BODY_KEYWORDS: &[&str] = &[
    "block",
    "if",
    "loop",
    "break",
    "continue",
    "return",
    "halt",
    "call",
    "goto",
    "intrinsic",
    "preamble",
    "decl_var",
    "decl_reg",
];

fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()]
}

fn without_divergence(text: &str) -> &str {
    text.strip_prefix("con ").or_else(|| text.strip_prefix("div ")).map_or(text, str::trim_start)
}

/// `32x4 %1 =` or `vec4 32 ssa_1 =`
pub fn defines_value(text: &str) -> bool {
    let mut words = without_divergence(text).split_ascii_whitespace();
    let starts_with_shape =
        words.next().is_some_and(|word| word.starts_with("vec") || word.as_bytes()[0].is_ascii_digit());
    starts_with_shape
        && words
            .take(3)
            .take_while(|word| *word != "=")
            .any(|word| word.starts_with('%') || word.starts_with("ssa_"))
        && text.contains('=')
}

/// Whether a trimmed line can be one of a function's body.
pub fn is_statement(text: &str) -> bool {
    let text = without_divergence(text);
    let word = first_word(text);
    let is_register =
        word.trim_start_matches('g').strip_prefix('r').is_some_and(|number| number.parse::<u32>().is_ok());
    defines_value(text)
        || text.starts_with(['@', '}', '/'])
        || BODY_KEYWORDS.contains(&word)
        || (is_register && text.contains(" = "))
}

/// `total = iadd` or `list[%i].xy = mov`, but not the end of a constant, such as `inf = 2139095040)`.
fn assigns_by_name(text: &str) -> bool {
    let is_name = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    text.split_once(" = ").is_some_and(|(target, _)| is_name(target) && !target.contains([',', '(', ')']))
        && text.matches('(').count() >= text.matches(')').count()
}

/// Whether a trimmed line begins a shader that has lost its `shader:` line.
pub fn opens_fragment(text: &str) -> bool {
    match first_word(text) {
        "decl_var" | "decl_function" | "decl_reg" | "workgroup_size" | "shared_size" => true,
        "impl" => text.ends_with('{'),
        "struct" => text.contains('{') && !text.ends_with(';'),
        "loop" => text.ends_with('{'),
        _ => {
            let label =
                without_divergence(text).strip_prefix("block ").map(|rest| &rest[first_word(rest).len()..]);
            let is_intrinsic = text
                .strip_prefix('@')
                .is_some_and(|rest| crate::IntrinsicOp::from_name(first_word(rest)).is_some());
            defines_value(text) || is_intrinsic || label.is_some_and(|rest| rest.starts_with(':'))
        }
    }
}

/// How the line changes the depth of braces.
pub fn nesting_change(text: &str) -> i32 {
    i32::from(text.ends_with('{') || text.starts_with("if ") || without_divergence(text).starts_with("loop"))
        + i32::from(text.starts_with("} else") && !text.ends_with('{'))
        - i32::from(text.starts_with('}'))
}

/// Whether `next` is the rest of a line that a mail program broke after `previous`.
pub fn continues(previous: &CleanLine, next: &str, in_body: bool) -> bool {
    let indent = next.len() - next.trim_ascii_start().len();
    let first_word = || next.split(' ').next().map_or(0, str::len);
    if indent > 0 || previous.text.len() + 1 + first_word() < SHORTEST_FOLD {
        return false;
    }
    let is_header_line = || {
        opens_fragment(next)
            || next.starts_with("decl_")
            || next.starts_with("impl ")
            || next.starts_with("struct ")
            || next.starts_with(['}', '/'])
            || next.contains(':')
            || next.ends_with(';')
    };
    previous.text.ends_with('=')
        || !if in_body {
            is_statement(next) || assigns_by_name(next) || next.starts_with("...")
        } else {
            is_header_line()
        }
}

pub fn starts_shader(text: &str) -> bool {
    crate::text::stated_stage(text).is_some_and(|stage| stage.is_ok() || text.contains("MESA_SHADER_"))
}

/// Lines that end whatever came before them.
pub fn is_boundary(text: &str) -> bool {
    match text.as_bytes().first() {
        Some(b's') => starts_shader(text),
        Some(b'`' | b'~' | b'-' | b')' | b'N' | b'd') => {
            ["```", "~~~", "---", ")\"", "NIR (", "Native code for", "dump nir"]
                .iter()
                .any(|start| text.starts_with(start))
        }
        _ => false,
    }
}

/// An instruction that a message quotes after a colon: the byte at which it starts, and its operation in backquotes.
pub fn quoted_instruction(text: &str) -> Option<(usize, String)> {
    const MOST_COLONS: usize = 1000;
    const LONGEST_INSTRUCTION: usize = 200;
    text.match_indices(": ").take(MOST_COLONS).find_map(|(colon, separator)| {
        let start = colon + separator.len();
        let rest: String =
            text[start..].chars().take(LONGEST_INSTRUCTION).take_while(|&c| c != '\n').collect();
        let (_, operation) = rest.split_once('=').filter(|_| defines_value(rest.trim_start()))?;
        Some((start, quote(operation.split_whitespace().find(|&word| word != "intrinsic")?)))
    })
}
