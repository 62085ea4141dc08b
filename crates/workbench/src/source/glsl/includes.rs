//! The files that `#include` names.

use std::collections::BTreeMap;

/// Each name that the text includes, with its line. Conditions are not looked at.
pub fn included_names(text: &str) -> impl Iterator<Item = (&str, u32)> {
    text.lines().zip(1..).filter_map(|(line, number)| {
        let quoted = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        Some((quoted.strip_prefix(['"', '<'])?.split(['"', '>']).next()?, number))
    })
}

/// For each file, the line of the main text through which it first comes in.
pub fn lines<'a>(text: &'a str, files: &'a BTreeMap<String, String>) -> BTreeMap<&'a str, u32> {
    let mut lines = BTreeMap::new();
    for (name, line) in included_names(text) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            if !lines.contains_key(name) {
                lines.insert(name, line);
                pending.extend(
                    files.get(name).into_iter().flat_map(|file| included_names(file)).map(|(inner, _)| inner),
                );
            }
        }
    }
    lines
}
