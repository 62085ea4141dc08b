//! What the driver must know of a shader that its listing does not say.

use launch::{PushConsts, PushKind};
use serde::{Deserialize, Serialize};

/// The facts beside a listing. In JSON a switch is 0 or 1, an absent UBO is -1, and any field may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Variant {
    #[serde(with = "switch")]
    pub double_threadsize: bool,
    #[serde(with = "switch")]
    pub mergedregs: bool,
    #[serde(with = "switch")]
    pub early_preamble: bool,
    /// Bytes of private memory per fiber.
    pub pvtmem_size: u32,
    /// Bytes of workgroup memory.
    pub shared_size: u32,
    pub branchstack: u32,
    #[serde(with = "switch")]
    pub push_ubo_with_preamble: bool,
    pub push_consts_type: u32,
    pub push_consts_base: u32,
    pub push_consts_dwords: u32,
    /// The UBO that the constant data is bound as.
    #[serde(with = "optional_index")]
    pub consts_ubo: Option<u32>,
    /// The first of the UBOs that hold the driver's parameters.
    #[serde(with = "optional_index")]
    pub driver_params_ubo: Option<u32>,
    /// In bytes.
    pub constant_data_size: u32,
}

impl Variant {
    pub fn push_consts(&self) -> PushConsts {
        let kind = PushKind::from_number(self.push_consts_type).unwrap_or_default();
        PushConsts { kind, base: self.push_consts_base, dwords: self.push_consts_dwords }
    }
}

mod switch {
    use serde::{Deserialize, Deserializer, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "0 or 1")]
    enum Spelling {
        Bool(bool),
        Number(u8),
    }

    pub fn serialize<S: Serializer>(on: &bool, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8((*on).into())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
        Ok(match Spelling::deserialize(deserializer)? {
            Spelling::Bool(on) => on,
            Spelling::Number(number) => number != 0,
        })
    }
}

mod optional_index {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(index: &Option<u32>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(index.map_or(-1, i64::from))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
        Ok(u32::try_from(i64::deserialize(deserializer)?).ok())
    }
}
