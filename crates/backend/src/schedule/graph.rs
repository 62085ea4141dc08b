//! The dependence graph of one block: what must come before what, and how long before.
//!
//! It is built in one forward pass that remembers the last writer and the later readers of each location, which gives
//! the true, anti- and output dependences. Before allocation a location is a value, and after it a register cell; the
//! kinds of [`Memory`] are locations too. Any topological order of the graph computes what the block does.

use std::ops::Range;

use isa::{Flags, Gpu, Latencies, Opcode};

use super::clock::Prices;
use crate::ir::{Block, Class, Function, Inst, Memory, Place, Value};
use crate::timing::{self, PerFlag, Unit, cell};

pub type NodeId = usize;

/// A `kill` counts as if this many cycles of work followed it.
const KILL_PRIORITY: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locations {
    Values,
    Registers,
}

bitflags::bitflags! {
    /// The flags that must stand between two instructions.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Await: u8 {
        const SS = 1 << 0;
        const SY = 1 << 1;
        /// One of the two.
        const EITHER = 1 << 2;
    }
}

impl Await {
    fn all_of(flags: Flags) -> Await {
        let mut awaits = Await::empty();
        awaits.set(Await::SS, flags.contains(Flags::SS));
        awaits.set(Await::SY, flags.contains(Flags::SY));
        awaits
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// Slots that must lie between the two.
    pub delay: u8,
    pub awaits: Await,
}

impl Edge {
    /// The least between the two, if the first has this latency.
    #[inline]
    pub fn cycles(&self, latency: PerFlag<u32>) -> u32 {
        let ss_stall = if self.awaits.intersects(Await::SS | Await::EITHER) { latency.ss } else { 0 };
        let sy_stall = if self.awaits.contains(Await::SY) { latency.sy } else { 0 };
        u32::from(self.delay).max(ss_stall).max(sy_stall)
    }
}

/// The critical path from a node's issue to the end of the block.
#[derive(Clone, Copy, Default)]
pub struct Height {
    /// Counting only what fills a delay slot.
    pub slots: u32,
    pub cycles: u32,
}

/// What a node that reads a result of an earlier block has to wait for.
pub struct Inherited {
    pub node: NodeId,
    /// The first slot in which it may issue.
    pub slot: u32,
    pub flags: Flags,
}

pub struct Node {
    pub unit: Unit,
    /// Whether it takes an issue slot at all.
    pub is_real: bool,
    pub fills_slot: bool,
    pub lacks_ss_bit: bool,
    /// It is a `kill`, or one depends on it, on a GPU that can then skip the rest.
    pub leads_to_kill: bool,
    /// For how many cycles it makes each flag stall.
    pub latency: PerFlag<u32>,
    pub height: Height,
    /// Its height in cycles; more if it leads to a `kill`, which may spare the wave the rest.
    pub priority: u32,
    preds: Range<u32>,
    succs: Range<u32>,
}

/// Nodes are numbered as the block's instructions are, so the last one leaves the block.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// How many of the first nodes stand for what the hardware does before the launch.
    pub launched: usize,
    pub inherited: Vec<Inherited>,
    /// For each flag, the cycles until what earlier blocks started is done.
    pub inherited_wait: PerFlag<u32>,
    pub prices: Prices,
    /// Whether the list scheduler is to write down its steps.
    pub is_recorded: bool,
    by_target: Vec<Edge>,
    by_source: Vec<Edge>,
}

impl Graph {
    pub fn preds(&self, node: NodeId) -> &[Edge] {
        let range = &self.nodes[node].preds;
        &self.by_target[range.start as usize..range.end as usize]
    }

    pub fn succs(&self, node: NodeId) -> &[Edge] {
        let range = &self.nodes[node].succs;
        &self.by_source[range.start as usize..range.end as usize]
    }

    pub fn exit(&self) -> NodeId {
        self.nodes.len() - 1
    }

    /// Sorts the edges by source, by counting. Each node's `succs` holds the number of its successors so far.
    fn index_successors(&mut self) {
        let mut start = 0;
        for node in &mut self.nodes {
            let count = node.succs.end;
            node.succs = start..start;
            start += count;
        }
        self.by_source.clone_from(&self.by_target);
        for &edge in &self.by_target {
            let succs = &mut self.nodes[edge.from as usize].succs;
            self.by_source[succs.end as usize] = edge;
            succs.end += 1;
        }
    }

    fn measure_heights(&mut self, gpu: &Gpu, has_successor: bool) {
        for id in (0..=self.exit()).rev() {
            let Node { unit, latency, is_real, fills_slot, mut priority, mut leads_to_kill, .. } =
                self.nodes[id];
            let mut height = Height::default();
            for edge in self.succs(id) {
                let (delay, cycles) = (u32::from(edge.delay), edge.cycles(latency));
                let succ = &self.nodes[edge.to as usize];
                priority = priority.max(succ.priority + cycles);
                leads_to_kill |= succ.leads_to_kill;
                height.slots = height.slots.max(succ.height.slots + delay);
                height.cycles = height.cycles.max(succ.height.cycles + cycles);
            }
            // Without a reader here, the next block may still be waiting.
            if has_successor && self.succs(id).is_empty() {
                height = match unit {
                    Unit::Alu => Height { slots: gpu.alu_delay, cycles: gpu.alu_delay },
                    _ => Height { slots: 0, cycles: latency.ss.max(latency.sy) },
                };
            }
            let node = &mut self.nodes[id];
            node.leads_to_kill = leads_to_kill;
            node.priority = priority.max(height.cycles) + u32::from(is_real);
            node.height.slots = height.slots + u32::from(fills_slot);
            node.height.cycles = height.cycles + u32::from(is_real);
        }
    }
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct History {
    writer: u32,
    written_as: Class,
    /// The head of a list in `Builder::readers`.
    reader: u32,
}

/// An entry in the list of the nodes that have read a location since it was written.
#[derive(Clone, Copy)]
struct Reader {
    node: u32,
    next: u32,
}

/// How an operand reads a register, which decides its delay.
#[derive(Clone, Copy)]
struct Read {
    class: Class,
    opcode: Opcode,
    operand: usize,
}

const NO_HISTORY: History = History { writer: NONE, written_as: Class::FULL, reader: NONE };

pub struct Builder<'a> {
    gpu: &'a Gpu,
    locations: Locations,
    latencies: &'a Latencies,
    history: Vec<History>,
    touched: Vec<usize>,
    readers: Vec<Reader>,
    graph: Graph,
}

impl<'a> Builder<'a> {
    /// The first locations stand for the kinds of memory.
    const FIRST_REGISTER: usize = Memory::all().bits().count_ones() as usize;

    pub fn new(func: &Function, gpu: &'a Gpu, locations: Locations, latencies: &'a Latencies) -> Self {
        let count = match locations {
            Locations::Values => func.values.len(),
            Locations::Registers => cell::COUNT.into(),
        };
        let history = vec![NO_HISTORY; Self::FIRST_REGISTER + count];
        Builder {
            gpu,
            locations,
            latencies,
            history,
            touched: Vec::new(),
            readers: Vec::new(),
            graph: Graph::default(),
        }
    }

    pub fn build(&mut self, func: &Function, block: &Block) -> Graph {
        self.graph.nodes.reserve(block.insts.len());
        self.graph.by_target.reserve(3 * block.insts.len());
        self.readers.reserve(3 * block.insts.len());
        self.touched.reserve(2 * block.insts.len());
        for inst in &block.insts {
            self.add(func, inst, block.in_preamble);
        }
        self.touched.drain(..).for_each(|location| self.history[location] = NO_HISTORY);
        self.readers.clear();
        let mut graph = std::mem::take(&mut self.graph);
        graph.launched = block.launch_count();
        graph.index_successors();
        graph.measure_heights(self.gpu, !block.succs.is_empty());
        graph
    }

    fn span(&self, func: &Function, place: Place) -> Option<(Class, Range<usize>)> {
        let (class, span) = match self.locations {
            Locations::Values => place
                .value()
                .map(|value: Value| (func.values[value].class, value.as_u32()..value.as_u32() + 1))?,
            Locations::Registers => cell::of_place(self.gpu, func, place)
                .map(|(class, cells)| (class, cells.start.into()..cells.end.into()))?,
        };
        Some((class, Self::FIRST_REGISTER + span.start as usize..Self::FIRST_REGISTER + span.end as usize))
    }

    fn add(&mut self, func: &Function, inst: &Inst, in_preamble: bool) {
        let unit = Unit::of(inst, &func.values, self.gpu);
        let opcode = inst.opcode();
        let is_kill = opcode == Some(Opcode::Kill) && self.gpu.has_wave_branches;
        let first_edge = self.graph.by_target.len() as u32;
        self.graph.nodes.push(Node {
            unit,
            is_real: opcode.is_some(),
            fills_slot: opcode.is_some_and(|opcode| timing::fills_slot(opcode, unit)),
            lacks_ss_bit: opcode.is_some_and(timing::lacks_ss_bit),
            latency: timing::latency(inst, unit, self.latencies),
            height: Height::default(),
            leads_to_kill: is_kill,
            priority: if is_kill { KILL_PRIORITY } else { 0 },
            preds: first_edge..first_edge,
            succs: 0..0,
        });
        let reader = opcode.unwrap_or(Opcode::Nop);
        for (operand, src) in inst.srcs.iter().enumerate() {
            self.read_place(func, src.place, reader, operand);
        }
        if let Some(address) = inst.address {
            self.read_place(func, Place::Value(address), reader, inst.srcs.len());
        }
        let reads_consts = in_preamble && inst.srcs.iter().any(|src| src.place.is_const());
        if reads_consts {
            locations_of(Memory::CONSTS).for_each(|location| {
                self.read(location, Some(Read { class: Class::FULL, opcode: reader, operand: 0 }))
            });
        }
        locations_of(inst.effect.reads).for_each(|location| self.read(location, None));
        for &place in &inst.dsts {
            if let Some((class, span)) = self.span(func, place) {
                span.for_each(|location| self.write(location, Some(class)));
            }
        }
        locations_of(inst.effect.writes).for_each(|location| self.write(location, None));
    }

    #[inline]
    fn read_place(&mut self, func: &Function, place: Place, reader: Opcode, operand: usize) {
        if let Some((class, span)) = self.span(func, place) {
            span.for_each(|location| self.read(location, Some(Read { class, opcode: reader, operand })));
        }
    }

    fn current(&self) -> u32 {
        self.graph.nodes.len() as u32 - 1
    }

    /// `access` is absent for memory, which needs order but no wait.
    fn read(&mut self, location: usize, access: Option<Read>) {
        let History { writer, written_as, reader } = self.history[location];
        if writer != NONE {
            let (delay, awaits) = match (self.graph.nodes[writer as usize].unit, access) {
                (Unit::Alu, Some(Read { class, opcode, operand })) => {
                    (timing::delay(self.gpu, written_as, class, opcode, operand), Await::empty())
                }
                (_, Some(_)) => (0, self.result_flags(writer)),
                (_, None) => (0, Await::empty()),
            };
            self.link(writer, delay, awaits);
        }
        self.history[location].reader = self.readers.len() as u32;
        self.readers.push(Reader { node: self.current(), next: reader });
        if writer == NONE && reader == NONE {
            self.touched.push(location);
        }
    }

    fn write(&mut self, location: usize, class: Option<Class>) {
        let History { writer, mut reader, .. } = self.history[location];
        if writer != NONE {
            self.link(writer, 0, class.map_or(Await::empty(), |_| self.result_flags(writer)));
        }
        while let Some(&Reader { node, next }) = self.readers.get(reader as usize) {
            let awaits = match self.graph.nodes[node as usize].unit {
                Unit::Queue { frees, .. } if class.is_some() && frees.contains(Flags::SY) => Await::EITHER,
                Unit::Queue { .. } if class.is_some() => Await::SS,
                _ => Await::empty(),
            };
            self.link(node, 0, awaits);
            reader = next;
        }
        self.history[location] =
            History { writer: self.current(), written_as: class.unwrap_or(Class::FULL), reader: NONE };
        self.touched.push(location);
    }

    /// The flags with which the current instruction awaits a result of `writer`.
    fn result_flags(&self, writer: u32) -> Await {
        match (self.graph.nodes[writer as usize].unit, self.graph.nodes[self.current() as usize].unit) {
            (Unit::Queue { result, .. }, _) => Await::all_of(result),
            (Unit::Scalar, consumer) if consumer != Unit::Scalar => Await::SS,
            _ => Await::empty(),
        }
    }

    #[inline]
    fn link(&mut self, from: u32, delay: u32, awaits: Await) {
        let to = self.current();
        if from == to {
            return;
        }
        match self.graph.by_target.last_mut().filter(|edge| edge.from == from && edge.to == to) {
            Some(edge) => {
                edge.delay = edge.delay.max(delay as u8);
                edge.awaits |= awaits;
            }
            None => {
                self.graph.by_target.push(Edge { from, to, delay: delay as u8, awaits });
                self.graph.nodes[to as usize].preds.end += 1;
                self.graph.nodes[from as usize].succs.end += 1;
            }
        }
    }
}

fn locations_of(memory: Memory) -> impl Iterator<Item = usize> {
    let mut bits = memory.bits();
    std::iter::from_fn(move || {
        let location = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        location
    })
}
