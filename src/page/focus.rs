//! The one line that all views follow: the one under the pointer, or else the selected one.

use std::rc::Rc;

use yew::prelude::*;

use super::answer::Answer;
use super::store::{Action, Store, act};
use super::use_shared;
use crate::query::Code;
use crate::ties::Ties;
use crate::views::{Form, Place};

pub type Focus = UseReducerHandle<Pointer>;

#[derive(Clone, Default, PartialEq)]
pub struct Pointer {
    pub place: Option<Place>,
    pub token: String,
    /// Once it has left, the views stay where they are, and do not jump back to the selection.
    has_left: bool,
}

impl Reducible for Pointer {
    type Action = Pointer;

    fn reduce(self: Rc<Self>, next: Pointer) -> Rc<Self> {
        next.into()
    }
}

/// What one view needs to take part.
#[derive(Clone, Default, PartialEq)]
pub struct Linked {
    /// The lines that are lit, in order.
    pub related: Rc<[u32]>,
    /// Whether to scroll them into view.
    pub reveal: bool,
    pub selected: Option<u32>,
    /// The token under the pointer, if that is in this form.
    pub token: String,
    /// Takes a line and a token; line 0 when the pointer leaves.
    pub point: Callback<(u32, String)>,
    pub select: Callback<u32>,
}

impl Linked {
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
    let place = pointer.place.or(store.selection());
    let ties = use_shared::<Answer<Ties>>();
    let relatives = code.current().zip(place).map(|(code, place)| match ties.current() {
        Some(ties) => ties.relatives(&code.views, place, form),
        None => code.views.relatives(place, form),
    });
    let is_pointed_at = pointer.place.is_some_and(|place| place.form == form);
    let dispatcher = pointer.dispatcher();
    let on_select = act(&store, move |line| Action::Select(Place { form, line }));
    Linked {
        related: relatives.unwrap_or_default().into(),
        reveal: !pointer.has_left,
        selected: store.selection().filter(|place| place.form == form).map(|place| place.line),
        token: if is_pointed_at { pointer.token.clone() } else { String::new() },
        point: Callback::from({
            let dispatcher = dispatcher.clone();
            move |(line, token)| {
                dispatcher.dispatch(Pointer {
                    place: (line > 0).then_some(Place { form, line }),
                    token,
                    has_left: line == 0,
                });
            }
        }),
        select: Callback::from(move |line| {
            dispatcher.dispatch(Pointer::default());
            on_select.emit(line);
        }),
    }
}
