//! A block's order, and the moves that its dependences allow.

use workbench::decisions::BlockSchedule;

/// Moves the node at one position as near to another as it may go. Gives where it ends, and the node that stopped it.
pub fn shift(block: &BlockSchedule, order: &mut [u32], mut from: usize, to: usize) -> (usize, Option<u32>) {
    let is_fixed = |node: u32| block.nodes[node as usize].is_fixed;
    while from != to.min(order.len() - 1) {
        let next = if to < from { from - 1 } else { from + 1 };
        let pair = (order[from.min(next)], order[from.max(next)]);
        if is_fixed(pair.0)
            || is_fixed(pair.1)
            || block.dependences.iter().any(|edge| (edge.from, edge.to) == pair)
        {
            return (from, Some(order[next]));
        }
        order.swap(from, next);
        from = next;
    }
    (from, None)
}

/// The order that has been given by hand, which the record may not have caught up with; or else the record's.
pub fn present(block: &BlockSchedule, given: Option<&Vec<u32>>) -> Vec<u32> {
    let is_permutation = |order: &&Vec<u32>| {
        order.len() == block.nodes.len() && (0..order.len() as u32).all(|node| order.contains(&node))
    };
    given
        .filter(is_permutation)
        .cloned()
        .unwrap_or_else(|| block.steps.iter().map(|step| step.chosen.node).collect())
}
