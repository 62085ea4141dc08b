//! Which edges of the graph can be taken at all.
//!
//! Conditional constant propagation (Wegman and Zadeck) over single bits: a bit of a register is known to be 0, known
//! to be 1, or unknown. That shows a counter to be stuck, to stay even, or never to be negative.

use smallvec::SmallVec;

use super::graph::Facts;
use super::{Cell, Name, Subject};
use crate::{Cond, Flags, Instr, Mods, Opcode, Operand, Reg, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Bits {
    known: u32,
    /// The known bits that are set.
    ones: u32,
}

impl Bits {
    const UNKNOWN: Bits = Bits { known: 0, ones: 0 };

    fn exactly(value: u32) -> Bits {
        Bits { known: u32::MAX, ones: value }
    }

    fn boolean(truth: Option<bool>) -> Bits {
        truth.map_or(Bits { known: !1, ones: 0 }, |truth| Bits::exactly(truth.into()))
    }

    /// `value`, in the bits below the lowest that `sure` lacks.
    fn low_part(value: u32, sure: u32) -> Bits {
        let known = sure & !sure.wrapping_add(1);
        Bits { known, ones: value & known }
    }

    fn value(self) -> Option<u32> {
        (self.known == u32::MAX).then_some(self.ones)
    }

    fn zeros(self) -> u32 {
        self.known & !self.ones
    }

    fn highest(self) -> u32 {
        !self.zeros()
    }

    fn shifted_left(self, count: u32) -> Bits {
        Bits { known: !(!self.known << count), ones: self.ones << count }
    }

    fn shifted_right(self, count: u32) -> Bits {
        Bits { known: !(!self.known >> count), ones: self.ones >> count }
    }

    fn is_nonzero(self) -> Option<bool> {
        if self.ones != 0 { Some(true) } else { self.value().map(|_| false) }
    }

    /// What is known of either. All above the first disagreement is given up, so that a counter settles at once.
    fn either(self, other: Bits) -> Bits {
        let disputed = self.known & other.known & (self.ones ^ other.ones);
        let known = self.known & other.known & Bits::low_part(0, !disputed).known;
        Bits { known, ones: self.ones & known }
    }
}

/// By the row of a [`Cell`].
#[derive(Clone)]
struct Registers(Vec<Bits>);

impl Facts for Registers {
    fn join(&mut self, other: &Registers) -> bool {
        let mut changed = false;
        for (bits, &more) in self.0.iter_mut().zip(&other.0).filter(|(bits, more)| *bits != *more) {
            let joined = bits.either(more);
            changed |= std::mem::replace(bits, joined) != joined;
        }
        changed
    }
}

/// The bits of its row that a cell covers.
fn mask_of(cell: Cell) -> u32 {
    [0, 0xffff, 0xffff_0000, u32::MAX][usize::from(cell.halves)]
}

impl Registers {
    fn get(&self, cell: Cell) -> Bits {
        let (row, mask) = (self.0[usize::from(cell.row)], mask_of(cell));
        Bits { known: row.known | !mask, ones: row.ones & mask }.shifted_right(mask.trailing_zeros())
    }

    fn set(&mut self, cell: Cell, bits: Bits) {
        let (row, mask) = (&mut self.0[usize::from(cell.row)], mask_of(cell));
        let bits = bits.shifted_left(mask.trailing_zeros());
        *row =
            Bits { known: row.known & !mask | bits.known & mask, ones: row.ones & !mask | bits.ones & mask };
    }

    fn read(&self, subject: &Subject<'_>, src: Operand, repetition: u16) -> Bits {
        match src.value {
            Value::Imm(bits) => Bits::exactly(bits),
            Value::Reg(reg) => {
                let name = Name { reg, half: src.half }.offset(repetition * u16::from(src.has(Mods::REPEAT)));
                name.cell(subject.gpu).map_or(Bits::UNKNOWN, |cell| self.get(cell))
            }
            _ => Bits::UNKNOWN,
        }
    }

    fn step(&mut self, subject: &Subject<'_>, index: usize) {
        let (instr, accesses) = (&subject.code[index], &subject.accesses[index]);
        if instr.dsts.iter().any(|dst| dst.is_relative()) {
            return self.0.fill(Bits::UNKNOWN);
        }
        for write in &accesses.writes {
            let source = |number: usize| {
                instr.srcs.get(number).map_or(Bits::UNKNOWN, |&src| self.read(subject, src, write.repetition))
            };
            let result = evaluate(instr, source(0), source(1)).unwrap_or(Bits::UNKNOWN);
            let kept = if accesses.is_predicated { self.get(write.cell) } else { result };
            self.set(write.cell, result.either(kept));
        }
    }

    /// Whether a branch is taken, if that is known.
    fn decide(&self, subject: &Subject<'_>, branch: &Instr) -> Option<bool> {
        let holds = |number: usize| {
            let src = *branch.srcs.get(number)?;
            Some(self.read(subject, src, 0).is_nonzero()? != src.has(Mods::NEG))
        };
        // One predicate with the deciding value is enough; the other value takes both.
        let combine = |deciding: bool| match [holds(0), holds(1)] {
            both if both.contains(&Some(deciding)) => Some(deciding),
            [first, second] => first.and(second),
        };
        match branch.opcode {
            Opcode::Br | Opcode::Bany | Opcode::Ball => holds(0),
            Opcode::Braa => combine(false),
            Opcode::Brao => combine(true),
            _ => None,
        }
    }
}

/// The result of the integer instructions that loops count with.
fn evaluate(instr: &Instr, a: Bits, b: Bits) -> Option<Bits> {
    use Opcode::*;
    let (dst, half) = (instr.dsts.first()?, instr.srcs.first()?.half);
    let is_modified = |src: &Operand| src.mods.intersects(Mods::NEG | Mods::ABS);
    if instr.flags.intersects(Flags::SAT | Flags::EI) || instr.srcs.iter().any(is_modified) {
        return None;
    }
    let width = if half { 16 } else { 32 };
    let both = a.known & b.known;
    let result = match instr.opcode {
        CmpsU | CmpsS => {
            return Some(Bits::boolean(compare(instr, [a, b].map(|x| x.shifted_left(32 - width)))));
        }
        Mov if instr.fields.ty == instr.fields.src_ty && instr.fields.ty.bits() == width => a,
        AddU | AddS => Bits::low_part(a.ones.wrapping_add(b.ones), both),
        SubU | SubS => Bits::low_part(a.ones.wrapping_sub(b.ones), both),
        AndB => Bits { known: both | a.zeros() | b.zeros(), ones: a.ones & b.ones },
        OrB => Bits { known: both | a.ones | b.ones, ones: a.ones | b.ones },
        XorB => Bits { known: both, ones: (a.ones ^ b.ones) & both },
        MulU24 | MulS24 | MullU if a.value() == Some(0) || b.value() == Some(0) => Bits::exactly(0),
        ShlB => a.shifted_left(b.value()? % width),
        ShrB => a.shifted_right(b.value()? % width),
        _ => return None,
    };
    if dst.reg().is_some_and(Reg::is_predicate) {
        return Some(Bits::boolean(result.is_nonzero()));
    }
    (dst.half == half).then_some(result)
}

/// The operands have their sign in bit 31.
fn compare(instr: &Instr, operands: [Bits; 2]) -> Option<bool> {
    // With the sign flipped, signed numbers are in the order of unsigned ones.
    let flip = if instr.opcode == Opcode::CmpsS { 1 << 31 } else { 0 };
    let [a, b] = operands.map(|bits| Bits { ones: bits.ones ^ flip & bits.known, ..bits });
    let less = |a: Bits, b: Bits| match () {
        _ if a.highest() < b.ones => Some(true),
        _ if a.ones >= b.highest() => Some(false),
        _ => None,
    };
    let differ = a.known & b.known & (a.ones ^ b.ones) != 0;
    let equal = if differ { Some(false) } else { a.value().and(b.value()).map(|_| true) };
    match instr.fields.cond {
        Cond::Lt => less(a, b),
        Cond::Gt => less(b, a),
        Cond::Ge => less(a, b).map(|holds| !holds),
        Cond::Le => less(b, a).map(|holds| !holds),
        Cond::Eq => equal,
        Cond::Ne => equal.map(|holds| !holds),
    }
}

/// For each block, the successors that it can go on to; none if it cannot be reached.
pub(super) fn feasible_successors(subject: &Subject<'_>) -> Vec<SmallVec<[usize; 2]>> {
    let graph = &subject.graph;
    let successors = |block: usize, registers: &Registers| {
        let block = &graph.blocks[block];
        match (&block.successors[..], registers.decide(subject, &subject.code[block.range.end - 1])) {
            (&[next, target], Some(is_taken)) => smallvec::smallvec![if is_taken { target } else { next }],
            _ => block.successors.clone(),
        }
    };
    let at_start = graph.solve_along(
        Registers(vec![Bits::UNKNOWN; Cell::ROWS]),
        |registers, index| registers.step(subject, index),
        |block, registers| {
            successors(block, &registers).iter().map(|&next| (next, registers.clone())).collect()
        },
    );
    let at_end = |(block, registers): (usize, Option<Registers>)| {
        let Some(mut registers) = registers else { return SmallVec::new() };
        graph.blocks[block].range.clone().for_each(|index| registers.step(subject, index));
        successors(block, &registers)
    };
    at_start.into_iter().enumerate().map(at_end).collect()
}
