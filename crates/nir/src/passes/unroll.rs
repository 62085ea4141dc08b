//! Unrolls loops that run a small, known number of times.

use rustc_hash::FxHashMap;

use super::duplicate::{Copies, size};
use super::splice::{any_inst, append, resolve_phis};
use crate::*;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub iterations: usize,
    /// Of all iterations together.
    pub instructions: usize,
}

/// For a loop that gains little more than its branch.
const PLAIN_LIMITS: Limits = Limits { iterations: 4, instructions: 64 };
const USUAL_LIMITS: Limits = Limits { iterations: 32, instructions: 1024 };
/// For a loop marked `unroll`.
const HINTED_LIMITS: Limits = Limits { iterations: 256, instructions: 16384 };
/// How deep an expression that steers a loop is followed.
const MAX_DEPTH: u32 = 6;

/// Unrolls completely the innermost loops whose only way out is one `if` with a `break`, on a counter.
///
/// The trip count comes from running the exit condition on constants, not from induction variables in closed
/// form, so any operation may step the counter. It needs folded constants and scalar phis, and leaves copies.
pub fn unroll_loops(func: &mut Function) -> bool {
    unroll(func, Policy::Eager)
}

/// For code in which a driver has unrolled what it thought worth it: only loops that index a local array, or that are tiny.
pub fn unroll_remaining_loops(func: &mut Function) -> bool {
    unroll(func, Policy::Remaining)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Policy {
    Eager,
    /// For a loop whose exits all stay branches, so that unrolling gains little.
    Reluctant,
    /// For a loop that a driver has left, whatever its hint.
    Remaining,
}

fn unroll(func: &mut Function, policy: Policy) -> bool {
    let mut body = std::mem::take(&mut func.body);
    let room = limits::INSTRUCTIONS.saturating_sub(size(func, &body)) / 2;
    let changed = Unroller { func, room, policy }.list(&mut body);
    func.body = body;
    changed
}

struct Unroller<'a> {
    func: &'a mut Function,
    /// How many instructions may still be added.
    room: usize,
    policy: Policy,
}

/// A phi of a loop's header.
pub(super) struct Carried {
    pub phi: Value,
    pub initial: Value,
    pub next: Value,
}

/// A loop's body, cut at an `if` that leaves it.
pub(super) struct Shape<'a> {
    pub head: &'a [Node],
    condition: Value,
    pub leaves_if: bool,
    pub leaving_arm: &'a [Node],
    pub staying_arm: &'a [Node],
    pub tail: &'a [Node],
}

impl Unroller<'_> {
    fn list(&mut self, list: &mut Vec<Node>) -> bool {
        let mut changed = false;
        let mut rest = std::mem::take(list).into_iter();
        while let Some(mut node) = rest.next() {
            // A loop whose inside has just changed waits until that has been cleaned up.
            let changed_within = node.lists_mut().fold(false, |changed, inner| self.list(inner) | changed);
            let unrolled = match &node {
                Node::Loop(repeat) if !changed_within => {
                    self.unroll(repeat, list, Node::first_block(rest.as_slice()))
                }
                _ => None,
            };
            if unrolled.is_none() {
                append(self.func, list, node);
            }
            changed |= changed_within || unrolled.is_some();
        }
        changed
    }

    fn unroll(&mut self, repeat: &Loop, out: &mut Vec<Node>, exit: BlockId) -> Option<()> {
        let func = &mut *self.func;
        let before = Node::last_block(out);
        let shape = (0..repeat.body.len())
            .find_map(|i| shape_at(func, &repeat.body, i))
            .filter(|_| count_jumps(func, &repeat.body) == 1)
            .filter(|_| func.jump(before).is_none())?;
        let header = Node::first_block(&repeat.body);
        let carried = carried(func, &repeat.body, before)?;
        let limits = limits_for(func, repeat, self.policy)?;
        let each = size(func, &repeat.body);
        let most_trips = limits.iterations.min(limits.instructions.min(self.room) / each);
        let trips = trip_count(func, &shape, &carried, most_trips)?;
        self.room -= trips * each;

        resolve_phis(func, Node::first_block(shape.tail), Node::last_block(shape.staying_arm));
        resolve_phis(func, exit, Node::last_block(shape.leaving_arm));
        func[Node::last_block(shape.leaving_arm)].insts.pop();
        func[header].insts.drain(..carried.len());
        let mut current: Vec<_> = carried.iter().map(|entry| entry.initial).collect();
        for _ in 0..trips {
            let mut copies = Copies::default();
            copies.values.extend(carried.iter().map(|entry| entry.phi).zip(current));
            for part in [shape.head, shape.staying_arm, shape.tail] {
                copies.copy(func, None, part).into_iter().for_each(|node| append(func, out, node));
            }
            current = carried.iter().map(|entry| copies.of(entry.next)).collect();
        }
        // The original instructions make the last pass, so that what follows the loop still reads them.
        for (&Carried { phi, .. }, last) in carried.iter().zip(current) {
            func[phi].kind = InstKind::Alu(Alu::new(AluOp::Mov, &[last]));
        }
        func[header].insts.splice(0..0, carried.iter().map(|entry| entry.phi));
        shape.head.iter().chain(shape.leaving_arm).for_each(|node| append(func, out, node.clone()));
        Some(())
    }
}

/// It always pays to free a local array of its index.
pub(super) fn limits_for(func: &Function, repeat: &Loop, policy: Policy) -> Option<Limits> {
    let is_indexed = |inst: &Inst| {
        matches!(inst.kind, InstKind::Deref(Deref { kind: DerefKind::Array { index, .. }, modes, .. })
            if Modes::TEMPORARY.contains(modes) && func.constant(index).is_none())
    };
    // An index in a loop that has stayed is most likely that loop's counter.
    let has_loop = |node: &Node| {
        let mut found = false;
        visit_nodes(std::slice::from_ref(node), &mut |inner| found |= matches!(inner, Node::Loop(_)));
        found
    };
    let own = || repeat.body.iter().filter(|node| policy != Policy::Remaining || !has_loop(node));
    let frees_array = || own().any(|node| any_inst(func, std::slice::from_ref(node), &is_indexed));
    match repeat.hint {
        Some(Hint::DontUnroll) => None,
        Some(Hint::Unroll) if policy != Policy::Remaining || frees_array() => Some(HINTED_LIMITS),
        _ if policy == Policy::Eager || frees_array() => Some(USUAL_LIMITS),
        _ => Some(PLAIN_LIMITS),
    }
}

/// The jumps that are not an inner loop's own.
pub(super) fn count_jumps(func: &Function, list: &[Node]) -> usize {
    let count = |node: &Node| match node {
        Node::Block(block) => usize::from(func.jump(*block).is_some()),
        Node::If(branch) => count_jumps(func, &branch.then_body) + count_jumps(func, &branch.else_body),
        Node::Loop(_) => 0,
    };
    list.iter().map(count).sum()
}

/// The header's phis, for a loop that `before` leads into.
pub(super) fn carried(func: &Function, body: &[Node], before: BlockId) -> Option<Vec<Carried>> {
    let carried = |phi: Value| {
        let sources = func[phi].as_phi()?;
        Some(Carried { phi, initial: sources.src(before)?, next: sources.src(Node::last_block(body))? })
    };
    func.phis(Node::first_block(body)).map(carried).collect()
}

pub(super) fn shape_at<'a>(func: &Function, body: &'a [Node], index: usize) -> Option<Shape<'a>> {
    let breaks = |arm: &[Node]| func.jump(Node::last_block(arm)) == Some(Jump::Break);
    let Node::If(If { condition, then_body, else_body, .. }) = &body[index] else { return None };
    let leaves_if = breaks(then_body);
    let (leaving_arm, staying_arm) = if leaves_if { (then_body, else_body) } else { (else_body, then_body) };
    let (head, tail) = (&body[..index], &body[index + 1..]);
    breaks(leaving_arm).then_some(Shape {
        head,
        condition: *condition,
        leaves_if,
        leaving_arm,
        staying_arm,
        tail,
    })
}

impl Shape<'_> {
    /// Whether the first iteration leaves here, if that is known.
    pub fn leaves_at_once(&self, func: &Function, carried: &[Carried]) -> Option<bool> {
        let initial = carried.iter().filter(|entry| func.components(entry.phi) == 1);
        let known = initial.filter_map(|entry| Some((entry.phi, func.constant(entry.initial)?))).collect();
        Some((evaluate(func, self.condition.into(), &known, 0)? != 0) == self.leaves_if)
    }
}

/// Runs what can be run of the loop.
pub(super) fn trip_count(func: &Function, shape: &Shape, carried: &[Carried], most: usize) -> Option<usize> {
    let step = |known: &FxHashMap<_, _>, pick: fn(&Carried) -> Value| {
        let scalars = carried.iter().filter(|entry| func.components(entry.phi) == 1);
        scalars.filter_map(|entry| Some((entry.phi, evaluate(func, pick(entry).into(), known, 0)?))).collect()
    };
    let mut known = step(&FxHashMap::default(), |entry| entry.initial);
    for trips in 0..=most {
        if (evaluate(func, shape.condition.into(), &known, 0)? != 0) == shape.leaves_if {
            return Some(trips);
        }
        known = step(&known, |entry| entry.next);
    }
    None
}

fn evaluate(func: &Function, scalar: Scalar, known: &FxHashMap<Value, u64>, depth: u32) -> Option<u64> {
    let scalar = func.chase(scalar);
    if let Some(raw) = func.constant(scalar).or_else(|| known.get(&scalar.value).copied()) {
        return Some(raw);
    }
    let alu = func[scalar.value].as_alu().filter(|alu| alu.op.is_per_component() && depth < MAX_DEPTH)?;
    let mut one = alu.clone();
    one.srcs.iter_mut().for_each(|src| *src = src.channel(scalar.component).into());
    let def = Def::new(1, func.bit_size(scalar.value));
    Some(func.evaluate(&one, def, |operand| evaluate(func, operand, known, depth + 1))?[0])
}
