//! Has the worker change the inputs, since it knows their types and they may be large.

use std::cell::RefCell;
use std::rc::Rc;

use inspect::Picture;
use inspect::inputs::{Change, List, Takes};
use lab::link::Session;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use crate::page::engine::{Ticket, ask};
use crate::page::host::{self, InputFile};
use crate::page::store::{Action, Store};
use crate::query::ChangeInputs;

/// As much as a buffer can hold.
const LARGEST_FILE: u32 = 16 << 20;

/// Changes whose answer has not come yet.
struct Pending {
    visit: u32,
    session: Rc<Session>,
    changes: Vec<Change>,
    _ticket: Ticket,
}

thread_local! {
    /// It is not in a component, since leaving a field for another tab both makes a change and ends the pane.
    static PENDING: RefCell<Option<Pending>> = RefCell::default();
}

fn has_same_inputs(one: &Session, other: &Session) -> bool {
    (one.options.shader, &one.run.inputs) == (other.options.shader, &other.run.inputs)
}

/// An action that overwrites inputs wholesale. Those that the user has given can be brought back.
pub fn replace_inputs(session: &Session, replace: impl FnOnce(&mut Session) + 'static) -> Action {
    if session.run.inputs.is_some() {
        Action::discard("the typed inputs", replace)
    } else {
        Action::configure(replace)
    }
}

/// A change that overtakes others is asked for together with them, so that none is lost.
pub fn change(store: &Store, change: Change) {
    let (visit, session, store) = (store.visit, store.session().clone(), store.dispatcher());
    let earlier = PENDING.take().filter(|it| it.visit == visit && has_same_inputs(&it.session, &session));
    let mut changes = earlier.map(|pending| pending.changes).unwrap_or_default();
    changes.push(change);
    let (asked, count) = (session.clone(), changes.len());
    let receive = move |json: lab::Result<String>| {
        let latest = PENDING.with_borrow_mut(|pending| pending.take_if(|it| it.changes.len() == count));
        let Some(Pending { changes, .. }) = latest else { return };
        let json = match json {
            Ok(json) => json,
            Err(error) => {
                return store.dispatch(notice(format!("The inputs were not changed: {}.", error.cause)));
            }
        };
        let is_wholesale = changes.iter().any(|change| !matches!(change, Change::Word { .. }));
        let overwrites = is_wholesale && asked.run.inputs.is_some();
        let set = move |session: &mut Session| {
            if has_same_inputs(session, &asked) {
                session.run.inputs = Some(json);
            }
        };
        let action = if overwrites { Action::discard("the typed inputs", set) } else { Action::edit(set) };
        store.dispatch(Action::During(visit, action.into()));
    };
    let ticket = ask(session.clone(), ChangeInputs(changes.clone()), receive);
    PENDING.set(Some(Pending { visit, session, changes, _ticket: ticket }));
}

fn notice(text: String) -> Action {
    Action::Notify(Some(text))
}

/// Puts the file of a drop or of a file input into a list. `store` gives the state as it is once that has been read.
pub fn take_file(store: Rc<RefCell<Store>>, event: &Event, list: List, takes: Takes) {
    event.prevent_default();
    let longest_side = match takes {
        Takes::Words => None,
        Takes::Picture { longest_side } => Some(longest_side),
    };
    // A drop gives its file away only during the event.
    let reading =
        wasm_bindgen_futures::JsFuture::from(host::take_input_file(event, LARGEST_FILE, longest_side));
    wasm_bindgen_futures::spawn_local(async move {
        let (read, store) = (reading.await, store.borrow().clone());
        let file: InputFile = match read {
            Ok(file) if file.is_undefined() => return,
            Ok(file) => file.unchecked_into(),
            Err(cause) => {
                let cause = cause.as_string().unwrap_or_else(|| "it could not be read".to_owned());
                return store.dispatch(notice(format!("The file was not taken: {cause}.")));
            }
        };
        change(
            &store,
            match (takes, file.text()) {
                (Takes::Words, Some(text)) => Change::Numbers(list, text),
                (Takes::Words, None) => Change::Bytes(list, file.bytes()),
                (Takes::Picture { .. }, _) => Change::Picture(
                    list,
                    Picture { width: file.width(), height: file.height(), rgba: file.bytes() },
                ),
            },
        );
    });
}
