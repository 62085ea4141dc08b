//! What a deref points to.
//!
//! A deref is worked out where it is used, by walking its chain. That gives what it was where it stands, since no
//! index can change between a deref and a use that it dominates.

use launch::{ResourceKind, ResourceName};

use super::memory::{Space, resource_name};
use super::{Lane, Machine};
use crate::layout::{Rules, scalar_bytes};
use crate::*;

/// The storage that a pointer leads into, which also sets the unit of its offset.
#[derive(Clone, Copy)]
pub enum Storage {
    /// Scalars of an invocation's own.
    Private,
    /// Scalars of the initialiser of a variable that is never written.
    Table(VarId),
    /// Components of an input, an output or a system value, four to a slot.
    Interface { variable: VarId, vertex: Option<u64> },
    /// Bytes.
    Memory { space: Space, rules: Rules },
    /// Buffers in the slots of GL, before one is picked.
    Buffers(ResourceKind),
    /// Textures, samplers or images of one variable.
    Descriptors(VarId),
    /// Past the end of an array, or in a variable that the front end found unused and gave no place.
    Nowhere,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub storage: Storage,
    pub offset: u64,
    pub ty: TypeId,
    /// The bytes between the components of a column of a row-major matrix.
    pub component_stride: Option<u32>,
    /// The step of `deref_ptr_as_array`.
    stride: u32,
}

impl Pointer {
    fn new(storage: Storage, offset: u64, ty: TypeId) -> Self {
        Self { storage, offset, ty, component_stride: None, stride: 0 }
    }

    /// Only global addresses have more than 32 bits, and those are split into a buffer and an offset already.
    fn moved(self, distance: u64, ty: TypeId) -> Self {
        Self { offset: u64::from(self.offset.wrapping_add(distance) as u32), ty, ..self }
    }
}

impl Machine<'_> {
    /// `None` if the value is no pointer, or one of a kind that cannot be followed.
    pub(super) fn pointer(&mut self, value: Value, lane: Lane) -> Option<Pointer> {
        let func = self.func;
        let inst = &func[func.chase(value).value];
        let Some(&Deref { kind, modes, ty }) = inst.as_deref() else {
            return self.argument(inst.as_intrinsic()?, lane)?.pointer;
        };
        let signed =
            |machine: &Self, index| number::to_int(machine.get(index, lane), func.bit_size(index)) as u64;
        Some(match kind {
            DerefKind::Var(variable) => self.variable_pointer(variable),
            DerefKind::Array { parent, index } => {
                let whole = self.pointer(parent, lane)?;
                self.element(whole, signed(self, index), ty)
            }
            DerefKind::Struct { parent, member } => {
                let whole = self.pointer(parent, lane)?;
                self.member(whole, member)
            }
            DerefKind::PtrAsArray { parent, index } => {
                let first = self.pointer(parent, lane)?;
                first.moved(signed(self, index).wrapping_mul(first.stride.into()), ty)
            }
            DerefKind::Cast { parent, stride, .. } => {
                let from = self.pointer(parent, lane).or_else(|| self.address(parent, modes, ty, lane))?;
                Pointer { ty, stride, ..from }
            }
            DerefKind::Wildcard { .. } => return None,
        })
    }

    pub(super) fn variable_pointer(&mut self, id: VarId) -> Pointer {
        let (variable, nowhere) = (&self.shader.variables[id], (Storage::Nowhere, 0));
        let placed = self.placement.offsets.get(&id).map(|&offset| u64::from(offset));
        let memory = |space| Storage::Memory { space, rules: Rules::of(variable.mode) };
        let own = self.private.start_of(id);
        let (storage, offset) = match variable.mode {
            _ if self.private.is_table(id) => (Storage::Table(id), 0),
            _ if own.is_some() => (Storage::Private, own.unwrap_or(0) as u64),
            _ if self.types.opaque(variable.ty).is_some() => (Storage::Descriptors(id), 0),
            Modes::SHADER_IN | Modes::SHADER_OUT | Modes::SYSTEM => {
                (Storage::Interface { variable: id, vertex: None }, variable.component.into())
            }
            Modes::PUSH_CONST => (memory(Space::PushConstants), 0),
            Modes::SHARED => placed.map_or(nowhere, |offset| (memory(Space::Shared), offset)),
            Modes::UNIFORM => placed.map_or(nowhere, |offset| {
                (self.buffer_storage(ResourceKind::Ubo, ResourceName::slot(0)), offset)
            }),
            // Under GL the default uniform block comes first.
            Modes::UBO => (Storage::Buffers(ResourceKind::Ubo), u64::from(variable.binding) + 1),
            Modes::SSBO => (Storage::Buffers(ResourceKind::Ssbo), variable.binding.into()),
            _ => nowhere,
        };
        self.with_buffer_picked(Pointer::new(storage, offset, variable.ty))
    }

    fn buffer_storage(&mut self, kind: ResourceKind, name: ResourceName) -> Storage {
        let rules = Rules::of(if kind == ResourceKind::Ubo { Modes::UBO } else { Modes::SSBO });
        Storage::Memory { space: Space::Buffer(self.memory.buffer(kind, name)), rules }
    }

    /// An array of blocks is one of buffers. Below those levels, a pointer is within one.
    fn with_buffer_picked(&mut self, pointer: Pointer) -> Pointer {
        let types = self.types;
        let is_block_array = matches!(types[pointer.ty], Type::Array { .. })
            && matches!(types[types.without_arrays(pointer.ty)], Type::Struct { .. });
        match pointer.storage {
            Storage::Buffers(kind) if !is_block_array => Pointer::new(
                self.buffer_storage(kind, ResourceName::slot(pointer.offset as u32)),
                0,
                pointer.ty,
            ),
            _ => pointer,
        }
    }

    /// A number as a pointer: a global or shared address, or a buffer's handle with an offset in its last component.
    fn address(&mut self, value: Value, modes: Modes, ty: TypeId, lane: Lane) -> Option<Pointer> {
        let (def, raw) = (self.func[value].def, self.vector(value, lane));
        let memory = |space| Storage::Memory { space, rules: Rules::Std430 };
        let (storage, offset) = match (modes, def.components, def.bit_size) {
            (Modes::GLOBAL | Modes::SSBO, 1, 64) => {
                let (buffer, offset) = self.memory.at_address(raw[0]);
                (memory(Space::Buffer(buffer)), offset)
            }
            (Modes::SHARED, 1, 32) => (memory(Space::Shared), raw[0]),
            (Modes::UBO | Modes::SSBO, 2.., 32) if raw[0] == super::memory::NO_HANDLE => {
                (Storage::Nowhere, 0)
            }
            (Modes::UBO | Modes::SSBO, 2.., 32) => {
                let kind = if modes == Modes::UBO { ResourceKind::Ubo } else { ResourceKind::Ssbo };
                (self.buffer_storage(kind, resource_name(raw[0])), raw[usize::from(def.components) - 1])
            }
            _ => return None,
        };
        Some(Pointer::new(storage, offset, ty))
    }

    /// An element of an array, a column of a matrix or a component of a vector, which has the type `ty`.
    pub(super) fn element(&mut self, whole: Pointer, index: u64, ty: TypeId) -> Pointer {
        let types = self.types;
        let step = |size: u32| whole.moved(index.wrapping_mul(size.into()), ty);
        let length = types.elements(whole.ty).map_or(types.scalar_count(whole.ty), |elements| elements.1);
        let is_vector = types.def(whole.ty).is_some();
        match whole.storage {
            Storage::Interface { variable, vertex: None }
                if self.shader.variables[variable].is_per_vertex(self.shader.info.stage) =>
            {
                Pointer { storage: Storage::Interface { variable, vertex: Some(index) }, ty, ..whole }
            }
            Storage::Private | Storage::Table(_) | Storage::Interface { .. }
                if index >= length.max(1).into() =>
            {
                self.memory.warn("array", format_args!("an index is beyond the end of a local array"));
                Pointer::new(Storage::Nowhere, 0, ty)
            }
            Storage::Private | Storage::Table(_) => step(types.scalar_count(ty)),
            Storage::Interface { variable, .. } => {
                let variable = &self.shader.variables[variable];
                let is_packed =
                    is_vector || variable.is(Qualifiers::COMPACT) || variable.mode == Modes::SYSTEM;
                step(if is_packed { 1 } else { types.slot_count(ty).saturating_mul(4) })
            }
            Storage::Memory { rules, .. } => {
                let bytes = types.scalar(whole.ty).map_or(4, |scalar| scalar_bytes(scalar.bits));
                match types[whole.ty] {
                    Type::Vector { .. } => step(whole.component_stride.unwrap_or(bytes)),
                    Type::Matrix { row_major: true, .. } => Pointer {
                        component_stride: Some(self.layouts.stride(rules, whole.ty)),
                        ..step(bytes)
                    },
                    _ => step(self.layouts.stride(rules, whole.ty)),
                }
            }
            Storage::Buffers(_) | Storage::Descriptors(_) => {
                self.with_buffer_picked(step(types.array_size(ty)))
            }
            Storage::Nowhere => Pointer { ty, ..whole },
        }
    }

    pub(super) fn member(&mut self, whole: Pointer, member: u32) -> Pointer {
        let (types, members) = (self.types, self.types.members(whole.ty));
        let size_before = |size: &dyn Fn(TypeId) -> u32| {
            let earlier = types.member_order(whole.ty).into_iter().take_while(|&other| other != member);
            earlier.map(|other| u64::from(size(members[other as usize].ty))).sum::<u64>()
        };
        let distance = match whole.storage {
            Storage::Private | Storage::Table(_) => size_before(&|ty| types.scalar_count(ty)),
            Storage::Interface { .. } => 4 * size_before(&|ty| types.slot_count(ty)),
            Storage::Memory { rules, .. } => {
                self.layouts.member_offsets(rules, whole.ty)[member as usize].into()
            }
            Storage::Buffers(_) | Storage::Descriptors(_) | Storage::Nowhere => 0,
        };
        whole.moved(distance, members[member as usize].ty)
    }
}
