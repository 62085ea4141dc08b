//! Coloured lines of code.

use yew::prelude::*;

use super::{Row, Rows};
use crate::query::Diff;
use crate::syntax::{self, Class};

const LONGEST_SHOWN: usize = 400;

/// A line with its tokens coloured, and each that equals `marked` outlined.
pub fn coloured(line: &str, marked: &str) -> Html {
    let mut text: String = line.chars().take(LONGEST_SHOWN).collect();
    text.extend((text.len() < line.len()).then_some('…'));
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

pub fn diff_rows(label: &'static str, Diff(text): &Diff) -> Html {
    let (count, text) = (text.line_count(), text.clone());
    let row = Callback::from(move |number| {
        let (sign, line) = text.line(number).split_at_checked(1).unwrap_or_default();
        let class =
            [("+", "added"), ("-", "removed"), ("@", "gap")].into_iter().find(|(known, _)| *known == sign);
        let gutter = html! { if sign != "@" { {sign} } };
        Row { gutter, contents: coloured(line, ""), class: class.map_or("", |(_, class)| class) }
    });
    html! { if count == 0 { {super::hint("No difference.")} } else { <Rows {label} {count} {row} /> } }
}
