//! List scheduling: at each step, the most urgent of the instructions that wait least.

use super::Order;
use super::partial::{Partial, Problem};

pub fn schedule(problem: &Problem) -> Order {
    let mut partial = Partial::new(problem);
    let step = |_| {
        let (mut least, mut chosen) = (u32::MAX, 0);
        for (ticket, node) in partial.ready() {
            let wait = partial.clock.wait(node).weighted();
            if wait < least && partial.allows(node) {
                (least, chosen) = (wait, ticket);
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
