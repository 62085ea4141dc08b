//! Reading single lines of a paste, which may be a long log and need not parse.

use std::ops::Range;

/// A line without what a logger or a terminal has put round it.
pub fn without_prefix(line: &str) -> String {
    nir::paste::without_prefixes(line).trim().to_owned()
}

/// Whether a line starts a dump or a listing.
pub fn starts_dump(line: &str) -> bool {
    line.contains("shader: MESA_SHADER_") || line.contains("Native code for")
}

/// Whether a line starts a function's body.
pub fn starts_function(line: &str) -> bool {
    line.contains("impl ") && line.contains('{')
}

/// The lines round line `number` that share its names of values, in order, each with its number.
///
/// Every function of every dump numbers its values afresh. `line` gives a line by its number, until the text ends.
pub fn scope<T: AsRef<str>>(number: u32, line: impl Fn(u32) -> Option<T>) -> Vec<(u32, T)> {
    let within = |number| {
        let text = line(number)?;
        (!starts_function(text.as_ref()) && !starts_dump(text.as_ref())).then_some((number, text))
    };
    let mut lines: Vec<_> = (1..=number).rev().map_while(within).collect();
    lines.reverse();
    lines.extend((number.saturating_add(1)..).map_while(within));
    lines
}

/// Where a line names SSA values, such as `%12`, `%color` or `ssa_12`.
pub fn value_names(line: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let code = line.split("//").next().unwrap_or(line).as_bytes();
    let starts = (0..code.len()).filter(move |&at| {
        code[at] == b'%' || (code[at..].starts_with(b"ssa_") && !code[..at].last().is_some_and(is_word))
    });
    starts.map(move |start| start..start + 1 + code[start + 1..].iter().copied().take_while(is_word).count())
}

/// The name of the value that a line defines.
pub fn defined_name(line: &str) -> Option<Range<usize>> {
    let name = value_names(line).next()?;
    // Debug information puts a variable's name after a dot.
    let rest = line[name.end..].trim_start_matches(|c: char| !c.is_whitespace() && c != '=' && c != ']');
    rest.trim_start().starts_with('=').then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_found_by_their_whole_names_outside_comments() {
        let names = |line: &'static str| Vec::from_iter(value_names(line).map(|name| &line[name]));
        assert_eq!(names("%1 = ffma %1.x, %12, %uv // %3"), ["%1", "%1", "%12", "%uv"]);
        assert_eq!(names("é my_ssa_1 ssa_1"), ["ssa_1"]);
    }

    #[test]
    fn only_a_result_is_defined() {
        let defined = |line: &'static str| defined_name(line).map(|name| &line[name]);
        assert_eq!(defined("MESA: info: div 32x2 %4.uv = mov %3"), Some("%4"));
        assert_eq!(defined("@store_output (%3, %1) (base=0)"), None);
        assert_eq!(defined("r0[2 + %5] = mov %3"), None);
    }

    #[test]
    fn a_scope_is_one_function() {
        let text = ["impl a {", "a1", "> impl b {", "b1", "b2", "Native code for", "nop"];
        assert_eq!(scope(5, |number| text.get(number as usize - 1).copied()), [(4, "b1"), (5, "b2")]);
    }
}
