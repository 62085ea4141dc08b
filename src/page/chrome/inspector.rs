//! The strip that explains the line in focus.

use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::focus::Focus;
use crate::page::store::Store;
use crate::page::use_shared;
use crate::page::widgets::{hint, with_code};
use crate::query::Code;
use crate::syntax::{self, Class};
use crate::views::{Form, Place};

const LINES_LISTED: usize = 12;
const FIELD_COLOURS: usize = 6;

const ADVICE: &str =
    "Point at a line, or select it, to follow it through every view. Open has more examples, and lessons.";
const LEGEND: [(&str, &str); 4] = [
    ("Final NIR", "The source, lowered for this GPU and key."),
    ("ir3", "Machine instructions, before they have registers."),
    ("Scheduled", "In order, with registers, nops and sync flags."),
    ("Hex", "The words that the emulator runs."),
];

#[component]
pub fn Inspector() -> Html {
    let (store, pointer, code) = (use_shared::<Store>(), use_shared::<Focus>(), use_shared::<Answer<Code>>());
    let contents = match pointer.place.or(store.selection()).zip(code.current()) {
        None => html! { <div class="legend">{definitions(LEGEND.into_iter())}{hint(ADVICE)}</div> },
        Some((place, code)) => {
            let text = if place.form == Form::Source {
                &store.session().source
            } else {
                code.views.of(place.form).text.whole()
            };
            let word =
                code.machine.lines.binary_search(&place.line).ok().filter(|_| place.form == Form::Scheduled);
            html! {
                <>
                    {definitions(explanations(code, text, place, &pointer.token).into_iter())}
                    if word.is_none() { {hint(ADVICE)} }
                    {word.map(|index| bit_fields(&code.machine.hex[index], &store.session().options))}
                </>
            }
        }
    };
    html! { <footer class="inspector" tabindex="0" aria-label="Explanation">{contents}</footer> }
}

fn definitions<T: AsRef<str>>(entries: impl Iterator<Item = (T, T)>) -> Html {
    html! { <dl>for (term, meaning) in entries { <div><dt>{term.as_ref()}</dt><dd>{with_code(meaning.as_ref())}</dd></div> }</dl> }
}

/// The token under the pointer; or else, as for the keyboard, the line's operation, flags and result.
fn explanations(code: &Code, text: &str, place: Place, pointed: &str) -> Vec<(String, String)> {
    let line = text.lines().nth((place.line as usize).wrapping_sub(1)).unwrap_or_default();
    let tokens = syntax::tokens(line);
    let result = tokens.iter().position(|(_, class)| matches!(class, Class::Value | Class::Register));
    let telling = tokens
        .iter()
        .enumerate()
        .filter(|(index, (_, class))| matches!(class, Class::Opcode | Class::Flag) || Some(*index) == result);
    let entry = |token: &str| Some((token.to_owned(), explain(code, text, place.form, token)?));
    let mut entries: Vec<_> = match entry(pointed) {
        Some(entry) => vec![entry],
        None => telling.filter_map(|(_, (range, _))| entry(&line[range.clone()])).collect(),
    };
    entries.dedup();
    if let Some((_, reason)) =
        code.reasons.iter().find(|(line, _)| place == Place { form: Form::Scheduled, line: *line })
    {
        entries.insert(0, ("Why".to_owned(), reason.clone()));
    }
    entries
}

fn explain(code: &Code, text: &str, form: Form, token: &str) -> Option<String> {
    if syntax::classify(token) == Some(Class::Value) {
        return Some(definition_and_uses(text, token));
    }
    if form <= Form::FinalNir {
        return lab::explain_nir(token);
    }
    let accesses = code.machine.registers.get(token).filter(|_| form == Form::Scheduled);
    let accesses =
        accesses.map(|it| format!(" Written on {}; read on {}.", listed(&it.written), listed(&it.read)));
    Some(lab::explain_assembly(token)? + &accesses.unwrap_or_default())
}

fn definition_and_uses(text: &str, value: &str) -> String {
    let (mut defined, mut used) = (vec![], vec![]);
    for (number, line) in (1..).zip(text.lines()) {
        for start in syntax::mentions(line, value) {
            let (before, after) = line.split_at(start);
            let is_result = after.contains(" = ") && !before.contains(" = ") && !before.contains('@');
            if is_result { defined.push(number) } else { used.push(number) }
        }
    }
    used.dedup();
    format!("Defined on {}; used on {}.", listed(&defined), listed(&used))
}

fn listed(lines: &[u32]) -> String {
    let numbers = lines.iter().take(LINES_LISTED).map(u32::to_string).collect::<Vec<_>>().join(", ");
    match lines.len() {
        0 => "no line".to_owned(),
        1 => format!("line {numbers}"),
        2..=LINES_LISTED => format!("lines {numbers}"),
        count => format!("lines {numbers} and {} more", count - LINES_LISTED),
    }
}

/// The word in binary, cut at each change of field. Fields that are clear and say nothing go unnamed.
fn bit_fields(hex: &str, options: &lab::Options) -> Html {
    let word = u64::from_str_radix(&hex.replace('_', ""), 16).unwrap_or(0);
    let fields = lab::bit_fields(hex, options);
    let owners: Vec<_> =
        (0..64).rev().map(|bit| (bit, fields.iter().position(|field| field.mask >> bit & 1 != 0))).collect();
    let run = |bits: &[(u32, Option<usize>)]| {
        let digits: String =
            bits.iter().map(|(bit, _)| if word >> bit & 1 == 0 { '0' } else { '1' }).collect();
        let field = bits[0].1.map(|index| (index, &fields[index]));
        let title = field
            .map_or("fixed or unused".to_owned(), |(_, field)| format!("{}: {}", field.name, field.meaning));
        let named =
            field.filter(|(_, field)| word & field.mask != 0 || !["", "0"].contains(&field.meaning.as_str()));
        html! {
            <span class={classes!(named.map(|(index, _)| format!("hue-{}", index % FIELD_COLOURS)))} {title}>
                <code>{digits}</code>
                if let Some((_, field)) = named.filter(|(_, field)| field.mask.trailing_zeros() + bits.len() as u32 > bits[0].0) {
                    <small>{&field.name}if field.mask.count_ones() > 1 { {" "}<b>{&field.meaning}</b> }</small>
                }
            </span>
        }
    };
    html! { <div class="bits" role="group" aria-label="Bit fields">{for owners.chunk_by(|a, b| a.1 == b.1).map(run)}</div> }
}
