//! Loops that cannot end.
//!
//! A loop is reported if each of its exits either can never be taken, or is tested on every trip with a
//! loop-invariant condition: a fiber that has gone round once then goes round for ever. What memory or other fibers
//! supply is taken to change, so a loop that waits for them is never reported.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::graph::Cells;
use super::{Report, Severity, Subject, known_bits};
use crate::{Flags, Instr, Mods, Opcode, Operand, Value};

/// Bounds the work on absurdly nested code, in instructions.
const MAX_VISITS: usize = 1 << 22;

type Edges = Vec<SmallVec<[usize; 2]>>;

/// A natural loop, along the edges that can be taken. Blocks are given by their number.
struct Loop<'a> {
    subject: &'a Subject<'a>,
    successors: &'a Edges,
    header: usize,
    body: BTreeSet<usize>,
}

pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let blocks = &subject.graph.blocks;
    if blocks.iter().enumerate().all(|(number, block)| block.successors.iter().all(|&next| next > number)) {
        return;
    }
    let successors = known_bits::feasible_successors(subject);
    let mut predecessors: Edges = vec![SmallVec::new(); blocks.len()];
    let mut latches = BTreeMap::<usize, Vec<usize>>::new();
    for (block, targets) in successors.iter().enumerate() {
        for &target in targets {
            predecessors[target].push(block);
            if target <= block {
                latches.entry(target).or_default().push(block);
            }
        }
    }
    let mut visits = 0;
    for (header, latches) in latches {
        let before_latches = reach(&latches, &predecessors, |block| block != header);
        visits += before_latches.iter().map(|&block| blocks[block].range.len()).sum::<usize>();
        if visits > MAX_VISITS {
            return;
        }
        let mut body = reach(&[header], &successors, |block| before_latches.contains(&block));
        body.retain(|block| before_latches.contains(block));
        if let Some(&latch) = latches.iter().rfind(|latch| body.contains(latch)) {
            Loop { subject, successors: &successors, header, body }.check(latch, report);
        }
    }
}

/// The blocks that `edges` lead to from `starts`, going on only from those that pass `is_open`.
fn reach(starts: &[usize], edges: &Edges, is_open: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut todo = starts.to_vec();
    while let Some(block) = todo.pop() {
        if found.insert(block) && is_open(block) {
            todo.extend(&edges[block]);
        }
    }
    found
}

impl Loop<'_> {
    fn check(&self, latch: usize, report: &mut Report<'_>) {
        let (code, blocks) = (self.subject.code, &self.subject.graph.blocks);
        let leaves_otherwise = |index: usize| {
            matches!(code[index].opcode, Opcode::Kill | Opcode::Call | Opcode::Bkt | Opcode::Brac)
        };
        if self.instructions().any(leaves_otherwise) {
            return;
        }
        let leads_out = |targets: &[usize]| targets.iter().any(|target| !self.body.contains(target));
        let invariant = self.invariant_branches();
        if self.body.iter().any(|block| leads_out(&self.successors[*block]) && !invariant.contains(block)) {
            return;
        }
        let Some(&exit) = self.body.iter().rfind(|&&block| leads_out(&blocks[block].successors)) else {
            let message = "this loop has no way out, so the GPU would hang; add a branch that leaves it";
            return report.hazard(blocks[latch].range.end - 1, message);
        };
        let branch = blocks[exit].range.end - 1;
        // A few lines that never set the predicate are part of something larger.
        let Some(test) = self.writer_of_predicate(branch) else { return };
        let tested: Vec<String> = code[test].srcs.iter().map(|src| plain(*src).to_string()).collect();
        let message = format!(
            "once this loop has gone round, it cannot end: {} tests {}, and nothing in the loop changes the \
            answer; update what it tests inside the loop",
            self.subject.located.mention(Some(test)),
            tested.join(" against ")
        );
        // Sources do wait on a uniform alone, and rely on the application to pass one that lets them out.
        let is_up_to_consts = self.subject.accesses[test].reads.is_empty()
            && !self.subject.accesses[test].const_reads.is_empty();
        report.add(
            if is_up_to_consts { Severity::Note } else { Severity::Hazard },
            branch,
            Some(test),
            message,
        );
    }

    fn instructions(&self) -> impl Iterator<Item = usize> {
        self.body.iter().flat_map(|&block| self.subject.graph.blocks[block].range.clone())
    }

    /// The nearest instruction before a branch, or else the last after it, that sets a predicate of the branch.
    fn writer_of_predicate(&self, branch: usize) -> Option<usize> {
        let accesses = &self.subject.accesses;
        let sets = |&index: &usize| {
            let reads = &accesses[branch].reads;
            accesses[index].writes.iter().any(|write| reads.iter().any(|read| read.cell == write.cell))
        };
        (branch..accesses.len()).chain(0..branch).rfind(sets)
    }

    /// The blocks that run exactly once on every trip: no edge of the loop passes over them, in either direction.
    fn blocks_of_every_trip(&self) -> BTreeSet<usize> {
        let inside =
            |block: usize| self.successors[block].iter().copied().filter(|to| self.body.contains(to));
        let mut regular = BTreeSet::new();
        let mut skipped_until = self.header;
        for &block in self.body.iter().take_while(|&&block| block >= self.header) {
            if block >= skipped_until {
                regular.insert(block);
            }
            for target in inside(block) {
                if target == self.header {
                    skipped_until = usize::MAX;
                } else if target <= block {
                    regular.split_off(&target);
                } else {
                    skipped_until = skipped_until.max(target);
                }
            }
        }
        regular
    }

    /// The blocks whose branch is tested on every trip, and goes the same way on each.
    fn invariant_branches(&self) -> BTreeSet<usize> {
        let Subject { code, accesses, graph, .. } = self.subject;
        let mut invariant = BTreeSet::new();
        // The registers that may differ from one trip to the next, at the instruction being looked at.
        let mut changing = Cells::default();
        for index in self.instructions().filter(|&index| !keeps_value(&code[index])) {
            if code[index].dsts.iter().any(|dst| dst.is_relative())
                || !accesses[index].const_writes.is_empty()
            {
                return invariant;
            }
            accesses[index].writes.iter().for_each(|write| changing.set(write.cell, true));
        }
        let regular = self.blocks_of_every_trip();
        for &block in &self.body {
            for index in graph.blocks[block].range.clone().filter(|&index| !keeps_value(&code[index])) {
                let (instr, accesses) = (&code[index], &accesses[index]);
                let is_same = regular.contains(&block)
                    && !accesses.is_predicated
                    && !instr.is_relative()
                    && !accesses.reads.iter().any(|read| changing.overlaps(read.cell));
                accesses
                    .writes
                    .iter()
                    .for_each(|write| changing.set(write.cell, !(is_same && is_pure(instr))));
                if is_same && matches!(instr.opcode, Opcode::Br | Opcode::Braa | Opcode::Brao) {
                    invariant.insert(block);
                }
            }
        }
        invariant
    }
}

/// Whether its result depends on its own sources alone, and not on memory or on which other fibers run.
fn is_pure(instr: &Instr) -> bool {
    let picks_a_fiber = instr.dsts.iter().any(|dst| dst.is_shared()) && !instr.is_scalar_alu();
    (instr.opcode == Opcode::Mov || instr.opcode.is_known_arithmetic()) && !picks_a_fiber
}

fn plain(operand: Operand) -> Operand {
    Operand::new(operand.value, operand.half)
}

/// Whether it leaves its destination as it was, as `add.u r0.x, r0.x, 0` does.
fn keeps_value(instr: &Instr) -> bool {
    use Opcode::*;
    let &[dst] = &instr.dsts[..] else { return false };
    let is_modified = instr.flags.intersects(Flags::SAT | Flags::EI)
        || instr.srcs.iter().any(|src| src.mods.intersects(Mods::NEG | Mods::ABS));
    let is_dst = |src: Operand| dst.reg().is_some() && plain(src) == plain(dst);
    let is_neutral = |src: Operand| match (instr.opcode, src.value) {
        (AddU | AddS | SubU | SubS | AddF | OrB | XorB | ShlB | ShrB | AshrB, Value::Imm(0)) => true,
        (MulU24 | MulS24 | MullU, Value::Imm(1)) => true,
        (MulF, Value::Imm(bits)) => bits == if src.half { 0x3c00 } else { 1f32.to_bits() },
        _ => false,
    };
    let commutes = !matches!(instr.opcode, SubU | SubS | ShlB | ShrB | AshrB);
    let is_idle = match instr.srcs[..] {
        [src] => instr.opcode == Mov && instr.fields.ty == instr.fields.src_ty && is_dst(src),
        [a, b] => is_dst(a) && is_neutral(b) || commutes && is_neutral(a) && is_dst(b),
        _ => false,
    };
    is_idle && !is_modified && instr.repeat == 0
}
