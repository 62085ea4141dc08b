//! Plays one wave: its fibers over time, with the assembly following.

use gloo_timers::callback::Timeout;
use inspect::{Issued, LanesOverTime, Wave};
use yew::prelude::*;

use super::debugger::{WAVE, chosen_wave, wave_chooser};
use super::picture::Texels;
use crate::page::answer::{Answer, use_answer};
use crate::page::focus::use_linked;
use crate::page::store::Store;
use crate::page::use_shared;
use crate::page::widgets::{answered, coloured, counted, grouped, hint, range, term};
use crate::query::{Code, Lanes};
use crate::views::Form;

/// The run of a fragment shader has only one quad, so a whole wave of its picture is shown at first.
const USUAL_PIXEL: Wave = Wave::Pixel(152, 72);
const TICK_MS: u32 = 90;
/// A longer wave is played several steps at a time.
const MOST_TICKS: usize = 200;

#[component]
pub fn WavePlayer() -> Html {
    let (store, code, linked) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_linked(Form::Scheduled));
    let is_fragment = code.latest().is_some_and(|code| code.machine.stage == "fragment");
    let wave = if is_fragment && store.view::<String>(WAVE).is_none() {
        USUAL_PIXEL
    } else {
        chosen_wave(&store, &code)
    };
    let (lanes, step, is_playing) =
        (use_answer(Some(Lanes(wave))), use_state_eq(|| None::<usize>), use_state_eq(|| false));
    let steps = lanes.latest().map_or(&[][..], |lanes| &lanes.steps);
    let last = steps.len().saturating_sub(1);
    let now = step.unwrap_or(0).min(last);
    use_effect_with((*is_playing, now, last), {
        let (step, is_playing) = (step.setter(), is_playing.setter());
        move |&(plays, now, last)| {
            let tick = move || {
                if now < last { step.set(Some(now + 1 + last / MOST_TICKS)) } else { is_playing.set(false) }
            };
            let timer = plays.then(|| Timeout::new(TICK_MS, tick));
            move || drop(timer)
        }
    });
    // Pointing, unlike selecting, is not saved.
    use_effect_with(step.and(steps.get(now)).map(|issued| issued.line), move |line| {
        let (point, was_pointed) = (linked.point, line.is_some());
        line.iter().for_each(|&line| point.emit((line, String::new())));
        move || {
            if was_pointed {
                point.emit((0, String::new()));
            }
        }
    });
    let toggle = {
        let (step, is_playing) = (step.setter(), is_playing.clone());
        move |_| {
            step.set(Some(if now == last && !*is_playing { 0 } else { now }));
            is_playing.set(!*is_playing);
        }
    };
    let seek = Callback::from(move |to: u32| step.set(Some(to as usize)));
    html! {
        <>
            <div class="controls">
                <button onclick={toggle}>{if *is_playing { "Pause" } else { "Play" }}</button>
                {wave_chooser(&store, wave, lanes.latest().map_or(1, |lanes| lanes.waves))}
                {range("Step", now as u32, [0, last as u32], &now.to_string(), seek)}
            </div>
            {answered(&lanes, |lanes| match lanes.steps.get(now) {
                Some(issued) => chart(lanes, issued, code.latest()),
                None => hint("This run has no such wave."),
            })}
        </>
    }
}

fn chart(lanes: &LanesOverTime, now: &Issued, code: Option<&Code>) -> Html {
    let LanesOverTime { picture, steps, total_steps, cycles, busy_share, .. } = lanes;
    let stall =
        if now.stall > 0 { format!(", after a stall of {}", grouped(now.stall)) } else { String::new() };
    let cut = if (steps.len() as u64) < *total_steps {
        format!(" These are the first {} of {} steps.", steps.len(), grouped(*total_steps))
    } else {
        String::new()
    };
    html! {
        <div class="scroll wave" tabindex="0" role="group" aria-label="The wave over time">
            <div class="lanes-over-time">
                <Texels label={format!("{} over {}", counted(picture.height.into(), "fiber"), counted(*cycles, "cycle"))} picture={picture.clone()} />
                <span class="cursor" style={format!("left: {}%", (1000 * now.cycle / cycles.max(&1)) as f32 / 10.0)} />
            </div>
            <p class="key">
                <span class="runs">{"runs"}</span>if lanes.has_helpers { <span class="helps">{term("helper", "helper")}</span> }
                <span class="stalls">{term("stalls", "stall")}</span><span class="idles">{"idle"}</span>
                <span>{format!("{busy_share}% busy over {}.{cut}", counted(*cycles, "cycle"))}</span>
            </p>
            <p>
                {format!("Cycle {}{stall}: {} of {} fibers run ", grouped(now.cycle), now.fibers, picture.height)}
                <code>{code.map(|code| coloured(code.views.of(Form::Scheduled).text.line(now.line), ""))}</code>
            </p>
        </div>
    }
}
