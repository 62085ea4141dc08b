//! The texts that the page shows, and which of their lines belong together.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The forms of a shader, in the order that the compiler makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Form {
    Source,
    FinalNir,
    Ir3,
    Scheduled,
    /// Another way to print the source, which no later form is made from.
    Legacy,
    /// The source as NIR, before any pass.
    FirstNir,
}

impl Form {
    /// All that the compiler goes through.
    pub const ALL: [Form; 4] = [Form::Source, Form::FinalNir, Form::Ir3, Form::Scheduled];

    /// Its name in links.
    pub fn id(self) -> &'static str {
        ["source", "final-nir", "ir3", "scheduled", "legacy", "first-nir"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Source", "Final NIR", "ir3", "Scheduled", "Legacy NIR", "First NIR"][self as usize]
    }

    /// Whether it only prints the source another way, and is made on demand.
    pub fn is_reprint(self) -> bool {
        matches!(self, Form::Legacy | Form::FirstNir)
    }

    pub fn from_id(id: &str) -> Option<Form> {
        Form::ALL.into_iter().chain([Form::Legacy, Form::FirstNir]).find(|form| form.id() == id)
    }
}

/// A line of one form, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub form: Form,
    pub line: u32,
}

impl Place {
    pub fn id(self) -> String {
        format!("{}:{}", self.form.id(), self.line)
    }

    pub fn from_id(id: &str) -> Option<Place> {
        let (form, line) = id.split_once(':')?;
        Some(Place { form: Form::from_id(form)?, line: line.parse().ok()? })
    }
}

/// `line 3`, `lines 3, 5` or `no line`.
pub fn listed(lines: &[u32]) -> String {
    const MOST: usize = 12;
    let numbers = lines.iter().take(MOST).map(u32::to_string).collect::<Vec<_>>().join(", ");
    match lines.len() {
        0 => "no line".to_owned(),
        1 => format!("line {numbers}"),
        2..=MOST => format!("lines {numbers}"),
        count => format!("lines {numbers} and {} more", count - MOST),
    }
}

/// A text whose lines can be reached at once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Text {
    whole: String,
    lines: Vec<Range<usize>>,
}

impl Text {
    pub fn whole(&self) -> &str {
        &self.whole
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// The number of the first line that is wanted, or else 1.
    pub fn first_line(&self, is_wanted: impl Fn(&str) -> bool) -> u32 {
        (1..=self.lines.len() as u32).find(|&number| is_wanted(self.line(number))).unwrap_or(1)
    }

    /// Empty if there is no such line.
    pub fn line(&self, number: u32) -> &str {
        self.lines.get((number as usize).wrapping_sub(1)).map_or("", |range| &self.whole[range.clone()])
    }
}

impl From<String> for Text {
    fn from(whole: String) -> Text {
        let span = |start: &mut usize, line: &str| {
            let range = *start..*start + line.trim_end().len();
            *start += line.len();
            Some(range)
        };
        Text { lines: whole.split_inclusive('\n').scan(0, span).collect(), whole }
    }
}

impl From<Text> for String {
    fn from(text: Text) -> String {
        text.whole
    }
}

/// One form's text, and where each line came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub text: Text,
    pub origins: Vec<Origin>,
}

/// A line, the index of an earlier form, and a line there that it came from. A tuple keeps messages short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin(pub u32, pub u8, pub u32);

/// A view for each form but the source, which the page has already, and its reprints.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Views(pub [View; 6]);

impl Views {
    pub fn of(&self, form: Form) -> &View {
        &self.0[form as usize]
    }

    /// The lines of `form` that `place` came from, or that came from it, in order.
    pub fn relatives(&self, place: Place, form: Form) -> Vec<u32> {
        let (earlier, later) = (form.min(place.form), form.max(place.form));
        if earlier == later {
            return vec![place.line];
        }
        let mut relatives = BTreeSet::new();
        for &Origin(line, origin_form, origin) in &self.of(later).origins {
            let (known, relative) = if form == later { (origin, line) } else { (line, origin) };
            if known == place.line && origin_form == earlier as u8 {
                relatives.insert(relative);
            }
        }
        relatives.into_iter().collect()
    }
}

/// Whether a line of a listing is part of what surrounds its code.
pub fn is_table(line: &str) -> bool {
    line.starts_with("Native code") || line.starts_with("SIMD") || line.starts_with(['@', ';'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relatives_are_found_in_both_directions() {
        let mut views = Views::default();
        views.0[Form::Scheduled as usize].origins =
            vec![Origin(2, 0, 7), Origin(3, 0, 8), Origin(3, 1, 4), Origin(4, 0, 7)];
        assert_eq!(views.relatives(Place { form: Form::Source, line: 7 }, Form::Scheduled), [2, 4]);
        assert_eq!(views.relatives(Place { form: Form::Scheduled, line: 3 }, Form::FinalNir), [4]);
        assert!(views.relatives(Place { form: Form::Scheduled, line: 1 }, Form::Source).is_empty());
        assert!(views.relatives(Place { form: Form::Scheduled, line: 99 }, Form::Source).is_empty());
    }
}
