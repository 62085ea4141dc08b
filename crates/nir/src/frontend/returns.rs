//! Replaces early returns by a flag that the rest of the function is guarded with.

use super::Result;
use crate::passes::demote_to_registers;
use crate::*;

/// The code after a possible return goes into the else arm of a test of the flag, so that it nests one deeper each
/// time. After this many the nest is closed, and a new one begins beside it.
const LONGEST_NEST: usize = 32;

/// Removes every `jump`, which is `return` or `halt`. The function is left with registers in the place of phis.
pub fn lower(func: &mut Function, jump: Jump) -> Result {
    let last = Node::last_block(&func.body);
    if func.jump(last) == Some(jump) {
        func[last].insts.pop();
    }
    if func.block_order().iter().all(|&block| func.jump(block) != Some(jump)) {
        return Ok(());
    }
    demote_to_registers(func);
    let flag = func.new_register(Def::BOOL);
    func.build(Cursor::Start, |b| {
        b.place(flag);
        let no = b.imm_bool(false);
        b.store_reg(flag, no);
    });
    let mut body = std::mem::take(&mut func.body);
    let outcome = Lowering { func, flag, jump }.list(&mut body, false, 0);
    func.body = body;
    outcome.map(drop)
}

struct Lowering<'a> {
    func: &'a mut Function,
    flag: Value,
    jump: Jump,
}

impl Lowering<'_> {
    /// Whether the list can have returned by its end.
    fn list(&mut self, list: &mut Vec<Node>, in_loop: bool, depth: usize) -> Result<bool> {
        let mut may_return = false;
        let mut rest = std::mem::take(list).into_iter();
        while let Some(mut node) = rest.next() {
            let (is_loop, origin) = match &node {
                Node::Block(block) => {
                    may_return |= self.block(*block, in_loop);
                    list.push(node);
                    continue;
                }
                Node::If(branch) => (false, branch.origin),
                Node::Loop(repeat) => (true, repeat.origin),
            };
            if depth >= limits::NESTING {
                return Err(Diagnostic::new(
                    origin,
                    format!("early returns nest past the limit of {}", limits::NESTING),
                ));
            }
            let returns = node
                .lists_mut()
                .try_fold(false, |any, inner| Ok(self.list(inner, in_loop || is_loop, depth + 1)? | any))?;
            may_return |= returns;
            list.push(node);
            if returns && in_loop && is_loop {
                let leave = self.func.new_block();
                self.func.extend_block(leave, |b| b.insert_jump(Jump::Break));
                let stay = self.empty_list();
                self.branch_on_flag(list, vec![Node::Block(leave)], stay, origin);
            } else if returns && !in_loop {
                for mut nest in self.nests(rest.by_ref()) {
                    self.list(&mut nest, false, depth + 1)?;
                    let nothing = self.empty_list();
                    self.branch_on_flag(list, nothing, nest, origin);
                }
                list.extend(self.empty_list());
            }
        }
        Ok(may_return)
    }

    /// Cuts a list into lists that each have few enough nodes that can return.
    fn nests(&mut self, nodes: impl Iterator<Item = Node>) -> Vec<Vec<Node>> {
        let (mut nests, mut nest, mut returning) = (Vec::new(), Vec::new(), 0);
        for node in nodes {
            if node.as_block().is_some() && returning == LONGEST_NEST {
                nest.extend(self.empty_list());
                nests.push(std::mem::take(&mut nest));
                returning = 0;
            }
            let mut returns = false;
            visit_nodes(std::slice::from_ref(&node), &mut |inner| {
                returns |= inner.as_block().is_some_and(|block| self.func.jump(block) == Some(self.jump));
            });
            returning += usize::from(returns && node.as_block().is_none());
            nest.push(node);
        }
        nests.push(nest);
        nests
    }

    fn empty_list(&mut self) -> Vec<Node> {
        vec![Node::Block(self.func.new_block())]
    }

    fn branch_on_flag(
        &mut self,
        list: &mut Vec<Node>,
        then_body: Vec<Node>,
        else_body: Vec<Node>,
        origin: Origin,
    ) {
        let block = self.func.new_block();
        let condition = self.func.extend_block(block, |b| b.load_reg(self.flag));
        list.extend([
            Node::Block(block),
            Node::If(If { condition, then_body, else_body, hint: None, origin }),
        ]);
    }

    fn block(&mut self, block: BlockId, in_loop: bool) -> bool {
        let returns = self.func.jump(block) == Some(self.jump);
        if returns {
            self.func[block].insts.pop();
            self.func.extend_block(block, |b| {
                let yes = b.imm_bool(true);
                b.store_reg(self.flag, yes);
                if in_loop {
                    b.insert_jump(Jump::Break);
                }
            });
        }
        returns
    }
}
