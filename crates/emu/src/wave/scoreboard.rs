//! The writes that have not landed yet, and the reads that have not happened yet.
//!
//! A write goes into the register file when it issues, and leaves the old row here until it lands.
//! A read that comes too early is given that old row back.

use std::collections::VecDeque;

use isa::check::{Cell, Clash, Name, Place, Timing};
use isa::{Flags, Gpu};

use super::registers::bits_of;
use super::{Mask, Registers, Row, lanes_of};
use crate::{Pending, Stall};

/// The flags, in the order of their queues.
const QUEUES: [Flags; 2] = [Flags::SS, Flags::SY];

/// A write on its way.
pub(crate) struct InFlight {
    pub name: Name,
    pub cell: Cell,
    pub lanes: Mask,
    /// `None` for a prefetch.
    pub producer: Option<usize>,
    /// The slot in which it issued.
    pub slot: u64,
    /// The flags that must still come; with none, it lands after its delay slots.
    pub awaited_by: Flags,
    pub scalar: bool,
    pub old: Row,
}

/// A source that its unit has yet to fetch.
pub(crate) struct LateRead {
    pub cell: Cell,
    pub lanes: Mask,
    pub reader: usize,
    pub released_by: Flags,
}

/// Consts on their way.
pub(crate) struct ConstWrite {
    pub first: usize,
    pub old: Vec<Option<u32>>,
    pub producer: usize,
    pub awaited_by: Flags,
}

/// One read by one instruction.
pub(crate) struct Reader<'a> {
    pub name: Name,
    pub cell: Cell,
    pub lanes: Mask,
    pub timing: &'a Timing,
    pub source: usize,
    pub slot: u64,
}

/// The last piece of work that a flag waits for.
#[derive(Clone, Copy)]
struct LastWork {
    done: u64,
    producer: Option<usize>,
    place: Option<Place>,
}

/// The earlier instruction, and what is wrong.
pub(crate) type Collision = Option<(Option<usize>, Clash)>;

pub(crate) struct Scoreboard {
    /// No reader needs more delay slots than this.
    longest_delay: u64,
    /// For each row, the slot after its last ALU write as a full register, and as a half one.
    written_before: Vec<[u64; 2]>,
    /// ALU results, oldest first.
    pipeline: VecDeque<InFlight>,
    /// Results that wait for a flag.
    queued: Vec<InFlight>,
    late_reads: Vec<LateRead>,
    pub const_writes: Vec<ConstWrite>,
    last_work: [Option<LastWork>; 2],
}

impl Scoreboard {
    pub fn new(gpu: &Gpu) -> Scoreboard {
        let (pipeline, queued, late_reads, const_writes, last_work) = Default::default();
        Scoreboard {
            longest_delay: gpu.longest_delay().into(),
            written_before: vec![[0; 2]; Cell::ROWS],
            pipeline,
            queued,
            late_reads,
            const_writes,
            last_work,
        }
    }

    /// A quick test that no write to a row is hidden from a reader that needs these delays after a full and a half write.
    #[inline]
    pub fn is_settled(&self, row: u16, slot: u64, delays: [u32; 2]) -> bool {
        let [full, half] = self.written_before[usize::from(row)];
        full + u64::from(delays[0]) <= slot
            && half + u64::from(delays[1]) <= slot
            && self.queued.iter().all(|write| write.cell.row != row)
    }

    /// Forgets the ALU results that every reader can see by `slot`.
    #[inline]
    pub fn retire(&mut self, slot: u64, registers: &mut Registers) {
        while self.pipeline.front().is_some_and(|write| write.slot + self.longest_delay < slot) {
            registers.recycle(self.pipeline.pop_front().map(|write| write.old).unwrap_or_default());
        }
    }

    /// Keeps the queue of `(ss)` (0) or `(sy)` (1) busy until cycle `done`.
    pub fn occupy(&mut self, queue: usize, done: u64, producer: Option<usize>, place: Option<Place>) {
        if self.last_work[queue].is_none_or(|last| last.done <= done) {
            self.last_work[queue] = Some(LastWork { done, producer, place });
        }
    }

    /// Drains the queues of these flags, and says how long that takes from `cycle`.
    pub fn synchronise(&mut self, flags: Flags, cycle: u64, registers: &mut Registers) -> Option<Stall> {
        self.queued.iter_mut().for_each(|write| write.awaited_by.remove(flags));
        for landed in self.queued.extract_if(.., |write| write.awaited_by.is_empty()) {
            registers.recycle(landed.old);
        }
        self.late_reads.retain(|read| !read.released_by.intersects(flags));
        self.const_writes.retain(|write| !flags.contains(write.awaited_by));

        let drained = QUEUES.into_iter().zip(&mut self.last_work).filter(|(flag, _)| flags.contains(*flag));
        let (flag, last) = drained
            .filter_map(|(flag, last)| Some((flag, last.take()?)))
            .max_by_key(|(_, last)| last.done)?;
        (last.done > cycle).then(|| Stall {
            cycles: last.done - cycle,
            flag,
            producer: last.producer,
            place: last.place,
        })
    }

    /// The cycle at which these flags let an instruction of `cycle` go on, in code that keeps no writes here.
    #[inline]
    pub fn drained_at(&mut self, flags: Flags, cycle: u64) -> u64 {
        let drained = QUEUES.into_iter().zip(&mut self.last_work).filter(|(flag, _)| flags.contains(*flag));
        drained.filter_map(|(_, last)| last.take()).fold(cycle, |cycle, last| cycle.max(last.done))
    }

    /// Takes out of `row` the writes that this reader cannot see yet.
    pub fn hide_unlanded(&self, reader: &Reader<'_>, row: &mut [u32]) -> Collision {
        let (mut cell, mut lanes, mut collision) = (reader.cell, reader.lanes, None);
        for write in self.pipeline.iter().rev().filter(|write| write.cell.row == reader.cell.row) {
            if !write.touches(cell, lanes) {
                continue;
            }
            let ready =
                write.slot + 1 + u64::from(reader.timing.delay(reader.source, reader.name, write.name));
            if ready > reader.slot {
                write.undo(cell, lanes, row);
                collision.get_or_insert((write.producer, Clash::TooSoon((ready - reader.slot) as u32)));
            } else {
                subtract(&mut cell, &mut lanes, write);
            }
        }
        for write in self.queued.iter().rev().filter(|write| write.touches(cell, lanes)) {
            if !(write.scalar && reader.timing.scalar && write.name.half == reader.name.half) {
                write.undo(cell, lanes, row);
                collision = Some((write.producer, Clash::ReadPending(write.awaited_by)));
            }
        }
        collision
    }

    /// The instructions whose results still wait for a flag.
    pub fn queued_producers(&self) -> impl Iterator<Item = usize> {
        self.queued.iter().filter_map(|write| write.producer)
    }

    pub fn add_late_read(&mut self, read: LateRead) {
        match self.late_reads.iter_mut().find(|known| known.reader == read.reader && known.cell == read.cell)
        {
            Some(known) => known.lanes |= read.lanes,
            None => self.late_reads.push(read),
        }
    }

    /// Enters a write, and says what it collides with. `is_scalar` tells which instructions the scalar ALU runs.
    #[inline(always)]
    pub fn add_write(&mut self, write: InFlight, is_scalar: impl Fn(usize) -> bool) -> Collision {
        let is_quiet = self.late_reads.is_empty() && self.queued.is_empty();
        let collision = if is_quiet { None } else { self.overwrite(&write, is_scalar) };
        if write.awaited_by.is_empty() {
            self.written_before[usize::from(write.cell.row)][usize::from(write.name.half)] = write.slot + 1;
            self.pipeline.push_back(write);
        } else {
            for earlier in self.pipeline.iter_mut().filter(|earlier| earlier.cell.row == write.cell.row) {
                subtract(&mut earlier.cell, &mut earlier.lanes, &write);
            }
            self.queued.push(write);
        }
        collision
    }

    /// Holds a write against the late reads and the queued results, and drops those of the latter that it replaces.
    fn overwrite(&mut self, write: &InFlight, is_scalar: impl Fn(usize) -> bool) -> Collision {
        let mut collision = None;
        for read in self.late_reads.iter().filter(|read| write.touches(read.cell, read.lanes)) {
            // An instruction fetches its own sources before it delivers.
            if write.producer != Some(read.reader) && !(write.scalar && is_scalar(read.reader)) {
                collision = Some((Some(read.reader), Clash::WriteAfterRead(read.released_by)));
            }
        }
        self.queued.retain_mut(|earlier| {
            if write.touches(earlier.cell, earlier.lanes) {
                if !(earlier.scalar && write.scalar && earlier.name.half == write.name.half) {
                    collision = Some((earlier.producer, Clash::WritePending(earlier.awaited_by)));
                }
                subtract(&mut earlier.cell, &mut earlier.lanes, write);
            }
            earlier.lanes != 0 && earlier.cell.halves != 0
        });
        collision
    }

    /// The results that an ALU instruction at `slot` could not read yet, given that it needs `delay` slots.
    pub fn pending(&self, slot: u64, delay: u32) -> Vec<Pending> {
        let pending = |write: &InFlight, slots| Pending {
            name: write.name,
            producer: write.producer,
            flags: write.awaited_by,
            slots,
        };
        let in_pipeline = self.pipeline.iter().filter_map(|write| {
            let slots = (write.slot + 1 + u64::from(delay)).saturating_sub(slot);
            (slots > 0).then(|| pending(write, slots as u32))
        });
        in_pipeline.chain(self.queued.iter().map(|write| pending(write, 0))).collect()
    }
}

impl InFlight {
    fn touches(&self, cell: Cell, lanes: Mask) -> bool {
        self.cell.overlaps(cell) && self.lanes & lanes != 0
    }

    fn undo(&self, cell: Cell, lanes: Mask, row: &mut [u32]) {
        let bits = bits_of(self.cell.halves & cell.halves);
        for lane in lanes_of(self.lanes & lanes).take_while(|&lane| lane < self.old.len()) {
            row[lane] = row[lane] & !bits | self.old[lane] & bits;
        }
    }
}

/// Takes what `write` covers out of a part of its row, as far as the rest is again some halves of some lanes.
fn subtract(cell: &mut Cell, lanes: &mut Mask, write: &InFlight) {
    if cell.halves & !write.cell.halves == 0 {
        *lanes &= !write.lanes;
    } else if *lanes & !write.lanes == 0 {
        cell.halves &= !write.cell.halves;
    }
}
