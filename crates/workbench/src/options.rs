//! The options that the commands share.

use std::collections::{BTreeMap, BTreeSet};

use isa::{Gpu, MesaVersion};
use launch::Stage;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorKind, Result};

/// How a shader is compiled. Start from [`Options::default`] and set what differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// One of [`gpu_names`], in any spelling that [`gpu_name`] takes.
    #[ts(type = "Gpu")]
    pub gpu: String,
    /// Fields of the variant key by name, such as `ucp_enables` or `fsampler_swizzles.2`; the others are 0.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub key: BTreeMap<String, u32>,
    /// Flags as in Mesa's `IR3_SHADER_DEBUG`, such as `nopreamble`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub debug: BTreeSet<String>,
    #[serde(skip_serializing_if = "Effort::is_fast")]
    pub effort: Effort,
    /// Which shader of a log, by its number in the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shader: Option<u32>,
    /// What the text leaves out, as JSON with any of `variant`, `constant_data` and `hex`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facts: Option<String>,
    /// For textures whose shape the NIR does not print.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<TextureShape>,
    /// The names of optional passes to leave out.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skip: BTreeSet<String>,
    /// What the text is in, if that is not to be recognised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<SourceLanguage>,
    /// The stage of a GLSL text, if that is not to be recognised; or that of the entry point to take.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(type = "Stage | null")]
    pub stage: Option<String>,
    /// The name of the entry point to take, in WGSL or SPIR-V.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// GLSL macros.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defines: BTreeMap<String, String>,
    /// The text of each file, by the name that an `#include` gives.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub includes: BTreeMap<String, String>,
    /// The values of specialisation constants or overrides, by their numbers or names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub spec: BTreeMap<String, String>,
    /// Which version of Mesa a listing is spelt like; by default 25.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spelling: Option<Spelling>,
    /// A limit on the registers, in vec4s. What does not fit is spilled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_regs: Option<u32>,
    /// Rewrite rules, one on each line, such as `fadd(a, a) => fmul(a, 2.0)`. One that is found wrong is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    /// The orders of blocks that have been scheduled by hand, as the page writes them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub orders: BTreeMap<String, Vec<u32>>,
    /// A pass that is to go wrong.
    #[cfg(test)]
    #[serde(skip)]
    pub(crate) sabotage: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    #[default]
    Fast,
    /// A bounded search for better code.
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SourceLanguage {
    Nir,
    Glsl,
    Spirv,
    Wgsl,
}

/// The two differ in where `(sat)` stands, in the digits of floats, and in the addresses of `ldg.a` and `stg.a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub enum Spelling {
    #[serde(rename = "25.0")]
    Mesa25_0,
    #[serde(rename = "26.1")]
    Mesa26_1,
}

/// The shape of one texture, which is named as in a run's inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct TextureShape {
    /// The descriptor set of a bindless texture.
    pub set: Option<u32>,
    pub index: u32,
    /// `1d`, `2d`, `3d`, `cube`, `rect`, `buf` or `ms`.
    pub dim: String,
    pub array: bool,
}

/// The GPUs, oldest first.
pub fn gpu_names() -> Vec<&'static str> {
    Gpu::CHIPS.iter().map(|gpu| gpu.name).collect()
}

/// The one of [`gpu_names`] that is meant by a name such as `Adreno 650` or `FD740`.
pub fn gpu_name(written: &str) -> Option<&'static str> {
    Gpu::by_name(written).map(|gpu| gpu.name)
}

/// Each generation, such as `a6xx`, with its [`gpu_names`].
pub fn gpu_generations() -> Vec<(&'static str, Vec<&'static str>)> {
    let families = Gpu::CHIPS.chunk_by(|one, next| one.generation == next.generation);
    families.map(|chips| (chips[0].generation.name(), chips.iter().map(|gpu| gpu.name).collect())).collect()
}

/// One of [`gpu_names`] for each design of the shader core. The other chips run the same code as one of these.
pub fn gpu_designs() -> Vec<&'static str> {
    Gpu::distinct().map(|gpu| gpu.name).collect()
}

impl Default for Options {
    fn default() -> Options {
        Options {
            gpu: Gpu::A630.name.to_owned(),
            key: BTreeMap::new(),
            debug: BTreeSet::new(),
            effort: Effort::Fast,
            shader: None,
            facts: None,
            shapes: vec![],
            skip: BTreeSet::new(),
            language: None,
            stage: None,
            entry: None,
            defines: BTreeMap::new(),
            includes: BTreeMap::new(),
            spec: BTreeMap::new(),
            spelling: None,
            max_regs: None,
            rules: None,
            orders: BTreeMap::new(),
            #[cfg(test)]
            sabotage: None,
        }
    }
}

impl Effort {
    fn is_fast(&self) -> bool {
        *self == Effort::Fast
    }
}

impl Options {
    /// These options without those that say how to read the text: which shader, in which language, with which macros.
    pub fn for_another_text(&self) -> Options {
        let Options {
            gpu, key, debug, effort, facts, shapes, skip, spelling, max_regs, rules, orders, ..
        } = self.clone();
        Options {
            #[cfg(test)]
            sabotage: self.sabotage,
            ..Options {
                gpu,
                key,
                debug,
                effort,
                facts,
                shapes,
                skip,
                spelling,
                max_regs,
                rules,
                orders,
                ..Options::default()
            }
        }
    }

    pub(crate) fn mesa_version(&self) -> MesaVersion {
        if self.spelling == Some(Spelling::Mesa26_1) { MesaVersion::V26_1 } else { MesaVersion::V25_0 }
    }

    pub(crate) fn stage(&self) -> Result<Option<Stage>> {
        let named = |name: &String| {
            Stage::ALL.into_iter().find(|stage| stage.name() == name).ok_or_else(|| {
                let names = Stage::ALL.map(Stage::name).join(", ");
                Error::new(ErrorKind::Options, format!("unknown stage `{name}`: choose from {names}"))
            })
        };
        self.stage.as_ref().map(named).transpose()
    }

    pub(crate) fn gpu(&self) -> Result<&'static Gpu> {
        Gpu::by_name(&self.gpu).ok_or_else(|| {
            Error::new(
                ErrorKind::Options,
                format!("unknown GPU `{}`: choose from {}", self.gpu, gpu_names().join(", ")),
            )
        })
    }
}
