//! The machine code: as a listing, which may be edited, and as words.

use yew::prelude::*;

use super::debugger::Breakpoints;
use crate::export;
use crate::page::answer::Answer;
use crate::page::engine::{Ticket, ask};
use crate::page::focus::{Linked, use_linked};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Editor, Mark, Row, Rows, answered, coloured};
use crate::query::{Code, Disassemble, Ran};
use crate::views::Form;

const MOST_PROBLEMS: usize = 100;

#[component]
pub fn Scheduled() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let linked = use_linked(Form::Scheduled);
    let findings = code.current().map(|code| code.findings.as_slice()).unwrap_or_default();
    let error = code.error().or(ran.error()).filter(|error| error.kind == lab::ErrorKind::Listing);
    let disassembling = use_mut_ref(|| None);
    let edit = Callback::from({
        let store = store.clone();
        move |text| drop(disassembling.replace(Some(edit_listing(&store, text))))
    });
    let problems = problems(findings, error, &linked);
    let text = match &store.session().run.listing {
        Some(listing) => {
            let faults = Mark::of_error(error.filter(|_| code.is_current), lab::ErrorKind::Listing);
            let marks: Vec<_> = findings.iter().map(Mark::of_finding).chain(faults).collect();
            html! { <Editor label="Assembly" invitation="Type or paste assembly, or words in hex." text={listing.clone()} {marks} {edit} {linked} /> }
        }
        None => listing_rows(&code, linked, Breakpoints::of(&store)),
    };
    html! { <><div class="actions">{actions(&store, &code)}</div>{text}{problems}</> }
}

/// The buttons that choose whose code runs.
fn actions(store: &Store, code: &Answer<Code>) -> Html {
    let button = |label: &str, listing: fn(&Code) -> Option<String>| {
        let code = code.clone();
        html! { <button onclick={act(store, move |_| set_listing(code.latest().and_then(listing)))}>{label}</button> }
    };
    html! {
        if store.session().run.listing.is_some() {
            <span>{"This text is what runs"}</span>
            {button("Back to compiled", |_| None)}
        } else if let Some(shown) = code.latest() {
            if shown.mesa_listing.is_some() { {button("Run Mesa's", |code| code.mesa_listing.clone().map(String::from))} }
            {button("Edit", |code| Some(code.views.of(Form::Scheduled).text.whole().to_owned()))}
        }
    }
}

fn problems(findings: &[lab::Finding], error: Option<&lab::Error>, linked: &Linked) -> Html {
    let hazards =
        findings.iter().filter(|finding| finding.is_hazard).map(|hazard| (hazard.line, &hazard.message));
    let item = |(line, message): (u32, &String)| {
        html! { <li><button class="plain bad" onclick={linked.select.reform(move |_| line)}>{format!("✕ Line {line}")}</button>{" "}{message}</li> }
    };
    let items: Vec<_> = error
        .map(|error| (error.line, &error.cause))
        .into_iter()
        .chain(hazards)
        .take(MOST_PROBLEMS)
        .map(item)
        .collect();
    html! { if !items.is_empty() { <ul class="findings" tabindex="0" aria-label="Hazards">{for items}</ul> } }
}

/// Words in hex are then replaced by their text, under the tables of the listing that they were pasted over.
fn edit_listing(store: &Store, text: String) -> Ticket {
    store.dispatch(set_listing(Some(text.clone())));
    let before = store.session().run.listing.as_deref().unwrap_or_default();
    let tables: String =
        before.lines().filter(|line| export::is_table(line)).flat_map(|line| [line, "\n"]).collect();
    let dispatcher = store.dispatcher();
    let replace = move |code: lab::Result<Option<String>>| {
        if let Ok(Some(code)) = code {
            dispatcher.dispatch(set_listing(Some(tables + &code)));
        }
    };
    ask(store.session().clone(), Disassemble(text), replace)
}

fn set_listing(listing: Option<String>) -> Action {
    Action::edit(|session| session.run.listing = listing)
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
        html! { <Rows label="Scheduled" {count} {row} {linked} {start} /> }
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
    answered(&code, |_| html! { <Rows label="Hex" {count} {row} {linked} {start} /> })
}

/// How many lines the listing has, and the line of its first instruction.
fn extent(code: &Code) -> (usize, u32) {
    (code.views.of(Form::Scheduled).text.line_count(), code.machine.lines.first().copied().unwrap_or(1))
}
