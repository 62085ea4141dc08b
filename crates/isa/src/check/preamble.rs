//! The registers that a preamble may use.

use super::access::Accesses;
use super::graph::{Cells, Graph};
use super::{Name, Report, Subject, input_registers};
use crate::{Flags, Gpu, Mods, Opcode, Program, Reg};

pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    if subject.preamble.is_empty() {
        return;
    }
    if subject.declared.early_preamble {
        if subject.gpu.needs_sy_before_early_shpe {
            check_loads_landed(subject, report);
        }
        return check_early(subject, report);
    }
    // Without the listing's footer we cannot tell an early preamble, which may use any shared register.
    let is_certain = |name: &Name| name.reg.is_per_fiber() || subject.declared.constlen.is_some();
    let mut needed = live_inputs(subject.program, subject.gpu, &subject.graph, &subject.accesses);
    needed.retain(is_certain);
    for index in subject.preamble.clone() {
        let writes = &subject.accesses[index].writes;
        let is_spoiled = |name: &&Name| {
            name.cell(subject.gpu).is_some_and(|cell| writes.iter().any(|write| write.cell.overlaps(cell)))
        };
        if let Some(name) = needed.iter().find(is_spoiled) {
            report
                .hazard(index, format!("the preamble overwrites the input in {name}; use another register"));
        }
    }
}

/// The flags on `shpe` itself come too late for that.
fn check_loads_landed(subject: &Subject<'_>, report: &mut Report<'_>) {
    let shpe = subject.preamble.end - 1;
    for index in (subject.preamble.start..shpe).rev() {
        let instr = &subject.code[index];
        if instr.opcode == Opcode::Ldc && instr.dsts.iter().any(|dst| dst.is_shared()) {
            return report.hazard_with(shpe, index, |load| {
                format!(
                    "the early preamble may end before {load} has written its result; put (sy)nop before shpe"
                )
            });
        }
        if instr.has(Flags::SY) {
            return;
        }
    }
}

/// An early preamble has only what is common to a wave: shared registers, `a1.x`, and predicates set through `up0`.
fn check_early(subject: &Subject<'_>, report: &mut Report<'_>) {
    for index in subject.preamble.clone() {
        let accesses = &subject.accesses[index];
        let has_predicates = subject.gpu.has_scalar_predicates
            && subject.code[index].dsts.iter().all(|dst| dst.has(Mods::UNIFORM));
        let exists = |reg: Reg| reg.is_shared() || reg == Reg::A1 || reg.is_predicate() && has_predicates;
        let mut names = accesses.reads.iter().chain(&accesses.writes).map(|access| access.name);
        if let Some(name) = names.find(|name| !exists(name.reg)) {
            report.hazard(
                index,
                format!("an early preamble runs before any wave and has no {name}; use shared registers"),
            );
        }
    }
}

/// The inputs that the main program may read before it overwrites them. The wave that runs the preamble goes on
/// into the main program, so the preamble must spare these.
pub fn inputs_to_spare(program: &Program, gpu: &Gpu) -> Vec<Name> {
    match program.unpadded_code() {
        [] => Vec::new(),
        code => live_inputs(program, gpu, &Graph::new(code), &Accesses::of_each(program, gpu)),
    }
}

fn live_inputs(program: &Program, gpu: &Gpu, graph: &Graph, accesses: &[Accesses]) -> Vec<Name> {
    let preamble = program.preamble();
    let inputs = || input_registers(program).filter_map(|name| Some((name, name.cell(gpu)?)));
    let mut at_launch = Cells::default();
    inputs().for_each(|(_, cell)| at_launch.set(cell, true));
    let overwrite = |intact: &mut Cells, index: usize| {
        if !preamble.contains(&index) && !accesses[index].is_predicated {
            let writes = accesses[index].writes.iter().filter(|write| !write.relative);
            writes.for_each(|write| intact.set(write.cell, false));
        }
    };
    let mut read = Cells::default();
    graph.replay(graph.solve(at_launch, overwrite), |intact, index| {
        let reads = accesses[index].reads.iter().filter(|_| !preamble.contains(&index));
        reads.filter(|access| intact.overlaps(access.cell)).for_each(|access| read.set(access.cell, true));
        overwrite(intact, index);
    });
    inputs().filter(|&(_, cell)| read.overlaps(cell)).map(|(name, _)| name).collect()
}
