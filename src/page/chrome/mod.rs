//! What surrounds the panes.

mod inspector;
mod notices;
mod open;
mod options;
mod picker;
mod share;
mod summary;

use yew::prelude::*;

pub use inspector::Inspector;
pub use notices::Notices;
pub use summary::Summary;

use super::store::{Action, Store, act};
use super::widgets::{Menu, checkbox, select};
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
    html! {
        <div class="toolbar">
            <h1>{"ir3"}<span>{"lab"}</span></h1>
            if host::is_embedded() {
                <a href={host::address() + &host::fragment()} target="_blank" rel="noopener">{"Open in the playground"}</a>
            } else {
                <Menu id="open" title="Open"><open::Choices /></Menu>
                <span class="work-title">{&store.work.title}if store.work.edited { {" (edited)"} }</span>
            }
            <picker::ShaderPicker />
            <span class="spacer" />
            {select("GPU", &options.gpu, lab::gpu_names().into_iter().map(|name| (name, name)), choose_gpu)}
            <Menu id="key" title={counted("Variant key", options.key.len())}><options::KeyFields /></Menu>
            <Menu id="debug" title={counted("Debug flags", options.debug.len())}><options::DebugFlags /></Menu>
            <span title="Searches for better code, which takes longer">{checkbox("Best effort", options.effort == lab::Effort::Best, try_harder)}</span>
            if !host::is_embedded() {
                <Menu id="about" title="About">{about()}</Menu>
                <Menu id="share" title="Share" primary=true><share::Share /></Menu>
            }
        </div>
    }
}

fn about() -> Html {
    html! {
        <>
            <h2>{"ir3lab "}{env!("CARGO_PKG_VERSION")}</h2>
            <p>{"Paste the NIR that Mesa prints, or a whole log made with "}<code>{"IR3_SHADER_DEBUG=disasm"}</code>
                {". It is compiled for an Adreno GPU and run on an emulator, all in this page: nothing is uploaded."}</p>
            <p>{"The compiler is not Mesa's, and nothing here has been measured on a device. Issue slots and sync rules \
                 are those that Mesa documents; the latencies of textures, memory and the SFU are estimates."}</p>
            <p>{"Point at a line, or select one with a click or the arrow keys, to see where it came from and what \
                 became of it. The strip at the bottom explains it."}</p>
        </>
    }
}
