//! What the strip at the bottom says of a line of any form.

use inspect::lines::{scope, starts_dump, value_names, without_prefix};
use lab::Result;

use super::code::view_of;
use super::{Answer, Bench};
use crate::query::{Explain, Explanation};
use crate::syntax::{self, Class};
use crate::views::{Form, listed};

impl Answer for Explain {
    fn answer(self, bench: &Bench) -> Result<Explanation> {
        let text = match self.form {
            // What is explained is NIR and assembly.
            Form::Source
                if workbench::source_language(&bench.session.source, &bench.session.options).is_some() =>
            {
                ""
            }
            Form::Source => &bench.session.source,
            form if form.is_reprint() => &bench.reprint(form)?.text,
            Form::Scheduled => bench.code_runner()?.listing(),
            form => bench.compiled().map_or("", |compiled| &view_of(compiled, form).text),
        };
        let lines = Vec::from_iter(text.lines());
        let line = without_prefix(line_of(&lines, self.line).unwrap_or_default());
        let tokens =
            Vec::from_iter(syntax::tokens(&line).into_iter().map(|(range, class)| (&line[range], class)));
        let is_nir = match self.form {
            Form::Source => {
                line.contains(" = ")
                    || tokens.iter().any(|(_, class)| [Class::Value, Class::Keyword].contains(class))
            }
            form => form == Form::FinalNir || form.is_reprint(),
        };
        let entry = |token: &str| {
            let meaning = match syntax::classify(token) {
                Some(Class::Value) => definition_and_uses(&lines, self.line, token),
                _ if is_nir => inspect::explain_nir(token)
                    .or_else(|| inspect::explain_nir(token.strip_suffix(".sat")?))?,
                _ => inspect::explain_assembly(token)?,
            };
            Some((token.to_owned(), meaning))
        };
        let mut meanings: Vec<_> = match entry(&self.pointed).filter(|_| !text.is_empty()) {
            Some(entry) => vec![entry],
            None => telling(&tokens).filter_map(entry).collect(),
        };
        meanings.dedup();
        if self.form == Form::Source && is_nir {
            meanings.splice(0..0, other_dump(bench, &lines, self.line));
        }
        let hex = self.word.unwrap_or_default();
        Ok(Explanation {
            meanings,
            word: u64::from_str_radix(&hex.replace('_', ""), 16).unwrap_or(0),
            fields: inspect::bit_fields(&hex, &bench.session.options),
        })
    }
}

fn line_of<'a>(lines: &[&'a str], number: u32) -> Option<&'a str> {
    lines.get((number as usize).checked_sub(1)?).copied()
}

/// A line's operation, flags and result.
fn telling<'a>(tokens: &[(&'a str, Class)]) -> impl Iterator<Item = &'a str> {
    let result = tokens.iter().position(|(_, class)| matches!(class, Class::Value | Class::Register));
    let is_telling =
        move |index, class| matches!(class, Class::Opcode | Class::Flag) || Some(index) == result;
    tokens
        .iter()
        .enumerate()
        .filter_map(move |(index, &(token, class))| is_telling(index, class).then_some(token))
}

/// Within the function that has line `number`.
fn definition_and_uses(lines: &[&str], number: u32, value: &str) -> String {
    let (mut defined, mut used) = (vec![], vec![]);
    for (number, line) in scope(number, |number| line_of(lines, number)) {
        for name in value_names(line).filter(|name| line[name.clone()] == *value) {
            let is_result = line[name.end..].contains(" = ") && !line[..name.start].contains(['=', '@', '[']);
            if is_result { defined.push(number) } else { used.push(number) }
        }
    }
    used.dedup();
    format!("Defined on {}; used on {}.", listed(&defined), listed(&used))
}

/// A log prints a shader several times, and an edit of any dump but one changes nothing.
fn other_dump(bench: &Bench, lines: &[&str], number: u32) -> Option<(String, String)> {
    let compiled =
        bench.compiled().ok()?.final_nir.lines.iter().flat_map(|line| &line.source).copied().min()?;
    let between = lines.get(compiled.min(number) as usize..compiled.max(number) as usize)?;
    let advice =
        format!("This line is in another dump than the one that is compiled, which has line {compiled}.");
    between.iter().any(|line| starts_dump(line)).then(|| ("Not compiled".to_owned(), advice))
}
