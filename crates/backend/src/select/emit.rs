//! Appending instructions to the current block.

use isa::{Cond, Fields, Opcode, Round, Type};

use super::{Selector, Vector};
use crate::ir::{Class, Inst, Place, Src, Value, ValueInfo, new_value};

pub fn unsigned(half: bool) -> Type {
    if half { Type::U16 } else { Type::U32 }
}

/// The machine type of a NIR type; booleans and bytes count as the halves that hold them.
pub fn machine_type(base: nir::BaseType, half: bool) -> Type {
    match (base, half) {
        (nir::BaseType::Float, true) => Type::F16,
        (nir::BaseType::Float, false) => Type::F32,
        (nir::BaseType::Int, true) => Type::S16,
        (nir::BaseType::Int, false) => Type::S32,
        _ => unsigned(half),
    }
}

impl Selector<'_> {
    pub(super) fn inst(&self, opcode: Opcode, fields: Fields) -> Inst {
        Inst::machine(opcode, fields, self.origin)
    }

    pub(super) fn push(&mut self, inst: Inst) {
        let insts = &mut self.func.blocks[self.block].insts;
        if let Some(value) = inst.result() {
            self.definitions[value] = Some((self.block, insts.len() as u32));
        }
        insts.push(inst);
    }

    pub(super) fn definition(&self, src: Src) -> Option<(crate::ir::BlockId, &Inst)> {
        let (block, index) = self.definitions[src.place.scalar()?]?;
        Some((block, &self.func.blocks[block].insts[index as usize]))
    }

    /// Appends an instruction with one new result.
    pub(super) fn push_into(&mut self, inst: Inst, class: Class) -> Value {
        let value = new_value(&mut self.func.values, class);
        self.push(inst.writing(Place::Value(value)));
        value
    }

    pub(super) fn push_scalar(&mut self, inst: Inst, half: bool) -> Src {
        Src::value(self.push_into(inst, Class::fiber(half)), half)
    }

    /// Appends an instruction with `count` new results.
    pub(super) fn push_vector(&mut self, mut inst: Inst, count: usize, half: bool) -> Vector {
        let results = self.new_vector(count, Class::fiber(half));
        inst.dsts.extend(results.iter().map(|src| src.place));
        self.push(inst);
        results
    }

    pub(super) fn new_vector(&mut self, count: usize, class: Class) -> Vector {
        (0..count).map(|_| Src::value(new_value(&mut self.func.values, class), class.half)).collect()
    }

    /// Registers that may be written many times. Their life starts here.
    pub(super) fn new_array(&mut self, class: Class, len: u16) -> Value {
        let array = self.func.values.push(ValueInfo { class, len, reg: None });
        self.push(Inst::undef(array, self.origin));
        array
    }

    pub(super) fn alu_inst(&self, opcode: Opcode, srcs: &[Src]) -> Inst {
        let mut inst = self.inst(opcode, Fields::default());
        inst.srcs.extend_from_slice(srcs);
        inst
    }

    /// An ALU operation whose result is as wide as its first source.
    pub(super) fn op(&mut self, opcode: Opcode, srcs: &[Src]) -> Src {
        self.push_scalar(self.alu_inst(opcode, srcs), srcs[0].half)
    }

    pub(super) fn compare(&mut self, opcode: Opcode, cond: Cond, a: Src, b: Src) -> Src {
        let inst = self.inst(opcode, Fields { cond, ..Fields::default() }).reading(a).reading(b);
        self.push_scalar(inst, self.gpu.half_bools)
    }

    pub(super) fn copy(&mut self, src: Src) -> Src {
        let inst = Inst::copy(Place::Nowhere, src, self.origin);
        self.push_scalar(Inst { dsts: Default::default(), ..inst }, src.half)
    }

    pub(super) fn convert(&mut self, src: Src, from: Type, to: Type) -> Src {
        self.convert_rounding(src, from, to, Round::Zero)
    }

    pub(super) fn convert_rounding(&mut self, src: Src, from: Type, to: Type, round: Round) -> Src {
        let inst = self.inst(Opcode::Mov, Fields { round, ..Fields::convert(from, to) }).reading(src);
        self.push_scalar(inst, to.is_half())
    }

    /// Zero-extends or cuts.
    pub(super) fn resize(&mut self, src: Src, half: bool) -> Src {
        match src.as_imm() {
            Some(bits) => Src::imm(bits, half),
            None if src.half == half => src,
            None => self.convert(src, unsigned(src.half), unsigned(half)),
        }
    }

    pub(super) fn resize_all(&mut self, vector: Vector, half: bool) -> Vector {
        vector.into_iter().map(|src| if src.half == half { src } else { self.resize(src, half) }).collect()
    }

    pub(super) fn add_imm(&mut self, src: Src, addend: u32) -> Src {
        match src.as_imm() {
            Some(bits) => Src::imm(bits.wrapping_add(addend), src.half),
            None if addend == 0 => src,
            None => self.op(Opcode::AddU, &[src, Src::imm(addend, src.half)]),
        }
    }

    /// Loads `a0.x`.
    pub(super) fn index_register(&mut self, index: Src) -> Value {
        if let Some(&known) = self.addresses.get(&(self.block, index.place)) {
            return known;
        }
        let narrow = if index.half { index } else { self.convert(index, Type::U32, Type::S16) };
        let address = self.push_into(
            self.inst(Opcode::Mov, Fields::convert(Type::S16, Type::S16)).reading(narrow),
            Class::A0,
        );
        self.addresses.insert((self.block, index.place), address);
        address
    }

    /// Loads `a1.x`.
    pub(super) fn a1(&mut self, bits: u32) -> Value {
        let inst =
            self.inst(Opcode::Mov, Fields::convert(Type::U16, Type::U16)).reading(Src::imm(bits, true));
        self.push_into(inst, Class::A1)
    }
}
