//! How the stages before the rasteriser pass vertices to each other through memory.
//!
//! The compiler writes code to these conventions, and the emulator plays the neighbouring stages by them.

use crate::Slot;

/// In memory, each slot of a vertex takes this many bytes.
pub const SLOT_BYTES: u32 = 16;

/// What the tessellator divides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Domain {
    Quads,
    #[default]
    Triangles,
    Isolines,
}

impl Domain {
    /// From the variant key's `tessellation`, where 0 stands for none.
    pub fn from_key(tessellation: u32) -> Option<Domain> {
        match tessellation {
            1 => Some(Domain::Quads),
            2 => Some(Domain::Triangles),
            3 => Some(Domain::Isolines),
            _ => None,
        }
    }

    pub fn outer_levels(self) -> u32 {
        match self {
            Domain::Quads => 4,
            Domain::Triangles => 3,
            Domain::Isolines => 2,
        }
    }

    pub fn inner_levels(self) -> u32 {
        match self {
            Domain::Quads => 2,
            Domain::Triangles => 1,
            Domain::Isolines => 0,
        }
    }

    /// The words that a patch has in the factor buffer: its primitive id, the outer levels, then the inner ones.
    pub fn factor_words(self) -> u32 {
        1 + self.outer_levels() + self.inner_levels()
    }
}

/// How a stage is joined to its neighbours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    /// The per-vertex slots that it writes, in the order of their numbers, which is their order in memory.
    pub outputs: Vec<Slot>,
    /// How many `PATCH` slots a control shader writes, counting from the first.
    pub patch_outputs: u32,
    /// Of a geometry shader's primitive. A patch has the inputs' `patch_vertices_in`.
    pub input_vertices: u32,
    /// Of a control or geometry shader.
    pub output_vertices: u32,
    pub domain: Domain,
    /// Where the driver uploads no tables to the const file.
    pub table_ubos: Option<TableUbos>,
}

/// The UBOs that stand for the const regions `primitive_param` and `primitive_map`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableUbos {
    pub params: u32,
    pub map: u32,
}

/// The built-in slots of the primitive map, in its order. The generic ones follow.
const MAPPED_BUILT_INS: [Slot; 13] = [
    Slot::POS,
    Slot::PSIZ,
    Slot::COL0,
    Slot::COL1,
    Slot::BFC0,
    Slot::BFC1,
    Slot::FOGC,
    Slot::CLIP_DIST0,
    Slot::CLIP_DIST1,
    Slot::CLIP_VERTEX,
    Slot::LAYER,
    Slot::VIEWPORT,
    Slot::PRIMITIVE_SHADING_RATE,
];
const MAPPED_GENERICS: u32 = 32;

/// The entries of the primitive map, which tells a stage where the one before it has put each slot.
pub const MAPPED_SLOTS: u32 = MAPPED_BUILT_INS.len() as u32 + MAPPED_GENERICS;

/// The slot of each entry of the primitive map.
pub fn mapped_slots() -> impl Iterator<Item = Slot> {
    MAPPED_BUILT_INS.into_iter().chain((0..MAPPED_GENERICS).filter_map(|number| Slot::VAR0.offset(number)))
}

/// A slot's entry in the primitive map.
pub fn map_entry(slot: Slot) -> Option<u32> {
    mapped_slots().position(|mapped| mapped == slot).map(|entry| entry as u32)
}

/// A field of the header register, which tells a fiber whose data it works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeaderField {
    pub first_bit: u32,
    pub bits: u32,
}

impl HeaderField {
    /// The primitive's number within the wave.
    pub const PRIMITIVE: HeaderField = HeaderField { first_bit: 0, bits: 6 };
    /// In the stage that produces vertices, the vertex's number within its primitive.
    pub const VERTEX: HeaderField = HeaderField { first_bit: 6, bits: 5 };
    pub const INVOCATION: HeaderField = HeaderField { first_bit: 11, bits: 5 };
    /// Takes the place of [`Self::PRIMITIVE`] in a control shader whose inputs are in workgroup memory.
    pub const WORKGROUP_PRIMITIVE: HeaderField = HeaderField { first_bit: 16, bits: 6 };
    /// In a geometry shader, which of the emitted vertices the fiber makes.
    pub const EMITTED_VERTEX: HeaderField = HeaderField { first_bit: 16, bits: 10 };

    pub fn mask(self) -> u32 {
        (1 << self.bits) - 1
    }

    /// A header that has `value` in this field, and 0 in the others.
    pub fn holding(self, value: u32) -> u32 {
        (value & self.mask()) << self.first_bit
    }
}
