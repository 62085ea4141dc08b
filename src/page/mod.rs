//! The Yew app. It draws what the worker answers, and computes little itself.

mod answer;
mod chrome;
mod engine;
mod examples;
mod focus;
mod host;
mod layout;
mod panes;
mod shelf;
mod store;
mod widgets;

use yew::prelude::*;

use crate::query::{Code, Compile, Progress, Ran, Run};
use answer::{Answer, use_answer, use_progress};
use chrome::{Inspector, Notices, Summary, Toolbar};
use focus::{Focus, Pointer};
use store::{Action, State, Store};

pub fn start() {
    yew::Renderer::<App>::new().render();
}

#[component]
fn App() -> Html {
    let store = use_reducer(State::at_load);
    use_effect_with((), {
        let store = store.dispatcher();
        move |()| {
            let opener = store.clone();
            host::on_file(move |bytes| opener.dispatch(Action::OpenFile(bytes)));
            let listener = gloo_events::EventListener::new(&host::window(), "hashchange", move |_| {
                store.dispatch(Action::OpenLink(host::fragment()));
            });
            move || drop(listener)
        }
    });
    use_effect_with(store.is_as_linked, |is_as_linked| {
        if !is_as_linked {
            host::forget_fragment();
        }
    });
    html! {
        <ContextProvider<Store> context={store}>
            <Workbench />
        </ContextProvider<Store>>
    }
}

/// Provides what most panes need: the two main answers, the pointer and the worker's progress.
#[component]
fn Workbench() -> Html {
    let code = use_answer(Some(Compile));
    let is_blank = use_shared::<Store>().session().source.is_empty();
    let ran = use_answer(Some(Run));
    let (pointer, progress) = (use_reducer_eq(Pointer::default), use_progress());
    html! {
        <ContextProvider<Answer<Code>> context={code}>
        <ContextProvider<Answer<Ran>> context={ran}>
        <ContextProvider<Focus> context={pointer}>
        <ContextProvider<Option<Progress>> context={progress}>
            <div class={classes!("app", is_blank.then_some("blank"))}>
                <header><Toolbar /><Summary /><Notices /></header>
                <layout::Columns />
                <Inspector />
            </div>
        </ContextProvider<Option<Progress>>>
        </ContextProvider<Focus>>
        </ContextProvider<Answer<Ran>>>
        </ContextProvider<Answer<Code>>>
    }
}

/// A context that [`App`] or [`Workbench`] provides.
#[hook]
fn use_shared<T: Clone + PartialEq + 'static>() -> T {
    use_context().expect("every component is inside the workbench")
}
