//! The output of cffdump and crashdec: disassembled shaders among packets, registers and memory.

use launch::Stage;
use nir::paste::without_prefixes;

use super::{Dump, STAGES, hex};
use crate::recognise::{Code, Language};

/// Only the tools print these.
const MARKS: [&str; 5] = ["gpu_id: ", "revision: ", "opcode: CP_", "- bank: ", "EXT_SRC_ADDR"];

/// What the lines before a shader say of it.
#[derive(Default)]
struct Heading {
    stage: Option<Stage>,
    address: Option<u64>,
    name: String,
}

/// A shader's lines, as indices, from that of its first word to that of its last.
struct Run {
    heading: Heading,
    first: usize,
    last: usize,
    words: Vec<u64>,
}

/// A shader starts where the numbering of the words starts again. All that stands between two of its words is kept,
/// so that a line which somebody has put in is assembled or refused, and never dropped.
pub fn read(text: &str) -> Option<Dump> {
    let cleaned = without_prefixes(text);
    let lines: Vec<&str> = cleaned.lines().collect();
    let mut runs: Vec<Run> = vec![];
    let mut heading = Heading::default();
    let mut has_context = MARKS.iter().any(|mark| text.contains(mark));
    for (at, (line, raw)) in lines.iter().zip(text.lines()).enumerate() {
        let Some(traced) = isa::traced_word(line) else {
            has_context |= heading.read(raw.trim());
            continue;
        };
        match runs.last_mut().filter(|_| traced.index != Some(0)) {
            Some(run) => {
                run.last = at;
                run.words.push(traced.word);
            }
            None => {
                let is_labelled = at > 0 && lines[at - 1].trim_end().ends_with("l0:");
                let first = at - usize::from(is_labelled);
                runs.push(Run {
                    heading: std::mem::take(&mut heading),
                    first,
                    last: at,
                    words: vec![traced.word],
                });
            }
        }
    }
    if runs.len() < if has_context { 1 } else { 2 } {
        return None;
    }
    let mut dump = Dump::default();
    let mut latest_bound = None;
    for Run { heading: Heading { stage, address, name }, first, last, words } in runs {
        let code = Code::new(Language::Assembly, lines[first..=last].join("\n") + "\n", first as u32 + 1);
        dump.latest = dump.add(words, Code { stage, address, name, ..code });
        latest_bound = stage.map(|_| dump.latest).or(latest_bound);
    }
    // The instruction caches come last, and hold only pieces.
    dump.latest = latest_bound.unwrap_or(dump.latest);
    Some(dump)
}

impl Heading {
    /// Says whether the line has told anything.
    fn read(&mut self, line: &str) -> bool {
        let after = |key| line.split_once(key).map(|(_, rest)| rest);
        if let Some((stage, value)) = address_register(line) {
            *self = Heading { stage: Some(stage), address: value, ..Heading::default() };
        } else if let Some(block) = after("STATE_BLOCK = ") {
            *self = Heading { stage: block.split('_').nth(1).and_then(stage_named), ..Heading::default() };
        } else if let Some(name) = line.strip_prefix("- type: ") {
            *self = Heading { name: name.to_owned(), ..Heading::default() };
        } else if let Some(low) = after("EXT_SRC_ADDR = ") {
            self.address = hex(low).filter(|&address| address != 0);
        } else if let Some(high) = after("EXT_SRC_ADDR_HI = ").and_then(hex) {
            self.address = self.address.map(|low| low | high << 32);
        } else if let Some((address, _)) =
            line.split_once(':').filter(|(_, row)| row.trim_start().starts_with("0000:"))
        {
            // The first row of the memory that is disassembled next.
            self.address = hex(address).filter(|_| self.name.is_empty());
        } else {
            return false;
        }
        true
    }
}

/// `SP_FS_OBJ_START: 0x1054080`, or `SP_PS_BASE` as Mesa has called it since 2025. One half is no address.
fn address_register(line: &str) -> Option<(Stage, Option<u64>)> {
    let (name, value) = line.split_once("SP_")?.1.split_once(':')?;
    let (stage, register) = name.split_once('_')?;
    let is_whole = ["OBJ_START", "OBJ_START_REG", "BASE"].contains(&register);
    let stage = stage_named(stage).filter(|_| is_whole || register.starts_with("OBJ_START"))?;
    Some((stage, hex(value).filter(|_| is_whole)))
}

fn stage_named(letters: &str) -> Option<Stage> {
    STAGES.iter().find(|(_, names, _)| names.contains(&letters)).map(|&(stage, ..)| stage)
}
