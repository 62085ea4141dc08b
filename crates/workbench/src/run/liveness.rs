//! Which registers each instruction touches, and how many hold a value that is still needed.

use std::collections::BTreeSet;

use isa::check::{Name, input_registers, output_registers};
use isa::{Category, Gpu, Instr, Opcode, Program};

/// The registers that one instruction names directly.
pub struct Touched {
    pub reads: Vec<Name>,
    pub writes: Vec<Name>,
}

pub fn touched(program: &Program, gpu: &Gpu) -> Vec<Touched> {
    let mut aliases = vec![];
    let mut of = |instr: &Instr| {
        let name = |operand: &isa::Operand| Some(Name { reg: operand.reg()?, half: operand.half });
        let sources = instr
            .srcs
            .iter()
            .enumerate()
            .filter_map(|(index, src)| Some((name(src)?, instr.src_len(index, gpu))));
        let mut reads: Vec<_> =
            sources.flat_map(|(first, len)| (0..len).map(move |i| first.offset(i))).collect();
        let written =
            |first: Name| (0..32).filter(|i| instr.dst_mask() >> i & 1 != 0).map(move |i| first.offset(i));
        match instr.opcode {
            Opcode::End | Opcode::ChMask => {
                reads.extend(program.outputs.iter().copied().flat_map(output_registers))
            }
            Opcode::AliasTex => aliases.extend(instr.dsts.iter().filter_map(name)),
            opcode if opcode.category() == Category::Texture => {
                reads.retain(|read| !aliases.contains(read));
                aliases.clear();
            }
            _ => {}
        }
        reads.extend(
            [(instr.is_relative(), Name::A0), (instr.reads_a1(), Name::A1)]
                .into_iter()
                .filter(|it| it.0)
                .map(|it| it.1),
        );
        Touched { reads, writes: instr.dsts.iter().filter_map(name).flat_map(written).collect() }
    };
    program.code.iter().map(&mut of).collect()
}

/// Where control may go after an instruction.
pub fn successors(code: &[Instr], index: usize) -> impl Iterator<Item = usize> {
    let falls_through =
        !matches!(code[index].opcode, Opcode::Jump | Opcode::End | Opcode::ChSh | Opcode::Ret);
    falls_through
        .then_some(index + 1)
        .into_iter()
        .chain(code[index].target(index))
        .filter(|&next| next < code.len())
}

/// The per-fiber registers that are live before each instruction. Arrays under `a0.x` are not followed.
pub fn live_counts(program: &Program, touched: &[Touched]) -> Vec<u32> {
    let code = &program.code;
    // An output has room for four components, but only those that are written count.
    let defined = Set::of(
        &touched
            .iter()
            .flat_map(|it| it.writes.iter().copied())
            .chain(input_registers(program))
            .collect::<Vec<_>>(),
    );

    let (next, before) = (fiber_successors(code), fiber_predecessors(code));

    let mut live = vec![Set::default(); code.len()];
    let mut stale: BTreeSet<_> = (0..code.len()).collect();
    while let Some(index) = stale.pop_last() {
        let after = next[index].iter().fold(Set::default(), |set, &to| set.zip(live[to], |a, b| a | b));
        let needed = Set::of(&touched[index].reads).zip(defined, |a, b| a & b);
        let now = after.zip(Set::of(&touched[index].writes), |a, b| a & !b).zip(needed, |a, b| a | b);
        if std::mem::replace(&mut live[index], now) != now {
            stale.extend(&before[index]);
        }
    }
    live.iter().map(|set| set.0.iter().map(|bits| bits.count_ones()).sum()).collect()
}

/// The instructions from which one fiber may come to each.
pub fn fiber_predecessors(code: &[Instr]) -> Vec<Vec<usize>> {
    let mut before = vec![vec![]; code.len()];
    for (from, targets) in fiber_successors(code).into_iter().enumerate() {
        targets.into_iter().for_each(|to| before[to].push(from));
    }
    before
}

/// To one fiber, a predicated arm is code that it may skip.
fn fiber_successors(code: &[Instr]) -> Vec<Vec<usize>> {
    let mut next: Vec<Vec<usize>> = (0..code.len()).map(|index| successors(code, index).collect()).collect();
    let mut arm_start = None;
    for (index, instr) in code.iter().enumerate() {
        if matches!(instr.opcode, Opcode::PredT | Opcode::PredF | Opcode::PredE) {
            arm_start.into_iter().for_each(|start: usize| next[start].push(index));
            arm_start = (instr.opcode != Opcode::PredE).then_some(index);
        }
    }
    next
}

/// A bit for each full and each half per-fiber register.
#[derive(Clone, Copy, Default, PartialEq)]
struct Set([u128; 3]);

impl Set {
    fn of(names: &[Name]) -> Set {
        let mut set = Set::default();
        for name in names.iter().filter(|name| name.reg.is_per_fiber()) {
            let bit = 2 * usize::from(name.reg.0) + usize::from(name.half);
            set.0[bit / 128] |= 1 << (bit % 128);
        }
        set
    }

    fn zip(self, other: Set, combine: fn(u128, u128) -> u128) -> Set {
        Set(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_a_loop_reads_is_live_all_around_it() {
        let text = "mov.u32u32 r0.x, 1\nmov.u32u32 r0.y, 0\ntop: add.u r0.y, r0.y, r0.x\ncmps.u.lt p0.x, r0.y, 9\n\
                    br p0.x, #top\nmov.u32u32 r1.x, r0.y\nend\n; FRAG: outputs: r1.x (FRAG_RESULT_DATA0)";
        let program = isa::Listing::parse(text, &Gpu::A630).unwrap().program;
        assert_eq!(live_counts(&program, &touched(&program, &Gpu::A630)), [0, 1, 2, 2, 2, 1, 1]);
    }
}
