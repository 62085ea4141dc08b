//! A module as a list of instructions, with what is said about its ids. Nothing is translated here.

use std::ops::Range;

use launch::Stage;
use rustc_hash::FxHashMap;
use spv::{Decoration, ExecutionModel, NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use crate::instruction::{Id, Instruction, string};
use crate::{Result, malformed, unsupported};

pub const MAGIC: u32 = spv::MAGIC_NUMBER;
const HEADER_WORDS: usize = 5;
const DEBUG_INFO: &str = "NonSemantic.Shader.DebugInfo.100";

/// An id, or one member of a structure.
pub(crate) type Target = (Id, Option<u32>);

#[derive(Default)]
pub struct Module<'a> {
    pub(crate) instructions: Vec<Instruction<'a>>,
    pub entry_points: Vec<EntryPoint>,
    /// The text of each file that is embedded, by the id of its name.
    sources: Vec<(Id, String)>,
    /// Strings, and the names of imported sets of instructions.
    strings: FxHashMap<Id, String>,
    names: FxHashMap<Target, String>,
    decorations: FxHashMap<Target, Vec<&'a [u32]>>,
    /// The index of the instruction outside the functions that defines each id.
    definitions: FxHashMap<Id, usize>,
    functions: FxHashMap<Id, Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    /// Or why no Adreno shader can be made of it.
    pub stage: std::result::Result<Stage, String>,
    pub(crate) function: Id,
}

#[derive(Clone, Copy, Debug)]
pub struct SourceLine<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

impl<'a> Module<'a> {
    /// The words must be in the machine's own order.
    pub fn parse(words: &'a [u32]) -> std::result::Result<Module<'a>, String> {
        let body = words.get(HEADER_WORDS..).filter(|_| words[0] == MAGIC);
        let mut rest = body.ok_or_else(|| malformed("it has no header"))?;
        let (mut module, mut line_marker, mut open_function) = (Module::default(), None, None);
        while let Some(&first) = rest.first() {
            let (index, place) = (module.instructions.len(), words.len() - rest.len());
            let operands = rest.get(1..(first >> 16) as usize).ok_or_else(|| {
                malformed(format_args!("the instruction at word {place} has a wrong length, or is cut off"))
            })?;
            let op = Op::from_u32(first & 0xffff)
                .ok_or_else(|| format!("the opcode {} at word {place} is not known", first & 0xffff))?;
            let instruction = Instruction { line_marker, ..Instruction::new(op, operands, index) };
            match op {
                Op::Line => line_marker = Some(index),
                Op::ExtInst if module.debug_op(&instruction) == Some(DebugOp::DebugLine) => {
                    line_marker = Some(index)
                }
                Op::NoLine => line_marker = None,
                Op::Function => open_function = Some((instruction.id, index)),
                Op::FunctionEnd => {
                    module.functions.extend(open_function.take().map(|(id, start)| (id, start..index)));
                    line_marker = None;
                }
                _ => {}
            }
            if open_function.is_none() {
                module.note(&instruction)?;
            }
            module.instructions.push(instruction);
            rest = &rest[1 + operands.len()..];
        }
        match (open_function, &module.entry_points[..]) {
            (Some(_), _) => Err(malformed("it is cut off in the middle of a function")),
            (None, []) => Err("this SPIR-V has no entry point".into()),
            _ => Ok(module),
        }
    }

    fn note(&mut self, instruction: &Instruction<'a>) -> Result {
        let text = |words| string(words).0;
        match (instruction.op, instruction.words) {
            (Op::String | Op::ExtInstImport, words) => drop(self.strings.insert(instruction.id, text(words))),
            (Op::Name, [id, name @ ..]) => drop(self.names.insert((*id, None), text(name))),
            (Op::MemberName, [id, member, name @ ..]) => {
                drop(self.names.insert((*id, Some(*member)), text(name)))
            }
            (Op::Decorate, [id, rest @ ..]) => self.decorations.entry((*id, None)).or_default().push(rest),
            (Op::MemberDecorate, [id, member, rest @ ..]) => {
                self.decorations.entry((*id, Some(*member))).or_default().push(rest)
            }
            (Op::DecorationGroup, _) => return Err(unsupported("OpDecorationGroup, which is deprecated,")),
            (Op::Source, [_language, _version, file, source @ ..]) if !source.is_empty() => {
                self.sources.push((*file, text(source)))
            }
            (Op::SourceContinued, more) => self.continue_source(&text(more)),
            (Op::ExtInst, [_set, _op, operands @ ..]) => match (self.debug_op(instruction), operands) {
                (Some(DebugOp::DebugSource), [file, source]) => {
                    self.sources.push((*file, self.string(*source).to_owned()))
                }
                (Some(DebugOp::DebugSourceContinued), [more]) => {
                    let more = self.string(*more).to_owned();
                    self.continue_source(&more)
                }
                _ => {}
            },
            (Op::EntryPoint, [model, function, name @ ..]) => self.entry_points.push(EntryPoint {
                name: text(name),
                stage: stage(*model),
                function: *function,
            }),
            _ => {}
        }
        if instruction.id != 0 && self.definitions.insert(instruction.id, instruction.index).is_some() {
            return Err(malformed(format_args!("%{} is defined twice", instruction.id)));
        }
        Ok(())
    }

    fn continue_source(&mut self, more: &str) {
        if let Some((_, text)) =
            self.sources.last_mut().filter(|(_, text)| text.len() < nir::limits::PASTE_BYTES)
        {
            text.push_str(more);
        }
    }

    fn debug_op(&self, instruction: &Instruction) -> Option<DebugOp> {
        let [set, op] = instruction.operands().ok()?;
        DebugOp::from_u32(op).filter(|_| self.string(set) == DEBUG_INFO)
    }

    /// The name and text of the embedded file that most instructions come from.
    pub fn embedded_source(&self) -> Option<(&str, &str)> {
        let mut counts = FxHashMap::<&str, usize>::default();
        for line in self.instructions.iter().filter_map(|instruction| self.source_line(instruction)) {
            *counts.entry(line.file).or_default() += 1;
        }
        let files = self.sources.iter().map(|(file, text)| (self.string(*file), text.as_str()));
        files
            .filter(|(file, text)| counts.contains_key(file) && !text.is_empty())
            .max_by_key(|(file, _)| counts[file])
    }

    pub(crate) fn source_line(&self, instruction: &Instruction) -> Option<SourceLine<'_>> {
        let marker = self.instructions.get(instruction.line_marker?)?;
        let first_operand = |id| self.definition(id)?.words.first().copied();
        let (file, line, column) = match *marker.words {
            [file, line, column] => (file, line, column),
            [_set, _op, source, line, _last_line, column, ..] => {
                (*self.definition(source)?.words.get(2)?, first_operand(line)?, first_operand(column)?)
            }
            _ => return None,
        };
        Some(SourceLine { file: self.string(file), line, column })
    }

    /// What stands outside the functions.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.instructions.iter().take_while(|instruction| instruction.op != Op::Function)
    }

    pub(crate) fn definition(&self, id: Id) -> Option<&Instruction<'a>> {
        self.definitions.get(&id).map(|&index| &self.instructions[index])
    }

    /// From its `OpFunction` on, without its end.
    pub(crate) fn function(&self, id: Id) -> Result<&[Instruction<'a>]> {
        let range = self.functions.get(&id).ok_or_else(|| malformed(format_args!("%{id} is no function")))?;
        Ok(&self.instructions[range.clone()])
    }

    pub(crate) fn string(&self, id: Id) -> &str {
        self.strings.get(&id).map_or("", String::as_str)
    }

    pub(crate) fn name(&self, id: Id) -> &str {
        self.name_of((id, None))
    }

    pub(crate) fn name_of(&self, target: Target) -> &str {
        self.names.get(&target).map_or("", String::as_str)
    }

    /// The decoration's first operand, or 0 if it has none.
    pub(crate) fn decoration_of(&self, target: Target, wanted: Decoration) -> Option<u32> {
        let found =
            self.decorations.get(&target)?.iter().find(|words| words.first() == Some(&(wanted as u32)))?;
        Some(found.get(1).copied().unwrap_or(0))
    }

    pub(crate) fn decoration(&self, id: Id, wanted: Decoration) -> Option<u32> {
        self.decoration_of((id, None), wanted)
    }

    pub(crate) fn is(&self, id: Id, wanted: Decoration) -> bool {
        self.decoration(id, wanted).is_some()
    }
}

fn stage(model: u32) -> Result<Stage> {
    match ExecutionModel::from_u32(model) {
        Some(ExecutionModel::Vertex) => Ok(Stage::Vertex),
        Some(ExecutionModel::TessellationControl) => Ok(Stage::TessCtrl),
        Some(ExecutionModel::TessellationEvaluation) => Ok(Stage::TessEval),
        Some(ExecutionModel::Geometry) => Ok(Stage::Geometry),
        Some(ExecutionModel::Fragment) => Ok(Stage::Fragment),
        Some(ExecutionModel::GLCompute) => Ok(Stage::Compute),
        Some(other) => Err(format!("ir3 has no stage for the execution model {other:?}")),
        None => Err(malformed(format_args!("there is no execution model {model}"))),
    }
}
