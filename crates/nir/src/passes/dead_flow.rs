//! Removes control flow whose outcome is known.

use super::splice::{append, mend, resolve_phis};
use crate::*;

/// Inlines ifs with a constant condition and loops that never repeat, and drops code that cannot be reached.
///
/// It needs conditions to be folded already. Phis that lose their choice become copies, and a value whose
/// definition has gone becomes undefined.
pub fn remove_dead_control_flow(func: &mut Function) -> bool {
    let body = std::mem::take(&mut func.body);
    let mut pruner = Pruner { func, changed: false, jumps: Jumps::default() };
    let (body, _) = pruner.list(body);
    pruner.drop_final_jump(&body, Jump::Return);
    let changed = pruner.changed;
    func.body = body;
    if changed {
        mend(func);
    }
    changed
}

/// The jumps seen so far in the innermost loop.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: usize,
    continues: usize,
}

struct Pruner<'a> {
    func: &'a mut Function,
    changed: bool,
    jumps: Jumps,
}

impl Pruner<'_> {
    /// The new list, and whether control can reach its end.
    fn list(&mut self, list: Vec<Node>) -> (Vec<Node>, bool) {
        let mut kept = Vec::with_capacity(list.len());
        let mut rest = list.into_iter();
        while let Some(node) = rest.next() {
            let next = rest.as_slice().first().and_then(Node::as_block);
            let goes_on = match (node, next) {
                (Node::If(branch), Some(join)) => self.branch(branch, join, &mut kept),
                (Node::Loop(repeat), Some(exit)) => self.repeat(repeat, exit, &mut kept),
                (block, _) => self.block(block, &mut kept),
            };
            if !goes_on {
                // A list must end in a block, even one that nothing reaches.
                if kept.last().is_some_and(|last| last.as_block().is_none()) {
                    let end = Node::last_block(rest.as_slice());
                    self.changed |= !std::mem::take(&mut self.func[end].insts).is_empty();
                    kept.extend(rest.next_back());
                }
                self.changed |= rest.len() > 0;
                return (kept, false);
            }
        }
        (kept, true)
    }

    fn block(&mut self, node: Node, kept: &mut Vec<Node>) -> bool {
        let jump = node.as_block().and_then(|block| self.func.jump(block));
        self.jumps.breaks += usize::from(jump == Some(Jump::Break));
        self.jumps.continues += usize::from(jump == Some(Jump::Continue));
        append(self.func, kept, node);
        jump.is_none()
    }

    fn inline(&mut self, body: Vec<Node>, after: BlockId, kept: &mut Vec<Node>) {
        resolve_phis(self.func, after, Node::last_block(&body));
        body.into_iter().for_each(|node| append(self.func, kept, node));
        self.changed = true;
    }

    fn branch(&mut self, branch: If, join: BlockId, kept: &mut Vec<Node>) -> bool {
        if let Some(condition) = self.func.constant(branch.condition) {
            let (taken, goes_on) =
                self.list(if condition != 0 { branch.then_body } else { branch.else_body });
            self.inline(taken, join, kept);
            return goes_on;
        }
        let (then_body, then_goes_on) = self.list(branch.then_body);
        let (else_body, else_goes_on) = self.list(branch.else_body);
        kept.push(Node::If(If { then_body, else_body, ..branch }));
        then_goes_on || else_goes_on
    }

    fn repeat(&mut self, repeat: Loop, exit: BlockId, kept: &mut Vec<Node>) -> bool {
        let outer = std::mem::take(&mut self.jumps);
        let (body, _) = self.list(repeat.body);
        let Jumps { breaks, continues } = std::mem::replace(&mut self.jumps, outer);
        if (breaks, continues) == (1, 0) && self.drop_final_jump(&body, Jump::Break) {
            resolve_phis(self.func, Node::first_block(&body), Node::last_block(kept));
            self.inline(body, exit, kept);
        } else {
            self.drop_final_jump(&body, Jump::Continue);
            kept.push(Node::Loop(Loop { body, ..repeat }));
        }
        breaks > 0
    }

    fn drop_final_jump(&mut self, list: &[Node], jump: Jump) -> bool {
        let last = Node::last_block(list);
        let found = self.func.jump(last) == Some(jump);
        if found {
            self.func[last].insts.pop();
            self.changed = true;
        }
        found
    }
}
