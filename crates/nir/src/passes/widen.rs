//! Partial unrolling, of short loops that run too often to be written out.

use super::duplicate::{Copies, size};
use super::splice::{append, resolve_phis};
use super::unroll::{Carried, carried, count_jumps, shape_at, trip_count};
use crate::*;

/// A taken branch costs about as much as six instructions, so only short bodies gain.
const MOST_INSTRUCTIONS: usize = 48;
const FACTORS: [usize; 2] = [4, 2];
const MOST_TRIPS: usize = 4096;

/// Makes each pass of a counted loop do several iterations.
///
/// The factor divides the trip count, so only the first of them needs the exit, and no iterations are left over. It
/// needs folded constants and scalar phis, and leaves copies.
pub fn widen_loops(func: &mut Function) -> bool {
    let mut body = std::mem::take(&mut func.body);
    let has_room = size(func, &body) * FACTORS[0] <= limits::INSTRUCTIONS;
    let changed = has_room && widen_list(func, &mut body);
    func.body = body;
    changed
}

fn widen_list(func: &mut Function, list: &mut [Node]) -> bool {
    let mut changed = false;
    for i in 1..list.len() {
        changed |= list[i].lists_mut().fold(false, |any, inner| widen_list(func, inner) | any);
        if let [Node::Block(before), Node::Loop(repeat), ..] = &mut list[i - 1..]
            && repeat.hint != Some(Hint::DontUnroll)
        {
            changed |= widen(func, &mut repeat.body, *before).is_some();
        }
    }
    changed
}

fn widen(func: &mut Function, body: &mut Vec<Node>, before: BlockId) -> Option<()> {
    let each = size(func, body);
    let mut factors = FACTORS.into_iter().filter(|factor| factor * each <= MOST_INSTRUCTIONS).peekable();
    factors.peek()?;
    let shape =
        (0..body.len()).find_map(|i| shape_at(func, body, i)).filter(|_| count_jumps(func, body) == 1)?;
    let carried = carried(func, body, before)?;
    let trips = trip_count(func, &shape, &carried, MOST_TRIPS)?;
    let factor = factors.find(|factor| trips % factor == 0)?;

    let header = Node::first_block(body);
    resolve_phis(func, Node::first_block(shape.tail), Node::last_block(shape.staying_arm));
    func[header].insts.drain(..carried.len());
    let mut current: Vec<_> = carried.iter().map(|entry| entry.next).collect();
    let mut later = Vec::new();
    for _ in 1..factor {
        let mut copies = Copies::default();
        copies.values.extend(carried.iter().map(|entry| entry.phi).zip(current));
        for part in [shape.head, shape.staying_arm, shape.tail] {
            later.extend(copies.copy(func, None, part));
        }
        current = carried.iter().map(|entry| copies.of(entry.next)).collect();
    }
    func[header].insts.splice(0..0, carried.iter().map(|entry| entry.phi));
    later.into_iter().for_each(|node| append(func, body, node));
    for (&Carried { phi, initial, .. }, next) in carried.iter().zip(current) {
        let srcs = [(before, initial), (Node::last_block(body), next)].into_iter().collect();
        func[phi].kind = InstKind::Phi(Phi { srcs });
    }
    Some(())
}
