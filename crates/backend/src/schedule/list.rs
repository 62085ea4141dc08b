//! List scheduling, top down, by critical path: at each step, of the ready instructions that wait least, the one with
//! the highest priority.
//!
//! Needs: a [`Problem`]. Ensures: a valid order within its register limit, in time linear in the block's length.

use super::Order;
use super::partial::{Partial, Problem, Ticket};

/// A `kill` with more than this after it is worth nops, since a wave whose fibers are all killed skips the rest.
const LEAST_AFTER_KILL: usize = 12;

pub fn schedule(problem: &Problem) -> Order {
    let graph = problem.graph;
    let mut partial = Partial::new(problem);
    let mut steps = Vec::new();
    let step = |issued| {
        let mut least_wait = u64::MAX;
        let mut chosen = Ticket::default();
        let mut kill_is_due = false;
        for (ticket, node) in partial.ready() {
            let wait = partial.clock.wait(node);
            // Only what fills its delay goes before it.
            if kill_is_due && (wait.cost().cycles > 0 || !graph.nodes[node].fills_slot) {
                continue;
            }
            let price = graph.prices.of(wait.cost());
            let is_due = graph.nodes[node].leads_to_kill
                && wait.stall == 0
                && graph.nodes.len() - issued > LEAST_AFTER_KILL;
            if (price < least_wait || is_due) && partial.allows(node) {
                (least_wait, chosen, kill_is_due) = (price, ticket, is_due);
                if price == 0 {
                    break;
                }
            }
        }
        if graph.is_recorded {
            steps.push(super::record::listed(problem, &partial, chosen, kill_is_due));
        }
        partial.issue(chosen)
    };
    let nodes = (0..graph.nodes.len()).map(step).collect();
    Order { nodes, cost: partial.clock.cost, steps }
}
