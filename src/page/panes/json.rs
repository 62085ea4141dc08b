//! The inputs and the facts, as JSON.

use yew::prelude::*;

use crate::page::answer::{Answer, use_answer};
use crate::page::focus::Link;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Editor, Mark, PlaceLink, grouped, with_code};
use crate::query::{CheckInputs, Code, SampleInputs};

/// A longer text takes the editor a noticeable time, so it waits for a click.
const LONGEST_AT_ONCE: usize = 500_000;

/// Why the given inputs cannot be read, or else the warnings about them.
pub type InputsCheck = Answer<Vec<(u32, String)>>;

#[hook]
pub fn use_inputs_check() -> Option<InputsCheck> {
    let is_given = use_shared::<Store>().session().run.inputs.is_some();
    Some(use_answer(is_given.then_some(CheckInputs))).filter(|_| is_given)
}

/// Lists them, each with a link to its place.
pub fn remarks_on_inputs(check: Option<&InputsCheck>) -> Html {
    let Some(check) = check else { return Html::default() };
    let remark = |class: &'static str, label: String, line, column, text: &str| {
        html! {
            <p class={classes!("caveat", class)} role="status">
                <PlaceLink to={Link { text: lab::ErrorKind::Inputs, line, column }} {label} />{": "}{with_code(text)}
            </p>
        }
    };
    let error = check.error().map(|lab::Error { line, column, cause, .. }| {
        remark("bad", format!("✕ Line {line}, column {column} of the inputs"), *line, *column, cause)
    });
    let warning =
        |(line, text): &(u32, String)| remark("", format!("Line {line} of the inputs"), *line, 0, text);
    error.into_iter().chain(check.latest().into_iter().flatten().map(warning)).collect()
}

#[component]
pub fn InputsJson() -> Html {
    let (store, check, is_wanted) = (use_shared::<Store>(), use_inputs_check(), use_state(|| false));
    let given = store.session().run.inputs.as_ref();
    let samples = use_answer(given.is_none().then_some(SampleInputs));
    let text = given.or(samples.latest()).map_or("", String::as_str);
    if text.len() > LONGEST_AT_ONCE && !*is_wanted {
        return html! {
            <>
                <div class="controls">
                    {format!("The inputs are {} kB of JSON, which is slow to edit.", grouped(text.len() as u64 / 1000))}
                    <button onclick={move |_| is_wanted.set(true)}>{"Show them anyway"}</button>
                </div>
                {remarks_on_inputs(check.as_ref())}
            </>
        };
    }
    let current = check.as_ref().filter(|check| check.is_current);
    let warnings = current.and_then(Answer::latest).into_iter().flatten();
    let marks: Vec<_> = Mark::of_error(current.and_then(Answer::error), lab::ErrorKind::Inputs)
        .chain(warnings.map(|(line, warning)| Mark::on_line(*line, warning, false)))
        .collect();
    let edit = act(&store, |json| Action::edit(|session| session.run.inputs = Some(json)));
    html! {
        <>
            <Editor label="Inputs as JSON" holds={lab::ErrorKind::Inputs} invitation="{}" text={text.to_owned()} {marks} {edit} />
            {remarks_on_inputs(check.as_ref())}
        </>
    }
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
