//! Textures and images: their description, and where each texel is stored.

mod cube;
mod processing;
mod sample;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use processing::{Distance, unpack_pair};
pub use sample::Lookup;

use crate::inputs::words;
use crate::{Descriptor, Dim, ResourceName, Shape};

const MAX_SAMPLES: u32 = 16;

/// How the words of a texel are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TexelType {
    #[default]
    F32,
    I32,
    U32,
}

/// Applies within a level and between levels alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// The test of a shadow sampler; the reference value stands on its left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compare {
    Never,
    Less,
    Equal,
    Lequal,
    Greater,
    Notequal,
    Gequal,
    Always,
}

/// A texture with its sampler, or an image.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Texture {
    /// What the source calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slots: Option<u32>,
    pub dim: Dim,
    pub array: bool,
    /// Width, height, and the depth or the number of layers; each face of a cube is a layer.
    pub size: [u32; 3],
    /// The number of mip levels, if more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<u32>,
    /// The number of samples in a texel, if more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<u32>,
    #[serde(rename = "type")]
    pub texel_type: TexelType,
    pub filter: Filter,
    pub wrap: Wrap,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare: Option<Compare>,
    /// Four words a sample: by level, then layer, row, column and sample.
    #[serde(with = "words")]
    pub data: Vec<u32>,
}

impl Texture {
    pub fn descriptor(&self) -> Descriptor {
        let name = ResourceName { set: self.set, index: self.index };
        Descriptor { name, slots: self.slots.unwrap_or(1), binding: self.binding, element: self.element }
    }

    pub fn shape(&self) -> Shape {
        Shape { dim: self.dim, array: self.array }
    }

    pub fn level_count(&self) -> u32 {
        self.levels.unwrap_or(1)
    }

    pub fn sample_count(&self) -> u32 {
        self.samples.unwrap_or(1)
    }

    /// The number of array elements; a whole cube is one.
    pub fn layer_count(&self) -> u32 {
        match self.dim {
            Dim::Cube => self.size[2] / 6,
            Dim::D3 => 1,
            _ => self.size[2],
        }
    }

    /// The size of a mip level, in the form of `size`.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let shrunk = |extent: u32| extent.checked_shr(level).unwrap_or(0).max(extent.min(1));
        let [width, height, depth] = self.size;
        [shrunk(width), shrunk(height), if self.dim == Dim::D3 { shrunk(depth) } else { depth }]
    }

    /// The texel at column, row and layer (or depth, or face), if there is one.
    pub fn fetch(&self, position: [i32; 3], level: u32, sample: u32) -> Option<[u32; 4]> {
        let first = self.word_index(position, level, sample)?;
        self.data.get(first..)?.first_chunk().copied()
    }

    /// Where a GPU might keep a texel: a level is in Z-order, so that neighbours both ways are near each other.
    pub fn tiled_index(&self, position: [i32; 3], level: u32) -> u64 {
        let spread = |along: u64| (0..16).fold(0, |bits, bit| bits | (along >> bit & 1) << (2 * bit));
        let [x, y, z] = position.map(|along| u64::from(along.cast_unsigned()));
        let [width, height, _] = self.size.map(u64::from);
        let side = width.max(height).next_power_of_two();
        let (in_layer, layer) =
            if height > 1 { (spread(x) | spread(y) << 1, side * side) } else { (x, side) };
        in_layer.wrapping_add(z.wrapping_mul(layer)).wrapping_add(u64::from(level) << 26)
    }

    pub(crate) fn word_index(&self, position: [i32; 3], level: u32, sample: u32) -> Option<usize> {
        let [width, height, depth] = self.level_size(level);
        let [x, y, z] = position.map(i32::cast_unsigned);
        if x >= width
            || y >= height
            || z >= depth
            || level >= self.level_count()
            || sample >= self.sample_count()
        {
            return None;
        }
        let texel = (u64::from(z) * u64::from(height) + u64::from(y)) * u64::from(width) + u64::from(x);
        let in_level = (texel * u64::from(self.sample_count()) + u64::from(sample)) * 4;
        usize::try_from(self.words_in_levels(level) + in_level).ok()
    }

    /// The length of `data` that the first `levels` levels take.
    pub fn words_in_levels(&self, levels: u32) -> u64 {
        let per_texel = 4 * u64::from(self.sample_count());
        let words = |level| {
            self.level_size(level).iter().fold(per_texel, |n, &extent| n.saturating_mul(extent.into()))
        };
        (0..levels).map(words).fold(0, u64::saturating_add)
    }

    fn check(&self) -> Result<(), String> {
        let [width, height, depth] = self.size;
        if self.size.contains(&0) {
            return Err(r#""size" must give a width, a height and a depth of at least 1"#.to_owned());
        }
        if self.dim == Dim::Cube && (width != height || depth % 6 != 0) {
            return Err("a cube needs square faces, six for each layer".to_owned());
        }
        let most_levels = width.max(height).max(depth).ilog2() + 1;
        if !(1..=most_levels).contains(&self.level_count()) {
            return Err(format!("a texture of this size has 1 to {most_levels} levels"));
        }
        if !(1..=MAX_SAMPLES).contains(&self.sample_count()) {
            return Err(format!("a texel has 1 to {MAX_SAMPLES} samples"));
        }
        let (needed, given) = (self.words_in_levels(self.level_count()), self.data.len());
        if needed != given as u64 {
            return Err(format!(
                r#"{width}x{height}x{depth} texels take {needed} words, but "data" has {given}"#
            ));
        }
        Ok(())
    }
}

impl Serialize for Texture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Texture::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Texture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texture = Texture::deserialize(deserializer)?;
        texture.check().map_err(D::Error::custom)?;
        Ok(texture)
    }
}
