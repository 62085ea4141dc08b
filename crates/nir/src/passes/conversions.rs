//! Builds `convert_alu_types` from plain conversions, which round to nearest (to a float) or toward zero (to an
//! integer).

use crate::ops::conversion::integer_range;
use crate::*;

/// Leaves only the conversions from and to 64-bit floats, which no Adreno has.
pub fn expand_conversions(func: &mut Function) -> bool {
    let is_conversion =
        |inst: &Inst| inst.as_intrinsic().is_some_and(|it| it.op() == IntrinsicOp::ConvertAluTypes);
    func.insts.values().any(is_conversion)
        && func.rewrite(|b, value| {
            let Some(intrinsic) = b.intrinsic_of(value, IntrinsicOp::ConvertAluTypes) else {
                return Rewrite::Keep;
            };
            let source = intrinsic.srcs[0];
            let conversion = Conversion::of(intrinsic, b.bit_size(source), b.bit_size(value));
            if [conversion.from, conversion.to].contains(&AluType::new(BaseType::Float, 64)) {
                return Rewrite::Keep;
            }
            b.flags = AluFlags::EXACT;
            Rewrite::Replace(b.vec_with(b.components(value), |b, component| {
                let scalar = b.value(source.channel(component));
                expand(b, conversion, scalar)
            }))
        })
}

fn expand(b: &mut Builder, conversion: Conversion, x: Value) -> Value {
    match (conversion.from.base, conversion.to.base) {
        (BaseType::Float, BaseType::Float) => float_to_float(b, conversion, x),
        (BaseType::Float, _) => float_to_integer(b, conversion, x),
        (_, BaseType::Float) => integer_to_float(b, conversion, x),
        _ => integer_to_integer(b, conversion, x),
    }
}

fn integer_to_integer(
    b: &mut Builder,
    Conversion { from, to, saturates, .. }: Conversion,
    mut x: Value,
) -> Value {
    let (given, wanted) = (integer_range(from), integer_range(to));
    if saturates && given.start() < wanted.start() {
        x = b.alu_imm(AluOp::Imax, x, *wanted.start() as i64);
    }
    if saturates && given.end() > wanted.end() {
        let lesser = if from.base == BaseType::Int { AluOp::Imin } else { AluOp::Umin };
        x = b.alu_imm(lesser, x, *wanted.end() as i64);
    }
    b.convert(x, from.base, to)
}

fn float_to_integer(b: &mut Builder, conversion: Conversion, x: Value) -> Value {
    let single = b.f2f(x, 32);
    let whole = match conversion.rounding {
        RoundingMode::NearestEven => b.fround_even(single),
        RoundingMode::Up => b.fceil(single),
        RoundingMode::Down => b.ffloor(single),
        RoundingMode::Undefined | RoundingMode::TowardZero => single,
    };
    let wide = AluType::new(conversion.to.base, conversion.to.bits.max(32));
    let mut integer = b.convert(whole, BaseType::Float, wide);
    // The hardware's conversions to 32 bits saturate by themselves.
    if conversion.saturates && wide.bits == 64 {
        let range = integer_range(wide);
        let least = b.imm_float(*range.start() as f64, 32);
        let past_most = b.imm_float((*range.end() + 1) as f64, 32);
        let too_low = b.flt(whole, least);
        let too_high = b.fge(whole, past_most);
        let is_nan = b.fneu(whole, whole);
        for (applies, result) in [(too_low, *range.start()), (too_high, *range.end()), (is_nan, 0)] {
            let result = b.imm(result as u64, 64);
            integer = b.bcsel(applies, result, integer);
        }
    }
    integer_to_integer(b, Conversion { from: wide, ..conversion }, integer)
}

fn float_to_float(b: &mut Builder, Conversion { from, to, rounding, .. }: Conversion, x: Value) -> Value {
    match rounding {
        _ if to.bits >= from.bits => b.f2f(x, to.bits),
        RoundingMode::Undefined | RoundingMode::NearestEven => b.f2f16_rtne(x),
        RoundingMode::TowardZero => b.f2f16_rtz(x),
        RoundingMode::Up | RoundingMode::Down => {
            let truncated = b.f2f16_rtz(x);
            let back = b.f2f32(truncated);
            let falls_short = if rounding == RoundingMode::Up { b.flt(back, x) } else { b.flt(x, back) };
            away_from_zero_if(b, truncated, falls_short)
        }
    }
}

/// Cuts the magnitude to the bits that the float has, which then converts exactly.
fn integer_to_float(b: &mut Builder, Conversion { from, to, rounding, .. }: Conversion, x: Value) -> Value {
    const LARGEST_HALF: i64 = 65504;
    let x = b.convert(x, from.base, AluType::new(from.base, from.bits.max(32)));
    if matches!(rounding, RoundingMode::Undefined | RoundingMode::NearestEven) {
        let single = b.convert(x, from.base, AluType::new(BaseType::Float, 32));
        return if to.bits == 16 { b.f2f16_rtne(single) } else { single };
    }
    let is_signed = from.base == BaseType::Int;
    let is_negative = if is_signed { b.alu_imm(AluOp::Ilt, x, 0) } else { b.imm_bool(false) };
    let magnitude = if is_signed { b.iabs(x) } else { x };

    let fraction_bits = if to.bits == 16 { 10 } else { 23 };
    let highest = b.ufind_msb(magnitude);
    let excess = b.iadd_imm(highest, -fraction_bits);
    let dropped = b.alu_imm(AluOp::Imax, excess, 0);
    let significand = b.ushr(magnitude, dropped);
    let mut kept = b.ishl(significand, dropped);
    if to.bits == 16 {
        kept = b.alu_imm(AluOp::Umin, kept, LARGEST_HALF);
    }
    let single = b.u2f32(kept);
    let mut float = b.f2f(single, to.bits);

    if rounding != RoundingMode::TowardZero {
        let is_inexact = b.ine(kept, magnitude);
        let points_outward = if rounding == RoundingMode::Up { b.inot(is_negative) } else { is_negative };
        let falls_short = b.iand(is_inexact, points_outward);
        float = away_from_zero_if(b, float, falls_short);
    }
    let negated = b.fneg(float);
    b.bcsel(is_negative, negated, float)
}

/// Floats of one sign are ordered as their bits are.
fn away_from_zero_if(b: &mut Builder, float: Value, condition: Value) -> Value {
    let step = b.b2i(condition, b.bit_size(float));
    b.iadd(float, step)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::fold::fold;
    use crate::passes::rules::awkward_number;

    fn expanded(conversion: Conversion, raw: u64) -> Option<u64> {
        let mut func = Function::new("main");
        let result = func.build(Cursor::End, |b| {
            let x = b.imm(raw, conversion.from.bits);
            expand(b, conversion, x)
        });
        func.rewrite(fold);
        func.constant(result)
    }

    #[test]
    fn every_conversion_keeps_its_meaning() {
        let integers =
            [BaseType::Int, BaseType::Uint].map(|base| [8, 16, 32, 64].map(|bits| AluType::new(base, bits)));
        let floats = [16, 32].map(|bits| AluType::new(BaseType::Float, bits));
        let types = [integers.as_flattened(), &floats].concat();
        for (&from, &to) in types.iter().flat_map(|from| types.iter().map(move |to| (from, to))) {
            for (&rounding, trial) in RoundingMode::ALL.iter().cycle().zip(0..400) {
                // A float beyond an integer's range has no defined conversion without saturation.
                let conversion = Conversion {
                    from,
                    to,
                    rounding,
                    saturates: from.base == BaseType::Float || trial % 2 == 0,
                };
                let raw = awkward_number(trial, from.bits, false);
                assert_eq!(
                    expanded(conversion, raw),
                    Some(conversion.evaluate(raw)),
                    "{conversion:?} of {raw:#x}"
                );
            }
        }
    }

    #[test]
    fn directed_rounding_picks_the_neighbour_on_its_side() {
        let [from, to] = [BaseType::Int, BaseType::Float].map(|base| AluType::new(base, 32));
        let convert = |rounding| {
            Conversion { from, to, rounding, saturates: false }
                .evaluate((-16_777_217_i32).cast_unsigned().into())
        };
        let results = [RoundingMode::Up, RoundingMode::Down, RoundingMode::TowardZero]
            .map(|mode| number::to_float(convert(mode), 32));
        assert_eq!(results, [-16_777_216.0, -16_777_218.0, -16_777_216.0]);
    }
}
