//! Machine instructions with their registers filled in, and what each reads and writes.

use std::ops::Range;

use isa::{Fields, Flags, Gpu, Instr, Opcode, Operand, Options, Reg};
use smallvec::SmallVec;

use crate::ir::{Class, File, Function, Inst, Origin, Place, Src};
use crate::timing::{Unit, cell};

/// Names a line for as long as it exists, wherever it moves.
pub type LineId = u32;

/// One register, or one whole array, that a line touches.
#[derive(Clone, Debug)]
pub struct Access {
    pub cells: Range<u16>,
    pub class: Class,
    pub reg: Reg,
    /// Which source it is part of.
    pub operand: u8,
}

impl Access {
    pub fn of(gpu: &Gpu, func: &Function, place: Place, operand: usize) -> Option<Access> {
        let (class, regs) = func.regs_of(place)?;
        Some(Access::of_regs(gpu, class, regs, operand))
    }

    pub fn of_regs(gpu: &Gpu, class: Class, regs: Range<u16>, operand: usize) -> Access {
        Access { reg: Reg(regs.start), cells: cell::of_regs(gpu, class, regs), class, operand: operand as u8 }
    }

    fn consts() -> Access {
        Access { cells: cell::CONSTS..cell::CONSTS + 1, class: Class::FULL, reg: Reg::NONE, operand: 0 }
    }

    pub fn overlaps(&self, other: &Access) -> bool {
        self.cells.start < other.cells.end && other.cells.start < self.cells.end
    }

    /// The register, unless this stands for the const file.
    pub fn register(&self) -> Option<Operand> {
        (self.reg != Reg::NONE).then(|| Operand::new(isa::Value::Reg(self.reg), self.class.half))
    }
}

/// Why an instruction waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An ALU result needs this many slots.
    Delay(u32),
    /// A queued result is awaited with these flags.
    Result(Flags),
    /// A queued instruction may not have read the register yet.
    Source,
}

/// The reason for a nop or a sync flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub cause: Cause,
    /// The instruction waited for; none for a prefetch.
    pub producer: Option<u32>,
    /// None for the const file.
    pub register: Option<Operand>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub id: LineId,
    pub instr: Instr,
    pub unit: Unit,
    pub reads: SmallVec<[Access; 3]>,
    pub writes: SmallVec<[Access; 1]>,
    /// The block that it may jump to.
    pub target: Option<usize>,
    pub origin: Origin,
    pub waits: Vec<Wait>,
    /// The immediates of a texture instruction, each with the source that it is part of.
    pub aliased: Vec<(usize, u32)>,
    /// A `kill` whose fibers may leave.
    pub terminates: bool,
    /// A bit for each source that nothing reads afterwards.
    pub dying: u8,
}

impl Line {
    /// An instruction that touches no register.
    pub fn bare(opcode: Opcode, flags: Flags, origin: Origin) -> Line {
        let instr = Instr { flags, ..Instr::bare(opcode) };
        let (reads, writes) = (SmallVec::new(), SmallVec::new());
        Line {
            id: 0,
            instr,
            unit: Unit::Control,
            reads,
            writes,
            target: None,
            origin,
            waits: Vec::new(),
            aliased: Vec::new(),
            terminates: false,
            dying: 0,
        }
    }

    pub fn nops(count: u32, origin: Origin) -> Line {
        let mut line = Line::bare(Opcode::Nop, Flags::empty(), origin);
        line.instr.repeat = count as u8 - 1;
        line
    }

    pub fn is(&self, opcode: Opcode) -> bool {
        self.instr.opcode == opcode
    }

    /// Appends the lines that an instruction takes, if any.
    pub fn append(lines: &mut Vec<Line>, inst: &Inst, func: &Function, gpu: &Gpu) {
        let Some(opcode) = inst.opcode() else { return };
        // A line is large, so it is filled in where it will stay.
        let index = lines.len();
        lines.push(Line::bare(opcode, inst.flags, inst.origin));
        let line = &mut lines[index];
        line.unit = Unit::of(inst, &func.values, gpu);
        line.terminates = inst.is(Opcode::Kill);
        line.instr.fields = inst.fields;
        if !inst.dsts.is_empty() {
            let half =
                inst.writes().next().map_or(inst.fields.ty.is_half(), |value| func.values[value].class.half);
            line.instr.dsts.push(Operand::new(locate(func, inst.dsts.iter().copied(), Reg::NONE), half));
            inst.dsts
                .iter()
                .filter_map(|&place| Access::of(gpu, func, place, 0))
                .for_each(|access| line.writes.push(access));
        }
        for (index, operand) in inst.operands().enumerate() {
            line.add_source(func, gpu, operand, index);
        }
        if let Some(address) = inst.address {
            line.reads.extend(Access::of(gpu, func, Place::Value(address), 0));
        }
        if opcode.writes_consts() {
            line.writes.push(Access::consts());
        }
        spell_implicit_operands(&mut line.instr, inst);
        let is_idle_move =
            inst.copied().is_some() && line.instr.dsts[0] == line.instr.srcs[0] && !line.instr.is_relative();
        if is_idle_move {
            lines.pop();
        } else {
            Line::add_companions(lines, index, gpu);
        }
    }

    fn add_source(&mut self, func: &Function, gpu: &Gpu, operand: &[Src], index: usize) {
        let value = locate(func, operand.iter().map(|src| src.place), Reg(0));
        let first = operand[0];
        if self.instr.opcode.category() == isa::Category::Texture {
            self.aliased.extend(operand.iter().filter_map(|src| Some((index, src.as_imm()?))));
        }
        self.instr.srcs.push(Operand { value, half: first.half, mods: first.mods });
        // An output has no stated length, so all four of its registers may be read.
        let is_output = matches!(self.instr.opcode, Opcode::End | Opcode::ChMask);
        let places = operand.iter().map(|src| src.place).chain(std::iter::repeat(Place::Nowhere));
        for (place, position) in places.zip(0..if is_output { 4 } else { operand.len() as u16 }) {
            let access = match (place, value) {
                // The hardware reads a hole like any other register.
                (Place::Nowhere, isa::Value::Reg(base)) => {
                    let file = if base.is_shared() { File::Shared } else { File::Fiber };
                    let reg = base.offset(position);
                    let exists = !is_output || reg.is_per_fiber();
                    exists.then(|| {
                        Access::of_regs(gpu, Class { file, half: first.half }, reg.0..reg.0 + 1, index)
                    })
                }
                (place, _) if place.is_const() => Some(Access::consts()),
                (place, _) => Access::of(gpu, func, place, index),
            };
            access.into_iter().for_each(|access| self.reads.push(access));
        }
    }

    /// Appends the instructions that must go with the line at `index`, which is the last.
    fn add_companions(lines: &mut Vec<Line>, index: usize, gpu: &Gpu) {
        let line = &mut lines[index];
        let origin = line.origin;
        let echo = |line: &Line| Line {
            instr: line.instr.clone(),
            ..Line::bare(Opcode::Nop, Flags::empty(), origin)
        };
        let ss_nop = || Line::bare(Opcode::Nop, Flags::SS, origin);
        match line.instr.opcode {
            Opcode::DsxPp | Opcode::DsyPp => {
                let mut second = echo(line);
                second.instr.fields.options |= Options::PROJECT;
                lines.push(second);
            }
            Opcode::Samgp0 => {
                let mut parts = [echo(line), line.clone(), line.clone()];
                let settings = [
                    (Opcode::Samgp1, Flags::empty()),
                    (Opcode::Samgp2, Flags::SY),
                    (Opcode::Samgp3, Flags::SY),
                ];
                parts
                    .iter_mut()
                    .zip(settings)
                    .for_each(|(part, settings)| (part.instr.opcode, part.instr.flags) = settings);
                lines.extend(parts);
            }
            Opcode::ResInfo | Opcode::ResInfoB => lines.push(ss_nop()),
            Opcode::Stsc if gpu.needs_doubled_stsc => {
                let again = line.clone();
                lines.extend([ss_nop(), again]);
            }
            Opcode::Shpe => line.instr.flags |= Flags::SS | Flags::SY,
            _ => {}
        }
    }

    /// `bary.f r63.x, 0, r0.x`, which only serves to carry `(ei)`.
    pub fn empty_varying_read(gpu: &Gpu, flags: Flags, origin: Origin) -> Line {
        let srcs = [Operand::imm(0), Operand::full(Reg(0))];
        let instr =
            Instr { flags, ..Instr::new(Opcode::BaryF, Fields::default(), [Operand::full(Reg::NONE)], srcs) };
        let reads = smallvec::smallvec![Access::of_regs(gpu, Class::FULL, 0..2, 1)];
        Line { instr, unit: Unit::Alu, reads, ..Line::bare(Opcode::Nop, flags, origin) }
    }
}

/// What an operand names, given its scalars; `absent` if none of them is anywhere.
pub fn locate(func: &Function, places: impl Iterator<Item = Place>, absent: Reg) -> isa::Value {
    let mut located = places.zip(0..).filter_map(|(place, position): (Place, u16)| {
        Some(match place {
            Place::Nowhere => return None,
            Place::Imm(bits) => isa::Value::Imm(bits),
            Place::Const(word) => isa::Value::Const(word),
            Place::RelativeConst(offset) => isa::Value::RelativeConst(offset),
            Place::Element { offset, relative: true, .. } => {
                isa::Value::RelativeReg(func.regs_of(place)?.1.start as i16 + offset)
            }
            Place::Value(_) | Place::Element { .. } => {
                isa::Value::Reg(Reg(func.regs_of(place)?.1.start - position))
            }
        })
    });
    located.next().unwrap_or(isa::Value::Reg(absent))
}

/// Drops the operands that the IR needs for liveness but the encoding has no place for.
pub fn spell_implicit_operands(instr: &mut Instr, inst: &Inst) {
    match instr.opcode {
        Opcode::End | Opcode::ChMask => instr.srcs.clear(),
        Opcode::MovS if inst.address.is_some() => instr.srcs.push(Operand::half(Reg::A0)),
        Opcode::CmpsF | Opcode::CmpsS | Opcode::CmpsU if instr.fields.has(Options::SCALAR) => {
            instr.fields.options -= Options::SCALAR;
            instr.dsts.iter_mut().for_each(|dst| dst.mods |= isa::Mods::UNIFORM);
        }
        Opcode::BrcstActive => instr.srcs.truncate(1),
        Opcode::MovMsk => instr.repeat = inst.dsts.len() as u8 - 1,
        // The data come after the place for the result.
        Opcode::AtomicB => {
            if let isa::Value::Reg(reg) = &mut instr.srcs[2].value {
                *reg = reg.offset(instr.fields.ty.bits() as u16 / 32);
            }
        }
        _ => {}
    }
}
