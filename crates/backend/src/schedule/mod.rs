//! Orders each block to hide delays and latencies, before allocation and again after it.

mod clock;
mod graph;
mod list;
mod pressure;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use isa::Gpu;

use crate::ir::{Block, BlockId, Function, Liveness};
use crate::timing::Unit;
use clock::Clock;
use graph::{Builder, Graph, Locations, NodeId, Recent};
pub use list::Tactic;
use pressure::{Goals, Pressure, lean_order};

/// What is known of a function before any order is chosen, so that several can be tried.
pub struct Scheduler<'a> {
    builder: Builder<'a>,
    gpu: &'a Gpu,
    blocks: PrimaryMap<BlockId, Prepared>,
}

struct Prepared {
    graph: Graph,
    pressure: Pressure,
    lean: Vec<NodeId>,
    peak: u32,
}

impl<'a> Scheduler<'a> {
    /// No effort goes into lowering a block's pressure below `plenty`, in half registers.
    pub fn new(func: &Function, gpu: &'a Gpu, double_wave: bool, plenty: u32) -> Self {
        let liveness = Liveness::at_block_edges(func);
        let mut builder = Builder::new(func, gpu, Locations::Values, double_wave);
        let mut scratch = SecondaryMap::with_capacity(func.values.len());
        let prepare = |(id, block): (BlockId, &Block)| {
            let graph = builder.build(func, block);
            let pressure = Pressure::of(func, id, &liveness, &mut scratch);
            let mut lean = lean_order(block, &graph, &pressure, Goals::AsWritten);
            let mut peak = pressure.peak(&lean);
            if peak > plenty {
                for other in
                    [lean_order(block, &graph, &pressure, Goals::Results), (0..block.insts.len()).collect()]
                {
                    let other_peak = pressure.peak(&other);
                    if other_peak < peak {
                        (lean, peak) = (other, other_peak);
                    }
                }
            }
            Prepared { graph, pressure, lean, peak }
        };
        let blocks = func.blocks.iter().map(prepare).collect();
        Scheduler { builder, gpu, blocks }
    }

    /// The lowest pressure that the function was found to need, in half registers.
    pub fn least_pressure(&self) -> u32 {
        self.blocks.values().map(|block| block.peak).max().unwrap_or(0)
    }

    /// Gives each block the cheapest order that the tactics find within the budget, and returns the
    /// highest pressure. `func` must be as it was when the scheduler was made.
    pub fn schedule(&mut self, func: &mut Function, budget: u32, tactics: &[Tactic]) -> u32 {
        let mut tails: SecondaryMap<BlockId, Vec<Recent>> = SecondaryMap::new();
        let mut highest = 0;
        for (id, Prepared { graph, pressure, lean, peak }) in &mut self.blocks {
            let block = &func.blocks[id];
            let recent: Vec<Recent> = block.preds.iter().flat_map(|&pred| &tails[pred]).copied().collect();
            self.builder.inherit(graph, func, block, &recent);
            let order = cheapest(graph, lean, block, Some((pressure, budget.max(*peak))), tactics);
            highest = highest.max(pressure.peak(&order));
            if !block.succs.is_empty() {
                tails[id] = tail(graph, block, &order, recent, self.gpu);
            }
            reorder(&mut func.blocks[id], &order);
        }
        highest
    }
}

/// Mends what allocation did to the schedule: spill code, and waits for registers that are reused.
pub fn reschedule(func: &mut Function, gpu: &Gpu, double_wave: bool, tactics: &[Tactic]) {
    let mut builder = Builder::new(func, gpu, Locations::Registers, double_wave);
    let mut tails: SecondaryMap<BlockId, Vec<Recent>> = SecondaryMap::new();
    for id in func.blocks.keys() {
        let block = &func.blocks[id];
        let mut graph = builder.build(func, block);
        let recent: Vec<Recent> = block.preds.iter().flat_map(|&pred| &tails[pred]).copied().collect();
        builder.inherit(&mut graph, func, block, &recent);
        let mut order: Vec<NodeId> = (0..block.insts.len()).collect();
        let present = Clock::cost_of(&graph, order.iter().copied());
        if present.cycles as usize > order.len() {
            let other = cheapest(&graph, &order, block, None, tactics);
            if Clock::cost_of(&graph, other.iter().copied()).weighted() < present.weighted() {
                order = other;
            }
        }
        if !block.succs.is_empty() {
            tails[id] = tail(&graph, block, &order, recent, gpu);
        }
        reorder(&mut func.blocks[id], &order);
    }
}

fn cheapest(
    graph: &Graph,
    base: &[NodeId],
    block: &Block,
    budget: Option<(&Pressure, u32)>,
    tactics: &[Tactic],
) -> Vec<NodeId> {
    let pinned = block.insts.iter().take_while(|inst| inst.is_launch()).count();
    let mut best = (base.to_vec(), u32::MAX);
    for &tactic in tactics.iter().filter(|_| base.len() > pinned + 2) {
        let (order, cost) = list::schedule(graph, base, pinned, budget, tactic);
        if cost.weighted() < best.1 {
            best = (order, cost.weighted());
        }
        if cost.cycles as usize <= base.len() - pinned {
            break;
        }
    }
    best.0
}

/// The ALU results that are still on their way when the block is left.
fn tail(graph: &Graph, block: &Block, order: &[NodeId], mut recent: Vec<Recent>, gpu: &Gpu) -> Vec<Recent> {
    let mut clock = Clock::new(graph);
    let mut written = Vec::new();
    for &node in order {
        clock.issue(node);
        if graph.nodes[node].unit == Unit::Alu {
            written.extend(block.insts[node].dsts.iter().map(|&place| (place, clock.slots)));
        }
    }
    recent.iter_mut().for_each(|recent| recent.age += clock.slots);
    recent.extend(written.into_iter().map(|(place, slot)| Recent { place, age: clock.slots - slot }));
    recent.sort_by_key(|recent| recent.age);
    recent.truncate(gpu.non_alu_delay as usize);
    recent.retain(|recent| recent.age < gpu.non_alu_delay);
    recent
}

fn reorder(block: &mut Block, order: &[NodeId]) {
    if !order.is_sorted() {
        let mut old: Vec<_> = block.insts.drain(..).map(Some).collect();
        block.insts.extend(order.iter().filter_map(|&node| old[node].take()));
    }
}
