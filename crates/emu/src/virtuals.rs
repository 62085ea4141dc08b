//! Runs code whose values live in an unbounded file, such as a compiler has before it allocates registers.

use isa::{Transfer, Transfers};

use crate::issue::Issue;
use crate::machine::Machine;
use crate::wave::{GARBAGE, Wave, extract, lanes_of};
use crate::{Cause, Mask};

/// The places of a transfer, each with the shift of its 16 bits within the register.
fn parts(transfer: Transfer) -> impl Iterator<Item = (usize, u32)> {
    (transfer.place as usize..).zip([0, 16]).take(if transfer.register.half { 1 } else { 2 })
}

/// Issues the wave's next instruction between its transfers.
pub(crate) fn step(machine: &mut Machine<'_>, wave: &mut Wave, transfers: &Transfers) -> Result<(), Cause> {
    let (gpu, width, enabled) = (machine.emulator.gpu, wave.width(), wave.fibers.enabled());
    for &load in &transfers.loads {
        let mut row = wave.registers.splat(0);
        for (place, shift) in parts(load) {
            let halves = wave.virtuals.get(place).into_iter().flatten().copied().chain([GARBAGE as u16; 128]);
            row.iter_mut().zip(halves).for_each(|(word, half)| *word |= u32::from(half) << shift);
        }
        let old = load.register.cell(gpu).map(|cell| wave.registers.replace(cell, Mask::MAX, row));
        old.into_iter().for_each(|old| wave.registers.recycle(old));
    }
    Issue::step(machine, wave)?;
    for &store in &transfers.stores {
        let Some(cell) = store.register.cell(gpu) else { continue };
        let mut row = wave.registers.copy_of(cell.row);
        extract(cell, &mut row);
        let lanes = if cell.is_shared() { Mask::MAX } else { enabled };
        for (place, shift) in parts(store) {
            wave.virtuals.resize(wave.virtuals.len().max(place + 1), Vec::new());
            let halves = &mut wave.virtuals[place];
            halves.resize(width, GARBAGE as u16);
            lanes_of(lanes)
                .take_while(|&lane| lane < width)
                .for_each(|lane| halves[lane] = (row[lane] >> shift) as u16);
        }
        wave.registers.recycle(row);
    }
    Ok(())
}
