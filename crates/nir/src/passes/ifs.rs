//! Reshapes ifs, so that fewer branches are taken.

use cranelift_entity::SecondaryMap;

use super::places::depends_on_order;
use super::splice::{any_inst, append, resolve_phis};
use super::unroll::count_jumps;
use crate::*;

/// No code is moved deeper into ifs than this.
const MAX_NESTING: usize = 48;
/// Two ifs stay apart if there are more phis and constants between them.
const MOST_BETWEEN: usize = 64;

/// Makes three changes, none of which copies code:
///
/// - Where one arm jumps away, the other's code moves to after the `if`.
/// - A loop that never repeats becomes a nest of ifs.
/// - An `if` moves into the one before it, if the arm taken there decides it. This is jump threading, and it merges
///   ifs on one condition, and removes the tests of the flags that early returns leave.
///
/// The arms of a divergent `if` run one after the other, and their effects keep that order. It needs
/// [`super::optimize`] before and after.
pub fn simplify_ifs(func: &mut Function) -> bool {
    let mut body = std::mem::take(&mut func.body);
    let mut shaper = Shaper { func, renamed: SecondaryMap::new(), changed: false };
    shaper.list(&mut body, 0);
    let changed = shaper.changed;
    func.body = body;
    changed
}

struct Shaper<'a> {
    func: &'a mut Function,
    /// What each phi between two ifs is on the path in hand.
    renamed: SecondaryMap<Value, Option<Value>>,
    changed: bool,
}

fn arms(branch: &mut If) -> [&mut Vec<Node>; 2] {
    [&mut branch.then_body, &mut branch.else_body]
}

/// How many levels of ifs and loops a list has.
fn height(list: &[Node]) -> usize {
    let of_node = |node: &Node| match node {
        Node::Block(_) => 0,
        Node::If(branch) => 1 + height(&branch.then_body).max(height(&branch.else_body)),
        Node::Loop(repeat) => 1 + height(&repeat.body),
    };
    list.iter().map(of_node).max().unwrap_or(0)
}

impl Shaper<'_> {
    fn list(&mut self, list: &mut Vec<Node>, depth: usize) {
        let mut rest = std::mem::take(list).into_iter();
        while let Some(mut node) = rest.next() {
            node.lists_mut().for_each(|inner| self.list(inner, depth + 1));
            let is_reached =
                list.last().and_then(Node::as_block).is_some_and(|it| self.func.jump(it).is_none());
            match (node, rest.as_slice().first().filter(|_| is_reached)) {
                (Node::If(mut branch), Some(&Node::Block(join))) => {
                    if self.thread(list, &mut branch, join, depth).is_some() {
                        self.changed = true;
                        continue;
                    }
                    let lifted = self.lift_staying_arm(&mut branch, join);
                    list.push(Node::If(branch));
                    list.extend(lifted);
                }
                (Node::Loop(mut repeat), Some(&Node::Block(exit)))
                    if self.nesting(&repeat.body).is_some_and(|added| depth + added <= MAX_NESTING) =>
                {
                    resolve_phis(self.func, Node::first_block(&repeat.body), Node::last_block(list));
                    let phis: Vec<_> = self.func.phis(exit).collect();
                    for (&phi, result) in phis.iter().zip(self.nest(&mut repeat.body, &phis)) {
                        self.func[phi].kind = InstKind::Alu(Alu::new(AluOp::Mov, &[result]));
                    }
                    repeat.body.into_iter().for_each(|node| append(self.func, list, node));
                    self.changed = true;
                }
                (node, _) => append(self.func, list, node),
            }
        }
    }

    fn is_empty(&self, list: &[Node]) -> bool {
        matches!(list, [Node::Block(block)] if self.func[*block].insts.is_empty())
    }

    fn has_effects(&self, list: &[Node]) -> bool {
        any_inst(self.func, list, &depends_on_order)
    }

    fn source(&self, phi: Value, from: BlockId) -> Option<Value> {
        self.func[phi].as_phi()?.src(from)
    }

    /// A phi of the same shape and origin as `like`.
    fn new_phi(&mut self, like: Value, srcs: [(BlockId, Value); 2]) -> Value {
        let kind = InstKind::Phi(Phi { srcs: srcs.into_iter().collect() });
        self.func.insts.push(Inst { kind, ..self.func[like] })
    }

    /// Takes the code out of the arm that goes on, if the other jumps.
    fn lift_staying_arm(&mut self, branch: &mut If, join: BlockId) -> Vec<Node> {
        let staying = match arms(branch).map(|arm| self.func.jump(Node::last_block(arm)).is_some()) {
            [true, false] => &mut branch.else_body,
            [false, true] if !self.has_effects(&branch.else_body) => &mut branch.then_body,
            _ => return Vec::new(),
        };
        if self.is_empty(staying) {
            return Vec::new();
        }
        resolve_phis(self.func, join, Node::last_block(staying));
        self.changed = true;
        std::mem::replace(staying, vec![Node::Block(self.func.new_block())])
    }

    /// How deep [`Self::nest`] makes a list, if every path through it ends in a `break` that it can remove.
    fn nesting(&self, list: &[Node]) -> Option<usize> {
        let (mut exits, mut deepest) = (0, height(list));
        for (i, node) in list.iter().enumerate() {
            match node {
                Node::Block(block) if self.func.jump(*block).is_some() => {
                    let ends = self.func.jump(*block) == Some(Jump::Break) && i + 1 == list.len();
                    return ends.then_some(exits + deepest);
                }
                Node::If(If { then_body, else_body, .. }) if count_jumps(self.func, &list[i..=i]) > 0 => {
                    exits += 1;
                    let stays = |arm| count_jumps(self.func, arm) == 0;
                    deepest = deepest.max(match (stays(then_body), stays(else_body)) {
                        (true, _) if self.has_effects(else_body) => return None,
                        (true, _) => self.nesting(else_body)?,
                        (_, true) => self.nesting(then_body)?,
                        _ if !self.is_empty(&list[i + 1..]) => return None,
                        _ => {
                            return Some(
                                exits + deepest.max(self.nesting(then_body)?.max(self.nesting(else_body)?)),
                            );
                        }
                    });
                }
                _ => {}
            }
        }
        None
    }

    /// Moves what follows each `break` into the other arm. Gives what the loop's exit `phis` are at the list's end.
    fn nest(&mut self, list: &mut Vec<Node>, phis: &[Value]) -> Vec<Value> {
        let exit = (0..list.len())
            .find(|&i| list[i].as_block().is_none() && count_jumps(self.func, &list[i..=i]) > 0);
        let mut rest = exit.map_or(Vec::new(), |i| list.split_off(i + 1));
        let Some(Node::If(branch)) = list.last_mut() else {
            let end = Node::last_block(list);
            self.func[end].insts.pop();
            return phis.iter().map(|&phi| self.source(phi, end).unwrap_or(phi)).collect();
        };
        let [(then_results, then_end), (else_results, else_end)] = arms(branch).map(|arm| {
            if count_jumps(self.func, arm) == 0 {
                resolve_phis(self.func, Node::first_block(&rest), Node::last_block(arm));
                rest.drain(..).for_each(|node| append(self.func, arm, node));
            }
            (self.nest(arm, phis), Node::last_block(arm))
        });
        let join = |i| self.new_phi(phis[i], [(then_end, then_results[i]), (else_end, else_results[i])]);
        let results: Vec<_> = (0..phis.len()).map(join).collect();
        list.push(Node::Block(self.func.blocks.push(Block { insts: results.clone() })));
        results
    }

    /// Moves `second`, which ends at `join`, into the `if` that is last in `list`. Each arm of that gains the arm of
    /// `second` that it leads to. If only one arm decides, and leads to nothing, the other gains all of `second`.
    fn thread(&mut self, list: &mut Vec<Node>, second: &mut If, join: BlockId, depth: usize) -> Option<()> {
        let [.., Node::If(first), Node::Block(between)] = &mut list[..] else { return None };
        let (func, between) = (&*self.func, *between);
        let ends = arms(first).map(|arm| Node::last_block(arm));
        let negated = func.operands_of::<1>(second.condition, AluOp::Inot).map(|[inner]| inner.value);
        let tested = negated.unwrap_or(second.condition);
        let is_spare = |&value: &Value| {
            matches!(func[value].kind, InstKind::Phi(_) | InstKind::Const(_) | InstKind::Undef)
                || negated.is_some() && value == second.condition
        };
        let insts =
            Some(&func[between].insts).filter(|it| it.len() <= MOST_BETWEEN && it.iter().all(is_spare))?;
        let taken = [0, 1].map(|side| {
            let flag = || func.constant(self.source(tested, ends[side]).filter(|_| insts.contains(&tested))?);
            let truth = if tested == first.condition { side == 0 } else { flag()? != 0 };
            Some(usize::from(truth == negated.is_some()))
        });
        let tails = [&second.then_body, &second.else_body];
        let undecided = match taken {
            [Some(one), Some(other)] if one != other => None,
            [Some(arm), None] if self.is_empty(tails[arm]) => Some(1),
            [None, Some(arm)] if self.is_empty(tails[arm]) => Some(0),
            _ => return None,
        };
        let gains_effects =
            taken[0].map_or(tails.iter().any(|it| self.has_effects(it)), |it| self.has_effects(tails[it]));
        let overtakes =
            self.has_effects(&first.else_body) || taken == [Some(1), Some(0)] && self.has_effects(tails[0]);
        let is_simple = |arm: &&Vec<Node>| count_jumps(func, arm) == 0 && depth + height(arm) < MAX_NESTING;
        if gains_effects && overtakes
            || !tails.iter().all(is_simple)
            || ends.iter().any(|&end| func.jump(end).is_some())
            || func.components(tested) != 1
            || first.hint != second.hint
        {
            return None;
        }

        let (early, late): (Vec<_>, Vec<_>) = (func.phis(between).collect(), func.phis(join).collect());
        let (others, tail_ends) = (insts[early.len()..].to_vec(), tails.map(|tail| Node::last_block(tail)));
        let inner_phis: Vec<_> = late.iter().map(|&phi| func[phi].clone()).collect();
        let mut sources = [Vec::new(), Vec::new()];
        for (side, arm) in arms(first).into_iter().enumerate() {
            let mut tail = match taken[side] {
                Some(which) if undecided.is_none() => std::mem::take(arms(second)[which]),
                _ => vec![Node::Block(self.func.new_block())],
            };
            // What lies between the ifs moves to after both, so an arm reads a phi's source, or a copy of the rest.
            early.iter().for_each(|&phi| self.renamed[phi] = self.source(phi, ends[side]));
            let copies: Vec<_> =
                others.iter().map(|&it| self.func.insts.push(self.func[it].clone())).collect();
            others.iter().zip(&copies).for_each(|(&value, &copy)| self.renamed[value] = Some(copy));
            self.func[Node::first_block(&tail)].insts.splice(0..0, copies);
            let results: Vec<_> = match taken[side] {
                Some(which) => {
                    late.iter().map(|&phi| self.source(phi, tail_ends[which]).unwrap_or(phi)).collect()
                }
                None => {
                    let insts: Vec<_> =
                        inner_phis.iter().map(|phi| self.func.insts.push(phi.clone())).collect();
                    let inner_join = self.func.blocks.push(Block { insts: insts.clone() });
                    tail.extend([Node::If(second.clone()), Node::Block(inner_join)]);
                    insts
                }
            };
            let rename = |value: Value| self.renamed[value].unwrap_or(value);
            std::mem::swap(&mut self.func.body, &mut tail);
            self.func.map_uses(rename);
            std::mem::swap(&mut self.func.body, &mut tail);
            let end = Node::last_block(&tail);
            sources[side] = early.iter().chain(&results).map(|&value| (end, rename(value))).collect();
            tail.into_iter().for_each(|node| append(self.func, arm, node));
        }
        early.iter().chain(&others).for_each(|&value| self.renamed[value] = None);
        for (i, &phi) in early.iter().chain(&late).enumerate() {
            self.func[phi].kind = InstKind::Phi(Phi { srcs: sources.iter().map(|side| side[i]).collect() });
        }
        self.func[join].insts.splice(late.len()..late.len(), others);
        self.func[join].insts.splice(0..0, early);
        first.origin = self.func.origins.union(first.origin, second.origin);
        list.pop();
        Some(())
    }
}
