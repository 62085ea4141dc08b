//! How many registers an order of a block's instructions needs.

use cranelift_entity::SecondaryMap;

use super::graph::NodeId;
use crate::ir::{BlockId, Function, Liveness, Value};
use crate::units::HalfRegs;

/// The stay of one result in its register, from its write to its last read.
#[derive(Clone, Copy)]
pub struct Life {
    pub size: HalfRegs,
    pub reads: u32,
    pub outlives_block: bool,
    value: Value,
    writer: Option<u32>,
    last_reader: Option<u32>,
}

pub struct Lives {
    pub all: Vec<Life>,
    /// The lives that each node reads, from its entry in `first_read` to the next node's.
    read: Vec<u32>,
    first_read: Vec<u32>,
    /// What each node adds.
    pub written: Vec<HalfRegs>,
    pub at_start: HalfRegs,
}

impl Lives {
    /// `current` is scratch space, all `None` before and after.
    pub fn of(
        func: &Function,
        id: BlockId,
        liveness: &Liveness,
        current: &mut SecondaryMap<Value, Option<u32>>,
    ) -> Lives {
        let insts = &func.blocks[id].insts;
        let mut lives = Lives {
            all: Vec::with_capacity(insts.len() + 1),
            read: Vec::with_capacity(2 * insts.len()),
            first_read: Vec::with_capacity(insts.len() + 1),
            written: vec![HalfRegs(0); insts.len()],
            at_start: liveness.live_in[id].iter().map(|&value| func.values[value].pressure()).sum(),
        };
        let begin = |all: &mut Vec<Life>, value: Value, writer| {
            let size = func.values[value].pressure();
            all.push(Life { size, reads: 0, outlives_block: false, value, writer, last_reader: None });
            all.len() as u32 - 1
        };
        lives.first_read.push(0);
        for (inst, node) in insts.iter().zip(0..) {
            inst.reads().for_each(|value| {
                let index = *current[value].get_or_insert_with(|| begin(&mut lives.all, value, None));
                let life = &mut lives.all[index as usize];
                if life.last_reader.replace(node) != Some(node) {
                    life.reads += 1;
                    lives.read.push(index);
                }
            });
            lives.first_read.push(lives.read.len() as u32);
            inst.writes().for_each(|value| current[value] = Some(begin(&mut lives.all, value, Some(node))));
        }
        for index in liveness.live_out[id].iter().filter_map(|&value| current[value]) {
            lives.all[index as usize].outlives_block = true;
        }
        for life in &lives.all {
            current[life.value] = None;
            if let Some(writer) = life.writer.filter(|_| life.outlives_block || life.reads > 0) {
                lives.written[writer as usize] += life.size;
            }
        }
        lives
    }

    /// The lives that a node reads.
    pub fn read_by(&self, node: NodeId) -> impl Iterator<Item = usize> + '_ {
        let (first, end) = (self.first_read[node], self.first_read[node + 1]);
        self.read[first as usize..end as usize].iter().map(|&life| life as usize)
    }

    /// For each life, the reads still to come; one more if it never ends here.
    pub fn unread(&self) -> Vec<u32> {
        self.all.iter().map(|life| life.reads + u32::from(life.outlives_block)).collect()
    }

    /// By how much issuing a node now would change the pressure.
    pub fn growth(&self, node: NodeId, unread: &[u32]) -> HalfRegs {
        let freed: HalfRegs =
            self.read_by(node).filter(|&life| unread[life] == 1).map(|life| self.all[life].size).sum();
        self.written[node] - freed
    }

    /// The pressure after each instruction of an order.
    pub fn profile(&self, order: &[NodeId]) -> impl Iterator<Item = HalfRegs> {
        let (mut unread, mut pressure) = (self.unread(), self.at_start);
        order.iter().map(move |&node| {
            pressure += self.written[node];
            for life in self.read_by(node) {
                unread[life] -= 1;
                if unread[life] == 0 {
                    pressure = pressure.saturating_sub(self.all[life].size);
                }
            }
            pressure
        })
    }

    pub fn peak(&self, order: &[NodeId]) -> HalfRegs {
        self.profile(order).fold(self.at_start, HalfRegs::max)
    }
}

/// The nodes that read each life, in some order of the block.
pub struct Readers {
    nodes: Vec<u32>,
    ends: Vec<u32>,
}

impl Readers {
    pub fn in_order(lives: &Lives, order: impl Iterator<Item = NodeId>) -> Readers {
        let mut next = 0;
        let start_of = |life: &Life| {
            next += life.reads;
            next - life.reads
        };
        let mut ends: Vec<u32> = lives.all.iter().map(start_of).collect();
        let mut nodes = vec![0; lives.read.len()];
        for node in order {
            for life in lives.read_by(node) {
                nodes[ends[life] as usize] = node as u32;
                ends[life] += 1;
            }
        }
        Readers { nodes, ends }
    }

    pub fn of(&self, life: usize) -> impl DoubleEndedIterator<Item = NodeId> + '_ {
        let start = life.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.nodes[start as usize..self.ends[life] as usize].iter().map(|&node| node as usize)
    }
}
