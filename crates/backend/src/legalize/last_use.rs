//! `(last)`: tells the hardware that a register is dead after this read. No result depends on it.

use isa::{Category, Gpu, Mods};

use super::layout::MachineBlock;
use super::line::Line;
use crate::timing::Unit;

/// The cells of the per-fiber registers whose values may still be read.
#[derive(Clone, Copy, Default, PartialEq)]
struct Live([u128; 3]);

impl Live {
    fn set(&mut self, cells: std::ops::Range<u16>, is_live: bool) {
        for cell in cells {
            let (word, bit) = (&mut self.0[usize::from(cell / 128)], 1 << (cell % 128));
            *word = if is_live { *word | bit } else { *word & !bit };
        }
    }

    fn has_any(&self, mut cells: std::ops::Range<u16>) -> bool {
        cells.any(|cell| self.0[usize::from(cell / 128)] >> (cell % 128) & 1 == 1)
    }

    /// From after a line to before it. Notes which of its sources it is the last to read.
    fn step_back(&mut self, line: &mut Line) {
        let is_relative = line.instr.is_relative();
        let own = |accesses: &'_ [super::line::Access]| -> smallvec::SmallVec<[_; 4]> {
            accesses
                .iter()
                .filter(|access| access.reg.is_per_fiber())
                .map(|access| (access.cells.clone(), access.operand))
                .collect()
        };
        own(&line.writes).into_iter().filter(|_| !is_relative).for_each(|(cells, _)| self.set(cells, false));
        let reads = own(&line.reads);
        line.dying = 0;
        for (cells, operand) in reads.iter().filter(|_| line.unit == Unit::Alu && !is_relative) {
            let is_read_once = reads
                .iter()
                .filter(|(other, at)| other.start < cells.end && cells.start < other.end || at == operand)
                .count()
                == 1;
            line.dying |= u8::from(is_read_once && !self.has_any(cells.clone())) << operand;
        }
        reads.into_iter().for_each(|(cells, _)| self.set(cells, true));
    }
}

/// Finds the last reads of each register, by backward liveness along a fiber's own paths. Needs merged registers.
pub fn find_last_uses(blocks: &mut [MachineBlock], gpu: &Gpu) {
    let mut at_start = vec![Live::default(); blocks.len()];
    let mut is_stale = gpu.has_last_use;
    while std::mem::take(&mut is_stale) {
        let has_loop =
            blocks.iter().enumerate().any(|(index, block)| block.succs.iter().any(|&succ| succ <= index));
        for (index, block) in blocks.iter_mut().enumerate().rev() {
            let union = |all: Live, &succ: &usize| {
                Live(std::array::from_fn(|word| all.0[word] | at_start[succ].0[word]))
            };
            let mut live = block.succs.iter().fold(Live::default(), union);
            block.lines.iter_mut().rev().for_each(|line| live.step_back(line));
            is_stale |= std::mem::replace(&mut at_start[index], live) != live && has_loop;
        }
    }
}

/// `(last)`, on the sources that have a bit for it. Repeated lines are merged by now.
pub fn mark_last_uses(lines: &mut [Line]) {
    for Line { instr, dying, .. } in lines.iter_mut().filter(|line| line.dying != 0) {
        let has_bit = |index| instr.opcode.category() != Category::Alu3 || index != 1;
        let marked = (0..instr.srcs.len()).filter(|&index| *dying >> index & 1 == 1 && has_bit(index));
        for index in marked.collect::<smallvec::SmallVec<[usize; 3]>>() {
            if instr.repeat == 0 || instr.srcs[index].has(Mods::REPEAT) {
                instr.srcs[index].mods |= Mods::LAST;
            }
        }
    }
}
