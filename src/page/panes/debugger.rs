//! One wave, a step at a time. Its position is part of the view, so a link holds it.

use std::collections::BTreeSet;

use inspect::{Event, Frame, FrameRequest, Lane, Stall, Wave};
use yew::prelude::*;

use super::words::Format;
use crate::page::answer::{Answer, use_answer};
use crate::page::engine::ask;
use crate::page::focus::{Linked, use_linked};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{answered, classes_where, coloured, grouped, hint, number_field, select};
use crate::query::{Code, Debug};
use crate::views::{Form, Place};

const WAVE: &str = "wave";
const STEP: &str = "step";
const LANE: &str = "lane";
const BREAKPOINTS: &str = "breakpoints";
const TIMELINE_REACH: u32 = 32;
const LANES_SHOWN: usize = 4;
const MOST_WAVES_LISTED: u64 = 64;

/// Lines of the listing.
pub struct Breakpoints(pub BTreeSet<u32>);

impl Breakpoints {
    pub fn of(store: &Store) -> Breakpoints {
        let listed = store.view::<String>(BREAKPOINTS).unwrap_or_default();
        Breakpoints(listed.split(',').filter_map(|line| line.parse().ok()).collect())
    }

    fn toggle(&self, line: u32) -> Action {
        let lines: Vec<_> = self.0.symmetric_difference(&[line].into()).map(u32::to_string).collect();
        Action::View(BREAKPOINTS, lines.join(","))
    }
}

pub fn debug_pixel(store: &Store, x: u32, y: u32) {
    choose_wave(store, format!("{x},{y}"));
    store.dispatch(Action::View("result", "debugger".to_owned()));
}

fn choose_wave(store: &Store, id: String) {
    for (key, value) in [(STEP, String::new()), (LANE, String::new()), (WAVE, id)] {
        store.dispatch(Action::View(key, value));
    }
}

/// `preamble`, a number, or a pixel as `x,y`.
fn wave_of(id: &str) -> Wave {
    let pixel = || id.split_once(',').and_then(|(x, y)| Some(Wave::Pixel(x.parse().ok()?, y.parse().ok()?)));
    if id == "preamble" { Wave::Preamble } else { pixel().unwrap_or(Wave::Number(id.parse().unwrap_or(0))) }
}

fn go_to(step: u64) -> Action {
    Action::View(STEP, step.to_string())
}

#[component]
pub fn Debugger() -> Html {
    let (store, code, linked) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_linked(Form::Scheduled));
    let wave_id = store.view(WAVE).unwrap_or("0".to_owned());
    let mut request = FrameRequest::default();
    (request.wave, request.step, request.reach) =
        (wave_of(&wave_id), store.view(STEP).unwrap_or(0), TIMELINE_REACH);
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
    let stepper =
        |label: &str, to: u64| html! { <button onclick={act(&store, move |_| go_to(to))}>{label}</button> };
    let seeker = |label: &str, backwards: bool, otherwise: u64| {
        let mut request = request.clone();
        (request.step, request.breakpoints, request.backwards) = (step, Breakpoints::of(&store).0, backwards);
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
    let breakpoint = linked.selected.map(|line| {
        let breakpoints = Breakpoints::of(&store);
        let is_set = breakpoints.0.contains(&line).to_string();
        html! { <button aria-pressed={is_set} onclick={act(&store, move |_| breakpoints.toggle(line))}>{format!("Break at {line}")}</button> }
    });
    html! {
        <>
            <div class="controls">
                {wave_chooser(&store, &wave_id, frame.latest().map_or(1, |frame| frame.waves))}
                {seeker("Rewind", true, 0)}
                {stepper("Back", step.saturating_sub(1))}
                {stepper("Step", (step + 1).min(end))}
                {seeker("Continue", false, end)}
                {breakpoint}
            </div>
            {answered(&frame, |frame| state(&store, frame, code.latest(), &linked))}
        </>
    }
}

/// The instruction that is about to issue.
fn next(frame: &Frame) -> Option<&Event> {
    frame.timeline.iter().find(|event| event.step == frame.step)
}

fn wave_chooser(store: &Store, chosen: &str, waves: u64) -> Html {
    let pixel = chosen.contains(',').then(|| (chosen.to_owned(), format!("pixel {chosen}")));
    let numbered =
        (0..waves.clamp(1, MOST_WAVES_LISTED)).map(|number| (number.to_string(), number.to_string()));
    let choices = pixel.into_iter().chain([("preamble".to_owned(), "preamble".to_owned())]).chain(numbered);
    let store = store.clone();
    select("Wave", chosen, choices, (move |id| choose_wave(&store, id)).into())
}

fn state(store: &Store, frame: &Frame, code: Option<&Code>, linked: &Linked) -> Html {
    let Some(latest) = next(frame).or(frame.timeline.last()) else {
        return hint(frame.fault.as_deref().unwrap_or("This run has no such wave."));
    };
    let lane = store.view(LANE).unwrap_or(frame.lane).min(frame.lanes.saturating_sub(1)) as usize;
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
            {registers(frame, lane - lane % LANES_SHOWN, Format::of(store))}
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
    format!("{} cycles at {} for {awaited}", stall.cycles, stall.flags)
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
            <span>{format!("{} active, {} helpers", count(Lane::Active), count(Lane::Helper))}</span>
        </div>
    }
}

fn registers(frame: &Frame, first_lane: usize, format: Format) -> Html {
    let lanes = first_lane..(first_lane + LANES_SHOWN).min(frame.lanes as usize);
    html! {
        <table aria-label="Registers">
            <thead><tr><td />for lane in lanes.clone() { <th scope="col">{format!("lane {lane}")}</th> }</tr></thead>
            <tbody>
                for row in &frame.registers {
                    <tr class={classes_where([(row.changed, "related")])}>
                        <th scope="row">{&row.name}if row.changed { {" ←"} }</th>
                        for &word in row.values.get(lanes.clone()).unwrap_or_default() {
                            <td>{if row.is_half { format.show_half(word) } else { format.show(word) }}</td>
                        }
                    </tr>
                }
            </tbody>
        </table>
    }
}
