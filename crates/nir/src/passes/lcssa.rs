//! Loop-closed SSA form.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::*;

/// Makes each value that is used after its loop leave through a phi. Constants, undefined values and
/// derefs are left alone.
///
/// Invocations leave a loop in different iterations, so a value that is uniform inside may be divergent outside.
/// The phi gives the outside value a name of its own. Each is made when a use first asks for it.
pub fn convert_to_lcssa(func: &mut Function) -> bool {
    let mut has_loop = false;
    visit_nodes(&func.body, &mut |node| has_loop |= matches!(node, Node::Loop(_)));
    if !has_loop {
        return false;
    }
    let cfg = Cfg::new(func);
    let mut body = std::mem::take(&mut func.body);
    let (home, loops, exits, new_phis) = Default::default();
    let mut closer = Closer { func, cfg, home, loops, exits, new_phis };
    closer.survey(&body, None);
    closer.close(&mut body);
    let new_phis: Vec<(BlockId, Value)> = closer.new_phis;
    func.body = body;
    new_phis.iter().for_each(|&(block, phi)| func[block].insts.insert(0, phi));
    !new_phis.is_empty()
}

struct LoopSpan {
    parent: Option<usize>,
    /// The block after the loop.
    exit: BlockId,
}

struct Closer<'a> {
    func: &'a mut Function,
    cfg: Cfg,
    /// The innermost loop round each value.
    home: SecondaryMap<Value, Option<usize>>,
    loops: Vec<LoopSpan>,
    /// The phi by which a value leaves its innermost loop.
    exits: FxHashMap<Value, Value>,
    new_phis: Vec<(BlockId, Value)>,
}

impl Closer<'_> {
    fn survey(&mut self, list: &[Node], home: Option<usize>) {
        for (i, node) in list.iter().enumerate() {
            match node {
                Node::Block(block) => {
                    for &value in &self.func[*block].insts {
                        let is_exempt = matches!(
                            self.func[value].kind,
                            InstKind::Const(_) | InstKind::Undef | InstKind::Deref(_)
                        );
                        self.home[value] = home.filter(|_| !is_exempt);
                    }
                }
                Node::If(branch) => {
                    self.survey(&branch.then_body, home);
                    self.survey(&branch.else_body, home);
                }
                Node::Loop(repeat) => {
                    self.loops.push(LoopSpan { parent: home, exit: Node::first_block(&list[i + 1..]) });
                    self.survey(&repeat.body, Some(self.loops.len() - 1));
                }
            }
        }
    }

    fn close(&mut self, body: &mut [Node]) {
        let mut current = self.cfg.order[0];
        visit_nodes_mut(body, &mut |node| match node {
            Node::Block(block) => {
                current = *block;
                for value in self.func[current].insts.clone() {
                    let mut inst = self.func[value].clone();
                    match inst.as_phi_mut() {
                        Some(phi) => {
                            phi.srcs.iter_mut().for_each(|(from, src)| *src = self.seen_from(*from, *src))
                        }
                        None => inst.for_each_src_mut(|src| *src = self.seen_from(current, *src)),
                    }
                    self.func[value] = inst;
                }
            }
            Node::If(branch) => branch.condition = self.seen_from(current, branch.condition),
            Node::Loop(_) => {}
        });
    }

    /// What stands for `value` in `block`, with a phi for each loop that ends between the two.
    fn seen_from(&mut self, block: BlockId, mut value: Value) -> Value {
        while let Some(&LoopSpan { parent, exit }) = self.home[value].map(|home| &self.loops[home]) {
            if self.cfg.position(block) < self.cfg.position(exit) {
                break;
            }
            value = *self.exits.entry(value).or_insert_with(|| {
                let phi =
                    Phi { srcs: self.cfg.predecessors(exit).iter().map(|&from| (from, value)).collect() };
                let Inst { def, origin, .. } = self.func[value];
                let phi = self.func.insts.push(Inst::new(InstKind::Phi(phi), def, origin));
                self.home[phi] = parent;
                self.new_phis.push((exit, phi));
                phi
            });
        }
        value
    }
}
