//! Handing a link, or other text, to the user.

use yew::prelude::*;

use super::{grouped, hint};
use crate::page::host;

/// Chat and mail programs start to cut links at about this length.
const LONG_LINK: usize = 4000;

/// A link with its length, and ways to take it away; `more` are further buttons.
pub fn link_field(url: &str, more: Html) -> Html {
    let (is_long, file) = (url.len() > LONG_LINK, url.to_owned());
    let advice =
        " That is long enough to be cut off on its way, so prefer the file; it opens here like any other.";
    html! {
        <>
            <input class="link" readonly=true aria-label="Link" value={url.to_owned()} />
            {hint(&format!("{} characters, which hold the text, options, inputs and views.{}", grouped(url.len() as u64), if is_long { advice } else { "" }))}
            <div class="controls">
                <CopyButton label="Copy link" text={url.to_owned()} />
                if is_long { <button onclick={move |_| host::download("ir3lab-link.txt", file.as_bytes())}>{"Save link as file"}</button> }
                {more}
            </div>
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct CopyProps {
    pub label: &'static str,
    pub text: AttrValue,
}

#[component]
pub fn CopyButton(CopyProps { label, text }: &CopyProps) -> Html {
    let outcome = use_state(|| None);
    let (copied, setter) = (text.clone(), outcome.setter());
    let onclick = move |_| {
        let (copying, copied, setter) =
            (wasm_bindgen_futures::JsFuture::from(host::copy(&copied)), copied.clone(), setter.clone());
        wasm_bindgen_futures::spawn_local(async move {
            setter.set(Some((
                copied,
                if copying.await.is_ok() { "✓ Copied" } else { "✕ The browser forbids copying" },
            )));
        });
    };
    let outcome = outcome.as_ref().filter(|(copied, _)| copied == text).map(|(_, outcome)| *outcome);
    html! { <span class="field"><button {onclick}>{*label}</button><span role="status" class="hint">{outcome}</span></span> }
}
