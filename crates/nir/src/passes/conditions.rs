//! Uses what a branch says of its condition.

use cranelift_entity::SecondaryMap;

use crate::*;

/// How deep a condition is taken apart.
const MAX_DEPTH: u32 = 3;

/// Makes a condition constant within each arm of its `if`, and after an `if` whose other arm jumps away. A phi
/// that is true from one arm and false from the other becomes the condition.
///
/// This is the propagation of predicates down the dominator tree. The operands of a true `iand`, of a false `ior`
/// and of an `inot` are known too. It leaves constants to fold.
pub fn propagate_conditions(func: &mut Function) -> bool {
    if func.body.len() == 1 {
        return false;
    }
    let constants = func.build(Cursor::Start, |b| [false, true].map(|truth| b.imm_bool(truth)));
    let mut body = std::mem::take(&mut func.body);
    let mut facts = Facts { func, constants, known: SecondaryMap::new(), trail: Vec::new(), changed: false };
    facts.list(&mut body);
    let changed = facts.changed;
    if !changed {
        func[Node::first_block(&body)].insts.retain(|value| !constants.contains(value));
    }
    func.body = body;
    changed
}

struct Facts<'a> {
    func: &'a mut Function,
    /// False and true.
    constants: [Value; 2],
    /// The constant that a value equals here.
    known: SecondaryMap<Value, Option<Value>>,
    /// The values that are known, the latest last.
    trail: Vec<Value>,
    changed: bool,
}

impl Facts<'_> {
    fn assume(&mut self, value: Value, truth: bool, depth: u32) {
        let inst = &self.func[value];
        if self.known[value].is_some() || inst.def.components != 1 || inst.as_const().is_some() {
            return;
        }
        self.known[value] = Some(self.constants[usize::from(truth)]);
        self.trail.push(value);
        let Some(alu) = inst.as_alu().filter(|_| depth < MAX_DEPTH).cloned() else { return };
        if matches!((alu.op, truth), (AluOp::Inot, _) | (AluOp::Iand, true) | (AluOp::Ior, false)) {
            alu.srcs
                .iter()
                .for_each(|src| self.assume(src.value, truth != (alu.op == AluOp::Inot), depth + 1));
        }
    }

    fn forget(&mut self, kept: usize) {
        self.trail.drain(kept..).for_each(|value| self.known[value] = None);
    }

    fn list(&mut self, list: &mut [Node]) {
        let outer = self.trail.len();
        for i in 0..list.len() {
            let Self { func, known, changed, .. } = self;
            let mut substitute = |value: &mut Value| {
                *changed |= known[*value].is_some();
                *value = known[*value].unwrap_or(*value);
            };
            match &mut list[i..] {
                [Node::Block(block), ..] => {
                    let (insts, values) = (&mut func.insts, &func.blocks[*block].insts);
                    for &value in values {
                        // A phi reads its sources before the facts of its own block hold.
                        if !insts[value].is_phi() {
                            insts[value].for_each_src_mut(&mut substitute);
                        }
                    }
                }
                [Node::If(branch), Node::Block(join), ..] => {
                    substitute(&mut branch.condition);
                    self.branch(branch, *join);
                }
                [Node::Loop(repeat), ..] => self.list(&mut repeat.body),
                _ => {}
            }
        }
        self.forget(outer);
    }

    fn branch(&mut self, branch: &mut If, join: BlockId) {
        let outer = self.trail.len();
        for (arm, truth) in [(&mut branch.then_body, true), (&mut branch.else_body, false)] {
            self.assume(branch.condition, truth, 0);
            self.list(arm);
            self.forget(outer);
        }
        let ends = [&branch.then_body, &branch.else_body].map(|arm| Node::last_block(arm));
        let [then_jumps, else_jumps] = ends.map(|end| self.func.jump(end).is_some());
        if then_jumps != else_jumps {
            self.assume(branch.condition, else_jumps, 0);
        }
        let func = &mut *self.func;
        let phis: Vec<_> = func.phis(join).collect();
        for &phi in &phis {
            let truth = |end| func.constant(func[phi].as_phi()?.src(end)?);
            let op = match ends.map(truth) {
                _ if !func[phi].def.same_shape(Def::BOOL) => continue,
                [Some(1), Some(0)] => AluOp::Mov,
                [Some(0), Some(1)] => AluOp::Inot,
                _ => continue,
            };
            func[phi].kind = InstKind::Alu(Alu::new(op, &[branch.condition]));
            self.changed = true;
        }
        let (staying, others): (Vec<_>, Vec<_>) = phis.iter().partition(|&&phi| func[phi].is_phi());
        func[join].insts[..phis.len()].copy_from_slice(&[staying, others].concat());
    }
}
