//! SPIR-V's types as NIR's.

use nir::{
    AluOp, AluType, BaseType, Def, Member, Opaque, OpaqueKind, SamplerDim, Type, TypeId, Types, limits,
};
use rustc_hash::{FxHashMap, FxHashSet};
use spv::{Decoration, Dim, Op, StorageClass};

use crate::instruction::{Id, Instruction};
use crate::module::Target;
use crate::{Reader, Result, malformed, names, unsupported};

/// A structure may hold another twice, so a few lines can spell a tree of any size. NIR walks such trees.
const MOST_NODES: u32 = 1 << 14;
/// `OpTypeImage` says this of an image that is used without a sampler.
const STORAGE_IMAGE: u32 = 2;

#[derive(Clone, Copy)]
pub enum SpirvType {
    Void,
    Data(TypeId),
    Pointer { class: StorageClass, pointee: Id },
}

#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    nodes: u32,
}

#[derive(Default)]
pub struct Table {
    types: FxHashMap<Id, Result<SpirvType>>,
    extents: FxHashMap<Id, Extent>,
}

impl Reader<'_> {
    pub(crate) fn declare_type(&mut self, instruction: &Instruction) {
        if let (Op::TypeForwardPointer, &[id, _class]) = (instruction.op, instruction.words) {
            let pointer = SpirvType::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee: 0 };
            self.types.types.entry(id).or_insert(Ok(pointer));
            return;
        }
        let ty = self.measure(instruction).and_then(|()| self.translate_type(instruction));
        self.types.types.insert(instruction.id, ty);
    }

    pub(crate) fn spirv_type(&self, id: Id) -> Result<SpirvType> {
        self.types.types.get(&id).cloned().ok_or_else(|| malformed(format_args!("%{id} is no type")))?
    }

    /// The type of a value. A pointer into a buffer is its 64-bit address.
    pub(crate) fn data_type(&mut self, id: Id) -> Result<TypeId> {
        match self.spirv_type(id)? {
            SpirvType::Data(ty) => Ok(ty),
            SpirvType::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                Ok(self.shader.types.vector(AluType::new(BaseType::Uint, 64), 1))
            }
            SpirvType::Pointer { .. } => Err(unsupported("a pointer that is stored or chosen at run time")),
            SpirvType::Void => Err(malformed("a value has the type void")),
        }
    }

    /// The shape of a scalar or vector, and what its numbers are.
    pub(crate) fn vector_type(&mut self, id: Id) -> Result<(Def, AluType)> {
        let ty = self.data_type(id)?;
        let types = &self.shader.types;
        types
            .def(ty)
            .zip(types.scalar(ty))
            .ok_or_else(|| malformed(format_args!("%{id} is no scalar or vector")))
    }

    /// The type within all levels of arrays.
    pub(crate) fn innermost_type(&self, mut id: Id) -> Id {
        let is_array = |inner: &&Instruction| matches!(inner.op, Op::TypeArray | Op::TypeRuntimeArray);
        for _ in 0..limits::TYPE_NESTING {
            let element = self.module.definition(id).filter(is_array).and_then(|array| array.words.first());
            id = element.copied().unwrap_or(id);
        }
        id
    }

    fn measure(&mut self, instruction: &Instruction) -> Result {
        let parts = match instruction.op {
            Op::TypeStruct => instruction.words,
            Op::TypeArray | Op::TypeRuntimeArray => &instruction.words[..instruction.words.len().min(1)],
            _ => &[],
        };
        let mut extent = Extent { depth: 0, nodes: 1 };
        for part in parts.iter().map(|part| self.types.extents.get(part).copied().unwrap_or_default()) {
            extent = Extent {
                depth: extent.depth.max(part.depth + 1),
                nodes: extent.nodes.saturating_add(part.nodes),
            };
        }
        self.types.extents.insert(instruction.id, extent);
        if extent.depth >= limits::TYPE_NESTING || extent.nodes > MOST_NODES {
            return Err(format!(
                "a type passes the limit of {} levels or {MOST_NODES} members",
                limits::TYPE_NESTING
            ));
        }
        Ok(())
    }

    fn translate_type(&mut self, instruction: &Instruction) -> Result<SpirvType> {
        let scalar = |base, bits: u32| Type::Vector { scalar: AluType::new(base, bits as u8), components: 1 };
        let ty = match (instruction.op, instruction.words) {
            (Op::TypeVoid, _) => return Ok(SpirvType::Void),
            (Op::TypePointer, &[class, pointee]) => {
                let class =
                    StorageClass::from_u32(class).ok_or_else(|| malformed("a storage class is not known"))?;
                return Ok(SpirvType::Pointer { class, pointee });
            }
            (Op::TypeBool, _) => scalar(BaseType::Bool, 1),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), 0]) => scalar(BaseType::Uint, bits),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => scalar(BaseType::Int, bits),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => scalar(BaseType::Float, bits),
            (Op::TypeVector, &[component, count]) if AluOp::vec(count as usize).is_some() => {
                Type::Vector { scalar: self.vector_type(component)?.1, components: count as u8 }
            }
            (Op::TypeMatrix, &[column, columns @ 2..=4]) => match self.vector_type(column)? {
                (Def { components: 2..=4, .. }, AluType { base: BaseType::Float, .. }) => Type::Matrix {
                    column: self.data_type(column)?,
                    columns: columns as u8,
                    stride: 0,
                    row_major: false,
                },
                _ => return Err(malformed("a matrix's columns are no vectors of floats")),
            },
            (Op::TypeArray, &[element, length]) => match self.integer(length)? {
                0 => return Err("an array has no elements".into()),
                length => self.array_type(instruction.id, element, length)?,
            },
            (Op::TypeRuntimeArray, &[element]) => self.array_type(instruction.id, element, 0)?,
            (Op::TypeStruct, members) => self.structure_type(instruction.id, members)?,
            (Op::TypeSampler, _) => {
                opaque(OpaqueKind::Sampler, SamplerDim::D2, false, false, BaseType::Float)
            }
            (Op::TypeImage, _) => self.image_type(instruction)?,
            (Op::TypeSampledImage, &[image]) => {
                let image = self.data_type(image)?;
                let Type::Opaque(Opaque { dim, is_array, is_shadow, texel, .. }) = self.shader.types[image]
                else {
                    return Err(malformed("OpTypeSampledImage names no image"));
                };
                opaque(OpaqueKind::Combined, dim, is_array, is_shadow, texel)
            }
            (Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix, _) => {
                return Err(unsupported(format_args!("an {} of this size", instruction.name())));
            }
            (Op::TypeRayQueryKHR | Op::TypeAccelerationStructureKHR, _) => {
                return Err(unsupported("a ray query"));
            }
            _ => return Err(unsupported(instruction.name())),
        };
        Ok(SpirvType::Data(self.shader.types.intern(ty)))
    }

    fn array_type(&mut self, id: Id, element: Id, length: u32) -> Result<Type> {
        let stride = self.module.decoration(id, Decoration::ArrayStride).unwrap_or(0);
        Ok(Type::Array { element: self.data_type(element)?, length, stride })
    }

    fn structure_type(&mut self, id: Id, member_types: &[Id]) -> Result<Type> {
        let (mut members, mut taken) = (Vec::new(), FxHashSet::default());
        for (index, &ty) in (0..).zip(member_types) {
            let target = (id, Some(index));
            let mut name = names::plain(self.module.name_of(target));
            while name.is_empty() || !taken.insert(name.clone()) {
                name = format!("{name}field{index}");
            }
            let ty = self.data_type(ty)?;
            let ty = self.with_matrix_layout(ty, target);
            members.push(Member {
                name: name.into(),
                ty,
                offset: self.module.decoration_of(target, Decoration::Offset),
            });
        }
        let name = Some(names::plain(self.module.name(id))).filter(|name| !name.is_empty());
        Ok(Type::Struct { name: name.unwrap_or(format!("struct{id}")).into(), members: Some(members.into()) })
    }

    /// SPIR-V gives a matrix's layout with the member that holds it, and NIR with the type.
    fn with_matrix_layout(&mut self, ty: TypeId, member: Target) -> TypeId {
        let placed = match self.shader.types[ty] {
            Type::Matrix { column, columns, .. } => Type::Matrix {
                column,
                columns,
                stride: self.module.decoration_of(member, Decoration::MatrixStride).unwrap_or(0),
                row_major: self.module.decoration_of(member, Decoration::RowMajor).is_some(),
            },
            Type::Array { element, length, stride } => {
                Type::Array { element: self.with_matrix_layout(element, member), length, stride }
            }
            _ => return ty,
        };
        self.shader.types.intern(placed)
    }

    fn image_type(&mut self, instruction: &Instruction) -> Result<Type> {
        let [texel, dim, depth, arrayed, multisampled, usage] = instruction.operands()?;
        let dim = match (Dim::from_u32(dim), multisampled != 0) {
            (Some(Dim::Dim1D), false) => SamplerDim::D1,
            (Some(Dim::Dim2D), false) => SamplerDim::D2,
            (Some(Dim::Dim2D), true) => SamplerDim::Ms,
            (Some(Dim::Dim3D), false) if arrayed == 0 => SamplerDim::D3,
            (Some(Dim::DimCube), false) => SamplerDim::Cube,
            (Some(Dim::DimRect), false) if arrayed == 0 => SamplerDim::Rect,
            (Some(Dim::DimBuffer), false) if arrayed == 0 => SamplerDim::Buf,
            (Some(Dim::DimSubpassData), false) => SamplerDim::Subpass,
            (Some(Dim::DimSubpassData), true) => SamplerDim::SubpassMs,
            _ => return Err(unsupported("an image of this shape")),
        };
        let kind = if usage == STORAGE_IMAGE { OpaqueKind::Image } else { OpaqueKind::Texture };
        Ok(opaque(kind, dim, arrayed != 0, depth == 1, self.vector_type(texel)?.1.base))
    }
}

fn opaque(kind: OpaqueKind, dim: SamplerDim, is_array: bool, is_shadow: bool, texel: BaseType) -> Type {
    Type::Opaque(Opaque::new(kind, dim, is_array, is_shadow, texel))
}

/// The types of the columns, elements or members of a type, in order.
pub fn parts(types: &Types, ty: TypeId) -> impl Iterator<Item = TypeId> + use<> {
    let elements = types.elements(ty).map(|(element, length)| std::iter::repeat_n(element, length as usize));
    elements.into_iter().flatten().chain(Vec::from_iter(types.members(ty).iter().map(|member| member.ty)))
}

/// Whether there is a texture, sampler or image anywhere in it.
pub fn holds_opaque(types: &Types, ty: TypeId) -> bool {
    types.opaque(ty).is_some()
        || types.members(types.without_arrays(ty)).iter().any(|member| holds_opaque(types, member.ty))
}
