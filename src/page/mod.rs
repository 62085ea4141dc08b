//! The Yew app. It draws what the worker answers, and computes little itself.

mod answer;
mod arrival;
mod chrome;
mod engine;
mod examples;
mod exercise;
mod focus;
mod host;
mod layout;
mod panes;
mod store;
mod verdicts;
mod widgets;
mod work;

use yew::prelude::*;

use crate::query::{Code, Compile, Progress, Ran, Run, Tie};
use crate::ties::Ties;
use answer::{Answer, use_answer, use_progress};
use chrome::{Inspector, Notices, Summary, Toolbar, Welcome};
use exercise::ReadBrief;
use focus::{Focus, Pointer};
use store::{State, Store};
use verdicts::{Verdicts, use_verdicts};

pub fn start() {
    wasm_bindgen_futures::spawn_local(async {
        yew::Renderer::<App>::with_props(AppProps { first: arrival::first_state().await }).render();
    });
}

#[derive(Properties, PartialEq)]
struct AppProps {
    first: State,
}

#[component]
fn App(AppProps { first }: &AppProps) -> Html {
    let store = use_reducer(|| first.clone());
    arrival::use_arrivals(&store);
    // The history's menu shows this title.
    use_effect_with(store.work.name().to_owned(), |name| {
        host::window().document().inspect(|page| page.set_title(&format!("{name} · ir3lab")));
    });
    html! {
        <ContextProvider<Store> context={store}>
            <Workbench />
        </ContextProvider<Store>>
    }
}

/// Provides what most panes need: the main answers, the pointer and the worker's progress.
#[component]
fn Workbench() -> Html {
    let code = use_answer(Some(Compile));
    let store = use_shared::<Store>();
    let states = [
        (store.session().source.is_empty(), "blank"),
        (host::is_slide(), "slide"),
        (store.view(layout::presets::PLAIN) == Some(true), "for-newcomers"),
    ];
    let ran = use_answer(Some(Run));
    let verdicts = use_verdicts(&store, &code, &ran);
    let has_others_code =
        |code: &Code| code.has_nir && (code.mesa_listing.is_some() || store.session().run.listing.is_some());
    let ties = use_answer(code.current().is_some_and(has_others_code).then_some(Tie));
    let brief = exercise::use_brief(&store);
    let (pointer, progress) = (use_reducer_eq(Pointer::default), use_progress());
    html! {
        <ContextProvider<Answer<Code>> context={code}>
        <ContextProvider<Answer<Ran>> context={ran}>
        <ContextProvider<Verdicts> context={verdicts}>
        <ContextProvider<Answer<Ties>> context={ties}>
        <ContextProvider<Focus> context={pointer}>
        <ContextProvider<Option<Progress>> context={progress}>
        <ContextProvider<ReadBrief> context={brief}>
            <div class={classes!("app", widgets::classes_where(states))}>
                <header><Toolbar /><Welcome /><Summary /><Notices /></header>
                <layout::Columns />
                if !host::is_slide() { <Inspector /> }
            </div>
        </ContextProvider<ReadBrief>>
        </ContextProvider<Option<Progress>>>
        </ContextProvider<Focus>>
        </ContextProvider<Answer<Ties>>>
        </ContextProvider<Verdicts>>
        </ContextProvider<Answer<Ran>>>
        </ContextProvider<Answer<Code>>>
    }
}

/// A context that [`App`] or [`Workbench`] provides.
#[hook]
fn use_shared<T: Clone + PartialEq + 'static>() -> T {
    use_context().expect("every component is inside the workbench")
}
