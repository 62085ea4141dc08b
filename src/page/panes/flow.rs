//! The control-flow graph: blocks in the order of their addresses, with jumps as arcs beside them.

use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::focus::use_linked;
use crate::page::use_shared;
use crate::page::widgets::{answered, counted, hint};
use crate::query::Code;
use crate::views::Form;

/// In pixels, as in the style sheet.
const PITCH: usize = 40;
const BOX_HEIGHT: usize = 26;
const LEFT: usize = 64;
const RIGHT: usize = LEFT + 240;
const MOST_BLOCKS: usize = 400;

#[component]
pub fn Flow() -> Html {
    let (code, linked) = (use_shared::<Answer<Code>>(), use_linked(Form::Scheduled));
    answered(&code, |code| {
        let blocks = &code.machine.blocks;
        if blocks.len() > MOST_BLOCKS {
            return hint(&format!("{} blocks are too many to draw.", blocks.len()));
        }
        let button = |block: &inspect::Block| {
            let (first, lines) = (block.first_line, block.first_line..=block.last_line);
            let class = linked.related.iter().any(|line| lines.contains(line)).then_some("related");
            let targets: Vec<_> =
                block.successors.iter().map(|&next| blocks[next].first_line.to_string()).collect();
            let title = if targets.is_empty() {
                "Ends".to_owned()
            } else {
                format!("Goes on to line {}", targets.join(" or "))
            };
            html! {
                <button class={classes!(class)} {title} onclick={linked.select.reform(move |_| first)}>
                    <b>if first == block.last_line { {format!("line {first}")} } else { {format!("lines {first}–{}", block.last_line)} }</b>
                    <span>if block.is_preamble { {"preamble, "} }{counted(block.slots.into(), "slot")}</span>
                </button>
            }
        };
        let edges = blocks
            .iter()
            .enumerate()
            .flat_map(|(from, block)| block.successors.iter().map(move |&to| edge(from, to)));
        html! {
            <div class="scroll"><div class="flow">
                <svg aria-hidden="true" width={(RIGHT + LEFT).to_string()} height={(blocks.len() * PITCH).to_string()}>{for edges}</svg>
                {for blocks.iter().map(button)}
            </div></div>
        }
    })
}

/// Falling through goes straight down; a jump forward passes on the right, and one back on the left.
fn edge(from: usize, to: usize) -> Html {
    let (leaves, arrives) = (from * PITCH + BOX_HEIGHT - 7, to * PITCH + 7);
    let reach = (8 + 5 * from.abs_diff(to)).min(LEFT - 4);
    let (class, path) = if to == from + 1 {
        ("", format!("M{} {}V{}m-3 -5l3 5l3 -5", (LEFT + RIGHT) / 2, from * PITCH + BOX_HEIGHT, to * PITCH))
    } else if to > from {
        ("forward", format!("M{RIGHT} {leaves}h{reach}V{arrives}H{RIGHT}m5 -3l-5 3l5 3"))
    } else {
        ("backward", format!("M{LEFT} {leaves}h-{reach}V{arrives}H{LEFT}m-5 -3l5 3l-5 3"))
    };
    html! { <path {class} d={path} /> }
}
