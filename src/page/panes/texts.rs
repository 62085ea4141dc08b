//! The source, and the forms between it and machine code.

use std::rc::Rc;

use lab::ErrorKind;
use workbench::exercise::Part;
use yew::prelude::*;

use super::debugger::use_nir_values;
use super::language::LanguageBar;
use crate::page::answer::{Answer, use_answer};
use crate::page::engine::ask;
use crate::page::focus::{Linked, use_linked};
use crate::page::layout::open_reprint;
use crate::page::layout::presets::PLAIN;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{
    Editor, Mark, Row, Rows, ShaderStart, answered, checkbox, coloured, finding, hint,
};
use crate::query::{Code, Located, ShaderLine, Shaders};
use crate::short_nir;
use crate::views::{Form, View};

const SHORT_NIR: &str = "short-nir";

const INVITATION: &str = "\
Paste or drop any of these:

  GLSL, Shadertoy code or WGSL
  SPIR-V, as a file, base64 or hex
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
    let (note, shader) = (use_nir_values(), use_shader_start(&store));
    let contents = use_answer(Some(Shaders));
    let language = contents.latest().and_then(|contents| contents.source_language);
    let error = code.error().filter(|_| !text.is_empty());
    let notes = code.latest().map(|code| code.notes.as_slice()).unwrap_or_default();
    let placed_notes =
        notes.iter().filter(|(line, _)| *line > 0).map(|(line, note)| Mark::on_line(*line, note, false));
    let is_own_code = |code: &&Code| !code.has_nir && !code.views.of(Form::Scheduled).origins.is_empty();
    let findings =
        code.latest().filter(is_own_code).into_iter().flat_map(|code| &code.findings).map(Mark::of_finding);
    let marks = Mark::of_error(error, ErrorKind::Source).chain(placed_notes).chain(findings);
    let marks = if code.is_current { marks.collect() } else { vec![] };
    let edit = act(&store, |text| Action::edit(|session| session.source = text));
    let (replace, open_link) = (act(&store, Action::Replace), act(&store, Action::OpenLink));

    let errors = Mark::of_error(error, ErrorKind::Source).map(|mark| mark.finding(ErrorKind::Source));
    let listed = notes.iter().map(|(line, note)| finding(ErrorKind::Source, *line, 0, note, false));
    let items = Vec::from_iter(errors.chain(listed));
    html! {
        <>
            <LanguageBar {language} />
            <Editor label="Shader source" is_like_c={language.is_some()} invitation={INVITATION} holds={ErrorKind::Source} part={Part::Source} text={(*text).clone()}
                {marks} {note} {shader} {edit} {replace} {open_link} {linked} />
            if !items.is_empty() {
                <ul class="findings" tabindex="0" aria-label={if error.is_some() { "Errors" } else { "Assumptions" }}
                    aria-busy={(!code.is_current).to_string()}>{for items}</ul>
            }
        </>
    }
}

/// Looks for the chosen shader of a log when the text or the choice is new, and not at each edit.
#[hook]
fn use_shader_start(store: &Store) -> Option<Rc<ShaderStart>> {
    let (start, last_found) = (use_state(|| None), use_mut_ref(|| None));
    let (setter, session, visit) = (start.setter(), store.session().clone(), store.visit);
    let is_wanted = !store.paused && !session.source.is_empty();
    use_effect_with((visit, session.options.shader, is_wanted), move |_| {
        let show = move |found: lab::Result<Option<Located>>| {
            let Ok(Some(Located { shader, line })) = found else { return };
            // The first edit of a log names the shader that was the default, which is no choice.
            let before = last_found.replace(Some((visit, shader)));
            let is_chosen = before.is_some_and(|(piece, number)| piece == visit && number != shader);
            setter.set(Some(Rc::new(ShaderStart { line, is_chosen })));
        };
        let ticket = is_wanted.then(|| ask(session, ShaderLine, show));
        move || drop(ticket)
    });
    (*start).clone()
}

#[derive(Properties, PartialEq)]
pub struct StageProps {
    pub form: Form,
}

#[component]
pub fn Stage(&StageProps { form }: &StageProps) -> Html {
    let (store, code, linked) = (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_linked(form));
    let is_short = form == Form::FinalNir && store.view(SHORT_NIR).or(store.view(PLAIN)).unwrap_or(false);
    let short_lines = use_memo((code.clone(), is_short), |(code, is_short)| {
        let text = &code.latest().filter(|_| *is_short)?.views.of(form).text;
        let lines = short_nir::kept_lines(text);
        Some((Rc::<[usize]>::from(short_nir::depths(text, &lines)), Rc::<[u32]>::from(lines)))
    });
    let shorten = act(&store, |is_on: bool| Action::View(SHORT_NIR, is_on.to_string()));
    answered(&code, |shown| {
        if !shown.has_nir {
            return hint(
                "The source is machine code, so nothing is compiled: it is checked and run as it is.",
            );
        }
        let rows = match (*short_lines).clone() {
            Some((depths, lines)) => short_rows(&code, lines, depths, linked),
            None => {
                let token = linked.token.clone();
                let row = code.rows(move |code, line| {
                    Row::numbered(line, coloured(code.views.of(form).text.line(line), &token))
                });
                let text = code.rows(move |code, line| Some(code.views.of(form).text.line(line).to_owned()));
                let (count, start) = extent(shown.views.of(form));
                html! { <Rows label={form.title()} {count} {row} {text} {linked} {start} /> }
            }
        };
        html! {
            <>
                if form == Form::FinalNir {
                    <span class="shortener" title="Leaves out the header, the sizes, the constants' own lines and most indices">
                        {checkbox("Short", is_short, shorten)}
                    </span>
                }
                {rows}
            </>
        }
    })
}

/// The final NIR without its noise. The lines keep their numbers.
fn short_rows(code: &Answer<Code>, lines: Rc<[u32]>, depths: Rc<[usize]>, linked: Linked) -> Html {
    let (count, token, numbers) = (lines.len(), linked.token.clone(), lines.clone());
    let of_row = move |code: &Code, row: u32| {
        let index = (row as usize).checked_sub(1)?;
        let (number, whole) =
            numbers.get(index).map(|&line| (line, code.views.of(Form::FinalNir).text.line(line)))?;
        Some((number, short_nir::shortened(whole, depths[index]), short_nir::is_divergent(whole)))
    };
    let text = code.rows({
        let of_row = of_row.clone();
        move |code, row| of_row(code, row).map(|(_, text, _)| text)
    });
    let row = code.rows(move |code, row| {
        let (number, text, is_divergent) = of_row(code, row).unwrap_or_default();
        let mark = is_divergent.then(|| html! { <span class="divergent" title="Divergent: it can differ between the fibers of a wave" /> });
        Row { gutter: html! { <>{mark}{number}</> }, contents: coloured(&text, &token), ..Row::default() }
    });
    html! { <Rows key="short" label={Form::FinalNir.title()} {count} {row} {text} linked={linked.among(lines)} /> }
}

#[component]
pub fn Reprinted(&StageProps { form }: &StageProps) -> Html {
    let (store, reprint, linked) = (use_shared::<Store>(), use_shared::<Answer<View>>(), use_linked(form));
    let is_from_source = use_shared::<Answer<Code>>().latest().is_some_and(|code| code.is_from_source);
    let token = linked.token.clone();
    let row = reprint.rows(move |view, line| Row::numbered(line, coloured(view.text.line(line), &token)));
    let text = reprint.rows(|view, line| Some(view.text.line(line).to_owned()));
    let take_over = reprint.current().filter(|_| is_from_source && form == Form::FirstNir).map(|view| {
        let (work, nir) = (store.work.clone(), view.text.whole().to_owned());
        act(&store, move |_| Action::Open(work.as_nir(nir.clone())))
    });
    if open_reprint(&store) != Some(form) {
        return hint("First NIR and Legacy NIR cannot be shown at the same time.");
    }
    answered(&reprint, |view| {
        let (count, start) = extent(view);
        html! {
            <>
                if let Some(onclick) = take_over {
                    <div class="controls"><button title="Begins a new piece of work with this text" {onclick}>{"Edit this NIR"}</button></div>
                }
                <Rows label={form.title()} {count} {row} {text} {linked} {start} />
            </>
        }
    })
}

/// How many lines a view has, and the one that should meet the eye: the header of NIR only repeats the source's.
fn extent(View { text, .. }: &View) -> (usize, u32) {
    // The ir3 form has no header, and is not searched to its end for one.
    let has_header = text.line(1).starts_with("shader:");
    (text.line_count(), if has_header { text.first_line(|line| line.starts_with("impl ")) } else { 1 })
}
