//! Whole programs as text: the listing that Mesa logs, bare assembly, and words in hex.

mod code;
mod print;
mod tables;
mod trace;
mod words;

pub use print::{Printed, disassemble};
pub use trace::{TracedWord, traced_word};
pub use words::{HexWord, Words, parse_words, starts_words};

use crate::cursor::Cursor;
use crate::encoding::parse::Fault;
use crate::{Gpu, Instr, MesaVersion, Opcode, Program, decode_word};

/// What is wrong with a text. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct TextError {
    pub line: u32,
    pub column: u32,
    pub cause: String,
}

/// A listing that has been read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub program: Program,
    /// The word of each instruction.
    pub words: Vec<u64>,
    /// The line of each instruction, from 1.
    pub lines: Vec<u32>,
    pub reported: Reported,
}

/// What the footer of a listing declares, if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reported {
    pub full_regs: Option<u32>,
    pub half_regs: Option<u32>,
    pub constlen: Option<u32>,
    pub double_threadsize: Option<bool>,
    pub early_preamble: Option<bool>,
    /// By the kind of hash in its banner.
    pub version: MesaVersion,
}

impl Listing {
    /// Reads a whole listing, or bare instructions. Filler after the end is left out.
    pub fn parse(text: &str, gpu: &Gpu) -> Result<Listing, TextError> {
        let (mut listing, statements) = read(text, gpu)?;
        let mut code = crate::decode(&listing.words, gpu);
        if let (Err(_), Ok(length)) = (&code, code_length(&listing.words, gpu)) {
            listing.words.truncate(length);
            listing.lines.truncate(length);
            code = crate::decode(&listing.words, gpu);
        }
        listing.program.code =
            code.map_err(|error| statements[error.index].error(Fault { at: 0, cause: error.to_string() }))?;
        Ok(listing)
    }
}

/// How many of the words are a shader: up to an `end` or `chsh`, and on over all that a branch before it goes to.
///
/// Fails with the number of words that were read, if one is no instruction or they run out first.
pub fn code_length(words: &[u64], gpu: &Gpu) -> Result<usize, usize> {
    let mut furthest_target = 0;
    let mut has_ended = false;
    for (index, &word) in words.iter().enumerate() {
        let instr: Instr = decode_word(word, gpu).ok_or(index + 1)?;
        furthest_target = furthest_target.max(instr.target(index).unwrap_or(0));
        let ends = matches!(instr.opcode, Opcode::End | Opcode::ChSh);
        let leaves = ends || matches!(instr.opcode, Opcode::Jump | Opcode::Ret);
        has_ended |= ends;
        if has_ended && leaves && index >= furthest_target {
            return Ok(index + 1);
        }
    }
    Err(words.len())
}

/// The words of a listing. A `raw` word need not be an instruction.
pub fn assemble(text: &str, gpu: &Gpu) -> Result<Vec<u64>, TextError> {
    read(text, gpu).map(|(listing, _)| listing.words)
}

/// Everything but the decoded code, and the line of each word.
fn read<'a>(text: &'a str, gpu: &Gpu) -> Result<(Listing, Vec<Line<'a>>), TextError> {
    let mut tables = tables::Tables::default();
    let mut code = code::Code::default();
    for line in lines(text) {
        if !code.read_section_mark(line) && !tables.read(line.cursor()).map_err(|fault| line.error(fault))? {
            code.read(line, gpu).map_err(|error| recognise_compiler_dump(text).unwrap_or(error))?;
        }
    }
    let (program, reported) = tables.finish();
    let (statements, words): (Vec<_>, _) = code.assemble(gpu, reported.version)?.into_iter().unzip();
    let lines = statements.iter().map(|line| line.number).collect();
    Ok((Listing { program, words, lines, reported }, statements))
}

/// Mesa's dumps of its own IR look like assembly, so they get a message of their own.
fn recognise_compiler_dump(text: &str) -> Option<TextError> {
    lines(text).find_map(|line| {
        let at = line.text.find("_meta:")?;
        let name = Cursor::new(&line.text[at..]).take_while(|c| c.is_ascii_alphabetic() || "_:".contains(c));
        let cause = format!(
            "this is a dump of the compiler's own IR, not assembly: `{name}` has no encoding. \
             The listing follows `Native code for` in a log made with IR3_SHADER_DEBUG=disasm"
        );
        Some(line.error(Fault { at, cause }))
    })
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: u32,
    text: &'a str,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.trim_start_matches('\u{feff}').lines()).map(|(number, text)| Line { number, text })
}

impl<'a> Line<'a> {
    fn cursor(self) -> Cursor<'a> {
        Cursor::new(self.text)
    }

    fn without_comment(self) -> Cursor<'a> {
        let end = [";", "//"].iter().filter_map(|mark| self.text.find(mark)).min();
        Cursor::new(&self.text[..end.unwrap_or(self.text.len())])
    }

    fn error(self, Fault { at, cause }: Fault) -> TextError {
        TextError { line: self.number, column: self.text[..at].chars().count() as u32 + 1, cause }
    }
}
