//! The values of input slots: constant vectors, and varyings that change across the picture.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::words::Words;

/// The four words of a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vec4(pub [u32; 4]);

impl From<[f32; 4]> for Vec4 {
    fn from(floats: [f32; 4]) -> Self {
        Vec4(floats.map(f32::to_bits))
    }
}

/// An input of a fragment shader: a plane over the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Varying {
    /// The value at the inputs' `frag_coord`, and the value of a flat read anywhere.
    pub value: Vec4,
    /// The change from one pixel to the next on the right.
    pub ddx: [f32; 4],
    /// The change from one row to the next.
    pub ddy: [f32; 4],
}

/// A matrix is the longest input.
pub(super) type InputWords = Words<16>;

/// In JSON a varying is `[x, y, z, w]` if it is constant, and else `{"value": [..], "ddx": [..], "ddy": [..]}`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub(super) struct WrittenVarying {
    pub value: InputWords,
    #[serde(default, deserialize_with = "slopes")]
    pub ddx: Vec<f32>,
    #[serde(default, deserialize_with = "slopes")]
    pub ddy: Vec<f32>,
}

fn slopes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
    let given = Vec::<f32>::deserialize(deserializer)?;
    if given.iter().any(|slope| slope.is_infinite()) {
        return Err(serde::de::Error::custom("a slope is too large for an f32"));
    }
    Ok(given)
}

impl Varying {
    pub fn constant(value: [u32; 4]) -> Varying {
        Varying { value: Vec4(value), ..Varying::default() }
    }

    /// A component, `offset` pixels from the inputs' `frag_coord`. A constant one keeps its bits.
    ///
    /// Both engines use that offset as the barycentric pair, so that the code which derives other
    /// sample positions from the pair's derivatives works too.
    pub fn at(&self, component: usize, offset: [f32; 2]) -> u32 {
        let (value, ddx, ddy) = (self.value.0[component], self.ddx[component], self.ddy[component]);
        if ddx == 0.0 && ddy == 0.0 {
            return value;
        }
        (f32::from_bits(value) + offset[0] * ddx + offset[1] * ddy).to_bits()
    }
}

impl Serialize for WrittenVarying {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.ddx.iter().chain(&self.ddy).all(|&slope| slope == 0.0) {
            self.value.serialize(serializer)
        } else {
            WrittenVarying::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for WrittenVarying {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VaryingVisitor)
    }
}

struct VaryingVisitor;

impl<'de> Visitor<'de> for VaryingVisitor {
    type Value = WrittenVarying;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"four numbers, or an object with "value", "ddx" and "ddy""#)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<WrittenVarying, A::Error> {
        let value = InputWords::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(WrittenVarying { value, ..WrittenVarying::default() })
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<WrittenVarying, A::Error> {
        WrittenVarying::deserialize(MapAccessDeserializer::new(map))
    }
}
