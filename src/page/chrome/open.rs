//! Choosing what to work on.

use yew::prelude::*;

use super::kept::KeptWork;
use crate::examples::{EXAMPLES, SOURCES_ALONE, WELCOME};
use crate::page::store::{Action, Store, act};
use crate::page::work::Work;
use crate::page::{examples, host, use_shared};

#[component]
pub fn Choices() -> Html {
    let store = use_shared::<Store>();
    let open = |work: Work| {
        let work = examples::in_layout_of(work, &store.work);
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
                        <li>{source("welcome", "the flower of the first screen", WELCOME)}</li>
                    </ul>
                </div>
            </div>
            <KeptWork />
        </>
    }
}
