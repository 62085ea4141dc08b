//! Rebuilding a list of nodes when an `if` or a loop goes away, and mending what that breaks.

use cranelift_entity::SecondaryMap;

use crate::*;

/// Appends a node. Where two blocks meet they become one, with the later one's id and none of its phis.
pub(crate) fn append(func: &mut Function, list: &mut Vec<Node>, node: Node) {
    if let (Some(&Node::Block(earlier)), &Node::Block(later)) = (list.last(), &node) {
        let mut insts = std::mem::take(&mut func[earlier].insts);
        insts.append(&mut func[later].insts);
        func[later].insts = insts;
        list.pop();
    }
    list.push(node);
}

/// Whether `test` holds for an instruction at any depth in a list.
pub(super) fn any_inst(func: &Function, list: &[Node], test: &dyn Fn(&Inst) -> bool) -> bool {
    list.iter().any(|node| match node {
        Node::Block(block) => func[*block].insts.iter().any(|&value| test(&func[value])),
        Node::If(branch) => {
            any_inst(func, &branch.then_body, test) || any_inst(func, &branch.else_body, test)
        }
        Node::Loop(repeat) => any_inst(func, &repeat.body, test),
    })
}

/// Turns each phi of `block` into a copy of what it takes from `predecessor`.
pub(crate) fn resolve_phis(func: &mut Function, block: BlockId, predecessor: BlockId) {
    for value in func.phis(block).collect::<Vec<_>>() {
        let source = func[value].as_phi().and_then(|phi| phi.src(predecessor));
        func[value].kind =
            source.map_or(InstKind::Undef, |source| InstKind::Alu(Alu::new(AluOp::Mov, &[source])));
    }
}

/// Fits each phi to its block's predecessors. What it lacks, and any value that is gone, becomes undefined.
pub(crate) fn mend(func: &mut Function) {
    let cfg = Cfg::new(func);
    let mut is_placed = SecondaryMap::<Value, bool>::new();
    func.values().for_each(|value| is_placed[value] = true);
    for &block in &cfg.order {
        for value in func.phis(block).collect::<Vec<_>>() {
            let Inst { def, origin, .. } = func[value];
            let mut old = func[value].as_phi().map(|phi| phi.srcs.clone()).unwrap_or_default();
            old.sort_unstable();
            let mut source = |from| match old.binary_search_by_key(&from, |src| src.0) {
                Ok(found) => old[found].1,
                Err(_) => func.insts.push(Inst::new(InstKind::Undef, def, origin)),
            };
            let srcs = cfg.predecessors(block).iter().map(|&from| (from, source(from))).collect();
            func[value].kind = InstKind::Phi(Phi { srcs });
        }
    }
    let mut gone = Vec::new();
    func.map_uses(|value| {
        if !std::mem::replace(&mut is_placed[value], true) {
            gone.push(value);
        }
        value
    });
    gone.iter().for_each(|&value| func[value].kind = InstKind::Undef);
    func[cfg.order[0]].insts.splice(0..0, gone);
}
