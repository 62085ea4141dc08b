//! Choosing within a log or a dump: the shader, the GPU, and an address.

use lab::ShaderEntry;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::page::answer::use_answer;
use crate::page::engine::ask;
use crate::page::layout::presets::Kind;
use crate::page::store::{Action, Found, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{select, sentence};
use crate::query::{Contents, Locate, Located, Shaders};
use crate::views::{Form, Place};

/// Offers the shaders of a log that has several, and the GPU that the log seems to be from.
#[component]
pub fn ShaderPicker() -> Html {
    let (store, contents) = (use_shared::<Store>(), use_answer(Some(Shaders)));
    use_dumped_gpu(&store, contents.latest());
    use_reporting(&store, contents.current());
    let Some(Contents { shaders, dumped_gpu, fits_gpu, .. }) = contents.latest() else {
        return Html::default();
    };
    let named = shaders.iter().map(|shader| (shader.number.to_string(), title(shader)));
    let choose = act(&store, |number: String| Action::ChooseShader(number.parse().unwrap_or(1)));
    let chosen = chosen_number(&store, shaders);
    let gpu = shaders.iter().find(|shader| shader.number == chosen).and_then(|shader| shader.gpu.clone());
    let offer = gpu.filter(|gpu| !fits_gpu && *gpu != store.session().options.gpu).map(|gpu| {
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

fn chosen_number(store: &Store, shaders: &[ShaderEntry]) -> u32 {
    let default = shaders.iter().find(|shader| shader.default).map(|shader| shader.number);
    store.session().options.shader.or(default).unwrap_or_default()
}

fn about(shaders: &[ShaderEntry]) -> String {
    match shaders {
        [only] if only.stage == "unknown" => "machine code".to_owned(),
        [only] => format!("{} shader {:.60}", only.stage, only.name).trim_end().to_owned(),
        _ => format!("{} shaders", shaders.len()),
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

/// Tells the store what the source holds.
#[hook]
fn use_reporting(store: &Store, contents: Option<&Contents>) {
    let found = contents.map(|Contents { shaders, source_language, .. }| Found {
        kind: match source_language {
            Some(_) => Kind::SourceLanguage,
            None if shaders.len() > 1 || shaders.iter().any(|it| it.has_listing && !it.forms.is_empty()) => {
                Kind::Log
            }
            None => Kind::Nir,
        },
        about: about(shaders),
        shaders: shaders.len(),
        chosen: chosen_number(store, shaders),
    });
    let store = store.dispatcher();
    use_effect_with(found, move |found| {
        found.iter().for_each(|found| store.dispatch(Action::Found(found.clone())))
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
                dispatcher.dispatch(Action::ChooseShader(shader));
                dispatcher.dispatch(Action::Select(Place { form: Form::Scheduled, line }));
            }
        };
        asking.replace(Some(ask(store.session().clone(), Locate(address), go)));
    };
    html! { <label class="field address"><span>{"Go to address"}</span><input placeholder="0x" spellcheck="false" {onchange} /></label> }
}
