//! The inputs of a run, as tables and as JSON.

use std::rc::Rc;

use serde_json::Value;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::words::Format;
use crate::page::engine::{Answer, use_answer};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Editor, Mark, checkbox, hint, number_field, value_of};
use crate::query::{Ran, SampleInputs};

const WORDS_ON_A_PAGE: usize = 32;

/// A list of numbers somewhere in the inputs.
#[derive(Clone, PartialEq)]
struct Table {
    title: String,
    /// Its JSON pointer.
    pointer: String,
    words: Rc<[u32]>,
}

#[component]
pub fn Inputs() -> Html {
    let store = use_shared::<Store>();
    let given = store.session().run.inputs.clone();
    let samples = use_answer(given.is_none().then_some(SampleInputs));
    let json = given.clone().or(samples.latest().cloned());
    let tables = use_memo(json.clone(), |json| {
        let mut tables = vec![];
        json.as_ref()
            .and_then(|json| serde_json::from_str(json).ok())
            .inspect(|inputs| collect(inputs, "", "", &mut tables));
        tables
    });
    let run = &store.session().run;
    let seed = act(&store, |seed| Action::configure(move |session| session.run.seed = seed));
    let edges = act(&store, |on| Action::configure(move |session| session.run.edge_values = on));
    let set_word = {
        let store = store.clone();
        Callback::from(move |(pointer, word): (String, u32)| {
            let edited = json.as_ref().and_then(|json| with_word(json, &pointer, word));
            edited.into_iter().for_each(|json| store.dispatch(set_inputs(Some(json))));
        })
    };
    html! {
        <>
            <div class="controls">
                {Format::chooser(&store)}
                if run.inputs.is_some() {
                    <button onclick={act(&store, |_| set_inputs(None))}>{"Back to samples"}</button>
                } else {
                    {number_field("Seed", run.seed, u32::MAX.into(), seed)}
                    {checkbox("Edge values", run.edge_values, edges)}
                }
            </div>
            <div class="scroll" aria-busy={(given.is_none() && !samples.is_current).to_string()}>
                if tables.is_empty() { {hint("There are no inputs to show.")} }
                for table in tables.iter() {
                    <Words key={table.pointer.clone()} table={table.clone()} format={Format::of(&store)} set_word={set_word.clone()} />
                }
            </div>
        </>
    }
}

fn set_inputs(json: Option<String>) -> Action {
    Action::edit(|session| session.run.inputs = json)
}

/// Finds the lists of words. A resource is titled by its kind and number, and only its data is listed.
fn collect(value: &Value, pointer: &str, title: &str, tables: &mut Vec<Table>) {
    match value {
        Value::Array(items) => match items.iter().map(word_of).collect::<Option<Rc<[u32]>>>() {
            Some(words) => {
                tables.push(Table { title: title.trim().to_owned(), pointer: pointer.to_owned(), words })
            }
            None => items.iter().enumerate().for_each(|(index, item)| {
                let kind = item["kind"].as_str().unwrap_or(title.trim_end_matches('s'));
                let set = item["set"].as_u64().map(|set| format!(" of set {set}")).unwrap_or_default();
                let title = format!("{kind} {}{set}", item["index"].as_u64().unwrap_or(index as u64));
                collect(item, &format!("{pointer}/{index}"), &title, tables);
            }),
        },
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().filter(|(name, _)| *name != "size").collect();
            fields.sort_by_key(|(name, _)| !["value", "varyings"].contains(&name.as_str()));
            for (name, field) in fields {
                let is_implied =
                    ["data", "value", "attributes", "varyings", "sysvals"].contains(&name.as_str());
                let title = if is_implied { title.to_owned() } else { format!("{title} {name}") };
                collect(field, &format!("{pointer}/{name}"), &title, tables);
            }
        }
        _ => {}
    }
}

/// In inputs, a number with a fraction is a float.
fn word_of(number: &Value) -> Option<u32> {
    number.as_i64().map(|whole| whole as u32).or_else(|| Some((number.as_f64()? as f32).to_bits()))
}

fn with_word(json: &str, pointer: &str, word: u32) -> Option<String> {
    let mut inputs: Value = serde_json::from_str(json).ok()?;
    // The slopes of a varying are plain floats, in which a whole number would not stand for its bits.
    let float = || serde_json::from_str(&Format::Float.show(word)).ok();
    let readable =
        if pointer.contains("/dd") { float() } else { serde_json::from_str(&lab::word_text(word)).ok() };
    *inputs.pointer_mut(pointer)? = readable.unwrap_or(word.into());
    Some(inputs.to_string())
}

#[derive(Properties, PartialEq)]
struct WordsProps {
    table: Table,
    format: Format,
    set_word: Callback<(String, u32)>,
}

#[component]
fn Words(WordsProps { table, format, set_word }: &WordsProps) -> Html {
    let page = use_state(|| 0);
    let last_page = table.words.len().saturating_sub(1) / WORDS_ON_A_PAGE;
    let has_floats = table.pointer.contains("/dd")
        || table.words.iter().take(WORDS_ON_A_PAGE).any(|&word| lab::word_text(word).contains('.'));
    let cell = |(index, &word): (usize, &u32)| {
        // Zero does not show its type, so it takes that of its neighbours.
        let format = if *format == Format::Auto && word == 0 && has_floats { Format::Float } else { *format };
        let (pointer, set_word) = (format!("{}/{index}", table.pointer), set_word.clone());
        let onchange = move |event: Event| {
            let (input, typed) =
                (event.target_unchecked_into::<HtmlInputElement>(), format.read(&value_of(&event), word));
            input.set_custom_validity(if typed.is_some() {
                ""
            } else {
                "Type a float, an integer or 0x and hex digits."
            });
            input.report_validity();
            typed.into_iter().for_each(|word| set_word.emit((pointer.clone(), word)));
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
    html! { <Editor label="Inputs as JSON" {text} {marks} edit={act(&store, |json| set_inputs(Some(json)))} /> }
}
