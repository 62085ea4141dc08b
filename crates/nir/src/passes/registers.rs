//! Between registers and SSA form. A pass that reshapes control flow can work on registers and leave the
//! phis to these.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::*;

/// Beyond this, registers stay as they are.
const MAX_PHIS: usize = 4 * limits::INSTRUCTIONS;

/// Turns each register that is not an array into SSA values, leaving copies and spare phis to clean up.
pub fn promote_registers(func: &mut Function) -> bool {
    let body = std::mem::take(&mut func.body);
    let mut plan = Plan { func, phis: SecondaryMap::new(), count: 0 };
    plan.list(&body);
    let Plan { phis, count, .. } = plan;
    func.body = body;
    let registers: Vec<_> = func.values().filter(|&value| plain_register(func, value).is_some()).collect();
    if registers.is_empty() || count > MAX_PHIS {
        return false;
    }
    let cfg = Cfg::new(func);
    let mut renamer = Renamer { current: SecondaryMap::new(), phis: SecondaryMap::new(), cfg, func };
    renamer.start(&registers, &phis);
    let body = std::mem::take(&mut renamer.func.body);
    renamer.list(&body);
    func.body = body;
    true
}

fn plain_register(func: &Function, handle: Value) -> Option<Def> {
    let declaration = func.intrinsic_of(handle, IntrinsicOp::DeclReg)?;
    (declaration.num_array_elems() == 0).then(|| declaration.register_def())
}

/// The plain register that an instruction loads or stores.
fn accessed(func: &Function, value: Value) -> Option<(&Intrinsic, Value)> {
    let access = func[value].as_intrinsic()?;
    access
        .src_named("reg")
        .filter(|&handle| plain_register(func, handle).is_some())
        .map(|handle| (access, handle))
}

/// Which registers need a phi in each block: those stored in the `if` or loop that the block joins.
struct Plan<'a> {
    func: &'a Function,
    phis: SecondaryMap<BlockId, Vec<Value>>,
    count: usize,
}

impl Plan<'_> {
    fn list(&mut self, list: &[Node]) -> Vec<Value> {
        let mut all = Vec::new();
        for (i, node) in list.iter().enumerate() {
            let (mut stored, header) = match node {
                Node::Block(block) => {
                    let accesses =
                        self.func[*block].insts.iter().filter_map(|&value| accessed(self.func, value));
                    all.extend(
                        accesses.filter(|(access, _)| !access.can_eliminate()).map(|(_, handle)| handle),
                    );
                    continue;
                }
                Node::If(branch) => {
                    ([self.list(&branch.then_body), self.list(&branch.else_body)].concat(), None)
                }
                Node::Loop(repeat) => (self.list(&repeat.body), Some(Node::first_block(&repeat.body))),
            };
            tiny_sort::stable::sort(&mut stored);
            stored.dedup();
            for block in header.into_iter().chain([Node::first_block(&list[i + 1..])]) {
                self.count += stored.len();
                self.phis[block].extend(stored.iter().filter(|_| self.count <= MAX_PHIS));
            }
            all.append(&mut stored);
        }
        all
    }
}

struct Renamer<'a> {
    func: &'a mut Function,
    cfg: Cfg,
    /// What each register holds here. Before any store that is its own handle, which becomes undefined.
    current: SecondaryMap<Value, Option<Value>>,
    /// Each block's new phis, with their registers.
    phis: SecondaryMap<BlockId, Vec<(Value, Value)>>,
}

impl Renamer<'_> {
    fn start(&mut self, registers: &[Value], planned: &SecondaryMap<BlockId, Vec<Value>>) {
        for &handle in registers {
            let def = plain_register(self.func, handle).unwrap_or(Def::WORD);
            self.func[handle] = Inst { kind: InstKind::Undef, def, ..self.func[handle] };
            self.current[handle] = Some(handle);
        }
        for &block in &self.cfg.order {
            self.func[block].insts.retain(|&value| self.current[value].is_none());
            for &handle in &planned[block] {
                let phi =
                    self.func.insts.push(Inst { kind: InstKind::Phi(Phi::default()), ..self.func[handle] });
                self.phis[block].push((handle, phi));
            }
        }
        self.func[self.cfg.order[0]].insts.splice(0..0, registers.iter().copied());
    }

    fn list(&mut self, list: &[Node]) {
        for (i, node) in list.iter().enumerate() {
            match node {
                Node::Block(block) => self.block(*block),
                Node::If(branch) => {
                    let stored = self.phis[Node::first_block(&list[i + 1..])].iter();
                    let before: Vec<_> = stored.map(|&(handle, _)| (handle, self.current[handle])).collect();
                    self.list(&branch.then_body);
                    before.into_iter().for_each(|(handle, value)| self.current[handle] = value);
                    self.list(&branch.else_body);
                }
                Node::Loop(repeat) => self.list(&repeat.body),
            }
        }
    }

    fn block(&mut self, block: BlockId) {
        self.phis[block].iter().for_each(|&(handle, phi)| self.current[handle] = Some(phi));
        for i in 0..self.func[block].insts.len() {
            self.access(self.func[block].insts[i]);
        }
        self.func[block].insts.splice(0..0, self.phis[block].iter().map(|entry| entry.1));
        for &(handle, phi) in self.cfg.successors(block).iter().flat_map(|&successor| &self.phis[successor]) {
            if let Some(phi) = self.func[phi].as_phi_mut() {
                phi.srcs.push((block, self.current[handle].unwrap_or(handle)));
            }
        }
    }

    /// A load becomes a copy of the contents, and a store becomes the new contents.
    fn access(&mut self, value: Value) {
        let Some(access) = self.func[value].as_intrinsic() else { return };
        let Some((handle, old)) =
            access.src_named("reg").and_then(|handle| Some((handle, self.current[handle]?)))
        else {
            return;
        };
        let def = self.func[handle].def;
        let mut copy = Alu::new(AluOp::Mov, &[old]);
        if let Some(new) = access.src_named("value") {
            let component = |i| if access.write_mask() >> i & 1 != 0 { new } else { old }.channel(i).into();
            copy.op = AluOp::vec(def.components.into()).unwrap_or(AluOp::Mov);
            copy.srcs = (0..def.components).map(component).collect();
            self.current[handle] = Some(value);
        }
        self.func[value] = Inst { kind: InstKind::Alu(copy), def, ..self.func[value] };
    }
}

impl Function {
    /// A new register's declaration, which is in no block yet.
    pub(crate) fn new_register(&mut self, def: Def) -> Value {
        let declaration = Intrinsic::declare_register(def, 0);
        self.insts.push(Inst {
            kind: InstKind::Intrinsic(declaration),
            def: Def::WORD,
            origin: Origin::default(),
        })
    }

    pub(crate) fn place_first(&mut self, values: impl IntoIterator<Item = Value>) {
        let first = Node::first_block(&self.body);
        self[first].insts.splice(0..0, values);
    }
}

impl Builder<'_> {
    pub(crate) fn load_reg(&mut self, handle: Value) -> Value {
        let def = self[handle].as_intrinsic().map_or(Def::WORD, Intrinsic::register_def);
        self.load(IntrinsicOp::LoadReg, &[handle], def)
    }

    pub(crate) fn store_reg(&mut self, handle: Value, value: Value) {
        let mask = self[value].def.full_mask();
        self.effect(Intrinsic::new(IntrinsicOp::StoreReg, &[value, handle]).with_write_mask(mask));
    }
}

/// Leaves no phi, and no use of a value outside its block but for registers' handles.
pub(crate) fn demote_to_registers(func: &mut Function) {
    demote_phis(func);
    let mut handles = Vec::new();
    let mut home = SecondaryMap::<Value, Option<BlockId>>::new();
    for block in func.block_order() {
        let (declarations, rest): (Vec<_>, _) = func[block]
            .insts
            .iter()
            .partition(|&&value| func.intrinsic_of(value, IntrinsicOp::DeclReg).is_some());
        rest.iter().for_each(|&value| home[value] = Some(block));
        func[block].insts = rest;
        handles.extend(declarations);
    }
    let mut demoter = Demoter { home, registers: FxHashMap::default(), handles };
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
        if let Some((&handle, home)) = demoter.registers.get(&value).zip(demoter.home[value]) {
            func.extend_block(home, |b| b.store_reg(handle, value));
        }
    }
    func.place_first(demoter.handles);
}

/// Makes each phi a register that its predecessors store to.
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
    registers: FxHashMap<Value, Value>,
    handles: Vec<Value>,
}

impl Demoter {
    /// `value`, made again in `block` or read there from a register. Pointers must not pass through one.
    fn local(&mut self, b: &mut Builder, block: BlockId, value: Value) -> Value {
        if self.home[value].is_none_or(|home| home == block) {
            return value;
        }
        if self.is_remade(b, value) {
            let mut inst = b[value].clone();
            inst.for_each_src_mut(|src| *src = self.local(b, block, *src));
            return b.insert(inst.kind, inst.def);
        }
        let def = b[value].def;
        let handle = *self.registers.entry(value).or_insert_with(|| {
            self.handles.push(b.new_register(def));
            self.handles[self.handles.len() - 1]
        });
        b.load_reg(handle)
    }

    fn is_remade(&self, func: &Function, value: Value) -> bool {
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

pub(crate) fn has_register_modifier(access: &Intrinsic) -> bool {
    access.legacy_fabs() | access.legacy_fneg() | access.legacy_fsat() != 0
}

/// Turns the `legacy_` indices of register accesses into instructions.
pub(crate) fn lower_register_modifiers(func: &mut Function) {
    func.rewrite(|b, value| {
        let Some(old) = b[value].as_intrinsic().filter(|access| has_register_modifier(access)).cloned()
        else {
            return Rewrite::Keep;
        };
        let mut plain = old.clone().with_legacy_fabs(0).with_legacy_fneg(0).with_legacy_fsat(0);
        if old.legacy_fsat() != 0 {
            plain.srcs[0] = b.fsat(plain.srcs[0]);
            b.effect(plain);
            return Rewrite::Remove;
        }
        let loaded = b.intrinsic(plain, b[value].def);
        let magnitude = if old.legacy_fabs() != 0 { b.fabs(loaded) } else { loaded };
        Rewrite::Replace(if old.legacy_fneg() != 0 { b.fneg(magnitude) } else { magnitude })
    });
}
