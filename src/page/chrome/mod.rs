//! What surrounds the panes.

mod arranger;
mod entries;
mod inspector;
mod kept;
mod notices;
mod open;
mod options;
mod palette;
mod picker;
mod share;
mod slide;
mod summary;
mod welcome;

use workbench::exercise::Part;
use yew::prelude::*;

pub use inspector::Inspector;
pub use notices::Notices;
pub use summary::Summary;
pub use welcome::Welcome;

use super::layout::Arrangement;
use super::layout::presets::PLAIN;
use super::store::{Action, Store, act};
use super::widgets::{Menu, checkbox, grouped_select};
use super::{host, use_shared};

#[component]
pub fn Toolbar() -> Html {
    let store = use_shared::<Store>();
    let options = &store.session().options;
    let choose_gpu = act(&store, Action::choose_gpu);
    let try_harder = act(&store, |best| {
        Action::configure(move |session| {
            session.options.effort = if best { lab::Effort::Best } else { lab::Effort::Fast }
        })
    });
    let counted =
        |title: &str, count| if count == 0 { title.to_owned() } else { format!("{title} ({count})") };
    let is_for_experts = match store.session().exercise {
        Some(_) => !store.is_locked(Part::Options),
        None => {
            store.view(PLAIN) != Some(true)
                || !options.key.is_empty()
                || !options.debug.is_empty()
                || options.effort == lab::Effort::Best
        }
    };
    if host::is_slide() {
        return Html::default();
    }
    html! {
        <div class="toolbar">
            <entries::Home />
            if host::is_embedded() {
                <share::WayOut />
            } else {
                <entries::Entries />
                <Menu id="open" title="Open"><open::Choices /></Menu>
                <span class="work-title" title="Name and earlier versions">
                    <Menu id="piece" title={format!("{} ▾", store.work.name())}><kept::ThisPiece /></Menu>
                </span>
            }
            <picker::ShaderPicker />
            <span class="spacer" />
            <fieldset disabled={store.is_locked(Part::Gpu)}>{grouped_select("GPU", &options.gpu, &workbench::gpu_generations(), choose_gpu)}</fieldset>
            if is_for_experts {
                <Menu id="key" title={counted("Variant key", options.key.len())}><options::KeyFields /></Menu>
                <Menu id="debug" title={counted("Debug flags", options.debug.len())}><options::DebugFlags /></Menu>
                <span title="Searches for better code, which takes longer">{checkbox("Best effort", options.effort == lab::Effort::Best, try_harder)}</span>
            }
            {switched_off(&store)}
            {out_of_sight(&store)}
            if !host::is_embedded() {
                <a href="docs/index.html" target="_blank" rel="noopener">{"Docs"}</a>
                <Menu id="about" title="About">{about()}</Menu>
                <Menu id="share" title="Share" primary=true><share::Share /></Menu>
            }
        </div>
    }
}

/// Names what changes the code from a pane that is not shown, and leads there.
fn out_of_sight(store: &Store) -> Html {
    let (session, panes) = (store.session(), Arrangement::of(&store.work.view));
    let settings = [
        ("rules", session.options.rules.as_ref().map(|_| "With your rules".to_owned())),
        ("allocator", session.options.max_regs.map(|most| format!("Register limit {most}"))),
        ("scheduler", (!session.options.orders.is_empty()).then(|| "Ordered by hand".to_owned())),
        ("lesson", session.exercise.as_ref().map(|_| "In an exercise".to_owned())),
    ];
    let button = |(pane, label): (&'static str, Option<String>)| {
        let label = label.filter(|_| !panes.shows(pane))?;
        Some(
            html! { <button class="reminder" onclick={act(store, move |_| Action::Show(pane))}>{label}</button> },
        )
    };
    settings.into_iter().filter_map(button).collect()
}

/// Says which passes do not run, and lets them run again.
fn switched_off(store: &Store) -> Html {
    let skipped = Vec::from_iter(store.session().options.skip.iter().map(String::as_str));
    let names = skipped.join(", ");
    let label = match skipped.len() {
        0 => return Html::default(),
        1 => format!("Without {names} ✕"),
        count => format!("Without {count} passes ✕"),
    };
    let onclick = act(store, |_| Action::configure(|session| session.options.skip.clear()));
    html! { <button aria-pressed="true" title={format!("Switch {names} on again")} {onclick}>{label}</button> }
}

fn about() -> Html {
    html! {
        <>
            <h2>{"ir3lab "}{env!("CARGO_PKG_VERSION")}</h2>
            <p>{"Paste GLSL, Shadertoy code, WGSL, SPIR-V, the NIR that Mesa prints, or a whole log made with "}<code>{"IR3_SHADER_DEBUG=disasm"}</code>
                {". It is compiled for an Adreno GPU and run on an emulator, all in this page: nothing is uploaded."}</p>
            <p>{"The compiler is not Mesa's, and nothing here has been measured on a device. Issue slots and sync rules \
                 are those that Mesa documents; the latencies of textures, memory and the SFU are estimates."}</p>
            <p>{"Point at a line, or select one with a click or the arrow keys, to see where it came from and what \
                 became of it. The strip at the bottom explains it."}</p>
            <p>{"Ctrl+K, or ⌘K on a Mac, lists all commands and their shortcuts."}</p>
        </>
    }
}
