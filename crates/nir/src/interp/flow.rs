//! Runs structured control flow for a set of lanes.

use std::mem::take;

use super::{Lane, Machine, Result};
use crate::*;

/// The lanes that have jumped, and wait for the rest of the innermost loop's iteration.
#[derive(Default)]
pub struct Exits {
    broken: Vec<Lane>,
    continued: Vec<Lane>,
    /// These wait for the end of the function.
    pub returned: Vec<Lane>,
}

pub fn merge(mut lanes: Vec<Lane>, more: Vec<Lane>) -> Vec<Lane> {
    lanes.extend(more);
    lanes.sort();
    lanes
}

impl Machine<'_> {
    /// Gives the lanes that reach the end of the list. Lanes are always in order.
    pub(super) fn run_list(
        &mut self,
        list: &[Node],
        mut active: Vec<Lane>,
        exits: &mut Exits,
    ) -> Result<Vec<Lane>> {
        for node in list {
            if active.is_empty() {
                break;
            }
            active = match node {
                Node::Block(block) => self.run_block(*block, active, exits)?,
                Node::If(branch) => {
                    let (taken, others) =
                        active.iter().partition(|&&lane| self.get(branch.condition, lane) != 0);
                    let taken = self.run_list(&branch.then_body, taken, exits)?;
                    merge(taken, self.run_list(&branch.else_body, others, exits)?)
                }
                Node::Loop(repeat) => self.run_loop(repeat, active, exits)?,
            };
        }
        Ok(active)
    }

    fn run_loop(&mut self, repeat: &Loop, mut active: Vec<Lane>, outer: &mut Exits) -> Result<Vec<Lane>> {
        let mut exits = Exits::default();
        while !active.is_empty() {
            self.spend(1, repeat.origin)?;
            let finished = self.run_list(&repeat.body, active, &mut exits)?;
            active = merge(finished, take(&mut exits.continued));
        }
        outer.returned.extend(exits.returned);
        Ok(merge(active, exits.broken))
    }

    fn run_block(&mut self, block: BlockId, mut active: Vec<Lane>, exits: &mut Exits) -> Result<Vec<Lane>> {
        let insts = &self.func[block].insts;
        // The budget is only looked at in loops, as those are what the message should point to.
        self.steps += (insts.len() * active.len().div_ceil(self.wave_size())) as u64;
        self.watcher.iter_mut().for_each(|watcher| watcher.entered(self.frame.id, block));
        insts.iter().try_for_each(|&value| self.execute(value, &mut active))?;
        for i in 0..self.frame.cfg.successors(block).len() {
            self.cross_edge(block, self.frame.cfg.successors(block)[i], &active);
        }
        match self.func.jump(block) {
            None => return Ok(active),
            Some(Jump::Break) => exits.broken.extend(active),
            Some(Jump::Continue) => exits.continued.extend(active),
            Some(Jump::Return) => exits.returned.extend(active),
            Some(Jump::Halt) => {}
        }
        Ok(Vec::new())
    }

    /// Sets the phis of `to`, all at once.
    fn cross_edge(&mut self, from: BlockId, to: BlockId, active: &[Lane]) {
        let func = self.func;
        let copies = func.phis(to).filter_map(|phi| Some((phi, func[phi].as_phi()?.src(from)?)));
        let mut incoming = Vec::new();
        for (phi, source) in copies {
            for scalar in func.channels(phi) {
                let (from, to) = (self.row(source.channel(scalar.component)).start, self.row(scalar).start);
                incoming.extend(active.iter().map(|&lane| (to + lane, self.file[from + lane])));
            }
        }
        incoming.into_iter().for_each(|(place, raw)| self.file[place] = raw);
    }
}
