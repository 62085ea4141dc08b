//! The forward sweep on which most passes are built.

use std::mem::take;

use super::Builder;
use crate::ir::*;

/// What becomes of an instruction that [`Function::rewrite`] visits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rewrite {
    Keep,
    /// It stays, and was edited in place. It gains what the builder has absorbed.
    Changed,
    /// It goes, and its uses read this value, of the same shape, instead. That gains its origin.
    Replace(Value),
    /// It goes; nothing uses it.
    Remove,
}

impl Rewrite {
    /// This outcome, or if it is `Keep`, that of `next`.
    #[inline]
    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::Keep { next() } else { self }
    }
}

impl From<Option<Value>> for Rewrite {
    fn from(replacement: Option<Value>) -> Self {
        replacement.map_or(Self::Keep, Self::Replace)
    }
}

impl Function {
    /// Visits each instruction in program order, and says whether anything changed.
    ///
    /// `visit` sees sources already replaced, but for those that reach a phi round a loop. What it builds
    /// goes before the instruction, takes its origin and float controls, and is not visited. Control flow
    /// may be built anywhere but at a phi. The function's body and blocks are out of reach meanwhile.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Rewrite) -> bool {
        self.rewrite_in_blocks(|b, _, value| visit(b, value))
    }

    /// [`Self::rewrite`], where `visit` is also told the block that the instruction was in.
    pub fn rewrite_in_blocks(
        &mut self,
        mut visit: impl FnMut(&mut Builder, BlockId, Value) -> Rewrite,
    ) -> bool {
        self.sweep(&mut visit)
    }

    fn sweep(&mut self, visit: Visit) -> bool {
        let mut body = take(&mut self.body);
        let size = self.insts.len();
        let mut sweep = Sweep {
            builder: Builder::new(self),
            visit,
            replacements: Vec::new(),
            phis: Vec::new(),
            changed: false,
        };
        sweep.list(&mut body);
        let Sweep { replacements, phis, changed, .. } = sweep;
        self.body = body;
        if !replacements.is_empty() {
            for phi in phis {
                self[phi].for_each_src_mut(|src| *src = resolve(&replacements, *src));
            }
        }
        changed || self.insts.len() != size
    }
}

/// Not generic: a copy of the sweep for each pass would add 300 kB to the page's wasm.
type Visit<'v> = &'v mut dyn FnMut(&mut Builder, BlockId, Value) -> Rewrite;

struct Sweep<'f, 'v> {
    builder: Builder<'f>,
    visit: Visit<'v>,
    /// What stands for each value. It is empty until something is replaced.
    replacements: Vec<Value>,
    phis: Vec<Value>,
    changed: bool,
}

#[inline]
fn resolve(replacements: &[Value], mut value: Value) -> Value {
    while let Some(&next) = replacements.get(value.as_u32() as usize).filter(|&&next| next != value) {
        value = next;
    }
    value
}

impl Sweep<'_, '_> {
    fn list(&mut self, list: &mut Vec<Node>) {
        let mut inserted = Vec::new();
        for (i, node) in list.iter_mut().enumerate() {
            match node {
                Node::Block(block) => {
                    self.block(*block);
                    if !self.builder.nodes.is_empty() {
                        inserted.push((i, take(&mut self.builder.nodes)));
                    }
                }
                Node::If(branch) => {
                    branch.condition = resolve(&self.replacements, branch.condition);
                    self.list(&mut branch.then_body);
                    self.list(&mut branch.else_body);
                }
                Node::Loop(repeat) => self.list(&mut repeat.body),
            }
        }
        if !inserted.is_empty() {
            let mut inserted = inserted.into_iter().peekable();
            for (i, node) in take(list).into_iter().enumerate() {
                list.extend(inserted.next_if(|entry| entry.0 == i).into_iter().flat_map(|entry| entry.1));
                list.push(node);
            }
        }
    }

    fn block(&mut self, block: BlockId) {
        let mut old = take(&mut self.builder.func[block].insts);
        self.builder.open.reserve(old.len());
        let phi_count = old.iter().take_while(|&&value| self.builder[value].is_phi()).count();
        if phi_count > 0 {
            old[..phi_count].iter().for_each(|&phi| self.inst(block, phi));
            self.builder.hoist_phis();
            let func = &*self.builder.func;
            self.phis.extend(self.builder.open.iter().take_while(|&&value| func[value].is_phi()));
        }
        old[phi_count..].iter().for_each(|&value| self.inst(block, value));
        debug_assert!(self.builder.frames.is_empty(), "an if or a loop was left open");
        old.clear();
        self.builder.func[block].insts = std::mem::replace(&mut self.builder.open, old);
    }

    #[inline]
    fn inst(&mut self, block: BlockId, value: Value) {
        let inst = &mut self.builder.func[value];
        if !self.replacements.is_empty() {
            inst.for_each_src_mut(|src| *src = resolve(&self.replacements, *src));
        }
        self.builder.origin = inst.origin;
        self.builder.stamp = inst.stamp.heir();
        self.builder.flags =
            inst.as_alu().map_or(AluFlags::empty(), |alu| alu.flags & AluFlags::FLOAT_CONTROLS);
        let outcome = (self.visit)(&mut self.builder, block, value);
        self.changed |= outcome != Rewrite::Keep;
        match outcome {
            Rewrite::Replace(new) if new != value => self.replace(value, new),
            Rewrite::Remove => {}
            Rewrite::Changed => {
                self.builder.func[value].origin = self.builder.origin;
                self.builder.open.push(value);
            }
            _ => self.builder.open.push(value),
        }
    }

    fn replace(&mut self, old: Value, new: Value) {
        debug_assert!(
            self.builder[old].def.same_shape(self.builder[new].def),
            "{}",
            self.builder[old].name()
        );
        let origin = self.builder.origin;
        self.builder.absorb_origin(new, origin);
        if self.replacements.is_empty() {
            self.replacements.extend(self.builder.insts.keys());
        }
        self.replacements[old.as_u32() as usize] = new;
    }
}
