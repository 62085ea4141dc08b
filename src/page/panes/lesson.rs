//! The lessons: each opens a shader, says what to look at, and offers one thing to try.

use yew::prelude::*;

use crate::lessons::LESSONS;
use crate::page::store::{Action, Store, act};
use crate::page::widgets::with_code;
use crate::page::{examples, use_shared};

#[component]
pub fn Lesson() -> Html {
    let store = use_shared::<Store>();
    let open = |index| act(&store, move |_| Action::Open(examples::lesson(index)));
    let Some((index, lesson)) =
        store.view("lesson").and_then(|index: usize| Some((index, LESSONS.get(index)?)))
    else {
        return html! {
            <ol class="choices scroll">
                for (index, lesson) in LESSONS.iter().enumerate() { <li><button onclick={open(index)}><b>{lesson.title}</b></button></li> }
            </ol>
        };
    };
    let has_tried = store.session().source == lesson.tried().source
        && (&store.session().options, &store.session().run) == (&lesson.tried().options, &lesson.tried().run);
    html! {
        <div class="scroll lesson">
            <h3>{format!("{}. {}", index + 1, lesson.title)}</h3>
            <p>{with_code(lesson.text)}</p>
            if has_tried { <p role="status">{with_code(lesson.outcome)}</p> }
            <div class="controls">
                if has_tried {
                    <button onclick={open(index)}>{"Undo"}</button>
                } else {
                    <button class="primary" onclick={act(&store, |_| Action::configure(|session| *session = lesson.tried()))}
                        disabled={store.work.edited}>{lesson.invitation}</button>
                }
                if index + 1 < LESSONS.len() { <button onclick={open(index + 1)}>{"Next lesson"}</button> }
                <button onclick={act(&store, |_| Action::View("lesson", String::new()))}>{"All lessons"}</button>
            </div>
        </div>
    }
}
