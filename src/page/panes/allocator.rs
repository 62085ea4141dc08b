//! The live ranges over the register file, and a limit on that.

use workbench::decisions::{Allocation, Value};
use workbench::exercise::Part;
use yew::prelude::*;

use super::effect::{self, REGISTERS, SLOTS, SPILLS, WAVES};
use crate::page::answer::use_answer;
use crate::page::focus::{Linked, use_linked};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{answered, classes_where, coloured, counted, hint, range, term};
use crate::query::{Allocate, Effect};
use crate::views::Form;

const MOST_BARS: usize = 3000;
/// The chart's height is shared among the vec4s, within these bounds for each, in pixels.
const CHART_HEIGHT: u32 = 200;
const VEC4_HEIGHTS: [u32; 2] = [20, 56];

#[component]
pub fn Allocator() -> Html {
    let (store, linked, cursor) = (use_shared::<Store>(), use_linked(Form::Ir3), use_state_eq(|| 1));
    let (allocation, costs) = (use_answer(Some(Allocate)), use_answer(Some(Effect::WithoutLimit)));
    let limit = store.session().options.max_regs;
    let unlimited =
        costs.latest().and_then(|[_, free]| free.as_ref().ok()?.figures.get("full_regs").copied());
    // The slider's last stop is no limit.
    let none = unlimited.map(|most| most.max(limit.unwrap_or(0)).saturating_add(1));
    let slider = none.map(|none| {
        let set = act(&store, move |most| {
            Action::configure(move |session| session.options.max_regs = Some(most).filter(|&it| it < none))
        });
        range(
            "Register limit",
            limit.unwrap_or(none),
            [1, none],
            &limit.map_or("none".to_owned(), |most| most.to_string()),
            set,
        )
    });
    let names = [if limit.is_some() { "With the limit" } else { "Now" }, "With no limit"];
    let seek = Callback::from({
        let cursor = cursor.setter();
        move |place| cursor.set(place)
    });
    html! {
        <div class="scroll allocator" tabindex="0" role="group" aria-label="Allocation">
            {effect::caveat(&store)}
            <fieldset class="controls" disabled={store.is_locked(Part::Registers)}>{slider}</fieldset>
            {effect::table(&costs, &names[..1 + usize::from(limit.is_some())], &[REGISTERS, WAVES, SPILLS, SLOTS])}
            {answered(&allocation, |allocation| chart(allocation, *cursor, seek, &linked))}
        </div>
    }
}

fn register_name(value: &Value) -> String {
    format!(
        "{}r{}.{}",
        if value.is_half { "h" } else { "" },
        value.register / 4,
        ["x", "y", "z", "w"][value.register as usize % 4]
    )
}

/// Time runs to the right. A unit of height is half a register; halves that have a file of their own are drawn below.
fn chart(allocation: &Allocation, cursor: u32, seek: Callback<u32>, linked: &Linked) -> Html {
    let Allocation { places, values, footprint, are_halves_merged } = allocation;
    if values.iter().map(|value| value.spans.len()).sum::<usize>() > MOST_BARS {
        return hint(&format!(
            "This shader has more than {MOST_BARS} live ranges, which are too many to draw."
        ));
    }
    let extent = |value: &Value| match (value.is_half, are_halves_merged) {
        (true, true) => (value.register, value.count),
        (true, false) => (8 * footprint + 2 * value.register, 2 * value.count),
        (false, _) => (2 * value.register, 2 * value.count),
    };
    let vec4s = values
        .iter()
        .map(extent)
        .map(|(top, height)| (top + height).div_ceil(8))
        .max()
        .unwrap_or(1)
        .max(*footprint);
    let length = (places.len() as u32).max(2);
    let cursor = cursor.min(length - 1);
    let across = |place: u32| 100.0 * place as f32 / (length - 1) as f32;
    let down = |units: u32| 100.0 * units as f32 / (8 * vec4s) as f32;
    let is_live = |&[start, end]: &[u32; 2]| (start..end.max(start + 1)).contains(&cursor);
    let bar = |(value, span @ &[start, end]): (&Value, &[u32; 2])| {
        let ((top, height), maker) = (extent(value), places.get(start as usize));
        let line = maker.and_then(|place| place.ir3_line);
        let is_related = line.is_some_and(|line| linked.related.contains(&line));
        let class = classes_where([
            (value.bundle.is_some(), "bundled"),
            (value.is_spilled, "spilled"),
            (is_live(span), "live-now"),
            (is_related, "lit"),
        ]);
        let style = format!(
            "left: {}%; width: {}%; top: {}%; height: {}%",
            across(start),
            across(end.min(length - 1).saturating_sub(start)),
            down(top),
            down(height)
        );
        let (seek, select) = (seek.clone(), linked.select.clone());
        let onclick = move |_| {
            seek.emit(start);
            line.into_iter().for_each(|line| select.emit(line));
        };
        html! { <span {class} {style} title={format!("{}, from {}", value.name, maker.map_or("", |place| &place.text))} {onclick} /> }
    };
    let spills = (0..).zip(places).filter(|(_, place)| place.is_spill).take(MOST_BARS);
    let label = |vec4: u32| {
        if vec4 < *footprint || *are_halves_merged {
            format!("r{vec4}")
        } else {
            format!("hr{}", vec4 - footprint)
        }
    };
    let live =
        Vec::from_iter(values.iter().filter(|value| value.spans.iter().any(is_live)).map(register_name));
    let [least, most] = VEC4_HEIGHTS;
    html! {
        <>
            <div class="register-file" style={format!("--vec4: {}px", (CHART_HEIGHT / vec4s).clamp(least, most))}>
                <div aria-hidden="true">for vec4 in 0..vec4s { <span>{label(vec4)}</span> }</div>
                <div class="ranges" role="img" aria-label={format!("{} in {}", counted(values.len() as u64, "value"), counted((*footprint).into(), "vec4 register"))}>
                    for (place, _) in spills { <i style={format!("left: {}%", across(place))} /> }
                    {for values.iter().flat_map(|value| value.spans.iter().map(move |span| (value, span))).map(bar)}
                    <b class="cursor" style={format!("left: {}%", across(cursor))} />
                </div>
            </div>
            <p class="key">
                <span class="runs">{term("live range", "live range")}</span>
                <span class="bundled">{"in a "}{term("bundle", "bundle")}</span>
                <span class="stalls">{term("spill", "spill")}</span>
            </p>
            {range("Instruction", cursor, [0, length - 1], &format!("{cursor} of {}", length - 1), seek)}
            <p><code>{places.get(cursor as usize).map(|place| coloured(&place.text, ""))}</code></p>
            {hint(&format!("{} live after it{}{}.", counted(live.len() as u64, "value"), if live.is_empty() { "" } else { ": " }, live.join(", ")))}
        </>
    }
}
