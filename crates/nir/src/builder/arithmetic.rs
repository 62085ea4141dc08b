//! Conversions by size, and arithmetic with an immediate that leaves out what does nothing.

use super::Builder;
use crate::ir::{Operand, Value};
use crate::number;
use crate::ops::{AluOp, AluType, BaseType};

impl Builder<'_> {
    /// Converts a number of the base type `from`. Nothing is built if the bits would stay the same.
    pub fn convert(&mut self, x: impl Into<Operand>, from: BaseType, to: AluType) -> Value {
        let x = x.into();
        let is_integer = |base| matches!(base, BaseType::Int | BaseType::Uint);
        if self.operand_def(x).bit_size == to.bits
            && (from == to.base || is_integer(from) && is_integer(to.base))
        {
            return self.value(x);
        }
        match AluOp::conversion(from, to) {
            Some(op) => self.alu(op, &[x]),
            None => self.alu_imm(if from == BaseType::Float { AluOp::Fneu } else { AluOp::Ine }, x, 0),
        }
    }

    pub fn i2i(&mut self, x: impl Into<Operand>, bit_size: u8) -> Value {
        self.convert(x, BaseType::Int, AluType::new(BaseType::Int, bit_size))
    }

    pub fn u2u(&mut self, x: impl Into<Operand>, bit_size: u8) -> Value {
        self.convert(x, BaseType::Uint, AluType::new(BaseType::Uint, bit_size))
    }

    pub fn f2f(&mut self, x: impl Into<Operand>, bit_size: u8) -> Value {
        self.convert(x, BaseType::Float, AluType::new(BaseType::Float, bit_size))
    }

    pub fn b2f(&mut self, x: impl Into<Operand>, bit_size: u8) -> Value {
        self.convert(x, BaseType::Bool, AluType::new(BaseType::Float, bit_size))
    }

    pub fn b2i(&mut self, x: impl Into<Operand>, bit_size: u8) -> Value {
        self.convert(x, BaseType::Bool, AluType::new(BaseType::Int, bit_size))
    }

    /// `op(x, immediate)`, with the immediate at the size that `op` needs. A constant `x` is folded.
    pub fn alu_imm(&mut self, op: AluOp, x: impl Into<Operand>, immediate: i64) -> Value {
        let x = x.into();
        let def = self.operand_def(x);
        let info = op.info();
        let bits = if info.inputs[1].ty.bits == 0 { def.bit_size } else { info.inputs[1].ty.bits };
        let raw = immediate as u64 & number::mask(bits);
        if let (1, 0, Some(constant)) = (def.components, info.output.ty.bits, self.constant(x.src.channel(0)))
        {
            return self.imm(op.evaluate_binary(constant, raw, def.bit_size), def.bit_size);
        }
        let immediate = self.imm(raw, bits);
        self.alu(op, &[x, immediate.into()])
    }

    /// [`Self::alu_imm`], or just `x` if the immediate is the operation's `neutral` one.
    fn unless_neutral(&mut self, op: AluOp, x: Operand, immediate: i64, neutral: i64) -> Value {
        let differs = (immediate ^ neutral) as u64 & number::mask(self.operand_def(x).bit_size) != 0;
        if differs { self.alu_imm(op, x, immediate) } else { self.value(x) }
    }

    pub fn iadd_imm(&mut self, x: impl Into<Operand>, addend: i64) -> Value {
        self.unless_neutral(AluOp::Iadd, x.into(), addend, 0)
    }

    /// Multiplies, by a shift if `factor` is a power of two.
    pub fn imul_imm(&mut self, x: impl Into<Operand>, factor: i64) -> Value {
        let x = x.into();
        let def = self.operand_def(x);
        match factor as u64 & number::mask(def.bit_size) {
            0 => self.zero(def),
            power if power.is_power_of_two() => self.ishl_imm(x, power.ilog2()),
            _ => self.alu_imm(AluOp::Imul, x, factor),
        }
    }

    pub fn iand_imm(&mut self, x: impl Into<Operand>, mask: i64) -> Value {
        self.unless_neutral(AluOp::Iand, x.into(), mask, -1)
    }

    pub fn ior_imm(&mut self, x: impl Into<Operand>, mask: i64) -> Value {
        self.unless_neutral(AluOp::Ior, x.into(), mask, 0)
    }

    pub fn ishl_imm(&mut self, x: impl Into<Operand>, count: u32) -> Value {
        self.unless_neutral(AluOp::Ishl, x.into(), count.into(), 0)
    }

    pub fn ishr_imm(&mut self, x: impl Into<Operand>, count: u32) -> Value {
        self.unless_neutral(AluOp::Ishr, x.into(), count.into(), 0)
    }

    pub fn ushr_imm(&mut self, x: impl Into<Operand>, count: u32) -> Value {
        self.unless_neutral(AluOp::Ushr, x.into(), count.into(), 0)
    }

    pub fn ieq_imm(&mut self, x: impl Into<Operand>, other: i64) -> Value {
        self.alu_imm(AluOp::Ieq, x, other)
    }

    pub fn ine_imm(&mut self, x: impl Into<Operand>, other: i64) -> Value {
        self.alu_imm(AluOp::Ine, x, other)
    }

    pub fn fadd_imm(&mut self, x: impl Into<Operand>, addend: f64) -> Value {
        let x = x.into();
        self.alu_imm(AluOp::Fadd, x, number::from_float(addend, self.operand_def(x).bit_size) as i64)
    }

    pub fn fmul_imm(&mut self, x: impl Into<Operand>, factor: f64) -> Value {
        let x = x.into();
        self.alu_imm(AluOp::Fmul, x, number::from_float(factor, self.operand_def(x).bit_size) as i64)
    }
}
