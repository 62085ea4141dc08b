//! Where the parts of a type lie in memory. NIR does not print that, so GLSL's rules are assumed.

use super::Prepared;
use crate::diagnostic::quote;
use crate::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Std140,
    Std430,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
}

/// Rounds up, stopping short of overflow.
pub fn align_to(offset: u32, align: u32) -> u32 {
    offset.checked_next_multiple_of(align).unwrap_or(offset)
}

/// A boolean takes a word.
pub fn scalar_bytes(bits: u8) -> u32 {
    if bits == 1 { 4 } else { u32::from(bits / 8) }
}

impl Rules {
    pub fn name(self) -> &'static str {
        if self == Self::Std140 { "std140" } else { "std430" }
    }

    /// The alignment of an array or a structure whose parts need `align`.
    fn aggregate(self, align: u32) -> u32 {
        if self == Self::Std140 { align.max(16) } else { align }
    }

    pub fn of(self, types: &Types, ty: TypeId) -> Layout {
        match types[ty] {
            Type::Vector { scalar, components } => {
                let bytes = scalar_bytes(scalar.bits);
                Layout {
                    size: bytes * u32::from(components),
                    align: bytes * u32::from(components).next_power_of_two(),
                }
            }
            Type::Matrix { column, columns, row_major, .. } => {
                let vectors = if row_major { types.scalar_count(column) } else { columns.into() };
                let stride = self.stride(types, ty);
                Layout {
                    size: stride.saturating_mul(vectors),
                    align: self.aggregate(1 << stride.trailing_zeros().min(4)),
                }
            }
            Type::Array { element, length } => {
                let Layout { size, align } = self.of(types, element);
                Layout {
                    size: align_to(size, self.aggregate(align)).saturating_mul(length),
                    align: self.aggregate(align),
                }
            }
            Type::Struct { .. } => self.members(types, ty).1,
            Type::Opaque(_) => Layout { size: 8, align: 8 },
        }
    }

    /// The bytes between an array's elements, or between the vectors that a matrix is stored as.
    pub fn stride(self, types: &Types, ty: TypeId) -> u32 {
        if let Type::Matrix { stride: stride @ 1.., .. } = types[ty] {
            return stride;
        }
        let Layout { size, align } = self.of(types, types.elements(ty).map_or(ty, |elements| elements.0));
        align_to(size, self.aggregate(align))
    }

    /// The offset of each member by its index, and the layout of the whole.
    pub fn members(self, types: &Types, structure: TypeId) -> (Vec<u32>, Layout) {
        let members = types.members(structure);
        let (mut offsets, mut end, mut align) = (vec![0; members.len()], 0u32, self.aggregate(1));
        for index in types.member_order(structure).into_iter().map(|index| index as usize) {
            let layout = self.of(types, members[index].ty);
            offsets[index] = members[index].offset.unwrap_or(align_to(end, layout.align));
            (end, align) = (offsets[index].saturating_add(layout.size), align.max(layout.align));
        }
        (offsets, Layout { size: align_to(end, align), align })
    }
}

/// Reports the members assumed for a structure that the text does not declare, as a declaration to correct.
pub fn note_members(
    types: &Types,
    structure: TypeId,
    origin: Origin,
    prepared: &mut Prepared,
    prefix: impl Fn(u32) -> String,
) {
    let start = format!("the members of {} are not printed", quote(&types.name(structure)));
    if types.is_declared(structure)
        || prepared.assumptions.iter().any(|known| known.message.starts_with(&start))
    {
        return;
    }
    let member = |index: u32| {
        let Member { name, ty, .. } = &types.members(structure)[index as usize];
        format!("{}{} {name}; ", prefix(index), types.name(*ty))
    };
    let members: String = types.member_order(structure).into_iter().take(64).map(member).collect();
    let name = types.name(structure);
    prepared.assume(
        origin,
        format!(
            "{start}. If this is wrong, add it to the header and correct it: struct {name} {{ {members}}}"
        ),
    );
}
