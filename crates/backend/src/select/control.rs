//! Control flow: NIR's tree becomes blocks in address order.
//!
//! Both arms of a branch always get a block, so there are no critical edges, and each loop has one latch. Phis get
//! their sources last, when every block exists.

use cranelift_entity::SecondaryMap;
use isa::{Fields, Opcode};
use nir::{IntrinsicOp, Jump, Node};

use super::Selector;
use crate::error::{Error, Result};
use crate::ir::{Block, BlockId, Class, Effect, Inst, Origin, Phi, Place, Src, Value, new_value};

pub struct Flow {
    loops: Vec<Loop>,
    /// The last block so far that every fiber passes exactly once.
    top_level: BlockId,
    depth: u32,
    in_preamble: bool,
    /// Set while the current block is one that nothing leads to.
    unreachable: bool,
    pub has_loop: bool,
    /// The condition of the `if` that follows the current block.
    pub next_condition: Option<nir::Value>,
    /// The first value of the current NIR block; values are numbered in program order.
    block_start: Option<nir::Value>,
    /// For the block that ends a NIR block, which one that is.
    nir_blocks: SecondaryMap<BlockId, Option<nir::BlockId>>,
    phis: Vec<PendingPhi>,
    /// Blocks that gather the `continue`s of a loop.
    latches: Vec<BlockId>,
}

/// A phi that has no sources yet.
struct PendingPhi {
    block: BlockId,
    /// Among the block's phis.
    index: usize,
    /// The NIR phi, and which of its words this is.
    value: nir::Value,
    word: usize,
}

#[derive(Default)]
struct Loop {
    breaks: Vec<BlockId>,
    continues: Vec<BlockId>,
}

/// An `if` that is being built.
pub struct Fork {
    head: BlockId,
    first_arm: BlockId,
    ends: Vec<BlockId>,
}

impl Flow {
    pub fn new(nir: &nir::Function, entry: BlockId) -> Flow {
        let mut has_loop = false;
        nir::visit_nodes(&nir.body, &mut |node| has_loop |= matches!(node, Node::Loop(_)));
        let (loops, phis, latches, nir_blocks) = Default::default();
        Flow {
            loops,
            top_level: entry,
            depth: 0,
            in_preamble: false,
            unreachable: false,
            has_loop,
            next_condition: None,
            block_start: None,
            nir_blocks,
            phis,
            latches,
        }
    }

    pub fn is_in_current_block(&self, value: nir::Value) -> bool {
        self.block_start.is_some_and(|first| first <= value)
    }

    pub fn is_top_level(&self) -> bool {
        self.depth == 0
    }
}

impl Selector<'_> {
    pub(super) fn program(&mut self) -> Result<()> {
        let has_preamble =
            matches!(self.nir.body.get(1), Some(Node::If(branch)) if self.starts_preamble(branch));
        if (self.gpu.loads_consts_by_preamble || self.target.needs_early_preamble()) && !has_preamble {
            self.empty_preamble();
        }
        if self.target.stage == launch::Stage::TessCtrl && self.target.links_through_workgroup_memory() {
            self.synchronize(Opcode::Bar, isa::Options::GLOBAL);
        }
        self.nodes(&self.nir.body)?;
        self.origin = Origin::default();
        self.end();
        self.fill_phis();
        if let Some(entry) = self.func.blocks.values_mut().next() {
            entry.insts.splice(0..0, self.launch.drain(..));
        }
        Ok(())
    }

    fn starts_preamble(&self, branch: &nir::If) -> bool {
        self.nir.intrinsic_of(branch.condition, IntrinsicOp::PreambleStartIr3).is_some()
    }

    /// A place for later passes to load consts from. It is dropped if none does.
    fn empty_preamble(&mut self) {
        self.enter_preamble();
        let outer = self.fork(self.inst(Opcode::Shps, Fields::default()), false);
        let inner = self.fork(self.inst(Opcode::GetOne, Fields::default()), true);
        self.push(self.inst(Opcode::Shpe, Fields::default()).with_effect(Effect::BARRIER));
        self.join_without_else(inner);
        self.join_without_else(outer);
        self.leave_preamble();
    }

    fn enter_preamble(&mut self) {
        self.flow.in_preamble = true;
        self.func.blocks[self.block].in_preamble = true;
    }

    fn leave_preamble(&mut self) {
        self.flow.in_preamble = false;
        self.func.blocks[self.block].in_preamble = false;
    }

    fn nodes(&mut self, nodes: &[Node]) -> Result<()> {
        for (index, node) in nodes.iter().enumerate() {
            match node {
                Node::Block(block) => {
                    self.flow.next_condition = if let Some(Node::If(next)) = nodes.get(index + 1) {
                        Some(next.condition)
                    } else {
                        None
                    };
                    self.nir_block(*block)?;
                }
                Node::If(branch) => self.branch(branch)?,
                Node::Loop(repeat) => {
                    let header = self.begin_loop();
                    self.nodes(&repeat.body)?;
                    self.end_loop(header);
                }
            }
            // What follows a jump in the same list is dead.
            if self.flow.unreachable {
                break;
            }
        }
        Ok(())
    }

    fn nir_block(&mut self, block: nir::BlockId) -> Result<()> {
        let insts = &self.nir[block].insts;
        self.flow.block_start = insts.first().copied();
        self.func.blocks[self.block].insts.reserve(insts.len() + insts.len() / 2 + 1);
        insts.iter().try_for_each(|&value| self.instruction(value))?;
        self.flow.nir_blocks[self.block] = Some(block);
        match (self.nir.jump(block), insts.last()) {
            (Some(jump @ (Jump::Break | Jump::Continue)), _) => self.leave_iteration(jump),
            (Some(jump), Some(&value)) => {
                return Err(Error::unsupported(jump.name()).at(self.nir[value].origin));
            }
            _ => {}
        }
        Ok(())
    }

    fn branch(&mut self, branch: &nir::If) -> Result<()> {
        let is_preamble = self.starts_preamble(branch);
        if is_preamble {
            self.enter_preamble();
        }
        self.origin = Origin { nir: Some(branch.condition), ir3_line: None };
        let (skip, diverges) = self.branch_unless(branch.condition);
        let mut fork = self.fork(skip, diverges);
        self.nodes(&branch.then_body)?;
        self.otherwise(&mut fork);
        self.nodes(&branch.else_body)?;
        self.join(fork);
        if is_preamble {
            self.leave_preamble();
        }
        Ok(())
    }

    fn start_block(&mut self, preds: &[BlockId]) {
        let block = Block {
            loop_depth: self.flow.loops.len() as u32,
            in_preamble: self.flow.in_preamble,
            ..Block::default()
        };
        self.block = self.func.blocks.push(block);
        self.flow.unreachable = preds.is_empty();
        preds.iter().for_each(|&pred| self.link(pred, self.block));
        if self.flow.depth == 0 {
            self.flow.top_level = self.block;
        }
    }

    /// A branch's second successor is linked first.
    fn link(&mut self, from: BlockId, to: BlockId) {
        self.func.blocks[from].succs.insert(0, to);
        self.func.blocks[to].preds.push(from);
    }

    /// Closes the current block with a jump whose target comes later, if anything reaches it.
    fn jump_away(&mut self) -> Option<BlockId> {
        if self.flow.unreachable && !self.func.blocks[self.block].insts.is_empty() {
            return None;
        }
        self.push(self.inst(Opcode::Jump, Fields::default()));
        if std::mem::replace(&mut self.flow.unreachable, true) {
            // Nothing leads here, but every block has a way out.
            self.link(self.block, self.block);
            return None;
        }
        Some(self.block)
    }

    /// Starts the arm that runs when `skip` does not jump.
    pub(super) fn fork(&mut self, skip: Inst, diverges: bool) -> Fork {
        let head = self.block;
        self.func.blocks[head].divergent = diverges;
        self.push(skip.with_effect(Effect::BARRIER));
        self.flow.depth += 1;
        self.start_block(&[head]);
        Fork { head, first_arm: self.block, ends: Vec::new() }
    }

    pub(super) fn otherwise(&mut self, fork: &mut Fork) {
        fork.ends.extend(self.jump_away());
        self.start_block(&[fork.head]);
        debug_assert_eq!(self.func.blocks[fork.head].succs[..], [self.block, fork.first_arm]);
    }

    pub(super) fn join(&mut self, mut fork: Fork) {
        fork.ends.extend(self.jump_away());
        self.flow.depth -= 1;
        self.start_block(&fork.ends);
    }

    pub(super) fn join_without_else(&mut self, mut fork: Fork) {
        self.otherwise(&mut fork);
        self.join(fork);
    }

    pub(super) fn begin_loop(&mut self) -> BlockId {
        let before = self.jump_away();
        self.flow.depth += 1;
        self.flow.loops.push(Loop::default());
        self.start_block(before.as_slice());
        self.block
    }

    pub(super) fn leave_iteration(&mut self, jump: Jump) {
        let from = self.jump_away();
        if let Some(innermost) = self.flow.loops.last_mut() {
            let exits = if jump == Jump::Break { &mut innermost.breaks } else { &mut innermost.continues };
            exits.extend(from);
        }
    }

    /// All paths round the loop meet in one last block, so that the wave goes round as one.
    pub(super) fn end_loop(&mut self, header: BlockId) {
        let last = self.jump_away();
        let continues = self
            .flow
            .loops
            .last_mut()
            .map(|innermost| std::mem::take(&mut innermost.continues))
            .unwrap_or_default();
        let latch = if continues.is_empty() {
            last
        } else {
            self.start_block(&continues.into_iter().chain(last).collect::<Vec<_>>());
            self.flow.latches.push(self.block);
            self.jump_away()
        };
        latch.into_iter().for_each(|latch| self.link(latch, header));
        let breaks = self.flow.loops.pop().unwrap_or_default().breaks;
        self.flow.depth -= 1;
        self.start_block(&breaks);
    }

    /// Adds an instruction to the end of a block that dominates the current one.
    pub(super) fn append_to(&mut self, block: BlockId, inst: Inst) {
        if block == self.block { self.push(inst) } else { self.func.blocks[block].insert_last(inst) }
    }

    /// Starts a life that covers everything from here on, whichever way the fibers go.
    pub(super) fn declare_at_top_level(&mut self, array: Value) {
        self.append_to(self.flow.top_level, Inst::undef(array, self.origin));
    }

    /// Merges what the predecessors of the current block give, in their order.
    pub(super) fn merge(&mut self, srcs: &[Src]) -> Src {
        let dst = new_value(&mut self.func.values, Class::fiber(srcs[0].half));
        self.func.blocks[self.block].phis.push(Phi { dst, srcs: srcs.into(), origin: self.origin });
        Src::value(dst, srcs[0].half)
    }

    pub(super) fn phi(&mut self, value: nir::Value, word: usize, half: bool) -> Src {
        let index = self.func.blocks[self.block].phis.len();
        self.flow.phis.push(PendingPhi { block: self.block, index, value, word });
        self.merge(&[Src::new(Place::Nowhere, half)])
    }

    fn fill_phis(&mut self) {
        for PendingPhi { block, index, value, word } in std::mem::take(&mut self.flow.phis) {
            self.origin = self.func.blocks[block].phis[index].origin;
            self.func.blocks[block].phis[index].srcs = self.incoming(block, value, word);
        }
    }

    fn incoming(&mut self, block: BlockId, value: nir::Value, word: usize) -> smallvec::SmallVec<[Src; 2]> {
        // What a register happens to hold differs between fibers, and would break up a branch that is taken to be uniform.
        let is_half = self.is_half(self.nir.bit_size(value));
        let undefined = if self.nir[value].def.divergent {
            Src::new(Place::Nowhere, is_half)
        } else {
            Src::imm(0, is_half)
        };
        let preds = self.func.blocks[block].preds.clone();
        let from = |pred: BlockId| {
            if self.flow.latches.binary_search(&pred).is_ok() {
                let srcs = self.incoming(pred, value, word);
                self.block = pred;
                return self.merge(&srcs);
            }
            let src =
                self.flow.nir_blocks[pred].and_then(|nir_block| self.nir[value].as_phi()?.src(nir_block));
            src.map(|src| self.vector(src)[word])
                .filter(|src| src.place != Place::Nowhere)
                .unwrap_or(undefined)
        };
        preds.into_iter().map(from).collect()
    }
}
