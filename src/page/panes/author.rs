//! Writing an exercise: its file, and the link to hand out.

use lab::ErrorKind;
use yew::prelude::*;

use super::lesson;
use crate::page::answer::{Answer, use_answer};
use crate::page::engine::ask;
use crate::page::store::{Action, Store, act};
use crate::page::widgets::{CopyButton, Editor, Mark, hint};
use crate::page::{host, use_shared};
use crate::query::{Code, DraftExercise, ExerciseLink};

#[component]
pub fn Author() -> Html {
    let (store, code, drafting) = (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_mut_ref(|| None));
    let file = store.session().exercise.clone();
    let link = use_answer(file.is_some().then_some(ExerciseLink));
    let edit = act(&store, |text: String| {
        Action::edit(|session| session.exercise = Some(text).filter(|text| !text.is_empty()))
    });
    let slots = code.current().and_then(|code| code.machine.figures.get("instrs").copied());
    let draft = {
        let (store, edit) = (store.clone(), edit.clone());
        move |_| {
            let edit = edit.clone();
            let take = move |file: lab::Result<String>| file.into_iter().for_each(|file| edit.emit(file));
            drafting.replace(slots.map(|slots| ask(store.session().clone(), DraftExercise(slots), take)));
        }
    };
    let marks = Vec::from_iter(Mark::of_error(link.error().filter(|_| link.is_current), ErrorKind::Exercise));
    let ways_out = link.latest().zip(file.clone()).map(|(fragment, file)| {
        let (store, saved) = (store.clone(), file.clone());
        html! {
            <>
                <CopyButton label="Copy the students' link" text={format!("{}#{fragment}", host::address())} />
                <button onclick={move |_| lesson::start(&store, file.clone(), None)}>{"Try it"}</button>
                <button onclick={move |_| host::download("exercise.toml", saved.as_bytes())}>{"Save the file"}</button>
            </>
        }
    });
    html! {
        <>
            <fieldset class="controls" disabled={file.is_some() && !link.is_current}>
                if file.is_none() { <button class="primary" disabled={slots.is_none()} onclick={draft}>{"Start from this shader"}</button> }
                {ways_out}
                <a href="docs/exercises.html" target="_blank" rel="noopener">{"The format"}</a>
            </fieldset>
            <Editor label="Exercise" is_like_c=true invitation="Or paste an exercise's file here." holds={ErrorKind::Exercise}
                text={file.clone().unwrap_or_default()} {marks} {edit} />
            if file.is_some() { {hint("Try it opens the file's own shader, as a student gets it. Back returns here.")} }
        </>
    }
}
