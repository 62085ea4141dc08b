//! A shader that follows the time or the pointer, played at as many pixels as the emulator can keep up.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use js_sys::Date;
use lab::link::Session;
use workbench::{Presentation, Scene};
use yew::prelude::*;

use super::picture::put_pixels;
use crate::page::engine::{Ticket, ask};
use crate::page::store::Store;
use crate::page::{host, use_shared};
use crate::query::{Drawn, PICTURE_SIZE, Play};

/// The side is a whole number of waves wide.
const SIDE_STEP: u32 = 16;
/// A frame is to take this long, so that a keystroke never waits longer for the worker.
const FRAME_MS: f64 = 40.0;
/// Frames come no faster than this, and hardly at all in a hidden tab.
const SHORTEST_PERIOD_MS: f64 = 33.0;
const HIDDEN_PERIOD_MS: u32 = 2000;

struct Playback {
    started_at: f64,
    side: u32,
    frame: u32,
    /// As Shadertoy gives it, but in shares of the picture's side.
    mouse: [f32; 4],
    caption: String,
    /// Dropping these stops it.
    next: Option<(Option<Ticket>, Option<Timeout>)>,
}

#[derive(Clone)]
struct Show {
    playback: Rc<RefCell<Playback>>,
    session: Rc<Session>,
    presentation: Presentation,
    canvas: NodeRef,
    redraw: UseForceUpdateHandle,
}

impl Show {
    fn ask_for_frame(self) {
        let Playback { started_at, side, frame, mouse, .. } = *self.playback.borrow();
        let seconds = ((Date::now() - started_at) / 1000.0) as f32;
        let mouse = Some(mouse.map(|share| share * side as f32));
        let scene = Scene { size: Some([side; 2]), time: Some(seconds), frame: Some(frame), mouse };
        let playback = self.playback.clone();
        let ticket = ask(self.session.clone(), Play(scene), move |drawn| match drawn {
            Ok(drawn) => self.show(drawn, seconds),
            Err(error) => {
                self.playback.borrow_mut().caption = error.cause;
                self.redraw.force_update();
            }
        });
        playback.borrow_mut().next = Some((Some(ticket), None));
    }

    fn show(self, Drawn { strips, microseconds, .. }: Drawn, seconds: f32) {
        let Some(lab::Strip { mut rgba, width, .. }) = strips.into_iter().next() else { return };
        self.presentation.apply(&mut rgba, width);
        put_pixels(&self.canvas, &rgba, width);
        let (shared, spent_ms) = (self.playback.clone(), microseconds / 1000.0);
        let mut playback = shared.borrow_mut();
        playback.frame += 1;
        playback.side = next_side(width, spent_ms);
        playback.caption = format!("{seconds:.1} s, {width}×{width}");
        let is_hidden = host::window().document().is_some_and(|document| document.hidden());
        let pause =
            if is_hidden { HIDDEN_PERIOD_MS } else { (SHORTEST_PERIOD_MS - spent_ms).max(0.0) as u32 };
        let redraw = self.redraw.clone();
        playback.next = Some((None, Some(Timeout::new(pause, move || self.ask_for_frame()))));
        drop(playback);
        redraw.force_update();
    }
}

/// The time of a frame goes with its area. The side stays as it is while that is roughly right, or it would flicker.
fn next_side(side: u32, spent_ms: f64) -> u32 {
    let share = spent_ms / FRAME_MS;
    if (0.5..1.3).contains(&share) {
        return side;
    }
    let ideal = f64::from(side) / share.max(0.25).sqrt();
    (ideal as u32 / SIDE_STEP * SIDE_STEP).clamp(SIDE_STEP, PICTURE_SIZE)
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub presentation: Presentation,
    /// The button that stops it.
    pub children: Html,
}

#[component]
pub fn Player(&Props { presentation, ref children }: &Props) -> Html {
    let (store, canvas, redraw) = (use_shared::<Store>(), use_node_ref(), use_force_update());
    let playback = use_mut_ref(|| Playback {
        started_at: Date::now(),
        side: 2 * SIDE_STEP,
        frame: 0,
        mouse: [0.0; 4],
        caption: String::new(),
        next: None,
    });
    let show = Show {
        playback: playback.clone(),
        session: store.session().clone(),
        presentation,
        canvas: canvas.clone(),
        redraw,
    };
    use_effect_with((store.session().clone(), store.paused, presentation), move |&(_, is_paused, _)| {
        let playback = show.playback.clone();
        if !is_paused {
            show.ask_for_frame();
        }
        move || {
            let next = playback.borrow_mut().next.take();
            drop(next)
        }
    });
    let follow = {
        let playback = playback.clone();
        Callback::from(move |event: PointerEvent| {
            let side = event.target_unchecked_into::<web_sys::Element>().client_width().max(1) as f32;
            let [x, from_top] = [event.offset_x(), event.offset_y()].map(|offset| offset as f32 / side);
            let y = if presentation.is_bottom_up { 1.0 - from_top } else { from_top };
            let mouse = &mut playback.borrow_mut().mouse;
            *mouse = match (event.buttons() != 0, *mouse) {
                (true, _) if event.type_() == "pointerdown" => [x, y, x, y],
                (true, [.., from_x, from_y]) => [x, y, from_x, -from_y.abs()],
                (false, [x, y, from_x, from_y]) => [x, y, -from_x.abs(), -from_y.abs()],
            };
        })
    };
    let title = presentation.follows_mouse.then_some("Drag to move iMouse");
    html! {
        <figure class="playing" aria-busy="false">
            <canvas ref={canvas} role="img" aria-label="The shader's picture, playing" {title}
                onpointerdown={follow.clone()} onpointermove={follow.clone()} onpointerup={follow} />
            <figcaption>{children.clone()}<span>{playback.borrow().caption.clone()}</span></figcaption>
        </figure>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_side_follows_the_time_of_a_frame() {
        let sides = [(64, 160.0), (64, 45.0), (64, 0.0), (16, 900.0), (256, 1.0)];
        assert_eq!(sides.map(|(side, spent_ms)| next_side(side, spent_ms)), [32, 64, 128, 16, 256]);
    }
}
