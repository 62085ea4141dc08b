//! The inputs of a run, as tables and as JSON.

use std::rc::Rc;

use inspect::inputs::{self, Table, filled, with_word};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::words::Format;
use crate::page::answer::{Answer, use_answer};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Editor, Mark, hint, number_field, select, value_of};
use crate::query::{Code, Ran, SampleInputs};

const WORDS_ON_A_PAGE: usize = 32;

/// The presets that are not samples, with the number that each puts at an index.
type Fill = (&'static str, fn(u32) -> u32);
const FILLS: [Fill; 3] = [("zeros", |_| 0), ("ones", |_| 1), ("0, 1, 2…", |index| index)];

#[component]
pub fn Inputs() -> Html {
    let store = use_shared::<Store>();
    let run = &store.session().run;
    let samples = use_answer(run.inputs.is_none().then_some(SampleInputs));
    let json = run.inputs.as_ref().or(samples.latest()).map(|json| Rc::<str>::from(json.as_str()));
    let tables = use_memo(json.clone(), |json| json.as_deref().map(inputs::tables).unwrap_or_default());
    let set_word =
        use_callback((store.dispatcher(), json.clone()), |Edit { table, index, word }, (store, json)| {
            let edited = json.as_ref().and_then(|json| with_word(json, table, index, word));
            edited.into_iter().for_each(|json| store.dispatch(set_inputs(Some(json))));
        });
    let seed = act(&store, |seed| Action::configure(move |session| session.run.seed = seed));
    html! {
        <>
            <div class="controls">
                {presets(&store, json)}
                if run.inputs.is_none() { {number_field("Seed", run.seed, u32::MAX.into(), seed)} }
                {Format::chooser(&store)}
            </div>
            <div class="scroll" aria-busy={(run.inputs.is_none() && !samples.is_current).to_string()}>
                if tables.is_empty() { {hint("There are no inputs to show.")} }
                for (number, table) in tables.iter().enumerate() {
                    <Words key={format!("{number} {}", table.title)} {number} table={table.clone()} format={Format::of(&store)} set_word={set_word.clone()} />
                }
            </div>
        </>
    }
}

fn presets(store: &Store, json: Option<Rc<str>>) -> Html {
    let run = &store.session().run;
    let own = run.inputs.as_ref().map(|_| "your own");
    let names = own.into_iter().chain(["samples", "edge values"]).chain(FILLS.map(|(name, _)| name));
    let choose = act(store, move |name: String| match FILLS.iter().find(|fill| fill.0 == name) {
        Some(&(_, fill)) => set_inputs(json.as_ref().and_then(|json| filled(json, fill))),
        None => Action::configure(move |session| {
            (session.run.inputs, session.run.edge_values) = (None, name != "samples")
        }),
    });
    let chosen = own.unwrap_or(if run.edge_values { "edge values" } else { "samples" });
    select("Preset", chosen, names.map(|name| (name, name)), choose)
}

fn set_inputs(json: Option<String>) -> Action {
    Action::edit(|session| session.run.inputs = json)
}

struct Edit {
    table: usize,
    index: usize,
    word: u32,
}

#[derive(Properties, PartialEq)]
struct WordsProps {
    number: usize,
    table: Table,
    format: Format,
    set_word: Callback<Edit>,
}

#[component]
fn Words(WordsProps { number, table, format, set_word }: &WordsProps) -> Html {
    let page = use_state(|| 0);
    let last_page = table.words.len().saturating_sub(1) / WORDS_ON_A_PAGE;
    let cell = |(index, &word): (usize, &u32)| {
        // Zero does not show its type, so it takes that of its neighbours.
        let format =
            if *format == Format::Auto && word == 0 && table.has_floats { Format::Float } else { *format };
        let (number, set_word) = (*number, set_word.clone());
        let onchange = move |event: Event| {
            let (input, typed) =
                (event.target_unchecked_into::<HtmlInputElement>(), format.read(&value_of(&event), word));
            input.set_custom_validity(if typed.is_some() {
                ""
            } else {
                "Type a float, an integer or 0x and hex digits."
            });
            input.report_validity();
            typed.into_iter().for_each(|word| set_word.emit(Edit { table: number, index, word }));
        };
        html! { <input aria-label={format!("{} word {index}", table.title)} value={format.show(word)} {onchange} /> }
    };
    let (shown, turn) = ((*page).min(last_page), page.setter());
    html! {
        <div class="words">
            <h3>
                {&table.title}
                if last_page > 0 {
                    {number_field(&format!("{} words, page", table.words.len()), shown as u64, last_page as u64, (move |to| turn.set(to as usize)).into())}
                }
            </h3>
            <div>{for table.words.iter().enumerate().skip(shown * WORDS_ON_A_PAGE).take(WORDS_ON_A_PAGE).map(cell)}</div>
        </div>
    }
}

#[component]
pub fn InputsJson() -> Html {
    let (store, ran) = (use_shared::<Store>(), use_shared::<Answer<Ran>>());
    let given = store.session().run.inputs.clone();
    let samples = use_answer(given.is_none().then_some(SampleInputs));
    let text = given
        .or(samples.latest().map(|json| json.replace("],\"", "],\n\"").replace("},", "},\n")))
        .unwrap_or_default();
    let marks: Vec<_> =
        Mark::of_error(ran.error().filter(|_| ran.is_current), lab::ErrorKind::Inputs).collect();
    html! { <Editor label="Inputs as JSON" holds={lab::ErrorKind::Inputs} invitation="{}" {text} {marks} edit={act(&store, |json| set_inputs(Some(json)))} /> }
}

const ABOUT_FACTS: &str = r#"What a paste leaves out, as JSON with any of these:

  "constant_data": [the words that Mesa's code reads]
  "variant": {"double_threadsize": 1, ...}
  "hex": ["the listing's exact words", ...]"#;

#[component]
pub fn Facts() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let text = store.session().options.facts.clone().unwrap_or_default();
    let marks: Vec<_> =
        Mark::of_error(code.error().filter(|_| code.is_current), lab::ErrorKind::Facts).collect();
    let edit = act(&store, |json: String| {
        Action::edit(|session| session.options.facts = Some(json).filter(|json| !json.trim().is_empty()))
    });
    html! { <Editor label="Facts as JSON" holds={lab::ErrorKind::Facts} invitation={ABOUT_FACTS} {text} {marks} {edit} /> }
}
