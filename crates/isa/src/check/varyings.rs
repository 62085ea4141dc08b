//! `(ei)`, which releases the storage of the varyings: it comes after every read has finished, and on some GPUs it
//! must come on every path.

use super::graph::Facts;
use super::{Report, Severity, Subject};
use crate::{Flags, Instr, Opcode};

/// What holds on some path to an instruction.
#[derive(Clone)]
struct Storage {
    is_held: bool,
    released_by: Option<usize>,
    /// An `ldlv` that no `(ss)` has waited for.
    unfinished_read: Option<usize>,
}

impl Facts for Storage {
    fn join(&mut self, other: &Storage) -> bool {
        let before = (self.is_held, self.released_by, self.unfinished_read);
        self.is_held |= other.is_held;
        self.released_by = self.released_by.or(other.released_by);
        self.unfinished_read = self.unfinished_read.or(other.unfinished_read);
        before != (self.is_held, self.released_by, self.unfinished_read)
    }
}

fn releases(instr: &Instr) -> bool {
    instr.opcode.reads_varying() && instr.has(Flags::EI)
}

pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let code = subject.code;
    // A few lines without a listing's header need not be a whole program.
    let is_whole = subject.program.stage.is_some();
    let first_release = code.iter().position(releases);
    if is_whole && first_release.is_none() {
        report_missing_release(subject, report);
    }
    let step = |storage: &mut Storage, index: usize| {
        let instr = &code[index];
        if instr.opcode == Opcode::Ldlv {
            storage.unfinished_read = Some(index);
        } else if instr.has(Flags::SS) {
            storage.unfinished_read = None;
        }
        if releases(instr) {
            (storage.is_held, storage.released_by) = (false, Some(index));
        }
    };
    let at_launch = Storage { is_held: true, released_by: None, unfinished_read: None };
    subject.graph.replay(subject.graph.solve(at_launch, step), |storage, index| {
        let (instr, opcode) = (&code[index], code[index].opcode);
        if let Some(release) = storage.released_by.filter(|_| opcode.reads_varying()) {
            report.hazard_with(index, release, |release| {
                format!(
                    "{opcode} reads a varying after {release} has released them; move (ei) to the last read"
                )
            });
        }
        if let Some(read) = storage.unfinished_read.filter(|_| releases(instr) && !instr.has(Flags::SS)) {
            report.hazard_with(index, read, |read| {
                format!("(ei) releases the varyings while {read} may still have to read them; add (ss)")
            });
        }
        let hangs = opcode == Opcode::End && storage.is_held && subject.gpu.needs_varying_release;
        if let Some(release) = first_release.filter(|_| hangs && is_whole) {
            report.hazard_with(index, release, |release| {
                format!(
                    "a path comes here without passing the (ei) of {release}; put it where all paths pass"
                )
            });
        }
        step(storage, index);
    });
}

/// Where `end` releases the varyings, `(ei)` is expected only if all reads are in straight code at the start.
fn report_missing_release(subject: &Subject<'_>, report: &mut Report<'_>) {
    let code = subject.code;
    let start = subject.preamble.end;
    let ends_block = |index: usize| {
        index > start && subject.graph.starts_block(index)
            || matches!(code[index].opcode, Opcode::PredT | Opcode::PredF)
    };
    let first_block_end = (start..code.len()).find(|&index| ends_block(index)).unwrap_or(code.len());
    let is_needed = subject.gpu.needs_varying_release;
    match code.iter().rposition(|instr| instr.opcode.reads_varying()) {
        Some(last) if is_needed || last < first_block_end => {
            let severity = if is_needed { Severity::Hazard } else { Severity::Note };
            let message = "this is the last varying read, and it does not release their storage; add (ei)";
            report.add(severity, last, None, message);
        }
        None if !subject.program.prefetches.is_empty() => {
            let message =
                "after a prefetch the varyings must be released; start with bary.f (ei)r63.x, 0, r0.x";
            report.hazard(0, message);
        }
        _ => {}
    }
}
