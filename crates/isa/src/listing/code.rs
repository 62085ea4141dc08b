//! The instructions and labels of a listing, from text to words.

use std::collections::BTreeMap;

use super::trace::{self, Margin};
use super::words::{raw_word, whole_word};
use super::{Line, TextError};
use crate::cursor::Cursor;
use crate::encoding::parse::{self, Fault, Prefix};
use crate::{Flags, Gpu, Instr, MesaVersion, Opcode};

/// What `@fullnopstart` repeats its `nop` by: enough for any delay.
const FULL_NOP_REPEAT: u8 = 5;

struct Statement<'a> {
    line: Line<'a>,
    /// The byte at which it starts.
    at: usize,
    content: Content<'a>,
    /// The word to take if the text does not assemble.
    fallback: Option<u64>,
}

enum Content<'a> {
    Instruction { instr: Instr, label: Option<(&'a str, usize)> },
    Raw(u64),
}

#[derive(Default)]
pub struct Code<'a> {
    statements: Vec<Statement<'a>>,
    labels: BTreeMap<&'a str, usize>,
    /// Flags that wait for their instruction, and the line that the last of them stands on.
    prefix: Prefix,
    prefix_line: Option<Line<'a>>,
    is_in_full_nop: bool,
    is_in_full_sync: bool,
    has_ended: bool,
}

impl<'a> Code<'a> {
    /// Takes the line if it starts or ends a section in which Mesa's assembler waits before each instruction.
    pub fn read_section_mark(&mut self, line: Line<'a>) -> bool {
        match line.without_comment().rest().trim_end() {
            "@fullnopstart" => self.is_in_full_nop = true,
            "@fullnopend" => self.is_in_full_nop = false,
            "@fullsyncstart" => self.is_in_full_sync = true,
            "@fullsyncend" => self.is_in_full_sync = false,
            _ => return false,
        }
        true
    }

    pub fn read(&mut self, line: Line<'a>, gpu: &Gpu) -> Result<(), TextError> {
        let mut cursor = line.without_comment();
        let shown_word = match cursor.attempt(trace::margin) {
            Some(Margin::Repetition) => return Ok(()),
            Some(Margin::Word { word, .. }) => word,
            None if trace::is_remark(cursor) => return Ok(()),
            None => None,
        };
        // After the end, trace tools print whatever the memory holds, and its text need not make sense.
        let fallback = shown_word.filter(|_| self.has_ended);
        let at = cursor.skip_blanks();
        if let Some(label) = cursor.attempt(label)
            && self.labels.insert(label, self.statements.len()).is_some()
        {
            return Err(line.error(Fault { at, cause: format!("the label `{label}` is defined twice") }));
        }
        let at = cursor.skip_blanks();
        let mut after_prefix = cursor;
        let prefix = self.prefix.read(&mut after_prefix);
        if after_prefix.rest().is_empty() {
            if prefix != self.prefix {
                self.set_prefix(prefix, line);
            }
            return Ok(());
        }
        let content =
            self.content(cursor, line, gpu).or_else(|fault| fallback.map(Content::Raw).ok_or(fault));
        let content = content.map_err(|fault| line.error(fault))?;
        self.add_section_waits(line, at);
        self.statements.push(Statement { line, at, content, fallback });
        Ok(())
    }

    fn content(&mut self, mut cursor: Cursor<'a>, line: Line<'a>, gpu: &Gpu) -> Result<Content<'a>, Fault> {
        let at = cursor.skip_blanks();
        let raw = |word: Option<u64>, cause: &str| match word {
            _ if self.prefix != Prefix::default() => {
                Err(Fault { at, cause: "a word cannot take the flags before it".to_owned() })
            }
            Some(word) => Ok(Content::Raw(word)),
            None => Err(Fault { at, cause: cause.to_owned() }),
        };
        if cursor.eat("raw") {
            return raw(
                raw_word(cursor),
                "expected a word after `raw`: 0x, the low half, and eight digits of the high half",
            );
        }
        if cursor.eat("no match:") {
            return raw(whole_word(cursor.word()), "expected a word of 16 hex digits after `no match:`");
        }
        let parsed = parse::instruction(cursor, self.prefix, gpu)?;
        self.set_prefix(parsed.next_prefix, line);
        self.has_ended |= matches!(parsed.instr.opcode, Opcode::End | Opcode::ChSh);
        Ok(Content::Instruction { instr: parsed.instr, label: parsed.label })
    }

    fn set_prefix(&mut self, prefix: Prefix, line: Line<'a>) {
        self.prefix = prefix;
        self.prefix_line = (prefix != Prefix::default()).then_some(line);
    }

    fn add_section_waits(&mut self, line: Line<'a>, at: usize) {
        let nop = || Instr::bare(Opcode::Nop);
        let delay = self.is_in_full_nop.then(|| Instr { repeat: FULL_NOP_REPEAT, ..nop() });
        let sync = self.is_in_full_sync.then(|| Instr { flags: Flags::SS | Flags::SY, ..nop() });
        for instr in delay.into_iter().chain(sync) {
            let content = Content::Instruction { instr, label: None };
            self.statements.push(Statement { line, at, content, fallback: None });
        }
    }

    pub fn assemble(self, gpu: &Gpu, version: MesaVersion) -> Result<Vec<(Line<'a>, u64)>, TextError> {
        if let Some(line) = self.prefix_line {
            let cause = "flags after an instruction belong to the next one, and none follows".to_owned();
            return Err(line.error(Fault { at: line.cursor().skip_blanks(), cause }));
        }
        let count = self.statements.len();
        let word = |index: usize, at, content| match content {
            Content::Raw(word) => Ok(word),
            Content::Instruction { mut instr, label } => {
                if let Some((label, at)) = label {
                    let target =
                        self.labels.get(label).ok_or_else(|| Fault { at, cause: missing(label, count) })?;
                    instr.fields.target = *target as i32 - index as i32;
                }
                let word = instr
                    .encode(gpu)
                    .map_err(|cause| Fault { at, cause: format!("this has no encoding: {cause}") })?;
                Ok(version.word(word, &instr))
            }
        };
        let located = |(index, Statement { line, at, content, fallback })| {
            let word = word(index, at, content).or_else(|fault| fallback.ok_or(fault));
            word.map(|word| (line, word)).map_err(|fault| line.error(fault))
        };
        self.statements.into_iter().enumerate().map(located).collect()
    }
}

fn label<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let name = cursor.word();
    (name.starts_with(|c: char| !c.is_ascii_digit()) && cursor.eat(":")).then_some(name)
}

/// Mesa names a label after the index of its instruction, which tells where a lost one belongs.
fn missing(label: &str, instructions: usize) -> String {
    let index = label.strip_prefix('l').and_then(|digits| digits.parse::<usize>().ok());
    let repair = index.filter(|&index| index < instructions).map(|index| {
        format!("; if Mesa named it, `{label}:` belongs before instruction {index}, counting from 0")
    });
    format!("the label `{label}` is not defined{}", repair.unwrap_or_default())
}
