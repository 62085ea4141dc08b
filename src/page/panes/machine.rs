//! The machine code: as a listing, which may be edited, and as words.

use lab::ErrorKind;
use lab::link::Session;
use workbench::exercise::Part;
use yew::prelude::*;

use super::debugger::Breakpoints;
use crate::page::answer::Answer;
use crate::page::engine::{Ticket, ask};
use crate::page::focus::{Linked, use_linked};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::verdicts::{Verdicts, is_mesa_running};
use crate::page::widgets::{Editor, Mark, Row, Rows, answered, coloured, finding};
use crate::query::{Code, Disassemble, Ran};
use crate::ties::Ties;
use crate::views::{self, Form, Place};

/// Whether code that runs in place of ours is shown in the editor. Mesa's is not at first, and any other is.
const IS_EDITING: &str = "editing";
const MOST_PROBLEMS: usize = 100;

#[component]
pub fn Scheduled() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let linked = use_linked(Form::Scheduled);
    let (ties, verdicts) = (use_shared::<Answer<Ties>>(), use_shared::<Verdicts>());
    let is_mesa_s = code.latest().is_some_and(|code| is_mesa_running(&store, code));
    let is_editing = code.error().is_some() || store.view(IS_EDITING).unwrap_or(!is_mesa_s);
    let findings = code.current().map(|code| code.findings.as_slice()).unwrap_or_default();
    let error = code.error().or(ran.error()).filter(|error| error.kind == ErrorKind::Listing);
    let disassembling = use_mut_ref(|| None);
    let edit = Callback::from({
        let store = store.clone();
        move |text| drop(disassembling.replace(Some(edit_listing(&store, text))))
    });
    let (problems, breakpoints) = (problems(&code, error), Breakpoints::of(&store, &code));
    let text = match store.session().run.listing.as_ref().filter(|_| is_editing) {
        Some(listing) => {
            let faults = Mark::of_error(error.filter(|_| code.is_current), ErrorKind::Listing);
            let marks: Vec<_> = findings.iter().map(Mark::of_finding).chain(faults).collect();
            html! { <Editor label="Assembly" invitation="Type or paste assembly, or words in hex." holds={ErrorKind::Listing} part={Part::Listing} breakpoints={breakpoints.gutter()}
            text={listing.clone()} {marks} {edit} {linked} /> }
        }
        None => listing_rows(&code, ties, linked, breakpoints),
    };
    let mesa_s_gpu = verdicts.mesa.as_ref().and_then(Answer::current).map(|mesa| mesa.gpu.clone());
    html! { <>if !store.is_locked(Part::Listing) { <div class="actions">{actions(&store, &code, is_editing, mesa_s_gpu)}</div> }{text}{problems}</> }
}

/// The buttons that choose whose code runs, and how it is shown.
fn actions(store: &Store, code: &Answer<Code>, is_editing: bool, mesa_s_gpu: Option<String>) -> Html {
    let edit = Callback::from({
        let (store, code) = (store.clone(), code.clone());
        move |_| {
            let shown = code.latest().map(|code| code.views.of(Form::Scheduled).text.whole().to_owned());
            if store.session().run.listing.is_none() {
                store.dispatch(set_listing(shown));
            }
            store.dispatch(Action::View(IS_EDITING, true.to_string()));
        }
    });
    let is_pasted = store.session().run.listing.is_some();
    html! {
        <>
            if is_pasted && store.session().exercise.is_none() {
                <button onclick={back_to_compiled(store, code)}>{"Back to compiled"}</button>
            } else if !is_pasted && code.latest().is_some_and(|code| code.mesa_listing.is_some()) {
                // The last answer's listing may be that of another shader.
                <button disabled={!code.is_current} onclick={run_mesa_s(store, code, mesa_s_gpu, None)}>{"Run Mesa's"}</button>
            }
            if is_pasted && is_editing {
                <button title="Shows the live registers, the names of values and the breakpoints" disabled={code.error().is_some()}
                    onclick={act(store, |_| Action::View(IS_EDITING, false.to_string()))}>{"Done"}</button>
            } else if code.latest().is_some() {
                <button onclick={edit}>{"Edit"}</button>
            }
        </>
    }
}

fn back_to_compiled(store: &Store, code: &Answer<Code>) -> Callback<MouseEvent> {
    let (store, code) = (store.clone(), code.clone());
    Callback::from(move |_| {
        store.dispatch(Breakpoints::clear());
        store.dispatch(change(lost_listing(&store, &code), |session| session.run.listing = None));
    })
}

/// Puts Mesa's listing in the place of our code, and may set its GPU and the inputs too.
pub fn run_mesa_s(
    store: &Store,
    code: &Answer<Code>,
    gpu: Option<String>,
    inputs: Option<String>,
) -> Callback<MouseEvent> {
    let (store, code) = (store.clone(), code.clone());
    Callback::from(move |_| {
        let listing = code.latest().and_then(|code| code.mesa_listing.clone()).map(String::from);
        let (gpu, inputs) = (gpu.clone(), inputs.clone());
        let lost =
            lost_listing(&store, &code).or(inputs.as_ref().and_then(|inputs| lost_inputs(&store, inputs)));
        store.dispatch(Action::View(IS_EDITING, String::new()));
        store.dispatch(Breakpoints::clear());
        store.dispatch(change(lost, |session| {
            session.run.listing = listing;
            session.run.inputs = inputs.or(session.run.inputs.take());
            session.options.gpu = gpu.unwrap_or_else(|| session.options.gpu.clone());
        }));
    })
}

/// Mesa's own listing is no loss, since the source has it.
fn lost_listing(store: &Store, code: &Answer<Code>) -> Option<&'static str> {
    let mesa_s =
        code.latest().and_then(|code| code.mesa_listing.as_ref()).map(|text| text.whole().trim_end());
    let running = store.session().run.listing.as_deref()?;
    (Some(running.trim_end()) != mesa_s).then_some("the edited listing")
}

fn lost_inputs(store: &Store, inputs: &str) -> Option<&'static str> {
    store.session().run.inputs.as_ref().is_some_and(|typed| typed != inputs).then_some("the typed inputs")
}

/// Runs on the inputs of a trial.
pub fn take_inputs(store: &Store, inputs: String) {
    store.dispatch(change(lost_inputs(store, &inputs), |session| session.run.inputs = Some(inputs)));
}

/// An edit, which can be undone if something is lost by it.
fn change(lost: Option<&'static str>, change: impl FnOnce(&mut Session) + 'static) -> Action {
    match lost {
        Some(lost) => Action::discard(lost, change),
        None => Action::edit(change),
    }
}

/// The names that the NIR has for what a line writes.
pub fn names_at(ties: &Answer<Ties>, place: Place) -> String {
    let tied = ties.current().map(|ties| ties.at(place)).unwrap_or_default();
    Vec::from_iter(tied.iter().map(|tie| &*tie.name)).join(" ")
}

/// The last answer's stay until the next one comes, so that the editor above them keeps its size.
fn problems(code: &Answer<Code>, error: Option<&lab::Error>) -> Html {
    let hazards =
        code.latest().into_iter().flat_map(|code| &code.findings).filter(|finding| finding.is_hazard);
    let faults = error.map(|error| (error.line, error.column, &error.cause));
    let all = faults.into_iter().chain(hazards.map(|hazard| (hazard.line, 0, &hazard.message)));
    let items = all
        .take(MOST_PROBLEMS)
        .map(|(line, column, message)| finding(ErrorKind::Listing, line, column, message, true));
    let items = Vec::from_iter(items);
    html! {
        if !items.is_empty() {
            <ul class="findings" tabindex="0" aria-label="Hazards" aria-busy={(!code.is_current).to_string()}>{for items}</ul>
        }
    }
}

/// Words in hex are then replaced by their text, under the tables of the listing that they were pasted over.
fn edit_listing(store: &Store, text: String) -> Ticket {
    let before = store.session().run.listing.as_deref().unwrap_or_default();
    let tables: String =
        before.lines().filter(|line| views::is_table(line)).flat_map(|line| [line, "\n"]).collect();
    store.dispatch(set_listing(Some(text.clone())));
    let (now, typed) = (store.clone(), text.clone());
    let replace = move |code: lab::Result<Option<String>>| {
        // Other work may have been opened meanwhile.
        if let Some(code) = code.ok().flatten().filter(|_| now.session().run.listing == Some(typed)) {
            now.dispatch(set_listing(Some(tables + &code)));
        }
    };
    ask(store.session().clone(), Disassemble(text), replace)
}

fn set_listing(listing: Option<String>) -> Action {
    Action::edit(|session| session.run.listing = listing)
}

fn listing_rows(code: &Answer<Code>, ties: Answer<Ties>, linked: Linked, breakpoints: Breakpoints) -> Html {
    answered(code, |shown| {
        let (token, most_live) =
            (linked.token.clone(), shown.machine.live.iter().copied().max().unwrap_or(0).max(1));
        let row = code.rows(move |code, line| {
            let live = code.machine.lines.binary_search(&line).ok().map(|index| code.machine.live[index]);
            let share = live.map(|live| format!("--live: {}%", 100 * live / most_live));
            let gutter = html! {
                <>
                    if live.is_some() { {breakpoints.marker(line)} }
                    {line}<span class="live" style={share} title="Live registers">{live}</span>
                </>
            };
            Row {
                gutter,
                contents: coloured(code.views.of(Form::Scheduled).text.line(line), &token),
                note: names_at(&ties, Place { form: Form::Scheduled, line }),
                class: "",
            }
        });
        let (count, start) = extent(shown);
        let text = code.rows(|code, line| Some(code.views.of(Form::Scheduled).text.line(line).to_owned()));
        html! { <Rows label="Scheduled" {count} {row} {text} {linked} {start} /> }
    })
}

/// It has a row for each line of the listing, so that the two stand side by side.
#[component]
pub fn Hex() -> Html {
    let (code, linked) = (use_shared::<Answer<Code>>(), use_linked(Form::Scheduled));
    let Some(shown) = code.latest() else { return Html::default() };
    let word =
        |code: &Code, line| code.machine.hex.get(code.machine.lines.binary_search(&line).ok()?).cloned();
    let row = code.rows(move |code, line| {
        let word = word(code, line);
        let note = word.iter().map(|_| code.views.of(Form::Scheduled).text.line(line)).collect();
        Row { contents: word.into_iter().collect(), note, ..Row::default() }
    });
    let text = code.rows(word);
    let (count, start) = extent(shown);
    answered(&code, |_| html! { <Rows label="Hex" {count} {row} {text} {linked} {start} /> })
}

/// How many lines the listing has, and the line of its first instruction.
fn extent(code: &Code) -> (usize, u32) {
    (code.views.of(Form::Scheduled).text.line_count(), code.machine.lines.first().copied().unwrap_or(1))
}
