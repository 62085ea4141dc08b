//! The rules of control flow and of SSA form.

use cranelift_entity::SecondaryMap;

use crate::*;

struct Checker<'a> {
    shader: &'a Shader,
    func: &'a Function,
    cfg: Cfg,
    /// The block of each instruction, and its position there.
    places: SecondaryMap<Value, Option<(BlockId, usize)>>,
    errors: Vec<Diagnostic>,
}

pub fn check(shader: &Shader, func: &Function) -> Vec<Diagnostic> {
    let mut alternates = is_well_formed(&func.body);
    visit_nodes(&func.body, &mut |node| match node {
        Node::Block(_) => {}
        Node::If(branch) => {
            alternates &= is_well_formed(&branch.then_body) && is_well_formed(&branch.else_body)
        }
        Node::Loop(repeat) => alternates &= is_well_formed(&repeat.body),
    });
    if !alternates {
        return vec![Diagnostic::new(Origin::default(), "blocks do not alternate with ifs and loops")];
    }
    let mut checker =
        Checker { shader, func, cfg: Cfg::new(func), places: SecondaryMap::new(), errors: Vec::new() };
    for block in func.block_order() {
        for (position, &value) in func[block].insts.iter().enumerate() {
            if checker.places[value].replace((block, position)).is_some() {
                checker.report(func[value].origin, "this instruction stands in two places".into());
            }
        }
    }
    checker.list(&func.body);
    checker.errors
}

fn is_well_formed(list: &[Node]) -> bool {
    list.len() % 2 == 1 && list.iter().enumerate().all(|(i, node)| node.as_block().is_some() == (i % 2 == 0))
}

impl Checker<'_> {
    fn report(&mut self, origin: Origin, message: String) {
        if self.errors.len() < limits::DIAGNOSTICS {
            self.errors.push(Diagnostic::new(origin, message));
        }
    }

    fn list(&mut self, list: &[Node]) {
        for (i, node) in list.iter().enumerate() {
            match node {
                Node::Block(block) => self.block(*block),
                Node::If(branch) => {
                    self.used(branch.condition, Node::last_block(&list[..i]), usize::MAX, branch.origin);
                    if !self.func[branch.condition].def.same_shape(Def::BOOL) {
                        self.report(branch.origin, "a condition must be a scalar of 1 bit".into());
                    }
                    self.list(&branch.then_body);
                    self.list(&branch.else_body);
                }
                Node::Loop(repeat) => self.list(&repeat.body),
            }
        }
    }

    fn block(&mut self, block: BlockId) {
        let func = self.func;
        let phi_count = func.phis(block).count();
        for (position, &value) in func[block].insts.iter().enumerate() {
            let inst = &func[value];
            let complaint = match &inst.kind {
                InstKind::Phi(_) if position >= phi_count => {
                    Some("a phi must come first in its block".into())
                }
                InstKind::Phi(phi) => self.phi(phi, inst, block),
                InstKind::Jump(jump) if position + 1 < func[block].insts.len() => {
                    Some(format!("nothing can follow `{}` in its block", jump.name()))
                }
                InstKind::Jump(jump @ (Jump::Break | Jump::Continue)) if self.cfg.loop_depth(block) == 0 => {
                    Some(format!("`{}` is not inside a loop", jump.name()))
                }
                InstKind::Call(call) => {
                    let count = self.shader.functions[call.callee].params.len();
                    (call.args.len() != count).then(|| format!("the function takes {count} arguments"))
                }
                _ => None,
            };
            complaint.into_iter().for_each(|why| self.report(inst.origin, why));
            if !inst.is_phi() {
                inst.for_each_src(|src| self.used(src, block, position, inst.origin));
            }
        }
    }

    fn phi(&mut self, phi: &Phi, inst: &Inst, block: BlockId) -> Option<String> {
        let mut named: Vec<_> = phi.srcs.iter().map(|src| src.0).collect();
        named.sort_by_cached_key(|&from| self.cfg.position(from));
        if named != self.cfg.predecessors(block) {
            let label = |&from: &BlockId| format!("b{}", self.cfg.position(from));
            let wanted: Vec<_> = self.cfg.predecessors(block).iter().take(16).map(label).collect();
            return Some(format!("this phi needs one source for each predecessor ({})", wanted.join(", ")));
        }
        phi.srcs.iter().for_each(|&(from, value)| self.used(value, from, usize::MAX, inst.origin));
        let odd =
            phi.srcs.iter().map(|src| self.func[src.1].def).find(|source| !source.same_shape(inst.def))?;
        Some(format!("this phi is a {}, but has a source that is a {odd}", inst.def))
    }

    fn used(&mut self, value: Value, block: BlockId, position: usize, origin: Origin) {
        let dominates = self.places[value].is_some_and(|(home, at)| match home == block {
            true => at < position,
            false => self.cfg.dominates(home, block),
        });
        if !dominates || !self.func[value].def.exists() {
            let Inst { origin: Origin { line, .. }, .. } = self.func[value];
            let name = self.func[value].name();
            self.report(
                origin,
                format!("the `{name}` of line {line} is not computed on every path to this use"),
            );
        }
    }
}
