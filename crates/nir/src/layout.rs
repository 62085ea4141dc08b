//! Where the parts of a type lie in memory. Where the type does not say, GLSL's rules are assumed.

use rustc_hash::FxHashMap;

use crate::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
    pub fn of(mode: Modes) -> Self {
        if mode == Modes::UBO { Self::Std140 } else { Self::Std430 }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Std140 { "std140" } else { "std430" }
    }

    /// The alignment of an array or a structure whose parts need `align`.
    fn aggregate(self, align: u32) -> u32 {
        if self == Self::Std140 { align.max(16) } else { align }
    }
}

/// Remembers each layout, since a type may hold another many times over.
pub struct Layouts<'a> {
    types: &'a Types,
    known: FxHashMap<(Rules, TypeId), Layout>,
    offsets: FxHashMap<(Rules, TypeId), Vec<u32>>,
}

impl<'a> Layouts<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self { types, known: FxHashMap::default(), offsets: FxHashMap::default() }
    }

    pub fn of(&mut self, rules: Rules, ty: TypeId) -> Layout {
        let layout = self.known.get(&(rules, ty)).copied().unwrap_or_else(|| self.work_out(rules, ty));
        *self.known.entry((rules, ty)).or_insert(layout)
    }

    fn work_out(&mut self, rules: Rules, ty: TypeId) -> Layout {
        let types = self.types;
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
                let stride = self.stride(rules, ty);
                Layout {
                    size: stride.saturating_mul(vectors),
                    align: rules.aggregate(1 << stride.trailing_zeros().min(4)),
                }
            }
            Type::Array { element, length, .. } => Layout {
                size: self.stride(rules, ty).saturating_mul(length),
                align: rules.aggregate(self.of(rules, element).align),
            },
            Type::Struct { .. } => self.members(rules, ty).1,
            Type::Opaque(_) => Layout { size: 8, align: 8 },
        }
    }

    /// The bytes between an array's elements, or between the vectors that a matrix is stored as.
    pub fn stride(&mut self, rules: Rules, ty: TypeId) -> u32 {
        let types = self.types;
        if let Type::Matrix { stride: stride @ 1.., .. } | Type::Array { stride: stride @ 1.., .. } =
            types[ty]
        {
            return stride;
        }
        let Layout { size, align } = self.of(rules, types.elements(ty).map_or(ty, |elements| elements.0));
        align_to(size, rules.aggregate(align))
    }

    /// By the members' indices.
    pub fn member_offsets(&mut self, rules: Rules, structure: TypeId) -> &[u32] {
        if !self.offsets.contains_key(&(rules, structure)) {
            let (offsets, _) = self.members(rules, structure);
            self.offsets.insert((rules, structure), offsets);
        }
        &self.offsets[&(rules, structure)]
    }

    /// The offset of each member by its index, and the layout of the whole.
    fn members(&mut self, rules: Rules, structure: TypeId) -> (Vec<u32>, Layout) {
        let types = self.types;
        let members = types.members(structure);
        let (mut offsets, mut end, mut align) = (vec![0; members.len()], 0u32, rules.aggregate(1));
        // Structures of one name are taken for one, so a member may be known by several types.
        let mut by_name = FxHashMap::default();
        for index in types.member_order(structure).into_iter().map(|index| index as usize) {
            let layout = self.of(rules, members[index].ty);
            offsets[index] = members[index]
                .offset
                .unwrap_or(*by_name.entry(&members[index].name).or_insert(align_to(end, layout.align)));
            (end, align) = (offsets[index].saturating_add(layout.size).max(end), align.max(layout.align));
        }
        (offsets, Layout { size: align_to(end, align), align })
    }
}

impl Types {
    /// The type with every offset and stride stated. Those that it lacks follow the rules for memory of this mode.
    pub fn laid_out(&mut self, ty: TypeId, mode: Modes) -> TypeId {
        let stride_of = |types: &mut Types, element| {
            let array = types.array(element, 1);
            Layouts::new(types).stride(Rules::of(mode), array)
        };
        let placed = match self[ty].clone() {
            Type::Matrix { column, columns, stride: 0, row_major } => {
                let row =
                    self.scalar(column).filter(|_| row_major).map(|scalar| self.vector(scalar, columns));
                Type::Matrix { column, columns, stride: stride_of(self, row.unwrap_or(column)), row_major }
            }
            Type::Array { element, length, stride } => {
                let element = self.laid_out(element, mode);
                Type::Array {
                    element,
                    length,
                    stride: if stride == 0 { stride_of(self, element) } else { stride },
                }
            }
            Type::Struct { name, members: Some(members) } => {
                let members = members
                    .iter()
                    .map(|member| Member { ty: self.laid_out(member.ty, mode), ..member.clone() });
                let members = members.collect();
                return self.placed_structure(&name, members, mode);
            }
            _ => return ty,
        };
        self.intern(placed)
    }

    /// A structure of members whose own types are laid out already.
    pub fn placed_structure(&mut self, name: &str, mut members: Vec<Member>, mode: Modes) -> TypeId {
        let (mut layouts, mut end) = (Layouts::new(self), 0);
        for member in &mut members {
            let Layout { size, align } = layouts.of(Rules::of(mode), member.ty);
            end = member.offset.get_or_insert(align_to(end, align)).saturating_add(size);
        }
        self.structure(name, members)
    }

    /// The byte of each scalar of a type that is [laid out](Self::laid_out), and starts at `start`.
    pub fn scalar_offsets(&self, ty: TypeId, start: u32) -> Vec<u32> {
        let steps = |count: u32, stride: u32, start: u32| {
            (0..count).map(move |index| start.wrapping_add(index.wrapping_mul(stride)))
        };
        let bytes = self.scalar(ty).map_or(0, |scalar| scalar_bytes(scalar.bits));
        match self[ty] {
            Type::Vector { components, .. } => steps(components.into(), bytes, start).collect(),
            Type::Matrix { column, columns, stride, row_major } => {
                let (across, down) = if row_major { (bytes, stride) } else { (stride, bytes) };
                steps(columns.into(), across, start)
                    .flat_map(|top| steps(self.scalar_count(column), down, top))
                    .collect()
            }
            Type::Array { element, length, stride } if self.scalar_count(element) > 0 => {
                steps(length, stride, start).flat_map(|start| self.scalar_offsets(element, start)).collect()
            }
            _ => {
                let members = self.members(ty).iter();
                members
                    .flat_map(|it| self.scalar_offsets(it.ty, start.wrapping_add(it.offset.unwrap_or(0))))
                    .collect()
            }
        }
    }
}
