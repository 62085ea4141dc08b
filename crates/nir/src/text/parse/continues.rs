//! Lowers `loop { BODY } continue { TAIL }`, which the IR has no node for.
//!
//! BODY becomes a loop that runs once, so that `continue` is a `break` out of it. A real `break` sets a flag too.

use crate::passes::demote_to_registers;
use crate::*;

/// The parser has put an empty loop between each BODY and its TAIL; `dividers` are those loops' blocks, in order.
pub fn lower(func: &mut Function, dividers: &[BlockId]) {
    demote_to_registers(func);
    let flag = func.new_register(Def::BOOL);
    func.build(Cursor::Start, |b| b.place(flag));
    let is_divider = |node: &Node| match node {
        Node::Loop(empty) => dividers.binary_search(&Node::first_block(&empty.body)).is_ok(),
        _ => false,
    };
    let mut body = std::mem::take(&mut func.body);
    visit_nodes_mut(&mut body, &mut |node| {
        if let Node::Loop(repeat) = node
            && let Some(divider) = repeat.body.iter().position(is_divider)
        {
            let tail = repeat.body.split_off(divider + 1);
            repeat.body.pop();
            repeat.body = run_once(func, std::mem::take(&mut repeat.body), flag, repeat.origin);
            repeat.body.extend(tail);
        }
    });
    func.body = body;
}

/// The nodes that stand for BODY. They end in an `if`, so a block must follow.
fn run_once(func: &mut Function, body: Vec<Node>, flag: Value, origin: Origin) -> Vec<Node> {
    redirect_jumps(func, &body, flag);
    let last = Node::last_block(&body);
    if func.jump(last).is_none() {
        func.extend_block(last, |b| b.insert_jump(Jump::Break));
    }
    let [before, after, leave, stay] = [(); 4].map(|()| func.new_block());
    set_flag(func, before, flag, false);
    let condition = func.extend_block(after, |b| b.load_reg(flag));
    func.extend_block(leave, |b| b.insert_jump(Jump::Break));
    let then_body = vec![Node::Block(leave)];
    let else_body = vec![Node::Block(stay)];
    vec![
        Node::Block(before),
        Node::Loop(Loop { body, hint: None, divergent: true, origin }),
        Node::Block(after),
        Node::If(If { condition, then_body, else_body, hint: None, origin }),
    ]
}

fn redirect_jumps(func: &mut Function, list: &[Node], flag: Value) {
    for node in list {
        match *node {
            Node::Block(block) => match func.jump(block) {
                Some(Jump::Break) => set_flag(func, block, flag, true),
                Some(Jump::Continue) => {
                    func[block].insts.pop();
                    func.extend_block(block, |b| b.insert_jump(Jump::Break));
                }
                _ => {}
            },
            Node::If(ref branch) => {
                redirect_jumps(func, &branch.then_body, flag);
                redirect_jumps(func, &branch.else_body, flag);
            }
            Node::Loop(_) => {}
        }
    }
}

fn set_flag(func: &mut Function, block: BlockId, flag: Value, value: bool) {
    func.extend_block(block, |b| {
        let value = b.imm_bool(value);
        b.store_reg(flag, value);
    });
}
