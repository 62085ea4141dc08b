//! System values, by the names that NIR gives their `load_*` intrinsics.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::words::Words;

/// Eight clip planes are the longest value.
type Value = Words<32>;

/// The values that are not 0 when left out.
const DEFAULTS: [(&str, &[u32]); 11] = [
    ("frag_coord", &[HALF, HALF, HALF, ONE]),
    ("front_face", &[1]),
    ("sample_mask_in", &[1]),
    ("sample_pos", &[HALF, HALF]),
    ("frag_size", &[1, 1]),
    ("gmem_frag_scale_ir3", &[ONE; 2]),
    ("frag_invocation_count", &[1]),
    ("patch_vertices_in", &[3]),
    ("tess_coord", &[QUARTER, QUARTER, HALF]),
    ("tess_level_outer_default", &[ONE; 4]),
    ("tess_level_inner_default", &[ONE; 2]),
];
const QUARTER: u32 = 0.25f32.to_bits();
const HALF: u32 = 0.5f32.to_bits();
const ONE: u32 = 1f32.to_bits();

/// The system values of a run, such as `vertex_id`, `frag_coord` and `user_clip_plane`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SysVals(BTreeMap<String, Vec<u32>>);

impl SysVals {
    pub fn set(&mut self, name: &str, words: impl Into<Vec<u32>>) {
        self.0.insert(name.to_owned(), words.into());
    }

    /// One word of a value: as given, else derived from those given, else a plain default.
    pub fn get(&self, name: &str, component: usize) -> u32 {
        self.given(name, component).unwrap_or_else(|| match name {
            "vertex_id" => self.get("vertex_id_zero_base", 0).wrapping_add(self.get("first_vertex", 0)),
            "vertex_id_zero_base" => {
                self.given("vertex_id", 0).map_or(0, |id| id.wrapping_sub(self.get("first_vertex", 0)))
            }
            // The driver passes the size as floats, so it may have been given so.
            "frag_size_ir3" => match self.get("frag_size", component) {
                pixels @ ..=0xffff => (pixels as f32).to_bits(),
                float => float,
            },
            "first_vertex" => self.given("base_vertex", 0).unwrap_or(0),
            "base_vertex" => self.given("first_vertex", 0).unwrap_or(0),
            _ => {
                let default = DEFAULTS.iter().find(|(known, _)| *known == name);
                default.and_then(|(_, words)| words.get(component)).copied().unwrap_or(0)
            }
        })
    }

    pub fn frag_coord(&self) -> [f32; 4] {
        std::array::from_fn(|i| f32::from_bits(self.get("frag_coord", i)))
    }

    /// Those that are given, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u32])> {
        self.0.iter().map(|(name, words)| (name.as_str(), words.as_slice()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn given(&self, name: &str, component: usize) -> Option<u32> {
        self.0.get(name)?.get(component).copied()
    }
}

impl<'de> Deserialize<'de> for SysVals {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = BTreeMap::<String, Value>::deserialize(deserializer)?;
        let mut sysvals = SysVals::default();
        values.into_iter().for_each(|(name, words)| sysvals.set(name.trim_start_matches("load_"), words.0));
        Ok(sysvals)
    }
}

impl Serialize for SysVals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, words)| (name, Words::<32>(words.clone()))))
    }
}
