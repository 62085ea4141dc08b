//! Turns copies that happen all at once into a sequence of moves.
//!
//! The usual method (Boissinot and others): the trees of the copy graph go leaves first, and each cycle takes one more move.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Orders `(destination, source)` copies so that no source is overwritten before it is read.
/// Destinations are distinct. `temporary` gives a free place like its argument, to break a cycle.
pub fn sequence<T: Copy + Eq + Hash>(copies: &[(T, T)], mut temporary: impl FnMut(T) -> T) -> Vec<(T, T)> {
    let copies: Vec<(T, T)> = copies.iter().copied().filter(|(dst, src)| dst != src).collect();
    let mut source_of: FxHashMap<T, T> = copies.iter().copied().collect();
    let mut readers: FxHashMap<T, usize> = FxHashMap::default();
    copies.iter().for_each(|&(_, src)| *readers.entry(src).or_default() += 1);

    let mut moves = Vec::with_capacity(copies.len());
    // Writing a destination that nobody waits to read may in turn free its source.
    for &(mut dst, _) in &copies {
        while readers.get(&dst).is_none_or(|&count| count == 0)
            && let Some(src) = source_of.remove(&dst)
        {
            moves.push((dst, src));
            readers.entry(src).and_modify(|count| *count -= 1);
            dst = src;
        }
    }
    // Only cycles are left.
    for &(first, _) in &copies {
        if source_of.contains_key(&first) {
            let saved = temporary(first);
            moves.push((saved, first));
            let mut dst = first;
            while let Some(src) = source_of.remove(&dst) {
                moves.push((dst, if src == first { saved } else { src }));
                dst = src;
            }
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_assignment_of_five_registers_has_the_parallel_effect() {
        const REGS: usize = 5;
        for code in 0..REGS.pow(REGS as u32) {
            let copies: Vec<_> = (0..REGS).map(|dst| (dst, code / REGS.pow(dst as u32) % REGS)).collect();
            let mut file: Vec<usize> = (0..=REGS).collect();
            let mut cycles = 0;
            let moves = sequence(&copies, |_| {
                cycles += 1;
                REGS
            });
            moves.iter().for_each(|&(dst, src)| file[dst] = file[src]);
            assert!(copies.iter().all(|&(dst, src)| file[dst] == src), "{copies:?} became {moves:?}");
            assert_eq!(moves.len(), copies.iter().filter(|(dst, src)| dst != src).count() + cycles);
        }
    }
}
