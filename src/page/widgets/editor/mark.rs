//! What an editor underlines.

use serde::Serialize;
use yew::Html;

use crate::page::widgets::finding;

/// A message at a place in the text. Column 0 marks the whole line.
#[derive(Clone, PartialEq, Serialize)]
pub struct Mark {
    line: u32,
    column: u32,
    message: String,
    severity: &'static str,
}

impl Mark {
    pub fn on_line(line: u32, message: &str, is_error: bool) -> Mark {
        Mark {
            line,
            column: 0,
            message: message.to_owned(),
            severity: if is_error { "error" } else { "info" },
        }
    }

    /// As an item of a list, with a link to its place in this text.
    pub fn finding(&self, text: lab::ErrorKind) -> Html {
        finding(text, self.line, self.column, &self.message, self.severity == "error")
    }

    pub fn of_finding(finding: &lab::Finding) -> Mark {
        Mark::on_line(finding.line, &finding.message, finding.is_hazard)
    }

    /// The parts of an error that have a place in the text of this kind.
    pub fn of_error(error: Option<&lab::Error>, kind: lab::ErrorKind) -> impl Iterator<Item = Mark> {
        let all = error.into_iter().flat_map(|error| std::iter::once(error).chain(&error.more));
        let placed = all.filter(move |error| error.kind == kind && error.line > 0);
        placed.map(|error| Mark { column: error.column, ..Mark::on_line(error.line, &error.cause, true) })
    }
}
