//! A list of lines of any length, of which only the visible ones are drawn.

use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use crate::page::focus::Linked;
use crate::page::host;

/// In pixels, as in the style sheet.
const ROW_HEIGHT: i32 = 18;
const ROWS_BEYOND_VIEW: i32 = 4;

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
    #[prop_or_default]
    pub linked: Linked,
    /// The row that is on top at first.
    #[prop_or(1)]
    pub start: u32,
}

#[component]
pub fn Rows(props: &Props) -> Html {
    let (list, top, height) = (use_node_ref(), use_state_eq(|| 0), use_state_eq(|| 600));
    use_effect_with(list.clone(), {
        let height = height.setter();
        move |list| {
            let report = Closure::new(move |pixels| height.set(pixels));
            let stop = list.cast().map(|list| host::watch_height(&list, &report));
            move || drop((stop.map(|stop| stop.call0(&JsValue::NULL)), report))
        }
    });
    use_effect_with((list.clone(), props.start), |(list, start)| {
        list.cast::<Element>().inspect(|list| list.set_scroll_top((*start as i32 - 1) * ROW_HEIGHT));
    });
    let Linked { related, reveal, selected, point, select, .. } = props.linked.clone();
    use_effect_with((list.clone(), related.clone()), move |(list, related)| {
        list.cast().filter(|_| reveal).inspect(|list| scroll_to_any(list, related));
    });

    // Keys can come faster than renders, so they count on from here.
    let cursor = use_mut_ref(|| None);
    use_effect_with(selected, {
        let cursor = cursor.clone();
        move |&selected| *cursor.borrow_mut() = selected
    });

    let count = props.count as i32;
    let first = (*top - ROWS_BEYOND_VIEW).clamp(0, count);
    let end = (*top + *height / ROW_HEIGHT + ROWS_BEYOND_VIEW).clamp(first, count);
    let rows = (first as u32 + 1..=end as u32).map(|number| {
        let Row { gutter, contents, note, class } = props.row.emit(number);
        let states = [(related.binary_search(&number).is_ok(), "related"), (selected == Some(number), "selected")];
        let class = classes!("row", class, super::classes_where(states));
        html! { <div key={number} {class} data-row={number.to_string()} data-note={Some(note).filter(|note| !note.is_empty())}><span class="gutter">{gutter}</span><code>{contents}</code></div> }
    });
    let onscroll = {
        let top = top.setter();
        move |event: Event| top.set(event.target_unchecked_into::<Element>().scroll_top() / ROW_HEIGHT)
    };
    let onkeydown = {
        let (select, page, top) = (select.clone(), *height / ROW_HEIGHT, *top as u32);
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
        <div ref={list} class="rows" role="group" tabindex="0" aria-label={&props.label} {onscroll} {onkeydown}
            onclick={move |event| { row_at(&event).inspect(|(row, _)| select.emit(*row)); }}
            onmousemove={point.reform(|event| row_at(&event).unwrap_or_default())}
            onmouseleave={point.reform(|_| (0, String::new()))}>
            <div {style}>{for rows}</div>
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
fn scroll_to_any(list: &Element, rows: &[u32]) {
    let top_of = |row: &u32| (*row as i32).saturating_sub(1).saturating_mul(ROW_HEIGHT);
    let visible =
        list.scroll_top() - ROW_HEIGHT / 2..=list.scroll_top() + list.client_height() - ROW_HEIGHT / 2;
    if let Some(first) = rows.first().filter(|_| !rows.iter().any(|row| visible.contains(&top_of(row)))) {
        list.set_scroll_top(top_of(first) - list.client_height() / 3);
    }
}
