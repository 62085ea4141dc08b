//! SPIR-V as text, since a paste, an editor and a link hold nothing else.
//!
//! It may be base64, or hex bytes or words with any punctuation. Those have no lines to point at, so there is also a
//! *shown* form: the embedded source or else a disassembly, a line that marks the end of that, and then base64.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use nir::{Api, Origin};
use spirv::{MAGIC, Module, SourceLine};

use super::{EntryPoint, Translated, Words};
use crate::{Error, ErrorKind, Language, Options, Result, decode_text, printable};

/// Links hold this line. It goes on with `source` or `instructions`, and a checksum of the text above it.
const MARK: &str = "// ir3lab compiles the SPIR-V below, in base64. The text above shows its ";
/// The magic number, in either order of bytes.
const BASE64_STARTS: [&str; 2] = ["AwIjB", "ByMCA"];
const BASE64_COLUMNS: usize = 100;
/// A C array may start this far into a text.
const HEX_REACH: usize = 400;

/// What the lines of a text stand for.
#[derive(PartialEq)]
enum Shown {
    Nothing,
    Source,
    Instructions,
}

/// `None` unless the bytes start as SPIR-V does. A last part of a word is dropped.
pub fn words_of_binary(bytes: &[u8]) -> Option<Vec<u32>> {
    let orders = [u32::from_le_bytes, u32::from_be_bytes];
    let word =
        orders.into_iter().find(|word| bytes.first_chunk().is_some_and(|&first| word(first) == MAGIC))?;
    Some(bytes.as_chunks().0.iter().copied().map(word).collect())
}

pub fn is_spirv(text: &str) -> bool {
    let start = text.char_indices().nth(HEX_REACH).map_or(text, |(end, _)| &text[..end]);
    is_base64(text) || words_of_hex(start).is_some() || text.contains(MARK)
}

fn is_base64(text: &str) -> bool {
    BASE64_STARTS.iter().any(|start| text.trim_start().trim_start_matches('"').starts_with(start))
}

fn words_of_base64(text: &str) -> Option<Vec<u32>> {
    let digits = String::from_iter(text.chars().filter(|&c| !c.is_whitespace() && !"\"=".contains(c)));
    words_of_binary(&STANDARD_NO_PAD.decode(digits.replace('-', "+").replace('_', "/")).ok()?)
}

/// A number with `0x` is a word if the first one is the magic number. Otherwise the digits are bytes, as they lie in a file.
fn words_of_hex(text: &str) -> Option<Vec<u32>> {
    let list = text.split_once('{').map_or(text, |(_, list)| list.split('}').next().unwrap_or(list));
    let items = Vec::from_iter(
        super::tokens::tokens(list).map(|token| token.text).filter(|item| !",[]".contains(item)),
    );
    let number =
        |item: &str| u32::from_str_radix(item.strip_prefix("0x")?.trim_end_matches(['u', 'U']), 16).ok();
    if number(items.first()?) == Some(MAGIC) {
        return Some(items.into_iter().map_while(number).collect());
    }
    let digits = String::from_iter(
        items
            .into_iter()
            .map(|item| item.strip_prefix("0x").map_or(item.to_owned(), |byte| format!("{byte:0>2}"))),
    );
    let byte = |pair: &[u8; 2]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    words_of_binary(&Vec::from_iter(digits.as_bytes().as_chunks().0.iter().map_while(byte)))
}

fn checksum(shown: &str) -> String {
    crate::link::fingerprint(&Vec::from_iter(
        shown.trim_end().lines().map(|line| format!("{}\n", line.trim_end())),
    ))
}

fn read(text: &str) -> Result<(Vec<u32>, Shown)> {
    let damaged = || Error::new(ErrorKind::Source, "this is not SPIR-V in base64 or hex, or it is damaged");
    let Some((shown, rest)) = text.rsplit_once(MARK) else {
        let words = if is_base64(text) { words_of_base64(text) } else { words_of_hex(text) };
        return Ok((words.ok_or_else(damaged)?, Shown::Nothing));
    };
    let (description, encoded) = rest.split_once('\n').ok_or_else(damaged)?;
    let is_source = description.starts_with("source");
    if !description.contains(&checksum(shown)) {
        let advice =
            if is_source { ", or delete all from this line on to compile that text itself" } else { "" };
        let cause = format!(
            "the text above this line has been edited, but only the SPIR-V below it is compiled. Undo that{advice}"
        );
        return Err(Error::new(ErrorKind::Source, cause).at(text, shown.matches('\n').count() as u32 + 1, 1));
    }
    Ok((
        words_of_base64(encoded).ok_or_else(damaged)?,
        if is_source { Shown::Source } else { Shown::Instructions },
    ))
}

/// The shown form of SPIR-V in base64 or hex. `None` for any other text, and for SPIR-V that cannot be read.
pub fn show_spirv(text: &str) -> Option<String> {
    let (words, _) =
        is_spirv(text).then(|| read(text).ok())?.filter(|(_, shown)| *shown == Shown::Nothing)?;
    show(&words).ok()
}

pub(crate) fn show(words: &[u32]) -> Result<String> {
    let module = Module::parse(words).map_err(|why| Error::new(ErrorKind::Source, why))?;
    let (shown, kind) = match module.embedded_source() {
        // For SPIR-V 1.0, glslang puts its options before the text.
        Some((_, text)) if text.starts_with("// OpModuleProcessed") => {
            (text.split_once("#line 1\n").map_or(text, |(_, own)| own).to_owned(), "source")
        }
        Some((_, text)) => (text.to_owned(), "source"),
        None => (spirv::disassemble(&module), "instructions"),
    };
    let shown = printable(&decode_text(shown.as_bytes()));
    let encoded = STANDARD.encode(Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
    let lines = encoded.as_bytes().chunks(BASE64_COLUMNS).map(|line| String::from_utf8_lossy(line) + "\n");
    Ok(format!("{}\n\n{MARK}{kind} ({}).\n{}", shown.trim_end(), checksum(&shown), String::from_iter(lines)))
}

pub fn entry_points(text: &str) -> Vec<EntryPoint> {
    let words = read(text).map(|(words, _)| words).unwrap_or_default();
    let entries = Module::parse(&words).map(|module| module.entry_points).unwrap_or_default();
    let entry = |it: spirv::EntryPoint| EntryPoint {
        language: Language::SpirV,
        name: it.name,
        stage: it.stage.ok(),
        line: 1,
    };
    entries.into_iter().map(entry).collect()
}

pub fn translate(text: &str, entry: usize, options: &Options) -> Result<Translated> {
    let (words, shown) = read(text)?;
    let module = Module::parse(&words).ok().filter(|_| shown == Shown::Source);
    let shown_file = module.as_ref().and_then(Module::embedded_source).map(|(file, _)| file);
    let locate = |index: usize, line: Option<SourceLine>| match line {
        _ if shown == Shown::Instructions => Origin::at(index as u32 + 1, 1),
        Some(SourceLine { file, line, column }) if Some(file) == shown_file => Origin::at(line, column),
        _ => Origin::default(),
    };
    Words {
        words: &words,
        api: Api::Vulkan,
        zeroes_variables: false,
        specialisation: &options.spec,
        locate: &locate,
    }
    .read(text, entry, options, Vec::new())
}
