//! One instruction, and the reading of its operands.

use spv::Op;

use crate::{Result, malformed};

pub type Id = u32;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    /// 0 if it has none, as for `id`.
    pub ty: Id,
    pub id: Id,
    /// The words after the type and the result.
    pub words: &'a [u32],
    /// Its place in the module, from 0.
    pub index: usize,
    /// The index of the instruction that gives it a debug line.
    pub line_marker: Option<usize>,
}

impl<'a> Instruction<'a> {
    /// `words` are those after the opcode.
    pub fn new(op: Op, words: &'a [u32], index: usize) -> Self {
        let (ty, id, words) = match words {
            _ if has_no_result(op) => (0, 0, words),
            [id, rest @ ..] if has_untyped_result(op) => (0, *id, rest),
            [ty, id, rest @ ..] => (*ty, *id, rest),
            _ => (0, 0, words),
        };
        Instruction { op, ty, id, words, index, line_marker: None }
    }

    /// The first `N` operands, and the rest.
    pub fn split<const N: usize>(&self) -> Result<([u32; N], &'a [u32])> {
        let (first, rest) = self.words.split_first_chunk().ok_or_else(|| self.too_short())?;
        Ok((*first, rest))
    }

    pub fn operands<const N: usize>(&self) -> Result<[u32; N]> {
        self.split().map(|(first, _)| first)
    }

    pub fn too_short(&self) -> String {
        malformed(format_args!("{} lacks an operand", self.name()))
    }

    pub fn name(&self) -> String {
        format!("Op{:?}", self.op)
    }
}

/// The string that the words start with, and the words after it.
pub fn string(words: &[u32]) -> (String, &[u32]) {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

/// A literal of one or two words.
pub fn literal(words: &[u32]) -> u64 {
    words.iter().take(2).rev().fold(0, |high, &word| high << 32 | u64::from(word))
}

fn has_untyped_result(op: Op) -> bool {
    op.is_type() || matches!(op, Op::Label | Op::String | Op::ExtInstImport | Op::DecorationGroup)
}

#[rustfmt::skip]
fn has_no_result(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Nop | Source | SourceContinued | SourceExtension | Name | MemberName | Line | NoLine | ModuleProcessed
            | Extension | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId | Capability | TypeForwardPointer
            | Decorate | DecorateId | DecorateString | MemberDecorate | MemberDecorateString | GroupDecorate
            | GroupMemberDecorate | FunctionEnd | Store | CopyMemory | CopyMemorySized | ImageWrite | AtomicStore
            | EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive | ControlBarrier | MemoryBarrier
            | LoopMerge | SelectionMerge | Branch | BranchConditional | Switch | Kill | Return | ReturnValue
            | Unreachable | TerminateInvocation | DemoteToHelperInvocation | LifetimeStart | LifetimeStop
            | AssumeTrueKHR | TraceRayKHR | ExecuteCallableKHR | RayQueryInitializeKHR | EmitMeshTasksEXT
            | SetMeshOutputsEXT | CooperativeMatrixStoreKHR
    )
}
