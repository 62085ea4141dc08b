//! Integer operations with two results, and integer dot products.

use nir::{AluOp, AluType, BaseType, Value};
use spv::Op;

use super::{Body, Object, Translated};
use crate::instruction::Instruction;
use crate::{Result, malformed};

impl Body<'_, '_, '_, '_> {
    pub(super) fn wide_integer(&mut self, instruction: &Instruction) -> Translated {
        use BaseType::{Int, Uint};
        let (low, high) = match instruction.op {
            Op::IAddCarry => (AluOp::Iadd, AluOp::UaddCarry),
            Op::ISubBorrow => (AluOp::Isub, AluOp::UsubBorrow),
            Op::UMulExtended => (AluOp::Imul, AluOp::UmulHigh),
            Op::SMulExtended => (AluOp::Imul, AluOp::ImulHigh),
            Op::SDot | Op::SDotAccSat => return self.dot_product(instruction, [Int, Int]).map(Some),
            Op::UDot | Op::UDotAccSat => return self.dot_product(instruction, [Uint, Uint]).map(Some),
            Op::SUDot | Op::SUDotAccSat => return self.dot_product(instruction, [Int, Uint]).map(Some),
            _ => return Ok(None),
        };
        let [x, y] = instruction.operands()?;
        let operands = [self.vector(x)?.into(), self.vector(y)?.into()];
        Ok(Some(Object::pair(self.b.alu(low, &operands), self.b.alu(high, &operands))))
    }

    fn dot_product(&mut self, instruction: &Instruction, signs: [BaseType; 2]) -> Result<Object> {
        let (([x, y], rest), (def, _)) = (instruction.split()?, self.reader.vector_type(instruction.ty)?);
        let saturates = matches!(instruction.op, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat);
        let addend = rest.first().filter(|_| saturates).map(|&id| self.numbers(id, 1)).transpose()?;
        let width = self.width(x)?;
        let mut factors = [self.numbers(x, width)?, self.numbers(y, width)?];
        let (b, is_unsigned) = (&mut *self.b, signs[0] == BaseType::Uint);
        let shape = factors.map(|factor| (width, b.bit_size(factor)));
        if def.bit_size == 1 || shape[0] != shape[1] || width == 1 && shape[0].1 != 32 {
            return Err(malformed("the operands of a dot product do not fit"));
        }
        if def.bit_size == 32 && matches!(shape[0], (1, 32) | (4, 8)) {
            let [x, y] = factors.map(|factor| b.pack_bits(factor));
            let start = addend.unwrap_or_else(|| b.imm_u32(0));
            return Ok(Object::Vector(
                b.alu(packed_dot(signs, saturates), &[x.into(), y.into(), start.into()]),
            ));
        }
        if width == 1 {
            factors = factors.map(|factor| b.unpack_bits(factor, 8));
        }
        let [x, y] = [0, 1].map(|i| b.convert(factors[i], signs[i], AluType::new(signs[i], def.bit_size)));
        let products = b.imul(x, y);
        let first: Value = b.value(products.channel(0));
        let sum = b.channels(products).skip(1).fold(first, |sum, product| b.iadd(sum, product));
        Ok(Object::Vector(match addend {
            Some(addend) if is_unsigned => b.uadd_sat(sum, addend),
            Some(addend) => b.iadd_sat(sum, addend),
            None => sum,
        }))
    }
}

fn packed_dot(signs: [BaseType; 2], saturates: bool) -> AluOp {
    let [plain, saturating] = match signs {
        [BaseType::Uint, _] => [AluOp::Udot4x8Uadd, AluOp::Udot4x8UaddSat],
        [_, BaseType::Uint] => [AluOp::Sudot4x8Iadd, AluOp::Sudot4x8IaddSat],
        _ => [AluOp::Sdot4x8Iadd, AluOp::Sdot4x8IaddSat],
    };
    if saturates { saturating } else { plain }
}
