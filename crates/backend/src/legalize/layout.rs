//! Lays the blocks out as stretches of code, with only the jumps that are needed.

use cranelift_entity::EntityRef;
use isa::{Flags, Gpu, Mods, Opcode};
use smallvec::{SmallVec, smallvec};

use super::line::Line;
use crate::ir::{BlockId, Function};

/// A branch to the end follows a `kill` if it would skip more instructions than this.
const LEAST_SKIPPED: usize = 12;

/// Code that is entered only at its start. Stretches are numbered in address order.
#[derive(Clone, Debug, Default)]
pub struct Stretch {
    pub lines: Vec<Line>,
    /// Where a fiber may go next.
    pub succs: SmallVec<[usize; 2]>,
    /// Whether its last line may part the fibers of a wave.
    pub diverges: bool,
    pub in_preamble: bool,
}

impl Stretch {
    /// Puts each line before the one that has its index now. The indices rise.
    pub fn insert(&mut self, added: Vec<(usize, Line)>) {
        let Some(&(first, _)) = added.first() else { return };
        let mut rest = self.lines.split_off(first).into_iter();
        self.lines.reserve(rest.len() + added.len());
        let mut next = first;
        for (index, line) in added {
            self.lines.extend(rest.by_ref().take(index - next));
            self.lines.push(line);
            next = index;
        }
        self.lines.extend(rest);
    }
}

/// The stretches that a fixed point has yet to visit. The first of them is visited next.
pub struct Stale {
    flags: Vec<bool>,
    first: usize,
}

impl Stale {
    pub fn all(stretches: &[Stretch]) -> Stale {
        Stale { flags: vec![true; stretches.len()], first: 0 }
    }

    pub fn mark(&mut self, index: usize) {
        (self.flags[index], self.first) = (true, self.first.min(index));
    }

    pub fn take_first(&mut self) -> Option<usize> {
        self.first += self.flags[self.first..].iter().position(|&is_stale| is_stale)?;
        self.flags[self.first] = false;
        Some(self.first)
    }
}

/// A block while its way out is still being decided.
pub struct Draft {
    pub body: Vec<Line>,
    pub exit: Line,
    /// As in the IR: a branch's target, then the other way.
    pub succs: SmallVec<[usize; 2]>,
    pub diverges: bool,
    pub in_preamble: bool,
    /// It runs into the next block, and `succs` only tells where a fiber's own path goes.
    pub predicated: bool,
}

pub fn draft(func: &Function, gpu: &Gpu) -> Vec<Draft> {
    let draft = |id: BlockId| {
        let block = &func.blocks[id];
        let mut body = Vec::with_capacity(block.insts.len() + 1);
        block.insts.iter().for_each(|inst| Line::append(&mut body, inst, func, gpu));
        let exit = body.pop()?;
        let succs = block.succs.iter().map(|succ| succ.index()).collect();
        Some(Draft {
            body,
            exit,
            succs,
            diverges: block.divergent,
            in_preamble: block.in_preamble,
            predicated: false,
        })
    };
    func.blocks.keys().filter_map(draft).collect()
}

/// Sends branches straight to where empty blocks would lead them. A backward jump is never skipped:
/// the fibers of a loop meet at its last block.
fn thread_jumps(drafts: &mut [Draft]) {
    let mut destination: Vec<usize> = (0..drafts.len()).collect();
    for (index, draft) in drafts.iter().enumerate().rev() {
        if draft.body.is_empty() && draft.exit.is(Opcode::Jump) && draft.succs[0] > index {
            destination[index] = destination[draft.succs[0]];
        }
    }
    for (index, draft) in drafts.iter_mut().enumerate().filter(|(_, draft)| !draft.predicated) {
        draft.succs.iter_mut().filter(|succ| **succ > index).for_each(|succ| *succ = destination[*succ]);
        if matches!(draft.succs[..], [a, b] if a == b) && !draft.in_preamble {
            draft.exit = Line::bare(Opcode::Jump, Flags::empty(), draft.exit.origin);
            (draft.succs, draft.diverges) = (smallvec![draft.succs[0]], false);
        }
    }
}

/// How many edges from reachable blocks lead to each block. The ends count as reached.
fn entries(drafts: &[Draft]) -> Vec<u32> {
    let mut entries = vec![0; drafts.len()];
    entries[0] += 1;
    entries[drafts.len() - 1] += 1;
    for (index, draft) in drafts.iter().enumerate() {
        if entries[index] > 0 {
            draft.succs.iter().for_each(|&succ| entries[succ] += 1);
        }
    }
    entries
}

/// Makes a branch that is followed only by the jump back of its loop do that jump itself.
fn absorb_backward_jumps(drafts: &mut [Draft], entries: &mut [u32]) {
    let live: Vec<usize> = (0..drafts.len()).filter(|&index| entries[index] > 0).collect();
    for window in live.windows(3) {
        let [branch, latch, after] = [window[0], window[1], window[2]];
        let is_bare_latch =
            drafts[latch].body.is_empty() && drafts[latch].exit.is(Opcode::Jump) && entries[latch] == 1;
        let ways = &drafts[branch].succs;
        if is_bare_latch
            && ways.contains(&latch)
            && ways.contains(&after)
            && is_invertible(&drafts[branch].exit)
        {
            let header = drafts[latch].succs[0];
            drafts[branch].succs.iter_mut().filter(|succ| **succ == latch).for_each(|succ| *succ = header);
            entries[latch] = 0;
        }
    }
}

fn is_invertible(branch: &Line) -> bool {
    inverse(branch.instr.opcode).is_some()
}

fn inverse(opcode: Opcode) -> Option<Opcode> {
    match opcode {
        Opcode::Br => Some(Opcode::Br),
        Opcode::Braa => Some(Opcode::Brao),
        Opcode::Brao => Some(Opcode::Braa),
        Opcode::Bany => Some(Opcode::Ball),
        Opcode::Ball => Some(Opcode::Bany),
        _ => None,
    }
}

/// For each block: whether something that can run after its end looks at the other fibers of a quad.
fn helpers_matter(drafts: &[Draft]) -> Vec<bool> {
    let last_use =
        drafts.iter().rposition(|draft| draft.body.iter().any(|line| line.instr.opcode.reads_quad()));
    let (mut matter, mut earliest) = (vec![false; drafts.len()], usize::MAX);
    for (index, draft) in drafts.iter().enumerate().rev() {
        earliest = draft.succs.iter().fold(earliest, |earliest, &succ| earliest.min(succ));
        matter[index] = Some(earliest) <= last_use;
    }
    matter
}

/// The last stretch holds only the program's end.
pub fn lay_out(mut drafts: Vec<Draft>, gpu: &Gpu, ends_terminated_fibers: bool) -> Vec<Stretch> {
    thread_jumps(&mut drafts);
    let mut entries = entries(&drafts);
    absorb_backward_jumps(&mut drafts, &mut entries);
    let last_loop_end =
        (0..drafts.len()).rev().find(|&index| drafts[index].succs.iter().any(|&succ| succ <= index));
    let helpers_matter = helpers_matter(&drafts);
    let mut lines_left: usize = drafts.iter().map(|draft| draft.body.len()).sum();
    let mut furthest_target = 0;
    let mut out = Writer { stretches: Vec::new(), starts: vec![0; drafts.len() + 1], jumps: Vec::new() };
    let end = drafts.len();
    for (index, mut draft) in drafts.into_iter().enumerate().filter(|(index, _)| entries[*index] > 0) {
        let next = (index + 1..end).find(|&next| entries[next] > 0);
        out.starts[index] = out.stretches.len();
        out.stretches.push(Stretch { in_preamble: draft.in_preamble, ..Stretch::default() });
        let is_passed_by_all = furthest_target <= index && Some(index) > last_loop_end;
        furthest_target = draft.succs.iter().copied().fold(furthest_target, usize::max);
        let lines_from_here = lines_left;
        lines_left -= draft.body.len();
        if !draft.body.iter().any(|line| line.is(Opcode::Kill)) {
            out.current().lines = std::mem::take(&mut draft.body);
        }
        let last_quad_read = draft.body.iter().rposition(|line| line.instr.opcode.reads_quad());
        for (place, line) in std::mem::take(&mut draft.body).into_iter().enumerate() {
            // A killed fiber could keep a loop spinning, so it leaves for the end.
            let is_needed = helpers_matter[index] || Some(place) < last_quad_read;
            let may_leave = line.terminates || line.is(Opcode::Kill) && !is_needed;
            // A wave whose fibers are all killed has nothing left to do, and nobody to be a helper to.
            let may_end =
                line.is(Opcode::Kill) && is_passed_by_all && lines_from_here - place > LEAST_SKIPPED;
            let exit = match () {
                _ if line.terminates && ends_terminated_fibers => Some(Opcode::Br),
                _ if may_leave && Some(index) <= last_loop_end => Some(Opcode::Br),
                _ if may_end && gpu.has_wave_branches => Some(Opcode::Ball),
                _ if may_end && !is_needed => Some(Opcode::Br),
                _ => None,
            };
            let exit = exit.map(|opcode| (opcode, line.clone()));
            out.push(line);
            if let Some((opcode, mut branch)) = exit {
                (branch.instr.opcode, branch.terminates) = (opcode, false);
                out.jump(branch, end, opcode == Opcode::Br);
                out.fall_into_new_stretch();
            }
        }
        out.leave(draft, next);
    }
    out.starts[end] = out.stretches.len() - 1;
    out.finish()
}

struct Writer {
    stretches: Vec<Stretch>,
    /// The first stretch of each block; one more entry stands for the program's end.
    starts: Vec<usize>,
    /// Edges from a stretch to a block, and whether the stretch's last line takes it.
    jumps: Vec<(usize, usize, bool)>,
}

impl Writer {
    fn current(&mut self) -> &mut Stretch {
        let last = self.stretches.len() - 1;
        &mut self.stretches[last]
    }

    fn push(&mut self, line: Line) {
        self.current().lines.push(line);
    }

    fn jump(&mut self, line: Line, block: usize, diverges: bool) {
        self.push(line);
        self.current().diverges = diverges;
        self.jumps.push((self.stretches.len() - 1, block, true));
    }

    fn fall_into(&mut self, block: usize) {
        self.jumps.push((self.stretches.len() - 1, block, false));
    }

    fn fall_into_new_stretch(&mut self) {
        let (next, in_preamble) = (self.stretches.len(), self.current().in_preamble);
        self.current().succs.push(next);
        self.stretches.push(Stretch { in_preamble, ..Stretch::default() });
    }

    fn leave(&mut self, Draft { mut exit, succs, diverges, predicated, .. }: Draft, next: Option<usize>) {
        match succs[..] {
            [] => {
                self.fall_into_new_stretch();
                self.push(exit);
            }
            _ if predicated => {
                self.push(exit);
                succs.iter().for_each(|&succ| self.fall_into(succ));
            }
            [only] if Some(only) == next => self.fall_into(only),
            [only] => self.jump(exit, only, false),
            [mut taken, mut other, ..] => {
                if let Some(inverse) = inverse(exit.instr.opcode).filter(|_| Some(taken) == next) {
                    exit.instr.opcode = inverse;
                    exit.instr.srcs.iter_mut().for_each(|src| src.mods ^= Mods::NEG);
                    (taken, other) = (other, taken);
                }
                let origin = exit.origin;
                self.jump(exit, taken, diverges);
                if Some(other) == next {
                    self.fall_into(other);
                } else {
                    self.fall_into_new_stretch();
                    self.jump(Line::bare(Opcode::Jump, Flags::empty(), origin), other, false);
                }
            }
        }
    }

    fn finish(mut self) -> Vec<Stretch> {
        for (from, block, is_taken) in self.jumps {
            let stretch = &mut self.stretches[from];
            stretch.succs.push(self.starts[block]);
            if let Some(line) = stretch.lines.last_mut().filter(|_| is_taken) {
                line.target = Some(self.starts[block]);
            }
        }
        self.stretches
    }
}
