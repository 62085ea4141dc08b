//! The webs of a program: each write of a register, joined with every read that it can reach.
//!
//! A web is what a register allocator gives one register. So two programs differ only by renaming if their webs
//! correspond one to one, however each reuses its registers.

use std::collections::BTreeMap;

use isa::check::Name;
use isa::{Gpu, Program};

use crate::liveness::{fiber_predecessors, touched};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Web(usize);

pub(super) struct Webs {
    /// By instruction, in the order of its operands.
    pub reads: Vec<Vec<Web>>,
    pub writes: Vec<Vec<Web>>,
    /// Of the registers that are read before they are written.
    pub at_entry: BTreeMap<Name, Web>,
}

/// Union-find, with path halving.
#[derive(Default)]
struct Forest {
    parents: Vec<Web>,
}

impl Forest {
    fn add(&mut self) -> Web {
        self.parents.push(Web(self.parents.len()));
        Web(self.parents.len() - 1)
    }

    fn root(&mut self, mut web: Web) -> Web {
        while self.parents[web.0] != web {
            self.parents[web.0] = self.parents[self.parents[web.0].0];
            web = self.parents[web.0];
        }
        web
    }

    fn join(&mut self, new: Web, known: Web) {
        let root = self.root(new);
        self.parents[root.0] = self.root(known);
    }
}

impl Webs {
    /// Walks back from each read, to the writes or to where another read of the register has been. The time is that
    /// of all live ranges together.
    pub fn of(program: &Program, gpu: &Gpu) -> Webs {
        let (touched, predecessors) = (touched(program, gpu), fiber_predecessors(&program.code));
        let mut forest = Forest::default();
        let mut fresh = |names: &[Name]| Vec::from_iter(names.iter().map(|_| forest.add()));
        let mut webs = Webs {
            reads: touched.iter().map(|it| fresh(&it.reads)).collect(),
            writes: touched.iter().map(|it| fresh(&it.writes)).collect(),
            at_entry: BTreeMap::new(),
        };
        let mut readers = BTreeMap::<Name, Vec<(usize, Web)>>::new();
        for (index, it) in touched.iter().enumerate() {
            it.reads
                .iter()
                .zip(&webs.reads[index])
                .for_each(|(&name, &web)| readers.entry(name).or_default().push((index, web)));
        }

        let mut live_before: Vec<Option<(Name, Web)>> = vec![None; touched.len()];
        for (name, reads) in readers {
            for (reader, web) in reads {
                let mut pending = vec![reader];
                while let Some(index) = pending.pop() {
                    if let Some((_, known)) = live_before[index].filter(|&(live, _)| live == name) {
                        forest.join(web, known);
                        continue;
                    }
                    live_before[index] = Some((name, web));
                    if index == 0 {
                        webs.at_entry.insert(name, web);
                    }
                    for &before in &predecessors[index] {
                        match touched[before].writes.iter().position(|&written| written == name) {
                            Some(operand) => forest.join(web, webs.writes[before][operand]),
                            None => pending.push(before),
                        }
                    }
                }
            }
        }
        let all = webs.reads.iter_mut().chain(&mut webs.writes).flatten().chain(webs.at_entry.values_mut());
        all.for_each(|web| *web = forest.root(*web));
        webs
    }
}
