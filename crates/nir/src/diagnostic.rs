//! Errors, warnings and assumptions, each with its place in the pasted text.

use crate::Origin;

#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("line {}, column {}: {message}", origin.line, origin.column)]
pub struct Diagnostic {
    pub origin: Origin,
    /// May quote the paste, control characters and all.
    pub message: String,
}

impl Diagnostic {
    pub fn new(origin: Origin, message: impl Into<String>) -> Self {
        Self { origin, message: message.into() }
    }
}

/// Adds a warning or an assumption, unless the list has it already. A full list ends by saying that it is full.
pub(crate) fn note(list: &mut Vec<Diagnostic>, origin: Origin, message: String) {
    use crate::limits::DIAGNOSTICS;
    if list.len() <= DIAGNOSTICS && list.iter().all(|known| known.message != message) {
        let rest = || format!("there are more notes from here on; only the first {DIAGNOSTICS} are shown");
        list.push(Diagnostic::new(origin, if list.len() < DIAGNOSTICS { message } else { rest() }));
    }
}

/// `text` in backquotes, cut short if it is long.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// The end of a message that offers the candidate nearest to `name`, if one is near.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let similar_length = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) < 12);
    let nearest = similar_length.map(|candidate| (strsim::osa_distance(name, candidate), candidate)).min();
    match nearest.filter(|&(distance, _)| distance <= name.len().div_ceil(3)) {
        Some((_, candidate)) => format!("; did you mean `{candidate}`?"),
        None => String::new(),
    }
}
