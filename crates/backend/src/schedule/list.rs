//! List scheduling, top down, by critical path: at each step, of the ready instructions that wait least, the one with
//! the highest priority.
//!
//! Needs: a [`Problem`]. Ensures: a valid order within its register limit, in time linear in the block's length.

use super::Order;
use super::partial::{Partial, Problem, Ticket};

pub fn schedule(problem: &Problem) -> Order {
    let mut partial = Partial::new(problem);
    let step = |_| {
        let mut least_wait = u32::MAX;
        let mut chosen = Ticket::default();
        for (ticket, node) in partial.ready() {
            let wait = partial.clock.wait(node).weighted();
            if wait < least_wait && partial.allows(node) {
                least_wait = wait;
                chosen = ticket;
                if wait == 0 {
                    break;
                }
            }
        }
        partial.issue(chosen)
    };
    let nodes = (0..problem.graph.nodes.len()).map(step).collect();
    Order { nodes, cost: partial.clock.cost }
}
