//! One step of the scheduler: what was ready, and why the winner won.

use workbench::decisions::{BlockSchedule, Ready, Reason, Step};
use yew::prelude::*;

use super::graph::wait_text;
use crate::page::widgets::{coloured, hint, term};

const MOST_READY: usize = 12;

fn explained(reason: Reason) -> &'static str {
    match reason {
        Reason::Fixed => "Its place is fixed: inputs come first, and what leaves the block last.",
        Reason::Alone => "Nothing else is ready.",
        Reason::LongestPath => "Of those that wait least, it has the longest path still to go.",
        Reason::WaitsLeast => "Those with a longer path, or an earlier place, would have to wait longer.",
        Reason::Earlier => "Another is just as good, but this one was written first.",
        Reason::Registers => "A better one would need more registers than the budget allows.",
        Reason::Kill => "It hastens a kill, which may spare the wave all the rest.",
        Reason::Thrift => "It is next in the order that keeps the fewest registers live.",
        Reason::AsWritten => "The order as written is as good as any that the scheduler found.",
        Reason::Search => "It is next in an order that was found by looking at the whole block.",
        Reason::Given => "It is next in the order that was given.",
    }
}

pub fn draw(block: &BlockSchedule, Step { chosen, reason, ready }: &Step) -> Html {
    let row = |rival: &Ready| {
        let node = &block.nodes[rival.node as usize];
        let wait = match wait_text(rival.nops, rival.stall) {
            _ if rival.lacks_registers => "no register".to_owned(),
            none if none.is_empty() => "–".to_owned(),
            wait => wait,
        };
        html! {
            <tr class={classes!((rival == chosen).then_some("related"))}>
                <th scope="row" title={node.text.clone()}><code>{coloured(&node.text, "")}</code></th><td>{wait}</td><td>{node.path}</td>
            </tr>
        }
    };
    let shown = ready.iter().enumerate().filter(|&(index, rival)| index < MOST_READY || rival == chosen);
    html! {
        <>
            <p role="status"><b>{"Why this one? "}</b>{explained(*reason)}</p>
            <table class="ready-list" aria-label="Ready list">
                <thead><tr>
                    <th scope="col">{term("ready", "ready list")}</th><th scope="col">{"waits"}</th><th scope="col">{term("path", "critical path")}</th>
                </tr></thead>
                <tbody>{for shown.map(|(_, rival)| row(rival))}</tbody>
            </table>
            if ready.len() > MOST_READY { {hint(&format!("{} are ready in all.", ready.len()))} }
        </>
    }
}
