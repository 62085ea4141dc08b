//! The waves of one processor over time. A click opens that moment of a wave in the debugger.

use lab::{Profile, WaveSpan, WaveState};
use web_sys::Element;
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::panes::debugger::{debug_line, debug_step};
use crate::page::store::{Action, Store, act};
use crate::page::widgets::{counted, hint, select};
use crate::query::PICTURE_SIZE;

const ZOOM: &str = "profile-zoom";
const ZOOMS: [(&str, &str); 4] = [("", "1×"), ("4", "4×"), ("16", "16×"), ("64", "64×")];
const ROW_PIXELS: u32 = 9;
/// Each with its class and its title.
const STATES: [(WaveState, &str, &str); 4] = [
    (WaveState::Running, "running", "running"),
    (WaveState::Ss, "ss", "waits at (ss)"),
    (WaveState::Sy, "sy", "waits at (sy)"),
    (WaveState::Barrier, "barrier", "waits at a barrier"),
];

/// The slots and the cycles that it covers.
fn extent(spans: &[WaveSpan]) -> (u32, f64) {
    spans.iter().fold((1, 1.0), |(slots, end), span| (slots.max(span.slot + 1), span.end.max(end)))
}

pub fn draw(store: &Store, answer: &Answer<Profile>, profile: &Profile) -> Html {
    let (slots, end) = extent(&profile.timeline);
    let path = |&(state, class, _): &(WaveState, &'static str, &str)| {
        let spans = profile.timeline.iter().filter(|span| span.state == state);
        let d: String =
            spans.map(|span| format!("M{} {}.5H{}", span.start as u64, span.slot, span.end as u64)).collect();
        html! { <path {class} {d} /> }
    };
    let zoom =
        store.view::<String>(ZOOM).filter(|zoom| ZOOMS.iter().any(|it| it.0 == zoom)).unwrap_or_default();
    let style = format!("width: {}%; height: {}px", 100 * zoom.parse().unwrap_or(1), slots * ROW_PIXELS);
    let about = format!(
        "One processor's first {}, with a row for each place of a wave. While one waits, others run. Click to debug a wave there.",
        counted(end as u64, "cycle")
    );
    let onclick = {
        let (store, answer) = (store.clone(), answer.clone());
        move |event: MouseEvent| {
            let area = event.target_unchecked_into::<Element>().get_bounding_client_rect();
            let time = end * (f64::from(event.client_x()) - area.left()) / area.width();
            let slot = ((f64::from(event.client_y()) - area.top()) as u32) / ROW_PIXELS;
            answer.current().into_iter().for_each(|profile| debug_at(&store, profile, slot, time));
        }
    };
    html! {
        <div class="scroll profile">
            <div class="legend">
                for (_, class, title) in STATES { <span {class}>{title}</span> }
                {select("Zoom", &zoom, ZOOMS, act(store, |zoom| Action::View(ZOOM, zoom)))}
            </div>
            <div class="waves" tabindex="0" role="group" aria-label="Timeline of waves">
                <svg role="img" aria-label={about.clone()} viewBox={format!("0 0 {} {slots}", end.ceil() as u64)} preserveAspectRatio="none" {style} {onclick}>
                    {for STATES.iter().map(path)}
                </svg>
            </div>
            {hint(&about)}
        </div>
    }
}

/// The debugger has the usual picture, in which a wave covers other pixels than in a frame of another size. So there it
/// goes to the first time that the wave at that place in the picture reaches the line.
fn debug_at(store: &Store, profile: &Profile, slot: u32, time: f64) {
    let is_hit = |span: &&WaveSpan| span.slot == slot && (span.start..span.end).contains(&time);
    let Some(span) = profile.timeline.iter().find(is_hit) else { return };
    match span.pixel.zip(profile.size) {
        None => debug_step(store, span.wave.to_string(), span.step),
        Some(([x, y], [PICTURE_SIZE, PICTURE_SIZE])) => debug_step(store, format!("{x},{y}"), span.step),
        Some(([x, y], [width, height])) => {
            debug_line(store, x * PICTURE_SIZE / width, y * PICTURE_SIZE / height, span.line)
        }
    }
}
