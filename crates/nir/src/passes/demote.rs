//! From SSA form to registers, on which a pass can reshape control flow without minding phis.

use cranelift_entity::SecondaryMap;

use crate::builder::Registers;
use crate::*;

/// Leaves no phi, and no use of a value outside its block but for registers' handles.
///
/// It is the reverse of [`super::promote_registers`], like LLVM's `reg2mem`. Constants and derefs are
/// rematerialised where they are used.
pub(crate) fn demote_to_registers(func: &mut Function) {
    demote_phis(func);
    let mut registers = Registers::new();
    let mut home = SecondaryMap::<Value, Option<BlockId>>::new();
    for block in func.block_order() {
        let (declarations, rest): (Vec<_>, _) = func[block]
            .insts
            .iter()
            .partition(|&&value| func.intrinsic_of(value, IntrinsicOp::DeclReg).is_some());
        rest.iter().for_each(|&value| home[value] = Some(block));
        func[block].insts = rest;
        registers.declarations.extend(declarations);
    }
    let mut demoter = Demoter { home, registers };
    func.rewrite_in_blocks(|b, block, value| {
        let mut inst = b[value].clone();
        inst.for_each_src_mut(|src| *src = demoter.local(b, block, *src));
        b[value] = inst;
        Rewrite::Keep
    });
    let mut body = std::mem::take(&mut func.body);
    let mut block = Node::first_block(&body);
    visit_nodes_mut(&mut body, &mut |node| match node {
        Node::Block(current) => block = *current,
        Node::If(branch) => {
            branch.condition = func.extend_block(block, |b| demoter.local(b, block, branch.condition))
        }
        Node::Loop(_) => {}
    });
    func.body = body;
    for value in func.values().collect::<Vec<_>>() {
        if let Some((handle, home)) = demoter.registers.get(&value).zip(demoter.home[value]) {
            func.extend_block(home, |b| b.store_reg(handle, value));
        }
    }
    func.place_first(demoter.registers.declarations);
}

/// Where a value is used that is not computed on every path to the use, phis merge it with an undefined one.
pub fn repair_dominance(func: &mut Function) {
    let (cfg, mut home) = (Cfg::new(func), SecondaryMap::<Value, Option<BlockId>>::new());
    let (mut block, mut is_valid) = (Node::first_block(&func.body), true);
    visit_nodes(&func.body, &mut |node| {
        block = node.as_block().unwrap_or(block);
        node.as_block().iter().flat_map(|&own| &func[own].insts).for_each(|&value| home[value] = Some(block));
        let mut check = |value: Value| {
            is_valid &= home[value].is_some_and(|home| home == block || cfg.dominates(home, block))
        };
        match node {
            Node::Block(_) => {
                func[block].insts.iter().for_each(|&value| func[value].for_each_src(&mut check))
            }
            Node::If(branch) => check(branch.condition),
            Node::Loop(_) => {}
        }
    });
    if !is_valid {
        demote_to_registers(func);
        super::promote_registers(func);
    }
}

/// Makes each phi a register that its predecessors store to.
///
/// Every phi has a register of its own and is read where it stood, so the lost-copy and swap problems cannot arise.
pub(crate) fn demote_phis(func: &mut Function) {
    let mut handles = Vec::new();
    for value in func.values().collect::<Vec<_>>() {
        let Some(phi) = func[value].as_phi().cloned() else { continue };
        let handle = func.new_register(func[value].def);
        phi.srcs.iter().for_each(|&(from, source)| func.extend_block(from, |b| b.store_reg(handle, source)));
        func[value].kind = InstKind::Intrinsic(Intrinsic::new(IntrinsicOp::LoadReg, &[handle]));
        handles.push(handle);
    }
    func.place_first(handles);
}

struct Demoter {
    home: SecondaryMap<Value, Option<BlockId>>,
    registers: Registers<Value>,
}

impl Demoter {
    /// `value`, made again in `block` or read there from a register. Pointers must not pass through one.
    fn local(&mut self, b: &mut Builder, block: BlockId, value: Value) -> Value {
        if self.home[value].is_none_or(|home| home == block) {
            return value;
        }
        if self.is_rematerialised(b, value) {
            let mut inst = b[value].clone();
            inst.for_each_src_mut(|src| *src = self.local(b, block, *src));
            return b.insert(inst.kind, inst.def);
        }
        let def = b[value].def;
        let handle = self.registers.handle(b, value, def);
        b.load_reg(handle)
    }

    fn is_rematerialised(&self, func: &Function, value: Value) -> bool {
        match &func[value].kind {
            InstKind::Const(_) | InstKind::Undef => true,
            // An index that is a deref would make the copying branch.
            InstKind::Deref(Deref {
                kind: DerefKind::Array { index, .. } | DerefKind::PtrAsArray { index, .. },
                ..
            }) => func[*index].as_deref().is_none(),
            InstKind::Deref(_) => true,
            InstKind::Intrinsic(load) => load.op() == IntrinsicOp::LoadParam,
            _ => false,
        }
    }
}
