//! Spells out the immediates of texture instructions as `alias.tex`, once nothing else can come between.

use isa::{Category, Fields, Flags, Instr, Opcode, Operand, Reg};

use super::layout::MachineBlock;
use super::line::Line;

/// A run of aliases and its user must lie within one such group of instructions.
const GROUP: usize = 16;
/// Names from here on stand out in a listing; the registers themselves are not touched.
const FIRST_NAME: u16 = 160;

pub fn insert_aliases(blocks: &mut [MachineBlock]) {
    if blocks.iter().flat_map(|block| &block.lines).all(|line| line.aliased.is_empty()) {
        return;
    }
    let mut before = 0;
    for block in blocks {
        for mut line in std::mem::take(&mut block.lines) {
            let mut run = aliases_of(&mut line);
            let position = (before + block.lines.len()) % GROUP;
            if position + run.len() >= GROUP {
                run.splice(0..0, (position..GROUP).map(|_| Line::nops(1, line.origin)));
            }
            if let Some(first) = run.first_mut() {
                // After a join or a barrier, these must be on the very next instruction.
                first.instr.flags |= line.instr.flags & (Flags::JP | Flags::SY);
                line.instr.flags -= Flags::JP | Flags::SY;
            }
            block.lines.extend(run.into_iter().chain([line]));
        }
        before += block.lines.len();
    }
}

fn aliases_of(line: &mut Line) -> Vec<Line> {
    let count = line.aliased.len() as u16;
    let is_taken = |first: u16| {
        let mut accesses = line.reads.iter().chain(&line.writes).filter(|access| !access.class.half);
        accesses.any(|access| (first..first + count).contains(&access.reg.0))
    };
    let first = (0..=FIRST_NAME).rev().step_by(4).find(|&first| !is_taken(first)).unwrap_or(FIRST_NAME);
    debug_assert!(count == 0 || line.instr.opcode.category() == Category::Texture);
    let mut run = Vec::new();
    for ((operand, bits), name) in std::mem::take(&mut line.aliased).into_iter().zip(first..) {
        let name = Operand::full(Reg(name));
        if line.instr.srcs[operand].is_imm() {
            line.instr.srcs[operand] = name;
        }
        let fields = Fields { count: if run.is_empty() { count } else { 1 }, ..Fields::default() };
        let instr = Instr::new(Opcode::AliasTex, fields, [name], [Operand::imm(bits)]);
        run.push(Line { instr, ..Line::bare(Opcode::AliasTex, Flags::empty(), line.origin) });
    }
    run
}
