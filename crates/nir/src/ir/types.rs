//! The types of variables and derefs.

use std::collections::BTreeSet;
use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::Def;
use crate::ops::{AluType, BaseType, SamplerDim};

/// Equal types have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// A scalar is a vector of one.
    Vector {
        scalar: AluType,
        components: u8,
    },
    /// `stride` is the bytes between columns, or between rows if it is `row_major`; 0 if it is not known.
    Matrix {
        column: TypeId,
        columns: u8,
        stride: u32,
        row_major: bool,
    },
    /// A length of 0 means that it has none. `stride` is the bytes between elements; 0 if it is not known.
    Array {
        element: TypeId,
        length: u32,
        stride: u32,
    },
    /// Read the members with [`Types::members`].
    Struct {
        name: Arc<str>,
        /// Part of its identity. `None` for a structure from Mesa's text, which gives only a name: its members are
        /// added as derefs and declarations show them.
        members: Option<Arc<[Member]>>,
    },
    Opaque(Opaque),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum OpaqueKind {
    /// A texture with its sampler.
    Combined,
    Texture,
    Sampler,
    Image,
}

/// A texture, sampler or image type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Opaque {
    pub name: Arc<str>,
    pub kind: OpaqueKind,
    pub dim: SamplerDim,
    pub is_array: bool,
    pub is_shadow: bool,
    pub texel: BaseType,
}

impl Opaque {
    /// With the name that GLSL has for it.
    pub fn new(kind: OpaqueKind, dim: SamplerDim, is_array: bool, is_shadow: bool, texel: BaseType) -> Self {
        let unnamed = Self { name: "".into(), kind, dim, is_array, is_shadow, texel };
        Self { name: crate::text::names::opaque_name(&unnamed).into(), ..unnamed }
    }

    pub fn shape(&self) -> launch::Shape {
        launch::Shape { dim: self.dim.into(), array: self.is_array }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Member {
    pub name: Arc<str>,
    pub ty: TypeId,
    /// In bytes, where a declaration gives it.
    pub offset: Option<u32>,
}

#[derive(Clone, Debug)]
struct Entry {
    ty: Type,
    members: Vec<Member>,
    /// For a structure: its name, numbered if an earlier one has the same.
    unique_name: Option<Arc<str>>,
}

#[derive(Clone, Debug, Default)]
struct Tables {
    types: PrimaryMap<TypeId, Entry>,
    /// How many structures have each name.
    namesakes: FxHashMap<Arc<str>, u32>,
    ids: FxHashMap<Type, TypeId>,
    member_indices: FxHashMap<(TypeId, Arc<str>, TypeId), u32>,
    /// The structures whose members are all known, in their order.
    declared: BTreeSet<TypeId>,
}

/// The types of a shader. Clones share them until one adds a type.
#[derive(Clone, Debug, Default)]
pub struct Types(Arc<Tables>);

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.0.ids.get(&ty) {
            return id;
        }
        let tables = Arc::make_mut(&mut self.0);
        let mut entry = Entry { ty: ty.clone(), members: Vec::new(), unique_name: None };
        let id = tables.types.next_key();
        if let Type::Struct { name, members } = &ty {
            let earlier = tables.namesakes.entry(name.clone()).or_default();
            entry.unique_name =
                Some(if *earlier == 0 { name.clone() } else { format!("{name}#{earlier}").into() });
            *earlier += 1;
            if let Some(members) = members {
                entry.members = members.to_vec();
                tables.declared.insert(id);
                tables.member_indices.extend(
                    members
                        .iter()
                        .zip(0..)
                        .map(|(member, index)| ((id, member.name.clone(), member.ty), index)),
                );
            }
        }
        tables.types.push(entry);
        tables.ids.insert(ty, id);
        id
    }

    /// How many types and members there are.
    pub(crate) fn size(&self) -> usize {
        self.0.types.len() + self.0.member_indices.len()
    }

    /// A structure whose members are all known.
    pub fn structure(&mut self, name: &str, members: Vec<Member>) -> TypeId {
        self.intern(Type::Struct { name: name.into(), members: Some(members.into()) })
    }

    /// The name under which a structure is printed.
    pub(crate) fn unique_name(&self, structure: TypeId) -> &str {
        self.0.types[structure].unique_name.as_deref().unwrap_or_default()
    }

    pub fn vector(&mut self, scalar: AluType, components: u8) -> TypeId {
        self.intern(Type::Vector { scalar, components })
    }

    pub fn array(&mut self, element: TypeId, length: u32) -> TypeId {
        self.intern(Type::Array { element, length, stride: 0 })
    }

    /// The known members of a structure, in the order in which they were met.
    pub fn members(&self, structure: TypeId) -> &[Member] {
        &self.0.types[structure].members
    }

    /// The index of a member, which is added if it is new.
    pub fn intern_member(&mut self, structure: TypeId, member: Member) -> u32 {
        let tables = Arc::make_mut(&mut self.0);
        let members = &mut tables.types[structure].members;
        *tables.member_indices.entry((structure, member.name.clone(), member.ty)).or_insert_with(|| {
            members.push(member);
            members.len() as u32 - 1
        })
    }

    pub fn member_index(&self, structure: TypeId, name: &str, ty: TypeId) -> Option<u32> {
        self.0.member_indices.get(&(structure, name.into(), ty)).copied()
    }

    /// The members' indices in their likeliest order in memory: as declared, or else as met, but for an array
    /// without a length, which is last, and for names such as `field2`, which give their place away.
    pub fn member_order(&self, structure: TypeId) -> Vec<u32> {
        let members = self.members(structure);
        let mut order: Vec<u32> = (0..members.len() as u32).collect();
        if !self.is_declared(structure) {
            order.sort_by_key(|&index| {
                let Member { name, ty, .. } = &members[index as usize];
                (
                    self.array_size(*ty) == 0,
                    name.strip_prefix("field").and_then(|number| number.parse::<u32>().ok()),
                )
            });
        }
        order
    }

    pub fn mark_declared(&mut self, structure: TypeId) {
        Arc::make_mut(&mut self.0).declared.insert(structure);
    }

    pub fn is_declared(&self, structure: TypeId) -> bool {
        self.0.declared.contains(&structure)
    }

    pub fn declared(&self) -> impl Iterator<Item = TypeId> {
        self.0.declared.iter().copied()
    }

    /// The product of the lengths of all levels of arrays; 1 for any other type.
    pub fn array_size(&self, ty: TypeId) -> u32 {
        if let Type::Array { element, length, .. } = self[ty] {
            self.array_size(element).saturating_mul(length)
        } else {
            1
        }
    }

    /// The element type and length of an array, or the column type and count of a matrix.
    pub fn elements(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        match self[ty] {
            Type::Array { element, length, .. } => Some((element, length)),
            Type::Matrix { column, columns, .. } => Some((column, columns.into())),
            _ => None,
        }
    }

    /// The type within all levels of arrays.
    pub fn without_arrays(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self[ty] {
            ty = element;
        }
        ty
    }

    /// The texture, sampler or image type within all levels of arrays.
    pub fn opaque(&self, ty: TypeId) -> Option<&Opaque> {
        if let Type::Opaque(opaque) = &self[self.without_arrays(ty)] { Some(opaque) } else { None }
    }

    /// The type of the numbers in a vector or matrix, or in arrays of them.
    pub fn scalar(&self, ty: TypeId) -> Option<AluType> {
        match self[self.without_arrays(ty)] {
            Type::Vector { scalar, .. } => Some(scalar),
            Type::Matrix { column, .. } => self.scalar(column),
            _ => None,
        }
    }

    /// The type's name in GLSL.
    pub fn name(&self, ty: TypeId) -> String {
        crate::text::names::type_name(self, ty)
    }

    /// The shape of the value that loading a scalar or a vector gives.
    pub fn def(&self, ty: TypeId) -> Option<Def> {
        if let Type::Vector { scalar, components } = self[ty] {
            Some(Def::new(components, scalar.bits))
        } else {
            None
        }
    }

    /// Adds up `measure` over the vectors and opaque values in a type, stopping at `u32::MAX`.
    pub fn measure(&self, ty: TypeId, measure: &impl Fn(&Type) -> u32) -> u32 {
        match (self.elements(ty), &self[ty]) {
            (Some((element, length)), _) => self.measure(element, measure).saturating_mul(length),
            (None, Type::Struct { .. }) => self
                .members(ty)
                .iter()
                .fold(0, |sum, member| sum.saturating_add(self.measure(member.ty, measure))),
            (None, leaf) => measure(leaf),
        }
    }

    /// The number of scalars in a type.
    pub fn scalar_count(&self, ty: TypeId) -> u32 {
        self.measure(ty, &|leaf| {
            if let Type::Vector { components, .. } = leaf { (*components).into() } else { 1 }
        })
    }

    /// The number of vectors in a type, which is the number of I/O slots that it takes.
    pub fn slot_count(&self, ty: TypeId) -> u32 {
        self.measure(ty, &|_| 1)
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.0.types[ty].ty
    }
}
