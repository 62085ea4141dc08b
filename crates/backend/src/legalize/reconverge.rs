//! Finds where parked fibers rejoin their wave.
//!
//! The fibers at the lowest address run. So a divergent branch parks some at its later successor,
//! and a jump over parked fibers parks the ones that take it. This follows that rule through the code in address order,
//! with the set of places where fibers may be parked, and again until the loops add none.

use std::collections::BTreeSet;

use super::layout::MachineBlock;

pub struct Reconvergence {
    /// Which blocks need `(jp)`.
    pub joins: Vec<bool>,
    /// The most places at which fibers can be parked at once.
    pub depth: u32,
    /// For each block, those at which the wave may resume because its own fibers jumped further.
    pub resumes: Vec<Vec<usize>>,
}

/// Where waves are launched in pairs, the two of a pair part and rejoin as fibers do, but at any branch.
pub fn analyze(blocks: &[MachineBlock], has_wave_pairs: bool) -> Reconvergence {
    let of_fibers = follow(blocks, |block| block.diverges);
    if !has_wave_pairs {
        return of_fibers;
    }
    let of_waves = follow(blocks, |block| block.diverges || block.succs.len() > 1);
    Reconvergence { resumes: of_fibers.resumes, ..of_waves }
}

fn follow(blocks: &[MachineBlock], parts: fn(&MachineBlock) -> bool) -> Reconvergence {
    let count = blocks.len();
    let mut result = Reconvergence { joins: vec![false; count], depth: 0, resumes: vec![Vec::new(); count] };
    // Where fibers may be parked when a loop's header is reached again.
    let mut carried = vec![BTreeSet::new(); count];
    loop {
        let mut settled = true;
        let mut parked: BTreeSet<usize> = BTreeSet::new();
        for (index, block) in blocks.iter().enumerate() {
            parked.remove(&index);
            parked.extend(&carried[index]);
            let target = block.lines.last().and_then(|line| line.target);
            let Some(target) = target else { continue };
            result.resumes[index] = parked.range(..target).copied().collect();
            if parts(block) || !result.resumes[index].is_empty() {
                let later = target.max(index + 1);
                result.joins[later] = true;
                parked.insert(later);
                result.depth = result.depth.max(parked.len() as u32);
            }
            if target <= index {
                let known = carried[target].len();
                carried[target].extend(&parked);
                settled &= carried[target].len() == known;
            }
        }
        if settled {
            return result;
        }
    }
}
