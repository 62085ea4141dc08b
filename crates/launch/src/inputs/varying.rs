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

impl<'de> Deserialize<'de> for Vec4 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Words::<4>::deserialize(deserializer).map(|words| Vec4(words.vec4()))
    }
}

impl Serialize for Vec4 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        super::words::serialize(&self.0, serializer)
    }
}

/// An input of a fragment shader: a plane over the picture.
///
/// In JSON it is `[x, y, z, w]` if constant, else `{"value": [..], "ddx": [..], "ddy": [..]}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Varying {
    /// The value at the inputs' `frag_coord`, and the value of a flat read anywhere.
    pub value: Vec4,
    /// The change from one pixel to the next on the right.
    #[serde(default, deserialize_with = "slopes")]
    pub ddx: [f32; 4],
    /// The change from one row to the next.
    #[serde(default, deserialize_with = "slopes")]
    pub ddy: [f32; 4],
}

fn slopes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[f32; 4], D::Error> {
    let given = Vec::<f32>::deserialize(deserializer)?;
    if given.len() > 4 {
        return Err(serde::de::Error::invalid_length(given.len(), &"at most four numbers"));
    }
    if given.iter().any(|slope| slope.is_infinite()) {
        return Err(serde::de::Error::custom("a slope is too large for an f32"));
    }
    Ok(std::array::from_fn(|i| given.get(i).copied().unwrap_or(0.0)))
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

impl Serialize for Varying {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Varying::constant(self.value.0) {
            self.value.serialize(serializer)
        } else {
            Varying::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Varying {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VaryingVisitor)
    }
}

struct VaryingVisitor;

impl<'de> Visitor<'de> for VaryingVisitor {
    type Value = Varying;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"four numbers, or an object with "value", "ddx" and "ddy""#)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Varying, A::Error> {
        Vec4::deserialize(SeqAccessDeserializer::new(list)).map(|value| Varying::constant(value.0))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Varying, A::Error> {
        Varying::deserialize(MapAccessDeserializer::new(map))
    }
}
