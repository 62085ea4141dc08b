//! The names and numbers of shader inputs and outputs, as in Mesa 25.0.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An input or output of a shader: four 32-bit components with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// `VERT_ATTRIB_*`
    Attribute(u8),
    /// `VARYING_SLOT_*`
    Varying(u8),
    /// `FRAG_RESULT_*`
    FragResult(u8),
    /// `SYSTEM_VALUE_*`
    SystemValue(u8),
}

/// The second members of families that are told apart by more than their number.
impl Slot {
    pub const COL1: Slot = Slot::Varying(2);
    pub const BFC1: Slot = Slot::Varying(14);
    pub const CLIP_DIST1: Slot = Slot::Varying(18);
    pub const DATA1: Slot = Slot::FragResult(5);
}

/// One name, or a numbered run of them such as `VARYING_SLOT_TEX0` to `VARYING_SLOT_TEX7`.
struct Family {
    first: Slot,
    count: u8,
    prefix: &'static str,
    suffix: &'static str,
}

/// Each row gives a constant for the first slot of a family, its number, and its name.
macro_rules! slots {
    ($($kind:ident $prefix:literal { $($constant:ident = $number:literal $name:literal $([$count:literal $($suffix:literal)?])?,)* })*) => {
        impl Slot {
            $($(pub const $constant: Slot = Slot::$kind($number);)*)*
        }

        const FAMILIES: &[Family] = &[$($(Family {
            first: Slot::$constant,
            count: [$($count,)? 1][0],
            prefix: concat!($prefix, $name),
            suffix: concat!($($($suffix)?)?),
        },)*)*];
    };
}

slots! {
    Attribute "VERT_ATTRIB_" {
        ATTRIB_POS = 0 "POS",
        ATTRIB_NORMAL = 1 "NORMAL",
        ATTRIB_COLOR0 = 2 "COLOR" [2],
        ATTRIB_FOG = 4 "FOG",
        ATTRIB_COLOR_INDEX = 5 "COLOR_INDEX",
        ATTRIB_TEX0 = 6 "TEX" [8],
        ATTRIB_POINT_SIZE = 14 "POINT_SIZE",
        // Vulkan has 32 generic attributes. Mesa prints the 17th under this name, and has none for the rest.
        ATTRIB_EDGEFLAG = 31 "EDGEFLAG",
        ATTRIB_GENERIC0 = 15 "GENERIC" [32],
    }
    Varying "VARYING_SLOT_" {
        POS = 0 "POS",
        COL0 = 1 "COL" [2],
        FOGC = 3 "FOGC",
        TEX0 = 4 "TEX" [8],
        PSIZ = 12 "PSIZ",
        BFC0 = 13 "BFC" [2],
        EDGE = 15 "EDGE",
        CLIP_VERTEX = 16 "CLIP_VERTEX",
        CLIP_DIST0 = 17 "CLIP_DIST" [2],
        CULL_DIST0 = 19 "CULL_DIST" [2],
        PRIMITIVE_ID = 21 "PRIMITIVE_ID",
        LAYER = 22 "LAYER",
        VIEWPORT = 23 "VIEWPORT",
        FACE = 24 "FACE",
        PNTC = 25 "PNTC",
        TESS_LEVEL_OUTER = 26 "TESS_LEVEL_OUTER",
        TESS_LEVEL_INNER = 27 "TESS_LEVEL_INNER",
        BOUNDING_BOX0 = 28 "BOUNDING_BOX" [2],
        VIEW_INDEX = 30 "VIEW_INDEX",
        VIEWPORT_MASK = 31 "VIEWPORT_MASK",
        VAR0 = 32 "VAR" [32],
        PATCH0 = 64 "PATCH" [32],
        VAR0_16BIT = 96 "VAR" [16 "_16BIT"],
        // From here on Mesa reuses the numbers of other slots, so these numbers are our own.
        PRIMITIVE_SHADING_RATE = 112 "PRIMITIVE_SHADING_RATE",
        GS_HEADER = 113 "GS_HEADER_IR3",
        GS_VERTEX_FLAGS = 114 "GS_VERTEX_FLAGS_IR3",
        TCS_HEADER = 115 "TCS_HEADER_IR3",
    }
    FragResult "FRAG_RESULT_" {
        DEPTH = 0 "DEPTH",
        STENCIL = 1 "STENCIL",
        COLOR = 2 "COLOR",
        SAMPLE_MASK = 3 "SAMPLE_MASK",
        DATA0 = 4 "DATA" [8],
        DUAL_SRC_BLEND = 12 "DUAL_SRC_BLEND",
    }
    SystemValue "SYSTEM_VALUE_" {
        SV_SUBGROUP_SIZE = 0 "SUBGROUP_SIZE",
        SV_SUBGROUP_INVOCATION = 1 "SUBGROUP_INVOCATION",
        SV_SUBGROUP_EQ_MASK = 2 "SUBGROUP_EQ_MASK",
        SV_SUBGROUP_GE_MASK = 3 "SUBGROUP_GE_MASK",
        SV_SUBGROUP_GT_MASK = 4 "SUBGROUP_GT_MASK",
        SV_SUBGROUP_LE_MASK = 5 "SUBGROUP_LE_MASK",
        SV_SUBGROUP_LT_MASK = 6 "SUBGROUP_LT_MASK",
        SV_NUM_SUBGROUPS = 7 "NUM_SUBGROUPS",
        SV_SUBGROUP_ID = 8 "SUBGROUP_ID",
        SV_VERTEX_ID = 9 "VERTEX_ID",
        SV_INSTANCE_ID = 10 "INSTANCE_ID",
        SV_INSTANCE_INDEX = 11 "INSTANCE_INDEX",
        SV_VERTEX_ID_ZERO_BASE = 12 "VERTEX_ID_ZERO_BASE",
        SV_BASE_VERTEX = 13 "BASE_VERTEX",
        SV_FIRST_VERTEX = 14 "FIRST_VERTEX",
        SV_IS_INDEXED_DRAW = 15 "IS_INDEXED_DRAW",
        SV_BASE_INSTANCE = 16 "BASE_INSTANCE",
        SV_DRAW_ID = 17 "DRAW_ID",
        SV_INVOCATION_ID = 18 "INVOCATION_ID",
        SV_FRAG_COORD = 19 "FRAG_COORD",
        SV_PIXEL_COORD = 20 "PIXEL_COORD",
        SV_POINT_COORD = 21 "POINT_COORD",
        SV_LINE_COORD = 22 "LINE_COORD",
        SV_FRONT_FACE = 23 "FRONT_FACE",
        SV_FRONT_FACE_FSIGN = 24 "FRONT_FACE_FSIGN",
        SV_SAMPLE_ID = 25 "SAMPLE_ID",
        SV_SAMPLE_POS = 26 "SAMPLE_POS",
        SV_SAMPLE_POS_OR_CENTER = 27 "SAMPLE_POS_OR_CENTER",
        SV_SAMPLE_MASK_IN = 28 "SAMPLE_MASK_IN",
        SV_LAYER_ID = 29 "LAYER_ID",
        SV_HELPER_INVOCATION = 30 "HELPER_INVOCATION",
        SV_COLOR0 = 31 "COLOR" [2],
        SV_TESS_COORD = 33 "TESS_COORD",
        SV_VERTICES_IN = 34 "VERTICES_IN",
        SV_PRIMITIVE_ID = 35 "PRIMITIVE_ID",
        SV_TESS_LEVEL_OUTER = 36 "TESS_LEVEL_OUTER",
        SV_TESS_LEVEL_INNER = 37 "TESS_LEVEL_INNER",
        SV_TESS_LEVEL_OUTER_DEFAULT = 38 "TESS_LEVEL_OUTER_DEFAULT",
        SV_TESS_LEVEL_INNER_DEFAULT = 39 "TESS_LEVEL_INNER_DEFAULT",
        SV_LOCAL_INVOCATION_ID = 40 "LOCAL_INVOCATION_ID",
        SV_LOCAL_INVOCATION_INDEX = 41 "LOCAL_INVOCATION_INDEX",
        SV_GLOBAL_INVOCATION_ID = 42 "GLOBAL_INVOCATION_ID",
        SV_BASE_GLOBAL_INVOCATION_ID = 43 "BASE_GLOBAL_INVOCATION_ID",
        SV_GLOBAL_INVOCATION_INDEX = 44 "GLOBAL_INVOCATION_INDEX",
        SV_WORKGROUP_ID = 45 "WORKGROUP_ID",
        SV_BASE_WORKGROUP_ID = 46 "BASE_WORKGROUP_ID",
        SV_WORKGROUP_INDEX = 47 "WORKGROUP_INDEX",
        SV_NUM_WORKGROUPS = 48 "NUM_WORKGROUPS",
        SV_WORKGROUP_SIZE = 49 "WORKGROUP_SIZE",
        SV_GLOBAL_GROUP_SIZE = 50 "GLOBAL_GROUP_SIZE",
        SV_WORK_DIM = 51 "WORK_DIM",
        SV_DEVICE_INDEX = 53 "DEVICE_INDEX",
        SV_VIEW_INDEX = 54 "VIEW_INDEX",
        SV_VERTEX_CNT = 55 "VERTEX_CNT",
        SV_BARYCENTRIC_PERSP_PIXEL = 56 "BARYCENTRIC_PERSP_PIXEL",
        SV_BARYCENTRIC_PERSP_SAMPLE = 57 "BARYCENTRIC_PERSP_SAMPLE",
        SV_BARYCENTRIC_PERSP_CENTROID = 58 "BARYCENTRIC_PERSP_CENTROID",
        SV_BARYCENTRIC_PERSP_CENTER_RHW = 59 "BARYCENTRIC_PERSP_CENTER_RHW",
        SV_BARYCENTRIC_LINEAR_PIXEL = 60 "BARYCENTRIC_LINEAR_PIXEL",
        SV_BARYCENTRIC_LINEAR_CENTROID = 61 "BARYCENTRIC_LINEAR_CENTROID",
        SV_BARYCENTRIC_LINEAR_SAMPLE = 62 "BARYCENTRIC_LINEAR_SAMPLE",
        SV_BARYCENTRIC_PULL_MODEL = 63 "BARYCENTRIC_PULL_MODEL",
        SV_GS_HEADER = 84 "GS_HEADER_IR3",
        SV_TCS_HEADER = 85 "TCS_HEADER_IR3",
        SV_REL_PATCH_ID = 86 "REL_PATCH_ID_IR3",
        SV_FRAG_SHADING_RATE = 87 "FRAG_SHADING_RATE",
        SV_FULLY_COVERED = 88 "FULLY_COVERED",
        SV_FRAG_SIZE = 89 "FRAG_SIZE",
        SV_FRAG_INVOCATION_COUNT = 90 "FRAG_INVOCATION_COUNT",
    }
}

/// Outputs that a listing names more briefly than NIR does.
const LISTING_NAMES: [(Slot, &str); 3] = [
    (Slot::GS_HEADER, "GS_HEADER"),
    (Slot::GS_VERTEX_FLAGS, "GS_VERTEX_FLAGS"),
    (Slot::TCS_HEADER, "TCS_HEADER"),
];

impl Slot {
    /// The output that hands the relative patch id to the next stage; listings print it as `PATCH3`.
    pub const REL_PATCH_ID: Slot = Slot::Varying(67);

    /// Reads a name as NIR or a listing prints it.
    pub fn from_name(name: &str) -> Option<Slot> {
        let brief = || LISTING_NAMES.iter().find(|(_, brief)| *brief == name).map(|&(slot, _)| slot);
        FAMILIES.iter().find_map(|family| family.member_named(name)).or_else(brief)
    }

    /// Mesa's number for the slot, within its kind.
    pub fn number(self) -> u32 {
        let (Slot::Attribute(n) | Slot::Varying(n) | Slot::FragResult(n) | Slot::SystemValue(n)) = self;
        n.into()
    }

    /// The slot `count` places further on, if it has a name.
    pub fn offset(self, count: u32) -> Option<Slot> {
        let slot = self.with_number(u8::try_from(self.number().checked_add(count)?).ok()?);
        slot.family().map(|_| slot)
    }

    /// The name in a listing's table of outputs.
    pub fn listing_name(self) -> String {
        match LISTING_NAMES.iter().find(|(slot, _)| *slot == self) {
            Some((_, brief)) => (*brief).to_owned(),
            None => self.to_string(),
        }
    }

    fn with_number(self, number: u8) -> Slot {
        match self {
            Slot::Attribute(_) => Slot::Attribute(number),
            Slot::Varying(_) => Slot::Varying(number),
            Slot::FragResult(_) => Slot::FragResult(number),
            Slot::SystemValue(_) => Slot::SystemValue(number),
        }
    }

    fn family(self) -> Option<&'static Family> {
        FAMILIES.iter().find(|family| (family.first..=family.member(family.count - 1)).contains(&self))
    }
}

impl Family {
    fn member(&self, index: u8) -> Slot {
        self.first.with_number(self.first.number() as u8 + index)
    }

    fn member_named(&self, name: &str) -> Option<Slot> {
        let index = name.strip_prefix(self.prefix)?.strip_suffix(self.suffix)?;
        if self.count == 1 {
            return index.is_empty().then_some(self.first);
        }
        index.parse().ok().filter(|&index| index < self.count).map(|index| self.member(index))
    }
}

/// Prints the name that NIR uses, or the bare number of a slot that has none.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family() {
            Some(family) if family.count == 1 => f.write_str(family.prefix),
            Some(family) => {
                write!(f, "{}{}{}", family.prefix, self.number() - family.first.number(), family.suffix)
            }
            None => write!(f, "{}", self.number()),
        }
    }
}

impl Serialize for Slot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Slot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Slot::from_name(&name).ok_or_else(|| {
            de::Error::custom(format_args!(
                "`{name}` is not the name of a slot, such as VERT_ATTRIB_GENERIC0 or VARYING_SLOT_VAR0"
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_reads_back_as_its_slot() {
        for slot in FAMILIES.iter().flat_map(|family| (0..family.count).map(|i| family.member(i))) {
            assert_eq!(Slot::from_name(&slot.to_string()), Some(slot));
            assert_eq!(Slot::from_name(&slot.listing_name()), Some(slot));
        }
    }

    #[test]
    fn numbered_names_stop_at_the_end_of_their_family() {
        assert_eq!(Slot::from_name("VARYING_SLOT_VAR3"), Some(Slot::Varying(35)));
        assert_eq!(Slot::from_name("VARYING_SLOT_VAR32"), None);
        assert_eq!(Slot::DATA0.offset(1).map(|slot| slot.to_string()).as_deref(), Some("FRAG_RESULT_DATA1"));
        assert_eq!(Slot::DATA0.offset(200), None);
    }
}
