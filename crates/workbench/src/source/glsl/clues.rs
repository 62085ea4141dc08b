//! What the words of a GLSL text say of its stage and dialect.

use std::collections::BTreeMap;

use launch::Stage;
use nir::Api;
use rustc_hash::FxHashSet;

use crate::source::tokens::{find, tokens};

/// The first stage with a word in the text is taken.
const STAGES: [(Stage, &str); 7] = [
    (
        Stage::Compute,
        "local_size_x local_size_y local_size_z local_size_x_id gl_GlobalInvocationID gl_LocalInvocationID",
    ),
    (Stage::Geometry, "EmitVertex EmitStreamVertex max_vertices"),
    (Stage::TessEval, "gl_TessCoord equal_spacing fractional_even_spacing fractional_odd_spacing isolines"),
    (Stage::TessCtrl, "gl_out gl_TessLevelOuter gl_TessLevelInner gl_InvocationID"),
    (Stage::Vertex, "gl_Position"),
    (Stage::Fragment, "gl_FragColor gl_FragData gl_FragCoord gl_FragDepth discard"),
    (Stage::Vertex, "attribute gl_Vertex gl_VertexID gl_VertexIndex gl_PointSize"),
];
const ONLY_IN_VULKAN: &str = "push_constant constant_id local_size_x_id gl_VertexIndex gl_InstanceIndex subpassInput \
    input_attachment_index buffer_reference nonuniformEXT GL_KHR_vulkan_glsl";
/// The versions from which on a text may be meant for either API.
const FIRST_SHARED_VERSION: u32 = 400;
const FIRST_SHARED_ES_VERSION: u32 = 310;

pub struct Clues<'a> {
    words: FxHashSet<&'a str>,
    version: Option<u32>,
    has_sets: bool,
}

impl<'a> Clues<'a> {
    pub fn of(text: &'a str, includes: &'a BTreeMap<String, String>) -> Clues<'a> {
        let files = || [text].into_iter().chain(includes.values().map(String::as_str));
        let mut after_version = tokens(text).skip_while(|token| token.text != "version").skip(1);
        Clues {
            words: files().flat_map(tokens).map(|token| token.text).collect(),
            version: find(text, &["#", "version"])
                .map(|_| after_version.next().and_then(|it| it.text.parse().ok()).unwrap_or(0)),
            has_sets: files()
                .any(|file| ["(", ","].iter().any(|before| find(file, &[before, "set", "="]).is_some())),
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    fn has_any(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.has(word))
    }

    pub fn is_shadertoy(&self) -> bool {
        self.has("mainImage") && !self.has("main") && self.version.is_none()
    }

    pub fn stage(&self) -> Stage {
        STAGES.iter().find(|row| self.has_any(row.1)).map_or(Stage::Fragment, |row| row.0)
    }

    /// `None` if it may be for either.
    pub fn api(&self) -> Option<Api> {
        match self.version {
            Some(140..) if self.has_sets || self.has_any(ONLY_IN_VULKAN) => Some(Api::Vulkan),
            Some(FIRST_SHARED_VERSION..) => None,
            Some(FIRST_SHARED_ES_VERSION..=320) => None,
            _ => Some(Api::Gl),
        }
    }

    /// Whether it may be WebGL's, in which every variable starts as 0.
    pub fn is_webgl(&self) -> bool {
        self.is_shadertoy()
            || self.version.map_or(self.default_version() == "100", |it| matches!(it, 100 | 300))
    }

    /// For a text without `#version`. Precisions are the mark of WebGL.
    pub fn default_version(&self) -> &'static str {
        if self.has_any("precision lowp mediump highp") && !self.has("GL_ES") { "100" } else { "110" }
    }
}
