//! How a shader names a buffer, texture or image, and the shapes that textures have.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A plain slot, or an entry of a descriptor set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceName {
    pub set: Option<u32>,
    pub index: u32,
}

impl ResourceName {
    /// Under GL from a6xx, image `i` is entry `GL_IMAGE_BASE + i` of its stage's set.
    pub const GL_IMAGE_BASE: u32 = 32;

    pub const fn slot(index: u32) -> Self {
        ResourceName { set: None, index }
    }

    pub const fn bindless(set: u32, index: u32) -> Self {
        ResourceName { set: Some(set), index }
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.set {
            Some(set) => write!(f, "{} of set {set}", self.index),
            None => write!(f, "{}", self.index),
        }
    }
}

/// Each kind of resource has its own plain slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ResourceKind {
    Ubo,
    Ssbo,
    Texture,
    Image,
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["UBO", "SSBO", "texture", "image"][*self as usize])
    }
}

/// Says that where code names `kind` `name`, it means the inputs' `target_kind` `target`.
///
/// A compiler makes these when it moves a descriptor to a plain slot, or reads an image as a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias {
    pub kind: ResourceKind,
    pub name: ResourceName,
    pub target_kind: ResourceKind,
    pub target: ResourceName,
}

/// How the texels of a texture or image are arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Dim {
    #[serde(rename = "1d")]
    D1,
    #[default]
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "3d")]
    D3,
    #[serde(rename = "cube")]
    Cube,
    /// Two dimensions, addressed in texels.
    #[serde(rename = "rect")]
    Rect,
    #[serde(rename = "buf")]
    Buffer,
    /// Two dimensions, with several samples in each texel.
    #[serde(rename = "ms")]
    Multisample,
}

impl Dim {
    /// The number of coordinates that pick a point, a layer not counted.
    pub fn coordinates(self) -> usize {
        match self {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D2 | Dim::Rect | Dim::Multisample => 2,
            Dim::D3 | Dim::Cube => 3,
        }
    }
}

/// What a compiler must know of a texture or image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub dim: Dim,
    pub array: bool,
}

impl Shape {
    /// The number of coordinates, the layer included.
    pub fn coordinates(self) -> usize {
        self.dim.coordinates() + usize::from(self.array)
    }

    /// Column, row and layer of the texel that NIR's integer coordinates name. Spare ones are ignored.
    pub fn position(self, [x, y, z]: [i32; 3]) -> [i32; 3] {
        match (self.dim.coordinates(), self.array) {
            (1, false) => [x, 0, 0],
            (1, true) => [x, 0, y],
            (2, false) => [x, y, 0],
            _ => [x, y, z],
        }
    }
}
