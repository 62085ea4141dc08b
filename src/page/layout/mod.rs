//! Draws the panes as the view arranges them, or one slot at full height beside the machine code.

mod arrangement;
mod catalogue;
pub mod presets;
mod slot;

use yew::prelude::*;

pub use arrangement::{Arrangement, Direction, LARGE};
pub use catalogue::{FOUR_VIEWS, PANES, Pane};

use super::answer::{Answer, use_answer};
use super::focus::SelectionWatcher;
use super::store::Store;
use super::use_shared;
use super::widgets::Split;
use crate::query::Reprint;
use crate::views::{self, Form};
use arrangement::{MOST_COLUMNS, MOST_SLOTS};
use slot::Slot;

/// The entries of the view for the dividers after each column, and for those within each.
const COLUMN_SPLITS: [&str; MOST_COLUMNS - 1] = ["split-source", "split-machine", "split-third"];
const ROW_SPLITS: [[&str; MOST_SLOTS - 1]; MOST_COLUMNS] = [
    ["split-inputs", "split-inputs-2"],
    ["split-ir3", "split-ir3-2"],
    ["split-result", "split-result-2"],
    ["split-fourth", "split-fourth-2"],
];

/// Where the page has the shape of all four views and a result: each divider's percentage until it is moved, and the
/// pixels that it leaves at least. In any other shape the parts are equal.
const USUAL_SHAPE: [usize; 3] = [2, 2, 3];
const USUAL_SPLITS: [(&str, i32, u32); 5] = [
    ("split-source", 29, 0),
    ("split-machine", 42, 0),
    ("split-inputs", 68, 210),
    ("split-ir3", 55, 250),
    ("split-result", 55, 290),
];

/// Only one is made at a time.
pub fn open_reprint(store: &Store) -> Option<Form> {
    let arrangement = Arrangement::of(&store.work.view);
    [Form::FirstNir, Form::Legacy].into_iter().find(|form| arrangement.shows(form.id()))
}

#[component]
pub fn Columns() -> Html {
    let store = use_shared::<Store>();
    let reprint = use_answer(open_reprint(&store).map(Reprint));
    let arrangement = Arrangement::of(&store.work.view);
    let is_usual = arrangement.shape() == USUAL_SHAPE;
    let slot = |tabs: &arrangement::Slot| html! { <Slot key={tabs[0].id} tabs={tabs.clone()} open={arrangement.front_of(tabs)} /> };
    let twins = |pair: &[arrangement::Slot]| html! { <div key="twins" class="beside twins">{for pair.iter().map(slot)}</div> };
    let column = |(slots, names): (&Vec<arrangement::Slot>, &[&'static str; MOST_SLOTS - 1])| {
        let is_only = |slot: &arrangement::Slot, id| slot.len() == 1 && slot[0].id == id;
        let groups = slots.chunk_by(|upper, lower| is_only(upper, "scheduled") && is_only(lower, "hex"));
        let rows = groups.map(|group| if let [only] = group { slot(only) } else { twins(group) });
        divided(rows.collect(), names, true, is_usual)
    };
    let panes = match store
        .view::<String>(LARGE)
        .and_then(|id| arrangement.slot_of(&id))
        .filter(|it| slot::can_enlarge(it))
    {
        Some(tabs) => {
            let code = ["scheduled", "hex"].map(|id| Vec::from_iter(Pane::by_id(id)));
            html! { <Split key="split-large" name="split-large" share=58 stacked=false first={slot(tabs)} second={twins(&code)} /> }
        }
        None => divided(
            arrangement.columns.iter().zip(&ROW_SPLITS).map(column).collect(),
            &COLUMN_SPLITS,
            false,
            is_usual,
        ),
    };
    html! {
        <ContextProvider<Answer<views::View>> context={reprint}>
            <main class={classes!(store.view(arrangement::MOVED).unwrap_or(false).then_some("moved"))}>{panes}</main><SelectionWatcher />
        </ContextProvider<Answer<views::View>>>
    }
}

/// The parts, with a divider of each name between them.
fn divided(mut parts: Vec<Html>, names: &[&'static str], stacked: bool, is_usual: bool) -> Html {
    let mut whole = parts.pop().unwrap_or_default();
    for ((first, &name), count) in parts.into_iter().zip(names).rev().zip(2..) {
        let usual = USUAL_SPLITS.into_iter().find(|split| is_usual && split.0 == name);
        let (_, share, least) = usual.unwrap_or((name, 100 / count, 0));
        whole = html! { <Split key={name} {name} {share} {least} {stacked} {first} second={whole} /> };
    }
    whole
}
