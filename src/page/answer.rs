//! How components get answers from the worker.

use std::rc::Rc;

use yew::prelude::*;

use super::engine::{ask, show_progress_with};
use super::store::Store;
use super::use_shared;
use crate::query::{Progress, Query, Role};

/// The latest answer to a query. While a newer one is on its way, it is not `is_current`.
pub struct Answer<T> {
    pub result: Option<Rc<lab::Result<T>>>,
    pub is_current: bool,
}

impl<T> Answer<T> {
    /// Possibly stale, so it must be shown as such.
    pub fn latest(&self) -> Option<&T> {
        self.result.as_deref()?.as_ref().ok()
    }

    pub fn current(&self) -> Option<&T> {
        self.latest().filter(|_| self.is_current)
    }

    pub fn error(&self) -> Option<&lab::Error> {
        self.result.as_deref()?.as_ref().err()
    }
}

impl<T: 'static> Answer<T> {
    /// Makes something of each row of the answer, without copying it.
    pub fn rows<R: Default>(&self, row: impl Fn(&T, u32) -> R + 'static) -> Callback<u32, R> {
        let answer = self.clone();
        Callback::from(move |number| answer.latest().map(|value| row(value, number)).unwrap_or_default())
    }
}

impl<T> Clone for Answer<T> {
    fn clone(&self) -> Self {
        Answer { result: self.result.clone(), is_current: self.is_current }
    }
}

impl<T> PartialEq for Answer<T> {
    fn eq(&self, other: &Self) -> bool {
        let address = |answer: &Self| answer.result.as_ref().map(Rc::as_ptr);
        self.is_current == other.is_current && address(self) == address(other)
    }
}

/// Keeps a query about the store's session answered. An answer about another piece is not even shown as stale.
#[hook]
pub fn use_answer<Q: Query>(query: Option<Q>) -> Answer<Q::Answer> {
    let store = use_shared::<Store>();
    let is_allowed = !store.paused || Q::ROLE == Role::Clerk;
    let asked = query.filter(|_| is_allowed).map(|query| (store.visit, store.session().clone(), query));
    let answered = use_state(|| None);
    // Not an effect, so that the worker need not wait until the page is drawn.
    let _ticket = use_memo(asked.clone(), |asked| {
        asked.clone().map(|question| {
            let ((_, session, query), answered) = (question.clone(), answered.setter());
            ask(session, query, move |result| answered.set(Some((question, Rc::new(result)))))
        })
    });
    let (question, result) = (*answered).clone().filter(|((visit, ..), _)| *visit == store.visit).unzip();
    Answer { result, is_current: asked.is_some() && question == asked }
}

/// What the worker has been doing for a noticeable time. Only one component can ask.
#[hook]
pub fn use_progress() -> Option<Progress> {
    let progress = use_state_eq(|| None);
    let setter = progress.setter();
    use_effect_with((), |()| show_progress_with(Callback::from(move |now| setter.set(now))));
    (*progress).clone()
}
