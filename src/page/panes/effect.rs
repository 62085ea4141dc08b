//! What a decision costs: the figures with it beside those without.

use workbench::duration_text;
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::Store;
use crate::page::widgets::{grouped, term};
use crate::query::Cost;

pub type Costs = Answer<[lab::Result<Cost>; 2]>;

/// The figures that are added up, the heading, and its entry in the glossary.
type Column = (&'static [&'static str], &'static str, &'static str);

pub const SLOTS: Column = (&["instrs"], "slots", "slot");
pub const NOPS: Column = (&["nops"], "nops", "nop");
pub const REGISTERS: Column = (&["full_regs"], "registers", "footprint");
pub const WAVES: Column = (&["max_waves"], "waves", "occupancy");
pub const SPILLS: Column = (&["stp", "ldp"], "spills", "spill");

pub fn table(costs: &Costs, names: &[&str], columns: &[Column]) -> Html {
    let row = |(cost, name): (&lab::Result<Cost>, &&str)| {
        let cells = |cost: &Cost| {
            let sum =
                |figures: &[&str]| figures.iter().filter_map(|&name| cost.figures.get(name)).sum::<u32>();
            let counts = columns.iter().map(|column| grouped(sum(column.0).into()));
            counts
                .chain([cost.microseconds.map_or("–".to_owned(), duration_text)])
                .map(|text| html! { <td>{text}</td> })
                .collect()
        };
        let refused =
            |_| html! { <td class="prose" colspan={(columns.len() + 1).to_string()}>{"refused"}</td> };
        html! { <tr><th scope="row">{*name}</th>{cost.as_ref().map_or_else(refused, cells)}</tr> }
    };
    html! {
        <table class="effect" aria-label="The whole shader" aria-busy={(!costs.is_current).to_string()}>
            <thead><tr>
                <td />
                for (_, heading, entry) in columns { <th scope="col">{term(heading, entry)}</th> }
                <th scope="col">{term("time", "modelled time")}</th>
            </tr></thead>
            <tbody>{for costs.latest().into_iter().flatten().zip(names).map(row)}</tbody>
        </table>
    }
}

/// For the panes that are about the compiler's code.
pub fn caveat(store: &Store) -> Html {
    let text = "This is about the compiler's code. What runs is the listing under Scheduled, which has been put in its place.";
    html! { if store.session().run.listing.is_some() { <p class="caveat">{text}</p> } }
}
