//! A fault that can be put into any pass, to test the tools that find faults: each exclusive or becomes an or.

use isa::{Instr, Opcode};
use nir::AluOp;

use crate::ir::{Function, Op};

pub fn nir(shader: &mut nir::Shader) {
    let operations = shader.entry_mut().insts.values_mut().filter_map(nir::Inst::as_alu_mut);
    operations.filter(|alu| alu.op == AluOp::Ixor).for_each(|alu| alu.op = AluOp::Ior);
}

pub fn ir3(func: &mut Function) {
    func.insts_mut().filter(|inst| inst.is(Opcode::XorB)).for_each(|inst| inst.op = Op::Machine(Opcode::OrB));
}

pub fn code(code: &mut [Instr]) {
    code.iter_mut().filter(|instr| instr.opcode == Opcode::XorB).for_each(|instr| instr.opcode = Opcode::OrB);
}
