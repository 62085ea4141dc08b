//! `(last)`, which promises that a register is not read again.

use super::graph::Cells;
use super::{Report, Subject};
use crate::Mods;

/// What the hardware does with such a read is not known, so this is a note.
pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    if !subject.code.iter().flat_map(|instr| &instr.srcs).any(|src| src.has(Mods::LAST)) {
        return;
    }
    let step = |dead: &mut Cells, index: usize| {
        let (instr, accesses) = (&subject.code[index], &subject.accesses[index]);
        let is_marked = |operand: usize| instr.srcs.get(operand).is_some_and(|src| src.has(Mods::LAST));
        for read in accesses.reads.iter().filter(|read| is_marked(read.operand) && !accesses.is_predicated) {
            dead.set(read.cell, true);
        }
        accesses.writes.iter().for_each(|write| dead.set(write.cell, false));
    };
    subject.graph.replay(subject.graph.solve(Cells::default(), step), |dead, index| {
        // The other instructions also read registers whose values do not matter, such as the holes of a vector.
        let reads =
            subject.accesses[index].reads.iter().filter(|_| subject.code[index].opcode.is_known_arithmetic());
        if let Some(read) = reads.into_iter().find(|read| !read.relative && dead.overlaps(read.cell)) {
            report.note(index, format!("{} is read again after a (last); take that mark away", read.name));
        }
        step(dead, index);
    });
}
