//! The strip that explains the line in focus.

use yew::prelude::*;

use crate::page::answer::{Answer, use_answer};
use crate::page::focus::Focus;
use crate::page::store::Store;
use crate::page::use_shared;
use crate::page::widgets::{counted, hint, with_code};
use crate::query::{Code, Explain, Explanation};
use crate::ties::Ties;
use crate::views::{Form, Place, listed};

const FIELD_COLOURS: usize = 6;

const ADVICE: &str = "Point at a line, or select it, to follow it through every view. Open has more examples, and Learn a course.";
const LEGEND: [(&str, &str); 4] = [
    ("Final NIR", "The source, lowered for this GPU."),
    ("ir3", "Instructions without registers."),
    ("Scheduled", "In order, with registers and waits."),
    ("Hex", "The words that run."),
];

/// The line in focus. The compiler's answers are there only if they are current.
struct Subject<'a> {
    code: Option<&'a Code>,
    ties: Option<&'a Ties>,
    place: Place,
}

#[component]
pub fn Inspector() -> Html {
    let store = use_shared::<Store>();
    let pointer = use_shared::<Focus>();
    let code = use_shared::<Answer<Code>>();
    let ties = use_shared::<Answer<Ties>>();
    let place = pointer
        .place
        .or(store.selection())
        .filter(|place| place.form == Form::Source || code.error().is_none());
    let subject = place.map(|place| Subject { code: code.current(), ties: ties.current(), place });
    let explanation = use_answer(subject.as_ref().filter(|_| code.is_current).map(|subject| Explain {
        form: subject.place.form,
        line: subject.place.line,
        pointed: pointer.token.clone(),
        word: subject.word().cloned(),
    }));
    let is_busy = subject.is_some() && !explanation.is_current;
    let contents = match subject.zip(explanation.latest()) {
        None => html! { <div class="legend">{definitions(LEGEND.into_iter())}{hint(ADVICE)}</div> },
        Some((subject, explanation)) => html! {
            <>
                {definitions(subject.entries(explanation).into_iter())}
                if explanation.fields.is_empty() { {hint(ADVICE)} } else { {bit_fields(explanation)} }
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
    /// If the line is one of its listing.
    fn machine_code(&self) -> Option<&Code> {
        self.code.filter(|_| self.place.form == Form::Scheduled)
    }

    fn word(&self) -> Option<&String> {
        let machine = &self.machine_code()?.machine;
        machine.hex.get(machine.lines.binary_search(&self.place.line).ok()?)
    }

    /// A source language has no tokens to explain, so this says what its line became.
    fn fate(&self) -> Option<(String, String)> {
        let code = self.code.filter(|code| code.is_from_source && self.place.form == Form::Source)?;
        let lines = |form| code.views.relatives(self.place, form).len() as u64;
        let fate = match [Form::FinalNir, Form::Scheduled].map(lines) {
            [0, _] => "has left no code of its own.".to_owned(),
            [nir, 0] => format!("became {} of Final NIR.", counted(nir, "line")),
            [nir, assembly] => format!(
                "became {} of Final NIR, and has a part in {} of assembly.",
                counted(nir, "line"),
                counted(assembly, "line")
            ),
        };
        Some((format!("Line {}", self.place.line), fate))
    }

    /// Terms with their meanings: why the line waits, what it computes, and its tokens.
    fn entries(&self, explanation: &Explanation) -> Vec<(String, String)> {
        let reason = self
            .machine_code()
            .and_then(|code| code.reasons.iter().find(|(line, _)| *line == self.place.line));
        let tied = self.ties.map(|ties| ties.at(self.place)).unwrap_or_default();
        let named = |tie: &workbench::TiedValue| {
            (tie.name.clone(), format!("In {}; from line {} of the source.", tie.location, tie.source_line))
        };
        let with_accesses = |(token, meaning): &(String, String)| {
            let accesses = self.machine_code().and_then(|code| code.machine.registers.get(token));
            let lines = accesses
                .map(|it| format!(" Written on {}; read on {}.", listed(&it.written), listed(&it.read)));
            (token.clone(), format!("{meaning}{}", lines.unwrap_or_default()))
        };
        let why = reason.map(|(_, reason)| ("Why".to_owned(), reason.clone()));
        why.into_iter()
            .chain(self.fate())
            .chain(tied.iter().map(named))
            .chain(explanation.meanings.iter().map(with_accesses))
            .collect()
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
