//! Scrolls through any number of lines, of which the worker is asked only for those near the view.

use std::ops::Range;

use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use crate::page::host;

/// Browsers cut off an element that is much higher. Beyond it, a pixel of scrolling stands for several.
const TALLEST: f64 = 16e6;
/// The lines that are asked for change in steps of about this many pixels, and reach a step beyond the view.
const STEP: u32 = 240;

#[derive(Clone, Copy, Default, PartialEq)]
struct Position {
    /// How many steps lie above the view.
    steps: u32,
    /// By how many pixels the lines have moved further than the scroll bar.
    lead: f64,
}

pub struct Window {
    /// In pixels.
    line_height: u32,
    view_height: u32,
    scroller: NodeRef,
    position: UseStateHandle<Position>,
}

#[hook]
pub fn use_window(line_height: u32) -> Window {
    let (scroller, view_height) = (use_node_ref(), use_state_eq(|| STEP));
    use_effect_with(scroller.clone(), {
        let view_height = view_height.setter();
        move |scroller| {
            let report = Closure::new(move |pixels: i32| {
                view_height.set(pixels.unsigned_abs().next_multiple_of(STEP))
            });
            let stop = scroller.cast().map(|scroller| host::watch_height(&scroller, &report));
            move || drop((stop.map(|stop| stop.call0(&JsValue::NULL)), report))
        }
    });
    Window { line_height, view_height: *view_height, scroller, position: use_state_eq(Position::default) }
}

impl Window {
    pub fn wanted_lines(&self) -> Range<u32> {
        let steps = self.position.steps;
        steps.saturating_sub(1) * STEP / self.line_height
            ..((steps + 2) * STEP + self.view_height) / self.line_height
    }

    /// `contents` start at line `first` of `count`. It must be drawn in every render, so that it keeps its place.
    pub fn draw(&self, label: &'static str, first: u32, count: u32, contents: Html) -> Html {
        let pixels = |lines: u32| f64::from(lines) * f64::from(self.line_height);
        let (whole, position) = (pixels(count), self.position.setter());
        let height = whole.min(TALLEST);
        let onscroll = move |event: Event| {
            let scroller: Element = event.target_unchecked_into();
            let top = f64::from(scroller.scroll_top().max(0));
            let lead = (whole - height)
                * (top / f64::from((scroller.scroll_height() - scroller.client_height()).max(1)));
            position.set(Position { steps: ((top + lead) / f64::from(STEP)) as u32, lead: lead.round() });
        };
        html! {
            <div ref={self.scroller.clone()} class="window" role="group" tabindex="0" aria-label={label} {onscroll}>
                <div style={format!("height: {height}px; --line: {}px", self.line_height)}>
                    <div style={format!("top: {}px", pixels(first) - self.position.lead)}>{contents}</div>
                </div>
            </div>
        }
    }
}
