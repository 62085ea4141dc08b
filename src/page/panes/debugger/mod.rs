//! One wave, a step at a time. Its position is part of the view, so a link holds it.

mod breakpoints;
mod values;

use inspect::{Event, Frame, FrameRequest, Lane, Moment, Stall, Wave};
use lab::Verdict;
use yew::prelude::*;

pub use breakpoints::Breakpoints;
pub use values::use_nir_values;

use super::machine::take_inputs;
use super::verify::failing_inputs;
use crate::page::answer::{Answer, use_answer};
use crate::page::engine::{answer_to, ask};
use crate::page::focus::{Linked, use_linked};
use crate::page::layout::Arrangement;
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::verdicts::Verdicts;
use crate::page::widgets::{answered, classes_where, coloured, counted, grouped, hint, number_field, select};
use crate::query::{Code, Debug, FirstDifference, Ran};
use crate::views::{Form, Place};

pub const WAVE: &str = "wave";
const STEP: &str = "step";
const LANE: &str = "lane";
const TIMELINE_REACH: u32 = 32;
const MOST_WAVES_LISTED: u64 = 64;
const NO_WRONG_VALUE: &str =
    "No single step could be shown to be the first wrong one. Verify says how the results differ.";

pub fn debug_pixel(store: &Store, x: u32, y: u32) {
    choose_wave(store, format!("{x},{y}"));
    let is_open = |id| Arrangement::of(&store.work.view).slot_of(id).is_some();
    store.dispatch(Action::Show(if is_open("wave") && !is_open("debugger") { "wave" } else { "debugger" }));
}

/// `wave` is as the view has it.
pub fn debug_step(store: &Store, wave: String, step: u64) {
    choose_wave(store, wave);
    store.dispatch(go_to(step));
    store.dispatch(Action::Show("debugger"));
}

/// Goes to where a pixel's wave first reaches a line of the listing, or else to its end.
pub fn debug_line(store: &Store, x: u32, y: u32, line: u32) {
    let (store, mut request) = (store.clone(), FrameRequest::default());
    (request.wave, request.breakpoints) = (Wave::Pixel(x, y), [line].into());
    debug_step(&store, format!("{x},{y}"), 0);
    wasm_bindgen_futures::spawn_local(async move {
        let Ok(frame) = answer_to(store.session().clone(), Debug(request)).await else { return };
        store.dispatch(Action::During(store.visit, Box::new(go_to(frame.step))));
    });
}

fn choose_wave(store: &Store, id: String) {
    for (key, value) in [(STEP, String::new()), (LANE, String::new()), (WAVE, id)] {
        store.dispatch(Action::View(key, value));
    }
}

/// The view has `preamble`, a number, or a pixel as `x,y`. Only a fragment shader has pixels.
pub fn chosen_wave(store: &Store, code: &Answer<Code>) -> Wave {
    let id = store.view::<String>(WAVE).unwrap_or_default();
    let has_pixels = code.latest().is_none_or(|code| code.machine.stage == "fragment");
    let pixel = || id.split_once(',').and_then(|(x, y)| Some(Wave::Pixel(x.parse().ok()?, y.parse().ok()?)));
    if id == "preamble" {
        Wave::Preamble
    } else {
        pixel().filter(|_| has_pixels).unwrap_or(Wave::Number(id.parse().unwrap_or(0)))
    }
}

fn go_to(step: u64) -> Action {
    Action::View(STEP, step.to_string())
}

#[component]
pub fn Debugger() -> Html {
    let (store, code, linked) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_linked(Form::Scheduled));
    let (wave, breakpoints) = (chosen_wave(&store, &code), Breakpoints::of(&store, &code));
    let mut request = FrameRequest::default();
    (request.wave, request.step, request.reach) = (wave, store.view(STEP).unwrap_or(0), TIMELINE_REACH);
    let (frame, seeking) = (use_answer(Some(Debug(request.clone()))), use_mut_ref(|| None));
    use_effect_with(frame.latest().and_then(next).map(|next| (next.step, next.line)), {
        let store = store.dispatcher();
        move |next| {
            next.iter()
                .for_each(|&(_, line)| store.dispatch(Action::Select(Place { form: Form::Scheduled, line })))
        }
    });

    let end = frame.latest().map_or(0, |frame| frame.total_steps);
    let step = request.step.min(end);
    let marked = Vec::from_iter(breakpoints.lines.iter().copied());
    let other_lines = code
        .latest()
        .filter(|code| code.is_from_source)
        .map(|code| from_other_source_lines(code, frame.latest().and_then(next).map_or(0, |next| next.line)));
    let stepper =
        |label: &str, to: u64| html! { <button onclick={act(&store, move |_| go_to(to))}>{label}</button> };
    let seeker = |label: &str, stops: &[u32], backwards: bool, otherwise: u64| {
        let mut request = request.clone();
        (request.step, request.breakpoints, request.backwards) =
            (step, stops.iter().copied().collect(), backwards);
        if request.breakpoints.is_empty() {
            return stepper(label, otherwise);
        }
        let (store, seeking) = (store.clone(), seeking.clone());
        let onclick = move |_| {
            let stop = act(&store, |frame: Frame| go_to(frame.step));
            let reply = move |frame: lab::Result<Frame>| frame.into_iter().for_each(|frame| stop.emit(frame));
            seeking.replace(Some(ask(store.session().clone(), Debug(request.clone()), reply)));
        };
        html! { <button {onclick}>{label}</button> }
    };
    html! {
        <>
            <div class="controls">
                {wave_chooser(&store, wave, frame.latest().map_or(1, |frame| frame.waves))}
                {seeker("Rewind", &marked, true, 0)}
                {stepper("Back", step.saturating_sub(1))}
                {stepper("Step", (step + 1).min(end))}
                if let Some(stops) = other_lines { {seeker("Next line", &stops, false, end)} }
                {seeker("Continue", &marked, false, end)}
                // It keeps its slot, or the elements of the buttons before it would change their jobs when it appears.
                if let Some(line) = linked.selected { {breakpoints.button(line)} }
                <ToFirstDifference />
            </div>
            {answered(&frame, |frame| state(&store, wave, frame, code.latest(), &linked))}
        </>
    }
}

/// The lines of the listing that do the work of other source lines than this one does.
fn from_other_source_lines(code: &Code, line: u32) -> Vec<u32> {
    let own = code.views.relatives(Place { form: Form::Scheduled, line }, Form::Source);
    let origins =
        code.views.of(Form::Scheduled).origins.iter().filter(|origin| origin.1 == Form::Source as u8);
    origins.filter(|origin| !own.contains(&origin.2)).map(|origin| origin.0).collect()
}

/// Offered where the code is wrong. If it is so only on other inputs, those are taken first.
#[component]
fn ToFirstDifference() -> Html {
    let (store, ran, verdicts) =
        (use_shared::<Store>(), use_shared::<Answer<Ran>>(), use_shared::<Verdicts>());
    let asking = use_mut_ref(|| None);
    let is_wrong_here = ran.current().is_some_and(|ran| ran.trial.verdict == Verdict::Mismatch);
    let failed = verdicts.running.current().filter(|it| it.verdict == Verdict::Mismatch && !is_wrong_here);
    let other_inputs = failed.and_then(failing_inputs).cloned();
    if !is_wrong_here && other_inputs.is_none() {
        return Html::default();
    }
    let onclick = move |_| {
        other_inputs.iter().for_each(|inputs| take_inputs(&store, inputs.clone()));
        let (store, session) = (store.clone(), store.session().clone());
        let go = move |found: lab::Result<Option<Moment>>| match found {
            Ok(Some(Moment { wave: Wave::Number(number), step })) => {
                choose_wave(&store, number.to_string());
                store.dispatch(go_to(step));
            }
            _ => store.dispatch(Action::Notify(Some(NO_WRONG_VALUE.to_owned()))),
        };
        asking.replace(Some(ask(session, FirstDifference, go)));
    };
    html! { <button {onclick}>{"First difference"}</button> }
}

/// The instruction that is about to issue.
fn next(frame: &Frame) -> Option<&Event> {
    frame.timeline.iter().find(|event| event.step == frame.step)
}

/// The list has the first waves. If there are more, a field takes the number of any.
pub fn wave_chooser(store: &Store, chosen: Wave, waves: u64) -> Html {
    let (id, number) = match chosen {
        Wave::Pixel(x, y) => (format!("{x},{y}"), 0),
        Wave::Number(number) => (number.to_string(), number),
        _ => ("preamble".to_owned(), 0),
    };
    let pixel = matches!(chosen, Wave::Pixel(..)).then(|| (id.clone(), format!("pixel {id}")));
    let listed = waves.clamp(1, MOST_WAVES_LISTED);
    let numbered =
        (0..listed).chain((number >= listed).then_some(number)).map(|it| (it.to_string(), it.to_string()));
    let choices = pixel.into_iter().chain([("preamble".to_owned(), "preamble".to_owned())]).chain(numbered);
    let store = store.clone();
    let choose = Callback::from(move |id| choose_wave(&store, id));
    html! {
        <>
            {select("Wave", &id, choices, choose.clone())}
            if waves > listed {
                {number_field(&format!("or any to {}", waves - 1), number, waves - 1, choose.reform(|number: u64| number.to_string()))}
            }
        </>
    }
}

fn state(store: &Store, wave: Wave, frame: &Frame, code: Option<&Code>, linked: &Linked) -> Html {
    let Some(latest) = next(frame).or(frame.timeline.last()) else {
        return hint(frame.fault.as_deref().unwrap_or("This run has no such wave."));
    };
    let lane = store.view(LANE).unwrap_or(frame.lane).min(frame.lanes.saturating_sub(1)) as usize;
    let moment = Moment { wave, step: frame.step };
    let pending = frame
        .pending
        .iter()
        .map(|it| format!("{} from {}, after {}", it.register, producer(it.producer_line), it.needs));
    html! {
        <div class="scroll debugger" tabindex="0" role="group" aria-label="The wave">
            <p role="status">
                <b>{format!("Step {} of {}. ", grouped(frame.step), grouped(frame.total_steps))}</b>
                if let Some(next) = next(frame) {
                    {format!("Next, at cycle {}: ", grouped(next.cycle))}
                    <code>{code.map(|code| coloured(code.views.of(Form::Scheduled).text.line(next.line), ""))}</code>
                    {next.stall.as_ref().map(|stall| format!(" It waits {}.", waited(stall)))}
                    if next.is_hazard { <b class="bad">{" ✕ hazard"}</b> }
                } else {
                    {frame.fault.as_deref().unwrap_or("The wave has ended.")}
                }
            </p>
            <div class="timeline" role="group" aria-label="Timeline">
                for event in &frame.timeline { {timeline_event(store, event, frame.step, linked)} }
            </div>
            {lanes(store, &latest.lanes, lane)}
            {values::consts_read_next(store, frame)}
            <values::Registers registers={frame.registers.clone()} {moment} lane={lane as u32} lanes={frame.lanes} first_chosen={frame.lane} />
            {values::consts(store, frame)}
            if !frame.pending.is_empty() { {hint(&format!("On the way: {}.", Vec::from_iter(pending).join("; ")))} }
        </div>
    }
}

fn producer(line: Option<u32>) -> String {
    line.map_or("a prefetch".to_owned(), |line| format!("line {line}"))
}

fn waited(stall: &Stall) -> String {
    let awaited = match &stall.register {
        Some(register) => format!("{register} from {}", producer(stall.producer_line)),
        None => format!("{} to fetch its sources", producer(stall.producer_line)),
    };
    format!("{} at {} for {awaited}", counted(stall.cycles, "cycle"), stall.flags)
}

/// As wide as its cycles, after a hatched stretch for its stall. The step buttons serve the keyboard.
fn timeline_event(store: &Store, event: &Event, now: u64, linked: &Linked) -> Html {
    let (step, line) = (event.step, event.line);
    let states =
        [(step == now, "now"), (linked.related.contains(&line), "related"), (event.is_hazard, "hazard")];
    html! {
        <>
            if let Some(stall) = &event.stall {
                <span class="stall" style={format!("flex: {}", stall.cycles)} title={waited(stall)} />
            }
            <span class={classes_where(states)} style={format!("flex: {}", event.cycles)}
                title={format!("line {line}, cycle {}", event.cycle)}
                onclick={act(store, move |_| go_to(step))}
                onmouseenter={linked.point.reform(move |_| (line, String::new()))}
                onmouseleave={linked.point.reform(|_| (0, String::new()))} />
        </>
    }
}

fn lanes(store: &Store, states: &[Lane], chosen: usize) -> Html {
    let choose = act(store, |lane: u64| Action::View(LANE, lane.to_string()));
    let lane = |(lane, state): (usize, &Lane)| {
        let class = classes_where([
            (*state == Lane::Active, "active"),
            (*state == Lane::Helper, "helper"),
            (lane == chosen, "now"),
        ]);
        html! { <span {class} title={format!("lane {lane}")} onclick={choose.reform(move |_| lane as u64)} /> }
    };
    let count = |wanted| states.iter().filter(|&&state| state == wanted).count();
    html! {
        <div class="controls">
            {number_field("Lane", chosen as u64, states.len().saturating_sub(1) as u64, choose.clone())}
            <div class="lanes" aria-hidden="true">{for states.iter().enumerate().map(lane)}</div>
            <span>{format!("{} active, {}", count(Lane::Active), counted(count(Lane::Helper) as u64, "helper"))}</span>
        </div>
    }
}
