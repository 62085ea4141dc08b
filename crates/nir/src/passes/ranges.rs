//! Removes the clamps, masks and comparisons that the range of their operands decides.

use cranelift_entity::SecondaryMap;

use super::Bounds;
use crate::*;

/// What is known of a 32-bit float: it is NaN, or lies between the two ends.
#[derive(Clone, Copy)]
struct Range {
    low: f32,
    high: f32,
    /// Whether it is never NaN.
    is_number: bool,
}

impl Range {
    const ANY: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY, is_number: false };

    /// An end that is NaN opens, and a denormal may be flushed to zero.
    fn new(low: f32, high: f32, is_number: bool) -> Self {
        let low = if low.is_subnormal() { low.min(0.0) } else { low.max(f32::NEG_INFINITY) };
        let high = if high.is_subnormal() { high.max(0.0) } else { high.min(f32::INFINITY) };
        Self { low, high, is_number }
    }

    fn is_finite(self) -> bool {
        self.is_number && self.low.is_finite() && self.high.is_finite()
    }

    fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high), self.is_number && other.is_number)
    }

    /// `fmax` passes over a NaN, so only a number lifts the lower end.
    fn max(self, other: Self) -> Self {
        let all = self.union(other);
        let low = [self, other].iter().filter(|it| it.is_number).fold(all.low, |low, it| low.max(it.low));
        Self::new(low, all.high, self.is_number || other.is_number)
    }

    fn times(self, other: Self, is_square: bool) -> Self {
        let corners =
            [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        let corners = corners.map(|corner| if corner.is_nan() { 0.0 } else { corner });
        let low = if is_square { 0.0 } else { corners.into_iter().fold(f32::INFINITY, f32::min) };
        let is_number = self.is_finite() && other.is_finite() || is_square && self.is_number;
        Self::new(low, corners.into_iter().fold(f32::NEG_INFINITY, f32::max), is_number)
    }
}

/// Interval analysis in one forward sweep, which knows nothing of what comes round a loop. Rounding is monotonic,
/// so float arithmetic on the ends bounds that on the values; integers have their [`Bounds`].
///
/// Float instructions that are exact or preserve special values stay. It needs scalar arithmetic.
pub fn fold_ranges(shader: &mut Shader) -> bool {
    let mut ranges = Ranges { bounds: Bounds::of(shader), floats: SecondaryMap::with_default(Range::ANY) };
    shader.entry_mut().rewrite(|b, value| {
        if b[value].def.same_shape(Def::WORD) {
            ranges.floats[value] = ranges.of_result(b, value).unwrap_or(Range::ANY);
        }
        let is_on_words = |alu: &&Alu| alu.srcs.len() <= 2 && b.bit_size(alu.srcs[0].value) == 32;
        let Some(alu) = b[value].as_alu().filter(|alu| b.components(value) == 1 && is_on_words(alu)).cloned()
        else {
            return Rewrite::Keep;
        };
        let operands = [0, alu.srcs.len() - 1].map(|i| b.chase(alu.srcs[i].channel(0)));
        let def = b[value].def;
        let new =
            ranges.fold_float(b, &alu, operands).or_else(|| ranges.fold_integer(b, &alu, def, operands));
        new.into()
    })
}

struct Ranges {
    bounds: Bounds,
    floats: SecondaryMap<Value, Range>,
}

impl Ranges {
    fn of(&self, func: &Function, scalar: Scalar) -> Range {
        match func.constant_u32(scalar).map(f32::from_bits) {
            Some(number) => Range::new(number, number, !number.is_nan()),
            None => self.floats[func.chase(scalar).value],
        }
    }

    fn of_result(&self, func: &Function, value: Value) -> Option<Range> {
        use AluOp::*;
        if let Some(phi) = func[value].as_phi() {
            return phi.srcs.iter().map(|src| self.of(func, src.1.into())).reduce(Range::union);
        }
        let alu = func[value].as_alu()?;
        // The last two, which for a selection are its choices.
        let operands =
            [2, 1].map(|back| func.chase(alu.srcs[alu.srcs.len().saturating_sub(back)].channel(0)));
        let [x, y] = operands.map(|operand| self.of(func, operand));
        Some(match alu.op {
            B2f32 => Range::new(0.0, 1.0, true),
            U2f32 => Range::new(0.0, u64::MAX as f32, true),
            I2f32 => Range::new(i64::MIN as f32, i64::MAX as f32, true),
            Fsat => Range::new(0.0, x.high.clamp(0.0, 1.0), true),
            Fneg => x.negated(),
            Fabs => Range::new(x.low.max(0.0), x.high.max(-x.low), x.is_number),
            Fadd => {
                let is_number =
                    x.is_number && y.is_number && (x.is_finite() || y.is_finite() || x.low.min(y.low) >= 0.0);
                Range::new(x.low + y.low, x.high + y.high, is_number)
            }
            Fmul => x.times(y, operands[0] == operands[1]),
            Fmax => x.max(y),
            Fmin => x.negated().max(y.negated()).negated(),
            Ffloor | Fceil | Ftrunc | FroundEven => Range::new(x.low.floor(), x.high.ceil(), x.is_number),
            Fsqrt => Range::new(0.0, f32::INFINITY, x.is_number && x.low >= 0.0),
            Fexp2 => Range::new(0.0, f32::INFINITY, x.is_number),
            Bcsel => x.union(y),
            _ => return None,
        })
    }

    fn fold_float(&self, b: &mut Builder, alu: &Alu, [p, q]: [Scalar; 2]) -> Option<Value> {
        use AluOp::*;
        let is_plain =
            !alu.flags.intersects(AluFlags::FLOAT_CONTROLS) && b.is_canonical(p) && b.is_canonical(q);
        [(p, q, false), (q, p, true)].into_iter().filter(|_| is_plain).find_map(|(own, other, is_swapped)| {
            let (x, y) = (self.of(b, own), self.of(b, other));
            let other_is = |number: f32| b.constant_u32(other) == Some(number.to_bits());
            Some(match alu.op {
                Fabs if x.low >= 0.0 => b.value(own),
                Fsat if x.is_number && x.low >= 0.0 && x.high <= 1.0 => b.value(own),
                Fmax if x.is_number && x.low >= y.high => b.value(own),
                Fmin if x.is_number && x.high <= y.low => b.value(own),
                // Saturation is a flag of the instruction before.
                Fmax if other_is(0.0) && x.high <= 1.0 => b.fsat(own),
                Fmin if other_is(1.0) && x.is_number && x.low >= 0.0 => b.fsat(own),
                Flt if !is_swapped && x.low >= y.high => b.imm_bool(false),
                Fge if !is_swapped && x.high < y.low => b.imm_bool(false),
                Flt if !is_swapped && x.is_number && y.is_number && x.high < y.low => b.imm_bool(true),
                Fge if !is_swapped && x.is_number && y.is_number && x.low >= y.high => b.imm_bool(true),
                _ => return None,
            })
        })
    }

    /// With one operand constant and the other never negative these are monotonic, so trying both ends decides.
    fn fold_integer(&self, b: &mut Builder, alu: &Alu, def: Def, operands: [Scalar; 2]) -> Option<Value> {
        use AluOp::*;
        let unknown = operands.into_iter().find(|&operand| b.constant(operand).is_none())?;
        let most = u64::from(Some(self.bounds.most(b, unknown)).filter(|&most| most <= i32::MAX as u32)?);
        let at = |end: u64| {
            let read = |scalar| b.constant(scalar).or((b.chase(scalar) == unknown).then_some(end));
            Some(b.evaluate(alu, def, read)?[0])
        };
        let filled = (most + 1).next_power_of_two() - 1;
        match alu.op {
            Ult | Uge | Ilt | Ige if at(0)? == at(most)? => at(0).map(|raw| b.imm(raw, 1)),
            Ushr | Ishr if unknown == operands[0] && operands[0] != operands[1] && at(most)? == 0 => {
                Some(b.imm_u32(0))
            }
            Umin | Umax | Imin | Imax | Iabs if at(0)? == 0 && at(most)? == most => Some(b.value(unknown)),
            Iand if at(filled)? == filled => Some(b.value(unknown)),
            _ => None,
        }
    }
}
