//! NIR registers that stand in for outputs and other state, until SSA construction removes them.

use nir::{Builder, Def, Intrinsic, IntrinsicOp as Op, Value};

/// An array of `slots` elements, or a plain register if that is 1.
#[derive(Clone, Copy)]
pub struct ShadowRegister {
    pub handle: Value,
    pub slots: u32,
    /// Of one slot.
    pub def: Def,
}

impl ShadowRegister {
    pub fn declare(b: &mut Builder, slots: u32, def: Def) -> Self {
        let declaration = Intrinsic::new(Op::DeclReg, &[])
            .with_num_components(def.components.into())
            .with_num_array_elems(if slots > 1 { slots } else { 0 })
            .with_bit_size(def.bit_size.into())
            .with_divergent(1);
        Self { handle: b.intrinsic(declaration, Def::WORD), slots, def }
    }

    pub fn load(self, b: &mut Builder, slot: u32) -> Value {
        b.intrinsic(Intrinsic::new(Op::LoadReg, &[self.handle]).with_base(slot as i32), self.def)
    }

    pub fn store(self, b: &mut Builder, slot: u32, value: Value) {
        let store = Intrinsic::new(Op::StoreReg, &[value, self.handle]);
        b.effect(store.with_base(slot as i32).with_write_mask(self.def.full_mask()));
    }
}
