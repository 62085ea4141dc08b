//! Loop-invariant code motion.

use cranelift_entity::SecondaryMap;

use super::flatten::cost;
use crate::*;

/// How many more values may be live through a loop for the sake of a shorter body.
const SPARE_REGISTERS: i32 = 2;

/// Moves arithmetic that is the same in every iteration to before its loop, innermost loops first.
///
/// Only code outside the loop's ifs is moved, and only what is safe to run needlessly. The results stay in
/// registers throughout, while operands that nothing else reads no longer do; a loop is left alone if that
/// balance is poor. What is the same for a whole draw is left to the preamble. It needs scalar arithmetic.
pub fn hoist_invariants(func: &mut Function) -> bool {
    let mut varies = SecondaryMap::<Value, bool>::new();
    for value in func.values() {
        let mut own = cost(func, &func[value]).is_none()
            || func[value]
                .as_intrinsic()
                .is_some_and(|it| it.op().info().divergence == Divergence::Divergent);
        func[value].for_each_src(|src| own |= varies[src]);
        varies[value] = own;
    }
    let uses = func.use_counts();
    let mut body = std::mem::take(&mut func.body);
    let changed = Hoister { func, varies, uses, states: SecondaryMap::new() }.list(&mut body);
    func.body = body;
    changed
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    Inside,
    Invariant,
    Chosen,
}

struct Hoister<'a> {
    func: &'a mut Function,
    /// Whether a value is other than arithmetic on constants and uniforms.
    varies: SecondaryMap<Value, bool>,
    uses: SecondaryMap<Value, u32>,
    /// With regard to the loop in hand.
    states: SecondaryMap<Value, State>,
}

/// Whether moving it saves an instruction. Copies, modifiers and products mostly become part of their readers, and
/// there are few registers for predicates.
fn takes_an_instruction(inst: &Inst) -> bool {
    use AluOp::*;
    let is_free = |op: AluOp| op.is_vec() || matches!(op, Mov | Fneg | Fabs | Ineg | Inot | Fmul);
    inst.def.bit_size > 1 && inst.as_alu().is_some_and(|alu| !is_free(alu.op))
}

impl Hoister<'_> {
    fn list(&mut self, list: &mut [Node]) -> bool {
        let mut changed = false;
        for i in 1..list.len() {
            list[i].lists_mut().for_each(|inner| changed |= self.list(inner));
            if let (&Node::Block(before), Node::Loop(repeat)) = (&list[i - 1], &list[i]) {
                self.mark(&repeat.body, State::Inside);
                changed |= self.hoist(&repeat.body, before);
                self.mark(&repeat.body, State::Outside);
            }
        }
        changed
    }

    fn mark(&mut self, body: &[Node], state: State) {
        visit_nodes(body, &mut |node| {
            let insts = node.as_block().into_iter().flat_map(|block| &self.func[block].insts);
            insts.for_each(|&value| self.states[value] = state);
        });
    }

    fn hoist(&mut self, body: &[Node], before: BlockId) -> bool {
        let Self { func, varies, uses, states } = self;
        let mut moved = Vec::new();
        for &value in body.iter().filter_map(Node::as_block).flat_map(|block| &func[block].insts) {
            let mut is_invariant = func[value].def.exists() && cost(func, &func[value]).is_some();
            func[value].for_each_src(|src| is_invariant &= states[src] != State::Inside);
            if is_invariant {
                states[value] = State::Invariant;
                moved.push(value);
            }
        }
        // Readers come first, so a value's count is that of the uses which stay behind.
        let mut balance = 0;
        for &value in moved.iter().rev() {
            if states[value] == State::Chosen || varies[value] && takes_an_instruction(&func[value]) {
                states[value] = State::Chosen;
                balance += i32::from(varies[value] && uses[value] > 0);
                func[value].for_each_src(|src| {
                    uses[src] -= 1;
                    match states[src] {
                        State::Outside => balance -= i32::from(varies[src] && uses[src] == 0),
                        _ => states[src] = State::Chosen,
                    }
                });
            }
        }
        moved.retain(|&value| states[value] == State::Chosen);
        moved.iter().for_each(|&value| func[value].for_each_src(|src| uses[src] += 1));
        if moved.is_empty() || balance > SPARE_REGISTERS {
            return false;
        }
        for block in body.iter().filter_map(Node::as_block) {
            func[block].insts.retain(|&value| states[value] != State::Chosen);
        }
        moved.iter().for_each(|&value| states[value] = State::Outside);
        func.extend_block(before, |b| moved.iter().for_each(|&value| b.place(value)));
        true
    }
}
