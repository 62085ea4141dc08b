//! List scheduling, top down, by critical path: at each step, of the ready instructions that wait least, the one with
//! the highest priority.
//!
//! Needs: a [`Problem`]. Ensures: a valid order within its register limit, in time linear in the block's length.

use super::Order;
use super::clock::Prices;
use super::graph::NodeId;
use super::partial::{Partial, Problem, Ticket};
use crate::timing::{LEAST_SKIPPED, WORK_OF_A_LOAD};

/// Longer than any wait for a special function.
const LONG_STALL: u32 = 16;

/// A stall that is cheaper than some nops may yet save only one of them, and part loads that could have waited together.
/// So if one has been chosen, an order that never prefers a stall is tried too; but not beside a `kill`, whose worth no
/// price shows.
pub fn schedule(problem: &Problem) -> Order {
    let graph = problem.graph;
    let (order, has_preferred_stall) = by_prices(problem, graph.prices);
    let has_kill = || graph.nodes.iter().any(|node| node.leads_to_kill);
    let patient =
        (has_preferred_stall && !has_kill()).then(|| by_prices(problem, Prices { nop: 1, cycle: 2 }).0);
    order.or(graph, patient)
}

/// Also says whether it has chosen a stall where nops would have been over much sooner.
fn by_prices(problem: &Problem, prices: Prices) -> (Order, bool) {
    let graph = problem.graph;
    let mut has_preferred_stall = false;
    let mut partial = Partial::new(problem);
    let mut steps = Vec::new();
    let work = |node: NodeId| if graph.nodes[node].latency.sy > 0 { WORK_OF_A_LOAD } else { 1 };
    let mut work_left: usize = (0..graph.nodes.len()).map(work).sum();
    let step = |_| {
        let mut least_wait = u64::MAX;
        let mut chosen = Ticket::default();
        let mut kill_is_due = false;
        for (ticket, node) in partial.ready() {
            let wait = partial.clock.wait(node);
            // Only what fills its delay goes before it.
            if kill_is_due && (wait.cost().cycles > 0 || !graph.nodes[node].fills_slot) {
                continue;
            }
            let price = prices.of(wait.cost());
            let is_due = graph.nodes[node].leads_to_kill && wait.stall == 0 && work_left > LEAST_SKIPPED;
            if (price < least_wait || is_due) && partial.allows(node) {
                (least_wait, chosen, kill_is_due) = (price, ticket, is_due);
                if price == 0 {
                    break;
                }
            }
        }
        if least_wait > LONG_STALL.into() && partial.clock.wait(partial.node(chosen)).stall > LONG_STALL {
            has_preferred_stall |=
                partial.ready().any(|(_, node)| partial.clock.wait(node).stall == 0 && partial.allows(node));
        }
        if graph.is_recorded {
            steps.push(super::record::listed(problem, prices, &partial, chosen, kill_is_due));
        }
        let node = partial.issue(chosen);
        work_left -= work(node);
        node
    };
    let nodes = (0..graph.nodes.len()).map(step).collect();
    (Order { nodes, cost: partial.clock.cost, steps }, has_preferred_stall)
}
