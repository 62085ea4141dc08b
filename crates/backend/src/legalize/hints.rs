//! What newer GPUs can be told, to save work. No result depends on any of it.

use isa::{Category, Fields, Flags, IndexMode, Instr, Opcode, Operand, Options, Reg, Type};

use super::layout::MachineBlock;
use super::line::Line;

/// Whether each block is run just once, and by every fiber.
fn passed_by_all(blocks: &[MachineBlock]) -> Vec<bool> {
    let mut is_passed = vec![true; blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for &succ in &block.succs {
            is_passed[if succ > index { index + 1..succ } else { succ..index + 1 }].fill(false);
        }
    }
    is_passed
}

/// The most descriptors that are fetched ahead. A preamble holds up the first wave of its draw.
const MOST_PREFETCHED: usize = 4;

/// Lets a preamble that is there anyway warm the cache with the descriptors that every fiber will use first.
pub fn prefetch_descriptors(blocks: &mut [MachineBlock]) {
    let Some(election) = blocks
        .iter()
        .position(|block| block.in_preamble && block.lines.last().is_some_and(|it| it.is(Opcode::GetOne)))
    else {
        return;
    };
    let descriptor = |instr: &Instr| match instr.opcode.category() {
        _ if instr.fields.index_mode != IndexMode::Imm => None,
        Category::Texture => Some((instr.fields.base?, u32::from(instr.fields.texture))),
        _ => match instr.srcs.first()?.value {
            isa::Value::Imm(entry) => Some((instr.fields.base?, entry)),
            _ => None,
        },
    };
    let in_preamble = blocks.iter().filter(|block| block.in_preamble).flat_map(|block| &block.lines);
    let mut known: Vec<_> = in_preamble.filter_map(|line| descriptor(&line.instr)).collect();
    let mut added = Vec::new();
    let main = blocks
        .iter()
        .zip(passed_by_all(blocks))
        .filter(|(block, is_passed)| *is_passed && !block.in_preamble);
    for line in main.flat_map(|(block, _)| &block.lines) {
        if let Some(name) =
            descriptor(&line.instr).filter(|name| !known.contains(name) && added.len() < MOST_PREFETCHED)
        {
            known.push(name);
            added.push(Line {
                instr: warming(&line.instr, name.1),
                ..Line::bare(Opcode::Nop, Flags::empty(), line.origin)
            });
        }
    }
    for line in added.into_iter().rev() {
        let wait = line.is(Opcode::ResInfoB).then(|| Line::bare(Opcode::Nop, Flags::SS, line.origin));
        blocks[election + 1].lines.splice(0..0, [line].into_iter().chain(wait));
    }
}

/// An access without a result, which fetches the descriptors of `user`.
fn warming(user: &Instr, entry: u32) -> Instr {
    let (nowhere, theirs) = (Operand::full(Reg::NONE), user.fields);
    let fields = Fields { base: theirs.base, count: 1, ..Fields::default() };
    match user.opcode {
        Opcode::Ldc => Instr::new(
            Opcode::Ldc,
            Fields { options: Options::SCALAR, ..fields },
            [nowhere],
            [entry, 0].map(Operand::imm),
        ),
        Opcode::Sam | Opcode::Samb | Opcode::Saml | Opcode::Samgq if !user.reads_a1() => {
            let fields = Fields {
                ty: Type::F32,
                wrmask: 0xf,
                texture: theirs.texture,
                sampler: theirs.sampler,
                count: 0,
                ..fields
            };
            Instr::new(Opcode::Sam, fields, [nowhere], [nowhere])
        }
        _ => Instr::new(Opcode::ResInfoB, Fields { dims: 1, ..fields }, [nowhere], [Operand::imm(entry)]),
    }
}

/// `(eq)`: stops the helper fibers once no quad is read any more, so that they fetch nothing further. It goes on a
/// `nop` that is there anyway.
pub fn stop_helpers(blocks: &mut [MachineBlock]) {
    let lines = || {
        blocks.iter().enumerate().flat_map(|(index, block)| {
            block.lines.iter().enumerate().map(move |(at, line)| ((index, at), line))
        })
    };
    let sees_other_fibers = |line: &Line| {
        use Opcode::*;
        line.instr.opcode.reads_quad()
            || matches!(
                line.instr.opcode,
                Bany | Ball | GetOne | GetLast | MovMsk | MovS | Shfl | BrcstActive
            )
            || line.writes.iter().any(|access| access.reg.is_shared())
    };
    let fetches = |line: &Line| matches!(line.instr.opcode.category(), Category::Texture | Category::Memory);
    let last = |test: &dyn Fn(&Line) -> bool| {
        lines().filter(|(_, line)| test(line)).map(|(place, _)| place).next_back()
    };
    let (Some(last_needed), Some(last_fetch)) = (last(&sees_other_fibers), last(&fetches)) else { return };
    if last(&|line| line.instr.opcode.reads_quad()).is_none() {
        return;
    }
    let is_passed = passed_by_all(blocks);
    let carrier = lines().find(|&(place, line)| {
        last_needed < place && place < last_fetch && is_passed[place.0] && line.is(Opcode::Nop)
    });
    if let Some(((block, at), _)) = carrier {
        blocks[block].lines[at].instr.flags |= Flags::EQ;
    }
}
