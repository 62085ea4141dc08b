//! Three resizable columns of tabbed panes, or one pane at full height beside the machine code.

use yew::prelude::*;

use super::answer::{Answer, use_answer};
use super::focus::SelectionWatcher;
use super::panes::*;
use super::store::{Action, Store, act};
use super::use_shared;
use super::widgets::Split;
use crate::query::Reprint;
use crate::views::{Form, View};

/// A pane's name in links, its title and its contents.
type Tab = (&'static str, &'static str, fn() -> Html);

/// The first tab names the slot.
const SOURCE: &[Tab] = &[("source", "Source", || html! { <Source /> })];
const INPUTS: &[Tab] = &[
    ("inputs", "Inputs", || html! { <Inputs /> }),
    ("inputs-json", "JSON", || html! { <InputsJson /> }),
    ("facts", "Facts", || html! { <Facts /> }),
    ("lesson", "Lessons", || html! { <Lesson /> }),
];
const NIR: &[Tab] = &[
    ("final-nir", "Final NIR", || html! { <Stage form={Form::FinalNir} /> }),
    ("first-nir", "First NIR", || html! { <Reprinted form={Form::FirstNir} /> }),
    ("legacy", "Legacy NIR", || html! { <Reprinted form={Form::Legacy} /> }),
    ("passes", "Passes", || html! { <PassList /> }),
];
const IR3: &[Tab] = &[
    ("ir3", "ir3", || html! { <Stage form={Form::Ir3} /> }),
    ("flow", "Flow", || html! { <Flow /> }),
    ("resources", "Resources", || html! { <Resources /> }),
    ("compare", "Compare", || html! { <Comparer /> }),
    ("gpus", "All GPUs", || html! { <GpuTable /> }),
];
const SCHEDULED: &[Tab] = &[("scheduled", "Scheduled", || html! { <Scheduled /> })];
const HEX: &[Tab] = &[("hex", "Hex", || html! { <Hex /> })];
const RESULT: &[Tab] = &[
    ("result", "Result", || html! { <Results /> }),
    ("profile", "Profile", || html! { <Profiler /> }),
    ("debugger", "Debugger", || html! { <Debugger /> }),
    ("verify", "Verify", || html! { <Verifier /> }),
];

/// The entry of the view that names the slot which has been enlarged.
const LARGE: &str = "large";

/// The slots that can be enlarged. The machine code is always shown.
const SLOTS: [&[Tab]; 5] = [SOURCE, INPUTS, NIR, IR3, RESULT];

/// Brings a pane into sight, by its name in links.
pub fn show_tab(store: &Store, id: &str) {
    let Some(slot) = SLOTS.iter().find(|tabs| tabs.iter().any(|tab| tab.0 == id)).map(|tabs| tabs[0].0)
    else {
        return;
    };
    store.dispatch(Action::View(slot, if id == slot { "" } else { id }.to_owned()));
    if store.view::<String>(LARGE).is_some_and(|large| large != slot) {
        store.dispatch(Action::View(LARGE, String::new()));
    }
}

pub fn open_reprint(store: &Store) -> Option<Form> {
    Form::from_id(&store.view::<String>(NIR[0].0)?).filter(|form| form.is_reprint())
}

#[component]
pub fn Columns() -> Html {
    let store = use_shared::<Store>();
    let large = store.view::<String>(LARGE);
    let reprint = use_answer(open_reprint(&store).map(Reprint));
    let slot = |tabs| html! { <Slot {tabs} /> };
    let rows = |name, share, least, first, second| html! { <Split {name} {share} {least} stacked=true {first} {second} /> };
    let columns = |name, share, first, second| html! { <Split key={name} {name} {share} stacked=false {first} {second} /> };
    let code = html! { <div class="beside twins">{slot(SCHEDULED)}{slot(HEX)}</div> };
    let enlarged = SLOTS.into_iter().find(|tabs| Some(tabs[0].0) == large.as_deref());
    let panes = match enlarged {
        Some(tabs) => columns("split-large", 58, slot(tabs), code),
        None => {
            let middle = rows("split-ir3", 55, 250, slot(NIR), slot(IR3));
            let right =
                columns("split-machine", 42, middle, rows("split-result", 55, 290, code, slot(RESULT)));
            columns("split-source", 29, rows("split-inputs", 68, 210, slot(SOURCE), slot(INPUTS)), right)
        }
    };
    html! { <ContextProvider<Answer<View>> context={reprint}><main>{panes}</main><SelectionWatcher /></ContextProvider<Answer<View>>> }
}

#[derive(Properties)]
struct SlotProps {
    tabs: &'static [Tab],
}

impl PartialEq for SlotProps {
    fn eq(&self, other: &Self) -> bool {
        self.tabs[0].0 == other.tabs[0].0
    }
}

#[component]
fn Slot(&SlotProps { tabs }: &SlotProps) -> Html {
    let store = use_shared::<Store>();
    let (slot, chosen) = (tabs[0].0, store.view::<String>(tabs[0].0));
    let &(open, title, contents) =
        tabs.iter().find(|tab| Some(tab.0) == chosen.as_deref()).unwrap_or(&tabs[0]);
    let button = |&(id, title, _): &Tab| {
        let onclick = act(&store, move |_| Action::View(slot, if id == slot { "" } else { id }.to_owned()));
        html! { <button aria-pressed={(id == open).to_string()} {onclick}>{title}</button> }
    };
    let is_large = store.view::<String>(LARGE).as_deref() == Some(slot);
    let resize = act(&store, move |_| Action::View(LARGE, if is_large { "" } else { slot }.to_owned()));
    let about_size = if is_large { "Show all panes".to_owned() } else { format!("Enlarge {title}") };
    html! {
        <section class={classes!("slot", format!("slot-{slot}"))} aria-label={title}>
            <div class="tabs">
                if tabs.len() > 1 { {for tabs.iter().map(button)} } else { <h2>{title}</h2> }
                if ![SCHEDULED[0].0, HEX[0].0].contains(&slot) {
                    <button class={classes!("resize", is_large.then_some("large"))} aria-label={about_size.clone()} title={about_size} onclick={resize} />
                }
            </div>
            {contents()}
        </section>
    }
}
