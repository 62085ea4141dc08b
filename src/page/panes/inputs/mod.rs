//! The inputs of a run, as fields and pictures.

mod changing;
mod rows;

use std::collections::BTreeSet;

use inspect::inputs::{Change, Fill, List};
use yew::prelude::*;

use super::json::{remarks_on_inputs, use_inputs_check};
use super::words::Format;
use crate::page::answer::use_answer;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{hint, number_field, select, use_window};
use crate::query::InputRows;
use changing::{change, replace_inputs, take_file};
use rows::SheetRow;

/// In pixels. A row takes a few lines.
const LINE_HEIGHT: u32 = 14;

/// The presets that are not samples.
const FILLS: [(&str, Fill); 3] = [("zeros", Fill::Zeros), ("ones", Fill::Ones), ("0, 1, 2…", Fill::Counting)];
const OWN: &str = "your own";

#[component]
pub fn Inputs() -> Html {
    let (store, check, window) = (use_shared::<Store>(), use_inputs_check(), use_window(LINE_HEIGHT));
    let unfolded = use_state(BTreeSet::<List>::new);
    let sheet = use_answer(Some(InputRows { lines: window.wanted_lines(), unfolded: (*unfolded).clone() }));
    let fold = use_callback(unfolded.clone(), |list: List, unfolded| {
        unfolded.set(&**unfolded ^ &BTreeSet::from([list]))
    });
    // The rows get callbacks that last, so that they are not drawn again whenever the store changes.
    let latest = use_mut_ref(|| store.clone());
    latest.replace(store.clone());
    let edit = use_callback((), {
        let latest = latest.clone();
        move |edit, ()| change(&latest.borrow().clone(), edit)
    });
    let take =
        use_callback((), move |(event, list, takes), ()| take_file(latest.clone(), &event, list, takes));
    let format = Format::of(&store);
    let rows = sheet.latest().map(|sheet| sheet.rows.as_slice()).unwrap_or_default();
    let drawn = rows.iter().map(|row| {
        let (key, is_unfolded) = (format!("{} {} {}", store.visit, row.lines.start, row.title), unfolded.contains(&row.list));
        html! { <SheetRow {key} row={row.clone()} {format} {is_unfolded} fold={fold.clone()} edit={edit.clone()} take={take.clone()} /> }
    });
    let (first, height) =
        (rows.first().map_or(0, |row| row.lines.start), sheet.latest().map_or(0, |it| it.height));
    let absence = match sheet.result.as_deref() {
        Some(Ok(sheet)) if sheet.height == 0 => Some("The shader reads no inputs."),
        Some(Err(error)) if error.kind != lab::ErrorKind::Inputs => {
            Some("The inputs take their names and types from the shader, and are shown once that compiles.")
        }
        _ => None,
    };
    let run = &store.session().run;
    let seed = act(&store, |seed| Action::configure(move |session| session.run.seed = seed));
    html! {
        <>
            <div class="controls">
                {presets(&store)}
                if run.inputs.is_none() { {number_field("Seed", run.seed, u32::MAX.into(), seed)} }
                {Format::chooser(&store)}
            </div>
            <div class="pane sheet" aria-busy={(!sheet.is_current).to_string()}>
                {remarks_on_inputs(check.as_ref())}
                {absence.map(hint)}
                {window.draw("Words and pictures", first, height, html! { <>{for drawn}</> })}
            </div>
        </>
    }
}

fn presets(store: &Store) -> Html {
    let run = &store.session().run;
    let own = run.inputs.as_ref().map(|_| OWN);
    let names = own.into_iter().chain(["samples", "edge values"]).chain(FILLS.map(|(name, _)| name));
    let chosen = own.unwrap_or(if run.edge_values { "edge values" } else { "samples" });
    let store = store.clone();
    let choose = move |name: String| match FILLS.iter().find(|fill| fill.0 == name) {
        Some(&(_, fill)) => change(&store, Change::Fill(fill)),
        None if name == OWN => {}
        None => store.dispatch(replace_inputs(store.session(), move |session| {
            (session.run.inputs, session.run.edge_values) = (None, name != "samples")
        })),
    };
    select("Preset", chosen, names.map(|name| (name, name)), choose.into())
}
