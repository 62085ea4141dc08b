//! Building derefs, and loads and stores through them.

use super::Builder;
use crate::ir::*;
use crate::ops::{Intrinsic, IntrinsicOp};

impl Builder<'_> {
    fn parent_deref(&self, parent: Value) -> Deref {
        *self[parent].as_deref().expect("the parent is a deref")
    }

    fn deref_step(&mut self, parent: Value, kind: DerefKind, ty: TypeId) -> Value {
        let modes = self.parent_deref(parent).modes;
        self.insert(InstKind::Deref(Deref { kind, modes, ty }), self[parent].def)
    }

    pub fn deref_var(&mut self, id: VarId, variable: &Variable) -> Value {
        let deref = Deref { kind: DerefKind::Var(id), modes: variable.mode, ty: variable.ty };
        self.insert(InstKind::Deref(deref), Def::WORD)
    }

    /// An element of an array, a column of a matrix or a component of a vector.
    pub fn deref_array(&mut self, types: &mut Types, parent: Value, index: Value) -> Value {
        let whole = self.parent_deref(parent).ty;
        let ty = match types[whole] {
            Type::Vector { scalar, .. } => types.vector(scalar, 1),
            _ => types.elements(whole).expect("the parent has elements").0,
        };
        self.deref_step(parent, DerefKind::Array { parent, index }, ty)
    }

    pub fn deref_array_imm(&mut self, types: &mut Types, parent: Value, index: u32) -> Value {
        let index = self.imm(index.into(), self.bit_size(parent));
        self.deref_array(types, parent, index)
    }

    pub fn deref_ptr_as_array(&mut self, parent: Value, index: Value) -> Value {
        self.deref_step(parent, DerefKind::PtrAsArray { parent, index }, self.parent_deref(parent).ty)
    }

    pub fn deref_struct(&mut self, types: &Types, parent: Value, member: u32) -> Value {
        let ty = types.members(self.parent_deref(parent).ty)[member as usize].ty;
        self.deref_step(parent, DerefKind::Struct { parent, member }, ty)
    }

    /// Reads any value as a pointer to `ty`; `stride` is the step of a later `deref_ptr_as_array`.
    pub fn deref_cast(&mut self, parent: Value, modes: Modes, ty: TypeId, stride: u32) -> Value {
        let kind = DerefKind::Cast { parent, stride, align_mul: 0, align_offset: 0 };
        self.insert(InstKind::Deref(Deref { kind, modes, ty }), self[parent].def)
    }

    /// Takes from `parent` the step that `leader` takes from its own parent.
    pub fn deref_follower(&mut self, types: &mut Types, parent: Value, leader: Value) -> Value {
        let Deref { kind, modes, ty } = self.parent_deref(leader);
        match kind {
            DerefKind::Var(_) => parent,
            DerefKind::Array { index, .. } => self.deref_array(types, parent, index),
            DerefKind::Wildcard { .. } => self.deref_step(parent, DerefKind::Wildcard { parent }, ty),
            DerefKind::PtrAsArray { index, .. } => self.deref_ptr_as_array(parent, index),
            DerefKind::Struct { member, .. } => self.deref_struct(types, parent, member),
            DerefKind::Cast { stride, .. } => self.deref_cast(parent, modes, ty, stride),
        }
    }

    /// Loads a scalar or a vector.
    pub fn load_deref(&mut self, types: &Types, deref: Value) -> Value {
        let def = types.def(self.parent_deref(deref).ty).expect("only scalars and vectors are loaded");
        self.load(IntrinsicOp::LoadDeref, &[deref], def)
    }

    /// Stores every component of `value`.
    pub fn store_deref(&mut self, deref: Value, value: Value) {
        let mask = self[value].def.full_mask();
        self.effect(Intrinsic::new(IntrinsicOp::StoreDeref, &[deref, value]).with_write_mask(mask));
    }
}
