//! Choosing what to work on.

use yew::prelude::*;

use crate::lessons::{EXAMPLES, LESSONS};
use crate::page::answer::use_answer;
use crate::page::shelf::{self, Work};
use crate::page::store::{Action, Store, act};
use crate::page::widgets::select;
use crate::page::{examples, host, use_shared};
use crate::query::Shaders;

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

/// Offers the shaders of a log that has several, and the GPU that the log seems to be from.
#[component]
pub fn ShaderPicker() -> Html {
    let (store, shaders) = (use_shared::<Store>(), use_answer(Some(Shaders)));
    let Some(shaders) = shaders.latest() else { return Html::default() };
    let named = shaders.iter().map(|shader| {
        let remark = if shader.internal {
            " (the driver's own)"
        } else if shader.whole {
            ""
        } else {
            " (cut off)"
        };
        (shader.number.to_string(), format!("{}. {} {}{remark}", shader.number, shader.stage, shader.name))
    });
    let choose = act(&store, |number: String| {
        Action::configure(move |session| session.options.shader = number.parse().ok())
    });
    let default = shaders.iter().find(|shader| shader.default).map(|shader| shader.number);
    let chosen = store.session().options.shader.or(default).unwrap_or_default();
    let gpu = shaders.iter().find(|shader| shader.number == chosen).and_then(|shader| shader.gpu.clone());
    let offer = gpu.filter(|gpu| *gpu != store.session().options.gpu).map(|gpu| {
        let label = format!("The log suggests {gpu}");
        html! { <button onclick={act(&store, move |_| Action::choose_gpu(gpu.clone()))}>{label}</button> }
    });
    html! { <>if shaders.len() > 1 { {select("Shader", &chosen.to_string(), named, choose)} }{offer}</> }
}
