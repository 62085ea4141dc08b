//! Choosing within a log or a dump: the shader, the GPU, and an address.

use lab::ShaderEntry;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::page::answer::use_answer;
use crate::page::engine::ask;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{select, sentence};
use crate::query::{Contents, Locate, Located, Shaders};
use crate::views::{Form, Place};

/// Offers the shaders of a log that has several, and the GPU that the log seems to be from.
#[component]
pub fn ShaderPicker() -> Html {
    let (store, contents) = (use_shared::<Store>(), use_answer(Some(Shaders)));
    use_dumped_gpu(&store, contents.latest());
    use_existing_shader(&store, contents.current());
    let Some(Contents { shaders, dumped_gpu }) = contents.latest() else { return Html::default() };
    let named = shaders.iter().map(|shader| (shader.number.to_string(), title(shader)));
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
    html! {
        <>
            if shaders.len() > 1 { {select("Shader", &chosen.to_string(), named, choose)} }
            if dumped_gpu.is_some() { <AddressField /> }
            {offer}
        </>
    }
}

fn title(shader: &ShaderEntry) -> String {
    let parts = [
        shader.address.as_deref(),
        Some(&*shader.stage).filter(|&stage| stage != "unknown"),
        Some(&*shader.name),
        shader.internal.then_some("(the driver's own)"),
        (!shader.whole).then_some("(cut off)"),
    ];
    format!("{}. {}", shader.number, Vec::from_iter(parts.into_iter().flatten()).join(" ").trim())
}

/// Switches to the GPU of a dump when that comes in. What a link or stored work has chosen is left alone.
#[hook]
fn use_dumped_gpu(store: &Store, contents: Option<&Contents>) {
    let store = store.clone();
    use_effect_with(contents.and_then(|it| it.dumped_gpu.clone()), move |gpu| {
        if let Some(gpu) =
            gpu.clone().filter(|gpu| store.is_source_new && *gpu != store.session().options.gpu)
        {
            store.dispatch(Action::choose_gpu(gpu));
        }
    });
}

/// Forgets a number that was chosen in another text, and that this one does not have.
#[hook]
fn use_existing_shader(store: &Store, contents: Option<&Contents>) {
    let chosen = store.session().options.shader.zip(contents);
    let store = store.dispatcher();
    use_effect_with(chosen.is_some_and(|(number, it)| number as usize > it.shaders.len()), move |&is_gone| {
        if is_gone {
            store.dispatch(Action::configure(|session| session.options.shader = None));
        }
    });
}

/// Opens the shader that holds an address, and selects the instruction there.
#[component]
fn AddressField() -> Html {
    let (store, asking) = (use_shared::<Store>(), use_mut_ref(|| None));
    let onchange = move |event: Event| {
        let text = event.target_unchecked_into::<HtmlInputElement>().value();
        let Ok(address) = u64::from_str_radix(text.trim().trim_start_matches("0x"), 16) else {
            let notice =
                (!text.is_empty()).then(|| "Type an address, or an offset in bytes, in hex.".to_owned());
            return store.dispatch(Action::Notify(notice));
        };
        let dispatcher = store.dispatcher();
        let go = move |located: lab::Result<Located>| {
            dispatcher.dispatch(Action::Notify(located.as_ref().err().map(|error| sentence(&error.cause))));
            if let Ok(Located { shader, line }) = located {
                dispatcher.dispatch(Action::configure(move |session| session.options.shader = Some(shader)));
                dispatcher.dispatch(Action::Select(Place { form: Form::Scheduled, line }));
            }
        };
        asking.replace(Some(ask(store.session().clone(), Locate(address), go)));
    };
    html! { <label class="field address"><span>{"Go to address"}</span><input placeholder="0x" spellcheck="false" {onchange} /></label> }
}
