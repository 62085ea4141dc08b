//! Orders that the scheduler does not choose: those given by hand, and the written one when it is switched off.

use super::Scheduler;
use super::graph::{Graph, NodeId};
use crate::ir::{Block, BlockId, Function};
use crate::target::Target;

/// FNV-1a over a block's text, so that an order is never applied to other instructions than it was made for.
pub fn key(func: &Function, id: BlockId, block: &Block) -> String {
    let text = String::from_iter(block.insts.iter().map(|inst| func.instruction_text(inst)));
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{id}-{hash:08x}")
}

/// Whether it has each node once, after its predecessors, and the first and last ones in their places.
fn is_valid(graph: &Graph, order: &[NodeId]) -> bool {
    let mut has_issued = vec![false; graph.nodes.len()];
    let mut can_issue = |(place, &node): (usize, &NodeId)| {
        let is_fixed = place < graph.launched || place == graph.exit();
        has_issued.get(node) == Some(&false)
            && (node == place || !is_fixed)
            && graph.preds(node).iter().all(|edge| has_issued[edge.from as usize])
            && !std::mem::replace(&mut has_issued[node], true)
    };
    order.len() == graph.nodes.len() && order.iter().enumerate().all(&mut can_issue)
}

impl Scheduler<'_> {
    /// Returns how many of the target's orders fit no block.
    pub fn take_given_orders(&mut self, func: &Function, target: &Target) -> usize {
        let mut unused = target.orders.len();
        for (id, prepared) in
            self.blocks.iter_mut().filter(|_| !target.orders.is_empty() || !target.schedules())
        {
            let by_hand = target.orders.get(&key(func, id, &func.blocks[id]));
            let by_hand = by_hand.map(|order| Vec::from_iter(order.iter().map(|&node| node as NodeId)));
            let by_hand = by_hand.filter(|order| is_valid(&prepared.graph, order));
            unused -= usize::from(by_hand.is_some());
            prepared.given =
                by_hand.or((!target.schedules()).then(|| (0..prepared.graph.nodes.len()).collect()));
        }
        unused
    }

    pub fn given_blocks(&self) -> Vec<BlockId> {
        self.blocks.iter().filter(|(_, prepared)| prepared.given.is_some()).map(|(id, _)| id).collect()
    }
}
