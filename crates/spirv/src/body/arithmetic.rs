//! The operations that work on each component alike: arithmetic, comparisons, conversions and derivatives.

use nir::{AluFlags, AluOp, AluType, BaseType, Def, IntrinsicOp, Operand, Value};
use spv::{Decoration, FPRoundingMode, Op};

use super::{Body, Object, Translated};
use crate::instruction::{Id, Instruction};
use crate::{Result, malformed};

/// The NIR operation that means the same, with its operands in the same order.
fn counterpart(op: Op) -> Option<AluOp> {
    use AluOp::*;
    Some(match op {
        Op::FNegate => Fneg,
        Op::FAdd => Fadd,
        Op::FSub => Fsub,
        Op::FMul => Fmul,
        Op::FDiv => Fdiv,
        Op::FRem => Frem,
        Op::FMod => Fmod,
        Op::FmaKHR => FfmaFused,
        Op::QuantizeToF16 => Fquantize2f16,
        Op::SNegate => Ineg,
        Op::IAdd => Iadd,
        Op::ISub => Isub,
        Op::IMul => Imul,
        Op::UDiv => Udiv,
        Op::SDiv => Idiv,
        Op::UMod => Umod,
        Op::SRem => Irem,
        Op::SMod => Imod,
        Op::Not | Op::LogicalNot => Inot,
        Op::BitwiseAnd | Op::LogicalAnd => Iand,
        Op::BitwiseOr | Op::LogicalOr => Ior,
        Op::BitwiseXor => Ixor,
        Op::ShiftLeftLogical => Ishl,
        Op::ShiftRightLogical => Ushr,
        Op::ShiftRightArithmetic => Ishr,
        Op::BitFieldInsert => BitfieldInsert,
        Op::BitFieldSExtract => IbitfieldExtract,
        Op::BitFieldUExtract => UbitfieldExtract,
        Op::BitReverse => BitfieldReverse,
        Op::BitCount => BitCount,
        Op::IEqual | Op::LogicalEqual => Ieq,
        Op::INotEqual | Op::LogicalNotEqual => Ine,
        Op::ULessThan => Ult,
        Op::SLessThan => Ilt,
        Op::UGreaterThanEqual => Uge,
        Op::SGreaterThanEqual => Ige,
        Op::FOrdEqual => Feq,
        Op::FUnordEqual => Fequ,
        Op::FOrdNotEqual => Fneo,
        Op::FUnordNotEqual => Fneu,
        Op::FOrdLessThan => Flt,
        Op::FUnordLessThan => Fltu,
        Op::FOrdGreaterThanEqual => Fge,
        Op::FUnordGreaterThanEqual => Fgeu,
        _ => return None,
    })
}

/// The comparison that means the same with its operands swapped.
fn mirror(op: Op) -> Option<AluOp> {
    Some(match op {
        Op::UGreaterThan => AluOp::Ult,
        Op::SGreaterThan => AluOp::Ilt,
        Op::ULessThanEqual => AluOp::Uge,
        Op::SLessThanEqual => AluOp::Ige,
        Op::FOrdGreaterThan => AluOp::Flt,
        Op::FUnordGreaterThan => AluOp::Fltu,
        Op::FOrdLessThanEqual => AluOp::Fge,
        Op::FUnordLessThanEqual => AluOp::Fgeu,
        _ => return None,
    })
}

/// What a conversion reads its operand as, and what it makes.
fn conversion(op: Op) -> Option<[BaseType; 2]> {
    use BaseType::*;
    Some(match op {
        Op::ConvertFToU => [Float, Uint],
        Op::ConvertFToS => [Float, Int],
        Op::ConvertSToF => [Int, Float],
        Op::ConvertUToF => [Uint, Float],
        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => [Uint, Uint],
        Op::SConvert => [Int, Int],
        Op::FConvert => [Float, Float],
        _ => return None,
    })
}

/// The derivatives whose absolute values are added up, if there are two.
fn derivatives(op: Op) -> Option<&'static [IntrinsicOp]> {
    use IntrinsicOp::*;
    Some(match op {
        Op::DPdx => &[Ddx],
        Op::DPdy => &[Ddy],
        Op::DPdxFine => &[DdxFine],
        Op::DPdyFine => &[DdyFine],
        Op::DPdxCoarse => &[DdxCoarse],
        Op::DPdyCoarse => &[DdyCoarse],
        Op::Fwidth => &[Ddx, Ddy],
        Op::FwidthFine => &[DdxFine, DdyFine],
        Op::FwidthCoarse => &[DdxCoarse, DdyCoarse],
        _ => return None,
    })
}

impl Body<'_, '_, '_, '_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Translated {
        if let Some(op) = counterpart(instruction.op) {
            return self.componentwise(instruction, op, instruction.words).map(Some);
        }
        if let Some(op) = mirror(instruction.op) {
            let [left, right] = instruction.operands()?;
            return self.componentwise(instruction, op, &[right, left]).map(Some);
        }
        let value = match (instruction.op, conversion(instruction.op), derivatives(instruction.op)) {
            (_, Some([from, to]), _) => self.convert(instruction, from, to)?,
            (_, _, Some(ops)) => self.derivative(instruction, ops)?,
            (Op::Bitcast, ..) => self.bitcast(instruction)?,
            (Op::Any | Op::All, ..) => {
                let (vector, b) = (self.vector(instruction.operands::<1>()?[0])?, &mut *self.b);
                let (op, first) = (
                    if instruction.op == Op::Any { AluOp::Ior } else { AluOp::Iand },
                    b.value(vector.channel(0)),
                );
                b.channels(vector)
                    .skip(1)
                    .fold(first, |so_far, next| b.alu(op, &[so_far.into(), next.into()]))
            }
            (Op::IsNan | Op::IsInf, ..) => {
                let components = self.reader.vector_type(instruction.ty)?.0.components;
                let (x, b) = (self.floats(instruction.operands::<1>()?[0], components)?, &mut *self.b);
                b.flags |= AluFlags::EXACT;
                if instruction.op == Op::IsNan {
                    b.fneu(x, x)
                } else {
                    let (size, infinity) = (b.fabs(x), b.imm_float(f64::INFINITY, b.bit_size(x)));
                    b.feq(size, infinity)
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(Object::Vector(value)))
    }

    /// One NIR operation. Where that fixes the size of an integer and SPIR-V does not, the integer is converted.
    pub(super) fn componentwise(
        &mut self,
        instruction: &Instruction,
        op: AluOp,
        operands: &[Id],
    ) -> Result<Object> {
        let (info, (def, _)) = (op.info(), self.reader.vector_type(instruction.ty)?);
        if operands.len() != info.inputs.len() {
            return Err(malformed(format_args!("`{}` takes {} operands", info.name, info.inputs.len())));
        }
        let build = |body: &mut Self| {
            let mut sources = Vec::<Operand>::new();
            for (&id, input) in operands.iter().zip(info.inputs) {
                let mut value = body.vector(id)?;
                let is_integer = matches!(input.ty.base, BaseType::Int | BaseType::Uint);
                if is_integer && input.ty.bits != 0 && body.b.bit_size(value) > 1 {
                    value = body.b.convert(value, input.ty.base, input.ty);
                }
                sources.push(value.into());
            }
            let mut result = body.b.alu(op, &sources);
            if matches!(info.output.ty.base, BaseType::Int | BaseType::Uint)
                && info.output.ty.bits != 0
                && def.bit_size > 1
            {
                result = body.b.i2i(result, def.bit_size);
            }
            Ok(Object::Vector(result))
        };
        let is_all_float = info.inputs.iter().all(|input| input.ty == AluType::new(BaseType::Float, 0));
        if is_all_float && op != AluOp::Fquantize2f16 {
            self.at_its_precision(instruction, build)
        } else {
            build(self)
        }
    }

    fn convert(&mut self, instruction: &Instruction, from: BaseType, to: BaseType) -> Result<Value> {
        let Def { components, bit_size, .. } = self.reader.vector_type(instruction.ty)?.0;
        let x = self.numbers(instruction.operands::<1>()?[0], components)?;
        if bit_size < if to == BaseType::Float { 16 } else { 8 } {
            return Err(malformed(format_args!("{} cannot give {bit_size} bits", instruction.name())));
        }
        let rounding = self.reader.module.decoration(instruction.id, Decoration::FPRoundingMode);
        Ok(
            match rounding
                .and_then(FPRoundingMode::from_u32)
                .filter(|_| instruction.op == Op::FConvert && bit_size == 16)
            {
                Some(FPRoundingMode::RTE) => self.b.f2f16_rtne(x),
                Some(FPRoundingMode::RTZ) => self.b.f2f16_rtz(x),
                Some(other) => return Err(crate::unsupported(format_args!("the rounding mode {other:?}"))),
                None => self.b.convert(x, from, AluType::new(to, bit_size)),
            },
        )
    }

    fn bitcast(&mut self, instruction: &Instruction) -> Result<Value> {
        let (x, (to, _)) =
            (self.vector(instruction.operands::<1>()?[0])?, self.reader.vector_type(instruction.ty)?);
        let (from, bits) = (self.b[x].def, |def: Def| u32::from(def.components) * u32::from(def.bit_size));
        match from.same_shape(to) {
            true => Ok(x),
            false if bits(from) == bits(to) && from.bit_size.min(to.bit_size) > 1 => {
                Ok(self.b.bitcast_vector(x, to.bit_size))
            }
            false => Err(malformed(format_args!("a {from} cannot be read as a {to}"))),
        }
    }

    fn derivative(&mut self, instruction: &Instruction, ops: &[IntrinsicOp]) -> Result<Value> {
        if !self.reader.shader.info.has_quads() {
            return Err(
                "derivatives need a fragment shader, or a compute shader with a derivative group".into()
            );
        }
        let def = self.float_type(instruction.ty)?;
        let (x, b) = (self.floats(instruction.operands::<1>()?[0], def.components)?, &mut *self.b);
        let slopes = Vec::from_iter(ops.iter().map(|&op| b.load(op, &[x], def)));
        let [across, down] = slopes[..] else { return Ok(slopes[0]) };
        let (across, down) = (b.fabs(across), b.fabs(down));
        Ok(b.fadd(across, down))
    }
}
