//! Shaders in GLSL, WGSL and SPIR-V. A library brings the first two to SPIR-V, and the `spirv` crate that to NIR.

mod glsl;
mod library;
pub(crate) mod samples;
mod scene;
mod spirv_text;
mod tokens;
mod wgsl;

use std::collections::BTreeMap;

use launch::Stage;
use nir::{Api, Origin, Shader};

pub use glsl::included_names;
pub use library::Library;
#[cfg(target_family = "wasm")]
pub use library::set_loader;
pub use scene::{Presentation, Scene};
pub use spirv_text::show_spirv;
pub(crate) use spirv_text::{show, words_of_binary};

use crate::{Error, ErrorKind, Language, Note, Options, Result};

/// One shader of a text in a source language.
pub(crate) struct EntryPoint {
    pub language: Language,
    pub name: String,
    /// `None` for one that is no stage of ir3's.
    pub stage: Option<Stage>,
    pub line: u32,
}

pub(crate) struct Translated {
    pub shader: Shader,
    /// See [`launch::Names::uniform_defaults`].
    pub uniform_defaults: BTreeMap<u32, u32>,
    pub notes: Vec<Note>,
}

/// SPIR-V, and how to read it.
struct Words<'a> {
    words: &'a [u32],
    api: Api,
    zeroes_variables: bool,
    specialisation: &'a BTreeMap<String, String>,
    locate: &'a dyn Fn(usize, Option<spirv::SourceLine>) -> Origin,
}

/// For a text that holds no NIR. It must be told apart before machine code, since hex and `@` begin that too.
pub(crate) fn recognise(text: &str) -> Option<Language> {
    if spirv_text::is_spirv(text) {
        Some(Language::SpirV)
    } else if wgsl::is_wgsl(text) {
        Some(Language::Wgsl)
    } else {
        glsl::is_glsl(text).then_some(Language::Glsl)
    }
}

/// Never empty. What is wrong with a text is said when it is translated.
pub(crate) fn entry_points(text: &str, language: Language, options: &Options) -> Vec<EntryPoint> {
    let found = match language {
        Language::Glsl => vec![glsl::entry_point(text, options)],
        Language::Wgsl => wgsl::entry_points(text),
        _ => spirv_text::entry_points(text),
    };
    if found.is_empty() {
        vec![EntryPoint { language, name: String::new(), stage: None, line: 1 }]
    } else {
        found
    }
}

/// The index of the entry point that the options name, or else of the last one, which is most often the fragment shader.
pub(crate) fn choose(entry_points: &[EntryPoint], options: &Options) -> Result<usize> {
    let stage = options.stage()?;
    let is_wanted = |entry: &EntryPoint| {
        options.entry.as_ref().is_none_or(|name| *name == entry.name)
            && stage.is_none_or(|stage| entry.stage == Some(stage))
    };
    match entry_points {
        [EntryPoint { stage: None, .. }] => Ok(0),
        _ => entry_points.iter().rposition(is_wanted).ok_or_else(|| {
            let describe =
                |it: &EntryPoint| format!("`{}` ({})", it.name, it.stage.map_or("of no stage", Stage::name));
            let all = Vec::from_iter(entry_points.iter().take(20).map(describe)).join(", ");
            Error::new(ErrorKind::Source, format!("no entry point has that name and stage; there is {all}"))
        }),
    }
}

/// `index` is the entry point's place in [`entry_points`].
pub(crate) fn translate(
    text: &str,
    entry: &EntryPoint,
    index: usize,
    options: &Options,
) -> Result<Translated> {
    match entry.language {
        Language::Glsl => glsl::translate(text, entry.stage.unwrap_or(Stage::Fragment), options),
        Language::Wgsl => wgsl::translate(text, entry, options),
        _ => spirv_text::translate(text, index, options),
    }
}

impl Words<'_> {
    fn read(self, text: &str, entry: usize, options: &Options, notes: Vec<Note>) -> Result<Translated> {
        let module = spirv::Module::parse(self.words).map_err(|why| Error::new(ErrorKind::Source, why))?;
        let Words { api, zeroes_variables, specialisation, locate, .. } = self;
        let settings = spirv::Settings {
            api,
            zeroes_variables,
            specialisation,
            locate,
            narrows_mediump: !options.debug.contains("nofp16"),
        };
        let entry = module.entry_points.get(entry).unwrap_or(&module.entry_points[0]);
        let spirv::Translation { shader, uniform_defaults } =
            spirv::read(&module, entry, &settings).map_err(|error| crate::shader::refusal(text, error))?;
        Ok(Translated { shader, uniform_defaults, notes })
    }
}

/// The text without the fences of a Markdown block, colour codes and odd spaces, and with every line where it was.
fn cleaned(text: &str) -> String {
    let clean = |line: &str| match line.trim_start().starts_with("```") {
        true => String::new(),
        false => nir::paste::repair(line).unwrap_or_else(|| line.to_owned()),
    };
    text.lines().map(|line| clean(line) + "\n").collect()
}
