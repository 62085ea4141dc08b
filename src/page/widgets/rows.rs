//! A list of lines of any length, of which only the visible ones are drawn.

use std::ops::RangeInclusive;

use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::Element;
use yew::prelude::*;

use crate::page::focus::{Linked, Reveal};
use crate::page::host;

/// In pixels, as in the style sheet.
const ROW_HEIGHT: i32 = 18;
const USUAL_HEIGHT: i32 = 360;
const ROWS_BEYOND_VIEW: i32 = 4;
const OUTCOME_SHOWN_MS: u32 = 2000;

#[derive(Default)]
pub struct Row {
    pub gutter: Html,
    pub contents: Html,
    /// Shown at the right edge, and no part of the text.
    pub note: String,
    pub class: &'static str,
}

impl Row {
    pub fn numbered(number: u32, contents: Html) -> Row {
        Row { gutter: html! { {number} }, contents, ..Row::default() }
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub label: AttrValue,
    pub count: usize,
    /// Draws a row, by its number from 1.
    pub row: Callback<u32, Row>,
    /// What is copied for a row, if anything.
    pub text: Callback<u32, Option<String>>,
    #[prop_or_default]
    pub linked: Linked,
    /// The row that is on top at first.
    #[prop_or(1)]
    pub start: u32,
}

#[component]
pub fn Rows(props: &Props) -> Html {
    let (list, top) = (use_node_ref(), use_state_eq(|| props.start as i32 - 1));
    let measured = use_height(&list);
    let height = measured.unwrap_or(USUAL_HEIGHT);
    // Scrolling waits for the first measurement: before it, each view would make the browser lay out the page.
    let laid_out = measured.and_then(|_| list.cast::<Element>());
    use_effect_with((laid_out.clone(), props.start), |(list, start)| {
        let Some(list) = list else { return };
        list.set_scroll_top((*start as i32 - 1) * ROW_HEIGHT);
        // The view and its twin must hear where it is, even if it has not moved.
        Event::new("scroll").and_then(|event| list.dispatch_event(&event)).ok();
    });
    let Linked { related, reveal, selected, point, select, .. } = props.linked.clone();
    use_effect_with((laid_out, related.clone(), reveal), |(list, related, reveal)| {
        list.iter().for_each(|list| scroll_to_any(list, related, *reveal));
    });
    let text = lines_of(props);
    let dragged_over = use_row_selection(&list, text.clone());

    // Keys can come faster than renders, so they count on from here.
    let cursor = use_mut_ref(|| None);
    use_effect_with(selected, {
        let cursor = cursor.clone();
        move |&selected| *cursor.borrow_mut() = selected
    });

    let count = props.count as i32;
    let first = (*top - ROWS_BEYOND_VIEW).clamp(0, count);
    let end = (*top + height / ROW_HEIGHT + ROWS_BEYOND_VIEW).clamp(first, count);
    let rows = (first as u32 + 1..=end as u32).map(|number| {
        let Row { gutter, contents, note, class } = props.row.emit(number);
        let states = [(related.binary_search(&number).is_ok(), "related"), (selected == Some(number), "selected"), (dragged_over.contains(&number), "chosen")];
        let class = classes!("row", class, super::classes_where(states));
        html! { <div key={number} {class} data-row={number.to_string()} data-note={Some(note).filter(|note| !note.is_empty())}><span class="gutter">{gutter}</span><code>{contents}</code></div> }
    });
    let onscroll = {
        let top = top.setter();
        move |event: Event| top.set(event.target_unchecked_into::<Element>().scroll_top() / ROW_HEIGHT)
    };
    let onkeydown = {
        let (select, page, top) = (select.clone(), height / ROW_HEIGHT, *top as u32);
        move |event: KeyboardEvent| {
            let Some(by) = rows_moved(&event.key(), page, count) else { return };
            event.prevent_default();
            let row = cursor.borrow().unwrap_or(top).saturating_add_signed(by).clamp(1, count.max(1) as u32);
            cursor.replace(Some(row));
            select.emit(row);
        }
    };
    let style = format!("padding-top: {}px; height: {}px", first * ROW_HEIGHT, count * ROW_HEIGHT);
    html! {
        <>
        <div ref={list} class={classes!("rows", (*dragged_over.end() > 0).then_some("choosing"))} role="group" tabindex="0" aria-label={&props.label} {onscroll} {onkeydown}
            onclick={move |event| { row_at(&event).inspect(|(row, _)| select.emit(*row)); }}
            onmousemove={point.reform(|event| row_at(&event).unwrap_or_default())}
            onmouseleave={point.reform(|_| (0, String::new()))}>
            <div {style}>{for rows}</div>
        </div>
        <CopyAll label={&props.label} text={text.reform(|()| (1, u32::MAX))} />
        </>
    }
}

/// In pixels, once the browser has laid the list out.
#[hook]
fn use_height(list: &NodeRef) -> Option<i32> {
    let height = use_state_eq(|| None);
    let setter = height.setter();
    use_effect_with(list.clone(), move |list| {
        let report = Closure::new(move |pixels| setter.set(Some(pixels)));
        let stop = list.cast().map(|list| host::watch_height(&list, &report));
        move || drop((stop.map(|stop| stop.call0(&JsValue::NULL)), report))
    });
    *height
}

/// Gives the text from one row to another.
fn lines_of(props: &Props) -> Callback<(u32, u32), String> {
    let (text, count) = (props.text.clone(), props.count as u32);
    Callback::from(move |(first, last): (u32, u32)| {
        (first..=last.min(count)).filter_map(|row| text.emit(row)).map(|line| line + "\n").collect()
    })
}

/// The rows that have been selected for copying.
#[hook]
fn use_row_selection(list: &NodeRef, text: Callback<(u32, u32), String>) -> RangeInclusive<u32> {
    let (rows, latest) = (use_state_eq(|| 0..=0), use_mut_ref(|| text.clone()));
    latest.replace(text);
    let setter = rows.setter();
    use_effect_with(list.clone(), move |list| {
        let show = Closure::new(move |first, last| setter.set(first..=last));
        let text = Closure::new(move |first, last| latest.borrow().emit((first, last)));
        let stop = list.cast().map(|list| host::select_rows(&list, ROW_HEIGHT, &show, &text));
        move || drop((stop.map(|stop| stop.call0(&JsValue::NULL)), show, text))
    });
    (*rows).clone()
}

#[derive(Properties, PartialEq)]
struct CopyProps {
    label: AttrValue,
    text: Callback<(), String>,
}

#[component]
fn CopyAll(CopyProps { label, text }: &CopyProps) -> Html {
    let outcome = use_state_eq(|| "");
    let (text, on_copy) = (text.clone(), outcome.setter());
    let onclick = move |_| {
        let (copying, outcome) = (JsFuture::from(host::copy(&text.emit(()))), on_copy.clone());
        spawn_local(async move {
            outcome.set(if copying.await.is_ok() { "✓ Copied" } else { "✕ The browser forbids copying" });
            Timeout::new(OUTCOME_SHOWN_MS, move || outcome.set("")).forget();
        });
    };
    html! {
        <div class="copier">
            <span><span aria-live="polite">{*outcome}</span><button title={format!("Copy all of {label}")} {onclick}>{"Copy"}</button></span>
        </div>
    }
}

fn rows_moved(key: &str, page: i32, count: i32) -> Option<i32> {
    let moves = [
        ("ArrowDown", 1),
        ("ArrowUp", -1),
        ("PageDown", page),
        ("PageUp", -page),
        ("End", count),
        ("Home", -count),
    ];
    moves.into_iter().find(|(name, _)| *name == key).map(|(_, by)| by)
}

/// The row and the token that the pointer is on.
fn row_at(event: &MouseEvent) -> Option<(u32, String)> {
    let target: Element = event.target_dyn_into()?;
    let row = target.closest("[data-row]").ok()??.get_attribute("data-row")?.parse().ok()?;
    Some((row, target.text_content().filter(|_| target.class_name().starts_with("t-")).unwrap_or_default()))
}

/// Leaves the list alone if one of the rows can be seen already.
fn scroll_to_any(list: &Element, rows: &[u32], reveal: Reveal) {
    // A sliver is enough of a row that is pointed at, which must not slip from under the pointer.
    let least_seen = match reveal {
        Reveal::No => return,
        Reveal::Pointed => 0,
        Reveal::Selected(..) => ROW_HEIGHT / 2,
    };
    let Some(first) = rows.first() else { return };
    let top_of = |row: &u32| (*row as i32).saturating_sub(1).saturating_mul(ROW_HEIGHT);
    let visible =
        list.scroll_top() - ROW_HEIGHT + least_seen..=list.scroll_top() + list.client_height() - least_seen;
    if !rows.iter().any(|row| visible.contains(&top_of(row))) {
        list.set_scroll_top(top_of(first) - list.client_height() / 3);
    }
}
