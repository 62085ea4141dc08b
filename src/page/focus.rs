//! The one line that all views follow: the one under the pointer, or else the selected one.

use std::collections::BTreeSet;
use std::rc::Rc;

use lab::ErrorKind;
use yew::prelude::*;

use super::answer::Answer;
use super::layout::open_reprint;
use super::store::{Action, Store};
use super::use_shared;
use crate::query::Code;
use crate::ties::Ties;
use crate::views::{Form, Place, View};

pub type Focus = UseReducerHandle<Pointer>;

#[derive(Clone, Default, PartialEq)]
pub struct Pointer {
    pub place: Option<Place>,
    pub token: String,
    /// A link that has been followed, until its editor has got there.
    pub link: Option<Link>,
    /// Once it has left, the views stay where they are, and do not jump back to the selection.
    has_left: bool,
    /// Counts the clicks, since selecting the same line again shows its relatives again.
    selections: u32,
}

/// A place in one of the texts that can be edited. Column 0 is the whole line.
#[derive(Clone, Copy, PartialEq)]
pub struct Link {
    pub text: ErrorKind,
    pub line: u32,
    pub column: u32,
}

pub enum Move {
    /// At a line, and a token of it or none.
    Point(Place, String),
    Leave,
    Select,
    /// The selection has changed, and counts for more than a pointer that has not.
    Yield,
    Follow(Link),
    Arrive,
}

impl Reducible for Pointer {
    type Action = Move;

    fn reduce(self: Rc<Self>, next: Move) -> Rc<Self> {
        let resting = Pointer { selections: self.selections, ..Pointer::default() };
        let selections = self.selections.wrapping_add(1);
        Rc::new(match next {
            Move::Point(place, token) => Pointer { place: Some(place), token, ..resting },
            Move::Leave => Pointer { has_left: true, link: self.link, ..resting },
            Move::Select => Pointer { selections, ..resting },
            Move::Yield => Pointer { link: self.link, ..resting },
            Move::Follow(link) => Pointer { link: Some(link), selections, ..resting },
            Move::Arrive => Pointer { link: None, ..(*self).clone() },
        })
    }
}

/// Hands the focus to each new selection, whatever made it. It draws nothing.
#[component]
pub fn SelectionWatcher() -> Html {
    let (store, pointer) = (use_shared::<Store>(), use_shared::<Focus>().dispatcher());
    use_effect_with(store.selection(), move |_| pointer.dispatch(Move::Yield));
    Html::default()
}

/// Why the lit lines should be brought into view. Rows follow both; an editor follows only a selection.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reveal {
    #[default]
    No,
    Pointed,
    /// With the count of clicks.
    Selected(Place, u32),
}

/// What one view needs to take part.
#[derive(Clone, Default, PartialEq)]
pub struct Linked {
    /// The lines that are lit, in order.
    pub related: Rc<[u32]>,
    pub reveal: Reveal,
    pub selected: Option<u32>,
    /// The token under the pointer, if that is in this form.
    pub token: String,
    /// Takes a line and a token; line 0 when the pointer leaves.
    pub point: Callback<(u32, String)>,
    pub select: Callback<u32>,
}

impl Linked {
    /// For a view of only these lines, which numbers them from 1.
    pub fn among(self, lines: Rc<[u32]>) -> Linked {
        let own = |line: u32| lines.binary_search(&line).ok().map(|index| index as u32 + 1);
        let (related, selected) =
            (self.related.iter().copied().filter_map(own).collect(), self.selected.and_then(own));
        let whole = move |row: u32| lines.get((row as usize).wrapping_sub(1)).copied().unwrap_or(0);
        let select = self.select.reform(whole.clone());
        Linked {
            related,
            selected,
            point: self.point.reform(move |(row, token)| (whole(row), token)),
            select,
            ..self
        }
    }

    /// For a view of the lines after the first `skipped`, which numbers them from 1.
    pub fn after(self, skipped: u32) -> Linked {
        let own = move |line: u32| line.checked_sub(skipped).filter(|&line| line > 0);
        Linked {
            related: self.related.iter().copied().filter_map(own).collect(),
            selected: self.selected.and_then(own),
            point: self
                .point
                .reform(move |(line, token)| (if line == 0 { 0 } else { line + skipped }, token)),
            select: self.select.reform(move |line| line + skipped),
            ..self
        }
    }
}

#[hook]
pub fn use_linked(form: Form) -> Linked {
    let (store, pointer, code) = (use_shared::<Store>(), use_shared::<Focus>(), use_shared::<Answer<Code>>());
    let (ties, reprint) = (use_shared::<Answer<Ties>>(), use_shared::<Answer<View>>());
    let place = pointer.place.or(store.selection());
    let is_in_sight = |place: &Place| !place.form.is_reprint() || open_reprint(&store) == Some(place.form);
    let related = place.filter(is_in_sight).and_then(|place| {
        let known =
            code.current().and_then(|code| relatives(code, ties.current(), reprint.current(), place, form));
        known.or((place.form == form).then(|| vec![place.line]))
    });
    let is_pointed_at = pointer.place.is_some_and(|place| place.form == form);
    let selected = store.selection().filter(|place| place.form == form).map(|place| place.line);
    let (on_point, on_select) = (pointer.dispatcher(), pointer.dispatcher());
    Linked {
        reveal: match place.filter(|_| related.is_some() && !pointer.has_left) {
            None => Reveal::No,
            Some(_) if pointer.place.is_some() => Reveal::Pointed,
            Some(place) => Reveal::Selected(place, pointer.selections),
        },
        related: related.unwrap_or_default().into(),
        selected,
        token: if is_pointed_at { pointer.token.clone() } else { String::new() },
        point: Callback::from(move |(line, token)| {
            on_point.dispatch(if line == 0 { Move::Leave } else { Move::Point(Place { form, line }, token) });
        }),
        select: Callback::from(move |line| {
            on_select.dispatch(Move::Select);
            if store.selection() != Some(Place { form, line }) {
                store.dispatch(Action::Select(Place { form, line }));
            }
        }),
    }
}

/// A reprint is no step of the compiler, so it is related to the other forms through the source.
fn relatives(
    code: &Code,
    ties: Option<&Ties>,
    reprint: Option<&View>,
    place: Place,
    form: Form,
) -> Option<Vec<u32>> {
    let compiled = |place, form| match ties {
        Some(ties) => ties.relatives(&code.views, place, form),
        None => code.views.relatives(place, form),
    };
    Some(match (place.form, form) {
        (from, to) if from.is_reprint() && from == to => vec![place.line],
        (from, _) if from.is_reprint() => {
            let origins = reprint?.origins.iter().filter(|origin| origin.0 == place.line);
            let lines =
                origins.flat_map(|origin| compiled(Place { form: Form::Source, line: origin.2 }, form));
            BTreeSet::from_iter(lines).into_iter().collect()
        }
        (_, to) if to.is_reprint() => {
            let in_source = compiled(place, Form::Source);
            let origins = reprint?.origins.iter().filter(|origin| in_source.binary_search(&origin.2).is_ok());
            origins.map(|origin| origin.0).collect()
        }
        _ => compiled(place, form),
    })
}
