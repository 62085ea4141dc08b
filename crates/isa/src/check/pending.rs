//! Delay slots, `(ss)` and `(sy)`: what may be unfinished at each instruction, on any path.
//!
//! A forward data-flow analysis, whose facts are the writes and late reads that may still be under way.

use std::collections::BTreeMap;
use std::ops::Range;

use super::access::{Access, Accesses};
use super::graph::{Block, Facts};
use super::{Cell, Clash, Conflict, Name, Place, Report, Severity, Subject, paths, sequences};
use crate::{Flags, Gpu, Opcode};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    /// An ALU result, with the slots that have gone by since.
    Alu { age: u16 },
    /// A result that needs all of these flags.
    Result { flags: Flags, scalar: bool },
    /// A source that is free after any of these flags.
    Source { flags: Flags, scalar: bool },
}

#[derive(Clone, Copy)]
struct Entry {
    name: Name,
    cell: Cell,
    work: Work,
    /// The arm of the predicated region now in force in which it started: only those fibers are concerned.
    arm: Option<bool>,
    by: Option<usize>,
}

#[derive(Clone, Default)]
struct Unfinished {
    entries: Vec<Entry>,
    /// Consts on their way: the words, the flag and the instruction.
    consts: Vec<(Range<u16>, Flags, usize)>,
    /// The flags that have something to wait for, be it only a store's data.
    busy: Flags,
    /// The arm that the wave is in.
    arm: Option<bool>,
}

impl Unfinished {
    /// Keeps one culprit for each kind of trouble with a register, which bounds the set.
    fn add(&mut self, new: Entry) -> bool {
        let is_same =
            |old: &Entry| (old.name, old.cell, old.work, old.arm) == (new.name, new.cell, new.work, new.arm);
        let is_new = !self.entries.iter().any(is_same);
        self.entries.extend(is_new.then_some(new));
        is_new
    }

    fn add_consts(&mut self, words: Range<u16>, flags: Flags, by: usize) -> bool {
        let is_new = !self.consts.iter().any(|old| old.0 == words && old.1 == flags);
        self.consts.extend(is_new.then_some((words, flags, by)));
        is_new
    }

    fn pass_slots(&mut self, slots: u16, gpu: &Gpu) {
        self.entries.retain_mut(|entry| match &mut entry.work {
            Work::Alu { age } => {
                *age += slots;
                u32::from(*age) < gpu.longest_delay()
            }
            _ => true,
        });
    }

    fn synchronise(&mut self, passed: Flags) {
        self.entries.retain_mut(|entry| match &mut entry.work {
            Work::Alu { .. } => true,
            Work::Result { flags, .. } => {
                flags.remove(passed);
                !flags.is_empty()
            }
            Work::Source { flags, .. } => !flags.intersects(passed),
        });
        self.consts.retain(|(_, flags, _)| !passed.contains(*flags));
        self.busy.remove(passed);
    }

    /// The entries that an access by the fibers now enabled can meet.
    fn meeting(&self, cell: Cell) -> impl Iterator<Item = &Entry> {
        let same_fibers =
            move |entry: &Entry| cell.is_shared() || entry.arm.zip(self.arm).is_none_or(|(a, b)| a == b);
        self.entries.iter().filter(move |entry| entry.cell.overlaps(cell) && same_fibers(entry))
    }
}

impl Facts for Unfinished {
    fn join(&mut self, other: &Unfinished) -> bool {
        let mut changed = !self.busy.contains(other.busy);
        self.busy |= other.busy;
        other.entries.iter().for_each(|&entry| changed |= self.add(entry));
        other
            .consts
            .iter()
            .for_each(|(words, flags, by)| changed |= self.add_consts(words.clone(), *flags, *by));
        changed
    }
}

/// `resumptions` has the blocks at which the wave may go on with other fibers, for each block.
pub(super) fn check(
    subject: &Subject<'_>,
    resumptions: &BTreeMap<usize, Vec<usize>>,
    report: &mut Report<'_>,
) {
    let silently = |unfinished: &mut Unfinished, index| step(subject, unfinished, index, &mut |_| {});
    let at_start = subject.graph.solve_along(at_launch(subject), silently, |block, unfinished| {
        hand_on(subject, resumptions, block, unfinished)
    });
    subject.graph.replay(at_start, |unfinished, index| {
        note_idle_flags(subject, unfinished, index, report);
        let mut worst: BTreeMap<Option<usize>, Conflict> = BTreeMap::new();
        step(subject, unfinished, index, &mut |conflict| {
            let known = worst.entry(conflict.earlier).or_insert(conflict);
            if matches!((known.clash, conflict.clash), (Clash::TooSoon(old), Clash::TooSoon(new)) if new > old) {
                *known = conflict;
            }
        });
        for conflict in worst.into_values() {
            report.add(Severity::Hazard, index, conflict.earlier, subject.located.describe(conflict));
        }
    });
}

/// What each block that can run after this one finds unfinished.
fn hand_on(
    subject: &Subject<'_>,
    resumptions: &BTreeMap<usize, Vec<usize>>,
    block: usize,
    unfinished: Unfinished,
) -> Vec<(usize, Unfinished)> {
    let is_up0 = |entry: &Entry| entry.name.reg.is_predicate() && matches!(entry.work, Work::Result { .. });
    let entries =
        unfinished.entries.iter().filter(|entry| entry.cell.is_shared() || is_up0(entry)).copied().collect();
    let for_other_fibers = Unfinished { entries, busy: unfinished.busy, ..Unfinished::default() };
    let Block { range, successors } = &subject.graph.blocks[block];
    // Killed fibers leave for the end with their work unfinished, and nobody misses it.
    let sheds_killed = range.len() >= 2 && paths::sends_killed_away(&subject.code[range.end - 2..]);
    let own = successors
        .iter()
        .map(|&next| (next, if sheds_killed && next != block + 1 { &for_other_fibers } else { &unfinished }));
    let resumed = resumptions.get(&block).into_iter().flatten().map(|&next| (next, &for_other_fibers));
    own.chain(resumed).map(|(next, unfinished)| (next, unfinished.clone())).collect()
}

fn at_launch(subject: &Subject<'_>) -> Unfinished {
    let mut unfinished = Unfinished::default();
    for fetch in &subject.program.prefetches {
        unfinished.busy = Flags::SY;
        for name in (Name { reg: fetch.reg, half: fetch.half }).masked(fetch.wrmask.into()) {
            let work = Work::Result { flags: Flags::SY, scalar: false };
            unfinished.entries.extend(name.cell(subject.gpu).map(|cell| Entry {
                name,
                cell,
                work,
                arm: None,
                by: None,
            }));
        }
    }
    unfinished
}

fn note_idle_flags(subject: &Subject<'_>, unfinished: &Unfinished, index: usize, report: &mut Report<'_>) {
    let idle = subject.code[index].flags - unfinished.busy - sequences::demanded_flags(subject, index);
    for name in (idle & (Flags::SS | Flags::SY)).spellings() {
        report.note(index, format!("{name} has nothing to wait for here, on any path; it can go"));
    }
}

fn step(subject: &Subject<'_>, unfinished: &mut Unfinished, index: usize, found: &mut dyn FnMut(Conflict)) {
    let (instr, accesses) = (&subject.code[index], &subject.accesses[index]);
    if instr.flags.intersects(Flags::SS | Flags::SY) {
        unfinished.synchronise(instr.flags);
    }
    let mut issue = Issue { subject, unfinished, index, accesses, found };
    issue.read_consts();
    // `swz` and its kin read every source before any write takes effect.
    let at_once = matches!(instr.opcode, Opcode::Swz | Opcode::Gat | Opcode::Sct);
    if at_once {
        accesses.reads.iter().for_each(|read| issue.read(read, read.repetition));
    }
    for repetition in 0..instr.repetitions() as u16 {
        // Repetitions that fill no slot for other instructions still put off their own reads.
        let later = if accesses.timing.fills_slots { 0 } else { repetition };
        accesses
            .reads
            .iter()
            .filter(|read| !at_once && read.repetition == repetition)
            .for_each(|read| issue.read(read, later));
        issue.unfinished.pass_slots(accesses.timing.fills_slots.into(), subject.gpu);
        accesses
            .writes
            .iter()
            .filter(|write| write.repetition == repetition)
            .for_each(|write| issue.write(write));
    }
    issue.leave_behind();
}

struct Issue<'a> {
    subject: &'a Subject<'a>,
    unfinished: &'a mut Unfinished,
    index: usize,
    accesses: &'a Accesses,
    found: &'a mut dyn FnMut(Conflict),
}

impl Issue<'_> {
    fn read_consts(&mut self) {
        let ends_preamble = self.subject.code[self.index].opcode == Opcode::Shpe;
        for (words, flags, by) in &self.unfinished.consts {
            let read = self.accesses.const_reads.iter().copied().find(|word| words.contains(word));
            if let Some(word) = read.or(ends_preamble.then_some(words.start)) {
                let (place, clash) = (Place::Const(word), Clash::ReadPending(*flags));
                (self.found)(Conflict { at: self.index, earlier: Some(*by), place, clash });
            }
        }
    }

    /// A read that happens `later` slots from now.
    fn read(&mut self, read: &Access, later: u16) {
        let timing = &self.accesses.timing;

        for entry in self.unfinished.meeting(read.cell) {
            let clash = match entry.work {
                Work::Alu { age } => match timing
                    .delay(read.operand, read.name, entry.name)
                    .saturating_sub((age + later).into())
                {
                    0 => continue,
                    missing => Clash::TooSoon(missing),
                },
                Work::Result { scalar: true, .. } if timing.scalar && entry.name.half == read.name.half => {
                    continue;
                }
                Work::Result { flags, .. } => Clash::ReadPending(flags),
                Work::Source { .. } => continue,
            };
            (self.found)(Conflict {
                at: self.index,
                earlier: entry.by,
                place: Place::Register(read.name),
                clash,
            });
        }
    }

    fn write(&mut self, write: &Access) {
        let timing = &self.accesses.timing;
        for entry in self.unfinished.meeting(write.cell) {
            let clash = match entry.work {
                Work::Alu { .. } => continue,
                Work::Result { scalar: true, .. } if timing.scalar && entry.name.half == write.name.half => {
                    continue;
                }
                Work::Source { scalar: true, .. } if timing.scalar => continue,
                _ if entry.by.is_some_and(|earlier| self.continues(earlier)) => continue,
                Work::Result { flags, .. } => Clash::WritePending(flags),
                Work::Source { flags, .. } => Clash::WriteAfterRead(flags),
            };
            (self.found)(Conflict {
                at: self.index,
                earlier: entry.by,
                place: Place::Register(write.name),
                clash,
            });
        }
        let arm = self.unfinished.arm;
        self.unfinished.entries.retain_mut(|entry| {
            let covers = !write.relative && (arm.is_none() || arm == entry.arm || write.cell.is_shared());
            if covers && entry.cell.row == write.cell.row && !matches!(entry.work, Work::Source { .. }) {
                entry.cell.halves &= !write.cell.halves;
            }
            entry.cell.halves != 0
        });
        let work = match timing.awaited_by {
            flags if flags.is_empty() => Work::Alu { age: 0 },
            flags => Work::Result { flags, scalar: timing.scalar },
        };
        self.unfinished.add(Entry { name: write.name, cell: write.cell, work, arm, by: Some(self.index) });
    }

    /// Whether this is a later part of one operation with `earlier`, which shares its registers.
    fn continues(&self, earlier: usize) -> bool {
        use Opcode::*;
        let opcodes = [earlier, self.index].map(|index| self.subject.code[index].opcode);
        earlier + 1 == self.index && matches!(opcodes, [DsxPp, DsxPp] | [DsyPp, DsyPp] | [Samgp0, Samgp1])
    }

    fn leave_behind(&mut self) {
        let (instr, timing, arm) =
            (&self.subject.code[self.index], &self.accesses.timing, self.unfinished.arm);
        let unfinished = &mut *self.unfinished;
        if !timing.released_by.is_empty() {
            let work = Work::Source { flags: timing.released_by, scalar: timing.scalar };
            for read in &self.accesses.reads {
                unfinished.add(Entry { name: read.name, cell: read.cell, work, arm, by: Some(self.index) });
            }
        }
        if !self.accesses.const_writes.is_empty() {
            unfinished.add_consts(self.accesses.const_writes.clone(), timing.awaited_by, self.index);
        }
        unfinished.busy |= timing.awaited_by | timing.released_by & Flags::SS;
        unfinished.pass_slots(instr.nop.into(), self.subject.gpu);
        match instr.opcode {
            Opcode::PredT | Opcode::PredF => unfinished.arm = Some(instr.opcode == Opcode::PredT),
            Opcode::PredE => {
                unfinished.arm = None;
                unfinished.entries.iter_mut().for_each(|entry| entry.arm = None);
            }
            _ => {}
        }
    }
}
