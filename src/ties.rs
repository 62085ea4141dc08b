//! Which lines belong together where the code is not our compiler's, and so has no origins.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use workbench::TiedValue;

use crate::views::{Form, Place, Views};

/// Instructions, and the values of the NIR that they compute. Each list is in the order of its lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ties {
    /// Of the code that runs in place of ours, by lines of Scheduled.
    pub pasted: Vec<TiedValue>,
    /// Of Mesa's listing, by its lines in the source.
    pub logged: Vec<TiedValue>,
}

impl Ties {
    fn in_form(&self, form: Form) -> &[TiedValue] {
        match form {
            Form::Source => &self.logged,
            Form::Scheduled => &self.pasted,
            Form::FinalNir | Form::Ir3 | Form::Legacy | Form::FirstNir => &[],
        }
    }

    /// What the instruction on a line writes.
    pub fn at(&self, Place { form, line }: Place) -> &[TiedValue] {
        let all = self.in_form(form);
        &all[all.partition_point(|tie| tie.line < line)..all.partition_point(|tie| tie.line <= line)]
    }

    /// As [`Views::relatives`]. A tied instruction has the relatives of the NIR lines that it computes.
    pub fn relatives(&self, views: &Views, place: Place, form: Form) -> Vec<u32> {
        let computed = BTreeSet::from_iter(self.at(place).iter().map(|tie| tie.source_line));
        let mut found = BTreeSet::from_iter(views.relatives(place, form));
        found.extend(
            computed.iter().flat_map(|&line| views.relatives(Place { form: Form::Source, line }, form)),
        );
        if computed.is_empty() || form != place.form {
            let mut in_source = computed;
            in_source.extend(views.relatives(place, Form::Source));
            let tied = self.in_form(form).iter().filter(|tie| in_source.contains(&tie.source_line));
            found.extend(tied.map(|tie| tie.line));
        }
        found.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::views::Origin;

    #[test]
    fn an_instruction_is_related_through_the_nir_that_it_computes() {
        let tie =
            |line, source_line| TiedValue { line, source_line, location: String::new(), name: String::new() };
        let ties =
            Ties { pasted: vec![tie(3, 7), tie(4, 8), tie(5, 7)], logged: vec![tie(40, 7), tie(41, 8)] };
        let mut views = Views::default();
        views.0[Form::FinalNir as usize].origins = vec![Origin(2, Form::Source as u8, 7)];
        let relatives = |form, line, to| ties.relatives(&views, Place { form, line }, to);
        assert_eq!(relatives(Form::FinalNir, 2, Form::Scheduled), [3, 5]);
        assert_eq!(relatives(Form::Scheduled, 5, Form::FinalNir), [2]);
        assert_eq!(relatives(Form::Scheduled, 5, Form::Scheduled), [5]);
        assert_eq!(relatives(Form::Scheduled, 4, Form::Source), [8, 41]);
        assert_eq!([40, 7].map(|line| relatives(Form::Source, line, Form::Source)), [[7, 40], [7, 40]]);
    }
}
