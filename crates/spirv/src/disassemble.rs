//! A module as text to read, one line for each instruction, in the manner of `spirv-dis`. It is not read back.

use std::fmt::Debug;

use spv::Op;

use crate::instruction::{Id, Instruction, literal, string};
use crate::{Module, names};

/// What an operand is.
#[derive(Clone, Copy)]
enum Kind {
    Id,
    Number,
    Mask,
    Text,
    Named(fn(u32) -> Option<String>),
}

fn named(value: Option<impl Debug>) -> Option<String> {
    value.map(|value| format!("{value:?}"))
}

const CLASS: Kind = Kind::Named(|word| named(spv::StorageClass::from_u32(word)));
const DECORATION: Kind = Kind::Named(|word| named(spv::Decoration::from_u32(word)));
const BUILT_IN: Kind = Kind::Named(|word| named(spv::BuiltIn::from_u32(word)));
const MODEL: Kind = Kind::Named(|word| named(spv::ExecutionModel::from_u32(word)));
const MODE: Kind = Kind::Named(|word| named(spv::ExecutionMode::from_u32(word)));
const FUNCTION: Kind = Kind::Named(|word| named(spv::GlslStd450Op::from_u32(word)));
const OPERATION: Kind = Kind::Named(|word| named(Op::from_u32(word)));

/// The kinds of the operands. The last stands for all further ones too.
fn kinds(module: &Module, instruction: &Instruction) -> &'static [Kind] {
    use Kind::{Id, Mask, Number, Text};
    let word = |index: usize| instruction.words.get(index).copied().unwrap_or(0);
    let is_built_in = |index| word(index) == spv::Decoration::BuiltIn as u32;
    let name = instruction.name();
    match instruction.op {
        Op::Capability | Op::MemoryModel | Op::TypeInt | Op::TypeFloat => &[Number],
        Op::Extension | Op::ExtInstImport | Op::String | Op::SourceExtension | Op::ModuleProcessed => &[Text],
        Op::SourceContinued => &[Text],
        Op::Source => &[Number, Number, Id, Text],
        Op::EntryPoint => &[MODEL, Id, Text, Id],
        Op::ExecutionMode => &[Id, MODE, Number],
        Op::ExecutionModeId => &[Id, MODE, Id],
        Op::Name => &[Id, Text],
        Op::MemberName => &[Id, Number, Text],
        Op::Decorate if is_built_in(1) => &[Id, DECORATION, BUILT_IN],
        Op::Decorate => &[Id, DECORATION, Number],
        Op::DecorateString => &[Id, DECORATION, Text],
        Op::MemberDecorate if is_built_in(2) => &[Id, Number, DECORATION, BUILT_IN],
        Op::MemberDecorate => &[Id, Number, DECORATION, Number],
        Op::MemberDecorateString => &[Id, Number, DECORATION, Text],
        Op::Line
        | Op::TypeVector
        | Op::TypeMatrix
        | Op::TypeImage
        | Op::CompositeExtract
        | Op::ArrayLength => &[Id, Number],
        Op::TypePointer | Op::Variable => &[CLASS, Id],
        Op::TypeForwardPointer => &[Id, CLASS],
        Op::SpecConstantOp => &[OPERATION, Id],
        Op::Function => &[Mask, Id],
        Op::ExtInst if module.string(word(0)) == "GLSL.std.450" => &[Id, FUNCTION, Id],
        Op::ExtInst => &[Id, Number, Id],
        Op::Load | Op::SelectionMerge => &[Id, Mask, Number],
        Op::Store | Op::CopyMemory | Op::LoopMerge => &[Id, Id, Mask, Number],
        Op::CompositeInsert | Op::VectorShuffle => &[Id, Id, Number],
        Op::GroupNonUniformBallotBitCount => &[Id, Number, Id],
        op if (Op::GroupNonUniformIAdd as u32..=Op::GroupNonUniformLogicalXor as u32)
            .contains(&(op as u32)) =>
        {
            &[Id, Number, Id]
        }
        _ if name.starts_with("OpImage")
            && ["Dref", "Gather", "Write"].iter().any(|part| name.contains(part)) =>
        {
            &[Id, Id, Id, Mask, Id]
        }
        _ if name.starts_with("OpImage")
            && ["Sample", "Fetch", "Read"].iter().any(|part| name.contains(part)) =>
        {
            &[Id, Id, Mask, Id]
        }
        _ => &[Id],
    }
}

/// Line n shows the instruction of index n - 1.
pub fn disassemble(module: &Module) -> String {
    module.instructions.iter().map(|instruction| line(module, instruction) + "\n").collect()
}

fn line(module: &Module, instruction: &Instruction) -> String {
    let result =
        if instruction.id == 0 { String::new() } else { format!("{} =", id(module, instruction.id)) };
    let mut parts = vec![format!("{result:>16} {}", instruction.name())];
    parts.extend((instruction.ty != 0).then(|| id(module, instruction.ty)));
    if matches!(instruction.op, Op::Constant | Op::SpecConstant) {
        return format!("{} {}", parts.join(" "), number(module, instruction));
    }
    let (kinds, mut words) = (kinds(module, instruction), instruction.words);
    for place in 0.. {
        let Some(&word) = words.first() else { break };
        let is_case = instruction.op == Op::Switch && place >= 2 && place % 2 == 0;
        let (text, rest) = match if is_case { Kind::Number } else { kinds[place.min(kinds.len() - 1)] } {
            Kind::Id => (id(module, word), &words[1..]),
            Kind::Number => (word.to_string(), &words[1..]),
            Kind::Mask => (format!("{word:#x}"), &words[1..]),
            Kind::Named(name) => (name(word).unwrap_or_else(|| word.to_string()), &words[1..]),
            Kind::Text => {
                let (text, rest) = string(words);
                (format!("{:?}", text.lines().next().unwrap_or_default()), rest)
            }
        };
        parts.push(text);
        words = rest;
    }
    parts.join(" ")
}

fn id(module: &Module, id: Id) -> String {
    match names::plain(module.name(id)) {
        name if name.is_empty() => format!("%{id}"),
        name => format!("%{name}_{id}"),
    }
}

fn number(module: &Module, constant: &Instruction) -> String {
    let raw = literal(constant.words);
    match module.definition(constant.ty).map(|ty| (ty.op, ty.words)) {
        Some((Op::TypeFloat, [32])) => format!("{:?}", f32::from_bits(raw as u32)),
        Some((Op::TypeFloat, &[bits @ (16 | 64)])) => format!("{:?}", nir::number::to_float(raw, bits as u8)),
        Some((Op::TypeInt, &[bits @ 1..=64, 1])) => nir::number::to_int(raw, bits as u8).to_string(),
        _ => raw.to_string(),
    }
}
