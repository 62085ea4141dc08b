//! The devcoredump of Linux's msm driver: YAML, with memory in ascii85.
//!
//! It does not say which memory is code. Shaders are found by the addresses in the registers and in the command
//! streams, and then by their `end` instructions.

use std::collections::BTreeMap;
use std::fmt::Write;

use isa::{Gpu, HexWord, Opcode};
use launch::Stage;

use super::{Dump, STAGES, WORD_BYTES, hex, named_gpu};
use crate::recognise::{Code, Language};
use crate::{Error, ErrorKind, Result};

const DATA_KEY: &str = "data: !!ascii85";
/// One character stands for a dword of zeros, so a text must not grow without limit. This is 128 MB.
const MOST_DWORDS: usize = 32 << 20;
const MOST_SHADERS: usize = 4096;
/// Of all shaders together.
const MOST_WORDS: usize = 1 << 20;
/// A shader starts at a multiple of this many words.
const ALIGNMENT: usize = 16;

pub fn is_one(text: &str) -> bool {
    text.contains(DATA_KEY)
}

/// A buffer, the ring, or a bank of an instruction cache.
#[derive(Clone, Default)]
struct Memory {
    address: Option<u64>,
    name: String,
    may_hold_code: bool,
    line: u32,
    dwords: Vec<u32>,
}

/// The start of a shader, as the GPU was told of it.
#[derive(Clone, Copy)]
struct Pointer {
    stage: Stage,
    /// It is in a register at the time of the crash.
    is_bound: bool,
}

pub fn read(text: &str) -> Result<Dump> {
    let gpu = named_gpu(text).unwrap_or(&Gpu::A630);
    let (memories, mut pointers) = read_sections(text)?;
    memories.iter().for_each(|memory| add_packets_pointers(&memory.dwords, &mut pointers));
    let mut dump = Dump::default();
    let mut words_left = MOST_WORDS;
    for memory in memories.iter().filter(|memory| memory.may_hold_code) {
        let word = |pair: &[u32]| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
        let words: Vec<u64> = memory.dwords.chunks(2).map(word).collect();
        let address_of = |index: usize| memory.address?.checked_add(index as u64 * WORD_BYTES);
        let pointer_to = |index| pointers.get(&address_of(index)?);
        for range in shaders_in(&words, gpu, |index| pointer_to(index).is_some()) {
            if dump.shaders.len() == MOST_SHADERS || range.len() > words_left {
                let cause = format!(
                    "the dump passes the limit of {MOST_SHADERS} shaders or {MOST_WORDS} instructions"
                );
                return Err(Error::new(ErrorKind::Source, cause).at(text, memory.line, 1));
            }
            words_left -= range.len();
            let (address, pointer) = (address_of(range.start), pointer_to(range.start));
            let is_bound = pointer.is_some_and(|pointer| pointer.is_bound);
            let name = [&*memory.name, if is_bound { "(bound)" } else { "" }].join(" ").trim().to_owned();
            let code = Code::new(Language::Words, rows(&words[range.clone()], address), memory.line);
            let code = Code { address, name, stage: pointer.map(|pointer| pointer.stage), ..code };
            let index = dump.add(words[range].to_vec(), code);
            dump.latest = if is_bound { index } else { dump.latest };
        }
    }
    Ok(dump)
}

/// As a dump of memory, so that the text keeps the address.
fn rows(words: &[u64], start: Option<u64>) -> String {
    let mut text = String::new();
    for (offset, &word) in (0..).step_by(WORD_BYTES as usize).zip(words) {
        match start {
            Some(start) => {
                writeln!(text, "{:016x}: {:08x} {:08x}", start.wrapping_add(offset), word as u32, word >> 32)
            }
            None => writeln!(text, "{}", HexWord(word)),
        }
        .ok();
    }
    text
}

fn read_sections(text: &str) -> Result<(Vec<Memory>, BTreeMap<u64, Pointer>)> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut memories, mut pointers) = (vec![], BTreeMap::new());
    let mut next = Memory::default();
    let mut section = "";
    let mut previous_register = None;
    let mut dwords_left = MOST_DWORDS;
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let item = line.trim().trim_start_matches("- ");
        if indent(line) == 0 && item.ends_with(':') {
            (section, next) = (item, Memory::default());
        } else if let Some(address) = item.strip_prefix("iova:") {
            next = Memory { address: hex(address), may_hold_code: section == "bos:", ..Memory::default() };
        } else if let Some(name) = item.strip_prefix("name:") {
            next.name = name.trim().to_owned();
        } else if let Some(name) = item.strip_prefix("type:") {
            let may_hold_code = name.contains("_INST_DATA") || name.contains("_INST_RAM");
            next = Memory { name: name.trim().to_owned(), may_hold_code, ..Memory::default() };
        } else if let Some((register, value)) = register(item) {
            if let Some((before, low)) = previous_register.replace((register, value))
                && let Some(stage) = stage_at(before).filter(|_| register == before + 1)
            {
                pointers.insert(u64::from(value) << 32 | u64::from(low), Pointer { stage, is_bound: true });
            }
        } else if item.starts_with(DATA_KEY) && (next.may_hold_code || next.address.is_some()) {
            let mut decoder = Ascii85::default();
            // The kernel writes one line, which a mail program may have wrapped.
            let is_data =
                |data: &str| indent(data) > indent(line) || !data.trim().contains(' ') && !is_heading(data);
            while let Some((number, data)) = lines.next_if(|(_, data)| is_data(data)) {
                decoder.read(data, dwords_left).map_err(|(column, cause)| {
                    Error::new(ErrorKind::Source, cause).at(text, number, column)
                })?;
            }
            dwords_left = dwords_left.saturating_sub(decoder.dwords.len());
            memories.push(Memory { line: number, dwords: decoder.dwords, ..next.clone() });
        }
    }
    Ok((memories, pointers))
}

/// The name of a section is made of characters of ascii85 too.
fn is_heading(line: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
    line.starts_with("```") && line.trim_end().len() == 3
        || line.trim_end().strip_suffix(':').is_some_and(is_name)
}

/// `{ offset: 0x02a60c, value: 0x01054080 }`, whose offset counts bytes.
fn register(item: &str) -> Option<(u32, u32)> {
    let (offset, value) = item.strip_prefix("{ offset:")?.split_once("value:")?;
    Some((hex(offset)? as u32 / 4, hex(value)? as u32))
}

fn stage_at(register: u32) -> Option<Stage> {
    STAGES.iter().find(|&&(.., known)| known == register).map(|&(stage, ..)| stage)
}

/// A type-4 packet writes `count` consecutive registers. Its header has an odd-parity bit for each of the two fields.
fn add_packets_pointers(dwords: &[u32], pointers: &mut BTreeMap<u64, Pointer>) {
    let is_odd = |bits: u32| bits.count_ones() % 2 == 1;
    for (at, &header) in dwords.iter().enumerate() {
        if header >> 28 != 4 || !is_odd(header & 0xff) || !is_odd(header & 0x0fff_ff00) {
            continue;
        }
        let (first, count) = (header >> 8 & 0x7_ffff, header & 0x7f);
        for &(stage, _, register) in STAGES.iter().filter(|&&(.., it)| first <= it && it + 1 < first + count)
        {
            // Zeros at the end of a buffer are left out.
            let half =
                |offset| dwords.get(at + 1 + (register - first) as usize + offset).copied().unwrap_or(0);
            let address = u64::from(half(1)) << 32 | u64::from(half(0));
            pointers.entry(address).or_insert(Pointer { stage, is_bound: false });
        }
    }
}

/// Each `end` closes a shader. That starts at the last known start before it, or else at the first aligned word from
/// which all up to the `end` are instructions. Every word is decoded a bounded number of times.
fn shaders_in(words: &[u64], gpu: &Gpu, is_start: impl Fn(usize) -> bool) -> Vec<std::ops::Range<usize>> {
    let is_end = |word: u64| {
        let is_flow_without_operands = word as u32 == 0 && word != 0 && word >> 61 == 0;
        is_flow_without_operands
            && isa::decode_word(word, gpu)
                .is_some_and(|instr| matches!(instr.opcode, Opcode::End | Opcode::ChSh))
    };
    let mut found = vec![];
    let mut free = 0;
    for end in (0..words.len()).filter(|&index| is_end(words[index])) {
        if end < free {
            continue;
        }
        let mut first = end;
        while first > free
            && !is_start(first)
            && (words[first - 1] == 0 || isa::decode_word(words[first - 1], gpu).is_some())
        {
            first -= 1;
        }
        free = end + 1;
        let is_padded = words.get(end + 1).is_none_or(|&word| word == 0);
        let is_code = |&start: &usize| words[start..end.min(start + ALIGNMENT)].iter().any(|&word| word != 0);
        let guess = || {
            (first.next_multiple_of(ALIGNMENT)..end).step_by(ALIGNMENT).find(is_code).filter(|_| is_padded)
        };
        let Some(start) = is_start(first).then_some(first).or_else(guess) else { continue };
        // Code may go on after its `end`, but not past the start of another shader.
        let reach =
            (end + 1..words.len()).take(2 * (end - start) + ALIGNMENT).take_while(|&index| !is_start(index));
        let length = isa::code_length(&words[start..reach.last().unwrap_or(end) + 1], gpu);
        free = length.map_or(free, |length| free.max(start + length));
        found.push(start..free);
    }
    found
}

/// Five digits from `!` to `u` are a dword, and `z` is 0. A dump that is cut off keeps its whole dwords.
#[derive(Default)]
struct Ascii85 {
    dwords: Vec<u32>,
    value: u64,
    digits: u32,
}

impl Ascii85 {
    /// Fails with a column and a cause.
    fn read(&mut self, line: &str, most_dwords: usize) -> std::result::Result<(), (u32, String)> {
        for (column, character) in (1..).zip(line.chars()).filter(|(_, character)| !character.is_whitespace())
        {
            match character {
                'z' if self.digits == 0 => self.digits = 5,
                '!'..='u' => {
                    self.value = self.value * 85 + (character as u64 - '!' as u64);
                    self.digits += 1;
                }
                _ => return Err((column, format!("`{character}` cannot stand here in ascii85"))),
            }
            if self.digits == 5 {
                let dword = u32::try_from(self.value)
                    .map_err(|_| (column, "this ascii85 is more than a dword".to_owned()))?;
                self.dwords.push(dword);
                (self.value, self.digits) = (0, 0);
            }
            if self.dwords.len() > most_dwords {
                return Err((
                    column,
                    format!("the dump's memory passes the limit of {} MB", MOST_DWORDS >> 18),
                ));
            }
        }
        Ok(())
    }
}
