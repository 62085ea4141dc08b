//! Choosing what to work on.

use yew::prelude::*;

use crate::lessons::{EXAMPLES, LESSONS};
use crate::page::shelf::{self, Work};
use crate::page::store::{Action, Store, act};
use crate::page::{examples, host, use_shared};

#[component]
pub fn Choices() -> Html {
    let (store, redraw) = (use_shared::<Store>(), use_force_update());
    let open = |work: Work| {
        act(&store, move |_| {
            host::close_popovers();
            Action::Open(work.clone())
        })
    };
    let saved = shelf::all();
    let entry = |work: &Work| {
        let when =
            js_sys::Date::new(&(work.id as f64).into()).to_locale_string("default", &js_sys::Object::new());
        let (doomed, redraw) = (work.clone(), redraw.clone());
        let delete = move |_| {
            shelf::remove(&doomed);
            redraw.force_update();
        };
        html! {
            <li>
                <button onclick={open(work.clone())}><b>{&work.title}</b><span>{String::from(when)}</span></button>
                if work.id != store.work.id { <button onclick={delete}>{"Delete"}</button> }
            </li>
        }
    };
    html! {
        <>
            <div class="controls">
                <button onclick={open(examples::blank())}>{"Empty editor"}</button>
                <input type="file" aria-label="Open a file" onchange={|_| host::close_popovers()} />
            </div>
            <div class="shelves">
                <div>
                    <h2>{"Examples"}</h2>
                    <ul class="choices">
                        for example in EXAMPLES {
                            <li><button onclick={open(examples::example(example))}><b>{example.name}</b><span>{example.shows}</span></button></li>
                        }
                    </ul>
                </div>
                <div>
                    <h2>{"Lessons"}</h2>
                    <ol class="choices">
                        for (index, lesson) in LESSONS.iter().enumerate() {
                            <li><button onclick={open(examples::lesson(index))}><b>{format!("{}. {}", index + 1, lesson.title)}</b></button></li>
                        }
                    </ol>
                </div>
            </div>
            if !saved.is_empty() {
                <h2>{"Your work, kept in this browser"}</h2>
                <ul class="choices">{for saved.iter().map(entry)}</ul>
            }
        </>
    }
}
