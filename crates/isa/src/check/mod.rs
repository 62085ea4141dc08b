//! The rules that code must keep, because the hardware does not enforce them, and a static check of
//! them along every path.

mod access;
mod conflict;
mod declared;
mod divergence;
mod graph;
mod known_bits;
mod last_use;
mod loops;
mod operands;
mod paths;
mod pending;
mod preamble;
mod sequences;
mod support;
mod timing;
mod varyings;

pub use access::{input_registers, output_registers};
pub use conflict::{Clash, Conflict, Located, Place};
pub use declared::Declared;
pub use divergence::can_rejoin;
pub use preamble::inputs_to_spare;
pub use timing::{Cell, Name, Timing};

use access::Accesses;
use graph::Graph;

use crate::{Category, Gpu, Instr, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The code may give a wrong result or hang.
    Hazard,
    /// Harmless, or not known to be harmful.
    Note,
}

/// Something to say about one instruction.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub line: u32,
    pub severity: Severity,
    /// The line of the other instruction, where two are involved.
    pub related_line: Option<u32>,
    pub message: String,
}

/// Checks a program. `lines` has the line of each instruction. The findings are in the order of their lines.
pub fn check(program: &Program, lines: &[u32], gpu: &Gpu, declared: &Declared) -> Vec<Finding> {
    apply(program, lines, gpu, declared, |subject, report| {
        support::check(subject, report);
        operands::check(subject, report);
        sequences::check(subject, report);
        preamble::check(subject, report);
        varyings::check(subject, report);
        last_use::check(subject, report);
        paths::check(subject, report);
        let resumptions = divergence::check(subject, report);
        pending::check(subject, &resumptions, report);
    })
}

/// Finds loops that cannot end. It is no part of [`check`], since such code can be true to its source.
pub fn endless_loops(program: &Program, lines: &[u32], gpu: &Gpu) -> Vec<Finding> {
    apply(program, lines, gpu, &Declared::default(), loops::check)
}

fn apply(
    program: &Program,
    lines: &[u32],
    gpu: &Gpu,
    declared: &Declared,
    rules: fn(&Subject<'_>, &mut Report<'_>),
) -> Vec<Finding> {
    let code = program.unpadded_code();
    if code.is_empty() {
        return Vec::new();
    }
    let subject = Subject {
        program,
        code,
        gpu,
        declared,
        located: Located { code: &program.code, lines },
        accesses: Accesses::of_each(program, gpu),
        graph: Graph::new(code),
        preamble: program.preamble(),
    };
    let mut report = Report { located: subject.located, findings: Vec::new() };
    rules(&subject, &mut report);
    report.findings.sort_unstable();
    report.findings.dedup();
    report.findings
}

/// The program under check, with what several rules need to know of it.
struct Subject<'a> {
    program: &'a Program,
    /// Without the padding.
    code: &'a [Instr],
    gpu: &'a Gpu,
    declared: &'a Declared,
    located: Located<'a>,
    accesses: Vec<Accesses>,
    graph: Graph,
    /// From `shps` to `shpe`, both included.
    preamble: std::ops::Range<usize>,
}

struct Report<'a> {
    located: Located<'a>,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn add(&mut self, severity: Severity, at: usize, related: Option<usize>, message: impl Into<String>) {
        let (line, related_line) = (self.located.line(at), related.map(|index| self.located.line(index)));
        self.findings.push(Finding { line, severity, related_line, message: message.into() });
    }

    fn hazard(&mut self, at: usize, message: impl Into<String>) {
        self.add(Severity::Hazard, at, None, message);
    }

    fn note(&mut self, at: usize, message: impl Into<String>) {
        self.add(Severity::Note, at, None, message);
    }

    /// A hazard that involves another instruction, whose mention `message` is given.
    fn hazard_with(&mut self, at: usize, other: usize, message: impl FnOnce(String) -> String) {
        self.add(Severity::Hazard, at, Some(other), message(self.located.mention(Some(other))));
    }
}

/// cat5 and cat6 have no room for `(ss)`.
fn has_ss_bit(instr: &Instr) -> bool {
    !matches!(instr.opcode.category(), Category::Texture | Category::Memory)
}
