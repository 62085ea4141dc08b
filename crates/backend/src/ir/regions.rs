//! The single-entry single-exit regions of a function, such as a whole `if` or a whole loop.
//!
//! A region is a run of blocks in address order that is entered only at its first block, and left only for the block
//! after it, which nothing else leads to. Regions that follow each other form a chain, and any part of a chain is a
//! region again. A value that is not written in a region is live either all through it or not after it.
//!
//! A `break` or `continue` is a side exit, which ends the chain. With [`SideExits::Allowed`] it does not, and a value that
//! is live after a region is then only *taken* to be live all through it.

use cranelift_entity::EntityRef;

use super::{BlockId, Function};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SideExits {
    Forbidden,
    Allowed,
}

pub struct Regions {
    side_exits: SideExits,
    /// For each block, the first block of the shortest region that leads to it.
    entry: Vec<Option<usize>>,
    /// A block further back along the chain, at a distance that makes a search logarithmic (Myers's jump pointers).
    far: Vec<usize>,
    /// How many regions the chain has before the block.
    depth: Vec<u32>,
}

impl Regions {
    pub fn of(func: &Function, side_exits: SideExits) -> Regions {
        let count = func.blocks.len();
        let mut regions = Regions {
            side_exits,
            entry: vec![None; count],
            far: (0..count).collect(),
            depth: vec![0; count],
        };
        for exit in 0..count {
            let Some(entry) = regions.find_entry(func, exit) else { continue };
            let Regions { far, depth, .. } = &mut regions;
            let next = far[entry];
            let has_equal_jumps = depth[entry] - depth[next] == depth[next] - depth[far[next]];
            far[exit] = if has_equal_jumps { far[next] } else { entry };
            depth[exit] = depth[entry] + 1;
            regions.entry[exit] = Some(entry);
        }
        regions
    }

    /// Grows a run backwards from `exit` until it holds every predecessor of its blocks, but for those of the first.
    fn find_entry(&self, func: &Function, exit: usize) -> Option<usize> {
        let block = |index| &func.blocks[BlockId::new(index)];
        let mut entry = exit;
        let mut lowest_target = exit;
        let mut at = exit;
        loop {
            for pred in &block(at).preds {
                entry = entry.min(Some(pred.index()).filter(|&pred| pred < exit)?);
            }
            // An inner region is known to keep its edges to itself, but for the entry's predecessors.
            match self.entry[at] {
                _ if entry == at => return None,
                Some(inner) => {
                    at = inner;
                    entry = entry.min(inner);
                }
                None => {
                    at -= 1;
                    for succ in block(at).succs.iter().filter(|_| self.side_exits == SideExits::Forbidden) {
                        lowest_target = lowest_target.min(Some(succ.index()).filter(|&succ| succ <= exit)?);
                    }
                }
            }
            if at == entry {
                return (lowest_target >= entry).then_some(entry);
            }
        }
    }

    /// The first block of the longest region that leads to `exit` and starts no earlier than `limit`; else `exit`.
    pub fn furthest_entry(&self, mut exit: usize, limit: usize) -> usize {
        while let Some(entry) = self.entry[exit].filter(|&entry| entry >= limit) {
            exit = if self.far[exit] >= limit { self.far[exit] } else { entry };
        }
        exit
    }
}
