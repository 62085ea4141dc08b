//! The variant key and the debug flags, from the compiler's own tables.

use lab::{Setting, Spelling};
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act, set_member};
use crate::page::use_shared;
use crate::page::widgets::{checkbox, hint, number_field, select};
use crate::query::Code;

fn described(control: Html, setting: &Setting) -> Html {
    html! {
        <div class="option">
            <div>{control}</div>
            <p class="hint">{&setting.doc}if let Some(why) = &setting.idle_because { <i>{format!("Here {why}.")}</i> }</p>
        </div>
    }
}

#[component]
pub fn KeyFields() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let options = &store.session().options;
    let control = |name: &String, most: u32| {
        let (value, key) = (options.key.get(name).copied().unwrap_or(0), name.clone());
        let set = act(&store, move |value: u64| {
            let key = key.clone();
            Action::configure(move |session| {
                session.options.key.insert(key, value as u32);
                session.options.key.retain(|_, value| *value != 0);
            })
        });
        if most == 1 {
            checkbox(name, value != 0, set.reform(u64::from))
        } else {
            number_field(name, value.into(), most.into(), set)
        }
    };
    let field = |field: &Setting| {
        // Sixteen swizzles would bury the rest, so they are listed only where they matter or are set.
        let is_listed = |(index, name): &(usize, &String)| {
            *index == 0 || field.idle_because.is_none() || options.key.contains_key(*name)
        };
        described(
            field
                .names
                .iter()
                .enumerate()
                .filter(is_listed)
                .map(|(_, name)| control(name, field.most))
                .collect(),
            field,
        )
    };
    let fields = lab::key_fields(options, code.latest().map(|code| code.machine.stage.as_str()));
    let (live, idle): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.idle_because.is_none());
    html! {
        <>
            <h2>{"Variant key"}</h2>
            {hint("State outside the shader that changes its code.")}
            {for live.into_iter().map(field)}
            <h2>{"No effect on this GPU and stage"}</h2>
            {for idle.into_iter().map(field)}
        </>
    }
}

#[component]
pub fn DebugFlags() -> Html {
    let store = use_shared::<Store>();
    let options = &store.session().options;
    let control = |name: &String| {
        let flag = name.clone();
        let set = act(&store, move |on| {
            let flag = flag.clone();
            Action::configure(move |session| set_member(&mut session.options.debug, flag, on))
        });
        checkbox(name, options.debug.contains(name), set)
    };
    html! {
        <>
            <h2>{"Debug flags"}</h2>
            {hint("As in Mesa's IR3_SHADER_DEBUG: each rules out a part of the compiler as the cause of a fault.")}
            for flag in lab::debug_flags(options) { {described(flag.names.iter().map(control).collect(), &flag)} }
            <h2>{"Listings"}</h2>
            {spelling(&store)}
        </>
    }
}

fn spelling(store: &Store) -> Html {
    const CHOICES: [(Option<Spelling>, &str); 3] = [
        (None, "as in the pasted log"),
        (Some(Spelling::Mesa25_0), "Mesa 25.0"),
        (Some(Spelling::Mesa26_1), "Mesa 26.1"),
    ];
    let chosen = CHOICES
        .iter()
        .find(|(spelling, _)| *spelling == store.session().options.spelling)
        .map_or("", |choice| choice.1);
    let choose = act(store, |name: String| {
        let spelling = CHOICES.iter().find(|choice| choice.1 == name).and_then(|choice| choice.0);
        Action::configure(move |session| session.options.spelling = spelling)
    });
    select("Spelling", chosen, CHOICES.map(|(_, name)| (name, name)), choose)
}
