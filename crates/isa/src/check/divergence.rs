//! `(jp)`: where fibers may be parked, and whether they can rejoin there.
//!
//! A branch counts as divergent if its predicate is computed from a value that differs between fibers.
//! One that differs only through the path taken to it is missed; the emulator finds those.

use std::collections::{BTreeMap, BTreeSet};

use launch::{Slot, Stage};

use super::graph::Cells;
use super::{Name, Report, Subject, input_registers};
use crate::{Flags, Instr, Mods, Opcode};

/// Bounds the search on absurdly nested code.
const MAX_VISITS: usize = 1 << 20;

/// Returns, for each block, the blocks at which the wave may then resume parked fibers.
pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) -> BTreeMap<usize, Vec<usize>> {
    let Parking { parked_by, resumptions } = Parking::after(subject, &divergent_branches(subject));
    let stranded = |&(place, cause): &(usize, usize)| !can_rejoin(subject.code, cause, place);
    for (place, cause) in parked_by.iter().map(|(&place, &cause)| (place, cause)).filter(stranded) {
        report.hazard_with(place, cause, |branch| {
            format!("{branch} can park fibers here, and they could not rejoin; add (jp)")
        });
    }
    if subject.gpu.pairs_waves && matches!(subject.program.stage, Some(Stage::Fragment | Stage::Compute)) {
        let branches =
            (0..subject.code.len()).filter(|&index| subject.code[index].opcode.has_target()).collect();
        let of_waves = Parking::after(subject, &branches).parked_by.into_iter();
        for (place, cause) in of_waves.filter(|(place, _)| !parked_by.contains_key(place)).filter(stranded) {
            report.hazard_with(place, cause, |branch| {
                format!("{branch} can part the two waves of a pair, which rejoin here; add (jp)")
            });
        }
    }
    for (index, instr) in subject.code.iter().enumerate() {
        if instr.has(Flags::JP) && !subject.graph.starts_block(index) && instr.opcode != Opcode::Lock {
            report.note(index, "(jp) does nothing here, since no branch leads here; it can go");
        }
    }
    resumptions
}

struct Parking {
    /// The instructions at which fibers may wait, each with one that can park them there.
    parked_by: BTreeMap<usize, usize>,
    resumptions: BTreeMap<usize, Vec<usize>>,
}

impl Parking {
    fn after(subject: &Subject<'_>, divergent: &BTreeSet<usize>) -> Parking {
        let blocks = &subject.graph.blocks;
        // Each item says: fibers run in this block while others wait at that one, parked by this instruction.
        let mut todo: Vec<(usize, usize, usize)> = Vec::new();
        for block in blocks.iter().filter(|block| divergent.contains(&(block.range.end - 1))) {
            if let [a, b] = block.successors[..] {
                todo.extend((a != b).then_some((a.min(b), a.max(b), block.range.end - 1)));
            }
        }
        let (mut seen, mut parked_by, mut resumptions) =
            (BTreeSet::new(), BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        while let Some((running, waiting, cause)) = todo.pop().filter(|_| seen.len() < MAX_VISITS) {
            parked_by.entry(blocks[waiting].range.start).or_insert(cause);
            if !seen.insert((running, waiting)) {
                continue;
            }
            for &next in &blocks[running].successors {
                if next < waiting {
                    todo.push((next, waiting, cause));
                } else if next > waiting {
                    resumptions.entry(running).or_default().push(waiting);
                    todo.push((waiting, next, blocks[running].range.end - 1));
                }
            }
        }
        Parking { parked_by, resumptions }
    }
}

/// Whether the fibers that the instruction at `branch` parks at `place` are taken up again there.
///
/// Mesa ends the loop of a scan with `getone`, and a bare `jump` to the `(jp)` that the other fibers wait at.
pub fn can_rejoin(code: &[Instr], branch: usize, place: usize) -> bool {
    let has_jp = |index: usize| code.get(index).is_some_and(|instr| instr.has(Flags::JP));
    let jumps_on = |instr: &Instr| instr.opcode == Opcode::Jump && instr.target(place).is_some_and(has_jp);
    let follows_election =
        place == branch + 1 && matches!(code[branch].opcode, Opcode::GetOne | Opcode::GetLast);
    has_jp(place) || follows_election && code.get(place).is_some_and(jumps_on)
}

fn divergent_branches(subject: &Subject<'_>) -> BTreeSet<usize> {
    let step = |varying: &mut Cells, index| spread(subject, varying, index);
    let at_start = subject.graph.solve(varying_inputs(subject), step);
    let mut divergent = BTreeSet::new();
    subject.graph.replay(at_start, |varying, index| {
        let parts = match subject.code[index].opcode {
            Opcode::GetOne | Opcode::GetLast => true,
            Opcode::Br | Opcode::Braa | Opcode::Brao => reads_any(subject, varying, index),
            _ => false,
        };
        divergent.extend(parts.then_some(index));
        step(varying, index);
    });
    divergent
}

fn varying_inputs(subject: &Subject<'_>) -> Cells {
    const SAME_IN_A_WAVE: [Slot; 2] = [Slot::SV_WORKGROUP_ID, Slot::SV_VIEW_INDEX];
    let uniform = subject.program.inputs.iter().filter(|input| SAME_IN_A_WAVE.contains(&input.slot));
    let uniform: Vec<Name> =
        uniform.flat_map(|input| Name::full(input.reg).masked(input.mask.into())).collect();
    let mut varying = Cells::default();
    let names =
        input_registers(subject.program).filter(|name| name.reg.is_per_fiber() && !uniform.contains(name));
    names.filter_map(|name| name.cell(subject.gpu)).for_each(|cell| varying.set(cell, true));
    varying
}

fn reads_any(subject: &Subject<'_>, varying: &Cells, index: usize) -> bool {
    subject.accesses[index].reads.iter().any(|read| !read.relative && varying.overlaps(read.cell))
}

fn spread(subject: &Subject<'_>, varying: &mut Cells, index: usize) {
    let (instr, accesses) = (&subject.code[index], &subject.accesses[index]);
    let is_source =
        instr.opcode.reads_varying() || instr.opcode.is_atomic() || instr.opcode == Opcode::GetFiberId;
    let is_broadcast = instr.dsts.iter().any(|dst| dst.is_shared() || dst.has(Mods::UNIFORM));
    let before = varying.clone();
    for write in accesses.writes.iter().filter(|write| !write.relative) {
        let mut sources =
            accesses.reads.iter().filter(|read| !read.relative && read.repetition == write.repetition);
        varying
            .set(write.cell, !is_broadcast && (is_source || sources.any(|read| before.overlaps(read.cell))));
    }
}
