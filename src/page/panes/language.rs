//! The strip above a source: its language, the options of that, and the other form of an example.

use std::collections::BTreeMap;

use lab::Options;
use lab::link::Session;
use workbench::Language;
use yew::prelude::*;

use crate::page::engine::ask;
use crate::page::store::{Action, Store, act, set_member};
use crate::page::widgets::{Menu, checkbox, hint, select, value_of};
use crate::page::{examples, use_shared};
use crate::query::ShowSpirv;

const STAGES: [(&str, &str); 7] = [
    ("", "as recognised"),
    ("vertex", "vertex"),
    ("tess_ctrl", "tess. control"),
    ("tess_eval", "tess. evaluation"),
    ("geometry", "geometry"),
    ("fragment", "fragment"),
    ("compute", "compute"),
];
const NO_HALF_FLOATS: &str = "nofp16";
const MOST_INCLUDES: usize = 50;

type Table = BTreeMap<String, String>;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// `None` for NIR and machine code.
    pub language: Option<Language>,
}

#[component]
pub fn LanguageBar(&Props { language }: &Props) -> Html {
    let store = use_shared::<Store>();
    use_shown_spirv(&store, language == Some(Language::SpirV));
    let twin = examples::other_form(&store.work).map(|(label, work)| {
        let work = examples::in_layout_of(work, &store.work);
        html! { <button onclick={act(&store, move |_| Action::Open(work.clone()))}>{label}</button> }
    });
    if language.is_none() && twin.is_none() {
        return Html::default();
    }
    html! {
        <div class="controls language">
            if let Some(language) = language {
                <Menu id="language" title={format!("{language} options")}><LanguageOptions language={Some(language)} /></Menu>
            }
            {twin}
        </div>
    }
}

/// Puts text that can be read above SPIR-V that has come as base64 or hex, so that there are lines to light up.
#[hook]
fn use_shown_spirv(store: &Store, is_spirv: bool) {
    let (dispatcher, visit) = (store.dispatcher(), store.visit);
    use_effect_with(is_spirv.then(|| store.session().clone()), move |session| {
        let ticket = session.clone().map(|asked| {
            ask(asked.clone(), ShowSpirv, move |shown| {
                let Ok(Some(text)) = shown else { return };
                let show = move |session: &mut Session| {
                    if session.source == asked.source {
                        session.source = text;
                    }
                };
                dispatcher.dispatch(Action::During(visit, Box::new(Action::configure(show))));
            })
        });
        move || drop(ticket)
    });
}

#[component]
fn LanguageOptions(&Props { language }: &Props) -> Html {
    let store = use_shared::<Store>();
    let (Session { source, options, .. }, is_glsl) = (&**store.session(), language == Some(Language::Glsl));
    let choose_stage = act(&store, |stage: String| {
        Action::configure(|session| session.options.stage = Some(stage).filter(|stage| !stage.is_empty()))
    });
    let narrow = act(&store, |is_on: bool| {
        Action::configure(move |session| {
            set_member(&mut session.options.debug, NO_HALF_FLOATS.to_owned(), !is_on)
        })
    });
    let constants = if language == Some(Language::Wgsl) { "Overrides" } else { "Specialisation constants" };
    html! {
        <>
            if is_glsl {
                {select("Stage", options.stage.as_deref().unwrap_or_default(), STAGES, choose_stage)}
                {assignments(&store, "Macros", "NAME=VALUE, one on each line", &options.defines, |options| &mut options.defines)}
            }
            {assignments(&store, constants, "NUMBER=VALUE or NAME=VALUE, one on each line", &options.spec, |options| &mut options.spec)}
            if language != Some(Language::Wgsl) {
                {checkbox("Compute mediump in 16 bits", !options.debug.contains(NO_HALF_FLOATS), narrow)}
            }
            if is_glsl { {includes(&store, source, &options.includes)} }
        </>
    }
}

fn text_area(label: String, placeholder: &'static str, value: String, onchange: Callback<String>) -> Html {
    html! {
        <label class="text-area">
            <span>{label}</span>
            <textarea rows="3" spellcheck="false" {placeholder} {value} onchange={onchange.reform(|event: Event| value_of(&event))} />
        </label>
    }
}

fn assignments(
    store: &Store,
    label: &str,
    form: &'static str,
    given: &Table,
    table: fn(&mut Options) -> &mut Table,
) -> Html {
    let set = act(store, move |text: String| {
        let pairs = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.split_once('=').unwrap_or((line, "1")));
        let read: Table =
            pairs.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).collect();
        Action::edit(move |session| *table(&mut session.options) = read)
    });
    text_area(
        label.to_owned(),
        form,
        given.iter().map(|(name, value)| format!("{name}={value}\n")).collect(),
        set,
    )
}

/// A place for the text of each file that the source, or another such file, includes.
fn includes(store: &Store, source: &str, files: &Table) -> Html {
    let texts = [source].into_iter().chain(files.values().map(String::as_str));
    let mut wanted = Table::new();
    for (name, _) in texts.flat_map(workbench::included_names).take(MOST_INCLUDES) {
        wanted.insert(name.to_owned(), files.get(name).cloned().unwrap_or_default());
    }
    let area = |(name, text): (String, String)| {
        let label = lab::printable(&name);
        let set = act(store, move |text: String| {
            let name = name.clone();
            Action::edit(move |session| drop(session.options.includes.insert(name, text)))
        });
        text_area(label, "Paste this file's text", text, set)
    };
    html! { if wanted.is_empty() { {hint("Each file that an #include names gets a place here.")} } else { {for wanted.into_iter().map(area)} } }
}
