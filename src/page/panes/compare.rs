//! Any two programs against each other, and this configuration on every GPU.

use lab::link::Session;
use workbench::diff::{Agreement, Results};
use yew::prelude::*;

use super::machine::names_at;
use crate::page::answer::{Answer, use_answer};
use crate::page::focus::use_linked;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{
    Editor, Refusal, Row, Rows, answered, checkbox, coloured, diff_rows, grouped, hint, select, sentence,
};
use crate::query::{
    AllGpus, Caveat, Code, Compare, CompareResults, ComparedPrograms, Contender, Figures, Shaders,
};
use crate::ties::Ties;
use crate::views::{self, Form, Place};

const FORM: &str = "compare-form";
const AS_DIFF: &str = "compare-diff";
/// The key and the label of each side's choice.
const SIDES: [(&str, &str); 2] = [("compare-before", "Before"), ("compare-after", "After")];
/// Older links choose between Mesa's listing and the pinned options with this.
const WITH_MESA: &str = "compare-mesa";

/// Each with its name in links, and its title.
const CONTENDERS: [(Contender, &str, &str); 5] = [
    (Contender::Compiled, "ours", "Our code"),
    (Contender::Mesa, "mesa", "Mesa's"),
    (Contender::Edited, "edited", "Edited"),
    (Contender::Pinned, "pinned", "Pinned options"),
    (Contender::Other, "other", "Another text"),
];

const ADVICE: &str = "Pin the present options, then change the GPU, the key or a flag. Or choose Another text: it starts \
                      as a copy of Source, and takes any source, log or listing.";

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

/// `traits` has the GPU, and says if it is the binning pass.
fn describe(traits: &str, options: &lab::Options) -> String {
    let key = options
        .key
        .iter()
        .filter(|(name, _)| *name != "binning_pass")
        .map(|(name, value)| format!("{name}={value}"));
    let skipped = options.skip.iter().map(|pass| format!("without {pass}"));
    let effort = (options.effort == lab::Effort::Best).then(|| "best".to_owned());
    [traits.to_owned()]
        .into_iter()
        .chain(key)
        .chain(options.debug.iter().cloned())
        .chain(skipped)
        .chain(options.max_regs.map(|most| format!("at most {most} registers")))
        .chain(options.rules.as_ref().map(|_| "with your rules".to_owned()))
        .chain((!options.orders.is_empty()).then(|| "ordered by hand".to_owned()))
        .chain(effort)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The two sides that the view names, or else the most telling two that exist.
fn sides(store: &Store, exists: impl Fn(Contender) -> bool) -> [Contender; 2] {
    use Contender::*;
    let [before, after] = SIDES.map(|(key, _)| {
        let id = store.view::<String>(key)?;
        CONTENDERS.into_iter().find(|it| it.1 == id && exists(it.0)).map(|it| it.0)
    });
    let likely =
        if store.view(WITH_MESA) == Some(true) { [Mesa, Pinned, Other] } else { [Pinned, Mesa, Other] };
    let before = before.or(likely.into_iter().find(|&side| exists(side))).unwrap_or(Compiled);
    [before, after.unwrap_or(if before != Pinned && exists(Edited) { Edited } else { Compiled })]
}

#[component]
pub fn Comparer() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let session = store.session();
    let mesa_listing =
        code.latest().and_then(|code| code.mesa_listing.as_ref()).map(|listing| listing.whole());
    // Where our compiler refuses the shader, it is all the more worth saying that the log is from another GPU.
    let contents = use_answer(code.error().map(|_| Shaders));
    let is_chosen =
        |it: &&lab::ShaderEntry| session.options.shader.map_or(it.default, |number| it.number == number);
    let refused = contents.current().and_then(|contents| contents.shaders.iter().find(is_chosen));
    let exists = |side| match side {
        Contender::Compiled => true,
        Contender::Mesa => {
            mesa_listing.is_some() || refused.is_some_and(|it| it.has_listing && !it.forms.is_empty())
        }
        Contender::Edited => {
            session.run.listing.as_deref().is_some_and(|listing| Some(listing) != mesa_listing)
        }
        Contender::Pinned => session.pinned.is_some(),
        Contender::Other => session.other.is_some(),
    };
    let sides = sides(&store, exists);
    let are_two = sides[0] != sides[1];
    let form = store.view::<String>(FORM).and_then(|id| Form::from_id(&id)).unwrap_or(Form::Scheduled);
    let comparison = use_answer(are_two.then_some(Compare { form, sides }));
    let results = use_answer(are_two.then_some(CompareResults(sides)));
    let programs = comparison.latest().and_then(|it| it.programs.as_ref().ok());
    // The listing that can be shown whole is that of the main variant.
    let is_mesa_s_against_ours = sides == [Contender::Mesa, Contender::Compiled]
        && mesa_listing.is_some()
        && !programs.is_some_and(|it| it.has_binning);
    let as_diff = !is_mesa_s_against_ours || store.view(AS_DIFF).unwrap_or(false);
    let pin = Callback::from({
        let store = store.dispatcher();
        move |_| {
            store.dispatch(Action::configure(|session| session.pinned = Some(session.options.clone())));
            store.dispatch(Action::View(SIDES[0].0, "pinned".to_owned()));
            store.dispatch(Action::View(SIDES[1].0, "ours".to_owned()));
        }
    });
    let unpin = act(&store, |_| Action::configure(|session| session.pinned = None));
    let compare_edited = act(&store, |_| Action::View(SIDES[1].0, "edited".to_owned()));
    let forms = Form::ALL[1..].iter().map(|form| (form.id(), form.title()));
    let edit = act(&store, |text| Action::edit(|session| session.other = Some(text)));
    html! {
        <div class="pane comparer">
            <div class="controls">
                for (key, chosen) in SIDES.into_iter().zip(sides) { {chooser(&store, key, chosen, exists)} }
                <button aria-label="Pin these options" title="Pin these options" onclick={pin}>{"Pin"}</button>
                if session.pinned.is_some() { <button onclick={unpin}>{"Unpin"}</button> }
                if is_mesa_s_against_ours {
                    {checkbox("As a diff", as_diff, act(&store, |on: bool| Action::View(AS_DIFF, on.to_string())))}
                } else if are_two && programs.is_some_and(|it| it.are_both_compiled) {
                    {select("View", form.id(), forms, act(&store, |id| Action::View(FORM, id)))}
                }
            </div>
            if let Some(text) = session.other.clone().filter(|_| sides.contains(&Contender::Other)) {
                <div class="other-text">
                    <Editor label="Another text" invitation="Paste NIR, a log or a listing." {text} marks={vec![]} {edit} />
                </div>
            }
            if exists(Contender::Edited) && !sides.contains(&Contender::Edited) {
                <p class="caveat">{"The edited listing is on neither side. "}<button onclick={compare_edited}>{"Compare it"}</button></p>
            }
            if are_two {
                {answered(&comparison, |comparison| html! {
                    <>
                        for it in &comparison.caveats { {caveat(&store, it)} }
                        {match &comparison.programs {
                            Ok(programs) => html! {
                                <>
                                    {figures(session, sides, &comparison.traits, programs)}
                                    {agreement(&results)}
                                    {if as_diff { diff_rows("Differences", &programs.diff) } else { html! { <MesaRows /> } }}
                                </>
                            },
                            Err(error) => html! { <Refusal error={error.clone()} /> },
                        }}
                    </>
                })}
            } else {
                {hint(ADVICE)}
            }
        </div>
    }
}

fn chooser(
    store: &Store,
    (key, label): (&'static str, &str),
    chosen: Contender,
    exists: impl Fn(Contender) -> bool,
) -> Html {
    let offered = CONTENDERS.into_iter().filter(|it| it.0 == Contender::Other || exists(it.0));
    let store = store.clone();
    let choose = move |id: String| {
        if id == "other" && store.session().other.is_none() {
            store.dispatch(Action::edit(|session| session.other = Some(session.source.clone())));
        }
        store.dispatch(Action::View(key, id));
    };
    select(label, CONTENDERS[chosen as usize].1, offered.map(|(_, id, title)| (id, title)), choose.into())
}

fn caveat(store: &Store, Caveat { text, gpu }: &Caveat) -> Html {
    let remedy = gpu.clone().map(|gpu| {
        let title = format!("Choose the {gpu}");
        html! { <button onclick={act(store, move |_| Action::choose_gpu(gpu.clone()))}>{title}</button> }
    });
    html! { <p class="caveat">{sentence(text)}{" "}{remedy}</p> }
}

fn figures(
    session: &Session,
    sides: [Contender; 2],
    traits: &[String; 2],
    programs: &ComparedPrograms,
) -> Html {
    let row = |index: usize| {
        let about = match (sides[index], &session.pinned) {
            (Contender::Compiled, _) => format!("Ours {}", describe(&traits[index], &session.options)),
            (Contender::Pinned, Some(pinned)) => format!("Pinned {}", describe(&traits[index], pinned)),
            (side, _) => format!("{} {}", CONTENDERS[side as usize].2, traits[index]),
        };
        (format!("{} {about}", ["−", "+"][index]).into(), Ok(programs.figures[index].clone()))
    };
    html! { <div class="figures-compared" tabindex="0" role="group" aria-label="Figures">{table("Statistics compared", (0..2).map(row))}</div> }
}

fn agreement(results: &Answer<Results>) -> Html {
    let told = results.latest().map(|Results { agreement, grounds, cycles, nanoseconds }| {
        let (class, verdict) = match agreement {
            Agreement::Agree => ("good", "✓ The results agree. "),
            Agreement::Close => ("unsure", "≈ The results are close. "),
            Agreement::Differ => ("bad", "✕ The results differ. "),
            Agreement::NotCompared => ("unsure", "? The results are not compared. "),
        };
        let cycles =
            cycles[0].zip(cycles[1]).map(|(was, is)| format!(" Cycles: {} → {}.", grouped(was), grouped(is)));
        let [was, is] =
            nanoseconds.map(|time| time.map(|time| workbench::duration_text(time as f64 / 1000.0)));
        let time = was.zip(is).map(|(was, is)| format!(" Modelled time: {was} → {is}."));
        html! { <><b {class}>{verdict}</b>{sentence(grounds)}{time}{cycles}</> }
    });
    html! {
        <p class="agreement" role="status" aria-label="Results compared" aria-busy={(!results.is_current).to_string()}>
            {told}{results.error().map(|error| sentence(&error.cause))}
        </p>
    }
}

/// Two compilers' code has few lines in common, so Mesa's is shown whole, to be read beside ours.
#[component]
fn MesaRows() -> Html {
    let (code, ties, linked) =
        (use_shared::<Answer<Code>>(), use_shared::<Answer<Ties>>(), use_linked(Form::Source));
    let Some(Code { mesa_listing: Some(listing), lines_before_mesa, .. }) = code.latest() else {
        return Html::default();
    };
    let row = code.rows(move |code, number| {
        let (text, line) = (
            code.mesa_listing.as_ref().map_or("", |text| text.line(number)),
            number + code.lines_before_mesa,
        );
        Row {
            note: names_at(&ties, Place { form: Form::Source, line }),
            ..Row::numbered(line, coloured(text, ""))
        }
    });
    let start = listing.first_line(|line| !views::is_table(line));
    let text = code.rows(|code, number| code.mesa_listing.as_ref().map(|text| text.line(number).to_owned()));
    html! { <Rows label="Mesa's listing" count={listing.line_count()} {row} {text} {start} linked={linked.after(*lines_before_mesa)} /> }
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
