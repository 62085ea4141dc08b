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
}
