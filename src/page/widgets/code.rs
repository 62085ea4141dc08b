//! Coloured lines of code.

use workbench::diff::{self, Change};
use yew::prelude::*;

use super::{Row, Rows};
use crate::query::Diff;
use crate::syntax::{self, Class};

const LONGEST_SHOWN: usize = 400;

/// A line with its tokens coloured, and each that equals `marked` outlined.
pub fn coloured(line: &str, marked: &str) -> Html {
    let mut text: String = line.chars().take(LONGEST_SHOWN).collect();
    text.extend((text.len() < line.len()).then_some('…'));
    let text = lab::printable(&text);
    let marked = if line.contains(marked) { marked } else { "" }.to_owned();
    html! { <Line {text} {marked} /> }
}

#[derive(Properties, PartialEq)]
struct LineProps {
    text: String,
    marked: String,
}

/// A component, so that moving the pointer or typing draws again only the lines that change.
#[component]
fn Line(LineProps { text, marked }: &LineProps) -> Html {
    let (mut parts, mut at) = (vec![], 0);
    for (range, class) in syntax::tokens(text) {
        let token = &text[range.clone()];
        let names_storage = matches!(class, Class::Value | Class::Register | Class::Const);
        let class = classes!(class.css(), (token == marked && names_storage).then_some("marked"));
        parts.extend([text[at..range.start].into(), html! { <span {class}>{token}</span> }]);
        at = range.end;
    }
    parts.into_iter().chain([Html::from(&text[at..])]).collect()
}

pub fn diff_rows(label: &'static str, Diff(rows): &Diff) -> Html {
    let (count, rows, copied) = (rows.len(), rows.clone(), rows.clone());
    let text = Callback::from(move |number: u32| {
        copied.get((number as usize).wrapping_sub(1)).map(|row| format!("{} {}", row.change.sign(), row.text))
    });
    let row = Callback::from(move |number: u32| {
        let Some(diff::Row { change, text }) = rows.get((number as usize).wrapping_sub(1)) else {
            return Row::default();
        };
        let class = match change {
            Change::Gap => return Row { contents: text.into(), class: "gap", ..Row::default() },
            Change::Same => "",
            Change::Removed => "removed",
            Change::Added => "added",
        };
        Row { gutter: change.sign().into(), contents: coloured(text, ""), class, ..Row::default() }
    });
    html! { if count == 0 { {super::hint("No difference.")} } else { <Rows {label} {count} {row} {text} /> } }
}
