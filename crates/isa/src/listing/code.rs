//! The instructions and labels of a listing, from text to words.

use std::collections::BTreeMap;

use super::words::raw_word;
use super::{Line, TextError};
use crate::Gpu;
use crate::cursor::Cursor;
use crate::encoding::as_newer_mesa_encodes;
use crate::encoding::parse::{self, Fault, Parsed};

enum Statement<'a> {
    Instruction(Parsed<'a>),
    Raw(u64),
}

#[derive(Default)]
pub struct Code<'a> {
    /// Each with its line, and the byte at which it starts.
    statements: Vec<(Line<'a>, usize, Statement<'a>)>,
    labels: BTreeMap<&'a str, usize>,
}

impl<'a> Code<'a> {
    pub fn read(&mut self, line: Line<'a>, gpu: &Gpu) -> Result<(), TextError> {
        let mut cursor = line.without_comment();
        cursor.attempt(skip_address_and_word);
        let at = cursor.skip_blanks();
        if let Some(label) = cursor.attempt(label)
            && self.labels.insert(label, self.statements.len()).is_some()
        {
            return Err(line.error(Fault { at, cause: format!("the label `{label}` is defined twice") }));
        }
        let at = cursor.skip_blanks();
        let statement = if cursor.rest().is_empty() {
            return Ok(());
        } else if cursor.eat("raw") {
            let cause =
                "expected a word after `raw`: 0x, the low half, and eight digits of the high half".to_owned();
            raw_word(cursor).map(Statement::Raw).ok_or(Fault { at, cause })
        } else {
            parse::instruction(cursor, gpu).map(Statement::Instruction)
        };
        self.statements.push((line, at, statement.map_err(|fault| line.error(fault))?));
        Ok(())
    }

    pub fn assemble(self, gpu: &Gpu, newer_mesa: bool) -> Result<Vec<(Line<'a>, u64)>, TextError> {
        let count = self.statements.len();
        let word = |index: usize, at, statement| match statement {
            Statement::Raw(word) => Ok(word),
            Statement::Instruction(Parsed { mut instr, label }) => {
                if let Some((label, at)) = label {
                    let target =
                        self.labels.get(label).ok_or_else(|| Fault { at, cause: missing(label, count) })?;
                    instr.fields.target = *target as i32 - index as i32;
                }
                let word = instr
                    .encode(gpu)
                    .map_err(|cause| Fault { at, cause: format!("this has no encoding: {cause}") })?;
                Ok(if newer_mesa { as_newer_mesa_encodes(word, &instr) } else { word })
            }
        };
        let located = |(index, (line, at, statement)): (_, (Line<'a>, _, _))| {
            word(index, at, statement).map(|word| (line, word)).map_err(|fault| line.error(fault))
        };
        self.statements.into_iter().enumerate().map(located).collect()
    }
}

fn label<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let name = cursor.word();
    (name.starts_with(|c: char| !c.is_ascii_digit()) && cursor.eat(":")).then_some(name)
}

/// Mesa's trace tools start each line like `:2:0014:0020[40700004x_00041003x]`.
fn skip_address_and_word(cursor: &mut Cursor) -> Option<()> {
    cursor.take_while(|c| c.is_ascii_digit() || c == ':');
    cursor.need("[")?;
    cursor.word();
    cursor.need("]")
}

/// Mesa names a label after the index of its instruction, which tells where a lost one belongs.
fn missing(label: &str, instructions: usize) -> String {
    let index = label.strip_prefix('l').and_then(|digits| digits.parse::<usize>().ok());
    let repair = index.filter(|&index| index < instructions).map(|index| {
        format!("; if Mesa named it, `{label}:` belongs before instruction {index}, counting from 0")
    });
    format!("the label `{label}` is not defined{}", repair.unwrap_or_default())
}
