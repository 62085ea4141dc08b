//! Machine code in a paste: a listing, bare assembly or words.

use isa::{Gpu, Listing};
use launch::Stage;
use nir::paste::without_prefixes;

use super::Language;
use crate::{Error, ErrorKind, Result};

/// A text is judged by its first lines, so that a fault further down is reported by the assembler.
const LINES_JUDGED: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Code {
    /// [`Language::Assembly`] or [`Language::Words`].
    pub language: Language,
    /// Without the prefixes of a log, and from `first_line` on.
    pub text: String,
    pub first_line: u32,
    /// How wide those prefixes were, where `text` has not kept blanks for them.
    pub(super) indent: usize,
    /// What a listing's banner says.
    pub stage: Option<Stage>,
    pub name: String,
    pub is_binning: bool,
    /// Where the GPU had it, if a dump says so.
    pub address: Option<u64>,
}

impl Code {
    pub fn of_listing(listing: &nir::paste::Listing) -> Code {
        Code {
            language: Language::Assembly,
            text: listing.text.clone(),
            first_line: listing.first_line,
            indent: listing.indent,
            stage: Some(listing.stage),
            name: listing.name.clone(),
            is_binning: listing.is_binning,
            address: None,
        }
    }

    /// A text that is nothing but instructions, or nothing but words.
    pub(super) fn bare(text: &str) -> Option<Code> {
        let code = Code::unrecognised(text);
        // A dump's addresses look like the times in a log, and its `*` like a comment's, so it is read as it stands.
        let address = first_statements(text).find_map(|line| isa::parse_words(line).ok()?.address);
        if address.is_some() && isa::parse_words(text).is_ok() {
            return Some(Code { address, ..Code::new(Language::Words, text.to_owned(), 1) });
        }
        let language = first_statements(&code.text).find_map(|line| {
            if isa::starts_words(line) {
                return Some(Language::Words);
            }
            let assembles =
                |gpu| isa::assemble(line, gpu).is_ok_and(|words| !words.is_empty() || line.starts_with('@'));
            (isa::traced_word(line).is_some() || Gpu::ALL.iter().any(assembles)).then_some(Language::Assembly)
        });
        match language {
            Some(Language::Assembly) => Some(code),
            _ if address.is_some() => {
                Some(Code { address, ..Code::new(Language::Words, text.to_owned(), 1) })
            }
            _ => Some(Code { language: language?, ..code }),
        }
    }

    pub(super) fn unrecognised(text: &str) -> Code {
        Code::new(Language::Assembly, without_prefixes(text), 1)
    }

    pub(super) fn new(language: Language, text: String, first_line: u32) -> Code {
        Code {
            language,
            text,
            first_line,
            indent: 0,
            stage: None,
            name: String::new(),
            is_binning: false,
            address: None,
        }
    }

    /// The words that a disassembler has shown beside its text; none, if this is no such text.
    pub fn traced_words(&self) -> Vec<u64> {
        self.text.lines().filter_map(isa::traced_word).map(|traced| traced.word).collect()
    }

    /// The text with each character at the line and column that it has in the paste.
    pub fn placed(&self) -> String {
        let mut placed = "\n".repeat(self.first_line as usize - 1);
        for line in self.text.split_inclusive('\n') {
            placed.extend(std::iter::repeat_n(' ', self.indent));
            placed += line;
        }
        placed
    }

    /// `kind` says which argument the code is.
    pub fn words(&self, gpu: &Gpu, kind: ErrorKind) -> Result<Vec<u64>> {
        let text = self.placed();
        let words = match self.language {
            Language::Words => isa::parse_words(&text).map(|read| read.words),
            _ => isa::assemble(&text, gpu),
        };
        let words: Vec<u64> = words.map_err(|error| Error::in_assembly(kind, &text, error))?;
        if words.is_empty() { Err(no_instruction(&text, kind)) } else { Ok(words) }
    }

    /// The code as it has been read, and the text that its lines count in. For words that is their disassembly.
    pub fn listing(&self, gpu: &Gpu, kind: ErrorKind) -> Result<(Listing, String)> {
        let text = match self.language {
            Language::Words => {
                isa::disassemble(&self.words(gpu, kind)?, gpu, isa::MesaVersion::default()).text
            }
            _ => self.placed(),
        };
        let mut listing =
            Listing::parse(&text, gpu).map_err(|error| Error::in_assembly(kind, &text, error))?;
        listing.program.stage = listing.program.stage.or(self.stage);
        if listing.words.is_empty() { Err(no_instruction(&text, kind)) } else { Ok((listing, text)) }
    }
}

fn first_statements(text: &str) -> impl Iterator<Item = &str> {
    let is_statement = |line: &&str| !(line.is_empty() || line.starts_with(';') || line.starts_with("//"));
    text.lines().map(str::trim).filter(is_statement).take(LINES_JUDGED)
}

fn no_instruction(text: &str, kind: ErrorKind) -> Error {
    Error::new(kind, "there is no instruction in the text").at(text, 1, 1)
}
