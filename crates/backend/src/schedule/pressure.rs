//! Register pressure: how many registers an order of a block's instructions needs.

use cranelift_entity::SecondaryMap;

use super::graph::NodeId;
use crate::ir::{BlockId, Function, Liveness, Value};
use crate::units::HalfRegs;

/// The live interval of one result within the block, from its write to its last read, in whichever order.
#[derive(Clone, Copy)]
pub struct Interval {
    pub size: HalfRegs,
    /// How many nodes read it.
    pub reads: u32,
    pub is_live_out: bool,
    value: Value,
    writer: Option<u32>,
    last_reader: Option<u32>,
}

pub struct Pressure {
    pub intervals: Vec<Interval>,
    /// The intervals that each node reads, from its entry in `first_read` to the next node's.
    read: Vec<u32>,
    first_read: Vec<u32>,
    /// What each node adds.
    pub written: Vec<HalfRegs>,
    pub at_start: HalfRegs,
}

impl Pressure {
    /// `current` is scratch space, all `None` before and after.
    pub fn of(
        func: &Function,
        id: BlockId,
        liveness: &Liveness,
        current: &mut SecondaryMap<Value, Option<u32>>,
    ) -> Pressure {
        let insts = &func.blocks[id].insts;
        let mut intervals = Vec::with_capacity(insts.len() + 1);
        let mut read = Vec::with_capacity(2 * insts.len());
        let mut first_read = Vec::with_capacity(insts.len() + 1);
        let begin = |intervals: &mut Vec<Interval>, value: Value, writer| {
            let size = func.values[value].pressure();
            intervals.push(Interval { size, reads: 0, is_live_out: false, value, writer, last_reader: None });
            intervals.len() as u32 - 1
        };
        first_read.push(0);
        for (inst, node) in insts.iter().zip(0..) {
            inst.reads().for_each(|value| {
                let index = *current[value].get_or_insert_with(|| begin(&mut intervals, value, None));
                let interval = &mut intervals[index as usize];
                if interval.last_reader.replace(node) != Some(node) {
                    interval.reads += 1;
                    read.push(index);
                }
            });
            first_read.push(read.len() as u32);
            inst.writes().for_each(|value| current[value] = Some(begin(&mut intervals, value, Some(node))));
        }
        let mut written = vec![HalfRegs(0); insts.len()];
        for interval in intervals.iter_mut().rev() {
            let is_last_of_value = current[interval.value].take().is_some();
            interval.is_live_out = is_last_of_value && liveness.is_live_out(interval.value, id);
            if let Some(writer) = interval.writer.filter(|_| interval.is_live_out || interval.reads > 0) {
                written[writer as usize] += interval.size;
            }
        }
        Pressure { intervals, read, first_read, written, at_start: liveness.pressure_at_start(id) }
    }

    /// The intervals that a node reads.
    pub fn read_by(&self, node: NodeId) -> impl Iterator<Item = usize> + '_ {
        let range = self.first_read[node] as usize..self.first_read[node + 1] as usize;
        self.read[range].iter().map(|&interval| interval as usize)
    }

    /// For each interval, the reads still to come; one more if it never ends here.
    pub fn unread(&self) -> Vec<u32> {
        self.intervals.iter().map(|interval| interval.reads + u32::from(interval.is_live_out)).collect()
    }

    /// By how much issuing a node now would change the pressure.
    pub fn growth(&self, node: NodeId, unread: &[u32]) -> HalfRegs {
        let ending = self.read_by(node).filter(|&interval| unread[interval] == 1);
        self.written[node] - ending.map(|interval| self.intervals[interval].size).sum()
    }

    /// The pressure after each instruction of an order.
    pub fn profile(&self, order: &[NodeId]) -> impl Iterator<Item = HalfRegs> {
        let mut unread = self.unread();
        let mut live = self.at_start;
        order.iter().map(move |&node| {
            live += self.written[node];
            for interval in self.read_by(node) {
                unread[interval] -= 1;
                if unread[interval] == 0 {
                    live = live.saturating_sub(self.intervals[interval].size);
                }
            }
            live
        })
    }

    pub fn peak(&self, order: &[NodeId]) -> HalfRegs {
        self.profile(order).fold(self.at_start, HalfRegs::max)
    }
}

/// The nodes that read each interval, in some order of the block.
pub struct Readers {
    nodes: Vec<u32>,
    /// Where the readers of each interval end in `nodes`.
    ends: Vec<u32>,
}

impl Readers {
    /// A counting sort by interval.
    pub fn in_order(pressure: &Pressure, order: impl Iterator<Item = NodeId>) -> Readers {
        let mut next = 0;
        let start_of = |interval: &Interval| {
            next += interval.reads;
            next - interval.reads
        };
        let mut ends: Vec<u32> = pressure.intervals.iter().map(start_of).collect();
        let mut nodes = vec![0; pressure.read.len()];
        for node in order {
            for interval in pressure.read_by(node) {
                nodes[ends[interval] as usize] = node as u32;
                ends[interval] += 1;
            }
        }
        Readers { nodes, ends }
    }

    pub fn of(&self, interval: usize) -> impl DoubleEndedIterator<Item = NodeId> + '_ {
        let start = interval.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.nodes[start as usize..self.ends[interval] as usize].iter().map(|&node| node as usize)
    }
}
