//! Orders each block to hide delays and latencies, before allocation and again after it.
//!
//! Needs: blocks without phis. Ensures: every instruction stays in its block, in an order that the dependence `graph`
//! allows. The order never decides whether the code is right, since `legalize` adds whatever waits are left.
//!
//! `list`, `beam` and `exact` choose among the ready instructions of a `partial` schedule. `clock` prices each choice, and
//! `headroom` keeps it within a budget of registers, starting from the order that `min_pressure` finds.

mod beam;
mod candidate;
mod clock;
mod exact;
mod given;
mod graph;
mod headroom;
mod hoist;
mod list;
mod min_pressure;
mod outstanding;
mod partial;
mod pressure;
mod record;
mod speculate;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use isa::{Gpu, Latencies};

use crate::estimate::{COUNTED_LOOPS, Timing};
use crate::ir::{Block, BlockId, File, Function, Inst, Liveness};
use crate::units::HalfRegs;
use clock::{Clock, Cost, Prices};
use graph::{Builder, Graph, Locations, NodeId};
use headroom::Limit;
pub use hoist::hoist;
use min_pressure::MinPressure;
use outstanding::Outstanding;
use partial::Problem;
use pressure::Pressure;
pub use speculate::speculate;

/// Each step of a beam copies the whole block's state, so a block of this length gets half the
/// beam's width, and a very long one none.
const HALF_BEAM_LENGTH: usize = 150;

#[derive(Clone)]
pub struct Order {
    nodes: Vec<NodeId>,
    cost: Cost,
    /// How the list scheduler came by it, if it did and the graph [is recorded](Graph::is_recorded).
    steps: Vec<crate::record::Step>,
}

#[derive(Clone)]
struct BlockPlan {
    order: Order,
    peak: HalfRegs,
}

/// An order for each block.
#[derive(Clone)]
pub struct Plan {
    orders: PrimaryMap<BlockId, BlockPlan>,
    /// The highest pressure.
    pub peak: HalfRegs,
    pub timing: Timing,
    /// What the orders were chosen by, added up.
    pub cost: u64,
    pub preamble_cost: u64,
}

/// The least that each block of the main program can cost.
#[derive(Default)]
pub struct Proof {
    bounds: Vec<(BlockId, u64)>,
}

/// How far a schedule is at most from the best one of the same instructions.
#[derive(Clone, Copy, Default)]
pub struct Distance {
    blocks: u32,
    optimal_blocks: u32,
    cost: u64,
    bound: u64,
}

impl std::fmt::Display for Distance {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Distance { blocks, optimal_blocks, cost, bound } = *self;
        if optimal_blocks == blocks {
            return write!(f, "the search has proved that no order of these instructions costs less");
        }
        let thousandths = (1000 * (cost - bound)).div_ceil(bound.max(1));
        write!(
            f,
            "the schedule costs at most {}.{}% more than its lower bound; blocks proved optimal: {optimal_blocks} of {blocks}",
            thousandths / 10,
            thousandths % 10
        )
    }
}

/// What is known of a function before any order is chosen, so that several can be tried.
/// Its methods take the function as it was then.
pub struct Scheduler<'a> {
    gpu: &'a Gpu,
    blocks: PrimaryMap<BlockId, Prepared>,
}

struct Prepared {
    graph: Graph,
    pressure: Pressure,
    /// Made when first needed.
    min_pressure: Option<MinPressure>,
    /// Nothing here counts shared registers, and scalar code has no delays to hide.
    is_scalar: bool,
    /// The order that it must have.
    given: Option<Vec<NodeId>>,
}

impl<'a> Scheduler<'a> {
    pub fn new(func: &Function, liveness: &Liveness, gpu: &'a Gpu, latencies: &Latencies) -> Self {
        let mut builder = Builder::new(func, gpu, Locations::Values, latencies);
        let mut scratch = SecondaryMap::new();
        scratch.resize(func.values.len());
        let is_shared = |value| func.values[value].class.file == File::Shared;
        let prepare = |(id, block): (BlockId, &Block)| Prepared {
            graph: builder.build(func, block),
            pressure: Pressure::of(func, id, liveness, &mut scratch),
            min_pressure: None,
            is_scalar: block.in_preamble && block.insts.iter().flat_map(Inst::writes).any(is_shared),
            given: None,
        };
        Scheduler { gpu, blocks: func.blocks.iter().map(prepare).collect() }
    }

    /// The cycles that the main program takes in any order, if a loop runs four times.
    pub fn least_cycles(&self, func: &Function) -> u64 {
        let of_block = |(block, Prepared { graph, .. }): (&Block, &Prepared)| {
            let longest_path = graph.nodes.iter().map(|node| node.height.cycles).max().unwrap_or(0);
            u64::from(block.frequency(COUNTED_LOOPS)) * u64::from(longest_path.max(graph.nodes.len() as u32))
        };
        func.blocks.values().zip(self.blocks.values()).filter(|it| !it.0.in_preamble).map(of_block).sum()
    }

    /// In cycles of stall outside any loop.
    pub fn set_price_of_nop(&mut self, func: &Function, price: u32) {
        for (block, prepared) in func.blocks.values().zip(self.blocks.values_mut()) {
            prepared.graph.prices = prices(block, price);
        }
    }

    /// Schedules as if registers cost nothing.
    pub fn unlimited(&mut self, func: &Function) -> Plan {
        self.plan(func, |_, _, block| {
            let written = Order::as_written(&block.graph);
            if block.is_scalar { written } else { written.listed(&block.graph) }
        })
    }

    /// The lowest pressure that the function is found to need. No effort goes into getting below `enough`.
    pub fn least_pressure(&mut self, func: &Function, from: &Plan, enough: HalfRegs) -> HalfRegs {
        let least = |(id, block): (BlockId, &mut Prepared)| match from.orders[id].peak {
            peak if peak <= enough || block.given.is_some() => peak,
            peak => block.min_pressure(&func.blocks[id], enough).peak.min(peak),
        };
        self.blocks.iter_mut().map(least).max().unwrap_or_default()
    }

    /// Schedules again the blocks of a plan that exceed the budget.
    pub fn within(&mut self, func: &Function, from: &Plan, budget: HalfRegs) -> Plan {
        self.plan(func, |id, insts, block| {
            let BlockPlan { order, peak } = &from.orders[id];
            if *peak <= budget || block.is_scalar || block.min_pressure(insts, budget).peak >= *peak {
                return order.clone();
            }
            let Some(least) = &block.min_pressure else { return order.clone() };
            let limit = Limit::new(&block.pressure, &least.order, budget.max(least.peak));
            let problem = Problem::new(&block.graph, &least.order, Some(limit));
            let eager = list::schedule(&problem);
            // Registers hurt most where they keep loads from waiting together.
            let has_suffered = block.graph.prices.of(eager.cost) > block.graph.prices.of(order.cost) * 5 / 4;
            eager.or(&block.graph, has_suffered.then(|| list::schedule(&problem.in_base_order())))
        })
    }

    /// Searches for better orders than a plan's, within the budget that it keeps to.
    pub fn improved(&mut self, func: &Function, from: &Plan, budget: HalfRegs, beam: usize) -> (Plan, Proof) {
        let mut proof = Proof::default();
        let plan = self.plan(func, |id, insts, block| {
            let BlockPlan { order, peak } = &from.orders[id];
            let graph = &block.graph;
            let mut best =
                Order { steps: order.steps.clone(), ..Order::measured(graph, order.nodes.clone()) };
            let mut bound = graph.prices.of(best.cost);
            if !block.is_scalar && best.has_waits(graph) {
                let budget = budget.max(*peak);
                let width = beam_width(beam, insts);
                let least = block.min_pressure.as_ref().filter(|least| least.peak <= budget);
                for base in
                    [&order.nodes].into_iter().chain(least.map(|least| &least.order)).filter(|_| width > 1)
                {
                    let limit = Limit::new(&block.pressure, base, budget);
                    best = best.or(graph, beam::schedule(&Problem::new(graph, base, Some(limit)), width));
                }
                let limit = Limit::new(&block.pressure, &best.nodes, budget);
                let outcome = exact::schedule(
                    &Problem::new(graph, &best.nodes, Some(limit)),
                    graph.prices.of(best.cost),
                );
                (best, bound) = (best.or(graph, outcome.better), outcome.bound);
            }
            if !insts.in_preamble && insts.insts.len() > 1 {
                proof.bounds.push((id, bound));
            }
            best
        });
        (plan, proof)
    }

    /// How near a plan comes to the bounds that a search has found.
    pub fn distance(&self, plan: &Plan, proof: &Proof) -> Distance {
        let mut distance = Distance::default();
        for &(id, bound) in &proof.bounds {
            let cost = self.blocks[id].graph.prices.of(plan.orders[id].order.cost);
            distance.blocks += 1;
            distance.optimal_blocks += u32::from(cost <= bound);
            distance.cost += cost;
            distance.bound += bound.min(cost);
        }
        distance
    }

    fn plan(
        &mut self,
        func: &Function,
        mut choose: impl FnMut(BlockId, &Block, &mut Prepared) -> Order,
    ) -> Plan {
        let mut exits: SecondaryMap<BlockId, Outstanding> = SecondaryMap::new();
        let mut plan = Plan {
            orders: PrimaryMap::with_capacity(self.blocks.len()),
            peak: HalfRegs(0),
            cost: 0,
            preamble_cost: 0,
            timing: Timing::default(),
        };
        for (id, prepared) in &mut self.blocks {
            let block = &func.blocks[id];
            let before = Outstanding::join(block.preds.iter().map(|&pred| &exits[pred]));
            before.impose(&mut prepared.graph, func, block, self.gpu);
            let order = match &prepared.given {
                Some(nodes) => Order::measured(&prepared.graph, nodes.clone()),
                None => choose(id, block, prepared),
            };
            let peak = prepared.pressure.peak(&order.nodes);
            if block.in_preamble {
                plan.preamble_cost += prepared.graph.prices.of(order.cost);
            } else {
                plan.cost += prepared.graph.prices.of(order.cost);
                plan.timing.cycles +=
                    u64::from(block.frequency(COUNTED_LOOPS)) * u64::from(order.cost.cycles);
                plan.timing.nops += u64::from(order.cost.nops);
            }
            plan.peak = plan.peak.max(peak);
            if !block.succs.is_empty() {
                exits[id] = before.after(&prepared.graph, block, &order.nodes, self.gpu);
            }
            plan.orders.push(BlockPlan { order, peak });
        }
        plan
    }
}

impl Prepared {
    fn min_pressure(&mut self, block: &Block, enough: HalfRegs) -> &MinPressure {
        self.min_pressure.get_or_insert_with(|| {
            MinPressure::of(block, &self.graph, &self.pressure, HalfRegs(enough.0 * 2 / 3))
        })
    }
}

impl Plan {
    pub fn apply(&self, func: &mut Function) {
        for (block, BlockPlan { order, .. }) in func.blocks.values_mut().zip(self.orders.values()) {
            scatter(&mut block.insts, inverse(&order.nodes));
        }
    }

    /// Takes back [`Self::apply`].
    pub fn undo(&self, func: &mut Function) {
        for (block, BlockPlan { order, .. }) in func.blocks.values_mut().zip(self.orders.values()) {
            scatter(&mut block.insts, order.nodes.clone());
        }
    }
}

fn inverse(order: &[NodeId]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
    places
}

/// Moves each instruction to its place, by following the cycles of the permutation.
fn scatter(insts: &mut [Inst], mut places: Vec<usize>) {
    for index in 0..insts.len() {
        while places[index] != index {
            let place = places[index];
            insts.swap(index, place);
            places.swap(index, place);
        }
    }
}

impl Order {
    fn measured(graph: &Graph, nodes: Vec<NodeId>) -> Order {
        Order { cost: Clock::cost_of(graph, nodes.iter().copied()), nodes, steps: Vec::new() }
    }

    fn as_written(graph: &Graph) -> Order {
        Order::measured(graph, (0..graph.nodes.len()).collect())
    }

    /// Whether another order could be better.
    fn has_waits(&self, graph: &Graph) -> bool {
        let movable = self.nodes.len() - graph.launched - 1;
        movable > 1 && self.cost.cycles as usize > movable + 1
    }

    /// This, unless list scheduling does better.
    fn listed(self, graph: &Graph) -> Order {
        let other = self.has_waits(graph).then(|| list::schedule(&Problem::new(graph, &self.nodes, None)));
        self.or(graph, other)
    }

    /// This, unless the other is cheaper.
    fn or(self, graph: &Graph, other: Option<Order>) -> Order {
        other.filter(|other| graph.prices.of(other.cost) < graph.prices.of(self.cost)).unwrap_or(self)
    }
}

fn prices(block: &Block, nop: u32) -> Prices {
    Prices { nop, cycle: block.frequency(COUNTED_LOOPS) }
}

fn beam_width(beam: usize, block: &Block) -> usize {
    let width = beam * HALF_BEAM_LENGTH / (HALF_BEAM_LENGTH + block.insts.len());
    if block.in_preamble { width / 4 } else { width }
}

/// Mends what allocation did to the schedule: spill code, and waits for registers that are reused. The `given` blocks stay as they are.
pub fn reschedule(
    func: &mut Function,
    gpu: &Gpu,
    latencies: &Latencies,
    price_of_nop: u32,
    beam: usize,
    given: &[BlockId],
) {
    let mut builder = Builder::new(func, gpu, Locations::Registers, latencies);
    let mut exits: SecondaryMap<BlockId, Outstanding> = SecondaryMap::new();
    for id in func.blocks.keys() {
        let block = &func.blocks[id];
        let mut graph = builder.build(func, block);
        graph.prices = prices(block, price_of_nop);
        let before = Outstanding::join(block.preds.iter().map(|&pred| &exits[pred]));
        before.impose(&mut graph, func, block, gpu);
        let (mut order, is_free) = (Order::as_written(&graph), given.binary_search(&id).is_err());
        if is_free {
            order = order.listed(&graph);
        }
        let width = beam_width(beam, block);
        if is_free && width >= 2 && order.has_waits(&graph) {
            let searched = beam::schedule(&Problem::new(&graph, &order.nodes, None), width);
            order = order.or(&graph, searched);
        }
        if !block.succs.is_empty() {
            exits[id] = before.after(&graph, block, &order.nodes, gpu);
        }
        scatter(&mut func.blocks[id].insts, inverse(&order.nodes));
    }
}
