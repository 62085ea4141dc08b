//! Links, bug reports and downloads.

use yew::prelude::*;

use crate::export;
use crate::page::engine::{Answer, use_answer};
use crate::page::store::Store;
use crate::page::widgets::{answered, grouped};
use crate::page::{host, use_shared};
use crate::query::{Code, Link, Ran};
use crate::views::Form;

/// Chat and mail programs start to cut links at about this length.
const LONG_LINK: usize = 4000;

#[component]
pub fn Share() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let (link, outcome) = (use_answer(Some(Link { view: store.work.view.clone() })), use_state(String::new));
    let copy = |label: &'static str, what: &'static str, text: String| {
        let outcome = outcome.setter();
        let onclick = move |_| {
            let (copied, outcome) =
                (wasm_bindgen_futures::JsFuture::from(host::copy(&text)), outcome.clone());
            wasm_bindgen_futures::spawn_local(async move {
                outcome.set(copied.await.map_or("The browser did not allow copying.".to_owned(), |_| {
                    format!("Copied the {what}.")
                }));
            });
        };
        html! { <button {onclick} disabled={!link.is_current}>{label}</button> }
    };
    let download = |label: &str, name: &'static str, bytes: Vec<u8>| {
        html! { <button onclick={move |_| host::download(name, &bytes)}>{label}</button> }
    };
    let links = answered(&link, |fragment| {
        let url = format!("{}#{fragment}", host::address());
        let frame = format!(
            r#"<iframe src="{}?embed#{fragment}" width="100%" height="640" title="ir3lab"></iframe>"#,
            host::address()
        );
        html! {
            <>
                <input class="link" readonly=true aria-label="Link" value={url.clone()} />
                <p class="hint">
                    {grouped(url.len() as u64)}{" characters, which hold the text, options, inputs and views."}
                    if url.len() > LONG_LINK { {" That is long enough to be cut off on its way, so prefer the file; it opens here like any other."} }
                </p>
                <div class="controls">
                    {copy("Copy link", "link", url.clone())}
                    {copy("Copy bug report", "report, as Markdown", export::bug_report(store.session(), code.result.as_deref(), ran.latest(), &url))}
                    {copy("Copy embed code", "HTML", frame)}
                    if url.len() > LONG_LINK { {download("Save link as file", "ir3lab-link.txt", url.clone().into())} }
                </div>
            </>
        }
    });
    html! {
        <>
            <h2>{"Link"}</h2>
            {links}
            <p role="status" class="hint">{&*outcome}</p>
            if let Some(code) = code.current() {
                <h2>{"Download"}</h2>
                <div class="controls">
                    {download("Listing", "shader.txt", code.views.of(Form::Scheduled).text.whole().into())}
                    {download("Binary", "shader.bin", export::binary(&code.machine.hex))}
                    {download("For IR3_SHADER_OVERRIDE_PATH", "shader.asm", export::for_mesa(code.views.of(Form::Scheduled).text.whole()).into())}
                </div>
            }
        </>
    }
}
