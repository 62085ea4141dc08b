//! Copying control flow, for inlining and unrolling.

use rustc_hash::FxHashMap;

use crate::*;

/// What the values and blocks copied so far became.
#[derive(Default)]
pub(crate) struct Copies {
    pub values: FxHashMap<Value, Value>,
    blocks: FxHashMap<BlockId, BlockId>,
    /// The call that is being inlined.
    call: Origin,
}

impl Copies {
    pub fn for_call(call: Origin) -> Self {
        Self { call, ..Self::default() }
    }

    /// A value that has not been copied stands for itself.
    pub fn of(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn block(&self, block: BlockId) -> BlockId {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// Copies `list` into `to`, from the function `from` or else from within `to`.
    pub fn copy(&mut self, to: &mut Function, from: Option<&Function>, list: &[Node]) -> Vec<Node> {
        let mut list = list.to_vec();
        let mut new_values = Vec::new();
        let inlining: Option<Inlining> = from.map(|callee| to.origins.inline(&callee.origins, self.call));
        let inlined = |to: &mut Function, origin: Origin| {
            inlining.map_or(origin, |inlining| inlining.apply(&mut to.origins, origin))
        };
        visit_nodes_mut(&mut list, &mut |node| {
            let Node::Block(block) = node else { return };
            let mut insts = from.unwrap_or(to)[*block].insts.clone();
            for value in &mut insts {
                let copy = to.insts.push(from.unwrap_or(to)[*value].clone());
                self.values.insert(std::mem::replace(value, copy), copy);
            }
            new_values.extend_from_slice(&insts);
            let copy = to.blocks.push(Block { insts });
            self.blocks.insert(std::mem::replace(block, copy), copy);
        });
        for value in new_values {
            let origin = to[value].origin;
            to[value].origin = inlined(to, origin);
            to[value].for_each_src_mut(|src| *src = self.of(*src));
            for (predecessor, _) in to[value].as_phi_mut().into_iter().flat_map(|phi| &mut phi.srcs) {
                *predecessor = self.block(*predecessor);
            }
        }
        visit_nodes_mut(&mut list, &mut |node| match node {
            Node::If(branch) => {
                branch.condition = self.of(branch.condition);
                branch.origin = inlined(to, branch.origin);
            }
            Node::Loop(repeat) => repeat.origin = inlined(to, repeat.origin),
            Node::Block(_) => {}
        });
        list
    }
}

/// The number of instructions and nodes in a list.
pub(crate) fn size(func: &Function, list: &[Node]) -> usize {
    let mut size = 0;
    visit_nodes(list, &mut |node| size += node.as_block().map_or(1, |block| func[block].insts.len()));
    size
}
