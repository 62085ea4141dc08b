//! Parts that several panes are built from.

mod editor;
mod form;
mod rows;

use yew::prelude::*;

pub use editor::{Editor, Mark};
pub use form::{Menu, checkbox, number_field, select, value_of};
pub use rows::{Row, Rows, coloured, diff_rows};

use super::engine::Answer;

/// Draws an answer or its error, and marks both as out of date while a newer one is awaited.
pub fn answered<T>(answer: &Answer<T>, draw: impl FnOnce(&T) -> Html) -> Html {
    let contents = match answer.result.as_deref() {
        Some(Ok(value)) => draw(value),
        Some(Err(error)) => html! { <pre class="refusal" tabindex="0">{error.to_string()}</pre> },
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

/// `12 345`, with a narrow space that does not break.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{}\u{202f}{:03}", grouped(number / 1000), number % 1000),
    }
}
