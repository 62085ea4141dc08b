//! Everything that a run reads.

mod error;
mod names;
mod sysvals;
mod varying;
pub(crate) mod words;
mod written;

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

pub use error::InputsError;
pub use names::{NamedResource, NamedWords, Names};
pub use sysvals::SysVals;
pub use varying::{Varying, Vec4};
pub use written::WrittenInputs;

use crate::{ResourceKind, ResourceName, Slot, Texture};

/// The most words in one buffer or texture: 16 MB.
pub const MAX_WORDS: usize = 1 << 22;
/// The most buffers, and the most textures and images.
pub const MAX_RESOURCES: usize = 192;

/// The inputs of one run: a vertex, a fragment, a patch, a primitive or a whole dispatch.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    pub buffers: Vec<Buffer>,
    pub textures: Vec<Texture>,
    pub images: Vec<Texture>,
    pub push_constants: Vec<u32>,
    pub attributes: BTreeMap<Slot, Vec4>,
    pub varyings: BTreeMap<Slot, Varying>,
    /// For the stages that read several vertices, the slots in which each differs from `varyings`.
    pub vertices: Vec<BTreeMap<Slot, Vec4>>,
    pub sysvals: SysVals,
    pub workgroups: [u32; 3],
    /// For a fragment shader: pixels whose whole quads run beside the fragment, by column and row.
    pub more_quads: Vec<[u16; 2]>,
}

impl Default for Inputs {
    fn default() -> Self {
        Inputs {
            buffers: Vec::new(),
            textures: Vec::new(),
            images: Vec::new(),
            push_constants: Vec::new(),
            attributes: BTreeMap::new(),
            varyings: BTreeMap::new(),
            vertices: Vec::new(),
            sysvals: SysVals::default(),
            workgroups: [1; 3],
            more_quads: Vec::new(),
        }
    }
}

impl Inputs {
    /// For inputs that go by slots and indices alone. See [`WrittenInputs`].
    pub fn from_json(text: &str) -> Result<Inputs, InputsError> {
        Ok(WrittenInputs::from_json(text)?.bind(&Names::default()).map_err(|name| name.placed_in(text))?.0)
    }

    /// JSON that reads back as the same inputs, with floats written as floats.
    pub fn to_json(&self) -> String {
        WrittenInputs::of(self, &Names::default()).to_json()
    }

    /// A vertex attribute; one that is left out is zero.
    pub fn attribute(&self, slot: Slot) -> [u32; 4] {
        self.attributes.get(&slot).copied().unwrap_or_default().0
    }

    /// An input of a fragment shader; one that is left out is zero.
    pub fn varying(&self, slot: Slot) -> Varying {
        self.varyings.get(&slot).copied().unwrap_or_default()
    }

    /// An input of one vertex of a patch or primitive.
    pub fn vertex_input(&self, vertex: usize, slot: Slot) -> [u32; 4] {
        let own = self.vertices.get(vertex).and_then(|slots| slots.get(&slot));
        own.copied().unwrap_or(self.varying(slot).value).0
    }

    /// The descriptors of all resources of one kind.
    pub fn descriptors(&self, kind: ResourceKind) -> impl Iterator<Item = Descriptor> {
        let textures: &[Texture] = match kind {
            ResourceKind::Texture => &self.textures,
            ResourceKind::Image => &self.images,
            ResourceKind::Ubo | ResourceKind::Ssbo => &[],
        };
        let buffers = self.buffers.iter().filter(move |buffer| buffer.kind == kind);
        buffers.map(Buffer::descriptor).chain(textures.iter().map(Texture::descriptor))
    }
}

/// The names by which shaders know a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub name: ResourceName,
    /// How many consecutive indices name the resource.
    pub slots: u32,
    /// The API's binding, and the member if that is an array.
    pub binding: Option<u32>,
    pub element: Option<u32>,
}

impl Descriptor {
    pub fn answers_to(self, name: ResourceName) -> bool {
        name.set == self.name.set && name.index.wrapping_sub(self.name.index) < self.slots
    }
}

/// A UBO or an SSBO.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    #[serde(deserialize_with = "buffer_kind")]
    pub kind: ResourceKind,
    /// What the source calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default)]
    pub index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slots: Option<u32>,
    #[serde(with = "words")]
    pub data: Vec<u32>,
}

impl Buffer {
    pub fn new(kind: ResourceKind, name: ResourceName, data: Vec<u32>) -> Buffer {
        Buffer {
            kind,
            name: None,
            index: name.index,
            set: name.set,
            binding: None,
            element: None,
            slots: None,
            data,
        }
    }

    pub fn descriptor(&self) -> Descriptor {
        let name = ResourceName { set: self.set, index: self.index };
        Descriptor { name, slots: self.slots.unwrap_or(1), binding: self.binding, element: self.element }
    }
}

fn buffer_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ResourceKind, D::Error> {
    match &*String::deserialize(deserializer)? {
        "ubo" => Ok(ResourceKind::Ubo),
        "ssbo" => Ok(ResourceKind::Ssbo),
        other => Err(D::Error::unknown_variant(other, &["ubo", "ssbo"])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(json: &str) -> String {
        Inputs::from_json(json).unwrap_err().to_string()
    }

    #[test]
    fn numbers_are_typed_by_their_spelling() {
        let inputs =
            Inputs::from_json(r#"{"push_constants": [1, 1.0, -1, 1e0, "0xff", "-inf", true]}"#).unwrap();
        assert_eq!(inputs.push_constants, [1, 0x3f80_0000, u32::MAX, 0x3f80_0000, 0xff, 0xff80_0000, 1]);
    }

    #[test]
    fn printed_inputs_read_back_unchanged() {
        let json = r#"{"buffers": [{"kind": "ssbo", "set": 1, "data": [0.1, -0.0, -7, 3, "nan", 1e30]}],
            "textures": [{"size": [1, 1, 1], "data": [0.5, 0.5, 0.5, 1.0]}],
            "varyings": {"VARYING_SLOT_VAR0": [2.5], "VARYING_SLOT_VAR1": {"value": [1.0], "ddx": [0.5, 0, 0, 0]}},
            "sysvals": {"vertex_id": [5], "first_vertex": [2]}, "workgroups": [2, 1, 1]}"#;
        let inputs = Inputs::from_json(json).unwrap();
        assert_eq!(Inputs::from_json(&inputs.to_json()).unwrap(), inputs);
        assert_eq!(inputs.sysvals.get("vertex_id_zero_base", 0), 3);
        assert_eq!(inputs.varying(Slot::Varying(33)).at(0, [3.0, 9.0]), 2.5f32.to_bits());
    }

    #[test]
    fn refusals_give_the_place_and_the_cause() {
        assert_eq!(
            refusal("{\n\"push_constants\": [4294967296]}"),
            "line 2, column 29: 4294967296 does not fit in 32 bits"
        );
        assert!(
            refusal(r#"{"attributes": {"POSITION": [1]}}"#).contains("`POSITION` is not the name of a slot")
        );
        let steep = r#"{"varyings": {"VARYING_SLOT_VAR0": {"value": [0], "ddy": [1e39]}}}"#;
        assert!(refusal(steep).contains("too large for an f32"));
        assert!(refusal(r#"{"images": [{"size": [2, 2, 1], "data": [1]}]}"#).contains("16 words"));
        assert!(refusal(r#"{"\u001b[2J": 1}"#).contains("unknown field `\u{fffd}[2J`"));
    }
}
