//! The differences between two programs' instructions, apart from the names of registers and labels.
//!
//! Instructions are first aligned by their text without those names. An aligned pair then stays the same only if its
//! operands keep the webs of both programs one to one, and if it jumps to the same place.

use std::collections::{BTreeMap, BTreeSet};

use isa::check::Name;
use isa::{Gpu, Instr, Mods, Opcode, Program, Reg, Value};

use super::lines::{self, Line, Match, Row};
use super::webs::{Web, Webs};
use crate::Runner;

struct Code {
    program: Program,
    webs: Webs,
    /// The webs that an instruction writes only for `end` to read.
    results: BTreeSet<Web>,
    /// The instructions, and then the immediates in the const file.
    lines: Vec<Line>,
    shapes: Vec<String>,
}

pub(super) fn diff(old: &Runner, new: &Runner) -> Vec<Row> {
    let (old, new) = (Code::of(old), Code::of(new));
    let mut matches = lines::align(&old.shapes, &new.shapes);
    let mut renaming = Renaming::of_inputs(&old, &new);
    let counterparts: BTreeMap<usize, usize> = matches.iter().map(|it| (it.old, it.new)).collect();
    let taken: BTreeSet<usize> = counterparts.values().copied().collect();
    matches.retain(|&at| {
        let (Some(before), Some(after)) = (old.program.code.get(at.old), new.program.code.get(at.new)) else {
            return true;
        };
        let jumps_alike = before.target(at.old).zip(after.target(at.new)).is_none_or(|(from, to)| {
            // A target that has changed itself is shown as that. Here it need only be in the same gap.
            let next_old = counterparts.range(from..).next().map(|(_, &new)| new);
            next_old == taken.range(to..).next().copied()
        });
        jumps_alike && operands(&old, &new, at).is_some_and(|pairs| renaming.extend(&pairs))
    });
    lines::rows(&old.lines, &new.lines, &matches)
}

/// The webs that must correspond if two instructions of one shape are the same.
fn operands(old: &Code, new: &Code, at: Match) -> Option<Vec<(Web, Web)>> {
    let pair = |before: &[Web], after: &[Web]| {
        (before.len() == after.len())
            .then(|| Vec::from_iter(before.iter().copied().zip(after.iter().copied())))
    };
    let mut pairs = pair(&old.webs.reads[at.old], &new.webs.reads[at.new])?;
    if is_end(&old.program.code[at.old]) {
        // A listing does not say how many components an output has, and the rest hold whatever is left there.
        pairs.retain(|(before, after)| old.results.contains(before) || new.results.contains(after));
    }
    pairs.extend(pair(&old.webs.writes[at.old], &new.webs.writes[at.new])?);
    Some(pairs)
}

fn is_end(instr: &Instr) -> bool {
    matches!(instr.opcode, Opcode::End | Opcode::ChMask)
}

impl Code {
    fn of(runner: &Runner) -> Code {
        let parts = runner.parts();
        let mut program = parts.emulator.program().clone();
        program.code.truncate(program.unpadded_code().len());
        program.outputs.sort_by_key(|output| output.slot);
        let webs = Webs::of(&program, parts.gpu);
        let mut results: BTreeSet<Web> = webs.writes.iter().flatten().copied().collect();
        let reads = program.code.iter().zip(&webs.reads).filter(|(instr, _)| !is_end(instr));
        for web in reads.flat_map(|(_, webs)| webs) {
            results.remove(web);
        }

        let mut shapes: Vec<_> = program.code.iter().map(|instr| shape(instr, parts.gpu)).collect();
        let numbered = |(instr, &number): (&Instr, &u32)| Line { number, text: instr.text(parts.gpu) };
        let mut lines: Vec<_> = program.code.iter().zip(parts.lines).map(numbered).collect();
        for immediates in &program.immediates {
            let text = format!(
                "@const(c{}.x) {}",
                immediates.vec4,
                immediates.words.map(|word| format!("{word:#010x}")).join(", ")
            );
            shapes.push(text.clone());
            lines.push(Line { number: lines.last().map_or(1, |line| line.number), text });
        }
        Code { program, webs, results, lines, shapes }
    }
}

/// The text, with each register that an allocator chooses replaced by the first of its file, and no jump target.
fn shape(instr: &Instr, gpu: &Gpu) -> String {
    let mut instr = instr.clone();
    instr.fields.target = 0;
    for operand in instr.dsts.iter_mut().chain(&mut instr.srcs) {
        // This hint follows from the allocation.
        operand.mods.remove(Mods::LAST);
        if let Value::Reg(reg) = &mut operand.value {
            *reg = if reg.is_per_fiber() {
                Reg(0)
            } else if reg.is_shared() {
                Reg::FIRST_SHARED
            } else if reg.is_predicate() {
                Reg::P0
            } else {
                *reg
            };
        }
    }
    instr.text(gpu)
}

/// Which web of the old program is which of the new one.
#[derive(Default)]
struct Renaming {
    forward: BTreeMap<Web, Web>,
    backward: BTreeMap<Web, Web>,
}

impl Renaming {
    /// The registers that both programs declare for one input.
    fn of_inputs(old: &Code, new: &Code) -> Renaming {
        let mut renaming = Renaming::default();
        let in_registers = |input: &&isa::Input| !input.varying && input.reg != Reg::NONE;
        for before in old.program.inputs.iter().filter(in_registers) {
            let Some(after) =
                new.program.inputs.iter().filter(in_registers).find(|it| it.slot == before.slot)
            else {
                continue;
            };
            for component in (0..4).filter(|component| (before.mask & after.mask) >> component & 1 == 1) {
                let web = |code: &Code, reg| {
                    code.webs.at_entry.get(&Name { reg, half: false }.offset(component)).copied()
                };
                renaming.extend(web(old, before.reg).zip(web(new, after.reg)).as_slice());
            }
        }
        renaming
    }

    /// Adds the pairs that fit, and says whether all did. So one changed operand does not spread to later readers.
    fn extend(&mut self, pairs: &[(Web, Web)]) -> bool {
        let mut all_fit = true;
        for &(before, after) in pairs {
            match (self.forward.get(&before), self.backward.get(&after)) {
                (None, None) => {
                    self.forward.insert(before, after);
                    self.backward.insert(after, before);
                }
                (known, _) => all_fit &= known == Some(&after),
            }
        }
        all_fit
    }
}
