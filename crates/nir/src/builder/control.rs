//! Building ifs and loops, and the phis that carry values out of them.

use smallvec::smallvec;

use super::Builder;
use crate::ir::*;

/// An `if` or a loop that is being built.
pub(super) struct Frame {
    /// The enclosing list, up to and including the block before this node.
    outer: Vec<Node>,
    kind: FrameKind,
}

enum FrameKind {
    If {
        condition: Value,
        then_body: Option<Vec<Node>>,
    },
    /// Each phi of the header, with its value in the next iteration.
    Loop {
        carried: Vec<(Value, Value)>,
    },
}

impl Builder<'_> {
    /// Ends the open block, and with it the innermost list.
    fn finish_list(&mut self) -> Vec<Node> {
        let block = self.func.blocks.push(Block { insts: std::mem::take(&mut self.open) });
        self.nodes.push(Node::Block(block));
        std::mem::take(&mut self.nodes)
    }

    fn push_frame(&mut self, kind: FrameKind) {
        let outer = self.finish_list();
        self.frames.push(Frame { outer, kind });
    }

    pub fn push_if(&mut self, condition: Value) {
        self.push_frame(FrameKind::If { condition, then_body: None });
    }

    pub fn push_else(&mut self) {
        let body = self.finish_list();
        match self.frames.last_mut() {
            Some(Frame { kind: FrameKind::If { then_body, .. }, .. }) => *then_body = Some(body),
            _ => unreachable!("push_else follows push_if"),
        }
    }

    pub fn pop_if(&mut self) {
        let body = self.finish_list();
        let Some(Frame { outer, kind: FrameKind::If { condition, then_body } }) = self.frames.pop() else {
            unreachable!("pop_if follows push_if")
        };
        let (then_body, else_body) = match then_body {
            Some(then_body) => (then_body, body),
            None => (body, self.finish_list()),
        };
        self.last_arms = Some([Node::last_block(&then_body), Node::last_block(&else_body)]);
        self.nodes = outer;
        self.nodes.push(Node::If(If { condition, then_body, else_body, hint: None, origin: self.origin }));
    }

    /// Merges a value from each arm of the `if` that was just closed.
    pub fn if_phi(&mut self, then_value: Value, else_value: Value) -> Value {
        let [then_block, else_block] = self.last_arms.expect("if_phi follows pop_if");
        let phi = Phi { srcs: smallvec![(then_block, then_value), (else_block, else_value)] };
        let value = self.insert(InstKind::Phi(phi), Def { divergent: true, ..self[then_value].def });
        self.hoist_phis();
        value
    }

    /// Puts the phis of the open block before its other instructions.
    pub(super) fn hoist_phis(&mut self) {
        self.open.sort_by_cached_key(|&value| !self.func[value].is_phi());
    }

    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        self.push_if(condition);
        then(self);
        self.pop_if();
    }

    /// An `if` that gives the value of the arm taken.
    pub fn if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.push_if(condition);
        let then_value = then(self);
        self.push_else();
        let else_value = otherwise(self);
        self.pop_if();
        self.if_phi(then_value, else_value)
    }

    pub fn push_loop(&mut self) {
        self.push_frame(FrameKind::Loop { carried: Vec::new() });
    }

    /// A value that is `initial` in the first iteration, and then what [`Self::set_next`] gave it.
    ///
    /// Call it at the top of a loop that has no `continue`.
    pub fn loop_phi(&mut self, initial: Value) -> Value {
        let phi = self.insert(InstKind::Phi(Phi::default()), Def { divergent: true, ..self[initial].def });
        self.hoist_phis();
        let Some(Frame { outer, kind: FrameKind::Loop { carried } }) = self.frames.last_mut() else {
            unreachable!("loop_phi follows push_loop")
        };
        self.func[phi].kind = InstKind::Phi(Phi { srcs: smallvec![(Node::last_block(outer), initial)] });
        carried.push((phi, phi));
        phi
    }

    pub fn set_next(&mut self, phi: Value, next: Value) {
        for frame in &mut self.frames {
            if let FrameKind::Loop { carried } = &mut frame.kind {
                carried.iter_mut().filter(|entry| entry.0 == phi).for_each(|entry| entry.1 = next);
            }
        }
    }

    /// Closes the loop. A value made before all of its breaks can be used after it as it is.
    pub fn pop_loop(&mut self) {
        let body = self.finish_list();
        let Some(Frame { outer, kind: FrameKind::Loop { carried } }) = self.frames.pop() else {
            unreachable!("pop_loop follows push_loop")
        };
        let latch = Node::last_block(&body);
        for (value, next) in carried {
            if let (None, Some(phi)) = (self.func.jump(latch), self.func[value].as_phi_mut()) {
                phi.srcs.push((latch, next));
            }
        }
        self.nodes = outer;
        self.nodes.push(Node::Loop(Loop { body, hint: None, divergent: true, origin: self.origin }));
    }

    /// Continues with a list of nodes that is in no other place. No phi may name its last block.
    pub(crate) fn splice(&mut self, list: Vec<Node>) {
        let (first, last) = (Node::first_block(&list), Node::last_block(&list));
        self.open.append(&mut self.func[first].insts);
        self.func[first].insts = std::mem::take(&mut self.open);
        self.open = std::mem::take(&mut self.func[last].insts);
        self.nodes.extend(list);
        self.nodes.pop();
    }

    /// The `if` or loop that was just closed.
    pub fn last_node(&mut self) -> Option<&mut Node> {
        self.nodes.last_mut()
    }

    pub fn insert_jump(&mut self, jump: Jump) {
        self.insert(InstKind::Jump(jump), Def::NONE);
    }

    pub fn break_if(&mut self, condition: Value) {
        self.if_then(condition, |b| b.insert_jump(Jump::Break));
    }
}
