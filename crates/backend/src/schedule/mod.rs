//! Orders each block to hide delays and latencies, before allocation and again after it.

mod clock;
mod graph;
mod hoist;
mod list;
mod pressure;
mod tail;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use isa::Gpu;

use crate::ir::{Block, BlockId, File, Function, Inst, Liveness};
use clock::{Clock, Cost};
use graph::{Builder, Graph, Locations, NodeId};
pub use hoist::hoist;
pub use list::Tactic;
use pressure::{Goals, Pressure, lean_order};
use tail::Tail;

/// What is known of a function before any order is chosen, so that several can be tried.
pub struct Scheduler<'a> {
    gpu: &'a Gpu,
    blocks: PrimaryMap<BlockId, Prepared>,
}

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// The highest pressure, in half registers.
    pub peak: u32,
    /// The weighted cycles of one wave alone, if a loop runs four times.
    pub cost: u64,
    /// How many of those are nops and stalls.
    pub idle: u64,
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
        Scheduler { gpu, blocks }
    }

    /// The lowest pressure that the function was found to need, in half registers.
    pub fn least_pressure(&self) -> u32 {
        self.blocks.values().map(|block| block.peak).max().unwrap_or(0)
    }

    /// Gives each block the cheapest order that the tactics find within the budget.
    /// `func` must be as it was when the scheduler was made.
    pub fn schedule(&mut self, func: &mut Function, budget: u32, tactics: &[Tactic]) -> Outcome {
        let mut tails: SecondaryMap<BlockId, Tail> = SecondaryMap::new();
        let mut outcome = Outcome::default();
        for (id, Prepared { graph, pressure, lean, peak }) in &mut self.blocks {
            let block = &func.blocks[id];
            let before = Tail::of_all(block.preds.iter().map(|&pred| &tails[pred]));
            before.impose(graph, func, block, self.gpu);
            // Nothing here counts shared registers, and scalar code has no delays to hide.
            let is_scalar = block.in_preamble
                && block
                    .insts
                    .iter()
                    .flat_map(Inst::writes)
                    .any(|value| func.values[value].class.file == File::Shared);
            let (order, cost) = match is_scalar {
                true => ((0..lean.len()).collect(), Cost::default()),
                false => cheapest(graph, lean, block, Some((pressure, budget.max(*peak))), tactics),
            };
            let runs: u64 = if block.in_preamble { 0 } else { 1 << (2 * block.loop_depth.min(4)) };
            outcome.cost += runs * u64::from(cost.weighted());
            outcome.idle += runs * u64::from(cost.weighted()).saturating_sub(order.len() as u64);
            outcome.peak = outcome.peak.max(pressure.peak(&order));
            if !block.succs.is_empty() {
                tails[id] = before.after(graph, block, &order, self.gpu);
            }
            reorder(&mut func.blocks[id], &order);
        }
        outcome
    }
}

/// Mends what allocation did to the schedule: spill code, and waits for registers that are reused.
pub fn reschedule(func: &mut Function, gpu: &Gpu, double_wave: bool, tactics: &[Tactic]) {
    let mut builder = Builder::new(func, gpu, Locations::Registers, double_wave);
    let mut tails: SecondaryMap<BlockId, Tail> = SecondaryMap::new();
    for id in func.blocks.keys() {
        let block = &func.blocks[id];
        let mut graph = builder.build(func, block);
        let before = Tail::of_all(block.preds.iter().map(|&pred| &tails[pred]));
        before.impose(&mut graph, func, block, gpu);
        let mut order: Vec<NodeId> = (0..block.insts.len()).collect();
        let present = Clock::cost_of(&graph, order.iter().copied());
        if present.cycles as usize > order.len() {
            let (other, cost) = cheapest(&graph, &order, block, None, tactics);
            if cost.weighted() < present.weighted() {
                order = other;
            }
        }
        if !block.succs.is_empty() {
            tails[id] = before.after(&graph, block, &order, gpu);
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
) -> (Vec<NodeId>, Cost) {
    let pinned = block.launch_count();
    let mut best = (base.to_vec(), Clock::cost_of(graph, base.iter().copied()));
    for &tactic in tactics.iter().filter(|_| base.len() > pinned + 2) {
        if best.1.cycles as usize <= base.len() - pinned {
            break;
        }
        let other = list::schedule(graph, base, pinned, budget, tactic);
        if other.1.weighted() < best.1.weighted() {
            best = other;
        }
    }
    best
}

fn reorder(block: &mut Block, order: &[NodeId]) {
    if !order.is_sorted() {
        let mut old: Vec<_> = block.insts.drain(..).map(Some).collect();
        block.insts.extend(order.iter().filter_map(|&node| old[node].take()));
    }
}
