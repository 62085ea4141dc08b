//! The source or the listing, with each line's share of the waves' time.

use lab::{LineTime, Profile};
use yew::prelude::*;

use super::percent;
use crate::page::answer::Answer;
use crate::page::focus::use_linked;
use crate::page::store::Store;
use crate::page::use_shared;
use crate::page::widgets::{Row, Rows, answered, coloured, hint};
use crate::query::Code;
use crate::views::{Form, Text};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub profile: Answer<Profile>,
    /// The source or the listing.
    pub form: Form,
}

fn times(profile: &Profile, form: Form) -> &[LineTime] {
    if form == Form::Source { &profile.source_lines } else { &profile.lines }
}

/// `950`, `12k` or `3400M`.
fn brief(number: u64) -> String {
    let units = [(1_000_000_000, "G"), (1_000_000, "M"), (1000, "k")];
    let (size, unit) = units.into_iter().find(|&(size, _)| number >= 10 * size).unwrap_or((1, ""));
    format!("{}{unit}", number.saturating_add(size / 2) / size)
}

fn columns(cells: [String; 5], share: f64) -> Html {
    html! { <span class="times" style={format!("--share: {}", percent(share))}>for cell in cells { <span>{cell}</span> }</span> }
}

#[component]
pub fn Lines(Props { profile, form }: &Props) -> Html {
    let (store, code, linked, form) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_linked(*form), *form);
    // The colours are those of NIR and assembly.
    let is_plain = form == Form::Source && code.latest().is_some_and(|code| code.is_from_source);
    let text = use_memo((store.session().clone(), code, form), |(session, code, form)| match code.latest() {
        Some(code) if *form == Form::Scheduled => code.views.of(*form).text.clone(),
        _ => Text::from(session.source.clone()),
    });
    answered(profile, |shown| {
        let all = times(shown, form);
        let Some(first) = all.first() else {
            return html! { <div class="scroll">{hint("Only our own code is tied to the lines of the source. See it by instruction.")}</div> };
        };
        let total: f64 = all.iter().map(|time| time.cycles as f64).sum();
        let most = all.iter().map(|time| time.cycles).max().unwrap_or(0).max(1) as f64;
        let (drawn, copied) = (text.clone(), text.clone());
        let row = profile.rows(move |profile, line| {
            let all = times(profile, form);
            let time = all.binary_search_by_key(&line, |time| time.line).ok().map(|index| all[index]);
            let [share, cycles, stalls, runs] = time.map_or_else(Default::default, |time| {
                [
                    percent(time.cycles as f64 / total),
                    brief(time.cycles),
                    brief(time.stalls),
                    brief(time.executions),
                ]
            });
            let gutter = columns(
                [share, cycles, stalls, runs, line.to_string()],
                time.map_or(0.0, |it| it.cycles as f64 / most),
            );
            let contents = if is_plain {
                lab::printable(drawn.line(line)).into()
            } else {
                coloured(drawn.line(line), "")
            };
            Row { gutter, contents, ..Row::default() }
        });
        html! {
            <div class="line-times">
                <div class="row" title="Summed over all waves: the cycles spent on a line, those of them in stalls, and how often it ran">
                    {columns(["share", "cycles", "stalls", "runs", "line"].map(str::to_owned), 0.0)}
                </div>
                <Rows label="Time by line" count={text.line_count()} {row} {linked} start={first.line}
                    text={move |line| Some(copied.line(line).to_owned())} />
            </div>
        }
    })
}
