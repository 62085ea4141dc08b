//! Loop rotation: moves a loop's test from its top to its bottom.

use super::convert_to_lcssa;
use super::duplicate::{Copies, size};
use super::flatten::cost;
use super::splice::{any_inst, append, resolve_phis};
use super::unroll::{Carried, carried, shape_at};
use crate::*;

/// The most instructions that a test may take, since it is written twice.
const LONGEST_TEST: usize = 3;
/// A longer loop gains too little by the iteration to pay for a guard.
const SHORT_LOOP: usize = 32;
/// The guard nests a loop one branch deeper, and a deep branch stack costs waves.
const DEEPEST: u32 = 5;

/// Turns `while (c) body` into `if (c) do body while (c)`.
///
/// An iteration then takes one branch in place of two, and the body fills the wait for the condition. The guard is
/// left for [`super::optimize`] to remove where the first test is known. It needs scalar phis, and leaves copies.
pub fn rotate_loops(func: &mut Function) -> bool {
    let mut has_work = false;
    visit_nodes(&func.body, &mut |node| {
        has_work |= matches!(node, Node::Loop(repeat) if starts_with_test(func, &repeat.body))
    });
    if has_work {
        convert_to_lcssa(func);
        let mut body = std::mem::take(&mut func.body);
        rotate_list(func, &mut body, 0);
        func.body = body;
    }
    has_work
}

fn rotate_list(func: &mut Function, list: &mut [Node], depth: u32) {
    for i in (1..list.len()).filter(|_| depth < DEEPEST) {
        let is_loop = matches!(list[i], Node::Loop(_));
        list[i].lists_mut().for_each(|inner| rotate_list(func, inner, depth + 1 + u32::from(is_loop)));
        if let [Node::Block(before), Node::Loop(repeat), Node::Block(exit), ..] = &list[i - 1..]
            && starts_with_test(func, &repeat.body)
            && func.jump(*before).is_none()
            && let Some(carried) = carried(func, &repeat.body, *before)
            && (size(func, &repeat.body) <= SHORT_LOOP || is_entered(func, &repeat.body, &carried))
            && let Some(guarded) = rotated(func, repeat.clone(), &carried, *before, *exit)
        {
            list[i] = Node::If(guarded);
        }
    }
}

/// Whether a body starts with a little arithmetic and `if (c) break`, and goes round only from its end.
fn starts_with_test(func: &Function, body: &[Node]) -> bool {
    let [Node::Block(header), Node::If(_), rest @ ..] = body else { return false };
    let Some(shape) = shape_at(func, body, 1) else { return false };
    let only_breaks = matches!(shape.leaving_arm, [Node::Block(block)] if func[*block].insts.len() == 1);
    let is_copyable = |inst: &Inst| inst.def.exists() && inst.as_deref().is_none();
    let price =
        |inst: &Inst| if inst.is_phi() { Some(0) } else { cost(func, inst).filter(|_| is_copyable(inst)) };
    let test: Option<usize> = func[*header].insts.iter().map(|&value| price(&func[value])).sum();
    let has_work = |list: &[Node]| any_inst(func, list, &|inst| !inst.is_phi() && inst.as_const().is_none());
    only_breaks
        && test.is_some_and(|test| test <= LONGEST_TEST)
        && (has_work(rest) || has_work(shape.staying_arm))
        && [body, shape.staying_arm].iter().all(|list| func.jump(Node::last_block(list)).is_none())
        && !any_inst(func, body, &|inst| matches!(inst.kind, InstKind::Jump(jump) if jump != Jump::Break))
}

/// Whether the first test is known to pass, so that no guard will stay.
fn is_entered(func: &Function, body: &[Node], carried: &[Carried]) -> bool {
    shape_at(func, body, 1).is_some_and(|shape| shape.leaves_at_once(func, carried) == Some(false))
}

/// The guard, with the loop inside. The header keeps its instructions, for whatever else in the body reads them.
fn rotated(
    func: &mut Function,
    repeat: Loop,
    carried: &[Carried],
    before: BlockId,
    exit: BlockId,
) -> Option<If> {
    let Loop { body: old, .. } = &repeat;
    let [Node::Block(header), Node::If(test), tail @ ..] = &old[..] else { return None };
    let shape = shape_at(func, old, 1)?;
    let (leaving, latch) = (Node::first_block(shape.leaving_arm), Node::last_block(old));
    let arms = |leaves: Vec<Node>, stays: Vec<Node>, condition| {
        let (then_body, else_body) = if shape.leaves_if { (leaves, stays) } else { (stays, leaves) };
        If { condition, then_body, else_body, hint: None, origin: test.origin }
    };

    // What follows the loop may read these with no phi, and can now be reached without passing the header.
    let is_literal = |value: &Value| matches!(func[*value].kind, InstKind::Const(_) | InstKind::Undef);
    let (literals, rest): (Vec<_>, _) = func[*header].insts.iter().copied().partition(is_literal);
    func[*header].insts = rest;
    func[before].insts.extend(literals);
    let first = copy_test(func, *header, before, carried.iter().map(|entry| (entry.phi, entry.initial)));
    let again = copy_test(func, *header, latch, carried.iter().map(|entry| (entry.phi, entry.next)));
    let [entering, skipping, staying, new_latch, after] = [(); 5].map(|()| func.new_block());

    // A phi of the exit now chooses between the guard and the loop, whose own exits meet in a copy of it.
    for value in func.phis(exit).collect::<Vec<_>>() {
        let mut inner = func[value].clone();
        let left = inner.as_phi_mut()?.srcs.iter_mut().find(|(from, _)| *from == leaving)?;
        let skipped = first.of(left.1);
        left.1 = again.of(left.1);
        let inner = func.insts.push(inner);
        func[after].insts.push(inner);
        func[value].as_phi_mut()?.srcs = [(skipping, skipped), (after, inner)].into_iter().collect();
    }

    // Joining two blocks keeps the later one's id, so the header's phis move on to whichever block comes first.
    resolve_phis(func, Node::first_block(tail), Node::last_block(shape.staying_arm));
    let mut body = vec![Node::Block(*header)];
    shape.staying_arm.iter().chain(tail).for_each(|node| append(func, &mut body, node.clone()));
    let bottom = arms(vec![Node::Block(leaving)], vec![Node::Block(staying)], again.of(test.condition));
    body.extend([Node::If(bottom), Node::Block(new_latch)]);
    for entry in carried {
        func[entry.phi].as_phi_mut()?.srcs =
            [(entering, entry.initial), (new_latch, entry.next)].into_iter().collect();
    }
    let inner = Loop { body, ..repeat };
    let looping = vec![Node::Block(entering), Node::Loop(inner), Node::Block(after)];
    Some(arms(vec![Node::Block(skipping)], looping, first.of(test.condition)))
}

/// Appends to a block what the header computes, given these values for its phis.
fn copy_test(
    func: &mut Function,
    header: BlockId,
    to: BlockId,
    phis: impl Iterator<Item = (Value, Value)>,
) -> Copies {
    let mut copies = Copies::default();
    copies.values.extend(phis);
    let computed = func[header].insts[copies.values.len()..].to_vec();
    for value in computed {
        let mut inst = func[value].clone();
        inst.for_each_src_mut(|src| *src = copies.of(*src));
        let copy = func.insts.push(inst);
        func[to].insts.push(copy);
        copies.values.insert(value, copy);
    }
    copies
}
