//! What the emulator made of the inputs, beside what the interpreter made.

use inspect::WordType;
use inspect::results::{Excerpt, Row, Standing};
use lab::{RunReport, Verdict};
use yew::prelude::*;

use super::json::{remarks_on_inputs, use_inputs_check};
use super::picture::{Picture, Texels};
use super::words::{Format, about};
use crate::page::answer::{Answer, use_answer};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::verdicts::Verdicts;
use crate::page::widgets::{
    answered, checkbox, counted, finding, grouped, hint, number_field, sentence, use_window,
};
use crate::query::{Code, Ran, ResultPictures, ResultRows};

/// In pixels.
const ROW_HEIGHT: u32 = 30;
const MOST_REMARKS: usize = 50;

#[component]
pub fn Results() -> Html {
    let (code, ran) = (use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let (verdicts, check) = (use_shared::<Verdicts>(), use_inputs_check());
    let cause =
        verdicts.running.current().and_then(|it| it.trials.iter().find_map(|trial| trial.cause.as_deref()));
    let has_bad_inputs = ran.error().is_some_and(|error| error.kind == lab::ErrorKind::Inputs);
    let is_fragment = code.latest().is_some_and(|code| code.machine.stage == "fragment");
    html! {
        <div class="beside results">
            if is_fragment && !has_bad_inputs { <Picture /> }
            if ran.latest().is_some() { <Images /> }
            <div class="pane">
                {remarks_on_inputs(check.as_ref())}
                if !has_bad_inputs { {answered(&ran, |ran| html! { <>{summary(ran, cause)}<Words /></> })} }
                <Model />
            </div>
        </div>
    }
}

/// Only a fragment shader has one; any other shows its results.
#[component]
pub fn LargePicture() -> Html {
    let (code, ran) = (use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let has_picture = code.latest().is_some_and(|code| code.machine.stage == "fragment")
        && ran.error().is_none_or(|error| error.kind != lab::ErrorKind::Inputs);
    match code.error() {
        Some(_) => hint("There is nothing to draw until the source compiles."),
        None if has_picture => html! { <div class="beside results large-picture"><Picture /></div> },
        None => html! { <Results /> },
    }
}

fn summary(ran: &Ran, cause: Option<&str>) -> Html {
    let RunReport { cycles, issue_slots, preamble_cycles, hazards, warnings, discarded, .. } = &ran.emulated;
    let [issuing, stalled, preamble] =
        [*issue_slots, cycles.saturating_sub(*issue_slots), *preamble_cycles].map(grouped);
    let cause = cause.filter(|_| ran.trial.verdict == Verdict::Mismatch && hazards.is_empty());
    let unlisted = hazards.len().saturating_sub(MOST_REMARKS) + warnings.len().saturating_sub(MOST_REMARKS);
    html! {
        <div class="scroll outcome" tabindex="0" role="group" aria-label="Outputs">
            <p>{sentence(&ran.trial.grounds)}{" "}{cause.map(sentence)}if *discarded { {" The fragment was discarded."} }</p>
            <p class="hint">
                {format!("{}: {issuing} issuing and {stalled} stalled.", counted(*cycles, "cycle"))}
                if *preamble_cycles > 0 { {format!(" The preamble takes {preamble} more.")} }
            </p>
            <ul class="remarks">
                for hazard in hazards.iter().take(MOST_REMARKS) { {finding(lab::ErrorKind::Listing, hazard.line, 0, &hazard.message, true)} }
                for warning in warnings.iter().take(MOST_REMARKS) { <li>{warning}</li> }
                if unlisted > 0 { <li>{format!("And {unlisted} more.")}</li> }
            </ul>
        </div>
    }
}

/// The images that the run has stored to.
#[component]
fn Images() -> Html {
    let pictures = use_answer(Some(ResultPictures));
    html! {
        if let Some(all) = pictures.latest().filter(|all| !all.is_empty()) {
            <div class="scroll images" tabindex="0" role="group" aria-label="Images" aria-busy={(!pictures.is_current).to_string()}>
                for (title, picture) in all {
                    <Texels label={format!("{title} as the run leaves it")} picture={picture.clone()} />
                    {hint(title)}
                }
            </div>
        }
    }
}

/// Every word that the run leaves.
#[component]
fn Words() -> Html {
    let (format, window, in_order) =
        (Format::of(&use_shared::<Store>()), use_window(ROW_HEIGHT), use_state(|| false));
    let excerpt = use_answer(Some(ResultRows { rows: window.wanted_lines(), in_order: *in_order }));
    let count: u32 = excerpt.latest().map_or(0, |excerpt| excerpt.counts.iter().sum());
    let (first, table) =
        excerpt.latest().filter(|_| count > 0).map(|it| (it.first, table(it, format))).unwrap_or_default();
    let (sorts, set_in_order) = (excerpt.latest().and_then(sorts), in_order.setter());
    html! {
        <div class="pane outputs" aria-busy={(!excerpt.is_current).to_string()}>
            if excerpt.latest().is_some() && count == 0 {
                {hint("The run leaves no outputs and no buffers. The Debugger shows its registers.")}
            }
            if let Some(sorts) = sorts {
                <div class="controls">
                    {hint(&sorts)}
                    {checkbox("In order", *in_order, (move |on| set_in_order.set(on)).into())}
                </div>
            }
            // The heading takes a row too.
            {window.draw("Words left by the run", first, count + 1, table)}
        </div>
    }
}

/// How many words there are of each standing, unless all are plain outputs.
fn sorts(Excerpt { counts, has_memory, .. }: &Excerpt) -> Option<String> {
    let name = |standing| match standing {
        Standing::Wrong => "different (≠)",
        Standing::Excused => "different as the NIR allows (≈)",
        Standing::Changed if *has_memory => "changed",
        Standing::Changed => "equal",
        Standing::Rewritten => "stored as before",
        Standing::Untouched => "untouched",
    };
    let present = Vec::from_iter(Standing::ALL.into_iter().zip(counts).filter(|(_, count)| **count > 0));
    let parts =
        present.iter().map(|&(standing, &count)| format!("{} {}", grouped(count.into()), name(standing)));
    present
        .iter()
        .any(|(standing, _)| *has_memory || *standing != Standing::Changed)
        .then(|| Vec::from_iter(parts).join(", "))
}

fn table(&Excerpt { has_interpreter, has_memory, ref rows, .. }: &Excerpt, format: Format) -> Html {
    let cell = |mark: Option<&str>, word: Option<u32>, ty: WordType| {
        let text = word.map_or("not written".to_owned(), |word| format.applied_to(ty).show(word));
        html! { <td title={word.map(|word| about(ty, word))}>if let Some(mark) = mark { <b>{mark}</b> }{text}</td> }
    };
    let row = |Row { place, meaning, standing, found, expected, before }: &Row| {
        let (class, mark) = match standing {
            Standing::Wrong => ("wrong", Some("≠ ")),
            Standing::Excused => ("", Some("≈ ")),
            Standing::Changed | Standing::Rewritten => ("", None),
            Standing::Untouched => ("untouched", None),
        };
        let ty = meaning.ty.name();
        let [title, below] = match meaning.name.as_str() {
            "" => [place.clone(), ty.to_owned()],
            name => [name.to_owned(), format!("{place} {ty}")],
        };
        html! {
            <tr {class}>
                <th scope="row" title={format!("{title}, {below}")}><span>{title.clone()}</span>{" "}<small>{below.clone()}</small></th>
                {cell(None, *found, meaning.ty)}
                if has_interpreter { {cell(mark, *expected, meaning.ty)} }
                if let Some((word, ty)) = before { {cell(None, Some(*word), *ty)} } else if has_memory { <td /> }
            </tr>
        }
    };
    html! {
        <table aria-label="Results">
            <thead><tr>
                <td /><th scope="col">{"emulator"}</th>
                if has_interpreter { <th scope="col">{"interpreter"}</th> }
                if has_memory { <th scope="col">{"before"}</th> }
            </tr></thead>
            <tbody>{for rows.iter().map(row)}</tbody>
        </table>
    }
}

/// What the emulator counts its cycles by.
#[component]
fn Model() -> Html {
    const LONGEST_LATENCY: u64 = 100_000;
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let run = &store.session().run;
    let has_double_waves = code.latest().is_some_and(|code| code.is_double_wave);
    let latency = |(name, estimate): (&'static str, u32)| {
        let set = act(&store, move |cycles| {
            Action::configure(move |session| {
                session.run.latencies.insert(name.to_owned(), cycles as u32);
            })
        });
        number_field(name, run.latencies.get(name).copied().unwrap_or(estimate).into(), LONGEST_LATENCY, set)
    };
    let budget = act(&store, |cycles| Action::configure(move |session| session.run.budget = Some(cycles)));
    html! {
        <details>
            <summary>{"Estimated latencies and cycle budget"}</summary>
            <div class="controls">
                {for lab::latencies(has_double_waves).into_iter().map(latency)}
                {number_field("budget", run.budget.unwrap_or(lab::DEFAULT_BUDGET), u32::MAX.into(), budget)}
            </div>
        </details>
    }
}
