//! The source, and the forms between it and machine code.

use yew::prelude::*;

use super::debugger::use_nir_values;
use crate::page::answer::{Answer, use_answer};
use crate::page::focus::use_linked;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Editor, Mark, Row, Rows, answered, coloured, hint};
use crate::query::{Code, Legacy};
use crate::views::Form;

const INVITATION: &str = "\
Paste or drop any of these:

  NIR, as Mesa prints it
  a whole log, made with IR3_SHADER_DEBUG=disasm
  assembly, or its words in hex
  a file for computerator
  a devcoredump, or what cffdump or crashdec prints";

#[component]
pub fn Source() -> Html {
    let (store, code, linked) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_linked(Form::Source));
    let text = use_memo(store.session().clone(), |session| AttrValue::from(session.source.clone()));
    let values = use_nir_values();
    let notes = code.current().map(|code| code.notes.as_slice()).unwrap_or_default();
    let errors =
        Mark::of_error(code.error().filter(|_| code.is_current && !text.is_empty()), lab::ErrorKind::Source);
    let placed_notes =
        notes.iter().filter(|(line, _)| *line > 0).map(|(line, note)| Mark::on_line(*line, note, false));
    let is_own_code = |code: &&Code| !code.has_nir && !code.views.of(Form::Scheduled).origins.is_empty();
    let findings =
        code.current().filter(is_own_code).into_iter().flat_map(|code| &code.findings).map(Mark::of_finding);
    let edit = act(&store, |text| Action::edit(|session| session.source = text));
    html! {
        <>
            <Editor label="NIR source" invitation={INVITATION} text={(*text).clone()} marks={errors.chain(placed_notes).chain(findings).collect::<Vec<_>>()} notes={values} {edit} {linked} />
            if !notes.is_empty() {
                <ul class="findings" tabindex="0" aria-label="Assumptions">
                    for (line, note) in notes { <li>if *line > 0 { <b>{format!("Line {line} ")}</b> }{note}</li> }
                </ul>
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct StageProps {
    pub form: Form,
}

#[component]
pub fn Stage(&StageProps { form }: &StageProps) -> Html {
    let (code, linked) = (use_shared::<Answer<Code>>(), use_linked(form));
    answered(&code, |shown| {
        if !shown.has_nir {
            return hint(
                "The source is machine code, so nothing is compiled: it is checked and run as it is.",
            );
        }
        let (text, token) = (&shown.views.of(form).text, linked.token.clone());
        let row = code.rows(move |code, line| {
            Row::numbered(line, coloured(code.views.of(form).text.line(line), &token))
        });
        // The header of NIR repeats the source's, so the code is what should meet the eye.
        let start = text.first_line(|line| line.starts_with("impl "));
        html! { <Rows label={form.title()} count={text.line_count()} {row} {linked} {start} /> }
    })
}

#[component]
pub fn LegacyNir() -> Html {
    let legacy = use_answer(Some(Legacy));
    let row = legacy.rows(|text, line| Row::numbered(line, coloured(text.line(line), "")));
    answered(
        &legacy,
        |text| html! { <Rows label="Legacy NIR" count={text.line_count()} {row} start={text.first_line(|line| line.starts_with("impl "))} /> },
    )
}
