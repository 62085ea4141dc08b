//! A block's instructions in order, with its dependence graph as arcs beside them.

use workbench::decisions::{BlockSchedule, Dependence};
use yew::prelude::*;

use crate::page::widgets::{classes_where, coloured, counted};

/// In pixels, as in the style sheet.
pub const ROW_HEIGHT: i32 = 24;
const ARCS_WIDTH: i32 = 64;

pub fn arcs(block: &BlockSchedule, order: &[u32], chosen: u32) -> Html {
    let mut positions = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&node, position)| positions[node as usize] = position);
    let arc = |&Dependence { from, to, is_critical, .. }: &Dependence| {
        let [start, end] = [from, to].map(|node| positions[node as usize] * ROW_HEIGHT + ROW_HEIGHT / 2);
        // A longer arc bulges further, up to the width that there is.
        let rows = (end - start).abs() / ROW_HEIGHT;
        let bend = ARCS_WIDTH - 4 * (ARCS_WIDTH - 2) * rows / (3 * (rows + 4));
        let class = classes_where([(is_critical, "critical"), (from == chosen || to == chosen, "near")]);
        html! { <path {class} d={format!("M{ARCS_WIDTH} {start}C{bend} {start} {bend} {end} {ARCS_WIDTH} {end}")} /> }
    };
    let edges = |is_critical| block.dependences.iter().filter(move |edge| edge.is_critical == is_critical);
    html! {
        <svg aria-hidden="true" width={ARCS_WIDTH.to_string()} height={(order.len() as i32 * ROW_HEIGHT).to_string()}>
            {for edges(false).chain(edges(true)).map(arc)}
        </svg>
    }
}

/// `3 nops`, `stalls 20` or nothing.
pub fn wait_text(nops: u32, stall: u32) -> String {
    let parts =
        [(nops > 0).then(|| counted(nops.into(), "nop")), (stall > 0).then(|| format!("stalls {stall}"))];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub fn rows(block: &BlockSchedule, order: &[u32], chosen: u32) -> Html {
    let now = block.steps.iter().find(|step| step.chosen.node == chosen);
    let row = |&node: &u32| {
        let wait = block.steps.iter().map(|step| step.chosen).find(|issued| issued.node == node);
        let wait = wait.map(|issued| wait_text(issued.nops, issued.stall)).filter(|text| !text.is_empty());
        let is_chosen = node == chosen;
        let is_ready = now.is_some_and(|step| step.ready.iter().any(|ready| ready.node == node));
        let instruction = &block.nodes[node as usize];
        let class = classes_where([(is_ready, "ready"), (instruction.is_fixed, "fixed")]);
        html! {
            <div {class} id={format!("node-{node}")} role="option" aria-selected={is_chosen.to_string()} title={instruction.text.clone()}>
                <span class="grip" aria-hidden="true" />
                <code>{coloured(&instruction.text, "")}</code>
                if let Some(wait) = wait { <span class="wait">{wait}</span> }
            </div>
        }
    };
    order.iter().map(row).collect()
}
