//! The registers and consts that each instruction reads and writes.

use std::ops::Range;

use launch::{CONST_WORDS, Slot};
use smallvec::SmallVec;

use super::{Cell, Name, Timing};
use crate::{Category, Gpu, Instr, Mods, Opcode, Operand, Options, Output, Program, Reg, Value};

/// One register, in one slot of an instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub name: Name,
    pub cell: Cell,
    pub repetition: u16,
    /// The number of the operand.
    pub operand: usize,
    /// `a0.x` picks the register. We know only that the one named is in the array.
    pub relative: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Accesses {
    pub timing: Timing,
    pub reads: SmallVec<[Access; 4]>,
    pub writes: SmallVec<[Access; 2]>,
    pub const_reads: SmallVec<[u16; 4]>,
    pub const_writes: Range<u16>,
    /// It lies between `predt` or `predf` and `prede`, so its writes may not happen.
    pub is_predicated: bool,
}

/// The registers that hold inputs or prefetched texels at the first instruction.
pub fn input_registers(program: &Program) -> impl Iterator<Item = Name> {
    let inputs = program.live_inputs.iter().map(|input| (input.reg, input.half, input.mask));
    let prefetches = program.prefetches.iter().map(|fetch| (fetch.reg, fetch.half, fetch.wrmask));
    inputs.chain(prefetches).flat_map(|(reg, half, mask)| Name { reg, half }.masked(mask.into()))
}

/// The registers that `end` may read for an output. A listing does not say how many components are in use.
pub fn output_registers(output: Output) -> impl Iterator<Item = Name> {
    const SCALARS: [Slot; 13] = [
        Slot::DEPTH,
        Slot::STENCIL,
        Slot::SAMPLE_MASK,
        Slot::PSIZ,
        Slot::LAYER,
        Slot::VIEWPORT,
        Slot::VIEW_INDEX,
        Slot::PRIMITIVE_ID,
        Slot::PRIMITIVE_SHADING_RATE,
        Slot::GS_HEADER,
        Slot::GS_VERTEX_FLAGS,
        Slot::TCS_HEADER,
        Slot::REL_PATCH_ID,
    ];
    let mask = if SCALARS.contains(&output.slot) { 0b1 } else { 0b1111 };
    Name { reg: output.reg, half: output.half }.masked(mask).filter(|name| name.reg.is_per_fiber())
}

impl Accesses {
    pub fn of_each(program: &Program, gpu: &Gpu) -> Vec<Accesses> {
        let mut walk = Walk { program, gpu, aliases: Vec::new(), a1: None, is_predicated: false };
        program.unpadded_code().iter().map(|instr| walk.next(instr)).collect()
    }
}

/// Goes through the code in order, with what earlier instructions have set up for later ones.
struct Walk<'a> {
    program: &'a Program,
    gpu: &'a Gpu,
    aliases: Vec<(Name, Operand)>,
    /// The immediate that was last put into `a1.x`.
    a1: Option<u16>,
    is_predicated: bool,
}

impl Walk<'_> {
    fn next(&mut self, instr: &Instr) -> Accesses {
        let mut found = Accesses {
            timing: Timing::of(instr, self.gpu),
            reads: SmallVec::new(),
            writes: SmallVec::new(),
            const_reads: SmallVec::new(),
            const_writes: self.const_writes(instr),
            is_predicated: self.is_predicated,
        };
        if matches!(instr.opcode, Opcode::PredT | Opcode::PredF | Opcode::PredE) {
            self.is_predicated = instr.opcode != Opcode::PredE;
        }
        match (instr.opcode, &*instr.dsts, &*instr.srcs) {
            (Opcode::AliasTex, &[Operand { value: Value::Reg(reg), half, .. }], &[source]) => {
                self.aliases.push((Name { reg, half }, source));
            }
            (Opcode::End | Opcode::ChMask, ..) => self.read_outputs(&mut found),
            _ => {
                self.add_reads(instr, &mut found);
                self.add_writes(instr, &mut found);
            }
        }
        if instr.opcode.category() == Category::Texture {
            self.aliases.clear();
        }
        if found.writes.iter().any(|write| write.name.reg == Reg::A1) {
            self.a1 = instr
                .srcs
                .first()
                .and_then(|src| if let Value::Imm(bits) = src.value { Some(bits as u16) } else { None });
        }
        found
    }

    fn access(&self, name: Name, repetition: u16, operand: usize, relative: bool) -> Option<Access> {
        Some(Access { name, cell: name.cell(self.gpu)?, repetition, operand, relative })
    }

    fn read_outputs(&self, found: &mut Accesses) {
        let names = self.program.outputs.iter().flat_map(|&output| output_registers(output));
        found.reads.extend(names.filter_map(|name| self.access(name, 0, 0, false)));
    }

    fn add_reads(&self, instr: &Instr, found: &mut Accesses) {
        // With no destination an instruction only warms a cache or releases the varyings, whatever it reads.
        let is_dummy = instr.dsts.first().is_some_and(|dst| dst.reg() == Some(Reg::NONE));
        let ignores_sources = is_dummy && (instr.opcode == Opcode::BaryF || instr.opcode == Opcode::Sam);
        for (number, &src) in instr
            .srcs
            .iter()
            .enumerate()
            .filter(|&(number, _)| !ignores_sources || number > 0 && instr.opcode == Opcode::Sam)
        {
            for (repetition, component) in self.components_read(instr, number, src) {
                self.add_read(found, src, component, repetition, number);
            }
        }
        let implicit = [(instr.is_relative(), Name::A0), (instr.reads_a1(), Name::A1)];
        let kept = instr.dsts.first().filter(|_| instr.opcode == Opcode::BrcstActive);
        let kept = kept.and_then(|dst| Some(Name { reg: dst.reg()?, half: dst.half }));
        let names = implicit.into_iter().filter_map(|(is_read, name)| is_read.then_some(name)).chain(kept);
        found.reads.extend(names.filter_map(|name| self.access(name, 0, 0, false)));
    }

    /// Each repetition that reads a source, with the component that it reads.
    fn components_read(&self, instr: &Instr, number: usize, src: Operand) -> SmallVec<[(u16, u16); 4]> {
        match (instr.opcode, instr.opcode.category()) {
            (Opcode::Swz | Opcode::Gat, _) => [(number as u16, 0)].into_iter().collect(),
            (Opcode::Sct, _) => (0..4).map(|i| (i, i)).collect(),
            (opcode, _) if instr.may_access_byte(self.gpu) && opcode.info().srcs[number] == "data" => {
                [(0, 0)].into_iter().collect()
            }
            (_, Category::Texture | Category::Memory) => {
                (0..instr.src_len(number, self.gpu)).map(|i| (0, i)).collect()
            }
            (opcode, _) => {
                let width = if opcode == Opcode::BaryF && number == 1 { 2 } else { 1 };
                let step = u16::from(src.has(Mods::REPEAT));
                // Mesa's code has a repeated `bary.f` first read `j` in its second slot.
                let slot = move |i: u16, word: u16| i.max(word).min(instr.repeat.into());
                (0..=u16::from(instr.repeat))
                    .flat_map(|i| (0..width).map(move |word| (slot(i, word), i * step + word)))
                    .collect()
            }
        }
    }

    fn add_read(&self, found: &mut Accesses, src: Operand, component: u16, repetition: u16, number: usize) {
        let alias = src.reg().and_then(|reg| {
            let name = Name { reg, half: src.half }.offset(component);
            self.aliases.iter().rev().find(|(alias, _)| *alias == name)
        });
        let (src, component) = alias.map_or((src, component), |&(_, source)| (source, 0));
        match src.value {
            Value::Const(word) => found.const_reads.push(word + component),
            _ => found.reads.extend(
                named(src, component)
                    .and_then(|name| self.access(name, repetition, number, src.is_relative())),
            ),
        }
    }

    fn add_writes(&self, instr: &Instr, found: &mut Accesses) {
        let is_repeated = instr.opcode.is_alu() || instr.opcode.category() == Category::Sfu;
        for (number, &dst) in instr.dsts.iter().enumerate() {
            for component in (0..32).filter(|i| instr.dst_mask() >> i & 1 == 1) {
                let repetition = if is_repeated { component + number as u16 } else { 0 };
                found.writes.extend(
                    named(dst, component)
                        .and_then(|name| self.access(name, repetition, number, dst.is_relative())),
                );
            }
        }
    }

    /// The whole file, if the place is not known.
    fn const_writes(&self, instr: &Instr) -> Range<u16> {
        let fields = &instr.fields;
        let words = match instr.opcode {
            Opcode::Stc | Opcode::Stsc => fields.count,
            Opcode::LdcK | Opcode::LdgK => fields.count.saturating_mul(4),
            _ => return 0..0,
        };
        let base = if instr.opcode == Opcode::LdcK || fields.has(Options::A1) { self.a1 } else { Some(0) };
        let first = base.map(|base| base.saturating_add(fields.const_dst));
        first.map_or(0..CONST_WORDS as u16, |first| first..first.saturating_add(words))
    }
}

fn named(operand: Operand, component: u16) -> Option<Name> {
    let reg = match operand.value {
        Value::Reg(reg) => reg,
        Value::RelativeReg(offset) => {
            Some(Reg(u16::try_from(offset).ok()?)).filter(|reg| reg.is_per_fiber())?
        }
        _ => return None,
    };
    Some(Name { reg, half: operand.half }.offset(component))
}
