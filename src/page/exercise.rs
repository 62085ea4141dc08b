//! The exercise that the work on screen is an answer to.

use std::rc::Rc;

use workbench::exercise::Brief;
use yew::prelude::*;

use super::engine::{answer_to, ask};
use super::store::{Action, Store};
use super::work::Work;
use crate::query::{ReadExercise, StartExercise};

/// `None` without an exercise, and until its file has first been read.
pub type ReadBrief = Option<Rc<lab::Result<Brief>>>;

/// Reads the file whenever that changes, and locks what it says.
#[hook]
pub fn use_brief(store: &Store) -> ReadBrief {
    let (read, file) = (use_state(|| None), store.session().exercise.clone());
    let (setter, visit) = (read.setter(), store.visit);
    use_effect_with(file.clone(), move |file| {
        let ticket = file.clone().map(|file| {
            ask(Rc::default(), ReadExercise(file.clone()), move |brief| {
                setter.set(Some((file, visit, Rc::new(brief))))
            })
        });
        move || drop(ticket)
    });
    // While its author types, the last reading stands.
    let is_of_this =
        |(read, then, _): &(String, u32, _)| file.as_ref().is_some_and(|file| file == read || *then == visit);
    let brief = (*read).clone().filter(is_of_this).map(|(.., brief)| brief);
    let open_parts = brief.as_deref().and_then(|brief| brief.as_ref().ok()).map(|brief| brief.edit.clone());
    let dispatcher = store.dispatcher();
    use_effect_with((open_parts, visit), move |(parts, _)| {
        dispatcher.dispatch(Action::Unlock(parts.clone()))
    });
    brief
}

/// The work that a student starts from.
pub async fn work_of(file: String) -> lab::Result<Work> {
    let (title, session) = answer_to(Rc::default(), StartExercise(file)).await?;
    Ok(Work::new(&title, serde_json::from_str(&session).unwrap_or_default()))
}
