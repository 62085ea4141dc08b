//! Dead code elimination.

use cranelift_entity::SecondaryMap;

use super::splice::append;
use crate::*;

/// Removes the instructions, ifs and loops on which no side effect depends.
///
/// Mark and sweep, as in Cytron and others, "Efficiently computing static single assignment form" (1991),
/// section 7.1. In structured code, an instruction is control dependent on the constructs round it: a live `if`
/// needs its condition, and a live loop its jumps. So dead cycles of phis go too, but a loop without a jump stays.
pub fn remove_dead_code(func: &mut Function) -> bool {
    if let [Node::Block(block)] = func.body[..] {
        return sweep_back(func, block);
    }
    let mut liveness = Liveness {
        func,
        is_live: vec![false; func.insts.len()],
        pending: Vec::with_capacity(64),
        constructs: vec![Construct { parent: 0, is_live: true, needs: Vec::new() }],
        home: vec![0; func.insts.len()],
        block_home: SecondaryMap::new(),
        rooted: Vec::new(),
    };
    liveness.survey(&func.body, 0, 0);
    liveness.propagate();
    let Liveness { is_live, constructs, .. } = liveness;

    let mut changed = false;
    for block in func.block_order() {
        let insts = &mut func[block].insts;
        let count = insts.len();
        insts.retain(|value| is_live[value.as_u32() as usize]);
        changed |= insts.len() != count;
    }
    if constructs.iter().any(|construct| !construct.is_live) {
        let body = std::mem::take(&mut func.body);
        func.body = prune(func, body, &mut constructs[1..].iter().map(|construct| construct.is_live));
        changed = true;
    }
    changed
}

/// Without control flow, every use follows its definition.
fn sweep_back(func: &mut Function, block: BlockId) -> bool {
    let mut is_live = vec![false; func.insts.len()];
    for &value in func[block].insts.iter().rev() {
        if is_live[value.as_u32() as usize] || !func[value].can_eliminate() {
            is_live[value.as_u32() as usize] = true;
            func[value].for_each_src(|src| is_live[src.as_u32() as usize] = true);
        }
    }
    let count = func[block].insts.len();
    func[block].insts.retain(|value| is_live[value.as_u32() as usize]);
    func[block].insts.len() != count
}

/// An `if` or a loop, or at index 0 the function itself.
struct Construct {
    parent: u32,
    is_live: bool,
    /// An `if`'s condition, or a loop's jumps.
    needs: Vec<Value>,
}

struct Liveness<'a> {
    func: &'a Function,
    is_live: Vec<bool>,
    /// Live values whose sources are yet to be marked.
    pending: Vec<Value>,
    /// In program order.
    constructs: Vec<Construct>,
    /// The innermost construct round each value, and round each block.
    home: Vec<u32>,
    block_home: SecondaryMap<BlockId, u32>,
    /// Constructs that stay whatever they hold.
    rooted: Vec<u32>,
}

impl Liveness<'_> {
    fn survey(&mut self, list: &[Node], home: u32, innermost_loop: u32) {
        let mut after_jump = false;
        for node in list {
            let id = self.constructs.len() as u32;
            match node {
                Node::Block(block) => {
                    self.survey_block(*block, home, innermost_loop);
                    after_jump = self.func.jump(*block).is_some();
                    continue;
                }
                Node::If(branch) => {
                    self.constructs.push(Construct {
                        parent: home,
                        is_live: false,
                        needs: vec![branch.condition],
                    });
                    self.survey(&branch.then_body, id, innermost_loop);
                    self.survey(&branch.else_body, id, innermost_loop);
                }
                Node::Loop(repeat) => {
                    self.constructs.push(Construct { parent: home, is_live: false, needs: Vec::new() });
                    self.survey(&repeat.body, id, id);
                }
            }
            // Never ending is an effect; and removing what follows a jump would leave the jump mid-block.
            if after_jump || self.constructs[id as usize].needs.is_empty() {
                self.rooted.push(id);
            }
        }
    }

    fn survey_block(&mut self, block: BlockId, home: u32, innermost_loop: u32) {
        self.block_home[block] = home;
        for &value in &self.func[block].insts {
            self.home[value.as_u32() as usize] = home;
            match &self.func[value] {
                Inst { kind: InstKind::Jump(Jump::Break | Jump::Continue), .. } => {
                    self.constructs[innermost_loop as usize].needs.push(value);
                }
                inst if !inst.can_eliminate() => self.mark(value),
                _ => {}
            }
        }
    }

    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.is_live[value.as_u32() as usize], true) {
            self.pending.push(value);
        }
    }

    fn mark_construct(&mut self, mut id: u32) {
        while !std::mem::replace(&mut self.constructs[id as usize].is_live, true) {
            std::mem::take(&mut self.constructs[id as usize].needs)
                .into_iter()
                .for_each(|value| self.mark(value));
            id = self.constructs[id as usize].parent;
        }
    }

    fn propagate(&mut self) {
        std::mem::take(&mut self.rooted).into_iter().for_each(|id| self.mark_construct(id));
        while let Some(value) = self.pending.pop() {
            let inst = &self.func[value];
            inst.for_each_src(|src| self.mark(src));
            self.mark_construct(self.home[value.as_u32() as usize]);
            for &(from, _) in inst.as_phi().into_iter().flat_map(|phi| &phi.srcs) {
                self.mark_construct(self.block_home[from]);
            }
        }
    }
}

/// `is_live` gives an answer for each construct, in program order.
fn prune(func: &mut Function, list: Vec<Node>, is_live: &mut impl Iterator<Item = bool>) -> Vec<Node> {
    let mut kept = Vec::with_capacity(list.len());
    for mut node in list {
        let keep = node.as_block().is_some() || is_live.next() == Some(true);
        for inner in node.lists_mut() {
            *inner = prune(func, std::mem::take(inner), is_live);
        }
        if keep {
            append(func, &mut kept, node);
        }
    }
    kept
}
