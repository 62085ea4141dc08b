//! What the emulator made of the inputs, beside what the interpreter made.

use std::collections::HashMap;

use lab::{RunReport, Verdict};
use yew::prelude::*;

use super::picture::Picture;
use super::words::Format;
use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::verdicts::Verdicts;
use crate::page::widgets::{answered, grouped, hint, number_field, sentence};
use crate::query::{Code, Ran};

const MOST_ROWS: usize = 96;

#[component]
pub fn Results() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let verdicts = use_shared::<Verdicts>();
    let cause =
        verdicts.running.current().and_then(|it| it.trials.iter().find_map(|trial| trial.cause.as_deref()));
    let format = Format::of(&store);
    let is_fragment = code.latest().is_some_and(|code| code.machine.stage == "fragment");
    let report = answered(&ran, |ran| {
        let RunReport { cycles, issue_slots, preamble_cycles, hazards, warnings, discarded, .. } =
            &ran.emulated;
        let [all, issuing, stalled, preamble] =
            [*cycles, *issue_slots, cycles.saturating_sub(*issue_slots), *preamble_cycles].map(grouped);
        html! {
            <div class="scroll" tabindex="0" role="group" aria-label="Outputs">
                <p>{sentence(&ran.trial.grounds)}{" "}{cause.filter(|_| ran.trial.verdict == Verdict::Mismatch && hazards.is_empty()).map(sentence)}if *discarded { {" The fragment was discarded."} }</p>
                <p class="hint">
                    {format!("{all} cycles: {issuing} issuing and {stalled} stalled.")}
                    if *preamble_cycles > 0 { {format!(" The preamble takes {preamble} more.")} }
                </p>
                <ul class="remarks">
                    for hazard in hazards { <li class="bad">{format!("Line {}: {}", hazard.line, hazard.message)}</li> }
                    for warning in warnings { <li>{warning}</li> }
                    if let Some(Err(error)) = &ran.interpreted { <li>{format!("The interpreter stopped: {}", error.cause)}</li> }
                </ul>
                {table(&ran.emulated, ran.interpreted.iter().flatten().next(), format)}
            </div>
        }
    });
    html! {
        <div class="beside results">
            if is_fragment { <Picture /> }
            <div class="pane">{report}<Model /></div>
        </div>
    }
}

/// Every word that a run gave, with its name.
fn words(report: &RunReport) -> impl Iterator<Item = (String, Option<u32>)> {
    let vertices =
        report.vertices.iter().enumerate().map(|(index, slots)| (format!("vertex {index} "), slots));
    let slots = [(String::new(), &report.outputs)].into_iter().chain(vertices).flat_map(|(vertex, slots)| {
        slots.iter().map(move |(slot, words)| {
            (
                format!(
                    "{vertex}{}",
                    slot.trim_start_matches("FRAG_RESULT_").trim_start_matches("VARYING_SLOT_")
                ),
                words,
            )
        })
    });
    let components = slots.flat_map(|(slot, words)| {
        "xyzw".chars().zip(*words).map(move |(letter, word)| (format!("{slot}.{letter}"), word))
    });
    let memory =
        [("ssbo", &report.buffers), ("image", &report.images)].into_iter().flat_map(|(kind, all)| {
            all.iter().flat_map(move |it| {
                (0..).zip(&it.data).map(move |(at, &word)| (format!("{kind} {}[{at}]", it.index), Some(word)))
            })
        });
    components.chain(memory)
}

/// The words that differ come first, so that they are seen however many there are.
fn table(emulated: &RunReport, interpreted: Option<&RunReport>, format: Format) -> Html {
    const MOST_COMPARED: usize = 8192;
    let expected: HashMap<_, _> = interpreted.into_iter().flat_map(words).take(MOST_COMPARED).collect();
    let both = words(emulated)
        .take(MOST_COMPARED)
        .map(|(name, word)| (word, expected.get(&name).copied().flatten(), name));
    let mut rows: Vec<_> = both.filter(|(word, wanted, _)| word.or(*wanted).is_some()).collect();
    let differs = |word: Option<u32>, wanted: Option<u32>| wanted.is_some() && word != wanted;
    if rows.len() > MOST_ROWS {
        let (different, equal): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|(word, wanted, _)| differs(*word, *wanted));
        rows = different.into_iter().chain(equal).collect();
    }
    let show = |word: Option<u32>| word.map_or("undefined".to_owned(), |word| format.show(word));
    html! {
        if rows.is_empty() {
            {hint("The run leaves no outputs and no buffers. The Debugger shows its registers.")}
        } else {
            <table aria-label="Results">
                <thead><tr><td /><th scope="col">{"emulator"}</th>if interpreted.is_some() { <th scope="col">{"interpreter"}</th> }</tr></thead>
                <tbody>
                    for (word, wanted, name) in rows.iter().take(MOST_ROWS) {
                        <tr>
                            <th scope="row">{name}</th>
                            <td>{show(*word)}</td>
                            if interpreted.is_some() { <td>if differs(*word, *wanted) { <b>{"≠ "}</b> }{show(*wanted)}</td> }
                        </tr>
                    }
                </tbody>
            </table>
            if rows.len() > MOST_ROWS { {hint(&format!("Only {MOST_ROWS} words are shown, those that differ first."))} }
        }
    }
}

/// The parameters of the timing model.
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
