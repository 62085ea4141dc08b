//! From a paste to the shader in it: `list`, `nir`, and what the other commands start from.

use std::collections::BTreeMap;

use backend::{Observer, Unobserved};
use launch::{Dim, Names, ResourceName, Shape, WrittenInputs};
use nir::paste::Form;
use nir::{Diagnostic, IntrinsicOp, Shader};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::recognise::{Code, Entry, Paste};
use crate::source::{self, Translated};
use crate::{Error, ErrorKind, Options, Result, TextureShape, clues, printable};

/// Marks the dump after it as one that Mesa has lowered for a variant.
pub(crate) const FINAL_BANNER: &str = "NIR (final form):\n";

/// Something that was ignored or assumed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Note {
    /// In the paste, from 1; 0 if it has no place there.
    pub line: u32,
    pub message: String,
}

impl From<Diagnostic> for Note {
    fn from(diagnostic: Diagnostic) -> Note {
        Note { line: diagnostic.origin.line, message: printable(&diagnostic.message) }
    }
}

impl std::fmt::Display for Note {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.line > 0 {
            write!(f, "line {}: ", self.line)?;
        }
        f.write_str(&self.message)
    }
}

/// One shader of a paste.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct ShaderEntry {
    /// For [`Options::shader`], from 1.
    pub number: u32,
    /// `unknown` for machine code that does not tell.
    #[ts(type = "Stage | \"unknown\"")]
    pub stage: String,
    pub name: String,
    /// Whether the driver made it for its own use.
    pub internal: bool,
    pub has_listing: bool,
    /// Of `front-end`, `input`, `final` and `other`, the forms of NIR that the paste has. None for machine code alone,
    /// and `source` for a source language.
    pub forms: Vec<String>,
    /// How many listings the paste has for it.
    pub variants: u32,
    /// Where the dump that would be compiled starts, and whether it has both its start and its end.
    pub line: u32,
    pub whole: bool,
    /// Whether it is the one taken when none is named.
    pub default: bool,
    /// The GPU that the paste names, or else the one that its listings fit best.
    #[ts(type = "Gpu | null")]
    pub gpu: Option<String>,
    /// Where the GPU had it, in hex, if a dump says so.
    #[serde(default)]
    pub address: Option<String>,
}

/// The shaders in a paste.
pub fn list(source: &str) -> Result<Vec<ShaderEntry>> {
    list_with(source, &Options::default())
}

/// The same, under the language and stage that the options may name.
pub fn list_with(source: &str, options: &Options) -> Result<Vec<ShaderEntry>> {
    let paste = Paste::of_source(source, options)?;
    if paste.entries.is_empty() {
        return Err(paste.nothing_found());
    }
    let gpu = paste.gpu().map(|gpu| gpu.name.to_owned());
    let numbered = |(index, entry): (usize, &Entry)| ShaderEntry {
        number: index as u32 + 1,
        default: index == paste.default,
        gpu: gpu.clone(),
        ..describe(entry)
    };
    Ok(paste.entries.iter().enumerate().map(numbered).collect())
}

fn describe(entry: &Entry) -> ShaderEntry {
    const FORMS: [(Form, &str); 4] = [
        (Form::FrontEnd, "front-end"),
        (Form::Input, "input"),
        (Form::Final, "final"),
        (Form::Other, "other"),
    ];
    let of_code = |stage: Option<launch::Stage>, name: &str, line| ShaderEntry {
        number: 0,
        stage: stage.map_or("unknown", |stage| stage.name()).to_owned(),
        name: printable(name),
        internal: false,
        has_listing: true,
        forms: Vec::new(),
        variants: 1,
        line,
        whole: true,
        default: false,
        gpu: None,
        address: entry.address().map(|address| format!("{address:#x}")),
    };
    match entry {
        Entry::Code(code) => of_code(code.stage, &code.name, code.first_line),
        Entry::Source(entry) => ShaderEntry {
            has_listing: false,
            forms: vec!["source".to_owned()],
            variants: 0,
            ..of_code(entry.stage, &entry.name, entry.line)
        },
        Entry::Nir(shader) => {
            let forms = FORMS.iter().filter(|(form, _)| shader.dumps.iter().any(|dump| dump.form == *form));
            ShaderEntry {
                internal: shader.is_internal,
                has_listing: shader.listing().is_some(),
                forms: forms.map(|&(_, name)| name.to_owned()).collect(),
                variants: shader.dumps.iter().filter(|dump| dump.listing.is_some()).count() as u32,
                whole: shader.best_dump().is_whole,
                ..of_code(Some(shader.stage), &shader.name, shader.best_dump().first_line())
            }
        }
    }
}

/// One shader of a paste, without the rest of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extract {
    /// A paste of its own that compiles to the same code.
    pub source: String,
    /// Mesa's code for it.
    pub listing: Option<String>,
}

pub fn extract(source: &str, options: &Options) -> Result<Extract> {
    let paste = Paste::of_source(source, options)?;
    let shader = match paste.choose(options.shader)? {
        Some(Entry::Nir(shader)) => shader,
        Some(Entry::Code(code)) => return Ok(Extract { source: code.text.clone(), listing: None }),
        Some(Entry::Source(_)) => return Ok(Extract { source: source.to_owned(), listing: None }),
        None => return Err(paste.nothing_found()),
    };
    let dump = shader.best_dump();
    let banner = if dump.form == Form::Final { FINAL_BANNER } else { "" };
    let own_listing = dump.listing.as_ref().map_or("", |listing| &listing.text);
    Ok(Extract {
        source: [banner, &dump.text(), own_listing].concat(),
        listing: shader.listing().map(|listing| listing.text.clone()),
    })
}

/// How [`nir`] shows a shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NirView {
    /// As pasted, in the syntax of Mesa 25.0.
    #[default]
    Plain,
    /// With registers, write masks and source modifiers, as back ends saw it until 2023.
    Legacy,
    /// As the back end is given it.
    Lowered,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NirText {
    pub text: String,
    /// For each line of the text, the line of the paste that it comes from, or 0.
    pub source_lines: Vec<u32>,
    pub notes: Vec<Note>,
}

/// Parses, validates and prints a shader.
pub fn nir(source: &str, options: &Options, view: NirView) -> Result<NirText> {
    let paste = Paste::of_source(source, options)?;
    let (shader, notes) = if view == NirView::Lowered {
        load(&paste, options, None).map(|loaded| (loaded.shader, loaded.notes))?
    } else {
        parse(&paste, options).map(|parsed| (parsed.shader, parsed.notes))?
    };
    let printed = if view == NirView::Legacy { nir::print_legacy(&shader) } else { nir::print(&shader) };
    Ok(NirText {
        text: printed.text,
        source_lines: printed.origins.iter().map(|origin| origin.line).collect(),
        notes,
    })
}

/// The shader that a command works on.
#[derive(Clone)]
pub(crate) struct Loaded {
    /// As it was written. This is what the interpreter runs, and so what all passes are held to.
    pub pasted: Shader,
    /// As the front end leaves it.
    pub shader: Shader,
    /// Pass a driver's aliases through [`nir::Bindings::redirect`] before a run.
    pub placement: nir::Placement,
    pub names: Names,
    /// Whether it is from GLSL, WGSL or SPIR-V.
    pub is_from_source: bool,
    pub textures: nir::TextureClues,
    /// Whether it had to be guessed if a texture is an array.
    pub may_mistake_arrays: bool,
    pub notes: Vec<Note>,
    /// Mesa's code for it, if the paste has that.
    pub listing: Option<Code>,
    /// Whether Mesa has lowered it for a variant already, so that its consts are laid out as in `listing`.
    pub is_final: bool,
}

struct Parsed {
    shader: Shader,
    notes: Vec<Note>,
    listing: Option<Code>,
    is_final: bool,
    uniform_defaults: BTreeMap<u32, u32>,
}

/// Picks the shader, and brings it to the form that the back end takes.
///
/// What its text leaves out may be read off `code`, or else off the listing that the paste has for it.
pub(crate) fn load(paste: &Paste, options: &Options, code: Option<&Code>) -> Result<Loaded> {
    let gpu = options.gpu()?;
    let Parsed { shader: mut pasted, mut notes, listing, is_final, uniform_defaults } =
        parse(paste, options)?;
    let ssbo_size_shift = gpu.ssbo_size_unit(pasted.info.api == nir::Api::Vulkan).ilog2();
    let assumed = nir::complete(&mut pasted, ssbo_size_shift).map_err(|error| refusal(paste.text, error))?;
    let code = listing.as_ref().or(code);
    if !is_final {
        notes.extend(clues::rebase_push_constants(&mut pasted, code, gpu));
    }
    let sampled = clues::sampled_textures(&pasted, code, gpu);
    let textures = nir::TextureClues { given: options.texture_shapes()?, sampled };
    let (shader, prepared) =
        run_front_end(paste.text, &pasted, &textures, options, &mut Unobserved { views: false })?;
    let nir::Prepared { assumptions, placement, may_mistake_arrays } = prepared;
    notes.extend(assumed.into_iter().chain(assumptions).map(Note::from));
    let (names, is_from_source) =
        (Names { uniform_defaults, ..placement.names(&pasted) }, paste.language.is_source());
    Ok(Loaded {
        pasted,
        shader,
        placement,
        names,
        is_from_source,
        textures,
        may_mistake_arrays,
        notes,
        listing,
        is_final,
    })
}

pub(crate) fn run_front_end(
    source: &str,
    pasted: &Shader,
    textures: &nir::TextureClues,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(Shader, nir::Prepared)> {
    let mut shader = pasted.clone();
    let prepared = backend::prepare(&mut shader, &options.for_front_end()?, textures, observer)
        .map_err(|error| refusal(source, Diagnostic::new(error.origin, error.message)))?;
    Ok((shader, prepared))
}

/// An error at a place in the paste, whose column counts bytes.
pub(crate) fn refusal(source: &str, Diagnostic { origin, message }: Diagnostic) -> Error {
    let line = source.lines().nth((origin.line as usize).wrapping_sub(1)).unwrap_or_default();
    let before = line.char_indices().take_while(|&(offset, _)| offset + 1 < origin.column as usize).count();
    Error::new(ErrorKind::Source, message).at(source, origin.line, before as u32 + 1)
}

fn parse(paste: &Paste, options: &Options) -> Result<Parsed> {
    let Paste { text: source, entries: shaders, .. } = paste;
    if let Some(Entry::Source(entry)) = paste.choose(options.shader)? {
        let index = options.shader.map_or(paste.default, |number| number as usize - 1);
        let Translated { shader, uniform_defaults, mut notes } =
            source::translate(source, entry, index, options)?;
        if shaders.len() > 1 && options.shader.is_none() && options.entry.is_none() && options.stage.is_none()
        {
            let message = format!(
                "there are {} entry points, of which `{}` was taken",
                shaders.len(),
                printable(&entry.name)
            );
            notes.insert(0, Note { line: entry.line, message });
        }
        return Ok(Parsed { shader, notes, listing: None, is_final: false, uniform_defaults });
    }
    let chosen = paste.nir(options.shader)?;
    let dump = chosen.best_dump();
    let nir::Parsed { shader, warnings } = dump.parse().map_err(|errors| {
        let mut errors = errors.into_iter().map(|error| refusal(source, error));
        let first = errors.next().unwrap_or_default();
        let others =
            format!("the paste has {} shaders, and another can be chosen by its number", shaders.len());
        Error {
            more: errors.chain((shaders.len() > 1).then(|| Error::new(ErrorKind::Source, others))).collect(),
            ..first
        }
    })?;
    let uses = |op| shader.entry().has_intrinsic(op);
    let is_final = dump.form == Form::Final
        || uses(IntrinsicOp::PreambleStartIr3)
        || (uses(IntrinsicOp::LoadConstIr3) && shader.info.api == nir::Api::Gl);
    let mut notes: Vec<_> = warnings.into_iter().map(Note::from).collect();
    if shaders.len() > 1 && options.shader.is_none() {
        let message = format!(
            "the paste has {} shaders, of which this {} shader was taken",
            shaders.len(),
            chosen.stage
        );
        notes.insert(0, Note { line: dump.first_line(), message });
    }
    if let Some(cut) = chosen.cut_input() {
        let message = format!("this dump has no end, so the one at line {} was taken", dump.first_line());
        notes.insert(0, Note { line: cut.first_line(), message });
    }
    Ok(Parsed {
        shader,
        notes,
        listing: chosen.listing().map(Code::of_listing),
        is_final,
        uniform_defaults: BTreeMap::new(),
    })
}

impl Options {
    /// These options, with the shapes of the inputs' textures where they name none themselves.
    pub(crate) fn with_shapes_of(&self, inputs: &WrittenInputs) -> Options {
        let shapes =
            inputs.textures.iter().filter(|texture| texture.name.is_none()).map(|texture| TextureShape {
                set: texture.set,
                index: texture.index,
                dim: serde_json::to_value(texture.dim)
                    .ok()
                    .and_then(|name| name.as_str().map(str::to_owned))
                    .unwrap_or_default(),
                array: texture.array,
            });
        Options { shapes: self.shapes.iter().cloned().chain(shapes).collect(), ..self.clone() }
    }

    fn texture_shapes(&self) -> Result<Vec<(ResourceName, Shape)>> {
        let read = |shape: &TextureShape| {
            let dim: Dim = serde_json::from_value(shape.dim.as_str().into()).map_err(|error| {
                Error::new(ErrorKind::Options, format!("the shape of texture {}: {error}", shape.index))
            })?;
            Ok((ResourceName { set: shape.set, index: shape.index }, Shape { dim, array: shape.array }))
        };
        self.shapes.iter().map(read).collect()
    }
}
