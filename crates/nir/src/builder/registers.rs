//! Declaring, loading and storing registers.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::*;

/// A register for each key, declared when it is first asked for.
pub(crate) struct Registers<K> {
    by_key: FxHashMap<K, Value>,
    /// For [`Function::place_first`].
    pub declarations: Vec<Value>,
}

impl<K: Eq + Hash> Registers<K> {
    pub fn new() -> Self {
        Self { by_key: FxHashMap::default(), declarations: Vec::new() }
    }

    pub fn handle(&mut self, func: &mut Function, key: K, def: Def) -> Value {
        *self.by_key.entry(key).or_insert_with(|| {
            let handle = func.new_register(def);
            self.declarations.push(handle);
            handle
        })
    }

    pub fn get(&self, key: &K) -> Option<Value> {
        self.by_key.get(key).copied()
    }
}

impl Function {
    /// A new register's declaration, which is in no block yet.
    pub(crate) fn new_register(&mut self, def: Def) -> Value {
        let declaration = Intrinsic::declare_register(def, 0);
        self.insts.push(Inst::new(InstKind::Intrinsic(declaration), Def::WORD, Origin::default()))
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
