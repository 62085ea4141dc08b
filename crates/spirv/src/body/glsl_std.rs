//! The extended instructions: GLSL's built-in functions, which WGSL and HLSL use too.

use nir::{AluOp, Builder, IntrinsicOp, Value};
use spv::{GlslStd450Op as Function, Op};

use super::geometry::{Square, cross, dot};
use super::{Body, Object, Translated, transcendental};
use crate::instruction::{Id, Instruction};
use crate::pointer::Step;
use crate::{Result, malformed, unsupported};

fn counterpart(function: Function) -> Option<AluOp> {
    use AluOp::*;
    Some(match function {
        Function::Round | Function::RoundEven => FroundEven,
        Function::Trunc => Ftrunc,
        Function::FAbs => Fabs,
        Function::SAbs => Iabs,
        Function::FSign => Fsign,
        Function::SSign => Isign,
        Function::Floor => Ffloor,
        Function::Ceil => Fceil,
        Function::Fract => Ffract,
        Function::Sin => Fsin,
        Function::Cos => Fcos,
        Function::Pow => Fpow,
        Function::Exp2 => Fexp2,
        Function::Log2 => Flog2,
        Function::Sqrt => Fsqrt,
        Function::InverseSqrt => Frsq,
        Function::FMin | Function::NMin => Fmin,
        Function::FMax | Function::NMax => Fmax,
        Function::UMin => Umin,
        Function::UMax => Umax,
        Function::SMin => Imin,
        Function::SMax => Imax,
        Function::FMix => Flrp,
        Function::Fma => Ffma,
        Function::Ldexp => Ldexp,
        Function::PackSnorm4x8 => PackSnorm4x8,
        Function::PackUnorm4x8 => PackUnorm4x8,
        Function::PackSnorm2x16 => PackSnorm2x16,
        Function::PackUnorm2x16 => PackUnorm2x16,
        Function::PackHalf2x16 => PackHalf2x16,
        Function::PackDouble2x32 => Pack64From2x32,
        Function::UnpackSnorm4x8 => UnpackSnorm4x8,
        Function::UnpackUnorm4x8 => UnpackUnorm4x8,
        Function::UnpackSnorm2x16 => UnpackSnorm2x16,
        Function::UnpackUnorm2x16 => UnpackUnorm2x16,
        Function::UnpackHalf2x16 => UnpackHalf2x16,
        Function::UnpackDouble2x32 => Unpack64To2x32,
        Function::FindILsb => FindLsb,
        Function::FindSMsb => IfindMsb,
        Function::FindUMsb => UfindMsb,
        _ => return None,
    })
}

impl Body<'_, '_, '_, '_> {
    pub(super) fn extended(&mut self, instruction: &Instruction) -> Translated {
        if !matches!(instruction.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
            return Ok(None);
        }
        let ([set, number], words) = instruction.split()?;
        match (self.reader.module.string(set), Function::from_u32(number)) {
            ("GLSL.std.450", Some(function)) => {
                self.built_in(function, &Instruction { words, ..*instruction }).map(Some)
            }
            (set, _) if set.starts_with("NonSemantic.") => Ok(Some(Object::nothing())),
            (set, _) => Err(unsupported(format_args!("instruction {number} of the set `{set}`"))),
        }
    }

    fn built_in(&mut self, function: Function, call: &Instruction) -> Result<Object> {
        use Function::*;
        if let Some(op) = counterpart(function) {
            return self.componentwise(call, op, call.words);
        }
        match function {
            UClamp | SClamp => {
                let [x, low, high] = call.operands()?;
                let (x, low, high, b) =
                    (self.vector(x)?, self.vector(low)?, self.vector(high)?, &mut *self.b);
                let raised = if function == UClamp { b.umax(x, low) } else { b.imax(x, low) };
                Ok(Object::Vector(if function == UClamp {
                    b.umin(raised, high)
                } else {
                    b.imin(raised, high)
                }))
            }
            Modf | ModfStruct | Frexp | FrexpStruct => self.split_float(function, call),
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                self.interpolate(function, call)
            }
            Determinant | MatrixInverse => {
                let columns = self.columns(call.operands::<1>()?[0])?;
                let square = Square::new(self.b, &columns)?;
                Ok(if function == Determinant {
                    Object::Vector(square.determinant(self.b))
                } else {
                    square.inverse(self.b)
                })
            }
            _ => self.at_its_precision(call, |body| {
                let width = body.width(call.operands::<1>()?[0])?;
                // Only the ratio of `refract` is a scalar beside vectors.
                let width_of = |place| if function == Refract && place == 2 { 1 } else { width };
                let operands =
                    call.words.iter().enumerate().map(|(place, &id)| body.floats(id, width_of(place)));
                let operands: Vec<Value> = operands.collect::<Result<_>>()?;
                let value = formula(body.b, function, &operands);
                value
                    .map(Object::Vector)
                    .ok_or_else(|| malformed(format_args!("the operands of {function:?} do not fit")))
            }),
        }
    }

    /// `modf` and `frexp`, whose second result goes through a pointer or into a structure.
    fn split_float(&mut self, function: Function, call: &Instruction) -> Result<Object> {
        let ([x], rest) = call.split()?;
        let (x, b) = (self.width(x).and_then(|width| self.floats(x, width))?, &mut *self.b);
        let (first, second) = if matches!(function, Function::Modf | Function::ModfStruct) {
            let whole = b.ftrunc(x);
            (b.fsub(x, whole), whole)
        } else {
            (b.frexp_sig(x), b.frexp_exp(x))
        };
        let Some(&place) = rest.first() else { return Ok(Object::pair(first, second)) };
        let place = self.pointer(place)?;
        self.store(&place, &Object::Vector(second)).map(|()| Object::Vector(first))
    }

    fn interpolate(&mut self, function: Function, call: &Instruction) -> Result<Object> {
        let ([input], rest): ([Id; 1], _) = call.split()?;
        let (op, position) = match (function, rest) {
            (Function::InterpolateAtSample, &[sample]) => {
                (IntrinsicOp::InterpDerefAtSample, Some(self.words(sample, 1)?))
            }
            (Function::InterpolateAtOffset, &[offset]) => {
                (IntrinsicOp::InterpDerefAtOffset, Some(self.floats(offset, 2)?))
            }
            (Function::InterpolateAtCentroid, []) => (IntrinsicOp::InterpDerefAtCentroid, None),
            _ => return Err(call.too_short()),
        };
        let pointer = self.pointer(input)?;
        if pointer.path.iter().any(|step| matches!(step, Step::Index(_))) {
            return Err(unsupported("interpolating an input that is picked at run time"));
        }
        let (deref, def) = (self.deref(&pointer)?, self.def(pointer.ty)?);
        Ok(Object::Vector(self.b.load(op, &[&[deref], position.as_slice()].concat(), def)))
    }
}

/// The functions of floats that GLSL defines by a formula. `None` if the operands are not the function's.
fn formula(b: &mut Builder, function: Function, operands: &[Value]) -> Option<Value> {
    use Function::*;
    let bits = b.bit_size(*operands.first()?);
    Some(match (function, operands) {
        (Radians, &[x]) => b.fmul_imm(x, 1f64.to_radians()),
        (Degrees, &[x]) => b.fmul_imm(x, 1f64.to_degrees()),
        (FClamp | NClamp, &[x, low, high]) => {
            let raised = b.fmax(x, low);
            b.fmin(raised, high)
        }
        (Step, &[edge, x]) => {
            let is_past = b.fge(x, edge);
            b.b2f(is_past, bits)
        }
        (SmoothStep, &[start, end, x]) => {
            let (way, range) = (b.fsub(x, start), b.fsub(end, start));
            let share = b.fdiv(way, range);
            let t = b.fsat(share);
            let falling = b.fmul_imm(t, -2.0);
            let (square, factor) = (b.fmul(t, t), b.fadd_imm(falling, 3.0));
            b.fmul(square, factor)
        }
        (Length, &[x]) => length(b, x),
        (Distance, &[x, y]) => {
            let difference = b.fsub(x, y);
            length(b, difference)
        }
        (Normalize, &[x]) if b.components(x) == 1 => b.fsign(x),
        (Normalize, &[x]) => {
            let square = dot(b, x, x);
            let scale = b.frsq(square);
            b.fmul(x, scale)
        }
        (Cross, &[x, y]) if b.components(x) == 3 => cross(b, x, y),
        (FaceForward, &[normal, incident, reference]) => {
            let (cosine, zero) = (dot(b, reference, incident), b.imm_float(0.0, bits));
            let (faces, flipped) = (b.flt(cosine, zero), b.fneg(normal));
            b.bcsel(faces, normal, flipped)
        }
        (Reflect, &[incident, normal]) => {
            let cosine = dot(b, normal, incident);
            let distance = b.fmul_imm(cosine, -2.0);
            let along = b.fmul(normal, distance);
            b.fadd(incident, along)
        }
        (Refract, &[incident, normal, ratio]) => {
            let ratio = b.f2f(ratio, bits);
            refract(b, incident, normal, ratio)
        }
        _ => return transcendental::build(b, function, operands),
    })
}

fn length(b: &mut Builder, x: Value) -> Value {
    if b.components(x) == 1 {
        return b.fabs(x);
    }
    let square = dot(b, x, x);
    b.fsqrt(square)
}

/// Snell's law. A ray that is totally reflected gives zero.
fn refract(b: &mut Builder, incident: Value, normal: Value, ratio: Value) -> Value {
    let [zero, one] = [0.0, 1.0].map(|constant| b.imm_float(constant, b.bit_size(ratio)));
    let cosine = dot(b, normal, incident);
    let (cosine_squared, ratio_squared) = (b.fmul(cosine, cosine), b.fmul(ratio, ratio));
    let sine_squared = b.fsub(one, cosine_squared);
    let bent_sine_squared = b.fmul(ratio_squared, sine_squared);
    let bent_cosine_squared = b.fsub(one, bent_sine_squared);
    let (bent_cosine, scaled_cosine) = (b.fsqrt(bent_cosine_squared), b.fmul(ratio, cosine));
    let distance = b.fadd(scaled_cosine, bent_cosine);
    let (scaled, along) = (b.fmul(incident, ratio), b.fmul(normal, distance));
    let (bent, is_reflected) = (b.fsub(scaled, along), b.flt(bent_cosine_squared, zero));
    b.bcsel(is_reflected, zero, bent)
}
