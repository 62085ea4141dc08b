//! This configuration against a pinned one, against Mesa's code, and against every other GPU.

use yew::prelude::*;

use crate::export;
use crate::page::answer::{Answer, use_answer};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Row, Rows, answered, checkbox, coloured, diff_rows, hint, select};
use crate::query::{AllGpus, Code, Compare, Figures};
use crate::views::Form;

const FORM: &str = "compare-form";
const AS_DIFF: &str = "compare-diff";
const WITH_MESA: &str = "compare-mesa";

const COLUMNS: [(&str, &str); 7] = [
    ("instrs", "slots"),
    ("nops", "idle"),
    ("preamble_instrs", "preamble"),
    ("full_regs", "regs"),
    ("ss", "(ss)"),
    ("sy", "(sy)"),
    ("max_waves", "waves"),
];

fn table(label: &str, rows: impl Iterator<Item = (Html, Result<Figures, String>)>) -> Html {
    let row = |(name, figures): (Html, Result<Figures, String>)| {
        let cells = match figures {
            Ok(figures) => html! { for (name, _) in COLUMNS { <td>{figures.get(name).copied()}</td> } },
            Err(cause) => html! { <td colspan={COLUMNS.len().to_string()} class="prose">{cause}</td> },
        };
        html! { <tr><th scope="row">{name}</th>{cells}</tr> }
    };
    html! {
        <table aria-label={label.to_owned()}>
            <thead><tr><td />for (_, title) in COLUMNS { <th scope="col">{title}</th> }</tr></thead>
            <tbody>{for rows.map(row)}</tbody>
        </table>
    }
}

fn describe(options: &lab::Options) -> String {
    let key = options.key.iter().map(|(name, value)| format!("{name}={value}"));
    let skipped = options.skip.iter().map(|pass| format!("without {pass}"));
    let effort = (options.effort == lab::Effort::Best).then(|| "best".to_owned());
    [options.gpu.clone()]
        .into_iter()
        .chain(key)
        .chain(options.debug.iter().cloned())
        .chain(skipped)
        .chain(effort)
        .collect::<Vec<_>>()
        .join(" ")
}

#[component]
pub fn Comparer() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let session = store.session();
    let has_mesa = code.latest().is_some_and(|code| code.mesa_listing.is_some());
    let with_mesa = has_mesa && store.view(WITH_MESA).unwrap_or(session.pinned.is_none());
    let chosen = store.view::<String>(FORM).and_then(|id| Form::from_id(&id)).filter(|_| !with_mesa);
    let form = chosen.unwrap_or(Form::Scheduled);
    let other = if with_mesa { Some("Mesa".to_owned()) } else { session.pinned.as_ref().map(describe) };
    let comparison = use_answer(other.as_ref().map(|_| Compare { form, with_mesa }));
    let as_diff = !with_mesa || store.view(AS_DIFF).unwrap_or(false);
    let pin = act(&store, |_| Action::configure(|session| session.pinned = Some(session.options.clone())));
    let forms = Form::ALL[1..].iter().map(|form| (form.id(), form.title()));
    html! {
        <>
            <div class="controls">
                <button onclick={pin}>{"Pin these options"}</button>
                if has_mesa { {checkbox("With Mesa's", with_mesa, act(&store, |on: bool| Action::View(WITH_MESA, on.to_string())))} }
                if with_mesa {
                    {checkbox("As a diff", as_diff, act(&store, |on: bool| Action::View(AS_DIFF, on.to_string())))}
                } else {
                    {select("View", form.id(), forms, act(&store, |id| Action::View(FORM, id)))}
                }
            </div>
            if let Some(other) = other {
                {answered(&comparison, |comparison| {
                    let sides = [(format!("− {other}"), comparison.theirs.clone()), (format!("+ {}", describe(&session.options)), comparison.ours.clone())];
                    let rows = sides.into_iter().map(|(name, figures)| (name.into(), Ok(figures)));
                    let text = if as_diff { diff_rows("Differences", &comparison.diff) } else { mesas_rows(&code) };
                    html! { <>{table("Statistics compared", rows)}{text}</> }
                })}
            } else {
                {hint("Pin the present options, then change the GPU, the key or a flag to see what that does to the code.")}
            }
        </>
    }
}

/// Two compilers' code has few lines in common, so Mesa's is shown whole, to be read beside ours.
fn mesas_rows(code: &Answer<Code>) -> Html {
    let Some(listing) = code.latest().and_then(|code| code.mesa_listing.as_ref()) else {
        return Html::default();
    };
    let row = code.rows(|code, line| {
        Row::numbered(line, coloured(code.mesa_listing.as_ref().map_or("", |text| text.line(line)), ""))
    });
    let start = listing.first_line(|line| !export::is_table(line));
    html! { <Rows label="Mesa's listing" count={listing.line_count()} {row} {start} /> }
}

#[component]
pub fn GpuTable() -> Html {
    let (store, gpus) = (use_shared::<Store>(), use_answer(Some(AllGpus)));
    answered(&gpus, |gpus| {
        let rows = gpus.iter().map(|(gpu, figures)| {
            let name = gpu.clone();
            let onclick = act(&store, move |_| Action::choose_gpu(name.clone()));
            let is_chosen = (*gpu == store.session().options.gpu).to_string();
            (
                html! { <button class="plain" aria-pressed={is_chosen} {onclick}>{gpu}</button> },
                figures.clone().map_err(|error| error.cause),
            )
        });
        html! { <div class="scroll">{table("Statistics on every GPU", rows)}</div> }
    })
}
