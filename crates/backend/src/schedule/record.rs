//! Writes down how each block came by its order.

use super::clock::Prices;
use super::graph::{Graph, NodeId};
use super::partial::{Partial, Problem, Ticket};
use super::{Order, Plan, Prepared, Scheduler, given};
use crate::ir::{BlockId, Function};
use crate::record::{BlockSchedule, Dependence, LONGEST_BLOCK, Node, Ready, Reason, Step};

fn ready(partial: &Partial, node: NodeId) -> Ready {
    let wait = partial.clock.wait(node);
    Ready { node: node as u32, nops: wait.nops, stall: wait.stall, lacks_registers: !partial.allows(node) }
}

fn is_fixed(graph: &Graph, node: NodeId) -> bool {
    node < graph.launched || node == graph.exit()
}

/// `contested` is the reason if there was any choice.
fn step(graph: &Graph, partial: &Partial, chosen: NodeId, contested: Reason) -> Step {
    let all = Vec::from_iter(partial.ready().map(|(_, node)| ready(partial, node)));
    let reason = match all.len() {
        _ if is_fixed(graph, chosen) => Reason::Fixed,
        1 => Reason::Alone,
        _ => contested,
    };
    Step { chosen: ready(partial, chosen), reason, ready: all }
}

/// The step that the list scheduler is about to take. Its reason is what set the chosen node apart from its best rival.
#[inline(never)]
pub fn listed(
    problem: &Problem,
    prices: Prices,
    partial: &Partial,
    ticket: Ticket,
    is_for_kill: bool,
) -> Step {
    let (graph, nodes) = (problem.graph, Vec::from_iter(partial.ready().map(|(_, node)| node)));
    let place = partial.ready().position(|(own, _)| own == ticket).unwrap_or(0);
    let (before, chosen, after) = (&nodes[..place], nodes[place], &nodes[place + 1..]);
    let price = |&node: &NodeId| prices.of(partial.clock.wait(node).cost());
    let mut better = before
        .iter()
        .filter(|node| price(node) <= price(&chosen))
        .chain(after.iter().filter(|node| price(node) < price(&chosen)));
    let is_equal = |&node: &NodeId| {
        price(&node) == price(&chosen)
            && graph.nodes[node].priority == graph.nodes[chosen].priority
            && partial.allows(node)
    };
    let reason = match () {
        () if is_for_kill
            || before.iter().any(|&node| {
                graph.nodes[node].leads_to_kill && price(&node) < price(&chosen) && partial.allows(node)
            }) =>
        {
            Reason::Kill
        }
        () if better.any(|&node| !partial.allows(node)) => Reason::Registers,
        () if !before.is_empty() => Reason::WaitsLeast,
        () if !problem.heeds_priority => Reason::Thrift,
        () if after.iter().any(is_equal) => Reason::Earlier,
        () if graph.nodes[chosen].leads_to_kill => Reason::Kill,
        () => Reason::LongestPath,
    };
    step(graph, partial, chosen, reason)
}

/// The steps of an order that was found in another way.
fn replayed(graph: &Graph, order: &[NodeId], reason: Reason) -> Vec<Step> {
    let problem = Problem::new(graph, order, None);
    let mut partial = Partial::new(&problem);
    let take = |&node: &NodeId| {
        let taken = step(graph, &partial, node, reason);
        let ticket = partial.ready().find(|&(_, ready)| ready == node)?.0;
        partial.issue(ticket);
        Some(taken)
    };
    order.iter().map_while(take).collect()
}

/// The critical path starts at the tallest node, and goes on to the successor that gives each node its height.
fn dependences(graph: &Graph) -> Vec<Dependence> {
    let height = |node: NodeId| graph.nodes[node].height.cycles;
    let mut on_path = (0..graph.nodes.len()).rev().max_by_key(|&node| height(node));
    let mut all = Vec::new();
    for (from, node) in graph.nodes.iter().enumerate() {
        let edges = graph.succs(from).iter().map(|edge| (edge.to, edge.cycles(node.latency)));
        let mut edges = Vec::from_iter(edges);
        edges.sort_by_key(|&(to, cycles)| (to, std::cmp::Reverse(cycles)));
        edges.dedup_by_key(|(to, _)| *to);
        let longest = edges.iter().rev().max_by_key(|&&(to, cycles)| cycles + height(to as NodeId));
        let next = longest.filter(|_| on_path == Some(from)).map(|&(to, _)| to);
        on_path = next.map(|to| to as NodeId).or(on_path);
        all.extend(edges.iter().map(|&(to, cycles)| Dependence {
            from: from as u32,
            to,
            cycles,
            is_critical: next == Some(to),
        }));
    }
    all
}

fn block_schedule(func: &Function, id: BlockId, prepared: &Prepared, order: &Order) -> BlockSchedule {
    let (block, graph) = (&func.blocks[id], &prepared.graph);
    let mut record = BlockSchedule {
        name: id.to_string(),
        key: given::key(func, id, block),
        is_preamble: block.in_preamble,
        loop_depth: block.loop_depth,
        length: block.insts.len() as u32,
        nodes: Vec::new(),
        dependences: Vec::new(),
        steps: order.steps.clone(),
        nops: order.cost.nops,
        cycles: order.cost.cycles,
    };
    if !graph.is_recorded {
        return record;
    }
    record.nodes.extend(block.insts.iter().enumerate().map(|(node, inst)| Node {
        text: func.instruction_text(inst),
        ir3_line: inst.origin.ir3_line.map(u32::from),
        path: graph.nodes[node].height.cycles,
        is_fixed: is_fixed(graph, node),
    }));
    record.dependences = dependences(graph);
    if record.steps.is_empty() {
        let reason = match prepared.given {
            Some(_) => Reason::Given,
            None if order.nodes.is_sorted() => Reason::AsWritten,
            None => Reason::Search,
        };
        record.steps = replayed(graph, &order.nodes, reason);
    }
    record
}

impl Scheduler<'_> {
    pub fn start_recording(&mut self) {
        self.blocks
            .values_mut()
            .for_each(|block| block.graph.is_recorded = block.graph.nodes.len() <= LONGEST_BLOCK);
    }

    #[inline(never)]
    pub fn record(&mut self, func: &Function, plan: &Plan) -> Vec<BlockSchedule> {
        // Each graph must again know what this plan leaves outstanding before it.
        let plan = self.plan(func, |id, _, _| plan.orders[id].order.clone());
        self.blocks
            .iter()
            .map(|(id, prepared)| block_schedule(func, id, prepared, &plan.orders[id].order))
            .collect()
    }
}
