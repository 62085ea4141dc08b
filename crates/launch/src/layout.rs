//! Where the driver and the preamble put things in the const file.

use crate::ResourceName;

/// A kind of region in the const file, in the order that listings print them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegionKind {
    PushConsts,
    DynDescriptorOffset,
    InlineUniformAddresses,
    DriverParams,
    UboRanges,
    Preamble,
    Global,
    UboPtrs,
    ImageDims,
    Tfbo,
    PrimitiveParam,
    PrimitiveMap,
}

const REGION_NAMES: [(RegionKind, &str); 12] = [
    (RegionKind::PushConsts, "push_consts"),
    (RegionKind::DynDescriptorOffset, "dyn_descriptor_offset"),
    (RegionKind::InlineUniformAddresses, "inline_uniform_addresses"),
    (RegionKind::DriverParams, "driver_params"),
    (RegionKind::UboRanges, "ubo_ranges"),
    (RegionKind::Preamble, "preamble"),
    (RegionKind::Global, "global"),
    (RegionKind::UboPtrs, "ubo_ptrs"),
    (RegionKind::ImageDims, "image_dims"),
    (RegionKind::Tfbo, "tfbo"),
    (RegionKind::PrimitiveParam, "primitive_param"),
    (RegionKind::PrimitiveMap, "primitive_map"),
];

impl RegionKind {
    /// The name in a listing.
    pub fn name(self) -> &'static str {
        REGION_NAMES[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<RegionKind> {
        REGION_NAMES.iter().find(|(_, known)| *known == name).map(|&(kind, _)| kind)
    }
}

/// A run of whole vec4s in the const file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub kind: RegionKind,
    pub offset_vec4: u32,
    pub size_vec4: u32,
}

impl Region {
    /// The number of the first 32-bit word.
    pub fn first_word(self) -> u32 {
        self.offset_vec4.saturating_mul(4)
    }

    pub fn end_vec4(self) -> u32 {
        self.offset_vec4.saturating_add(self.size_vec4)
    }
}

/// Bytes `start..end` of a UBO, copied to the const file at `offset_vec4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UboRange {
    /// A listing's `block` and `bindless_base`.
    pub ubo: ResourceName,
    pub offset_vec4: u32,
    pub start: u32,
    pub end: u32,
}

impl UboRange {
    pub fn size_vec4(self) -> u32 {
        self.end.saturating_sub(self.start) / 16
    }
}

/// The const layout at the head of a listing. The immediates (`@const`) follow its last region.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ConstLayout {
    pub num_ubos: u32,
    /// In words.
    pub num_driver_params: u32,
    /// At most one of each kind, in the order printed.
    pub regions: Vec<Region>,
    pub ubo_ranges: Vec<UboRange>,
}

impl ConstLayout {
    pub fn region(&self, kind: RegionKind) -> Option<Region> {
        self.regions.iter().copied().find(|region| region.kind == kind)
    }

    /// The first vec4 after all regions.
    pub fn end_vec4(&self) -> u32 {
        self.regions.iter().map(|region| region.end_vec4()).max().unwrap_or(0)
    }

    /// Adds a region after all the others, at a multiple of `align_vec4`.
    pub fn allocate(&mut self, kind: RegionKind, size_vec4: u32, align_vec4: u32) -> Region {
        let region = Region { kind, offset_vec4: self.end_vec4().next_multiple_of(align_vec4), size_vec4 };
        let place = self.regions.partition_point(|other| other.kind < kind);
        self.regions.insert(place, region);
        region
    }
}

/// How push constants reach the const file; the number is Mesa's `push_consts_type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PushKind {
    #[default]
    None = 0,
    /// The driver uploads them to the `push_consts` region.
    PerStage = 1,
    /// They lie at [`PushConsts::SHARED_FIRST_WORD`], for all stages at once.
    Shared = 2,
    /// The shader copies them to the `push_consts` region with `stsc`.
    ByPreamble = 3,
}

impl PushKind {
    pub fn from_number(number: u32) -> Option<PushKind> {
        [PushKind::None, PushKind::PerStage, PushKind::Shared, PushKind::ByPreamble]
            .get(number as usize)
            .copied()
    }
}

/// Which push constants a shader gets, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PushConsts {
    pub kind: PushKind,
    /// The first word that is passed.
    pub base: u32,
    /// How many words are passed.
    pub dwords: u32,
}

impl PushConsts {
    /// `c504.x`, where shared push constants start.
    pub const SHARED_FIRST_WORD: u32 = 504 * 4;
    /// How many words fit there.
    pub const SHARED_WORDS: u32 = 32;

    /// The const word that holds word `word` of the push constants.
    pub fn const_word(self, layout: &ConstLayout, word: u32) -> Option<u32> {
        match self.kind {
            PushKind::None => None,
            PushKind::Shared => (word < Self::SHARED_WORDS).then(|| Self::SHARED_FIRST_WORD + word),
            PushKind::PerStage | PushKind::ByPreamble => {
                layout.region(RegionKind::PushConsts)?.first_word().checked_add(word.checked_sub(self.base)?)
            }
        }
    }
}
