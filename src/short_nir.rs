//! NIR without its noise: no header, declarations, edges or constants' own lines, and only the indices that name something.

use crate::views::Text;

const TELLING_INDICES: [&str; 3] = ["base=", "location=", "reduction_op="];

/// The numbers of the lines that say something.
pub fn kept_lines(text: &Text) -> Vec<u32> {
    let first = text.first_line(|line| line.starts_with("impl "));
    let is_noise = |line: &str| {
        let line = line.trim_start();
        line.is_empty()
            || line.starts_with("//") && first > 1
            || line.starts_with("decl_")
            || line.contains("= load_const (")
    };
    (first..=text.line_count() as u32).filter(|&number| !is_noise(text.line(number))).collect()
}

/// Whether the line defines a value that can differ between fibers.
pub fn is_divergent(line: &str) -> bool {
    line.trim_start().starts_with("div ") && line.contains(" = ")
}

/// `depth` is how many `if`s and loops are around it.
pub fn shortened(line: &str, depth: usize) -> String {
    let code = line.split("// preds").next().unwrap_or_default().trim();
    let code = code.strip_prefix("con ").or_else(|| code.strip_prefix("div ")).unwrap_or(code).trim_start();
    // The usual shapes go without saying.
    let (shape, code) = match code.split_once(' ') {
        Some(("32" | "1", rest)) => (String::new(), rest.trim_start()),
        Some((shape, rest)) if shape.starts_with(|first: char| first.is_ascii_digit()) => {
            (format!("  // {shape}"), rest.trim_start())
        }
        _ => (String::new(), code),
    };
    format!("{}{}{shape}", "  ".repeat(depth), with_bare_constants(&with_few_indices(code)))
}

/// For each line, how many `if`s and loops are around it.
pub fn depths(text: &Text, lines: &[u32]) -> Vec<usize> {
    let step = |open: &mut usize, &number: &u32| {
        let line = text.line(number).trim();
        *open = open.saturating_sub(line.starts_with('}').into());
        let own = open.saturating_sub(1);
        *open += usize::from(line.contains('{') && !line.contains('='));
        Some(own)
    };
    lines.iter().scan(0, step).collect()
}

fn with_few_indices(code: &str) -> String {
    let start = code
        .rmatch_indices(" (")
        .map(|(at, _)| at)
        .find(|&at| code[at..].split([',', ')']).next().is_some_and(|it| it.contains('=')));
    let Some(start) = start.filter(|_| code.contains('@') && code.ends_with(')')) else {
        return code.to_owned();
    };
    let indices = code[start + 2..code.len() - 1].split([' ', ',']);
    let has_location = code.contains("location=");
    let is_telling = |index: &&str| {
        TELLING_INDICES.iter().any(|it| index.starts_with(it))
            && !(has_location && index.starts_with("base="))
    };
    match Vec::from_iter(indices.filter(is_telling).map(|index| index.trim_start_matches("location=")))
        .join(", ")
    {
        kept if kept.is_empty() => code[..start].to_owned(),
        kept => format!("{} ({kept})", &code[..start]),
    }
}

/// `%7 (0.500000).xx` becomes `0.5`, and `%8 (1.000000, 2.000000).y` becomes `(1.0, 2.0).y`.
fn with_bare_constants(code: &str) -> String {
    let (mut short, mut rest) = (String::new(), code);
    while let Some((before, after)) = rest.split_once('%') {
        let name = after.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let is_number = |text: &&str| {
            text.starts_with(|first: char| first.is_ascii_digit() || "-+".contains(first))
                || text.starts_with("true")
                || text.starts_with("false")
        };
        short += before;
        match name.strip_prefix(" (").filter(is_number).and_then(|it| it.split_once(')')) {
            Some((numbers, tail)) if numbers.contains(',') => {
                short += &format!("({})", Vec::from_iter(numbers.split(", ").map(trimmed)).join(", "));
                rest = tail;
            }
            Some((number, tail)) => {
                short += &trimmed(number);
                rest = tail.strip_prefix('.').map_or(tail, |swizzle| swizzle.trim_start_matches('x'));
            }
            None => {
                short.push('%');
                rest = after;
            }
        }
    }
    short + rest
}

/// A float without the zeros at its end.
fn trimmed(number: &str) -> String {
    match number.trim_end_matches('0') {
        _ if !number.contains('.') || number.contains('e') => number.to_owned(),
        whole if whole.ends_with('.') => format!("{whole}0"),
        short => short.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_computes_is_left() {
        let text = Text::from(
            "shader: MESA_SHADER_FRAGMENT
impl main {
    con block b0:   // preds:
    con 32    %20 = load_const (0x00000000 = 0.000000)
    div 32x2  %22 = @load_interpolated_input (%21, %20 (0.000000)) (base=0, component=0, io location=VARYING_SLOT_VAR0 slots=1, xfb())
                    // succs: b1
    div loop {
        div 32x2  %25 = ffma %22, %23 (2.200000).xx, %24 (-1.000000, 10.000000).yx
        con 32    %33 = @load_const_ir3 (%2 (0x10)) (base=4)
                    @demote_if (%29)
    }
}"
            .to_owned(),
        );
        let lines = kept_lines(&text);
        let short =
            lines.iter().zip(depths(&text, &lines)).map(|(&line, depth)| shortened(text.line(line), depth));
        let wanted = [
            "impl main {",
            "block b0:",
            "%22 = @load_interpolated_input (%21, 0.0) (VARYING_SLOT_VAR0)  // 32x2",
            "loop {",
            "  %25 = ffma %22, 2.2, (-1.0, 10.0).yx  // 32x2",
            "  %33 = @load_const_ir3 (0x10) (base=4)",
            "  @demote_if (%29)",
            "}",
            "}",
        ];
        assert_eq!(Vec::from_iter(short), wanted);
    }
}
