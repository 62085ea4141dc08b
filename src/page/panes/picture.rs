//! A fragment shader's picture, and a map of the cycles that it took; and textures.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};
use workbench::Presentation;
use yew::prelude::*;

use super::debugger::debug_pixel;
use super::drawing::{Drawing, draw};
use super::player::{Player, Props};
use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act};
use crate::page::widgets::{checkbox, counted, grouped};
use crate::page::{host, use_shared};
use crate::query::{Code, PICTURE_SIZE, SKETCH_STRIDE};

const HEAT: &str = "heat";
const PLAYING: &str = "playing";
const ROW_BYTES: usize = 4 * PICTURE_SIZE as usize;
/// The map runs from the first colour to the second, which also differ in lightness.
const COLD_AND_HOT: [[u32; 3]; 2] = [[24, 32, 84], [255, 214, 92]];

/// A shader that follows the time or the pointer plays until it is paused, and then shows its inputs' own moment.
#[component]
pub fn Picture() -> Html {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let presentation = code.latest().map(|code| code.presentation).unwrap_or_default();
    let can_play = presentation.follows_time || presentation.follows_mouse;
    let is_playing = can_play && store.view(PLAYING).unwrap_or_else(|| !host::prefers_stillness());
    let onclick = act(&store, move |_| Action::View(PLAYING, (!is_playing).to_string()));
    let switch =
        html! { if can_play { <button {onclick}>{if is_playing { "Pause" } else { "Play" }}</button> } };
    html! { if is_playing { <Player {presentation}>{switch}</Player> } else { <Still {presentation}>{switch}</Still> } }
}

#[component]
fn Still(&Props { presentation, ref children }: &Props) -> Html {
    let (store, canvas, redraw) = (use_shared::<Store>(), use_node_ref(), use_force_update());
    let wanted = (store.session().clone(), store.paused);
    let drawing = use_memo(wanted.clone(), |_| Rc::<RefCell<Drawing>>::default());
    use_effect_with(wanted, {
        let drawing = (*drawing).clone();
        move |(session, paused)| {
            if !paused {
                draw(&drawing, session, &redraw);
            }
            move || drawing.borrow_mut().stop()
        }
    });
    let shows_heat = store.view(HEAT).unwrap_or(false);
    let (done, failure) = (drawing.borrow().strips.len(), drawing.borrow().failure.clone());
    let (least, most) = cycle_range(&drawing.borrow());
    use_effect_with((done, shows_heat, presentation, store.session().clone()), {
        let (canvas, drawing) = (canvas.clone(), drawing.clone());
        move |_| {
            paint(&canvas, &drawing.borrow(), shows_heat.then_some((least, most)), presentation);
        }
    });
    let onclick = {
        let store = store.clone();
        move |event: MouseEvent| {
            let side = event.target_unchecked_into::<web_sys::Element>().client_width().max(1);
            let pixel = |offset: i32| (offset.max(0) * PICTURE_SIZE as i32 / side) as u32;
            // A click by keyboard has no position.
            let [x, y] = if event.detail() == 0 {
                [PICTURE_SIZE / 2; 2]
            } else {
                [event.offset_x(), event.offset_y()].map(pixel)
            };
            let last = PICTURE_SIZE - 1;
            debug_pixel(
                &store,
                x.min(last),
                if presentation.is_bottom_up { last - y.min(last) } else { y.min(last) },
            );
        }
    };
    let speed = format!(
        "Emulated at {} million lane-instructions a second",
        drawing.borrow().lane_instructions / (drawing.borrow().microseconds as u64).max(1)
    );
    let side = PICTURE_SIZE.to_string();
    html! {
        <figure aria-busy={drawing.borrow().is_under_way().to_string()}>
            <button {onclick} aria-label="The shader's picture. Choose a pixel to debug it" title="Click a pixel to debug its wave">
                <canvas ref={canvas} width={side.clone()} height={side} />
            </button>
            <figcaption>
                {children.clone()}
                {checkbox("Heat map", shows_heat, act(&store, |on: bool| Action::View(HEAT, on.to_string())))}
                <span title={speed}>{failure.unwrap_or_else(|| cycles_a_wave(least, most))}</span>
            </figcaption>
        </figure>
    }
}

fn cycles_a_wave(least: u32, most: u32) -> String {
    let from = if least < most { format!("{}–", grouped(least.into())) } else { String::new() };
    // Before the first strip, nothing is known.
    if most == 0 { String::new() } else { format!("{from}{} a wave", counted(most.into(), "cycle")) }
}

fn cycle_range(drawing: &Drawing) -> (u32, u32) {
    let cycles = || drawing.strips.values().flat_map(|strip| strip.cycles.iter().copied());
    (cycles().min().unwrap_or(0), cycles().max().unwrap_or(0))
}

/// Blows a sketch up to the picture's size.
fn enlarged(sketch: &[u8]) -> Vec<u8> {
    let stride = SKETCH_STRIDE as usize;
    let widened = |row: &[u8]| Vec::from_iter(row.chunks(4).flat_map(|pixel| pixel.repeat(stride)));
    sketch.chunks(ROW_BYTES / stride).flat_map(|row| widened(row).repeat(stride)).collect()
}

/// Rows that are not done yet show the sketch or are left clear, so no part of an older picture stays.
fn paint(
    canvas: &NodeRef,
    drawing: &Drawing,
    heat_range: Option<(u32, u32)>,
    presentation: Presentation,
) -> Option<()> {
    let (shows_heat, (least, most)) = (heat_range.is_some(), heat_range.unwrap_or_default());
    let heat = |cycles: &u32| {
        let share = (255 * u64::from(cycles - least) / u64::from(most - least).max(1)) as u32;
        let [cold, hot] = COLD_AND_HOT;
        let channel = |index: usize| ((cold[index] * (255 - share) + hot[index] * share) / 255) as u8;
        [channel(0), channel(1), channel(2), u8::MAX]
    };
    let mut rgba = vec![0; ROW_BYTES * PICTURE_SIZE as usize];
    let mut put = |row: u32, mut pixels: Vec<u8>| {
        Presentation { is_bottom_up: false, ..presentation }.apply(&mut pixels, PICTURE_SIZE);
        rgba[ROW_BYTES * row as usize..][..pixels.len()].copy_from_slice(&pixels);
    };
    if let Some(sketch) = drawing.sketch.as_ref().filter(|_| !shows_heat && drawing.is_under_way()) {
        put(0, enlarged(sketch));
    }
    for (&row, strip) in &drawing.strips {
        put(row, if shows_heat { strip.cycles.iter().flat_map(heat).collect() } else { strip.rgba.clone() });
    }
    Presentation { is_opaque: false, ..presentation }.apply(&mut rgba, PICTURE_SIZE);
    put_pixels(canvas, &rgba, PICTURE_SIZE)
}

/// The canvas takes the picture's size.
pub fn put_pixels(canvas: &NodeRef, rgba: &[u8], width: u32) -> Option<()> {
    let canvas = canvas.cast::<HtmlCanvasElement>()?;
    if canvas.width() != width {
        canvas.set_width(width);
        canvas.set_height(rgba.len() as u32 / 4 / width);
    }
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.put_image_data(&ImageData::new_with_u8_clamped_array(Clamped(rgba), width).ok()?, 0.0, 0.0).ok()
}

#[derive(Properties, PartialEq)]
pub struct TexelsProps {
    pub label: String,
    pub picture: inspect::Picture,
}

/// A texture or an image.
#[component]
pub fn Texels(TexelsProps { label, picture }: &TexelsProps) -> Html {
    let canvas = use_node_ref();
    use_effect_with((canvas.clone(), picture.clone()), |(canvas, picture)| {
        put_pixels(canvas, &picture.rgba, picture.width);
    });
    let (width, height) = (picture.width.to_string(), picture.height.to_string());
    html! { <canvas ref={canvas} class="texels" role="img" aria-label={label.clone()} {width} {height} /> }
}
