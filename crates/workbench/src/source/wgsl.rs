//! WGSL.

use launch::Stage;
use nir::{Api, Origin};

use super::tokens::tokens;
use super::{EntryPoint, Library, Translated, Words, cleaned};
use crate::{Language, Note, Options, Result};

const STAGES: [(&str, Stage); 3] =
    [("vertex", Stage::Vertex), ("fragment", Stage::Fragment), ("compute", Stage::Compute)];
/// naga cannot write the first of these. The second is as long, so columns stay as they are.
const EXTERNAL_TEXTURE: [&str; 2] = ["texture_external", "texture_2d<f32> "];

pub fn is_wgsl(text: &str) -> bool {
    text.contains("fn")
        && STAGES.iter().any(|(word, _)| text.contains(&format!("@{word}")))
        && !entry_points(text).is_empty()
}

pub fn entry_points(text: &str) -> Vec<EntryPoint> {
    let (mut found, mut stage, mut previous) = (Vec::new(), None, "");
    for token in tokens(text) {
        match previous {
            "@" => stage = STAGES.iter().find(|row| row.0 == token.text).map(|row| row.1).or(stage),
            "fn" if stage.is_some() => found.push(EntryPoint {
                language: Language::Wgsl,
                name: token.text.to_owned(),
                stage: stage.take(),
                line: token.line,
            }),
            _ => {}
        }
        previous = token.text;
    }
    found
}

pub fn translate(text: &str, entry: &EntryPoint, options: &Options) -> Result<Translated> {
    let [external, plain] = EXTERNAL_TEXTURE;
    let external_at = super::tokens::find(text, &[":", external]);
    let mut source = cleaned(text);
    if external_at.is_some() {
        source = source.replace(external, plain);
    }
    let overrides = options.spec.iter().flat_map(|(name, value)| [name.as_str(), value]);
    let answer = Library::Naga.ask([entry.name.as_str(), &source].into_iter().chain(overrides))?;
    let mut notes = answer.outcome(text, &|_| 0)?;
    notes.extend(
        external_at
            .map(|line| Note { line, message: "an external texture is taken to be a plain 2D one".into() }),
    );
    let locate = |_, line: Option<spirv::SourceLine>| {
        line.map_or(Origin::default(), |it| Origin::at(it.line, it.column))
    };
    Words {
        words: &answer.words,
        api: Api::Vulkan,
        zeroes_variables: false,
        specialisation: &Default::default(),
        locate: &locate,
    }
    .read(text, 0, options, notes)
}
