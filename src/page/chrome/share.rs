//! Links, bug reports and downloads.

use yew::prelude::*;

use crate::bug_report::{self, Findings};
use crate::page::answer::{Answer, use_answer};
use crate::page::store::Store;
use crate::page::verdicts::Verdicts;
use crate::page::widgets::{CopyButton, answered, hint, link_field};
use crate::page::{host, use_shared};
use crate::query::{Binary, Code, Computerator, Link, Override, Ran};
use crate::ties::Ties;
use crate::views::Form;

/// The fragment of a link to what is on screen. It needs no answer from the compiler.
#[hook]
fn use_link() -> Answer<String> {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let fingerprint = code.current().and_then(|code| code.fingerprint.clone());
    use_answer(Some(Link { view: store.work.view.clone(), fingerprint }))
}

/// Leads from an embedded page to the whole one, with all that has been changed here.
#[component]
pub fn WayOut() -> Html {
    let link = use_link();
    let fragment = link.latest().map_or_else(host::fragment, |fragment| format!("#{fragment}"));
    html! {
        <a href={host::address() + &fragment} target="_blank" rel="noopener" aria-busy={(!link.is_current).to_string()}>
            {"Open in the playground"}
        </a>
    }
}

#[component]
pub fn Share() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let (verdicts, ties) = (use_shared::<Verdicts>(), use_shared::<Answer<Ties>>());
    let findings = Findings {
        code: code.result.as_deref().filter(|_| code.is_current),
        ran: ran.result.as_deref().filter(|_| ran.is_current),
        verification: verdicts.running.current(),
        mesa: verdicts.mesa.as_ref().and_then(Answer::current),
        ties: ties.current(),
    };
    let link = use_link();
    let binary = use_answer(Some(Binary));
    let (for_driver, computerator) = (use_answer(Some(Override)), use_answer(Some(Computerator)));
    let links = answered(&link, |fragment| {
        let url = format!("{}#{fragment}", host::address());
        let frame = format!(
            r#"<iframe src="{}?embed#{fragment}" width="100%" height="640" title="ir3lab"></iframe>"#,
            host::address()
        );
        let report = bug_report::markdown(store.session(), &findings, &url);
        link_field(
            &url,
            html! { <><CopyButton label="Copy bug report" text={report} /><CopyButton label="Copy embed code" text={frame} /></> },
        )
    });
    html! {
        <>
            <h2>{"Link"}</h2>
            {links}
            <details><summary>{"Embed in a slide"}</summary><super::slide::SlideMaker /></details>
            if let Some(code) = code.current() {
                <h2>{"Download"}</h2>
                {downloads(code, &binary)}
                {export("Override for Mesa", &for_driver, "For IR3_SHADER_OVERRIDE_PATH, under the name that Mesa looks for.")}
                {export("Computerator file", &computerator, "With its buffers and consts, to run on a real GPU.")}
            }
        </>
    }
}

fn download(label: &str, name: String, bytes: Option<Vec<u8>>, about: Html) -> Html {
    let disabled = bytes.is_none();
    let onclick = move |_| host::download(&name, bytes.as_deref().unwrap_or_default());
    html! { <div class="option"><button {onclick} {disabled}>{label}</button><div>{about}</div></div> }
}

fn downloads(code: &Code, binary: &Answer<Vec<u8>>) -> Html {
    let listing = code.views.of(Form::Scheduled).text.whole().trim_start_matches('\n');
    html! {
        <>
            {download("Listing", "shader.txt".into(), Some(listing.into()), hint("As Mesa logs it."))}
            {download("Binary", "shader.bin".into(), binary.current().cloned(), hint("The words, little-endian."))}
        </>
    }
}

fn export(label: &str, answer: &Answer<lab::Export>, purpose: &str) -> Html {
    let refusals = answer.error().into_iter().flat_map(|error| [error].into_iter().chain(&error.more));
    let of_edit = |error: &lab::Error| match error.kind {
        lab::ErrorKind::Listing => format!("Line {} of the listing: {}.", error.line, error.cause),
        _ => format!("Not for this shader: {}.", error.cause),
    };
    let mut remarks: Vec<String> =
        refusals.filter(|error| error.line > 0 || !error.cause.contains('\n')).map(of_edit).collect();
    if remarks.is_empty() {
        let notes = answer.current().into_iter().flat_map(|file| &file.notes);
        remarks =
            [purpose.to_owned()].into_iter().chain(notes.map(|note| format!("Note: {note}."))).collect();
    }
    let (name, bytes) =
        answer.current().map(|file| (file.file_name.clone(), file.text.clone().into())).unzip();
    download(label, name.unwrap_or_default(), bytes, remarks.iter().map(|remark| hint(remark)).collect())
}
