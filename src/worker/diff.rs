//! The differences between two texts, line by line.

use similar::{ChangeTag, TextDiff};

use crate::query::Diff;

const CONTEXT_LINES: usize = 2;

pub fn between(old: &str, new: &str) -> Diff {
    let (diff, mut text) = (TextDiff::from_lines(old, new), String::new());
    for group in diff.grouped_ops(CONTEXT_LINES) {
        text += &format!("@// line {}\n", group.first().map_or(0, |op| op.new_range().start) + 1);
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Equal => " ",
                ChangeTag::Delete => "-",
                ChangeTag::Insert => "+",
            };
            text.extend([sign, change.value().trim_end(), "\n"]);
        }
    }
    Diff(text.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changes_and_their_neighbours_are_shown() {
        assert_eq!(between("a\nb\nc\nd\n", "a\nb\nc\ne\n").0.whole(), "@// line 2\n b\n c\n-d\n+e\n");
        assert_eq!(between("a\n", "a\n").0.line_count(), 0);
    }
}
