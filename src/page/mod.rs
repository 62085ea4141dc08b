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
mod verdicts;
mod widgets;

use yew::prelude::*;

use crate::query::{Code, Compile, File, Progress, Ran, ReadFile, Run, Tie};
use crate::ties::Ties;
use answer::{Answer, use_answer, use_progress};
use chrome::{Inspector, Notices, Summary, Toolbar};
use focus::{Focus, Pointer};
use store::{Action, State, Store};
use verdicts::{Verdicts, use_verdicts};

pub fn start() {
    yew::Renderer::<App>::new().render();
}

#[component]
fn App() -> Html {
    let store = use_reducer(State::at_load);
    use_effect_with((), {
        let store = store.dispatcher();
        move |()| {
            let listener = gloo_events::EventListener::new(&host::window(), "hashchange", move |_| {
                store.dispatch(Action::OpenLink(host::fragment()));
            });
            move || drop(listener)
        }
    });
    use_file_opening(&store);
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

/// Opens each file that is dropped or chosen. The worker reads it, since it has the recogniser.
#[hook]
fn use_file_opening(store: &Store) {
    let latest = use_mut_ref(|| store.clone());
    latest.replace(store.clone());
    let reading = use_mut_ref(|| None);
    use_effect_with((), move |()| {
        host::on_file(move |bytes| {
            let store = latest.borrow().clone();
            let Some(bytes) = bytes else {
                let notice = format!("The file is over the limit of {} MB.", host::LARGEST_FILE_MB);
                return store.dispatch(Action::Notify(Some(notice)));
            };
            let session = store.session().clone();
            let open = move |file: lab::Result<File>| match file {
                Ok(file) => store.dispatch(Action::OpenFile(file)),
                Err(error) => {
                    store.dispatch(Action::Notify(Some(format!("The file was not opened: {}.", error.cause))))
                }
            };
            reading.replace(Some(engine::ask(session, ReadFile(bytes), open)));
        });
    });
}

/// Provides what most panes need: the main answers, the pointer and the worker's progress.
#[component]
fn Workbench() -> Html {
    let code = use_answer(Some(Compile));
    let store = use_shared::<Store>();
    let is_blank = store.session().source.is_empty();
    let ran = use_answer(Some(Run));
    let verdicts = use_verdicts(&store, &code, &ran);
    let has_others_code =
        |code: &Code| code.has_nir && (code.mesa_listing.is_some() || store.session().run.listing.is_some());
    let ties = use_answer(code.current().is_some_and(has_others_code).then_some(Tie));
    let (pointer, progress) = (use_reducer_eq(Pointer::default), use_progress());
    html! {
        <ContextProvider<Answer<Code>> context={code}>
        <ContextProvider<Answer<Ran>> context={ran}>
        <ContextProvider<Verdicts> context={verdicts}>
        <ContextProvider<Answer<Ties>> context={ties}>
        <ContextProvider<Focus> context={pointer}>
        <ContextProvider<Option<Progress>> context={progress}>
            <div class={classes!("app", is_blank.then_some("blank"))}>
                <header><Toolbar /><Summary /><Notices /></header>
                <layout::Columns />
                <Inspector />
            </div>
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
