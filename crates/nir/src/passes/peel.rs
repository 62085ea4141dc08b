//! Unrolls counted loops that have other exits too.

use super::convert_to_lcssa;
use super::duplicate::{Copies, size};
use super::splice::{any_inst, append, mend};
use super::unroll::{Carried, Policy, carried, count_jumps, limits_for, shape_at, trip_count};
use crate::*;

/// How many of a loop's exits are tried for the counted one.
const MOST_EXITS: usize = 4;

/// Writes out every iteration of the innermost loops that one of their several exits bounds.
///
/// The copies stay inside the loop, which no longer repeats, so each `break` keeps its meaning, and the phis of
/// loop-closed form gain a source for each. [`super::optimize`] then removes the counted exits, and
/// [`super::simplify_ifs`] nests the others. It needs folded constants and scalar phis.
pub fn peel_loops(func: &mut Function) -> bool {
    let mut has_work = false;
    visit_nodes(&func.body, &mut |node| {
        has_work |= matches!(node, Node::Loop(repeat) if count_jumps(func, &repeat.body) > 1);
    });
    if !has_work {
        return false;
    }
    convert_to_lcssa(func);
    let mut body = std::mem::take(&mut func.body);
    let mut room = limits::INSTRUCTIONS.saturating_sub(size(func, &body)) / 2;
    let changed = peel_list(func, &mut body, &mut room);
    func.body = body;
    if changed {
        mend(func);
    } else {
        super::remove_trivial_phis(func);
    }
    changed
}

fn peel_list(func: &mut Function, list: &mut [Node], room: &mut usize) -> bool {
    let mut changed = false;
    for i in 1..list.len() {
        let changed_within = list[i].lists_mut().fold(false, |any, inner| peel_list(func, inner, room) | any);
        changed |= changed_within;
        if let [Node::Block(before), Node::Loop(repeat), Node::Block(exit), ..] = &mut list[i - 1..]
            && !changed_within
            && let Some(carried) = carried(func, &repeat.body, *before)
            && let Some(trips) = most_trips(func, repeat, &carried, *room)
        {
            *room -= trips * size(func, &repeat.body);
            peel(func, &mut repeat.body, &carried, trips, *exit);
            changed = true;
        }
    }
    changed
}

/// How often at most the loop repeats, if it can be unrolled and that pays.
fn most_trips(func: &Function, repeat: &Loop, carried: &[Carried], room: usize) -> Option<usize> {
    let body = &repeat.body;
    let limits = limits_for(func, repeat, Policy::Reluctant)?;
    let is_other_jump = |inst: &Inst| matches!(inst.kind, InstKind::Jump(jump) if jump != Jump::Break);
    let always_jumps = body.iter().filter_map(Node::as_block).any(|block| func.jump(block).is_some());
    if always_jumps || count_jumps(func, body) < 2 || any_inst(func, body, &is_other_jump) {
        return None;
    }
    let most = limits.iterations.min(limits.instructions.min(room) / size(func, body));
    let mut exits = (0..body.len()).filter_map(|i| shape_at(func, body, i)).take(MOST_EXITS);
    let (trips, counted) = exits.find_map(|exit| Some((trip_count(func, &exit, carried, most)?, exit)))?;
    // A pointer cannot leave through a phi, so none that changes may be made on the way to every exit.
    let is_pointer = |inst: &Inst| inst.as_deref().is_some_and(|deref| deref.parent().is_some());
    (!any_inst(func, counted.head, &is_pointer)).then_some(trips)
}

/// The original instructions make the first pass, so that its constants still dominate what follows the loop.
fn peel(func: &mut Function, body: &mut Vec<Node>, carried: &[Carried], trips: usize, exit: BlockId) {
    let header = Node::first_block(body);
    func[header].insts.drain(..carried.len());
    let leaving: Vec<_> =
        func.phis(exit).filter_map(|phi| Some((phi, func[phi].as_phi()?.clone()))).collect();
    let mut current: Vec<_> = carried.iter().map(|entry| entry.next).collect();
    let mut later = Vec::new();
    for _ in 0..trips {
        let mut copies = Copies::default();
        copies.values.extend(carried.iter().map(|entry| entry.phi).zip(current));
        later.extend(copies.copy(func, None, body));
        for (value, original) in &leaving {
            let sources = original.srcs.iter().map(|&(from, src)| (copies.block(from), copies.of(src)));
            if let Some(phi) = func[*value].as_phi_mut() {
                phi.srcs.extend(sources);
            }
        }
        current = carried.iter().map(|entry| copies.of(entry.next)).collect();
    }
    for entry in carried {
        func[entry.phi].kind = InstKind::Alu(Alu::new(AluOp::Mov, &[entry.initial]));
    }
    func[header].insts.splice(0..0, carried.iter().map(|entry| entry.phi));
    later.into_iter().for_each(|node| append(func, body, node));
    func.extend_block(Node::last_block(body), |b| b.insert_jump(Jump::Break));
}
