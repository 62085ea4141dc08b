//! GLSL for Vulkan, GL and ES, and Shadertoy's code.

mod clues;
mod includes;
mod zeroing;

use std::fmt::Write;
use std::sync::Arc;

use launch::Stage;
use nir::{Api, Origin};

use super::library::Answer;
use super::tokens::find;
use super::{EntryPoint, Library, Translated, Words, cleaned};
use crate::{Error, ErrorKind, Language, Options, Result};
use clues::Clues;
pub use includes::included_names;

/// In the order of glslang's numbers.
const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::TessCtrl, Stage::TessEval, Stage::Geometry, Stage::Fragment, Stage::Compute];

pub const SHADERTOY_NAME: &str = "shadertoy";
/// What Shadertoy puts before a shader. It is all line 0, which is no place, and the text's own lines count from 1.
const SHADERTOY: &str = "#version 300 es
#define HW_PERFORMANCE 1
#line 0
precision highp float; precision highp int; precision highp sampler2D; precision highp sampler3D; \
precision highp samplerCube; uniform vec3 iResolution; uniform float iTime; uniform vec4 iMouse; \
uniform float iTimeDelta, iFrameRate, iSampleRate; uniform int iFrame; uniform vec4 iDate; \
uniform float iChannelTime[4]; uniform vec3 iChannelResolution[4]; \
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3; layout(location = 0) out vec4 fragColor; \
void mainImage(out vec4 colour, in vec2 pixel); \
void main() { vec4 colour = vec4(0, 0, 0, 1); mainImage(colour, gl_FragCoord.xy); fragColor = colour; }
";

/// What drivers have and glslang lacks, each with the word that calls for it.
const MENDS: [(&str, &str); 5] = [
    ("include", "#extension GL_GOOGLE_include_directive : enable"),
    ("ftransform", "#define ftransform() (gl_ModelViewProjectionMatrix * gl_Vertex)"),
    ("GL_ARB_draw_instanced", "#extension GL_EXT_draw_instanced : enable"),
    ("gl_InstanceIDARB", "#define gl_InstanceIDARB gl_InstanceID"),
    ("sampler2DRect", "#extension GL_ARB_texture_rectangle : enable"),
];

pub fn is_glsl(text: &str) -> bool {
    let has_main = find(text, &["void", "main", "("]).is_some() && !crate::recognise::is_hlsl(text);
    has_main || find(text, &["#", "version"]).is_some() || find(text, &["void", "mainImage", "("]).is_some()
}

pub fn entry_point(text: &str, options: &Options) -> EntryPoint {
    let clues = Clues::of(text, &options.includes);
    let name = if clues.is_shadertoy() { "mainImage" } else { "main" };
    let stage = options.stage().ok().flatten().unwrap_or_else(|| clues.stage());
    let line = find(text, &["void", name, "("]).unwrap_or(1);
    EntryPoint { language: Language::Glsl, name: name.to_owned(), stage: Some(stage), line }
}

pub fn translate(text: &str, stage: Stage, options: &Options) -> Result<Translated> {
    let clues = Clues::of(text, &options.includes);
    let zeroed = clues.is_webgl().then(|| zeroing::with_zeroed_locals(text)).flatten();
    let ask = |api| {
        // An error is to be reported in the text as it was written.
        let of_zeroed = zeroed.as_ref().map(|zeroed| ask(zeroed, stage, api, &clues, options)).transpose()?;
        let accepted = of_zeroed.filter(|answer| answer.errors().next().is_none());
        accepted.map_or_else(|| ask(text, stage, api, &clues, options), Ok).map(|answer| (api, answer))
    };
    let (api, answer) = match clues.api() {
        Some(api) => ask(api)?,
        // Of two refusals, the later is from the dialect that the text is meant for.
        None => match ask(Api::Vulkan)? {
            (_, vulkan) if vulkan.errors().next().is_some() => {
                let reach = |answer: &Answer| {
                    answer
                        .errors()
                        .next()
                        .map_or(u32::MAX, |error| error.line.wrapping_sub(1).min(u32::MAX - 1))
                };
                Some(ask(Api::Gl)?)
                    .filter(|(_, gl)| reach(gl) >= reach(&vulkan))
                    .unwrap_or((Api::Vulkan, vulkan))
            }
            accepted => accepted,
        },
    };
    let included_at = includes::lines(text, &options.includes);
    let line_of = |file: &str| included_at.get(file).copied();
    let notes = answer.outcome(text, &|file| line_of(file).unwrap_or(1))?;
    let locate = |_, line: Option<spirv::SourceLine>| match line {
        Some(line) if line.file.is_empty() => Origin::at(line.line, 1),
        _ => line.and_then(|line| line_of(line.file)).map_or(Origin::default(), |line| Origin::at(line, 1)),
    };
    let words = Words {
        words: &answer.words,
        api,
        zeroes_variables: clues.is_webgl(),
        specialisation: &options.spec,
        locate: &locate,
    };
    let mut translated = words.read(text, 0, options, notes)?;
    translated.shader.info.name = clues.is_shadertoy().then(|| SHADERTOY_NAME.into());
    Ok(translated)
}

fn ask(text: &str, stage: Stage, api: Api, clues: &Clues, options: &Options) -> Result<Arc<Answer>> {
    let mut preamble =
        String::from_iter(MENDS.iter().filter(|mend| clues.has(mend.0)).flat_map(|mend| [mend.1, "\n"]));
    for (name, value) in &options.defines {
        if name.is_empty()
            || [name, value].iter().any(|part| part.contains(['\n', '\r']) || part.ends_with('\\'))
        {
            return Err(Error::new(
                ErrorKind::Options,
                format!("the macro `{name}` must have a name, and be one line"),
            ));
        }
        let _ = writeln!(preamble, "#define {name} {value}");
    }
    let mut source = cleaned(text);
    if !clues.has("__LINE__") {
        source = without_line_directives(&source);
    }
    if clues.is_shadertoy() {
        source.insert_str(0, SHADERTOY);
    }
    let stage = STAGES.iter().position(|&known| known == stage).unwrap_or(0).to_string();
    let fields = [
        stage.as_str(),
        if api == Api::Vulkan { "vulkan" } else { "gl" },
        clues.default_version(),
        &preamble,
        &source,
    ];
    let includes = options.includes.iter().flat_map(|(name, text)| [name.as_str(), text]);
    Library::Glslang.ask(fields.into_iter().chain(includes))
}

/// Messages and origins are to name the lines that the editor shows.
fn without_line_directives(text: &str) -> String {
    let is_directive = |line: &str| {
        let operands =
            line.trim_start().strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("line "));
        operands
            .and_then(|operands| operands.split_whitespace().next())
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    text.lines().flat_map(|line| [if is_directive(line) { "" } else { line }, "\n"]).collect()
}
