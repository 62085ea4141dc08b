//! The languages that people paste, and what to tell those who have pasted the wrong one.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

const FROM_SOURCE: &str =
    "Run a program that uses it under Mesa with IR3_SHADER_DEBUG=disasm (or TU_DEBUG=nir), and paste the log";
const FROM_LOG: &str = "Paste the NIR that comes before it in the log, from `shader: MESA_SHADER_` on";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// A dump, or a log with any number of them.
    Nir,
    /// Listings without NIR, or bare instructions.
    Assembly,
    /// Encoded instructions, in hex.
    Words,
    /// The address of a playground with a session in it.
    Link,
    /// A devcoredump of the kernel in which no shader was found.
    CrashDump,
    SpirV,
    /// The text that `spirv-dis` prints.
    SpirVAssembly,
    Glsl,
    Hlsl,
    Wgsl,
    Tgsi,
    /// What Mesa's back end prints between its passes.
    MesaIr,
    Unknown,
}

/// Text that gives a language away. The first language with a mark in the text is taken.
const MARKS: [(Language, &[&str]); 9] = [
    (Language::CrashDump, &["data: !!ascii85"]),
    (Language::SpirV, &["\x03\x02#\x07", "\x07#\x02\x03"]),
    (Language::SpirVAssembly, &["OpCapability", "OpEntryPoint", "; SPIR-V"]),
    (Language::Hlsl, &["SV_Target", "SV_TARGET", "SV_Position", "SV_POSITION", "[numthreads", "[shader("]),
    (Language::Glsl, &["#version", "void main", "gl_FragColor =", "gl_Position ="]),
    (Language::Wgsl, &["@fragment", "@vertex", "@compute"]),
    (Language::Tgsi, &["DCL IN[", "DCL OUT["]),
    (Language::MesaIr, &["_meta:"]),
    (Language::Assembly, &["Native code for", "(ss)", "(sy)", "(rpt", "mov.u32u32", "mov.f32f32"]),
];

impl Language {
    pub fn is_code(self) -> bool {
        matches!(self, Language::Assembly | Language::Words)
    }

    /// Whether it is plainly no attempt at NIR or at assembly.
    pub(super) fn is_foreign(self) -> bool {
        use Language::*;
        matches!(self, Link | CrashDump | SpirVAssembly | Hlsl | Tgsi) || self.is_source()
    }

    pub fn is_source(self) -> bool {
        matches!(self, Language::SpirV | Language::Glsl | Language::Wgsl)
    }

    /// The byte at which the first of its marks stands.
    fn mark_in(self, text: &str) -> Option<usize> {
        let (_, marks) = MARKS.iter().find(|(language, _)| *language == self)?;
        marks.iter().find_map(|mark| text.find(mark))
    }

    fn advice(self) -> &'static str {
        match self {
            Language::Link => "Open it in a browser, or with `ir3lab link --open`",
            Language::CrashDump => "The kernel saves only the buffers that the driver marks for it",
            Language::Hlsl => "Compile it with `dxc -spirv` or `slangc -target spirv`, and open that file",
            Language::SpirVAssembly => "Assemble it with `spirv-as`, and open that file",
            Language::SpirV => "Open the file, or paste it as base64 or hex",
            Language::Glsl | Language::Wgsl => "A whole shader is needed, with its entry point",
            _ if self.is_foreign() => FROM_SOURCE,
            _ => FROM_LOG,
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Language::Nir => "NIR",
            Language::Assembly => "assembly",
            Language::Words => "machine code",
            Language::Link => "a playground link",
            Language::CrashDump => "a crash dump in which no shader was found",
            Language::SpirV => "SPIR-V",
            Language::SpirVAssembly => "SPIR-V assembly",
            Language::Glsl => "GLSL",
            Language::Hlsl => "HLSL",
            Language::Wgsl => "WGSL",
            Language::Tgsi => "TGSI",
            Language::MesaIr => "the debug IR of Mesa's back end",
            Language::Unknown => "text",
        })
    }
}

pub(crate) fn is_hlsl(text: &str) -> bool {
    Language::Hlsl.mark_in(text).is_some()
}

/// For a text that holds neither NIR nor machine code.
pub(super) fn of_other_text(text: &str) -> Language {
    if crate::link::is_link(text) {
        return Language::Link;
    }
    let mut languages = MARKS.iter().map(|&(language, _)| language);
    languages.find(|language| language.mark_in(text).is_some()).unwrap_or(Language::Unknown)
}

/// `line` is where the text in that language starts, if that is known.
pub(super) fn not_nir(text: &str, language: Language, line: Option<u32>) -> Error {
    if language != Language::Unknown {
        let error =
            Error::new(ErrorKind::Source, format!("this is {language}, not NIR. {}", language.advice()));
        return match line {
            Some(line) => error.at(text, line, 1),
            None => at_byte(error, text, language.mark_in(text).unwrap_or(0)),
        };
    }
    let (cause, offset) = match nir::paste::quoted_instruction(text) {
        Some((offset, operation)) => (
            format!("this is a single instruction, {operation}, but a whole shader is needed. {FROM_LOG}"),
            offset,
        ),
        None => (nir::paste::NO_NIR.to_owned(), 0),
    };
    at_byte(Error::new(ErrorKind::Source, cause), text, offset)
}

pub(super) fn not_code(text: &str, language: Language) -> Error {
    let advice = if language.is_source() { "`compile` makes that of it" } else { language.advice() };
    let error = Error::new(ErrorKind::Source, format!("this is {language}, not machine code. {advice}"));
    at_byte(error, text, language.mark_in(text).unwrap_or(0))
}

fn at_byte(error: Error, text: &str, offset: usize) -> Error {
    let before = &text[..offset];
    let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count());
    error.at(text, before.matches('\n').count() as u32 + 1, column as u32 + 1)
}
