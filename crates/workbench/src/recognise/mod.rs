//! The one recogniser: what a text or a file holds. Every command and every pane starts here.
//!
//! A text is NIR if the log splitter finds a dump in it, and machine code if it has a listing's banner. Only then are
//! source languages looked for, since a log may quote them. Last come what a crash leaves behind, and bare code, of
//! which one of the first lines must assemble.

mod code;
mod dump;
mod gpu;
mod language;

use isa::Gpu;
use nir::paste::PastedShader;

pub(crate) use code::Code;
pub use dump::{Location, locate};
pub use language::Language;
pub(crate) use language::is_hlsl;

use crate::shader::refusal;
use crate::source::{self, EntryPoint};
use crate::{Error, ErrorKind, Options, Result, SourceLanguage, Spelling, decode_text};

/// The splitter also takes loose instructions for a dump, and a line of a source language can look like one.
const SURE_MARKS: [&str; 5] = ["MESA_SHADER_", "impl ", "decl_var", "decl_function", "Native code for"];

/// A text, and the shaders in it.
pub(crate) struct Paste<'a> {
    pub text: &'a str,
    pub language: Language,
    /// Those with NIR come first. [`Options::shader`] counts in this order.
    pub entries: Vec<Entry<'a>>,
    /// The index of the entry that is taken when none is named.
    pub default: usize,
    /// Whether it is from a GPU's memory, so that its GPU is a fact and no choice.
    is_dump: bool,
}

pub(crate) enum Entry<'a> {
    /// With Mesa's listings for it, if the text has those.
    Nir(PastedShader<'a>),
    Code(Code),
    Source(EntryPoint),
}

impl Entry<'_> {
    pub fn address(&self) -> Option<u64> {
        match self {
            Entry::Nir(_) | Entry::Source(_) => None,
            Entry::Code(code) => code.address,
        }
    }
}

/// The GPU that a dump of memory, of a command stream or of a crash is from. `None` for any other text.
pub fn gpu_of_dump(text: &str) -> Option<&'static str> {
    Some(Paste::read(text, ErrorKind::Source).ok().filter(|paste| paste.is_dump)?.gpu()?.name)
}

/// The options under which a paste's own code is read: these, but for the GPU if the code is not for this one.
pub fn options_for_pasted_code(text: &str, options: &Options) -> Options {
    let fitting =
        Paste::read(text, ErrorKind::Source).ok().and_then(|paste| paste.gpu_preferring(options.gpu().ok()));
    Options { gpu: fitting.map_or(&*options.gpu, |gpu| gpu.name).to_owned(), ..options.clone() }
}

/// That of the Mesa which made a log, if it is not the default.
pub fn spelling_of_log(text: &str) -> Option<Spelling> {
    text.contains(" with blake3 ").then_some(Spelling::Mesa26_1)
}

/// What language a text is in.
pub fn language(text: &str) -> Language {
    Paste::read(text, ErrorKind::Source).map_or(Language::Unknown, |paste| paste.language)
}

/// The source language that a text is compiled from under these options, if it is one.
pub fn source_language(text: &str, options: &Options) -> Option<Language> {
    let of_text = || Some(language(text)).filter(|language| language.is_source());
    Paste::of_source(text, options)
        .map_or_else(|_| of_text(), |paste| Some(paste.language).filter(|it| it.is_source()))
}

/// The language, unless the text is only a fragment that looks like one, or looks like none.
pub fn recognised_language(text: &str) -> Option<Language> {
    let paste = Paste::read(text, ErrorKind::Source).ok()?;
    let is_vague = paste.entries.is_empty() && (paste.language.is_source() || !paste.language.is_foreign());
    (!is_vague).then_some(paste.language)
}

/// Whether a text is machine code with no NIR. [`Runner::new`](crate::Runner::new) runs such a text as it is.
pub fn is_code(text: &str, options: &Options) -> bool {
    Paste::of_source(text, options).is_ok_and(|paste| paste.language.is_code())
}

/// How files begin that would otherwise pass for a raw binary.
const OTHER_FILES: [(&[u8], &str); 9] = [
    (b"\x89PNG\r\n\x1a\n", "a PNG picture, not a shader"),
    (b"\xff\xd8\xff", "a JPEG picture, not a shader"),
    (b"GIF8", "a GIF picture, not a shader"),
    (b"%PDF-", "a PDF document, not a shader"),
    (b"\x7fELF", "an ELF file, not a shader"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"\x1f\x8b\x08", "packed with gzip; unpack it first"),
    (b"\xfd7zXZ\0", "packed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"),
];

/// The text of a file. That of a raw binary is its words in hex; SPIR-V is shown by its source or its instructions.
pub fn text_of_file(bytes: &[u8]) -> Result<String> {
    if let Some((_, kind)) = OTHER_FILES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return Err(Error::new(ErrorKind::Source, format!("this is {kind}")));
    }
    if let Some(words) = source::words_of_binary(bytes) {
        return source::show(&words);
    }
    let text = decode_text(bytes);
    let text = source::show_spirv(&text).unwrap_or(text);
    let is_stray =
        |c: char| c == char::REPLACEMENT_CHARACTER || c.is_control() && !c.is_whitespace() && c != '\x1b';
    if !text.contains(is_stray) || language(&text) != Language::Unknown {
        return Ok(text);
    }
    let (words, []) = bytes.as_chunks() else {
        let cause = format!(
            "this is not text, and a binary of {} bytes is not a whole number of 8-byte words",
            bytes.len()
        );
        return Err(Error::new(ErrorKind::Source, cause));
    };
    Ok(words.iter().map(|&word| format!("{}\n", isa::HexWord(u64::from_le_bytes(word)))).collect())
}

impl<'a> Paste<'a> {
    /// Fails only if the text passes a limit. `kind` says which argument it is.
    pub fn read(text: &'a str, kind: ErrorKind) -> Result<Paste<'a>> {
        Paste::read_with(text, kind, &Options::default())
    }

    /// The main text of a command. The options may say what language it is in, and which entry point is meant.
    pub fn of_source(text: &'a str, options: &Options) -> Result<Paste<'a>> {
        Paste::read_with(text, ErrorKind::Source, options)
    }

    fn read_with(text: &'a str, kind: ErrorKind, options: &Options) -> Result<Paste<'a>> {
        let log = nir::paste::split(text).map_err(|error| Error { kind, ..refusal(text, error) })?;
        let mut code: Vec<Code> = log.loose_listings.iter().map(Code::of_listing).collect();
        let has_dumps = !log.shaders.is_empty() || !code.is_empty();
        let source_language = match options.language {
            None if !(has_dumps && SURE_MARKS.iter().any(|mark| text.contains(mark))) => {
                source::recognise(text)
            }
            None | Some(SourceLanguage::Nir) => None,
            Some(SourceLanguage::Glsl) => Some(Language::Glsl),
            Some(SourceLanguage::Spirv) => Some(Language::SpirV),
            Some(SourceLanguage::Wgsl) => Some(Language::Wgsl),
        };
        if let Some(language) = source_language {
            let entries = source::entry_points(text, language, options);
            let default = source::choose(&entries, options)?;
            let entries = entries.into_iter().map(Entry::Source).collect();
            return Ok(Paste { text, language, entries, default, is_dump: false });
        }
        if !has_dumps {
            let kernel_s = dump::of_kernel(text).transpose().map_err(|error| Error { kind, ..error })?;
            if let Some(dump) = kernel_s.or_else(|| dump::of_tool(text)) {
                let language = dump.shaders.first().map_or(Language::CrashDump, |code| code.language);
                let entries = dump.shaders.into_iter().map(Entry::Code).collect();
                return Ok(Paste { text, language, entries, default: dump.latest, is_dump: true });
            }
            code.extend(Code::bare(text));
        }
        let (language, default) = match code.last() {
            _ if !log.shaders.is_empty() => (Language::Nir, nir::paste::default_choice(&log.shaders)),
            Some(last) => (last.language, code.iter().rposition(|code| !code.is_binning).unwrap_or(0)),
            None => (language::of_other_text(text), 0),
        };
        let is_dump = code.iter().any(|code| code.address.is_some());
        let entries =
            log.shaders.into_iter().map(Entry::Nir).chain(code.into_iter().map(Entry::Code)).collect();
        Ok(Paste { text, language, entries, default, is_dump })
    }

    /// The GPU that the text names, or else the one that its listings fit best.
    pub fn gpu(&self) -> Option<&'static Gpu> {
        self.gpu_preferring(None)
    }

    pub fn gpu_preferring(&self, preferred: Option<&Gpu>) -> Option<&'static Gpu> {
        if self.is_dump {
            let code = self.entries.iter().filter_map(|entry| match entry {
                Entry::Code(code) => Some(code),
                Entry::Nir(_) | Entry::Source(_) => None,
            });
            return dump::named_gpu(self.text).or_else(|| gpu::best_decoder(code));
        }
        let listings = self.entries.iter().flat_map(|entry| match entry {
            Entry::Nir(shader) => {
                Vec::from_iter(shader.dumps.iter().filter_map(|dump| Some(&*dump.listing.as_ref()?.text)))
            }
            Entry::Code(code) => Vec::from_iter(code.stage.map(|_| &*code.text)),
            Entry::Source(_) => Vec::new(),
        });
        gpu::guess(self.text, listings, preferred)
    }

    /// The entry of this number, or the default. `None` if the text has no entry at all.
    pub fn choose(&self, number: Option<u32>) -> Result<Option<&Entry<'a>>> {
        let Some(number) = number.filter(|_| !self.entries.is_empty()) else {
            return Ok(self.entries.get(self.default));
        };
        self.entries.get((number as usize).wrapping_sub(1)).map(Some).ok_or_else(|| {
            let cause = format!("there is no shader {number}: the paste has 1 to {}", self.entries.len());
            Error::new(ErrorKind::Options, cause)
        })
    }

    /// For a command that needs NIR.
    pub fn nir(&self, number: Option<u32>) -> Result<&PastedShader<'a>> {
        match self.choose(number)? {
            Some(Entry::Nir(shader)) => Ok(shader),
            Some(Entry::Code(code)) => {
                Err(language::not_nir(self.text, code.language, Some(code.first_line)))
            }
            Some(Entry::Source(_)) | None => Err(self.nothing_found()),
        }
    }

    /// Why a text without entries is of no use.
    pub fn nothing_found(&self) -> Error {
        language::not_nir(self.text, self.language, None)
    }

    /// For a command that needs machine code: that of the chosen shader, at the lines that it has in the text.
    ///
    /// A text that nothing was recognised in is handed on whole, so that the assembler says what is wrong with it.
    pub fn code(&self, number: Option<u32>, kind: ErrorKind) -> Result<Code> {
        // Bare code is one shader, whatever number was chosen for another text.
        let number = number.filter(|_| self.entries.len() > 1);
        match self.choose(number)? {
            Some(Entry::Code(code)) => Ok(code.clone()),
            Some(Entry::Nir(shader)) => shader.listing().map(Code::of_listing).ok_or_else(|| {
                let cause = "this is NIR, and no listing follows it. Mesa logs one with IR3_SHADER_DEBUG=disasm; `compile` makes ours";
                Error::new(kind, cause).at(self.text, shader.best_dump().first_line(), 1)
            }),
            Some(Entry::Source(_)) | None if self.language.is_foreign() => Err(Error { kind, ..language::not_code(self.text, self.language) }),
            Some(Entry::Source(_)) | None => Ok(Code::unrecognised(self.text)),
        }
    }
}

#[cfg(test)]
mod tests;
