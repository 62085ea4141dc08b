//! Choosing what to work on.

use yew::prelude::*;

use super::kept::KeptWork;
use crate::lessons::{EXAMPLES, LESSONS, SOURCES_ALONE};
use crate::page::store::{Action, Store, act};
use crate::page::work::Work;
use crate::page::{examples, host, use_shared};

#[component]
pub fn Choices() -> Html {
    let store = use_shared::<Store>();
    let open = |work: Work| {
        act(&store, move |_| {
            host::close_popovers();
            Action::Open(work.clone())
        })
    };
    let source = |name: &'static str, shows: &'static str, text: &str| {
        html! { <button onclick={open(examples::in_source_language(name, text))}><b>{name}</b><span>{shows}</span></button> }
    };
    html! {
        <>
            <div class="controls">
                <button onclick={open(examples::blank())}>{"Empty editor"}</button>
                <input type="file" multiple=true aria-label="Open a file" onchange={|_| host::close_popovers()} />
            </div>
            <div class="shelves">
                <div>
                    <h2>{"Examples"}</h2>
                    <ul class="choices">
                        for example in EXAMPLES {
                            <li class="two-forms">
                                {source(example.name, example.shows, example.glsl)}
                                <button aria-label={format!("NIR of {}", example.name)} title="Its NIR and Mesa's listing"
                                    onclick={open(examples::example(example))}>{"NIR"}</button>
                            </li>
                        }
                        for [name, shows, text] in SOURCES_ALONE { <li>{source(name, shows, text)}</li> }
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
            <KeptWork />
        </>
    }
}
