//! Variables, access chains, loads and stores.

use std::sync::Arc;

use nir::{
    Access, Api, Def, DescriptorType, Intrinsic, IntrinsicOp, Modes, Type, TypeId, Value, VarId, Variable,
};
use spv::{Decoration, MemoryAccess, Op, StorageClass};

use super::{Body, Object, Translated};
use crate::instruction::{Id, Instruction};
use crate::pointer::{Pointer, Root, Step};
use crate::types::parts;
use crate::{Result, malformed, unsupported};

/// A Vulkan buffer's descriptor, with an offset.
const BUFFER_POINTER: Def = Def::new(3, 32);

impl Body<'_, '_, '_, '_> {
    pub(super) fn memory(&mut self, instruction: &Instruction) -> Translated {
        Ok(Some(match instruction.op {
            Op::Variable => {
                let variable = self.reader.variable(instruction, Modes::FUNCTION_TEMP)?;
                Object::Pointer(self.local(self.reader.zeroed_if_asked(variable)))
            }
            Op::Load => {
                let ([pointer], qualities) = instruction.split()?;
                let pointer = self.qualified(pointer, qualities)?;
                self.load(&pointer)?
            }
            Op::Store => {
                let ([pointer, object], qualities) = instruction.split()?;
                let (pointer, object) = (self.qualified(pointer, qualities)?, self.object(object)?);
                self.store(&pointer, &object).map(|()| Object::nothing())?
            }
            Op::CopyMemory => {
                let ([to, from], qualities) = instruction.split()?;
                let (to, from) = (self.qualified(to, qualities)?, self.qualified(from, qualities)?);
                self.load(&from).and_then(|object| self.store(&to, &object)).map(|()| Object::nothing())?
            }
            Op::AccessChain | Op::InBoundsAccessChain => {
                let ([base], indices) = instruction.split()?;
                let base = self.pointer(base)?;
                Object::Pointer(self.chain(base, indices)?)
            }
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let ([base, element], indices) = instruction.split()?;
                let moved = self.moved_by_elements(base, element)?;
                Object::Pointer(self.chain(moved, indices)?)
            }
            Op::ArrayLength => {
                let [structure, member] = instruction.operands()?;
                let array =
                    self.pointer(structure)?.step(&mut self.reader.shader.types, Step::Constant(member))?;
                let deref = self.deref(&array)?;
                Object::Vector(self.b.load(IntrinsicOp::DerefBufferArrayLength, &[deref], Def::WORD))
            }
            _ => return Ok(None),
        }))
    }

    fn local(&mut self, variable: Variable) -> Pointer {
        let (name, ty) = (self.reader.names.variable(&variable.name), variable.ty);
        let variable = Variable { name, owner: Some(self.func), ..variable };
        Pointer::new(Root::Local(self.reader.shader.variables.push(Arc::new(variable))), ty)
    }

    /// A name that starts with a dot marks it as none of the source's.
    pub(super) fn temporary(&mut self, name: &str, ty: TypeId) -> Pointer {
        self.local(Variable { origin: self.b.origin, ..Variable::new(name, Modes::FUNCTION_TEMP, ty) })
    }

    pub(super) fn pointer(&mut self, id: Id) -> Result<Pointer> {
        match self.object(id)? {
            Object::Pointer(pointer) => Ok(pointer),
            Object::Vector(value) if self.b[value].def.same_shape(Def::new(1, 64)) => {
                let (StorageClass::PhysicalStorageBuffer, pointee) = self.reader.pointee(self.type_of(id))?
                else {
                    return Err(malformed("a number is used as a pointer"));
                };
                let ty = self.reader.data_type(pointee)?;
                Ok(Pointer::new(Root::Cast { value, modes: Modes::GLOBAL, ty }, ty))
            }
            _ => Err(malformed(format_args!("%{id} is no pointer"))),
        }
    }

    /// `qualities` are the memory operands of a load or store.
    fn qualified(&mut self, id: Id, qualities: &[u32]) -> Result<Pointer> {
        let mut pointer = self.pointer(id)?;
        let stated = MemoryAccess::from_bits_truncate(qualities.first().copied().unwrap_or(0));
        if stated.contains(MemoryAccess::VOLATILE) {
            pointer.access |= Access::VOLATILE;
        }
        if stated.intersects(MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE) {
            pointer.access |= Access::COHERENT;
        }
        Ok(pointer)
    }

    fn chain(&mut self, base: Pointer, indices: &[Id]) -> Result<Pointer> {
        indices.iter().try_fold(base, |mut pointer, &index| {
            if self.reader.module.is(index, Decoration::NonUniform) {
                pointer.access |= Access::NON_UNIFORM;
            }
            let step = match self.reader.constant(index) {
                Some(_) => Step::Constant(self.reader.integer(index)?),
                None => Step::Index(self.words(index, 1)?),
            };
            pointer.step(&mut self.reader.shader.types, step)
        })
    }

    fn moved_by_elements(&mut self, base: Id, element: Id) -> Result<Pointer> {
        let pointer = self.pointer(base)?;
        let stride = self.reader.module.decoration(self.type_of(base), Decoration::ArrayStride).unwrap_or(0);
        let (start, count) = (self.address_of(&pointer)?, self.numbers(element, 1)?);
        let count = self.b.i2i(count, 64);
        let distance = self.b.imul_imm(count, stride.into());
        let root = Root::Cast { value: self.b.iadd(start, distance), modes: Modes::GLOBAL, ty: pointer.ty };
        Ok(Pointer { root, path: Vec::new(), ..pointer })
    }

    /// The number that a pointer into a buffer is.
    pub(super) fn address_of(&mut self, pointer: &Pointer) -> Result<Value> {
        let Root::Cast { value: mut address, modes: Modes::GLOBAL, mut ty } = pointer.root else {
            return Err(unsupported("a pointer that is stored, compared or chosen at run time"));
        };
        for &step in &pointer.path {
            let types = &mut self.reader.shader.types;
            let stride = match types[ty] {
                Type::Vector { scalar, .. } => u32::from(scalar.bits / 8),
                Type::Array { stride, .. } | Type::Matrix { stride, row_major: false, .. } => stride,
                Type::Struct { .. } => 0,
                _ => return Err(unsupported("the address of a column of a row-major matrix")),
            };
            let distance = match step {
                Step::Constant(index) => {
                    let member = types.members(ty).get(index as usize).and_then(|member| member.offset);
                    self.b.imm(member.map_or(u64::from(index) * u64::from(stride), u64::from), 64)
                }
                Step::Index(index) => {
                    let index = self.b.i2i(index, 64);
                    self.b.imul_imm(index, stride.into())
                }
            };
            address = self.b.iadd(address, distance);
            ty = Pointer { ty, ..pointer.clone() }.step(types, step)?.ty;
        }
        Ok(address)
    }

    pub(super) fn deref(&mut self, pointer: &Pointer) -> Result<Value> {
        self.reader.spend(pointer.path.len())?;
        let mut path = &pointer.path[..];
        let mut deref = match pointer.root {
            Root::Global(index) => {
                let id = self.reader.use_global(index);
                let is_buffer = (Modes::UBO | Modes::SSBO).contains(self.reader.shader.variables[id].mode);
                match is_buffer && self.reader.settings.api == Api::Vulkan {
                    true => self.descriptor(id, &mut path)?,
                    false => self.b.deref_var(id, &self.reader.shader.variables[id]),
                }
            }
            Root::Local(id) => self.b.deref_var(id, &self.reader.shader.variables[id]),
            Root::Cast { value, modes, ty } => self.b.deref_cast(value, modes, ty, 0),
            Root::Split(_) => {
                return Err(unsupported("passing a whole block, or a structure that holds samplers,"));
            }
        };
        for &step in path {
            let types = &mut self.reader.shader.types;
            let is_structure =
                self.b[deref].as_deref().is_some_and(|whole| !types.members(whole.ty).is_empty());
            deref = match step {
                Step::Constant(member) if is_structure => self.b.deref_struct(types, deref, member),
                Step::Constant(index) => self.b.deref_array_imm(types, deref, index),
                Step::Index(index) => self.b.deref_array(types, deref, index),
            };
        }
        Ok(deref)
    }

    /// A Vulkan buffer is reached through its descriptor. This takes from the path the steps that pick one of an array.
    fn descriptor(&mut self, id: VarId, path: &mut &[Step]) -> Result<Value> {
        let (variable, types, b) =
            (&self.reader.shader.variables[id], &self.reader.shader.types, &mut *self.b);
        let (mut ty, mut element) = (variable.ty, None);
        while let Type::Array { element: inner, length, .. } = types[ty] {
            let index =
                match *path.split_off_first().ok_or_else(|| unsupported("using a whole array of buffers"))? {
                    Step::Constant(index) => b.imm_u32(index),
                    Step::Index(index) => index,
                };
            let earlier = element.map(|outer| b.imul_imm(outer, length.into()));
            (ty, element) = (inner, Some(earlier.map_or(index, |earlier| b.iadd(earlier, index))));
        }
        let kind = if variable.mode == Modes::UBO { DescriptorType::Ubo } else { DescriptorType::Ssbo };
        let index =
            Intrinsic::new(IntrinsicOp::VulkanResourceIndex, &[element.unwrap_or_else(|| b.imm_u32(0))])
                .with_desc_set(variable.set.unwrap_or(0))
                .with_binding(variable.binding);
        let index = b.intrinsic(index.with_desc_type(kind), BUFFER_POINTER);
        let descriptor = Intrinsic::new(IntrinsicOp::LoadVulkanDescriptor, &[index]).with_desc_type(kind);
        let descriptor = b.intrinsic(descriptor, BUFFER_POINTER);
        Ok(b.deref_cast(descriptor, variable.mode, ty, 0))
    }

    fn part(&mut self, pointer: &Pointer, index: usize) -> Result<Pointer> {
        self.reader.spend(1)?;
        pointer.step(&mut self.reader.shader.types, Step::Constant(index as u32))
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Result<Object> {
        match self.reader.shader.types[pointer.ty] {
            Type::Opaque(_) => Ok(Object::Pointer(pointer.clone())),
            Type::Vector { .. } => {
                let (load, def) =
                    (Intrinsic::new(IntrinsicOp::LoadDeref, &[self.deref(pointer)?]), self.def(pointer.ty)?);
                Ok(Object::Vector(self.b.intrinsic(load.with_access(pointer.access), def)))
            }
            _ => {
                let indices = parts(&self.reader.shader.types, pointer.ty).enumerate();
                let parts =
                    indices.map(|(index, _)| self.part(pointer, index).and_then(|part| self.load(&part)));
                parts.collect::<Result<_>>().map(Object::Composite)
            }
        }
    }

    pub(super) fn store(&mut self, pointer: &Pointer, object: &Object) -> Result {
        if self.reader.shader.types.opaque(pointer.ty).is_some() {
            return Err(
                "a texture or sampler is stored in a variable; run `spirv-opt --legalize-hlsl` first".into(),
            );
        }
        if let (Object::Composite(parts), false) = (object, self.is_leaf(pointer.ty)) {
            let mut parts = parts.iter().enumerate();
            return parts.try_for_each(|(index, object)| {
                self.part(pointer, index).and_then(|part| self.store(&part, object))
            });
        }
        let (value, def) = (self.as_vector(object)?, self.def(pointer.ty)?);
        if !self.b[value].def.same_shape(def) {
            return Err(malformed(format_args!("a {} is stored where a {def} belongs", self.b[value].def)));
        }
        let store = Intrinsic::new(IntrinsicOp::StoreDeref, &[self.deref(pointer)?, value]);
        self.b.effect(store.with_write_mask(def.full_mask()).with_access(pointer.access));
        Ok(())
    }
}
