//! Arithmetic, comparisons and conversions.

use isa::{Cond, Flags, Mods, Opcode, Options, Round, Type};
use nir::{Alu, AluOp, BaseType, Def};

use super::emit::{machine_type, unsigned};
use super::{Selector, Vector, words_in};
use crate::error::{Error, Result, require};
use crate::ir::Src;

/// The operations that are one instruction on the same sources.
fn direct(op: AluOp, half: bool) -> Option<Opcode> {
    let by_width = |full, narrow| if half { narrow } else { full };
    Some(match op {
        AluOp::Fadd => Opcode::AddF,
        AluOp::Fmul => Opcode::MulF,
        AluOp::Ffma => by_width(Opcode::MadF32, Opcode::MadF16),
        AluOp::Fmin => Opcode::MinF,
        AluOp::Fmax => Opcode::MaxF,
        AluOp::Fsign => Opcode::SignF,
        AluOp::Ffloor => Opcode::FloorF,
        AluOp::Fceil => Opcode::CeilF,
        AluOp::Ftrunc => Opcode::TruncF,
        AluOp::FroundEven => Opcode::RndNeF,
        AluOp::Frcp => Opcode::Rcp,
        AluOp::Fsqrt => Opcode::Sqrt,
        AluOp::Fsin => Opcode::Sin,
        AluOp::Fcos => Opcode::Cos,
        AluOp::Frsq => by_width(Opcode::Rsq, Opcode::HRsq),
        AluOp::Flog2 => by_width(Opcode::Log2, Opcode::HLog2),
        AluOp::Fexp2 => by_width(Opcode::Exp2, Opcode::HExp2),
        AluOp::Iadd | AluOp::UaddSat => Opcode::AddU,
        AluOp::IaddSat => Opcode::AddS,
        AluOp::Isub | AluOp::UsubSat => Opcode::SubU,
        AluOp::IsubSat => Opcode::SubS,
        AluOp::Imin => Opcode::MinS,
        AluOp::Imax => Opcode::MaxS,
        AluOp::Umin => Opcode::MinU,
        AluOp::Umax => Opcode::MaxU,
        AluOp::Iand => Opcode::AndB,
        AluOp::Ior => Opcode::OrB,
        AluOp::Ixor => Opcode::XorB,
        AluOp::Inot => Opcode::NotB,
        AluOp::BitfieldReverse if !half => Opcode::BfRevB,
        AluOp::Imul if half => Opcode::MulS24,
        AluOp::Imul24 => Opcode::MulS24,
        AluOp::Umul24 => Opcode::MulU24,
        AluOp::UmulLow => Opcode::MullU,
        AluOp::Imad24Ir3 => Opcode::MadS24,
        AluOp::Umad24 => Opcode::MadU24,
        AluOp::ImadshMix16 => Opcode::MadShM16,
        _ => return None,
    })
}

fn comparison(op: AluOp) -> Option<(Opcode, Cond)> {
    Some(match op {
        AluOp::Flt => (Opcode::CmpsF, Cond::Lt),
        AluOp::Fge => (Opcode::CmpsF, Cond::Ge),
        AluOp::Feq => (Opcode::CmpsF, Cond::Eq),
        AluOp::Fneu => (Opcode::CmpsF, Cond::Ne),
        AluOp::Ilt => (Opcode::CmpsS, Cond::Lt),
        AluOp::Ige => (Opcode::CmpsS, Cond::Ge),
        AluOp::Ieq => (Opcode::CmpsS, Cond::Eq),
        AluOp::Ine => (Opcode::CmpsS, Cond::Ne),
        AluOp::Ult => (Opcode::CmpsU, Cond::Lt),
        AluOp::Uge => (Opcode::CmpsU, Cond::Ge),
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn alu(&mut self, alu: &Alu, def: Def) -> Result<Vector> {
        let words = words_in(def.bit_size);
        let mut results = Vector::new();
        for component in 0..def.components {
            let channel = |index: usize| alu.srcs[index].channel(component);
            match alu.op {
                AluOp::Mov => results.extend((0..words).map(|word| self.word(channel(0), word))),
                op if op.is_vec() => {
                    results.extend(
                        (0..words).map(|word| self.word(alu.srcs[usize::from(component)].channel(0), word)),
                    );
                }
                AluOp::Pack64From2x32Split => results.extend([self.src(channel(0)), self.src(channel(1))]),
                AluOp::Unpack64To2x32SplitX => results.push(self.word(channel(0), 0)),
                AluOp::Unpack64To2x32SplitY => results.push(self.word(channel(0), 1)),
                op if words > 1 || alu.srcs.iter().any(|src| self.nir.bit_size(src.value) == 64) => {
                    return Err(Error::unsupported(format_args!("{} on 64 bits", op.name())));
                }
                _ => {
                    let srcs: Vector = (0..alu.srcs.len()).map(|index| self.src(channel(index))).collect();
                    let from_bits = self.nir.bit_size(alu.srcs[0].value);
                    results.push(self.scalar_alu(alu.op, &srcs, from_bits, def.bit_size)?);
                }
            }
        }
        Ok(results)
    }

    /// `from_bits` is the size of the first source.
    pub(super) fn scalar_alu(&mut self, op: AluOp, srcs: &[Src], from_bits: u8, bits: u8) -> Result<Src> {
        let (a, half) = (srcs[0], self.is_half(bits));
        if op == AluOp::Inot && bits == 1 {
            return Ok(self.op(Opcode::XorB, &[a, Src::imm(1, half)]));
        }
        if let Some(opcode) = direct(op, half) {
            let saturates = matches!(op, AluOp::UaddSat | AluOp::IaddSat | AluOp::UsubSat | AluOp::IsubSat);
            return Ok(if saturates { self.saturated(opcode, srcs) } else { self.op(opcode, srcs) });
        }
        if let Some((opcode, cond)) = comparison(op) {
            // True is 1 here, but -1 to a signed comparison.
            let is_reversed = from_bits == 1 && matches!(op, AluOp::Ilt | AluOp::Ige);
            let [a, b] = if is_reversed { [srcs[1], a] } else { [a, srcs[1]] };
            return Ok(self.compare(opcode, cond, a, b));
        }
        if op.is_conversion() {
            return Ok(self.conversion(op, a, from_bits, bits));
        }
        Ok(match op {
            AluOp::Fneg => self.op(Opcode::AbsNegF, &[a.negated()]),
            AluOp::Fabs => self.op(Opcode::AbsNegF, &[a.with(Mods::ABS)]),
            AluOp::Ineg => self.op(Opcode::AbsNegS, &[a.negated()]),
            AluOp::Iabs => self.op(Opcode::AbsNegS, &[a.with(Mods::ABS)]),
            AluOp::Fsub => self.op(Opcode::AddF, &[a, srcs[1].negated()]),
            AluOp::Fsat => self.saturated(Opcode::AddF, &[a, Src::imm(0, half)]),
            AluOp::Fcanonicalize => self.flushed(a),
            AluOp::Ishl => self.shift(Opcode::ShlB, a, srcs[1]),
            AluOp::Ushr => self.shift(Opcode::ShrB, a, srcs[1]),
            AluOp::Ishr => self.shift(Opcode::AshrB, a, srcs[1]),
            AluOp::Bcsel => self.select_on(a, srcs[1], srcs[2]),
            AluOp::IcselEqz => self.select_on(a, srcs[2], srcs[1]),
            AluOp::Iadd3 if self.gpu.has_sad => {
                self.op(if half { Opcode::SadS16 } else { Opcode::SadS32 }, srcs)
            }
            AluOp::Iadd3 => {
                let sum = self.op(Opcode::AddU, &srcs[..2]);
                self.op(Opcode::AddU, &[sum, srcs[2]])
            }
            AluOp::ShlgIr3 => self.shift_logic(Opcode::Shlg, Opcode::ShlB, Opcode::OrB, srcs),
            AluOp::ShrgIr3 => self.shift_logic(Opcode::Shrg, Opcode::ShrB, Opcode::OrB, srcs),
            AluOp::ShlmIr3 => self.shift_logic(Opcode::Shlm, Opcode::ShlB, Opcode::AndB, srcs),
            AluOp::ShrmIr3 => self.shift_logic(Opcode::Shrm, Opcode::ShrB, Opcode::AndB, srcs),
            AluOp::AndgIr3 => self.shift_logic(Opcode::Andg, Opcode::AndB, Opcode::OrB, srcs),
            AluOp::BitCount => self.bit_count(a),
            AluOp::FindLsb => {
                let wide = self.resize(a, false);
                let reversed = self.op(Opcode::BfRevB, &[wide]);
                self.op(Opcode::ClzB, &[reversed])
            }
            AluOp::UfindMsb => self.highest_bit(Opcode::ClzB, a, Type::U16),
            AluOp::IfindMsb => self.highest_bit(Opcode::ClzS, a, Type::S16),
            AluOp::Uclz => {
                let zeros = self.op(Opcode::ClzB, &[a]);
                self.op(Opcode::MinU, &[zeros, Src::word(32)])
            }
            AluOp::Udot4x8Uadd
            | AluOp::Udot4x8UaddSat
            | AluOp::Sudot4x8Iadd
            | AluOp::Sudot4x8IaddSat
            | AluOp::Sdot4x8Iadd
            | AluOp::Sdot4x8IaddSat => self.byte_dot_product(op, srcs)?,
            _ => return Err(Error::unsupported(format_args!("{} on {bits} bits", op.name()))),
        })
    }

    fn saturated(&mut self, opcode: Opcode, srcs: &[Src]) -> Src {
        let mut inst = self.alu_inst(opcode, srcs);
        inst.flags = Flags::SAT;
        self.push_scalar(inst, srcs[0].half)
    }

    /// All float arithmetic flushes denormals, and adding -0 changes nothing else.
    fn flushed(&mut self, a: Src) -> Src {
        self.op(Opcode::AddF, &[a, Src::imm(0, a.half).negated()])
    }

    fn shift(&mut self, opcode: Opcode, value: Src, count: Src) -> Src {
        let count = self.shift_count(count, value.half);
        self.op(opcode, &[value, count])
    }

    fn shift_count(&mut self, count: Src, half: bool) -> Src {
        count.as_imm().map_or_else(
            || self.resize(count, half),
            |count| Src::imm(count % if half { 16 } else { 32 }, half),
        )
    }

    fn shift_logic(&mut self, fused: Opcode, first: Opcode, second: Opcode, srcs: &[Src]) -> Src {
        let operand = if fused == Opcode::Andg { srcs[1] } else { self.shift_count(srcs[1], srcs[0].half) };
        if self.gpu.has_shift_logic {
            return self.op(fused, &[operand, srcs[0], srcs[2]]);
        }
        let partial = self.op(first, &[srcs[0], operand]);
        self.op(second, &[partial, srcs[2]])
    }

    /// `if_set` where the condition is not 0.
    pub(super) fn select_on(&mut self, condition: Src, if_set: Src, if_clear: Src) -> Src {
        let half = if_set.half;
        let condition = self.resize(condition, half);
        self.op(if half { Opcode::SelB16 } else { Opcode::SelB32 }, &[if_set, condition, if_clear])
    }

    fn bit_count(&mut self, a: Src) -> Src {
        if self.gpu.has_full_cbits {
            let wide = self.resize(a, false);
            return self.op(Opcode::CbitsB, &[wide]);
        }
        let low = self.resize(a, true);
        let mut count = self.op(Opcode::CbitsB, &[low]);
        if !a.half {
            let high = self.op(Opcode::ShrB, &[a, Src::word(16)]);
            let high = self.resize(high, true);
            let high = self.op(Opcode::CbitsB, &[high]);
            count = self.op(Opcode::AddU, &[count, high]);
        }
        self.resize(count, false)
    }

    /// The count of leading bits is -1 if there is no bit to find, and that must stay -1.
    fn highest_bit(&mut self, count_leading: Opcode, a: Src, narrow: Type) -> Src {
        let a = if a.half { self.convert(a, narrow, Type::U32) } else { a };
        let leading = self.op(count_leading, &[a]);
        let position = self.op(Opcode::SubU, &[Src::word(31), leading]);
        let none = self.op(Opcode::AshrB, &[leading, Src::word(31)]);
        self.op(Opcode::OrB, &[position, none])
    }

    fn byte_dot_product(&mut self, op: AluOp, srcs: &[Src]) -> Result<Src> {
        require(self.gpu, "dot product of bytes", |gpu| gpu.has_dp4acc)?;
        let (options, add) = match op {
            AluOp::Udot4x8Uadd | AluOp::Udot4x8UaddSat => (Options::empty(), Opcode::AddU),
            AluOp::Sudot4x8Iadd | AluOp::Sudot4x8IaddSat => (Options::MIXED, Opcode::AddS),
            _ => (Options::MIXED | Options::HIGH, Opcode::AddS),
        };
        let saturates = matches!(op, AluOp::Udot4x8UaddSat | AluOp::Sudot4x8IaddSat | AluOp::Sdot4x8IaddSat);
        let saturates_apart = saturates && options.is_empty() && !self.gpu.has_signed_dp4acc;
        let mut inst = self.alu_inst(
            Opcode::Dp4Acc,
            &[srcs[0], srcs[1], if saturates_apart { Src::word(0) } else { srcs[2] }],
        );
        inst.fields.options = options;
        inst.flags.set(Flags::SAT, saturates && !saturates_apart);
        let product = self.push_scalar(inst, false);
        Ok(if saturates_apart { self.saturated(add, &[product, srcs[2]]) } else { product })
    }

    fn conversion(&mut self, op: AluOp, mut src: Src, from_bits: u8, bits: u8) -> Src {
        let from = op.info().inputs[0].ty.base;
        let to = op.info().output.ty.base;
        let half = self.is_half(bits);
        match (from, to) {
            (BaseType::Bool, BaseType::Bool) if bits == 1 && from_bits > 1 => {
                return self.compare(Opcode::CmpsS, Cond::Ne, src, Src::imm(0, src.half));
            }
            (BaseType::Bool, BaseType::Bool) if bits > 1 && from_bits == 1 => {
                let bit = self.resize(src, half);
                return self.op(Opcode::AbsNegS, &[bit.negated()]);
            }
            (BaseType::Bool, BaseType::Int | BaseType::Uint | BaseType::Float) if from_bits > 1 => {
                src = self.op(Opcode::AndB, &[src, Src::imm(1, src.half)]);
            }
            // The upper byte of an 8-bit value holds anything.
            (BaseType::Uint, _) if from_bits == 8 && bits > 8 => {
                src = self.op(Opcode::AndB, &[src, Src::imm(0xff, true)])
            }
            (BaseType::Int, _) if from_bits == 8 && bits > 8 => src = self.convert(src, Type::U8, Type::S16),
            _ => {}
        }
        let is_sign_extended = from == BaseType::Int || from == BaseType::Bool && to == BaseType::Bool;
        let src_ty = machine_type(from, src.half);
        let ty = machine_type(to, half);
        match (src_ty.is_float(), ty.is_float()) {
            (false, false) if is_sign_extended && src.half && !half => {
                self.convert(src, Type::S16, Type::S32)
            }
            (false, false) => self.resize(src, half),
            (true, true) if src.half == half => {
                if self.info.float_controls.of(bits).flushes_denormals {
                    self.flushed(src)
                } else {
                    src
                }
            }
            (true, true) => {
                let to_nearest = op == AluOp::F2f16Rtne
                    || op == AluOp::F2f16 && !self.info.float_controls.half.rounds_to_zero;
                // Unlike arithmetic, `cov` keeps denormal halves.
                let must_flush = self.info.float_controls.half.flushes_denormals;
                let src = if must_flush && src.half { self.flushed(src) } else { src };
                let round = if to_nearest { Round::Even } else { Round::Zero };
                let converted = self.convert_rounding(src, src_ty, ty, round);
                if must_flush && half { self.flushed(converted) } else { converted }
            }
            (true, false) => self.convert(src, src_ty, ty),
            (false, true) if from == BaseType::Bool => self.convert(src, unsigned(src.half), ty),
            (false, true) => self.convert_rounding(
                src,
                src_ty,
                ty,
                if src.half && !half { Round::Zero } else { Round::Even },
            ),
        }
    }
}
