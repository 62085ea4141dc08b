//! From registers to SSA form.

use cranelift_entity::SecondaryMap;

use crate::*;

/// Beyond this, registers stay as they are.
const MAX_PHI_SOURCES: usize = 8 * limits::INSTRUCTIONS;

/// Turns each register that is not an array into SSA values, leaving copies and spare phis to clean up.
///
/// As in Brandis and Mössenböck, "Single-pass generation of static single-assignment form for structured
/// languages" (1994), no dominance frontiers are needed: a register gets a phi where an `if` or a loop that
/// stores to it joins. One walk plans the phis, and a second renames. A read before any store is undefined.
pub fn promote_registers(func: &mut Function) -> bool {
    let registers: Vec<_> = func.values().filter(|&value| plain_register(func, value).is_some()).collect();
    if registers.is_empty() {
        return false;
    }
    let cfg = Cfg::new(func);
    let mut plan = Plan { func, cfg: &cfg, phis: SecondaryMap::new(), sources: 0 };
    plan.list(&func.body);
    let Plan { phis, sources, .. } = plan;
    if sources > MAX_PHI_SOURCES {
        return false;
    }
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
        .src(Role::Reg)
        .filter(|&handle| plain_register(func, handle).is_some())
        .map(|handle| (access, handle))
}

/// Which registers need a phi in each block: those stored in the `if` or loop that the block joins.
struct Plan<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    phis: SecondaryMap<BlockId, Vec<Value>>,
    sources: usize,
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
            stored.sort_unstable();
            stored.dedup();
            for block in header.into_iter().chain([Node::first_block(&list[i + 1..])]) {
                self.sources = self
                    .sources
                    .saturating_add(stored.len().saturating_mul(self.cfg.predecessors(block).len().max(1)));
                self.phis[block].extend(stored.iter().filter(|_| self.sources <= MAX_PHI_SOURCES));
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
            access.src(Role::Reg).and_then(|handle| Some((handle, self.current[handle]?)))
        else {
            return;
        };
        let def = self.func[handle].def;
        let mut copy = Alu::new(AluOp::Mov, &[old]);
        if let Some(new) = access.src(Role::Value) {
            let component = |i| if access.write_mask() >> i & 1 != 0 { new } else { old }.channel(i).into();
            copy.op = AluOp::vec(def.components.into()).unwrap_or(AluOp::Mov);
            copy.srcs = (0..def.components).map(component).collect();
            self.current[handle] = Some(value);
        }
        self.func[value] = Inst { kind: InstKind::Alu(copy), def, ..self.func[value] };
    }
}
