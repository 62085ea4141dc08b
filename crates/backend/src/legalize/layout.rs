//! Lays the code out, with only the jumps that are needed: it threads jumps through empty blocks, drops those to the
//! next block, inverts branches to fall through, and adds the exits of killed fibers.
//!
//! Needs: allocated blocks in address order, which it keeps, since that order decides where fibers meet.

use cranelift_entity::EntityRef;
use isa::{Category, Flags, Gpu, Mods, Opcode};
use smallvec::{SmallVec, smallvec};

use super::line::Line;
use crate::ir::{BlockId, Function};
use crate::timing::{LEAST_SKIPPED, WORK_OF_A_LOAD};

fn work(line: &Line) -> usize {
    if matches!(line.instr.opcode.category(), Category::Texture | Category::Memory) {
        WORK_OF_A_LOAD
    } else {
        1
    }
}

/// A basic block of machine code. One block of the IR may become several, or none. They are numbered in address order.
#[derive(Clone, Debug, Default)]
pub struct MachineBlock {
    pub lines: Vec<Line>,
    /// Where a fiber may go next.
    pub succs: SmallVec<[usize; 2]>,
    /// Whether its last line may part the fibers of a wave.
    pub diverges: bool,
    pub in_preamble: bool,
}

impl MachineBlock {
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

/// The blocks that a data-flow analysis has yet to visit. The first of them is visited next.
pub struct Worklist {
    flags: Vec<bool>,
    first: usize,
}

impl Worklist {
    pub fn all(blocks: &[MachineBlock]) -> Worklist {
        Worklist { flags: vec![true; blocks.len()], first: 0 }
    }

    pub fn mark(&mut self, index: usize) {
        self.flags[index] = true;
        self.first = self.first.min(index);
    }

    pub fn take_first(&mut self) -> Option<usize> {
        self.first += self.flags[self.first..].iter().position(|&is_listed| is_listed)?;
        self.flags[self.first] = false;
        Some(self.first)
    }
}

/// A block of the IR while its way out is still being decided.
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

/// What decides whether a branch to the end follows a `kill`.
struct Kill {
    /// It is a `terminate`, whose fibers need not stay on as helpers.
    terminates: bool,
    /// Something later looks at the other fibers of a quad.
    helpers_matter: bool,
    loop_follows: bool,
    /// The whole wave comes here, and much code follows.
    skips_much: bool,
}

impl Kill {
    /// `br` takes each killed fiber away; `ball` takes the wave, if all its fibers are killed.
    fn exit(&self, gpu: &Gpu, ends_terminated_fibers: bool) -> Option<Opcode> {
        let may_leave = self.terminates || !self.helpers_matter;
        // A killed fiber could take part in a vote, or keep a loop spinning.
        if self.terminates && ends_terminated_fibers || may_leave && self.loop_follows {
            Some(Opcode::Br)
        } else if self.skips_much && gpu.has_wave_branches {
            Some(Opcode::Ball)
        } else {
            (self.skips_much && !self.helpers_matter).then_some(Opcode::Br)
        }
    }
}

/// The last block holds only the program's end.
pub fn lay_out(mut drafts: Vec<Draft>, gpu: &Gpu, ends_terminated_fibers: bool) -> Vec<MachineBlock> {
    thread_jumps(&mut drafts);
    let mut entries = entries(&drafts);
    absorb_backward_jumps(&mut drafts, &mut entries);
    let last_loop_end =
        (0..drafts.len()).rev().find(|&index| drafts[index].succs.iter().any(|&succ| succ <= index));
    let helpers_matter = helpers_matter(&drafts);
    let mut work_left: usize = drafts.iter().flat_map(|draft| &draft.body).map(work).sum();
    let mut furthest_target = 0;
    let mut out = Writer { blocks: Vec::new(), starts: vec![0; drafts.len() + 1], edges: Vec::new() };
    let end = drafts.len();
    for (index, mut draft) in drafts.into_iter().enumerate().filter(|(index, _)| entries[*index] > 0) {
        let next = (index + 1..end).find(|&next| entries[next] > 0);
        out.starts[index] = out.blocks.len();
        out.blocks.push(MachineBlock { in_preamble: draft.in_preamble, ..MachineBlock::default() });
        let loop_follows = Some(index) <= last_loop_end;
        let is_passed_by_all = furthest_target <= index && !loop_follows;
        furthest_target = draft.succs.iter().copied().fold(furthest_target, usize::max);
        if !draft.body.iter().any(|line| line.is(Opcode::Kill)) {
            work_left -= draft.body.iter().map(work).sum::<usize>();
            out.current().lines = std::mem::take(&mut draft.body);
        }
        let last_quad_read = draft.body.iter().rposition(|line| line.instr.opcode.reads_quad());
        for (place, line) in std::mem::take(&mut draft.body).into_iter().enumerate() {
            let kill = line.is(Opcode::Kill).then(|| Kill {
                terminates: line.terminates,
                helpers_matter: helpers_matter[index] || Some(place) < last_quad_read,
                loop_follows,
                skips_much: is_passed_by_all && work_left > LEAST_SKIPPED,
            });
            work_left -= work(&line);
            let exit = kill.and_then(|kill| kill.exit(gpu, ends_terminated_fibers));
            let exit = exit.map(|opcode| (opcode, line.clone()));
            out.push(line);
            if let Some((opcode, mut branch)) = exit {
                branch.instr.opcode = opcode;
                branch.terminates = false;
                out.jump(branch, end, opcode == Opcode::Br);
                out.fall_into_new_block();
            }
        }
        out.leave(draft, next);
    }
    out.starts[end] = out.blocks.len() - 1;
    out.finish()
}

struct Writer {
    blocks: Vec<MachineBlock>,
    /// The first block of each draft; one more entry stands for the program's end.
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

/// An edge from a block that has been written to a draft that may not have been.
struct Edge {
    from: usize,
    to_draft: usize,
    /// The block's last line jumps there, and does not just fall through.
    is_taken: bool,
}

impl Writer {
    fn current(&mut self) -> &mut MachineBlock {
        let last = self.blocks.len() - 1;
        &mut self.blocks[last]
    }

    fn push(&mut self, line: Line) {
        self.current().lines.push(line);
    }

    fn jump(&mut self, line: Line, to_draft: usize, diverges: bool) {
        self.push(line);
        self.current().diverges = diverges;
        self.edges.push(Edge { from: self.blocks.len() - 1, to_draft, is_taken: true });
    }

    fn fall_into(&mut self, to_draft: usize) {
        self.edges.push(Edge { from: self.blocks.len() - 1, to_draft, is_taken: false });
    }

    fn fall_into_new_block(&mut self) {
        let (next, in_preamble) = (self.blocks.len(), self.current().in_preamble);
        self.current().succs.push(next);
        self.blocks.push(MachineBlock { in_preamble, ..MachineBlock::default() });
    }

    fn leave(&mut self, Draft { mut exit, succs, diverges, predicated, .. }: Draft, next: Option<usize>) {
        match succs[..] {
            [] => {
                self.fall_into_new_block();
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
                    self.fall_into_new_block();
                    self.jump(Line::bare(Opcode::Jump, Flags::empty(), origin), other, false);
                }
            }
        }
    }

    fn finish(mut self) -> Vec<MachineBlock> {
        for Edge { from, to_draft, is_taken } in self.edges {
            let block = &mut self.blocks[from];
            block.succs.push(self.starts[to_draft]);
            if let Some(line) = block.lines.last_mut().filter(|_| is_taken) {
                line.target = Some(self.starts[to_draft]);
            }
        }
        self.blocks
    }
}
