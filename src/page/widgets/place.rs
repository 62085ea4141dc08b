//! Errors and notes as links to their places.

use lab::ErrorKind;
use lab::link::Session;
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::focus::{Focus, Link, Move};
use crate::page::store::{Action, Store};
use crate::page::use_shared;
use crate::query::Code;
use crate::views::{Form, Place};

#[derive(Properties, PartialEq)]
pub struct LinkProps {
    pub to: Link,
    pub label: String,
    #[prop_or("plain")]
    pub class: &'static str,
}

/// Shows the text, selects the line, and puts the caret there.
#[component]
pub fn PlaceLink(&LinkProps { to, ref label, class }: &LinkProps) -> Html {
    let (store, focus) = (use_shared::<Store>(), use_shared::<Focus>().dispatcher());
    let onclick = move |_| {
        let (tab, form) = match to.text {
            ErrorKind::Inputs => ("inputs-json", None),
            ErrorKind::Facts => ("facts", None),
            ErrorKind::Options => ("rules", None),
            ErrorKind::Exercise => ("author", None),
            ErrorKind::Listing => ("scheduled", Some(Form::Scheduled)),
            _ => ("source", Some(Form::Source)),
        };
        store.dispatch(Action::Show(tab));
        form.inspect(|&form| store.dispatch(Action::Select(Place { form, line: to.line })));
        focus.dispatch(Move::Follow(to));
    };
    html! { <button {class} {onclick}>{label}</button> }
}

/// `Line 12`, which leads there, and what is said of it. Line 0 is no place.
pub fn finding(text: ErrorKind, line: u32, column: u32, message: &str, is_error: bool) -> Html {
    let (class, sign) = if is_error { ("plain bad", "✕ ") } else { ("plain", "") };
    html! {
        <li>
            if line > 0 { <PlaceLink to={Link { text, line, column }} {class} label={format!("{sign}Line {line}")} />{" "} }
            {message}
        </li>
    }
}

#[derive(Properties, PartialEq)]
pub struct RefusalProps {
    pub error: lab::Error,
}

/// An error's full message.
#[component]
pub fn Refusal(RefusalProps { error }: &RefusalProps) -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let parts = || std::iter::once(error).chain(&error.more);
    let texts = use_memo((error.clone(), code.clone()), |_| {
        Vec::from_iter(parts().map(|part| quoted_text(part, store.session(), code.latest())))
    });
    let part =
        |(lab::Error { cause, line, column, excerpt, .. }, text): (&lab::Error, &Option<ErrorKind>)| {
            let label = format!("line {line}, column {column}");
            html! {
                <>
                    if let &Some(text) = text {
                        <PlaceLink to={Link { text, line: *line, column: *column }} {label} />{": "}
                    } else if *line > 0 {
                        {label}{": "}
                    }
                    {cause}{"\n"}
                    <span class="excerpt">for line in excerpt.lines() { {format!("    {line}\n")} }</span>
                </>
            }
        };
    html! { <pre class="refusal" tabindex="0">{for parts().zip(&*texts).map(part)}</pre> }
}

/// The text that has the line which an error quotes. The error's kind does not settle that: Mesa's listing stands in
/// the source, and a comparison has a source of its own.
fn quoted_text(error: &lab::Error, session: &Session, code: Option<&Code>) -> Option<ErrorKind> {
    let source = (ErrorKind::Source, Some(&*session.source));
    let compiled = code.map(|code| code.views.of(Form::Scheduled).text.whole());
    let listing = (ErrorKind::Listing, session.run.listing.as_deref().or(compiled));
    let candidates = match error.kind {
        ErrorKind::Source => vec![source, listing],
        ErrorKind::Listing => vec![listing, source],
        ErrorKind::Inputs => vec![(error.kind, session.run.inputs.as_deref())],
        ErrorKind::Facts => vec![(error.kind, session.options.facts.as_deref())],
        ErrorKind::Options => vec![(error.kind, session.options.rules.as_deref())],
        ErrorKind::Exercise => vec![(error.kind, session.exercise.as_deref())],
        _ => vec![],
    };
    let (index, quoted) =
        ((error.line as usize).checked_sub(1)?, error.excerpt.lines().next().unwrap_or_default());
    let has_it = |text: &str| {
        text.lines()
            .nth(index)
            .is_some_and(|line| lab::printable(&line.replace('\t', " ")).contains(quoted.trim()))
    };
    candidates.into_iter().find(|(_, text)| text.is_some_and(has_it)).map(|(kind, _)| kind)
}
