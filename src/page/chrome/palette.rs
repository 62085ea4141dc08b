//! Every command by its name, and the shortcuts.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::entries::enter;
use crate::examples::{EXAMPLES, SOURCES_ALONE};
use crate::page::layout::{Arrangement, FOUR_VIEWS, PANES, presets};
use crate::page::store::{Action, Store};
use crate::page::widgets::value_of;
use crate::page::{examples, host, use_shared};

const ID: &str = "palette";
const MOST_SHOWN: usize = 12;
/// With Alt and Shift, a digit shows a view, and 0 all four.
const MODIFIERS: &str = "Alt+Shift+";

struct Command {
    title: String,
    /// Shown beside it, and searched too.
    about: String,
    run: Box<dyn Fn(&Store)>,
}

fn command(title: String, about: impl ToString, action: impl Fn(&Store) -> Action + 'static) -> Command {
    Command { title, about: about.to_string(), run: Box::new(move |store| store.dispatch(action(store))) }
}

fn commands(store: &Store) -> Vec<Command> {
    let mut all = Vec::new();
    for pane in PANES {
        let digit =
            FOUR_VIEWS.iter().position(|&id| id == pane.id).map(|index| format!("{MODIFIERS}{}", index + 1));
        all.push(command(
            format!("Show {}", pane.title),
            digit.unwrap_or_else(|| pane.plain_about()),
            |_| Action::Show(pane.id),
        ));
    }
    let layouts = presets::ALL.map(|preset| {
        let about =
            if *preset == presets::FOUR_AT_ONCE { format!("{MODIFIERS}0") } else { preset.about.to_owned() };
        command(format!("Layout: {}", preset.title), about, move |store| enter(store, preset))
    });
    let after_the_views = 1 + FOUR_VIEWS.len();
    all.splice(after_the_views..after_the_views, layouts);
    for (id, title) in
        [("share", "Share a link"), ("open", "Open work or a file"), ("panes", "Arrange the panes")]
    {
        all.push(Command {
            title: title.to_owned(),
            about: String::new(),
            run: Box::new(move |_| host::open_popover(id)),
        });
    }
    for [name, shows, text] in EXAMPLES.iter().map(|it| [it.name, it.shows, it.glsl]).chain(SOURCES_ALONE) {
        let open = move |store: &Store| {
            Action::Open(examples::in_layout_of(examples::in_source_language(name, text), &store.work))
        };
        all.push(command(format!("Open the example {name}"), shows, open));
    }
    for &pane in Arrangement::of(&store.work.view).slots().flatten() {
        all.push(command(format!("Close {}", pane.title), "", move |_| {
            Action::rearrange(move |panes| panes.close(pane))
        }));
    }
    let gpus = workbench::gpu_generations()
        .into_iter()
        .flat_map(|(generation, gpus)| gpus.into_iter().map(move |gpu| (generation, gpu)));
    all.extend(gpus.map(|(generation, gpu)| {
        command(format!("Compile for the {gpu}"), format!("GPU, {generation}"), move |_| {
            Action::choose_gpu(gpu.to_owned())
        })
    }));
    all
}

/// Those that have all the words, and first those that have them in their titles.
fn matching(store: &Store, sought: &str) -> Vec<Command> {
    let sought = sought.to_lowercase();
    let has_all = |text: String| sought.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let found = commands(store).into_iter().filter(|it| has_all(format!("{} {}", it.title, it.about)));
    let (named, described): (Vec<_>, Vec<_>) = found.partition(|it| has_all(it.title.clone()));
    named.into_iter().chain(described).take(MOST_SHOWN).collect()
}

#[hook]
fn use_shortcuts(store: &Store) {
    use_effect_with(store.dispatcher(), |store| {
        let store = store.clone();
        let press = move |event: &Event| {
            let Some(event) = event.dyn_ref::<KeyboardEvent>() else { return };
            let has_control = event.ctrl_key() || event.meta_key();
            let digit = event.code().strip_prefix("Digit").and_then(|digit| digit.parse::<usize>().ok());
            match digit.filter(|_| event.alt_key() && event.shift_key() && !has_control) {
                Some(0) => store.dispatch(Action::LayOut(&presets::FOUR_AT_ONCE)),
                Some(digit @ 1..=4) => store.dispatch(Action::Show(FOUR_VIEWS[digit - 1])),
                _ if has_control && !event.shift_key() && event.key() == "k" => host::open_popover(ID),
                _ => return,
            }
            event.prevent_default();
        };
        let listener = EventListener::new_with_options(
            &host::window(),
            "keydown",
            EventListenerOptions::enable_prevent_default(),
            press,
        );
        move || drop(listener)
    });
}

#[component]
pub fn Palette() -> Html {
    let (store, sought, cursor, is_open) =
        (use_shared::<Store>(), use_state_eq(String::new), use_state_eq(|| 0), use_state_eq(|| false));
    use_shortcuts(&store);
    let found = if *is_open { matching(&store, &sought) } else { Vec::new() };
    let (count, at) = (found.len(), (*cursor).min(found.len().saturating_sub(1)));
    let run = Callback::from({
        let store = store.clone();
        move |(sought, index): (String, usize)| {
            let Some(command) = matching(&store, &sought).into_iter().nth(index) else { return };
            host::close_popovers();
            (command.run)(&store);
        }
    });
    let ontoggle = {
        let (is_open, sought, cursor) = (is_open.setter(), sought.setter(), cursor.setter());
        move |event: Event| {
            let has_opened =
                event.target_unchecked_into::<web_sys::Element>().matches(":popover-open") == Ok(true);
            is_open.set(has_opened);
            if !has_opened {
                sought.set(String::new());
                cursor.set(0);
            }
        }
    };
    let oninput = {
        let (sought, cursor) = (sought.setter(), cursor.setter());
        move |event: InputEvent| {
            sought.set(value_of(&event));
            cursor.set(0);
        }
    };
    let onkeydown = {
        let (run, cursor) = (run.clone(), cursor.setter());
        move |event: KeyboardEvent| {
            match event.key().as_str() {
                "ArrowDown" => cursor.set((at + 1) % count.max(1)),
                "ArrowUp" => cursor.set((at + count.max(1) - 1) % count.max(1)),
                "Enter" => run.emit((value_of(&event), at)),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let option = |(index, Command { title, about, .. }): (usize, &Command)| {
        let sought = (*sought).clone();
        html! {
            <li id={format!("command-{index}")} role="option" aria-selected={(index == at).to_string()} onclick={run.reform(move |_| (sought.clone(), index))}>
                <b>{title}</b><span>{about}</span>
            </li>
        }
    };
    html! {
        <>
            <button popovertarget={ID} aria-keyshortcuts="Control+K Meta+K">{"Commands"}<kbd aria-hidden="true">{"Ctrl K"}</kbd></button>
            <div id={ID} popover="auto" class="menu" role="dialog" aria-label="Commands" {ontoggle}>
                <input role="combobox" aria-label="Command" aria-expanded="true" aria-controls="commands" autofocus=true
                    aria-activedescendant={(count > 0).then(|| format!("command-{at}"))} placeholder="Type a pane, a layout, an example or a GPU"
                    autocomplete="off" spellcheck="false" value={(*sought).clone()} {oninput} {onkeydown} />
                <ul id="commands" role="listbox" aria-label="Commands">{for found.iter().enumerate().map(option)}</ul>
                if *is_open && count == 0 { <p class="hint">{"No command has those words."}</p> }
            </div>
        </>
    }
}
