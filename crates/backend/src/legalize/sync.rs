//! Places `(ss)` and `(sy)`.
//!
//! A forward data-flow analysis over a scoreboard of register cells, where a join takes the union. Needs: the final
//! layout. Ensures: on every path, a flag stands between a queued instruction and the first that reads or overwrites its
//! result, or overwrites its sources; each flag is as late as it can be.

use std::ops::Range;

use isa::{Flags, Opcode};

use super::layout::{MachineBlock, Worklist};
use super::line::{Access, Cause, Line, LineId, Wait};
use super::reconverge::Reconvergence;
use crate::timing::{BOTH_FLAGS, Unit, cell, lacks_ss_bit};

bitflags::bitflags! {
    /// What may still be under way for one register cell.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Pending: u8 {
        const WRITE_SS = 1 << 0;
        const WRITE_SY = 1 << 1;
        const SCALAR_WRITE_FULL = 1 << 2;
        const SCALAR_WRITE_HALF = 1 << 3;
        const READ_SS = 1 << 4;
        const READ_EITHER = 1 << 5;
        const SCALAR_READ = 1 << 6;
        const SCALAR_WRITE = Self::SCALAR_WRITE_FULL.bits() | Self::SCALAR_WRITE_HALF.bits();
        const DONE_AT_SY = Self::WRITE_SY.bits() | Self::READ_EITHER.bits();
    }
}

impl Pending {
    fn scalar_write(half: bool) -> Pending {
        if half { Pending::SCALAR_WRITE_HALF } else { Pending::SCALAR_WRITE_FULL }
    }

    fn write(result: Flags) -> Pending {
        let mut pending = Pending::empty();
        pending.set(Pending::WRITE_SS, result.contains(Flags::SS));
        pending.set(Pending::WRITE_SY, result.contains(Flags::SY));
        pending
    }
}

#[derive(Clone, PartialEq, Eq)]
struct State {
    cells: [Pending; cell::COUNT as usize],
    /// Flags that the next instruction must carry, whatever it is.
    owed: Flags,
    /// An `ldlv` may be under way, which `(ei)` must wait for.
    is_reading_varyings: bool,
    /// No cell has anything pending.
    is_idle: bool,
}

fn indices(cells: &Range<u16>) -> Range<usize> {
    cells.start.into()..cells.end.into()
}

impl State {
    fn at(&self, access: &Access) -> Pending {
        self.cells[indices(&access.cells)].iter().fold(Pending::empty(), |all, &cell| all | cell)
    }

    fn note(&mut self, access: &Access, pending: Pending) {
        self.is_idle = false;
        self.cells[indices(&access.cells)].iter_mut().for_each(|cell| *cell |= pending);
    }

    fn await_flags(&mut self, flags: Flags) {
        let done = match (flags.contains(Flags::SS), flags.contains(Flags::SY)) {
            (true, true) => Pending::all(),
            (true, false) => !Pending::WRITE_SY,
            (false, true) => Pending::DONE_AT_SY,
            (false, false) => return,
        };
        self.is_reading_varyings &= !flags.contains(Flags::SS);
        let mut left = Pending::empty();
        for cell in &mut self.cells {
            *cell &= !done;
            left |= *cell;
        }
        self.is_idle = left.is_empty();
    }

    /// Returns whether that added anything.
    fn merge(&mut self, other: &State, cells: Range<u16>) -> bool {
        let mut added = Pending::empty();
        for (mine, &theirs) in self.cells[indices(&cells)].iter_mut().zip(&other.cells[indices(&cells)]) {
            added |= theirs & !*mine;
            *mine |= theirs;
        }
        self.is_idle &= added.is_empty();
        let before = (self.owed, self.is_reading_varyings);
        self.owed |= other.owed;
        self.is_reading_varyings |= other.is_reading_varyings;
        !added.is_empty() || (self.owed, self.is_reading_varyings) != before
    }
}

/// The last queued instruction to write and to read each cell, to explain the flags.
struct Culprits {
    writers: Vec<Option<LineId>>,
    readers: Vec<Option<LineId>>,
}

/// `prefetched` is pending at the start, and `at_start` is what the first instruction must carry.
pub fn place_flags(
    blocks: &mut [MachineBlock],
    reconvergence: &Reconvergence,
    prefetched: &[Access],
    at_start: Flags,
) {
    let idle = State {
        cells: [Pending::empty(); cell::COUNT as usize],
        owed: Flags::empty(),
        is_reading_varyings: false,
        is_idle: true,
    };
    let mut entry = vec![idle; blocks.len()];
    entry[0].owed = at_start;
    prefetched.iter().for_each(|access| entry[0].note(access, Pending::WRITE_SY));
    let mut culprits =
        Culprits { writers: vec![None; cell::COUNT.into()], readers: vec![None; cell::COUNT.into()] };
    let mut needed: Vec<Vec<Flags>> = vec![Vec::new(); blocks.len()];
    let mut worklist = Worklist::all(blocks);
    while let Some(index) = worklist.take_first() {
        let block = &mut blocks[index];
        let mut state = entry[index].clone();
        needed[index] = block.lines.iter_mut().map(|line| step(&mut state, line, &mut culprits)).collect();
        // Some registers also feel the order in which the wave, not the fiber, runs the code.
        let of_fiber = block.succs.iter().map(|&succ| (succ, 0..cell::COUNT));
        let of_wave = reconvergence.resumes[index].iter().map(|&resumed| (resumed, cell::OF_WAVE));
        for (succ, cells) in of_fiber.chain(of_wave) {
            if entry[succ].merge(&state, cells) {
                worklist.mark(succ);
            }
        }
    }
    blocks.iter_mut().zip(needed).for_each(|(block, needed)| apply(block, &needed));
}

/// Returns the flags that the line needs.
fn step(state: &mut State, line: &mut Line, culprits: &mut Culprits) -> Flags {
    let mut flags = std::mem::take(&mut state.owed) | line.instr.flags & BOTH_FLAGS;
    let is_scalar = line.unit == Unit::Scalar;
    line.waits.clear();
    if state.is_idle && matches!(line.unit, Unit::Alu) {
        return flags;
    }
    if state.is_reading_varyings && line.instr.has(Flags::EI) && line.instr.opcode.reads_varying() {
        flags |= Flags::SS;
    }
    // Const writes to different words need no order.
    let overwritten = || line.writes.iter().filter(|access| access.cells.start != cell::CONSTS);
    for access in line.reads.iter().chain(overwritten()) {
        let pending = state.at(access);
        let unseen =
            if is_scalar { Pending::scalar_write(!access.class.half) } else { Pending::SCALAR_WRITE };
        let mut wanted = Flags::empty();
        wanted.set(Flags::SS, pending.intersects(Pending::WRITE_SS | unseen));
        wanted.set(Flags::SY, pending.contains(Pending::WRITE_SY));
        if !flags.contains(wanted) {
            flags |= wanted;
            let producer = culprits.writers[usize::from(access.cells.start)];
            line.waits.push(Wait { cause: Cause::Result(wanted), producer, register: access.register() });
        }
    }
    for access in overwritten() {
        let mut pending = state.at(access) & (Pending::READ_SS | Pending::READ_EITHER | Pending::SCALAR_READ);
        pending.set(Pending::SCALAR_READ, pending.contains(Pending::SCALAR_READ) && !is_scalar);
        pending
            .set(Pending::READ_EITHER, pending.contains(Pending::READ_EITHER) && !flags.contains(Flags::SY));
        if !pending.is_empty() && !flags.contains(Flags::SS) {
            flags |= Flags::SS;
            let producer = culprits.readers[usize::from(access.cells.start)];
            line.waits.push(Wait { cause: Cause::Source, producer, register: access.register() });
        }
    }
    state.await_flags(flags);
    state.is_reading_varyings |= line.is(Opcode::Ldlv);

    let read = match line.unit {
        Unit::Queue { frees, .. } if frees.contains(Flags::SY) => Pending::READ_EITHER,
        Unit::Queue { .. } => Pending::READ_SS,
        Unit::Scalar => Pending::SCALAR_READ,
        Unit::Alu | Unit::Control => {
            if matches!(line.instr.opcode, Opcode::Bar | Opcode::Fence | Opcode::CcInv) {
                state.owed = BOTH_FLAGS;
            }
            return flags;
        }
    };
    for access in &line.reads {
        state.note(access, read);
        culprits.readers[indices(&access.cells)].fill(Some(line.id));
    }
    for access in &line.writes {
        let written = match line.unit {
            Unit::Queue { result, .. } => Pending::write(result),
            _ => Pending::scalar_write(access.class.half),
        };
        state.note(access, written);
        culprits.writers[indices(&access.cells)].fill(Some(line.id));
    }
    flags
}

fn apply(block: &mut MachineBlock, needed: &[Flags]) {
    let mut nops = Vec::new();
    for (index, (line, &flags)) in block.lines.iter_mut().zip(needed).enumerate() {
        line.instr.flags |= flags;
        if flags.contains(Flags::SS) && lacks_ss_bit(line.instr.opcode) && !line.is(Opcode::Lock) {
            line.instr.flags -= Flags::SS;
            let mut nop = Line::bare(Opcode::Nop, Flags::SS, line.origin);
            nop.waits = line.waits.extract_if(.., |wait| wait.cause != Cause::Result(Flags::SY)).collect();
            nops.push((index, nop));
        }
    }
    block.insert(nops);
}
