//! What must come before what in one block, and how long before.
//!
//! The same builder serves before allocation, when a location is a value, and after it, when a
//! location is a register cell.

use std::ops::Range;

use isa::{Flags, Gpu, Opcode};

use crate::ir::{Block, Class, Function, Inst, Memory, Place, Value};
use crate::timing::{self, Unit, cell};

pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locations {
    Values,
    Registers,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// Slots that must lie between the two.
    pub delay: u8,
    /// Flags that must stand between the two.
    pub sync: Flags,
}

pub struct Node {
    pub unit: Unit,
    /// Whether it takes an issue slot at all.
    pub is_real: bool,
    pub fills_slot: bool,
    pub lacks_ss_bit: bool,
    pub latency: u32,
    /// The slot of this block before which results of earlier blocks are not ready for it.
    pub earliest: u32,
    /// The flags that it needs for results of earlier blocks.
    pub inherited_sync: Flags,
    /// The longest wait from its issue to the end of the block.
    pub height: u32,
    preds: Range<u32>,
    succs: Range<u32>,
}

/// Nodes are numbered as the block's instructions are, so the last one leaves the block.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// For each flag, the cycles until what earlier blocks started is done.
    pub inherited_wait: [u32; 2],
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

    fn index_successors(&mut self) {
        let mut starts = vec![0; self.nodes.len() + 1];
        self.by_target.iter().for_each(|edge| starts[edge.from as usize + 1] += 1);
        for (index, node) in self.nodes.iter_mut().enumerate() {
            starts[index + 1] += starts[index];
            node.succs = starts[index]..starts[index];
        }
        self.by_source.clone_from(&self.by_target);
        for &edge in &self.by_target {
            let succs = &mut self.nodes[edge.from as usize].succs;
            self.by_source[succs.end as usize] = edge;
            succs.end += 1;
        }
    }

    fn measure_heights(&mut self, gpu: &Gpu) {
        for node in (0..self.exit()).rev() {
            let Node { unit, latency, is_real, .. } = self.nodes[node];
            let through = |edge: &Edge| {
                let is_result = matches!(unit, Unit::Queue { result, .. } if edge.sync == result);
                self.nodes[edge.to as usize].height + if is_result { latency } else { edge.delay.into() }
            };
            // Without a reader here, the next block may still be waiting.
            let unread = match unit {
                Unit::Alu => gpu.alu_delay,
                Unit::Queue { .. } => latency,
                _ => 0,
            };
            self.nodes[node].height =
                self.succs(node).iter().map(through).max().unwrap_or(unread) + u32::from(is_real);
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

const NO_HISTORY: History = History { writer: NONE, written_as: Class::FULL, reader: NONE };

pub struct Builder<'a> {
    gpu: &'a Gpu,
    locations: Locations,
    double_wave: bool,
    history: Vec<History>,
    touched: Vec<usize>,
    /// A reader, and the next entry of its list.
    readers: Vec<(u32, u32)>,
    graph: Graph,
}

impl<'a> Builder<'a> {
    /// The first locations stand for the kinds of memory.
    const FIRST_REGISTER: usize = Memory::all().bits().count_ones() as usize;

    pub fn new(func: &Function, gpu: &'a Gpu, locations: Locations, double_wave: bool) -> Self {
        let count = match locations {
            Locations::Values => func.values.len(),
            Locations::Registers => cell::COUNT.into(),
        };
        let history = vec![NO_HISTORY; Self::FIRST_REGISTER + count];
        Builder {
            gpu,
            locations,
            double_wave,
            history,
            touched: Vec::new(),
            readers: Vec::new(),
            graph: Graph::default(),
        }
    }

    pub fn build(&mut self, func: &Function, block: &Block) -> Graph {
        self.graph.nodes.reserve(block.insts.len());
        self.graph.by_target.reserve(2 * block.insts.len());
        for inst in &block.insts {
            self.add(func, inst, block.in_preamble);
        }
        self.touched.drain(..).for_each(|location| self.history[location] = NO_HISTORY);
        self.readers.clear();
        let mut graph = std::mem::take(&mut self.graph);
        graph.index_successors();
        graph.measure_heights(self.gpu);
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
        let first_edge = self.graph.by_target.len() as u32;
        self.graph.nodes.push(Node {
            unit,
            is_real: opcode.is_some(),
            fills_slot: opcode.is_some_and(|opcode| timing::fills_slot(opcode, unit)),
            lacks_ss_bit: opcode.is_some_and(timing::lacks_ss_bit),
            latency: if matches!(unit, Unit::Queue { .. }) {
                timing::latency(inst, self.double_wave)
            } else {
                0
            },
            earliest: 0,
            inherited_sync: Flags::empty(),
            height: 0,
            preds: first_edge..first_edge,
            succs: 0..0,
        });
        let reader = opcode.unwrap_or(Opcode::Nop);
        for (operand, place) in
            inst.srcs.iter().map(|src| src.place).chain(inst.address.map(Place::Value)).enumerate()
        {
            if let Some((class, span)) = self.span(func, place) {
                span.for_each(|location| self.read(location, Some((class, reader, operand))));
            }
        }
        let reads_consts = in_preamble && inst.srcs.iter().any(|src| src.place.is_const());
        let bit = |memory: Memory| memory.bits().trailing_zeros() as usize;
        for memory in (inst.effect.reads | if reads_consts { Memory::CONSTS } else { Memory::empty() }).iter()
        {
            self.read(
                bit(memory),
                (memory == Memory::CONSTS && reads_consts).then_some((Class::FULL, reader, 0)),
            );
        }
        for &place in &inst.dsts {
            if let Some((class, span)) = self.span(func, place) {
                span.for_each(|location| self.write(location, Some(class)));
            }
        }
        inst.effect.writes.iter().for_each(|memory| self.write(bit(memory), None));
    }

    fn current(&self) -> u32 {
        self.graph.nodes.len() as u32 - 1
    }

    /// `access` is absent for memory, which needs order but no wait.
    fn read(&mut self, location: usize, access: Option<(Class, Opcode, usize)>) {
        let History { writer, written_as, reader } = self.history[location];
        if writer != NONE {
            let (delay, sync) = match (self.graph.nodes[writer as usize].unit, access) {
                (Unit::Alu, Some((class, opcode, operand))) => {
                    (timing::delay(self.gpu, written_as, class, opcode, operand), Flags::empty())
                }
                (_, Some(_)) => (0, self.result_flags(writer)),
                (_, None) => (0, Flags::empty()),
            };
            self.link(writer, delay, sync);
        }
        self.history[location].reader = self.readers.len() as u32;
        self.readers.push((self.current(), reader));
        self.touched.push(location);
    }

    fn write(&mut self, location: usize, class: Option<Class>) {
        let History { writer, mut reader, .. } = self.history[location];
        if writer != NONE {
            self.link(writer, 0, class.map_or(Flags::empty(), |_| self.result_flags(writer)));
        }
        while let Some(&(node, next)) = self.readers.get(reader as usize) {
            let reads_late =
                class.is_some() && matches!(self.graph.nodes[node as usize].unit, Unit::Queue { .. });
            self.link(node, 0, if reads_late { Flags::SS } else { Flags::empty() });
            reader = next;
        }
        self.history[location] =
            History { writer: self.current(), written_as: class.unwrap_or(Class::FULL), reader: NONE };
        self.touched.push(location);
    }

    /// The flags with which the current instruction awaits a result of `writer`.
    fn result_flags(&self, writer: u32) -> Flags {
        match (self.graph.nodes[writer as usize].unit, self.graph.nodes[self.current() as usize].unit) {
            (Unit::Queue { result, .. }, _) => result,
            (Unit::Scalar, consumer) if consumer != Unit::Scalar => Flags::SS,
            _ => Flags::empty(),
        }
    }

    fn link(&mut self, from: u32, delay: u32, sync: Flags) {
        let to = self.current();
        if from == to {
            return;
        }
        match self.graph.by_target.last_mut().filter(|edge| edge.from == from && edge.to == to) {
            Some(edge) => (edge.delay, edge.sync) = (edge.delay.max(delay as u8), edge.sync | sync),
            None => {
                self.graph.by_target.push(Edge { from, to, delay: delay as u8, sync });
                self.graph.nodes[to as usize].preds.end += 1;
            }
        }
    }
}
