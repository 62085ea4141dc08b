//! The differences between two texts, line by line.

use similar::{Algorithm, ChangeTag};

use crate::query::Diff;

const CONTEXT_LINES: usize = 2;

pub fn between(old: &str, new: &str) -> Diff {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let [old_shapes, new_shapes] =
        [&old, &new].map(|lines| lines.iter().map(|line| shape(line)).collect::<Vec<_>>());
    let ops = similar::capture_diff_slices(Algorithm::Patience, &old_shapes, &new_shapes);
    let mut text = String::new();
    for group in similar::group_diff_ops(ops, CONTEXT_LINES) {
        text += &format!("@// line {}\n", group.first().map_or(0, |op| op.new_range().start) + 1);
        for change in group.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            let sign = match change.tag() {
                ChangeTag::Equal => " ",
                ChangeTag::Delete => "-",
                ChangeTag::Insert => "+",
            };
            text.extend([sign, change.new_index().map_or(change.value(), |index| new[index]), "\n"]);
        }
    }
    Diff(text.into())
}

/// A line without its blanks and value numbers. One new value renumbers all after it, which is no change.
fn shape(line: &str) -> String {
    let mut pieces = line.split('%');
    let start = pieces.next().into_iter();
    let pieces = start.chain(pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())));
    pieces.flat_map(str::split_whitespace).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renumbered_values_are_no_change() {
        let diff = between("%0 = fneg %7\n", "%0 = undef\n%1 = fneg %8\n");
        assert_eq!(diff.0.whole(), "@// line 1\n+%0 = undef\n %1 = fneg %8\n");
    }

    #[test]
    fn only_changes_and_their_neighbours_are_shown() {
        assert_eq!(between("a\nb\nc\nd\n", "a\nb\nc\ne\n").0.whole(), "@// line 2\n b\n c\n-d\n+e\n");
        assert_eq!(between("a\n", "a\n").0.line_count(), 0);
    }
}
