//! The strip that explains the line in focus.

use yew::prelude::*;

use crate::page::answer::{Answer, use_answer};
use crate::page::focus::Focus;
use crate::page::store::Store;
use crate::page::use_shared;
use crate::page::widgets::{hint, with_code};
use crate::query::{Code, Explain, Explanation};
use crate::syntax::{self, Class};
use crate::ties::Ties;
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

/// The line in focus, with the text that it is part of.
struct Subject<'a> {
    code: &'a Code,
    ties: Option<&'a Ties>,
    text: &'a str,
    place: Place,
    /// The token under the pointer, or nothing.
    pointed: &'a str,
}

#[component]
pub fn Inspector() -> Html {
    let store = use_shared::<Store>();
    let pointer = use_shared::<Focus>();
    let code = use_shared::<Answer<Code>>();
    let ties = use_shared::<Answer<Ties>>();
    let subject = pointer.place.or(store.selection()).zip(code.current()).map(|(place, code)| {
        let text = match place.form {
            Form::Source => &store.session().source,
            form => code.views.of(form).text.whole(),
        };
        Subject { code, ties: ties.current(), text, place, pointed: &pointer.token }
    });
    let explanation = use_answer(subject.as_ref().map(Subject::query));
    let is_busy = subject.is_some() && !explanation.is_current;
    let contents = match subject.zip(explanation.latest()) {
        None => html! { <div class="legend">{definitions(LEGEND.into_iter())}{hint(ADVICE)}</div> },
        Some((subject, explanation)) => html! {
            <>
                {definitions(subject.entries(explanation).into_iter())}
                if subject.word().is_some() { {bit_fields(explanation)} } else { {hint(ADVICE)} }
            </>
        },
    };
    html! {
        <footer class="inspector" tabindex="0" aria-label="Explanation" aria-busy={is_busy.to_string()}>{contents}</footer>
    }
}

fn definitions<T: AsRef<str>>(entries: impl Iterator<Item = (T, T)>) -> Html {
    html! { <dl>for (term, meaning) in entries { <div><dt>{term.as_ref()}</dt><dd>{with_code(meaning.as_ref())}</dd></div> }</dl> }
}

impl Subject<'_> {
    fn word(&self) -> Option<&String> {
        let index = self.code.machine.lines.binary_search(&self.place.line).ok()?;
        (self.place.form == Form::Scheduled).then(|| &self.code.machine.hex[index])
    }

    /// The line's operation, flags and result.
    fn telling_tokens(&self) -> Vec<&str> {
        let line = self.text.lines().nth((self.place.line as usize).wrapping_sub(1)).unwrap_or_default();
        let tokens = syntax::tokens(line);
        let result = tokens.iter().position(|(_, class)| matches!(class, Class::Value | Class::Register));
        let is_telling = |index, class| matches!(class, Class::Opcode | Class::Flag) || Some(index) == result;
        let numbered = tokens.into_iter().enumerate();
        numbered
            .filter_map(|(index, (range, class))| is_telling(index, class).then(|| &line[range]))
            .collect()
    }

    fn query(&self) -> Explain {
        let tokens = self.telling_tokens().into_iter().chain([self.pointed]).map(str::to_owned).collect();
        let is_in_listing = self.code.mesa_listing.is_some() && self.place.line > self.code.lines_before_mesa;
        let is_assembly = self.place.form == Form::Source && (is_in_listing || !self.code.has_nir);
        Explain {
            form: if is_assembly { Form::Scheduled } else { self.place.form },
            tokens,
            word: self.word().cloned(),
        }
    }

    /// Terms with their meanings: of the token under the pointer; or else, as for the keyboard, of the whole line.
    fn entries(&self, explanation: &Explanation) -> Vec<(String, String)> {
        let entry = |token: &str| Some((token.to_owned(), self.meaning(token, explanation)?));
        let mut entries: Vec<_> = match entry(self.pointed) {
            Some(entry) => vec![entry],
            None => self.telling_tokens().into_iter().filter_map(entry).collect(),
        };
        entries.dedup();
        let tied = self.ties.map(|ties| ties.at(self.place)).unwrap_or_default();
        let named = |tie: &workbench::TiedValue| {
            (tie.name.clone(), format!("In {}; from line {} of the source.", tie.location, tie.source_line))
        };
        entries.splice(0..0, tied.iter().map(named));
        let is_here = |line| self.place == Place { form: Form::Scheduled, line };
        if let Some((_, reason)) = self.code.reasons.iter().find(|(line, _)| is_here(*line)) {
            entries.insert(0, ("Why".to_owned(), reason.clone()));
        }
        entries
    }

    fn meaning(&self, token: &str, explanation: &Explanation) -> Option<String> {
        if syntax::classify(token) == Some(Class::Value) {
            return Some(definition_and_uses(self.text, token));
        }
        let meaning = explanation.meanings.get(token)?;
        Some(match self.code.machine.registers.get(token).filter(|_| self.place.form == Form::Scheduled) {
            Some(it) => {
                format!("{meaning} Written on {}; read on {}.", listed(&it.written), listed(&it.read))
            }
            None => meaning.clone(),
        })
    }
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
fn bit_fields(Explanation { word, fields, .. }: &Explanation) -> Html {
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
