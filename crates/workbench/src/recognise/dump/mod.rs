//! Shaders in what a crash leaves behind: the output of cffdump and crashdec, and the kernel's devcoredump.

mod devcoredump;
mod disassembly;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use isa::Gpu;
use launch::Stage;

use super::{Code, Paste};
use crate::{Error, ErrorKind, Options, Result};

pub(super) const WORD_BYTES: u64 = 8;

/// Each stage's letters in the names of registers, and the register of a6xx and a7xx that holds its shader's address.
const STAGES: [(Stage, &[&str], u32); 6] = [
    (Stage::Vertex, &["VS", "VERT"], 0xa81c),
    (Stage::TessCtrl, &["HS"], 0xa834),
    (Stage::TessEval, &["DS"], 0xa85c),
    (Stage::Geometry, &["GS", "GEOM"], 0xa88d),
    (Stage::Fragment, &["FS", "PS", "FRAG"], 0xa983),
    (Stage::Compute, &["CS", "COMPUTE"], 0xa9b4),
];

/// The shaders of a dump, each once.
#[derive(Default)]
pub(super) struct Dump {
    pub shaders: Vec<Code>,
    /// The one that was in use last, as far as the dump tells.
    pub latest: usize,
    /// The numbers of the shaders that have these words.
    by_words: BTreeMap<Vec<u64>, Vec<usize>>,
}

impl Dump {
    /// Adds a shader, or what this sighting tells of one that is known already. Gives its index.
    fn add(&mut self, words: Vec<u64>, code: Code) -> usize {
        let alike = self.by_words.entry(words).or_default();
        let is_same = |known: &Code| known.address.zip(code.address).is_none_or(|(old, new)| old == new);
        let Some(index) = alike.iter().copied().rfind(|&index| is_same(&self.shaders[index])) else {
            alike.push(self.shaders.len());
            self.shaders.push(code);
            return self.shaders.len() - 1;
        };
        let known = &mut self.shaders[index];
        known.address = known.address.or(code.address);
        known.stage = known.stage.or(code.stage);
        index
    }
}

/// `None` unless the text is a devcoredump.
pub(super) fn of_kernel(text: &str) -> Option<Result<Dump>> {
    devcoredump::is_one(text).then(|| devcoredump::read(text))
}

/// `None` unless the text has more than the disassembly of one shader.
pub(super) fn of_tool(text: &str) -> Option<Dump> {
    disassembly::read(text)
}

/// The GPU that a dump names, or the nearest that we have: `revision: 630 (6.3.0.2)`, `gpu_id: 640`, `chip_id=0x43050a01`.
pub(super) fn named_gpu(text: &str) -> Option<&'static Gpu> {
    let after = |key: &str| Some(text.split_once(key)?.1.lines().next()?.trim_start_matches([':', '=', ' ']));
    let model = |key| after(key)?.split(' ').next()?.parse().ok().filter(|&model| model > 0);
    let dotted_chip = || {
        let parts = after("revision:")?.split_once('(')?.1.trim_end().trim_end_matches(')').split('.');
        let bytes: Vec<u8> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        Some(u32::from_be_bytes(bytes.try_into().ok()?))
    };
    let chip = dotted_chip().or_else(|| Some(hex(after("chip_id")?)? as u32));
    let model = model("revision:").or_else(|| model("gpu_id:")).or_else(|| model_of_chip(chip?))?;
    Gpu::by_name(&format!("a{model}")).or_else(|| nearest_relative(model))
}

fn nearest_relative(model: u32) -> Option<&'static Gpu> {
    Some(match model {
        300..330 => &Gpu::A306,
        330..400 => &Gpu::A330,
        400..500 => &Gpu::A420,
        500..600 => &Gpu::A530,
        600..620 => &Gpu::A618,
        620..700 => &Gpu::A660,
        700..735 => &Gpu::A730,
        735..750 => &Gpu::A740,
        750..800 => &Gpu::A750,
        _ => return None,
    })
}

/// Up to a730 the first three bytes of a chip's id are the digits of its model.
fn model_of_chip(chip: u32) -> Option<u32> {
    match chip.to_be_bytes().map(u32::from) {
        [0x43, 0x05, 0x14, _] => Some(750),
        [0x43, ..] => Some(740),
        [core @ 3..=7, major @ 0..=9, minor @ 0..=9, _] => Some(100 * core + 10 * major + minor),
        _ => None,
    }
}

/// The number in hex that a text starts with.
fn hex(text: &str) -> Option<u64> {
    let digits = text.trim_start().trim_start_matches("0x");
    u64::from_str_radix(digits.split(|c: char| !c.is_ascii_hexdigit()).next()?, 16).ok()
}

/// An instruction of a paste.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Location {
    /// For [`Options::shader`].
    pub shader: u32,
    /// From 0.
    pub instruction: usize,
}

/// The instruction at an address of the GPU, or else at this many bytes from the start of the chosen shader.
pub fn locate(text: &str, options: &Options, address: u64) -> Result<Location> {
    let paste = Paste::read(text, ErrorKind::Source)?;
    let starts = (1..).zip(&paste.entries).filter_map(|(shader, entry)| Some((entry.address()?, shader)));
    let nearest = starts.filter(|&(start, _)| start <= address).max();
    let chosen = (0, options.shader.unwrap_or(paste.default as u32 + 1));
    for (start, shader) in nearest.into_iter().chain([chosen]) {
        let words = paste.code(Some(shader), ErrorKind::Source)?.words(options.gpu()?, ErrorKind::Source)?;
        let instruction = (address - start) / WORD_BYTES;
        if instruction < words.len() as u64 {
            return Ok(Location { shader, instruction: instruction as usize });
        }
    }
    let below =
        nearest.map(|(start, shader)| format!("; the nearest below is shader {shader}, at {start:#x}"));
    Err(Error::new(
        ErrorKind::Options,
        format!("no shader has the address {address:#x}{}", below.unwrap_or_default()),
    ))
}
