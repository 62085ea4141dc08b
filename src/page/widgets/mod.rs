//! Parts that several panes are built from.

mod code;
mod editor;
mod field;
mod form;
mod link;
mod place;
mod prose;
mod rows;
mod slider;
mod split;
mod window;

use lab::Verdict;
use yew::prelude::*;

pub use code::{coloured, diff_rows};
pub use editor::{Editor, Gutter, Mark, ShaderStart};
pub use field::{Field, number_field};
pub use form::{Menu, checkbox, grouped_select, range, select, value_of};
pub use link::{CopyButton, link_field};
pub use place::{PlaceLink, Refusal, finding};
pub use prose::{Prose, term, with_terms};
pub use rows::{Row, Rows};
pub use slider::Slider;
pub use split::Split;
pub use window::use_window;

use super::answer::Answer;
use crate::query::Progress;

/// Draws an answer or its error, and marks both as out of date while a newer one is awaited.
pub fn answered<T>(answer: &Answer<T>, draw: impl FnOnce(&T) -> Html) -> Html {
    let contents = match answer.result.as_deref() {
        Some(Ok(value)) => draw(value),
        Some(Err(error)) => html! { <Refusal error={error.clone()} /> },
        None => Html::default(),
    };
    html! { <div class="pane" aria-busy={(!answer.is_current).to_string()}>{contents}</div> }
}

/// The classes whose condition holds.
pub fn classes_where<const N: usize>(states: [(bool, &'static str); N]) -> Classes {
    states.into_iter().filter(|(holds, _)| *holds).map(|(_, class)| class).collect()
}

pub fn hint(text: &str) -> Html {
    html! { <p class="hint">{text}</p> }
}

/// What stands between backquotes is code.
pub fn with_code(text: &str) -> Html {
    text.split('`')
        .enumerate()
        .map(|(index, part)| html! { if index % 2 == 0 { {part} } else { <code>{part}</code> } })
        .collect()
}

/// A clause with a capital and a full stop.
pub fn sentence(clause: &str) -> String {
    let mut characters = clause.trim_end_matches('.').chars();
    characters
        .next()
        .map(|first| format!("{}{}.", first.to_ascii_uppercase(), characters.as_str()))
        .unwrap_or_default()
}

/// Its class and its text.
pub fn verdict_badge(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Match => ("good", "✓ Matches the interpreter"),
        Verdict::Mismatch => ("bad", "✕ Differs from the interpreter"),
        Verdict::Hazard => ("bad", "✕ Hazard"),
        _ => ("unsure", "? Not compared"),
    }
}

pub fn progress_bar(Progress { activity, share }: &Progress) -> Html {
    let (value, max) = share.map(|(done, total)| (done.to_string(), total.to_string())).unzip();
    html! { <label class="field">{activity}<progress {value} {max} /></label> }
}

/// `1 cycle` or `2 cycles`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `12 345`, with a narrow space that does not break.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{}\u{202f}{:03}", grouped(number / 1000), number % 1000),
    }
}
