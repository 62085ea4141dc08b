//! The control-flow graph of machine code, and facts that flow forward along it.

use std::collections::BTreeSet;
use std::ops::Range;

use smallvec::SmallVec;

use crate::{Instr, Opcode};

pub(super) struct Block {
    pub range: Range<usize>,
    /// Where one fiber can go from here, by block number.
    pub successors: SmallVec<[usize; 2]>,
}

pub(super) struct Graph {
    pub blocks: Vec<Block>,
}

/// What is known at a point of the program, over all the paths that lead there.
pub(super) trait Facts: Clone {
    /// Adds the facts of another path, and says whether any was new.
    fn join(&mut self, other: &Self) -> bool;
}

pub(super) fn falls_through(instr: &Instr) -> bool {
    !matches!(instr.opcode, Opcode::Jump | Opcode::End | Opcode::ChSh | Opcode::Ret)
}

impl Graph {
    pub fn new(code: &[Instr]) -> Graph {
        let mut starts = BTreeSet::from([0]);
        for (index, instr) in
            code.iter().enumerate().filter(|(_, instr)| instr.opcode.has_target() || !falls_through(instr))
        {
            starts.extend(instr.target(index).into_iter().chain([index + 1]));
        }
        let starts: Vec<usize> = starts.into_iter().filter(|&start| start < code.len()).collect();
        let block = |(number, &start): (usize, &usize)| {
            let end = starts.get(number + 1).copied().unwrap_or(code.len());
            let last = &code[end - 1];
            let places = falls_through(last).then_some(end).into_iter().chain(last.target(end - 1));
            Block {
                range: start..end,
                successors: places.filter_map(|place| starts.binary_search(&place).ok()).collect(),
            }
        };
        Graph { blocks: starts.iter().enumerate().map(block).collect() }
    }

    pub fn starts_block(&self, index: usize) -> bool {
        self.blocks.binary_search_by_key(&index, |block| block.range.start).is_ok()
    }

    /// The facts at the start of each block; `None` where no path leads. `step` takes them over one instruction.
    pub fn solve<F: Facts>(&self, entry: F, step: impl Fn(&mut F, usize)) -> Vec<Option<F>> {
        self.solve_along(entry, step, |block, facts| {
            self.blocks[block].successors.iter().map(|&next| (next, facts.clone())).collect()
        })
    }

    /// The same, where `edges` says what a block hands on, and to which blocks.
    pub fn solve_along<F: Facts>(
        &self,
        entry: F,
        step: impl Fn(&mut F, usize),
        edges: impl Fn(usize, F) -> Vec<(usize, F)>,
    ) -> Vec<Option<F>> {
        let mut at_start = vec![None; self.blocks.len()];
        at_start[0] = Some(entry);
        let mut stale = BTreeSet::from([0]);
        while let Some(number) = stale.pop_first() {
            let Some(mut facts) = at_start[number].clone() else { continue };
            self.blocks[number].range.clone().for_each(|index| step(&mut facts, index));
            for (next, facts) in edges(number, facts) {
                let changed = match &mut at_start[next] {
                    Some(known) => known.join(&facts),
                    unknown => unknown.replace(facts).is_none(),
                };
                stale.extend(changed.then_some(next));
            }
        }
        at_start
    }

    /// Calls `step` on each instruction that can be reached, with the facts that hold before it.
    pub fn replay<F>(&self, at_start: Vec<Option<F>>, mut step: impl FnMut(&mut F, usize)) {
        for (block, facts) in self.blocks.iter().zip(at_start) {
            if let Some(mut facts) = facts {
                block.range.clone().for_each(|index| step(&mut facts, index));
            }
        }
    }
}

/// A set of half rows of the register file.
#[derive(Clone, Default)]
pub(super) struct Cells([u64; (2 * super::Cell::ROWS).div_ceil(64)]);

impl Cells {
    fn place(cell: super::Cell) -> (usize, u64) {
        (usize::from(cell.row / 32), u64::from(cell.halves) << (2 * (cell.row % 32)))
    }

    pub fn overlaps(&self, cell: super::Cell) -> bool {
        let (word, bits) = Cells::place(cell);
        self.0[word] & bits != 0
    }

    pub fn set(&mut self, cell: super::Cell, is_member: bool) {
        let (word, bits) = Cells::place(cell);
        self.0[word] = if is_member { self.0[word] | bits } else { self.0[word] & !bits };
    }
}

impl Facts for Cells {
    fn join(&mut self, other: &Cells) -> bool {
        let before = self.0;
        self.0.iter_mut().zip(other.0).for_each(|(word, more)| *word |= more);
        self.0 != before
    }
}
