//! The modes that an instruction switches on for all that follow: predication, `(ul)`, `(eq)` and `kill`.

use super::graph::{Cells, Facts, falls_through};
use super::{Report, Severity, Subject};
use crate::{Flags, Instr, Opcode, Options, Reg};

/// Each field names an instruction that has had this effect on some path.
#[derive(Clone, Default)]
struct Modes {
    predicated: Option<usize>,
    /// A write to `p0.x` in a predicated region.
    predicate_spoiled: Option<usize>,
    /// A use of the value in `a0.x`: with `(ul)`, and without.
    address_released: Option<usize>,
    address_held: Option<usize>,
    /// A `kill` whose fibers run on.
    killed: Option<usize>,
    helpers_stopped: Option<usize>,
    /// The registers written since then, which the helpers therefore lack.
    written_without_helpers: Cells,
}

impl Facts for Modes {
    fn join(&mut self, other: &Modes) -> bool {
        let pairs = [
            (&mut self.predicated, other.predicated),
            (&mut self.predicate_spoiled, other.predicate_spoiled),
            (&mut self.address_released, other.address_released),
            (&mut self.address_held, other.address_held),
            (&mut self.killed, other.killed),
            (&mut self.helpers_stopped, other.helpers_stopped),
        ];
        let mut changed = self.written_without_helpers.join(&other.written_without_helpers);
        for (known, more) in pairs {
            changed |= known.is_none() && more.is_some();
            *known = known.or(more);
        }
        changed
    }
}

pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let at_start = subject.graph.solve(Modes::default(), |modes, index| step(subject, modes, index));
    subject.graph.replay(at_start, |modes, index| {
        check_predication(subject, modes, index, report);
        check_released(subject, modes, index, report);
        check_helpers(subject, modes, index, report);
        check_way_on(subject, index, report);
        step(subject, modes, index);
    });
}

fn writes(subject: &Subject<'_>, index: usize, reg: Reg) -> bool {
    subject.accesses[index].writes.iter().any(|write| write.name.reg == reg)
}

fn step(subject: &Subject<'_>, modes: &mut Modes, index: usize) {
    let (instr, here) = (&subject.code[index], Some(index));
    match instr.opcode {
        Opcode::PredT | Opcode::PredF => modes.predicated = here,
        Opcode::PredE => (modes.predicated, modes.predicate_spoiled) = (None, None),
        Opcode::Kill if !sends_killed_away(&subject.code[index..]) => modes.killed = here,
        _ if modes.predicated.is_some() && writes(subject, index, Reg::P0) => modes.predicate_spoiled = here,
        _ => {}
    }
    if instr.is_relative() {
        (modes.address_released, modes.address_held) =
            if instr.has(Flags::UL) { (here, None) } else { (None, here) };
    }
    if writes(subject, index, Reg::A0) {
        (modes.address_released, modes.address_held) = (None, None);
    }
    if modes.helpers_stopped.is_some() {
        subject.accesses[index]
            .writes
            .iter()
            .for_each(|write| modes.written_without_helpers.set(write.cell, !write.cell.is_shared()));
    }
    modes.helpers_stopped = modes.helpers_stopped.or(here.filter(|_| instr.has(Flags::EQ)));
}

/// Whether the code starts with a `kill`, and a forward branch of the same fibers.
pub(super) fn sends_killed_away(code: &[Instr]) -> bool {
    let [kill, next, ..] = code else { return false };
    (kill.opcode, next.opcode) == (Opcode::Kill, Opcode::Br)
        && next.srcs == kill.srcs
        && next.fields.target > 0
}

fn check_predication(subject: &Subject<'_>, modes: &Modes, index: usize, report: &mut Report<'_>) {
    let Some(since) = modes.predicated else { return };
    let instr = &subject.code[index];
    let reads_p0 = matches!(instr.opcode, Opcode::PredT | Opcode::PredF) || instr.has(Flags::JP);
    if let Some(writer) = modes.predicate_spoiled.filter(|_| reads_p0) {
        report.hazard_with(index, writer, |writer| {
            format!("p0.x is read again here, but {writer} has changed it; use another predicate there")
        });
    }
    if !falls_through(instr) || instr.opcode.has_target() {
        report.hazard_with(index, since, |start| {
            format!("{} comes while {start} is in force; put prede before it", instr.opcode)
        });
    } else if instr.opcode == subject.code[since].opcode {
        report.hazard_with(index, since, |start| {
            format!("predication does not nest, and {start} is in force; put prede before this")
        });
    }
}

fn check_released(subject: &Subject<'_>, modes: &Modes, index: usize, report: &mut Report<'_>) {
    let instr = &subject.code[index];
    if let Some(last) = modes.address_released.filter(|_| instr.is_relative()) {
        report.hazard_with(index, last, |last| {
            format!("{} uses a0.x after {last} has released it; move (ul) to the last use", instr.opcode)
        });
    }
    if let Some(last) = modes.address_held.filter(|_| writes(subject, index, Reg::A0) && !instr.is_relative())
    {
        report.hazard_with(index, last, |last| {
            format!("a0.x is written again, but {last} has not released it; add (ul) there")
        });
    }
    if instr.has(Flags::UL) && !instr.is_relative() {
        report.note(index, "(ul) does nothing on an instruction that does not use a0.x; it can go");
    }
}

/// Whether something that can run after `from` looks at its quad. A demote, which is a `kill` too, keeps fibers for that.
fn helpers_matter(code: &[Instr], from: usize) -> bool {
    let targets = code.iter().enumerate().skip(from).filter_map(|(index, instr)| instr.target(index));
    code[targets.fold(from, usize::min)..].iter().any(|instr| instr.opcode.reads_quad())
}

fn check_helpers(subject: &Subject<'_>, modes: &Modes, index: usize, report: &mut Report<'_>) {
    use Opcode::*;
    let instr = &subject.code[index];
    if let Some(kill) = modes.killed.filter(|_| instr.target(index).is_some_and(|target| target <= index)) {
        let message = |kill| {
            format!("fibers stopped by {kill} could spin in this loop; follow it with a br to the last block")
        };
        if helpers_matter(subject.code, kill) {
            report.note(kill, "unless this is a demote, its fibers could spin in a loop; follow it with a br to the last block");
        } else {
            report.hazard_with(index, kill, message);
        }
    }
    let Some(stop) = modes.helpers_stopped.filter(|_| instr.opcode.reads_quad()) else { return };
    // A layer or a reference value after the coordinates has no derivative.
    let count = if matches!(instr.opcode, Sam | Samb | GetLod) {
        2 + usize::from(instr.fields.has(Options::THREE_D))
    } else {
        4
    };
    let mut coordinates = subject.accesses[index].reads.iter().filter(|read| read.operand == 0).take(count);
    if let Some(read) = coordinates.find(|read| modes.written_without_helpers.overlaps(read.cell)) {
        let (opcode, name) = (instr.opcode, read.name);
        report.hazard_with(index, stop, |stop| format!("{opcode} needs {name} of the helper fibers, which {stop} stopped before it was written; move (eq) down"));
    }
}

fn check_way_on(subject: &Subject<'_>, index: usize, report: &mut Report<'_>) {
    let (instr, len) = (&subject.code[index], subject.code.len());
    if instr.opcode.has_target() && instr.target(index).is_none_or(|target| target >= len) {
        report.hazard(index, format!("{} leads out of the program; give it a target inside", instr.opcode));
    }
    if falls_through(instr) && index + 1 == len {
        // A few lines without a listing's header need not be a whole program.
        let severity = if subject.program.stage.is_some() { Severity::Hazard } else { Severity::Note };
        report.add(severity, index, None, "the code stops here without an end; add one");
    }
}
