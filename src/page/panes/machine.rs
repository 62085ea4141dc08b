//! The machine code: as a listing, which may be edited, and as words.

use yew::prelude::*;

use super::debugger::Breakpoints;
use crate::page::engine::Answer;
use crate::page::focus::{Linked, use_linked};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Editor, Mark, Row, Rows, answered, coloured};
use crate::query::{Code, Ran};
use crate::views::Form;

#[component]
pub fn Scheduled() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let linked = use_linked(Form::Scheduled);
    let replace = |listing: Option<String>| act(&store, move |_| set_listing(listing.clone()));
    let findings = code.current().map(|code| code.findings.as_slice()).unwrap_or_default();
    let hazards = findings.iter().filter(|finding| finding.is_hazard).map(|hazard| {
        let line = hazard.line;
        html! { <li class="bad"><button class="plain" onclick={linked.select.reform(move |_| line)}>{format!("Line {line}")}</button>{" "}{&hazard.message}</li> }
    });
    let error = code.error().or(ran.error()).filter(|error| error.kind == lab::ErrorKind::Listing);
    let problems: Vec<_> = hazards
        .chain(error.map(
            |error| html! { <li class="bad"><b>{format!("Line {} ", error.line)}</b>{&error.cause}</li> },
        ))
        .collect();
    let (actions, text) = match &store.session().run.listing {
        Some(listing) => {
            let found = findings
                .iter()
                .map(|finding| Mark::on_line(finding.line, &finding.message, finding.is_hazard));
            let marks: Vec<_> = found
                .chain(Mark::of_error(error.filter(|_| code.is_current), lab::ErrorKind::Listing))
                .collect();
            let edit = act(&store, |text: String| {
                Action::edit(move |session| {
                    let before = session.run.listing.as_deref().unwrap_or_default();
                    session.run.listing = Some(with_words(before, &text, &session.options).unwrap_or(text));
                })
            });
            (
                html! { <><span>{"This text is what runs"}</span><button onclick={replace(None)}>{"Back to compiled"}</button></> },
                html! { <Editor label="Assembly" text={listing.clone()} {marks} {edit} {linked} /> },
            )
        }
        None => {
            let ours = code.latest().map(|code| code.views.of(Form::Scheduled).text.whole().to_owned());
            let mesas = code.latest().and_then(|code| code.mesa_listing.clone());
            (
                html! {
                    <>
                        if mesas.is_some() { <button onclick={replace(mesas)}>{"Run Mesa's"}</button> }
                        <button disabled={ours.is_none()} onclick={replace(ours)}>{"Edit"}</button>
                    </>
                },
                listing_rows(&code, linked, Breakpoints::of(&store)),
            )
        }
    };
    html! {
        <>
            <div class="actions">{actions}</div>
            {text}
            if !problems.is_empty() { <ul class="findings" tabindex="0" aria-label="Hazards">{for problems}</ul> }
        </>
    }
}

fn set_listing(listing: Option<String>) -> Action {
    Action::edit(|session| session.run.listing = listing)
}

/// If `pasted` is words in hex, their text under the tables of the listing that they replace.
fn with_words(listing: &str, pasted: &str, options: &lab::Options) -> Option<String> {
    let is_hex = pasted.chars().all(|c| c.is_ascii_hexdigit() || c.is_whitespace() || "_x,".contains(c));
    let code = is_hex.then(|| lab::disassemble(pasted.as_bytes(), options).ok())??;
    let tables =
        listing.lines().filter(|line| ["Native code", "@", ";"].iter().any(|start| line.starts_with(start)));
    Some(tables.flat_map(|line| [line, "\n"]).collect::<String>() + &code)
}

fn listing_rows(code: &Answer<Code>, linked: Linked, breakpoints: Breakpoints) -> Html {
    answered(code, |shown| {
        let (token, most_live) =
            (linked.token.clone(), shown.machine.live.iter().copied().max().unwrap_or(0).max(1));
        let row = code.rows(move |code, line| {
            let live = code.machine.lines.binary_search(&line).ok().map(|index| code.machine.live[index]);
            let share = live.map(|live| format!("--live: {}%", 100 * live / most_live));
            let gutter = html! {
                <>
                    if breakpoints.0.contains(&line) { <span class="bad" title="Breakpoint">{"●"}</span> }
                    {line}<span class="live" style={share} title="Live registers">{live}</span>
                </>
            };
            Row {
                gutter,
                contents: coloured(code.views.of(Form::Scheduled).text.line(line), &token),
                class: "",
            }
        });
        let (count, start) = extent(shown);
        html! { <Rows label="Scheduled" twin="Hex" {count} {row} {linked} {start} /> }
    })
}

/// It has a row for each line of the listing, so that the two stand side by side.
#[component]
pub fn Hex() -> Html {
    let (code, linked) = (use_shared::<Answer<Code>>(), use_linked(Form::Scheduled));
    let Some(shown) = code.latest() else { return Html::default() };
    let row = code.rows(|code, line| {
        let word = code.machine.lines.binary_search(&line).map(|index| &code.machine.hex[index]);
        Row { contents: word.into_iter().collect(), ..Row::default() }
    });
    let (count, start) = extent(shown);
    answered(&code, |_| html! { <Rows label="Hex" twin="Scheduled" {count} {row} {linked} {start} /> })
}

/// How many lines the listing has, and the line of its first instruction.
fn extent(code: &Code) -> (usize, u32) {
    (code.views.of(Form::Scheduled).text.line_count(), code.machine.lines.first().copied().unwrap_or(1))
}
