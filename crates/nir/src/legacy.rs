//! Recovers what back ends saw until 2023: registers as sources and destinations, write masks, and
//! `-x`, `abs(x)` and `.sat` in the place of instructions.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::*;

/// Which instructions disappear into others.
#[derive(Default)]
pub(crate) struct Folding {
    /// Modifiers, saturations, and register loads and stores that have no line of their own.
    pub is_folded: SecondaryMap<Value, bool>,
    /// The `fsat` that an instruction does itself.
    pub saturation: SecondaryMap<Value, Option<Value>>,
    /// The register store that an instruction does itself.
    pub store: SecondaryMap<Value, Option<Value>>,
}

/// An ALU source with its modifiers. Negation applies after `abs`.
pub(crate) struct Modified {
    pub src: AluSrc,
    pub negate: bool,
    pub absolute: bool,
}

type Places = SecondaryMap<Value, Option<(BlockId, usize)>>;

impl Folding {
    /// `func` has no phis, and no `legacy_` indices.
    pub fn new(func: &Function) -> Self {
        let (uses, mut places) = (func.use_counts(), Places::new());
        for block in func.block_order() {
            func[block].insts.iter().enumerate().for_each(|(at, &value)| places[value] = Some((block, at)));
        }
        let mut folding = Self::default();
        folding.fold_modifiers(func, &uses);
        folding.fold_saturations(func, &uses);
        func.block_order().into_iter().for_each(|block| folding.fold_stores(func, block, &uses, &places));
        folding.fold_loads(func, &places);
        folding
    }

    /// Looks through folded modifiers.
    pub fn chase(&self, func: &Function, src: AluSrc) -> Modified {
        let mut found = Modified { src, negate: false, absolute: false };
        while let Some(modifier) = func[found.src.value]
            .as_alu()
            .filter(|alu| self.is_folded[found.src.value] && alu.op != AluOp::Fsat)
        {
            found.negate ^= modifier.op == AluOp::Fneg && !found.absolute;
            found.absolute |= modifier.op == AluOp::Fabs;
            let swizzle = found
                .src
                .swizzle
                .iter(MAX_COMPONENTS as u8)
                .map(|read| modifier.srcs[0].swizzle.get(read))
                .collect();
            found.src = AluSrc { value: modifier.srcs[0].value, swizzle };
        }
        found
    }

    /// A modifier folds only if every use is a float source.
    fn fold_modifiers(&mut self, func: &Function, uses: &SecondaryMap<Value, u32>) {
        let mut float_uses = SecondaryMap::<Value, u32>::new();
        for alu in func.values().filter_map(|value| func[value].as_alu()) {
            alu.float_sources().for_each(|src| float_uses[src] += 1);
        }
        // Chains are cut short, so that looking through them takes no time.
        let mut length = SecondaryMap::<Value, u8>::new();
        for value in func.values().filter(|&value| {
            func.bit_size(value) != 64 && uses[value] > 0 && uses[value] == float_uses[value]
        }) {
            if let Some(alu) = func[value]
                .as_alu()
                .filter(|alu| matches!(alu.op, AluOp::Fneg | AluOp::Fabs) && length[alu.srcs[0].value] < 8)
            {
                length[value] = length[alu.srcs[0].value] + 1;
                self.is_folded[value] = true;
            }
        }
    }

    fn fold_saturations(&mut self, func: &Function, uses: &SecondaryMap<Value, u32>) {
        for value in func.values().filter(|&value| func.bit_size(value) != 64) {
            let Some(src) = func[value].as_alu().filter(|alu| alu.op == AluOp::Fsat).map(|alu| alu.srcs[0])
            else {
                continue;
            };
            let count = func.components(value);
            let gives_float =
                func[src.value].as_alu().is_some_and(|alu| alu.op.info().output.ty.base == BaseType::Float);
            let is_whole = func.components(src.value) == count && src.swizzle.is_identity(count);
            if gives_float && is_whole && uses[src.value] == 1 && !self.is_folded[src.value] {
                self.is_folded[value] = true;
                self.saturation[src.value] = Some(value);
            }
        }
    }

    /// A store moves up to the instruction that makes its value, if nothing between touches the register.
    fn fold_stores(
        &mut self,
        func: &Function,
        block: BlockId,
        uses: &SecondaryMap<Value, u32>,
        places: &Places,
    ) {
        let mut last_access = FxHashMap::default();
        for (at, &value) in func[block].insts.iter().enumerate() {
            let Some((access, handle)) = register_access(func, value) else { continue };
            let touched = last_access.insert(handle, at);
            let Some(stored) = access.src(Role::Value).filter(|&stored| uses[stored] == 1) else {
                continue;
            };
            let maker = func[stored]
                .as_alu()
                .filter(|_| self.is_folded[stored])
                .map_or(stored, |saturation| saturation.srcs[0].value);
            let Some((_, made_at)) = places[maker].filter(|place| place.0 == block) else { continue };
            let is_ready =
                |value: Value| places[value].is_some_and(|(home, at)| home != block || at < made_at);
            let can_write = match &func[maker].kind {
                InstKind::Alu(alu) if alu.op.is_per_component() => access.write_mask() != 0,
                InstKind::Alu(_) | InstKind::Tex(_) | InstKind::Intrinsic(_) => {
                    access.write_mask() == func[stored].def.full_mask()
                }
                _ => false,
            };
            let is_plain = register_access(func, maker).is_none()
                && func.intrinsic_of(maker, IntrinsicOp::DeclReg).is_none();
            if can_write
                && is_plain
                && touched.is_none_or(|touched| touched < made_at)
                && access.srcs[1..].iter().copied().all(is_ready)
            {
                self.is_folded[value] = true;
                self.store[maker] = Some(value);
            }
        }
    }

    /// A load folds if the register still holds the same at each use, all of which are in its block.
    fn fold_loads(&mut self, func: &Function, places: &Places) {
        let is_load = |value| register_access(func, value).is_some_and(|(access, _)| access.can_eliminate());
        func.values().filter(|&value| is_load(value)).for_each(|load| self.is_folded[load] = true);
        let mut block = Node::first_block(&func.body);
        let mut last_store = FxHashMap::default();
        let mut pinned = Vec::new();
        let is_stale = |load: Value, block: BlockId, last_store: &FxHashMap<Value, usize>| {
            let stored_at = register_access(func, load).and_then(|(_, handle)| last_store.get(&handle));
            places[load]
                .is_none_or(|(home, at)| home != block || stored_at.is_some_and(|&stored_at| stored_at > at))
        };
        visit_nodes(&func.body, &mut |node| match node {
            Node::Block(current) => {
                (block, last_store) = (*current, FxHashMap::default());
                for (at, &value) in func[block].insts.iter().enumerate() {
                    let access = register_access(func, value).map(|found| found.0);
                    pinned.extend(access.and_then(|access| access.src(Role::Offset)));
                    if self.is_folded[value] {
                        continue;
                    }
                    func[value].for_each_src(|src| {
                        let read = self.chase(func, AluSrc::whole(src)).src.value;
                        pinned.extend(
                            (func[value].as_deref().is_some() || is_stale(read, block, &last_store))
                                .then_some(read),
                        );
                    });
                    let store = register_access(func, self.store[value].unwrap_or(value))
                        .filter(|(access, _)| !access.can_eliminate());
                    last_store.extend(store.map(|(_, handle)| (handle, at)));
                }
            }
            Node::If(branch) => pinned
                .extend(Some(branch.condition).filter(|&condition| is_stale(condition, block, &last_store))),
            Node::Loop(_) => {}
        });
        pinned.into_iter().filter(|&value| is_load(value)).for_each(|load| self.is_folded[load] = false);
    }
}

/// A load or a store of a register, with the register's handle.
pub(crate) fn register_access(func: &Function, value: Value) -> Option<(&Intrinsic, Value)> {
    let access = func[value].as_intrinsic()?;
    Some((access, access.src(Role::Reg)?))
}

/// The view has no name for a register's handle, so only loads and stores may use one; an unknown operation may not.
pub(crate) fn has_only_plain_registers(func: &Function) -> bool {
    let mut uses = func.use_counts();
    func.values().filter_map(|value| register_access(func, value)).for_each(|(_, handle)| uses[handle] -= 1);
    func.values().all(|value| uses[value] == 0 || func.intrinsic_of(value, IntrinsicOp::DeclReg).is_none())
}
